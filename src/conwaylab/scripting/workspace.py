"""Workspace, the state that a script's commands share, which stands in for Golly's window."""

import time
from collections import deque
from dataclasses import replace

from conwaylab.core.b0_emulation import with_true_cells
from conwaylab.core.bitmap import Rect
from conwaylab.core.board import golly_corner
from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError
from conwaylab.core.rule import Rule
from conwaylab.formats import Hints
from conwaylab.player.viewport import Viewport
from conwaylab.scripting.algorithms import algorithm_for
from conwaylab.scripting.clipboard import Clipboard
from conwaylab.scripting.host import Dialog, Host, Scene
from conwaylab.scripting.layers import Layer, LayerContents
from conwaylab.scripting.universe import NO_CELLS, Universe
from conwaylab.scripting.views import fitted_view, shifted_view, zoomed_view

_POLL_SECONDS = 0.01  # The host is asked for the user's input at most this often.


class Workspace:
    """A Workspace has the layers, the clipboard and the settings, and keeps a Host up to date.

    `layer`, `contents` and `universe` belong to the current layer. `options` has only those
    that the script has set.
    """

    def __init__(self, host: Host, scene: Scene, drawing_state: int = 1) -> None:
        self.host = host
        self.clipboard = Clipboard(host.read_clipboard)
        self.options: dict[str, int] = {}
        self.updates_automatically = False
        self.events: deque[str] = deque()
        self.pointer = ""
        self._is_listening = False
        self._next_poll_time = 0.0
        self._opening_scene = scene
        self.layer = _layer_of(scene)
        self.layers = [self.layer]
        self.choose_layer(0)
        self.layer.options["drawingstate"] = drawing_state
        self._opening_cells = self._cells_version
        self._shown = self._cells_version, self.contents.selection
        self._shown_view, self._shown_board = self.layer.view, self.universe.board
        # This is the view of a new pattern, which a search needs too often to make afresh.
        self.new_view = zoomed_view(fitted_view(self.layer.view, None), -1)
        self._rule_tables: dict[str, Rule] = {}
        self._scratch: Universe | None = None

    def choose_layer(self, index: int) -> None:
        """Make a layer current. It takes the last one's view and cursor, if the options say so."""
        layer = self.layers[index]
        if self.options.get("syncviews"):
            layer.view = self.layer.view
        if self.options.get("synccursors", True):
            layer.cursor = self.layer.cursor
        self.layer_index, self.layer = index, layer
        self.contents, self.universe = layer.contents, layer.contents.universe

    def require_selection(self) -> Rect:
        if not self.contents.selection:
            raise LifeError("nothing is selected")
        return self.contents.selection

    def scratch_universe(self) -> Universe:
        """Return an empty universe at generation 0, with the current rule and board."""
        rule, board = self.universe.rule, self.universe.board
        if self._scratch and (self._scratch.rule, self._scratch.board) == (rule, board):
            self._scratch.replace_cells(NO_CELLS, 0)
        else:
            self._scratch = Universe(Document(NO_CELLS, rule, board))
        return self._scratch

    def remember_rule(self, rule: Rule) -> None:
        """Let the script name a rule table later, though it may be in no folder."""
        if rule.definition:
            self._rule_tables[rule.name] = rule

    @property
    def hints(self) -> Hints:
        """The hints for reading a pattern or a rule, which may name a remembered table."""
        known_rules = self.universe.rule, *self._rule_tables.values()
        return Hints(known_rules=known_rules, ignores_late_cxrle=True)

    def resize_views(self, width: int, height: int) -> None:
        self.new_view = replace(self.new_view, width=width, height=height)
        for layer in self.layers:
            layer.view = replace(layer.view, width=width, height=height)

    # Keeping the host up to date

    @property
    def _cells_version(self) -> tuple[Universe, int]:
        return self.universe, self.universe.revision

    @property
    def has_new_cells(self) -> bool:
        """Whether the current layer may differ from the world that the script was given."""
        return self._cells_version != self._opening_cells

    def scene(self) -> Scene:
        """Return the current layer. The scene has a view if the host has yet to show it."""
        contents, board = self.contents, self.universe.board
        document, start = self._opening_scene[:2]
        if self.has_new_cells:
            document = self._as_world_holds(self.universe.document())
            start = self._as_world_holds(contents.start.document) if contents.start else document
        left, top = golly_corner(board)
        selection = contents.selection.shift(-left, -top) if contents.selection else None
        # A new board moves our (0, 0), and so moves the view in our coordinates.
        is_view_new = self.layer.view is not self._shown_view or board != self._shown_board
        view = shifted_view(self.layer.view, -left, -top) if is_view_new else None
        return Scene(document, start, selection, view)

    def _as_world_holds(self, document: Document) -> Document:
        return with_true_cells(replace(document, comments=self.contents.comments))

    def update(self) -> None:
        """Show the current layer, if there is a screen and it is out of date."""
        if not self.host.has_screen:
            return
        state = self._cells_version, self.contents.selection
        if state != self._shown or self.layer.view is not self._shown_view:
            self._exchange(self.scene())
            self._shown = state

    def ask(self, dialog: Dialog) -> str | None:
        """Show the current layer, and return the answer to a dialog, or None if it is cancelled."""
        self.update()
        return self.host.ask(dialog)

    def listen(self, is_listening: bool) -> None:
        """Start or stop collecting keys and clicks in `events`."""
        if is_listening != self._is_listening:
            self._is_listening = is_listening
            self._exchange(None)
        if not is_listening:
            self.events.clear()

    def poll(self) -> None:
        """Bring `events`, `pointer` and the view up to date, unless that was done just now."""
        if time.perf_counter() >= self._next_poll_time:
            self._exchange(None)

    def _exchange(self, scene: Scene | None) -> None:
        user_input = self.host.exchange(scene, self._is_listening)
        if scene:
            self._shown_view, self._shown_board = self.layer.view, self.universe.board
        self._next_poll_time = time.perf_counter() + _POLL_SECONDS
        self.events += user_input.events
        self.pointer = user_input.pointer
        if user_input.drawing_state is not None:
            self.layer.options["drawingstate"] = user_input.drawing_state
        if user_input.view and self.layer.view is self._shown_view:
            view = shifted_view(user_input.view, *golly_corner(self._shown_board))
            self.layer.view = self._shown_view = view


def _layer_of(scene: Scene) -> Layer:
    universe = Universe(scene.document)
    corner = golly_corner(universe.board)
    algorithm = algorithm_for(universe.rule)
    contents = LayerContents(universe, algorithm, algorithm.base, comments=scene.document.comments)
    contents.selection = universe.clip(scene.selection.shift(*corner)) if scene.selection else None
    view = shifted_view(scene.view, *corner) if scene.view else None
    layer = Layer(contents, view or fitted_view(Viewport(), universe.bounds))
    if scene.start.generation < scene.document.generation:
        contents.start = layer.starting_point(scene.start)
    return layer
