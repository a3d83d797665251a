"""The GPU engine, which computes every cell of a finite board in every generation.

**Data layout.** A cell's state is a few bits, and each of those bits is stored in its own bitmap,
called a *plane*. Life has one plane. A plane's rows are packed 32 cells to a word, and all the
planes of a board share one *buffer* in GPU memory (`layout.py`). The rule is compiled into a
circuit of logic gates, so one bitwise instruction works on 32 cells. Life needs ten gates.

**Warps.** A GPU runs threads in groups of 32. A group is a *warp*, and its threads are *lanes*. The
lanes of a warp can read each other's registers with a *shuffle* instruction. Each of our thread
blocks is a single warp, so the kernels need no shared memory and no barriers.

**Stepping.** To load and store a word takes longer than to step it. So a *pass* loads the cells
from one buffer, steps them several generations in registers, and stores them in a second buffer.
Each lane holds a column of words, and gets the cells to its left and right by shuffles. Warps do
not communicate. Instead, each also steps a *halo*: a border of its neighbours' cells, up to 16
wide. Every generation makes one more cell of the halo wrong, so a pass ends before the errors reach
the warp's own cells. A board that fits in one warp needs no halo, and its passes can be far longer.
`kernels/stepping.py` has two kernels that work this way, and `plan.py` chooses between them.

**Compiling.** A kernel is a Python function that emits PTX, NVIDIA's portable assembly language,
which the driver compiles (`driver.py`). No CUDA toolkit is needed.

**Snapshots.** A board may take gigabytes, so it stays on the GPU. A snapshot is a Pattern that
shares the engine's buffer (`storage.py`), and a shared buffer is never written again. When there
are too many buffers, the oldest snapshot moves to the *host*, or main memory.
"""

import weakref
from collections.abc import Mapping, Sequence
from functools import partial

from conwaylab.core.bitmap import Rect, States
from conwaylab.core.pattern import Pattern, from_storage, storage_of
from conwaylab.core.rule import Rule
from conwaylab.engines.gpu.boards import GpuBoards
from conwaylab.engines.gpu.driver import DeviceMemory, on_gpu
from conwaylab.engines.gpu.plan import SteppingJob, plan_next_pass
from conwaylab.engines.gpu.storage import BufferPool, GpuStorage
from conwaylab.engines.optional_methods import Cell
from conwaylab.engines.protocol import EngineSetup, step_until_deadline

# Each edit in place is a round trip to the GPU, so more than this many are merged by a kernel.
_MAX_EDITS_IN_PLACE = 64
_BURST_SECONDS = 0.02  # This much work is queued between two readings of the clock.


class GpuEngine:
    """This class implements `engines.protocol.Engine` by stepping between two GPU buffers."""

    def __init__(self, setup: EngineSetup) -> None:
        self._pool = BufferPool.for_setup(setup)
        self._pool.engine_ref = weakref.ref(self)
        with on_gpu() as stream:
            self._job = SteppingJob.for_setup(stream.gpu, setup)
        self._cells: GpuStorage
        self._spare: DeviceMemory | None = None  # the buffer that the next pass will write
        self._is_shared = True  # whether a Pattern may be using the buffer of `_cells`
        self._phase = 0  # the parity of the generation

    def load(self, pattern: Pattern, generation: int) -> None:
        self._spare = None
        self._is_shared = True
        self._phase = generation & 1
        # Drop the old cells first, or the pool might copy them to the host to free their buffer.
        vars(self).pop("_cells", None)
        self._cells = GpuStorage.upload(storage_of(pattern), self._pool)

    def advance(self, generations: int, seconds: float) -> int:
        step_burst = partial(self._step, seconds=min(seconds, _BURST_SECONDS))
        return step_until_deadline(step_burst, generations, seconds)

    def _step(self, remaining: int, seconds: float) -> int:
        """Run passes for an estimated `seconds`, and return the number of generations done."""
        with on_gpu() as stream:
            next_pass, repeats = plan_next_pass(self._job, remaining, self._phase)
            # A second pass would write to the source buffer, which is not allowed if it is shared.
            repeats = 1 if self._is_shared else min(repeats, int(seconds / next_pass.seconds) or 1)
            source = self._cells.buffer(stream)
            result = self._spare or self._pool.allocate(stream, self._cells)
            next_pass.run(stream, (source.address, result.address), self._phase, repeats)
            if repeats % 2 == 0:
                source, result = result, source
            self._cells = GpuStorage(self._pool, result)
            self._spare = None if self._is_shared else source
            self._is_shared = False
        done = repeats * next_pass.generations
        self._phase = (self._phase + done) & 1
        return done

    def states_at(self, cells: Sequence[Cell]) -> list[int]:
        return self._cells.states_at(cells)

    def set_states(self, states: Mapping[Cell, int]) -> bool:
        if self._is_shared or len(states) > _MAX_EDITS_IN_PLACE:
            return False
        with on_gpu() as stream:
            buffer = self._cells.buffer(stream)
            # The old storage has cached its population and bounds, so a new one replaces it.
            self._cells = GpuStorage(self._pool, buffer)
            GpuBoards(stream, self._pool.layout, buffer.address).set_states(states)
        return True

    def snapshot(self) -> Pattern:
        self._spare = None  # An edit of the snapshot will need this buffer's memory.
        self._is_shared = True
        return from_storage(self._cells)

    def raster(self, view: Rect, zoom: int) -> States:
        return from_storage(self._cells).raster(view, zoom)

    def state_raster(self, view: Rect, zoom: int, rule: Rule) -> States:
        return self._cells.state_raster(view, zoom, rule)

    def population(self) -> int:
        return self._cells.cell_count

    def bounds(self) -> Rect | None:
        return self._cells.bounds
