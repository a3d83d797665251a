"""HashLife's recursion, which computes the results of a batch of nodes of one level.

A node is covered by nine overlapping *subnodes* of the level below, numbered in reading order:

    0 1 2       The corners are the node's children.
    3 4 5       The other five straddle the children, and are built from the grandchildren.
    6 7 8

The nine results form four overlapping squares of 2×2. In a full jump, these four are stepped in
turn, and their results are the children of the node's result. If the jump is *short*, meaning less
than a node of this level can advance, their centres are taken instead, with no further step.

`batch_loops.py` gathers the subnodes that have no result yet into batches, and shares them among
threads. It also says why a function may return False. The recursion can be thousands of levels
deep, so the functions that are not part of it are kept out of its stack frames.
"""

from conwaylab.compiler.native.intrinsics import (
    call_kernel,
    compiled,
    inlined,
    never_inlined,
    prefetch,
)
from conwaylab.compiler.records import as_words
from conwaylab.core.tree.quadtree import LEAF_LEVEL
from conwaylab.engines.hashlife import layout
from conwaylab.engines.hashlife.batch_loops import find_results
from conwaylab.engines.hashlife.layout import NORTH, SOUTH, HashLifeState, RecursionFrame, Worker
from conwaylab.engines.hashlife.table_loops import (
    copy_found,
    find_leaves,
    find_nodes,
    quad_of,
    row_of,
)

_MAX_KERNEL_POWER = layout.MIN_NODE_LEVEL - 2  # The kernel steps at most 2**3 generations.
_LOW_HALF = 0xFFFFFFFF


@inlined
def short_tag_at(state: HashLifeState, level: int) -> int:
    """Return the jump's `short_tag`, or 0 if nodes of this level make a full jump."""
    return 0 if level - 2 <= state.jump_code >> 1 else state.jump_code + 1


@inlined
def middle_pair(west: int, east: int) -> int:
    """Return the middle two of four row numbers that lie in a line, packed two to a word."""
    return ((west >> 32) & _LOW_HALF) | ((east & _LOW_HALF) << 32)


@never_inlined
def step_leaves(state: HashLifeState, worker: Worker, count: int, time: int) -> bool:
    """Step each of the worker's quads of leaves, and put its central leaf in `worker.found`.

    `time` is twice the number of generations, plus the phase to start in.
    """
    quads = worker.quads
    for n in range(2 * count):
        prefetch(row_of(state, True, quads[n] & _LOW_HALF))
        prefetch(row_of(state, True, quads[n] >> 32))
    for n in range(count):
        north, south = quads[2 * n + NORTH], quads[2 * n + SOUTH]
        nw, ne = row_of(state, True, north & _LOW_HALF), row_of(state, True, north >> 32)
        sw, se = row_of(state, True, south & _LOW_HALF), row_of(state, True, south >> 32)
        result = worker.new_leaves + n * state.leaf_words
        call_kernel(state.kernel, nw, ne, sw, se, result, time, worker.kernel_memory)
    return find_leaves(state, worker, worker.new_leaves, count)


@never_inlined
def find_centres(state: HashLifeState, worker: Worker, count: int, level: int) -> bool:
    """Put the centre of each of the worker's quads in `worker.found`, without stepping it.

    `level` is the level of the quads' members, and so also of their centres.
    """
    if level == LEAF_LEVEL:
        return step_leaves(state, worker, count, 0)
    for n in range(count):
        quad = worker.quads + 2 * n
        for half in range(2):
            west, east = quad_of(state, quad[half] & _LOW_HALF), quad_of(state, quad[half] >> 32)
            quad[half] = middle_pair(west[1 - half], east[1 - half])
    return find_nodes(state, worker, worker.quads, count, level)


