"""Finding where each board of a BoardBatch starts to repeat, for all of the boards at once.

This is `repeats.find_repeat` for a whole batch. The boards are sampled in the same generations as
there, so a board that repeats only just within the limit gets the same verdict either way.
"""

import numpy as np
from numpy.typing import NDArray

from conwaylab.analysis.fate.budget import Budget, OutOfBudget
from conwaylab.analysis.fate.repeats import Ending, SampleHistory, next_stride
from conwaylab.core.cycles import least_periods
from conwaylab.engines.protocol import BoardBatch
from conwaylab.system.interrupts import check_cancelled

Generations = NDArray[np.int64]  # This has a number of generations for each board.


def find_endings(origin: BoardBatch, phases: int, generations: int) -> list[Ending | None]:
    """Return how each board ends, or None for a board that must be left to `find_repeat`.

    That happens to a board that goes over its budget of cells, or whose checksums collide.
    """
    seen_at, gaps, endings = _first_repeats(origin, phases, generations)
    cycling = origin.step_each(seen_at + seen_at % 2)  # `step_each` starts from even generations.

    def are_periods(trials: Generations | list[int]) -> NDArray[np.bool_]:
        return ~cycling.differs(cycling.step_each(np.asarray(trials)))

    is_confirmed = (gaps > 0) & are_periods(gaps)
    periods = np.array(least_periods(gaps.tolist(), phases, are_periods))
    starts = _cycle_starts(origin, np.where(is_confirmed, periods, 0), int(seen_at.max()))
    populations, _ = origin.step_each(starts).populations_and_checksums()
    for n in np.flatnonzero(is_confirmed):
        endings[n] = Ending(int(starts[n]), populations[n], int(periods[n]))
    return endings


def _first_repeats(
    batch: BoardBatch, phases: int, generations: int
) -> tuple[Generations, Generations, list[Ending | None]]:
    """Return when each board's checksum first repeated, and how long before it had been seen.

    Both are 0 if it never did. The third result has an Ending for each board that reached the limit
    on generations, and None for the others.
    """
    seen_at, gaps = np.zeros((2, len(batch)), np.int64)
    unsettled: list[Ending | None] = [None] * len(batch)
    running = {n: (SampleHistory(phases), Budget(generations)) for n in range(len(batch))}
    now = 0
    while running:
        check_cancelled()
        populations, checksums = batch.populations_and_checksums()
        stride = next_stride(now, generations - now)
        for n, (history, budget) in list(running.items()):
            gap = history.gap(now, checksums[n]) if history.could_repeat(now, populations[n]) else 0
            if gap:
                seen_at[n], gaps[n] = now, gap
                del running[n]
                continue
            try:
                budget.spend(stride, populations[n])
            except OutOfBudget:
                unsettled[n] = Ending(now, populations[n], None) if now == generations else None
                del running[n]
        if running:
            batch = batch.step(stride, now)
            now += stride
    return seen_at, gaps, unsettled


def _cycle_starts(origin: BoardBatch, periods: Generations, latest: int) -> Generations:
    """Return the generation at which each board's cycle starts, which is at most `latest`.

    A board is in its cycle once it equals a copy that is one period ahead. This is the binary
    search of `repeats.first_generation`, arranged so that all of the boards step by the same count.
    Each one advances by each power of two in turn, if that still leaves it before its cycle.
    """
    behind, ahead = origin, origin.step_each(periods)
    starts = behind.differs(ahead).astype(np.int64)
    for bit in reversed(range(latest.bit_length())):
        next_behind, next_ahead = behind.step(1 << bit), ahead.step(1 << bit)
        is_before_cycle = next_behind.differs(next_ahead)
        behind = behind.replace_boards(next_behind, is_before_cycle)
        ahead = ahead.replace_boards(next_ahead, is_before_cycle)
        starts[is_before_cycle] += 1 << bit
    return starts
