"""A world's cells and generation, wherever they are at the moment."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from conwaylab.compiler.clock import stepping_clock
from conwaylab.core.bitmap import Rect, States
from conwaylab.core.errors import DoesNotFit, GrewTooLarge, RunError
from conwaylab.core.operations.patterns import live_population, states_at
from conwaylab.core.pattern import Pattern
from conwaylab.engines import optional_methods
from conwaylab.engines.auto import AutoEngine
from conwaylab.engines.emulated_b0 import EmulatedB0Engine
from conwaylab.engines.optional_methods import Cell, Counts
from conwaylab.engines.protocol import Engine, EngineSetup
from conwaylab.engines.registry import AUTO, candidates
from conwaylab.system.forks import defer_forks
from conwaylab.system.interrupts import defer_interrupts

_SLICE_SECONDS = 0.1  # Ctrl-C, or a fork, waits for at most one slice


class Stepper:
    """The cells are in a Pattern, in the engine, or in both. No engine is made until a step."""

    def __init__(self, pattern: Pattern, generation: int, setup: EngineSetup, engine: str) -> None:
        self.setup, self.choice = setup, engine
        self._kinds = candidates(engine, setup)
        self.generation = generation
        self.seconds = 0.0
        self._pattern: Pattern | None = pattern
        self._engine: Engine | None = None
        self._is_loaded = False

    @property
    def engine_name(self) -> str:
        engine = self._engine.inner if isinstance(self._engine, EmulatedB0Engine) else self._engine
        return (engine.kind if isinstance(engine, AutoEngine) else self._kinds[0]).name

    def replace(self, pattern: Pattern, generation: int) -> None:
        with defer_interrupts():
            self._pattern, self.generation, self._is_loaded = pattern, generation, False

    def set_states(self, states: Mapping[Cell, int]) -> bool:
        """Edit the cells in the engine, if it has them and can.

        See `optional_methods.set_states`.
        """
        if not self._is_loaded:
            return False
        pattern, self._pattern = self._pattern, None
        if not (is_done := optional_methods.set_states(self._holder(), states)):
            self._pattern = pattern
        return is_done

    def step(
        self,
        generations: int,
        timeout: float | None,
        take_counts: Callable[[Counts], None] | None = None,
    ) -> None:
        goal = self.generation + generations
        deadline = time.perf_counter() + (float("inf") if timeout is None else timeout)
        try:
            with defer_forks():
                engine = self._loaded_engine()
            while self.generation < goal:
                seconds = min(max(deadline - time.perf_counter(), 0.001), _SLICE_SECONDS)
                with defer_forks(), defer_interrupts():
                    start = stepping_clock()
                    if take_counts:
                        rule, left = self.setup.rule, goal - self.generation
                        counts = optional_methods.advance_counting(engine, rule, left, seconds)
                        done = len(counts)
                        take_counts(counts)
                    else:
                        done = engine.advance(goal - self.generation, seconds)
                    if done:
                        self.generation, self._pattern = self.generation + done, None
                    self.seconds += stepping_clock() - start
                if time.perf_counter() >= deadline:
                    break
        except DoesNotFit as error:
            # Cells that an engine could not even take are bad input, and no failure of the run.
            raise GrewTooLarge(str(error)) if self._is_loaded else error from None
        except MemoryError:
            raise RunError(f"out of memory at generation {self.generation}") from None

    def _new_engine(self, setup: EngineSetup) -> Engine:
        if setup.board and setup.board.emulates_b0 and setup.rule.fills_space:
            rule = setup.rule.complemented
            return EmulatedB0Engine(self._new_engine(replace(setup, rule=rule)), rule, setup.board)
        return AutoEngine(setup, self._kinds) if self.choice == AUTO else self._kinds[0].make(setup)

    def _loaded_engine(self) -> Engine:
        if not self._engine:
            self._engine = self._new_engine(self.setup)
        if not self._is_loaded:
            pattern = self.pattern()
            try:
                self._engine.load(pattern, self.generation)
            except BaseException:
                self._engine = None  # it may be half loaded, and the Pattern is still whole
                raise
            self._is_loaded = True
        return self._engine

    def _holder(self) -> Engine:
        assert self._engine, "cells that are not in a Pattern are in the engine"
        return self._engine

    def pattern(self) -> Pattern:
        if self._pattern is None:
            self._pattern = self._holder().snapshot()
        return self._pattern

    def raster(self, view: Rect, zoom: int) -> States:
        if self._pattern is None and view.width and view.height:
            return self._holder().raster(view, zoom)
        return (self._pattern or Pattern()).raster(view, zoom)

    def states_at(self, cells: Sequence[Cell]) -> list[int]:
        if self._pattern is None:
            return optional_methods.states_at(self._holder(), cells)
        return states_at(self._pattern, cells)

    def population(self) -> int:
        """An engine would count markings too, so under those the cells are counted here."""
        if self._pattern is None and not self.setup.rule.has_markings:
            return self._holder().population()
        return live_population(self.pattern(), self.setup.rule)

    def bounds(self) -> Rect | None:
        return self._holder().bounds() if self._pattern is None else self._pattern.bounds
