"""The calls to compiled code that step a NodeStore, with HashLife's recursion or a layer's.

`engine.py` explains jumps. `work` is about how many nodes each thread may step in one call. It
keeps the calls short, so that timeouts and Ctrl-C take effect soon.
"""

import time
from collections.abc import Callable
from types import ModuleType

from conwaylab.compiler.native.loader import LoopPointer, native_function
from conwaylab.compiler.records import zeros
from conwaylab.core import limits
from conwaylab.engines.hashlife import layout, loops
from conwaylab.engines.hashlife.store import NodeStore

# A jump starts on one thread for this many nodes, since a millisecond does not repay waking more.
_SINGLE_THREAD_NODES = 4000
_TRIAL_NODES = 20_000  # for each thread, while the tuner is trying out a number of threads


class JumpRunner:
    """A JumpRunner makes jumps in a NodeStore, in short calls on one or more threads.

    `recursion` is a module that exports `jump`, `finish_jump` and `step_batch`, as `loops` does.
    """

    def __init__(self, store: NodeStore, recursion: ModuleType = loops) -> None:
        self._state, self._pool, self._tables = store.state, store.pool, store.tables
        self._jump: Callable[..., int] = native_function(recursion, recursion.jump)
        self._finish_jump = native_function(recursion, recursion.finish_jump)
        self._state.step_batch = LoopPointer(recursion, recursion.step_batch)
        self._stamp = 0  # identifies the claims that threads make on nodes in one call
        self._is_mid_jump = False
        self.nodes_per_second = 0.0  # the recent speed of one thread

    def jump(self, power: int, phase: int, work: int) -> bool:
        """Work on a jump of 2**power generations, and return whether it is finished.

        If a table is full, the call does one step of growing or collecting it instead, which may
        raise TablesFull.
        """
        if self._tables.is_busy:
            self._tables.run_maintenance_step()
            return False
        # The root is padded so that the result has space for all that the pattern can grow into.
        top_level = max(self._state.level + 2, power + 3)
        self._state.jump_code = 2 * power + phase
        if self._is_mid_jump:
            root = self._run_tuned(top_level, work)
        else:
            root = self._run_jump(top_level, min(work, _SINGLE_THREAD_NODES), 1)
        if root != layout.STOPPED:
            root = self._finish_jump(self._state, self._pool.main_worker, root, top_level - 1)
        self._is_mid_jump = root == layout.STOPPED
        if self._is_mid_jump:
            self._tables.start_maintenance_if_full()
        return not self._is_mid_jump

    def _run_tuned(self, top_level: int, work: int) -> int:
        """Do `_run_jump` on as many threads as the tuner chooses, and report their speed to it."""
        tuner = self._pool.tuner
        start = time.perf_counter()
        threads = min(tuner.threads, self._tables.max_threads)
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
            frame_count = top_level + 3  # A layer's row may be one level above the root.
            if frame_count > len(worker.frames):
                capacity = min(2 * frame_count, limits.TREE_DEPTH + 9)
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
