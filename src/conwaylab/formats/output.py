"""What the writers share: the lines around the cells, and Golly's coordinates.

This is the reverse of `header.py`, which explains those coordinates.
"""

from conwaylab.core.board import Board, golly_corner
from conwaylab.core.document import Document
from conwaylab.core.pattern import Pattern
from conwaylab.core.rule import Rule


def rule_with_board(rule: Rule, board: Board | None) -> str:
    """Return the rule and any board in Golly's notation, such as `B3/S23:T30,20`."""
    return f"{rule}:{board}" if board else str(rule)


def to_golly(document: Document) -> Pattern:
    """Return the document's cells in Golly's coordinates."""
    return document.pattern.shift(*golly_corner(document.board))


def rule_table_lines(document: Document, prefix: str = "") -> list[str]:
    """Return the lines of the rule's table, if it has one. `inline_rules.py` reads them back."""
    return [prefix + line for line in document.rule.definition.splitlines()]


def encode_lines(lines: list[str]) -> bytes:
    return "".join(line + "\n" for line in lines).encode()
