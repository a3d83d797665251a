"""The threads that work on HashLife's tables, each with scratch of its own."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from conwaylab.compiler.cpu.kernels import load_kernel
from conwaylab.compiler.records import zeros
from conwaylab.core import limits
from conwaylab.core.rule import Rule
from conwaylab.engines.hashlife.layout import (
    MOST_SOUGHT,
    AllocationBlock,
    HashLifeState,
    RecursionFrame,
    Worker,
)
from conwaylab.system.thread_tuner import ThreadCountTuner
from conwaylab.system.threads import Result, run_in_parallel

if TYPE_CHECKING:
    from conwaylab.engines.lookup.leaves import LookupLeaves

KERNEL = "conwaylab.engines.hashlife.kernel"

_FIRST_FRAMES = 32
_BYTES_PER_THREAD = 4 << 20  # of the budget, beside which its scratch is small


class HashLifeWorkers:
    """`size` is the most threads that it may have. Each is equipped when it is first needed."""

    def __init__(self, state: HashLifeState, rule: Rule, budget: int, threads: int) -> None:
        self._state, self._rule = state, rule
        self.size = size = min(threads, budget // _BYTES_PER_THREAD or 1)
        self.throttle = ThreadCountTuner(1, size)
        self._lookup_budget = budget // (8 * size)
        self._lookups: list[LookupLeaves] = []
        self.workers: list[Worker] = []
        self._add_worker()
        self.leader, state.threads = self.workers[0], 1
        state.kernel = self._lookups[0].kernel if self._lookups else load_kernel(KERNEL, rule)

    def _add_worker(self) -> None:
        worker = Worker.new()
        worker.number, worker.frames = len(self.workers), zeros(RecursionFrame, _FIRST_FRAMES)
        worker.node_lot, worker.leaf_lot = AllocationBlock.new(), AllocationBlock.new()
        worker.new_leaves = zeros(int, MOST_SOUGHT * self._state.leaf_words)
        if self._rule.logic:
            worker.kernels_memory = zeros(int, 1)
        else:
            from conwaylab.engines.lookup.leaves import LookupLeaves

            self._lookups.append(LookupLeaves(self._rule, self._lookup_budget))
            worker.kernels_memory = self._lookups[-1].memory
        self.workers.append(worker)

    @property
    def nbytes(self) -> int:
        """What its kernels may come to remember."""
        return self._lookups[0].nbytes * self.size if self._lookups else 0

    def run(self, work: Callable[[Worker], Result], threads: int) -> list[Result]:
        if threads == 1:
            return [work(self.leader)]
        while len(self.workers) < threads:
            self._add_worker()
        self._state.threads = threads
        try:
            return run_in_parallel(lambda part: work(self.workers[part]), threads)
        finally:
            self._state.threads = 1

    def deepen(self, worker: Worker, levels: int) -> None:
        if levels > len(worker.frames):
            worker.frames = zeros(RecursionFrame, min(2 * levels, limits.TREE_DEPTH + 8))

    def return_lots(self) -> None:
        for worker in self.workers:
            worker.node_lot.word = worker.node_lot.end = 0
            worker.leaf_lot.word = worker.leaf_lot.end = 0

    def forget_leaves(self) -> None:
        """Their addresses no longer say which cells they hold."""
        for lookup in self._lookups:
            lookup.forget_leaves()
