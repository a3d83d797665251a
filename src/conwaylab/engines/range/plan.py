"""Planning how to sum any weighted neighbourhood in few additions.

Each cell has a *signal*, which is the number that its state contributes to its neighbours' sums.
Adding up every neighbour's signal would cost the neighbourhood's area, but two ideas avoid that.

1. A cell's sum differs from that of the cell above only along the neighbourhood's upper and lower
   edges. So a sum can start from an earlier row's, and add only the differences. The *lag* says how
   many rows earlier: 1, or 2 for a shape such as a checkerboard, or 0 to start from nothing.
2. A straight run of equal weights, along a row or a diagonal, is the difference of two prefix sums
   in that direction.

So a square or a diamond takes a few terms whatever its range, and a circle takes a few for each
column. Sums may overflow and wrap round, because only their differences matter.

A *source* is an array that terms are read from: the signals, or their prefix sums in one direction.
As in a digital filter, a *tap* is one term, which reads a source at some offset from the cell.
"""

from collections import defaultdict
from itertools import product, zip_longest
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from conwaylab.core.rule import Rule
from conwaylab.core.rule_forms import Offset, sum_range

# A source is named by the step (dx, dy) along which it adds up the signals.
SIGNALS, ALONG_ROWS, DOWN_RIGHT, DOWN_LEFT = (0, 0), (1, 0), (1, 1), (-1, 1)

_DIRECTION_SETS = (), (ALONG_ROWS,), (DOWN_RIGHT, DOWN_LEFT), (ALONG_ROWS, DOWN_RIGHT, DOWN_LEFT)
_SOURCE_COST = 3  # Keeping a source up to date costs as much as this many pairs.
_MAX_NONZERO_WEIGHTS = 30_000  # Every neighbourhood has some lag that leaves fewer.

Tap = tuple[Offset, int, int]  # a source, dx and dy
TapTerm = tuple[Tap | None, Tap | None, int]  # (first − second) × weight, where None stands for 0


class SumPlan(NamedTuple):
    """A SumPlan gives each sum as the total of some pairs of taps, plus the sum `lag` rows up."""

    lag: int
    sums: tuple[list[TapTerm], ...]  # one for each array of weights; a triangular grid has two
    lane_bytes: int  # the size of an integer that tells all the possible sums apart

    @property
    def pairs(self) -> list[TapTerm]:
        return [pair for pairs in self.sums for pair in pairs]

    @property
    def sources(self) -> list[Offset]:
        return sorted({tap[0] for pair in self.pairs for tap in pair[:2] if tap})

    @property
    def cost(self) -> int:
        return len(self.pairs) + _SOURCE_COST * len(self.sources) + min(self.lag, 1)


def plan_for(rule: Rule) -> SumPlan:
    """Try each lag with each set of prefix sums, and return the cheapest plan."""
    assert rule.weighted_sum, "the range engine refuses any other rule"
    low, high = sum_range(rule.weighted_sum.weights[0], rule.weighted_sum.signals)
    lane_bytes = next(size for size in (1, 2, 4) if high - low < 1 << 8 * size)
    plans = []
    for lag, directions in product(range(3), _DIRECTION_SETS):
        differences = [_differences(weights, lag) for weights in rule.weighted_sum.weights]
        if np.count_nonzero(differences[0]) <= _MAX_NONZERO_WEIGHTS:
            sums = tuple(_pair_up(_taps(each, directions)) for each in differences)
            plans.append(SumPlan(lag, sums, lane_bytes))
    return min(plans, key=lambda plan: plan.cost)


def _differences(weights: NDArray[np.int32], lag: int) -> NDArray[np.int16]:
    """Return a cell's weights minus those of the cell `lag` rows up, with extra rows at the top."""
    differences = np.zeros((len(weights) + lag, len(weights)), np.int16)
    differences[lag:] = weights
    if lag:
        differences[:-lag] -= weights
    return differences


def _taps(weights: NDArray[np.int16], directions: tuple[Offset, ...]) -> dict[Tap, int]:
    """Return taps, each with its weight, that add up to an array made by `_differences`.

    A run of three or more equal weights in one of the directions becomes two taps on a prefix sum.
    """
    radius = weights.shape[1] // 2
    top = radius + 1 - len(weights)
    rows, columns = weights.nonzero()
    offsets = zip((columns - radius).tolist(), (rows + top).tolist(), strict=True)
    remaining = dict(zip(offsets, weights[rows, columns].tolist(), strict=True))
    taps: dict[Tap, int] = defaultdict(int)
    for dx, dy in directions:
        # The offsets are in reading order, so each run is met at its start.
        for (x, y), weight in list(remaining.items()):
            length = 0
            while remaining.get((x + length * dx, y + length * dy)) == weight:
                length += 1
            if length > 2:
                taps[(dx, dy), x + (length - 1) * dx, y + (length - 1) * dy] += weight
                taps[(dx, dy), x - dx, y - dy] -= weight
                for n in range(length):
                    del remaining[x + n * dx, y + n * dy]
    return taps | {(SIGNALS, x, y): weight for (x, y), weight in remaining.items()}


def _pair_up(taps: dict[Tap, int]) -> list[TapTerm]:
    """Pair each tap with one of the opposite weight if possible, so that they share a multiply."""
    by_weight: dict[int, list[Tap]] = defaultdict(list)
    for tap, weight in taps.items():
        by_weight[weight].append(tap)
    return [
        (plus, minus, weight)
        for weight in sorted(set(map(abs, taps.values())) - {0})
        for plus, minus in zip_longest(by_weight[weight], by_weight[-weight])
    ]
