"""Converting a Pattern to and from the forms that engines and file formats use.

Those forms are trees, bitmaps, sorted cells and arrays of coordinates. No argument is checked, and
the patterns that are made here have no rule tag.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from conwaylab.core import bitmap
from conwaylab.core.bitmap import Bitmap, Rect, States
from conwaylab.core.pattern import Pattern, from_storage, storage_of
from conwaylab.core.storage import backends, operations
from conwaylab.core.storage.backends import TreeStorage
from conwaylab.core.storage.bitmap_storage import store_bitmap
from conwaylab.core.storage.cell_list import SortedCells
from conwaylab.core.tree import algebra, queries
from conwaylab.core.tree.quadtree import LEAF_LEVEL, Quadtree


def from_tree(tree: Quadtree, x: int = 0, y: int = 0) -> Pattern:
    """Return the cells of a tree whose top left corner is at (x, y)."""
    return from_storage(TreeStorage(tree, x, y))


def from_bitmap(cells: Bitmap, x: int = 0, y: int = 0, cell_count: int | None = None) -> Pattern:
    """Return the cells of a bitmap whose top left corner is at (x, y).

    `cell_count` saves counting the cells that are not in state 0, if their number is known.
    """
    return from_storage(store_bitmap(cells, x, y, cell_count))


def from_sorted_cells(cells: SortedCells | None, x: int = 0, y: int = 0) -> Pattern:
    """Return a pattern of sorted cells, whose bounds count from (x, y)."""
    return from_storage(backends.store_sorted_cells(cells, x, y))


def from_positions(positions: list[tuple[int, int]], state: int = 1) -> Pattern:
    """Return one or more cells of one state. A position may repeat."""
    return from_storage(backends.store_positions(positions, state))


def from_cells(x: NDArray[Any], y: NDArray[Any], states: States | None = None) -> Pattern:
    """Return cells from arrays of int64 or of Python ints. A cell may repeat, in the same state."""
    if states is None:
        states = np.ones(len(x), np.uint8)
    return from_storage(backends.store_cells(x, y, states))


def rectangle(area: Rect) -> Pattern:
    """Return a pattern in which every cell of the area is in state 1."""
    return from_tree(algebra.rectangle(area.width, area.height), area.x, area.y)


def sorted_cells_of(pattern: Pattern) -> SortedCells | None:
    """Return the cells in their sorted form, or None if the pattern is large or empty."""
    return storage_of(pattern).sorted_cells


def tree_of(pattern: Pattern) -> tuple[Quadtree, int, int]:
    """Return a pattern's tree, and the x and y of the tree's top left corner."""
    host = storage_of(pattern).on_host
    return host.tree, host.x, host.y


def centred_tree(pattern: Pattern) -> Quadtree:
    """Return the smallest tree of level 5 or more that is centred on (0, 0) and holds the cells."""
    return storage_of(pattern).on_host.centred_tree


def square_tree_of(pattern: Pattern, x: int, y: int, level: int) -> Quadtree:
    """Return the square of side 2**level whose top left corner is at (x, y)."""
    return storage_of(pattern).on_host.square_tree(x, y, level)


def to_bitmap(pattern: Pattern, area: Rect, planes: int) -> Bitmap:
    """Return the cells of an area. Rows are whole bytes, so they may run a little past its end."""
    tree, left, top = tree_of(pattern)
    parts = []
    for strip in bitmap.split_into_strips(area.shift(-left, -top)):
        leaves = strip.zoom_out(LEAF_LEVEL)
        x, y, _, _ = leaves.zoom_in(LEAF_LEVEL)
        part = bitmap.crop(queries.leaf_bitmap(tree, leaves), strip.shift(-x, -y))
        is_whole = strip[2:] == area[2:]
        parts.append(part if is_whole else part.copy())  # A view would keep its padding alive.
    long_axis = 2 if area.width > area.height else 1
    cells = np.concatenate(parts, long_axis) if len(parts) > 1 else parts[0]
    missing = planes - len(cells)
    return np.pad(cells, ((0, missing), (0, 0), (0, 0))) if missing else cells


def relative_cell_arrays(pattern: Pattern) -> queries.CellColumns:
    """Return each cell's x, y and state in reading order, counted from the corner of the bounds."""
    return operations.cell_arrays(storage_of(pattern))


def cell_columns(pattern: Pattern) -> queries.CellColumns:
    """Return each cell's x, y and state in reading order.

    The coordinates are int64, unless they are near its limits.
    """
    left, top, width, height = pattern.bounds or (0, 0, 0, 0)
    small = storage_of(pattern).sorted_cells
    x, y, states = (small.x, small.y, small.states) if small else relative_cell_arrays(pattern)
    dtype = np.int64 if abs(left) + abs(top) + width + height < 1 << 60 else object
    return x.astype(dtype) + left, y.astype(dtype) + top, states


def cell_coordinates(pattern: Pattern) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return the x and the y of `cell_columns`."""
    return cell_columns(pattern)[:2]
