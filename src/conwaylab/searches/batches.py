"""Running batches of work on local threads or on a Dask cluster, with the results in order."""

import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from typing import Any, TypeVar

from conwaylab.core.errors import LifeError, quoted
from conwaylab.core.validation.numbers import as_integer
from conwaylab.searches.cluster import DaskCluster, open_cluster
from conwaylab.system.threads import core_count
from conwaylab.system.workers import WorkerPool

Result = TypeVar("Result")
Progress = Callable[[int], object]  # This is called with the number of items that are done.
_Batches = Iterable[tuple[Any, ...]]  # Each batch is the arguments of one call.

_USUAL_BATCH_SIZE = 1000
_MAX_BATCH_SIZE = 4000
_PENDING_PER_WORKER = 4  # batches
_MAX_WORKERS_PER_CORE = 4  # More than this would only take memory.


@contextmanager
def run_batches(
    work: Callable[..., Result], batches: _Batches, workers: int | None, scheduler: Any
) -> Iterator[Iterator[Result]]:
    """Start the workers, and provide an iterator over `work(*batch)` for each batch.

    `scheduler` is an address or a Dask Client. If it is None, `workers` local threads are used, or
    by default one for each core.
    """
    requested = None if workers is None else as_integer(workers, "workers", 1)
    with closing(_thread_pool(requested)) if scheduler is None else open_cluster(scheduler) as pool:
        yield results_in_order(pool, work, batches)


def batch_size(total: int) -> int:
    """Return how many soups or patterns to put in each batch, if there are so many in all.

    Each batch holds the GIL for a moment, so large ones are better. But there must be enough to
    keep every worker busy: about 32, or at least 128 if they are larger than usual.
    """
    return max(min(total // 32 + 1, _USUAL_BATCH_SIZE), min(total // 128, _MAX_BATCH_SIZE))


def checked_progress(progress: Progress | None) -> Progress:
    """Check a user's progress function and return it, or one that does nothing in place of None."""
    if progress is not None and not callable(progress):
        raise LifeError(f"progress must be a function that takes a count, not {quoted(progress)}")
    return progress or (lambda done: None)


def _thread_pool(requested: int | None) -> WorkerPool:
    """Start a pool of threads, and warn if it has fewer than were requested."""
    cores = core_count()
    pool = WorkerPool(min(requested or cores, _MAX_WORKERS_PER_CORE * cores))
    if requested and pool.count < requested:
        logging.getLogger("conwaylab").warning("Using only %d workers.", pool.count)
    return pool


def results_in_order(
    pool: WorkerPool | DaskCluster, work: Callable[..., Any], batches: _Batches
) -> Iterator[Any]:
    """Yield each batch's result. Only a few batches are pending at once, to limit memory."""
    pending: deque[Any] = deque()
    for batch in batches:
        pending.append(pool.submit(work, *batch))
        while len(pending) >= _PENDING_PER_WORKER * pool.count:
            yield pool.result(pending.popleft())
    while pending:
        yield pool.result(pending.popleft())
