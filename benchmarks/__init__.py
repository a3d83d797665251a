"""These benchmarks measure conwaylab's speed and memory, mostly as ratios to other programs.

Run `python -m benchmarks` on an otherwise idle machine, and see docs/benchmarks.md for what it
needs. Read `__main__.py` first. Each module in `groups/` measures one table and holds its targets.
`rows.py` defines a table's rows, `timing.py` times calls in this process, and `commands.py` times
whole processes. `vector_limit.py` and `plain_solver.py` are baselines to compare with.
"""
