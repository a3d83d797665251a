"""Where the grid engine keeps each cell, and how the cells past an edge are filled in.

The board is cut into equal patches, one for each bit of a vector: across into as many as a vector
has bytes, and down into the 8 bits of a byte. The grid is an array [column, row, plane] of vectors,
and each vector holds the same cell of every patch. A cell's neighbours are then simply the same bit
of the neighbouring vectors, so stepping needs no shifts at all.

Around the array lie ghost columns and rows, which repeat the cells just outside each patch. A list
of masked copies, the moves, refreshes them. Moves also join the board's edges, so one kernel serves
every topology. In a batch, each bit is a whole board instead of a patch.
"""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from conwaylab.core.board import Board

BYTE_LANES = 8
RING_SLOTS = 4
SLACK = 64  # a move may read this far past either end of the grid, but never uses what it finds
_DEEPEST_PASS = 8

Number = TypeVar("Number")


class Job(NamedTuple, Generic[Number]):
    """The grid kernel's argument is the address of these, as int64. Pitches are in bytes."""

    source: Number  # the address of column 0, row 0. Source and result swap after each pass.
    result: Number
    pitch: Number
    rows: Number
    first_column: Number
    end_column: Number
    passes: Number
    generations: Number  # in each pass, at most the depth of the ghost cells
    phase: Number
    block_rows: Number  # an even number
    rings: Number
    ring_pitch: Number
    moves: Number
    move_masks: Number
    move_count: Number
    column_masks: Number
    row_masks: Number


class Move(NamedTuple, Generic[Number]):
    """Copy the masked bits of some vectors that lie `stride` bytes apart."""

    destination: Number
    origin: Number
    stride: Number
    vectors: Number
    shift: Number  # within each byte; upward if positive


