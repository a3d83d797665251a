"""A square of cells as a tree in which equal parts are stored once.

A leaf is 16×16 cells: uint16 [plane, row], lowest bit leftmost, planes as in `bitmap`. Each level
above is a uint32 table of [node, child], with children in the order NW, NE, SW, SE. Row 0 of every
table is the empty node, and no other node is empty. A tree of level k has side 2**k.

Every function works on one whole level at a time, so its cost follows the number of distinct
nodes and never the number of cells.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conwaylab.core import limits
from conwaylab.core.bitmap import (
    STRIP_LEVEL,
    Bitmap,
    Rect,
    States,
    crop,
    planes_for,
    split_planes,
    strips,
)
from conwaylab.core.errors import DoesNotFit

LEAF_LEVEL = 4
LEAF_SIDE = 16

Leaves = NDArray[np.uint16]
Nodes = NDArray[np.uint32]


@dataclass(frozen=True, eq=False)
class Quadtree:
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


def distinct(rows: NDArray[Any]) -> tuple[NDArray[Any], Nodes]:
    """The different rows, led by a row of zeros, and where each given row went."""
    if len(rows) > limits.TREE_NODES:
        raise DoesNotFit(f"the pattern needs more than {limits.TREE_NODES:,} tree nodes on a level")
    given, rows = rows, np.zeros((len(rows) + 1, *rows.shape[1:]), rows.dtype)
    rows[1:] = given
    words = rows.reshape(len(rows), -1).view(np.uint64)
    # Sorting one hash per row is many times faster than sorting the rows. Zeros hash to zero.
    keys = np.zeros(len(rows), np.uint64)
    for column in words.T:
        keys = (keys ^ column) * np.uint64(0x9E3779B97F4A7C15)
        keys ^= keys >> np.uint64(29)
    # Asking `unique` for the samples too would force a slower, stable sort.
    kinds, places = np.unique(keys, return_inverse=True)
    samples = np.empty(len(kinds), np.intp)
    samples[places] = np.arange(len(rows))
    if len(kinds) < len(rows) and not np.array_equal(words.take(samples[places], 0), words):
        _, samples, places = np.unique(words, axis=0, return_index=True, return_inverse=True)
    return rows.take(samples, 0), places.reshape(-1)[1:].astype(np.uint32)


def build(leaves: Leaves, branches: Sequence[NDArray[Any]], root: int) -> Quadtree:
    """A read-only tree from tables that may hold repeated or empty nodes in any row."""
    if LEAF_LEVEL + len(branches) > limits.TREE_DEPTH:
        raise DoesNotFit(f"the pattern is too large: the limit is 2^{limits.TREE_DEPTH} a side")
    while leaves.shape[1] > 1 and not leaves[:, -1].any():
        leaves = leaves[:, :-1]
    leaves, renamed = distinct(leaves)
    tables = []
    for children in branches:
        table, renamed = distinct(renamed[children])
        tables.append(table)
    for table in (leaves, *tables):
        table.flags.writeable = False
    return Quadtree(leaves, tuple(tables), int(renamed[root])) if renamed[root] else EMPTY


def prune(tree: Quadtree) -> Quadtree:
    """A copy with only the nodes that the root reaches."""
    reached = np.array([tree.root], np.uint32)
    branches = []
    for table in reversed(tree.branches):
        reached, children = np.unique(table[reached], return_inverse=True)
        branches.append(children.reshape(-1, 4))
    return build(tree.leaves[reached], branches[::-1], 0)


def from_bitmap(bitmap: Bitmap) -> Quadtree:
    planes, height, width = bitmap.shape
    if not bitmap.size:
        return EMPTY
    if len(areas := strips(Rect(0, 0, 8 * width, height))) > 1:
        x, y, _, _ = np.array(areas).T >> STRIP_LEVEL
        return _joined(x, y, [from_bitmap(crop(bitmap, area)) for area in areas], STRIP_LEVEL)
    if height % LEAF_SIDE or width % 2:
        bitmap = np.pad(bitmap, ((0, 0), (0, -height % LEAF_SIDE), (0, width % 2)))
    words = np.ascontiguousarray(bitmap).view(np.uint16)
    squares = words.reshape(planes, -1, LEAF_SIDE, words.shape[2]).transpose(1, 3, 0, 2)
    rows, columns = np.nonzero(squares.any(axis=(2, 3)))
    return from_leaves(columns, rows, squares[rows, columns])


def from_cells(x: NDArray[Any], y: NDArray[Any], states: States) -> Quadtree:
    """One or more cells, at places that count from 0."""
    columns, rows, which = group_places(x >> LEAF_LEVEL, y >> LEAF_LEVEL)
    planes = split_planes(states, planes_for(int(states.max())))
    leaves = np.zeros((len(columns), len(planes), LEAF_SIDE), np.uint16)
    row, column = (y % LEAF_SIDE).astype(np.intp), (x % LEAF_SIDE).astype(np.uint16)
    for plane, bits in enumerate(planes):
        np.bitwise_or.at(leaves[:, plane], (which, row), bits << column)
    return from_leaves(columns, rows, leaves)


def from_leaves(columns: NDArray[Any], rows: NDArray[Any], leaves: Leaves) -> Quadtree:
    """A tree with each leaf at its own place, counted in leaves from 0."""
    if not len(leaves):
        return EMPTY
    return build(np.concatenate([np.zeros_like(leaves[:1]), leaves]), _above(columns, rows), 1)


def _joined(
    columns: NDArray[Any], rows: NDArray[Any], trees: list[Quadtree], level: int
) -> Quadtree:
    """A tree with each of these, which are of at most `level`, at its own place."""
    planes, trees = max(tree.planes for tree in trees), [lifted(tree, level) for tree in trees]
    below = [with_planes(tree.leaves, planes) for tree in trees]
    leaves, branches = np.concatenate(below), []
    for tables in zip(*(tree.branches for tree in trees), strict=True):
        firsts = accumulate(map(len, below), initial=0)
        branches.append(np.concatenate([table + np.uint32(next(firsts)) for table in tables]))
        below = list(tables)
    # Any table's first row is empty, and the places take the roots as nodes 1 and up.
    firsts = accumulate(map(len, below), initial=0)
    branches[-1] = branches[-1][[0, *(next(firsts) + tree.root for tree in trees)]]
    return build(leaves, [*branches, *_above(columns, rows)], 1)


def side_by_side(tree: Quadtree, level: int, quads: Nodes) -> Quadtree:
    """A row of squares, each of four of a tree's nodes of this level. The first must be empty."""
    columns = np.arange(1, len(quads))
    tables = *tree.branches[: level - LEAF_LEVEL], quads, *_above(columns, np.zeros_like(columns))
    return Quadtree(tree.leaves, tables, 1)


