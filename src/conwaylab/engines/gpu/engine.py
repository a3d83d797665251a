"""The GPU engine: every cell of a finite board, every generation, on an NVIDIA card.

A board is a bit a cell for each plane (`layout`), and a pass steps it from one buffer into another
by up to 16 generations without touching memory in between (`kernels.stepping`, `plan`). A snapshot
shares the buffer (`storage`), which is then never written again.
"""

import weakref
from collections.abc import Mapping, Sequence

from conwaylab.core.bitmap import Rect, States
from conwaylab.core.pattern import Pattern, from_storage, storage_of
from conwaylab.engines.gpu.boards import GpuBoards
from conwaylab.engines.gpu.buffer_pool import BufferPool
from conwaylab.engines.gpu.driver import DeviceMemory
from conwaylab.engines.gpu.launching import on_gpu
from conwaylab.engines.gpu.plan import SteppingJob, next_pass
from conwaylab.engines.gpu.storage import GpuStorage
from conwaylab.engines.optional_methods import Cell
from conwaylab.engines.protocol import EngineSetup, keep_going

_MOST_EDITS = 64  # each is a trip to the card, so more are merged there in one pass
_BURST_SECONDS = 0.02  # by the plan's estimate, before looking at the clock


class GpuEngine:
    def __init__(self, setup: EngineSetup) -> None:
        self._shelf = BufferPool.of(setup)
        self._shelf.engine = weakref.ref(self)
        with on_gpu() as queue:
            self._job = SteppingJob.of(queue.card, setup)
        self._cells: GpuStorage
        self._spare: DeviceMemory | None = None
        self._is_shared, self._phase = True, 0

    def load(self, pattern: Pattern, generation: int) -> None:
        self._spare, self._is_shared, self._phase = None, True, generation & 1
        vars(self).pop("_cells", None)  # or it would be moved to the host to make room
        self._cells = GpuStorage.of(storage_of(pattern), self._shelf)

    def advance(self, generations: int, seconds: float) -> int:
        burst = min(seconds, _BURST_SECONDS)
        return keep_going(lambda left: self._step(left, burst), generations, seconds)

    def _step(self, left: int, seconds: float) -> int:
        with on_gpu() as queue:
            step, times = next_pass(self._job, left, self._phase)
            times = 1 if self._is_shared else min(times, int(seconds / step.seconds) or 1)
            source = self._cells.memory(queue)
            result = self._spare or self._shelf.allocate(queue, self._cells)
            step.run(queue, (source.address, result.address), self._phase, times)
            if times % 2 == 0:
                source, result = result, source
            self._cells = GpuStorage(self._shelf, result)
            self._spare, self._is_shared = None if self._is_shared else source, False
        self._phase = (self._phase + times * step.generations) & 1
        return times * step.generations

    def states_at(self, cells: Sequence[Cell]) -> list[int]:
        return self._cells.states_at(cells)

    def set_states(self, states: Mapping[Cell, int]) -> bool:
        if self._is_shared or len(states) > _MOST_EDITS:
            return False
        with on_gpu() as queue:
            memory = self._cells.memory(queue)
            self._cells = GpuStorage(self._shelf, memory)  # which has yet to count them
            GpuBoards(queue, self._shelf.layout, memory.address).set_states(states)
        return True

    def snapshot(self) -> Pattern:
        self._spare, self._is_shared = None, True  # an edit will want the spare's room
        return from_storage(self._cells)

    def raster(self, view: Rect, zoom: int) -> States:
        return from_storage(self._cells).raster(view, zoom)

    def population(self) -> int:
        return self._cells.cell_count

    def bounds(self) -> Rect | None:
        return self._cells.bounds
