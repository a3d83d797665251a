"""The errors for data that is too large to read or to write."""

from conwaylab.core.errors import LifeError
from conwaylab.core.validation.numbers import format_bytes


def input_too_large(label: str, limit: int) -> LifeError:
    """Return the error for an input, such as "the file", that has more than `limit` bytes."""
    return LifeError(f"{label} is larger than the limit of {format_bytes(limit)}")


def too_large_for_format(name: str) -> LifeError:
    """Return the error for a pattern that is too large to be written in the named format."""
    return LifeError(f"the pattern is too large for {name}: crop it to a window, or save it as .mc")
