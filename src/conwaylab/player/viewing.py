"""The bottom layer of `Player`, which pans, zooms, fits, follows and tracks."""

from dataclasses import replace

from conwaylab.core.bitmap import Rect, States
from conwaylab.core.board import clip_to_board
from conwaylab.core.validation.arrays import as_raster_arguments
from conwaylab.player.lifeviewer.active_script import ActiveScript
from conwaylab.player.viewport import Viewport, with_margin
from conwaylab.world.settings import Pair
from conwaylab.world.world import World, simulation_of


class Viewing:
    """This class is the part of `Player` that manages the viewport.

    While `is_following` is true, the view moves and zooms by itself to keep every cell in sight.
    `script` is the LifeViewer script that the world was opened with.
    """

    def __init__(self, world: World) -> None:
        self.world = world
        self.simulation = simulation_of(world)
        self.simulation.require_room()
        self.viewport = Viewport()
        self.is_following = False
        self.script = ActiveScript()
        self._update_view()

    def _start_script(self, script: ActiveScript) -> None:
        """Obey a newly opened world's script from now on. This does not yet move the view."""
        self._switch_script(script)
        self.viewport.velocity = script.commands.track
        if script.centre or script.commands.zoom:
            self.is_following = False

    def _switch_script(self, script: ActiveScript) -> None:
        """Change to another world's script. Following that a script began ends with that script."""
        if script is self.script:
            return
        if not self.is_following:
            self.script.drop_autofit()
        if self.script.commands.autofit or script.commands.autofit or script.commands.track:
            self.is_following = script.commands.autofit
        self.script = script

    def show_opening_view(self) -> None:
        """Fit the world, and then apply the script's X, Y and ZOOM.

        They are ignored if they miss a pattern that has been placed away from (0, 0), as by `--at`.
        """
        self.fit()
        if self.is_following:
            return
        view, zoom = replace(self.viewport), self.script.commands.zoom
        if zoom and view.script_zoom_factor:
            view.zoom_to(zoom * view.script_zoom_factor)
        if centre := self.script.centre_at(self.world.generation):
            view.move_to(*centre)
        bounds = self.world.bounds or Rect(0, 0, 0, 0)
        is_placed = (bounds.x, bounds.y) != (0, 0)
        if not is_placed or bounds.overlap(view.window.zoom_in(view.zoom)):
            self.viewport.copy_view(view)

    def _hold_view_still(self) -> None:
        """Stop following and tracking."""
        self.is_following = False
        self.viewport.velocity = None

    def show_view(self, view: Viewport) -> None:
        """Take another viewport's middle and scale, and stop following or tracking."""
        self.viewport.move_to(view.x, view.y)
        self.viewport.zoom_to(view.scale)
        self._hold_view_still()

    def toggle_following(self) -> None:
        self.is_following = not self.is_following
        if self.is_following:
            self.viewport.reset_follow_scale()
            self._update_view(zoom_in=True)

    def _update_view(self, zoom_in: bool = False) -> None:
        """Adapt the view to the rule's grid, and track or follow the cells.

        Call this after a change to the world or the view. With `zoom_in`, following zooms in even
        if that gains only a little.
        """
        view = self.viewport
        view.is_sheared = self.simulation.rule.is_hexagonal and not view.is_snapped
        view.track_to(self.world.generation)
        if self.is_following and (bounds := self.world.bounds):
            view.velocity = None
            view.follow(bounds)
            if zoom_in:
                view.zoom_in_on(bounds)

    @property
    def visible(self) -> Rect | None:
        """Return the part of the board that is in view, in cells."""
        area = self.viewport.window.zoom_in(self.viewport.zoom)
        return clip_to_board(area, self.simulation.board)

    def raster(self, window: Rect | None = None) -> States:
        """Return the states in the viewport's window, or a part of it, as a [row, column] array.

        When zoomed out, each entry has the state of one of its cells, and a live one if it can.
        """
        view, zoom = as_raster_arguments(window or self.viewport.window, self.viewport.zoom)
        return self.simulation.state_raster(view, zoom)

    def resize(self, width: int, height: int) -> None:
        if (width, height) != (self.viewport.width, self.viewport.height):
            self.viewport.resize(width, height)
            self._update_view()

    def pan(self, right: int, down: int) -> None:
        """Move the view by this many pixels, and stop following or tracking."""
        self.viewport.pan(right, down)
        self._hold_view_still()

    def zoom(self, steps: int, around: Pair | None = None) -> None:
        """Zoom as `Viewport.zoom_by` does. Stop following if the cells no longer fit the screen."""
        view = self.viewport
        view.zoom_by(steps, around)
        if self.is_following and (bounds := self.world.bounds) and not view.shows(bounds):
            centred = replace(view)
            centred.centre_on(bounds)
            if centred.shows(bounds):
                view.copy_view(centred)
            else:
                self.is_following = False

    def fit(self) -> None:
        """Show the whole of a finite board, or else every live cell."""
        view, board, area = self.viewport, self.simulation.board, self.simulation.extent
        area = area._replace(width=area.width or 1, height=area.height or 1)
        if board and board.is_finite:
            view.fit_board(area)
            view.max_follow_scale = view.scale
        else:
            view.fit(with_margin(area, 16), view.preferred_scale)
            view.reset_follow_scale()
