"""Many boards of one shape, stepped in whichever of three ways costs least.

They stay as bytes (`bytewise`), or each in turn fills a grid, or they share a grid with a bit of
every vector each.
"""

from functools import partial

import numpy as np

from conwaylab.compiler.cpu.target import current_target
from conwaylab.core.bitmap import Rect, States, join_planes, split_planes
from conwaylab.engines.cycles import skipping_cycles
from conwaylab.engines.grid.bytewise import bytewise_for, vector_bytes
from conwaylab.engines.grid.lane_grid import LaneGrid
from conwaylab.engines.protocol import BoardStepper, EngineSetup

_BYTES_PER_CALL = 1 << 28  # compiled code is left this often, so that Ctrl-C is heard
_LARGEST_BATCHED_BOARD = 1 << 18
_FEW_GENERATIONS = 8  # which never repay a grid
# Costs, in vectors stepped on a grid.
_BYTEWISE_VECTOR = 2
_FILLING_A_GRID = 20_000  # what Python spends, whatever its size
_CONVERTING_A_CELL = 0.2


def board_stepper(setup: EngineSetup, frames: range) -> BoardStepper:
    if frames[0] == 0:
        return partial(_history, setup, frames[-1])
    if frames[0] <= _FEW_GENERATIONS and (as_bytes := bytewise_for(setup, current_target())):
        return partial(as_bytes.step, frames[0])
    return partial(skipping_cycles, partial(_step_cheaply, setup), frames[0])


def _history(setup: EngineSetup, generations: int, boards: States) -> States:
    if not generations:
        return boards.copy()
    result = np.empty((generations + 1, *boards.shape), np.uint8)
    result[0] = boards
    if as_bytes := bytewise_for(setup, current_target()):
        as_bytes.fill(result)
    else:
        for now in range(generations):
            result[now + 1] = _step_on_grids(result[now], 1, now, setup, is_batch=False)
    return result


def _step_cheaply(setup: EngineSetup, generations: int, boards: States) -> States:
    (count, height, width), target = boards.shape, current_target()
    area, lanes = width * height, 8 * target.vector_bytes
    converting = _CONVERTING_A_CELL * boards.size
    alone = converting + count * (_FILLING_A_GRID + (area // lanes + height) * generations)
    together = converting + -(-count // lanes) * (_FILLING_A_GRID + area * (generations + 20))
    is_batch = area <= _LARGEST_BATCHED_BOARD and together < alone
    cost = _BYTEWISE_VECTOR * count * -(-width // vector_bytes(target)) * height * generations
    if cost < (together if is_batch else alone) and (as_bytes := bytewise_for(setup, target)):
        return as_bytes.step(generations, boards)
    return _step_on_grids(boards, generations, 0, setup, is_batch)


def _step_on_grids(
    boards: States, generations: int, now: int, setup: EngineSetup, is_batch: bool
) -> States:
    rule, board = setup.rule, setup.board
    assert board, "an array has edges"
    grid = LaneGrid(rule, board, board.wraps, is_batch)
    step_some, count = (_step_group, 8 * grid.layout.vector_bytes) if is_batch else (_step_one, 1)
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
