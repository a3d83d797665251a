"""Whether things that move steadily can ever meet. It is all in whole numbers, so it is exact."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, combinations, islice, starmap
from typing import NamedTuple

from conwaylab.analysis.objects.pieces import Box, Piece, Velocity
from conwaylab.analysis.objects.splitting import fleets

_MOST_MEETINGS = 1000


def may_meet(a: Box, ours: Iterable[Velocity], b: Box, theirs: Iterable[Velocity]) -> bool:
    """Whether two boxes can come to overlap, each going at any mixture of its velocities."""
    ways, gap = [_closing(first, second) for first in ours for second in theirs], _gap(a, b)
    for axis in ((1, 0), (0, 1), *((-y, x) for x, y in ways if x or y)):
        (low, high), moves = _span(gap, *axis), [axis[0] * x + axis[1] * y for x, y in ways]
        if (low >= 0 and max(moves) <= 0) or (high <= 0 and min(moves) >= 0):
            return False
    return True


def overlap(a: Box, b: Box) -> bool:
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]


class Fleet(NamedTuple):
    """The boxes of things that move alike, and one round them all."""

    velocity: Velocity
    boxes: list[Box]
    hull: Box

    def may_meet(self, box: Box, ways: Sequence[Velocity]) -> bool:
        is_possible = may_meet(box, ways, self.hull, [self.velocity])
        return is_possible and any(may_meet(box, ways, own, [self.velocity]) for own in self.boxes)


def boxed_fleets(pieces: Iterable[Piece]) -> list[Fleet]:
    found = []
    for velocity, fleet in fleets(pieces).items():
        lefts, tops, rights, bottoms = zip(*(boxes := [piece.box for piece in fleet]), strict=True)
        found.append(Fleet(velocity, boxes, (min(lefts), min(tops), max(rights), max(bottoms))))
    return found


def first_meeting(pieces: Iterable[Piece]) -> int | None:
    """For how many generations periodic pieces surely keep apart, or None if they do for ever."""
    pairs = combinations(sorted(boxed_fleets(pieces), key=lambda fleet: len(fleet.boxes)), 2)
    times = list(islice(chain.from_iterable(starmap(_meetings, pairs)), _MOST_MEETINGS))
    return min(times, default=None) if len(times) < _MOST_MEETINGS else 0


def _meetings(first: Fleet, second: Fleet) -> Iterator[int]:
    """One fleet is sorted into lanes along its way, so that few pairs need a look."""
    (ours, movers, _), (theirs, others, _) = first, second
    if not may_meet(first.hull, [ours], second.hull, [theirs]):
        return
    closing = _closing(ours, theirs)
    x, y = (each // math.gcd(*closing) for each in closing)

    def lanes_of(box: Box) -> range:
        low, high = _span(box, -y, x)
        return range(low // (abs(x) + abs(y)), high // (abs(x) + abs(y)) + 1)

    lanes = defaultdict(list)
    for entry in sorted((_span(box, x, y)[0], box) for box in movers):
        for lane in lanes_of(entry[1]):
            lanes[lane].append(entry)
    for box in others:
        front, behind = _span(box, x, y)[1], set()
        for lane in lanes_of(box):
            for rear, mover in lanes.get(lane, ()):
                if rear >= front:
                    break
                behind.add(mover)
        for mover in behind:
            if may_meet(mover, [ours], box, [theirs]):
                gap, time = _gap(mover, box), ours[2] * theirs[2]
                yield max(
                    0, *(gap[n + 2 * (c < 0)] * time // c for n, c in enumerate(closing) if c)
                )


def _closing(ours: Velocity, theirs: Velocity) -> tuple[int, int]:
    """How far one gains on the other in the product of their times."""
    return ours[0] * theirs[2] - theirs[0] * ours[2], ours[1] * theirs[2] - theirs[1] * ours[2]


def _gap(a: Box, b: Box) -> Box:
    """The moves of `a` that make it overlap `b` are those strictly inside this."""
    return b[0] - a[2], b[1] - a[3], b[2] - a[0], b[3] - a[1]


def _span(box: Box, x: int, y: int) -> tuple[int, int]:
    """The least and the most of x * across + y * down in a box."""
    left, top, right, bottom = box
    left, right = (x * left, x * right) if x > 0 else (x * right, x * left)
    top, bottom = (y * top, y * bottom) if y > 0 else (y * bottom, y * top)
    return left + top, right + bottom
