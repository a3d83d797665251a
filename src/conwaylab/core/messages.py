"""Messages whose wording depends on the interface that shows them.

A message is the text of an error or of a notice. A notice tells the user of something that was
guessed or left out, and does not stop the job. Most messages are plain strings. A message that
mentions an option is a `Wording`, because the option is `pairs=` in Python and `--pairs` in the
command, and the web page has no such option. Each interface calls `text_for` as it shows a message.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

Interface = Literal["python", "command", "page"]


class Wording(NamedTuple):
    """A Wording holds a message's text for each interface. The terminal uses the command's."""

    python: str
    command: str
    page: str

    def __str__(self) -> str:
        return self.python


UserMessage = str | Wording


def text_for(interface: Interface, message: UserMessage) -> str:
    """Return the message as the given interface should show it."""
    return message if isinstance(message, str) else getattr(message, interface)


def with_advice(text: str, *, python: str, command: str, page: str = "") -> Wording:
    """Return the text followed by each interface's advice. By default the page gets none."""
    return Wording(f"{text}: {python}", f"{text}: {command}", f"{text}: {page}" if page else text)


def join_messages(separator: str, messages: Sequence[UserMessage]) -> UserMessage:
    """Join the messages that are not empty into one, keeping each interface's wording."""

    def join_for(interface: Interface) -> str:
        return separator.join(text_for(interface, message) for message in messages if message)

    if all(isinstance(message, str) for message in messages):
        return join_for("python")
    return Wording(join_for("python"), join_for("command"), join_for("page"))
