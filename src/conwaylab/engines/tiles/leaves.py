"""Between tiles and a Pattern's leaves, or its list of cells.

Two tiles a side are three leaves a side, so cells pass through such squares, a word a row.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from conwaylab.core.bitmap import States, join_planes, split_planes
from conwaylab.core.tree.quadtree import LEAF_SIDE, Leaves, group_positions
from conwaylab.engines.tiles.layout import (
    PLANE_WORDS,
    TILE_HALO,
    TILE_SIDE,
    TILE_WORDS,
    WINDOW_ROWS,
)

Places = NDArray[np.int64]
Cells = NDArray[np.uint32]  # [tile, plane, word], with rows as in TILE_WORDS


def any_cells(cells: NDArray[Any]) -> NDArray[np.bool_]:
    """Which tiles or leaves are not empty."""
    words = cells.reshape(len(cells), -1 if len(cells) else 4).view(np.uint64)
    found: NDArray[np.bool_] = np.bitwise_or.reduce(words, axis=1) != 0
    return found


def tile_rows(cells: Cells) -> NDArray[np.uint32]:
    """[tile, plane, row], with the lowest bit leftmost."""
    return np.take(cells, TILE_WORDS, axis=-1) >> np.uint32(TILE_HALO)


def tiles_from_cells(
    x: Places, y: Places, states: States, planes: int
) -> tuple[Places, Places, Cells]:
    """Places count from 0, in cells going in and in tiles coming out."""
    xs, ys, which = group_positions(x // TILE_SIDE, y // TILE_SIDE)
    cells = np.zeros((len(xs), planes, PLANE_WORDS), np.uint32)
    words, shifts = np.take(TILE_WORDS, y % TILE_SIDE), x % TILE_SIDE + TILE_HALO
    bits = (split_planes(states, planes) << shifts).astype(np.uint32)
    np.bitwise_or.at(cells, (which, np.arange(planes)[:, None], words), bits)
    return xs, ys, cells


def cells_from_tiles(xs: Places, ys: Places, cells: Cells) -> tuple[Places, Places, States]:
    """The reverse of `tiles_from_cells`, in no order."""
    tile, word = np.nonzero(np.bitwise_or.reduce(cells, axis=1))
    rows = np.ascontiguousarray(cells[tile, :, word].T)
    states = join_planes(np.unpackbits(rows.view(np.uint8), axis=1, bitorder="little"))
    places = np.flatnonzero(states != 0)
    row, bit = np.divmod(places, 32)
    x, y = xs[tile] * TILE_SIDE - TILE_HALO, ys[tile] * TILE_SIDE + np.take(WINDOW_ROWS, word)
    return x[row] + bit, y[row] - TILE_HALO, states[places]


def tiles_from_leaves(
    columns: Places, rows: Places, leaves: Leaves
) -> tuple[Places, Places, Cells]:
    """Places count from 0, in leaves going in and in tiles coming out."""
    xs, ys, which = group_positions(columns // 3, rows // 3)
    planes = leaves.shape[1]
    squares = np.zeros((len(xs), planes, 3, LEAF_SIDE, 4), np.uint16)
    squares[which, :, rows % 3, :, columns % 3] = leaves
    lines = squares.view(np.uint64).reshape(len(xs), planes, 2, TILE_SIDE)
    cells = np.zeros((len(xs), 2, 2, planes, PLANE_WORDS), np.uint32)
    for east in (0, 1):
        half = (lines >> np.uint64(east * TILE_SIDE)).astype(np.uint32) & (1 << TILE_SIDE) - 1
        cells[:, :, east][..., TILE_WORDS] = (half << TILE_HALO).swapaxes(1, 2)
    return _live_parts(xs, ys, 2, cells.reshape(-1, planes, PLANE_WORDS))


def leaves_from_tiles(xs: Places, ys: Places, cells: Cells) -> tuple[Places, Places, Leaves]:
    """The reverse of `tiles_from_leaves`, for one or more tiles at any places."""
    left, top = int(xs.min()) >> 1, int(ys.min()) >> 1
    columns, rows, which = group_positions((xs >> 1) - left, (ys >> 1) - top)
    planes = cells.shape[1]
    halves = np.zeros((2, len(columns), planes, 2, TILE_SIDE), np.uint32)
    halves[xs & 1, which, :, ys & 1] = tile_rows(cells)
    lines = halves[0] | halves[1].astype(np.uint64) << np.uint64(TILE_SIDE)
    squares = lines.view(np.uint16).reshape(-1, planes, 3, LEAF_SIDE, 4)[..., :3]
    leaves = np.ascontiguousarray(squares.transpose(0, 2, 4, 1, 3)).reshape(-1, planes, LEAF_SIDE)
    return _live_parts(columns + left, rows + top, 3, leaves)


def _live_parts(
    xs: NDArray[Any], ys: NDArray[Any], side: int, parts: NDArray[Any]
) -> tuple[Places, Places, NDArray[Any]]:
    """Of squares cut into side × side parts in reading order, the parts with life in them."""
    live = np.flatnonzero(any_cells(parts))
    square, part = np.divmod(live, side * side)
    xs, ys = xs.astype(np.int64), ys.astype(np.int64)
    return side * xs[square] + part % side, side * ys[square] + part // side, parts[live]
