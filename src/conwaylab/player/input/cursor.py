"""Editing by keys: a cursor on a cell, which can draw, select, move and paste."""

from conwaylab.core.bitmap import Rect
from conwaylab.core.operations.wrapping import nudge_onto
from conwaylab.player.input.gestures import Gesture, Moving, Selecting, Stroke, grab
from conwaylab.player.player import Player
from conwaylab.world.settings import Pair, require_state


class Cursor:
    """It is hidden until it is used. Moving it extends any gesture."""

    def __init__(self, player: Player) -> None:
        self._player = player
        self.cell: Pair | None = None
        self.gesture: Gesture | None = None
        self._pen, self._pens_rule = 1, player.simulation.rule

    @property
    def pen(self) -> int:
        """The state that it and its user's pointer draw in, which is 1 under each new rule."""
        return self._pen if self._pens_rule == self._player.simulation.rule else 1

    def choose_pen(self, state: int) -> None:
        require_state(state, rule := self._player.simulation.rule)
        self._pen, self._pens_rule = state, rule

    def cycle_pen(self, steps: int) -> None:
        self.choose_pen((self.pen + steps) % self._player.simulation.rule.states)

    def shown(self) -> Pair:
        """The cursor's cell, which comes to the middle if it was hidden or out of view."""
        view = self._player.viewport
        if not self.cell or not view.window.fine(view.zoom).overlap(Rect(*self.cell, 1, 1)):
            if not isinstance(self.gesture, Selecting):
                self.lift()
            self.cell = self._on_board(*view.middle)
        return self.cell

    def _on_board(self, x: int, y: int) -> Pair:
        right, down = nudge_onto(Rect(x, y, 1, 1), self._player.simulation.board)
        return x + right, y + down

    def nudge(self, right: int, down: int) -> None:
        (x, y), zoom = self.shown(), self._player.viewport.zoom
        cell = self._on_board(x + (right << zoom), y + (down << zoom))
        self.move_to(cell)
        self._player.reveal(cell)

    def move_to(self, cell: Pair) -> None:
        self.cell = cell
        if self.gesture:
            self.gesture.reach(cell)

    def press(self) -> None:
        """Put down a waiting paste or the carried selection, or else start a stroke."""
        cell, was_moving = self.shown(), isinstance(self.gesture, Moving)
        self.lift()
        if self._player.floating:
            self._player.paste(*cell)
        elif was_moving:
            self._player.select(None)
        else:
            self.gesture = Stroke(self._player, cell, self.pen)

    def tap(self) -> None:
        self.press()
        self.lift()

    def grab(self) -> None:
        self.gesture = grab(self._player, cell := self.shown())
        self.move_to(cell)

    def toggle_pen(self) -> None:
        if isinstance(self.gesture, Stroke):
            self.lift()
        else:
            self.press()

    def toggle_selecting(self) -> None:
        self._toggle(Selecting)

    def toggle_moving(self) -> None:
        self._toggle(Moving)

    def _toggle(self, kind: type[Selecting | Moving]) -> None:
        cell = self.shown()
        self.gesture = None if isinstance(self.gesture, kind) else kind(self._player, cell)
        self.move_to(cell)

    def lift(self) -> None:
        self.gesture = None

    def hide(self) -> None:
        self.cell = self.gesture = None
