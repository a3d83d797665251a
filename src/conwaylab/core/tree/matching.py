"""Finding a small shape in a quadtree, and stamping a shape wherever a quadtree has a cell.

Both are *local maps*: each cell's result depends only on a small square to its right and below. So
the results in a node at least that large depend only on its *window*, which is the node and its
three neighbours to the east, south and south-east. Each distinct window is worked out once, however
often the tree repeats it.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray

from conwaylab.core.bitmap import Rect
from conwaylab.core.tree import algebra, quadtree, queries
from conwaylab.core.tree.quadtree import EMPTY, LEAF_LEVEL, Quadtree
from conwaylab.core.tree.queries import CellColumns
from conwaylab.core.validation.memory import require_memory

_MAX_LISTED_LEVEL = 30  # Up to this level, a cell's x and y fit in one 64-bit key.
_FEW_CELLS = 4096
_BYTES_PER_STAMPED_CELL = 96

# A resulting tree, and how far its corner lies above and to the left of the given tree's corner.
TreeWithMargin = tuple[Quadtree, int]
LocalMap = Callable[[CellColumns], CellColumns]


def find_corners(tree: Quadtree, shape: CellColumns) -> TreeWithMargin:
    """Return a cell at the corner of each copy of the shape that no other live cell touches."""
    x, y, states = shape
    # The template is the shape, moved by (1, 1), inside a border of cells that must be dead.
    x, y = x + 1, y + 1
    cells = set(zip(x.tolist(), y.tolist(), strict=True))
    steps = -1, 0, 1
    touched = {(column + dx, row + dy) for column, row in cells for dx in steps for dy in steps}
    border = [(column, row, 0) for column, row in sorted(touched - cells)]
    template = np.concatenate([np.stack([x, y, states], 1), border])
    reach = int(template[:, :2].max()) + 1
    corners, margin = _map_locally(tree, reach, partial(_match_template, template))
    return corners, margin - 1


def stamp(tree: Quadtree, shape: CellColumns) -> TreeWithMargin:
    """Return a copy of the shape at each cell of the tree, with its corner on that cell."""
    x, y, _ = shape
    extent = int(max(x.max(), y.max()))
    copies, margin = _map_locally(tree, extent + 1, partial(_stamp_cells, shape, extent))
    return copies, margin - extent


def _match_template(template: NDArray[np.int64], cells: CellColumns) -> CellColumns:
    """Return each match's origin. The template has rows of x, y and state, led by a live cell."""
    x, y, states = cells
    first_x, first_y, _ = template[0]
    stride = int(x.max()) + 2 * int(template[:, 0].max()) + 1
    keys = y * stride + x
    key_offsets = (template[:, 1] - first_y) * stride + template[:, 0] - first_x
    candidates = np.arange(len(keys))
    for offset, state in zip(key_offsets.tolist(), template[:, 2].tolist(), strict=True):
        wanted = keys[candidates] + offset
        indexes = np.minimum(keys.searchsorted(wanted), len(keys) - 1)
        found_states = states[indexes] * (keys[indexes] == wanted)
        candidates = candidates[found_states == state]
        if not len(candidates):
            break
    return x[candidates] - first_x, y[candidates] - first_y, np.ones(len(candidates), np.uint8)


def _stamp_cells(shape: CellColumns, extent: int, cells: CellColumns) -> CellColumns:
    """Copy the shape to each cell, moved up and left by `extent`. In an overlap, the first wins."""
    shape_x, shape_y, shape_states = shape
    cell_x, cell_y, _ = cells
    require_memory(_BYTES_PER_STAMPED_CELL * len(cell_x) * len(shape_x), "placing so many copies")
    x = (cell_x[:, None] + shape_x).ravel()
    y = (cell_y[:, None] + shape_y).ravel()
    _, firsts = np.unique(y * (int(x.max()) + 1) + x, return_index=True)
    return x[firsts] - extent, y[firsts] - extent, shape_states[firsts % len(shape_states)]


def _map_locally(tree: Quadtree, reach: int, function: LocalMap) -> TreeWithMargin:
    """Apply a function that gives each cell a state from the `reach` × `reach` square at that cell.

    The function runs on the tree's distinct windows, or on all of its cells if those are fewer.
    """
    if not tree.root:
        return EMPTY, 0
    population = queries.population(tree)
    is_listable = tree.level <= _MAX_LISTED_LEVEL
    if not is_listable or population > _FEW_CELLS:
        level = max((reach - 1).bit_length(), LEAF_LEVEL)
        tree = quadtree.grow_to_level(tree, level)
        # Results may lie before the first cell, so the tree becomes a new root's south-east child.
        new_root = np.array([[0, 0, 0, 0], [0, 0, 0, tree.root]], np.uint32)
        padded = Quadtree(tree.leaves, (*tree.branches, new_root), 1)
        windows, upper_tables = algebra.distinct_windows(padded, 0, 0, padded.level, level)
        row = quadtree.side_by_side(padded, level, windows)
        if not is_listable or queries.population(row) < population:
            return _map_windows(row, level, len(windows), upper_tables, function), 1 << tree.level
    x, y, states = function(queries.cells(tree))
    result = quadtree.from_cells(x + reach, y + reach, states) if len(x) else EMPTY
    return result, reach


def _map_windows(
    row: Quadtree, level: int, count: int, upper_tables: list[quadtree.Nodes], function: LocalMap
) -> Quadtree:
    """Apply the function to a row of `count` windows, and hang the results under `upper_tables`.

    Only the results in each window's north-west node are complete, so the rest are dropped.
    """
    x, y, states = function(queries.cells(row))
    is_complete = ((x >> level) & 1 == 0) & (y >> level == 0) & (x >= 0)
    if not is_complete.any():
        return EMPTY
    results = quadtree.from_cells(x[is_complete], y[is_complete], states[is_complete])
    results = quadtree.grow_to_level(results, level)
    nodes = queries.node_grid(results, level, Rect(0, 0, 2 * count, 1))[0, ::2]
    tables = [*results.branches[: level - LEAF_LEVEL], nodes[upper_tables[0]], *upper_tables[1:]]
    return quadtree.build(results.leaves, tables, 0)
