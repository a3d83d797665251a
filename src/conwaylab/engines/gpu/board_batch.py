"""The GPU's BoardBatch: many boards that stay on the GPU, to be stepped and compared together."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from conwaylab.core.bitmap import Bitmap
from conwaylab.engines.gpu.boards import BoardMeasurements, GpuBoards
from conwaylab.engines.gpu.driver import DeviceMemory
from conwaylab.engines.gpu.launching import on_gpu
from conwaylab.engines.gpu.plan import SteppingJob, step_fully
from conwaylab.engines.protocol import EngineSetup

_KEEP_ALL = 0b1111


@dataclass(frozen=True)
class GpuBatch:
    """This class implements `engines.protocol.BoardBatch` over one read-only GPU buffer."""

    job: SteppingJob
    memory: DeviceMemory

    @staticmethod
    def of(bitmaps: Sequence[Bitmap], setup: EngineSetup) -> GpuBatch:
        with on_gpu() as queue:
            job = SteppingJob.of(queue.card, setup, len(bitmaps))
            _, height, planes, boards = job.layout
            cells = np.zeros((planes, boards, height, 4 * job.layout.words), np.uint8)
            for n, bitmap in enumerate(bitmaps):
                cells[: len(bitmap), n, :, : bitmap.shape[2]] = bitmap
            queue.write(cells, (memory := _allocate(job)).address)
        return GpuBatch(job, memory)

    @contextmanager
    def _copy(self) -> Iterator[tuple[GpuBoards, DeviceMemory]]:
        with on_gpu() as queue:
            memory = _allocate(self.job)
            queue.copy(self.memory.address, memory.address, self.job.layout.nbytes)
            yield GpuBoards(queue, self.job.layout, memory.address), memory

    def tally(self) -> BoardMeasurements:
        with on_gpu() as queue:
            return GpuBoards(queue, self.job.layout, self.memory.address).tally()

    def __len__(self) -> int:
        return self.job.layout.boards

    def populations_and_checksums(self) -> tuple[list[int], list[int]]:
        tally = self.tally()
        return tally.populations.tolist(), tally.checksums.tolist()

    def step(self, generations: int, now: int = 0) -> GpuBatch:
        with self._copy() as (boards, memory):
            spare = _allocate(self.job)
            buffers = memory.address, spare.address
            result = step_fully(boards.queue, self.job, buffers, generations, now)[0]
        return GpuBatch(self.job, memory if result == memory.address else spare)

    def step_each(self, generations: NDArray[np.int64]) -> GpuBatch:
        batch = self
        for bit in reversed(range(int(generations.max()).bit_length())):
            if (chosen := generations >> bit & 1 == 1).any():
                batch = batch.replace_boards(batch.step(1 << bit), chosen)
        return batch

    def replace_boards(self, other: GpuBatch, chosen: NDArray[np.bool_]) -> GpuBatch:
        with self._copy() as (boards, memory):
            boards.put_chosen(other.memory.address, chosen)
        return GpuBatch(self.job, memory)

    def differs(self, other: GpuBatch) -> NDArray[np.bool_]:
        with self._copy() as (boards, _memory):
            boards.put_merged(boards.address, other.memory.address, _KEEP_ALL)
            return boards.tally().populations > 0


def _allocate(job: SteppingJob) -> DeviceMemory:
    return DeviceMemory(job.card, job.layout.nbytes, job.layout.describe())
