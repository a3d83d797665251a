"""The functions that read and write cells, and that work on cell lists."""

from collections.abc import Sequence
from operator import index

from conwaylab.core.errors import LifeError
from conwaylab.scripting.cell_lists import CellList, as_area, golly_hash, parse_cells
from conwaylab.scripting.commands.arguments import as_choice, as_string
from conwaylab.scripting.pasting import PASTE_MODES, put_cells
from conwaylab.scripting.universe import NO_CELLS
from conwaylab.scripting.workspace import Workspace

_PUT_MODES = *PASTE_MODES, "not"


class CellCommands:
    """CellCommands has the functions for cells and cell lists."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def new(self, title: str) -> None:
        """Empty the universe and go to generation 0. An empty title keeps the layer's name."""
        workspace, layer = self._workspace, self._workspace.layer
        layer.name = as_string(title) or layer.name
        workspace.universe.replace_cells(NO_CELLS, 0)
        workspace.contents.forget_pattern()
        layer.view, layer.cursor = workspace.new_view, "Draw"

    def setcell(self, x: int, y: int, state: int) -> None:
        """Set one cell's state."""
        self._workspace.universe.set_state(index(x), index(y), index(state))

    def getcell(self, x: int, y: int) -> int:
        """Return one cell's state."""
        return self._workspace.universe.state_at(index(x), index(y))

    def getrect(self) -> list[int]:
        """Return the bounds of the cells as [x, y, width, height], or [] if there are none."""
        return list(self._workspace.universe.bounds or ())

    def getcells(self, rect_list: Sequence[int]) -> list[int]:
        """Return a cell list of the cells in a rectangle, in reading order."""
        universe = self._workspace.universe
        if not (area := as_area(rect_list)):
            return []
        universe.require_on_board(area)
        return CellList.of_pattern(universe.cells_in(area), universe.rule.states > 2).to_list()

    def putcells(
        self, cell_list: Sequence[int], x0: int = 0, y0: int = 0,
        axx: int = 1, axy: int = 0, ayx: int = 0, ayy: int = 1, mode: str = "or",
    ) -> None:  # fmt: skip
        """Transform a cell list and put it in the universe. Only the listed cells can change."""
        cells = CellList.of_list(cell_list).transformed(x0, y0, axx, axy, ayx, ayy)
        put_cells(self._workspace.universe, cells, as_choice(mode, "mode", _PUT_MODES))

    def hash(self, rect_list: Sequence[int]) -> int:
        """Return a hash of the cells in a rectangle, which does not depend on where that lies."""
        universe = self._workspace.universe
        if not (area := as_area(rect_list)):
            raise LifeError("the rectangle is empty")
        universe.require_on_board(area)
        return golly_hash(universe.cells_in(area), area, universe.rule.states > 2)

    def parse(
        self, string: str, x0: int = 0, y0: int = 0,
        axx: int = 1, axy: int = 0, ayx: int = 0, ayy: int = 1,
    ) -> list[int]:  # fmt: skip
        """Return the transformed cell list of RLE that has no header, or of rows of . and *."""
        return parse_cells(as_string(string)).transformed(x0, y0, axx, axy, ayx, ayy).to_list()

    def transform(
        self, cell_list: Sequence[int], x0: int, y0: int,
        axx: int = 1, axy: int = 0, ayx: int = 0, ayy: int = 1,
    ) -> list[int]:  # fmt: skip
        """Return a cell list with (x, y) moved to (x0 + x*axx + y*axy, y0 + x*ayx + y*ayy)."""
        return CellList.of_list(cell_list).transformed(x0, y0, axx, axy, ayx, ayy).to_list()

    def join(self, cell_list1: Sequence[int], cell_list2: Sequence[int]) -> list[int]:
        """Return one cell list after the other. The result is multi-state if either is."""
        return CellList.of_list(cell_list1).joined(CellList.of_list(cell_list2)).to_list()

    def evolve(self, cell_list: Sequence[int], numgens: int) -> list[int]:
        """Return a cell list after some generations of the current rule, on the current board."""
        if index(numgens) < 0:
            raise LifeError(f"the number of generations cannot be {numgens}")
        scratch = self._workspace.scratch_universe()
        put_cells(scratch, CellList.of_list(cell_list), "copy")
        scratch.run(index(numgens))
        return CellList.of_pattern(scratch.pattern, scratch.rule.states > 2).to_list()
