"""The soup search's symmetries, laid in a box."""

from functools import cache
from typing import NamedTuple

import numpy as np

from conwaylab.catalog.soups import SYMMETRIES
from conwaylab.core.bitmap import Rect
from conwaylab.core.errors import LifeError
from conwaylab.core.operations.transforms import SQUARE, Transform
from conwaylab.core.rule import Rule
from conwaylab.solve.cells import Places, coordinates, places_at
from conwaylab.world.settings import Pair

# All but the identity, by how a symmetry's name starts.
_TURNS = {
    "C1": (),
    "C2": ("rotate-180",),
    "C4": ("rotate-90", "rotate-180", "rotate-270"),
    "D2_+": ("flip-y",),
    "D2_x": ("transpose",),
    "D4_+": ("flip-x", "flip-y", "rotate-180"),
    "D4_x": ("transpose", "anti-transpose", "rotate-180"),
    "D8": tuple(SQUARE)[1:],
}
NAMES = {name: start for name in SYMMETRIES for start in _TURNS if name.startswith(start)}


class SymmetricBox(NamedTuple):
    """An area at the box's top left corner, and turns that each take it onto itself."""

    area: Rect
    turns: frozenset[Transform]

    @property
    def choices(self) -> float:
        """About how many of its cells can be chosen freely."""
        return self.area.width * self.area.height / (len(self.turns) + 1)

    def leaders(self, places: Places) -> Places:
        """For each place, the first of those that the turns make alike."""
        x, y = coordinates(places)
        for turn in self.turns:
            (east_x, east_y), (south_x, south_y), (left, top, _, _) = *turn, turn.area(self.area)
            turned = places_at(x * east_x + y * south_x - left, x * east_y + y * south_y - top)
            places = np.minimum(places, turned)
        return places


def keeps(turns: frozenset[Transform], direction: Pair) -> bool:
    return all(turn.cell(*direction) == direction for turn in turns)


class SymmetryPlacements:
    """The ways to lay each symmetry that a rule and a displacement allow: as the search does, or a
    quarter turn from that.
    """

    def __init__(self, rule: Rule, displacement: Pair) -> None:
        self._rule, self._displacement = rule, displacement
        self._allowed = {SQUARE[each] for each in rule.symmetries}
        # Whether what fits in a box has a twin that fits in the box's transpose.
        self.may_turn = "transpose" in rule.symmetries and displacement[0] == displacement[1]
        self._ways = {
            name: [
                (turns, soup)
                for turns, soup in _both_ways(name)
                if turns <= self._allowed and keeps(turns, displacement)
            ]
            for name in NAMES
        }

    def require(self, name: str) -> None:
        if name not in NAMES:
            raise LifeError(f"{name} is a shape of soup, and not a symmetry")
        if not any(turns <= self._allowed for turns, _ in _both_ways(name)):
            raise LifeError(f"{self._rule} lacks the symmetry {name}, so no pattern would keep it")
        if not self._ways[name]:
            raise LifeError(f"nothing with the symmetry {name} can move by {self._displacement}")

    def frames(self, size: Pair, name: str) -> list[SymmetricBox]:
        """One for each way, with the search's own first."""
        return [_frame(size, *way) for way in self._ways[name]]


@cache
def _both_ways(name: str) -> list[tuple[frozenset[Transform], Pair]]:
    """The turns, and the size of a soup that has them."""
    own, soup = frozenset(SQUARE[each] for each in _TURNS[NAMES[name]]), SYMMETRIES[name]
    other = frozenset(SQUARE["rotate-270"].then(turn).then(SQUARE["rotate-90"]) for turn in own)
    return [(own, soup), (other, soup[::-1])]


def _frame(size: Pair, turns: frozenset[Transform], soup: Pair) -> SymmetricBox:
    """A side that is reversed must be odd or even as the soup's is."""
    width, height = (min(size),) * 2 if any(turn.east[1] for turn in turns) else size
    if SQUARE["flip-x"] in turns or SQUARE["rotate-180"] in turns:
        width -= (width - soup[0]) % 2
    if SQUARE["flip-y"] in turns or SQUARE["rotate-180"] in turns:
        height -= (height - soup[1]) % 2
    return SymmetricBox(Rect(0, 0, width, height), turns)
