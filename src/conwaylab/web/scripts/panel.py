"""ScriptPanel, which lists a folder's scripts and takes the pages' messages about them."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from conwaylab.core.errors import LifeError, quoted
from conwaylab.files.names import is_hidden
from conwaylab.files.text import decode_text
from conwaylab.player.player import Player
from conwaylab.web.client import Client
from conwaylab.web.messages import Message
from conwaylab.web.scripts.run import ScriptRun

_DESCRIPTION_BYTES = 2000
_LEADING_COMMENT = re.compile(r"(?:#(?:!|.*coding[:=]).*\n|\s)*+((?:#.*\n)*)")
# These messages do not change the world, and so are allowed while a script runs.
_HARMLESS_TYPES = (
    "resize", "point", "pan", "zoom", "fit", "follow", "retract", "choose_pen", "preferences",
    "library", "recent", "close_recent", "dismiss", "download", "identify", "census", "mark",
    "suggest_size", "speed", "faster", "slower", "pause",
)  # fmt: skip


class ScriptPanel:
    """A ScriptPanel serves the Scripts panel. Only the editor's thread may use it.

    `wake` is called from another thread whenever `poll` has work to do.
    """

    def __init__(self, player: Player, folder: Path, wake: Callable[[], None]) -> None:
        self._player = player
        self._folder = folder
        self._wake = wake
        self._descriptions = list_scripts(folder)
        self._run: ScriptRun | None = None
        self._report = ""  # This says how the last run ended.

    @property
    def is_running(self) -> bool:
        return self._run is not None

    def handle(self, client: Client, message: Message) -> bool:
        """Carry out a message about scripts and return True. Refuse any edit during a run."""
        kind, run = client.message_type, self._run
        if run:
            run.client = client
        if kind == "list_scripts":
            self._descriptions = list_scripts(self._folder)
        elif kind in ("stop_script", "answer_script", "script_event"):
            if run:  # Otherwise the script ended while the message was on its way.
                _pass_to_run(run, kind, message)
        elif run and not (kind in _HARMLESS_TYPES or (kind == "nudge" and not client.cursor.cell)):
            raise LifeError(f"{run.name} is running: press Escape to stop it")
        elif kind == "run_script":
            name = message.choice("script", self._descriptions)
            client.cursor.hide()
            self._run = ScriptRun(self._player, self._folder / name, client, self._wake)
            self._report = ""
        else:
            return False
        return True

    def poll(self, clients: list[Client]) -> bool:
        """Carry out what the script has asked for. Return whether the pages need a new frame."""
        if not (run := self._run):
            return False
        has_changed = run.poll(is_page_open=run.client in clients)
        if report := run.report:
            self._run, self._report = None, report.text
            for client in clients:
                header = {"type": "script_end", "text": report.summary, "isError": report.is_error}
                clipboard = report.clipboard if client is run.client else None
                client.send(header | {"clipboard": clipboard}, b"")
        return has_changed

    def update_page(self, client: Client) -> None:
        """Tell a page of any change in the list of scripts or in the state of the run."""
        listing = {"scripts": self._descriptions, "report": self._report}
        client.send_if_changed("script_list", listing, lambda: listing)
        state = self._run.state_for(client) if self._run else None
        client.send_if_changed("script_run", state, lambda: {"run": state})

    def close(self, is_player_free: bool) -> None:
        """Stop any script, because the editor is closing."""
        if self._run:
            self._run.close(is_player_free)


def _pass_to_run(run: ScriptRun, kind: str, message: Message) -> None:
    if kind == "stop_script":
        run.stop()
    elif kind == "answer_script":
        run.answer(message)
    else:
        run.add_event(message)


def list_scripts(folder: Path) -> dict[str, str]:
    """Return the description of each Python file that is directly in a folder, by its name."""
    try:
        names = sorted(os.listdir(folder), key=str.lower)
    except OSError as error:
        cause = (error.strerror or str(error)).lower()
        raise LifeError(f"cannot list the scripts in {quoted(folder, 200)}: {cause}") from None
    scripts = (name for name in names if name.lower().endswith(".py") and not is_hidden(name))
    return {name: _describe(folder / name) for name in scripts if os.path.isfile(folder / name)}


def _describe(path: Path) -> str:
    """Return the first sentence of the comment with which a script begins, or "" if it has none."""
    text = ""
    with suppress(OSError), path.open("rb") as file:
        text = decode_text(file.read(_DESCRIPTION_BYTES))
    comment = _LEADING_COMMENT.match(text)
    words = re.sub(r"(?m)^#+", "", comment[1]).split() if comment else []
    return re.split(r"(?<=[.!?]) ", " ".join(words))[0][:200]
