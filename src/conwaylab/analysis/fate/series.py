"""What a population's history suggests. It only says when to look: cells decide."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

LEAST_EVIDENCE = 24
_SHORTEST_ESTIMATE = 200  # generations
_WINDOWS = 8

Series = NDArray[Any]


def tail_period(values: Series | Sequence[int]) -> int:
    """The shortest period with which the values have lately been repeating, or 0."""
    newest_first = np.asarray(values)[::-1]
    for lag in _lags(newest_first, len(values) // 3):
        span = min(max(2 * lag, LEAST_EVIDENCE), len(values) - lag)
        if np.array_equal(newest_first[:span], newest_first[lag : lag + span]):
            return lag
    return 0


def whole_period(values: Series) -> int:
    """The shortest with which they have all been repeating, though perhaps not twice yet, or 0."""
    lags = _lags(values, len(values) - LEAST_EVIDENCE)
    return next((lag for lag in lags if np.array_equal(values[:-lag], values[lag:])), 0)


def growth_period(values: Series) -> int:
    """The shortest over which they have lately gained the same each time, or 0.

    What is gained may itself have any phase, as a new ship's population has.
    """
    newest_first = values[::-1]
    lags = np.arange(1, (len(values) - LEAST_EVIDENCE) // 3)
    lags = lags[newest_first[lags] < newest_first[0]]
    for back in range(LEAST_EVIDENCE):
        lags = lags[
            newest_first[back] + newest_first[back + 2 * lags] == 2 * newest_first[back + lags]
        ]
    for lag in lags.tolist():
        gains = newest_first[: 2 * lag] - newest_first[lag : 3 * lag]
        if np.array_equal(gains[:lag], gains[lag:]) and gains.min() > 0:
            return int(lag)
    return 0


def _lags(values: Series, longest: int) -> list[int]:
    """Those at which the first few values come again."""
    lags = np.arange(1, longest + 1)
    for index in range(min(LEAST_EVIDENCE, len(values) - longest)):
        lags = lags[values[index + lags] == values[index]]
    found: list[int] = lags.tolist()
    return found


def growth_estimate(times: Sequence[int], populations: Sequence[int]) -> str | None:
    """`linear` or `quadratic`, if the population looks so over all but its first quarter."""
    if not times or times[-1] < _SHORTEST_ESTIMATE:
        return None
    end, peak = times[-1], max(populations) or 1  # as shares, since either may be past a float
    shares = [time / end for time in times], [count / peak for count in populations]
    curve = np.interp(np.linspace(0.25, 1, 64 * _WINDOWS), *shares)
    means = curve.reshape(_WINDOWS, -1).mean(axis=1)
    if not (np.diff(means) > 0).all() or means[-1] < 1.2 * means[0]:
        return None
    # A square gains 1.7 times as much in the later of these as in the earlier.
    speeding = (means[-1] - means[-4]) / (means[3] - means[0])
    return "quadratic" if speeding > 1.4 else "linear" if speeding > 0.7 else None
