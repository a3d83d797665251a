"""HashLife's recursion, which computes the results of a batch of nodes of one level.

A node is covered by nine overlapping *subnodes* of the level below, numbered in reading order:

    0 1 2       The corners are the node's children.
    3 4 5       The other five straddle the children, and are built from the grandchildren.
    6 7 8

The nine results form four overlapping squares of 2×2. In a full jump, these four are stepped in
turn, and their results are the children of the node's result. If the jump is *short*, meaning less
than a node of this level can advance, their centres are taken instead, with no further step.

For a single node, each table lookup would have to wait for the one before. Stepping a batch of
nodes together lets the cache misses overlap.

Every thread runs this same recursion from the root. It claims the nodes that it steps, and skips
those that others have claimed. When only claimed nodes are left, it helps with them, and the
threads that share a batch divide the level below. So no thread depends on another. A claim is only
advisory: two threads that step one node find the same rows, and write the same result.

A function returns False if it had to stop, because a table is full, the work limit is reached or
the jump is over. The jump is then simply started again, and finds every finished result memoised.
"""

from conwaylab.compiler.native.intrinsics import call_kernel, compiled, inlined, prefetch
from conwaylab.compiler.records import U32, Pointer, as_words
from conwaylab.core.tree.quadtree import LEAF_LEVEL
from conwaylab.engines.hashlife import layout
from conwaylab.engines.hashlife.layout import NORTH, SOUTH, HashLifeState, RecursionFrame, Worker
from conwaylab.engines.hashlife.table_loops import copy_found, find_leaves, find_nodes, row_of

_MIN_NODE_LEVEL = LEAF_LEVEL + 1
_MAX_KERNEL_POWER = _MIN_NODE_LEVEL - 2  # The kernel steps at most 2**3 generations.
_LOW_HALF = 0xFFFFFFFF
_MAX_CLAIM_COUNT = (1 << layout.CLAIM_COUNT_BITS) - 1
# A thread polls others' nodes this many times before it helps, since most take only microseconds.
_SPINS = 2000


@inlined
def short_tag_at(state: HashLifeState, level: int) -> int:
    """Return the jump's `short_tag`, or 0 if nodes of this level make a full jump."""
    return 0 if level - 2 <= state.jump_code >> 1 else state.jump_code + 1


@inlined
def load_result(node: layout.Node, short_tag: int) -> int:
    """Return a node's memoised result for this jump, or else UNKNOWN or a claim."""
    if not short_tag:
        return node.result
    return node.short_result if node.short_tag == short_tag else layout.UNKNOWN


@inlined
def store_result(node: layout.Node, short_tag: int, result: int) -> None:
    """Write a node's result for this jump, or a claim."""
    if short_tag:
        # The tag goes last, so that a thread that sees it also sees the matching result.
        node.short_result = result
        node.short_tag = short_tag
    else:
        node.result = result


@inlined
def middle_pair(west: int, east: int) -> int:
    """Return the middle two of four row numbers that lie in a line, packed two to a word."""
    return ((west >> 32) & _LOW_HALF) | ((east & _LOW_HALF) << 32)


@inlined
def quad_of(state: HashLifeState, number: int) -> Pointer[int]:
    """Return a node's children as two words, NORTH and SOUTH."""
    return as_words(state.nodes[number].children)


@compiled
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


@compiled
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


@inlined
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


@inlined
def group_results(worker: Worker, frame: RecursionFrame) -> None:
    """Fill the worker's quads with the four overlapping squares in each node's nine results."""
    for n in range(frame.batch_size):
        for corner in range(4):
            # The squares' top left results are numbers 0, 1, 3 and 4 of the nine.
            square = frame.results + (9 * n + corner + (corner >> 1))
            quad = worker.quads + 2 * (4 * n + corner)
            quad[NORTH], quad[SOUTH] = square[0] | square[1] << 32, square[3] | square[4] << 32


@inlined
def count_sharing_threads(state: HashLifeState, frame: RecursionFrame, level: int) -> int:
    """Return how many threads are stepping the frame's batch, going by the claims on its nodes."""
    others = 0
    short_tag = short_tag_at(state, level)
    for n in range(frame.batch_size if state.threads > 1 else 0):
        claim = load_result(state.nodes[frame.batch[n]], short_tag)
        others = max(others, claim & _MAX_CLAIM_COUNT if claim >= layout.UNKNOWN else 0)
    return others + 1


@inlined
def contains(numbers: Pointer[U32], count: int, number: int) -> bool:
    """Return whether an array has a number. With no early exit, the loop can be vectorised."""
    copies = 0
    for n in range(count):
        copies += numbers[n] == number
    return copies > 0


