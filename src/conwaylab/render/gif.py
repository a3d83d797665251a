"""A looping GIF, written a frame at a time.

Pillow compresses each frame. Its own writer would hold them all in memory, and merge equal ones.
"""

import struct
from collections.abc import Iterable
from typing import BinaryIO

import numpy as np
from PIL import GifImagePlugin, Image

from conwaylab.formats.embedded import gif_extension
from conwaylab.render.painter import Pixels

_GLOBAL_PALETTE_OF_256 = 0xF7
_LOOP_FOREVER = b"!\xff\x0bNETSCAPE2.0\x03\x01\x00\x00\x00"
_KEEP_FRAME = 1  # the next frame is drawn over this one


def write_gif(
    file: BinaryIO,
    size: tuple[int, int],
    palette: bytes,
    frames: Iterable[Pixels],
    fps: float,
    first_world: bytes,
) -> None:
    """`first_world` is the first frame's, as `embedded.packed` gives it."""
    file.write(b"GIF89a" + struct.pack("<HHBBB", *size, _GLOBAL_PALETTE_OF_256, 0, 0))
    file.write(palette.ljust(3 * 256, b"\0") + _LOOP_FOREVER + gif_extension(first_world))
    previous = None
    for number, pixels in enumerate(frames):
        rows, columns = _changed(previous, pixels)
        # Delays are in hundredths of a second. Rounding the running total keeps the mean rate.
        hundredths = round((number + 1) * 100 / fps) - round(number * 100 / fps)
        file.writelines(
            GifImagePlugin.getdata(
                Image.fromarray(pixels[rows, columns]),
                (columns.start, rows.start),
                duration=10 * hundredths,
                disposal=_KEEP_FRAME,
            )
        )
        previous = pixels
    file.write(b";")


def _changed(before: Pixels | None, after: Pixels) -> tuple[slice, slice]:
    """The rows and columns to draw again. A frame needs at least one pixel."""
    if before is None:
        return slice(0, None), slice(0, None)
    differs = before != after
    rows, columns = np.flatnonzero(differs.any(1)), np.flatnonzero(differs.any(0))
    if not len(rows):
        return slice(0, 1), slice(0, 1)
    return slice(int(rows[0]), int(rows[-1]) + 1), slice(int(columns[0]), int(columns[-1]) + 1)
