"""The lanes that a node occupies, which prove that two nodes cannot affect each other.

Lanes are the parallel lines along one axis: the columns, the rows, or either set of diagonals. They
are numbered from a node's corner. A node's lanes include that of every cell that is alive, or has a
live neighbour, at any time while its full result is computed. If two nodes of one square share no
lane on some axis, no cell ever has neighbours from both. The result of their union is then the
union of their results, whatever the rule.

A square of 32×32 cells is stepped by eight generations, so its lanes are simply those within eight
cells of a live one. A larger node has the lanes of the 13 subnodes through which it was stepped.

A set of lanes is one word, which is 0 if the set is empty. It works like a floating-point number,
so that a narrow stream is known precisely even in a huge node. Lanes are grouped into bands of
2**scale. The word holds that *scale*, the number of the first band that is occupied, and a *mask*
with a bit for each of the 32 bands from there on. To save time, a stream takes every lane of
the axes along which it does not travel.
"""

from conwaylab.compiler.native.intrinsics import (
    compiled,
    inlined,
    never_inlined,
    prefetch,
    trailing_zeros,
)
from conwaylab.engines.hashlife.layout import MIN_NODE_LEVEL, HashLifeState, RecursionFrame, Worker
from conwaylab.engines.streamlife.heading_loops import IN_PLACE, measure_headings
from conwaylab.engines.streamlife.layout import AXES, data_of, read_lines

_EVERY_LANE = -1
_MASK_BITS = 32
_FULL_MASK = (1 << _MASK_BITS) - 1
_SCALE_BITS = 5
MAX_LANES_LEVEL = 63 - _MASK_BITS - _SCALE_BITS  # Above this, a band's number might not fit.

# A cell's lane on each axis is x, y, x + y, and x + (side - 1 - y).
_LANES_PER_X = 1, 0, 1, 1
_LANES_PER_Y = 0, 1, 1, -1
# These are the headings for which each axis is of use. Ships may pass still cells on any axis.
_NORTH_EAST_OR_SOUTH_WEST, _NORTH_OR_SOUTH, _NORTH_WEST_OR_SOUTH_EAST, _WEST_OR_EAST = (
    0x11 << direction | IN_PLACE for direction in range(4)
)
# These are the corners of a node's 13 subnodes, in eighths of its side.
_SUBNODE_X = 0, 2, 4, 0, 2, 4, 0, 2, 4, 1, 3, 1, 3
_SUBNODE_Y = 0, 0, 0, 2, 2, 2, 4, 4, 4, 1, 1, 3, 3


@inlined
def pack(mask: int, first_band: int, scale: int) -> int:
    return (first_band << _SCALE_BITS | scale) << _MASK_BITS | mask


@inlined
def mask_of(lanes: int) -> int:
    return lanes & _FULL_MASK


@inlined
def scale_of(lanes: int) -> int:
    return (lanes >> _MASK_BITS) & ((1 << _SCALE_BITS) - 1)


@inlined
def first_band_of(lanes: int) -> int:
    return lanes >> (_MASK_BITS + _SCALE_BITS)


@inlined
def halve(mask: int) -> int:
    """Return a mask whose bit n is set if bit 2n or 2n + 1 of this one is."""
    mask = (mask | mask >> 1) & 0x5555555555555555
    mask = (mask | mask >> 1) & 0x3333333333333333
    mask = (mask | mask >> 2) & 0x0F0F0F0F0F0F0F0F
    mask = (mask | mask >> 4) & 0x00FF00FF00FF00FF
    mask = (mask | mask >> 8) & 0x0000FFFF0000FFFF
    return (mask | mask >> 16) & _FULL_MASK


@inlined
def coarsen(lanes: int, scale: int) -> int:
    """Return a set of lanes at this scale, unless it has a larger one already."""
    while scale_of(lanes) < scale:
        band = first_band_of(lanes)
        lanes = pack(halve(mask_of(lanes) << (band & 1)), band >> 1, scale_of(lanes) + 1)
    return lanes


@inlined
def unite(first: int, second: int) -> int:
    """Return the union of two sets of lanes, at the smallest scale that can hold it."""
    if not first or not second:
        return first | second
    scale = max(scale_of(first), scale_of(second))
    while True:
        first, second = coarsen(first, scale), coarsen(second, scale)
        low, high = min(first, second), max(first, second)
        gap = first_band_of(high) - first_band_of(low)
        if gap < _MASK_BITS and mask_of(high) << gap <= _FULL_MASK:
            return low | mask_of(high) << gap
        scale += 1


