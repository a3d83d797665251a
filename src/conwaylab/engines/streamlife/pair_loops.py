"""StreamLife's recursion, which computes the results of a batch of pairs of one level.

Here `level` is that of the nodes in the pairs, so the pairs' own rows and frame are one level up.
To divide pairs, the steps of `hashlife/jump_loops.py` are applied to each tree in turn. They work
in two of the frames that no level uses, `worker.frames[tree]`. Those frames' `subnodes` end up with
the *quarters* of the results: the four children that each result has in that tree.

A function returns False if it had to stop, as in `hashlife/batch_loops.py`. As in HashLife, the
functions that are not part of the recursion are kept out of its stack frames.
"""

from conwaylab.compiler.native.intrinsics import inlined, never_inlined, prefetch
from conwaylab.compiler.records import U32, Pointer, as_words
from conwaylab.engines.hashlife import jump_loops
from conwaylab.engines.hashlife.batch_loops import find_results, store_result
from conwaylab.engines.hashlife.layout import (
    LAYER_FLAG,
    MAX_LOOKUPS,
    NORTH,
    SOUTH,
    STOPPED,
    HashLifeState,
    RecursionFrame,
    Worker,
)
from conwaylab.engines.hashlife.loops import count_cells
from conwaylab.engines.hashlife.table_loops import copy_found, find_nodes
from conwaylab.engines.streamlife.heading_loops import (
    IN_PLACE,
    REST_HEADINGS,
    headings_of,
    headings_that_pass,
)
from conwaylab.engines.streamlife.lane_loops import MAX_LANES_LEVEL, may_meet
from conwaylab.engines.streamlife.layout import HEADINGS_WORD, NORTHBOUND, REST, TREES, data_of
from conwaylab.engines.streamlife.merge_loops import MERGE_LEVEL, step_merged

Rows = Pointer[U32]  # an array of row numbers

# These rough figures only tell the `auto` engine when to go back to HashLife. They err towards
# staying, which can cost a factor of four, while leaving too soon can cost far more.
_EXTRA_STEPS_PER_PAIR = 3  # A pair takes about four times as long as a node.
_CELL_PAIRS_PER_STEP = 40
_MAX_COUNTED_CELLS = 1 << 16


@never_inlined
def find_pairs(state: HashLifeState, worker: Worker, count: int, level: int, out: Rows) -> bool:
    """Pair up the `subnodes` of the two trees' frames, and write the pairs' rows to `out`."""
    rest, northbound = worker.frames[REST].subnodes, worker.frames[NORTHBOUND].subnodes
    for first in range(0, count, MAX_LOOKUPS):
        size = min(count - first, MAX_LOOKUPS)
        for n in range(size):
            worker.quads[2 * n + NORTH] = rest[first + n] | northbound[first + n] << 32
            worker.quads[2 * n + SOUTH] = 0
        if not find_nodes(state, worker, worker.quads, size, (level + 1) | LAYER_FLAG):
            return False
        copy_found(worker, out + first, size)
    return True


@never_inlined
def take_tree(state: HashLifeState, pairs: Rows, count: int, tree: int, out: Rows) -> bool:
    """Write one tree's node of each pair to `out`, and return whether any has live cells."""
    any_node = 0
    for n in range(count):
        out[n] = number = state.nodes[pairs[n]].children[tree]
        any_node |= number
    return any_node != 0


@inlined
def clear(rows: Rows, count: int) -> None:
    for n in range(count):
        rows[n] = 0


@inlined
def swap(rows: Rows, first: int, second: int) -> None:
    rows[first], rows[second] = rows[second], rows[first]


@inlined
def is_worth_stepping_apart(
    state: HashLifeState, worker: Worker, frame: RecursionFrame, index: int, level: int
) -> int:
    """Return 1 if a pair has streams that are not known to meet, and otherwise 0 or STOPPED.

    A stream in the wrong tree does not count, since only dividing the pair can move it.
    """
    nodes = state.nodes[frame.batch[index]].children
    rest, northbound = nodes[REST], nodes[NORTHBOUND]
    if level > MAX_LANES_LEVEL or (rest and northbound and frame.short_tag):
        return 0  # Their lanes would not be known.
    ours = headings_of(state, worker, rest, level)
    if ours == STOPPED:
        return STOPPED
    if not ours & REST_HEADINGS:
        return 0
    theirs = headings_of(state, worker, northbound, level)
    if theirs == STOPPED:
        return STOPPED
    return theirs & headings_that_pass(ours) != 0 and not may_meet(state, rest, northbound)


@inlined
def steps_avoided(state: HashLifeState, rest: int, northbound: int, level: int) -> int:
    """Estimate how many nodes HashLife would step while every ship passes every other."""
    if not rest or not northbound or data_of(state, rest)[HEADINGS_WORD] & IN_PLACE:
        return 0
    ours, theirs = count_cells(state, rest, level), count_cells(state, northbound, level)
    return min(ours, _MAX_COUNTED_CELLS) * min(theirs, _MAX_COUNTED_CELLS) // _CELL_PAIRS_PER_STEP


