"""The layer of `Player` that moves a world through time: playing, stepping and going back.

Every move sets a `goal` generation, and `tick` then works towards it for a few milliseconds at a
time, so that the front end stays responsive. Playing sets a new goal whenever a step is due. To go
back, the player loads an earlier keyframe, which is a stored generation on the timeline, and steps
forward from there. That *replay* is done in a second simulation, so the world stays as it is until
the goal is reached.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import NamedTuple

from conwaylab.compiler.native.loader import NotBuilt, load_native_module, without_building
from conwaylab.core.errors import LifeError
from conwaylab.core.validation.numbers import as_integer
from conwaylab.formats.prose.viewer_script import MAX_GPS
from conwaylab.player.history.graph_filler import GraphFiller
from conwaylab.player.history.timeline import Keyframe, Timeline
from conwaylab.player.lifeviewer.active_script import ActiveScript
from conwaylab.player.viewing import Viewing
from conwaylab.system.workers import run_in_background
from conwaylab.world.simulation import Simulation
from conwaylab.world.world import World

Clock = Callable[[], float]  # A clock returns the time in seconds.

TICK_SECONDS = 0.012
_COMPILE_POLL_SECONDS = 0.05
# A keyframe is added after this much stepping, which is therefore the wait for a step back.
_KEYFRAME_INTERVAL_SECONDS = 0.25
_MIN_STEPPING_RATIO = 20  # Stepping gets at least this many times the time that keyframes take.
_MAX_CATCH_UP_INTERVAL = 1 / 50  # At slower speeds, a late step does not bring the next forward.


class Speed(NamedTuple):
    """A Speed is `stride` generations every `interval` seconds. A stride of 0 doubles each time."""

    label: str
    interval: float
    stride: int

    def rank(self) -> tuple[float, float]:
        """Return a key that sorts speeds from slowest to fastest."""
        return self.stride or math.inf, -self.interval


# The + and - keys move through these, which are in order from slowest to fastest.
SPEEDS = (
    *(Speed(f"{rate} gen/s", 1 / rate, 1) for rate in (1, 2, 5, 10, 20, 30, 60)),
    *(Speed(f"{1 << n:,} gen/frame", 1 / 60, 1 << n) for n in (1, 2, 3, 4, 6, 8, 10, 13, 16, 20)),
    Speed("exponential", 1 / 10, 0),
)


class Playback(Viewing):
    """This class is the part of `Player` that deals with time."""

    def __init__(self, world: World, clock: Clock, memory: int) -> None:
        super().__init__(world)
        self.is_playing = False
        self.may_autostart = True  # A front end clears this to ignore a script's AUTOSTART.
        self.speed = 4  # This is the index of 20 gen/s in `SPEEDS`.
        # A delay, in seconds for each generation, overrides `speed` until that is next changed.
        self.delay: float | None = None
        self.goal: int | None = None
        self.revision = 0
        self.timeline = Timeline.starting_at(self.simulation.document(), memory)
        self.simulation.take_journal()  # This starts the record of changes that programs make.
        # This differs from the world's generation if a program has stepped the world since.
        self._known_generation = world.generation
        self._graph_filler = GraphFiller()
        self._clock = clock
        self._next_step_time = 0.0
        self._compilation: Future[object] | None = None
        self._replay: Simulation | None = None
        self._exponential_stride = 1
        self._seconds_since_keyframe = 0.0  # Only time that was spent stepping counts.
        self._keyframe_cost_seconds = 0.0
        self._start_script(ActiveScript.of(self.timeline.document(self.timeline.origin)))

    @property
    def current_speed(self) -> Speed:
        """Return the speed in use, which is `delay`, or else the script's, or else `speed`."""
        if self.delay is not None:
            return Speed(f"{self.delay:g} s/gen", self.delay, 1)
        gps, step = self.script.commands.gps, self.script.commands.step
        if step and step > 1:
            return Speed(f"{step} gen/frame", 1 / MAX_GPS, step)
        if gps or step:
            rate = gps or MAX_GPS
            return Speed(f"{rate} gen/s", 1 / rate, 1)
        return SPEEDS[self.speed]

    @property
    def speed_level(self) -> int:
        """Return the index of the first of `SPEEDS` that is no slower than the speed in use."""
        return bisect_left(SPEEDS, self.current_speed.rank(), key=Speed.rank)

    @property
    def is_running(self) -> bool:
        """Return whether the player is playing, or is on its way to a goal."""
        return self.is_playing or self.goal is not None

    @property
    def is_rewinding(self) -> bool:
        """Return whether the player is on its way to an earlier generation."""
        return self.goal is not None and self.goal < self.world.generation

    @property
    def is_compiling(self) -> bool:
        """Return whether stepping is waiting for an engine to be compiled for its first use."""
        return self._compilation is not None and self.goal is not None

    def play(self) -> None:
        self.is_playing = True
        self._next_step_time = self._clock()
        self._exponential_stride = 1

    def autostart(self) -> None:
        """Play if the script says AUTOSTART, after showing this generation for one step's time."""
        if self.may_autostart and self.script.commands.autostart:
            self.play()
            self._next_step_time += self.current_speed.interval

    def pause(self) -> None:
        """Stop playing, and abandon any goal."""
        self.is_playing = False
        self.goal = self._replay = None

    def toggle(self) -> None:
        if self.is_running:
            self.pause()
        else:
            self.play()

    def set_speed(self, level: int) -> None:
        """Choose one of `SPEEDS` by its index, in place of any fixed delay or script's speed."""
        self.speed = min(max(level, 0), len(SPEEDS) - 1)
        self.delay = None
        self.script.drop_speed()
        if self.is_playing and not self.is_rewinding:
            self.goal = None
            self._exponential_stride = 1
            latest = self._clock() + SPEEDS[self.speed].interval
            self._next_step_time = min(self._next_step_time, latest)

    def faster(self) -> None:
        """Choose the next speed above the current speed or fixed delay."""
        self.set_speed(bisect_right(SPEEDS, self.current_speed.rank(), key=Speed.rank))

    def slower(self) -> None:
        """Choose the next speed below the current speed or fixed delay."""
        self.set_speed(self.speed_level - 1)

    def step(self, generations: int = 1) -> None:
        """Pause and go forward. Whatever does not fit in one tick is left for `tick`."""
        self.go_to(self._destination() + generations)

    def step_back(self, generations: int = 1) -> None:
        """Pause and go back, but no further than the start of the timeline."""
        self.go_to(max(self._destination() - generations, self.timeline.start))

    def _destination(self) -> int:
        """Return the generation to count a step from, which is the goal of an unfinished jump."""
        return self.world.generation if self.is_playing or self.goal is None else self.goal

    def go_to(self, generation: int) -> None:
        """Pause and go to an earlier or later generation. Later ticks finish a long jump."""
        if as_integer(generation, "the generation", 0) < self.timeline.start:
            raise LifeError(f"the history goes back only to generation {self.timeline.start}")
        self.is_playing = False
        self.goal = generation
        self.tick()

    def seconds_until_tick(self) -> float | None:
        """Return how long it is until `tick` has work to do, or None while paused."""
        if self.goal is not None:
            return _COMPILE_POLL_SECONDS if self._compilation else 0.0
        return max(self._next_step_time - self._clock(), 0.0) if self.is_playing else None

    def tick(self, seconds: float = TICK_SECONDS) -> bool:
        """If a step is due, work on it for up to about `seconds`. Return whether to redraw."""
        if self.goal is None:
            if not self.is_playing or self._clock() < self._next_step_time:
                return False
            self.goal = self._obey_stop_and_loop(self.world.generation + self._schedule_step())
        self.goal = max(self.goal, self.timeline.start)
        before = self.revision, self.is_compiling
        try:
            self._step_towards(self.goal, seconds)
        except LifeError:
            self.pause()
            raise
        if self.world.generation == self.goal:
            self.goal = self._replay = None
        return (self.revision, self.is_compiling) != before

    def _schedule_step(self) -> int:
        """Set the time of the next step, and return the number of generations in this one."""
        _, interval, stride = self.current_speed
        # Counting from when this step was due keeps the rate steady. A long stall is not made up.
        self._next_step_time = max(self._next_step_time + interval, self._clock() - interval)
        if self._next_step_time <= self._clock() and interval > _MAX_CATCH_UP_INTERVAL:
            self._next_step_time = self._clock() + interval
        if not stride:
            stride = self._exponential_stride
            self._exponential_stride *= 2
        return stride

    def _obey_stop_and_loop(self, goal: int) -> int:
        """Return the generation to play to in place of `goal`. At a STOP, also end the playing.

        Looping only goes back along the timeline, so it discards nothing and is not an undo step.
        """
        generation, script = self.world.generation, self.script
        stop = script.stop_within(generation, goal)
        last_passed = goal if stop is None else stop - 1
        if script.loops_within(generation, last_passed) and not self.timeline.is_edited:
            self._exponential_stride = 1
            return script.start
        if stop is None:
            return goal
        self.is_playing = False
        return stop

    def _step_towards(self, goal: int, seconds: float) -> None:
        """Step for up to about `seconds`, starting from a keyframe if that is the way to `goal`.

        An engine that needs compiling is compiled on another thread, and nothing moves until then.
        """
        if compilation := self._compilation:
            if not compilation.done():
                return
            self._compilation = None
            compilation.result()  # This raises the compiler's error, if there was one.
        simulation = self._simulation_to_step(goal)
        first_generation = simulation.generation
        start = self._clock()
        try:
            with without_building():
                simulation.step(goal - first_generation, seconds)
        except NotBuilt as missing:
            self._compilation = run_in_background(partial(load_native_module, missing.module))
        finally:
            self._seconds_since_keyframe += self._clock() - start
            if self._replay and self._replay.generation == goal:
                self.simulation.swap_cells(self._replay)
            if self.world.generation != self._known_generation:
                self._after_change()
        min_stepping_seconds = _MIN_STEPPING_RATIO * self._keyframe_cost_seconds
        if self._seconds_since_keyframe > max(_KEYFRAME_INTERVAL_SECONDS, min_stepping_seconds):
            self.add_keyframe()

    def _simulation_to_step(self, goal: int) -> Simulation:
        """Return the world's simulation or a replay, in a state that steps to `goal`."""
        keyframe = self.timeline.latest_keyframe(goal)
        if not keyframe.generation < goal < self.world.generation:
            self._replay = None
        elif not self._replay:
            self._replay = self.simulation.copy()
            self._replay.swap_cells(self.simulation)  # The replay needs the engine and its caches.
        simulation = self._replay or self.simulation
        if not keyframe.generation <= simulation.generation <= goal:
            simulation.set_cells(keyframe.pattern, keyframe.generation)
            self._seconds_since_keyframe = 0.0
            if not self._replay:
                self._after_change()
        return simulation

    def add_keyframe(self) -> None:
        """Cache the cells that stepping has reached on the timeline."""
        start = self._clock()
        if replay := self._replay:
            keyframe = Keyframe(replay.generation, replay.pattern, is_edit=False)
        else:
            keyframe = self._current_keyframe()
        self.timeline = self.timeline.with_keyframe(keyframe)
        self._seconds_since_keyframe = 0.0
        self._keyframe_cost_seconds = self._clock() - start

    def _current_keyframe(self) -> Keyframe:
        """Return the current cells as a keyframe, which is the timeline's own if it has one."""
        keyframe = self.timeline.latest_keyframe(self._known_generation)
        if keyframe.generation == self._known_generation:
            return keyframe
        return Keyframe(self._known_generation, self.simulation.pattern, is_edit=False)

    def _after_change(self) -> None:
        """Update the player's records after it has changed the cells or the generation."""
        self.simulation.take_journal()  # The player's own changes must not pass for a program's.
        self._replay = None
        self.revision += 1
        self._known_generation = self.world.generation
        self.timeline = self.timeline.with_sample(self._known_generation, self.world.population)
        self._update_view()

    @property
    def can_fill_graph(self) -> bool:
        return not self.is_running and self._graph_filler.has_work(self.timeline)

    def fill_graph(self, seconds: float = TICK_SECONDS) -> bool:
        """Spend idle time on the gaps in the population graph. Return whether the graph changed."""
        before = self.timeline
        if self.can_fill_graph:
            self.timeline = self._graph_filler.fill(before, seconds)
        return self.timeline is not before
