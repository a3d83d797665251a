"""Stepping arrays of [board, row, column], with a byte for each cell, on a card.

`frames` are the generations that are wanted, and a result has an array for each.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from conwaylab.core.bitmap import States
from conwaylab.engines.gpu.boards import GpuBoards
from conwaylab.engines.gpu.driver import DeviceMemory
from conwaylab.engines.gpu.launching import GpuStream, on_gpu
from conwaylab.engines.gpu.layout import layout_of
from conwaylab.engines.gpu.plan import SteppingJob, step_fully
from conwaylab.engines.protocol import EngineSetup

_GROUP_CELLS = 1 << 28  # from the host at a time


class CallerBuffers(NamedTuple):
    """Addresses on a caller's card. `workspace` has `workspace_bytes`. No stream means ours."""

    card: int
    stream: int | None
    array: int
    result: int
    workspace: int


def workspace_bytes(setup: EngineSetup, boards: int) -> int:
    return 2 * layout_of(setup, boards).nbytes


def step_in_place(
    lent: CallerBuffers, boards: int, frames: range, setup: EngineSetup, is_trusted: bool
) -> bool:
    """False if the array has a state that the rule has not. The work may still be queued."""
    with on_gpu(lent.card, lent.stream) as queue:
        job = SteppingJob.of(queue.card, setup, boards)
        cells = GpuBoards(queue, job.layout, lent.workspace)
        if not cells.pack(lent.array, setup.rule.states, is_trusted):
            return False
        for n, stepped in enumerate(_at_frames(queue, job, cells, frames)):
            stepped.unpack(lent.result + n * boards * job.layout.width * job.layout.height)
    return True


def step_from_host(boards: States, frames: range, setup: EngineSetup) -> States:
    """Step a NumPy array, whose states must be valid for the rule, in groups of boards."""
    result = np.empty((len(frames), *boards.shape), np.uint8)
    most = max(_GROUP_CELLS // boards[0].size, 1)
    for first in range(0, len(boards), most):
        group = boards[first : first + most]
        with on_gpu() as queue:
            job = SteppingJob.of(queue.card, setup, len(group))
            array, workspace = (
                DeviceMemory(queue.card, size, job.layout.describe())
                for size in (group.size, workspace_bytes(setup, len(group)))
            )
            queue.write(group, array.address)
            cells = GpuBoards(queue, job.layout, workspace.address)
            cells.pack(array.address, setup.rule.states, is_trusted=True)
            for frame, stepped in zip(result, _at_frames(queue, job, cells, frames), strict=True):
                stepped.unpack(array.address)
                queue.read(array.address, frame[first : first + most])
    return result


def _at_frames(
    queue: GpuStream, job: SteppingJob, cells: GpuBoards, frames: range
) -> Iterator[GpuBoards]:
    """The boards have as much room again after them."""
    buffers, generation = (cells.address, cells.address + job.layout.nbytes), 0
    for frame in frames:
        buffers = step_fully(queue, job, buffers, frame - generation, generation)
        generation = frame
        yield cells._replace(address=buffers[0])
