"""Finds spaceships row by row, in a strip that has a fixed width and any length.

The method is that of David Eppstein's paper "Searching for spaceships". Start with `strip.py`,
which puts the rows of all generations into one sequence, and `search.py`, which explores the
sequences that obey the rule.

`kernel.py` and `row_loops.py` list the rows that may come next, from the tables that `plan.py` and
`masks.py` make for each rule, speed and width. `loops.py` has the depth-first and breadth-first
steps, and `layout.py` describes their memory. `queue.py` holds what is left to explore,
`probing.py` shares that among threads or a cluster, and `checkpoint.py` saves it. `widening.py`
searches one strip after another, from those that `choosing.py` lists.
"""
