"""The functions that move the view, and that bring the screen up to date."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from math import floor
from operator import index

from conwaylab.core.bitmap import Rect
from conwaylab.core.errors import LifeError
from conwaylab.player.viewport import MAX_ZOOM
from conwaylab.scripting.cell_lists import as_area
from conwaylab.scripting.commands.arguments import as_index, clamp, parse_number, with_separators
from conwaylab.scripting.views import MAX_MAGNIFICATION, centred_on, fitted_view, magnification_of
from conwaylab.scripting.workspace import Workspace


class ViewingCommands:
    """ViewingCommands has the functions that Golly's help lists under viewing."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def setpos(self, x: str, y: str) -> None:
        """Put a cell in the middle of the view. Its coordinates are given as strings."""
        cell = parse_number(x, "x"), parse_number(y, "y")
        self._workspace.universe.require_on_board(Rect(*cell, 1, 1))
        self._workspace.layer.view = centred_on(self._workspace.layer.view, *cell)

    def getpos(self, sepchar: str | bytes = "\0") -> tuple[str, str]:
        """Return the coordinates of the cell in the middle of the view, as strings."""
        view = self._workspace.layer.view
        return with_separators(floor(view.x), sepchar), with_separators(floor(view.y), sepchar)

    def setmag(self, mag: int) -> None:
        """Zoom so that a cell is 2**mag pixels wide."""
        view = replace(self._workspace.layer.view)
        view.zoom_to(Fraction(2) ** clamp(mag, -MAX_ZOOM, MAX_MAGNIFICATION))
        self._workspace.layer.view = view

    def getmag(self) -> int:
        """Return the base-2 logarithm of a cell's width in pixels, rounded down."""
        return magnification_of(self._workspace.layer.view)

    def fit(self) -> None:
        """Show all of the cells."""
        workspace = self._workspace
        workspace.layer.view = fitted_view(workspace.layer.view, workspace.universe.bounds)

    def fitsel(self) -> None:
        """Show all of the selection."""
        workspace = self._workspace
        workspace.layer.view = fitted_view(workspace.layer.view, workspace.require_selection())

    def visrect(self, rect_list: Sequence[int]) -> bool:
        """Return whether the whole of a rectangle is in view."""
        if not (area := as_area(rect_list)):
            raise LifeError("the rectangle is empty")
        self._workspace.universe.require_on_board(area)
        return self._workspace.layer.view.shows(area)

    def setview(self, wd: int, ht: int) -> None:
        """Set the view's size in pixels. A page keeps its own size."""
        self._workspace.resize_views(max(index(wd), 1), max(index(ht), 1))

    def getview(self, index: int = -1) -> tuple[int, int]:
        """Return the view's width and height in pixels, which are the same for every layer."""
        if index != -1:
            as_index(index, "a layer's index", len(self._workspace.layers))
        return self._workspace.layer.view.width, self._workspace.layer.view.height

    def autoupdate(self, flag: bool) -> None:
        """Start or stop showing the effect of every function at once."""
        self._workspace.updates_automatically = bool(flag)

    def update(self) -> None:
        """Show the current layer now."""
        self._workspace.update()
