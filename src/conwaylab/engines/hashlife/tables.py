"""HashLife's memory: a table of nodes and a table of leaves, which share a budget of bytes.

A full table grows if the budget allows. Otherwise both tables have their garbage collected, by the
mark and sweep of `garbage_loops.py`. The first attempt keeps the memoised results of the nodes that
are still in use. If that frees too little, a second attempt drops the results too.

Growing and collecting are together called *maintenance*. It takes seconds when the tables are
large, so it is written as generators, which yield after each step of some milliseconds. The pattern
can be read between steps, but no row can be added until the last step is done.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

import numpy as np
from numpy.typing import NDArray

from conwaylab.compiler.native.loader import native_function
from conwaylab.compiler.records import Shared, SharedU32, pointer_to, zeros
from conwaylab.core.bitmap import count_bits
from conwaylab.engines.hashlife import garbage_loops, loops, table_loops
from conwaylab.engines.hashlife.layout import MAX_BATCH, HashLifeState, HashTable, Node, Worker
from conwaylab.engines.hashlife.worker_pool import HashLifeWorkers
from conwaylab.system.buffers import aligned_zeros
from conwaylab.system.interrupts import defer_interrupts

# A capacity is a number of rows, and is always a power of two.
_INITIAL_CAPACITY = 1 << 13
_MIN_CAPACITY = 1 << 6
_MAX_CAPACITY = 1 << 30
_INDEX_BYTES_PER_ROW = 8  # two slots, so that an index is at most half full
_WORDS_PER_STEP = 1 << 12  # of the `used` bitmap, for each thread. A word covers 64 rows.
_MARKS_PER_STEP = 1 << 16
_MAX_BLOCK_WORDS = 1 << 10  # a huge page of nodes, so that no two threads fault on the same page
_ROWS_PER_THREAD = 1 << 12
# A collection must keep the nodes in every level's batch, so a small table gets small batches.
_ROWS_PER_BATCHED_NODE = 1 << 8

_Steps = Iterator[None]


class TablesFull(Exception):
    """Neither growing the tables nor collecting their garbage has freed enough rows."""


class _TableMemory:
    """This class owns one table's rows, and the `header` through which compiled code finds them.

    `data` holds the bytes that a layer keeps for each row.
    """

    def __init__(self, row_bytes: int, capacity: int, data_bytes: int = 0) -> None:
        self.row_cost = row_bytes + data_bytes + _INDEX_BYTES_PER_ROW
        self.rows: NDArray[np.uint8] = aligned_zeros((capacity, row_bytes))
        self.data: NDArray[np.uint8] = aligned_zeros((capacity, data_bytes))
        self.header = HashTable.new()
        self.header.cursor = zeros(int, 8)  # a whole cache line
        self.header.used = zeros(int, 1)
        self.header.used[0] = 1  # Row 0 is empty space, and is always in use.
        self.resize(capacity)

    @property
    def capacity(self) -> int:
        return 1 << self.header.row_bits

    def count_used(self) -> int:
        return count_bits(self.header.used.array.view(np.uint64))

    def resize(self, capacity: int) -> None:
        """Extend the bitmap and make a new, empty index. A MemoryError leaves both unchanged."""
        header = self.header
        used = zeros(int, capacity // 64)
        index = zeros(SharedU32, 2 * capacity)
        used.array[: len(header.used)] = header.used.array
        header.used, header.index = used, index
        header.update(word_count=len(used), row_bits=capacity.bit_length() - 1)


class Tables:
    """This class holds the two tables, and carries out their maintenance."""

    def __init__(self, state: HashLifeState, pool: HashLifeWorkers, budget: int) -> None:
        self._state = state
        self._pool = pool
        self.budget = budget
        self._fill_index = native_function(loops, table_loops.fill_index)
        self._mark_roots = native_function(loops, garbage_loops.mark_roots)
        self._sweep_results = native_function(loops, garbage_loops.sweep_results)
        leaf_bytes = 8 * state.leaf_words
        # At first, the leaves take at most an eighth of the budget.
        affordable = max(budget // (8 * leaf_bytes), _MIN_CAPACITY)
        capacity = min(_INITIAL_CAPACITY, 1 << (affordable.bit_length() - 1))
        self.nodes = _TableMemory(Node.SIZE, capacity, 8 * state.node_data_words)
        self.leaves = _TableMemory(leaf_bytes, capacity)
        state.node_table, state.leaf_table = self.nodes.header, self.leaves.header
        self._tables = self.nodes, self.leaves
        self._maintenance: _Steps | None = None
        self._update_row_pointers()
        self._reset_allocation()

    @property
    def nbytes(self) -> int:
        return self._pool.nbytes + sum(table.capacity * table.row_cost for table in self._tables)

    @property
    def max_threads(self) -> int:
        """Return how many threads the tables are large enough for."""
        return min(self._pool.max_threads, max(self.nodes.capacity // _ROWS_PER_THREAD, 1))

    @property
    def is_busy(self) -> bool:
        """Return whether maintenance is under way."""
        return self._maintenance is not None

    def run_maintenance_step(self) -> None:
        """Run one step of the maintenance. The last raises TablesFull if too little was freed."""
        # A generator that finishes or raises is not put back.
        steps, self._maintenance = self._maintenance, None
        assert steps
        with suppress(StopIteration):
            next(steps)
            self._maintenance = steps

    def start_maintenance_if_full(self) -> None:
        if any(table.header.is_full for table in self._tables):
            self._maintenance = self._maintain(1, 1)

    def abandon_maintenance(self) -> None:
        """Drop any unfinished maintenance, which would keep unwanted tables from being freed."""
        self._maintenance = None

    def reserve(self, nodes: int, leaves: int) -> bool:
        """Grow or collect until one thread can add this many rows. Return whether it now can."""
        self._finish_maintenance()
        self._maintenance = self._maintain(nodes, leaves)
        return self._finish_maintenance()

    def _finish_maintenance(self) -> bool:
        """Run all the remaining steps, and return False if they freed too little."""
        try:
            while self.is_busy:
                with defer_interrupts():
                    self.run_maintenance_step()
        except TablesFull:
            return False
        return True

    def _maintain(self, nodes: int, leaves: int) -> _Steps:
        """Grow or collect until this many nodes and leaves can be added, or raise TablesFull."""
        wanted = {self.nodes: nodes, self.leaves: leaves}
        rows = {
            table: count + (table.capacity if table.header.is_full else table.count_used())
            for table, count in wanted.items()
        }
        capacities = self._plan_capacities(rows)
        must_collect = capacities is None
        if must_collect:
            # A collection that frees little would only be followed by another. So half of each
            # table must come free, or failing that, an eighth once the results are dropped.
            for keep_results, divisor in ((True, 2), (False, 8)):
                yield from self._mark(keep_results)
                for table, count in wanted.items():
                    rows[table] = count + table.count_used() + table.capacity // divisor
                capacities = self._plan_capacities(rows)
                if capacities:
                    break
            yield from self._run_in_steps(self._sweep, self.nodes.header.word_count)
        old_budget = self.budget  # `_rebuild` lowers it if the system runs out of memory.
        for table in self._tables:
            capacity = capacities[table] if capacities else table.capacity
            if must_collect or capacity > table.capacity:
                yield from self._rebuild(table, capacity)
        self._reset_allocation()
        if self.budget < old_budget:
            yield from self._maintain(nodes, leaves)
        elif capacities is None:
            raise TablesFull

    def _plan_capacities(self, rows: dict[_TableMemory, int]) -> dict[_TableMemory, int] | None:
        """Return a capacity for each table that holds so many rows, or None if over the budget."""
        plan = {table: max(table.capacity, 1 << (rows[table] - 1).bit_length()) for table in rows}
        extra_bytes = sum((plan[table] - table.capacity) * table.row_cost for table in plan)
        spare_bytes = self.budget - self.nbytes - extra_bytes
        if extra_bytes and (spare_bytes < 0 or max(plan.values()) > _MAX_CAPACITY):
            return None
        for table, capacity in plan.items():
            # A small table skips a size, since memory is cheaper than rebuilding the index.
            if table.capacity < capacity < 1 << 20 and 8 * capacity * table.row_cost < spare_bytes:
                plan[table] *= 2
        return plan

    def _mark(self, keep_results: bool) -> _Steps:
        """Clear the `used` bitmaps, and then mark the rows that are still needed, on one thread."""
        for table in self._tables:
            table.header.used.array[...] = 0
            table.header.used[0] = 1
        for worker in self._pool.workers:
            is_done = False
            while not is_done:
                worker.work_left = _MARKS_PER_STEP
                is_done = self._mark_roots(self._state, worker, len(worker.frames), keep_results)
                yield

    def _sweep(self, _: Worker, first: int, end: int) -> None:
        self._sweep_results(self._state, first, end)

    def _rebuild(self, table: _TableMemory, capacity: int) -> _Steps:
        """Give a table this capacity, and rebuild its index.

        If the system has too little memory, the table keeps its size and the budget is lowered.
        """
        word_count = table.header.word_count
        try:
            if capacity > len(table.rows):
                yield from self._move_rows(table, capacity)
            table.resize(capacity)
        except MemoryError:
            self.budget = min(self.nbytes, self.budget - 1)
            table.header.index.array[...] = 0
        if table is self.leaves:
            self._pool.clear_leaf_caches()
        fill = partial(self._fill_index, self._state, table is self.leaves)
        yield from self._run_in_steps(fill, word_count)

    def _move_rows(self, table: _TableMemory, capacity: int) -> _Steps:
        """Copy a table's rows to an array of at least this capacity."""
        # Extra rows cost no memory until they are touched, and they save the next few moves.
        generous = min(32 * capacity, self.budget // (2 * table.row_cost))
        rows = aligned_zeros((max(capacity, generous), table.rows.shape[1]))
        data = aligned_zeros((len(rows), table.data.shape[1]))

        def copy(_: Worker, first: int, end: int) -> None:
            part = slice(64 * first, 64 * end)
            rows[part], data[part] = table.rows[part], table.data[part]

        yield from self._run_in_steps(copy, table.header.word_count)
        table.rows, table.data = rows, data
        self._update_row_pointers()

    def _run_in_steps(self, task: Callable[[Worker, int, int], None], word_count: int) -> _Steps:
        """Call `task(worker, first, end)` in parallel, on ranges that cover a bitmap's words."""
        threads = min(self.max_threads, max(word_count // _WORDS_PER_STEP, 1))

        def run_share(start: int, size: int, worker: Worker) -> None:
            share = worker.number
            task(worker, start + size * share // threads, start + size * (share + 1) // threads)

        for start in range(0, word_count, threads * _WORDS_PER_STEP):
            size = min(threads * _WORDS_PER_STEP, word_count - start)
            self._pool.run(partial(run_share, start, size), threads)
            yield

    def _update_row_pointers(self) -> None:
        self._state.nodes = pointer_to(self.nodes.rows, Node)
        self._state.node_data = pointer_to(self.nodes.data, Shared)
        self._state.leaves = pointer_to(self.leaves.rows, int)

    def _reset_allocation(self) -> None:
        """Take back every thread's allocation blocks, and size blocks and batches to the tables."""
        for worker in self._pool.workers:
            for block in (worker.node_block, worker.leaf_block):
                block.word = block.end = 0
        threads = self.max_threads
        for header in (self.nodes.header, self.leaves.header):
            header.cursor[0] = header.is_full = 0
            header.block_words = min(max(header.word_count // (16 * threads), 1), _MAX_BLOCK_WORDS)
        batch_size = self.nodes.capacity // (_ROWS_PER_BATCHED_NODE * threads)
        self._state.max_batch = min(max(batch_size, 1), MAX_BATCH)
