"""What each key does, and the questions and notices that go with them."""

import os
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from typing import Any

from conwaylab.catalog.sources import resolve
from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError, printable, quoted
from conwaylab.core.numbers import parse_count, parse_pair
from conwaylab.player import works
from conwaylab.player.autosave import Autosave
from conwaylab.player.cursor import Cursor
from conwaylab.player.player import Player
from conwaylab.player.refitting import doubt_about
from conwaylab.rules.registry import parse_rule_and_board
from conwaylab.system.workers import in_background
from conwaylab.terminal.sheets import KeyList, Sheet, StateList, WorkList
from conwaylab.terminal.view import View
from conwaylab.world.saving import save_document
from conwaylab.world.settings import Pair

_DIRECTIONS = {
    ("left", "h"): (-1, 0),
    ("down", "j"): (0, 1),
    ("up", "k"): (0, -1),
    ("right", "l"): (1, 0),
}
# Any other key ends a stroke of the pen, or a selection that is being made or moved.
_KEYS_THAT_GO_ON = {*"hjklpvmdcxy<>", *(f"shift+{arrow}" for arrow, _ in _DIRECTIONS)}


@dataclass
class Question:
    words: str
    on_answer: Callable[[str], None]
    reply: str = ""


@dataclass
class Awaited:
    words: str
    future: Future[Any]
    on_answer: Callable[[Any], None]
    era: int


