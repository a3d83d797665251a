"""The HashLife engine, which memoises the future of every node of a quadtree.

Read `engine.py` first, for the method, and then `layout.py`, for the data. `store.py` holds the
pattern and calls the compiled code, `tables.py` grows the hash tables and collects their garbage,
and `worker_pool.py` runs the threads. The files named `*loops.py` are compiled to machine code, and
`kernel.py` generates the base case for each rule. `kind.py` describes the engine to the registry.
"""
