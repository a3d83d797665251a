"""The steps of HashLife's mark-and-sweep garbage collector.

`tables.py` clears each table's `used` bitmap, and marking sets the bit of every row that is still
needed. That frees all other rows. The sweep then forgets the memoised results that refer to freed
rows, and `table_loops.fill_index` rebuilds the index. Each call does only a little of this. No row
ever changes its number, so the pattern can be read between any two calls.

The marking functions return False when the worker has used up its `work_left`. With
`keep_results`, they also mark the memoised results of every node that they mark.
"""

from conwaylab.compiler.native import intrinsics
from conwaylab.compiler.native.intrinsics import compiled, inlined
from conwaylab.core.tree.quadtree import LEAF_LEVEL
from conwaylab.engines.hashlife.layout import LAYER_FLAG, UNKNOWN, HashLifeState, Node, Worker
from conwaylab.engines.hashlife.table_loops import table_of


@inlined
def result_level(node: Node) -> int:
    """Return the level of the results of a node, or of a layer's row."""
    return (node.level & ~LAYER_FLAG) - 1


@inlined
def is_marked(state: HashLifeState, number: int, level: int) -> bool:
    """Return whether a row is marked. An unknown result has no row, and counts as marked."""
    used = table_of(state, level == LEAF_LEVEL).used
    return number >= UNKNOWN or (used[number >> 6] >> (number & 63)) & 1 == 1


@inlined
def mark_results(state: HashLifeState, worker: Worker, node: Node, keep_results: int) -> bool:
    """Mark a node's full result and its short result."""
    if not mark(state, worker, node.result, result_level(node), keep_results):
        return False
    short_result = node.short_result if node.short_tag else 0
    return mark(state, worker, short_result, result_level(node), keep_results)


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
                intrinsics.prefetch(state.nodes + node.children[quadrant])
        for quadrant in range(4):
            if not mark(state, worker, node.children[quadrant], level - 1, keep_results):
                return False
        if keep_results and not mark_results(state, worker, node, keep_results):
            return False
    used = table_of(state, level == LEAF_LEVEL).used
    used[number >> 6] |= intrinsics.wrapping_shift_left(1, number & 63)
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
    for n in range(state.root_count):
        if not mark(state, worker, state.roots[n], state.level, keep_results):
            return False
    return True


@inlined
def clear_free_data(state: HashLifeState, word: int) -> None:
    """Clear a layer's data for the free rows in one word of `used`."""
    words = state.node_data_words
    rows = ~state.node_table.used[word] if words else 0
    while rows:
        data = state.node_data + words * (64 * word + intrinsics.trailing_zeros(rows))
        rows = intrinsics.clear_lowest_bit(rows)
        for n in range(words):
            data[n] = 0


@compiled
def sweep_results(state: HashLifeState, first: int, end: int) -> None:
    """Forget the unmarked results, and the data of freed nodes, in a range of words of `used`."""
    for word in range(first, end):
        clear_free_data(state, word)
        rows = state.node_table.used[word]
        while rows:
            node = state.nodes[64 * word + intrinsics.trailing_zeros(rows)]
            rows = intrinsics.clear_lowest_bit(rows)
            if not is_marked(state, node.result, result_level(node)):
                node.result = UNKNOWN
            if node.short_tag and not is_marked(state, node.short_result, result_level(node)):
                node.short_tag = 0
