"""The steps of HashLife's mark-and-sweep garbage collector, and of rebuilding a table's index.

`tables.py` clears each table's `used` bitmap, and marking sets the bit of every row that is still
needed. That frees all other rows. The sweep then forgets the memoised results that refer to freed
rows, and the index is rebuilt. Each call does only a little of this. No row ever changes its
number, so the pattern can be read between any two calls.

The marking functions return False when the worker has used up its `work_left`. With
`keep_results`, they also mark the memoised results of every node that they mark.
"""

from conwaylab.compiler.native.intrinsics import (
    clear_lowest_bit,
    compiled,
    inlined,
    match_eight,
    prefetch,
    trailing_zeros,
    wrapping_shift_left,
)
from conwaylab.core.tree.quadtree import LEAF_LEVEL
from conwaylab.engines.hashlife.layout import GROUP_SLOTS, UNKNOWN, HashLifeState, Node, Worker
from conwaylab.engines.hashlife.table_loops import (
    first_slot,
    hash_row,
    row_of,
    table_of,
    tag_of,
    try_insert,
)

_WORDS_PER_BATCH = 2  # of `used`, at 64 rows each. The rows must fit in a worker's `found`.


@inlined
def is_marked(state: HashLifeState, number: int, level: int) -> bool:
    """Return whether a row is marked. An unknown result has no row, and counts as marked."""
    used = table_of(state, level == LEAF_LEVEL).used
    return number >= UNKNOWN or (used[number >> 6] >> (number & 63)) & 1 == 1


@inlined
def mark_results(state: HashLifeState, worker: Worker, node: Node, keep_results: int) -> bool:
    """Mark a node's full result and its short result."""
    short_result = node.short_result if node.short_tag else 0
    return mark(state, worker, node.result, node.level - 1, keep_results) and mark(
        state, worker, short_result, node.level - 1, keep_results
    )


@compiled
def mark(state: HashLifeState, worker: Worker, number: int, level: int, keep_results: int) -> bool:
    """Mark everything that a row refers to, and then the row itself.

    In this order, a call that ran out of work soon gets back to where it was when it is repeated.
    """
    if is_marked(state, number, level):
        return True
    if level > LEAF_LEVEL:
        node = state.nodes[number]
        if level > LEAF_LEVEL + 1:
            for quadrant in range(4):
                prefetch(state.nodes + node.children[quadrant])
        for quadrant in range(4):
            if not mark(state, worker, node.children[quadrant], level - 1, keep_results):
                return False
        if keep_results and not mark_results(state, worker, node, keep_results):
            return False
    table_of(state, level == LEAF_LEVEL).used[number >> 6] |= wrapping_shift_left(1, number & 63)
    worker.work_left -= 1
    return worker.work_left > 0


@compiled
def mark_roots(state: HashLifeState, worker: Worker, frame_count: int, keep_results: int) -> bool:
    """Mark the pattern, and the subnodes and results that a worker holds for an unfinished jump."""
    for level in range(frame_count):
        frame = worker.frames[level]
        for n in range(frame.subnode_count):
            if not mark(state, worker, frame.subnodes[n], level - 1, keep_results):
                return False
            if not mark_results(state, worker, state.nodes[frame.subnodes[n]], keep_results):
                return False
    return mark(state, worker, state.root, state.level, keep_results)


@compiled
def sweep_results(state: HashLifeState, first: int, end: int) -> None:
    """Forget the unmarked results of the nodes in a range of words of `used`."""
    for word in range(first, end):
        rows = state.node_table.used[word]
        while rows:
            node = state.nodes[64 * word + trailing_zeros(rows)]
            rows = clear_lowest_bit(rows)
            if not is_marked(state, node.result, node.level - 1):
                node.result = UNKNOWN
            if node.short_tag and not is_marked(state, node.short_result, node.level - 1):
                node.short_tag = 0


@inlined
def index_rows(state: HashLifeState, worker: Worker, is_leaf: bool, first: int, end: int) -> None:
    """Do `fill_index` for one table. Each batch of rows prefetches its slots before using them."""
    table = table_of(state, is_leaf)
    hashes, numbers = worker.hashes, worker.found
    bits = table.row_bits
    for start in range(first, end, _WORDS_PER_BATCH):
        count = 0
        for word in range(start, min(start + _WORDS_PER_BATCH, end)):
            rows = table.used[word] & ~int(word == 0)  # Row 0 is never in the index.
            while rows:
                numbers[count] = number = 64 * word + trailing_zeros(rows)
                level = LEAF_LEVEL if is_leaf else state.nodes[number].level
                row_hash = hash_row(state, is_leaf, row_of(state, is_leaf, number), level)
                hashes[count] = row_hash
                prefetch(table.index + first_slot(bits, row_hash))
                rows = clear_lowest_bit(rows)
                count += 1
        for n in range(count):
            slot = first_slot(bits, hashes[n])
            entry = numbers[n] | tag_of(bits, hashes[n])
            while True:
                empty_slots = match_eight(table.index + slot, 0, 0) >> GROUP_SLOTS
                if not empty_slots:
                    slot = (slot + GROUP_SLOTS) & ((2 << bits) - 1)
                elif try_insert(state, table, slot + trailing_zeros(empty_slots), entry):
                    break


@compiled
def fill_index(state: HashLifeState, worker: Worker, is_leaf: int, first: int, end: int) -> None:
    """Add the rows in a range of words of `used` to an index that does not have them yet."""
    # Passing a constant gives each table its own machine code.
    if is_leaf:
        index_rows(state, worker, True, first, end)
    else:
        index_rows(state, worker, False, first, end)
