"""Everything that depends on the operating system. Nothing here knows about Life.

Read `interrupts.py` first, because every long job relies on its handling of Ctrl-C. `deadline.py`
adds time limits to that. The other modules are small and mostly independent. `files.py` replaces
files atomically, and `streams.py` handles pipes and devices. `folders.py` and `golly.py` find
folders. `memory.py` and `cgroups.py` find the memory limits, and `buffers.py` allocates aligned
arrays. `threads.py`, `workers.py` and `thread_tuner.py` run work in parallel. `children.py` starts
child processes, and `forks.py` makes forking safe.
"""