@inlined
def overlap(first: int, second: int) -> bool:
    """Return whether two sets of lanes have a band in common."""
    if not first or not second:
        return False
    if first == _EVERY_LANE or second == _EVERY_LANE:
        return True
    first, second = coarsen(first, scale_of(second)), coarsen(second, scale_of(first))
    low, high = min(first, second), max(first, second)
    return mask_of(low) >> (first_band_of(high) - first_band_of(low)) & mask_of(high) != 0


@compiled
def may_meet(state: HashLifeState, first: int, second: int) -> bool:
    """Return whether two nodes share a lane on every axis, as far as their lanes are known."""
    for axis in range(AXES):
        if not overlap(data_of(state, first)[axis], data_of(state, second)[axis]):
            return False
    return True


@inlined
def lanes_near(mask: int, scale: int, is_useful: int) -> int:
    """Return the set of lanes that are within eight bands of those in a mask, which is not 0."""
    if not is_useful:
        return _EVERY_LANE
    for _ in range(8):
        mask = (mask | mask << 1 | mask >> 1) & _FULL_MASK
    first_band = trailing_zeros(mask)
    return pack(mask >> first_band, first_band, scale)


@inlined
def record_lanes_of_cells(state: HashLifeState, worker: Worker, number: int) -> None:
    """Work out the lanes of a node of 32×32 cells."""
    leaves, lines = state.nodes[number].children, worker.hashes
    headings = measure_headings(state, worker, leaves[0], leaves[1], leaves[2], leaves[3])
    read_lines(state, leaves[0], leaves[1], leaves[2], leaves[3], lines)
    columns = rows = rising = falling = 0
    for y in range(32):
        columns |= lines[y]
        rows |= int(lines[y] != 0) << y
        rising |= lines[y] << y
        falling |= lines[y] << (31 - y)
    data = data_of(state, number)
    data[0] = lanes_near(columns, 0, headings & _NORTH_OR_SOUTH)
    data[1] = lanes_near(rows, 0, headings & _WEST_OR_EAST)
    # A step to a neighbour can cross two diagonals, so those start in bands of two.
    data[2] = lanes_near(halve(rising), 1, headings & _NORTH_EAST_OR_SOUTH_WEST)
    data[3] = lanes_near(halve(falling), 1, headings & _NORTH_WEST_OR_SOUTH_EAST)


@inlined
def record_lanes_of_subnodes(
    state: HashLifeState, frame: RecursionFrame, index: int, level: int
) -> None:
    """Work out the lanes of one node in a batch, from the subnodes that its frame still holds."""
    for axis in range(AXES):
        per_x, per_y = _LANES_PER_X[axis], _LANES_PER_Y[axis]
        union = 0
        for n in range(13):
            place = 9 * index + n if n < 9 else 9 * frame.batch_size + 4 * index + n - 9
            lanes = data_of(state, frame.subnodes[place])[axis]
            if lanes == _EVERY_LANE:
                union = lanes
                break
            if lanes:
                eighths = per_x * _SUBNODE_X[n] + per_y * _SUBNODE_Y[n] + 4 * (per_y < 0)
                bands = eighths << (level - 3 - scale_of(lanes))
                union = unite(union, lanes + pack(0, bands, 0))
        data_of(state, frame.batch[index])[axis] = union


@never_inlined
def record_lanes(state: HashLifeState, worker: Worker, level: int) -> None:
    """Work out the lanes of each node in a batch that has just made a full jump."""
    frame = worker.frames[level]
    for n in range(13 * frame.batch_size):
        prefetch(data_of(state, frame.subnodes[n]))
    # Most of the smallest nodes are no part of a stream, so their lanes wait until they are needed.
    # The last axis is written last, so it shows that all are known.
    for n in range(13 * frame.batch_size if level == MIN_NODE_LEVEL + 1 else 0):
        number = frame.subnodes[n]
        if number and not data_of(state, number)[AXES - 1]:
            record_lanes_of_cells(state, worker, number)
    for index in range(frame.batch_size):
        record_lanes_of_subnodes(state, frame, index, level)
