"""The GPU's BoardBatch: many boards that stay on the GPU, to be stepped and compared together."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray

from conwaylab.core.bitmap import Bitmap
from conwaylab.engines.gpu.boards import BoardMeasurements, GpuBoards
from conwaylab.engines.gpu.driver import DeviceMemory, on_gpu
from conwaylab.engines.gpu.plan import SteppingJob, step_buffers
from conwaylab.engines.protocol import EngineSetup

_XOR_FLAGS = 0b1111  # With these flags, `kernels.writing.merge` XORs the planes of its two sides.


class GpuBatch:
    """This class implements `engines.protocol.BoardBatch` over one read-only GPU buffer."""

    def __init__(self, job: SteppingJob) -> None:
        """Allocate the buffer, which the caller must fill. The GPU must be locked."""
        self.job = job
        self.buffer = DeviceMemory(job.gpu, job.layout.nbytes, job.layout.describe())

    @staticmethod
    def from_bitmaps(bitmaps: Sequence[Bitmap], setup: EngineSetup) -> GpuBatch:
        """Upload a board from each bitmap. A bitmap may have fewer planes than the rule needs."""
        with on_gpu() as stream:
            job = SteppingJob.for_setup(stream.gpu, setup, len(bitmaps))
            _, height, planes, boards = job.layout
            cells = np.zeros((planes, boards, height, 4 * job.layout.row_words), np.uint8)
            for n, bitmap in enumerate(bitmaps):
                cells[: len(bitmap), n, :, : bitmap.shape[2]] = bitmap
            batch = GpuBatch(job)
            stream.write(cells, batch.buffer.address)
        return batch

    @contextmanager
    def _copy(self) -> Iterator[tuple[GpuBatch, GpuBoards]]:
        """Yield a copy of this batch, and a view through which the block may change that copy."""
        with on_gpu() as stream:
            copy = GpuBatch(self.job)
            stream.copy(self.buffer.address, copy.buffer.address, self.job.layout.nbytes)
            yield copy, GpuBoards(stream, self.job.layout, copy.buffer.address)

    def measure(self) -> BoardMeasurements:
        with on_gpu() as stream:
            return GpuBoards(stream, self.job.layout, self.buffer.address).measure()

    def __len__(self) -> int:
        return self.job.layout.boards

    def populations_and_checksums(self) -> tuple[list[int], list[int]]:
        measured = self.measure()
        return measured.populations.tolist(), measured.checksums.tolist()

    def step(self, generations: int, start_generation: int = 0) -> GpuBatch:
        end = start_generation + generations
        with self._copy() as (copy, boards):
            spare = GpuBatch(self.job)
            buffers = boards.address, spare.buffer.address
            result, _ = step_buffers(boards.stream, self.job, buffers, start_generation, end)
        return copy if result == boards.address else spare

    def step_each(self, generations: NDArray[np.int64]) -> GpuBatch:
        # Step all the boards by each power of two, and keep those whose count has that bit. The
        # lowest bit comes last, so every step starts from an even generation.
        batch = self
        for bit in reversed(range(int(generations.max()).bit_length())):
            has_bit = (generations >> bit & 1) == 1
            if has_bit.any():
                batch = batch.replace_boards(batch.step(1 << bit), has_bit)
        return batch

    def replace_boards(self, other: GpuBatch, chosen: NDArray[np.bool_]) -> GpuBatch:
        with self._copy() as (copy, boards):
            boards.copy_chosen(other.buffer.address, chosen)
        return copy

    def differs(self, other: GpuBatch) -> NDArray[np.bool_]:
        with self._copy() as (_owner, boards):  # `_owner` keeps the copy's memory allocated.
            boards.merge(boards.address, other.buffer.address, _XOR_FLAGS)
            return boards.measure().populations > 0
