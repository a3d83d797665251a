"""Applies the soup search's symmetries, such as `D2_+1`, to the box of a discovery problem.

The start of a symmetry's name is its *family*, which gives the transforms (rotations and
reflections) that leave a pattern unchanged. The rest says whether the centre lies on a cell or
between cells, which decides whether each side of the box must be odd or even.
"""

from functools import cache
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


def preserves(transforms: frozenset[Transform], direction: Pair) -> bool:
    """Return whether all the transforms leave a direction unchanged."""
    return all(transform.apply_to_cell(*direction) == direction for transform in transforms)


class SymmetryPlacements:
    """This class knows the orientations of each symmetry that a rule and a displacement allow.

    A symmetry may be oriented as it is in the soup search, or be rotated by 90 degrees from that.
    """

    def __init__(self, rule: Rule, displacement: Pair) -> None:
        self._rule = rule
        self._displacement = displacement
        self._allowed = {SQUARE_TRANSFORMS[name] for name in rule.symmetries}
        # If this is true, transposing an answer in a W×H box gives an answer in an H×W box.
        self.may_transpose = "transpose" in rule.symmetries and displacement[0] == displacement[1]
        self._usable = {
            name: [
                (transforms, soup_size)
                for transforms, soup_size in _orientations(name)
                if transforms <= self._allowed and preserves(transforms, displacement)
            ]
            for name in SYMMETRY_FAMILIES
        }

    def require(self, name: str) -> None:
        """Raise an error unless some orientation of the named symmetry can be used."""
        if name not in SYMMETRY_FAMILIES:
            raise LifeError(f"{name} is a shape of soup, and not a symmetry")
        if not any(transforms <= self._allowed for transforms, _ in _orientations(name)):
            raise LifeError(f"{self._rule} lacks the symmetry {name}, so no pattern would keep it")
        if not self._usable[name]:
            raise LifeError(f"nothing with the symmetry {name} can move by {self._displacement}")

    def boxes(self, size: Pair, name: str) -> list[SymmetricBox]:
        """Return a box within `size` for each usable orientation, with the soup search's first."""
        return [_fit_box(size, *orientation) for orientation in self._usable[name]]


@cache
def _orientations(name: str) -> list[tuple[frozenset[Transform], Pair]]:
    """Return both orientations of a symmetry, each as its transforms and the size of its soup."""
    upright = frozenset(
        SQUARE_TRANSFORMS[each] for each in _FAMILY_TRANSFORMS[SYMMETRY_FAMILIES[name]]
    )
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
