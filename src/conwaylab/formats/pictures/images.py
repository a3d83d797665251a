"""Pictures of cells in two tones. The commoner is dead, unless the colours are our own."""

import io
import re
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conwaylab.core import limits
from conwaylab.core.board import Board
from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError
from conwaylab.core.messages import UserMessage, Wording
from conwaylab.core.pattern import Pattern
from conwaylab.core.validation.memory import require_memory
from conwaylab.formats.header import Header

# Pillow is asked for these alone, since some of its other readers start programs.
_FORMATS = "PNG", "GIF", "JPEG", "BMP", "PPM", "TIFF", "WEBP"
MAGIC = re.compile(
    rb"(?s)\x89PNG|GIF8[79]a|\xff\xd8\xff|BM.{4}\0{4}|P[4-6]\s++[#0-9]|II\*\0|MM\0\*|RIFF.{4}WEBP"
)
TEXT_MAGIC = re.compile(rb"P[1-3]\s++[#0-9]")
# A picture of ours that carries no world is known by its live cells, grid lines and dead cells.
_OWN_LIVE_TONE, _OWN_OTHER_TONES = 41, (226, 255)


def read(data: bytes, header: Header) -> Document:
    tones, side = _tones(data, header), header.hints.cell_size or 1
    height, width = tones.shape
    # A ruled picture may have one more line than it has cells.
    if min(width, height) < side or max(width % side, height % side) > max(side // 4, 1):
        raise LifeError(
            f"a picture of {width}x{height} pixels is not cells of {side} pixels a side"
        )
    middles = tones[side // 2 :: side, side // 2 :: side][: height // side, : width // side]
    is_dark = middles < (float(middles.min()) + float(middles.max())) / 2
    is_dark_alive, why = bool(2 * np.count_nonzero(is_dark) <= is_dark.size), "commoner, "
    is_own_live = middles == _OWN_LIVE_TONE
    if is_own_live.any() and np.isin(middles[~is_own_live], _OWN_OTHER_TONES).all():
        is_dark, is_dark_alive, why = is_own_live, True, ""
    tone = "lighter" if is_dark_alive else "darker"
    header.notices.append(_scale_notice(side, f"{why}{tone}"))
    header.board = Board("dead", width // side, height // side)
    return header.document(Pattern.from_numpy(is_dark == is_dark_alive), is_grid=True)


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


def _tones(data: bytes, header: Header) -> NDArray[Any]:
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
            assert image
            if image.mode.startswith(("I", "F")):
                return np.asarray(np.nan_to_num(np.asarray(image)))
            tones, opacity = np.asarray(image.convert("RGBA").convert("LA")).transpose(2, 0, 1)
    except Image.DecompressionBombError:
        raise LifeError(
            f"the picture is past the limit of {limits.IMAGE_PIXELS:,} pixels"
        ) from None
    except (LifeError, MemoryError):
        raise
    except Exception:  # each of Pillow's readers has errors of its own
        raise LifeError("the picture is damaged or cut short") from None
    # What is see-through shows whichever of black and white the drawing stands out against.
    is_drawn = opacity >= 128
    is_dark_ink = is_drawn.any() and tones[is_drawn].min() < 128
    return np.where(is_drawn, tones, np.uint8(255 * is_dark_ink))
