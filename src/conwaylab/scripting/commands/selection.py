"""The functions that work on the selection and the clipboard."""

from collections.abc import Sequence
from operator import index

import numpy as np

from conwaylab.core.bitmap import Rect
from conwaylab.core.errors import LifeError
from conwaylab.core.operations.patterns import shift_by
from conwaylab.core.pattern import Pattern
from conwaylab.core.validation.memory import require_memory
from conwaylab.scripting.cell_lists import CellList, as_area
from conwaylab.scripting.commands.arguments import as_choice, as_string
from conwaylab.scripting.pasting import PASTE_MODES, limit_states, paste_area
from conwaylab.scripting.universe import NO_CELLS
from conwaylab.scripting.workspace import Workspace


class SelectionCommands:
    """SelectionCommands has the functions for the selection and the clipboard."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._random = np.random.default_rng()

    def select(self, rect_list: Sequence[int]) -> None:
        """Select a rectangle, or nothing if the list is empty."""
        if area := as_area(rect_list):
            self._workspace.universe.require_on_board(area)
        self._workspace.contents.selection = area

    def getselrect(self) -> list[int]:
        """Return the selection as [x, y, width, height], or [] if there is none."""
        return list(self._workspace.contents.selection or ())

    def shrink(self, remove_if_empty: bool = False) -> None:
        """Shrink the selection to the bounds of its cells."""
        workspace = self._workspace
        bounds = workspace.universe.cells_in(workspace.require_selection()).bounds
        if bounds or remove_if_empty:
            workspace.contents.selection = bounds

    def clear(self, where: int) -> None:
        """Kill the cells inside the selection if `where` is 0, or else those outside it."""
        universe, area = self._workspace.universe, self._workspace.require_selection()
        if index(where):
            universe.replace_cells(universe.cells_in(area))
        else:
            universe.replace_area(area, NO_CELLS)

    def randfill(self, percentage: int) -> None:
        """Replace the selected cells by random ones, of which this percentage are alive."""
        if not 1 <= index(percentage) <= 100:
            raise LifeError(f"the percentage must be from 1 to 100, not {percentage}")
        universe, area = self._workspace.universe, self._workspace.require_selection()
        shape = area.height, area.width
        require_memory(4 * area.width * area.height, "filling the selection")
        states = (self._random.integers(0, 100, shape, np.uint8) < percentage).view(np.uint8)
        if universe.rule.states > 2 and not universe.rule.weighted_sum:
            states *= self._random.integers(1, universe.rule.states, shape, np.uint8)
        universe.replace_area(area, shift_by(Pattern.from_numpy(states), area.x, area.y))

    def flip(self, direction: int) -> None:
        """Mirror the selection left for right if `direction` is 0, or else top for bottom."""
        area = self._workspace.require_selection()
        self._move_selection("flip-y" if index(direction) else "flip-x", area)

    def rotate(self, direction: int) -> None:
        """Rotate the selection clockwise if `direction` is 0, or else anticlockwise."""
        x, y, width, height = self._workspace.require_selection()
        shift = (width - 1) // 2 - (height - 1) // 2  # The middle cell's position is kept.
        area = Rect(x + shift, y - shift, height, width)
        if self._workspace.universe.clip(area) == area:
            self._move_selection("rotate-270" if index(direction) else "rotate-90", area)
        else:
            self._workspace.host.show_error("The rotated selection would not fit on the board.")

    def _move_selection(self, transform: str, destination: Rect) -> None:
        """Transform the selected rectangle, put it in place of another, and select that."""
        universe, area = self._workspace.universe, self._workspace.require_selection()
        corners = Pattern(area.corners).transform(transform, about=(0, 0)).bounds
        assert corners
        cells = universe.cells_in(area).transform(transform, about=(0, 0))
        moved = shift_by(cells, destination.x - corners.x, destination.y - corners.y)
        universe.replace_area(area, NO_CELLS)
        universe.replace_area(destination, moved)
        self._workspace.contents.selection = destination

    def advance(self, where: int, numgens: int) -> None:
        """Step only the cells inside the selection if `where` is 0, or else only those outside it.

        Each part is stepped as if the other were empty. The generation does not change.
        """
        if index(numgens) <= 0:
            return
        universe, area = self._workspace.universe, self._workspace.require_selection()
        inside = universe.cells_in(area)
        outside = universe.pattern - inside
        for _ in range(numgens):
            if index(where):
                stepped = self._next_generation(outside, universe.generation)
                outside = stepped - stepped.crop(area)
            else:
                inside = self._next_generation(inside, 0).crop(area)
        universe.replace_cells(inside | outside)

    def _next_generation(self, cells: Pattern, generation: int) -> Pattern:
        """Step some cells once. Under a B0 rule, the result depends on their generation."""
        scratch = self._workspace.scratch_universe()
        scratch.replace_cells(cells, generation)
        scratch.run(1)
        return scratch.pattern

    # The clipboard

    def copy(self) -> None:
        """Put the selection on the clipboard."""
        workspace = self._workspace
        workspace.clipboard.copy(workspace.universe, workspace.require_selection())

    def cut(self) -> None:
        """Put the selection on the clipboard, and kill its cells."""
        self.copy()
        self.clear(0)

    def paste(self, x: int, y: int, mode: str) -> None:
        """Paste as much as fits of the clipboard's rectangle, with its corner at (x, y)."""
        workspace, universe = self._workspace, self._workspace.universe
        x, y, mode = index(x), index(y), as_choice(mode, "mode", PASTE_MODES)
        universe.require_on_board(Rect(x, y, 1, 1))
        clipping = workspace.clipboard.clipping(universe.rule)
        if area := universe.clip(Rect(x, y, clipping.width, clipping.height)):
            cells = shift_by(clipping.pattern, x, y).crop(area)
            if mode == "xor" and not area.overlap(universe.bounds or Rect(0, 0, 0, 0)):
                mode = "or"  # Golly then lowers any states that are too high, as it does for "or".
            limited = limit_states(cells, universe.rule.states) if mode in ("or", "copy") else cells
            paste_area(universe, limited, area, mode)
            if limited is not cells:
                workspace.host.show_error(f"Lowered the pasted states that {universe.rule} lacks.")

    def getclip(self) -> list[int]:
        """Return the width and height of the clipboard's rectangle, and then its cell list."""
        clipping = self._workspace.clipboard.clipping(self._workspace.universe.rule)
        cells = CellList.of_pattern(clipping.pattern, clipping.is_multistate)
        return [clipping.width, clipping.height, *cells.to_list()]

    def getclipstr(self) -> str:
        """Return the text on the clipboard."""
        return self._workspace.clipboard.text

    def setclipstr(self, string: str) -> None:
        """Put any text on the clipboard."""
        self._workspace.clipboard.set_text(as_string(string))
