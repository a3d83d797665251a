"""Finds a few short clauses that rule out exactly the forbidden entries of a table.

The table has an axis for each input. An axis of k values is in the *order encoding*: it has k - 1
variables, which say that its value is at least 1, at least 2, and so on. One clause then rules out
a *box*, which is a range of values on each axis. So the task is to cover the forbidden entries with
a few large boxes, much as logic minimization covers a function with prime implicants.
"""

from itertools import accumulate, combinations_with_replacement

import numpy as np
from numpy.typing import NDArray

# A template is some clauses over the variables 1, 2, ... A negative number is a negated variable.
Template = tuple[tuple[int, ...], ...]
Mask = NDArray[np.bool_]
Boxes = NDArray[np.int64]  # Each [box, axis] has the first and the last value of a range.


def clauses_against(forbidden: Mask) -> Template:
    """Return clauses that only the forbidden entries violate. Variables are numbered by axis."""
    sides = forbidden.shape
    starts = list(accumulate((side - 1 for side in sides), initial=0))

    def clause_excluding(box: list[list[int]]) -> tuple[int, ...]:
        literals = []
        for (first, last), start, side in zip(box, starts, sides, strict=False):
            if first > 0:
                literals.append(-(start + first))  # The value is below the range.
            if last + 1 < side:
                literals.append(start + last + 1)  # The value is above the range.
        return tuple(literals)

    boxes = _greedy_cover(_maximal_boxes(forbidden), np.argwhere(forbidden))
    return tuple(map(clause_excluding, boxes.tolist()))


def _maximal_boxes(forbidden: Mask) -> Boxes:
    """Return the boxes that hold only forbidden entries, and would not if they were any wider."""
    ranges_by_axis = [list(combinations_with_replacement(range(n), 2)) for n in forbidden.shape]
    # Re-index each axis by range instead of by value, so that there is an entry for every box.
    is_full = forbidden
    for axis, ranges in enumerate(ranges_by_axis):
        lines = np.moveaxis(is_full, axis, 0)
        is_full = np.stack([lines[first : last + 1].all(axis=0) for first, last in ranges], axis)
    is_maximal = is_full.copy()
    for axis, ranges in enumerate(ranges_by_axis):
        maximal, full = np.moveaxis(is_maximal, axis, 0), np.moveaxis(is_full, axis, 0)
        for number, (first, last) in enumerate(ranges):
            for wider in {(first - 1, last), (first, last + 1)}.intersection(ranges):
                maximal[number] &= ~full[ranges.index(wider)]
    chosen = zip(ranges_by_axis, is_maximal.nonzero(), strict=True)
    return np.stack([np.array(ranges)[numbers] for ranges, numbers in chosen], axis=1)


def _greedy_cover(boxes: Boxes, entries: NDArray[np.intp]) -> Boxes:
    """Return enough boxes to cover the entries, each time taking the one that covers most."""
    covers = np.ones((len(entries), len(boxes)), bool)
    for values, (first, last) in zip(entries.T, boxes.transpose(1, 2, 0), strict=True):
        covers &= (first <= values[:, None]) & (values[:, None] <= last)
    gains = covers.sum(axis=0)  # This counts the uncovered entries in each box.
    chosen = []
    while gains.any():
        best = int(gains.argmax())
        chosen.append(best)
        covered = covers[:, best].copy()
        gains -= covers[covered].sum(axis=0)
        covers[covered] = False
    return boxes[chosen]
