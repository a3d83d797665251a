"""A pattern in HashLife's tables, and the calls that step, read and change it."""

import time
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
from conwaylab.engines.hashlife import loops, table_loops
from conwaylab.engines.hashlife.layout import (
    CROWD_BITS,
    PLANE_WORDS,
    STAMPS,
    STOPPED,
    TOO_MANY,
    UNKNOWN,
    HashLifeState,
    Worker,
)
from conwaylab.engines.hashlife.tables import Tables
from conwaylab.engines.hashlife.worker_pool import HashLifeWorkers
from conwaylab.system.buffers import aligned_copy

_NODES_ALONE = 4000  # a jump's first millisecond does not repay waking threads
_NODES_IN_A_TRIAL = 20_000
_QUICK_BYTES = 1 << 27  # Ctrl-C waits for an edit, but not for the load that replaces one


class NodeStore:
    def __init__(self, rule: Rule, budget: int, threads: int = 1) -> None:
        self._planes, self._state = rule.planes, HashLifeState.new()
        self._jump = native_function(loops, loops.jump)
        self._land = native_function(loops, loops.land)
        self._read_states = native_function(loops, loops.read_states)
        self._set_state = native_function(loops, loops.set_state)
        self._add_level = native_function(loops, table_loops.add_level)
        self._count_cells = native_function(loops, loops.count_cells)
        state = self._state
        state.leaf_words = rule.planes * PLANE_WORDS
        state.place, state.level = zeros(U8, limits.TREE_DEPTH // 2), LEAF_LEVEL + 1
        self._crew = HashLifeWorkers(state, rule, budget, threads)
        self.tables = Tables(state, self._crew, budget)
        self._stamp, self._is_under_way = 0, False
        self.nodes_per_second = 0.0  # that a thread has lately stepped

    @property
    def level(self) -> int:
        return self._state.level

    def view(self) -> Quadtree:
        """The pattern as a tree over the live tables. Any other call may spoil it."""
        leaves = self.tables.leaves.rows.view(np.uint16).reshape(-1, self._planes, LEAF_SIDE)
        children = self.tables.nodes.rows.view(np.uint32)[:, :4]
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
        if not self.tables.make_room(sum(map(len, tree.branches)), len(tree.leaves)):
            return False
        numbers = self._add(pad_planes(tree.leaves, self._planes), LEAF_LEVEL)
        for level, children in enumerate(tree.branches, LEAF_LEVEL + 1):
            numbers = self._add(numbers[children], level)
        self._state.root = int(numbers[tree.root])
        self._state.level = max(tree.level, LEAF_LEVEL + 1)
        return True

    def _add(self, rows: NDArray[Any], level: int) -> NDArray[np.uint32]:
        words, numbers = pointer_to(aligned_copy(rows), int), zeros(U32, len(rows))
        self._add_level(self._state, self._crew.leader, words, len(rows), level, numbers)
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
        """False if there is no room for that, or none that can be made quickly."""
        level = max(self.level, max(x, ~x, y, ~y).bit_length() + 1)
        if level >= limits.TREE_DEPTH - 1:
            return False
        half, size = 1 << level - 1, level + 7 >> 3
        place = (y + half << 8 * size | x + half).to_bytes(2 * size, "little")
        self._state.place.items[: 2 * size] = place
        arguments = self._state, self._crew.leader, level, size, plane_bits(state)
        while self.tables.is_busy or self._set_state(*arguments):
            if self.tables.nbytes > _QUICK_BYTES or not self.tables.make_room(5 * level, 1):
                return False
        return True

    def jump(self, power: int, phase: int, work: int) -> bool:
        """Try to advance by 2**power generations, with each thread stepping about `work` nodes at
        most, or else do a little of making room for that. It may raise NoRoom.
        """
        if self.tables.is_busy:
            self.tables.do_a_chore()
            return False
        top = max(self.level + 2, power + 3)
        self._state.jump = 2 * power + phase
        if self._is_under_way:
            root = self._work_together(top, work)
        else:
            root = self._work(top, min(work, _NODES_ALONE), 1)
        is_done = root != STOPPED and not self._land(self._state, self._crew.leader, root, top - 1)
        self._is_under_way = not is_done
        if not is_done:
            self.tables.relieve_if_full()
        return is_done

    def _work_together(self, top: int, work: int) -> int:
        throttle, start = self._crew.throttle, time.perf_counter()
        threads = min(throttle.threads, self.tables.most_threads)
        if threads > len(self._crew.workers):  # starting them is no measure of their speed
            return self._work(top, min(work, _NODES_ALONE), threads)
        root = self._work(top, min(work, _NODES_IN_A_TRIAL) if throttle.is_trial else work, threads)
        useful = sum(worker.useful for worker in self._crew.workers[:threads])
        throttle.record_progress(useful, seconds := time.perf_counter() - start)
        self.nodes_per_second = useful / threads / seconds
        return root

    def _work(self, top: int, work: int, threads: int) -> int:
        def take_part(worker: Worker) -> int:
            self._crew.deepen(worker, top + 2)
            worker.work, worker.useful = work, 0
            return self._jump(self._state, worker, top)

        self._stamp = self._stamp % STAMPS + 1
        self._state.claim, self._state.is_over = UNKNOWN | self._stamp << CROWD_BITS, False
        return max(self._crew.run(take_part, threads))

    def forget_jump(self) -> None:
        """Stop holding on to an unfinished jump's nodes."""
        self._is_under_way = False
        for worker in self._crew.workers:
            worker.frames.array["part_count"] = 0
