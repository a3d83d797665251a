"""Reading a quadtree: its population, bounds, checksum, cells and pictures."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conwaylab.core import bitmap, limits
from conwaylab.core.bitmap import Bitmap, Rect, States, occupied
from conwaylab.core.errors import LifeError
from conwaylab.core.tree.quadtree import LEAF_LEVEL, LEAF_SIDE, Nodes, Quadtree
from conwaylab.core.validation.memory import require_memory

# These are the a and b of `checksum`. They are odd, so they have inverses modulo 2**64.
CHECKSUM_BASES = 0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4D

# These are the children on each side of a node.
_WEST, _EAST, _NORTH, _SOUTH = [0, 2], [1, 3], [0, 1], [2, 3]

CellColumns = tuple[NDArray[Any], NDArray[Any], States]  # x, y and state


def population(tree: Quadtree) -> int:
    """Count the cells in any state but 0."""
    cells = np.bitwise_count(occupied(tree.leaves, axis=1)).sum(axis=1, dtype=np.int64)
    return _total(tree, cells)


def count_in_states(tree: Quadtree, states: Iterable[int]) -> int:
    """Count the cells that are in one of these states, none of which may be 0."""
    chosen = bitmap.in_states(tree.leaves.transpose(1, 0, 2), states)
    return _total(tree, np.bitwise_count(chosen).sum(axis=1, dtype=np.int64))


def leaf_count(tree: Quadtree) -> int:
    """Count the 16×16 squares that are not empty, including repeats of the same leaf."""
    return _total(tree, np.minimum(np.arange(len(tree.leaves)), 1))


def _total(tree: Quadtree, amounts: NDArray[Any]) -> int:
    """Add up an amount for each distinct leaf, once for every place where the leaf appears."""
    for level, table in enumerate(tree.branches, LEAF_LEVEL + 1):
        if level == 32:  # From this level on, a sum may not fit in 64 bits.
            amounts = amounts.astype(object)
        amounts = amounts[table].sum(axis=1)
    return int(amounts[tree.root])


def highest_state(tree: Quadtree) -> int:
    """Return the highest state that any cell is in, or 0 if the tree is empty."""
    leaves = tree.leaves
    if leaves.shape[1] == 1:
        return 1 if tree.root else 0
    # Planes 1 and up hold the state less one, in binary. Find its maximum from the top bit down.
    maximum = 0
    candidates = np.full_like(leaves[:, 0], 0xFFFF)
    for plane in range(leaves.shape[1] - 1, 0, -1):
        with_bit = candidates & leaves[:, plane]
        if with_bit.any():
            maximum |= 1 << (plane - 1)
            candidates = with_bit
    return maximum + 1


def bounds(tree: Quadtree) -> Rect | None:
    """Return the cells' bounding box, counted from the tree's corner, or None if it is empty."""
    if not tree.root:
        return None
    left, right = _extent(tree, _WEST, _EAST)
    top, bottom = _extent(tree, _NORTH, _SOUTH)
    return Rect(left, top, right - left + 1, bottom - top + 1)


def _extent(tree: Quadtree, low: list[int], high: list[int]) -> tuple[int, int]:
    """Return the first and last live column, or row, by following only the outermost nodes down."""
    ends = []
    for outer, inner in ((low, high), (high, low)):
        nodes = np.array([tree.root])
        position = 0
        for table in reversed(tree.branches):
            children = table[nodes]
            half = outer if children[:, outer].any() else inner
            nodes = _unique_nodes(children[:, half])
            position = 2 * position + (1 if half is high else 0)
        lines = np.bitwise_or.reduce(tree.leaves[nodes], axis=(0, 1))
        if low is _WEST:  # The lines wanted are columns, not rows.
            lines = np.bitwise_or.reduce(lines) >> np.arange(LEAF_SIDE) & 1
        ends.append(position * LEAF_SIDE + int(np.flatnonzero(lines)[0 if outer is low else -1]))
    return ends[0], ends[1]


def _unique_nodes(nodes: Nodes) -> Nodes:
    """Return the distinct nodes. `np.unique` hashes them, which for many nodes is far slower."""
    ordered = np.sort(nodes, axis=None)
    return np.concatenate([ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]]])


def checksum(tree: Quadtree, x: int, y: int) -> int:
    """Return the sum of a**x * b**y over the live cells, with the tree's corner at (x, y).

    The sum is modulo 2**64, and is the same however a tree's nodes divide the cells.
    """
    a, b = CHECKSUM_BASES
    modulus = 1 << 64
    exponents = np.arange(LEAF_SIDE, dtype=np.uint64)
    across, down = np.uint64(a) ** exponents, np.uint64(b) ** exponents
    rows = occupied(tree.leaves, axis=1)
    sums = np.zeros(len(rows), np.uint64)
    for column, weight in enumerate(across):
        sums += (rows >> column & 1) @ down * weight
    east, south = pow(a, LEAF_SIDE, modulus), pow(b, LEAF_SIDE, modulus)
    for table in tree.branches:
        sums = sums[table] @ np.array([1, east, south, east * south % modulus], np.uint64)
        east, south = east * east % modulus, south * south % modulus
    return int(sums[tree.root]) * pow(a, x, modulus) * pow(b, y, modulus) % modulus


def leaf_positions(tree: Quadtree) -> tuple[NDArray[Any], NDArray[Any], Nodes]:
    """Return the column, row and leaf number of every 16×16 square that is not empty.

    There may be vastly more of those than distinct leaves, so check `leaf_count` first.
    """
    nodes = np.array([tree.root] if tree.root else [], np.uint32)
    columns = rows = np.zeros(len(nodes), np.int64 if tree.level < 62 else object)
    for table in reversed(tree.branches):
        children = table[nodes]
        parents, quadrants = np.nonzero(children)
        nodes = children[parents, quadrants]
        columns, rows = 2 * columns[parents] + (quadrants & 1), 2 * rows[parents] + (quadrants >> 1)
    return columns, rows, nodes


def cells(tree: Quadtree) -> CellColumns:
    """Return the live cells in reading order, counted from the tree's corner."""
    if (count := population(tree)) > limits.LISTED_CELLS:
        raise LifeError(
            f"the pattern has {count:,} cells, too many to list: "
            "crop it to a window, or save it as .mc"
        )
    require_memory(64 * count, "listing the pattern's cells")
    columns, rows, leaves = leaf_positions(tree)
    square, row = np.nonzero(occupied(tree.leaves, axis=1)[leaves])
    words = np.ascontiguousarray(tree.leaves[leaves[square], :, row].T)
    states = bitmap.unpack(words[:, :, None].view(np.uint8))
    word, column = np.nonzero(states)
    x = columns[square[word]] * LEAF_SIDE + column
    y = rows[square[word]] * LEAF_SIDE + row[word]
    # Leaves come in Z order, which already runs left to right within any one row.
    order = np.argsort(y, kind="stable")
    return x[order], y[order], states[word, column][order]


