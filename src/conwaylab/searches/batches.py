"""Running the same batches on local threads or on a Dask cluster, with results in order."""

import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from typing import Any, Protocol, TypeVar

from conwaylab.core.errors import LifeError, quoted
from conwaylab.core.validation.numbers import as_integer
from conwaylab.searches.cluster import cluster_at
from conwaylab.system.threads import core_count
from conwaylab.system.workers import WorkerPool

Result = TypeVar("Result")
Progress = Callable[[int], object]

_LARGE_BATCH, _LARGEST_BATCH = 1000, 4000
_AHEAD = 4  # batches in hand for each worker
_WORKERS_PER_CORE = 4  # more would only take memory


class _LocalThreads(Protocol):
    @property
    def count(self) -> int: ...

    def submit(self, work: Callable[..., Any], *arguments: Any) -> Any: ...

    def result(self, future: Any) -> Any: ...


@contextmanager
def run_batches(
    work: Callable[..., Result],
    batches: Iterable[tuple[Any, ...]],
    workers: int | None,
    scheduler: Any,
) -> Iterator[Iterator[Result]]:
    """`work(*batch)` for each batch. `scheduler` is an address, a Dask Client or None."""
    asked = None if workers is None else as_integer(workers, "workers", 1)
    with closing(_threads(asked)) if scheduler is None else cluster_at(scheduler) as pool:
        yield _in_order(pool, work, batches)


def batch_size(soups: int) -> int:
    """Each holds the GIL for a moment, so they are large where there are plenty to go round."""
    return max(min(soups // 32 + 1, _LARGE_BATCH), min(soups // 128, _LARGEST_BATCH))


def checked_progress(progress: Progress | None) -> Progress:
    if progress is not None and not callable(progress):
        raise LifeError(f"progress must be a function that takes a count, not {quoted(progress)}")
    return progress or (lambda done: None)


def _threads(asked: int | None) -> WorkerPool:
    cores = core_count()
    pool = WorkerPool(min(asked or cores, _WORKERS_PER_CORE * cores))
    if pool.count < (asked or 0):
        logging.getLogger("conwaylab").warning(
            "This computer can put %d of those workers to use.", pool.count
        )
    return pool


def _in_order(
    pool: _LocalThreads, work: Callable[..., Any], batches: Iterable[tuple[Any, ...]]
) -> Iterator[Any]:
    """Only a few batches are in hand at a time, which keeps memory flat."""
    pending: deque[Any] = deque()
    for batch in batches:
        pending.append(pool.submit(work, *batch))
        while len(pending) >= _AHEAD * pool.count:
            yield pool.result(pending.popleft())
    while pending:
        yield pool.result(pending.popleft())
