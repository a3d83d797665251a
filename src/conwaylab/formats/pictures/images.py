"""Reads a picture whose pixels are live and dead cells in two tones.

A tone is a pixel's brightness. Each cell is sampled at its centre, and is dark if it is below the
midpoint of the darkest and lightest samples. Whichever of dark and light is commoner is dead,
unless the picture is in our own colours. For example, this Netpbm image is a blinker:

    P2 3 3 255
    255 255 255
    0   0   0
    255 255 255
"""

import io
import re
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conwaylab.core import limits
from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError
from conwaylab.core.messages import UserMessage, Wording
from conwaylab.core.pattern import Pattern
from conwaylab.core.validation.memory import require_memory
from conwaylab.formats.header import Header

# Pillow is asked for these alone, since some of its other readers start programs.
_FORMATS = "PNG", "GIF", "JPEG", "BMP", "PPM", "TIFF", "WEBP"
# This matches the first bytes of each of those formats, in the same order.
MAGIC = re.compile(
    rb"(?s)\x89PNG|GIF8[79]a|\xff\xd8\xff|BM.{4}\0{4}|P[4-6]\s++[#0-9]|II\*\0|MM\0\*|RIFF.{4}WEBP"
)
# This matches the start of the Netpbm formats that are text.
TEXT_MAGIC = re.compile(rb"P[1-3]\s++[#0-9]")
# A picture of ours that has lost its embedded world is recognised by these tones.
_OWN_LIVE_TONE = 41
_OWN_OTHER_TONES = 226, 255  # These are the grid lines and the dead cells.


def read(data: bytes, header: Header) -> Document:
    """Read an image file as a board with dead edges."""
    tones = _decode_tones(data, header)
    side = header.hints.cell_size or 1
    height, width = tones.shape
    # A picture with grid lines may have one more line than it has cells.
    if min(width, height) < side or max(width % side, height % side) > max(side // 4, 1):
        picture = f"a picture of {width}x{height} pixels"
        raise LifeError(f"{picture} is not cells of {side} pixels a side")
    samples = tones[side // 2 :: side, side // 2 :: side][: height // side, : width // side]
    is_dark = samples < (float(samples.min()) + float(samples.max())) / 2
    is_own_live = samples == _OWN_LIVE_TONE
    if is_own_live.any() and np.isin(samples[~is_own_live], _OWN_OTHER_TONES).all():
        is_live, dead_tone = is_own_live, "lighter"
    elif 2 * np.count_nonzero(is_dark) <= is_dark.size:
        is_live, dead_tone = is_dark, "commoner, lighter"
    else:
        is_live, dead_tone = ~is_dark, "commoner, darker"
    header.notices.append(_scale_notice(side, dead_tone))
    return header.document(Pattern.from_numpy(is_live), grid_size=(width // side, height // side))


def _scale_notice(cell_size: int, dead_tone: str) -> UserMessage:
    """Return the notice that says how the pixels were turned into cells."""
    ending = f"with the {dead_tone} tone dead"
    if cell_size > 1:
        return f"read the picture at {cell_size} pixels a cell, {ending}"
    start = "read the picture at one pixel a cell"
    return Wording(
        python=f"{start} (see cell_size= in load() or loads()), {ending}",
        command=f"{start} (see --cell-size), {ending}",
        page=f"{start}, {ending}",
    )


def _decode_tones(data: bytes, header: Header) -> NDArray[Any]:
    """Return the brightness of each pixel of the image's first frame, by [row, column]."""
    from PIL import Image, ImageOps

    try:
        with warnings.catch_warnings(action="ignore"):
            file = Image.open(io.BytesIO(data), formats=_FORMATS)
            if file.width * file.height > limits.IMAGE_PIXELS:
                raise Image.DecompressionBombError
            require_memory(24 * file.width * file.height, "reading the picture")
            if getattr(file, "is_animated", False):
                header.notices.append("the picture has several frames: read only the first")
            image = ImageOps.exif_transpose(file)
            if image.mode.startswith(("I", "F")):  # These modes are greys of more than 8 bits.
                return np.asarray(np.nan_to_num(np.asarray(image)))
            tones, opacity = np.asarray(image.convert("RGBA").convert("LA")).transpose(2, 0, 1)
    except Image.DecompressionBombError:
        cause = f"the picture is past the limit of {limits.IMAGE_PIXELS:,} pixels"
        raise LifeError(cause) from None
    except (LifeError, MemoryError):
        raise
    except Exception:  # Each of Pillow's readers has errors of its own.
        raise LifeError("the picture is damaged or cut short") from None
    # Transparent pixels become whichever of black and white contrasts with the drawing.
    is_opaque = opacity >= 128
    is_dark_ink = is_opaque.any() and tones[is_opaque].min() < 128
    return np.where(is_opaque, tones, np.uint8(255 if is_dark_ink else 0))
