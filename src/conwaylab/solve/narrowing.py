"""Tries easier versions of a discovery problem: in smaller boxes, and with more symmetry.

Any answer to one of these answers the original too. Spare space does not help a SAT solver, which
fills it with cells that lead nowhere. An oscillator that takes seconds to find in 8x8 takes over a
minute in 12x12.
"""

import heapq
from collections.abc import Callable, Sequence
from itertools import product

from conwaylab.solve.jobs import Job, run_job
from conwaylab.solve.symmetry import SYMMETRY_FAMILIES, SymmetricBox, SymmetryPlacements
from conwaylab.system.deadline import Deadline

_SHORT_SIDES = 4, 5, 6, 7, 8, 10, 12, 14, 16, 20, 24, 32
_ASPECT_RATIOS = 1, 2, 3
_MIN_FREE_CELLS = 40  # A box with fewer is quick to solve anyway.
_MAX_SHARE = 0.6  # An easier box has at most this share of the original's free cells.
_FIRST_SECONDS = 0.1
_GROWTH = 3  # Each restart gets this many times as long as the last attempt.


def easier_boxes(
    whole: SymmetricBox, symmetry: str, placements: SymmetryPlacements
) -> list[SymmetricBox]:
    """Return boxes that fit in `whole`, have at least its symmetry, and are much easier."""
    if whole.free_cells < _MIN_FREE_CELLS:
        return []
    sizes = {
        (min(width, whole.area.width), min(height, whole.area.height))
        for side, ratio in product(_SHORT_SIDES, _ASPECT_RATIOS)
        for width, height in ((side * ratio, side), (side, side * ratio))
    }
    if symmetry != "C1":
        boxes = [placements.boxes(size, symmetry)[0] for size in sorted(sizes)]
    else:
        if placements.may_transpose:
            sizes -= {(short, long) for long, short in sizes if short < long}
        choices = product(sorted(sizes), SYMMETRY_FAMILIES)
        boxes = [box for size, name in choices for box in placements.boxes(size, name)]
    limit = whole.free_cells * _MAX_SHARE
    return [box for box in dict.fromkeys(boxes) if 0 < box.free_cells <= limit]


def try_with_restarts(
    easier: Sequence[SymmetricBox], job_for: Callable[[SymmetricBox], Job], deadline: Deadline
) -> Job:
    """Run the job of each box for a short time, and restart unfinished ones with more time.

    A priority queue orders the attempts, so that boxes with few free cells get most of them.
    """

    def queue_entry(index: int, seconds: float) -> tuple[float, int, float]:
        short, long = sorted(easier[index].area[2:])  # A thin area is easier than a square.
        cost = seconds * easier[index].free_cells ** 3 * short / long
        return cost, index, seconds

    queue = sorted(queue_entry(index, _FIRST_SECONDS) for index in range(len(easier)))
    while queue:
        _, index, seconds = heapq.heappop(queue)
        if not run_job(job_for(easier[index]), deadline, seconds):
            heapq.heappush(queue, queue_entry(index, seconds * _GROWTH))
        yield
