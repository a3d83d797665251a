"""Running the same batches on local threads or on a Dask cluster, with results in order."""

import logging
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any, TypeVar

from conwaylab.core import limits
from conwaylab.core.errors import LifeError, RunError, printable, quoted
from conwaylab.core.numbers import whole
from conwaylab.system.interrupts import cancel_with
from conwaylab.system.threads import core_count

Result = TypeVar("Result")

_CONNECT_SECONDS = 4
_AHEAD = 4  # batches in hand for each worker


@contextmanager
def run_batches(
    work: Callable[..., Result],
    batches: Iterable[tuple[Any, ...]],
    workers: int | None,
    scheduler: Any,
) -> Iterator[Iterator[Result]]:
    """`work(*batch)` for each batch. `scheduler` is an address, a Dask Client or None."""
    count = core_count() if workers is None else min(whole(workers, "workers", 1), limits.THREADS)
    with ExitStack() as stack:
        if scheduler is None:
            cancelled = threading.Event()
            pool = ThreadPoolExecutor(count, initializer=cancel_with, initargs=(cancelled,))
            stack.callback(pool.shutdown, cancel_futures=True)
            stack.callback(cancelled.set)
            yield _in_order(partial(pool.submit, work), batches, lambda: count)
        else:
            client = stack.enter_context(_connected(scheduler))
            submit = partial(client.submit, work, pure=False)
            yield _in_order(submit, batches, lambda: sum(client.nthreads().values()) or 1)


def _in_order(
    submit: Callable[..., Any], batches: Iterable[tuple[Any, ...]], workers: Callable[[], int]
) -> Iterator[Any]:
    """Only a few batches are in hand at a time, which keeps memory flat."""
    pending: deque[Any] = deque()
    window = 0
    for number, batch in enumerate(batches):
        if number % 64 == 0:  # workers may have come or gone
            window = _AHEAD * workers()
        pending.append(submit(*batch))
        while len(pending) >= window:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


@contextmanager
def _connected(scheduler: Any) -> Iterator[Any]:
    try:
        import distributed
    except ImportError:
        raise LifeError("a scheduler needs the cluster extra: conwaylab[cluster]") from None
    with ExitStack() as stack:
        if isinstance(scheduler, distributed.Client):
            client = scheduler
        elif isinstance(scheduler, str) and scheduler.strip():
            try:
                client = distributed.Client(
                    scheduler, timeout=_CONNECT_SECONDS, set_as_default=False
                )
            except (OSError, ValueError, TypeError) as error:
                cause = printable(str(error))[:120]
                raise LifeError(
                    f"cannot reach the scheduler {quoted(scheduler)}: {cause}"
                ) from None
            stack.callback(client.close)
        else:
            raise LifeError(f"a scheduler is an address or a Dask Client, not {quoted(scheduler)}")
        if not client.nthreads():
            logging.getLogger("conwaylab").warning(
                "The cluster has no workers yet. Waiting for one."
            )
        try:
            yield client
        except (distributed.KilledWorker, CancelledError, ImportError, ConnectionError) as error:
            raise RunError(f"the cluster failed: {printable(str(error))[:200]}") from error
