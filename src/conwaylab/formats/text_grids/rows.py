"""Cells as rows of characters, one character a cell."""

from collections.abc import Sequence

import numpy as np

from conwaylab.core import limits
from conwaylab.core.bitmap import Rect
from conwaylab.core.pattern import Pattern
from conwaylab.core.validation.memory import require_memory
from conwaylab.files.size_errors import too_large_for_format
from conwaylab.formats.pattern_builder import PatternBuilder

_BAND_CELLS = 1 << 20


def from_rows(rows: Sequence[str], live: str) -> Pattern:
    """The cells of ASCII rows of any lengths, with the first row and column at 0."""
    canvas, is_live = PatternBuilder(), bytes(chr(byte) in live for byte in range(256))
    top = 0
    while top < len(rows):
        end, width = top, 1
        while end < len(rows) and (end - top) * max(width, len(rows[end])) < _BAND_CELLS:
            end, width = end + 1, max(width, len(rows[end]))
        band = "".join(row.ljust(width) for row in rows[top:end]).encode().translate(is_live)
        canvas.add_block(0, top, np.frombuffer(band, np.uint8).reshape(-1, width))
        top = end
    return canvas.pattern()


def to_rows(pattern: Pattern, area: Rect, symbols: bytes, separator: bytes = b"") -> bytes:
    """An area drawn in the dead and the live one of `symbols`. Only state 1 is alive."""
    step = 1 + len(separator)
    length = area.width * step + (not separator)
    if length * area.height > limits.FILE_BYTES:
        raise too_large_for_format("a full grid of cells")
    require_memory(3 * length * area.height, "writing a full grid of cells")
    text = np.full((area.height, length), ord(separator or b"\n"), np.uint8)
    cells = text[:, : area.width * step : step]
    cells[:] = symbols[0]
    np.copyto(cells, np.uint8(symbols[1]), where=pattern.to_numpy(area) == 1)
    text[:, -1] = ord("\n")
    return text.tobytes()
