"""The functions for messages, questions, keys, clicks and sound, and for leaving the script."""

import re
import sys
from typing import NoReturn

from conwaylab.core.errors import LifeError, quoted
from conwaylab.scripting.commands.arguments import as_string
from conwaylab.scripting.host import Dialog
from conwaylab.scripting.views import fitted_view, panned_view, zoomed_view
from conwaylab.scripting.workspace import Workspace

_EVENT = re.compile(
    r"key (?P<key>\S+) (?P<modifiers>\S+)|zoom(?P<zoom>in|out) (?P<x>-?[0-9]+) (?P<y>-?[0-9]+)"
    r"|(?:kup|click|mup|oclick|ozoomin|ozoomout|file) .+"
)
_PAN_PIXELS = 64
_ARROWS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}
# These are the characters that `getkey` and `dokey` have for the keys with names.
_KEY_CHARACTERS = {
    "space": " ", "delete": "\b", "tab": "\t", "return": "\r",
    "left": "\x1c", "right": "\x1d", "up": "\x1e", "down": "\x1f",
}  # fmt: skip
_KEY_NAMES = {character: name for name, character in _KEY_CHARACTERS.items()}


class InteractionCommands:
    """InteractionCommands has the functions through which a script talks with its user."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def show(self, message: str) -> None:
        """Show a message in place of the last one."""
        self._workspace.host.show_status(as_string(message))

    def error(self, message: str) -> None:
        """Show a message as an error."""
        self._workspace.host.show_error(as_string(message))

    def note(self, message: str, showCancel: bool = True) -> None:
        """Show a message, and wait until the user has read it. To cancel stops the script."""
        self._answer_or_stop(Dialog("note", as_string(message), can_cancel=bool(showCancel)))

    def warn(self, message: str, showCancel: bool = True) -> None:
        """Show a warning, as `note` shows a message."""
        self.note(message, showCancel)

    def getstring(self, prompt: str, initial: str = "", title: str = "") -> str:
        """Ask the user for some text. To cancel stops the script."""
        message = "\n".join(filter(None, [as_string(title), as_string(prompt)]))
        return self._answer_or_stop(Dialog("text", message, as_string(initial)))

    def query(
        self, query: str, message: str,
        labelYes: str = "Yes", labelNo: str = "No", labelCancel: str = "Cancel",
    ) -> str:  # fmt: skip
        """Let the user choose one of two or three buttons, and return its label."""
        buttons = tuple(filter(None, map(as_string, (labelYes, labelNo, labelCancel))))
        text = "\n".join(filter(None, [as_string(query), as_string(message)]))
        return self._answer_or_stop(Dialog("choice", text, labelYes, buttons, can_cancel=False))

    def _answer_or_stop(self, dialog: Dialog) -> str:
        if (answer := self._workspace.ask(dialog)) is None:
            raise KeyboardInterrupt
        return answer

    def exit(self, message: str = "") -> NoReturn:
        """End the script. A message is shown as an error, and makes the exit status 1."""
        sys.exit(as_string(message) or None)

    def check(self, flag: bool) -> None:
        """Do nothing. In Golly this holds back the user's edits, which here always wait."""

    def os(self) -> str:
        """Return "Windows", "Mac" or "Linux"."""
        return {"win32": "Windows", "darwin": "Mac"}.get(sys.platform, "Linux")

    def sound(self, command: str = "", soundfile: str = "", level: float = 1.0) -> int:
        """Play nothing and return 0, as a Golly that was built without sound does."""
        return 0

    # Keys and clicks

    def getevent(self, get: bool = True) -> str:
        """Return the oldest key press or click, or "". They come here until `get` is false."""
        workspace = self._workspace
        workspace.listen(bool(get))
        if get and not workspace.events:
            workspace.poll()
        return workspace.events.popleft() if workspace.events else ""

    def getxy(self) -> str:
        """Return "x y" for the cell under the pointer, or "" if there is none."""
        self._workspace.poll()
        return self._workspace.pointer

    def doevent(self, event: str) -> None:
        """Carry out an event if it pans, zooms or fits the view, and ignore any other."""
        if not as_string(event):
            return
        if not (match := _EVENT.fullmatch(event)):
            raise LifeError(f"unknown event {quoted(event)}")
        workspace, view = self._workspace, self._workspace.layer.view
        key = match["key"] if match["modifiers"] == "none" else ""
        if match["zoom"]:
            steps = 1 if match["zoom"] == "in" else -1
            view = zoomed_view(view, steps, (int(match["x"]), int(match["y"])))
        elif key in ("]", "["):
            view = zoomed_view(view, 1 if key == "]" else -1)
        elif key in _ARROWS:
            view = panned_view(view, *(_PAN_PIXELS * step for step in _ARROWS[key]))
        elif key == "f":
            view = fitted_view(view, workspace.universe.bounds)
        else:
            return
        workspace.layer.view = view
        workspace.update()

    # Golly's help no longer lists these two, but its own scripts use them.

    def getkey(self) -> str:
        """Return the character of the oldest key press, or ""."""
        kind, *words = self.getevent().split() or [""]
        if kind != "key":
            return ""
        key, modifiers = words
        if len(key) > 1:
            return _KEY_CHARACTERS.get(key, "")
        return key.upper() if modifiers == "shift" else key

    def dokey(self, character: str) -> None:
        """Carry out a key press from `getkey`, as `doevent` would."""
        if key := _KEY_NAMES.get(as_string(character)) or character.strip()[:1]:
            self.doevent(f"key {key} none")
