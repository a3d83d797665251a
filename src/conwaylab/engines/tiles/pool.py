"""A fixed amount of room for tiles, and the conversions between tiles and leaves."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from conwaylab.compiler.cpu.kernels import (
    TILE,
    TILE_HALO,
    TILE_PLANE_BYTES,
    TILE_RECORD_BYTES,
    TILE_SIDE,
    TILE_WORDS,
    kernel,
)
from conwaylab.core.rule import Rule
from conwaylab.core.tree.quadtree import LEAF_SIDE, Leaves, group_places
from conwaylab.engines.tiles.layout import POOL
from conwaylab.system.buffers import address, aligned_zeros

Places = NDArray[np.int64]
Cells = NDArray[np.uint32]  # [tile, plane, word], with rows as in TILE_WORDS

# Two tiles a side are three leaves a side, so conversions pass through such squares, a word a row.


class TilePool:
    def __init__(self, rule: Rule, capacity: int) -> None:
        self._kernel = kernel("tile", rule)
        self._buffers: list[Cells] = list(aligned_zeros((2, capacity, rule.planes, 32), np.uint32))
        self._awake = aligned_zeros((capacity + 16,), np.uint32)  # the kernel looks ahead
        self._watchers = aligned_zeros((8,), np.uint32)
        self._marks = aligned_zeros((capacity + 64,))
        self.tiles = aligned_zeros((capacity,), TILE)
        bits = (2 * capacity - 1).bit_length()
        self._index = aligned_zeros((1 << bits,), np.uint32)
        self.state = state = np.zeros((), POOL)
        state["kernel"] = self._kernel.address
        state["cells"], state["other_cells"] = map(address, self._buffers)
        state["awake"], state["marks"] = address(self._awake), address(self._marks)
        state["watchers"] = address(self._watchers)
        state["tiles"], state["used"], state["capacity"] = address(self.tiles), 1, capacity
        state["index"], state["index_bits"] = address(self._index), bits
        self.address = address(state)

    @staticmethod
    def bytes_per_tile(rule: Rule) -> int:
        return 2 * rule.planes * TILE_PLANE_BYTES + TILE_RECORD_BYTES + 24

    @property
    def used(self) -> int:
        return int(self.state["used"])

    def cells(self, age: int = 0) -> Cells:
        """The tiles in use, now or (with `age` 1) a pass ago."""
        return self._buffers[(int(self.state["passes"]) + age) % 2][: self.used]

    def list_changed_tiles(self) -> None:
        """Make the awake list match `seen_by`."""
        changed = np.flatnonzero(self.tiles["seen_by"][: self.used])
        self._awake[: len(changed)], self._marks[...] = changed, 0
        self.state["awake_count"] = len(changed)


def any_cells(cells: NDArray[Any]) -> NDArray[np.bool_]:
    """Which tiles or leaves are not empty."""
    words = cells.reshape(len(cells), -1 if len(cells) else 4).view(np.uint64)
    found: NDArray[np.bool_] = np.bitwise_or.reduce(words, axis=1) != 0
    return found


def tile_rows(cells: Cells) -> NDArray[np.uint32]:
    """[tile, plane, row], with the lowest bit leftmost."""
    return np.take(cells, TILE_WORDS, axis=-1) >> np.uint32(TILE_HALO)


def tiles_from_leaves(
    columns: Places, rows: Places, leaves: Leaves
) -> tuple[Places, Places, Cells]:
    """Places count from 0, in leaves going in and in tiles coming out."""
    xs, ys, which = group_places(columns // 3, rows // 3)
    planes = leaves.shape[1]
    squares = np.zeros((len(xs), planes, 3, LEAF_SIDE, 4), np.uint16)
    squares[which, :, rows % 3, :, columns % 3] = leaves
    lines = squares.view(np.uint64).reshape(len(xs), planes, 2, TILE_SIDE)
    cells = np.zeros((len(xs), 2, 2, planes, 32), np.uint32)
    for east in (0, 1):
        half = (lines >> np.uint64(east * TILE_SIDE)).astype(np.uint32) & (1 << TILE_SIDE) - 1
        cells[:, :, east][..., TILE_WORDS] = (half << TILE_HALO).swapaxes(1, 2)
    return _live_parts(xs, ys, 2, cells.reshape(-1, planes, 32))


def leaves_from_tiles(xs: Places, ys: Places, cells: Cells) -> tuple[Places, Places, Leaves]:
    """The reverse of `tiles_from_leaves`, for one or more tiles at any places."""
    left, top = int(xs.min()) >> 1, int(ys.min()) >> 1
    columns, rows, which = group_places((xs >> 1) - left, (ys >> 1) - top)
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
