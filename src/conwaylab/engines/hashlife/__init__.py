"""The HashLife engine, which memoises the future of every node of a quadtree.

Read `engine.py` first, for the method, and then `layout.py`, for the data. The files named
`*loops.py` are compiled to machine code, and `kind.py` describes the engine to the registry.

- The tables are in `store.py`, which holds the pattern, and `table_loops.py`. `tables.py` and
  `garbage_loops.py` grow them and collect their garbage.
- `jumps.py`, `batch_loops.py` and `worker_pool.py` run a recursion in batches, on threads.
- HashLife's own recursion is in `jump_loops.py`, and `kernel.py` generates its base case for each
  rule. `engines/streamlife/` has another recursion, and shares everything else.
"""
