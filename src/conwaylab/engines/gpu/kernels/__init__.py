"""The code that runs on the GPU.

Each kernel is a Python function that runs once, at compile time, and emits code through a `Warp`,
a group of 32 threads called *lanes*. Its positional arguments are compile-time constants. Its
keyword-only arguments are `Int`s, which stand for the 64-bit numbers that are passed at each
launch, and whose operators emit instructions. Python's loops are therefore unrolled, and only
`warp.loop` makes a loop on the GPU.

Read `compiler/gpu/warp.py` first, and then `writing.py`, which has the simplest kernels.
`stepping.py` applies the rule, `reading.py` measures and draws boards, `arrays.py` converts to and
from a byte for each cell, and `soup.py` makes random cells.
"""
