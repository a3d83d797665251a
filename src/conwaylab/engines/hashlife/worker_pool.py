"""The threads that work on HashLife's tables, and the private memory of each."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from conwaylab.compiler.cpu.kernels import load_kernel
from conwaylab.compiler.records import zeros
from conwaylab.core.rule import Rule
from conwaylab.engines.hashlife import layout
from conwaylab.system.thread_tuner import ThreadCountTuner
from conwaylab.system.threads import Result, run_in_parallel

if TYPE_CHECKING:
    from conwaylab.engines.lookup.leaves import LookupBaseCase

_KERNEL = "conwaylab.engines.hashlife.kernel"
_INITIAL_FRAMES = 32
_BYTES_PER_THREAD = 4 << 20  # of the memory budget, so that scratch memory is a small part of it


class HashLifeWorkers:
    """This pool has a Worker record for each thread, which is made when it is first needed.

    A rule that has no logic circuit is stepped by a kernel that looks up next states. Each worker
    then has its own caches for that kernel.
    """

    def __init__(self, state: layout.HashLifeState, rule: Rule, budget: int, threads: int) -> None:
        self._state = state
        self._rule = rule
        self.max_threads = min(threads, max(budget // _BYTES_PER_THREAD, 1))
        self.tuner = ThreadCountTuner(1, self.max_threads)
        self._lookup_budget = budget // (8 * self.max_threads)
        self._lookups: list[LookupBaseCase] = []
        self.workers: list[layout.Worker] = []
        self._add_worker()
        self.main_worker = self.workers[0]
        state.threads = 1
        state.kernel = self._lookups[0].kernel if self._lookups else load_kernel(_KERNEL, rule)

    def _add_worker(self) -> None:
        worker = layout.Worker.new(number=len(self.workers))
        worker.frames = zeros(layout.RecursionFrame, _INITIAL_FRAMES)
        worker.node_block = layout.AllocationBlock.new()
        worker.leaf_block = layout.AllocationBlock.new()
        worker.new_leaves = zeros(int, layout.MAX_LOOKUPS * self._state.leaf_words)
        if self._rule.logic:
            worker.kernel_memory = zeros(int, 1)
        else:
            from conwaylab.engines.lookup.leaves import LookupBaseCase

            self._lookups.append(LookupBaseCase(self._rule, self._lookup_budget))
            worker.kernel_memory = self._lookups[-1].memory
        self.workers.append(worker)

    @property
    def nbytes(self) -> int:
        """Return the size that the kernel's caches will have once every thread has started."""
        return self._lookups[0].nbytes * self.max_threads if self._lookups else 0

    def run(self, task: Callable[[layout.Worker], Result], threads: int) -> list[Result]:
        """Call `task` on this many threads at once, each with its Worker. Return the results."""
        if threads == 1:
            return [task(self.main_worker)]
        while len(self.workers) < threads:
            self._add_worker()
        self._state.threads = threads
        try:
            return run_in_parallel(lambda thread: task(self.workers[thread]), threads)
        finally:
            self._state.threads = 1

    def clear_leaf_caches(self) -> None:
        """Clear the caches that know a leaf by its address, after leaves are moved or freed."""
        for lookup in self._lookups:
            lookup.forget_leaves()
