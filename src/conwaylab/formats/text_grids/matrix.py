"""Writes a full grid of 0 and 1, separated by spaces or commas. `grid.py` reads it back.

For example, this is a glider:

    0,1,0
    0,0,1
    1,1,1
"""

from conwaylab.core.bitmap import Rect
from conwaylab.core.document import Document
from conwaylab.formats.text_grids.rows import format_rows


def area_to_write(document: Document) -> Rect:
    """Return the whole of a finite board, or else the pattern's bounds."""
    board, bounds = document.board, document.pattern.bounds
    if board and board.is_finite:
        board.require_fit(bounds)
        return Rect(0, 0, board.width, board.height)
    return bounds or Rect(0, 0, 1, 1)


def write(document: Document, separator: bytes) -> bytes:
    return format_rows(document.pattern, area_to_write(document), b"01", separator)
