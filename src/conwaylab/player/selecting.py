"""The layer of `Player` that selects cells, and copies, deletes, turns and moves them."""

from conwaylab import formats
from conwaylab.core.bitmap import Rect
from conwaylab.core.board import clip_to_board
from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError
from conwaylab.core.operations.patterns import shift_to
from conwaylab.core.operations.transforms import transform_named
from conwaylab.core.operations.wrapping import carry_across_edges, wrap_area, wrap_pattern_checked
from conwaylab.core.pattern import Pattern
from conwaylab.player.editing import Editing
from conwaylab.player.playback import Clock
from conwaylab.player.selection import FloatingCells, Selection
from conwaylab.world.world import World


class Selecting(Editing):
    """This class is the part of `Player` that deals with the selection."""

    def __init__(self, world: World, clock: Clock, memory: int) -> None:
        super().__init__(world, clock, memory)
        self.clipboard = Document(Pattern(), self.simulation.rule)
        self._last_move_gesture: object = None

    @property
    def selection(self) -> Rect | None:
        """Return the selected rectangle, if any. It reaches off the board only where that wraps."""
        if not self._selection or not (parts := self.selected_areas):
            return None
        return parts[0] if len(parts) == 1 else self._selection.area

    @property
    def selected_areas(self) -> list[Rect]:
        """Return the selection as it lies on the board, where joined edges may split it."""
        return wrap_area(self._selection.area, self.simulation.board) if self._selection else []

    def select(self, area: Rect | None) -> None:
        """Select a rectangle, or nothing. Any cells that were floating stay where they are."""
        on_board = clip_to_board(area, self.simulation.board) if area else None
        self._selection = Selection(on_board) if on_board else None

    def select_all(self) -> None:
        self.select(self.world.bounds)

    def require_selection(self) -> Selection:
        if not self._selection:
            raise LifeError("nothing is selected")
        return self._selection

    def _selected_or_all_cells(self) -> Pattern:
        cells = self.simulation.pattern
        return self._selection.cells(cells, self.simulation.board) if self._selection else cells

    def _lift_selection(self) -> FloatingCells:
        return self.require_selection().lift(self.simulation.pattern, self.simulation.board)

    def copy(self) -> str:
        """Put the selection, or else everything, on `clipboard`, and return it as RLE text.

        The text has the world's comments if it has all of the world's cells.
        """
        selected = self._selected_or_all_cells()
        if not (cells := shift_to(selected, 0, 0)):
            raise LifeError("there are no live cells to copy")
        comments = self._comments() if selected == self.simulation.pattern else ()
        copied = Document(cells, self.simulation.rule, comments=comments)
        rle, _ = formats.write(copied, "rle")
        self.clipboard = copied
        return rle.decode()

    def clipboard_text(self) -> str:
        """Return what was last copied as RLE, or "" if nothing has been."""
        return formats.write(self.clipboard, "rle")[0].decode() if self.clipboard.pattern else ""

    def cut(self) -> str:
        """Copy the selected cells as `copy` does, and then delete them."""
        self.require_selection()
        rle = self.copy()
        self.delete()
        return rle

    def delete(self) -> None:
        """Delete the selected cells, which uncovers any that they were floating over."""
        area = self.require_selection().area
        self._edit(self._lift_selection().background)
        self._selection = Selection(area)

    def transform(self, name: str) -> None:
        """Rotate or reflect the pending paste, or else the selection, by a name like "flip-x"."""
        transform = transform_named(name, self.simulation.rule.is_hexagonal)
        if self.floating:
            self.floating = transform.apply_to_pattern(self.floating)
        else:
            self._show_lifted(self._lift_selection().with_transform(transform))

    def grab_selection(self, square: Rect) -> bool:
        """Return whether the selection covers a square, and if so get ready to drag it from there.

        A selection can be dragged only while it touches the board. So if the square is in a part
        that has wrapped round, that part becomes the one that is on the board.
        """
        if not any(area.overlap(square) for area in self.selected_areas):
            return False
        selection, board = self.require_selection(), self.simulation.board
        if board and not selection.area.overlap(square):
            cells = selection.cells(self.simulation.pattern, board)
            cells, area = carry_across_edges(cells, selection.area, square, board)
            background = self._lift_selection().background
            self._selection = Selection(area, FloatingCells(background, cells, area))
        return True

    def move_selection(self, right: int, down: int, gesture: object = None) -> None:
        """Move the selected cells by this many cells, as far as the board's edges allow."""
        lifted = self._lift_selection()
        # Within one drag the offset may run past an edge, so that the cells are under the pointer
        # again when it comes back.
        is_continued = gesture is not None and gesture is self._last_move_gesture
        x, y = lifted.offset if is_continued else lifted.clamped_offset(self.simulation.board)
        self._last_move_gesture = gesture
        self._hold_view_still()
        self._show_lifted(lifted._replace(offset=(x + right, y + down)), gesture)

    def _show_lifted(self, lifted: FloatingCells, gesture: object = None) -> None:
        """Edit the world to show the lifted cells over their background, and select them."""
        cells, area = lifted.in_position(self.simulation.board)
        merged = lifted.background | wrap_pattern_checked(cells, self.simulation.board)
        self.pause()  # A step would stop the cells from floating.
        self._edit(merged, gesture)
        self._selection = Selection(area, lifted)
