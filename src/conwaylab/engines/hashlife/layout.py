"""The memory that the HashLife engine shares with its loops."""

from conwaylab.compiler.cpu.kernels import Kernel
from conwaylab.compiler.native.records import U8, U16, U32, Pointer, Record, View, inline

NW, NE, SW, SE = range(4)
NORTH, SOUTH = range(2)  # a node's children as two words, each with its west child in the low half
UNKNOWN = TOO_MANY = 0xFFFFFFFF
STOPPED = -1  # a jump ran out of work or of room

PLANE_WORDS = 4  # of a leaf
NINE, FOUR = 9, 4


class Node(Record):
    """Half a cache line."""

    children: Pointer[U32] = inline(4)
    result: U32  # its middle half after 2**(level - 2) generations, or UNKNOWN
    partial: U32  # the same after a shorter jump
    level: U16
    partial_jump: U16  # one more than that jump, or 0 if there has been none
    population: U32  # 0 until counted, and TOO_MANY if it does not fit


class Table(Record):
    """An open-addressed index over rows that are kept once each. An entry is a row's number in its
    low `bits`, and more of the row's hash above them, so few wrong rows are ever read.
    """

    index: Pointer[U32]
    bits: int
    used: int
    capacity: int


class Frame(Record):
    """Scratch for one level of a jump."""

    # The nine overlapping nodes of the level below, and then the four built from their results.
    nodes: Pointer[int] = inline(NINE + FOUR)
    # The children of each, noted while its place in the index is fetched.
    norths: Pointer[int] = inline(NINE + FOUR)
    souths: Pointer[int] = inline(NINE + FOUR)
    results: Pointer[int] = inline(NINE)


class Store(Record):
    nodes: Pointer[Node]
    node_table: Table
    leaves: Pointer[int]  # `leaf_words` for each
    leaf_table: Table
    leaf_words: int
    new_leaf: Pointer[int]
    kernel: Kernel
    kernels_memory: View  # only a kernel that looks fates up has any
    frames: Pointer[Frame]  # by level
    place: Pointer[U8]  # of each cell: x and then y from the root's corner, lowest byte first
    root: int
    level: int
    jump: int  # twice the log of the generations, plus the phase to start in
    work: int  # how many more nodes may be stepped before stopping
