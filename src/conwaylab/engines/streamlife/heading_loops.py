"""Finding the headings of a node: the directions in which all of its cells may be travelling.

A square of 32×32 cells is stepped under the rule. It has a heading if its centre then looks like
the old cells, moved that way by some distance. Every period up to eight is covered, at any speed. A
larger node has the headings that all nine of its subnodes have. A *stream* is a node that has any.

A set of headings has a bit for each of the eight directions, and one for cells that stay in place.
It often has several, since the few cells of a ship that reach into a square prove little.
"""

from conwaylab.compiler.native.intrinsics import call_kernel, compiled, inlined
from conwaylab.compiler.records import Pointer
from conwaylab.engines.hashlife.batch_loops import must_stop
from conwaylab.engines.hashlife.jump_loops import find_subnodes
from conwaylab.engines.hashlife.layout import MIN_NODE_LEVEL, STOPPED, HashLifeState, Worker
from conwaylab.engines.hashlife.table_loops import row_of
from conwaylab.engines.streamlife.layout import HEADINGS_WORD, data_of, leaf_line, read_lines

# The directions run anticlockwise from north-east, so the first four are the northbound ones.
_DX = 1, 0, -1, -1, -1, 0, 1, 1
_DY = -1, -1, -1, 0, 1, 1, 1, 0
NORTHBOUND_HEADINGS = 0x0F
SOUTHBOUND_HEADINGS = 0xF0
IN_PLACE = 0x100
REST_HEADINGS = SOUTHBOUND_HEADINGS | IN_PLACE
ALL_HEADINGS = NORTHBOUND_HEADINGS | REST_HEADINGS
_IS_KNOWN = 0x200  # is set in a node's word of headings, which would otherwise often be 0

_MIN_PERIOD, _MAX_PERIOD = 5, 8  # Any shorter period divides one of these.


@inlined
def headings_that_pass(headings: int) -> int:
    """Return the northbound headings on which ships could pass cells that have these headings."""
    return NORTHBOUND_HEADINGS if headings & IN_PLACE else (headings & SOUTHBOUND_HEADINGS) >> 4


@inlined
def is_moved_copy(before: Pointer[int], centre: Pointer[int], first: int, dx: int, dy: int) -> bool:
    """Return whether a leaf is the centre of 32 lines that have moved by (dx, dy).

    The comparison starts at line `first`, which is not empty, so a mismatch is found at once.
    """
    for n in range(first, first + 16):
        y = n & 15
        if (before[8 + y - dy] >> (8 - dx)) & 0xFFFF != leaf_line(centre, y):
            return False
    return True


@compiled
def measure_headings(
    state: HashLifeState, worker: Worker, nw: int, ne: int, sw: int, se: int
) -> int:
    """Return the headings of the square that four leaves form."""
    before, centre = worker.hashes, worker.new_leaves
    read_lines(state, nw, ne, sw, se, before)
    headings = 0
    for period in range(_MAX_PERIOD, _MIN_PERIOD - 1, -1):
        call_kernel(
            state.kernel,
            row_of(state, True, nw), row_of(state, True, ne),
            row_of(state, True, sw), row_of(state, True, se),
            centre, 2 * period, worker.kernel_memory,
        )  # fmt: skip
        if not centre[0] | centre[1] | centre[2] | centre[3]:
            return ALL_HEADINGS
        first = 0
        while not leaf_line(centre, first):
            first += 1
        if is_moved_copy(before, centre, first, 0, 0):
            headings |= IN_PLACE
        for direction in range(8):
            dx, dy = _DX[direction], _DY[direction]
            for distance in range(1, period + 1):
                if is_moved_copy(before, centre, first, dx * distance, dy * distance):
                    headings |= 1 << direction
    return headings


@inlined
def headings_of(state: HashLifeState, worker: Worker, number: int, level: int) -> int:
    """Return a node's headings, or STOPPED. They are memoised."""
    word = data_of(state, number)[HEADINGS_WORD]
    return word & ALL_HEADINGS if word else find_headings(state, worker, number, level)


@inlined
def shared_headings(state: HashLifeState, worker: Worker, number: int, level: int) -> int:
    """Return the headings that all of a node's subnodes have, or STOPPED."""
    headings = ALL_HEADINGS
    # The children alone rule out most nodes, and they need no lookups.
    for quadrant in range(4):
        found = headings_of(state, worker, state.nodes[number].children[quadrant], level - 1)
        if found == STOPPED:
            return STOPPED
        headings &= found
        if not headings:
            return 0
    frame = worker.frames[level]
    frame.batch[0] = number
    frame.batch_size = 1
    frame.subnode_count = 0
    if not find_subnodes(state, worker, frame, level - 1):
        return STOPPED
    frame.subnode_count = 9
    for n in range(9):
        found = headings_of(state, worker, frame.subnodes[n], level - 1)
        if found == STOPPED:
            return STOPPED
        headings &= found
        if not headings:
            return 0
    return headings


@compiled
def find_headings(state: HashLifeState, worker: Worker, number: int, level: int) -> int:
    """Work out a node's headings, memoise them and return them, or return STOPPED."""
    if not number:
        headings = ALL_HEADINGS
    elif must_stop(state, worker):
        return STOPPED
    elif level == MIN_NODE_LEVEL:
        leaves = state.nodes[number].children
        headings = measure_headings(state, worker, leaves[0], leaves[1], leaves[2], leaves[3])
    else:
        headings = shared_headings(state, worker, number, level)
    if headings != STOPPED:
        data_of(state, number)[HEADINGS_WORD] = headings | _IS_KNOWN
        worker.work_left -= 1
    return headings
