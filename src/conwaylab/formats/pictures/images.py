"""Reads a picture as a grid of live and dead cells, and tells the user how it was read.

A cell is one pixel, unless the caller gives its size or the picture is a diagram with larger cells.
The commoner colour is dead. For example, this Netpbm image is a blinker:

    P2 3 3 255
    255 255 255
    0   0   0
    255 255 255
"""

import re

import numpy as np

from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError
from conwaylab.core.messages import Wording
from conwaylab.core.pattern import Pattern
from conwaylab.formats.header import Header
from conwaylab.formats.pictures.cell_colours import classify, classify_diagram
from conwaylab.formats.pictures.diagrams import find_diagram
from conwaylab.formats.pictures.grid_fit import MUCH_INK_OUTSIDE, Diagram
from conwaylab.formats.pictures.pixels import Mask, Pixels, decode

# This matches the first bytes of each of the formats that `pixels.py` decodes, in the same order.
MAGIC = re.compile(
    rb"(?s)\x89PNG|GIF8[79]a|\xff\xd8\xff|BM.{4}\0{4}|P[4-6]\s++[#0-9]|II\*\0|MM\0\*|RIFF.{4}WEBP"
)
# This matches the start of the Netpbm formats that are text.
TEXT_MAGIC = re.compile(rb"P[1-3]\s++[#0-9]")
_CELLS_MAY_BE_LARGER = "the picture's live cells form solid squares, so its cells may be larger"


def read(data: bytes, header: Header) -> Document:
    """Read an image file as a board with dead edges."""
    pixels = decode(data, header)
    side = header.hints.cell_size
    diagram = None if side == 1 else find_diagram(pixels)
    if side and diagram and not _refines_cell_size(diagram, pixels, side):
        diagram = None
    if diagram:
        colours = classify_diagram(diagram.cells, diagram.line_colour)
    else:
        colours = classify(_cell_centres(pixels, side or 1))
    is_live = colours.is_live
    height, width = is_live.shape

    ending = f"with {colours.description}"
    if diagram:
        start = f"read the picture as {width}x{height} cells of {_cell_size_text(diagram)} pixels"
        header.notices.append(_mentioning_option(start, ending))
        _report_doubts_about_grid(diagram, is_live, header)
    elif side and side > 1:
        header.notices.append(f"read the picture at {side} pixels a cell, {ending}")
    else:
        header.notices.append(_mentioning_option("read the picture at one pixel a cell", ending))
        if not side and _is_drawn_in_squares(is_live, 3):
            header.warn(_CELLS_MAY_BE_LARGER)
        elif not side and _is_drawn_in_squares(is_live, 2):
            header.notices.append(_CELLS_MAY_BE_LARGER)
    if colours.may_be_inverted:
        header.warn("the picture's live and dead colours may be the other way round")
    if colours.unclear_count:
        count = f"{colours.unclear_count:,} of the picture's cells"
        header.warn(f"the colour of {count} is about halfway between dead and alive")
    if not is_live.any():
        header.warn("found no live cells in the picture: every cell is the same colour")
    return header.document(Pattern.from_numpy(is_live), grid_size=(width, height))


def _cell_centres(pixels: Pixels, side: int) -> Pixels:
    """Return the pixel at the centre of each cell, for cells that start at the top left corner."""
    _, height, width = pixels.shape
    if not _is_tiled_by(pixels, side):
        picture = f"a picture of {width}x{height} pixels"
        raise LifeError(f"{picture} is not cells of {side} pixels a side")
    return pixels[:, side // 2 :: side, side // 2 :: side][:, : height // side, : width // side]


def _is_tiled_by(pixels: Pixels, side: int) -> bool:
    """Return whether cells of this size fill the picture, but for one more grid line."""
    return all(size >= side and size % side <= max(side // 4, 1) for size in pixels.shape[1:])


def _refines_cell_size(diagram: Diagram, pixels: Pixels, side: int) -> bool:
    """Return whether the diagram has cells of the given size, and a margin or part cells too."""
    if max(abs(diagram.cell_width - side), abs(diagram.cell_height - side)) > 0.55:
        return False
    tiling = tuple(size // side for size in pixels.shape[1:])
    return not _is_tiled_by(pixels, side) or tiling != diagram.cells.shape[1:]


def _cell_size_text(diagram: Diagram) -> str:
    """Return the size of a cell, such as "20" or "12.5x14"."""
    _, rows, columns = diagram.cells.shape
    # A size is shown as a whole number if that moves the last cell by no more than a pixel or so.
    width, height = (
        round(size) if abs(size - round(size)) * count < 1.5 else round(size, 1)
        for size, count in ((diagram.cell_width, columns), (diagram.cell_height, rows))
    )
    return f"{width:g}" if abs(width - height) < 0.02 * width else f"{width:g}x{height:g}"


def _mentioning_option(start: str, ending: str) -> Wording:
    """Return a notice that names the option for the cell size between its two parts."""
    return Wording(
        python=f"{start} (see cell_size= in load() or loads()), {ending}",
        command=f"{start} (see --cell-size), {ending}",
        page=f"{start}, {ending}",
    )


def _report_doubts_about_grid(diagram: Diagram, is_live: Mask, header: Header) -> None:
    """Tell the user of anything that suggests that the diagram has been misread."""
    if diagram.mixed_count:
        count = f"{diagram.mixed_count:,} of the picture's cells"
        header.warn(f"found more than one colour in {count}, and used the average")
    if diagram.ink_outside > MUCH_INK_OUTSIDE:
        header.warn("much of the picture is outside its largest grid, and was ignored")
    elif diagram.ink_outside:
        header.notices.append("ignored the marks outside the picture's grid")
    sides = is_live[0], is_live[-1], is_live[:, 0], is_live[:, -1]
    if any(len(side) >= 8 and side.all() for side in sides):
        header.warn("one side of the picture was read as all live cells, but may be a margin")
    if not diagram.has_lines and _is_drawn_in_squares(is_live, 2):
        header.warn(_CELLS_MAY_BE_LARGER)


def _is_drawn_in_squares(is_live: Mask, side: int) -> bool:
    """Return whether there are many live cells, and most lie in solid squares of this side.

    This is a morphological opening: an erosion finds the squares, and a dilation fills them in.
    """
    squares = is_live
    for _ in range(side - 1):
        squares = squares[1:] & squares[:-1]
        squares = squares[:, 1:] & squares[:, :-1]
    for _ in range(side - 1):
        squares = np.pad(squares, 1)
        squares = squares[1:] | squares[:-1]
        squares = squares[:, 1:] | squares[:, :-1]
    # Blocks are common in patterns, but larger squares are not.
    share = 0.95 if side == 2 else 0.25
    return bool(np.count_nonzero(squares) > max(share * np.count_nonzero(is_live), 16))
