"""The memory of HashLife's base case under a rule table or a rule tree. `loops` has its code.

HashLife's leaves are 16×16 cells. Below them, this base case has three sizes of its own:

- A *patch* is 4×4 cells. Each distinct patch is interned under a 16-bit number, and 0 is empty.
- A *square* is 8×8 cells as one word: the numbers of its NW, NE, SW and SE patches, lowest first.
- A *quad* is 16×16 cells as four squares, in the same order.

As in HashLife, the *result* of a square or a quad is its middle, half as wide, some generations on.

Three direct-mapped caches hold the results of squares, the results of quads, and the squares of
each leaf. A new entry replaces whichever has its slot. A result's slot is a hash of the cells plus
the number of generations, so an entry need not hold that number.
"""

from conwaylab.compiler.cpu.kernels import Kernel, load_kernel
from conwaylab.compiler.native.loader import load_native_module
from conwaylab.compiler.records import U8, U16, Pointer, Record, inline, pointer_to, zeros
from conwaylab.core.rule import Rule
from conwaylab.engines.lookup.layout import new_memo, program_for

KERNEL = "conwaylab.engines.lookup.kernel"
LOOPS = "conwaylab.engines.lookup.loops"

NO_SQUARE = -1  # This marks an empty slot. No patch has the highest number, so no square equals it.
# A table has 2**bits entries.
_MIN_BITS = 9
_MAX_PATCH_BITS = 16
_MAX_CACHE_BITS = 17


class Patch(Record):
    """A Patch holds the states of 4×4 cells in reading order, with a byte for each."""

    upper: int  # the first two rows
    lower: int
    slot: int  # its position in `LeafMemory.patch_index`


class SquareEntry(Record):
    """A SquareEntry caches the result of a square, which is a patch."""

    square: int
    result: int


class QuadEntry(Record):
    """A QuadEntry caches the result of a quad, which is a square."""

    squares: Pointer[int] = inline(4)
    result: int


class LeafEntry(Record):
    """A LeafEntry caches one of HashLife's leaves as a quad."""

    leaf: int  # its address, which is valid until HashLife moves its leaves
    squares: Pointer[int] = inline(4)


class LeafMemory(Record):
    """LeafMemory holds everything that one thread's base case reads and writes."""

    planes: int
    leaf_shift: int  # Shifted right by this, the addresses of any two leaves still differ.
    kernel: Kernel  # steps a square cell by cell
    program: Pointer[U8]  # See `layout` for this and for the memo.
    memo: Pointer[U8]
    patches: Pointer[Patch]  # by number
    patch_planes: Pointer[int]  # [patch, plane]: its bits, as the left of one word of a leaf
    patch_index: Pointer[U16]  # an open-addressed hash table of numbers, at most half full
    patch_bits: int
    patch_count: int
    cache_bits: int
    squares: Pointer[SquareEntry]
    quads: Pointer[QuadEntry]
    leaves: Pointer[LeafEntry]
    # The rest is scratch memory. The first three are 2-D arrays, whose rows are four items apart.
    window: Pointer[int] = inline(16)  # the squares of four leaves, and then their quads' results
    window_slots: Pointer[int] = inline(12)  # the slot of each quad in the window
    inner: Pointer[int] = inline(12)  # the squares of one quad, and then their results
    states: Pointer[U8] = inline(128)  # two squares, with a byte for each cell


class LookupBaseCase:
    """This class gives one HashLife thread its base case, in about `budget` bytes.

    HashLife calls `kernel`, with `memory` as the last argument.
    """

    def __init__(self, rule: Rule, budget: int) -> None:
        self.kernel = Kernel(load_native_module(LOOPS))
        patch_bytes = Patch.SIZE + 8 * rule.planes + 4  # with its planes and its two index slots
        slot_bytes = SquareEntry.SIZE + QuadEntry.SIZE + LeafEntry.SIZE
        bits = max((budget // (patch_bytes + slot_bytes)).bit_length() - 1, _MIN_BITS)
        self.memory = memory = LeafMemory.new(planes=rule.planes)
        memory.leaf_shift = (32 * rule.planes).bit_length() - 1
        memory.kernel = load_kernel(KERNEL, rule)
        memory.program = pointer_to(program_for(rule), U8)
        memory.memo = pointer_to(new_memo(rule), U8)
        memory.patch_bits = min(bits, _MAX_PATCH_BITS)
        memory.cache_bits = min(bits, _MAX_CACHE_BITS)
        patches, slots = 1 << memory.patch_bits, 1 << memory.cache_bits
        memory.patches = zeros(Patch, patches)
        memory.patch_planes = zeros(int, patches * rule.planes)
        memory.patch_index = zeros(U16, 2 * patches)
        memory.squares = zeros(SquareEntry, slots)
        memory.quads = zeros(QuadEntry, slots)
        memory.leaves = zeros(LeafEntry, slots)
        self.nbytes = patches * patch_bytes + slots * slot_bytes

    def forget_leaves(self) -> None:
        """Empty the cache of leaves. HashLife must call this whenever it moves its leaves."""
        self.memory.leaves.array["leaf"] = 0
