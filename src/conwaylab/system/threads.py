"""Running compiled code, which does not hold the GIL, on several cores."""

import ctypes
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, TypeVar

from conwaylab.system import cgroups

if TYPE_CHECKING:
    from conwaylab.system.workers import Workers

Result = TypeVar("Result")

# For each version: where it is mounted, and the files that hold the quota and then its period.
_QUOTAS = ("", ["cpu.max"]), ("cpu", ["cpu.cfs_quota_us", "cpu.cfs_period_us"])


def core_count() -> int:
    """The cores that this process may run on, within its container's share of their time."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min([cores or 1, *_container_cores()])


def usable_threads(wanted: int | None) -> int:
    """More than there are cores would only get in each other's way."""
    return min(wanted, core_count()) if wanted else core_count()


@cache
def _container_cores() -> list[int]:
    """Each control group's quota in cores, rounded up."""
    groups, cores = cgroups.own_groups("cpu"), []
    for mount, names in _QUOTAS:
        for folder in cgroups.folders(cgroups.ROOT / mount, groups):
            with suppress(OSError, ValueError):
                words = " ".join((folder / name).read_text() for name in names).split()
                quota, period = map(int, words)
                if quota > 0:
                    cores.append(-(-quota // period))
    return cores


class Yielder:
    """The system's function that offers the rest of a thread's turn to any other."""

    def __init__(self) -> None:
        if sys.platform == "win32":
            self._function = ctypes.windll.kernel32.SwitchToThread
        else:
            self._function = ctypes.CDLL(None).sched_yield
        self.address = ctypes.cast(self._function, ctypes.c_void_p).value

    def __call__(self) -> int:
        return int(self._function())


def together(work: Callable[[int], Result], parts: int) -> list[Result]:
    """Call `work(part)` for each part, at once if there are threads free. So no part may wait for
    one that has yet to start.
    """
    others = [_workers(os.getpid()).submit(work, part) for part in range(1, parts)]
    try:
        first = work(0)
    finally:
        # The callers' buffers must outlive every thread that writes to them.
        rest = [other.result() for other in others]
    return [first, *rest]


def share(work: Callable[[int, int, int], object], items: int, parts: int) -> None:
    """Call `work(part, start, stop)` at once for equal parts of `range(items)`."""
    together(lambda part: work(part, items * part // parts, items * (part + 1) // parts), parts)


@cache
def _workers(process: int) -> "Workers":
    """Some for each process, since a forked child has none of its parent's threads."""
    from conwaylab.system.workers import Workers

    return Workers(max(core_count(), 2))
