"""Collecting HashLife's garbage and indexing its tables afresh, a little at a time.

No row ever moves, so the pattern can be read between any two calls.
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
from conwaylab.engines.hashlife.layout import GROUP, UNKNOWN, HashLifeState, Node, Worker
from conwaylab.engines.hashlife.table_loops import (
    enter,
    first_slot,
    key_of,
    row_of,
    table_of,
    tag_of,
)

WORDS_AT_ONCE = 2  # of `taken`, whose rows must fit a worker's `found`


@inlined
def is_kept(store: HashLifeState, number: int, level: int) -> bool:
    """What is no row's number counts as kept."""
    taken = table_of(store, level == LEAF_LEVEL).taken
    return number >= UNKNOWN or taken[number >> 6] >> (number & 63) & 1 == 1


@inlined
def keep_results(store: HashLifeState, worker: Worker, node: Node, with_results: int) -> bool:
    partial = node.partial if node.partial_jump else 0
    return keep(store, worker, node.result, node.level - 1, with_results) and keep(
        store, worker, partial, node.level - 1, with_results
    )


@compiled
def keep(store: HashLifeState, worker: Worker, number: int, level: int, with_results: int) -> bool:
    """Mark a row as taken, after all that it leads to. So one that runs out of work, and gives
    False, is soon back where it was when it is called again.
    """
    if is_kept(store, number, level):
        return True
    if level > LEAF_LEVEL:
        node = store.nodes[number]
        if level > LEAF_LEVEL + 1:
            for quadrant in range(4):
                prefetch(store.nodes + node.children[quadrant])
        for quadrant in range(4):
            if not keep(store, worker, node.children[quadrant], level - 1, with_results):
                return False
        if with_results and not keep_results(store, worker, node, with_results):
            return False
    table_of(store, level == LEAF_LEVEL).taken[number >> 6] |= wrapping_shift_left(1, number & 63)
    worker.work -= 1
    return worker.work > 0


@compiled
def keep_needed(store: HashLifeState, worker: Worker, frame_count: int, with_results: int) -> bool:
    """The pattern, and what a thread had of a stopped jump."""
    for level in range(frame_count):
        frame = worker.frames[level]
        for n in range(frame.part_count):
            if not keep(store, worker, frame.parts[n], level - 1, with_results):
                return False
            if not keep_results(store, worker, store.nodes[frame.parts[n]], with_results):
                return False
    return keep(store, worker, store.root, store.level, with_results)


@compiled
def forget_lost_results(store: HashLifeState, first: int, end: int) -> None:
    """Of the nodes in some words of `taken`."""
    for word in range(first, end):
        rows = store.node_table.taken[word]
        while rows:
            node, rows = store.nodes[64 * word + trailing_zeros(rows)], clear_lowest_bit(rows)
            if not is_kept(store, node.result, node.level - 1):
                node.result = UNKNOWN
            if node.partial_jump and not is_kept(store, node.partial, node.level - 1):
                node.partial_jump = 0


@inlined
def index_rows(store: HashLifeState, worker: Worker, is_leaf: bool, first: int, end: int) -> None:
    table, keys, numbers = table_of(store, is_leaf), worker.keys, worker.found
    bits = table.bits
    for start in range(first, end, WORDS_AT_ONCE):
        count = 0
        for word in range(start, min(start + WORDS_AT_ONCE, end)):
            rows = table.taken[word] & ~int(word == 0)
            while rows:
                numbers[count] = number = 64 * word + trailing_zeros(rows)
                level = LEAF_LEVEL if is_leaf else store.nodes[number].level
                keys[count] = key = key_of(store, is_leaf, row_of(store, is_leaf, number), level)
                prefetch(table.index + first_slot(bits, key))
                rows, count = clear_lowest_bit(rows), count + 1
        for n in range(count):
            slot, entry = first_slot(bits, keys[n]), numbers[n] | tag_of(bits, keys[n])
            while True:
                empties = match_eight(table.index + slot, 0, 0) >> GROUP
                if not empties:
                    slot = slot + GROUP & (2 << bits) - 1
                elif enter(store, table, slot + trailing_zeros(empties), entry):
                    break


@compiled
def fill_index(store: HashLifeState, worker: Worker, is_leaf: int, first: int, end: int) -> None:
    """Enter the rows in some words of `taken` in an index that does not have them yet."""
    if is_leaf:
        index_rows(store, worker, True, first, end)
    else:
        index_rows(store, worker, False, first, end)
