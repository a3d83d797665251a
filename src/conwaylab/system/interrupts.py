"""Controls when and how long jobs are interrupted.

`treat_termination_as_ctrl_c` makes the termination signals (SIGTERM, SIGHUP and SIGBREAK) act like
Ctrl-C, so that a command has only one way of stopping. `defer_interrupts` defers Ctrl-C during work
that must be finished. Python delivers signals only to the main thread, so jobs on other threads
poll `check_cancelled` instead.
"""

# The `signal` module wraps this one, and takes microseconds to look for each handler in an enum.
import _signal  # type: ignore[import-not-found]
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

# On Windows, Ctrl-C cannot interrupt a wait, so long waits are split into waits of this length.
WAIT_SECONDS = 0.1
_STUCK_SECONDS = 1.0
# Each platform has only some of these signals.
_TERMINATION_SIGNALS = [s for s in signal.Signals if s.name in ("SIGTERM", "SIGHUP", "SIGBREAK")]

_received_signals: list[int] = []


@contextmanager
def treat_termination_as_ctrl_c() -> Iterator[None]:
    """Treat the termination signals as Ctrl-C in this block, which should enclose a whole command.

    No second KeyboardInterrupt is raised while the first is being handled, because that is when
    work is saved. When the block ends, a termination signal that arrived is raised again with its
    default action, so that the sender sees the process die of it. A signal that was being ignored,
    as under nohup, stays ignored.
    """
    ignores_ctrl_c = signal.getsignal(signal.SIGINT) == signal.SIG_IGN
    unhandled = [each for each in _TERMINATION_SIGNALS if signal.getsignal(each) == signal.SIG_DFL]

    def on_termination(number: int, frame: object) -> None:
        _received_signals.append(number)
        if callable(handler := _current_handler()):
            handler(signal.SIGINT, frame)

    def on_ctrl_c(*_: object) -> None:
        if (_received_signals or not ignores_ctrl_c) and not is_handling_interrupt():
            raise KeyboardInterrupt

    signal.signal(signal.SIGINT, on_ctrl_c)
    for number in unhandled:
        signal.signal(number, on_termination)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C would now only disturb the clean-up.
        for number in unhandled:
            signal.signal(number, signal.SIG_DFL)
        if received := termination_signal():
            signal.raise_signal(received)


def termination_signal() -> int | None:
    """Return the first termination signal that has been treated as Ctrl-C, or None."""
    return next(iter(_received_signals), None)


def is_handling_interrupt() -> bool:
    """Return whether this thread is handling a KeyboardInterrupt, or an error raised during one."""
    error = sys.exception()
    while error and not isinstance(error, KeyboardInterrupt):
        error = error.__context__
    return error is not None


class _DeferringHandler:
    """A _DeferringHandler records a SIGINT, to pass it on to the original `handler` later."""

    def __init__(self, handler: Any, on_interrupt: Callable[[], object] | None) -> None:
        self.handler = handler
        self._on_interrupt = on_interrupt
        self.is_pending = False

    def __call__(self, *_: object) -> None:
        is_first = not self.is_pending
        self.is_pending = True
        if is_first and self._on_interrupt:
            self._on_interrupt()

    def release(self) -> None:
        """Restore the original handler, and call it if a SIGINT arrived in the meantime."""
        _signal.signal(signal.SIGINT, self.handler)
        if self.is_pending:
            self.is_pending = False
            self.handler(signal.SIGINT, None)


def _current_handler() -> Any:
    """Return the SIGINT handler, or None if this is not the main thread and so gets no signals."""
    is_main = threading.current_thread() is threading.main_thread()
    return _signal.getsignal(signal.SIGINT) if is_main else None


@contextmanager
def defer_interrupts(on_interrupt: Callable[[], object] | None = None) -> Iterator[None]:
    """Defer Ctrl-C until the end of this block. The first Ctrl-C calls `on_interrupt` at once.

    The block has no effect inside another `defer_interrupts` block, or on any thread but the main
    one.
    """
    handler = _current_handler()
    if not callable(handler) or isinstance(handler, _DeferringHandler):
        yield
        return
    deferring = _DeferringHandler(handler, on_interrupt)
    try:
        _signal.signal(signal.SIGINT, deferring)
        yield
    finally:
        deferring.release()


@contextmanager
def allow_interrupts() -> Iterator[None]:
    """Allow Ctrl-C in part of a `defer_interrupts` block, such as a wait that is safe to leave."""
    if not isinstance(deferring := _current_handler(), _DeferringHandler):
        yield
        return
    try:
        deferring.release()
        yield
    finally:
        signal.signal(signal.SIGINT, deferring)


@contextmanager
def allow_interrupts_if_blocked() -> Iterator[None]:
    """Let Ctrl-C end a write that is blocked, as on a pipe, inside a `defer_interrupts` block.

    Once this block has lasted `_STUCK_SECONDS`, a new Ctrl-C raises InterruptedError in it.
    """
    if not isinstance(deferring := _current_handler(), _DeferringHandler):
        yield
        return
    stuck_at = time.perf_counter() + _STUCK_SECONDS

    def on_ctrl_c(*_: object) -> None:
        deferring()
        if time.perf_counter() > stuck_at:
            raise InterruptedError("it was not being read")

    signal.signal(signal.SIGINT, on_ctrl_c)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, deferring)


class _CancellationState(threading.local):
    """This class holds, for each thread, the event that cancels the thread's job."""

    cancel_event: threading.Event | None = None


_this_thread = _CancellationState()


def set_cancel_event(event: threading.Event) -> None:
    """Make `check_cancelled` raise in the calling thread once `event` is set."""
    _this_thread.cancel_event = event


def check_cancelled() -> None:
    """Raise CancelledError if this thread's job has been cancelled.

    Long jobs on worker threads call this regularly, so that Ctrl-C does not have to wait for them.
    """
    if _this_thread.cancel_event and _this_thread.cancel_event.is_set():
        from concurrent.futures import CancelledError

        raise CancelledError
