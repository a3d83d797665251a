"""What each key does, and the questions and notices that go with them."""

import os
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from typing import Any

from conwaylab.catalog.sources import resolve
from conwaylab.core.errors import LifeError, printable, quoted
from conwaylab.core.numbers import parse_count, parse_pair
from conwaylab.player.history import Memento
from conwaylab.player.player import Player
from conwaylab.terminal.pointer import Pointer
from conwaylab.terminal.view import View
from conwaylab.world.saving import save_document

KEY_HELP = """\
Enter      run or stop               click, drag   draw or erase
Space      step                      h j k l       move the cursor
B          step back                 Shift+arrows  the same
R          reset                     D             flip the cell, or paste
G          go to a generation        P             pen down or up
+ -        faster, slower            V, Ctrl+drag  select
                                     Ctrl+A        select all
] [ wheel  zoom in, out              Ctrl+X C V    cut, copy, paste
arrows     pan (or right-drag)       > <           rotate the selection or paste
F          fit                       X Y           flip it
T          follow                    Delete        clear the selection
                                     Esc           drop the selection and cursor
S          save                      Ctrl+Z Y      undo, redo
O          open a file or a name     N             clear
U          change the rule           %             fill at random
W          change the board
I          identify                  ?             these keys
E          explain the cell          Q             quit"""

_DIRECTIONS = {
    ("left", "h"): (-1, 0),
    ("down", "j"): (0, 1),
    ("up", "k"): (0, -1),
    ("right", "l"): (1, 0),
}
# Any other key ends a stroke of the pen, or a selection that is being made.
_KEYS_THAT_GO_ON = {*"hjklpv", *(f"shift+{arrow}" for arrow, _ in _DIRECTIONS)}


@dataclass
class Question:
    words: str
    on_answer: Callable[[str], None]
    reply: str = ""


