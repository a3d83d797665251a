"""Records generations as the frames of a GIF or MP4, all shown in one viewport.

The viewport must cover every frame, so it is known only after the last one. Each frame is therefore
stored compressed, at the zoom that the frames so far have needed. If later frames spread wider, the
earlier ones are scaled down further when the file is written. At zoom z, a pixel stands for 2**z by
2**z cells.

To follow a ship, each frame may have an *offset*, by which the viewport has moved. The cells are
shifted back by its whole part. The fraction that remains is the frame's *scroll*, which is applied
in pixels, so that a slow ship holds still while the grid slides past it.
"""

import io
import math
import zlib
from collections.abc import Callable, Iterator
from copy import copy
from functools import partial
from typing import BinaryIO, NamedTuple

import numpy as np

from conwaylab.core import bitmap
from conwaylab.core.bitmap import Rect, States
from conwaylab.core.board import Board
from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError, quoted
from conwaylab.core.messages import Wording
from conwaylab.core.operations import patterns
from conwaylab.core.rule import Rule
from conwaylab.core.storage import state_raster
from conwaylab.core.validation.numbers import as_float, format_bytes
from conwaylab.files.access import atomic_write
from conwaylab.render.encoders import find_ffmpeg, write_gif, write_mp4
from conwaylab.render.painter import (
    NO_OFFSET,
    Crop,
    Offset,
    Painter,
    Pixels,
    SizeLimits,
    choose_painter,
    validate_cell_size,
)
from conwaylab.system.files import StrPath
from conwaylab.world.simulation import Simulation

MAX_FRAMES = 10_000
MAX_BYTES = 512 << 20
MIN_FPS = 0.01
MAX_FPS = {"gif": 50, "mp4": 240}  # Browsers slow down any faster GIF.
ANIMATION_SIZES = SizeLimits(preferred=640, largest=1100, limit=8192)


class _PackedFrame(NamedTuple):
    """A _PackedFrame holds the cells of `view` at `zoom`, as bit planes compressed with zlib."""

    view: Rect
    zoom: int
    compressed: bytes
    scroll: Offset

    def paint(self, painter: Painter) -> Pixels:
        """Return the frame's image in a painter's view, at the same zoom or a higher one."""
        shape = -1, self.view.height, (self.view.width + 7) // 8
        cells = np.frombuffer(zlib.decompress(self.compressed), np.uint8).reshape(shape)
        x, y, _, _ = self.view
        view, zoom = painter.scrolled_view(self.scroll), painter.zoom - self.zoom
        states = state_raster.of_bitmap(cells, x, y, view, zoom, painter.rule)
        return painter.paint_scrolled(states, self.scroll)


def require_frame_count(count: int) -> None:
    """Raise LifeError if `count` frames are too many. Callers can check this before a long run."""
    if count > MAX_FRAMES:
        text = (
            f"the animation would have {count:,} frames, and the limit is {MAX_FRAMES:,}: "
            "run fewer generations, or put more between frames"
        )
        raise LifeError(Wording(f"{text} with every=", f"{text} with --every", page=text))


def _require_playable(format: str, fps: float) -> None:
    """Raise LifeError if the format cannot have this frame rate, or needs FFmpeg and lacks it."""
    if not MIN_FPS <= as_float(fps) <= MAX_FPS[format]:
        medium = "a GIF" if format == "gif" else "a video"
        raise LifeError(
            f"{medium} plays {MIN_FPS} to {MAX_FPS[format]} frames a second, not {quoted(fps)}"
        )
    if format == "mp4":
        find_ffmpeg()


