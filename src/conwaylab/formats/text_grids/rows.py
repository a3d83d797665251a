"""Converts between a Pattern and rows of text that have one character for each cell."""

from collections.abc import Sequence

import numpy as np

from conwaylab.core import limits
from conwaylab.core.bitmap import Rect
from conwaylab.core.document import Document
from conwaylab.core.pattern import Pattern
from conwaylab.core.validation.memory import require_memory
from conwaylab.files.size_errors import too_large_for_format
from conwaylab.formats.pattern_builder import PatternBuilder

_CELLS_PER_BAND = 1 << 20


def pattern_from_rows(rows: Sequence[str], live: str) -> Pattern:
    """Return the cells of ASCII rows of any lengths, from (0, 0). `live` has the live symbols."""
    builder = PatternBuilder()
    is_live = bytes(chr(byte) in live for byte in range(256))
    top = 0
    while top < len(rows):
        # Take a band of rows at a time, so that one long row does not cause all to be padded.
        end, width = top, 1
        while end < len(rows) and (end - top) * max(width, len(rows[end])) < _CELLS_PER_BAND:
            width = max(width, len(rows[end]))
            end += 1
        band = "".join(row.ljust(width) for row in rows[top:end]).encode().translate(is_live)
        builder.add_block(0, top, np.frombuffer(band, np.uint8).reshape(-1, width))
        top = end
    return builder.pattern()


def draw_bits(bits: int) -> str:
    """Return a row of `.` and `*` for a number whose lowest bit is the leftmost cell."""
    return f"{bits:b}"[::-1].replace("0", ".").replace("1", "*")


def format_rows(pattern: Pattern, area: Rect, symbols: bytes, separator: bytes = b"") -> bytes:
    """Return an area as text. State 1 is drawn as `symbols[1]`, and any other as `symbols[0]`."""
    step = 1 + len(separator)
    # The newline takes the place of a row's last separator, if there are separators.
    line_length = area.width * step if separator else area.width + 1
    if line_length * area.height > limits.FILE_BYTES:
        raise too_large_for_format("a full grid of cells")
    require_memory(3 * line_length * area.height, "writing a full grid of cells")
    text = np.full((area.height, line_length), ord(separator or b"\n"), np.uint8)
    cells = text[:, : area.width * step : step]
    cells[:] = symbols[0]
    np.copyto(cells, np.uint8(symbols[1]), where=pattern.to_numpy(area) == 1)
    text[:, -1] = ord("\n")
    return text.tobytes()


def area_to_write(document: Document) -> Rect:
    """Return the whole of a finite board, or else the pattern's bounds."""
    board, bounds = document.board, document.pattern.bounds
    if board and board.is_finite:
        board.require_fit(bounds)
        return Rect(0, 0, board.width, board.height)
    return bounds or Rect(0, 0, 1, 1)


def write_matrix(document: Document, separator: bytes) -> bytes:
    """Return a full grid of 0 and 1, with rows such as `0,1,0`. `grid.py` reads it back."""
    return format_rows(document.pattern, area_to_write(document), b"01", separator)
