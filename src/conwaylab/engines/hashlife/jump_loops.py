"""HashLife's recursion, over a batch of nodes of one level at a time.

One node's look-ups each wait for the last, but a batch's can all wait together.

Every thread runs this same recursion from the root. It claims the nodes that it steps, and passes
over those that others have claimed. When only those are left it joins in on them, and the threads
that share a batch divide the level below. So no thread depends on another. A claim is only
advice: two threads that step one node find the same rows, and write the same result.

A function that gives False has stopped, and is simply called again. Every result that it finished
is remembered, so it is soon back where it was.
"""

from conwaylab.compiler.native.intrinsics import call_kernel, compiled, inlined, prefetch
from conwaylab.compiler.records import U32, Pointer, as_words
from conwaylab.core.tree.quadtree import LEAF_LEVEL
from conwaylab.engines.hashlife.layout import (
    CROWD_BITS,
    FIVE,
    FOUR,
    NINE,
    NORTH,
    SOUTH,
    UNKNOWN,
    HashLifeState,
    Node,
    RecursionFrame,
    Worker,
)
from conwaylab.engines.hashlife.table_loops import copy_found, find_leaves, find_nodes, row_of

SMALLEST_NODE = LEAF_LEVEL + 1
LOW = 0xFFFFFFFF
LARGEST_CROWD = (1 << CROWD_BITS) - 1
PATIENCE = 2000  # looks at others' nodes before joining in, since most are done in microseconds


@inlined
def short_jump(store: HashLifeState, level: int) -> int:
    """0 if the jump is as long as a node of this level can see, or else its `partial_jump`."""
    return 0 if level - 2 <= store.jump >> 1 else store.jump + 1


@inlined
def remembered(node: Node, short: int) -> int:
    if not short:
        return node.result
    return node.partial if node.partial_jump == short else UNKNOWN


@inlined
def remember(node: Node, short: int, result: int) -> None:
    if short:
        node.partial = result
        node.partial_jump = short
    else:
        node.result = result


@inlined
def between(west: int, east: int) -> int:
    """From two pairs of nodes side by side, the pair that straddles them."""
    return (west >> 32 & LOW) | (east & LOW) << 32


@inlined
def quad_of(store: HashLifeState, number: int) -> Pointer[int]:
    return as_words(store.nodes[number].children)


@compiled
def step_leaves(store: HashLifeState, worker: Worker, count: int, time: int) -> bool:
    """Find the leaf in the middle of each of the quads, some generations on. See `kernel`."""
    quads = worker.quads
    for n in range(2 * count):
        prefetch(row_of(store, True, quads[n] & LOW))
        prefetch(row_of(store, True, quads[n] >> 32))
    for n in range(count):
        north, south = quads[2 * n + NORTH], quads[2 * n + SOUTH]
        nw, ne = row_of(store, True, north & LOW), row_of(store, True, north >> 32)
        sw, se = row_of(store, True, south & LOW), row_of(store, True, south >> 32)
        result = worker.new_leaves + n * store.leaf_words
        call_kernel(store.kernel, nw, ne, sw, se, result, time, worker.kernels_memory)
    return find_leaves(store, worker, worker.new_leaves, count)


@compiled
def find_middles(store: HashLifeState, worker: Worker, count: int, level: int) -> bool:
    """Find the node in the middle of each of the quads, which hold nodes of its own level."""
    if level == LEAF_LEVEL:
        return step_leaves(store, worker, count, 0)
    for n in range(count):
        quad = worker.quads + 2 * n
        for half in range(2):
            west, east = quad_of(store, quad[half] & LOW), quad_of(store, quad[half] >> 32)
            quad[half] = between(west[1 - half], east[1 - half])
    return find_nodes(store, worker, worker.quads, count, level)


