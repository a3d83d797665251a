"""Finding the results of a list of nodes, in batches and on any number of threads.

A result that is memoised is simply read. The other nodes are gathered into batches, because each
table lookup for a single node would have to wait for the one before, and a batch lets the cache
misses overlap. How to step a batch is up to the recursion, which is `jump_loops.py` or a layer's.
Its `step_batch(state, worker, level)` puts the results of that level's batch in `worker.found`.

Every thread runs the same recursion from the root. It claims the nodes that it steps, and skips
those that others have claimed. When only claimed nodes are left, it helps with them, and the
threads that share a batch divide the level below. So no thread depends on another. A claim is only
advisory: two threads that step one node find the same rows, and write the same result.

A function returns False if it had to stop, because a table is full, the work limit is reached or
the jump is over. The jump is then simply started again, and finds every finished result memoised.
"""

from conwaylab.compiler.native.intrinsics import call_kernel, compiled, inlined
from conwaylab.compiler.records import U32, Pointer
from conwaylab.engines.hashlife import layout
from conwaylab.engines.hashlife.layout import HashLifeState, RecursionFrame, Worker

_MAX_CLAIM_COUNT = (1 << layout.CLAIM_COUNT_BITS) - 1
# A thread polls others' nodes this many times before it helps, since most take only microseconds.
_SPINS = 2000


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
def must_stop(state: HashLifeState, worker: Worker) -> bool:
    """Return whether the thread has reached its work limit, or the jump is over."""
    return worker.work_left < 0 or state.is_jump_over != 0


@inlined
def run_batch(state: HashLifeState, worker: Worker, size: int, level: int) -> bool:
    """Compute and memoise the result of each node in the batch of this level's frame.

    The recursion may take nodes out of the batch, if it has memoised their results itself.
    """
    if must_stop(state, worker):
        return False
    frame = worker.frames[level]
    frame.batch_size = size
    if not call_kernel(state.step_batch, state, worker, level):
        return False
    short_tag = frame.short_tag
    for n in range(frame.batch_size):
        store_result(state.nodes[frame.batch[n]], short_tag, worker.found[n])
    worker.work_left -= size
    return True


@inlined
def count_sharing_threads(state: HashLifeState, frame: RecursionFrame) -> int:
    """Return how many threads are stepping the frame's batch, going by the claims on its nodes."""
    others = 0
    for n in range(frame.batch_size if state.threads > 1 else 0):
        claim = load_result(state.nodes[frame.batch[n]], frame.short_tag)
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
    short_tag = frame.short_tag
    share = count
    index = 0
    max_batch = state.max_batch
    claim = state.claim
    threads = 1 if helps else count_sharing_threads(state, parent)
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
        if size and not run_batch(state, worker, size, level):
            return False
        worker.useful_steps += 0 if helps else size
    return True


@compiled
def find_results(
    state: HashLifeState, worker: Worker, first: int, count: int, level: int, short_tag: int
) -> bool:
    """Fill in the `results` of the frame above `level`, for `count` subnodes from `first` on."""
    frame = worker.frames[level + 1]
    worker.frames[level].short_tag = short_tag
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
def find_root_result(
    state: HashLifeState, worker: Worker, root: int, level: int, short_tag: int
) -> int:
    """Return the result of the row at the top of a jump, or STOPPED, which `root` may be too.

    Any number of threads may call this at once. When one returns, the others stop.
    """
    frame = worker.frames[level + 1]
    is_done = False
    if root != layout.STOPPED:
        state.nodes[0].short_tag = state.jump_code + 1  # Empty space stays empty in this jump too.
        frame.subnodes[0] = root
        frame.batch_size = 0
        is_done = find_results(state, worker, 0, 1, level, short_tag)
    state.is_jump_over = 1
    return frame.results[0] if is_done else layout.STOPPED
