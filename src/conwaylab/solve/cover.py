"""Few and short clauses that rule out just the forbidden entries of a table.

An axis of k values stands for k - 1 variables, which say that its value is at least 1, at least 2,
and so on. A clause rules out a box of entries, so the job is to cover them with large boxes.
"""

from itertools import accumulate, combinations_with_replacement

import numpy as np
from numpy.typing import NDArray

# Clauses over the variables 1, 2, ..., in which a negative number is a variable's negation.
Template = tuple[tuple[int, ...], ...]
Flags = NDArray[np.bool_]
Boxes = NDArray[np.int64]  # [box, axis, the first and the last value]


def clauses_against(forbidden: Flags) -> Template:
    """The variables are numbered axis by axis."""
    sides = forbidden.shape
    starts = list(accumulate((side - 1 for side in sides), initial=0))

    def outside(box: list[list[int]]) -> tuple[int, ...]:
        literals = []
        for (first, last), start, side in zip(box, starts, sides, strict=False):
            literals += [-(start + first)] * (first > 0) + [start + last + 1] * (last + 1 < side)
        return tuple(literals)

    return tuple(map(outside, _few_of(_largest_boxes(forbidden), np.argwhere(forbidden)).tolist()))


def _largest_boxes(forbidden: Flags) -> Boxes:
    """Those that hold only forbidden entries, and would not if they were any wider."""
    spans = [list(combinations_with_replacement(range(side), 2)) for side in forbidden.shape]
    is_full = forbidden
    for axis, choices in enumerate(spans):
        lines = np.moveaxis(is_full, axis, 0)
        is_full = np.stack([lines[first : last + 1].all(axis=0) for first, last in choices], axis)
    is_largest = is_full.copy()
    for axis, choices in enumerate(spans):
        largest, full = np.moveaxis(is_largest, axis, 0), np.moveaxis(is_full, axis, 0)
        for number, (first, last) in enumerate(choices):
            for wider in {(first - 1, last), (first, last + 1)}.intersection(choices):
                largest[number] &= ~full[choices.index(wider)]
    chosen = zip(spans, is_largest.nonzero(), strict=True)
    return np.stack([np.array(choices)[numbers] for choices, numbers in chosen], axis=1)


def _few_of(boxes: Boxes, entries: NDArray[np.intp]) -> Boxes:
    """Enough to cover the entries, taking each time the box that covers the most of those left."""
    holds = np.ones((len(entries), len(boxes)), bool)
    for values, (first, last) in zip(entries.T, boxes.transpose(1, 2, 0), strict=True):
        holds &= (first <= values[:, None]) & (values[:, None] <= last)
    gains, chosen = holds.sum(axis=0), []
    while gains.any():
        chosen.append(best := int(gains.argmax()))
        covered = holds[:, best].copy()
        gains -= holds[covered].sum(axis=0)
        holds[covered] = False
    return boxes[chosen]
