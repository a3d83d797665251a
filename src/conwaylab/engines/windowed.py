"""The base class for engines that store every cell of a rectangle, whether live or dead.

The rectangle is the *window*, and the object that stores it is a *grid*. On a finite board the
window is the whole board. Along an infinite axis it covers the live cells and a *margin* of empty
ones. A pattern grows by at most the rule's radius in a generation, so the margin is safe for a
known number of generations. It is then measured again, and the window moves if it is too narrow.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Generic, Protocol, TypeVar

import numpy as np

from conwaylab.core import bitmap, limits
from conwaylab.core.bitmap import Bitmap, Rect, States
from conwaylab.core.board import Board, board_extent
from conwaylab.core.errors import DoesNotFit
from conwaylab.core.operations.conversions import from_bitmap, to_bitmap
from conwaylab.core.pattern import Pattern
from conwaylab.core.rule import Rule
from conwaylab.core.storage import state_raster
from conwaylab.core.tree.quadtree import LEAF_LEVEL
from conwaylab.core.validation.memory import require_memory
from conwaylab.core.validation.numbers import format_bytes
from conwaylab.engines.optional_methods import Cell
from conwaylab.engines.protocol import EngineSetup, Measurable

_MIN_MARGIN = 16  # cells

Wraps = tuple[bool, bool]  # for x and for y, whether opposite edges are joined as on a torus


class Grid(Measurable, Protocol):
    """A Grid stores the cells of a finite board, with (0, 0) at its top left corner."""

    @classmethod
    def require_room(cls, setup: EngineSetup, board: Board, wraps: Wraps) -> None:
        """Raise DoesNotFit unless there is memory for such a grid, without making one."""

    def write(self, bitmap: Bitmap) -> None: ...

    def read(self, area: Rect) -> Bitmap: ...

    def states_at(self, cells: Iterable[Cell]) -> list[int]: ...

    def set_states(self, cells: Iterable[Cell], states: Iterable[int]) -> None: ...


AnyGrid = TypeVar("AnyGrid", bound=Grid)


class WindowedEngine(Generic[AnyGrid]):
    """A WindowedEngine does all of an Engine's work but stepping, which a subclass must add."""

    def __init__(self, setup: EngineSetup, grid_class: type[AnyGrid]) -> None:
        """Each grid will be made as `grid_class(setup, finite board, wraps)`."""
        self._setup = setup
        self._grid_class = grid_class
        self._planes = setup.rule.planes
        self._radius = setup.rule.radius
        self._board = setup.board or Board("dead", 0, 0)  # A side of 0 is infinite.
        self._window = Rect(0, 0, 0, 0)
        self._grid: AnyGrid
        self._phase = 0  # the parity of the generation
        self._safe_generations = 0  # how many may be stepped before the margin is measured again

    def load(self, pattern: Pattern, generation: int) -> None:
        window = self._window_around(pattern.bounds)
        self._lay_out(window, pattern.bounds, lambda: to_bitmap(pattern, window, self._planes))
        self._phase = generation & 1

    def _lay_out(self, window: Rect, bounds: Rect | None, get_cells: Callable[[], Bitmap]) -> None:
        """Switch to a window. The cells are fetched only once its grid is known to fit."""
        is_same_size = window[2:] == self._window[2:]
        grid = self._grid if is_same_size else self._new_grid(window)
        grid.write(get_cells())
        self._grid, self._window = grid, window
        self._safe_generations = self._generations_to_edge(bounds)

    def _move_window(self, bounds: Rect) -> None:
        """Move the window to leave a margin round the cells again."""
        window = self._window_around(bounds)

        def copy_cells() -> Bitmap:
            cells = np.zeros((self._planes, window.height, -(-window.width // 8)), np.uint8)
            shared = window.overlap(self._window) or window
            part = self._grid.read(shared.shift(-self._window.x, -self._window.y))
            rows, columns = shared.slices_in(window)
            cells[:, rows, columns.start // 8 :][..., : part.shape[2]] = part
            return cells

        self._lay_out(window, bounds, copy_cells)

    def _window_around(self, bounds: Rect | None) -> Rect:
        """Return the window for cells that have these bounds."""
        bounds = bounds or Rect(0, 0, 1, 1)
        # A wide margin costs cells to step, and a narrow one costs time to lay out often.
        margin = 4 * max(_MIN_MARGIN, self._radius) + min(bounds[2:]) // 16
        # Align it to the quadtree's 16×16 leaves, so that cells need no bit shifts on their way to
        # another window or engine.
        aligned = bounds.grow(margin).zoom_out(LEAF_LEVEL).zoom_in(LEAF_LEVEL)
        return board_extent(aligned, self._board)

    def _new_grid(self, window: Rect) -> AnyGrid:
        """Return a grid of the window's size, or raise DoesNotFit."""
        make_grid: Callable[..., AnyGrid] = self._grid_class
        return make_grid(self._setup, self._board_for(window), self._board.wraps)

    def require_room(self, bounds: Rect | None) -> None:
        """Raise DoesNotFit if `load` would find too little memory for cells with these bounds."""
        board = self._board_for(self._window_around(bounds))
        self._grid_class.require_room(self._setup, board, self._board.wraps)

    def _board_for(self, window: Rect) -> Board:
        """Return the finite board that a window's grid holds, or raise DoesNotFit."""
        _, _, width, height = window
        if max(width, height) > limits.BOARD_SIDE:
            raise DoesNotFit(f"the pattern is {width}x{height}, too large for a grid")
        return self._board if self._board.is_finite else Board("dead", width, height)

    def _generations_to_edge(self, bounds: Rect | None) -> int:
        """Return the generations for which cells in these bounds are sure to stay in the window."""
        gaps = [1 << 62]  # There is no limit for an empty pattern, or along a finite axis.
        if bounds and not self._board.width:
            left = bounds.x - self._window.x
            gaps += [left, self._window.width - bounds.width - left]
        if bounds and not self._board.height:
            top = bounds.y - self._window.y
            gaps += [top, self._window.height - bounds.height - top]
        return min(gaps) // self._radius

    def ensure_margin(self) -> int:
        """Move the window if need be, and return how many generations are safe: at least one."""
        if not self._safe_generations:
            bounds = self.bounds()
            self._safe_generations = self._generations_to_edge(bounds)
            if bounds and self._safe_generations * self._radius < _MIN_MARGIN:
                self._move_window(bounds)
        return self._safe_generations

    def _record_generations(self, count: int) -> None:
        """Record that the subclass has stepped the grid by `count` generations."""
        self._phase = (self._phase + count) & 1
        self._safe_generations -= count

    def states_at(self, cells: Sequence[Cell]) -> list[int]:
        if self._board.is_finite:
            return self._grid.states_at(cells)
        left, top, width, height = self._window
        positions = [(x - left, y - top) for x, y in cells]
        inside = [(x, y) for x, y in positions if 0 <= x < width and 0 <= y < height]
        states = self._grid.states_at(inside)
        if len(inside) == len(cells):
            return states
        known = dict(zip(inside, states, strict=True))
        return [known.get(position, 0) for position in positions]

    def set_states(self, states: Mapping[Cell, int]) -> bool:
        left, top, _, _ = self._window
        if not self._board.is_finite:
            columns, rows = zip(*states, strict=True)
            x, y = min(columns), min(rows)
            safe = self._generations_to_edge(Rect(x, y, max(columns) - x + 1, max(rows) - y + 1))
            if safe < 0:  # A cell is outside the window.
                return False
            self._safe_generations = min(self._safe_generations, safe)
        self._grid.set_states([(x - left, y - top) for x, y in states], states.values())
        return True

    def snapshot(self) -> Pattern:
        x, y, width, height = self._window
        return from_bitmap(self._grid.read(Rect(0, 0, width, height)), x, y)

    def raster(self, view: Rect, zoom: int) -> States:
        return self._draw(bitmap.raster, view, zoom)

    def state_raster(self, view: Rect, zoom: int, rule: Rule) -> States:
        return self._draw(partial(state_raster.of_bitmap, rule=rule), view, zoom)

    def _draw(self, draw_bitmap: Callable[..., States], view: Rect, zoom: int) -> States:
        """Read the cells in view, and pass them to a function like `bitmap.raster`."""
        area = view.zoom_in(zoom).overlap(self._window)
        if not area:
            return np.zeros((view.height, view.width), np.uint8)
        cells = self._grid.read(area.shift(-self._window.x, -self._window.y))
        return draw_bitmap(cells, area.x, area.y, view, zoom)

    def population(self) -> int:
        return self._grid.population()

    def bounds(self) -> Rect | None:
        area = self._grid.bounds()
        return area.shift(self._window.x, self._window.y) if area else None


def require_room(setup: EngineSetup, board: Board, needed: int, temporary: int) -> None:
    """Raise DoesNotFit unless a grid of `needed` bytes fits the user's limit and the free memory.

    The `temporary` bytes that it takes to move cells in or out do not count towards the limit.
    """
    description = f"a {board.width}x{board.height} grid"
    if setup.memory and needed > setup.memory:
        raise DoesNotFit(f"{description} needs {format_bytes(needed)}, past the memory allowed")
    require_memory(needed + temporary, description)
