"""Measuring the population range and the heat of a periodic pattern."""

from itertools import pairwise
from typing import NamedTuple

from conwaylab.analysis.fate.budget import MAX_CELLS_FOLLOWED, Budget
from conwaylab.analysis.separation.bitboard import Cycle
from conwaylab.analysis.separation.envelopes import quick_simulation
from conwaylab.analysis.time_limit import look_ahead
from conwaylab.core.operations.patterns import changed_cells
from conwaylab.world.simulation import Simulation


class Activity(NamedTuple):
    """An Activity has the population in each generation of a period, and the cells that change."""

    populations: list[int]
    changes: int  # over the whole period

    @property
    def population_range(self) -> tuple[int, int]:
        return min(self.populations), max(self.populations)

    @property
    def heat(self) -> float:
        return round(self.changes / len(self.populations), 2)


def measure_cycle(cycle: Cycle) -> Activity:
    """Return the activity of a pattern whose phases are known already."""
    changes = sum((before ^ after).bit_count() for before, after in pairwise(cycle.frames))
    return Activity([frame.bit_count() for frame in cycle.frames[:-1]], changes)


def measure_period(start: Simulation, period: int, budget: Budget) -> Activity | None:
    """Run a pattern for one period and return its activity, or None if the budget is too small."""
    if period > budget.generations or period * start.population > MAX_CELLS_FOLLOWED:
        return None
    ahead = quick_simulation(start.document())
    if start.rule.states == 2 or start.rule.has_markings:
        counts: list[list[int]] = []
        look_ahead(ahead, period, lambda more: counts.extend(more.tolist()))
        # A period has as many deaths as births.
        return Activity([each for each, _ in counts], 2 * sum(births for _, births in counts))
    populations = []
    changes = 0
    for _ in range(period):
        before = ahead.pattern
        populations.append(before.population)
        changes += changed_cells(before, look_ahead(ahead, 1).pattern).population
    return Activity(populations, changes)
