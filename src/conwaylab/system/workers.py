"""A pool of as many threads as the system will give.

ThreadPoolExecutor starts its threads inside `submit`, and if one is refused it raises with the job
already queued. It also takes a lock there that a waiting fork holds.
"""

import queue
import threading
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from conwaylab.system.interrupts import WAIT_SECONDS, cancel_with
from conwaylab.system.memory import address_room

Result = TypeVar("Result")

# A thread reserves a stack and a heap of its own, and must leave room for its work.
_ADDRESSES_PER_THREAD = 192 << 20


class Workers:
    """With no thread at all, each job runs as it is submitted."""

    def __init__(self, wanted: int) -> None:
        self._jobs: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
        self._cancelled = threading.Event()
        self._threads: list[threading.Thread] = []
        with suppress(RuntimeError):
            for _ in range(min(wanted, address_room() // _ADDRESSES_PER_THREAD)):
                thread = threading.Thread(target=self._serve, name="conwaylab", daemon=True)
                thread.start()
                self._threads.append(thread)

    @property
    def count(self) -> int:
        """How many jobs run at once."""
        return len(self._threads) or 1

    def submit(self, work: Callable[..., Result], *arguments: Any) -> Future[Result]:
        future: Future[Result] = Future()
        if self._threads:
            self._jobs.put(partial(_fulfil, future, work, *arguments))
        else:
            _fulfil(future, work, *arguments)
        return future

    def result(self, future: Future[Result]) -> Result:
        return first_result(future)

    def close(self) -> None:
        """Drop the jobs that are waiting, and wait for the others to see `check_cancelled`."""
        self._cancelled.set()
        for _ in self._threads:
            self._jobs.put(None)
        for thread in self._threads:
            thread.join()

    def _serve(self) -> None:
        cancel_with(self._cancelled)
        while (job := self._jobs.get()) and not self._cancelled.is_set():
            job()
            del job  # or its buffers would be kept until the next one comes


def in_background(work: Callable[[], Result]) -> Future[Result]:
    """Start slow work on a thread of its own, which does not hold up the program's exit."""
    future: Future[Result] = Future()
    future.set_running_or_notify_cancel()
    threading.Thread(target=_fulfil, args=(future, work), daemon=True).start()
    return future


def first_result(*futures: Future[Result]) -> Result:
    """Wait for any of them, with an ear open for Ctrl-C. Of those done, the first given counts."""
    while not (done := wait(futures, WAIT_SECONDS, FIRST_COMPLETED).done):
        pass
    return next(future for future in futures if future in done).result()


def _fulfil(future: Future[Result], work: Callable[..., Result], *arguments: Any) -> None:
    try:
        future.set_result(work(*arguments))
    except Exception as error:
        future.set_exception(error)
