"""Stepper, which drives an engine and keeps track of where the current cells are.

An engine is stepped in *slices* of about a tenth of a second. Ctrl-C and forks are held back during
a slice, so they only ever see a whole generation.
"""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from conwaylab.compiler.clock import stepping_clock
from conwaylab.core.bitmap import Rect, States
from conwaylab.core.errors import DoesNotFit, GrewTooLarge, RunError
from conwaylab.core.operations.patterns import live_population, state_raster, states_at
from conwaylab.core.pattern import Pattern
from conwaylab.engines import optional_methods
from conwaylab.engines.auto import AutoEngine
from conwaylab.engines.emulated_b0 import EmulatedB0Engine
from conwaylab.engines.optional_methods import Cell, Counts
from conwaylab.engines.protocol import Engine, EngineSetup
from conwaylab.engines.registry import AUTO, candidates
from conwaylab.system.forks import defer_forks
from conwaylab.system.interrupts import defer_interrupts

_SLICE_SECONDS = 0.1
_MIN_SLICE_SECONDS = 0.001

OnCounts = Callable[[Counts], None]  # It receives the counts of each batch of new generations.


class Stepper:
    """A Stepper holds a world's cells and generation. It is not safe to share between threads.

    The current cells are in `_pattern` unless that is None, and in the engine if `_is_loaded`. At
    least one of those always holds, and the cells are copied across only when they are needed. No
    engine is made until the first step.
    """

    def __init__(self, pattern: Pattern, generation: int, setup: EngineSetup, engine: str) -> None:
        self.setup = setup
        self.requested_engine = engine  # This is an engine's name, or AUTO.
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

    def require_room(self) -> None:
        """Raise DoesNotFit if no engine would have the memory to step the board."""
        if not (board := self.setup.board) or self._is_loaded:
            return
        for kind in self._kinds:
            try:
                kind.require_room(self.setup, self.bounds())
                return
            except DoesNotFit as error:
                if kind is self._kinds[-1]:
                    error.add_context(f"cannot step a {board.describe()}")
                    raise

    def replace(self, pattern: Pattern, generation: int) -> None:
        """Replace the cells and the generation. The engine will load them at the next step."""
        with defer_interrupts():
            self._pattern = pattern
            self.generation = generation
            self._is_loaded = False

    def set_states(self, states: Mapping[Cell, int]) -> bool:
        """Edit the cells inside the engine if it has them and can, and return whether it did."""
        if not self._is_loaded:
            return False
        # The pattern is dropped first, so that an interrupted edit cannot leave it out of date.
        pattern, self._pattern = self._pattern, None
        is_done = optional_methods.set_states(self._current_engine(), states)
        if not is_done:
            self._pattern = pattern
        return is_done

    def step(
        self, generations: int, timeout: float | None, on_counts: OnCounts | None = None
    ) -> None:
        """Advance the cells. See `Simulation.step` for the arguments."""
        goal = self.generation + generations
        stop_time = time.perf_counter() + (float("inf") if timeout is None else timeout)
        try:
            with defer_forks():
                engine = self._load_engine()
            while self.generation < goal:
                seconds_left = max(stop_time - time.perf_counter(), _MIN_SLICE_SECONDS)
                seconds = min(seconds_left, _SLICE_SECONDS)
                with defer_forks(), defer_interrupts():
                    start = stepping_clock()
                    remaining = goal - self.generation
                    if on_counts:
                        rule = self.setup.rule
                        counts = optional_methods.advance_counting(engine, rule, remaining, seconds)
                        done = len(counts)
                        on_counts(counts)
                    else:
                        done = engine.advance(remaining, seconds)
                    if done:
                        self._pattern = None
                        self.generation += done
                    self.seconds += stepping_clock() - start
                if time.perf_counter() >= stop_time:
                    break
        except DoesNotFit as error:
            # If the engine could not even load the cells, that is bad input and not a failed run.
            raise (GrewTooLarge(str(error)) if self._is_loaded else error) from None
        except MemoryError:
            raise RunError(f"out of memory at generation {self.generation}") from None

    def _make_engine(self, setup: EngineSetup) -> Engine:
        if setup.board and setup.board.emulates_b0 and setup.rule.fills_space:
            rule = setup.rule.complemented
            return EmulatedB0Engine(self._make_engine(replace(setup, rule=rule)), rule, setup.board)
        if self.requested_engine == AUTO:
            return AutoEngine(setup, self._kinds)
        return self._kinds[0].make(setup)

    def _load_engine(self) -> Engine:
        """Return the engine, after making it and loading the cells if that is not done already."""
        if not self._engine:
            self._engine = self._make_engine(self.setup)
        if not self._is_loaded:
            pattern = self.pattern()
            try:
                self._engine.load(pattern, self.generation)
            except BaseException:
                self._engine = None  # The engine may be half loaded, but the Pattern is intact.
                raise
            self._is_loaded = True
        return self._engine

    def _current_engine(self) -> Engine:
        assert self._engine, "cells that are not in a Pattern are in the engine"
        return self._engine

    def pattern(self) -> Pattern:
        """Return the current cells, taking a snapshot from the engine if necessary."""
        if self._pattern is None:
            self._pattern = self._current_engine().snapshot()
        return self._pattern

    def raster(self, view: Rect, zoom: int) -> States:
        if self._pattern is None and view.width and view.height:
            return self._current_engine().raster(view, zoom)
        return (self._pattern or Pattern()).raster(view, zoom)

    def state_raster(self, view: Rect, zoom: int) -> States:
        rule = self.setup.rule
        if rule.states == 2 or not (zoom and view.width and view.height):
            return self.raster(view, zoom)
        if self._pattern is None:
            return optional_methods.state_raster(self._current_engine(), view, zoom, rule)
        return state_raster(self._pattern, view, zoom, rule)

    def states_at(self, cells: Sequence[Cell]) -> list[int]:
        if self._pattern is None:
            return optional_methods.states_at(self._current_engine(), cells)
        return states_at(self._pattern, cells)

    def population(self) -> int:
        # An engine would count marked dead cells too, so it is not asked if there can be any.
        if self._pattern is None and not self.setup.rule.has_markings:
            return self._current_engine().population()
        return live_population(self.pattern(), self.setup.rule)

    def bounds(self) -> Rect | None:
        return self._current_engine().bounds() if self._pattern is None else self._pattern.bounds
