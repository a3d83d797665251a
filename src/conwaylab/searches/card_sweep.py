"""How many boards end, found all at once on a GPU.

They are looked at in the generations in which `find_repeat` would look, so a board that repeats
only just within the limit gets the same verdict either way.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from conwaylab.analysis.fate.budget import Budget, OutOfBudget
from conwaylab.analysis.fate.repeats import Ending, Lookout, next_stride, prime_factors
from conwaylab.core.soup import Soup
from conwaylab.engines.gpu.crowd import Crowd
from conwaylab.engines.protocol import Setup
from conwaylab.system.interrupts import check_cancelled

Counts = NDArray[np.int64]  # one for each board


def endings(soups: Sequence[Soup], setup: Setup, generations: int) -> list[Ending | None]:
    """None for a board that is left to `find_repeat`, being over budget or of a false checksum."""
    origin, phases = Crowd.of([soup.bitmap() for soup in soups], setup), setup.rule.phases
    found, gaps, results = _first_repeats(origin, len(soups), phases, generations)
    cycling = origin.after_each(found + found % 2)
    is_true = (gaps > 0) & ~cycling.differs(cycling.after_each(gaps))
    periods = _least_periods(cycling, gaps, phases)
    starts = _starts(origin, periods * is_true, int(found.max()))
    populations = origin.after_each(starts).tally().populations
    for n in np.flatnonzero(is_true):
        results[n] = Ending(int(starts[n]), int(populations[n]), int(periods[n]))
    return results


def _first_repeats(
    crowd: Crowd, count: int, phases: int, generations: int
) -> tuple[Counts, Counts, list[Ending | None]]:
    """When each board seemed to repeat and after what gap, and the endings of the rest."""
    found, gaps = np.zeros((2, count), np.int64)
    unsettled: list[Ending | None] = [None] * count
    watched, now = {n: (Lookout(phases), Budget(generations)) for n in range(count)}, 0
    while watched:
        check_cancelled()
        tally, stride = crowd.tally(), next_stride(now, generations - now)
        populations, checksums = tally.populations.tolist(), tally.checksums.tolist()
        for n, (lookout, budget) in list(watched.items()):
            if lookout.could_repeat(now, populations[n]) and (
                gap := lookout.gap(now, checksums[n])
            ):
                found[n], gaps[n] = now, gap
                del watched[n]
                continue
            try:
                budget.spend(stride, populations[n])
            except OutOfBudget:
                unsettled[n] = Ending(now, populations[n], None) if now == generations else None
                del watched[n]
        if watched:
            crowd, now = crowd.after(stride, now), now + stride
    return found, gaps, unsettled


def _least_periods(cycling: Crowd, multiples: Counts, phases: int) -> Counts:
    periods, factors = multiples, [prime_factors(each // phases) for each in multiples.tolist()]
    while any(factors):
        shorter = periods // np.array([primes.pop() if primes else 1 for primes in factors])
        periods = np.where(cycling.differs(cycling.after_each(shorter)), periods, shorter)
    return periods


def _starts(origin: Crowd, periods: Counts, latest: int) -> Counts:
    """Leap by each power of two in turn, as long as that still falls short of the cycle."""
    behind, ahead = origin, origin.after_each(periods)
    starts = behind.differs(ahead).astype(np.int64)
    for bit in reversed(range(latest.bit_length())):
        leapt = behind.after(1 << bit), ahead.after(1 << bit)
        is_short = leapt[0].differs(leapt[1])
        behind, ahead = behind.with_some(leapt[0], is_short), ahead.with_some(leapt[1], is_short)
        starts += is_short * (1 << bit)
    return starts
