"""Results on standard output, and messages and progress on standard error."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from conwaylab.core.errors import OutputClosed, RunError, printable
from conwaylab.core.messages import UserMessage, text_for
from conwaylab.system.interrupts import (
    allow_interrupts_if_blocked,
    defer_interrupts,
    is_handling_interrupt,
)
from conwaylab.system.streams import is_broken_pipe, redirect_to_null

_QUIET_SECONDS = 0.5


def say(message: UserMessage) -> None:
    """Print a message on standard error. A failure to print it does not stop the job."""
    try:
        print(printable(text_for("command", message)), file=sys.stderr, flush=True)
    except OSError:
        redirect_to_null(sys.stderr)


@contextmanager
def saving() -> Iterator[None]:
    """Finish this block whatever signal comes. A user who has asked to stop is told why to wait."""

    def announce() -> None:
        with suppress(RuntimeError):  # the signal may have come in the middle of another message
            say("Saving…")

    if was_stopping := is_handling_interrupt():
        announce()
    with defer_interrupts(on_interrupt=None if was_stopping else announce):
        yield


@contextmanager
def writing_output() -> Iterator[None]:
    """Around writes to standard output."""
    try:
        with allow_interrupts_if_blocked():
            yield
            sys.stdout.flush()
    except OSError as error:
        redirect_to_null(sys.stdout)
        if is_broken_pipe(error):
            raise OutputClosed("the output has no reader") from None
        raise RunError(f"cannot write the output: {error.strerror or error}") from None


def show(text: str, carry_on: bool = False) -> None:
    """Print a result. If its reader has gone, end quietly, or `carry_on` without it."""
    try:
        with writing_output():
            print(text)
    except OutputClosed:
        if not carry_on:
            sys.exit(0)


@contextmanager
def progress_bar(unit: str, total: float, is_wanted: bool = True) -> Iterator[Callable[..., None]]:
    """A function to call with the amount done, and any words to follow its unit. The bar appears on
    a terminal, after a moment.
    """
    is_shown = is_wanted and sys.stderr.isatty()
    due = time.perf_counter() + _QUIET_SECONDS if is_shown else float("inf")
    with ExitStack() as stack:
        bars: list[tuple[Any, Any]] = []

        def update(done: int, words: str = "") -> None:
            if time.perf_counter() < due:
                return
            if not bars:
                from rich import progress
                from rich.console import Console

                columns = progress.BarColumn(), progress.TaskProgressColumn(), "{task.description}"
                bar = progress.Progress(
                    *columns,
                    progress.TimeRemainingColumn(),
                    console=Console(stderr=True),
                    transient=True,
                    redirect_stdout=False,
                )
                stack.callback(_remove_bar, bar)
                bar.start()
                bars.append((bar, bar.add_task("", total=1)))
            bar, task = bars[0]
            count = f"{done:,}" if done < 10**15 else f"10^{len(str(done)) - 1}"
            bar.update(task, completed=done / max(total, 1), description=f"{count} {unit}{words}")

        yield update


def _remove_bar(bar: Any) -> None:
    try:
        bar.stop()
    except OSError:  # the terminal has been closed
        redirect_to_null(sys.stderr)
