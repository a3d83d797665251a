"""The errors and warnings that users see."""


class LifeError(ValueError):
    """Something that the user can put right. The message is one line that names the cause."""


class RunError(LifeError):
    """Good input that could not be carried through, such as on a full disk."""


class DoesNotFit(LifeError):
    """The cells need more room than there is in this form. Another engine may yet hold them."""


class Outgrown(DoesNotFit, RunError):
    """The same, found out in the course of a run."""


class Unavailable(RunError):
    """An engine cannot start on this computer, whatever the cells."""


# Another engine may do better after these. Any other error is the caller's to hear.
ENGINE_CANNOT = DoesNotFit, Unavailable


class ReaderGone(RunError):
    """A pipe has been closed at its other end, as `head` does."""


class LifeWarning(UserWarning):
    """Something was left out or may not be what was meant, such as a rule that a file lacks."""


def printable(text: str) -> str:
    """Users' text with control characters replaced, so that it cannot drive a terminal."""
    return "".join(char if char.isprintable() else " " if char.isspace() else "?" for char in text)


def quoted(value: object, longest: int = 60) -> str:
    """Users' text, short and safe enough to stand inside a message."""
    try:
        # A world's own text is a drawing.
        text = repr(value) if hasattr(value, "_repr_png_") else str(value)
    except ValueError:  # Python will not spell out an int of over 4,300 digits
        return "a number that large" if isinstance(value, int) else f"this {type(value).__name__}"
    return f"'{printable(text[:longest])}{'...' if len(text) > longest else ''}'"


def as_text(value: object, what: str) -> str:
    try:
        return str(value)
    except ValueError:
        raise LifeError(f"{what} cannot be {quoted(value)}") from None
