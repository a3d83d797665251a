"""Makes an animation by running a copy of a world and recording its generations."""

from conwaylab.core.errors import LifeError
from conwaylab.core.pattern import Pattern
from conwaylab.core.validation.numbers import as_integer
from conwaylab.files.access import file_name, require_writable
from conwaylab.render.recorder import AnimationRecorder, require_frame_count
from conwaylab.system.files import StrPath
from conwaylab.world.world import World, simulation_of


def animate(
    source: World | Pattern,
    path: StrPath,
    generations: int,
    *,
    every: int = 1,
    cell_size: int | None = None,
    fps: float = 10,
) -> None:
    """Write a looping GIF, or an `.mp4`, of the next `generations`. `source` is not changed.

    The frames show the starting generation, each `every`th generation after it, and the last one.
    They share one viewport, which is large enough for all of them. `cell_size` is in pixels, and
    `fps` is frames a second.
    """
    require_writable(path)
    name = file_name(path).lower()
    if name.endswith((".png", ".apng", ".svg", ".webm", ".webp")):
        raise LifeError(f"for an animation, use .gif or .mp4 instead of .{name.rpartition('.')[2]}")
    recorder = AnimationRecorder(cell_size, fps, format="mp4" if name.endswith(".mp4") else "gif")
    _record(source, generations, every, recorder)
    recorder.save(path)


def _record(source: object, generations: int, every: int, recorder: AnimationRecorder) -> None:
    """Run a copy of `source`, and add its frames to `recorder`."""
    if not isinstance(source, World | Pattern):
        raise LifeError(f"expected a World or a Pattern, not {type(source).__name__}")
    generations = as_integer(generations, "generations", 0)
    every = as_integer(every, "every", 1)
    step_count = (generations + every - 1) // every
    require_frame_count(1 + step_count)
    world = simulation_of(source.copy() if isinstance(source, World) else World(source))
    recorder.add(world)
    for done in range(0, generations, every):
        recorder.add(world.step(min(every, generations - done)))
