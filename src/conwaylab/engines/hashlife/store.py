"""A pattern in HashLife's tables, and the calls to compiled code that step, read and edit it.

`engine.py` explains nodes, levels and jumps. `work` is about how many nodes each thread may step in
one call. It keeps the calls short, so that timeouts and Ctrl-C take effect soon.
"""

import time
from collections import defaultdict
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

# A jump starts on one thread for this many nodes, since a millisecond does not repay waking more.
_SINGLE_THREAD_NODES = 4000
_TRIAL_NODES = 20_000  # for each thread, while the tuner is trying out a number of threads
# Ctrl-C has to wait for an edit. So an edit that would have to grow or collect larger tables than
# this is refused, and the caller loads the edited pattern instead, which can be interrupted.
_MAX_EDIT_TABLE_BYTES = 1 << 27


class NodeStore:
    """A NodeStore holds one pattern as a hash-consed quadtree, within a budget of bytes."""

    def __init__(self, rule: Rule, budget: int, threads: int = 1) -> None:
        self._jump = native_function(loops, loops.jump)
        self._finish_jump = native_function(loops, loops.finish_jump)
        self._read_states = native_function(loops, loops.read_states)
        self._set_cell = native_function(loops, loops.set_cell)
        self._add_level = native_function(loops, table_loops.add_level)
        self._count_cells = native_function(loops, loops.count_cells)
        self._planes = rule.planes
        leaf_words = rule.planes * layout.PLANE_WORDS
        self._state = layout.HashLifeState.new(leaf_words=leaf_words, level=LEAF_LEVEL + 1)
        self._state.coordinates = zeros(U8, limits.TREE_DEPTH // 2)
        self._pool = HashLifeWorkers(self._state, rule, budget, threads)
        self.tables = Tables(self._state, self._pool, budget)
        self._stamp = 0  # identifies the claims that threads make on nodes in one call
        self._is_mid_jump = False
        self.nodes_per_second = 0.0  # the recent speed of one thread

    @property
    def level(self) -> int:
        return self._state.level

    def view(self) -> Quadtree:
        """Return the pattern as a tree that shares the tables. Any other call may invalidate it."""
        leaves = self.tables.leaves.rows.view(np.uint16).reshape(-1, self._planes, LEAF_SIDE)
        children = self.tables.nodes.rows.view(np.uint32)[:, :4]
        return Quadtree(leaves, (children,) * (self.level - LEAF_LEVEL), self._state.root)

    def population(self) -> int:
        """Return the population. Nodes that overflow the compiled count are split up here."""
        children = self.view().branches[0]
        total = 0
        copies_by_node = {self._state.root: 1}
        for level in range(self.level, LEAF_LEVEL, -1):
            below: dict[int, int] = defaultdict(int)
            for node, copies in copies_by_node.items():
                count = self._count_cells(self._state, node, level)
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
        self._state.root = int(numbers[tree.root])
        self._state.level = max(tree.level, LEAF_LEVEL + 1)
        return True

    def _add_rows(self, rows: NDArray[Any], level: int) -> NDArray[np.uint32]:
        """Add the leaves or the nodes of one level to their table, and return their numbers."""
        words = pointer_to(aligned_copy(rows), int)
        numbers = zeros(U32, len(rows))
        self._add_level(self._state, self._pool.main_worker, words, len(rows), level, numbers)
        return numbers.array

    def states_at(self, cells: Sequence[tuple[int, int]]) -> list[int]:
        """Return the state of each cell, which is 0 outside the root."""
        level = self._state.level
        half = 1 << (level - 1)
        size = (level + 7) // 8  # bytes in each coordinate
        positions = [
            (((y + half) << 8 * size) | (x + half)).to_bytes(2 * size, "little")
            for x, y in cells
            if -half <= x < half and -half <= y < half
        ]
        buffer = self._state.coordinates.items
        capacity = len(buffer) // (2 * size)
        states: list[int] = []
        for start in range(0, len(positions), capacity):
            chunk = positions[start : start + capacity]
            buffer[: 2 * size * len(chunk)] = b"".join(chunk)
            self._read_states(self._state, len(chunk), size)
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
        self._state.coordinates.items[: 2 * size] = position
        arguments = self._state, self._pool.main_worker, level, size, plane_bits(cell_state)
        while self.tables.is_busy or self._set_cell(*arguments) == layout.STOPPED:
            # Padding the root adds five nodes for each level.
            if self.tables.nbytes > _MAX_EDIT_TABLE_BYTES or not self.tables.reserve(5 * level, 1):
                return False
        return True

    def jump(self, power: int, phase: int, work: int) -> bool:
        """Work on a jump of 2**power generations, and return whether it is finished.

        If a table is full, the call does one step of growing or collecting it instead, which may
        raise TablesFull.
        """
        if self.tables.is_busy:
            self.tables.run_maintenance_step()
            return False
        # The root is padded so that the result has space for all that the pattern can grow into.
        top_level = max(self.level + 2, power + 3)
        self._state.jump_code = 2 * power + phase
        if self._is_mid_jump:
            root = self._run_tuned(top_level, work)
        else:
            root = self._run_jump(top_level, min(work, _SINGLE_THREAD_NODES), 1)
        if root != layout.STOPPED:
            root = self._finish_jump(self._state, self._pool.main_worker, root, top_level - 1)
        self._is_mid_jump = root == layout.STOPPED
        if self._is_mid_jump:
            self.tables.start_maintenance_if_full()
        return not self._is_mid_jump

    def _run_tuned(self, top_level: int, work: int) -> int:
        """Do `_run_jump` on as many threads as the tuner chooses, and report their speed to it."""
        tuner = self._pool.tuner
        start = time.perf_counter()
        threads = min(tuner.threads, self.tables.max_threads)
        if threads > len(self._pool.workers):  # Starting threads is no measure of their speed.
            return self._run_jump(top_level, min(work, _SINGLE_THREAD_NODES), threads)
        if tuner.is_trial:
            work = min(work, _TRIAL_NODES)
        root = self._run_jump(top_level, work, threads)
        steps = sum(worker.useful_steps for worker in self._pool.workers[:threads])
        seconds = time.perf_counter() - start
        tuner.record_progress(steps, seconds)
        self.nodes_per_second = steps / threads / seconds
        return root

    def _run_jump(self, top_level: int, work: int, threads: int) -> int:
        """Run the jump on some threads, and return its result, or STOPPED if none finished it."""

        def run_worker(worker: layout.Worker) -> int:
            frame_count = top_level + 2
            if frame_count > len(worker.frames):
                capacity = min(2 * frame_count, limits.TREE_DEPTH + 8)
                worker.frames = zeros(layout.RecursionFrame, capacity)
            worker.work_left = work
            worker.useful_steps = 0
            return self._jump(self._state, worker, top_level)

        self._stamp = self._stamp % layout.MAX_STAMP + 1
        self._state.claim = layout.UNKNOWN | (self._stamp << layout.CLAIM_COUNT_BITS)
        self._state.is_jump_over = False
        return max(self._pool.run(run_worker, threads))

    def abandon_jump(self) -> None:
        """Let the garbage collector free the nodes of an unfinished jump."""
        self._is_mid_jump = False
        for worker in self._pool.workers:
            worker.frames.array["subnode_count"] = 0
