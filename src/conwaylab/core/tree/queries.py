"""What a quadtree holds: population, bounds, leaves and pictures."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conwaylab.core import bitmap, limits
from conwaylab.core.bitmap import Bitmap, Rect, States, occupied
from conwaylab.core.errors import LifeError
from conwaylab.core.memory import require_memory
from conwaylab.core.tree.quadtree import LEAF_LEVEL, LEAF_SIDE, Nodes, Quadtree

CHECKSUM_BASES = 0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4D

CellList = tuple[NDArray[Any], NDArray[Any], States]  # x, y and state


def population(tree: Quadtree) -> int:
    cells = np.bitwise_count(occupied(tree.leaves, axis=1)).sum(axis=1, dtype=np.int64)
    return _total(tree, cells)


def count_in_states(tree: Quadtree, states: Iterable[int]) -> int:
    """How many cells are in one of these states, none of which may be 0."""
    planes = tree.leaves.transpose(1, 0, 2)
    chosen = np.zeros_like(planes[0])
    for bits in map(bitmap.plane_bits, states):
        if not bits >> len(planes):
            matches = [plane if bits >> n & 1 else ~plane for n, plane in enumerate(planes)]
            chosen |= np.bitwise_and.reduce(matches)
    return _total(tree, np.bitwise_count(chosen).sum(axis=1, dtype=np.int64))


def leaf_count(tree: Quadtree) -> int:
    """How many 16×16 squares hold any life."""
    return _total(tree, np.minimum(np.arange(len(tree.leaves)), 1))


def _total(tree: Quadtree, amounts: NDArray[Any]) -> int:
    for level, table in enumerate(tree.branches, LEAF_LEVEL + 1):
        if level == 32:  # from here a sum may pass 64 bits
            amounts = amounts.astype(object)
        amounts = amounts[table].sum(axis=1)
    return int(amounts[tree.root])


def highest_state(tree: Quadtree) -> int:
    leaves = tree.leaves
    if leaves.shape[1] == 1:
        return int(bool(tree.root))
    less_one, highest = 0, np.full_like(leaves[:, 0], 0xFFFF)
    for plane in range(leaves.shape[1] - 1, 0, -1):
        if (higher := highest & leaves[:, plane]).any():
            less_one, highest = less_one | 1 << plane - 1, higher
    return less_one + 1


def bounds(tree: Quadtree) -> Rect | None:
    if not tree.root:
        return None
    left, right = _extent(tree, [0, 2], [1, 3])
    top, bottom = _extent(tree, [0, 1], [2, 3])
    return Rect(left, top, right - left + 1, bottom - top + 1)


def _extent(tree: Quadtree, low: list[int], high: list[int]) -> tuple[int, int]:
    """The first and last live line along one axis, following only the outermost nodes down."""
    ends = []
    for outer, inner in ((low, high), (high, low)):
        nodes, place = np.array([tree.root]), 0
        for table in reversed(tree.branches):
            children = table[nodes]
            half = outer if children[:, outer].any() else inner
            nodes, place = _different(children[:, half]), 2 * place + (half is high)
        rows = np.bitwise_or.reduce(tree.leaves[nodes], axis=(0, 1))
        if low == [0, 2]:
            rows = np.bitwise_or.reduce(rows) >> np.arange(LEAF_SIDE) & 1
        ends.append(place * LEAF_SIDE + int(np.flatnonzero(rows)[0 if outer is low else -1]))
    return ends[0], ends[1]


def _different(nodes: Nodes) -> Nodes:
    """`np.unique` hashes, which for many nodes is far slower than this."""
    ordered = np.sort(nodes, axis=None)
    return np.concatenate([ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]]])


def checksum(tree: Quadtree, x: int, y: int) -> int:
    """The sum of a**x * b**y over the live cells: the same however a tree frames them."""
    (a, b), modulus = CHECKSUM_BASES, 1 << 64
    across, down = (
        np.array([pow(base, n, modulus) for n in range(LEAF_SIDE)], np.uint64) for base in (a, b)
    )
    rows = occupied(tree.leaves, axis=1)
    sums = np.zeros(len(rows), np.uint64)
    for column, weight in enumerate(across):
        sums += (rows >> column & 1) @ down * weight
    east, south = pow(a, LEAF_SIDE, modulus), pow(b, LEAF_SIDE, modulus)
    for table in tree.branches:
        sums = sums[table] @ np.array([1, east, south, east * south % modulus], np.uint64)
        east, south = east * east % modulus, south * south % modulus
    return int(sums[tree.root]) * pow(a, x, modulus) * pow(b, y, modulus) % modulus


def placed_leaves(tree: Quadtree) -> tuple[NDArray[Any], NDArray[Any], Nodes]:
    """Column, row and number of every live leaf. Check `leaf_count` first."""
    nodes = np.array([tree.root] if tree.root else [], np.uint32)
    columns = rows = np.zeros(len(nodes), np.int64 if tree.level < 62 else object)
    for table in reversed(tree.branches):
        children = table[nodes]
        parents, quadrants = np.nonzero(children)
        nodes = children[parents, quadrants]
        columns, rows = 2 * columns[parents] + (quadrants & 1), 2 * rows[parents] + (quadrants >> 1)
    return columns, rows, nodes


def cells(tree: Quadtree) -> CellList:
    """The live cells in reading order, counted from the tree's corner."""
    if (count := population(tree)) > limits.LISTED_CELLS:
        raise LifeError(
            f"the pattern has {count:,} cells, too many to list: "
            "crop it to a window, or save it as .mc"
        )
    require_memory(64 * count, "listing the pattern's cells")
    columns, rows, leaves = placed_leaves(tree)
    which, row = np.nonzero(occupied(tree.leaves, axis=1)[leaves])
    words = np.ascontiguousarray(tree.leaves[leaves[which], :, row].T)
    states = bitmap.unpack(words[:, :, None].view(np.uint8))
    word, column = np.nonzero(states)
    x = columns[which[word]] * LEAF_SIDE + column
    y = rows[which[word]] * LEAF_SIDE + row[word]
    # Leaves come in Z order, which already runs left to right within any one row.
    order = np.argsort(y, kind="stable")
    return x[order], y[order], states[word, column][order]


