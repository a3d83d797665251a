"""Population, births and deaths, as a world runs.

A birth is a cell that leaves state 0, and a death one that returns to it. Under markings they
are the cells that come alive and die. A row has those of its own generation, however far apart the
rows are.
"""

import time

import numpy as np

from conwaylab.core import limits
from conwaylab.core.errors import LifeError
from conwaylab.core.messages import Wording
from conwaylab.core.validation.memory import require_memory
from conwaylab.core.validation.numbers import format_number
from conwaylab.engines.optional_methods import Counts
from conwaylab.world.simulation import Simulation

_BYTES_PER_ROW = 320
# Up to these, counting every generation costs less than stopping for each row.
_CLOSEST_STOPS, _LARGEST_BOARD = 64, 1 << 20


def _unmarked_if_possible(world: Simulation) -> Simulation:
    """Return a copy without markings if they change nothing, since engines count that faster."""
    if not world.rule.has_markings:
        return world
    from conwaylab.rules.markings.rule import unmarked  # which a plain run need not wait for

    plain = unmarked(world.document())
    return world if plain.rule.has_markings else Simulation(plain, **world.options)


class Statistics:
    """Rows for the start, for every `every`th of the next generations, and for the last."""

    def __init__(self, simulation: Simulation, generations: int, every: int) -> None:
        if (rows := 1 + -(-generations // every)) > limits.STATISTICS_ROWS:
            text = (
                f"the statistics would have {format_number(rows)} rows, and the limit is "
                f"{limits.STATISTICS_ROWS:,}: run fewer generations"
            )
            advice = f"{text}, or give a larger"
            raise LifeError(Wording(f"{advice} every=", f"{advice} --every", page=text))
        require_memory(rows * _BYTES_PER_ROW, "a table of so many generations")
        self._simulation, self._every = simulation, every
        self._counted = _unmarked_if_possible(simulation)
        self._start = self._now = simulation.generation
        self._end, self._population = self._start + generations, simulation.population
        self.rows = [
            {"generation": self._start, "population": self._population, "births": 0, "deaths": 0}
        ]
        area = board.width * board.height if (board := simulation.board) else 0
        self._counts_all = every == 1 or (every <= _CLOSEST_STOPS and 0 < area <= _LARGEST_BOARD)

    def step(self, generations: int, timeout: float = float("inf")) -> None:
        """Step the world, in place of its own `step`."""
        try:
            self._count(generations, timeout)
            self._simulation.step(self._counted.generation - self._simulation.generation)
        finally:
            while self.rows[-1]["generation"] > self._simulation.generation:
                self.rows.pop()  # after Ctrl-C, a twin may have got ahead

    def _count(self, generations: int, timeout: float) -> None:
        world, deadline = self._counted, time.perf_counter() + timeout
        goal = world.generation + generations
        while (now := world.generation) < goal and (left := deadline - time.perf_counter()) > 0:
            due = min(now + self._every - (now - self._start) % self._every, self._end)
            if self._counts_all or now + 1 == due:
                if self._now != now:
                    self._now, self._population = now, world.population
                world.step(goal - now if self._counts_all else 1, left, self._take)
            else:
                world.step(min(due - 1, goal) - now, left)

    def _take(self, counts: Counts) -> None:
        if not len(counts):
            return
        first, (populations, births) = self._now + 1, counts.T
        deaths = births - populations + np.concatenate([[self._population], populations[:-1]])
        self._now, self._population = self._now + len(counts), int(populations[-1])
        parts = [slice((self._start - first) % self._every, None, self._every)]
        if self._now == self._end and (self._end - self._start) % self._every:
            parts.append(slice(-1, None))
        for part in parts:
            columns = (column[part].tolist() for column in (populations, births, deaths))
            self.rows += [
                {"generation": generation, "population": alive, "births": born, "deaths": died}
                for generation, alive, born, died in zip(
                    range(first, self._now + 1)[part], *columns, strict=True
                )
            ]
