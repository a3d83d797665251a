"""ScriptRun, which serves one running script with the editor's player and pages."""

import queue
import tempfile
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from conwaylab.core.errors import LifeError
from conwaylab.core.messages import text_for
from conwaylab.player.player import Player
from conwaylab.scripting.host import Dialog, Scene, UserInput
from conwaylab.scripting.process import Call, Result, ScriptProcess, ScriptSetup
from conwaylab.web.client import Client
from conwaylab.web.messages import Message, ReplyHeader
from conwaylab.web.scripts import dialogs, events
from conwaylab.world.emergency_save import rescue_document

_MAX_EVENTS = 1000
_MAX_TEXT = 20_000
_KILL_AFTER_SECONDS = 1.0  # A second Escape that comes sooner than this is taken for a slip.
_CLOSING_SECONDS = 2.0


class Report(NamedTuple):
    """A Report says how a run ended, in one line and in full. `clipboard` is None if unchanged."""

    summary: str
    text: str
    is_error: bool
    clipboard: str | None


class ScriptRun:
    """A ScriptRun starts a script on the player's world. Once that has ended, it has a `report`.

    `client` is the page that the user has used last, whose pointer and clipboard the script gets.
    """

    def __init__(
        self, player: Player, path: Path, client: Client, wake: Callable[[], None]
    ) -> None:
        self.name = path.name
        self.client = client
        self.report: Report | None = None
        self._player = player
        player.parent_search.cancel()
        player.cancel_paste()
        self._before = player.begin_replacing()
        self._status, self._is_error = "", False
        self._is_listening = False
        self._scene_count = 0
        self._events: deque[str] = deque(maxlen=_MAX_EVENTS)
        self._question: Call | None = None  # The script is waiting for the user to answer this.
        self._stop_time: float | None = None
        self._uploads = tempfile.TemporaryDirectory(prefix="conwaylab-", ignore_cleanup_errors=True)
        # These are the view and the pen as the script knows them.
        self._view, self._pen = replace(player.viewport), client.cursor.pen
        start = player.timeline.document(player.timeline.origin)
        scene = Scene(player.simulation.document(), start, player.selection, self._view)
        self._process = ScriptProcess(ScriptSetup(path, scene, self._pen), wake)

    def state_for(self, client: Client) -> ReplyHeader:
        """Return what a page shows while the script runs."""
        question, dialog = self._question, self._dialog
        return {
            "name": self.name,
            "status": self._status,
            "isError": self._is_error,
            "isListening": self._is_listening,
            "isStopping": self._stop_time is not None,
            "question": question.number if question else 0,
            "dialog": dialogs.dialog_fields(dialog) if dialog else None,
            "wantsClipboard": bool(question and not dialog and client is self.client),
        }

    @property
    def _dialog(self) -> Dialog | None:
        """The dialog that the script is waiting on. Its other question is for the clipboard."""
        question = self._question
        return question.arguments[0] if question and question.method == "ask" else None

    # Messages from the pages

    def stop(self) -> None:
        """Interrupt the script, or kill it if it has had time to obey an earlier request."""
        if self._stop_time is None:
            self._stop_time, self._question = time.perf_counter(), None
            self._process.stop()
        elif time.perf_counter() - self._stop_time > _KILL_AFTER_SECONDS:
            self._process.kill()

    def add_event(self, message: Message) -> None:
        if (event := events.event_text(self._player, message)) and self._is_listening:
            self._events.append(event)

    def answer(self, message: Message) -> None:
        """Give the script a page's answer, unless its question has been answered already."""
        question = self._question
        if not question or message.value("question") != question.number:
            return
        if dialog := self._dialog:
            self._answer_with(dialogs.answer_from(message, dialog, Path(self._uploads.name)))
        else:
            self._answer_with(message.text("text") or self._player.clipboard_text())

    def _answer_with(self, answer: str | None) -> None:
        assert self._question
        self._process.reply(self._question, answer)
        self._question = None

    # Messages from the script

    def poll(self, is_page_open: bool) -> bool:
        """Carry out the messages that the script has sent. Return whether the world may differ."""
        if self._question and not self._dialog and not is_page_open:
            self._answer_with(self._player.clipboard_text())
        scenes_before = self._scene_count
        for _ in range(self._process.messages.qsize()):
            self._handle(self._process.messages.get())
        return self._scene_count > scenes_before

    def _handle(self, message: Call | Result) -> None:
        if isinstance(message, Result):
            self._finish(message)
        elif message.method == "exchange":
            self._process.reply(message, self._exchange(*message.arguments))
        elif message.method in ("show_status", "show_error"):
            self._status = message.arguments[0][:_MAX_TEXT].strip()
            self._is_error = message.method == "show_error"
        elif message.method == "ask":
            self._ask(message, *message.arguments)
        else:
            self._question = message

    def _ask(self, call: Call, dialog: Dialog) -> None:
        """Show a dialog. A script that is being stopped may say why, but must not wait."""
        if self._stop_time is None:
            self._question = call._replace(arguments=(dialogs.with_place_to_save(dialog),))
        elif dialog.kind == "note":
            self._status, self._is_error = dialog.message[:_MAX_TEXT], False
            self._process.reply(call, "")
        else:
            self._process.reply(call, None)

    def _exchange(self, scene: Scene | None, is_listening: bool) -> UserInput:
        """Do the work of `Host.exchange`."""
        if scene:
            try:
                self._show(scene)
            except LifeError as error:
                self._status, self._is_error = text_for("page", error.message), True
        self._is_listening = is_listening
        view, pen = replace(self._player.viewport), self.client.cursor.pen
        user_input = UserInput(
            list(self._events),
            events.cell_text(self._player, self.client.pointer),
            view if view != self._view else None,
            pen if pen != self._pen else None,
        )
        self._events.clear()
        self._view, self._pen = view, pen
        return user_input

    def _show(self, scene: Scene) -> None:
        player = self._player
        self._scene_count += 1
        player.replace_since(self._before, scene.start, scene.document)
        player.select(scene.selection)
        if scene.view:
            player.show_view(scene.view)
            self._view = replace(player.viewport)

    def _finish(self, result: Result) -> None:
        self._uploads.cleanup()
        error = result.ending.error[-_MAX_TEXT:]
        if scene := result.scene:
            try:
                self._show(scene)
            except LifeError as failure:
                path = rescue_document(scene.document)
                kept = f". They are kept in {path}" if path else ""
                error = f"{error}\nCannot show the script's cells: {failure}{kept}".strip()
        verb = "was stopped" if result.ending.is_interrupted else "has finished"
        lines = [f"{self.name} {'has failed' if error else verb}.", self._status]
        if result.layer_count > 1:
            lines.append(f"Of its {result.layer_count} layers, only the current one is kept.")
        if result.clipboard is not None:
            lines.append("It has changed the clipboard.")
        lines = list(filter(None, lines))
        summary = " ".join([lines[0], error.splitlines()[-1]] if error else lines)
        is_error = bool(error or (self._is_error and self._status))
        self.report = Report(
            summary, "\n".join([*lines, error]).strip(), is_error, result.clipboard
        )

    def close(self, is_player_free: bool) -> None:
        """Stop the script as the editor closes, and keep its cells if it obeys promptly."""
        self.stop()
        give_up_time = time.perf_counter() + _CLOSING_SECONDS
        with suppress(queue.Empty):
            while is_player_free and not self.report and time.perf_counter() < give_up_time:
                self._handle(self._process.messages.get(timeout=_CLOSING_SECONDS))
        if not self.report:
            self._process.kill()
