"""Chooses the boxes that a discovery problem is solved in, each with a symmetry such as `D2_+1`.

The symmetries are those of the soup search. The start of a name is its *family*, which gives the
transforms (rotations and reflections) that leave a pattern unchanged. The rest says whether the
centre lies on a cell or between cells, which decides whether each side of the box is odd or even.
"""

from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from conwaylab.catalog.soups import SOUP_SIZES
from conwaylab.core.bitmap import Rect
from conwaylab.core.errors import LifeError
from conwaylab.core.operations.transforms import SQUARE_TRANSFORMS, Transform
from conwaylab.core.rule import Rule
from conwaylab.solve.geometry import Positions, pack_positions, unpack_positions
from conwaylab.world.settings import Pair

# These are the transforms of each family, other than the identity.
_FAMILY_TRANSFORMS = {
    "C1": (),
    "C2": ("rotate-180",),
    "C4": ("rotate-90", "rotate-180", "rotate-270"),
    "D2_+": ("flip-y",),
    "D2_x": ("transpose",),
    "D4_+": ("flip-x", "flip-y", "rotate-180"),
    "D4_x": ("transpose", "anti-transpose", "rotate-180"),
    "D8": tuple(SQUARE_TRANSFORMS)[1:],
}
SYMMETRY_FAMILIES = {
    name: family for name in SOUP_SIZES for family in _FAMILY_TRANSFORMS if name.startswith(family)
}

# These choose the easier boxes.
_SHORT_SIDES = 4, 5, 6, 7, 8, 10, 12, 14, 16, 20, 24, 32
_ASPECT_RATIOS = 1, 2, 3
_MIN_FREE_CELLS = 40  # A box with fewer is quick to solve anyway.
_MAX_SHARE = 0.6  # An easier box has at most this share of the original's free cells.


class SymmetricBox(NamedTuple):
    """A SymmetricBox is an area with its corner at (0, 0), and transforms that map it to itself."""

    area: Rect
    transforms: frozenset[Transform]

    @property
    def free_cells(self) -> float:
        """Roughly the number of cells that can be chosen independently of each other."""
        return self.area.width * self.area.height / (len(self.transforms) + 1)

    def representatives(self, positions: Positions) -> Positions:
        """Return, for each position, the least position that the symmetry maps it to."""
        x, y = unpack_positions(positions)
        for transform in self.transforms:
            (east_x, east_y), (south_x, south_y) = transform
            left, top, _, _ = transform.apply_to_area(self.area)
            images = pack_positions(x * east_x + y * south_x - left, x * east_y + y * south_y - top)
            positions = np.minimum(positions, images)
        return positions


def usable_transforms(name: str, rule: Rule, displacement: Pair) -> set[Transform]:
    """Return the transforms that leave both the rule and the displacement unchanged.

    Raise an error unless some orientation of the named symmetry has only such transforms.
    """
    if name not in SYMMETRY_FAMILIES:
        raise LifeError(f"{name} is a shape of soup, and not a symmetry")
    of_rule = {SQUARE_TRANSFORMS[each] for each in rule.symmetries}
    if not any(transforms <= of_rule for transforms, _ in _orientations(name)):
        raise LifeError(f"{rule} lacks the symmetry {name}, so no pattern would keep it")
    usable = {each for each in of_rule if each.apply_to_cell(*displacement) == displacement}
    if not any(transforms <= usable for transforms, _ in _orientations(name)):
        raise LifeError(f"nothing with the symmetry {name} can move by {displacement}")
    return usable


def symmetric_boxes(size: Pair, name: str, usable: set[Transform]) -> list[SymmetricBox]:
    """Return a box within `size` for each orientation of a symmetry whose transforms are usable."""
    orientations = _orientations(name)
    return [_fit_box(size, each, soup_size) for each, soup_size in orientations if each <= usable]


def easier_boxes(whole: SymmetricBox, name: str, usable: set[Transform]) -> list[SymmetricBox]:
    """Return boxes that fit in `whole`, have at least the named symmetry, and are much easier."""
    if whole.free_cells < _MIN_FREE_CELLS:
        return []
    sizes = {
        (min(width, whole.area.width), min(height, whole.area.height))
        for side, ratio in product(_SHORT_SIDES, _ASPECT_RATIOS)
        for width, height in ((side * ratio, side), (side, side * ratio))
    }
    if name != "C1":
        boxes = [symmetric_boxes(size, name, usable)[0] for size in sorted(sizes)]
    else:
        if SQUARE_TRANSFORMS["transpose"] in usable:  # Then W×H has answers only if H×W does.
            sizes -= {(short, long) for long, short in sizes if short < long}
        choices = product(sorted(sizes), SYMMETRY_FAMILIES)
        boxes = [box for size, each in choices for box in symmetric_boxes(size, each, usable)]
    limit = whole.free_cells * _MAX_SHARE
    return [box for box in dict.fromkeys(boxes) if 0 < box.free_cells <= limit]


@cache
def _orientations(name: str) -> list[tuple[frozenset[Transform], Pair]]:
    """Return a symmetry as the soup search orients it, and then rotated by 90 degrees.

    Each orientation is given as its transforms and the size of its soup.
    """
    family = SYMMETRY_FAMILIES[name]
    upright = frozenset(SQUARE_TRANSFORMS[each] for each in _FAMILY_TRANSFORMS[family])
    back, forward = SQUARE_TRANSFORMS["rotate-270"], SQUARE_TRANSFORMS["rotate-90"]
    rotated = frozenset(back.then(transform).then(forward) for transform in upright)
    return [(upright, SOUP_SIZES[name]), (rotated, SOUP_SIZES[name][::-1])]


def _fit_box(size: Pair, transforms: frozenset[Transform], soup_size: Pair) -> SymmetricBox:
    """Return the largest box within `size` that suits the transforms.

    A side that they reverse must be odd or even, as the same side of the symmetry's soup is.
    """
    width, height = size
    if any(transform.east[1] for transform in transforms):  # The transform swaps the axes.
        width = height = min(size)
    if SQUARE_TRANSFORMS["flip-x"] in transforms or SQUARE_TRANSFORMS["rotate-180"] in transforms:
        width -= (width - soup_size[0]) % 2
    if SQUARE_TRANSFORMS["flip-y"] in transforms or SQUARE_TRANSFORMS["rotate-180"] in transforms:
        height -= (height - soup_size[1]) % 2
    return SymmetricBox(Rect(0, 0, width, height), transforms)
