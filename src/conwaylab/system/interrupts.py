"""Ctrl-C: making other signals act like it, and holding it back over work that must not be cut."""

import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

WAIT_SECONDS = 0.1  # on Windows Ctrl-C cannot cut a wait, so a long one is made of these
_STUCK_SECONDS = 1.0
_ENDINGS = "SIGTERM", "SIGHUP", "SIGBREAK"

_endings_received: list[int] = []


@contextmanager
def endings_as_ctrl_c() -> Iterator[None]:
    """In this block, which is a whole command, a kill or a hang-up acts as Ctrl-C does.

    No second KeyboardInterrupt is raised while the first is being handled, since that is when work
    is saved. At the end the signal takes its usual effect, so that its sender sees that it did. One
    that is ignored, as under nohup, stays so.
    """
    ignores_ctrl_c = signal.getsignal(signal.SIGINT) == signal.SIG_IGN
    endings = [
        number
        for number in signal.Signals
        if number.name in _ENDINGS and signal.getsignal(number) == signal.SIG_DFL
    ]

    def on_ending(number: int, frame: object) -> None:
        _endings_received.append(number)
        if callable(handler := _handler()):
            handler(signal.SIGINT, frame)

    def on_ctrl_c(*_: object) -> None:
        if (_endings_received or not ignores_ctrl_c) and not is_stopping():
            raise KeyboardInterrupt

    signal.signal(signal.SIGINT, on_ctrl_c)
    for number in endings:
        signal.signal(number, on_ending)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # now it would only spoil the clean-up
        for number in endings:
            signal.signal(number, signal.SIG_DFL)
        if received := ending_signal():
            signal.raise_signal(received)


def ending_signal() -> int | None:
    """Return the first kill or hang-up that has been treated as Ctrl-C, if any."""
    return next(iter(_endings_received), None)


def is_stopping() -> bool:
    """Whether this thread is handling a KeyboardInterrupt, or an error that followed from one."""
    error = sys.exception()
    while error and not isinstance(error, KeyboardInterrupt):
        error = error.__context__
    return error is not None


class _Holder:
    """A SIGINT handler that only takes note."""

    def __init__(self, handler: Any, on_interrupt: Callable[[], object] | None) -> None:
        self.handler, self._on_interrupt = handler, on_interrupt
        self.is_pending = False

    def __call__(self, *_: object) -> None:
        is_first, self.is_pending = not self.is_pending, True
        if is_first and self._on_interrupt:
            self._on_interrupt()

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
def uninterrupted(on_interrupt: Callable[[], object] | None = None) -> Iterator[None]:
    """Ctrl-C takes effect at the end of this block. `on_interrupt` hears of it at once."""
    if not callable(handler := _handler()) or isinstance(handler, _Holder):
        yield
        return
    holder = _Holder(handler, on_interrupt)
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
def interruptible_if_stuck() -> Iterator[None]:
    """A write inside `uninterrupted` that could wait for ever, as one to a pipe can.

    Once it has lasted a second, a new Ctrl-C raises InterruptedError in it.
    """
    if not isinstance(holder := _handler(), _Holder):
        yield
        return
    stuck_at = time.perf_counter() + _STUCK_SECONDS

    def on_ctrl_c(*_: object) -> None:
        holder()
        if time.perf_counter() > stuck_at:
            raise InterruptedError("it was not being read")

    signal.signal(signal.SIGINT, on_ctrl_c)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, holder)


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