@inlined
def find_nines(store: HashLifeState, worker: Worker, frame: RecursionFrame, level: int) -> bool:
    """Each node's four children, and the five nodes of their level that straddle them."""
    size = frame.size
    for n in range(size):
        nine, four = frame.parts + NINE * n, store.nodes[frame.batch[n]].children
        for quadrant in range(4):
            nine[2 * (quadrant + (quadrant & 2) // 2)] = child = four[quadrant]
            prefetch(store.nodes + child)
    for n in range(size):
        nine, five = frame.parts + NINE * n, worker.quads + 2 * FIVE * n
        nw, ne = quad_of(store, nine[0]), quad_of(store, nine[2])
        sw, se = quad_of(store, nine[6]), quad_of(store, nine[8])
        upper, lower = between(nw[SOUTH], ne[SOUTH]), between(sw[NORTH], se[NORTH])
        five[0], five[1], five[2], five[3], five[4], five[5], five[6], five[7], five[8], five[9] = (
            between(nw[NORTH], ne[NORTH]), upper,
            nw[SOUTH], sw[NORTH],
            upper, lower,
            ne[SOUTH], se[NORTH],
            lower, between(sw[SOUTH], se[SOUTH]),
        )  # fmt: skip
    if not find_nodes(store, worker, worker.quads, FIVE * size, level):
        return False
    for n in range(size):
        nine, f = frame.parts + NINE * n, worker.found + FIVE * n
        nine[1], nine[3], nine[4], nine[5], nine[7] = f[0], f[1], f[2], f[3], f[4]
    return True


@inlined
def plan_fours(worker: Worker, frame: RecursionFrame) -> None:
    """Make quads of the four overlapping squares in each nine results."""
    for n in range(frame.size):
        for corner in range(FOUR):
            r = frame.results + (NINE * n + corner + (corner >> 1))
            quad = worker.quads + 2 * (FOUR * n + corner)
            quad[NORTH], quad[SOUTH] = r[0] | r[1] << 32, r[3] | r[4] << 32


@inlined
def crowd_on(store: HashLifeState, frame: RecursionFrame, level: int) -> int:
    """How many threads are stepping the frame's batch."""
    others, short = 0, short_jump(store, level)
    for n in range(frame.size if store.threads > 1 else 0):
        claim = remembered(store.nodes[frame.batch[n]], short)
        others = max(others, claim & LARGEST_CROWD if claim >= UNKNOWN else 0)
    return others + 1


@inlined
def is_listed(numbers: Pointer[U32], count: int, number: int) -> bool:
    copies = 0
    for n in range(count):
        copies += numbers[n] == number
    return copies > 0


@inlined
def step_pending(
    store: HashLifeState, worker: Worker, parts: Pointer[U32], count: int, level: int, joins: bool
) -> bool:
    """Step those of the pending parts that no thread has claimed, or all of them if it `joins`."""
    above, frame, short = worker.frames[level + 1], worker.frames[level], short_jump(store, level)
    portion, place, widest, claim = count, 0, store.batch_size, store.claim
    crowd = 1 if joins else crowd_on(store, above, level + 1)
    if crowd > 1:
        portion, place = (count + crowd - 1) // crowd, worker.number % crowd * count // crowd
    left = count
    while left:
        size, least = 0, max(left - portion, 0)
        while left > least and size < widest:
            number = parts[above.pending[place]]
            left, place = left - 1, place + 1 if place + 1 < count else 0
            known = remembered(store.nodes[number], short)
            if known >> CROWD_BITS != claim >> CROWD_BITS:
                if known < UNKNOWN:
                    continue
                known = claim - 1
            elif not joins or is_listed(frame.batch, size, number):
                continue
            remember(store.nodes[number], short, min(known + 1, claim + LARGEST_CROWD))
            frame.batch[size] = number
            size += 1
        if size and not step_batch(store, worker, size, level):
            return False
        worker.useful += 0 if joins else size
    return True


@compiled
def find_results(store: HashLifeState, worker: Worker, first: int, count: int, level: int) -> bool:
    """Give the frame above a level the results of some of its parts."""
    frame, short, left, joins = worker.frames[level + 1], short_jump(store, level), 0, False
    parts = frame.parts + first
    frame.part_count = first + count
    for n in range(count):
        frame.results[n] = result = remembered(store.nodes[parts[n]], short)
        frame.pending[left] = n
        left += result >= UNKNOWN
    while left:
        if not step_pending(store, worker, parts, left, level, joins):
            return False
        count, left, joins, patience = left, 0, True, PATIENCE
        for place in range(count):
            frame.pending[left] = n = frame.pending[place]
            result = remembered(store.nodes[parts[n]], short)
            while result >= UNKNOWN and patience:
                result, patience = remembered(store.nodes[parts[n]], short), patience - 1
            frame.results[n] = result
            left += result >= UNKNOWN
    return True


@inlined
def step_nodes(store: HashLifeState, worker: Worker, frame: RecursionFrame, level: int) -> bool:
    """For levels 6 and up."""
    size, below = frame.size, level - 1
    frame.part_count = 0
    if not find_nines(store, worker, frame, below):
        return False
    if not find_results(store, worker, 0, NINE * size, below):
        return False
    plan_fours(worker, frame)
    if short_jump(store, level):
        if not find_middles(store, worker, FOUR * size, level - 2):
            return False
        copy_found(worker, frame.results, FOUR * size)
    else:
        if not find_nodes(store, worker, worker.quads, FOUR * size, below):
            return False
        copy_found(worker, frame.parts + NINE * size, FOUR * size)
        if not find_results(store, worker, NINE * size, FOUR * size, below):
            return False
    return find_nodes(store, worker, as_words(frame.results), size, below)


@compiled
def step_batch(store: HashLifeState, worker: Worker, size: int, level: int) -> bool:
    """Find the middle half of each node in a frame's batch, one jump on or as far as it can see."""
    if worker.work < 0 or store.is_over:
        return False
    frame = worker.frames[level]
    frame.size = size
    if level == SMALLEST_NODE:
        for n in range(size):
            four = quad_of(store, frame.batch[n])
            worker.quads[2 * n + NORTH], worker.quads[2 * n + SOUTH] = four[NORTH], four[SOUTH]
        if not step_leaves(store, worker, size, 2 << min(store.jump >> 1, 3) | store.jump & 1):
            return False
    elif not step_nodes(store, worker, frame, level):
        return False
    short = short_jump(store, level)
    for n in range(size):
        remember(store.nodes[frame.batch[n]], short, worker.found[n])
    worker.work -= size
    return True
