"""Plaintext: `!` comments, then rows of `.` and `O` that may stop at their last live cell."""

import re

from conwaylab.core.bitmap import Rect
from conwaylab.core.document import Document
from conwaylab.core.errors import printable, quoted
from conwaylab.files.lines import line_number_at, numbered_lines, parse_error
from conwaylab.formats.header import Header, comment_lines, joined
from conwaylab.formats.text_grids.rows import from_rows, to_rows

LIVE = "Oo*"


def read(text: bytes, start: int, header: Header) -> Document:
    rows: list[str] = []
    for number, line in numbered_lines(text, start):
        if line.startswith("!"):
            header.comments.append(printable(line[1:].removeprefix(" ")))
        elif line or rows:
            rows.append(checked_row(line, number))
    if not any(header.comments):
        header.comments.clear()
    if not rows:
        raise parse_error(line_number_at(text, start), "no pattern found: there are only comments")
    return header.document(from_rows(rows, LIVE))


def checked_row(line: str, number: int) -> str:
    if wrong := re.search(r"[^.Oo*]", line):
        raise parse_error(number, f"{quoted(wrong[0])} is neither a dead nor a live cell")
    return line


def write(document: Document) -> bytes:
    # The first `!` tells this format from a full grid, which would have edges.
    lines = comment_lines(document, "! ") or ["!"]
    area = document.pattern.bounds or Rect(0, 0, 1, 1)
    return joined(lines) + to_rows(document.pattern, area, b".O")
