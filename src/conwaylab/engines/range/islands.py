"""The range engine on the open plane, where one grid round receding spaceships would be too large.

Groups of cells with a wide gap of empty rows or columns between them become *islands*. Each island
is a RangeGrid with its own moving window, and is stepped alone for as long as it cannot reach any
other. The whole pattern is split afresh when two islands come near, or when one has spread.
"""

import math
import operator
from collections.abc import Mapping, Sequence
from functools import reduce
from itertools import combinations, pairwise

import numpy as np

from conwaylab.core.bitmap import Rect, States
from conwaylab.core.operations.patterns import shift_to
from conwaylab.core.pattern import Pattern
from conwaylab.engines.optional_methods import NO_COUNTS, Cell, Counts
from conwaylab.engines.protocol import EngineSetup, step_until_deadline
from conwaylab.engines.range.grid import RangeGrid

_MIN_ISLAND_GAP = 384  # A narrower gap takes less time to step than another island's overhead.
_MAX_ISLANDS = 256
_OVERVIEW_LEVEL = 8  # Gaps are looked for in a zoomed-out image, up to 2**this pixels on a side.
_MAX_UNCHECKED_GENERATIONS = 256  # The islands are measured at least this often.
_MAX_GENERATIONS_PER_CALL = 8


class IslandEngine:
    """This engine steps each island of a pattern on a grid of its own."""

    def __init__(self, setup: EngineSetup) -> None:
        self._setup = setup
        self._radius = setup.rule.radius
        self._min_gap = max(_MIN_ISLAND_GAP, 16 * self._radius)
        self._islands = [RangeGrid.make_engine(setup)]
        self._size_limits = [0]  # Past this size, an island may be worth splitting.
        self._generation = 0
        self._safe_generations = 0  # No island can reach another within this many.

    def load(self, pattern: Pattern, generation: int) -> None:
        parts = _split(pattern, self._min_gap)
        islands = [RangeGrid.make_engine(self._setup) for _ in parts]
        for island, part in zip(islands, parts, strict=True):
            island.load(part, generation)
        self._islands, self._generation, self._safe_generations = islands, generation, 0
        self._size_limits = [_size(part.bounds) * 5 // 4 + self._min_gap for part in parts]

    def _make_room(self) -> int:
        """Split the pattern afresh if need be, and return how many generations are safe to make.

        That is always at least one.
        """
        if not self._safe_generations:
            sizes = (_size(island.bounds()) for island in self._islands)
            gap = self._narrowest_gap()
            if gap < 4 * self._radius or any(map(operator.gt, sizes, self._size_limits)):
                self.load(self.snapshot(), self._generation)
                gap = self._narrowest_gap()
            self._safe_generations = gap // (2 * self._radius)
        return min(self._safe_generations, *(island.ensure_margin() for island in self._islands))

    def _narrowest_gap(self) -> int:
        """Return the fewest empty cells between two islands, up to a limit."""
        areas = filter(None, (island.bounds() for island in self._islands))
        gaps = (_gap(*pair) for pair in combinations(areas, 2))
        return min([2 * self._radius * _MAX_UNCHECKED_GENERATIONS, *gaps])

    def _record_steps(self, generations: int) -> int:
        """Record that every island has made this many generations, and return that number."""
        self._generation += generations
        self._safe_generations -= generations
        return generations

    def advance(self, generations: int, seconds: float) -> int:
        return step_until_deadline(self._step_briefly, generations, seconds)

    def _step_briefly(self, generations: int) -> int:
        count = min(generations, self._make_room(), _MAX_GENERATIONS_PER_CALL)
        if len(self._islands) == 1:
            return self._record_steps(self._islands[0].advance(count, 0.005))
        for island in self._islands:  # All must reach the same generation, so none may pause.
            island.advance(count, math.inf)
        return self._record_steps(count)

    def advance_counting(self, generations: int, seconds: float) -> Counts:
        self._make_room()
        seconds = seconds if len(self._islands) == 1 else math.inf
        counts = [island.advance_counting(1, seconds) for island in self._islands]
        return reduce(np.add, counts) if self._record_steps(len(counts[0])) else NO_COUNTS

    def states_at(self, cells: Sequence[Cell]) -> list[int]:
        by_island = (island.states_at(cells) for island in self._islands)
        return [max(states) for states in zip(*by_island, strict=True)]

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
    """Return the number of columns or of rows between two rectangles, whichever is greater."""
    _, _, width, height = first.union(second)
    return max(width - first.width - second.width, height - first.height - second.height)


def _split(pattern: Pattern, min_gap: int) -> list[Pattern]:
    """Return parts of a pattern, with at least `min_gap` empty rows or columns between any two."""
    waiting = [pattern]
    parts: list[Pattern] = []
    while waiting:
        part = waiting.pop(0)
        halves = _cut_in_two(part, min_gap)
        if halves and len(halves) + len(waiting) + len(parts) <= _MAX_ISLANDS:
            waiting += halves
        else:
            parts.append(part)
    return parts


def _cut_in_two(pattern: Pattern, min_gap: int) -> list[Pattern]:
    """Return the two sides of the widest gap right across a pattern, or [] if it is too narrow."""
    x, y, width, height = pattern.bounds or Rect(0, 0, 0, 0)
    if max(width, height) <= min_gap:
        return []
    zoom = max(max(width, height).bit_length() - _OVERVIEW_LEVEL, 0)
    overview = shift_to(pattern, 0, 0).raster(Rect(0, 0, width, height).zoom_out(zoom), zoom)
    gap, axis, gap_end = max(
        ((after - before - 1) << zoom, axis, after << zoom)
        for axis in range(2)
        for before, after in pairwise(np.flatnonzero(overview.any(axis)).tolist())
    )
    if gap < min_gap:
        return []
    first = pattern.crop(Rect(x, y, width, gap_end) if axis else Rect(x, y, gap_end, height))
    return [first, pattern - first]
