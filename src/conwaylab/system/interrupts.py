"""Holding Ctrl-C and other signals back over work that must not be cut, and passing them on."""

import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

WAIT_SECONDS = 0.1  # on Windows Ctrl-C cannot cut a wait, so a long one is made of these
_STUCK_SECONDS = 2.0


class _Holder:
    """A SIGINT handler that only takes note."""

    def __init__(self, handler: Any) -> None:
        self.handler = handler
        self.is_pending = False

    def __call__(self, *_: object) -> None:
        self.is_pending = True

    def release(self) -> None:
        signal.signal(signal.SIGINT, self.handler)
        if self.is_pending:
            self.is_pending = False
            self.handler(signal.SIGINT, None)


def _handler() -> Any:
    """The handler that could interrupt this thread, if any."""
    is_main = threading.current_thread() is threading.main_thread()
    return signal.getsignal(signal.SIGINT) if is_main else None


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Ctrl-C takes effect at the end of this block."""
    if not callable(handler := _handler()) or isinstance(handler, _Holder):
        yield
        return
    holder = _Holder(handler)
    try:
        signal.signal(signal.SIGINT, holder)
        yield
    finally:
        holder.release()


@contextmanager
def interruptible() -> Iterator[None]:
    """A long wait inside `uninterrupted` that is safe to leave."""
    if not isinstance(holder := _handler(), _Holder):
        yield
        return
    try:
        holder.release()
        yield
    finally:
        signal.signal(signal.SIGINT, holder)


@contextmanager
def ending_gently(last_resort: Callable[[], object] | None = None) -> Iterator[list[int]]:
    """A kill or a hang-up takes effect at the end of this block, which should watch the list.

    If the block is stuck, any `last_resort` is called on another thread, and then the process ends.
    A signal that is ignored, as under nohup, or that the program handles, is left alone.
    """
    endings = [
        number
        for number in signal.Signals
        if number.name in ("SIGTERM", "SIGHUP", "SIGBREAK")
        and signal.getsignal(number) == signal.SIG_DFL
        and threading.current_thread() is threading.main_thread()
    ]
    received: list[int] = []

    def give_up(last_resort: Callable[[], object]) -> None:
        try:
            last_resort()
        finally:
            os._exit(128 + received[0])

    def handle(number: int, _frame: object) -> None:
        received.append(number)
        if last_resort:
            threading.Timer(_STUCK_SECONDS, give_up, [last_resort]).start()

    for number in endings:
        signal.signal(number, handle)
    try:
        yield received
    finally:
        for number in endings:
            signal.signal(number, signal.SIG_DFL)
        if received:
            signal.raise_signal(received[0])


class _Worker(threading.local):
    cancelled: threading.Event | None = None


_worker = _Worker()


def cancel_with(event: threading.Event) -> None:
    """Once the event is set, `check_cancelled` raises in this thread."""
    _worker.cancelled = event


def check_cancelled() -> None:
    """Long jobs on a worker thread call this now and then, so that Ctrl-C need not wait."""
    if _worker.cancelled and _worker.cancelled.is_set():
        from concurrent.futures import CancelledError

        raise CancelledError
