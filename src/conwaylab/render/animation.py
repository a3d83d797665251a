"""Animations in a steady viewport.

The viewport is known only after the last frame. So each frame is kept packed, at the zoom that
the frames so far have needed, and is scaled down further on writing if later ones spread wider.
"""

import io
import zlib
from typing import BinaryIO, NamedTuple

import numpy as np

from conwaylab.core import bitmap
from conwaylab.core.bitmap import Rect, States
from conwaylab.core.errors import LifeError, quoted
from conwaylab.core.files import atomic_write, file_name, require_writable
from conwaylab.core.numbers import format_bytes, real, whole
from conwaylab.core.pattern import Pattern
from conwaylab.render.gif import write_gif
from conwaylab.render.painter import Crop, Painter, Sizes, checked_cell_size, choose_painter
from conwaylab.system.files import StrPath
from conwaylab.world.world import World, simulation_of

MOST_FRAMES = 10_000
MOST_BYTES = 512 << 20
SLOWEST_FPS, FASTEST_FPS = 0.01, 50  # browsers slow down anything faster
GIF_SIZES = Sizes(liked=640, largest=1100, limit=8192)


class _Frame(NamedTuple):
    view: Rect
    zoom: int
    packed: bytes

    def states(self, view: Rect, zoom: int) -> States:
        shape = -1, self.view.height, (self.view.width + 7) // 8
        cells = np.frombuffer(zlib.decompress(self.packed), np.uint8).reshape(shape)
        return bitmap.raster(cells, self.view.x, self.view.y, view, zoom - self.zoom)


def require_frames(count: int) -> None:
    """Refuse a planned animation before the run, if it has too many frames."""
    if count > MOST_FRAMES:
        raise LifeError(
            f"the animation would have {count:,} frames, and the limit is {MOST_FRAMES:,}: "
            "run fewer generations, or put more between frames with --every"
        )


class Recorder:
    """Collects one world's generations as frames. `cell_size` is in pixels."""

    def __init__(
        self, cell_size: int | None = None, fps: float = 10, crop: Crop | None = None
    ) -> None:
        if not SLOWEST_FPS <= real(fps) <= FASTEST_FPS:
            raise LifeError(
                f"a GIF plays {SLOWEST_FPS} to {FASTEST_FPS} frames a second, not {quoted(fps)}"
            )
        self._cell_size, self._fps = checked_cell_size(cell_size), float(fps)
        self._crop = crop
        self._frames: list[_Frame] = []
        self._bytes = 0
        self._bounds: Rect | None = None
        self._painter: Painter | None = None

    def __len__(self) -> int:
        return len(self._frames)

    def add(self, world: World) -> None:
        """Take a frame of the world as it is now. A refusal keeps the earlier frames."""
        require_frames(len(self._frames) + 1)
        simulation, bounds = simulation_of(world), self._bounds
        rule, board = simulation.rule, simulation.board
        if not (board and board.is_finite) and (live := world.bounds):
            bounds = bounds.union(live) if bounds else live
        painter = choose_painter(bounds, rule, board, self._cell_size, GIF_SIZES, self._crop)
        cells = bitmap.pack(world.raster(painter.view, painter.zoom))
        packed = zlib.compress(cells.tobytes(), 1)
        if self._bytes + len(packed) > MOST_BYTES:
            raise LifeError(
                f"the animation passes its limit of {format_bytes(MOST_BYTES)} at frame "
                f"{len(self._frames) + 1:,}: run fewer generations, or put more between frames"
            )
        self._frames.append(_Frame(painter.view, painter.zoom, packed))
        self._bytes, self._bounds, self._painter = self._bytes + len(packed), bounds, painter

    def write(self, file: BinaryIO) -> None:
        if not (painter := self._painter):
            raise LifeError("the animation has no frames")
        pictures = (painter.paint(each.states(painter.view, painter.zoom)) for each in self._frames)
        write_gif(file, painter.size, painter.palette, pictures, self._fps)

    def save(self, path: StrPath) -> None:
        with atomic_write(path) as file:
            self.write(file)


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
    """Write a looping GIF of the next `generations`, leaving `source` as it is.

    The frames are the start, each `every`th generation after it, and the last, in one viewport
    that holds them all. `cell_size` is in pixels, and `fps` is frames a second.
    """
    require_writable(path)
    if (name := file_name(path).lower()).endswith((".png", ".apng", ".mp4", ".webm", ".webp")):
        raise LifeError(f"animations are GIFs: use .gif instead of .{name.rpartition('.')[2]}")
    _record(source, generations, every, Recorder(cell_size, fps)).save(path)


def _record(source: object, generations: int, every: int, recorder: Recorder) -> Recorder:
    if not isinstance(source, World | Pattern):
        raise LifeError(f"expected a World or a Pattern, not {type(source).__name__}")
    generations, every = whole(generations, "generations", 0), whole(every, "every", 1)
    require_frames(1 + -(-generations // every))
    world = source.copy() if isinstance(source, World) else World(source)
    recorder.add(world)
    for done in range(0, generations, every):
        recorder.add(world.step(min(every, generations - done)))
    return recorder
