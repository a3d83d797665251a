"""A small compiler from Python to machine code, for the hot code that does not depend on a rule.

The functions that it compiles are called *loops*, and most are in files named `*loops.py`. They
also run as ordinary Python, for debugging and testing. Read `translator.py` first, because it
says which part of Python a loop may use. `intrinsics.py` has the decorators and intrinsics that
loops import, `compiler/records.py` describes the memory that they share with Python, and `team.py`
lets them share work between threads.

`loader.py` is the entry point for engines. When the cache lacks the code, it has `child.py` run
`build.py` in a new process, which uses `translator.py`, `expressions.py` and `lowering.py`.
"""
