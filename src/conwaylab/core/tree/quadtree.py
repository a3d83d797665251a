"""A square of cells as a quadtree in which equal parts are stored once, and ways to build one.

A node of level k is a square of side 2**k. The leaves are at level 4, and so are 16×16 cells. They
are one uint16 array of [leaf, plane, row], with the lowest bit leftmost and the bit planes as in
`bitmap`. Each higher level is a uint32 *table* of [node, child]. A node's four children, in the
order NW, NE, SW, SE, are row numbers in the level below. Row 0 of every level is the empty node,
and no other node is empty.

Every function works on one whole level at a time, so its cost follows the number of distinct
nodes and never the number of cells.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conwaylab.core import bitmap, limits
from conwaylab.core.bitmap import STRIP_LEVEL, Bitmap, Rect, States
from conwaylab.core.errors import DoesNotFit

LEAF_LEVEL = 4
LEAF_SIDE = 16

Leaves = NDArray[np.uint16]
Nodes = NDArray[np.uint32]


@dataclass(frozen=True, eq=False)
class Quadtree:
    """A Quadtree holds the leaves, a table for each higher level, and the root's row number."""

    leaves: Leaves
    branches: tuple[Nodes, ...]  # lowest level first
    root: int

    @property
    def level(self) -> int:
        return LEAF_LEVEL + len(self.branches)

    @property
    def planes(self) -> int:
        return int(self.leaves.shape[1])

    @property
    def nbytes(self) -> int:
        return self.leaves.nbytes + sum(table.nbytes for table in self.branches)


EMPTY = Quadtree(np.zeros((1, 1, LEAF_SIDE), np.uint16), (), 0)


def distinct_rows(rows: NDArray[Any]) -> tuple[NDArray[Any], Nodes]:
    """Return the distinct rows, led by a row of zeros, and each given row's index among them."""
    if len(rows) > limits.TREE_NODES:
        raise DoesNotFit(f"the pattern needs more than {limits.TREE_NODES:,} tree nodes on a level")
    given = rows
    rows = np.zeros((len(given) + 1, *given.shape[1:]), given.dtype)
    rows[1:] = given
    words = rows.reshape(len(rows), -1).view(np.uint64)
    # Sorting one hash per row is many times faster than sorting the rows. Zeros hash to zero.
    keys = np.zeros(len(rows), np.uint64)
    for column in words.T:
        keys ^= column
        for _ in range(2):  # After only one round, leaves with two or three cells often collide.
            keys *= np.uint64(0x9E3779B97F4A7C15)
            keys ^= keys >> np.uint64(29)
    # `samples` has a row for each hash. Asking `unique` for it would force a slower, stable sort.
    hashes, inverse = np.unique(keys, return_inverse=True)
    samples = np.empty(len(hashes), np.intp)
    samples[inverse] = np.arange(len(rows))
    if len(hashes) < len(rows) and not np.array_equal(words.take(samples[inverse], 0), words):
        # Two different rows have the same hash, so the rows themselves must be sorted.
        _, samples, inverse = np.unique(words, axis=0, return_index=True, return_inverse=True)
    return rows.take(samples, 0), inverse.reshape(-1)[1:].astype(np.uint32)


def build(leaves: Leaves, branches: Sequence[NDArray[Any]], root: int) -> Quadtree:
    """Return a read-only tree from tables that may hold repeated or empty nodes in any row."""
    if LEAF_LEVEL + len(branches) > limits.TREE_DEPTH:
        raise DoesNotFit(f"the pattern is too large: the limit is 2^{limits.TREE_DEPTH} a side")
    while leaves.shape[1] > 1 and not leaves[:, -1].any():
        leaves = leaves[:, :-1]
    leaves, new_numbers = distinct_rows(leaves)
    tables = []
    for children in branches:
        table, new_numbers = distinct_rows(new_numbers[children])
        tables.append(table)
    for table in (leaves, *tables):
        table.flags.writeable = False
    return Quadtree(leaves, tuple(tables), int(new_numbers[root])) if new_numbers[root] else EMPTY


def prune(tree: Quadtree) -> Quadtree:
    """Return a copy of the tree with only the nodes that the root reaches."""
    reached = np.array([tree.root], np.uint32)
    branches = []
    for table in reversed(tree.branches):
        reached, children = np.unique(table[reached], return_inverse=True)
        branches.append(children.reshape(-1, 4))
    return build(tree.leaves[reached], branches[::-1], 0)


def from_bitmap(cells: Bitmap) -> Quadtree:
    """Return a tree whose top left corner is the bitmap's."""
    planes, height, width = cells.shape
    if not cells.size:
        return EMPTY
    areas = bitmap.split_into_strips(Rect(0, 0, 8 * width, height))
    if len(areas) > 1:
        x, y, _, _ = np.array(areas).T >> STRIP_LEVEL
        return _join_strips(x, y, [from_bitmap(bitmap.crop(cells, area)) for area in areas])
    if height % LEAF_SIDE or width % 2:
        cells = np.pad(cells, ((0, 0), (0, -height % LEAF_SIDE), (0, width % 2)))
    words = np.ascontiguousarray(cells).view(np.uint16)
    squares = words.reshape(planes, -1, LEAF_SIDE, words.shape[2]).transpose(1, 3, 0, 2)
    rows, columns = np.nonzero(squares.any(axis=(2, 3)))
    return from_leaves(columns, rows, squares[rows, columns])


