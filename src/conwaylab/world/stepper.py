"""Stepper, which drives an engine and keeps track of where the current cells are.

An engine is stepped in *slices* of about a tenth of a second. Ctrl-C and forks are held back during
a slice, so they only ever see a whole generation.
"""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from conwaylab.compiler.clock import stepping_clock
from conwaylab.core.bitmap import Rect, States
from conwaylab.core.errors import DoesNotFit, GrewTooLarge, RunError
from conwaylab.core.operations.patterns import live_population, state_raster, states_at
from conwaylab.core.pattern import Pattern
from conwaylab.engines import optional_methods
from conwaylab.engines.auto import AutoEngine
from conwaylab.engines.emulated_b0 import EmulatedB0Engine
from conwaylab.engines.optional_methods import NO_COUNTS, Cell, Counts
from conwaylab.engines.protocol import BoardStepper, Engine, EngineSetup
from conwaylab.engines.registry import AUTO, board_stepper, candidates
from conwaylab.system.forks import defer_forks
from conwaylab.system.interrupts import defer_interrupts
from conwaylab.world import array_cells
from conwaylab.world.array_cells import ArrayCells, ArrayStep

_SLICE_SECONDS = 0.1
_MIN_SLICE_SECONDS = 0.001

OnCounts = Callable[[Counts], None]  # It receives the counts of each batch of new generations.


