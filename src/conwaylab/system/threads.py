"""Counts the usable cores, and runs a function on several threads at once.

Threads help only with compiled code, which does not hold the GIL.
"""

import ctypes
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, TypeVar

from conwaylab.system import cgroups

if TYPE_CHECKING:
    from conwaylab.system.workers import WorkerPool

Result = TypeVar("Result")

# Each entry is for one version of cgroups, 2 and then 1. It gives the controller's folder under
# cgroups.ROOT, and the files that together hold the CPU quota followed by its period.
_QUOTA_FILES = ("", ["cpu.max"]), ("cpu", ["cpu.cfs_quota_us", "cpu.cfs_period_us"])


def core_count() -> int:
    """Return the number of cores that this process may use, within any container's CPU quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min([cores or 1, *_container_cores()])


def usable_threads(wanted: int | None) -> int:
    """Return `wanted`, capped at the number of cores. The default is one thread a core."""
    return min(wanted, core_count()) if wanted else core_count()


@cache
def _container_cores() -> list[int]:
    """Return the CPU quota of each control group that has one, rounded up to whole cores."""
    groups = cgroups.own_groups("cpu")
    cores = []
    for mount, names in _QUOTA_FILES:
        for folder in cgroups.group_folders(cgroups.ROOT / mount, groups):
            with suppress(OSError, ValueError):
                words = " ".join((folder / name).read_text() for name in names).split()
                quota, period = map(int, words)
                if quota > 0:
                    cores.append((quota + period - 1) // period)
    return cores


class ThreadYield:
    """A ThreadYield wraps the system call that gives up the rest of a thread's time slice.

    Python calls the object itself, and machine code calls the function at `self.address`.
    """

    def __init__(self) -> None:
        if sys.platform == "win32":
            self._function = ctypes.windll.kernel32.SwitchToThread
        else:
            self._function = ctypes.CDLL(None).sched_yield
        self.address = ctypes.cast(self._function, ctypes.c_void_p).value

    def __call__(self) -> int:
        return int(self._function())


def run_in_parallel(work: Callable[[int], Result], parts: int) -> list[Result]:
    """Call `work(part)` for each part in `range(parts)` in parallel, and return the results.

    Part 0 runs on the calling thread. The others may have to queue for a free thread, so no part
    may wait for a part that has not started.
    """
    futures = [_worker_pool(os.getpid()).submit(work, part) for part in range(1, parts)]
    try:
        first = work(0)
    finally:
        # The callers' buffers must outlive every thread that writes to them.
        rest = [future.result() for future in futures]
    return [first, *rest]


def run_range_in_parallel(work: Callable[[int, int, int], object], items: int, parts: int) -> None:
    """Split `range(items)` into equal parts, and call `work(part, start, stop)` in parallel."""
    starts = [items * part // parts for part in range(parts + 1)]
    run_in_parallel(lambda part: work(part, starts[part], starts[part + 1]), parts)


@cache
def _worker_pool(pid: int) -> "WorkerPool":
    """Return the thread pool for process `pid`. A forked child cannot use its parent's threads."""
    from conwaylab.system.workers import WorkerPool

    return WorkerPool(max(core_count(), 2))
