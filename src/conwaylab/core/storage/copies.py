"""Finding the copies of small patterns in a large one, and what would replace them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from conwaylab.core import limits
from conwaylab.core.errors import LifeError
from conwaylab.core.tree import matching
from conwaylab.core.validation.numbers import format_number

if TYPE_CHECKING:
    from conwaylab.core.pattern import Pattern


class Copies(NamedTuple):
    """This class records every place where one shape, in one orientation, lies in a pattern.

    `corners` has a cell at the top left corner of each copy. It is a compressed Pattern and not a
    list, so there may be any number of copies.
    """

    corners: Pattern
    old: Pattern  # the shape, with the top left corner of its bounds at (0, 0)
    new: Pattern  # the replacement, positioned relative to `old`

    def cells_of(self, shape: Pattern) -> Pattern:
        """Return a shape, which is `old` or `new`, repeated at every copy."""
        if not shape.bounds:
            return shape
        return self.corners._match(matching.stamp, shape).shift(*shape.bounds[:2])


def find_copies(pattern: Pattern, pairs: Iterable[tuple[Pattern, Pattern]]) -> list[Copies]:
    """For each (old, new) pair, find the copies of `old` that no other live cell touches.

    If two pairs have the same old shape, only the first counts.
    """
    replacements: dict[Pattern, Pattern] = {}
    for old, new in pairs:
        if not old.bounds:
            raise LifeError("the pattern to find has no live cells")
        x, y, _, _ = old.bounds
        replacements.setdefault(old.shift(-x, -y), new.shift(-x, -y))
    return [
        Copies(pattern._match(matching.find_corners, old), old, new)
        for old, new in replacements.items()
    ]


def require_small(shape: Pattern) -> Pattern:
    """Return the shape, or raise a LifeError if it is too large to search for or to stamp."""
    _, _, width, height = shape.bounds or (0, 0, 0, 0)
    if max(width, height) > limits.FIND_TARGET_SIDE or shape.population > limits.FIND_TARGET_CELLS:
        raise LifeError(
            f"a pattern to find, or to put in its place, can have at most "
            f"{limits.FIND_TARGET_CELLS:,} cells and be {limits.FIND_TARGET_SIDE:,} across"
        )
    return shape


def count_copies(found: list[Copies]) -> int:
    return sum(copies.corners.population for copies in found)


def list_copies(found: list[Copies]) -> list[Pattern]:
    """Return each copy as its own Pattern, in the reading order of their corners."""
    if (count := count_copies(found)) > limits.LISTED_COPIES:
        raise LifeError(
            f"there are {format_number(count)} copies, and at most {limits.LISTED_COPIES:,} can be "
            "listed: crop the pattern to a window"
        )
    corners = sorted((y, x, n) for n, copies in enumerate(found) for x, y in copies.corners)
    return [found[n].old.shift(x, y) for y, x, n in corners]
