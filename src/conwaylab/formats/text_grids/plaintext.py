"""The plaintext format (`.cells`): `!` comments, and then rows of `.` (dead) and `O` (alive).

A row may stop at its last live cell:

    ! A glider
    .O
    ..O
    OOO
"""

import re
from contextlib import suppress

from conwaylab.core.bitmap import Rect
from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError, quoted
from conwaylab.files.lines import numbered_lines, parse_error
from conwaylab.files.text import clean_text
from conwaylab.formats.header import Header
from conwaylab.formats.output import encode_lines
from conwaylab.formats.prose.comments import PLAINTEXT_STYLE, comment_lines
from conwaylab.formats.text_grids.rows import format_rows, pattern_from_rows

_LIVE_SYMBOLS = "Oo*"
_NOT_PLAINTEXT = re.compile(f"[^.{_LIVE_SYMBOLS}]")


def read(text: bytes, start: int, header: Header) -> Document:
    """Read the plaintext that begins at the offset `start`. Detection has found a row in it."""
    rows: list[str] = []
    for number, line in numbered_lines(text, start):
        if line.startswith("!"):
            header.add_prose(number, line)
        elif line or rows:
            rows.append(validate_row(line, number))
    if all(line.text == "!" for line in header.prose):
        header.prose.clear()
    return header.document(pattern_from_rows(rows, _LIVE_SYMBOLS))


def validate_row(line: str, number: int) -> str:
    """Return a row of cells unchanged, or raise an error if it has any other character."""
    if invalid := _NOT_PLAINTEXT.search(line):
        raise parse_error(number, f"{quoted(invalid[0])} is neither a dead nor a live cell")
    return line


def write(document: Document) -> bytes:
    """Return the comments and the cells within the pattern's bounds as plaintext."""
    # The first `!` tells this format from a full grid, which would have edges.
    lines = _with_true_rule(comment_lines(document.comments, PLAINTEXT_STYLE), document) or ["!"]
    area = document.pattern.bounds or Rect(0, 0, 1, 1)
    return encode_lines(lines) + format_rows(document.pattern, area, b".O")


def _with_true_rule(lines: list[str], document: Document) -> list[str]:
    """Return the comment lines, corrected if they would make the file read back under another rule.

    A comment such as `!Rule: B36/S23` stays with a world whose rule is changed afterwards.
    """
    header = Header()
    with suppress(LifeError):
        for number, line in numbered_lines(clean_text(encode_lines(lines))):
            header.add_prose(number, line)
        header.read_prose()
        if not header.has_own_rule or header.file_rule == document.rule.complemented:
            return lines
    # A space after the `!` makes any other `Rule:` a mere comment.
    spaced = [re.sub(r"^!(?! |$|Name:|Author:)", "! ", line) for line in lines]
    return [f"!Rule: {document.rule}", *spaced]
