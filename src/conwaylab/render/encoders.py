"""Encodes an animation's frames, one at a time, as a looping GIF or as an MP4 video.

For a GIF, Pillow only compresses each frame. Its own GIF writer is not used, because that holds
every frame in memory and merges frames that are equal. For an MP4, raw frames are piped to FFmpeg.
"""

import shutil
import struct
import subprocess
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import GifImagePlugin, Image

from conwaylab.core.errors import LifeError, RunError, printable
from conwaylab.formats.pictures.metadata import gif_extension
from conwaylab.render.painter import Painter, Pixels

_GLOBAL_PALETTE_OF_256 = 0xF7
_GIF_TRAILER = b";"
_LOOP_FOREVER = b"!\xff\x0bNETSCAPE2.0\x03\x01\x00\x00\x00"
_DO_NOT_DISPOSE = 1  # With this disposal method, the next frame is drawn over this one.


def write_gif(
    file: BinaryIO, painter: Painter, frames: Iterable[Pixels], fps: float, embedded_world: bytes
) -> None:
    """Write the frames as a GIF, storing only the rectangle that changed in each one.

    `embedded_world` is the first frame's world as `Painter.embedded_world` returns it. It is stored
    in the file so that the GIF can be loaded as a pattern.
    """
    file.write(b"GIF89a" + struct.pack("<HHBBB", *painter.size, _GLOBAL_PALETTE_OF_256, 0, 0))
    file.write(painter.palette.ljust(3 * 256, b"\0"))
    file.write(_LOOP_FOREVER + gif_extension(embedded_world))
    previous = None
    for index, pixels in enumerate(frames):
        rows, columns = _changed_area(previous, pixels)
        # Delays are in hundredths of a second. Rounding the running total keeps the mean rate.
        hundredths = round((index + 1) * 100 / fps) - round(index * 100 / fps)
        image = Image.fromarray(pixels[rows, columns])
        options = {"duration": 10 * hundredths, "disposal": _DO_NOT_DISPOSE}
        file.writelines(GifImagePlugin.getdata(image, (columns.start, rows.start), **options))
        previous = pixels
    file.write(_GIF_TRAILER)


def _changed_area(before: Pixels | None, after: Pixels) -> tuple[slice, slice]:
    """Return the rows and columns that differ, or one pixel if none do: no frame can be empty."""
    if before is None:
        return slice(0, None), slice(0, None)
    differs = before != after
    rows = np.flatnonzero(differs.any(axis=1))
    columns = np.flatnonzero(differs.any(axis=0))
    if not len(rows):
        return slice(0, 1), slice(0, 1)
    return slice(int(rows[0]), int(rows[-1]) + 1), slice(int(columns[0]), int(columns[-1]) + 1)


def find_ffmpeg() -> str:
    """Return the path of FFmpeg, or raise LifeError if the video extra is not installed."""
    try:
        from imageio_ffmpeg import get_ffmpeg_exe

        return str(get_ffmpeg_exe())
    except (ImportError, RuntimeError):
        raise LifeError("an .mp4 needs the video extra: pip install 'conwaylab[video]'") from None


def write_mp4(file: BinaryIO, painter: Painter, frames: Iterable[Pixels], fps: float) -> None:
    """Encode frames of palette indices as H.264, and write the MP4 to `file`."""
    colours = np.frombuffer(painter.palette, np.uint8).reshape(-1, 3)
    width, height = (side + side % 2 for side in painter.size)  # Video players need even sides.
    input_options = f"-v error -f rawvideo -pix_fmt rgb24 -s {width}x{height} -r {fps} -i -"
    output_options = "-c:v libx264 -pix_fmt yuv420p -crf 18 -preset veryfast -movflags +faststart"
    # FFmpeg seeks back to write the start of the file last, so it cannot write to a pipe.
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as log:
        temporary = Path(folder, "draft.mp4")
        command = [find_ffmpeg(), *input_options.split(), *output_options.split(), str(temporary)]
        # FFmpeg gets its own session, so that a second Ctrl-C cannot cut the video short.
        encoder = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=log, stderr=log, start_new_session=True
        )
        with suppress(OSError), encoder:  # If FFmpeg stops reading, its log says why.
            assert encoder.stdin
            for pixels in frames:
                padded = np.pad(pixels, [(0, side % 2) for side in pixels.shape], "edge")
                encoder.stdin.write(colours.take(padded, 0).tobytes())
        if encoder.wait():
            log.seek(0)
            raise RunError(f"FFmpeg failed: {printable(log.read(200).decode(errors='replace'))}")
        with temporary.open("rb") as video:
            shutil.copyfileobj(video, file)