def states_at(tree: Quadtree, left: int, top: int, cells: Sequence[tuple[int, int]]) -> list[int]:
    """Return the states of a few cells, with the tree's top left corner at (left, top).

    Nearby cells share most of their path from the root, so each descent starts where its path
    leaves the previous one.
    """
    branches, leaves = tree.branches, tree.leaves
    depth = len(branches)
    has_two_states = leaves.shape[1] == 1
    path = [tree.root] * (depth + 1)  # the node at each level, starting with the leaf
    last_column, last_row = 1 << depth, 0  # This is outside the tree, so it shares no path.
    leaf_at: dict[tuple[int, int], int] = {}
    states = []
    for x, y in cells:
        x, y = x - left, y - top
        column, row = position = x >> LEAF_LEVEL, y >> LEAF_LEVEL
        if (leaf := leaf_at.get(position)) is None:
            if (column | row) >> depth:  # The cell is outside the tree.
                states.append(0)
                continue
            changed_bits = (column ^ last_column) | (row ^ last_row)
            last_column, last_row = column, row
            for n in range(min(changed_bits.bit_length(), depth) - 1, -1, -1):
                path[n] = branches[n].item(path[n + 1], 2 * (row >> n & 1) + (column >> n & 1))
            leaf = leaf_at[position] = path[0]
        if has_two_states:
            states.append(leaves.item(leaf, 0, y & 15) >> (x & 15) & 1)
        else:
            states.append(bitmap.state_of(leaves[leaf, :, y & 15].tolist(), x & 15))
    return states


def node_grid(tree: Quadtree, level: int, view: Rect) -> Nodes:
    """Return the nodes of one level as a [row, column] array. `view` is counted in such nodes."""
    nodes = np.array([[tree.root]], np.uint32)
    area = Rect(0, 0, 1, 1)
    for above in range(tree.level, level, -1):
        wanted = area.overlap(view.zoom_out(above - level))
        if not wanted:
            return np.zeros((view.height, view.width), np.uint32)
        children = tree.branches[above - LEAF_LEVEL - 1][nodes[wanted.slices_in(area)]]
        area = wanted.zoom_in(1)
        # Two children side by side move as one 64-bit word.
        nodes = np.ascontiguousarray(children.view(np.uint64).transpose(0, 2, 1))
        nodes = nodes.view(np.uint32).reshape(area.height, area.width)
    return bitmap.crop_or_pad(nodes, area, view)


def leaf_bitmap(tree: Quadtree, view: Rect) -> Bitmap:
    """Return the cells of a rectangle that is counted in leaves."""
    squares = tree.leaves.take(node_grid(tree, LEAF_LEVEL, view), axis=0)
    words = np.ascontiguousarray(squares.transpose(2, 0, 3, 1))
    return words.reshape(tree.planes, -1, view.width).view(np.uint8)


def raster(tree: Quadtree, view: Rect, zoom: int) -> States:
    """Return pixels of side 2**zoom, counted from the tree's corner. See `Pattern.raster`."""
    if zoom >= LEAF_LEVEL:
        return node_grid(tree, zoom, view).astype(bool).view(np.uint8)
    leaves = view.zoom_out(LEAF_LEVEL - zoom)
    x, y, _, _ = leaves.zoom_in(LEAF_LEVEL)
    return bitmap.raster(leaf_bitmap(tree, leaves), x, y, view, zoom)


def centred_raster(tree: Quadtree, view: Rect, zoom: int) -> States:
    """Return what `raster` does, for a tree that is centred on (0, 0)."""
    return raster(tree, *view_from_corner(tree, view, zoom))


def view_from_corner(tree: Quadtree, view: Rect, zoom: int) -> tuple[Rect, int]:
    """Return a view of a centred tree as counted from the tree's corner, and the zoom to use."""
    zoom = min(zoom, tree.level - 1)  # Any further out, the same four pixels are lit.
    half = 1 << (tree.level - 1 - zoom)
    return view.shift(half, half), zoom
