"""Limiting the GPU memory that one World uses, however many snapshots of its board exist.

A *buffer* holds one copy of the board. A snapshot that has a buffer is *resident*. To *evict* it is
to free its buffer, once its cells are safe on the *host*, which is main memory.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING
from weakref import WeakSet, WeakValueDictionary

from conwaylab.core.errors import DoesNotFit, LifeError
from conwaylab.core.validation.numbers import format_bytes
from conwaylab.engines.gpu.driver import DeviceMemory
from conwaylab.engines.gpu.launching import GpuStream
from conwaylab.engines.gpu.layout import layout_of
from conwaylab.engines.protocol import EngineSetup
from conwaylab.system.forks import call_before_fork

if TYPE_CHECKING:
    from conwaylab.engines.gpu.storage import GpuStorage

_MAX_BUFFERS = 3

# This has every resident board by its `id`, from the oldest to the newest.
resident_boards: WeakValueDictionary[int, GpuStorage] = WeakValueDictionary()
_pools_by_setup_id: WeakValueDictionary[int, BufferPool] = WeakValueDictionary()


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
            raise DoesNotFit(
                f"{layout.describe()} needs {format_bytes(2 * layout.nbytes)} on the GPU, "
                f"and the memory limit is {format_bytes(budget)}"
            )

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
        evictable = [board for board in residents if board not in in_use]
        description = root.layout.describe()
        while True:
            try:
                if len(root._buffers) >= root._capacity:
                    raise DoesNotFit(f"the GPU has no room for a copy of {description}")
                buffer = DeviceMemory(stream.gpu, root.layout.nbytes, description)
            except DoesNotFit:
                if not evictable:
                    raise
                evictable.pop(0).evict()
            else:
                root._buffers.add(buffer)
                return buffer


def _back_up_all() -> None:
    """Copy every resident board to the host, because a forked child cannot reach the GPU."""
    for board in list(resident_boards.values()):
        with suppress(LifeError):
            board.back_up_to_host()


call_before_fork(_back_up_all)
