"""The memory that the HashLife engine shares with its loops."""

from conwaylab.compiler.cpu.kernels import Kernel
from conwaylab.compiler.records import (
    U8,
    U16,
    U32,
    NativeView,
    Pointer,
    Record,
    Shared,
    SharedU16,
    SharedU32,
    inline,
)

NW, NE, SW, SE = range(4)
NORTH, SOUTH = range(2)  # a node's children as two words, each with its west child in the low half
TOO_MANY = 0xFFFFFFFF
STOPPED = -1  # a jump ran out of work or of room

# A result of UNKNOWN or more is none yet. Below its top bit is a claim: the stamp of the call in
# which threads took the node, and then how many of them did, less one.
UNKNOWN = 1 << 31
CROWD_BITS = 10
STAMPS = (UNKNOWN >> CROWD_BITS) - 1

PLANE_WORDS = 4  # of a leaf
NINE, FIVE, FOUR = 9, 5, 4
WIDEST_BATCH = 32
MOST_SOUGHT = FIVE * WIDEST_BATCH
GROUP = 8  # entries of an index that are read at once


class Node(Record):
    """Half a cache line."""

    children: Pointer[U32] = inline(4)
    result: SharedU32  # its middle half after 2**(level - 2) generations
    partial: SharedU32  # the same after a shorter jump
    level: U16
    partial_jump: SharedU16  # one more than that jump, or 0 if there has been none
    population: U32  # 0 until counted, and TOO_MANY if it does not fit


class HashTable(Record):
    """An open-addressed index over rows that are kept once each, and never change their numbers.

    An entry is a row's number in its low `bits`, and more of the row's hash above them, so few
    wrong rows are ever read. There are two entries for each row.
    """

    index: Pointer[SharedU32]
    bits: int
    taken: Pointer[int]  # a bit for each row in use
    words: int  # in that
    lot_words: int  # of those, how many a thread claims at a time
    cursor: Pointer[int]  # the first word that is in no thread's lot, on a cache line of its own
    is_full: Shared


class AllocationBlock(Record):
    """The words of a table's `taken` whose free rows only one thread may use."""

    word: int
    end: int


class RecursionFrame(Record):
    """One thread's scratch for one level of a jump."""

    batch: Pointer[U32] = inline(WIDEST_BATCH)  # the nodes of this level that it is stepping
    size: int
    # The nine overlapping nodes below each, and then the four built from their results.
    parts: Pointer[U32] = inline((NINE + FOUR) * WIDEST_BATCH)
    part_count: int  # found so far
    results: Pointer[U32] = inline(NINE * WIDEST_BATCH)
    pending: Pointer[U16] = inline(NINE * WIDEST_BATCH)  # which of those are not known yet


class Worker(Record):
    """What each thread has to itself."""

    number: int
    work: int  # how many more nodes it may step before all stop
    useful: int  # how many it has stepped that no other thread had claimed
    frames: Pointer[RecursionFrame]  # by level
    node_lot: AllocationBlock
    leaf_lot: AllocationBlock
    kernels_memory: NativeView  # only a kernel that looks fates up has any
    new_leaves: Pointer[int]  # MOST_SOUGHT of them
    quads: Pointer[int] = inline(2 * MOST_SOUGHT)  # sets of four children
    keys: Pointer[int] = inline(MOST_SOUGHT)
    found: Pointer[U32] = inline(MOST_SOUGHT)
    missing: Pointer[U16] = inline(MOST_SOUGHT)


class HashLifeState(Record):
    nodes: Pointer[Node]
    node_table: HashTable
    leaves: Pointer[int]  # `leaf_words` for each
    leaf_table: HashTable
    leaf_words: int
    kernel: Kernel
    place: Pointer[U8]  # of each cell: x and then y from the root's corner, lowest byte first
    root: int
    level: int
    jump: int  # twice the log of the generations, plus the phase to start in
    batch_size: int
    threads: int  # that are at work in this call
    claim: int  # what a thread writes as a node's result when it is the first to take it
    is_over: Shared  # some thread has finished the jump, or stopped