class AnimationRecorder:
    """An AnimationRecorder collects one world's generations, and writes them as a GIF or an MP4.

    `cell_size` is in pixels, `fps` is frames a second, and `format` is "gif" or "mp4".
    """

    def __init__(
        self,
        cell_size: int | None = None,
        fps: float = 10,
        crop: Crop | None = None,
        format: str = "gif",
    ) -> None:
        _require_playable(format, fps)  # If FFmpeg is missing, fail now and not after the run.
        self._is_gif = format == "gif"
        self._embedded_world = b""  # A GIF carries its first generation, so that it can be loaded.
        self._cell_size = validate_cell_size(cell_size)
        self._fps = float(fps)
        self._crop = crop
        self._frames: list[_PackedFrame] = []
        self.total_bytes = 0  # This is the size of the compressed frames.
        self._bounds: Rect | None = None  # This covers the live cells of every frame so far.
        self._painter: Painter | None = None

    def __len__(self) -> int:
        return len(self._frames)

    @property
    def size(self) -> tuple[int, int]:
        """The width and height of the picture, in pixels."""
        return self._last_painter().size

    def _last_painter(self) -> Painter:
        if not self._painter:
            raise LifeError("the animation has no frames")
        return self._painter

    def add(self, world: Simulation) -> None:
        """Add the world's current generation as a frame.

        If that would pass a limit, raise LifeError and keep the earlier frames.
        """
        has_fixed_area = world.board and world.board.is_finite
        live = None if has_fixed_area else world.bounds
        self._add(world.rule, world.board, live, world.state_raster, world.document)

    def add_document(self, document: Document, offset: Offset = NO_OFFSET) -> None:
        """Add a document's cells as a frame, as `add` does, with the viewport moved by `offset`."""
        (dx, scroll_x), (dy, scroll_y) = (divmod(distance, 1) for distance in offset)
        pattern, rule = patterns.shift_by(document.pattern, -dx, -dy), document.rule
        live = pattern.bounds
        if live:  # Scrolling moves the cells part of the way into the column or row before them.
            live = live.union(live.shift(-math.ceil(scroll_x), -math.ceil(scroll_y)))
        raster = partial(patterns.state_raster, pattern, rule=rule)
        self._add(rule, document.board, live, raster, lambda: document, offset)

    def _add(
        self,
        rule: Rule,
        board: Board | None,
        live: Rect | None,
        raster: Callable[[Rect, int], States],
        document: Callable[[], Document],
        offset: Offset = NO_OFFSET,
    ) -> None:
        """Add a frame whose cells are within `live`. `raster` draws them, given a view and zoom.

        Both have been shifted back by the whole cells of `offset`, and the document has not.
        """
        require_frame_count(len(self._frames) + 1)
        bounds = self._bounds.union(live) if self._bounds and live else self._bounds or live
        painter = choose_painter(bounds, rule, board, self._cell_size, ANIMATION_SIZES, self._crop)
        scroll = offset[0] % 1, offset[1] % 1
        view = painter.scrolled_view(scroll)
        cells = bitmap.pack(raster(view, painter.zoom))
        compressed = zlib.compress(cells.tobytes(), level=1)
        if self.total_bytes + len(compressed) > MAX_BYTES:
            raise LifeError(
                f"the animation passes its limit of {format_bytes(MAX_BYTES)} at frame "
                f"{len(self._frames) + 1:,}: run fewer generations, or put more between frames"
            )
        if not rule.name:  # The cells have several states and no rule, so they cannot be loaded.
            self._embedded_world = b""
        elif not self._frames:
            crop = self._crop and Crop(self._crop.area.shift(*map(math.floor, offset)))
            self._embedded_world = painter.embedded_world(document(), crop)
        self._frames.append(_PackedFrame(view, painter.zoom, compressed, scroll))
        self.total_bytes += len(compressed)
        self._bounds = bounds
        self._painter = painter

    def write(self, file: BinaryIO, on_frame: Callable[[], object] = lambda: None) -> None:
        """Encode all the frames, in the viewport that was chosen for the last one.

        `on_frame` is called after each frame, so that the caller can show progress.
        """
        painter = self._last_painter()

        def images() -> Iterator[Pixels]:
            for frame in self._frames:
                yield frame.paint(painter)
                on_frame()

        if self._is_gif:
            write_gif(file, painter, images(), self._fps, self._embedded_world)
        else:
            write_mp4(file, painter, images(), self._fps)

    def preview(self, max_bytes: int) -> tuple[bytes, int]:
        """Return a GIF that ends soon after `max_bytes`, and the number of frames that it has."""
        painter, file = self._last_painter(), io.BytesIO()
        count = 0

        def images() -> Iterator[Pixels]:
            nonlocal count
            for frame in self._frames:
                yield frame.paint(painter)
                count += 1
                if file.tell() >= max_bytes:
                    return

        write_gif(file, painter, images(), min(self._fps, MAX_FPS["gif"]), embedded_world=b"")
        return file.getvalue(), count

    def with_format(self, format: str) -> "AnimationRecorder":
        """Return a recorder that shares these frames, and writes them in this format."""
        _require_playable(format, self._fps)
        recorder = copy(self)
        recorder._is_gif = format == "gif"
        return recorder

    def to_bytes(self, on_frame: Callable[[], object] = lambda: None) -> bytes:
        file = io.BytesIO()
        self.write(file, on_frame)
        return file.getvalue()

    def save(self, path: StrPath) -> None:
        with atomic_write(path) as file:
            self.write(file)


def single_frame_animation(
    document: Document, format: str, cell_size: int | None, crop: Crop | None
) -> bytes:
    """Return a GIF or MP4 whose only frame shows the document."""
    recorder = AnimationRecorder(cell_size, crop=crop, format=format)
    recorder.add(Simulation(document))
    return recorder.to_bytes()
