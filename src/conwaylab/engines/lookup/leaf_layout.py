"""The memory of HashLife's base case under a table or a tree.

A patch is 4×4 cells, and each different one has a 16-bit number, with 0 for empty space. A square
is 8×8 cells as one word: the numbers of its NW, NE, SW and SE patches, lowest first.

In the three caches a new entry takes the place of whichever shares its slot. A slot is a hash of
the cells plus the number of generations, so an entry need not hold that.
"""

from conwaylab.compiler.cpu.kernels import Kernel
from conwaylab.compiler.records import U8, U16, NativeView, Pointer, Record, inline

PATCH_BITS = 16
NO_SQUARE = -1  # since no patch has the highest number


class Patch(Record):
    upper: int  # two rows, with a byte for each cell
    lower: int
    slot: int  # in the index


class KnownSquare(Record):
    square: int
    middle: int  # a patch


class KnownFour(Record):
    squares: Pointer[int] = inline(4)
    middle: int  # a square


class KnownLeaf(Record):
    leaf: int  # its address, which holds until HashLife moves its leaves
    squares: Pointer[int] = inline(4)


class LeafMemory(Record):
    planes: int
    leaf_shift: int  # which keeps the addresses of any two leaves apart
    kernel: Kernel
    program: NativeView
    memo: NativeView
    patches: Pointer[Patch]
    patch_planes: Pointer[int]  # for each patch and plane, its bits as at the left of a leaf's word
    patch_index: Pointer[U16]  # open-addressed, with two slots for each patch
    patch_bits: int
    patch_count: int
    cache_bits: int
    squares: Pointer[KnownSquare]
    fours: Pointer[KnownFour]
    leaves: Pointer[KnownLeaf]
    # Scratch, in rows of four whatever their length.
    window: Pointer[int] = inline(16)
    window_slots: Pointer[int] = inline(12)
    inner: Pointer[int] = inline(12)
    states: Pointer[U8] = inline(128)  # two squares, with a byte for each cell
