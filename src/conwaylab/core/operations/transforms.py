"""The turns and flips of the square and the hexagonal lattice.

On the hexagonal one each row lies half a cell to the left of the one above, so a cell's neighbours
are all of the square's but the north-east and the south-west.
"""

from __future__ import annotations

from functools import lru_cache
from itertools import accumulate, chain, product
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from conwaylab.core.bitmap import Rect
from conwaylab.core.errors import LifeError, quoted
from conwaylab.core.operations.conversions import from_cells, relative_cell_arrays
from conwaylab.core.operations.patterns import shift_by
from conwaylab.core.pattern import TRANSFORMS, Pattern, transform_about_origin

if TYPE_CHECKING:
    from conwaylab.core.rule import Rule

MOST_SHEARED_CELLS = 1 << 22


class Transform(NamedTuple):
    """A turn or a flip about the cell (0, 0), as the places that (1, 0) and (0, 1) go to."""

    east: tuple[int, int] = (1, 0)
    south: tuple[int, int] = (0, 1)

    def cell(self, x: int, y: int) -> tuple[int, int]:
        return x * self.east[0] + y * self.south[0], x * self.east[1] + y * self.south[1]

    def then(self, other: Transform) -> Transform:
        return Transform(other.cell(*self.east), other.cell(*self.south))

    def area(self, area: Rect) -> Rect:
        """The bounds of where an area's cells go."""
        xs, ys = zip(*(self.cell(*corner) for corner in area.corners), strict=True)
        return Rect(min(xs), min(ys), max(xs) - min(xs) + 1, max(ys) - min(ys) + 1)

    def pattern(self, pattern: Pattern) -> Pattern:
        if not (bounds := pattern.bounds) or self == Transform():
            return pattern
        if name := _SQUARE_NAMES.get(self):
            return transform_about_origin(pattern, name)
        # The others shear the square's rows, which a quadtree can only do cell by cell.
        if pattern.population > MOST_SHEARED_CELLS:
            raise LifeError(f"a hexagonal turn or flip takes at most {MOST_SHEARED_CELLS:,} cells")
        x, y, states = relative_cell_arrays(pattern)
        cells = np.stack([x, y]).astype(object if max(bounds[2:]) >> 60 else np.int64)
        x, y = np.array(self).T @ cells
        return shift_by(from_cells(x, y, states), *self.cell(bounds.x, bounds.y))


def _square_turn(transpose: bool, flip_x: bool, flip_y: bool) -> Transform:
    swap = Transform((0, 1), (1, 0)) if transpose else Transform()
    return swap.then(Transform((1 - 2 * flip_x, 0), (0, 1 - 2 * flip_y)))


SQUARE = {name: _square_turn(*how) for name, how in TRANSFORMS.items()}
_SQUARE_NAMES = {turn: name for name, turn in SQUARE.items()}
# The smallest turn is 60 degrees, and the flips are left for right and top for bottom as drawn.
_HEXAGONAL = SQUARE | {
    "rotate-90": Transform((1, 1), (-1, 0)),
    "rotate-270": Transform((0, -1), (1, 1)),
    "flip-x": Transform((-1, 0), (1, 1)),
    "flip-y": Transform((1, 0), (-1, -1)),
}


def transform_named(name: str, is_hexagonal: bool) -> Transform:
    """The lattice's own symmetry that comes nearest to one of Pattern.transform's."""
    if name not in SQUARE:
        raise LifeError(f"unknown transform {quoted(name)}: use {', '.join(SQUARE)}")
    return (_HEXAGONAL if is_hexagonal else SQUARE)[name]


@lru_cache(maxsize=64)
def lattice_transforms(rule: Rule) -> tuple[Transform, ...]:
    """The turns and flips that make no difference to a rule, the identity first."""
    if not rule.logic:
        return tuple(SQUARE[name] for name in rule.symmetries)
    turns = list(SQUARE.values())
    if rule.is_hexagonal:
        sixths = accumulate([_HEXAGONAL["rotate-90"]] * 5, Transform.then, initial=Transform())
        turns = [turn.then(flip) for turn in sixths for flip in (Transform(), SQUARE["transpose"])]
    tables = b"".join(chain(*rule.logic.tables))
    return tuple(turn for turn in turns if keeps_tables(turn, tables, rule.is_hexagonal))


def keeps_tables(turn: Transform, tables: bytes, is_hexagonal: bool = False) -> bool:
    """Whether a turn makes no difference to one or more tables of 3×3 cells, laid end to end."""
    cells = [(x, y) for y, x in product((-1, 0, 1), repeat=2)]
    # The two corners that a hexagonal rule ignores stay where they are.
    turned = [(x, y) if is_hexagonal and x * y < 0 else turn.cell(x, y) for x, y in cells]
    fates = np.frombuffer(tables, np.uint8).reshape([-1] + [2] * 9)  # an axis for each cell
    return np.array_equal(fates, fates.transpose(0, *(cells.index(cell) + 1 for cell in turned)))
