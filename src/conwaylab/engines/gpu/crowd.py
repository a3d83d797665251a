"""The GPU's BoardBatch: many boards that stay on the GPU, to be stepped and compared together."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from conwaylab.core.bitmap import Bitmap
from conwaylab.engines.gpu.boards import Boards, Tally
from conwaylab.engines.gpu.driver import Memory
from conwaylab.engines.gpu.launching import on_card
from conwaylab.engines.gpu.plan import Job, step_fully
from conwaylab.engines.protocol import Setup

_KEEP_ALL = 0b1111


@dataclass(frozen=True)
class Crowd:
    """This class implements `engines.protocol.BoardBatch` over one read-only GPU buffer."""

    job: Job
    memory: Memory

    @staticmethod
    def of(bitmaps: Sequence[Bitmap], setup: Setup) -> Crowd:
        with on_card() as queue:
            job = Job.of(queue.card, setup, len(bitmaps))
            _, height, planes, boards = job.layout
            cells = np.zeros((planes, boards, height, 4 * job.layout.words), np.uint8)
            for n, bitmap in enumerate(bitmaps):
                cells[: len(bitmap), n, :, : bitmap.shape[2]] = bitmap
            queue.write(cells, (memory := _allocate(job)).address)
        return Crowd(job, memory)

    @contextmanager
    def _copy(self) -> Iterator[tuple[Boards, Memory]]:
        with on_card() as queue:
            memory = _allocate(self.job)
            queue.copy(self.memory.address, memory.address, self.job.layout.nbytes)
            yield Boards(queue, self.job.layout, memory.address), memory

    def tally(self) -> Tally:
        with on_card() as queue:
            return Boards(queue, self.job.layout, self.memory.address).tally()

    def __len__(self) -> int:
        return self.job.layout.boards

    def populations_and_checksums(self) -> tuple[list[int], list[int]]:
        tally = self.tally()
        return tally.populations.tolist(), tally.checksums.tolist()

    def step(self, generations: int, now: int = 0) -> Crowd:
        with self._copy() as (boards, memory):
            spare = _allocate(self.job)
            buffers = memory.address, spare.address
            result = step_fully(boards.queue, self.job, buffers, generations, now)[0]
        return Crowd(self.job, memory if result == memory.address else spare)

    def step_each(self, generations: NDArray[np.int64]) -> Crowd:
        batch = self
        for bit in reversed(range(int(generations.max()).bit_length())):
            if (chosen := generations >> bit & 1 == 1).any():
                batch = batch.replace_boards(batch.step(1 << bit), chosen)
        return batch

    def replace_boards(self, other: Crowd, chosen: NDArray[np.bool_]) -> Crowd:
        with self._copy() as (boards, memory):
            boards.put_chosen(other.memory.address, chosen)
        return Crowd(self.job, memory)

    def differs(self, other: Crowd) -> NDArray[np.bool_]:
        with self._copy() as (boards, _memory):
            boards.put_merged(boards.address, other.memory.address, _KEEP_ALL)
            return boards.tally().populations > 0


def _allocate(job: Job) -> Memory:
    return Memory(job.card, job.layout.nbytes, job.layout.describe())
