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
from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError, quoted
from conwaylab.core.files import atomic_write
from conwaylab.core.numbers import format_bytes, real
from conwaylab.render.gif import write_gif
from conwaylab.render.painter import (
    Crop,
    Painter,
    Sizes,
    checked_cell_size,
    choose_painter,
    embedded_world,
)
from conwaylab.render.video import ffmpeg, write_mp4
from conwaylab.system.files import StrPath
from conwaylab.world.simulation import Simulation

MOST_FRAMES = 10_000
MOST_BYTES = 512 << 20
SLOWEST_FPS = 0.01
FASTEST_FPS = {"gif": 50, "mp4": 240}  # browsers slow down any faster GIF
FILM_SIZES = Sizes(liked=640, largest=1100, limit=8192)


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
    """Collects one world's generations as frames of a gif or an mp4. `cell_size` is in pixels."""

    def __init__(
        self,
        cell_size: int | None = None,
        fps: float = 10,
        crop: Crop | None = None,
        format: str = "gif",
    ) -> None:
        if not SLOWEST_FPS <= real(fps) <= FASTEST_FPS[format]:
            raise LifeError(
                f"{'a GIF' if format == 'gif' else 'a video'} plays {SLOWEST_FPS} to "
                f"{FASTEST_FPS[format]} frames a second, not {quoted(fps)}"
            )
        if format == "mp4":
            ffmpeg()
        self._is_gif, self._first_world = format == "gif", b""
        self._cell_size, self._fps = checked_cell_size(cell_size), float(fps)
        self._crop = crop
        self._frames: list[_Frame] = []
        self._bytes = 0
        self._bounds: Rect | None = None
        self._painter: Painter | None = None

    def __len__(self) -> int:
        return len(self._frames)

    def add(self, world: Simulation) -> None:
        """Take a frame of the world as it is now. A refusal keeps the earlier frames."""
        require_frames(len(self._frames) + 1)
        rule, board, bounds = world.rule, world.board, self._bounds
        if not (board and board.is_finite) and (live := world.bounds):
            bounds = bounds.union(live) if bounds else live
        painter = choose_painter(bounds, rule, board, self._cell_size, FILM_SIZES, self._crop)
        cells = bitmap.pack(world.raster(painter.view, painter.zoom))
        packed = zlib.compress(cells.tobytes(), 1)
        if self._bytes + len(packed) > MOST_BYTES:
            raise LifeError(
                f"the animation passes its limit of {format_bytes(MOST_BYTES)} at frame "
                f"{len(self._frames) + 1:,}: run fewer generations, or put more between frames"
            )
        if self._is_gif and not self._frames:
            self._first_world = embedded_world(world.document(), painter, self._crop)
        self._frames.append(_Frame(painter.view, painter.zoom, packed))
        self._bytes, self._bounds, self._painter = self._bytes + len(packed), bounds, painter

    def write(self, file: BinaryIO) -> None:
        if not (painter := self._painter):
            raise LifeError("the animation has no frames")
        pictures = (painter.paint(each.states(painter.view, painter.zoom)) for each in self._frames)
        if self._is_gif:
            write_gif(file, painter.size, painter.palette, pictures, self._fps, self._first_world)
        else:
            write_mp4(file, painter.size, painter.palette, pictures, self._fps)

    def save(self, path: StrPath) -> None:
        with atomic_write(path) as file:
            self.write(file)


def still_film(document: Document, format: str, cell_size: int | None) -> bytes:
    """An animation of one frame."""
    recorder, film = Recorder(cell_size, format=format), io.BytesIO()
    recorder.add(Simulation(document))
    recorder.write(film)
    return film.getvalue()
