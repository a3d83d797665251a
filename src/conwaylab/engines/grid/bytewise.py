"""Stepping arrays as they are, with a byte for each cell.

That is many times slower than a grid's bit for each, but there is nothing to convert. So it wins
for a few generations, and when every generation is wanted.

A band of a board's rows is copied into scratch memory, with a ghost cell all round. The kernel
steps it from there straight into the result.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from conwaylab.compiler.cpu.jit import function_at
from conwaylab.compiler.cpu.kernels import load_kernel
from conwaylab.compiler.cpu.target import Target
from conwaylab.compiler.records import Record
from conwaylab.core.bitmap import States
from conwaylab.core.board import Board, border_cells
from conwaylab.core.rule import Rule
from conwaylab.engines.protocol import EngineSetup
from conwaylab.system.buffers import aligned_zeros, array_address, contiguous_array_address
from conwaylab.system.threads import core_count, run_range_in_parallel

KERNEL = "conwaylab.engines.grid.bytewise_kernel"

_BAND_BYTES = 24 << 10
_LONGEST_SIDE = 1 << 16
_LARGEST_TWISTED = 1 << 25  # cells, since such a board is one band
_LARGEST_KEPT_SCRATCH = 1 << 20
_VECTORS_PER_CALL = 1 << 23  # compiled code is left this often, so that Ctrl-C is heard
_VECTORS_PER_THREAD = 1 << 18


class GhostCopy(Record):
    """A GhostCopy fills one ghost cell of a twisted or shifted edge. Both are scratch offsets."""

    destination: int
    origin: int


class BoardShape(Record):
    """A BoardShape holds what the kernel knows about a board."""

    width: int
    height: int
    wraps: int  # 1 for a torus; otherwise the ghost cells are 0 until the stitches set them
    band_rows: int
    pitch: int  # the bytes from one row of the scratch to the next
    stitches: int  # the address of an array of GhostCopy
    stitch_count: int


def vector_bytes(target: Target) -> int:
    """Wider vectors gain nothing on rows in memory, and slow some processors for a while after."""
    return min(target.vector_bytes, 32)


class Bytewise:
    """For boards of one shape. Any number of threads may use it at once."""

    def __init__(self, rule: Rule, board: Board, size: int) -> None:
        self._kernel = load_kernel(KERNEL, rule)
        self._call = function_at(self._kernel.address, 8)
        # A row starts a vector in, after its west ghost. One more vector has room for its east one.
        pitch = (-(-board.width // size) + 1) * size
        rows = (
            min(max(_BAND_BYTES // pitch & -2, 8), board.height) if board.is_plain else board.height
        )
        self._stitches = _stitches(board, pitch, size)
        self._shape = BoardShape.new(
            width=board.width,
            height=board.height,
            wraps=all(board.wraps),
            band_rows=rows,
            pitch=pitch,
            stitches=array_address(self._stitches),
            stitch_count=len(self._stitches),
        )
        self._scratch_bytes = (rows + 3) * pitch + 2 * size  # rows are stepped in pairs
        self._spare_scratch: list[tuple[NDArray[np.uint8], int]] = []
        self._area = board.width * board.height
        self._vectors = -(-board.width // size) * board.height
        self._stride = max(_VECTORS_PER_CALL // self._vectors, 1)  # generations of one board
        self._stride_in_place = self._stride if rows == board.height else 1

    def step(self, generations: int, boards: States) -> States:
        """A new array, one or more generations on from an even one."""
        boards, stride, done = np.ascontiguousarray(boards), self._stride_in_place, 0
        while done < generations:
            result = np.empty_like(boards)
            self.run(boards, result, min(stride, generations - done), done, 0)
            boards, done = result, done + stride
        return boards

    def fill(self, frames: States) -> None:
        """Make each of [generation, board, row, column] from the one before."""
        for done in range(0, len(frames) - 1, self._stride):
            count = min(self._stride, len(frames) - 1 - done)
            self.run(frames[done], frames[done + 1], count, done, frames[0].size)

    def run(self, boards: States, result: States, generations: int, now: int, pitch: int) -> None:
        """Both are contiguous. Each generation after the first lies `pitch` bytes further on."""
        count = len(boards)
        if (parts := min(count * generations * self._vectors // _VECTORS_PER_THREAD, count)) < 2:
            self._run_here(boards, result, generations, now, pitch)
            return

        def run_part(_: int, start: int, stop: int) -> None:
            self._run_here(boards[start:stop], result[start:stop], generations, now, pitch)

        run_range_in_parallel(run_part, count, min(parts, core_count()))

    def _run_here(
        self, boards: States, result: States, generations: int, now: int, pitch: int
    ) -> None:
        try:
            scratch = self._spare_scratch.pop()
        except IndexError:
            memory = aligned_zeros((self._scratch_bytes,))
            scratch = memory, array_address(memory)
        source, target, left = (
            contiguous_array_address(boards),
            contiguous_array_address(result),
            len(boards),
        )
        shape, most = self._shape.address, self._stride // generations
        while left > most:
            self._call(shape, scratch[1], source, target, most, generations, now & 1, pitch)
            done = most * self._area
            source, target, left = source + done, target + done, left - most
        self._call(shape, scratch[1], source, target, left, generations, now & 1, pitch)
        if self._scratch_bytes <= _LARGEST_KEPT_SCRATCH:
            self._spare_scratch.append(scratch)


@lru_cache(maxsize=64)
def bytewise_for(setup: EngineSetup, target: Target) -> Bytewise | None:
    """None for a board whose scratch would be too large."""
    board = setup.board
    assert board, "an array has edges"
    if max(board.width, board.height) > _LONGEST_SIDE:
        return None
    if not board.is_plain and board.width * board.height > _LARGEST_TWISTED:
        return None
    return Bytewise(setup.rule, board, vector_bytes(target))


def _stitches(board: Board, pitch: int, first: int) -> NDArray[np.void]:
    """Return a GhostCopy for each ghost cell, or none if the board's edges are plain."""
    if board.is_plain:
        return GhostCopy.array_of(0)
    edges = [
        [(y + 1) * pitch + first + x for x, y in (ghosts, board.across(*ghosts))]
        for ghosts in border_cells(board)
    ]
    destination, origin = np.concatenate(edges, axis=1)
    return GhostCopy.array_of(len(origin), destination=destination, origin=origin)
