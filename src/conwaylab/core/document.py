"""Everything that a file can say about a world."""

from dataclasses import dataclass, field, replace

from conwaylab.core.board import Board
from conwaylab.core.messages import UserMessage
from conwaylab.core.pattern import Pattern, living_cells
from conwaylab.core.rule import Rule


@dataclass(frozen=True)
class Document:
    """An immutable world, in our coordinates: a board's top left cell is (0, 0).

    Readers do not check that the cells suit the board, since a caller may yet replace the board.
    `is_grid` marks a full grid of cells, whose dead-edged board is only the size of the text.
    `is_placed` marks a list of coordinates, which stay as they are on any board that holds them.
    `notices` says what a reader had to leave out, and `doubts` why the cells may be wrong.
    `names_rule` is False for a source that has no rule of its own, and so is taken for Life.
    """

    pattern: Pattern
    rule: Rule
    board: Board | None = None
    generation: int = 0
    comments: tuple[str, ...] = ()
    is_grid: bool = False
    notices: tuple[UserMessage, ...] = ()
    doubts: tuple[str, ...] = ()
    is_placed: bool = False
    names_rule: bool = field(default=True, compare=False)


def without_markings(document: Document) -> Document:
    """Return just the living cells, under the plain rule."""
    rule = document.rule
    return replace(document, pattern=living_cells(document.pattern, rule), rule=rule.unmarked)
