"""Looking at a world: fitting, following, and the user's own moves."""

from dataclasses import replace

from conwaylab.core.bitmap import Rect, States
from conwaylab.core.board import clipped
from conwaylab.player.viewport import Viewport
from conwaylab.world.settings import Pair
from conwaylab.world.world import World, simulation_of


class Viewing:
    """The part of `Player` that deals with the view. While it follows, every cell is in view."""

    def __init__(self, world: World) -> None:
        self.world, self.simulation = world, simulation_of(world)
        self.viewport = Viewport()
        self._is_following = False
        self._follow()

    @property
    def is_following(self) -> bool:
        return self._is_following

    @is_following.setter
    def is_following(self, is_following: bool) -> None:
        self._is_following = is_following
        if is_following:
            self.viewport.free_to_follow()
            self._follow(closely=True)

    def toggle_following(self) -> None:
        self.is_following = not self.is_following

    def _follow(self, closely: bool = False) -> None:
        """Bring the view into line with the world, after a change to either."""
        view = self.viewport
        view.is_sheared = self.simulation.rule.is_hexagonal and not view.is_snapped
        if self.is_following and (bounds := self.world.bounds):
            view.follow(bounds)
            if closely:
                view.close_in_on(bounds)

    @property
    def visible(self) -> Rect | None:
        """The cells of the board that are in view."""
        return clipped(self.viewport.window.fine(self.viewport.zoom), self.simulation.board)

    def raster(self) -> States:
        """The viewport's window as a [row, column] array."""
        return self.world.raster(self.viewport.window, self.viewport.zoom)

    def resize(self, width: int, height: int) -> None:
        if (width, height) != (self.viewport.width, self.viewport.height):
            self.viewport.resize(width, height)
            self._follow()

    def pan(self, right: int, down: int) -> None:
        """Move the view by this many pixels, and stop following."""
        self.viewport.pan(right, down)
        self.is_following = False

    def reveal(self, cell: Pair) -> None:
        """Pan just far enough to show a cell."""
        if any(overhang := self.viewport.overhang(cell)):
            self.pan(*overhang)

    def zoom(self, steps: int, around: Pair | None = None) -> None:
        """Following goes on at the new scale, unless the cells no longer fit."""
        view = self.viewport
        view.zoom_by(steps, around)
        if self.is_following and (bounds := self.world.bounds) and not view.shows(bounds):
            (centred := replace(view)).centre_on(bounds)
            if centred.shows(bounds):
                view.look_as(centred)
            else:
                self.is_following = False

    def fit(self) -> None:
        """Show the whole board, or on the open plane every live cell."""
        area, board, view = self.simulation.extent, self.simulation.board, self.viewport
        area = area._replace(width=area.width or 1, height=area.height or 1)
        if board and board.is_finite:
            view.fill_with(area)
            view.closest = view.scale
        else:
            view.fit(area.grow(max(area[2:]) // 16), view.roomy_scale)
            view.free_to_follow()