class Controls:
    """Keys are named as Textual names them, except that a printable one is its character."""

    def __init__(self, player: Player, view: View, to_clipboard: Callable[[str], None]) -> None:
        self.player, self.view, self.pointer = player, view, Pointer(player, view)
        self.notice = ""
        self.question: Question | None = None
        self.identifying: Future[Any] | None = None
        self._to_clipboard = to_clipboard
        self._saved_as = ""
        self._saved_edit: Memento | None = None
        self._actions = self._moving_actions() | self._editing_actions()

    @property
    def has_unsaved_edits(self) -> bool:
        return self._last_edit() is not self._saved_edit

    def _last_edit(self) -> Memento | None:
        past = self.player.history.past
        return past[-1] if past else None

    def _moving_actions(self) -> dict[str, Callable[[], object]]:
        player, view = self.player, self.view
        actions: dict[str, Callable[[], object]] = {
            "enter": player.toggle,
            " ": player.step,
            "b": player.step_back,
            "r": player.reset,
            "g": partial(self._ask, "Go to generation", self._go_to),
            "+": player.faster,
            "=": player.faster,
            "-": player.slower,
            "]": partial(view.zoom, 1),
            "[": partial(view.zoom, -1),
            "f": view.fit,
            "t": self._toggle_following,
        }
        for (arrow, letter), direction in _DIRECTIONS.items():
            actions[arrow] = partial(self._pan, *direction)
            actions[letter] = actions[f"shift+{arrow}"] = partial(self.pointer.nudge, *direction)
        return actions

    def _editing_actions(self) -> dict[str, Callable[[], object]]:
        player, pointer = self.player, self.pointer
        return {
            "d": pointer.tap,
            "p": pointer.toggle_pen,
            "v": pointer.toggle_selecting,
            "escape": pointer.cancel,
            "ctrl+a": player.select_all,
            "ctrl+x": lambda: self._copied(player.cut()),
            "ctrl+c": lambda: self._copied(player.copy()),
            "ctrl+v": self._start_paste,
            ">": partial(player.transform, "rotate-90"),
            "<": partial(player.transform, "rotate-270"),
            "x": partial(player.transform, "flip-x"),
            "y": partial(player.transform, "flip-y"),
            "delete": player.delete,
            "backspace": player.delete,
            "ctrl+z": player.undo,
            "ctrl+y": player.redo,
            "n": player.clear,
            "%": player.random_fill,
            "s": self._ask_to_save,
            "ctrl+s": self._ask_to_save,
            "o": partial(self._ask, "Open a file, a name or an apgcode", self._open),
            "u": partial(self._ask, "Rule, like B36/S23", self._change_rule),
            "w": partial(self._ask, "Board, like 80x40, 80x40 torus or open", self._change_board),
            "i": self._identify,
            "e": self._explain,
        }

    def press(self, key: str) -> None:
        self.notice = ""
        if self.question:
            self._edit_reply(self.question, key)
        elif action := self._actions.get(key.lower()):
            if key.lower() not in _KEYS_THAT_GO_ON:
                self.pointer.lift()
            action()

    def receive(self, pasted: str) -> None:
        """Take text from the terminal's own paste."""
        if self.question:
            self.question.reply += printable(pasted[:4096].strip())
        else:
            self._start_paste(pasted)

    def _ask(self, words: str, on_answer: Callable[[str], None], reply: str = "") -> None:
        self.question = Question(words, on_answer, reply)

    def _edit_reply(self, question: Question, key: str) -> None:
        if key in ("enter", "escape"):
            self.question = None
            if key == "enter" and question.reply.strip():
                question.on_answer(question.reply.strip())
        elif key in ("backspace", "ctrl+u"):
            question.reply = question.reply[:-1] if key == "backspace" else ""
        elif len(key) == 1:
            question.reply += key

    def _pan(self, right: int, down: int) -> None:
        self.player.is_following = False
        self.view.pan(right, down)

    def _toggle_following(self) -> None:
        self.player.is_following = not self.player.is_following

    def _go_to(self, reply: str) -> None:
        self.player.go_to(parse_count(reply, "the generation"))

    def _change_rule(self, reply: str) -> None:
        size = self.player.world.size
        self.player.change_settings(rule=reply)
        if self.player.world.size != size:
            self.view.fit()

    def _change_board(self, reply: str) -> None:
        words = reply.lower().split()
        edges = words.pop() if words[-1].isalpha() else None
        size = parse_pair(" ".join(words), "a board's size", "80x40", 1) if words else None
        self.player.change_settings(size=size, edges=edges)
        self.view.fit()

    def _open(self, reply: str) -> None:
        document = resolve(os.path.expanduser(reply), files=True)
        self.player.load(document)
        self.notice = " ".join(document.notices)
        self.view.fit()

    def _copied(self, rle: str) -> None:
        self._to_clipboard(rle)
        self.notice = "Copied. Ctrl+V pastes."

    def _start_paste(self, source: str | None = None) -> None:
        self.player.start_paste(source)
        self.pointer.lift()
        self.pointer.shown()

    def _ask_to_save(self) -> None:
        self.player.pause()
        self._ask("Save as (.rle, .mc, .cells, .txt, .png)", self._confirm_save, self._saved_as)

    def _confirm_save(self, name: str) -> None:
        if name != self._saved_as and os.path.isfile(os.path.expanduser(name)):
            self._ask(f"Replace {quoted(name)}? (y/n)", partial(self._save_if_agreed, name))
        else:
            self._save(name)

    def _save_if_agreed(self, name: str, reply: str) -> None:
        if reply.lower() in ("y", "yes"):
            self._save(name)
        else:
            self.notice = "Not saved."

    def _save(self, name: str) -> None:
        notices = save_document(self.player.simulation.document(), os.path.expanduser(name))
        self._saved_edit = self._last_edit()
        self._saved_as, self.notice = name, " ".join([f"Saved {quoted(name, 200)}.", *notices])

    def _explain(self) -> None:
        x, y = self.pointer.shown()
        self.notice = f"({x}, {y}) {self.player.explain(x, y)}"

    def _identify(self) -> None:
        """Ask about the selection, or else the object under the cursor, or else everything."""
        cell, player = self.pointer.cell, self.player
        is_on_object = cell and not player.selection and cell in player.world.pattern
        self.identifying = self.identifying or player.identify(cell if is_on_object else None)
        self.notice = "Identifying..."

    def collect_identity(self) -> bool:
        """Show what `i` found, if it has just finished."""
        if not (future := self.identifying) or not future.done():
            return False
        self.identifying = None
        try:
            self.notice = str(future.result())
        except LifeError as error:
            self.notice = str(error)
        return True
