"""Checks and errors for problems that are too large for the solver."""

from conwaylab.core import limits
from conwaylab.core.errors import DoesNotFit, LifeError
from conwaylab.core.validation.numbers import as_integer


def as_solver_count(value: object, label: str, minimum: int) -> int:
    """Return a period, a margin or a count of generations, checked against the solver's limit."""
    if (number := as_integer(value, label, minimum)) > limits.SOLVER_REACH:
        raise LifeError(f"{label} can be at most {limits.SOLVER_REACH:,} for the solver")
    return number


def too_large_error(label: str) -> DoesNotFit:
    """Return the error for a problem that has too many unknown cells."""
    return DoesNotFit(
        f"{label} is too large: the limit is {limits.UNKNOWN_CELLS:,} unknown cells, in all "
        "generations together"
    )
