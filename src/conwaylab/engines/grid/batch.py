"""Many boards of one shape, stepped together with a bit of every vector each."""

import numpy as np

from conwaylab.compiler.cpu.target import current_target
from conwaylab.core.bitmap import Rect, States, join_planes, split_planes
from conwaylab.engines.grid.lane_grid import LaneGrid
from conwaylab.engines.protocol import Setup

_BYTES_PER_CALL = 1 << 28  # compiled code is left this often, so that Ctrl-C is heard
_LARGEST_BATCHED_BOARD = 1 << 18
_VECTORS_PER_CONVERSION = 20_000  # what Python spends on one board, in the kernel's terms


def step_boards(boards: States, generations: int, now: int, setup: Setup) -> States:
    """A new array of [board, row, column], `generations` on from generation `now`."""
    rule, board = setup.rule, setup.board
    assert board, "an array has edges"
    group = 8 * current_target().vector_bytes
    area = board.width * board.height
    # Stepped one by one, boards fill their vectors, but each pays for its own conversion.
    together = -(-len(boards) // group) * area * (generations + 20)
    alone = len(boards) * ((area // group + board.height) * generations + _VECTORS_PER_CONVERSION)
    is_batch = area <= _LARGEST_BATCHED_BOARD and together < alone
    grid = LaneGrid(rule, board, board.wraps, is_batch)
    step_some, count = (_step_group, group) if is_batch else (_step_one, 1)
    result = np.empty(boards.shape, np.uint8)
    for start in range(0, len(boards), count):
        planes = split_planes(boards[start : start + count], rule.planes)
        result[start : start + count] = join_planes(step_some(grid, planes, generations, now))
    return result


def _step_one(grid: LaneGrid, planes: States, generations: int, now: int) -> States:
    _, _, height, width = planes.shape
    grid.write(np.packbits(planes[:, 0], axis=-1, bitorder="little"))
    _step(grid, generations, now)
    return np.unpackbits(grid.read(Rect(0, 0, width, height)), -1, width, "little")[:, None]


def _step_group(grid: LaneGrid, planes: States, generations: int, now: int) -> States:
    _, count, height, width = planes.shape
    border = grid.layout.x.border
    inside = np.s_[border : border + width, border : border + height, :, : -(-count // 8)]
    packed = np.zeros((len(planes), -(-count // 8), height, width), np.uint8)
    for bit in range(8):
        some = planes[:, bit::8]
        packed[:, : some.shape[1]] |= some * np.uint8(1 << bit)
    grid.cells[inside] = packed.transpose(3, 2, 0, 1)
    _step(grid, generations, now)
    packed[...] = grid.cells[inside].transpose(2, 3, 1, 0)
    result = np.empty(planes.shape, np.uint8)
    for bit in range(8):
        some = result[:, bit::8]
        some[...] = packed[:, : some.shape[1]] >> bit & 1
    return result


def _step(grid: LaneGrid, generations: int, now: int) -> None:
    stride = max(_BYTES_PER_CALL // grid.nbytes, grid.layout.ghosts)
    for done in range(0, generations, stride):
        grid.step(min(stride, generations - done), now + done & 1, None)
