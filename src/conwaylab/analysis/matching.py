"""Find and replace in a world: in its rule's own orientations, and across its joined edges."""

from conwaylab.core.bitmap import Rect
from conwaylab.core.board import Board, stretched
from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError
from conwaylab.core.operations.wrapping import carried, unrolled
from conwaylab.core.pattern import Pattern, living_cells
from conwaylab.core.storage import copies
from conwaylab.core.storage.copies import Copies
from conwaylab.world.settings import require_fit


class Matches:
    """The copies of `old`. `new` is what would replace one, as it lies beside `old`.

    Markings play no part in what is found.
    """

    def __init__(self, document: Document, old: Pattern, new: Pattern) -> None:
        self._document, board = document, document.board
        self._living = living_cells(document.pattern, document.rule)
        old, new = copies.require_small(living_cells(old, document.rule)), copies.require_small(new)
        swaps = [(turn.pattern(old), turn.pattern(new)) for turn in document.rule.turns]
        reach = max(max((shape.bounds or (0, 0, 0, 0))[2:]) for shape, _ in swaps)
        self._inside = copies.find_copies(unrolled(self._living, board, reach + 1), swaps)
        # One that lies across an edge is found on both sides of it.
        self._across: dict[Pattern, Pattern] = {}
        if board and board.edges != "dead":
            self._inside = [self._sort_out(each, board) for each in self._inside]
        self.count = copies.count_copies(self._inside) + len(self._across)

    def _sort_out(self, found: Copies, board: Board) -> Copies:
        """Keep those that are wholly on the board, and note those that are partly."""
        if not found.corners.bounds or not found.old.bounds:
            return found
        x, y, width, height = stretched(found.corners.bounds, board)
        _, _, wide, tall = found.old.bounds
        dx, dy = (wide - 1) * bool(board.width), (tall - 1) * bool(board.height)
        inside = found.corners.crop(Rect(x, y, max(width - dx, 0), max(height - dy, 0)))
        for corner in found.corners.crop(Rect(x - dx, y - dy, width + dx, height + dy)) - inside:
            cells = carried(found.old.shift(*corner), board)
            if cells.population == found.old.population and cells <= self._living:
                self._across.setdefault(cells, found.new.shift(*corner))
        return found._replace(corners=inside)

    def listed(self) -> list[Pattern]:
        return [*copies.list_copies(self._inside), *self._across]

    def cells(self) -> Pattern:
        """Those of all the copies."""
        return _union([*(each.cells_of(each.old) for each in self._inside), *self._across])

    def replaced(self) -> Pattern:
        """The world's cells with the new in place of the old, unless they would not fit."""
        rule, board = self._document.rule, self._document.board
        given = _union(
            [*(each.cells_of(each.new) for each in self._inside), *self._across.values()]
        )
        if board and given.bounds:
            room = stretched(given.bounds, board)
            room = room.grow(0 if board.edges == "dead" else max(room[2:]))
            if room.union(given.bounds) != room:
                raise LifeError(f"a replacement would not fit on the {board.describe()}")
        require_fit(given, rule, None)
        return self._document.pattern - self.cells() | carried(given, board)


def _union(patterns: list[Pattern]) -> Pattern:
    """In pairs, so that many small ones do not each cost as much as the whole."""
    while len(patterns) > 1:
        pairs = zip(patterns[::2], [*patterns[1::2], Pattern()], strict=False)
        patterns = [first | second for first, second in pairs]
    return patterns[0] if patterns else Pattern()
