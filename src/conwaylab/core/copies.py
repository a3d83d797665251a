"""Finding the copies of small patterns in a large one, and what would replace them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from conwaylab.core import limits
from conwaylab.core.errors import LifeError
from conwaylab.core.numbers import short_number
from conwaylab.core.tree import matching

if TYPE_CHECKING:
    from conwaylab.core.pattern import Pattern


class Copies(NamedTuple):
    """Where one shape lies. `corners` has a cell for the (0, 0) of each copy, and no list is made,
    so there may be any number.
    """

    corners: Pattern
    old: Pattern  # the corner of its bounds is (0, 0)
    new: Pattern  # as it lies beside that

    def cells_of(self, shape: Pattern) -> Pattern:
        """`old` or `new`, at every copy."""
        if not shape.bounds:
            return shape
        return self.corners._matched(matching.stamped, shape).shift(*shape.bounds[:2])


def find_copies(pattern: Pattern, swaps: Iterable[tuple[Pattern, Pattern]]) -> list[Copies]:
    """For each old shape and its new one, the copies that no other live cell touches.

    Of two swaps with the same old shape, the first counts.
    """
    firsts: dict[Pattern, Pattern] = {}
    for old, new in swaps:
        if not old.bounds:
            raise LifeError("the pattern to find has no live cells")
        x, y, _, _ = old.bounds
        firsts.setdefault(old.shift(-x, -y), new.shift(-x, -y))
    return [Copies(pattern._matched(matching.corners_of, o), o, n) for o, n in firsts.items()]


def require_small(shape: Pattern) -> Pattern:
    _, _, width, height = shape.bounds or (0, 0, 0, 0)
    if max(width, height) > limits.SOUGHT_SIDE or shape.population > limits.SOUGHT_CELLS:
        raise LifeError(
            f"a pattern to find, or to put in its place, can have at most {limits.SOUGHT_CELLS:,} "
            f"cells and be {limits.SOUGHT_SIDE:,} across"
        )
    return shape


def count_of(found: list[Copies]) -> int:
    return sum(copies.corners.population for copies in found)


def listed(found: list[Copies]) -> list[Pattern]:
    """Each copy by itself, in the reading order of their corners."""
    if (count := count_of(found)) > limits.LISTED_COPIES:
        raise LifeError(
            f"there are {short_number(count)} copies, and at most {limits.LISTED_COPIES:,} can be "
            "listed: crop the pattern to a window"
        )
    places = sorted((y, x, n) for n, copies in enumerate(found) for x, y in copies.corners)
    return [found[n].old.shift(x, y) for y, x, n in places]