def lifted(tree: Quadtree, level: int) -> Quadtree:
    """The same cells at the top left of a tree of at least this level."""
    tables, root = list(tree.branches), tree.root
    while LEAF_LEVEL + len(tables) < level:
        tables.append(np.array([[0, 0, 0, 0], [root, 0, 0, 0]], np.uint32))
        root = 1
    return Quadtree(tree.leaves, tuple(tables), root)


def _above(columns: NDArray[Any], rows: NDArray[Any]) -> list[Nodes]:
    """The tables above nodes 1 and up, which lie at these places. The root is node 1."""
    branches = []
    while columns.any() or rows.any():
        quadrants = (2 * (rows & 1) + (columns & 1)).astype(np.intp)
        columns, rows, parents = group_places(columns >> 1, rows >> 1)
        table = np.zeros((len(columns) + 1, 4), np.uint32)
        table[parents + 1, quadrants] = np.arange(1, len(parents) + 1)
        branches.append(table)
    return branches


def group_places(
    columns: NDArray[Any], rows: NDArray[Any]
) -> tuple[NDArray[Any], NDArray[Any], NDArray[np.intp]]:
    """The different places in reading order, and which of them each given place is."""
    span = int(columns.max()) + 1
    if span * (int(rows.max()) + 1) < 1 << 63:
        keys = rows.astype(np.int64) * span + columns.astype(np.int64)
    else:
        keys = rows.astype(object) * span + columns.astype(object)
    keys, which = np.unique(keys, return_inverse=True)
    return keys % span, keys // span, which


def with_planes(leaves: Leaves, planes: int) -> Leaves:
    missing = planes - leaves.shape[1]
    return np.pad(leaves, ((0, 0), (0, missing), (0, 0))) if missing else leaves
