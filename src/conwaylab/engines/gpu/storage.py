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
from conwaylab.engines.gpu.buffer_pool import BufferPool, resident_boards
from conwaylab.engines.gpu.driver import DeviceMemory
from conwaylab.engines.gpu.launching import GpuStream, on_gpu
from conwaylab.engines.gpu.layout import ENGINE_NAME

_MAX_HOST_CROP_CELLS = 1 << 24
_TREE_BYTES_PER_BYTE = 8  # Building a tree takes this much memory at its peak.
# These two bits of `_merge_flags` keep a side's cell where the other side has none.
_KEEPS_LEFT = 1
_KEEPS_RIGHT = 4


class GpuStorage(Storage):
    """A GpuStorage holds one board in a GPU buffer.

    The BufferPool may *evict* it, which frees its buffer. The cells are then in a bitmap on the
    host, or can be made again from their Soup (the recipe for a random board). They return to the
    GPU when they are next used.
    """

    engine_name = ENGINE_NAME
    sorted_cells: SortedCells | None = None

    def __init__(
        self, pool: BufferPool, buffer: DeviceMemory | None, soup: Soup | None = None
    ) -> None:
        self.pool = pool
        self.layout = pool.layout
        self._buffer = buffer
        self._soup = soup
        self._host_bitmap: Bitmap | None = None
        if buffer:
            resident_boards[id(self)] = self

    @staticmethod
    def upload(cells: Storage, pool: BufferPool) -> GpuStorage:
        """Return the same cells as a board of the pool's layout, which must be large enough."""
        with on_gpu() as stream:
            if isinstance(cells, GpuStorage) and cells.layout == pool.layout:
                pool.adopt(cells.pool)
                return cells
            buffer = pool.allocate(stream)
            GpuBoards(stream, pool.layout, buffer.address).put_pattern(from_storage(cells))
            return GpuStorage(pool, buffer)

    @staticmethod
    def from_soup(soup: Soup, pool: BufferPool) -> GpuStorage:
        """Generate a random board on the GPU."""
        cells = GpuStorage(pool, None, soup)
        with on_gpu() as stream:
            cells.buffer(stream)
        return cells

    def buffer(self, stream: GpuStream, *in_use: Storage) -> DeviceMemory:
        """Return the cells' buffer, and reload it if need be. No storage `in_use` is evicted."""
        if not self._buffer:
            buffer = self.pool.allocate(stream, *in_use)
            self._copy_into(GpuBoards(stream, self.layout, buffer.address))
            self._buffer = buffer
            resident_boards[id(self)] = self
        return self._buffer

    def _copy_into(self, boards: GpuBoards) -> None:
        """Write the cells to another buffer of the same layout, from wherever they are now."""
        if self._buffer:
            boards.stream.copy(self._buffer.address, boards.address, self.layout.nbytes)
        elif self._soup:
            boards.put_soup(self._soup)
        else:
            boards.stream.write(self._read_rows(0, self.layout.height), boards.address)

    def back_up_to_host(self) -> None:
        """Make sure that the cells can be had without the GPU."""
        if self._host_bitmap is None and not self._soup:
            self._host_bitmap = self._read_rows(0, self.layout.height)

    def evict(self) -> None:
        """Give up the GPU buffer, but keep the cells."""
        self.back_up_to_host()
        self._buffer = None
        del resident_boards[id(self)]

    @contextmanager
    def _boards(self) -> Iterator[GpuBoards]:
        """Lock the GPU, reload the cells if they were evicted, and yield a view of them."""
        with on_gpu() as stream:
            yield GpuBoards(stream, self.layout, self.buffer(stream).address)

    def _read_rows(self, top: int, rows: int) -> Bitmap:
        """Return some rows as a bitmap on the host, from the backup if there is one."""
        if self._host_bitmap is not None:
            return self._host_bitmap[:, top : top + rows]
        require_memory(self.nbytes * rows // self.layout.height, "a copy of the GPU's board")
        with self._boards() as boards:
            return boards.read_rows(top, rows)

    @cached_property
    def _measurements(self) -> BoardMeasurements | None:
        """The board's population, corners and highest state, or None if the GPU is out of reach."""
        with suppress(*ENGINE_FALLBACK_ERRORS), self._boards() as boards:
            return boards.measure()
        return None

    @cached_property
    def on_host(self) -> HostStorage:
        """The same cells as a quadtree, made from only the rows and columns that have any."""
        if self._soup:
            return storage_of(self._soup.pattern()).on_host
        area = self.bounds if self._measurements else self.layout.area
        if not area:
            return EMPTY.on_host
        x, y, width, height = area.zoom_out(LEAF_LEVEL).zoom_in(LEAF_LEVEL)
        needed = _TREE_BYTES_PER_BYTE * self.layout.planes * width * height // 8
        require_memory(needed, f"taking {self.layout.describe()} off the GPU")
        rows = self._read_rows(y, min(height, self.layout.height - y))
        return storage_of(from_bitmap(rows[..., x // 8 : (x + width) // 8], x, y)).on_host

    @cached_property
    def cell_count(self) -> int:
        measured = self._measurements
        return int(measured.populations[0]) if measured else self.on_host.cell_count

    @cached_property
    def is_empty(self) -> bool:
        return self.cell_count == 0

    @cached_property
    def bounds(self) -> Rect | None:
        if not self._measurements:
            return self.on_host.bounds
        left, top, right, bottom = self._measurements.corners[0].tolist()
        return Rect(left, top, right - left, bottom - top) if right else None

    @property
    def highest_state(self) -> int:
        measured = self._measurements
        return int(measured.highest_states[0]) if measured else self.on_host.highest_state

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
        """Copy the other side into a new buffer, and merge these cells into that buffer."""
        with on_gpu() as stream:
            own_buffer = self.buffer(stream, other)
            buffer = self.pool.allocate(stream, self, other)
            result = GpuBoards(stream, self.layout, buffer.address)
            if isinstance(other, GpuStorage) and other.layout == self.layout:
                other._copy_into(result)
            else:
                result.put_pattern(from_storage(other))
            result.merge(own_buffer.address, buffer.address, flags)
        merged = GpuStorage(self.pool, buffer)
        _, _, width, height = merged.bounds or (0, 0, 0, 0)
        # A small piece that is cut out of a board should not occupy a whole board's buffer.
        is_small_piece = not flags & _KEEPS_LEFT and width * height <= _MAX_HOST_CROP_CELLS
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
