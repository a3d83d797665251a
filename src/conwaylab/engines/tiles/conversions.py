"""Converting between tiles and the two forms of a Pattern: a list of cells, and quadtree leaves.

Each conversion takes and returns three arrays: x, y and the contents at each of those positions. A
position is measured in cells, tiles or leaves, according to what is there.

A *square* of 48×48 cells is both 2×2 tiles and 3×3 leaves. So tiles become leaves, and leaves
become tiles, by way of such squares, with a 64-bit word for each row.
"""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from conwaylab.core.bitmap import States, split_planes
from conwaylab.core.tree.quadtree import LEAF_SIDE, Leaves, group_positions
from conwaylab.engines.tiles.layout import PLANE_WORDS, ROW_WORDS, TILE_HALO, TILE_SIDE

Positions = NDArray[np.int64]
TileCells = NDArray[np.uint32]  # indexed by [tile, plane, word], as `layout.py` describes
Contents = TypeVar("Contents")
Placed = tuple[Positions, Positions, Contents]


def any_cells(cells: NDArray[Any]) -> NDArray[np.bool_]:
    """Return whether each of some tiles or leaves has any cells."""
    # NumPy cannot infer the length of an axis of an empty array.
    words = cells.reshape(len(cells), -1 if len(cells) else 4).view(np.uint64)
    is_occupied: NDArray[np.bool_] = np.bitwise_or.reduce(words, axis=1) != 0
    return is_occupied


def tile_rows(cells: TileCells) -> NDArray[np.uint32]:
    """Return the tiles without their halos, as [tile, plane, row], with the lowest bit leftmost."""
    return np.take(cells, ROW_WORDS, axis=-1) >> np.uint32(TILE_HALO)


def tiles_from_cells(x: Positions, y: Positions, states: States, planes: int) -> Placed[TileCells]:
    """Return the tiles that hold some cells, whose positions must not be negative."""
    xs, ys, tile = group_positions(x // TILE_SIDE, y // TILE_SIDE)
    cells = np.zeros((len(xs), planes, PLANE_WORDS), np.uint32)
    words = np.take(ROW_WORDS, y % TILE_SIDE)
    bits = (split_planes(states, planes) << (x % TILE_SIDE + TILE_HALO)).astype(np.uint32)
    np.bitwise_or.at(cells, (tile, np.arange(planes)[:, None], words), bits)
    return xs, ys, cells


def tiles_from_leaves(columns: Positions, rows: Positions, leaves: Leaves) -> Placed[TileCells]:
    """Return the tiles that hold one or more leaves, whose positions must not be negative."""
    xs, ys, square = group_positions(columns // 3, rows // 3)
    planes = leaves.shape[1]
    squares = np.zeros((len(xs), planes, 3, LEAF_SIDE, 4), np.uint16)
    squares[square, :, rows % 3, :, columns % 3] = leaves
    lines = squares.view(np.uint64).reshape(len(xs), planes, 2, TILE_SIDE)
    cells = np.zeros((len(xs), 2, 2, planes, PLANE_WORDS), np.uint32)
    for east in (0, 1):
        half = (lines >> np.uint64(east * TILE_SIDE)).astype(np.uint32) & ((1 << TILE_SIDE) - 1)
        cells[:, :, east][..., ROW_WORDS] = (half << TILE_HALO).swapaxes(1, 2)
    return _occupied_parts(xs, ys, 2, cells.reshape(-1, planes, PLANE_WORDS))


def leaves_from_tiles(xs: Positions, ys: Positions, cells: TileCells) -> Placed[Leaves]:
    """Return the leaves that hold one or more tiles, whose positions may be negative."""
    left, top = int(xs.min()) >> 1, int(ys.min()) >> 1
    columns, rows, square = group_positions((xs >> 1) - left, (ys >> 1) - top)
    planes = cells.shape[1]
    halves = np.zeros((2, len(columns), planes, 2, TILE_SIDE), np.uint32)  # west, then east
    halves[xs & 1, square, :, ys & 1] = tile_rows(cells)
    lines = halves[0] | (halves[1].astype(np.uint64) << np.uint64(TILE_SIDE))
    squares = lines.view(np.uint16).reshape(-1, planes, 3, LEAF_SIDE, 4)[..., :3]
    leaves = np.ascontiguousarray(squares.transpose(0, 2, 4, 1, 3)).reshape(-1, planes, LEAF_SIDE)
    return _occupied_parts(columns + left, rows + top, 3, leaves)


def _occupied_parts(xs: Positions, ys: Positions, side: int, parts: NDArray[Any]) -> Placed[Any]:
    """Return the parts that have cells, of squares cut into side × side parts in reading order."""
    live = np.flatnonzero(any_cells(parts))
    square, part = np.divmod(live, side * side)
    xs, ys = xs.astype(np.int64), ys.astype(np.int64)
    return side * xs[square] + part % side, side * ys[square] + part // side, parts[live]
