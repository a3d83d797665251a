"""How to sum any neighbourhood in few additions.

A cell's sum differs from that of the cell above only along the neighbourhood's upper and lower
edges. A straight run of those places, along a row or a diagonal, is in turn the difference of two
running sums in that direction. So a square or a diamond takes a few terms whatever its range, and a
circle a few for each column. Sums may wrap round, since only their differences matter.
"""

from collections import defaultdict
from functools import lru_cache
from itertools import product, zip_longest
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from conwaylab.core.rule import Rule
from conwaylab.core.rule_forms import Offset, sum_range

# A source has for each cell its signal, added to the source's value one such step back.
SIGNALS, ALONG_ROWS, DOWN_RIGHT, DOWN_LEFT = (0, 0), (1, 0), (1, 1), (-1, 1)

_CHOICES = (), (ALONG_ROWS,), (DOWN_RIGHT, DOWN_LEFT), (ALONG_ROWS, DOWN_RIGHT, DOWN_LEFT)
_COST_OF_A_SOURCE = 3  # in pairs
_MOST_PLACES = 30_000  # any shape has some stride that leaves fewer

Tap = tuple[Offset, int, int]  # a source, dx and dy
Pair = tuple[Tap | None, Tap | None, int]  # (the first − the second) × a weight


class SumPlan(NamedTuple):
    """Each sum is that of its pairs, plus the sum `stride` rows up unless that is 0."""

    stride: int
    sums: tuple[list[Pair], ...]  # one for each of the tally's weights
    lane_bytes: int

    @property
    def pairs(self) -> list[Pair]:
        return [pair for pairs in self.sums for pair in pairs]

    @property
    def sources(self) -> list[Offset]:
        return sorted({tap[0] for pair in self.pairs for tap in pair[:2] if tap})

    @property
    def cost(self) -> int:
        return len(self.pairs) + _COST_OF_A_SOURCE * len(self.sources) + bool(self.stride)


@lru_cache(maxsize=64)
def plan_for(rule: Rule) -> SumPlan:
    assert rule.tally, "the range engine refuses any other rule"
    low, high = sum_range(rule.tally.weights[0], rule.tally.signals)
    lane_bytes = next(size for size in (1, 2, 4) if high - low < 1 << 8 * size)
    plans = []
    for stride, directions in product(range(3), _CHOICES):
        changes = [_changes(weights, stride) for weights in rule.tally.weights]
        if np.count_nonzero(changes[0]) <= _MOST_PLACES:
            sums = tuple(_paired(_taps(each, rule.radius, directions)) for each in changes)
            plans.append(SumPlan(stride, sums, lane_bytes))
    return min(plans, key=lambda plan: plan.cost)


def _changes(weights: NDArray[np.int32], stride: int) -> NDArray[np.int16]:
    """The weights less those of the cell `stride` rows up. The last rows of the two line up."""
    changes = np.zeros((len(weights) + stride, len(weights)), np.int16)
    changes[stride:] = weights
    if stride:
        changes[:-stride] -= weights
    return changes


def _taps(
    changes: NDArray[np.int16], radius: int, directions: tuple[Offset, ...]
) -> dict[Tap, int]:
    top, (rows, columns) = radius + 1 - len(changes), changes.nonzero()
    places = zip((columns - radius).tolist(), (rows + top).tolist(), strict=True)
    left = dict(zip(places, changes[rows, columns].tolist(), strict=True))
    taps: dict[Tap, int] = defaultdict(int)
    for dx, dy in directions:
        for (x, y), weight in list(left.items()):  # in reading order, so each run from its start
            length = 0
            while left.get((x + length * dx, y + length * dy)) == weight:
                length += 1
            if length > 2:
                taps[(dx, dy), x + (length - 1) * dx, y + (length - 1) * dy] += weight
                taps[(dx, dy), x - dx, y - dy] -= weight
                for n in range(length):
                    del left[x + n * dx, y + n * dy]
    return taps | {(SIGNALS, x, y): weight for (x, y), weight in left.items()}


def _paired(taps: dict[Tap, int]) -> list[Pair]:
    by_weight: dict[int, list[Tap]] = defaultdict(list)
    for tap, weight in taps.items():
        by_weight[weight].append(tap)
    return [
        (plus, minus, size)
        for size in sorted({abs(weight) for weight in taps.values()} - {0})
        for plus, minus in zip_longest(by_weight[size], by_weight[-size])
    ]
