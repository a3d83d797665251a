"""Builds a Pattern from blocks and runs of cells, with array operations and no step for each cell.

Cells are gathered into the quadtree's 16×16 leaves, in which each row of each bit plane is one
16-bit word. A leaf's position is a column and a row, counted in leaves.

A very long run would fill too many leaves, so each leaf has a *stretch*. A leaf of stretch k stands
for 2**k copies of itself side by side, and its column is counted in units of that width. A run of a
billion cells then needs only a few dozen leaves. The leaves of each stretch make one tree, and the
pattern is the union of those trees.
"""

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

Array = NDArray[Any]
Integers = NDArray[np.int64]
# A batch has the columns and rows of some leaves, and those leaves. No position occurs twice.
LeafBatch = tuple[Integers, Integers, Leaves]

_FULL_WORD = 0xFFFF
_MAX_PLAIN_WORDS_PER_RUN = 8  # Runs that are longer than this on average get stretched leaves.


class PatternBuilder:
    """A PatternBuilder collects cells at non-negative coordinates, and then makes one Pattern."""

    def __init__(self) -> None:
        self._batches_by_stretch: dict[int, list[LeafBatch]] = {}
        self._leaf_count = 0
        self._estimated_bytes = 0
        self._bytes_checked = 0

    def add_block(self, x: int, y: int, states: States) -> None:
        """Add a [row, column] array of states whose top left corner is at (x, y)."""
        left, top = x % LEAF_SIDE, y % LEAF_SIDE
        cells = bitmap.pack(np.pad(states, ((0, 0), (left, 0))) if left else states)
        planes, height, width = cells.shape
        cells = np.pad(cells, ((0, 0), (top, -(top + height) % LEAF_SIDE), (0, width % 2)))
        words = cells.view(np.uint16).reshape(planes, -1, LEAF_SIDE, (width + 1) // 2)
        rows, columns = np.nonzero(np.bitwise_or.reduce(words, axis=(0, 2)))
        leaves = words.transpose(1, 3, 0, 2)[rows, columns]
        self._add_batch(0, columns + (x >> LEAF_LEVEL), rows + (y >> LEAF_LEVEL), leaves)

    def add_runs(self, x: Integers, y: Integers, lengths: Integers, states: States) -> None:
        """Add horizontal runs of live cells. Each has its left end at (x, y) and a single state."""
        if not len(x):
            return
        ends = x + lengths
        # A run has a head word in its first leaf, a tail word in its last, and full words between.
        first, last = x >> LEAF_LEVEL, (ends - 1) >> LEAF_LEVEL
        head = (_FULL_WORD << (x % LEAF_SIDE)) & _FULL_WORD
        tail = _FULL_WORD >> (-ends % LEAF_SIDE)
        wide = np.flatnonzero(last > first)
        self._add_words(0, first, y, np.where(last > first, head, head & tail), states)
        y, states = y[wide], states[wide]
        low, high = first[wide] + 1, last[wide]  # The full words are in columns low to high - 1.
        self._add_words(0, high, y, tail[wide], states)
        if (high - low).sum() <= _MAX_PLAIN_WORDS_PER_RUN * len(x) + 4096:
            run = np.repeat(np.arange(len(low)), high - low)
            columns = np.arange(len(run)) + (high - np.cumsum(high - low))[run]
            self._add_words(0, columns, y[run], _FULL_WORD, states[run])
            return
        # As in a segment tree, take an unpaired column off each end, and then halve the columns.
        stretch = 0
        while (is_unfinished := low < high).any():
            for odd, columns in ((low & 1, low), (high & 1, high - 1)):
                run = np.flatnonzero(odd & is_unfinished)
                self._add_words(stretch, columns[run], y[run], _FULL_WORD, states[run])
            low, high = (low + 1) >> 1, high >> 1
            stretch += 1

    def _add_words(
        self, stretch: int, columns: Integers, y: Integers, words: Any, states: States
    ) -> None:
        """Add rows of 16 cells. The set bits of each word are the cells that have its state."""
        if not len(y):
            return
        columns, rows, leaf_indexes = quadtree.group_positions(columns, y >> LEAF_LEVEL)
        planes = bitmap.split_planes(states, bitmap.planes_for(int(states.max())))
        leaves = np.zeros((len(rows), len(planes), LEAF_SIDE), np.uint16)
        for plane, bits in enumerate(planes):
            word_indexes = (leaf_indexes * len(planes) + plane) * LEAF_SIDE + y % LEAF_SIDE
            np.bitwise_or.at(leaves.reshape(-1), word_indexes, bits * np.asarray(words, np.uint16))
        self._add_batch(stretch, columns.astype(np.int64), rows.astype(np.int64), leaves)

    def _add_batch(self, stretch: int, columns: Integers, rows: Integers, leaves: Leaves) -> None:
        """Store a batch, and raise an error if the finished tree would be too large."""
        if not len(leaves):
            return
        self._batches_by_stretch.setdefault(stretch, []).append((columns, rows, leaves))
        # A lone leaf needs a node on every level above it.
        depth = stretch + (int(columns.max()) * int(rows.max() + 1) // len(leaves)).bit_length()
        self._leaf_count += len(leaves)
        self._estimated_bytes += 5 * leaves.nbytes + (100 + 16 * depth) * len(leaves)
        if self._leaf_count > limits.TREE_NODES:
            raise LifeError(f"the pattern needs more than {limits.TREE_NODES:,} tree nodes")
        if self._estimated_bytes > 1.25 * self._bytes_checked:
            self._bytes_checked = self._estimated_bytes
            require_memory(self._estimated_bytes, "reading the pattern")

    def pattern(self) -> Pattern:
        """Return the pattern of all the cells that were added. Call this only once."""
        patterns = [
            from_tree(_stretched_tree(*_merge_batches(batches), stretch))
            for stretch, batches in self._batches_by_stretch.items()
        ]
        # Joining in pairs keeps each pattern out of all but a few unions.
        while len(patterns) > 1:
            patterns = [*patterns[2:], patterns[0] | patterns[1]]
        return patterns[0] if patterns else Pattern()


def _merge_batches(batches: list[LeafBatch]) -> LeafBatch:
    """Combine batches into one, uniting leaves at the same position. This empties the list."""
    all_columns, all_rows, all_leaves = zip(*batches, strict=True)
    columns, rows, leaf_indexes = quadtree.group_positions(
        np.concatenate(all_columns), np.concatenate(all_rows)
    )
    plane_count = max(leaves.shape[1] for leaves in all_leaves)
    merged = np.zeros((len(rows), plane_count, LEAF_SIDE), np.uint16)
    starts = np.cumsum([len(leaves) for leaves in all_leaves[:-1]], dtype=np.intp)
    for indexes, leaves in zip(np.split(leaf_indexes, starts), all_leaves, strict=True):
        merged[indexes, : leaves.shape[1]] |= leaves
    batches.clear()
    return columns, rows, merged


def _stretched_tree(columns: Integers, rows: Integers, leaves: Leaves, stretch: int) -> Quadtree:
    """Return the tree of leaves that all have one stretch.

    Each leaf is put at the left end of the area that it stands for. Every branch on the lowest
    `stretch` levels then repeats its west children in its east half.
    """
    tree = quadtree.from_leaves(columns << stretch, rows, leaves)
    if not stretch:
        return tree
    tree = quadtree.grow_to_level(tree, LEAF_LEVEL + stretch)
    doubled = [table[:, [0, 0, 2, 2]] for table in tree.branches[:stretch]]
    return quadtree.build(tree.leaves, [*doubled, *tree.branches[stretch:]], tree.root)
