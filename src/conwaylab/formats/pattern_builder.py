"""Gathering blocks and runs of cells into a pattern, without a step for each cell."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from conwaylab.core import bitmap, limits
from conwaylab.core.bitmap import States
from conwaylab.core.errors import LifeError
from conwaylab.core.operations.conversions import from_tree
from conwaylab.core.pattern import Pattern
from conwaylab.core.tree import quadtree
from conwaylab.core.tree.quadtree import LEAF_LEVEL, LEAF_SIDE, Leaves, Quadtree
from conwaylab.core.validation.memory import require_memory

Numbers = NDArray[np.int64]
Placed = tuple[Numbers, Numbers, Leaves]  # columns, rows and the leaves there

_WORDS_PER_RUN = 8


class PatternBuilder:
    """Leaves that may share places, kept by stretch: at stretch k, a leaf stands for 2**k copies
    of itself side by side. A run of a billion cells is a few dozen stretched leaves.
    """

    def __init__(self) -> None:
        self._stretches: dict[int, list[Placed]] = {}
        self._nodes = 0
        self._bytes = 0
        self._bytes_checked = 0

    def add_block(self, x: int, y: int, states: States) -> None:
        """Add a [row, column] array whose corner is at (x, y)."""
        left, top = x % LEAF_SIDE, y % LEAF_SIDE
        cells = bitmap.pack(np.pad(states, ((0, 0), (left, 0))) if left else states)
        planes, height, width = cells.shape
        cells = np.pad(cells, ((0, 0), (top, -(top + height) % LEAF_SIDE), (0, width % 2)))
        words = cells.view(np.uint16).reshape(planes, -1, LEAF_SIDE, (width + 1) // 2)
        rows, columns = np.nonzero(np.bitwise_or.reduce(words, axis=(0, 2)))
        leaves = words.transpose(1, 3, 0, 2)[rows, columns]
        self._keep(0, (columns + (x >> LEAF_LEVEL), rows + (y >> LEAF_LEVEL), leaves))

    def add_runs(self, x: Numbers, y: Numbers, lengths: Numbers, states: States) -> None:
        """Add horizontal runs of live cells."""
        if not len(x):
            return
        ends = x + lengths
        first, last = x >> LEAF_LEVEL, ends - 1 >> LEAF_LEVEL
        head, tail = 0xFFFF << x % LEAF_SIDE & 0xFFFF, 0xFFFF >> -ends % LEAF_SIDE
        wide = np.flatnonzero(last > first)
        self._add_words(0, first, y, np.where(last > first, head, head & tail), states)
        y, states, low, high = y[wide], states[wide], first[wide] + 1, last[wide]
        self._add_words(0, high, y, tail[wide], states)
        if (high - low).sum() <= _WORDS_PER_RUN * len(x) + 4096:
            run = np.repeat(np.arange(len(low)), high - low)
            columns = np.arange(len(run)) + (high - np.cumsum(high - low))[run]
            self._add_words(0, columns, y[run], 0xFFFF, states[run])
            return
        stretch = 0
        while (is_left := low < high).any():
            for odd, columns in ((low & 1, low), (high & 1, high - 1)):
                run = np.flatnonzero(odd & is_left)
                self._add_words(stretch, columns[run], y[run], 0xFFFF, states[run])
            low, high, stretch = low + 1 >> 1, high >> 1, stretch + 1

    def _add_words(
        self, stretch: int, columns: Numbers, y: Numbers, words: Any, states: States
    ) -> None:
        if not len(y):
            return
        columns, rows, which = quadtree.group_positions(columns, y >> LEAF_LEVEL)
        planes = bitmap.split_planes(states, bitmap.planes_for(int(states.max())))
        leaves = np.zeros((len(rows), len(planes), LEAF_SIDE), np.uint16)
        for plane, bits in enumerate(planes):
            places = (which * len(planes) + plane) * LEAF_SIDE + y % LEAF_SIDE
            np.bitwise_or.at(leaves.reshape(-1), places, bits * np.asarray(words, np.uint16))
        self._keep(stretch, (columns.astype(np.int64), rows.astype(np.int64), leaves))

    def _keep(self, stretch: int, placed: Placed) -> None:
        columns, rows, leaves = placed
        if not len(leaves):
            return
        self._stretches.setdefault(stretch, []).append(placed)
        # A lone leaf needs a node on every level above it.
        depth = stretch + (int(columns.max()) * int(rows.max() + 1) // len(leaves)).bit_length()
        self._nodes += len(leaves)
        self._bytes += 5 * leaves.nbytes + (100 + 16 * depth) * len(leaves)
        if self._nodes > limits.TREE_NODES:
            raise LifeError(f"the pattern needs more than {limits.TREE_NODES:,} tree nodes")
        if self._bytes > 1.25 * self._bytes_checked:
            self._bytes_checked = self._bytes
            require_memory(self._bytes, "reading the pattern")

    def pattern(self) -> Pattern:
        layers = [
            from_tree(_stretched_tree(*_merged(parts), stretch))
            for stretch, parts in self._stretches.items()
        ]
        # Joining in pairs keeps each layer out of all but a few unions.
        while len(layers) > 1:
            layers = [*layers[2:], layers[0] | layers[1]]
        return layers[0] if layers else Pattern()


def _merged(parts: list[Placed]) -> Placed:
    """One leaf for each place. No place occurs twice within one part."""
    columns, rows, which = quadtree.group_positions(
        np.concatenate([part[0] for part in parts]), np.concatenate([part[1] for part in parts])
    )
    merged = np.zeros((len(rows), max(part[2].shape[1] for part in parts), LEAF_SIDE), np.uint16)
    start = 0
    for _, _, leaves in parts:
        merged[which[start : start + len(leaves)], : leaves.shape[1]] |= leaves
        start += len(leaves)
    parts.clear()
    return columns, rows, merged


def _stretched_tree(columns: Numbers, rows: Numbers, leaves: Leaves, stretch: int) -> Quadtree:
    """Like `quadtree.from_leaves`, but the lowest branches hold each child on both sides."""
    branches: list[quadtree.Nodes] = []
    while len(branches) < stretch or columns.any() or rows.any():
        is_doubled = len(branches) < stretch
        south = 2 * (rows & 1).astype(np.intp)
        sides = (0, 1) if is_doubled else ((columns & 1).astype(np.intp),)
        above = columns if is_doubled else columns >> 1
        columns, rows, parents = quadtree.group_positions(above, rows >> 1)
        table = np.zeros((len(columns) + 1, 4), np.uint32)
        for east in sides:
            table[parents + 1, south + east] = np.arange(1, len(parents) + 1)
        branches.append(table)
    return quadtree.build(np.concatenate([np.zeros_like(leaves[:1]), leaves]), branches, 1)
