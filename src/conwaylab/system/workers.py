"""A thread pool that makes do with as many threads as the system allows.

ThreadPoolExecutor is not used, for two reasons. It starts its threads inside `submit`, and if the
system refuses one, it raises with the job already queued. `submit` also takes a lock that a waiting
fork holds.
"""

import queue
import threading
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from conwaylab.system.interrupts import WAIT_SECONDS, set_cancel_event
from conwaylab.system.memory import free_address_space

Result = TypeVar("Result")

# Each thread reserves address space for its own stack and heap, and its work needs some more.
_ADDRESS_SPACE_PER_THREAD = 192 << 20


class WorkerPool:
    """This class is a pool of up to `max_threads` threads that run jobs from one queue.

    If no thread could be started, each job runs on the caller's thread as it is submitted.
    """

    def __init__(self, max_threads: int) -> None:
        self._jobs: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
        self._cancelled = threading.Event()
        self._threads: list[threading.Thread] = []
        with suppress(RuntimeError):  # The system may refuse to start another thread.
            for _ in range(min(max_threads, free_address_space() // _ADDRESS_SPACE_PER_THREAD)):
                thread = threading.Thread(target=self._run_jobs, name="conwaylab", daemon=True)
                thread.start()
                self._threads.append(thread)

    @property
    def count(self) -> int:
        """The number of jobs that can run at once."""
        return len(self._threads) or 1

    def submit(self, work: Callable[..., Result], *arguments: Any) -> Future[Result]:
        """Queue the call `work(*arguments)`, and return a future for its result."""
        future: Future[Result] = Future()
        if self._threads:
            self._jobs.put(partial(_run_into_future, future, work, *arguments))
        else:
            _run_into_future(future, work, *arguments)
        return future

    def result(self, future: Future[Result]) -> Result:
        """Wait for a job's result, in a way that Ctrl-C can interrupt."""
        return first_result(future)

    def close(self) -> None:
        """Drop the queued jobs, and wait for running ones to finish or call `check_cancelled`."""
        self._cancelled.set()
        for _ in self._threads:
            self._jobs.put(None)
        for thread in self._threads:
            thread.join()

    def _run_jobs(self) -> None:
        """Run jobs from the queue, on one of the pool's threads, until the pool is closed."""
        set_cancel_event(self._cancelled)
        while (job := self._jobs.get()) and not self._cancelled.is_set():
            job()
            del job  # Otherwise the job's buffers would stay alive until the next job arrives.


def run_in_background(work: Callable[[], Result]) -> Future[Result]:
    """Start `work` on a new thread that does not delay the program's exit. Return its future."""
    future: Future[Result] = Future()
    future.set_running_or_notify_cancel()
    threading.Thread(target=_run_into_future, args=(future, work), daemon=True).start()
    return future


def first_result(*futures: Future[Result]) -> Result:
    """Wait until any of the futures is done, and return its result. Ctrl-C can interrupt the wait.

    If several are done, the earliest in the argument list is used.
    """
    while not (done := wait(futures, WAIT_SECONDS, FIRST_COMPLETED).done):
        pass
    return next(future for future in futures if future in done).result()


def _run_into_future(future: Future[Result], work: Callable[..., Result], *arguments: Any) -> None:
    """Call `work(*arguments)`, and store its result or its exception in `future`."""
    try:
        future.set_result(work(*arguments))
    except Exception as error:
        future.set_exception(error)
