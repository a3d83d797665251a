"""Everything that depends on the operating system. Nothing here knows about Life.

The modules are small and mostly independent, so start at the one that you need. `files.py` replaces
files atomically, `streams.py` handles pipes and devices, and `locks.py` locks files. `folders.py`
and `golly.py` find folders. `memory.py` and `cgroups.py` find the memory limits, and `buffers.py`
allocates aligned arrays. `threads.py`, `workers.py` and `throttle.py` run work in parallel.
`children.py` starts child processes, and `forks.py` makes forking safe. `interrupts.py` handles
Ctrl-C, and is worth reading first, because every long job depends on it.
"""
