"""HashLife's memory: two tables that grow up to a budget, and are then collected.

Either takes seconds when they are large, so it is done in chores of some milliseconds. The pattern
can be read between chores, but nothing can be added until the last is done.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

import numpy as np
from numpy.typing import NDArray

from conwaylab.compiler.native.loader import native_function
from conwaylab.compiler.records import SharedU32, pointer_to, zeros
from conwaylab.core.bitmap import count_bits
from conwaylab.engines.hashlife import garbage_loops, loops
from conwaylab.engines.hashlife.layout import WIDEST_BATCH, HashLifeState, HashTable, Node, Worker
from conwaylab.engines.hashlife.worker_pool import HashLifeWorkers
from conwaylab.system.buffers import aligned_zeros
from conwaylab.system.interrupts import defer_interrupts

_FIRST_CAPACITY, _SMALLEST_CAPACITY, _LARGEST_CAPACITY = 1 << 13, 1 << 6, 1 << 30
_INDEX_BYTES_PER_ROW = 8  # two slots, so that an index is at most half full
_WORDS_PER_CHORE = 1 << 12  # of `taken`, for each thread
_MARKS_PER_CHORE = 1 << 16
_LARGEST_LOT = 1 << 10  # in words: a huge page of nodes, which no two threads then fault on
_ROWS_PER_THREAD = 1 << 12
_ROWS_PER_BATCHED_NODE = 1 << 8  # a collection must spare all that a batch at every level has

Chores = Iterator[None]


class NoRoom(Exception):
    """Neither growing nor collecting has freed enough."""


class _TableMemory:
    def __init__(self, is_leaf: bool, row_bytes: int, capacity: int) -> None:
        self.is_leaf, self.row_cost = is_leaf, row_bytes + _INDEX_BYTES_PER_ROW
        self.rows: NDArray[np.uint8] = aligned_zeros((capacity, row_bytes))
        self.header = HashTable.new()
        self.header.cursor, self.header.taken = zeros(int, 8), zeros(int, 1)
        self.header.taken[0] = 1
        self.resize(capacity)

    @property
    def capacity(self) -> int:
        return 1 << self.header.bits

    def count_used(self) -> int:
        return count_bits(self.header.taken.array.view(np.uint64))

    def resize(self, capacity: int) -> None:
        """The index is left empty. Nothing has changed if this raises MemoryError."""
        header = self.header
        taken, index = zeros(int, capacity // 64), zeros(SharedU32, 2 * capacity)
        taken.array[: len(header.taken)] = header.taken.array
        header.taken, header.words, header.index = taken, len(taken), index
        header.bits = capacity.bit_length() - 1


class Tables:
    def __init__(self, state: HashLifeState, crew: HashLifeWorkers, budget: int) -> None:
        self._state, self._crew, self.budget = state, crew, budget
        self._fill_index = native_function(loops, garbage_loops.fill_index)
        self._keep_needed = native_function(loops, garbage_loops.keep_needed)
        self._forget_lost_results = native_function(loops, garbage_loops.forget_lost_results)
        leaf_bytes = 8 * state.leaf_words
        affordable = 1 << (budget // (8 * leaf_bytes) | _SMALLEST_CAPACITY).bit_length() - 1
        capacity = min(_FIRST_CAPACITY, affordable)
        self.nodes = _TableMemory(False, Node.SIZE, capacity)
        self.leaves = _TableMemory(True, leaf_bytes, capacity)
        state.node_table, state.leaf_table = self.nodes.header, self.leaves.header
        self._both = self.nodes, self.leaves
        self._chores: Chores | None = None
        self._point_at_rows()
        self._deal_afresh()

    @property
    def nbytes(self) -> int:
        return self._crew.nbytes + sum(table.capacity * table.row_cost for table in self._both)

    @property
    def most_threads(self) -> int:
        return min(self._crew.size, self.nodes.capacity // _ROWS_PER_THREAD or 1)

    @property
    def is_busy(self) -> bool:
        return self._chores is not None

    def do_a_chore(self) -> None:
        """The last raises NoRoom if they were in vain."""
        chores, self._chores = self._chores, None
        if chores and next(chores, True) is None:
            self._chores = chores

    def relieve_if_full(self) -> None:
        """Begin the chores that a table which has run out of rows calls for."""
        if any(table.header.is_full for table in self._both):
            self._chores = self._making_room(1, 1)

    def make_room(self, nodes: int, leaves: int) -> bool:
        """Grow or collect until the leader can add this many rows, and say whether it can."""
        with suppress(NoRoom):
            self._finish_chores()
        self._chores = self._making_room(nodes, leaves)
        try:
            self._finish_chores()
        except NoRoom:
            return False
        return True

    def _finish_chores(self) -> None:
        while self.is_busy:
            with defer_interrupts():
                self.do_a_chore()

    def _making_room(self, nodes: int, leaves: int) -> Chores:
        needs = {self.nodes: nodes, self.leaves: leaves}
        sizes = self._sizes_for(
            {t: (t.capacity if t.header.is_full else t.count_used()) + n for t, n in needs.items()}
        )
        is_collected = sizes is None
        # A collection that frees little would only be followed by another.
        for with_results, spare in ((True, 2), (False, 8)):
            if sizes is None:
                yield from self._marking(with_results)
                rows = {t: t.count_used() + n + t.capacity // spare for t, n in needs.items()}
                sizes = self._sizes_for(rows)
        if is_collected:
            yield from self._in_parts(self.nodes, self._sweep)
        budget = self.budget
        for table in self._both:
            capacity = sizes[table] if sizes else table.capacity
            if is_collected or capacity > table.capacity:
                yield from self._rebuilding(table, capacity)
        self._deal_afresh()
        if self.budget < budget:
            yield from self._making_room(nodes, leaves)
        elif sizes is None:
            raise NoRoom

    def _sizes_for(self, rows: dict[_TableMemory, int]) -> dict[_TableMemory, int] | None:
        """Capacities that hold so many rows, if the budget allows them."""
        sizes = {t: max(t.capacity, 1 << (count - 1).bit_length()) for t, count in rows.items()}
        more = sum((sizes[table] - table.capacity) * table.row_cost for table in sizes)
        room = self.budget - self.nbytes - more
        if more and (room < 0 or max(sizes.values()) > _LARGEST_CAPACITY):
            return None
        for table, size in sizes.items():
            # Small tables skip a size, since memory is cheaper than indexing.
            if table.capacity < size < 1 << 20 and 8 * size * table.row_cost < room:
                sizes[table] *= 2
        return sizes

    def _marking(self, with_results: bool) -> Chores:
        for table in self._both:
            table.header.taken.array[...] = 0
            table.header.taken[0] = 1
        for worker in self._crew.workers:
            is_done = False
            while not is_done:
                worker.work = _MARKS_PER_CHORE
                is_done = self._keep_needed(self._state, worker, len(worker.frames), with_results)
                yield

    def _sweep(self, _: Worker, first: int, end: int) -> None:
        self._forget_lost_results(self._state, first, end)

    def _rebuilding(self, table: _TableMemory, capacity: int) -> Chores:
        """If the system has less memory than the budget, that becomes the budget."""
        words = table.header.words
        try:
            if capacity > len(table.rows):
                yield from self._moving(table, capacity)
            table.resize(capacity)
        except MemoryError:
            self.budget = min(self.nbytes, self.budget - 1)
            table.header.index.array[...] = 0
        if table.is_leaf:
            self._crew.forget_leaves()

        def fill(worker: Worker, first: int, end: int) -> None:
            self._fill_index(self._state, worker, table.is_leaf, first, end)

        yield from self._in_parts(table, fill, words)

    def _moving(self, table: _TableMemory, capacity: int) -> Chores:
        """Rows in reserve cost nothing until they are used, and spare the next moves."""
        reserve = min(32 * capacity, self.budget // (2 * table.row_cost))
        rows = aligned_zeros((max(capacity, reserve), table.rows.shape[1]))

        def copy(_: Worker, first: int, end: int) -> None:
            rows[64 * first : 64 * end] = table.rows[64 * first : 64 * end]

        yield from self._in_parts(table, copy)
        table.rows = rows
        self._point_at_rows()

    def _in_parts(
        self, table: _TableMemory, work: Callable[[Worker, int, int], None], words: int = 0
    ) -> Chores:
        """Call `work(worker, first, end)` for all the words of a table's `taken`, or so many."""

        def do_part(start: int, size: int, threads: int, worker: Worker) -> None:
            part = worker.number
            work(worker, start + size * part // threads, start + size * (part + 1) // threads)

        words = words or table.header.words
        threads = min(self.most_threads, words // _WORDS_PER_CHORE or 1)
        for start in range(0, words, threads * _WORDS_PER_CHORE):
            size = min(threads * _WORDS_PER_CHORE, words - start)
            self._crew.run(partial(do_part, start, size, threads), threads)
            yield

    def _point_at_rows(self) -> None:
        self._state.nodes = pointer_to(self.nodes.rows, Node)
        self._state.leaves = pointer_to(self.leaves.rows, int)

    def _deal_afresh(self) -> None:
        """Let any thread have any free row."""
        self._crew.return_lots()
        threads = self.most_threads
        for header in (self.nodes.header, self.leaves.header):
            header.cursor[0] = header.is_full = 0
            header.lot_words = min(header.words // (16 * threads) or 1, _LARGEST_LOT)
        nodes = self.nodes.capacity // (_ROWS_PER_BATCHED_NODE * threads)
        self._state.batch_size = min(nodes or 1, WIDEST_BATCH)
