"""A pattern in HashLife's tables, and the calls to compiled code that load, read and edit it.

`engine.py` explains nodes and levels. Nothing here steps the pattern, which `jumps.py` does.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conwaylab.compiler.native.loader import native_function
from conwaylab.compiler.records import U8, U32, pointer_to, zeros
from conwaylab.core import limits
from conwaylab.core.bitmap import plane_bits
from conwaylab.core.rule import Rule
from conwaylab.core.tree.quadtree import LEAF_LEVEL, LEAF_SIDE, Quadtree, pad_planes
from conwaylab.engines.hashlife import layout, loops, table_loops
from conwaylab.engines.hashlife.tables import Tables
from conwaylab.engines.hashlife.worker_pool import HashLifeWorkers
from conwaylab.system.buffers import aligned_copy

# Ctrl-C has to wait for an edit. So an edit that would have to grow or collect larger tables than
# this is refused, and the caller loads the edited pattern instead, which can be interrupted.
_MAX_EDIT_TABLE_BYTES = 1 << 27


class NodeStore:
    """A NodeStore holds one pattern as hash-consed quadtrees, within a budget of bytes.

    The pattern is the union of `root_count` trees, and each node has `data_words` for a layer.
    """

    def __init__(
        self, rule: Rule, budget: int, threads: int = 1, root_count: int = 1, data_words: int = 0
    ) -> None:
        self._read_states = native_function(loops, loops.read_states)
        self._set_cell = native_function(loops, loops.set_cell)
        self._add_level = native_function(loops, table_loops.add_level)
        self._count_cells = native_function(loops, loops.count_cells)
        self._planes = rule.planes
        self.state = layout.HashLifeState.new(
            leaf_words=rule.planes * layout.PLANE_WORDS,
            node_data_words=data_words,
            root_count=root_count,
            level=layout.MIN_NODE_LEVEL,
        )
        self.state.roots, self.state.new_roots = zeros(U32, root_count), zeros(U32, root_count)
        self.state.coordinates = zeros(U8, limits.TREE_DEPTH // 2)
        self.pool = HashLifeWorkers(self.state, rule, budget, threads)
        self.tables = Tables(self.state, self.pool, budget)

    @property
    def level(self) -> int:
        return self.state.level

    def views(self) -> list[Quadtree]:
        """Return the pattern's trees, which share the tables. Any other call may spoil them."""
        leaves = self.tables.leaves.rows.view(np.uint16).reshape(-1, self._planes, LEAF_SIDE)
        children = self.tables.nodes.rows.view(np.uint32)[:, :4]
        branches = (children,) * (self.level - LEAF_LEVEL)
        return [Quadtree(leaves, branches, root) for root in self.state.roots.items]

    def population(self) -> int:
        """Return the population. Nodes that overflow the compiled count are split up here."""
        children = self.views()[0].branches[0]
        total = 0
        copies_by_node: dict[int, int] = Counter(self.state.roots.items)
        for level in range(self.level, LEAF_LEVEL, -1):
            below: dict[int, int] = defaultdict(int)
            for node, copies in copies_by_node.items():
                count = self._count_cells(self.state, node, level)
                if count < layout.POPULATION_OVERFLOW:
                    total += copies * count
                else:
                    for child in children[node].tolist():
                        below[child] += copies
            copies_by_node = below
        return total

    def set_root(self, tree: Quadtree) -> bool:
        """Make a tree the pattern. Return False if it does not fit beside the present one."""
        if not self.tables.reserve(sum(map(len, tree.branches)), len(tree.leaves)):
            return False
        numbers = self._add_rows(pad_planes(tree.leaves, self._planes), LEAF_LEVEL)
        for level, children in enumerate(tree.branches, LEAF_LEVEL + 1):
            numbers = self._add_rows(numbers[children], level)
        self.state.roots.array[...] = 0
        self.state.roots[0] = int(numbers[tree.root])
        self.state.level = max(tree.level, layout.MIN_NODE_LEVEL)
        return True

    def _add_rows(self, rows: NDArray[Any], level: int) -> NDArray[np.uint32]:
        """Add the leaves or the nodes of one level to their table, and return their numbers."""
        words = pointer_to(aligned_copy(rows), int)
        numbers = zeros(U32, len(rows))
        self._add_level(self.state, self.pool.main_worker, words, len(rows), level, numbers)
        return numbers.array

    def states_at(self, cells: Sequence[tuple[int, int]]) -> list[int]:
        """Return the state of each cell, which is 0 outside the root."""
        level = self.state.level
        half = 1 << (level - 1)
        size = (level + 7) // 8  # bytes in each coordinate
        positions = [
            (((y + half) << 8 * size) | (x + half)).to_bytes(2 * size, "little")
            for x, y in cells
            if -half <= x < half and -half <= y < half
        ]
        buffer = self.state.coordinates.items
        capacity = len(buffer) // (2 * size)
        states: list[int] = []
        for start in range(0, len(positions), capacity):
            chunk = positions[start : start + capacity]
            buffer[: 2 * size * len(chunk)] = b"".join(chunk)
            self._read_states(self.state, len(chunk), size)
            states += buffer[: len(chunk)]
        if len(states) == len(cells):
            return states
        inside = iter(states)
        return [next(inside) if -half <= x < half and -half <= y < half else 0 for x, y in cells]

    def set_state(self, x: int, y: int, cell_state: int) -> bool:
        """Set one cell. Return False if it is too far out, or memory cannot be found quickly."""
        level = max(self.level, max(x, ~x, y, ~y).bit_length() + 1)
        if level >= limits.TREE_DEPTH - 1:
            return False
        half = 1 << (level - 1)
        size = (level + 7) // 8  # bytes in each coordinate
        position = (((y + half) << 8 * size) | (x + half)).to_bytes(2 * size, "little")
        self.state.coordinates.items[: 2 * size] = position
        arguments = self.state, self.pool.main_worker, level, size, plane_bits(cell_state)
        while self.tables.is_busy or self._set_cell(*arguments) == layout.STOPPED:
            if self.tables.nbytes > _MAX_EDIT_TABLE_BYTES:
                return False
            # Padding a root adds five nodes for each level.
            roots = self.state.root_count
            if not self.tables.reserve(5 * level * roots, roots):
                return False
        return True
