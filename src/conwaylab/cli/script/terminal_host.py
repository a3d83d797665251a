"""The Host of `life script`, which has no screen. Messages and questions go to standard error."""

import os
import sys
from collections import deque
from collections.abc import Sequence
from typing import TYPE_CHECKING, Self

from conwaylab.cli.console import print_message
from conwaylab.core import limits
from conwaylab.core.errors import LifeError, printable, quoted
from conwaylab.files.decompression import read_bounded
from conwaylab.files.text import decode_text
from conwaylab.scripting.host import Dialog, Scene, UserInput

if TYPE_CHECKING:
    from rich.live import Live

# A script that rejects a default answer may ask the same question for ever.
_MAX_SAME_DEFAULTS = 100


class TerminalHost:
    """A TerminalHost uses `answers` in order, and then asks on a terminal or takes the default.

    Use it in a `with` block. On a terminal, each status message takes the place of the one before.
    """

    has_screen = False

    def __init__(self, answers: Sequence[str]) -> None:
        self.answers = deque(answers)
        self._users_folder = os.getcwd()  # The script runs in its own.
        self._is_on_terminal = sys.stderr.isatty()
        self._status = ""
        self._status_line: Live | None = None
        self._last_defaulted: Dialog | None = None
        self._same_defaults = 0
        self._has_mentioned_events = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._end_status_line()

    def show_status(self, text: str) -> None:
        is_new, self._status = text != self._status, text
        if not self._is_on_terminal:
            if is_new:
                _print_lines(text)
        elif not self._status_line:
            from rich.console import Console
            from rich.live import Live
            from rich.text import Text

            self._status_line = Live(
                console=Console(stderr=True, soft_wrap=True),  # The script's lines stay whole.
                get_renderable=lambda: Text(
                    printable(self._status), no_wrap=False, overflow="fold"
                ),
                refresh_per_second=10,
                redirect_stdout=sys.stdout.isatty(),
            )
            self._status_line.start(refresh=True)

    def _end_status_line(self) -> None:
        """Leave the last status message on the terminal, so that other lines can follow it."""
        if line := self._status_line:
            self._status_line = None
            line.stop()

    def show_error(self, text: str) -> None:
        self._end_status_line()
        _print_lines(text)

    def ask(self, dialog: Dialog) -> str | None:
        self.show_error(dialog.message)
        if dialog.kind == "note":
            return ""
        if self.answers:
            text = self.answers.popleft()
            print_message(f"> {text}")
            return self._as_answer(dialog, text)
        if self._is_on_terminal and sys.stdin and sys.stdin.isatty():
            return self._ask_on_terminal(dialog)
        self._same_defaults = self._same_defaults + 1 if dialog == self._last_defaulted else 1
        self._last_defaulted = dialog
        if self._same_defaults > _MAX_SAME_DEFAULTS:
            raise LifeError("the script keeps asking the same question: give it an --answer")
        print_message(f"> {dialog.default} (the default, since there is no --answer)")
        return dialog.default

    def _ask_on_terminal(self, dialog: Dialog) -> str | None:
        """Ask until the answer will do. An empty line takes the default, and Ctrl-D cancels."""
        choices = f"({', '.join(dialog.buttons)}) " if dialog.buttons else ""
        default = f"[{dialog.default}] " if dialog.default else ""
        while True:
            print(printable(f"{choices}{default}> "), end="", file=sys.stderr, flush=True)
            if not (line := sys.stdin.readline()):
                print(file=sys.stderr)
                return None
            try:
                return self._as_answer(dialog, text) if (text := line.strip()) else dialog.default
            except LifeError as error:
                print_message(error.message)

    def _as_answer(self, dialog: Dialog, text: str) -> str:
        """Return the answer that a user's text gives, or raise a LifeError if it gives none."""
        if dialog.kind == "choice":
            matches = [label for label in dialog.buttons if label.lower() == text.lower()]
            if matches:
                return text if text in matches else matches[0]
            raise LifeError(f"the answer must be {' or '.join(dialog.buttons)}, not {quoted(text)}")
        if dialog.kind == "text" or not text:
            return text
        path = os.path.join(self._users_folder, os.path.expanduser(text))
        if dialog.kind == "folder" and not os.path.isdir(path):
            raise LifeError(f"there is no folder {quoted(text, 200)}")
        if dialog.kind == "open" and not (dialog.may_be_missing or os.path.isfile(path)):
            raise LifeError(f"there is no file {quoted(text, 200)}")
        return os.path.normpath(path)

    def read_clipboard(self) -> str:
        if not sys.stdin:
            return ""
        if sys.stdin.isatty():
            ending = "Ctrl-Z and Enter" if os.name == "nt" else "Ctrl-D"
            self.show_error(f"The script reads the clipboard. Paste it here, and press {ending}.")
        return decode_text(read_bounded(sys.stdin.buffer, limits.FILE_BYTES, "the clipboard"))

    def exchange(self, scene: Scene | None, is_listening: bool) -> UserInput:
        if is_listening and not self._has_mentioned_events:
            self._has_mentioned_events = True
            self.show_error(
                "The script reads keys and clicks, which it gets only in `life web --scripts`. "
                "Ctrl-C stops it."
            )
        return UserInput()


def _print_lines(text: str) -> None:
    for line in text.splitlines() if text.strip() else ():
        print_message(line)
