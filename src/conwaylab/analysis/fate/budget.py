"""How long an analysis may go on."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from conwaylab.analysis.reporting import not_settled
from conwaylab.catalog.loading import document_of, warn_of
from conwaylab.compiler.clock import stepping_clock
from conwaylab.core.b0 import with_true_cells
from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError, quoted
from conwaylab.core.pattern import Pattern, as_pattern
from conwaylab.core.rule import Rule
from conwaylab.core.validation.arrays import are_positions
from conwaylab.core.validation.numbers import as_integer
from conwaylab.engines.optional_methods import Counts
from conwaylab.engines.tiles.kind import TILES
from conwaylab.rules.markings.rule import unmarked
from conwaylab.system.deadline import Deadline, OutOfTime
from conwaylab.system.files import StrPath
from conwaylab.world.settings import Pair, as_timeout, document_of_pattern, refitted, with_settings
from conwaylab.world.simulation import Simulation
from conwaylab.world.world import World, simulation_of

Source = Pattern | Iterable[Pair] | World | StrPath  # a string is anything that `load` takes

GENERATIONS = 100_000
# Live cells, summed over the generations followed. It stops a pattern that explodes.
_MOST_CELLS = 2 * 10**9


class OutOfBudget(Exception):
    """`generations` were followed without an answer. `ran_out` is a key of `reporting.LIMITS`."""

    def __init__(self, generations: int, ran_out: str) -> None:
        super().__init__(not_settled(generations, ran_out))
        self.generations, self.ran_out = generations, ran_out


class Budget:
    """A Budget limits an analysis in generations, in time, and in cells followed.

    Time spent compiling does not count. The budget also records the populations that it is told
    of, from which growth can be estimated if it runs out.
    """

    def __init__(self, generations: int, timeout: float | None = None) -> None:
        self.generations = as_integer(generations, "generations", 0)
        self._deadline = Deadline(as_timeout(timeout), stepping_clock)
        self.is_timed = timeout is not None
        self.used = self._cells = 0
        self.times: list[int] = []
        self.populations: list[int] = []

    @property
    def left(self) -> int:
        return self.generations - self.used

    def restarted(self) -> Budget:
        """Return a budget for another try, with all of the generations and the same deadline."""
        again = Budget(self.generations)
        again._deadline, again.is_timed = self._deadline, self.is_timed
        return again

    def spend(self, generations: int, population: int) -> None:
        """Pay for steps that are made elsewhere."""
        self._note([population])
        self._require(generations)
        self.used += generations

    def step(self, world: Simulation, generations: int, population: int) -> None:
        """Advance the world that is being followed, which has this population now."""
        self._note([population])
        self._require(generations)
        for done in self._slices(world, generations):
            self.used += done

    def count(self, world: Simulation, generations: int) -> list[int]:
        """The same, as far as there is budget, with the population after each generation."""
        self._require(1)
        taken: list[int] = []

        def take(counts: Counts) -> None:
            self._note(populations := counts[:, 0].tolist(), 1)
            self.used += len(populations)
            taken.extend(populations)

        if world.options["engine"] == TILES.name:
            for _ in self._slices(world, min(generations, self.left), take):
                self._require(0)
        else:  # the others would take two snapshots to count each generation's births
            for _ in range(min(generations, self.left)):
                take(np.array([[self.look_ahead(world, 1).population]], object))
                self._require(0)
        return taken

    def look_ahead(
        self, world: Simulation, generations: int, take: Callable[[Counts], None] | None = None
    ) -> Simulation:
        """Step a world for a proof, which costs only time."""
        for _ in self._slices(world, generations, take):
            pass
        return world

    def check_time(self) -> None:
        try:
            self._deadline.check()
        except OutOfTime:
            raise OutOfBudget(self.used, "timeout") from None

    def _slices(
        self, world: Simulation, generations: int, take: Callable[[Counts], None] | None = None
    ) -> Iterator[int]:
        goal = world.generation + generations
        while (now := world.generation) < goal:
            self.check_time()
            yield world.step(goal - now, 0.1, take).generation - now

    def _note(self, populations: list[int], delay: int = 0) -> None:
        self.times += range(self.used + delay, self.used + delay + len(populations))
        self.populations += populations
        self._cells += sum(populations)

    def _require(self, generations: int) -> None:
        if generations > self.left:
            raise OutOfBudget(self.used, "generations")
        if self._cells > _MOST_CELLS and self.used > 64:
            raise OutOfBudget(self.used, "cells")


def _document(source: Source, rule: str | Rule | None) -> Document:
    """Idle markings are left out, or their trails would keep a ship from ever repeating."""
    if isinstance(source, Pattern) or are_positions(source):
        document = document_of_pattern(as_pattern(source), rule)
    elif isinstance(source, World):
        document = with_settings(simulation_of(source).document(), rule, None, None)
    elif isinstance(source, str | os.PathLike):
        warn_of(found := document_of(source, rule), stacklevel=5)
        document = refitted(found, with_settings(found, rule, None, None))
    else:
        raise LifeError(f"expected a Pattern, a World, a name or a text, not {quoted(source)}")
    return with_true_cells(unmarked(document))


def private_world(source: Source, rule: str | Rule | None) -> Simulation:
    """A world that an analysis may step, with the cells of its argument."""
    memory = simulation_of(source).options["memory"] if isinstance(source, World) else None
    return Simulation(_document(source, rule), memory=memory)
