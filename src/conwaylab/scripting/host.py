"""Host, the interface through which a script reaches its user, and the values that cross it."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Protocol

from conwaylab.core.bitmap import Rect
from conwaylab.core.document import Document
from conwaylab.player.viewport import Viewport


class Scene(NamedTuple):
    """A Scene is one layer as the rest of conwaylab sees it, with a World's cells and coordinates.

    `start` is what `reset` returns to. `view` is None if the view is to stay as it is.
    """

    document: Document
    start: Document
    selection: Rect | None = None
    view: Viewport | None = None


class UserInput(NamedTuple):
    """A UserInput says what the user has done since the script last asked.

    `events` and `pointer` are worded as `getevent` and `getxy` return them. `view` and
    `drawing_state` are None unless the user has changed them.
    """

    events: Sequence[str] = ()
    pointer: str = ""
    view: Viewport | None = None
    drawing_state: int | None = None


class Dialog(NamedTuple):
    """A Dialog is something that a script tells or asks its user, and then waits on.

    The answer depends on the kind:

    - note: any text, which only means that the script may go on.
    - text: what the user has typed.
    - choice: one of the `buttons`.
    - open: the path of a file, which must exist unless `may_be_missing`.
    - save: the path of a file to write, whose name would usually end in `suffix`.
    - folder: the path of a folder.
    """

    kind: Literal["note", "text", "choice", "open", "save", "folder"]
    message: str
    default: str = ""
    buttons: tuple[str, ...] = ()
    can_cancel: bool = True
    may_be_missing: bool = False
    suffix: str = ""


class ScriptEnding(NamedTuple):
    """A ScriptEnding says how a script ended. `status` is its exit status if it finished or exited.

    `error` is the traceback of an exception that it did not catch.
    """

    status: int = 0
    error: str = ""
    is_interrupted: bool = False

    @property
    def is_early(self) -> bool:
        """Whether the script was cut short, by an exception or by the user."""
        return bool(self.error or self.is_interrupted)


class Host(Protocol):
    """A Host shows a script's messages and cells to the user, and brings back the user's input."""

    has_screen: bool  # Without one, no time is spent on making scenes.

    def show_status(self, text: str) -> None:
        """Show a message in place of the last one, as Golly's status bar does."""

    def show_error(self, text: str) -> None:
        """Show a message that the user should not miss, without waiting."""

    def ask(self, dialog: Dialog) -> str | None:
        """Return the answer to a dialog, or None if the user cancels it."""

    def read_clipboard(self) -> str:
        """Return the text that the user has put on the clipboard."""

    def exchange(self, scene: Scene | None, is_listening: bool) -> UserInput:
        """Show a scene if one is given. Keys and clicks become events while `is_listening`."""
