"""The plaintext format (`.cells`): `!` comments, and then rows of `.` (dead) and `O` (alive).

A row may stop at its last live cell:

    ! A glider
    .O
    ..O
    OOO
"""

import re

from conwaylab.core.bitmap import Rect
from conwaylab.core.document import Document
from conwaylab.core.errors import printable, quoted
from conwaylab.files.lines import numbered_lines, parse_error
from conwaylab.formats.header import Header
from conwaylab.formats.output import comment_lines, encode_lines
from conwaylab.formats.text_grids.rows import format_rows, pattern_from_rows

LIVE_SYMBOLS = "Oo*"


def read(text: bytes, start: int, header: Header) -> Document:
    """Read the plaintext that begins at the offset `start`. Detection has found a row in it."""
    rows: list[str] = []
    for number, line in numbered_lines(text, start):
        if line.startswith("!"):
            header.comments.append(printable(line[1:].removeprefix(" ")))
        elif line or rows:
            rows.append(validate_row(line, number))
    if not any(header.comments):
        header.comments.clear()
    return header.document(pattern_from_rows(rows, LIVE_SYMBOLS))


def validate_row(line: str, number: int) -> str:
    """Return a row of cells unchanged, or raise an error if it has any other character."""
    if invalid := re.search(r"[^.Oo*]", line):
        raise parse_error(number, f"{quoted(invalid[0])} is neither a dead nor a live cell")
    return line


def write(document: Document) -> bytes:
    """Return the comments and the cells within the pattern's bounds as plaintext."""
    # The first `!` tells this format from a full grid, which would have edges.
    lines = comment_lines(document, "! ") or ["!"]
    area = document.pattern.bounds or Rect(0, 0, 1, 1)
    return encode_lines(lines) + format_rows(document.pattern, area, b".O")
