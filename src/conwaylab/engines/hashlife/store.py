"""HashLife's memory: two tables that grow up to a budget, and are then collected."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conwaylab.compiler.cpu.kernels import load_kernel
from conwaylab.compiler.native.loader import native
from conwaylab.compiler.native.records import U8, U32, pointer_to, zeros
from conwaylab.core import limits
from conwaylab.core.bitmap import plane_bits
from conwaylab.core.rule import Rule
from conwaylab.core.tree.quadtree import LEAF_LEVEL, LEAF_SIDE, Quadtree, with_planes
from conwaylab.engines.hashlife import loops, table_loops
from conwaylab.engines.hashlife.layout import (
    PLANE_WORDS,
    STOPPED,
    TOO_MANY,
    Frame,
    Node,
    Store,
    Table,
)
from conwaylab.system.buffers import aligned_copy, aligned_zeros
from conwaylab.system.interrupts import uninterrupted

KERNEL = "conwaylab.engines.hashlife.kernel"

_FIRST_CAPACITY = 1 << 13
_LARGEST_CAPACITY = 1 << 30
_ROWS_PER_CHORE = 1 << 18
_INDEX_BYTES_PER_ROW = 8  # two slots, so that an index is at most half full


class _Table:
    """Growing a large table takes seconds, so it is done in chores that leave it readable."""

    def __init__(self, level: int, row_bytes: int, capacity: int) -> None:
        self.level = level  # the lowest that it holds
        self.header = Table.new()
        self.header.used = 1
        self.rows: NDArray[np.uint8] = np.zeros((1, row_bytes), np.uint8)
        self.row_cost = row_bytes + _INDEX_BYTES_PER_ROW
        self.capacity = 1
        for _ in self.grow(capacity):
            pass

    @property
    def used(self) -> int:
        return self.header.used

    def chunks(self) -> list[tuple[int, int]]:
        starts = range(1, self.used, _ROWS_PER_CHORE)
        return [(start, min(start + _ROWS_PER_CHORE, self.used)) for start in starts]

    def grow(self, capacity: int, reserve: int = 0) -> Iterator[None]:
        """Allocate now, and return the chores that move the rows. They leave the index empty.

        Rows in `reserve` cost nothing until they are used, and spare the next moves.
        """
        rows = self.rows
        if capacity > len(rows):
            rows = aligned_zeros((max(capacity, reserve), rows.shape[1]))
        index = aligned_zeros((2 * capacity,), np.uint32)
        self.capacity = capacity
        return self._move_to(rows, index)

    def _move_to(self, rows: NDArray[np.uint8], index: NDArray[np.uint32]) -> Iterator[None]:
        for start, end in self.chunks() if rows is not self.rows else ():
            rows[start:end] = self.rows[start:end]
            yield
        self.rows = rows
        header = self.header
        header.index, header.capacity = pointer_to(index, U32), len(index) // 2
        header.bits = header.capacity.bit_length()


class NodeStore:
    def __init__(self, rule: Rule, budget: int) -> None:
        self.budget, self._planes = budget, rule.planes
        self._state = state = Store.new()
        self._on_moving_leaves: Callable[[], None] = lambda: None
        self._kernels_bytes = 0
        if rule.logic:
            state.kernel, state.kernels_memory = load_kernel(KERNEL, rule), zeros(int, 1)
        else:
            from conwaylab.engines.lookup.leaves import LookupLeaves

            lookup = LookupLeaves(rule, budget // 8)
            state.kernel, state.kernels_memory = lookup.kernel, lookup.memory
            self._kernels_bytes, self._on_moving_leaves = lookup.nbytes, lookup.forget_leaves
        self._jump = native(loops, loops.jump)
        self._read_states = native(loops, loops.read_states)
        self._set_state = native(loops, loops.set_state)
        self._add_level = native(loops, table_loops.add_level)
        self._fill_index = native(loops, table_loops.fill_index)
        self._collect = native(loops, table_loops.collect)
        self._count_cells = native(loops, table_loops.count_cells)
        state.leaf_words = rule.planes * PLANE_WORDS
        leaf_bytes = 8 * state.leaf_words
        capacity = min(_FIRST_CAPACITY, 1 << (budget // (8 * leaf_bytes) | 16).bit_length() - 1)
        self._nodes = _Table(LEAF_LEVEL + 1, Node.SIZE, capacity)
        self._leaves = _Table(LEAF_LEVEL, leaf_bytes, capacity)
        state.node_table, state.leaf_table = self._nodes.header, self._leaves.header
        state.new_leaf, state.frames = zeros(int, state.leaf_words), zeros(Frame, 64)
        state.place, state.level = zeros(U8, limits.TREE_DEPTH // 2), LEAF_LEVEL + 1
        self._point_at_rows()
        self._chores: deque[Iterator[None]] = deque()

    def _point_at_rows(self) -> None:
        self._state.nodes = pointer_to(self._nodes.rows, Node)
        self._state.leaves = pointer_to(self._leaves.rows, int)

    @property
    def nbytes(self) -> int:
        tables = self._nodes, self._leaves
        return self._kernels_bytes + sum(table.capacity * table.row_cost for table in tables)

    @property
    def level(self) -> int:
        return self._state.level

    def view(self) -> Quadtree:
        """The pattern as a tree over the live tables. Any other call may spoil it."""
        leaves = self._leaves.rows.view(np.uint16).reshape(-1, self._planes, LEAF_SIDE)
        children = self._nodes.rows.view(np.uint32)[:, :4]
        return Quadtree(leaves, (children,) * (self.level - LEAF_LEVEL), self._state.root)

    def population(self) -> int:
        children = self.view().branches[0]
        total, nodes = 0, {self._state.root: 1}
        # Compiled code counts whatever fits 32 bits. The few larger nodes are split here.
        for level in range(self.level, LEAF_LEVEL, -1):
            below: dict[int, int] = {}
            for node, copies in nodes.items():
                if (count := self._count_cells(self._state, node, level)) < TOO_MANY:
                    total += copies * count
                else:
                    for child in children[node].tolist():
                        below[child] = below.get(child, 0) + copies
            nodes = below
        return total

    def set_root(self, tree: Quadtree) -> bool:
        """Take in a tree, unless there is no room for it beside the present one."""
        if not self.make_room(sum(map(len, tree.branches)), len(tree.leaves)):
            return False
        self._finish_chores()
        numbers = self._add(with_planes(tree.leaves, self._planes), LEAF_LEVEL)
        for level, children in enumerate(tree.branches, LEAF_LEVEL + 1):
            numbers = self._add(numbers[children], level)
        self._state.root = int(numbers[tree.root])
        self._state.level = max(tree.level, LEAF_LEVEL + 1)
        return True

    def _add(self, rows: NDArray[Any], level: int) -> NDArray[np.uint32]:
        words, numbers = pointer_to(aligned_copy(rows), int), zeros(U32, len(rows))
        self._add_level(self._state, words, len(rows), level, numbers)
        return numbers.array

    def states_at(self, cells: Sequence[tuple[int, int]]) -> list[int]:
        level, buffer = self._state.level, self._state.place.items
        half, size = 1 << level - 1, level + 7 >> 3
        places = [
            (y + half << 8 * size | x + half).to_bytes(2 * size, "little")
            for x, y in cells
            if not (x + half | y + half) >> level
        ]
        states: list[int] = []
        for start in range(0, len(places), most := len(buffer) // (2 * size)):
            count = len(some := places[start : start + most])
            buffer[: 2 * size * count] = b"".join(some)
            self._read_states(self._state, count, size)
            states += buffer[:count]
        if len(states) == len(cells):
            return states
        inside = iter(states)
        return [0 if (x + half | y + half) >> level else next(inside) for x, y in cells]

    def set_state(self, x: int, y: int, state: int) -> bool:
        """False if there is no room for that."""
        level = max(self.level, max(x, ~x, y, ~y).bit_length() + 1)
        if level >= limits.TREE_DEPTH - 1:
            return False
        half, size = 1 << level - 1, level + 7 >> 3
        place = (y + half << 8 * size | x + half).to_bytes(2 * size, "little")
        self._state.place.items[: 2 * size] = place
        while self._chores or self._set_state(self._state, level, size, plane_bits(state)):
            with uninterrupted():
                if not self.make_room(5 * level):
                    return False
                self._finish_chores()
        return True

    def jump(self, power: int, phase: int, work: int) -> bool:
        """Try to advance by 2**power generations, stepping about `work` nodes at most."""
        state, depth = self._state, max(self.level + 2, power + 3)
        if depth >= len(state.frames):
            state.frames = zeros(Frame, min(2 * depth, limits.TREE_DEPTH + 8))
        state.jump, state.work = 2 * power + phase, work + 2 * depth
        return self._jump(state) != STOPPED

    def do_a_chore(self) -> bool:
        """Do a little of any growing that is under way. No jump can start until this is False."""
        if not self._chores:
            return False
        if next(self._chores[0], True):
            self._chores.popleft()
        return True

    def _finish_chores(self) -> None:
        while self.do_a_chore():
            pass

    def forget_jump(self) -> None:
        """Stop holding on to an unfinished jump's nodes."""
        self._state.frames.array[...] = 0

    def make_room(self, nodes: int = 1, leaves: int = 1) -> bool:
        """Grow or collect until this many more rows fit, and say whether they do."""
        needs = (self._nodes, nodes), (self._leaves, leaves)
        if all(self._grow(table, table.used + more) for table, more in needs):
            return True
        # A collection that frees little would only be followed by another.
        for with_results, spare in ((True, 2), (False, 8)):
            self._collect_garbage(with_results)
            wanted = [(table, table.used + more + table.capacity // spare) for table, more in needs]
            if all(self._grow(table, rows) for table, rows in wanted):
                return True
        return False

    def _grow(self, table: _Table, rows: int) -> bool:
        if rows <= table.capacity:
            return True
        capacity = 1 << (rows - 1).bit_length()
        room = (self.budget - self.nbytes) // table.row_cost + table.capacity
        if capacity > min(room, _LARGEST_CAPACITY):
            return False
        if capacity < 1 << 20 and 8 * capacity < room:
            capacity *= 2  # small tables skip a size, since memory is cheaper than re-indexing
        try:
            moves = table.grow(capacity, min(32 * capacity, room // 2))
        except MemoryError:
            self.budget = self.nbytes
            return False
        self._chores += moves, self._indexing(table)
        return True

    def _indexing(self, table: _Table) -> Iterator[None]:
        self._point_at_rows()  # they may just have moved
        if table is self._leaves:
            self._on_moving_leaves()
        for start, end in table.chunks():
            self._fill_index(self._state, table.level, start, end)
            yield

    def _collect_garbage(self, with_results: bool) -> None:
        self._finish_chores()
        tables = self._nodes, self._leaves
        for table in tables:
            table.header.index.array[: table.used] = 0
        self._collect(self._state, len(self._state.frames), with_results)
        for table in tables:
            table.header.index.array[...] = 0
            self._chores.append(self._indexing(table))
