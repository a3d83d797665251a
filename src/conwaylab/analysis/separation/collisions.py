"""Deciding whether objects that move steadily can ever collide.

Each object is represented by a box that travels with it, and two objects can interact only while
their boxes overlap. A *fleet* is a set of boxes with the same velocity. A *heading* is the velocity
of one box relative to another, scaled to whole numbers.

The test is the separating axis theorem, applied to the region that one box sweeps out as seen from
the other. All the arithmetic is in whole numbers, so it is exact at any distance.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, islice, product

from conwaylab.analysis.separation.pieces import Box, Piece, Velocity, group_by_velocity

Direction = tuple[int, int]
_BoxPairs = Iterator[tuple[Box, Box]]

_MAX_COLLISIONS = 1000  # If this many lie ahead, the earliest is not looked for.


class Fleet:
    """A Fleet is one or more boxes that move at one velocity, or at any mixture of several.

    `hull` is the bounding box of all the boxes.
    """

    def __init__(self, boxes: list[Box], *velocities: Velocity) -> None:
        self.boxes = boxes
        self.velocities = velocities
        lefts, tops, rights, bottoms = zip(*boxes, strict=True)
        self.hull = min(lefts), min(tops), max(rights), max(bottoms)

    def may_hit(self, other: "Fleet") -> bool:
        """Return whether any box of this fleet can ever overlap a box of the other."""
        return any(_collisions(self, other))


def fleets_of(pieces: Iterable[Piece], *other_velocities: Velocity) -> list[Fleet]:
    """Group periodic pieces into fleets, each of which may also move at the other velocities."""
    return [
        Fleet([piece.box for piece in members], velocity, *other_velocities)
        for velocity, members in group_by_velocity(pieces).items()
    ]


def first_meeting(pieces: Iterable[Piece]) -> int | None:
    """Return a number of generations before which no two periodic pieces can interact.

    Return None if no two ever can.
    """
    pairs = combinations(sorted(fleets_of(pieces), key=lambda fleet: len(fleet.boxes)), 2)
    all_times = (
        _time_to_overlap(ours, first.velocities[0], theirs, second.velocities[0])
        for first, second in pairs
        for ours, theirs in _collisions(first, second)
    )
    times = list(islice(all_times, _MAX_COLLISIONS))
    return min(times, default=None) if len(times) < _MAX_COLLISIONS else 0


def boxes_overlap(a: Box, b: Box) -> bool:
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]


def _collisions(first: Fleet, second: Fleet) -> _BoxPairs:
    """Yield each pair of boxes, one from each fleet, that can come to overlap."""
    headings = [_relative_velocity(*pair) for pair in product(first.velocities, second.velocities)]
    if not _can_overlap(first.hull, second.hull, headings):
        return
    pairs: _BoxPairs = product(first.boxes, second.boxes)
    if len(first.boxes) > 1 and len(headings) == 1 and any(headings[0]):
        pairs = _pairs_in_one_lane(first.boxes, second.boxes, headings[0])
    yield from (pair for pair in pairs if _can_overlap(*pair, headings))


def _can_overlap(a: Box, b: Box, headings: Sequence[Direction]) -> bool:
    """Return whether `a` can come to overlap `b`, by moving along any mixture of the headings."""
    shifts = _overlapping_shifts(a, b)
    for axis_x, axis_y in ((1, 0), (0, 1), *((-y, x) for x, y in headings if x or y)):
        low, high = _projection(shifts, axis_x, axis_y)
        moves = [axis_x * x + axis_y * y for x, y in headings]
        # The axis separates the boxes if they are apart on it, and no heading closes the gap.
        if (low >= 0 and max(moves) <= 0) or (high <= 0 and min(moves) >= 0):
            return False
    return True


def _pairs_in_one_lane(movers: list[Box], targets: list[Box], heading: Direction) -> _BoxPairs:
    """Yield the pairs in which the mover shares a lane with the target and has not passed it.

    Lanes are narrow strips along the heading. Sorting boxes into them leaves few pairs to test.
    """
    x, y = (each // math.gcd(*heading) for each in heading)
    lane_width = abs(x) + abs(y)

    def lanes_of(box: Box) -> range:
        low, high = _projection(box, -y, x)
        return range(low // lane_width, high // lane_width + 1)

    lanes = defaultdict(list)
    for rear, mover in sorted((_projection(box, x, y)[0], box) for box in movers):
        for lane in lanes_of(mover):
            lanes[lane].append((rear, mover))
    for target in targets:
        front = _projection(target, x, y)[1]
        behind = set()
        for lane in lanes_of(target):
            for rear, mover in lanes.get(lane, ()):
                if rear >= front:
                    break
                behind.add(mover)
        yield from ((mover, target) for mover in behind)


def _time_to_overlap(a: Box, ours: Velocity, b: Box, theirs: Velocity) -> int:
    """Return how many whole generations pass before two boxes on a collision course overlap."""
    left, top, right, bottom = _overlapping_shifts(a, b)
    dx, dy = _relative_velocity(ours, theirs)
    axes = (left if dx > 0 else right, dx), (top if dy > 0 else bottom, dy)
    time = ours[2] * theirs[2]
    return max(0, *(distance * time // speed for distance, speed in axes if speed))


def _relative_velocity(ours: Velocity, theirs: Velocity) -> Direction:
    """Return the first velocity minus the second, multiplied by both of their denominators."""
    return ours[0] * theirs[2] - theirs[0] * ours[2], ours[1] * theirs[2] - theirs[1] * ours[2]


def _overlapping_shifts(a: Box, b: Box) -> Box:
    """Return the box whose interior is every shift of `a` that makes it overlap `b`."""
    return b[0] - a[2], b[1] - a[3], b[2] - a[0], b[3] - a[1]


def _projection(box: Box, x: int, y: int) -> tuple[int, int]:
    """Return the least and the greatest dot product of (x, y) with a point of the box."""
    left, top, right, bottom = box
    left, right = (x * left, x * right) if x > 0 else (x * right, x * left)
    top, bottom = (y * top, y * bottom) if y > 0 else (y * bottom, y * top)
    return left + top, right + bottom
