"""The errors and warnings that users see, and helpers that quote users' text safely in them.

Code tells causes apart by an error's class and fields, and never by its wording.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from conwaylab.core.messages import UserMessage, join_messages

if TYPE_CHECKING:
    from conwaylab.core.pattern import Pattern


class LifeError(ValueError):
    """A LifeError reports something that the user can put right, in one line that names the cause.

    `str(error)` is worded for Python, and `message` has the wording for every interface. If the
    cause lies in a file or a text, `file` and `line` say where, as far as that is known.
    """

    file: str | None = None
    line: int | None = None

    def __init__(self, message: UserMessage = "") -> None:
        super().__init__(str(message))
        self.message = message

    def add_context(self, prefix: str, file: str | None = None, line: int | None = None) -> None:
        """Put `prefix` before the message, and record the location if it is not known already.

        One file can lead to another, as a pattern does to its rule. The fields describe the
        innermost file, since that is the one to correct.
        """
        self.message = join_messages(": ", [prefix, self.message])
        self.args = (str(self.message),)
        if self.file is None:
            self.file = file
            self.line = self.line or line


class ParseError(LifeError):
    """One line of a pattern or of a rule table is malformed."""


class RuleTableNotFound(LifeError):
    """A rule was given by the name or path of a `.rule` file, and there is no such file."""


class SeveralPatterns(LifeError):
    """A zip holds several patterns, whose `names` are those of its members. One must be chosen."""

    names: tuple[str, ...] = ()


class RunError(LifeError):
    """The input was good, but the job could not be finished, as on a full disk."""


class SearchUndecided(RunError):
    """A search stopped with no answer or proof. `partial` is any longest partial result."""

    partial: "Pattern | None" = None


class DoesNotFit(LifeError):
    """The cells need more memory or space than is available. Another engine may yet hold them."""


class GrewTooLarge(DoesNotFit, RunError):
    """The cells fitted at the start of a run, and have since grown too large."""


class EngineUnavailable(RunError):
    """An engine cannot start on this computer, whatever the cells."""


# After one of these errors, another engine is tried. Any other error goes to the caller.
ENGINE_FALLBACK_ERRORS = DoesNotFit, EngineUnavailable


class OutputClosed(RunError):
    """The program that was reading our output has closed the pipe, as `head` does."""


class LifeWarning(UserWarning):
    """Something was left out or may not be what was meant, such as a rule that a file lacks."""


@contextmanager
def error_context(prefix: str, file: str | None = None, line: int | None = None) -> Iterator[None]:
    """Call `add_context` on any LifeError that the block raises."""
    try:
        yield
    except LifeError as error:
        error.add_context(prefix, file, line)
        raise


def printable(text: str) -> str:
    """Return the text with control characters replaced, so that it cannot drive a terminal."""
    spaced = re.sub(r"\s", " ", text)
    return "".join(character if character.isprintable() else "?" for character in spaced)


def quoted(value: object, max_length: int = 60) -> str:
    """Return a user's value in quotes, made short and safe enough to stand inside a message."""
    try:
        # A world or a pattern is shown by its repr, because its str is a whole drawing.
        text = repr(value) if hasattr(value, "_repr_png_") else str(value)
    except ValueError:  # Python refuses to write out an int of over 4,300 digits.
        return "a number that large" if isinstance(value, int) else f"this {type(value).__name__}"
    ellipsis = "..." if len(text) > max_length else ""
    return f"'{printable(text[:max_length])}{ellipsis}'"


def as_text(value: object, label: str) -> str:
    """Return `str(value)`. If Python cannot write it out, raise a LifeError that names `label`."""
    try:
        return str(value)
    except ValueError:
        raise LifeError(f"{label} cannot be {quoted(value)}") from None
