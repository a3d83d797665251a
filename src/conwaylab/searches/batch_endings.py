"""Find where each board of a BoardBatch starts to repeat, for all of the boards at once.

The boards are sampled in the same generations as in `find_repeat`, so a board that repeats only
just within the limit gets the same verdict either way.
"""

import numpy as np
from numpy.typing import NDArray

from conwaylab.analysis.fate.budget import Budget, OutOfBudget
from conwaylab.analysis.fate.repeats import Ending, SampleHistory, next_stride
from conwaylab.core.cycles import least_periods
from conwaylab.engines.protocol import BoardBatch
from conwaylab.system.interrupts import check_cancelled

Counts = NDArray[np.int64]  # one for each board


def find_endings(origin: BoardBatch, phases: int, generations: int) -> list[Ending | None]:
    """Return how each board ends, or None for a board that must be left to `find_repeat`.

    That happens to a board that goes over its budget of cells, or whose checksums collide.
    """
    found, gaps, results = _first_repeats(origin, phases, generations)
    cycling = origin.step_each(found + found % 2)

    def are_periods(trials: Counts | list[int]) -> NDArray[np.bool_]:
        return ~cycling.differs(cycling.step_each(np.asarray(trials)))

    is_true = (gaps > 0) & are_periods(gaps)
    periods = np.array(least_periods(gaps.tolist(), phases, are_periods))
    starts = _starts(origin, periods * is_true, int(found.max()))
    populations, _ = origin.step_each(starts).populations_and_checksums()
    for n in np.flatnonzero(is_true):
        results[n] = Ending(int(starts[n]), populations[n], int(periods[n]))
    return results


def _first_repeats(
    batch: BoardBatch, phases: int, generations: int
) -> tuple[Counts, Counts, list[Ending | None]]:
    """Return when each board seemed to repeat and after what gap, and how the others ended."""
    count = len(batch)
    found, gaps = np.zeros((2, count), np.int64)
    unsettled: list[Ending | None] = [None] * count
    watched = {n: (SampleHistory(phases), Budget(generations)) for n in range(count)}
    now = 0
    while watched:
        check_cancelled()
        populations, checksums = batch.populations_and_checksums()
        stride = next_stride(now, generations - now)
        for n, (history, budget) in list(watched.items()):
            gap = history.gap(now, checksums[n]) if history.could_repeat(now, populations[n]) else 0
            if gap:
                found[n], gaps[n] = now, gap
                del watched[n]
                continue
            try:
                budget.spend(stride, populations[n])
            except OutOfBudget:
                unsettled[n] = Ending(now, populations[n], None) if now == generations else None
                del watched[n]
        if watched:
            batch = batch.step(stride, now)
            now += stride
    return found, gaps, unsettled


def _starts(origin: BoardBatch, periods: Counts, latest: int) -> Counts:
    """Return the generation at which each board's cycle starts.

    This is the binary search of `repeats.earliest`, arranged so that all of the boards step by the
    same count. Each leaps by each power of two in turn, if that still falls short of its cycle.
    """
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
