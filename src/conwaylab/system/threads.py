"""Running compiled code, which does not hold the GIL, on several cores."""

import os
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from concurrent.futures import ThreadPoolExecutor


def core_count() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def share(work: Callable[[int, int, int], object], items: int, parts: int) -> None:
    """Call `work(part, start, stop)` at once for equal parts of `range(items)`."""
    spans = [(part, items * part // parts, items * (part + 1) // parts) for part in range(parts)]
    others = [_pool(os.getpid()).submit(work, *span) for span in spans[1:]]
    try:
        work(*spans[0])
    finally:
        # The callers' buffers must outlive every thread that writes to them.
        for other in others:
            other.result()


@cache
def _pool(process: int) -> "ThreadPoolExecutor":
    """A pool for each process, since a forked child has none of its parent's threads."""
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(max(core_count(), 2), thread_name_prefix="conwaylab")
