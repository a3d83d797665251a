"""How long an analysis may go on."""

import os
import time

from conwaylab.catalog.loading import document_of, warn_of
from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError, quoted
from conwaylab.core.numbers import whole
from conwaylab.core.pattern import Pattern
from conwaylab.core.rule import Rule
from conwaylab.rules.life_like import LIFE
from conwaylab.rules.markings.rule import unmarked
from conwaylab.system.files import StrPath
from conwaylab.system.interrupts import check_cancelled
from conwaylab.world.settings import as_timeout, refitted, with_settings
from conwaylab.world.simulation import Simulation
from conwaylab.world.world import World, simulation_of

Source = Pattern | World | StrPath  # a string is anything that `load` takes

GENERATIONS = 100_000
# Live cells, summed over the generations followed. It stops a pattern that explodes.
_MOST_CELLS = 2 * 10**9


class OutOfBudget(Exception):
    """`generations` were followed without an answer."""

    def __init__(self, generations: int) -> None:
        super().__init__(f"not settled after {generations} generations")
        self.generations = generations


class Budget:
    def __init__(self, generations: int, timeout: float | None = None) -> None:
        self.generations = whole(generations, "generations", 0)
        self._deadline = time.perf_counter() + as_timeout(timeout)
        self._used = self._cells = 0

    @property
    def left(self) -> int:
        return self.generations - self._used

    def _afford(self, generations: int, population: int) -> None:
        self._cells += population
        if generations > self.left or (self._cells > _MOST_CELLS and self._used > 64):
            raise OutOfBudget(self._used)

    def spend(self, generations: int, population: int) -> None:
        """Pay for steps that are made elsewhere."""
        self._afford(generations, population)
        self._used += generations

    def step(self, world: Simulation, generations: int, population: int = 0) -> None:
        """Advance the world that is being followed."""
        self._afford(generations, population)
        self.check_time()
        goal = world.generation + generations
        while world.step(goal - world.generation, timeout=0.2).generation < goal:
            self.check_time()
        self._used += generations

    def check_time(self) -> None:
        check_cancelled()
        if time.perf_counter() > self._deadline:
            raise OutOfBudget(self._used)


def private_world(source: Source, rule: str | Rule | None) -> Simulation:
    """A world that an analysis may step, with the cells of its argument.

    Idle markings are left out, or their trails would keep a ship from ever repeating.
    """
    if isinstance(source, Pattern):
        document, memory = Document(source, LIFE), None
    elif isinstance(source, World):
        original = simulation_of(source)
        document, memory = original.document(), original.options["memory"]
    elif isinstance(source, str | os.PathLike):
        warn_of(found := document_of(source, rule), stacklevel=4)
        return Simulation(unmarked(refitted(found, with_settings(found, rule, None, None))))
    else:
        raise LifeError(f"expected a Pattern, a World, a name or a text, not {quoted(source)}")
    return Simulation(unmarked(with_settings(document, rule, None, None)), memory=memory)
