"""Running Golly's Python scripts, which begin with `import golly`.

Golly's `Help/python.html` specifies that module. Where the help is silent, we do what Golly 5 does.
Golly puts (0, 0) at the centre of a board, and so does everything in this package. Only a Document
and a Scene have our own coordinates.

Start at `running.py`, which runs a script with the module that `commands/` builds. The commands
work on a Workspace (`workspace.py`). That has layers (`layers.py`), each of which shows a Universe
of cells (`universe.py`), and also a clipboard and some folders. `cell_lists.py` has the form in
which scripts hold cells, and `algorithms.py` has the names of Golly's engines.

A script reaches its user through a Host (`host.py`). `life script` has its own. The editor runs
each script in another process, whose two ends are `process.py` and `child.py`.
"""
