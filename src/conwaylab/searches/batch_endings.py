"""Find where each board of a BoardBatch starts to repeat, for all of the boards at once.

The boards are sampled in the same generations as in `find_repeat`, so a board that repeats only
just within the limit gets the same verdict either way.
"""

import numpy as np
from numpy.typing import NDArray

from conwaylab.analysis.fate.budget import Budget, OutOfBudget
from conwaylab.analysis.fate.repeats import Ending, Lookout, next_stride, prime_factors
from conwaylab.engines.protocol import BoardBatch
from conwaylab.system.interrupts import check_cancelled

Counts = NDArray[np.int64]  # one for each board


def find_endings(origin: BoardBatch, phases: int, generations: int) -> list[Ending | None]:
    """Return how each board ends, or None for a board that must be left to `find_repeat`.

    That happens to a board that goes over its budget of cells, or whose checksums collide.
    """
    found, gaps, results = _first_repeats(origin, phases, generations)
    cycling = origin.step_each(found + found % 2)
    is_true = (gaps > 0) & ~cycling.differs(cycling.step_each(gaps))
    periods = _least_periods(cycling, gaps, phases)
    starts = _starts(origin, periods * is_true, int(found.max()))
    populations, _ = origin.step_each(starts).populations_and_checksums()
    for n in np.flatnonzero(is_true):
        results[n] = Ending(int(starts[n]), populations[n], int(periods[n]))
    return results


def _first_repeats(
    batch: BoardBatch, phases: int, generations: int
) -> tuple[Counts, Counts, list[Ending | None]]:
    """When each board seemed to repeat and after what gap, and the endings of the rest."""
    count = len(batch)
    found, gaps = np.zeros((2, count), np.int64)
    unsettled: list[Ending | None] = [None] * count
    watched, now = {n: (Lookout(phases), Budget(generations)) for n in range(count)}, 0
    while watched:
        check_cancelled()
        populations, checksums = batch.populations_and_checksums()
        stride = next_stride(now, generations - now)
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
            batch, now = batch.step(stride, now), now + stride
    return found, gaps, unsettled


def _least_periods(cycling: BoardBatch, multiples: Counts, phases: int) -> Counts:
    periods, factors = multiples, [prime_factors(each // phases) for each in multiples.tolist()]
    while any(factors):
        shorter = periods // np.array([primes.pop() if primes else 1 for primes in factors])
        periods = np.where(cycling.differs(cycling.step_each(shorter)), periods, shorter)
    return periods


def _starts(origin: BoardBatch, periods: Counts, latest: int) -> Counts:
    """Leap by each power of two in turn, as long as that still falls short of the cycle."""
    behind, ahead = origin, origin.step_each(periods)
    starts = behind.differs(ahead).astype(np.int64)
    for bit in reversed(range(latest.bit_length())):
        leapt = behind.step(1 << bit), ahead.step(1 << bit)
        is_short = leapt[0].differs(leapt[1])
        behind, ahead = (
            behind.replace_boards(leapt[0], is_short),
            ahead.replace_boards(leapt[1], is_short),
        )
        starts += is_short * (1 << bit)
    return starts
