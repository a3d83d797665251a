"""Finding the generations that make up exactly one period of what a Camera shows.

If the whole pattern repeats, its Motion has the answer. A window onto a gun is different, and so is
a ship that leaves a trail of markings. Such a view may seem to repeat only because nothing has
reached it yet. So a copy of the world is first run until whatever will pass through the view has
had time to. The frames that repeat from then on are the *cycle*. The loop starts at an earlier
generation that shows the same cycle and then its first frame again, so it cannot have a seam.
"""

import math
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from conwaylab.cli.filming.camera import Camera
from conwaylab.cli.filming.motion import Motion
from conwaylab.core.cycles import least_period
from conwaylab.core.errors import LifeError
from conwaylab.core.operations.patterns import shift_by
from conwaylab.core.pattern import Pattern
from conwaylab.engines.registry import AUTO
from conwaylab.render.painter import Offset
from conwaylab.render.recorder import MAX_FRAMES
from conwaylab.world.simulation import Simulation

_SETTLING_PERIODS = 4  # The markings under an oscillator are periodic after this many periods.
_MAX_TORUS_DISTANCE = 4096  # A ship gets at most this many cells in which to mark all of a torus.


class _Frame(NamedTuple):
    """A _Frame has the cells in view, as the camera sees them, and how far it is between cells."""

    cells: Pattern
    scroll: Offset


def require_loop_fits(period: int, every: int) -> None:
    """Raise a LifeError unless one period is a whole number of frames, and within their limit."""
    if period % every:
        raise LifeError(f"with --loop, --every must divide the period, which is {period}")
    if period // every > MAX_FRAMES:
        raise LifeError(
            f"a loop of period {period:,} would have {period // every:,} frames, and the limit is "
            f"{MAX_FRAMES:,}: give an --every that divides the period, or --track for a ship"
        )


def first_frame_from(generation: int, earliest: int, every: int) -> int:
    """Return the first of `earliest`, `earliest + every` and so on that is `generation` or more."""
    return max(earliest, generation + (earliest - generation) % every)


def find_loop(
    world: Simulation, camera: Camera, motion: Motion, earliest: int, every: int
) -> range:
    """Return the generations of a loop's frames, which are `every` apart. `world` is not changed.

    The range spans one period, and starts at `earliest` if the view repeats from there. The
    motion's period must have passed `require_loop_fits`.
    """
    settled = first_frame_from(motion.generation, earliest, every)
    is_plain = not world.rule.has_markings and world.phases == 1
    if motion.is_whole and is_plain and not camera.window:
        return range(settled, settled + motion.period, every)

    steady = _copy_at(world, motion.generation)
    if world.rule.has_markings or not motion.is_whole:
        steady.step(_time_to_steady_view(steady, camera, motion))
    steady_at = first_frame_from(steady.generation, earliest, every)
    steady.step(steady_at - steady.generation)
    cycle = _find_cycle(_frames(steady, camera, every), motion.period // every)
    if not any(frame.cells for frame in cycle):
        raise LifeError("--loop has nothing to show: no cells stay in the window")

    period = len(cycle) * every
    ahead = _copy_at(world, world.generation)
    for start in _possible_starts(earliest, settled, steady_at, period):
        ahead.step(start - ahead.generation)
        phase = (start - steady_at) // every
        expected = (cycle[(phase + index) % len(cycle)] for index in range(len(cycle) + 1))
        frames = _frames(ahead.copy(), camera, every)
        if all(ours == theirs for ours, theirs in zip(expected, frames, strict=False)):
            return range(start, start + period, every)
    return range(steady_at, steady_at + period, every)


def _copy_at(world: Simulation, generation: int) -> Simulation:
    """Return a copy of the world at a later generation, stepped by the fastest engine."""
    copy = Simulation(world.document(), AUTO, world.options["threads"], world.options["memory"])
    return copy.step(generation - copy.generation)


def _time_to_steady_view(settled: Simulation, camera: Camera, motion: Motion) -> int:
    """Return how long it takes for anything in a settled world to reach the view and cross it."""
    area = settled.extent
    if window := camera.aim(settled.document()).window:
        area = area.union(window)
    distance = max(area.width, area.height)
    if settled.board and settled.board.edges == "torus":
        distance = max(distance, min(area.width * area.height, _MAX_TORUS_DISTANCE))
    periods = -(-distance * motion.passing_time // motion.period) + _SETTLING_PERIODS
    return periods * motion.period


def _frames(world: Simulation, camera: Camera, every: int) -> Iterator[_Frame]:
    """Step the world for ever, and yield the frame of its present and each `every`th generation."""
    while True:
        shot = camera.aim(world.document())
        cells, (dx, dy) = shot.document.pattern, shot.whole_offset
        scroll = shot.offset[0] - dx, shot.offset[1] - dy
        if shot.window:  # A window that lies between cells shows part of one more column or row.
            cells = cells.crop(shot.window.union(shot.window.shift(*map(math.ceil, scroll))))
        yield _Frame(shift_by(cells, -dx, -dy), scroll)
        world.step(every)


def _find_cycle(frames: Iterator[_Frame], likely_length: int) -> list[_Frame]:
    """Return the frames that repeat from the first on. Multiples of `likely_length` are tried."""
    seen: list[_Frame] = []
    for length in range(likely_length, MAX_FRAMES + 1, likely_length):
        seen.extend(islice(frames, 2 * likely_length))
        if seen[:length] == seen[length:]:
            return seen[: least_period(length, 1, lambda trial: seen[trial:] == seen[:-trial])]
    raise LifeError(f"--loop found no period: the view does not repeat in {MAX_FRAMES:,} frames")


def _possible_starts(earliest: int, settled: int, steady_at: int, period: int) -> Iterator[int]:
    """Yield `earliest`, and then generations from `settled` to `steady_at` at doubling gaps."""
    yield earliest
    start, gap = settled, period
    while start < steady_at:
        yield start
        start, gap = start + gap, 2 * gap
