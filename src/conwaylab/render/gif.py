"""Writes a looping GIF one frame at a time.

Pillow only compresses each frame. Its own GIF writer is not used, because that holds every frame in
memory and merges frames that are equal.
"""

import struct
from collections.abc import Iterable
from typing import BinaryIO

import numpy as np
from PIL import GifImagePlugin, Image

from conwaylab.formats.pictures.metadata import gif_extension
from conwaylab.render.painter import Pixels

_GLOBAL_PALETTE_OF_256 = 0xF7
_TRAILER = b";"
_LOOP_FOREVER = b"!\xff\x0bNETSCAPE2.0\x03\x01\x00\x00\x00"
_DO_NOT_DISPOSE = 1  # With this disposal method, the next frame is drawn over this one.


def write_gif(
    file: BinaryIO,
    size: tuple[int, int],
    palette: bytes,
    frames: Iterable[Pixels],
    fps: float,
    embedded_world: bytes,
) -> None:
    """Write the frames as a GIF, storing only the rectangle that changed in each one.

    `embedded_world` is the first frame's world as `metadata.payload_for` returns it. It is stored
    in the file so that the GIF can be loaded as a pattern.
    """
    file.write(b"GIF89a" + struct.pack("<HHBBB", *size, _GLOBAL_PALETTE_OF_256, 0, 0))
    file.write(palette.ljust(3 * 256, b"\0") + _LOOP_FOREVER + gif_extension(embedded_world))
    previous = None
    for index, pixels in enumerate(frames):
        rows, columns = _changed_area(previous, pixels)
        # Delays are in hundredths of a second. Rounding the running total keeps the mean rate.
        hundredths = round((index + 1) * 100 / fps) - round(index * 100 / fps)
        image = Image.fromarray(pixels[rows, columns])
        options = {"duration": 10 * hundredths, "disposal": _DO_NOT_DISPOSE}
        file.writelines(GifImagePlugin.getdata(image, (columns.start, rows.start), **options))
        previous = pixels
    file.write(_TRAILER)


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
