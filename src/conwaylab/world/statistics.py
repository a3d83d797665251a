"""Recording a table of population, births and deaths while a world runs.

A birth is a cell that leaves state 0, and a death is a cell that returns to it. Under a rule with
markings, they are the cells that come alive and that die. A row has the births and deaths of its
own generation only, however far apart the rows are.

Engines count populations and births as they step, and the deaths follow from those.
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
# If the rows are this close together and the board is this small, it is quicker to count every
# generation than to stop the engine for each row.
_CLOSE_ROW_INTERVAL = 64
_SMALL_BOARD_CELLS = 1 << 20


def _unmarked_if_possible(world: Simulation) -> Simulation:
    """Return a copy without markings if they change nothing, since engines count that faster."""
    if not world.rule.has_markings:
        return world
    # A run with no markings never needs this import.
    from conwaylab.rules.markings.rule import without_inert_markings

    plain = without_inert_markings(world.document())
    return world if plain.rule.has_markings else Simulation(plain, **world.options)


class Statistics:
    """This class steps a simulation and collects `rows`, as `World.stats` returns them.

    There is a row for the start, for every `every`th generation after it, and for the last. The
    run of `generations` may be made in several calls to `step`.
    """

    def __init__(self, simulation: Simulation, generations: int, every: int) -> None:
        row_count = 1 + (generations + every - 1) // every
        if row_count > limits.STATISTICS_ROWS:
            text = (
                f"the statistics would have {format_number(row_count)} rows, and the limit is "
                f"{limits.STATISTICS_ROWS:,}: run fewer generations"
            )
            advice = f"{text}, or give a larger"
            raise LifeError(Wording(f"{advice} every=", f"{advice} --every", page=text))
        require_memory(row_count * _BYTES_PER_ROW, "a table of so many generations")
        self._simulation = simulation
        self._counted = _unmarked_if_possible(simulation)  # This is the one that is measured.
        self._every = every
        self._start = simulation.generation
        self._end = self._start + generations
        # These two describe the latest generation whose population is known.
        self._generation = self._start
        self._population = simulation.population
        first_row = {"generation": self._start, "population": self._population}
        self.rows = [first_row | {"births": 0, "deaths": 0}]
        board = simulation.board
        is_small = board and 0 < board.width * board.height <= _SMALL_BOARD_CELLS
        self._counts_all = every == 1 or (is_small and every <= _CLOSE_ROW_INTERVAL)

    def step(self, generations: int, timeout: float = float("inf")) -> None:
        """Do what `Simulation.step` does, and add the rows that fall due."""
        try:
            self._step_and_count(generations, timeout)
            # If an unmarked copy was counted, the real simulation has to catch up with it.
            self._simulation.step(self._counted.generation - self._simulation.generation)
        finally:
            while self.rows[-1]["generation"] > self._simulation.generation:
                self.rows.pop()  # Ctrl-C stopped the real simulation from catching up.

    def _step_and_count(self, generations: int, timeout: float) -> None:
        """Step at full speed between rows, and have the engine count each row's generation."""
        world = self._counted
        stop_time = time.perf_counter() + timeout
        goal = world.generation + generations
        while world.generation < goal and (seconds := stop_time - time.perf_counter()) > 0:
            now = world.generation
            next_row = min(now + self._every - (now - self._start) % self._every, self._end)
            if self._counts_all or now + 1 == next_row:
                if self._generation != now:
                    self._generation = now
                    self._population = world.population
                world.step(goal - now if self._counts_all else 1, seconds, self._add_rows)
            else:
                world.step(min(next_row - 1, goal) - now, seconds)

    def _add_rows(self, counts: Counts) -> None:
        """Take the counts of the next few generations, and add a row for each that needs one."""
        if not len(counts):
            return
        populations, births = counts.T
        deaths = births - populations + np.concatenate([[self._population], populations[:-1]])
        first = self._generation + 1
        self._generation += len(counts)
        self._population = int(populations[-1])
        selections = [slice((self._start - first) % self._every, None, self._every)]
        if self._generation == self._end and (self._end - self._start) % self._every:
            selections.append(slice(-1, None))  # The last generation gets a row of its own.
        for selection in selections:
            generations = range(first, self._generation + 1)[selection]
            columns = (column[selection].tolist() for column in (populations, births, deaths))
            self.rows += [
                {"generation": generation, "population": alive, "births": born, "deaths": died}
                for generation, alive, born, died in zip(generations, *columns, strict=True)
            ]
