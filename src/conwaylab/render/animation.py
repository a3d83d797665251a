"""Running a copy of a world for an animation."""

import io

from conwaylab.core.errors import LifeError
from conwaylab.core.files import file_name, require_writable
from conwaylab.core.numbers import whole
from conwaylab.core.pattern import Pattern
from conwaylab.render.painter import Crop
from conwaylab.render.recorder import Recorder, require_frames
from conwaylab.system.files import StrPath
from conwaylab.world.world import World, simulation_of


def gif_bytes(
    world: World,
    generations: int,
    *,
    every: int = 1,
    cell_size: int | None = None,
    fps: float = 10,
    crop: Crop | None = None,
) -> bytes:
    """As `animate`, in memory."""
    gif = io.BytesIO()
    _record(world, generations, every, Recorder(cell_size, fps, crop)).write(gif)
    return gif.getvalue()


def animate(
    source: World | Pattern,
    path: StrPath,
    generations: int,
    *,
    every: int = 1,
    cell_size: int | None = None,
    fps: float = 10,
) -> None:
    """Write a looping GIF, or an `.mp4`, of the next `generations`, leaving `source` as it is.

    The frames are the start, each `every`th generation after it, and the last, in one viewport
    that holds them all. `cell_size` is in pixels, and `fps` is frames a second.
    """
    require_writable(path)
    if (name := file_name(path).lower()).endswith((".png", ".apng", ".svg", ".webm", ".webp")):
        raise LifeError(f"for an animation, use .gif or .mp4 instead of .{name.rpartition('.')[2]}")
    recorder = Recorder(cell_size, fps, format="mp4" if name.endswith(".mp4") else "gif")
    _record(source, generations, every, recorder).save(path)


def _record(source: object, generations: int, every: int, recorder: Recorder) -> Recorder:
    if not isinstance(source, World | Pattern):
        raise LifeError(f"expected a World or a Pattern, not {type(source).__name__}")
    generations, every = whole(generations, "generations", 0), whole(every, "every", 1)
    require_frames(1 + -(-generations // every))
    world = simulation_of(source.copy() if isinstance(source, World) else World(source))
    recorder.add(world)
    for done in range(0, generations, every):
        recorder.add(world.step(min(every, generations - done)))
    return recorder