@inlined
def step_pending(
    state: HashLifeState, worker: Worker, nodes: Pointer[U32], count: int, level: int, helps: bool
) -> bool:
    """Claim and step the nodes that the parent frame lists as pending, a batch at a time.

    Nodes that are claimed already are skipped, unless the thread `helps` with them.
    """
    parent, frame = worker.frames[level + 1], worker.frames[level]
    short_tag = short_tag_at(state, level)
    share = count
    index = 0
    max_batch = state.max_batch
    claim = state.claim
    threads = 1 if helps else count_sharing_threads(state, parent, level + 1)
    if threads > 1:
        # Each thread starts at a different point in the list, and claims one share at a time.
        share = (count + threads - 1) // threads
        index = worker.number % threads * count // threads
    remaining = count
    while remaining:
        size = 0
        after_share = max(remaining - share, 0)
        while remaining > after_share and size < max_batch:
            number = nodes[parent.pending[index]]
            remaining -= 1
            index = index + 1 if index + 1 < count else 0
            result = load_result(state.nodes[number], short_tag)
            # A claim counts only if it has this call's stamp.
            if result >> layout.CLAIM_COUNT_BITS != claim >> layout.CLAIM_COUNT_BITS:
                if result < layout.UNKNOWN:
                    continue
                result = claim - 1
            elif not helps or contains(frame.batch, size, number):
                continue
            # Add this thread to the claim's count.
            store_result(state.nodes[number], short_tag, min(result + 1, claim + _MAX_CLAIM_COUNT))
            frame.batch[size] = number
            size += 1
        if size and not step_batch(state, worker, size, level):
            return False
        worker.useful_steps += 0 if helps else size
    return True


@compiled
def find_results(state: HashLifeState, worker: Worker, first: int, count: int, level: int) -> bool:
    """Fill in the `results` of the frame above `level`, for `count` subnodes from `first` on."""
    frame = worker.frames[level + 1]
    short_tag = short_tag_at(state, level)
    pending_count = 0
    helps = False
    nodes = frame.subnodes + first
    frame.subnode_count = first + count
    # To avoid a branch, every index is written to `pending`, and is overwritten if not wanted.
    for n in range(count):
        frame.results[n] = result = load_result(state.nodes[nodes[n]], short_tag)
        frame.pending[pending_count] = n
        pending_count += result >= layout.UNKNOWN
    while pending_count:
        if not step_pending(state, worker, nodes, pending_count, level, helps):
            return False
        # Any result that is still unknown is claimed by another thread. Wait a little, then help.
        count, pending_count = pending_count, 0
        helps = True
        spins = _SPINS
        for index in range(count):
            frame.pending[pending_count] = n = frame.pending[index]
            result = load_result(state.nodes[nodes[n]], short_tag)
            while result >= layout.UNKNOWN and spins:
                result = load_result(state.nodes[nodes[n]], short_tag)
                spins -= 1
            frame.results[n] = result
            pending_count += result >= layout.UNKNOWN
    return True


@inlined
def step_nodes(state: HashLifeState, worker: Worker, frame: RecursionFrame, level: int) -> bool:
    """Put the results of a batch of nodes above _MIN_NODE_LEVEL in `worker.found`."""
    size = frame.batch_size
    below = level - 1
    frame.subnode_count = 0
    if not find_subnodes(state, worker, frame, below):
        return False
    if not find_results(state, worker, 0, 9 * size, below):
        return False
    group_results(worker, frame)
    if short_tag_at(state, level):
        if not find_centres(state, worker, 4 * size, level - 2):
            return False
        copy_found(worker, frame.results, 4 * size)
    else:
        if not find_nodes(state, worker, worker.quads, 4 * size, below):
            return False
        copy_found(worker, frame.subnodes + 9 * size, 4 * size)
        if not find_results(state, worker, 9 * size, 4 * size, below):
            return False
    return find_nodes(state, worker, as_words(frame.results), size, below)


@compiled
def step_batch(state: HashLifeState, worker: Worker, size: int, level: int) -> bool:
    """Compute and memoise the result of each node in the batch of this level's frame."""
    if worker.work_left < 0 or state.is_jump_over:
        return False
    frame = worker.frames[level]
    frame.batch_size = size
    if level == _MIN_NODE_LEVEL:
        for n in range(size):
            quad = quad_of(state, frame.batch[n])
            worker.quads[2 * n + NORTH], worker.quads[2 * n + SOUTH] = quad[NORTH], quad[SOUTH]
        time = (2 << min(state.jump_code >> 1, _MAX_KERNEL_POWER)) | (state.jump_code & 1)
        if not step_leaves(state, worker, size, time):
            return False
    elif not step_nodes(state, worker, frame, level):
        return False
    short_tag = short_tag_at(state, level)
    for n in range(size):
        store_result(state.nodes[frame.batch[n]], short_tag, worker.found[n])
    worker.work_left -= size
    return True