@never_inlined
def find_subnodes(state: HashLifeState, worker: Worker, frame: RecursionFrame, level: int) -> bool:
    """Put the nine subnodes of each node in the batch, which have this level, in the frame."""
    size = frame.batch_size
    for n in range(size):
        sub = frame.subnodes + 9 * n
        children = state.nodes[frame.batch[n]].children
        for quadrant in range(4):
            # The children are subnodes 0, 2, 6 and 8.
            sub[2 * (quadrant + (quadrant & 2) // 2)] = child = children[quadrant]
            prefetch(state.nodes + child)
    for n in range(size):
        sub = frame.subnodes + 9 * n
        out = worker.quads + 2 * 5 * n
        nw, ne = quad_of(state, sub[0]), quad_of(state, sub[2])
        sw, se = quad_of(state, sub[6]), quad_of(state, sub[8])
        upper, lower = middle_pair(nw[SOUTH], ne[SOUTH]), middle_pair(sw[NORTH], se[NORTH])
        # One assignment does all the loads before any store, so nothing has to be loaded twice.
        out[0], out[1], out[2], out[3], out[4], out[5], out[6], out[7], out[8], out[9] = (
            middle_pair(nw[NORTH], ne[NORTH]), upper,  # subnode 1
            nw[SOUTH], sw[NORTH],                      # subnode 3
            upper, lower,                              # subnode 4
            ne[SOUTH], se[NORTH],                      # subnode 5
            lower, middle_pair(sw[SOUTH], se[SOUTH]),  # subnode 7
        )  # fmt: skip
    if not find_nodes(state, worker, worker.quads, 5 * size, level):
        return False
    for n in range(size):
        sub = frame.subnodes + 9 * n
        found = worker.found + 5 * n
        sub[1], sub[3], sub[4], sub[5], sub[7] = found[0], found[1], found[2], found[3], found[4]
    return True


@never_inlined
def group_results(worker: Worker, frame: RecursionFrame) -> None:
    """Fill the worker's quads with the four overlapping squares in each node's nine results."""
    for n in range(frame.batch_size):
        for corner in range(4):
            # The squares' top left results are numbers 0, 1, 3 and 4 of the nine.
            square = frame.results + (9 * n + corner + (corner >> 1))
            quad = worker.quads + 2 * (4 * n + corner)
            quad[NORTH], quad[SOUTH] = square[0] | square[1] << 32, square[3] | square[4] << 32


@inlined
def step_nodes(state: HashLifeState, worker: Worker, frame: RecursionFrame, level: int) -> bool:
    """Put the results of a batch of nodes above MIN_NODE_LEVEL in `worker.found`."""
    size = frame.batch_size
    below = level - 1
    frame.subnode_count = 0
    if not find_subnodes(state, worker, frame, below):
        return False
    if not find_results(state, worker, 0, 9 * size, below, short_tag_at(state, below)):
        return False
    group_results(worker, frame)
    if frame.short_tag:
        if not find_centres(state, worker, 4 * size, level - 2):
            return False
        copy_found(worker, frame.results, 4 * size)
    else:
        if not find_nodes(state, worker, worker.quads, 4 * size, below):
            return False
        copy_found(worker, frame.subnodes + 9 * size, 4 * size)
        if not find_results(state, worker, 9 * size, 4 * size, below, 0):
            return False
    return find_nodes(state, worker, as_words(frame.results), size, below)


@compiled
def step_batch(state: HashLifeState, worker: Worker, level: int) -> bool:
    """Put the result of each node in the batch of this level's frame in `worker.found`."""
    frame = worker.frames[level]
    if level > layout.MIN_NODE_LEVEL:
        return step_nodes(state, worker, frame, level)
    for n in range(frame.batch_size):
        quad = quad_of(state, frame.batch[n])
        worker.quads[2 * n + NORTH], worker.quads[2 * n + SOUTH] = quad[NORTH], quad[SOUTH]
    time = (2 << min(state.jump_code >> 1, _MAX_KERNEL_POWER)) | (state.jump_code & 1)
    return step_leaves(state, worker, frame.batch_size, time)