class Controls:
    """Keys are named as Textual names them, except that a printable one is its character."""

    def __init__(self, player: Player, view: View, to_clipboard: Callable[[str], None]) -> None:
        self.player, self.view, self.cursor = player, view, Cursor(player)
        self.autosave = Autosave(player)
        self.notice = ""
        self.explained: Pair | None = None  # the cell that the notice is about
        self.question: Question | None = None
        self.sheet: Sheet | None = None
        self.awaited: Awaited | None = None
        self._to_clipboard = to_clipboard
        self._saved_as = ""
        self._actions = self._moving_actions() | self._editing_actions()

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
            "f": player.fit,
            "t": player.toggle_following,
        }
        for (arrow, letter), direction in _DIRECTIONS.items():
            actions[arrow] = partial(view.pan, *direction)
            actions[letter] = actions[f"shift+{arrow}"] = partial(self.cursor.nudge, *direction)
        return actions

    def _editing_actions(self) -> dict[str, Callable[[], object]]:
        player, cursor = self.player, self.cursor
        return {
            "d": cursor.tap,
            "c": cursor.tap,
            "p": cursor.toggle_pen,
            "z": self._list_states,
            ",": partial(cursor.cycle_pen, -1),
            ".": partial(cursor.cycle_pen, 1),
            **{str(state): partial(cursor.choose_pen, state) for state in range(10)},
            "v": cursor.toggle_selecting,
            "m": cursor.toggle_moving,
            "escape": self._cancel,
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
            "a": self._list_works,
            "u": partial(self._ask, "Rule, like B36/S23", self._change_rule),
            "w": partial(self._ask, "Board, like 80x40, 80x40 torus or open", self._change_board),
            "i": self._identify,
            "/": self._find,
            "e": self._explain,
        }

    def press(self, key: str) -> None:
        self.notice, self.explained = "", None
        if (parentage := self.player.parentage).is_offered:
            if key.lower() == "y":
                parentage.accept()
                return
            parentage.cancel()
        if self.question:
            self._edit_reply(self.question, key)
        elif sheet := self.sheet:
            self.sheet = None  # so that it is out of the way of an error
            self.sheet = sheet if sheet.press(key) else None
        elif key == "?":
            self.sheet = KeyList()
        elif action := self._actions.get(key.lower()):
            if key.lower() not in _KEYS_THAT_GO_ON:
                self.cursor.lift()
            action()

    def receive(self, pasted: str) -> None:
        """Take text from the terminal's own paste."""
        if self.question:
            self.question.reply += printable(pasted[:4096].strip())
        else:
            self._start_paste(pasted)

    def _ask(self, words: str, on_answer: Callable[[str], None], reply: str = "") -> None:
        self.question = Question(words, on_answer, reply)

    def _confirm(self, words: str, action: Callable[[], None], otherwise: str) -> None:
        def on_answer(reply: str) -> None:
            if reply.lower() in ("y", "yes"):
                action()
            else:
                self.notice = otherwise

        self._ask(f"{words} (y/n)", on_answer)

    def _edit_reply(self, question: Question, key: str) -> None:
        if key in ("enter", "escape"):
            self.question = None
            if key == "enter" and question.reply.strip():
                question.on_answer(question.reply.strip())
        elif key in ("backspace", "ctrl+u"):
            question.reply = question.reply[:-1] if key == "backspace" else ""
        elif len(key) == 1:
            question.reply += key

    def _cancel(self) -> None:
        if self.player.parentage.cancel():
            return
        self.cursor.hide()
        self.player.cancel_paste()
        self.player.select(None)

    def _go_to(self, reply: str) -> None:
        self.player.go_to(parse_count(reply, "the generation"))

    def _change_rule(self, reply: str) -> None:
        is_path = reply.lower().endswith(".rule")
        self.notice = self.player.change_settings(
            parse_rule_and_board(reply)[0] if is_path else reply
        )

    def _list_states(self) -> None:
        self.sheet = StateList(self.player.simulation.rule, self.cursor.pen, self.cursor.choose_pen)

    def _change_board(self, reply: str) -> None:
        words = reply.lower().split()
        edges = words.pop() if words[-1].isalpha() else None
        size = parse_pair(" ".join(words), "a board's size", "80x40", 1) if words else None
        self.player.change_settings(size=size, edges=edges)
        self.player.fit()

    def _open(self, reply: str) -> None:
        document = resolve(os.path.expanduser(reply), files=True, hints=self.player.hints)
        if doubt := doubt_about(document):
            words = f"{quoted(reply)}: {doubt}. Open it anyway?"
            self._confirm(words, partial(self._load, document), "Not opened.")
        else:
            self._load(document)

    def _load(self, document: Document) -> None:
        self.player.load(document)
        self.notice = " ".join(document.notices)

    def offer_works(self) -> None:
        """Mention the newest of the earlier works, if there is one."""

        def mention(work: works.Summary | None) -> None:
            self.notice = f"Your work was autosaved on {work.time}: A lists it." if work else ""

        self._await("", in_background(works.newest), mention)

    def _list_works(self) -> None:
        def show(found: list[works.Summary]) -> None:
            if not found:
                raise LifeError("there are no autosaved works yet")
            self.sheet = WorkList(found, lambda name: self.player.resume(works.read(name)))

        self._await("Looking for works...", in_background(self.autosave.listing), show)

    def _copied(self, rle: str) -> None:
        self._to_clipboard(rle)
        self.notice = "Copied. Ctrl+V pastes."

    def _start_paste(self, source: str | None = None) -> None:
        self.notice = self.player.start_paste(source)
        self.cursor.lift()
        self.cursor.shown()

    def _ask_to_save(self) -> None:
        self.player.pause()
        self._ask("Save as (.rle, .mc, .cells, .txt, .png)", self._confirm_save, self._saved_as)

    def _confirm_save(self, name: str) -> None:
        if name != self._saved_as and os.path.isfile(os.path.expanduser(name)):
            self._confirm(f"Replace {quoted(name)}?", partial(self._save, name), "Not saved.")
        else:
            self._save(name)

    def _save(self, name: str) -> None:
        notices = save_document(self.player.simulation.document(), os.path.expanduser(name))
        self._saved_as, self.notice = name, " ".join([f"Saved {quoted(name, 200)}.", *notices])

    def _explain(self) -> None:
        x, y = self.explained = self.cursor.shown()
        self.notice = f"({x}, {y}) {self.player.explain(x, y)}"

    def _identify(self) -> None:
        """Ask about the selection, or else the object under the cursor, or else everything."""
        cell, player = self.cursor.cell, self.player
        is_on_object = (
            cell
            and not player.selection
            and player.simulation.pattern.crop(player.square_at(*cell))
        )
        self._await("Identifying...", player.identify(cell if is_on_object else None), self._say)

    def _find(self) -> None:
        def replace(source: str) -> None:
            self.notice = self.player.replace_copies(source)

        self.player.pause()
        count = self.player.find()
        if self.player.found:
            self._ask(f"{count} Replace with a name, an apgcode or RLE", replace)
        else:
            self.notice = count

    def _say(self, answer: object) -> None:
        self.notice = str(answer)

    def _await(self, words: str, future: Future[Any], on_answer: Callable[[Any], None]) -> None:
        self.notice, self.awaited = words, Awaited(words, future, on_answer, self.player.era)

    def collect_parent(self) -> bool:
        """True while there is a search to show, and as it ends."""
        is_searching = self.player.parentage.seconds is not None
        self.notice = self.player.parentage.collect() or self.notice
        return is_searching

    def collect_answer(self) -> bool:
        """Show what has just finished in the background, unless something newer is showing."""
        if not (awaited := self.awaited) or not awaited.future.done():
            return False
        self.awaited = None
        is_screen_free = self.notice in ("", awaited.words) and not (self.question or self.sheet)
        if is_screen_free and awaited.era == self.player.era:
            self.notice = ""
            awaited.on_answer(awaited.future.result())
        return True
