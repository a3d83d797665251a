"""Document, the form in which a whole world passes between readers, writers and simulations."""

from dataclasses import dataclass, field, replace

from conwaylab.core.board import Board
from conwaylab.core.messages import UserMessage
from conwaylab.core.pattern import Pattern, living_cells
from conwaylab.core.rule import Rule


@dataclass(frozen=True)
class Document:
    """A Document is an immutable world: cells with their rule, board, generation and comments.

    The coordinates are ours and not Golly's, so a board's top left cell is (0, 0). Readers do not
    check that the cells fit the board, since the caller may yet replace the board.

    The remaining fields describe the source that the document was read from:

    - `is_grid`: the source was a full grid of cells, so its dead-edged board is only the grid's
      size.
    - `notices`: what the reader had to leave out.
    - `doubts`: reasons to suspect that the cells were misread.
    - `has_absolute_positions`: the source was a list of coordinates, so the cells are not centred
      on a board that holds them as they are.
    - `has_own_rule`: the source named a rule. If it named none, Life is assumed.
    """

    pattern: Pattern
    rule: Rule
    board: Board | None = None
    generation: int = 0
    comments: tuple[str, ...] = ()
    is_grid: bool = False
    notices: tuple[UserMessage, ...] = ()
    doubts: tuple[str, ...] = ()
    has_absolute_positions: bool = False
    has_own_rule: bool = field(default=True, compare=False)


def without_markings(document: Document) -> Document:
    """Return the document with only its live cells, under the rule without its markings."""
    rule = document.rule
    return replace(document, pattern=living_cells(document.pattern, rule), rule=rule.unmarked)
