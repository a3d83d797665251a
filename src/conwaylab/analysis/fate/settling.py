"""Following a two-state pattern on the open plane until its fate is known.

The population only says when to look. A pattern has settled once its cells fall into pieces that
each repeat alone and can never meet.
"""

import numpy as np

from conwaylab.analysis.fate.budget import Budget
from conwaylab.analysis.fate.growth import Growth, find_growth
from conwaylab.analysis.fate.repeats import MULTIPLES, Repeat, confirm_repeat, earliest
from conwaylab.analysis.fate.series import LEAST_EVIDENCE, growth_period, tail_period, whole_period
from conwaylab.analysis.separation.collisions import first_meeting
from conwaylab.analysis.separation.envelopes import short_run
from conwaylab.analysis.separation.pieces import Piece, cells_of
from conwaylab.analysis.separation.splitting import HORIZON, split
from conwaylab.analysis.soups.runner import Ash
from conwaylab.core import limits
from conwaylab.world.simulation import Simulation

Fate = Repeat | Ash | Growth

_FURTHEST_HORIZON = 8192
_SHORTEST_JUMP = 256


class PopulationMonitor:
    """A copy of a world that runs on, and what its population suggests."""

    def __init__(self, world: Simulation, budget: Budget) -> None:
        self._world, self._budget = world, budget
        self._tried: set[int] = set()
        self._next_proof: dict[int, int] = {}
        self.restart(world)

    def restart(self, world: Simulation) -> None:
        is_limited = world.options["memory"] is not None
        self.ahead = world.copy() if is_limited else short_run(world.document())
        self.populations = np.array([world.population])

    def run_on(self) -> None:
        """To an even generation, if the budget allows."""
        generations = 2 * LEAST_EVIDENCE + len(self.populations) // 4
        generations += (self.ahead.generation + generations) % self.ahead.rule.phases
        self.populations = np.append(self.populations, self._budget.count(self.ahead, generations))

    def repeat(self, lag: int) -> Repeat | None:
        """Return the cycle, if the cells repeat within a few of the population's periods."""
        return confirm_repeat(self._world, self.ahead, lag, self._budget)

    def first_repeat(self) -> Repeat | None:
        """Return the cycle, if the population has repeated from the start and the cells do too."""
        lag = whole_period(self.populations)
        if not lag or lag in self._tried:
            return None
        self._tried.add(lag)
        return self.repeat(lag)

    def growth(self) -> Growth | None:
        """A proof is costly, so one that fails is tried again only much later."""
        lag, used = growth_period(self.populations), self._budget.used
        if not lag or used < self._next_proof.get(lag, 0):
            return None
        self._next_proof[lag] = 16 * used
        return find_growth(self.ahead, lag, self._budget)


def follow(world: Simulation, budget: Budget) -> Fate:
    """One that dies leaves Ash with nothing in it."""
    watch, landings = PopulationMonitor(world, budget), [world]
    while watch.populations[-1]:
        watch.run_on()
        if not watch.populations[-1]:
            break
        if fate := watch.first_repeat() or watch.growth():
            return fate
        if not (lag := tail_period(watch.populations)):
            continue
        if (pieces := free_pieces(watch.ahead, lag, budget)) is None:
            if repeat := watch.repeat(lag):
                return repeat
        elif (calm := first_meeting(pieces)) is None:
            return _ash(landings, watch.ahead, pieces, budget)
        elif calm > max(_SHORTEST_JUMP, len(budget.populations)) and budget.left:
            # A jump loses the history, so it must outlast the calm spells of any slow puffer.
            ahead = Simulation(watch.ahead.document(), **world.options)
            budget.step(ahead, min(calm, budget.left), ahead.population)
            watch.restart(ahead)
            landings.append(ahead)
    death = watch.ahead.generation + 1 - int(np.count_nonzero(watch.populations == 0))
    return Ash(death, 0, [])


def free_pieces(world: Simulation, period: int, budget: Budget) -> list[Piece] | None:
    """All of its cells, if they fall into pieces that repeat with about this period."""
    if world.generation % world.rule.phases or world.population > limits.SPLIT_CELLS:
        return None
    free, knots, _ = split(world.pattern, world.rule, horizon_for(period), budget.check_time)
    return None if knots else free


def horizon_for(period: int) -> int:
    return min(max(HORIZON, 2 * MULTIPLES[-1] * period), _FURTHEST_HORIZON)


def _ash(
    landings: list[Simulation], settled: Simulation, pieces: list[Piece], budget: Budget
) -> Ash:
    """From the first generation whose cells are just these pieces, run backwards.

    `landings` are the start and the end of each jump.
    """

    def is_ash(candidate: Simulation) -> bool:
        return candidate.pattern == cells_of(pieces, candidate.generation - settled.generation)

    start = next((each for each in landings[:0:-1] if not is_ash(each)), landings[0])
    first = earliest(start, settled.generation, is_ash, budget)
    return Ash(first.generation, first.population, [piece.periodic for piece in pieces])
