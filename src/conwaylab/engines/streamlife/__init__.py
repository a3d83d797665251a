"""The StreamLife engine, a layer over HashLife for streams of ships that pass each other.

Read `engine.py` first, for the method, and then `layout.py`, for the data. `pair_loops.py` has the
recursion, and `merge_loops.py` its base case. They ask `heading_loops.py` which way a node's cells
move, and `lane_loops.py` whether two nodes can meet. `survey.py` tells the `auto` engine when the
layer pays, and `kind.py` describes the engine to the registry. The tables, threads, kernel and
garbage collector are those of `hashlife/`.
"""
