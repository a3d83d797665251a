"""What the writers share: the lines around the cells, and Golly's coordinates.

This is the reverse of `header.py`, which explains those coordinates.
"""

from conwaylab.core.document import Document
from conwaylab.core.pattern import Pattern


def rule_with_board(document: Document) -> str:
    """Return the rule and any board in Golly's notation, such as `B3/S23:T30,20`."""
    return f"{document.rule}:{document.board}" if document.board else str(document.rule)


def to_golly(document: Document) -> Pattern:
    """Return the document's cells in Golly's coordinates."""
    return document.pattern.shift(*document.board.golly_corner if document.board else (0, 0))


def rule_table_lines(document: Document, prefix: str = "") -> list[str]:
    """Return the lines of the rule's table, if it has one. `inline_rules.py` reads them back."""
    return [prefix + line for line in document.rule.definition.splitlines()]


def encode_lines(lines: list[str]) -> bytes:
    return "".join(line + "\n" for line in lines).encode()
