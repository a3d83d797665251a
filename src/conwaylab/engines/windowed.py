"""What engines share that hold every cell of a rectangle.

On a finite board the rectangle is the board. Along an infinite axis it is a window with a margin of
empty cells. Life spreads by at most the rule's radius in a generation, so the margin is good for a
known number of them. It is then measured again, and the window perhaps laid out anew.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Generic, Protocol, TypeVar

import numpy as np

from conwaylab.core import bitmap, limits
from conwaylab.core.bitmap import Bitmap, Rect, States
from conwaylab.core.board import Board, stretched
from conwaylab.core.errors import DoesNotFit
from conwaylab.core.operations.conversions import from_bitmap, to_bitmap
from conwaylab.core.pattern import Pattern
from conwaylab.core.tree.quadtree import LEAF_LEVEL
from conwaylab.core.validation.numbers import format_bytes
from conwaylab.engines.optional_methods import Cell
from conwaylab.engines.protocol import EngineSetup, Measurable

_SMALLEST_MARGIN = 16  # cells


class Grid(Measurable, Protocol):
    """The cells of a finite board, in some layout."""

    def write(self, bitmap: Bitmap) -> None: ...

    def read(self, area: Rect) -> Bitmap: ...

    def states_at(self, cells: Iterable[Cell]) -> list[int]: ...

    def set_states(self, cells: Iterable[Cell], states: Iterable[int]) -> None: ...


AnyGrid = TypeVar("AnyGrid", bound=Grid)


class WindowedEngine(ABC, Generic[AnyGrid]):
    def __init__(self, setup: EngineSetup) -> None:
        self._setup, self._planes, self._radius = setup, setup.rule.planes, setup.rule.radius
        self._board = setup.board or Board("dead", 0, 0)
        self._window = Rect(0, 0, 0, 0)
        self._grid: AnyGrid
        self._phase = 0
        self._safe_generations = 0

    @abstractmethod
    def _make_grid(self, board: Board, wraps: tuple[bool, bool]) -> AnyGrid: ...

    def load(self, pattern: Pattern, generation: int) -> None:
        window = self._window_around(pattern.bounds)
        self._lay_out(window, pattern.bounds, lambda: to_bitmap(pattern, window, self._planes))
        self._phase = generation & 1

    def _lay_out(self, window: Rect, bounds: Rect | None, cells: Callable[[], Bitmap]) -> None:
        """The cells are asked for only once the window is known to fit in memory."""
        grid = self._grid if window[2:] == self._window[2:] else self._new_grid(window)
        grid.write(cells())
        self._grid, self._window = grid, window
        self._safe_generations = self._margin(bounds)

    def _follow(self, bounds: Rect) -> None:
        """Move the window to leave a margin round the cells again."""
        window = self._window_around(bounds)

        def moved() -> Bitmap:
            cells = np.zeros((self._planes, window.height, -(-window.width // 8)), np.uint8)
            shared = window.overlap(self._window) or window
            part = self._grid.read(shared.shift(-self._window.x, -self._window.y))
            rows, columns = shared.within(window)
            cells[:, rows, columns.start // 8 :][..., : part.shape[2]] = part
            return cells

        self._lay_out(window, bounds, moved)

    def _window_around(self, bounds: Rect | None) -> Rect:
        bounds = bounds or Rect(0, 0, 1, 1)
        # A wide margin costs cells to step, and a narrow one costs time to lay out often.
        margin = 4 * max(_SMALLEST_MARGIN, self._radius) + min(bounds[2:]) // 16
        # In whole leaves, so that cells need no shifting on their way to another window or engine.
        return stretched(bounds.grow(margin).coarse(LEAF_LEVEL).fine(LEAF_LEVEL), self._board)

    def _new_grid(self, window: Rect) -> AnyGrid:
        board, (_, _, width, height) = self._board, window
        if max(width, height) > limits.BOARD_SIDE:
            raise DoesNotFit(f"the pattern is {width}x{height}, too large for a grid")
        shape = board if board.is_finite else Board("dead", width, height)
        return self._make_grid(shape, board.wraps)

    def _margin(self, bounds: Rect | None) -> int:
        """How many generations cannot take these cells out of the window."""
        gaps = [1 << 62]
        for axis, is_finite in enumerate((self._board.width, self._board.height)):
            if bounds and not is_finite:
                before = bounds[axis] - self._window[axis]
                gaps += [before, self._window[2 + axis] - bounds[2 + axis] - before]
        return min(gaps) // self._radius

    def room(self) -> int:
        """The generations that can be made now, which is at least one."""
        if not self._safe_generations:
            bounds = self.bounds()
            self._safe_generations = self._margin(bounds)
            if bounds and self._safe_generations * self._radius < _SMALLEST_MARGIN:
                self._follow(bounds)
        return self._safe_generations

    def _note_generations(self, count: int) -> None:
        self._phase = (self._phase + count) & 1
        self._safe_generations -= count

    def states_at(self, cells: Sequence[Cell]) -> list[int]:
        if self._board.is_finite:
            return self._grid.states_at(cells)
        left, top, width, height = self._window
        places = [(x - left, y - top) for x, y in cells]
        inside = [(x, y) for x, y in places if 0 <= x < width and 0 <= y < height]
        states = self._grid.states_at(inside)
        if len(inside) == len(cells):
            return states
        known = dict(zip(inside, states, strict=True))
        return [known.get(place, 0) for place in places]

    def set_states(self, states: Mapping[Cell, int]) -> bool:
        left, top, _, _ = self._window
        if not self._board.is_finite:
            columns, rows = zip(*states, strict=True)
            x, y = min(columns), min(rows)
            margin = self._margin(Rect(x, y, max(columns) - x + 1, max(rows) - y + 1))
            if margin < 0:
                return False
            self._safe_generations = min(self._safe_generations, margin)
        self._grid.set_states([(x - left, y - top) for x, y in states], states.values())
        return True

    def snapshot(self) -> Pattern:
        x, y, width, height = self._window
        return from_bitmap(self._grid.read(Rect(0, 0, width, height)), x, y)

    def raster(self, view: Rect, zoom: int) -> States:
        area = view.fine(zoom).overlap(self._window)
        if not area:
            return np.zeros((view.height, view.width), np.uint8)
        cells = self._grid.read(area.shift(-self._window.x, -self._window.y))
        return bitmap.raster(cells, area.x, area.y, view, zoom)

    def population(self) -> int:
        return self._grid.population()

    def bounds(self) -> Rect | None:
        area = self._grid.bounds()
        return area and area.shift(self._window.x, self._window.y)


def require_budget(needed: int, budget: int | None, name: str) -> None:
    if budget and needed > budget:
        raise DoesNotFit(f"{name} needs {format_bytes(needed)}, past the memory allowed")
