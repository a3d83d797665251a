"""The records that HashLife's Python code shares with its compiled loops.

`engine.py` explains nodes, leaves, results and jumps. Nodes and leaves have a table each, and a
*row* of a table is one node or one leaf. A leaf has one or more bit planes, each of 16 lines of 16
bits. A *quad* is four row numbers that form a square, such as a node's children. It is handled as
two 64-bit words, NORTH and SOUTH, each with its west number in the low half.

A *layer* is another algorithm that works in these same tables, as StreamLife does. It may keep more
roots, some words of data for each node, and rows of its own in the table of nodes.
"""

from conwaylab.compiler import records
from conwaylab.compiler.cpu.kernels import Kernel
from conwaylab.compiler.native.loader import LoopPointer
from conwaylab.compiler.records import U8, U16, U32, NativeView, Pointer, Record, inline
from conwaylab.core.tree.quadtree import LEAF_LEVEL

NORTH, SOUTH = range(2)
POPULATION_OVERFLOW = 0xFFFFFFFF  # stands for any population that does not fit in 32 bits
STOPPED = -1  # returned in place of a row number when a table is full or the work limit is reached

# A result of UNKNOWN or more has not been computed yet. The lower bits may then hold a *claim*,
# which says that threads are working on the node. The lowest CLAIM_COUNT_BITS count those threads,
# less one. Above them is the stamp of the call that made the claim, so that old claims expire.
UNKNOWN = 1 << 31
CLAIM_COUNT_BITS = 10
MAX_STAMP = (UNKNOWN >> CLAIM_COUNT_BITS) - 1

# This bit is set in the `level` of a layer's own row, so that no lookup mistakes it for a node. The
# row's children and results must be rows of the level below, as a node's are.
LAYER_FLAG = 1 << 15

MIN_NODE_LEVEL = LEAF_LEVEL + 1
PLANE_WORDS = 4  # 64-bit words in one plane of a leaf
MAX_BATCH = 32  # nodes that are stepped together
MAX_LOOKUPS = 5 * MAX_BATCH  # rows that are looked up together: five new subnodes for each node
GROUP_SLOTS = 8  # slots of an index that are probed at once


class Node(Record):
    """A Node is one branch of the quadtree, with its memoised results. It is half a cache line."""

    children: Pointer[U32] = inline(4)
    result: records.SharedU32  # the node's centre after 2**(level - 2) generations
    short_result: records.SharedU32  # the node's centre after some shorter jump
    level: U16
    short_tag: records.SharedU16  # that jump's `jump_code` plus 1, or 0 if there is no short result
    population: U32  # 0 until it is counted, and at most POPULATION_OVERFLOW


class HashTable(Record):
    """A HashTable finds a row by its contents, and records which rows are in use.

    The index uses open addressing, with two slots for each row. An empty slot is 0. Any other has a
    row's number in its low `row_bits`, and a *tag* of bits from the row's hash above them, so that
    few wrong rows are ever read. A row's number never changes.
    """

    index: Pointer[records.SharedU32]
    row_bits: int  # the base-2 logarithm of the table's capacity
    used: Pointer[int]  # a bitmap, with a bit set for each row that is in use
    word_count: int  # the length of `used`
    block_words: int  # how many words of `used` make up an AllocationBlock
    cursor: Pointer[int]  # the first word in no thread's block, on a cache line of its own
    is_full: records.Shared


class AllocationBlock(Record):
    """An AllocationBlock is a range of words of `used`, whose free rows belong to one thread."""

    word: int
    end: int


class RecursionFrame(Record):
    """A RecursionFrame is one thread's scratch memory for one level of a jump."""

    batch: Pointer[U32] = inline(MAX_BATCH)  # the nodes of this level that are being stepped
    batch_size: int
    short_tag: int  # which result the batch needs: 0 for the full one, or else as in a Node
    # First come nine overlapping subnodes for each node, and then four for each that are built from
    # the results of the nine.
    subnodes: Pointer[U32] = inline((9 + 4) * MAX_BATCH)
    subnode_count: int  # how many have been found so far, which the garbage collector must keep
    results: Pointer[U32] = inline(9 * MAX_BATCH)  # of the subnodes that are being stepped
    pending: Pointer[U16] = inline(9 * MAX_BATCH)  # the indexes of the results still unknown


class Worker(Record):
    """A Worker holds the memory that is private to one thread."""

    number: int
    work_left: int  # how many more nodes the thread may step or mark in this call
    useful_steps: int  # how many nodes it has stepped that no other thread had claimed
    steps_saved: int  # a layer's running estimate of its gain over plain HashLife, in nodes
    frames: Pointer[RecursionFrame]  # by level. A layer may use those below MIN_NODE_LEVEL freely.
    node_block: AllocationBlock
    leaf_block: AllocationBlock
    kernel_memory: NativeView  # the caches of a kernel that looks up next states; others need none
    new_leaves: Pointer[int]  # the cells of up to MAX_LOOKUPS leaves to look up
    quads: Pointer[int] = inline(2 * MAX_LOOKUPS)  # the children of the nodes to look up
    hashes: Pointer[int] = inline(MAX_LOOKUPS)  # of the rows being looked up
    found: Pointer[U32] = inline(MAX_LOOKUPS)  # the row numbers that the last lookup returned
    missing: Pointer[U16] = inline(MAX_LOOKUPS)  # the indexes of lookups that need a full search


class HashLifeState(Record):
    """A HashLifeState holds all that the threads share: the tables, the roots and the jump."""

    nodes: Pointer[Node]
    node_table: HashTable
    leaves: Pointer[int]
    leaf_table: HashTable
    leaf_words: int  # in each leaf
    node_data: Pointer[records.Shared]  # a layer's words for each node, which are 0 in a new node
    node_data_words: int  # for each node
    kernel: Kernel
    step_batch: LoopPointer  # the recursion's step for a batch: see `batch_loops.py`
    # These are the cells to read or set. Each is x and then y, measured from the roots' corner, as
    # little-endian numbers of as many bytes as their level needs.
    coordinates: Pointer[U8]
    # The pattern is the union of these trees, which share no live cell. HashLife itself has one.
    roots: Pointer[U32]
    new_roots: Pointer[U32]  # these replace the roots all at once, when an operation is complete
    root_count: int
    level: int  # of the roots
    jump_code: int  # twice the base-2 logarithm of the generations, plus the phase to start in
    max_batch: int  # at most MAX_BATCH
    threads: int  # how many are at work in this call
    claim: int  # what the first thread to claim a node in this call writes as its result
    is_jump_over: records.Shared  # whether some thread has finished the jump, or has stopped
