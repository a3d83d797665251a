"""Trying easier questions whose answers would do too: in smaller boxes, and with more symmetry.

Spare room is no help to a solver, which fills it with cells that lead nowhere. An oscillator that
takes it seconds in 8x8 takes it over a minute in 12x12.
"""

import heapq
from collections.abc import Callable, Sequence
from itertools import product

from conwaylab.solve.jobs import Job, run_job
from conwaylab.solve.symmetry import NAMES, SymmetricBox, SymmetryPlacements
from conwaylab.system.deadline import Deadline

_SHORT_SIDES = 4, 5, 6, 7, 8, 10, 12, 14, 16, 20, 24, 32
_STRETCHES = 1, 2, 3
_ROOMY = 40  # cells: a frame with fewer to choose is quick anyway
_LARGEST_SHARE = 0.6
_FIRST_SECONDS, _GROWTH = 0.1, 3


def easier_frames(
    whole: SymmetricBox, symmetry: str, layouts: SymmetryPlacements
) -> list[SymmetricBox]:
    if whole.choices < _ROOMY:
        return []
    boxes = {
        (min(width, whole.area.width), min(height, whole.area.height))
        for side, stretch in product(_SHORT_SIDES, _STRETCHES)
        for width, height in ((side * stretch, side), (side, side * stretch))
    }
    if symmetry != "C1":
        frames = [layouts.frames(box, symmetry)[0] for box in sorted(boxes)]
    else:
        if layouts.may_turn:
            boxes -= {(short, long) for long, short in boxes if short < long}
        frames = [
            frame for each in product(sorted(boxes), NAMES) for frame in layouts.frames(*each)
        ]
    most = whole.choices * _LARGEST_SHARE
    return [frame for frame in dict.fromkeys(frames) if 0 < frame.choices <= most]


def try_each(
    easier: Sequence[SymmetricBox], job_for: Callable[[SymmetricBox], Job], deadline: Deadline
) -> Job:
    """Each starts again with more time whenever its turn comes, which is sooner for a small one."""

    def turn(number: int, seconds: float) -> tuple[float, int, float]:
        short, long = sorted(easier[number].area[2:])  # a thin area is easier than a square
        return seconds * easier[number].choices ** 3 * short / long, number, seconds

    waiting = sorted(turn(number, _FIRST_SECONDS) for number in range(len(easier)))
    while waiting:
        _, number, seconds = heapq.heappop(waiting)
        if not run_job(job_for(easier[number]), deadline, seconds):
            heapq.heappush(waiting, turn(number, seconds * _GROWTH))
        yield
