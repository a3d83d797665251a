"""A small pattern as a list of its cells.

A quadtree pays a few array operations for each of its levels, however little it holds. A list pays
a few in all, so a Pattern uses one when it can.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conwaylab.core import bitmap
from conwaylab.core.bitmap import Rect, States
from conwaylab.core.caching import cached_property
from conwaylab.core.tree import quadtree
from conwaylab.core.tree.quadtree import LEAF_LEVEL, LEAF_SIDE, Quadtree
from conwaylab.core.tree.queries import CHECKSUM_BASES

MOST_CELLS = 4096
LONGEST_SIDE = 1 << 30
_MOST_LEAVES = 64
_DEEPEST_TREE = 160

Numbers = NDArray[np.int64]


class Listing:
    """One or more cells in reading order. Each has a key, `y << 32 | x`, which counts from the
    corner of `bounds`.
    """

    def __init__(self, keys: Numbers, states: States, bounds: Rect) -> None:
        self.keys, self.states, self.bounds = keys, states, bounds

    @property
    def x(self) -> Numbers:
        return self.keys & 0xFFFFFFFF

    @property
    def y(self) -> Numbers:
        return self.keys >> 32

    @property
    def nbytes(self) -> int:
        return self.keys.nbytes + self.states.nbytes

    @cached_property
    def tree(self) -> Quadtree:
        """Its corner is that of the bounds."""
        return quadtree.from_cells(self.x, self.y, self.states)

    @cached_property
    def highest_state(self) -> int:
        return max(self.states.tobytes())

    def places(self, x: int, y: int) -> list[tuple[int, int]]:
        """The cells' positions, with the corner of the bounds at (x, y)."""
        return [(x + (key & 0xFFFFFFFF), y + (key >> 32)) for key in self.keys.tolist()]

    def state_at(self, x: int, y: int) -> int:
        if not (0 <= x < self.bounds.width and 0 <= y < self.bounds.height):
            return 0
        index = self.keys.searchsorted(key := y << 32 | x)
        is_there = index < len(self.keys) and self.keys.item(index) == key
        return self.states.item(index) if is_there else 0

    def inside(self, area: Rect) -> NDArray[np.bool_]:
        x, y = self.x - area.x, self.y - area.y
        return (x.view(np.uint64) < area.width) & (y.view(np.uint64) < area.height)

    def turned(self, transpose: bool, flip_x: bool, flip_y: bool) -> Listing:
        x, y, (_, _, width, height) = self.x, self.y, self.bounds
        if transpose:
            x, y, width, height = y, x, height, width
        keys = (height - 1 - y if flip_y else y) << 32 | (width - 1 - x if flip_x else x)
        order = keys.argsort()
        return Listing(keys[order], self.states[order], Rect(0, 0, width, height))

    def checksum(self, x: int, y: int) -> int:
        """As that of a tree, with the corner of the bounds at (x, y)."""
        (a, b), modulus = CHECKSUM_BASES, 1 << 64
        across = np.uint64(a) ** self.x.view(np.uint64)
        down = np.uint64(b) ** self.y.view(np.uint64)
        return int(across @ down) * pow(a, x, modulus) * pow(b, y, modulus) % modulus


def from_keys(keys: Numbers, states: States, x: int = 0, y: int = 0) -> Listing | None:
    """The keys are in order, and count from any (x, y) above and left of the cells."""
    if not len(keys):
        return None
    columns = keys & 0xFFFFFFFF
    left, right = columns.item(columns.argmin()), columns.item(columns.argmax())
    top, bottom = keys.item(0) >> 32, keys.item(-1) >> 32
    bounds = Rect(x + left, y + top, right - left + 1, bottom - top + 1)
    return Listing(keys - (top << 32 | left) if left or top else keys, states, bounds)


def from_array(states: States) -> Listing | None:
    """Of [row, column]."""
    places = states.ravel().astype(bool).nonzero()[0]
    width = states.shape[1]
    return from_keys(places + places // width * ((1 << 32) - width), states.take(places))


def from_tree(tree: Quadtree) -> Listing | None:
    """None if the tree is empty, or has too much in it."""
    if not tree.root or len(tree.leaves) > 4 * _MOST_LEAVES or tree.level > _DEEPEST_TREE:
        return None
    placed = [(tree.root, 0, 0)]
    for table in reversed(tree.branches):
        placed = [
            (child, 2 * x + (quadrant & 1), 2 * y + (quadrant >> 1))
            for node, x, y in placed
            for quadrant, child in enumerate(table[node].tolist())
            if child
        ]
        if len(placed) > _MOST_LEAVES:
            return None
    leaves, columns, rows = zip(*placed, strict=True)
    left, top = min(columns), min(rows)
    if max(max(columns) - left, max(rows) - top) + 1 > LONGEST_SIDE >> LEAF_LEVEL:
        return None
    planes = np.ascontiguousarray(tree.leaves.take(leaves, 0).transpose(1, 0, 2))
    states = bitmap.unpack(planes.view(np.uint8)).ravel()
    if len(places := states.astype(bool).nonzero()[0]) > MOST_CELLS:
        return None
    corners = np.array([(y - top << 32 | x - left) << LEAF_LEVEL for _, x, y in placed])
    keys = corners[places >> 2 * LEAF_LEVEL] + _KEYS_IN_A_LEAF[places & LEAF_SIDE**2 - 1]
    order = keys.argsort()
    return from_keys(keys[order], states[places[order]], left << LEAF_LEVEL, top << LEAF_LEVEL)


_KEYS_IN_A_LEAF = (np.arange(LEAF_SIDE)[:, None] << 32 | np.arange(LEAF_SIDE)).ravel()


def combine(
    left: Listing, right: Listing, dx: int, dy: int, merge: Callable[[Any, Any], States]
) -> Listing | None:
    """`right`'s corner is at (dx, dy) from `left`'s, which the result's bounds count from."""
    x, y = min(dx, 0), min(dy, 0)
    keys = np.concatenate([left.keys + (-y << 32 | -x), right.keys + (dy - y << 32 | dx - x)])
    order = keys.argsort(kind="stable")
    keys, states = keys[order], np.concatenate([left.states, right.states])[order]
    theirs = states * (order >= len(left.keys))
    ours = states - theirs
    # Where both have a cell, the right one's follows the left one's, and is moved onto it.
    if len(shared := (keys[1:] == keys[:-1]).nonzero()[0]):
        theirs[shared] = theirs[following := shared + 1]
        theirs[following] = 0
    kept = (states := merge(ours, theirs)).astype(bool)
    return from_keys(keys[kept], states[kept], x, y)
