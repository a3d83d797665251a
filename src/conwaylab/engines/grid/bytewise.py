"""Stepping NumPy arrays as they are, with a byte for each cell.

This is many times slower than a LaneGrid, which has a bit for each cell, but there is nothing to
convert. So it wins for a few generations, and when every generation is wanted.

The kernel copies a *band* of a board's rows into scratch memory, with a ring of ghost cells that
repeat the cells just outside the band. It steps the band from there straight into the result. A
board with twisted or shifted edges is always one band.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from conwaylab.compiler.cpu.jit import function_at
from conwaylab.compiler.cpu.kernels import load_kernel
from conwaylab.compiler.cpu.target import Target
from conwaylab.compiler.records import Pointer, Record, pointer_to
from conwaylab.core.bitmap import States
from conwaylab.core.board import Board, cells_outside
from conwaylab.core.rule import Rule
from conwaylab.engines.protocol import EngineSetup
from conwaylab.system.buffers import aligned_zeros, array_address, contiguous_array_address
from conwaylab.system.threads import core_count, run_range_in_parallel

KERNEL = "conwaylab.engines.grid.bytewise_kernel"

_BAND_BYTES = 24 << 10
_MAX_SIDE = 1 << 16
_MAX_TWISTED_AREA = 1 << 25
_MAX_CACHED_SCRATCH_BYTES = 1 << 20
_VECTORS_PER_CALL = 1 << 23  # Machine code returns this often, so that Ctrl-C can interrupt it.
_VECTORS_PER_THREAD = 1 << 18


class GhostCopy(Record):
    """A GhostCopy fills one ghost cell of a twisted or shifted edge. It holds scratch offsets."""

    destination: int
    origin: int


class BoardShape(Record):
    """A BoardShape holds what the kernel knows about a board."""

    width: int
    height: int
    wraps: int  # 1 for a torus; otherwise the ghost cells are 0 until the copies set them
    band_rows: int
    pitch: int  # the bytes from one row of the scratch to the next
    copies: Pointer[GhostCopy]  # only for a board with twisted or shifted edges
    copy_count: int


def vector_bytes(target: Target) -> int:
    """Return the size of the vectors that the bytewise kernel uses.

    Wider vectors gain nothing on rows in memory, and slow some processors for a while afterwards.
    """
    return min(target.vector_bytes, 32)


class BytewiseStepper:
    """A BytewiseStepper steps boards of one shape. Any number of threads may use it at once."""

    def __init__(self, rule: Rule, board: Board, vector_size: int) -> None:
        self._kernel = load_kernel(KERNEL, rule)
        self._call = function_at(self._kernel.address, 8)
        # The scratch's first row starts one vector in, just after its west ghost cell. Each row is
        # followed by one more vector, for its east ghost cell and the next row's west one.
        row_vectors = -(-board.width // vector_size)
        pitch = (row_vectors + 1) * vector_size
        self._shape = shape = BoardShape.new(width=board.width, height=board.height, pitch=pitch)
        if board.is_plain:
            shape.wraps = all(board.wraps)
            shape.band_rows = min(max(_BAND_BYTES // pitch & -2, 8), board.height)
        else:
            shape.copies = _ghost_copies(board, pitch, vector_size)
            shape.update(copy_count=len(shape.copies), band_rows=board.height)
        # There are two ghost rows, and one more row because rows are stepped in pairs.
        self._scratch_bytes = (shape.band_rows + 3) * pitch + 2 * vector_size
        self._idle_scratch: list[tuple[NDArray[np.uint8], int]] = []  # each with its address
        self._area = board.width * board.height
        self._board_vectors = row_vectors * board.height
        self._steps_per_call = max(_VECTORS_PER_CALL // self._board_vectors, 1)  # of one board
        # A result can be stepped again in place only if the whole board is one band.
        self._in_place_steps = self._steps_per_call if shape.band_rows == board.height else 1

    def step(self, generations: int, boards: States) -> States:
        """Return a new array that is one or more generations on from an even generation."""
        boards = np.ascontiguousarray(boards)
        for done in range(0, generations, self._in_place_steps):
            result = np.empty_like(boards)
            self._run(boards, result, min(self._in_place_steps, generations - done), done, 0)
            boards = result
        return boards

    def fill_history(self, frames: States) -> None:
        """Fill an array of [generation, board, row, column] from its first generation."""
        for done in range(0, len(frames) - 1, self._steps_per_call):
            count = min(self._steps_per_call, len(frames) - 1 - done)
            self._run(frames[done], frames[done + 1], count, done, frames[0].size)

    def _run(self, boards: States, result: States, generations: int, now: int, pitch: int) -> None:
        """Step contiguous boards from generation `now`, on as many threads as the work is worth.

        The first new generation goes into `result`, and each later one `pitch` bytes further on.
        """
        count = len(boards)
        parts = min(count * generations * self._board_vectors // _VECTORS_PER_THREAD, count)
        if parts < 2:
            self._run_on_this_thread(boards, result, generations, now, pitch)
            return

        def run_part(_: int, start: int, stop: int) -> None:
            part = slice(start, stop)
            self._run_on_this_thread(boards[part], result[part], generations, now, pitch)

        run_range_in_parallel(run_part, count, min(parts, core_count()))

    def _run_on_this_thread(
        self, boards: States, result: States, generations: int, now: int, pitch: int
    ) -> None:
        """Step the boards into `result`, a few at a time so that Ctrl-C need not wait long."""
        try:
            memory, scratch = self._idle_scratch.pop()
        except IndexError:
            memory = aligned_zeros((self._scratch_bytes,))
            scratch = array_address(memory)
        source = contiguous_array_address(boards)
        target = contiguous_array_address(result)
        remaining = len(boards)
        limit = self._steps_per_call // generations  # the most boards in one call
        shape = self._shape.address
        while remaining > limit:
            self._call(shape, scratch, source, target, limit, generations, now & 1, pitch)
            source += limit * self._area
            target += limit * self._area
            remaining -= limit
        self._call(shape, scratch, source, target, remaining, generations, now & 1, pitch)
        if self._scratch_bytes <= _MAX_CACHED_SCRATCH_BYTES:
            self._idle_scratch.append((memory, scratch))


@lru_cache(maxsize=64)
def bytewise_stepper_for(setup: EngineSetup, target: Target) -> BytewiseStepper | None:
    """Return a stepper for the setup's board, or None if its scratch memory would be too large."""
    board = setup.board
    assert board, "an array has edges"
    if max(board.width, board.height) > _MAX_SIDE:
        return None
    if not board.is_plain and board.width * board.height > _MAX_TWISTED_AREA:
        return None
    return BytewiseStepper(setup.rule, board, vector_bytes(target))


def _ghost_copies(board: Board, pitch: int, row_start: int) -> Pointer[GhostCopy]:
    """Return a GhostCopy for each ghost cell of a board with twisted or shifted edges."""
    offsets = [
        [(y + 1) * pitch + row_start + x for x, y in (ghosts, board.wrap_across_edges(*ghosts))]
        for ghosts in cells_outside(board)
    ]
    destination, origin = np.concatenate(offsets, axis=1)
    copies = GhostCopy.array_of(len(origin), destination=destination, origin=origin)
    return pointer_to(copies, GhostCopy)
