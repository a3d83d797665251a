"""StreamLife's base case: merge a small pair, step it, and sort the new cells into the two trees.

Each leaf of the result goes whole into one tree, by the headings of the square of 32×32 cells from
which it was stepped. A wrong choice costs only time, and is put right at a later step.
"""

from conwaylab.compiler.native.intrinsics import compiled, inlined, never_inlined, prefetch
from conwaylab.core.tree.quadtree import LEAF_LEVEL
from conwaylab.engines.hashlife import jump_loops
from conwaylab.engines.hashlife.layout import (
    MIN_NODE_LEVEL,
    PLANE_WORDS,
    STOPPED,
    HashLifeState,
    RecursionFrame,
    Worker,
)
from conwaylab.engines.hashlife.table_loops import find_leaves, join, row_of
from conwaylab.engines.streamlife.heading_loops import (
    NORTHBOUND_HEADINGS,
    REST_HEADINGS,
    headings_of,
)
from conwaylab.engines.streamlife.layout import HEADINGS_WORD, NORTHBOUND, REST, data_of

# Pairs of 64×64 cells are merged, and no smaller ones are stepped.
MERGE_LEVEL = MIN_NODE_LEVEL + 1


@inlined
def merge(state: HashLifeState, worker: Worker, first: int, second: int, level: int) -> int:
    """Return the union of two nodes or leaves, or STOPPED."""
    return merge_live(state, worker, first, second, level) if first and second else first | second


@compiled
def merge_live(state: HashLifeState, worker: Worker, first: int, second: int, level: int) -> int:
    """Do `merge` when both have live cells."""
    if level == LEAF_LEVEL:
        for n in range(PLANE_WORDS):
            worker.new_leaves[n] = row_of(state, True, first)[n] | row_of(state, True, second)[n]
        return worker.found[0] if find_leaves(state, worker, worker.new_leaves, 1) else STOPPED
    ours, theirs = state.nodes[first].children, state.nodes[second].children
    nw = merge(state, worker, ours[0], theirs[0], level - 1)
    ne = merge(state, worker, ours[1], theirs[1], level - 1)
    sw = merge(state, worker, ours[2], theirs[2], level - 1)
    se = merge(state, worker, ours[3], theirs[3], level - 1)
    return join(state, worker, nw, ne, sw, se, level)


@inlined
def has_cells_near(state: HashLifeState, number: int, quarter: int) -> bool:
    """Return whether a node of 4×4 leaves has cells in or beside one of its central leaves."""
    for y in range(quarter >> 1, (quarter >> 1) + 3):
        for x in range(quarter & 1, (quarter & 1) + 3):
            child = state.nodes[number].children[2 * (y >> 1) + (x >> 1)]
            if state.nodes[child].children[2 * (y & 1) + (x & 1)]:
                return True
    return False


@inlined
def choose_tree(state: HashLifeState, pair: int, quarter: int, headings: int) -> int:
    """Return the tree for a quarter of a pair's result, which has these headings."""
    if not headings & NORTHBOUND_HEADINGS:
        return REST
    if not headings & REST_HEADINGS:
        return NORTHBOUND
    # These cells would fit in either tree. They are likely part of any northbound ship nearby.
    is_near = has_cells_near(state, state.nodes[pair].children[NORTHBOUND], quarter)
    return NORTHBOUND if is_near else REST


@never_inlined
def step_merged(state: HashLifeState, worker: Worker, frame: RecursionFrame) -> bool:
    """Find the quarters of the results of a batch of the smallest pairs.

    A short jump leaves them all in the first tree, for a longer jump to sort.
    """
    size = frame.batch_size
    merged = worker.frames[MERGE_LEVEL]
    frame.subnode_count = 0
    for n in range(size):
        prefetch(state.nodes + state.nodes[frame.batch[n]].children[REST])
        prefetch(state.nodes + state.nodes[frame.batch[n]].children[NORTHBOUND])
    for n in range(size):
        nodes = state.nodes[frame.batch[n]].children
        union = merge(state, worker, nodes[REST], nodes[NORTHBOUND], MERGE_LEVEL)
        if union == STOPPED:
            return False
        merged.batch[n] = union
    merged.batch_size, merged.short_tag = size, frame.short_tag
    if not jump_loops.step_batch(state, worker, MERGE_LEVEL):
        return False
    # HashLife's frame still holds each leaf of the results, and the square that it came from.
    leaves, squares = merged.results, merged.subnodes + 9 * size
    for n in range(0 if frame.short_tag else 4 * size):
        prefetch(data_of(state, squares[n]) + HEADINGS_WORD)
    for n in range(4 * size):
        tree = REST
        if leaves[n] and not frame.short_tag:
            headings = headings_of(state, worker, squares[n], MIN_NODE_LEVEL)
            if headings == STOPPED:
                return False
            tree = choose_tree(state, frame.batch[n >> 2], n & 3, headings)
        worker.frames[tree].subnodes[n] = leaves[n]
        worker.frames[1 - tree].subnodes[n] = 0
    return True
