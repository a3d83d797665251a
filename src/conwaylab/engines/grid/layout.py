"""Where the grid engine keeps each cell.

The board is cut into equal patches, one for each bit of a vector. The grid is an array
[column, row, plane] of vectors, and each vector holds the same cell of every patch. A cell's
neighbours are then simply the same bit of the neighbouring vectors, so stepping needs no shifts.

Patches are numbered down and then across. Usually there are 8 down, the bits of a byte, and as many
across as a vector has bytes. A thin board would be mostly padding that way, so it has more patches
along its length. In a batch, each bit is a whole board instead of a patch.

Around the array lie ghost columns and rows, which repeat the cells just outside each patch. `moves`
refreshes them, and `shares` divides that work and the stepping between threads.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from conwaylab.compiler.records import U8, Pointer, Record, inline
from conwaylab.core.board import Board

BYTE_LANES = 8
WORD_BYTES = 8
RING_SLOTS = 4
WIDEST_VECTOR = 64  # in bytes
SLACK = 64  # a move may read this far past either end of the grid, but never uses what it finds
_DEEPEST_PASS = 8
_CACHE_BYTES = 1 << 18
_BLOCK_BYTES = 8 << 10


class GridJob(Record):
    """A GridJob is the grid kernel's one argument: which cells to step, and for how long.

    A pitch is a distance in bytes. The fields that hold addresses keep no memory alive.
    """

    source: int  # the address of column 0, row 0; source and result swap after each pass
    result: int
    pitch: int  # from one column to the next
    first_row: int  # an even number, as is `end_row`
    end_row: int
    first_column: int
    end_column: int
    passes: int
    generations: int  # in each pass, and at most the depth of the ghost cells
    phase: int
    block_rows: int  # an even number
    rings: int  # the address of the ring buffers for the generations within a pass
    ring_pitch: int
    moves: int  # the address of an array of Move
    move_masks: int  # the address of a vector for each Move
    move_count: int
    column_walls: int  # the address of an array of Wall, which ends where `row_walls` starts
    row_walls: int
    end_of_walls: int


class Move(Record):
    """A Move copies the masked bits of some evenly spaced vectors. Its offsets are in bytes."""

    destination: int
    origin: int
    destination_stride: int
    origin_stride: int
    vectors: int
    shift: int  # of the bits within each byte, to the left if it is positive
    rest: int  # how far past the destination the unmasked bits come from; 0 leaves them alone


class Wall(Record):
    """A Wall is a column or a row that has cells just past a dead edge of the board.

    The kernel keeps those cells dead, so no cell further out can affect the board.
    """

    place: int  # the number of the column or row
    mask: Pointer[U8] = inline(WIDEST_VECTOR)  # every bit except those cells'


class Axis(NamedTuple):
    """`length` cells in `lanes` pieces of `span`. Cell i is at place i % span of lane i // span.

    A `border` of 1 adds a cell at each end, which moves fill in for a twisted or shifted edge.
    `first_bits` are those of a vector, taken as an int, that are in lane 0.
    """

    length: int
    wraps: bool
    lanes: int
    span: int
    border: int
    first_bits: int
    bits_apart: int

    def bits_of(self, lane: int) -> int:
        return self.first_bits << lane * self.bits_apart

    def bits_inside(self, place: int) -> int:
        """The bits whose cell at this place, which may be a ghost's, lies on the board."""
        first = max(-((place - self.border) // self.span), 0)
        end = min(-((place - self.border - self.length) // self.span), self.lanes)
        # The lanes' bits do not overlap, so they add up as a geometric series.
        series = max(self.bits_of(max(end, 0)) - self.bits_of(first), 0)
        return series // ((1 << self.bits_apart) - 1)

    def wall_places(self, depth: int) -> list[int]:
        """Among its own places, and the ghosts' up to a depth."""
        cells = () if self.wraps else (self.border - 1, self.border + self.length)
        places = {cell - lane * self.span for cell in cells for lane in range(self.lanes)}
        return sorted(place for place in places if -depth <= place < self.span + depth)

    def masks(self, size: int) -> NDArray[np.uint8]:
        """[place, byte]: the first `size` bytes of `bits_inside`, which changes at few places."""
        changes = self.border % self.span, (self.border + self.length) % self.span
        stretches = list(pairwise(sorted({0, *changes, self.span})))
        masks = as_vectors([self.bits_inside(start) for start, _ in stretches], size)
        return masks.repeat([stop - start for start, stop in stretches], axis=0)


def as_vectors(masks: list[int], size: int) -> NDArray[np.uint8]:
    """[mask, byte], of each int's lowest `size` bytes."""
    lowest = (1 << 8 * size) - 1
    data = b"".join([(mask & lowest).to_bytes(size, "little") for mask in masks])
    return np.frombuffer(data, np.uint8).reshape(-1, size)


@dataclass(frozen=True)
class GridLayout:
    x: Axis
    y: Axis
    ghosts: int
    planes: int
    vector_bytes: int

    @property
    def row_bytes(self) -> int:
        return self.planes * self.vector_bytes

    @property
    def shape(self) -> tuple[int, int, int, int]:
        # An odd number of rows keeps neighbouring columns out of each other's cache sets.
        rows = self.y.span + 2 * self.ghosts + 1
        return self.x.span + 2 * self.ghosts, rows, self.planes, self.vector_bytes

    @property
    def nbytes(self) -> int:
        return math.prod(self.shape)

    @property
    def pitch(self) -> int:
        return self.shape[1] * self.row_bytes

    @property
    def row_mask_bytes(self) -> int:
        """A row's mask repeats after each column of patches, so a word is usually enough."""
        return WORD_BYTES if self.y.lanes <= 8 * WORD_BYTES else self.vector_bytes

    @property
    def rings_shape(self) -> tuple[int, int]:
        """Of one thread's generations in between, as [slot, byte]."""
        rows = min(self.y.span, _BLOCK_BYTES // self.row_bytes + 2) + 2 * self.ghosts | 1
        return RING_SLOTS * (self.ghosts - 1), (rows + 2) * self.row_bytes

    def block_rows(self, rows: int) -> int:
        """So many rows are walked in equal blocks, whose rings fit the cache."""
        blocks = -(-rows * self.row_bytes // _BLOCK_BYTES) if self.ghosts > 1 else 1
        return -(-rows // (2 * blocks)) * 2

    def offset(self, column: Any, row: Any) -> Any:
        return column * self.pitch + row * self.row_bytes

    def places(self, cells: Iterable[tuple[int, int]]) -> list[tuple[int, int, int]]:
        """Each cell's column and row, ghosts included, and its bit of the vector there."""
        columns, rows, lanes, border = self.x.span, self.y.span, self.y.lanes, self.x.border
        ghosts, places = self.ghosts, []
        for x, y in cells:
            x, y = x + border, y + border
            places.append(
                (x % columns + ghosts, y % rows + ghosts, x // columns * lanes + y // rows)
            )
        return places


def plan_layout(
    board: Board, wraps: tuple[bool, bool], planes: int, vector_bytes: int, is_batch: bool
) -> GridLayout:
    def cut(across: int, down: int) -> GridLayout:
        return cut_into(across, down, board, wraps, planes, vector_bytes)

    usual = cut(1, 1) if is_batch else cut(vector_bytes, BYTE_LANES)
    if is_batch or usual.nbytes <= _CACHE_BYTES:
        return usual
    bits = 8 * vector_bytes
    smallest = min(
        (cut(bits >> n, 1 << n) for n in range(bits.bit_length())), key=lambda each: each.nbytes
    )
    # The usual cut is the quickest to fill and to read, which is worth some padding.
    return smallest if 3 * smallest.nbytes < 2 * usual.nbytes else usual


def cut_into(
    across: int, down: int, board: Board, wraps: tuple[bool, bool], planes: int, vector_bytes: int
) -> GridLayout:
    """So many patches each way: one in all for a batch, or else one for each bit of a vector."""
    border, all_bits = int(not board.is_plain), (1 << 8 * vector_bytes) - 1
    width, height = board.width + 2 * border, board.height + 2 * border
    columns, rows = -(-width // across), -(-height // (2 * down)) * 2
    first_column = all_bits if across == 1 else (1 << down) - 1
    x = Axis(board.width, wraps[0], across, columns, border, first_column, down)
    y = Axis(board.height, wraps[1], down, rows, border, all_bits // ((1 << down) - 1), 1)
    # Several generations a pass save memory traffic, but repeat work in the ghost cells.
    fits_cache = columns * rows * planes * vector_bytes <= _CACHE_BYTES
    span = min(columns, rows)
    depth = min(span // 8, span // 16 + 2, _DEEPEST_PASS) // 2 * 2  # the kernel fetches by twos
    ghosts = 1 if fits_cache or border else max(depth, 1)
    return GridLayout(x, y, ghosts, planes, vector_bytes)