@never_inlined
def choose_streams(state: HashLifeState, worker: Worker, frame: RecursionFrame, level: int) -> int:
    """Move the pairs that are worth stepping apart to the end of the batch.

    Their nodes become the frame's subnodes, one tree after the other. Return how many pairs there
    are, or STOPPED.
    """
    size = kept = frame.batch_size
    for n in range(size):
        for tree in range(TREES):
            number = state.nodes[frame.batch[n]].children[tree]
            prefetch(state.nodes + number)
            prefetch(data_of(state, number) + HEADINGS_WORD)
    for n in range(size - 1, -1, -1):
        verdict = is_worth_stepping_apart(state, worker, frame, n, level)
        if verdict == STOPPED:
            return STOPPED
        if verdict:
            kept -= 1
            swap(frame.batch, n, kept)
    count = size - kept
    for tree in range(TREES):
        take_tree(state, frame.batch + kept, count, tree, frame.subnodes + tree * count)
    return count


@never_inlined
def finish_streams(
    state: HashLifeState, worker: Worker, frame: RecursionFrame, count: int, level: int
) -> bool:
    """Memoise the results of the chosen pairs that never meet, and take them out of the batch."""
    for n in range(count):
        for tree in range(TREES):
            worker.frames[tree].subnodes[n] = frame.results[tree * count + n]
    if not find_pairs(state, worker, count, level - 1, frame.results):
        return False
    kept = frame.batch_size - count
    chosen = frame.batch + kept
    for n in range(count):
        rest, northbound = frame.subnodes[n], frame.subnodes[count + n]
        if may_meet(state, rest, northbound):
            frame.batch[kept] = chosen[n]
            kept += 1
        else:
            store_result(state.nodes[chosen[n]], frame.short_tag, frame.results[n])
            worker.steps_saved += steps_avoided(state, rest, northbound, level)
    frame.batch_size = kept
    return True


@inlined
def step_apart(state: HashLifeState, worker: Worker, frame: RecursionFrame, level: int) -> bool:
    """Step each node of the promising pairs alone, which reveals their lanes, and finish those."""
    count = choose_streams(state, worker, frame, level)
    if count == STOPPED:
        return False
    if not count:
        return True
    if not find_results(state, worker, 0, TREES * count, level, frame.short_tag):
        return False
    return finish_streams(state, worker, frame, count, level)


@never_inlined
def find_subpairs(state: HashLifeState, worker: Worker, frame: RecursionFrame, level: int) -> bool:
    """Put the nine overlapping pairs that cover each pair of the batch in the frame."""
    size = frame.batch_size
    for tree in range(TREES):
        own = worker.frames[tree]
        own.batch_size = size
        if not take_tree(state, frame.batch, size, tree, own.batch):
            clear(own.subnodes, 9 * size)
        elif not jump_loops.find_subnodes(state, worker, own, level - 1):
            return False
    return find_pairs(state, worker, 9 * size, level - 1, frame.subnodes)


@never_inlined
def find_four_squares(
    state: HashLifeState, worker: Worker, frame: RecursionFrame, level: int
) -> bool:
    """Find the four overlapping squares in each pair's nine results, in each tree's frame.

    In a short jump, find their centres instead.
    """
    size = frame.batch_size
    for n in range(9 * size):
        prefetch(state.nodes + frame.results[n])
    for tree in range(TREES):
        own = worker.frames[tree]
        own.batch_size = size
        if not take_tree(state, frame.results, 9 * size, tree, own.results):
            clear(own.subnodes, 4 * size)
            continue
        jump_loops.group_results(worker, own)
        if frame.short_tag:
            is_found = jump_loops.find_centres(state, worker, 4 * size, level - 2)
        else:
            is_found = find_nodes(state, worker, worker.quads, 4 * size, level - 1)
        if not is_found:
            return False
        copy_found(worker, own.subnodes, 4 * size)
    return True


@inlined
def step_divided(state: HashLifeState, worker: Worker, frame: RecursionFrame, level: int) -> bool:
    """Find the quarters of the results of a batch of pairs, by stepping smaller pairs."""
    size = frame.batch_size
    frame.subnode_count = 0
    if not find_subpairs(state, worker, frame, level):
        return False
    short_tag = jump_loops.short_tag_at(state, level - 1)
    if not find_results(state, worker, 0, 9 * size, level, short_tag):
        return False
    if not find_four_squares(state, worker, frame, level):
        return False
    if not frame.short_tag:
        if not find_pairs(state, worker, 4 * size, level - 1, frame.subnodes + 9 * size):
            return False
        if not find_results(state, worker, 9 * size, 4 * size, level, 0):
            return False
        for tree in range(TREES):
            take_tree(state, frame.results, 4 * size, tree, worker.frames[tree].subnodes)
    return True


@never_inlined
def join_quarters(state: HashLifeState, worker: Worker, count: int, level: int) -> bool:
    """Build pairs of this level from their quarters, and put them in `worker.found`."""
    for tree in range(TREES):
        quarters = worker.frames[tree].subnodes
        if not find_nodes(state, worker, as_words(quarters), count, level):
            return False
        copy_found(worker, quarters, count)
    return find_pairs(state, worker, count, level, worker.found)


@inlined
def step_pairs(state: HashLifeState, worker: Worker, level: int) -> bool:
    """Step a batch of pairs. Put the results of those that stay in the batch in `worker.found`."""
    frame = worker.frames[level + 1]
    worker.steps_saved -= _EXTRA_STEPS_PER_PAIR * frame.batch_size
    if level == MERGE_LEVEL:
        if not step_merged(state, worker, frame):
            return False
    else:
        if not step_apart(state, worker, frame, level):
            return False
        if frame.batch_size and not step_divided(state, worker, frame, level):
            return False
    return join_quarters(state, worker, frame.batch_size, level - 1)
