"""BitmapStorage, which keeps a dense pattern as the bitmap that it came in.

A snapshot of a board is often only turned into an array, or counted. Building its quadtree would
take far longer than that, so the tree is left until something needs it.
"""

from collections.abc import Sequence

import numpy as np

from conwaylab.core import bitmap
from conwaylab.core.bitmap import Bitmap, Rect, States
from conwaylab.core.caching import cached_property
from conwaylab.core.storage import cell_list
from conwaylab.core.storage.backends import (
    EMPTY,
    HostStorage,
    Storage,
    TreeStorage,
    store_sorted_cells,
)
from conwaylab.core.storage.cell_list import SortedCells
from conwaylab.core.tree import quadtree
from conwaylab.core.tree.quadtree import Quadtree

# A bitmap is kept if it is tiny, or if it is of a modest size and takes few bytes for each cell.
_TINY_BYTES = 1 << 11
_MAX_BYTES = 1 << 22
_MAX_BYTES_PER_CELL = 16


class BitmapStorage(HostStorage):
    """A BitmapStorage holds a bitmap that is not empty, with its top left corner at (x, y)."""

    is_empty = False

    def __init__(self, cells: Bitmap, x: int, y: int, cell_count: int) -> None:
        self._cells = cells
        self.x, self.y = x, y
        self.cell_count = cell_count

    @cached_property
    def _as_tree(self) -> TreeStorage:
        return TreeStorage(quadtree.from_bitmap(self._cells), self.x, self.y)

    @cached_property
    def tree(self) -> Quadtree:
        return self._as_tree.tree

    @cached_property
    def sorted_cells(self) -> SortedCells | None:
        if self._is_quick_to_list:
            return cell_list.from_array(bitmap.unpack(self._cells))
        return self._as_tree.sorted_cells

    @property
    def _is_quick_to_list(self) -> bool:
        return self._cells.nbytes <= _TINY_BYTES and self.cell_count <= cell_list.MAX_CELLS

    @cached_property
    def bounds(self) -> Rect | None:
        live = bitmap.occupied(self._cells)
        rows = np.flatnonzero(live.any(axis=1))
        columns = int.from_bytes(np.bitwise_or.reduce(live).tobytes(), "little")
        left, top = (columns & -columns).bit_length() - 1, int(rows[0])
        width, height = columns.bit_length() - left, int(rows[-1]) - top + 1
        return Rect(self.x + left, self.y + top, width, height)

    @cached_property
    def highest_state(self) -> int:
        return int(bitmap.unpack(self._cells).max()) if len(self._cells) > 1 else 1

    @property
    def nbytes(self) -> int:
        """The bitmap may come to have a tree beside it, which is of about the same size."""
        return 2 * self._cells.nbytes

    def shift(self, dx: int, dy: int) -> Storage:
        if self._is_quick_to_list:
            return store_sorted_cells(self.sorted_cells, self.x + dx, self.y + dy)
        return self._as_tree.shift(dx, dy)

    def states_at(self, cells: Sequence[tuple[int, int]]) -> list[int]:
        return self._as_tree.states_at(cells)

    def raster(self, view: Rect, zoom: int) -> States:
        _, height, row_bytes = self._cells.shape
        is_whole = (view.x, view.y, view.height) == (self.x, self.y, height)
        if is_whole and not zoom and 0 <= 8 * row_bytes - view.width < 8:
            return bitmap.unpack(self._cells, view.width)
        return super().raster(view, zoom)


def store_bitmap(cells: Bitmap, x: int, y: int, cell_count: int | None = None) -> Storage:
    """Store the cells of a bitmap, with its top left corner at (x, y).

    `cell_count` is its number of cells in any state but 0, if that is known.
    """
    if cells.nbytes <= _MAX_BYTES:
        if cell_count is None:
            cell_count = bitmap.count_bits(bitmap.occupied(cells))
        if not cell_count:
            return EMPTY
        if cells.nbytes <= max(_TINY_BYTES, _MAX_BYTES_PER_CELL * cell_count):
            return BitmapStorage(cells.copy(), x, y, cell_count)
    return TreeStorage(quadtree.from_bitmap(cells), x, y)