def states_at(tree: Quadtree, left: int, top: int, cells: Sequence[tuple[int, int]]) -> list[int]:
    """For a few cells, with the tree's corner at (left, top). Neighbours share most of the way."""
    branches, leaves, depth = tree.branches, tree.leaves, len(tree.branches)
    path, last_column, last_row = [tree.root] * (depth + 1), 1 << depth, 0  # the leaf comes first
    is_plain, states = leaves.shape[1] == 1, []
    found: dict[tuple[int, int], int] = {}
    for x, y in cells:
        x, y = x - left, y - top
        column, row = place = x >> LEAF_LEVEL, y >> LEAF_LEVEL
        if (leaf := found.get(place)) is None:
            if (column | row) >> depth:
                states.append(0)
                continue
            differ, last_column, last_row = column ^ last_column | row ^ last_row, column, row
            for n in range(min(differ.bit_length(), depth) - 1, -1, -1):
                path[n] = branches[n].item(path[n + 1], 2 * (row >> n & 1) + (column >> n & 1))
            leaf = found[place] = path[0]
        if is_plain:
            states.append(leaves.item(leaf, 0, y & 15) >> (x & 15) & 1)
        else:
            states.append(bitmap.state_of(leaves[leaf, :, y & 15].tolist(), x & 15))
    return states


def node_grid(tree: Quadtree, level: int, view: Rect) -> Nodes:
    """The nodes of one level as a picture. `view` is counted in such nodes."""
    nodes, area = np.array([[tree.root]], np.uint32), Rect(0, 0, 1, 1)
    for above in range(tree.level, level, -1):
        wanted = area.overlap(view.coarse(above - level))
        if not wanted:
            return np.zeros((view.height, view.width), np.uint32)
        children = tree.branches[above - LEAF_LEVEL - 1][nodes[wanted.within(area)]]
        area = wanted.fine(1)
        # Two children side by side move as one 64-bit word.
        nodes = np.ascontiguousarray(children.view(np.uint64).transpose(0, 2, 1))
        nodes = nodes.view(np.uint32).reshape(area.height, area.width)
    return bitmap.fit_into(nodes, area, view)


def leaf_bitmap(tree: Quadtree, view: Rect) -> Bitmap:
    """The cells of a rectangle that is counted in leaves."""
    squares = tree.leaves.take(node_grid(tree, LEAF_LEVEL, view), axis=0)
    words = np.ascontiguousarray(squares.transpose(2, 0, 3, 1))
    return words.reshape(tree.planes, -1, view.width).view(np.uint8)


def raster(tree: Quadtree, view: Rect, zoom: int) -> States:
    """Pixels of side 2**zoom, counted from the tree's corner. See Pattern.raster."""
    if zoom >= LEAF_LEVEL:
        return node_grid(tree, zoom, view).astype(bool).view(np.uint8)
    leaves = view.coarse(LEAF_LEVEL - zoom)
    x, y, _, _ = leaves.fine(LEAF_LEVEL)
    return bitmap.raster(leaf_bitmap(tree, leaves), x, y, view, zoom)


def centred_raster(tree: Quadtree, view: Rect, zoom: int) -> States:
    """The same for a tree that is centred on (0, 0)."""
    zoom = min(zoom, tree.level - 1)  # any further out, the same four pixels are lit
    half = 1 << (tree.level - 1 - zoom)
    return raster(tree, view.shift(half, half), zoom)
