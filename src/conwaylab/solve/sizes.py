"""Refusing a question that is too large."""

from conwaylab.core import limits
from conwaylab.core.errors import DoesNotFit, LifeError
from conwaylab.core.validation.numbers import as_integer


def as_reach(value: object, what: str, least: int) -> int:
    """A count of generations, or a margin."""
    if (number := as_integer(value, what, least)) > limits.SOLVER_REACH:
        raise LifeError(f"{what} can be at most {limits.SOLVER_REACH:,} for the solver")
    return number


def too_large(what: str) -> DoesNotFit:
    return DoesNotFit(
        f"{what} is too large: the limit is {limits.UNKNOWN_CELLS:,} unknown cells, in all "
        "generations together"
    )
