"""Each module here is one group of benchmarks, which `python -m benchmarks NAME` runs.

A group has a function `measure` that yields the rows of its table, each with its target. A few
groups borrow the jobs of others. Read `files.py` first, since it is the shortest.
"""
