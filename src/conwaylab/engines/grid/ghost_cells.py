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
from conwaylab.engines.grid.layout import Axis, GridLayout, Move, as_vectors
from conwaylab.system.buffers import aligned_copy

Table = NDArray[np.void]  # an array of records
Masks = NDArray[np.uint8]
Tables = tuple[Table, Masks]  # Move records, and the mask of each


class Moves(NamedTuple):
    """Those for borders come first, then rows, and columns last, to fill the corners."""

    table: Table
    masks: Masks
    first_for_columns: int


def plan_moves(layout: GridLayout, board: Board, seen_planes: int) -> Moves:
    """Return all the moves that refresh the ghost cells of a board with this layout."""
    size, ghosts, pitch = layout.vector_bytes, layout.ghosts, layout.pitch
    moves, masks = list[tuple[int, ...]](), list[int]()  # a tuple has the fields of a Move
    for row, origin, further, shift, mask in _copies(layout.y, ghosts, size):
        for plane in range(0, layout.row_bytes, size):
            ends = layout.offset(0, row) + plane, layout.offset(0, origin) + plane + further
            moves.append((*ends, pitch, pitch, layout.x.span, shift, 0))
            masks.append(mask)
    vectors, for_rows = (layout.y.span + 2 * ghosts) * layout.planes, len(moves)
    for column, origin, further, shift, mask in _copies(layout.x, ghosts, size):
        ends = layout.offset(column, -ghosts), layout.offset(origin, -ghosts) + further
        rest = 0
        # On a torus the last move is often for all the other bits, and the two can be one.
        if masks and masks[-1] ^ mask == (1 << 8 * size) - 1:
            last_destination, last_origin, _, _, _, last_shift, _ = moves[-1]
            if last_destination == ends[0] and not last_shift:
                rest = last_origin - last_destination
                del moves[-1], masks[-1]
        moves.append((*ends, size, size, vectors, shift, rest))
        masks.append(mask)
    borders = [] if board.is_plain else list(border_cells(board))
    parts = [
        _stitches(layout, board, x, y, n * size) for n in range(seen_planes) for x, y in borders
    ]
    parts.append((np.array(moves, Move.DTYPE), as_vectors(masks, size)))
    table, all_masks = (aligned_copy(np.concatenate(each)) for each in zip(*parts, strict=True))
    return Moves(table, all_masks, len(table) - len(moves) + for_rows)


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


def _stitches(
    layout: GridLayout, board: Board, x: Coordinates, y: Coordinates, plane: int
) -> Tables:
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
