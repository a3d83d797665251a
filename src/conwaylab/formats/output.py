"""What the writers share: the lines around the cells, and Golly's coordinates.

This is the reverse of `header.py`, which explains those coordinates.
"""

from conwaylab.core.document import Document
from conwaylab.core.errors import printable
from conwaylab.core.pattern import Pattern

_MAX_COMMENT_LENGTH = 4000  # Golly takes the rest of a much longer line for cells.


def rule_with_board(document: Document) -> str:
    """Return the rule and any board in Golly's notation, such as `B3/S23:T30,20`."""
    return f"{document.rule}:{document.board}" if document.board else str(document.rule)


def to_golly(document: Document) -> Pattern:
    """Return the document's cells in Golly's coordinates."""
    return document.pattern.shift(*document.board.golly_corner if document.board else (0, 0))


def comment_lines(document: Document, prefix: str) -> list[str]:
    """Return the comments as short, printable lines that each start with `prefix`."""
    return [
        (prefix + printable(line[start : start + _MAX_COMMENT_LENGTH])).rstrip()
        for comment in document.comments
        for line in comment.splitlines() or [""]
        for start in range(0, len(line) or 1, _MAX_COMMENT_LENGTH)
    ]


def rule_table_lines(document: Document, prefix: str = "") -> list[str]:
    """Return the lines of the rule's table, if it has one. `inline_rules.py` reads them back."""
    return [prefix + line for line in document.rule.definition.splitlines()]


def encode_lines(lines: list[str]) -> bytes:
    return "".join(line + "\n" for line in lines).encode()
