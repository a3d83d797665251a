"""The shared cycle finder, and the tests of a repeating population, against brute force."""

import math
import random

import numpy as np
import pytest

from conwaylab.analysis.fate.series import (
    MIN_MATCHING_GENERATIONS,
    growth_period,
    tail_period,
    whole_period,
)
from conwaylab.core.cycles import CycleFinder, least_period, least_periods, prime_factors


def first_repeat(start, period, uses_key, phases=1):
    """Return when a finder notices a sequence that cycles from `start`, and the gap it gives."""
    finder = CycleFinder(phases)
    for elapsed in range(10_000):
        state = elapsed if elapsed < start else start + (elapsed - start) % period
        gap, earlier = finder.look_back(elapsed, state, state if uses_key else None)
        if gap and earlier == state:
            return elapsed, gap
    raise AssertionError("no repeat was noticed")


@pytest.mark.parametrize("start", [0, 1, 7, 100])
@pytest.mark.parametrize("period", [1, 2, 15, 97])
def test_a_repeat_is_noticed_at_once_with_keys_and_soon_without(start, period):
    assert first_repeat(start, period, uses_key=True) == (start + period, period)
    assert first_repeat(start, period, uses_key=True, phases=2)[1] == math.lcm(period, 2)
    elapsed, gap = first_repeat(start, period, uses_key=False)
    assert gap == period and elapsed <= 3 * (start + period)


def test_multiples_are_reduced_to_the_least_period():
    periods, multiples = [1, 6, 15, 49], [360, 6, 15 * 44, 49 * 7 * 8]

    def are_periods(trials):
        return [trial % period == 0 for trial, period in zip(trials, periods, strict=True)]

    assert least_periods(multiples, 1, are_periods) == periods
    assert least_period(360, 2, lambda trial: trial % 15 == 0) == 30
    assert prime_factors(1) == [] and prime_factors(2 * 2 * 3 * 101) == [2, 2, 3, 101]


def test_periods_of_a_population_agree_with_their_definitions():
    rng = random.Random(1)
    for _ in range(300):
        cycle = [rng.randrange(3) for _ in range(rng.randint(1, 30))]
        gain, size = rng.choice([0, 0, 2]), rng.randint(1, 150)
        values = [rng.randrange(9) for _ in range(rng.choice([0, 5, 40]))]
        values += [cycle[n % len(cycle)] + gain * (n // len(cycle)) for n in range(size)]
        found = [each(np.array(values)) for each in (whole_period, tail_period, growth_period)]
        assert found == periods_by_definition(values)


def periods_by_definition(values):
    size, back = len(values), values[::-1]

    def repeats(lag, span):
        return all(back[n] == back[n + lag] for n in range(min(span, size - lag)))

    def grows(lag):
        span = range(max(lag, MIN_MATCHING_GENERATIONS))
        return all(0 < back[n] - back[n + lag] == back[n + lag] - back[n + 2 * lag] for n in span)

    whole = [lag for lag in range(1, size - MIN_MATCHING_GENERATIONS + 1) if repeats(lag, size)]
    tail = [
        lag
        for lag in range(1, size // 3 + 1)
        if repeats(lag, max(2 * lag, MIN_MATCHING_GENERATIONS))
    ]
    growth = [lag for lag in range(1, (size - MIN_MATCHING_GENERATIONS) // 3) if grows(lag)]
    return [min(lags, default=0) for lags in (whole, tail, growth)]
