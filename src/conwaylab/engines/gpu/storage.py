"""The Storage that keeps a Pattern's cells on the GPU, so that a snapshot or an edit copies none.

The cells are counted, drawn and combined on the GPU. They become a quadtree in main memory (on the
*host*) only when something asks for one, or when the GPU cannot be reached.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

import numpy as np

from conwaylab.core.bitmap import Bitmap, Rect, States, planes_for
from conwaylab.core.caching import cached_property
from conwaylab.core.errors import ENGINE_FALLBACK_ERRORS
from conwaylab.core.operations.conversions import from_bitmap
from conwaylab.core.operations.soup import Soup
from conwaylab.core.pattern import from_storage, storage_of
from conwaylab.core.storage.backends import EMPTY, HostStorage, Storage
from conwaylab.core.storage.cell_list import SortedCells
from conwaylab.core.storage.merges import Merge
from conwaylab.core.storage.operations import combine, crop
from conwaylab.core.tree.quadtree import LEAF_LEVEL
from conwaylab.core.validation.memory import require_memory
from conwaylab.engines.gpu.boards import BoardMeasurements, GpuBoards
from conwaylab.engines.gpu.buffer_pool import BufferPool, residents
from conwaylab.engines.gpu.driver import DeviceMemory
from conwaylab.engines.gpu.launching import GpuStream, on_gpu
from conwaylab.engines.gpu.layout import NAME

_SMALL_CROP_CELLS = 1 << 24
_TREE_BYTES_PER_BYTE = 8  # Building a tree takes this much memory at its peak.
# These two bits of `_merge_flags` keep a side's cell where the other side has none.
_KEEPS_LEFT = 1
_KEEPS_RIGHT = 4


class GpuStorage(Storage):
    """A GpuStorage holds one board in a GPU buffer.

    It can give up its buffer to make room. The cells are then in a bitmap on the host, or follow
    from the soup that they were made from, and they return to the GPU when they are next used.
    """

    engine_name = NAME
    listing: SortedCells | None = None

    def __init__(
        self, shelf: BufferPool, memory: DeviceMemory | None, soup: Soup | None = None
    ) -> None:
        self.shelf = shelf
        self.layout = shelf.layout
        self._memory = memory
        self._soup = soup
        self._host_bitmap: Bitmap | None = None
        if memory:
            residents[id(self)] = self

    @staticmethod
    def of(cells: Storage, shelf: BufferPool) -> GpuStorage:
        """Return the same cells as a board of the pool's layout, which must be large enough."""
        with on_gpu() as queue:
            if isinstance(cells, GpuStorage) and cells.layout == shelf.layout:
                shelf.take_over(cells.shelf)
                return cells
            memory = shelf.allocate(queue)
            GpuBoards(queue, shelf.layout, memory.address).put_pattern(from_storage(cells))
            return GpuStorage(shelf, memory)

    @staticmethod
    def of_soup(soup: Soup, shelf: BufferPool) -> GpuStorage:
        """Generate a random board on the GPU."""
        cells = GpuStorage(shelf, None, soup)
        with on_gpu() as queue:
            cells.memory(queue)
        return cells

    def memory(self, queue: GpuStream, *in_use: Storage) -> DeviceMemory:
        """Return the cells' buffer, and reload it if need be. No storage `in_use` is evicted."""
        if not self._memory:
            memory = self.shelf.allocate(queue, *in_use)
            self._copy_into(GpuBoards(queue, self.layout, memory.address))
            self._memory = memory
            residents[id(self)] = self
        return self._memory

    def _copy_into(self, boards: GpuBoards) -> None:
        if self._memory:
            boards.queue.copy(self._memory.address, boards.address, self.layout.nbytes)
        elif self._soup:
            boards.put_soup(self._soup)
        else:
            boards.queue.write(self._read_rows(0, self.layout.height), boards.address)

    def keep_on_host(self) -> None:
        """Make sure that the cells can be had without the GPU."""
        if self._host_bitmap is None and not self._soup:
            self._host_bitmap = self._read_rows(0, self.layout.height)

    def leave_card(self) -> None:
        """Give up the GPU buffer, but keep the cells."""
        self.keep_on_host()
        self._memory = None
        del residents[id(self)]

    @contextmanager
    def _boards(self) -> Iterator[GpuBoards]:
        with on_gpu() as queue:
            yield GpuBoards(queue, self.layout, self.memory(queue).address)

    def _read_rows(self, top: int, rows: int) -> Bitmap:
        if self._host_bitmap is not None:
            return self._host_bitmap[:, top : top + rows]
        require_memory(self.nbytes * rows // self.layout.height, "a copy of the GPU's board")
        with self._boards() as boards:
            return boards.read_rows(top, rows)

    @cached_property
    def _tally(self) -> BoardMeasurements | None:
        """The board's population, corners and highest state, or None if the GPU is out of reach."""
        with suppress(*ENGINE_FALLBACK_ERRORS), self._boards() as boards:
            return boards.tally()
        return None

    @cached_property
    def on_host(self) -> HostStorage:
        """The same cells as a quadtree, made from only the rows and columns that have any."""
        if self._soup:
            return storage_of(self._soup.pattern()).on_host
        area = self.bounds if self._tally else self.layout.area
        if not area:
            return EMPTY.on_host
        x, y, width, height = area.coarse(LEAF_LEVEL).fine(LEAF_LEVEL)
        needed = _TREE_BYTES_PER_BYTE * self.layout.planes * width * height // 8
        require_memory(needed, f"taking {self.layout.describe()} off the GPU")
        rows = self._read_rows(y, min(height, self.layout.height - y))
        return storage_of(from_bitmap(rows[..., x // 8 : (x + width) // 8], x, y)).on_host

    @cached_property
    def cell_count(self) -> int:
        return int(self._tally.populations[0]) if self._tally else self.on_host.cell_count

    @cached_property
    def is_empty(self) -> bool:
        return self.cell_count == 0

    @cached_property
    def bounds(self) -> Rect | None:
        if not self._tally:
            return self.on_host.bounds
        left, top, right, bottom = self._tally.corners[0].tolist()
        return Rect(left, top, right - left, bottom - top) if right else None

    @property
    def highest_state(self) -> int:
        return int(self._tally.highest_states[0]) if self._tally else self.on_host.highest_state

    @property
    def nbytes(self) -> int:
        return self.layout.nbytes

    def shift(self, dx: int, dy: int) -> Storage:
        return self.on_host.shift(dx, dy)

    def raster(self, view: Rect, zoom: int) -> States:
        with suppress(*ENGINE_FALLBACK_ERRORS), self._boards() as boards:
            return boards.raster(view, zoom)
        return self.on_host.raster(view, zoom)

    def states_at(self, cells: Sequence[tuple[int, int]]) -> list[int]:
        with suppress(*ENGINE_FALLBACK_ERRORS), self._boards() as boards:
            return boards.states_at(cells)
        return self.on_host.states_at(cells)

    def combine(self, other: Storage, merge: Merge) -> Storage:
        """Merge on the GPU if the result fits this board, and otherwise on the host."""
        flags = _merge_flags(merge)
        area = self.layout.area
        if not flags & _KEEPS_RIGHT:
            other = crop(other, area)
        fits = not other.bounds or area.union(other.bounds) == area
        if fits and planes_for(other.highest_state) <= self.layout.planes:
            with suppress(*ENGINE_FALLBACK_ERRORS):
                return self._combine_on_gpu(other, flags)
        return combine(self.on_host, other.on_host, merge)

    def _combine_on_gpu(self, other: Storage, flags: int) -> Storage:
        with on_gpu() as queue:
            ours = self.memory(queue, other)
            memory = self.shelf.allocate(queue, self, other)
            result = GpuBoards(queue, self.layout, memory.address)
            if isinstance(other, GpuStorage) and other.layout == self.layout:
                other._copy_into(result)
            else:
                result.put_pattern(from_storage(other))
            result.put_merged(ours.address, memory.address, flags)
        merged = GpuStorage(self.shelf, memory)
        _, _, width, height = merged.bounds or (0, 0, 0, 0)
        # A small piece that is cut out of a board should not take the room of a whole board.
        is_small_piece = not flags & _KEEPS_LEFT and width * height <= _SMALL_CROP_CELLS
        return merged.on_host if is_small_piece else merged


def _merge_flags(merge: Merge) -> int:
    """Describe a merge as the four bits that `kernels.writing.merge` takes.

    From the lowest, they say whether to keep the left cell where it is alone, the left cell where
    both sides have one, and then the same for the right cell. The two bits for an overlap are found
    by merging a cell in state 1, which is in plane 0, with a cell in state 2, which is in plane 1.
    """
    left = np.array([[[1], [0]]], np.uint16)
    right = np.array([[[0], [1]]], np.uint16)
    left_in_overlap, right_in_overlap = merge.leaves(left, right)[0, :, 0]
    bits = merge.keeps_left, left_in_overlap, merge.keeps_right, right_in_overlap
    return sum(int(bit) << n for n, bit in enumerate(bits))
