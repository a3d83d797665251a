"""The Storage that keeps a Pattern's cells on the GPU, so that a snapshot or an edit copies none.

The cells are counted, drawn and combined on the GPU. They become a quadtree in main memory (on the
*host*) only when something asks for one, or when the GPU cannot be reached.

A *buffer* holds one copy of the board, and a storage that has one is *resident*. However many
snapshots of a World exist, its BufferPool limits the number of buffers. It makes room by *evicting*
a storage, which frees that storage's buffer once its cells are safe on the host.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from weakref import WeakSet, WeakValueDictionary

import numpy as np

from conwaylab.core.bitmap import Bitmap, Rect, States, planes_for
from conwaylab.core.caching import cached_property
from conwaylab.core.errors import ENGINE_FALLBACK_ERRORS, DoesNotFit, LifeError
from conwaylab.core.operations.conversions import from_bitmap
from conwaylab.core.operations.soup import Soup
from conwaylab.core.pattern import from_storage, storage_of
from conwaylab.core.rule import Rule
from conwaylab.core.storage.backends import EMPTY, HostStorage, Storage
from conwaylab.core.storage.merges import Merge
from conwaylab.core.storage.operations import combine, crop
from conwaylab.core.tree.quadtree import LEAF_LEVEL
from conwaylab.core.validation.memory import require_memory
from conwaylab.core.validation.numbers import format_bytes
from conwaylab.engines.gpu.boards import BoardMeasurements, GpuBoards
from conwaylab.engines.gpu.driver import CudaDevice, DeviceMemory, GpuStream, on_gpu
from conwaylab.engines.gpu.layout import ENGINE_NAME, layout_of
from conwaylab.engines.protocol import EngineSetup
from conwaylab.system.forks import call_before_fork

_MAX_BUFFERS = 3
_MAX_HOST_CROP_CELLS = 1 << 24
_TREE_BYTES_PER_BYTE = 8  # Building a tree takes this much memory at its peak.
# These two bits of `_merge_flags` keep a side's cell where the other side has none.
_KEEPS_LEFT = 1
_KEEPS_RIGHT = 4

# This has every resident board by its `id`, from the oldest to the newest.
resident_boards: WeakValueDictionary[int, GpuStorage] = WeakValueDictionary()
_pools_by_setup_id: WeakValueDictionary[int, BufferPool] = WeakValueDictionary()


class GpuStorage(Storage):
    """A GpuStorage holds one board in a GPU buffer.

    Once it is evicted, the cells are in a bitmap on the host, or can be made again from their Soup
    (the recipe for a random board). They return to the GPU when they are next used.
    """

    engine_name = ENGINE_NAME
    sorted_cells = None

    def __init__(self, pool: BufferPool, buffer: DeviceMemory, soup: Soup | None = None) -> None:
        self.pool = pool
        self.layout = pool.layout
        self._buffer: DeviceMemory | None = buffer
        self._soup = soup
        self._host_bitmap: Bitmap | None = None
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
    def from_soup(soup: Soup, setup: EngineSetup) -> GpuStorage:
        """Generate a random board on the GPU, in the pool of the World that owns the setup."""
        pool = BufferPool.for_setup(setup)
        with on_gpu() as stream:
            buffer = pool.allocate(stream)
            GpuBoards(stream, pool.layout, buffer.address).put_soup(soup)
            return GpuStorage(pool, buffer, soup)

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

    def state_raster(self, view: Rect, zoom: int, rule: Rule) -> States:
        """Draw any stage of dying as the first, which saves copying the board to the host."""
        if not any(map(rule.is_live, range(2, rule.states))):
            with suppress(*ENGINE_FALLBACK_ERRORS), self._boards() as boards:
                return 2 * boards.raster(view, zoom) - boards.raster(view, zoom, planes=1)
        return self.on_host.state_raster(view, zoom, rule)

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


class BufferPool:
    """A BufferPool allows a board two buffers to step between, and a third if memory allows.

    When a World is copied or gets a new engine, its cells come with an old pool. The new pool then
    *adopts* the old one, so that the buffers of both count towards one limit.
    """

    def __init__(self, setup: EngineSetup) -> None:
        self.layout = layout = layout_of(setup)
        # This becomes a weak reference to the engine that uses the pool.
        self.engine_ref: Callable[[], object] = lambda: None
        self._setup = setup  # Holding the setup stops another object from taking its `id`.
        self._buffers = WeakSet[DeviceMemory]()
        self._adopter: BufferPool | None = None
        budget = setup.memory
        self._capacity = min(budget // layout.nbytes, _MAX_BUFFERS) if budget else _MAX_BUFFERS
        if budget and self._capacity < 2:
            need = f"{layout.describe()} needs {format_bytes(2 * layout.nbytes)} on the GPU"
            raise DoesNotFit(f"{need}, and the memory limit is {format_bytes(budget)}")

    @staticmethod
    def for_setup(setup: EngineSetup) -> BufferPool:
        """Return the pool of the World that owns this setup. Its soups and engine both use it."""
        pool = _pools_by_setup_id.get(id(setup))
        if not pool or pool._adopter:
            pool = _pools_by_setup_id[id(setup)] = BufferPool(setup)
        return pool

    @property
    def _root(self) -> BufferPool:
        """The pool at the end of the chain of adoptions, which may be this one."""
        pool = self
        while pool._adopter:
            pool = pool._adopter
        return pool

    def adopt(self, other: BufferPool) -> None:
        """Count another pool's buffers as this pool's, unless an engine is still using it."""
        other = other._root
        if not other.engine_ref():
            self._buffers |= other._buffers
            other._adopter = self

    def allocate(self, stream: GpuStream, *in_use: object) -> DeviceMemory:
        """Return a new buffer. If need be, evict the oldest boards that are not `in_use`."""
        root = self._root
        residents = [board for board in list(resident_boards.values()) if board.pool._root is root]
        for board in residents:
            if board not in in_use:
                with suppress(DoesNotFit):
                    return root._new_buffer(stream.gpu)
                board.evict()
        return root._new_buffer(stream.gpu)

    def _new_buffer(self, gpu: CudaDevice) -> DeviceMemory:
        """Return a new buffer, or raise DoesNotFit if either the pool or the GPU is full."""
        if len(self._buffers) >= self._capacity:
            raise DoesNotFit(f"the GPU has no room for a copy of {self.layout.describe()}")
        buffer = DeviceMemory(gpu, self.layout.nbytes, self.layout.describe())
        self._buffers.add(buffer)
        return buffer


def _back_up_all() -> None:
    """Copy every resident board to the host, because a forked child cannot reach the GPU."""
    for board in list(resident_boards.values()):
        with suppress(LifeError):
            board.back_up_to_host()


call_before_fork(_back_up_all)
