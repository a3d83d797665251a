"""The refusals of what is too large to read or to write."""

from conwaylab.core.errors import LifeError
from conwaylab.core.validation.numbers import format_bytes


def input_too_large(what: str, limit: int) -> LifeError:
    return LifeError(f"{what} is larger than the limit of {format_bytes(limit)}")


def too_large_for_format(what: str) -> LifeError:
    return LifeError(f"the pattern is too large for {what}: crop it to a window, or save it as .mc")