@dataclass(frozen=True)
class Axis:
    """`length` cells in `lanes` pieces of `span`. Cell i is at place i % span of lane i // span.

    A `border` of 1 adds a cell at each end, which moves fill in for a twisted or shifted edge.
    """

    length: int
    wraps: bool
    lanes: int
    span: int
    border: int

    @staticmethod
    def cut(length: int, wraps: bool, lanes: int, border: int, multiple: int = 1) -> "Axis":
        span = -(-(length + 2 * border) // (lanes * multiple)) * multiple
        return Axis(length, wraps, lanes, span, border)

    def cells(self, ghosts: int) -> NDArray[np.int64]:
        """The coordinate at each [place, lane], ghost places included."""
        places = np.arange(-ghosts, self.span + ghosts)
        return places[:, None] + self.span * np.arange(self.lanes) - self.border

    def is_inside(self, ghosts: int) -> NDArray[np.bool_]:
        cells = self.cells(ghosts)
        return (cells >= 0) & (cells < self.length)

    def copies(self, ghosts: int) -> dict[tuple[int, int, int], list[int]]:
        """The lanes that need each (place, place to copy from, lanes further on it is)."""
        stored = self.length + 2 * self.border
        # Only ghost places, and those just past the last cell, can need a copy.
        places = {*range(-ghosts, 0), *range(self.span, self.span + ghosts)}
        places |= {cell % self.span for cell in range(stored, stored + ghosts)}
        copies = defaultdict(list)
        for place in sorted(places):
            for lane in range(self.lanes):
                cell = lane * self.span + place
                if 0 <= cell < stored or (self.wraps and cell < stored + ghosts):
                    origin_lane, origin = divmod(cell % stored, self.span)
                    if (origin, origin_lane) != (place, lane):
                        copies[place, origin, origin_lane - lane].append(lane)
        return copies


@dataclass(frozen=True)
class Layout:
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
    def pitch(self) -> int:
        return self.shape[1] * self.row_bytes

    def offset(self, column: Any, row: Any) -> Any:
        return column * self.pitch + row * self.row_bytes

    def column_masks(self, ghosts: int) -> NDArray[np.uint8]:
        """[column, byte]: 255 where a patch's column lies on the board."""
        masks = self.x.is_inside(ghosts).astype(np.uint8) * np.uint8(255)
        return np.ascontiguousarray(np.broadcast_to(masks, (len(masks), self.vector_bytes)))

    def row_masks(self, ghosts: int) -> NDArray[np.uint8]:
        """[row]: the bits whose patch's row lies on the board."""
        inside = self.y.is_inside(ghosts)
        bits = np.broadcast_to(inside, (len(inside), BYTE_LANES))
        return np.packbits(bits, axis=1, bitorder="little")[:, 0]

    def moves(self, board: Board, seen_planes: int) -> tuple[NDArray[np.int64], NDArray[np.uint8]]:
        """A table of Move records, and the mask of each. Columns come last, to fill the corners."""
        moves, masks = [], []
        for (row, origin, further), lanes in self.y.copies(self.ghosts).items():
            bits = sum(1 << lane for lane in lanes) if self.y.lanes > 1 else 255
            for plane in range(0, self.row_bytes, self.vector_bytes):
                ends = self.offset(0, row) + plane, self.offset(0, origin) + plane
                moves.append(Move(*ends, self.pitch, self.x.span, -further))
                masks.append(np.full(self.vector_bytes, bits, np.uint8))
        vectors = (self.y.span + 2 * self.ghosts) * self.planes
        for (column, origin, further), lanes in self.x.copies(self.ghosts).items():
            ends = self.offset(column, -self.ghosts), self.offset(origin, -self.ghosts) + further
            moves.append(Move(*ends, self.vector_bytes, vectors, 0))
            masks.append(np.zeros(self.vector_bytes, np.uint8))
            masks[-1][lanes if self.x.lanes > 1 else slice(None)] = 255
        table = np.array(moves, np.int64).reshape(-1, len(Move._fields))
        mask_table = np.array(masks, np.uint8).reshape(-1, self.vector_bytes)
        if board.is_plain:
            return table, mask_table
        stitches, stitch_masks = self._stitches(board)
        next_plane = Move(self.vector_bytes, self.vector_bytes, 0, 0, 0)
        others = (stitches + np.multiply(next_plane, n) for n in range(1, seen_planes))
        all_masks = [*[stitch_masks] * seen_planes, mask_table]
        return np.concatenate([stitches, *others, table]), np.concatenate(all_masks)

    def _stitches(self, board: Board) -> tuple[NDArray[np.int64], NDArray[np.uint8]]:
        """One move for each cell of the border, in plane 0."""
        xs, ys = np.arange(-1, board.width + 1), np.arange(board.height)
        x = np.concatenate([xs, xs, np.full_like(ys, -1), np.full_like(ys, board.width)])
        y = np.concatenate([np.full_like(xs, -1), np.full_like(xs, board.height), ys, ys])
        from_x, from_y = board.across(x, y)
        (byte, column), (from_byte, from_column) = (divmod(n + 1, self.x.span) for n in (x, from_x))
        (bit, row), (from_bit, from_row) = (divmod(n + 1, self.y.span) for n in (y, from_y))
        origin = self.offset(from_column, from_row) + from_byte - byte
        ones = np.ones_like(x)
        moves = np.stack(Move(self.offset(column, row), origin, ones, ones, bit - from_bit), axis=1)
        if self.x.lanes == 1:
            return moves, np.full((len(x), self.vector_bytes), 255, np.uint8)
        masks = np.zeros((len(x), self.vector_bytes), np.uint8)
        masks[np.arange(len(x)), byte] = 1 << bit
        return moves, masks


def plan_layout(
    board: Board, wraps: tuple[bool, bool], planes: int, vector_bytes: int, is_batch: bool
) -> Layout:
    border = int(not board.is_plain)
    x = Axis.cut(board.width, wraps[0], 1 if is_batch else vector_bytes, border)
    y = Axis.cut(board.height, wraps[1], 1 if is_batch else BYTE_LANES, border, multiple=2)
    # Several generations a pass save memory traffic, but repeat work in the ghost cells.
    fits_cache = x.span * y.span * planes * vector_bytes <= 1 << 18
    span = min(x.span, y.span)
    depth = min(span // 8, span // 16 + 2, _DEEPEST_PASS) // 2 * 2  # the kernel fetches by twos
    ghosts = 1 if fits_cache or border else max(depth, 1)
    return Layout(x, y, ghosts, planes, vector_bytes)