class Stepper:
    """A Stepper holds a world's cells and generation. It is not safe to share between threads.

    The current cells are in `_pattern` unless that is None, in `_array` likewise, and in the engine
    if `_is_loaded`. They are always in at least one, and never in both of the last two. They are
    copied across only when they are needed. No engine is made until a step needs one.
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
        self._array: ArrayCells | None = None
        is_on_cpu = engine == AUTO and not any(kind.device for kind in self._kinds)
        self._suits_array = is_on_cpu and array_cells.suits_array(setup)
        self._is_read = False  # whether all of the cells have been read since the last step
        self._short_steps: dict[tuple[int, bool], ArrayStep | None] = {}

    @property
    def engine_name(self) -> str:
        if self._array:
            return self._kinds[0].name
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
        # Ctrl-C cannot come between these assignments, since they call no function.
        self._pattern, self._array = pattern, None
        self.generation = generation
        self._is_loaded = False

    def set_states(self, states: Mapping[Cell, int]) -> bool:
        """Edit the cells inside the array or the engine, and return whether that was possible."""
        if not self._is_loaded and not self._array:
            return False
        # The pattern is dropped first, so that an interrupted edit cannot leave it out of date.
        pattern, self._pattern = self._pattern, None
        if self._array:
            is_done = self._array.set_states(states)
        else:
            is_done = optional_methods.set_states(self._current_engine(), states)
        if not is_done:
            self._pattern = pattern
        return is_done

    def step(
        self, generations: int, timeout: float | None, on_counts: OnCounts | None = None
    ) -> None:
        """Advance the cells. See `Simulation.step` for the arguments."""
        goal = self.generation + generations
        if self._suits_array and generations:
            with defer_forks():  # Even the planning may import a module.
                self._step_without_engine(goal, on_counts)
            if self.generation == goal:
                return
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
                        self._is_read = False
                        self.generation += done
                    self.seconds += stepping_clock() - start
                if time.perf_counter() >= stop_time:
                    break
        except DoesNotFit as error:
            # If the engine could not even load the cells, that is bad input and not a failed run.
            raise (GrewTooLarge(str(error)) if self._is_loaded else error) from None
        except MemoryError:
            raise RunError(f"out of memory at generation {self.generation}") from None

    def _step_without_engine(self, goal: int, on_counts: OnCounts | None) -> None:
        """Step the cells as an array towards a generation, for as long as that is quicker."""
        while self.generation < goal:
            if not (plan := self._plan_array_step(goal - self.generation, bool(on_counts))):
                return
            if on_counts:
                with defer_interrupts():  # No generation may go without its counts.
                    self._step_array(plan, on_counts)
            else:
                self._step_array(plan, None)

    def _plan_array_step(self, generations: int, has_counts: bool) -> ArrayStep | None:
        """Return a way to make some of these generations that is quicker than an engine, if any."""
        if self.generation % self.setup.rule.phases:  # An array starts from an even generation.
            return None
        if not has_counts and (self._is_read or not self._is_loaded):
            key = generations, self._is_read
            if key not in self._short_steps:  # A loop asks for the same step again and again.
                self._short_steps = {key: array_cells.plan_short_step(self.setup, *key)}
            if plan := self._short_steps[key]:
                return plan
        if self._engine:
            return None
        return array_cells.plan_uncompiled_step(self.setup, generations, self.bounds, has_counts)

    def _step_array(self, plan: ArrayStep, on_counts: OnCounts | None) -> None:
        area, generations, step = plan
        start = stepping_clock()
        array = self._array
        before = array.boards if array and array.area == area else self.raster(area, 0)[None]
        boards = step(before)
        counts = array_cells.counts_of(boards) if on_counts else NO_COUNTS
        array = ArrayCells(boards[-1].copy() if on_counts else boards, area)
        # Ctrl-C cannot come between these assignments, since they call no function.
        self._array, self._pattern = array, None
        self._is_loaded = self._is_read = False
        self.generation += generations
        if on_counts:
            on_counts(counts)
        self.seconds += stepping_clock() - start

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
            self._is_loaded, self._array = True, None
        return self._engine

    def _current_engine(self) -> Engine:
        assert self._engine, "cells that are not in a Pattern or an array are in the engine"
        return self._engine

    def pattern(self) -> Pattern:
        """Return the current cells, taking a snapshot from the engine if necessary."""
        if self._pattern is None:
            array, planes = self._array, self.setup.rule.planes
            self._pattern = array.pattern(planes) if array else self._current_engine().snapshot()
            self._is_read = True
        return self._pattern

    def _engine_to_read(self) -> Engine | None:
        """Return the engine if it alone has the cells, and otherwise None."""
        return self._current_engine() if self._pattern is None and not self._array else None

    def raster(self, view: Rect, zoom: int) -> States:
        if not zoom and (board := self.setup.board) and view == (0, 0, board.width, board.height):
            self._is_read = True
        if self._array and not zoom:
            return self._array.raster(view)
        if not (view.width and view.height):
            return Pattern().raster(view, zoom)
        return (self._engine_to_read() or self.pattern()).raster(view, zoom)

    def state_raster(self, view: Rect, zoom: int) -> States:
        rule = self.setup.rule
        if rule.states == 2 or not (zoom and view.width and view.height):
            return self.raster(view, zoom)
        if engine := self._engine_to_read():
            return optional_methods.state_raster(engine, view, zoom, rule)
        return state_raster(self.pattern(), view, zoom, rule)

    def states_at(self, cells: Sequence[Cell]) -> list[int]:
        if self._array:
            return self._array.states_at(cells)
        if self._pattern is None:
            return optional_methods.states_at(self._current_engine(), cells)
        return states_at(self._pattern, cells)

    def cell_count(self) -> int:
        if self._pattern is None:
            return (self._array or self._current_engine()).population()
        return self._pattern.population

    def population(self) -> int:
        if self.setup.rule.has_markings:
            return live_population(self.pattern(), self.setup.rule)
        return self.cell_count()

    def bounds(self) -> Rect | None:
        engine = self._engine_to_read()
        return engine.bounds() if engine else self.pattern().bounds


def cpu_stepper(setup: EngineSetup, frames: range) -> BoardStepper:
    """Return an engine's function for stepping arrays, or else one that steps boards singly."""
    return board_stepper(setup, frames) or partial(_step_one_by_one, setup, frames)


def _step_one_by_one(setup: EngineSetup, frames: range, boards: States) -> States:
    """Step each board with an ordinary engine, and return [frame, board, row, column] states."""
    stepper = Stepper(Pattern(), 0, setup, AUTO)
    _, height, width = boards.shape
    result = np.empty((len(frames), *boards.shape), np.uint8)
    for index, board in enumerate(boards):
        stepper.replace(Pattern.from_numpy(board), 0)
        for frame, generation in enumerate(frames):
            stepper.step(generation - stepper.generation, None)
            result[frame, index] = stepper.raster(Rect(0, 0, width, height), 0)
    return result
