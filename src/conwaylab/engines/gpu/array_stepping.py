"""Stepping arrays on the GPU for `evolve`. An array is [board, row, column], with a byte per cell.

An array is packed into the engine's layout, stepped, and unpacked at each of the `frames`, which
are the generations that the caller wants. The result has one array for each frame. The packed
boards are stepped in a *workspace*, which holds two buffers, one after the other.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from conwaylab.core.bitmap import States
from conwaylab.engines.gpu.boards import GpuBoards
from conwaylab.engines.gpu.driver import DeviceMemory, on_gpu
from conwaylab.engines.gpu.plan import SteppingJob, step_buffers
from conwaylab.engines.protocol import EngineSetup

_MAX_GROUP_CELLS = 1 << 28  # Boards are sent to the GPU in groups of up to this many cells.


def step_host_array(boards: States, frames: range, setup: EngineSetup) -> States:
    """Step a NumPy array, whose states must be valid for the rule, and return its frames."""
    result = np.empty((len(frames), *boards.shape), np.uint8)
    group_size = max(_MAX_GROUP_CELLS // boards[0].size, 1)
    for first in range(0, len(boards), group_size):
        group = boards[first : first + group_size]
        with on_gpu() as stream:
            job = SteppingJob.for_setup(stream.gpu, setup, len(group))
            array = DeviceMemory(stream.gpu, group.size, job.layout.describe())
            workspace = DeviceMemory(stream.gpu, 2 * job.layout.nbytes, job.layout.describe())
            stream.write(group, array.address)
            packed = GpuBoards(stream, job.layout, workspace.address)
            packed.pack(array.address, setup.rule.states, is_trusted=True)
            for frame, stepped in zip(result, step_to_frames(job, packed, frames), strict=True):
                stepped.unpack(array.address)
                stream.read(array.address, frame[first : first + group_size])
    return result


def step_to_frames(job: SteppingJob, packed: GpuBoards, frames: range) -> Iterator[GpuBoards]:
    """Step the boards at the start of a workspace, and yield them at each frame's generation."""
    buffers = packed.address, packed.address + job.layout.nbytes
    for start, end in pairwise([0, *frames]):
        buffers = step_buffers(packed.stream, job, buffers, start, end)
        yield packed._replace(address=buffers[0])
