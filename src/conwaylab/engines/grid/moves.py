"""The masked copies that refresh a grid's ghost cells.

They also join the board's edges, so one kernel serves every topology. Each copies a whole run of
vectors, so their number follows the patches and not the length of an edge.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from conwaylab.core.board import Board, Coordinates, border_cells
from conwaylab.engines.grid.layout import Axis, Layout, Move, as_vectors
from conwaylab.system.buffers import aligned_copy

Table = NDArray[np.void]  # an array of records
Masks = NDArray[np.uint8]
Tables = tuple[Table, Masks]  # Move records, and the mask of each
Copy = tuple[int, int, int, int]  # a Move's destination, origin, shift and rest


class Moves(NamedTuple):
    """Those for borders come first, then rows, and columns last, to fill the corners."""

    table: Table
    masks: Masks
    first_for_columns: int


def plan_moves(layout: Layout, board: Board, seen_planes: int) -> Moves:
    """Return all the moves that refresh the ghost cells of a board with this layout."""
    borders = () if board.is_plain else border_cells(board)
    planes = range(0, seen_planes * layout.vector_bytes, layout.vector_bytes)
    parts = [_stitches(layout, board, x, y, plane) for plane in planes for x, y in borders]
    parts += _row_moves(layout), _column_moves(layout)
    tables, masks = zip(*parts, strict=True)
    table = aligned_copy(np.concatenate(tables, dtype=Move.DTYPE))
    return Moves(table, aligned_copy(np.concatenate(masks)), len(table) - len(tables[-1]))


def _row_moves(layout: Layout) -> Tables:
    size = layout.vector_bytes
    copies, masks = [], []
    for row, origin, further, shift, mask in _copies(layout.y, layout.ghosts, size):
        for plane in range(0, layout.row_bytes, size):
            ends = layout.offset(0, row) + plane, layout.offset(0, origin) + plane + further
            copies.append((*ends, shift, 0))
            masks.append(mask)
    return _move_table(copies, layout.pitch, layout.x.span), as_vectors(masks, size)


def _column_moves(layout: Layout) -> Tables:
    size, ghosts = layout.vector_bytes, layout.ghosts
    all_bits = (1 << 8 * size) - 1
    copies, masks = list[Copy](), list[int]()
    for column, origin, further, shift, mask in _copies(layout.x, ghosts, size):
        destination = layout.offset(column, -ghosts)
        rest = 0
        # On a torus the last move is often for all the other bits, and the two can be one.
        if masks and masks[-1] == all_bits ^ mask:
            last_destination, last_origin, last_shift, _ = copies[-1]
            if last_destination == destination and not last_shift:
                rest = last_origin - destination
                del copies[-1], masks[-1]
        copies.append((destination, layout.offset(origin, -ghosts) + further, shift, rest))
        masks.append(mask)
    vectors = (layout.y.span + 2 * ghosts) * layout.planes
    return _move_table(copies, size, vectors), as_vectors(masks, size)


def _move_table(copies: list[Copy], stride: int, vectors: int) -> Table:
    destination, origin, shift, rest = np.array(copies, np.int64).reshape(-1, 4).T
    table = Move.array_of(
        len(copies), destination=destination, origin=origin, shift=shift, rest=rest
    )
    table["destination_stride"] = table["origin_stride"] = stride
    table["vectors"] = vectors
    return table


def _copies(axis: Axis, ghosts: int, vector_bytes: int) -> Iterator[tuple[int, int, int, int, int]]:
    """Each place to fill, the place to copy, how many bytes further on, a shift and a mask."""
    stored = axis.length + 2 * axis.border
    # Only ghost places, and those just past the last cell, can need a copy.
    places = {*range(-ghosts, 0), *range(axis.span, axis.span + ghosts)}
    places |= {cell % axis.span for cell in range(stored, stored + ghosts)}
    copies = defaultdict(list)
    for place in sorted(places):
        for lane in range(axis.lanes):
            cell = lane * axis.span + place
            if 0 <= cell < stored or (axis.wraps and cell < stored + ghosts):
                origin_lane, origin = divmod(cell % stored, axis.span)
                if (origin, origin_lane) != (place, lane):
                    copies[place, origin, origin_lane - lane].append(lane)
    every_byte = int.from_bytes(b"\1" * vector_bytes)
    for (place, origin, lanes_further), lanes in copies.items():
        # The low bits of each byte come from one byte, and the rest from the next.
        further, slip = divmod(lanes_further * axis.bits_apart, 8)
        mask, low = sum(map(axis.bits_of, lanes)), every_byte * (255 >> slip)
        if mask & low:
            yield place, origin, further, -slip, mask & low
        if mask & ~low:
            yield place, origin, further + 1, 8 - slip, mask & ~low


def _stitches(layout: Layout, board: Board, x: Coordinates, y: Coordinates, plane: int) -> Tables:
    """Return the moves that fill these cells of the border, in the plane at this byte offset."""

    def located(x: Coordinates, y: Coordinates) -> tuple[Coordinates, Coordinates]:
        (across, column), (down, row) = divmod(x + 1, layout.x.span), divmod(y + 1, layout.y.span)
        return layout.offset(column, row) + plane, across * layout.y.lanes + down

    (to, bit), (origin, from_bit) = located(x, y), located(*board.across(x, y))
    ends = np.stack([to, origin + from_bit // 8 - bit // 8])
    strides = np.diff(ends, append=0)
    # A run ends where either end leaves its patch or changes its stride.
    is_start = np.ones(len(x), bool)
    is_start[1:] = (np.diff(bit) != 0) | (np.diff(from_bit) != 0)
    is_start[2:] |= ~is_start[1:-1] & (strides[:, 1:-1] != strides[:, :-2]).any(axis=0)
    starts = np.flatnonzero(is_start)
    bit, shift = bit[starts], (bit % 8 - from_bit % 8)[starts]
    table = Move.array_of(len(starts), vectors=np.diff(starts, append=len(x)), shift=shift)
    table["destination"], table["origin"] = ends[:, starts]
    table["destination_stride"], table["origin_stride"] = strides[:, starts]
    if layout.x.lanes == layout.y.lanes == 1:
        return table, np.full((len(starts), layout.vector_bytes), 255, np.uint8)
    masks = np.zeros((len(starts), layout.vector_bytes), np.uint8)
    masks[np.arange(len(starts)), bit // 8] = 1 << bit % 8
    return table, masks