def from_cells(x: NDArray[Any], y: NDArray[Any], states: States) -> Quadtree:
    """Return a tree of one or more cells, whose coordinates must not be negative."""
    columns, rows, leaf_numbers = group_positions(x >> LEAF_LEVEL, y >> LEAF_LEVEL)
    planes = bitmap.split_planes(states, bitmap.planes_for(int(states.max())))
    leaves = np.zeros((len(columns), len(planes), LEAF_SIDE), np.uint16)
    row, column = (y % LEAF_SIDE).astype(np.intp), (x % LEAF_SIDE).astype(np.uint16)
    for plane, bits in enumerate(planes):
        np.bitwise_or.at(leaves[:, plane], (leaf_numbers, row), bits << column)
    return from_leaves(columns, rows, leaves)


def from_leaves(columns: NDArray[Any], rows: NDArray[Any], leaves: Leaves) -> Quadtree:
    """Return a tree with each leaf at its own column and row, which count leaves from 0."""
    if not len(leaves):
        return EMPTY
    leaves = np.concatenate([np.zeros_like(leaves[:1]), leaves])
    return build(leaves, _parent_tables(columns, rows), 1)


def _join_strips(columns: NDArray[Any], rows: NDArray[Any], trees: list[Quadtree]) -> Quadtree:
    """Join the trees of a bitmap's strips. Their columns and rows count nodes of STRIP_LEVEL."""
    planes = max(tree.planes for tree in trees)
    trees = [grow_to_level(tree, STRIP_LEVEL) for tree in trees]
    below = [pad_planes(tree.leaves, planes) for tree in trees]
    leaves = np.concatenate(below)
    branches = []
    for tables in zip(*(tree.branches for tree in trees), strict=True):
        offsets = accumulate(map(len, below), initial=0)
        branches.append(np.concatenate([table + np.uint32(next(offsets)) for table in tables]))
        below = list(tables)
    # The top table keeps only the empty node and then the roots, as `_parent_tables` expects.
    offsets = accumulate(map(len, below), initial=0)
    branches[-1] = branches[-1][[0, *(next(offsets) + tree.root for tree in trees)]]
    return build(leaves, [*branches, *_parent_tables(columns, rows)], 1)


def side_by_side(tree: Quadtree, level: int, quads: Nodes) -> Quadtree:
    """Return a tree that is a row of squares, each made of four of a tree's nodes of this level.

    `quads` lists the nodes of each square. The first square must be empty.
    """
    columns = np.arange(1, len(quads))
    upper_tables = _parent_tables(columns, np.zeros_like(columns))
    return Quadtree(tree.leaves, (*tree.branches[: level - LEAF_LEVEL], quads, *upper_tables), 1)


def grow_to_level(tree: Quadtree, level: int) -> Quadtree:
    """Return the same cells at the top left of a tree of at least this level."""
    tables = list(tree.branches)
    root = tree.root
    while LEAF_LEVEL + len(tables) < level:
        tables.append(np.array([[0, 0, 0, 0], [root, 0, 0, 0]], np.uint32))
        root = 1
    return Quadtree(tree.leaves, tuple(tables), root)


def _parent_tables(columns: NDArray[Any], rows: NDArray[Any]) -> list[Nodes]:
    """Return the tables above nodes 1, 2, ..., which lie at these positions. The root is node 1."""
    branches = []
    while columns.any() or rows.any():
        quadrants = (2 * (rows & 1) + (columns & 1)).astype(np.intp)
        columns, rows, parents = group_positions(columns >> 1, rows >> 1)
        table = np.zeros((len(columns) + 1, 4), np.uint32)
        table[parents + 1, quadrants] = np.arange(1, len(parents) + 1)
        branches.append(table)
    return branches


def group_positions(
    columns: NDArray[Any], rows: NDArray[Any]
) -> tuple[NDArray[Any], NDArray[Any], NDArray[np.intp]]:
    """Return the distinct positions in reading order, and each given one's index among them."""
    span = int(columns.max()) + 1
    dtype = np.int64 if span * (int(rows.max()) + 1) < 1 << 63 else object
    keys = rows.astype(dtype) * span + columns.astype(dtype)
    keys, inverse = np.unique(keys, return_inverse=True)
    return keys % span, keys // span, inverse


def pad_planes(leaves: Leaves, planes: int) -> Leaves:
    """Return the leaves with empty planes added, so that they have this many."""
    missing = planes - leaves.shape[1]
    return np.pad(leaves, ((0, 0), (0, missing), (0, 0))) if missing else leaves
