"""Moving a world through time: play, speed, step, and going back."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import Any

from conwaylab.compiler.native.loader import NotBuilt, load_native_module, without_building
from conwaylab.core.errors import LifeError
from conwaylab.core.validation.numbers import as_integer
from conwaylab.player.history.graph_filler import GraphFiller
from conwaylab.player.history.timeline import Keyframe, Timeline
from conwaylab.player.speeds import DEFAULT_SPEED, SPEEDS
from conwaylab.player.viewing import Viewing
from conwaylab.system.workers import run_in_background
from conwaylab.world.world import World

TICK_SECONDS = 0.012
_COMPILE_POLL_SECONDS = 0.05
_REPLAY_SECONDS = 0.25  # of stepping between checkpoints, and so of waiting for a step back
_SNAPSHOT_SHARE = 20  # stepping gets at least this many times the time that checkpoints take


class Playback(Viewing):
    """The part of `Player` that deals with time."""

    def __init__(
        self, world: World, clock: Callable[[], float], delay: float | None, memory: int
    ) -> None:
        super().__init__(world)
        self.is_playing = False
        self.speed = DEFAULT_SPEED
        self.delay = delay
        self.goal: int | None = None
        self.revision = 0
        self.timeline = Timeline.starting_at(self.simulation.document(), memory)
        self.simulation.take_journal()
        self._generation = world.generation  # as the player left it, for a program may step too
        self._survey = GraphFiller()
        self._clock = clock
        self._due = 0.0
        self._compiling: Future[Any] | None = None
        self._growing_stride = 1
        self._unsaved_seconds = self._snapshot_seconds = 0.0

    @property
    def speed_label(self) -> str:
        return SPEEDS[self.speed].label if self.delay is None else f"{self.delay:g} s/gen"

    @property
    def is_running(self) -> bool:
        """Playing, or on the way to a generation."""
        return self.is_playing or self.goal is not None

    @property
    def is_compiling(self) -> bool:
        """Whether stepping is held up by an engine that this computer has not used before."""
        return self._compiling is not None and self.goal is not None

    def play(self) -> None:
        self.is_playing, self._due, self._growing_stride = True, self._clock(), 1

    def pause(self) -> None:
        """Stop playing, and give up any jump."""
        self.is_playing, self.goal = False, None

    def toggle(self) -> None:
        if self.is_running:
            self.pause()
        else:
            self.play()

    def set_speed(self, level: int) -> None:
        """Choose one of `SPEEDS` by its index, in place of any fixed delay."""
        self.speed, self.delay = min(max(level, 0), len(SPEEDS) - 1), None
        if self.is_playing:
            self.goal, self._growing_stride = None, 1
            self._due = min(self._due, self._clock() + SPEEDS[self.speed].interval)

    def faster(self) -> None:
        delay = self.delay
        quicker = (n for n, speed in enumerate(SPEEDS) if delay and speed.interval < delay)
        self.set_speed(self.speed + 1 if delay is None else next(quicker, 7))

    def slower(self) -> None:
        delay = self.delay
        slower = [n for n, speed in enumerate(SPEEDS[:7]) if speed.interval > (delay or 0)]
        self.set_speed(self.speed - 1 if delay is None else max(slower, default=0))

    def step(self, generations: int = 1) -> None:
        """Pause and go forward. What does not fit in one tick is left for `tick`."""
        self.go_to(self._destination() + generations)

    def step_back(self, generations: int = 1) -> None:
        self.go_to(max(self._destination() - generations, self.timeline.start))

    def _destination(self) -> int:
        return self.world.generation if self.is_playing or self.goal is None else self.goal

    def go_to(self, generation: int) -> None:
        """Pause and go to a generation, earlier or later. `tick` finishes a long way."""
        if as_integer(generation, "the generation", 0) < self.timeline.start:
            raise LifeError(f"the history goes back only to generation {self.timeline.start}")
        self.is_playing, self.goal = False, generation
        self.tick()

    def wait(self) -> float | None:
        """Seconds until `tick` has work, or None while paused."""
        if self.goal is not None:
            return _COMPILE_POLL_SECONDS if self._compiling else 0.0
        return max(self._due - self._clock(), 0.0) if self.is_playing else None

    def tick(self, budget: float = TICK_SECONDS) -> bool:
        """Step for at most about `budget` seconds, if it is time to. True if there is news."""
        if self.goal is None:
            if not self.is_playing or self._clock() < self._due:
                return False
            self.goal = self.world.generation + self._next_stride()
        self.goal = max(self.goal, self.timeline.start)
        before = self.revision, self.is_compiling
        try:
            self._approach(self.goal, budget)
        except LifeError:
            self.pause()
            raise
        if self.world.generation == self.goal:
            self.goal = None
        return (self.revision, self.is_compiling) != before

    def _next_stride(self) -> int:
        _, interval, stride = SPEEDS[self.speed]
        if self.delay is not None:
            interval, stride = self.delay, 1
        # Counting from when the step was due keeps the rate, and a long hold-up is not made good.
        self._due = max(self._due + interval, self._clock() - interval)
        if self._due <= self._clock() and interval > 1 / 50:
            self._due = self._clock() + interval
        if not stride:
            stride, self._growing_stride = self._growing_stride, 2 * self._growing_stride
        return stride

    def _approach(self, goal: int, budget: float) -> None:
        if compiling := self._compiling:
            if not compiling.done():
                return
            self._compiling = None
            compiling.result()  # raises what went wrong, if anything
        world, point = self.world, self.timeline.latest(goal)
        if goal < world.generation or point.generation > world.generation:
            self.simulation.set_cells(point.pattern, point.generation)
            self._unsaved_seconds = 0.0
            self._moved()
        before, start = world.generation, self._clock()
        try:
            with without_building():
                world.step(goal - before, timeout=budget)
        except NotBuilt as missing:
            self._compiling = run_in_background(partial(load_native_module, missing.module))
        finally:
            self._unsaved_seconds += self._clock() - start
            if world.generation != before:
                self._moved()
        if self._unsaved_seconds > max(_REPLAY_SECONDS, _SNAPSHOT_SHARE * self._snapshot_seconds):
            self.keep_shown()

    def keep_shown(self) -> None:
        """Make a checkpoint here."""
        start = self._clock()
        self.timeline = self.timeline.keeping(self._shown())
        self._unsaved_seconds, self._snapshot_seconds = 0.0, self._clock() - start

    def _shown(self) -> Keyframe:
        point = self.timeline.latest(self._generation)
        if point.generation == self._generation:
            return point
        return Keyframe(self._generation, self.simulation.pattern, is_edit=False)

    def _moved(self) -> None:
        """After any change that the player makes to the cells or the generation."""
        self.simulation.take_journal()
        self.revision, self._generation = self.revision + 1, self.world.generation
        self.timeline = self.timeline.sampled(self._generation, self.world.population)
        self._follow()

    @property
    def can_fill_graph(self) -> bool:
        return not self.is_running and self._survey.has_work(self.timeline)

    def fill_graph(self, budget: float = TICK_SECONDS) -> bool:
        """Spend an idle moment on the graph's gaps. True if it has changed."""
        before = self.timeline
        if self.can_fill_graph:
            self.timeline = self._survey.advance(before, budget)
        return self.timeline is not before
