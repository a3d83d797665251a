"""Writing a full grid of 0 and 1. `grid` reads it back."""

from conwaylab.core.bitmap import Rect
from conwaylab.core.document import Document
from conwaylab.formats.text_grids.rows import to_rows


def area(document: Document) -> Rect:
    """The whole of a finite board, or else the pattern's bounds."""
    board, bounds = document.board, document.pattern.bounds
    if board and board.is_finite:
        board.require(bounds)
        return Rect(0, 0, board.width, board.height)
    return bounds or Rect(0, 0, 1, 1)


def write(document: Document, separator: bytes) -> bytes:
    return to_rows(document.pattern, area(document), b"01", separator)
