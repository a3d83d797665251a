"""The compiler turns rules and Python functions into machine code, through llvmlite.

`logic/` turns a rule into Boolean circuits. `cpu/`, `gpu/` and `wasm/` help to write those
circuits into a *kernel*, its inner loop for one rule, and `flow.py` has the control flow that they
share. `native/` compiles the code around the kernels, which is plain Python and knows no rule.
`records.py` declares the memory that machine code shares with Python. `cache.py` keeps the object
files on disk, and `clock.py` keeps compile time out of the engines' timings. Start with
`logic/stencil.py` for rules, or with `native/translator.py` for Python.
"""
