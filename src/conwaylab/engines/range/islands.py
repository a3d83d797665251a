"""The range engine on the open plane, where ships that fly apart would soon span too much space.

Cells with a wide empty band between them become islands, each with a window of its own. Those step
alone for as long as none can reach another. They are drawn up afresh when two come near, or when
one has spread.
"""

import operator
from collections.abc import Mapping, Sequence
from functools import reduce
from itertools import combinations, pairwise

import numpy as np

from conwaylab.core.bitmap import Rect, States
from conwaylab.core.operations.patterns import shift_to
from conwaylab.core.pattern import Pattern
from conwaylab.engines.optional_methods import NO_COUNTS, Cell, Counts
from conwaylab.engines.protocol import EngineSetup, keep_going
from conwaylab.engines.range.grid import RangeGrid

_NARROWEST_STRAIT = 384  # cells, which take as long to step as an island's own upkeep
_MOST_ISLANDS = 256
_CHART_LEVEL = 8  # straits are looked for in a picture of up to 2**this pixels a side
_LONGEST_UNCHECKED, _LONGEST_UNPAUSED = 256, 8  # generations


class Islands:
    def __init__(self, setup: EngineSetup) -> None:
        self._setup, self._radius = setup, setup.rule.radius
        self._strait = max(_NARROWEST_STRAIT, 16 * self._radius)
        self._islands = [RangeGrid.engine(setup)]
        self._spreads = [0]  # the size at which each is worth another look
        self._generation = self._safe_generations = 0

    def load(self, pattern: Pattern, generation: int) -> None:
        parts = split(pattern, self._strait)
        islands = [RangeGrid.engine(self._setup) for _ in parts]
        for island, part in zip(islands, parts, strict=True):
            island.load(part, generation)
        self._islands, self._generation, self._safe_generations = islands, generation, 0
        self._spreads = [_size(part.bounds) * 5 // 4 + self._strait for part in parts]

    def _room(self) -> int:
        """The generations that every island can make now, which is at least one."""
        if not self._safe_generations:
            sizes = (_size(island.bounds()) for island in self._islands)
            nearest = self._nearest()
            if nearest < 4 * self._radius or any(map(operator.gt, sizes, self._spreads)):
                self.load(self.snapshot(), self._generation)
                nearest = self._nearest()
            self._safe_generations = nearest // (2 * self._radius)
        return min(self._safe_generations, *(island.room() for island in self._islands))

    def _nearest(self) -> int:
        """The fewest empty cells between two islands."""
        areas = filter(None, (island.bounds() for island in self._islands))
        gaps = (_gap(*pair) for pair in combinations(areas, 2))
        return min([2 * self._radius * _LONGEST_UNCHECKED, *gaps])

    def _note(self, generations: int) -> int:
        self._generation += generations
        self._safe_generations -= generations
        return generations

    def advance(self, generations: int, seconds: float) -> int:
        return keep_going(self._work, generations, seconds)

    def _work(self, generations: int) -> int:
        count = min(generations, self._room(), _LONGEST_UNPAUSED)
        if len(self._islands) == 1:
            return self._note(self._islands[0].advance(count, 0.005))
        for island in self._islands:  # they must end level, so none can pause
            island.advance(count, float("inf"))
        return self._note(count)

    def advance_counting(self, generations: int, seconds: float) -> Counts:
        self._room()
        seconds = seconds if len(self._islands) == 1 else float("inf")
        counts = [island.advance_counting(1, seconds) for island in self._islands]
        return reduce(np.add, counts) if self._note(len(counts[0])) else NO_COUNTS

    def states_at(self, cells: Sequence[Cell]) -> list[int]:
        seen = (island.states_at(cells) for island in self._islands)
        return [max(states) for states in zip(*seen, strict=True)]

    def set_states(self, states: Mapping[Cell, int]) -> bool:
        return len(self._islands) == 1 and self._islands[0].set_states(states)

    def snapshot(self) -> Pattern:
        return reduce(operator.or_, (island.snapshot() for island in self._islands))

    def raster(self, view: Rect, zoom: int) -> States:
        return reduce(np.maximum, (island.raster(view, zoom) for island in self._islands))

    def population(self) -> int:
        return sum(island.population() for island in self._islands)

    def bounds(self) -> Rect | None:
        areas = [area for island in self._islands if (area := island.bounds())]
        return reduce(Rect.union, areas) if areas else None


def _size(area: Rect | None) -> int:
    return area.width + area.height if area else 0


def _gap(first: Rect, second: Rect) -> int:
    _, _, width, height = first.union(second)
    return max(width - first.width - second.width, height - first.height - second.height)


def split(pattern: Pattern, strait: int) -> list[Pattern]:
    """Parts with at least `strait` empty rows or columns between any two."""
    waiting, parts = [pattern], list[Pattern]()
    while waiting:
        pieces = _cut(part := waiting.pop(0), strait)
        if pieces and len(pieces) + len(waiting) + len(parts) <= _MOST_ISLANDS:
            waiting += pieces
        else:
            parts.append(part)
    return parts


def _cut(pattern: Pattern, strait: int) -> list[Pattern]:
    """In two at the widest strait that runs right across it, if there is one."""
    x, y, width, height = pattern.bounds or Rect(0, 0, 0, 0)
    if max(width, height) <= strait:
        return []
    zoom = max(max(width, height).bit_length() - _CHART_LEVEL, 0)
    chart = shift_to(pattern, 0, 0).raster(Rect(0, 0, width, height).coarse(zoom), zoom)
    gaps = [
        (after - before - 1 << zoom, axis, after << zoom)
        for axis in range(2)
        for before, after in pairwise(np.flatnonzero(chart.any(axis)).tolist())
    ]
    gap, axis, place = max(gaps)
    if gap < strait:
        return []
    first = pattern.crop(Rect(x, y, width, place) if axis else Rect(x, y, place, height))
    return [first, pattern - first]
