"""Runs a round of depth-first probes, on this computer's threads or on a Dask cluster."""

import sys
from collections.abc import Iterator
from concurrent.futures import wait
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from conwaylab.compiler.native.loader import native_function
from conwaylab.compiler.records import U16, zeros
from conwaylab.searches.batches import results_in_order
from conwaylab.searches.cluster import DaskCluster
from conwaylab.spaceships import loops
from conwaylab.spaceships.layout import (
    CACHE_BITS,
    DEAD,
    CacheEntry,
    Choice,
    Plan,
    ProbeRound,
    Probes,
    Scratch,
)
from conwaylab.spaceships.plan import make_plan
from conwaylab.spaceships.queue import arrays_of, probes_from, stride_for
from conwaylab.spaceships.strip import Strip
from conwaylab.system.interrupts import WAIT_SECONDS, defer_interrupts
from conwaylab.system.threads import ThreadYield, run_in_parallel
from conwaylab.system.workers import run_in_background

CACHE_BYTES = CacheEntry.SIZE << CACHE_BITS  # for each thread
NO_MAX_LENGTH = sys.maxsize

# A unit of work is an attempt to extend one sequence, which takes 20 to 300 ns.
SMALL_WORK = 1 << 11
_PROBE_WORK = 1 << 14
_SLICE_WORK = 1 << 19  # for each thread
_REMOTE_PROBE_WORK = 1 << 18
_TASKS_PER_WORKER = 2
_MAX_TASK_PROBES = 64


class Lengths(NamedTuple):
    """A probe pauses at the length `limit`, and abandons any sequence that reaches `maximum`."""

    limit: int
    maximum: int


class Prober:
    """A Prober runs probes on local threads, and remembers the longest sequence that they reach."""

    def __init__(self, threads: int) -> None:
        self._scratches = [Scratch.new() for _ in range(threads)]
        for scratch in self._scratches:
            scratch.cache = zeros(CacheEntry, 1 << CACHE_BITS)
        self._stride = 0
        self._job = ProbeRound.new()
        self._job.yield_thread = ThreadYield()
        self._run_probes = native_function(loops, loops.run_probes)

    @property
    def count(self) -> int:
        """The number of probes that can run at once."""
        return len(self._scratches)

    @property
    def work(self) -> int:
        """The work that the probes have done so far."""
        return sum(scratch.work for scratch in self._scratches)

    def start(self, strip: Strip, plan: Plan) -> None:
        """Forget the previous strip."""
        self._strip, self._plan = strip, plan
        self._stride = 0  # New arrays keep the old rows, which may be too wide, out of the queue.
        for scratch in self._scratches:
            scratch.cache.array.view(np.uint8)[:] = 0
            scratch.longest_length = 0

    def scratch_for(self, length: int) -> Scratch:
        """Make room for sequences of this length, and return the calling thread's memory."""
        if stride_for(length) > self._stride:
            longest = self.longest()
            self._stride = stride_for(length)
            for scratch in self._scratches:
                scratch.longest_length = 0
                scratch.choices = zeros(Choice, self._stride)
                scratch.sequence = zeros(U16, self._stride)
                scratch.longest = zeros(U16, self._stride)
            self._keep_if_longest(longest)
        return self._scratches[0]

    def longest(self) -> list[int]:
        """Return the longest sequence of rows that has been reached in this strip."""
        best = max(self._scratches, key=lambda scratch: scratch.longest_length)
        return best.longest.items[: best.longest_length].tolist() if best.longest_length else []

    def _keep_if_longest(self, rows: list[int]) -> None:
        scratch = self._scratches[0]
        if len(rows) > scratch.longest_length:
            scratch.longest.array[: len(rows)] = rows
            scratch.longest_length = len(rows)

    def run(self, queue: Probes, lengths: Lengths, is_small: bool) -> Iterator[None]:
        """Continue each probe once. Yield now and then, and soon after any probe finds a ship.

        A round that `is_small` gets one thread, and only a little work for each probe.
        """
        work = SMALL_WORK if is_small else _PROBE_WORK
        return self.run_on_threads(queue, lengths, work, 1 if is_small else len(self._scratches))

    def run_on_threads(
        self, queue: Probes, lengths: Lengths, work: int, threads: int
    ) -> Iterator[None]:
        """Do as `run` does, with some work for each probe, on some of the threads."""
        self.scratch_for(lengths.limit)
        job = self._job
        job.update(length_limit=lengths.limit, max_length=lengths.maximum, probe_work=work)
        run_probes = partial(self._run_probes, self._plan, queue, job)
        queue.probes.array["status"][queue.count :] = DEAD
        start = 0
        while start < queue.count:
            job.next_probe[0], job.probe_count[0] = start, queue.count
            job.unfinished[0], job.work_left[0] = queue.count - start, _SLICE_WORK * threads
            with defer_interrupts():  # The queue must never be saved while a thread is changing it.
                run_in_parallel(lambda thread: run_probes(self._scratches[thread]), threads)
                queue.count = min(job.probe_count[0], queue.capacity)
            start = job.next_probe[0]
            yield


class ClusterProber(Prober):
    """A ClusterProber sends the probes to a cluster's workers, in tasks of several each."""

    def __init__(self, cluster: DaskCluster) -> None:
        super().__init__(threads=1)
        self._cluster = cluster

    @property
    def count(self) -> int:
        return self._cluster.count

    def run(self, queue: Probes, lengths: Lengths, is_small: bool) -> Iterator[None]:
        return super().run(queue, lengths, True) if is_small else self._run_remotely(queue, lengths)

    def _run_remotely(self, queue: Probes, lengths: Lengths) -> Iterator[None]:
        self.scratch_for(lengths.limit)
        probes, rows = arrays_of(queue)
        rows = rows[:, : lengths.limit]
        task_count = max(_TASKS_PER_WORKER * self.count, -(-len(probes) // _MAX_TASK_PROBES))
        # Neighbouring probes tend to be equally hard, so they go to different tasks.
        parts = [slice(n, None, task_count) for n in range(min(task_count, len(probes)))]
        tasks = ((self._strip, probes[part], rows[part], lengths) for part in parts)
        results = results_in_order(self._cluster, probe_on_worker, tasks)
        for part in parts:
            result = run_in_background(partial(next, results))
            while not wait([result], WAIT_SECONDS).done:
                yield
            with defer_interrupts():  # A probe must never be saved without its rows.
                probes[part], rows[part], longest, work = result.result()
            self._scratches[0].work += work
            self._keep_if_longest(longest)
            yield


def probe_on_worker(
    strip: Strip, probes: NDArray[Any], rows: NDArray[np.uint16], lengths: Lengths
) -> tuple[NDArray[Any], NDArray[np.uint16], list[int], int]:
    """Continue some probes, and return them, their rows, the longest sequence and the work."""
    queue = probes_from(probes, rows, stride_for(lengths.limit))
    prober = Prober(threads=1)
    prober.start(strip, _cached_plan(strip))
    for _ in prober.run_on_threads(queue, lengths, _REMOTE_PROBE_WORK, threads=1):
        pass
    probes, rows = arrays_of(queue)
    return probes.copy(), rows[:, : lengths.limit].copy(), prober.longest(), prober.work


_cached_plan = lru_cache(maxsize=2)(make_plan)
