"""The memory of HashLife's base case under a table or a tree.

A square is 8×8 cells, with a word for each plane and a byte of that for each row.
"""

from conwaylab.compiler.cpu.kernels import Kernel
from conwaylab.compiler.native.records import U8, Pointer, Record, View


class Cache(Record):
    """An entry is a number of generations, some squares, and one square for their middle by then.

    A new entry takes the place of whichever shares its hash, so nothing is ever collected.
    """

    entries: Pointer[int]
    bits: int
    key_words: int


class LeafMemory(Record):
    planes: int
    kernel: Kernel
    program: View
    memo: View
    of_squares: Cache
    of_fours: Cache
    # Scratch, in squares.
    window: Pointer[int]  # 4×4, from the four leaves
    nine: Pointer[int]  # 3×3, half way
    four: Pointer[int]  # 2×2, as they are looked up
    quarters: Pointer[int]  # 3×3 results of 4×4 cells, each at the top left of its square
    square: Pointer[int]
    result: Pointer[int]  # 2×2
    states: Pointer[U8]  # two squares with a byte for each cell
