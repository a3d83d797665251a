"""Keeping a board's copies on the card few, however many snapshots of it there are."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import Protocol
from weakref import WeakSet, WeakValueDictionary

from conwaylab.core.errors import DoesNotFit, LifeError
from conwaylab.core.validation.numbers import format_bytes
from conwaylab.engines.gpu.driver import DeviceMemory
from conwaylab.engines.gpu.launching import GpuStream
from conwaylab.engines.gpu.layout import layout_of
from conwaylab.engines.protocol import EngineSetup
from conwaylab.system.forks import call_before_fork

_MOST_COPIES = 3


class Resident(Protocol):
    """Cells that are on the card, and can do without it."""

    shelf: BufferPool

    def keep_on_host(self) -> None: ...

    def leave_card(self) -> None: ...


# Both are by `id`, and the residents are in the order in which they came.
residents: WeakValueDictionary[int, Resident] = WeakValueDictionary()
_shelves: WeakValueDictionary[int, BufferPool] = WeakValueDictionary()


class BufferPool:
    """One board's share of the card: two copies to step between, and one more if memory allows.

    To make room, the oldest snapshot on it moves to the host.
    """

    def __init__(self, setup: EngineSetup) -> None:
        layout, budget = layout_of(setup), setup.memory
        self.layout, self._copies = layout, WeakSet[DeviceMemory]()
        self._setup = setup  # so that its id stays its own
        self.engine: Callable[[], object] = lambda: None  # a weak reference
        self._heir: BufferPool | None = None
        self._most = min(budget // layout.nbytes, _MOST_COPIES) if budget else _MOST_COPIES
        if budget and self._most < 2:
            raise DoesNotFit(
                f"{layout.describe()} needs {format_bytes(2 * layout.nbytes)} on the GPU, "
                f"and the memory limit is {format_bytes(budget)}"
            )

    @staticmethod
    def of(setup: EngineSetup) -> BufferPool:
        """Each world has its own EngineSetup, so its soups and its engine share a pool."""
        if not (shelf := _shelves.get(id(setup))) or shelf._heir:
            shelf = _shelves[id(setup)] = BufferPool(setup)
        return shelf

    @property
    def _current(self) -> BufferPool:
        shelf = self
        while shelf._heir:
            shelf = shelf._heir
        return shelf

    def take_over(self, other: BufferPool) -> None:
        """Count what is on another shelf as ours, unless it is another engine's."""
        if not (other := other._current).engine():
            self._copies |= other._copies
            other._heir = self

    def allocate(self, queue: GpuStream, *in_use: object) -> DeviceMemory:
        if self._heir:
            return self._current.allocate(queue, *in_use)
        own = (each for each in list(residents.values()) if each.shelf._current is self)
        movable = [each for each in own if not any(each is one for one in in_use)]
        while True:
            try:
                if len(self._copies) >= self._most:
                    raise DoesNotFit(f"the GPU has no room for a copy of {self.layout.describe()}")
                memory = DeviceMemory(queue.card, self.layout.nbytes, self.layout.describe())
            except DoesNotFit:
                if not movable:
                    raise
                movable.pop(0).leave_card()
            else:
                self._copies.add(memory)
                return memory


def _copy_to_host() -> None:
    """A child cannot reach the card."""
    for resident in list(residents.values()):
        with suppress(LifeError):
            resident.keep_on_host()


call_before_fork(_copy_to_host)
