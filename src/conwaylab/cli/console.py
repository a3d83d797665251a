"""Printing: results go to standard output, and messages and progress bars to standard error."""

import math
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

from conwaylab.core.errors import OutputClosed, RunError, printable
from conwaylab.core.messages import UserMessage, text_for
from conwaylab.system import interrupts
from conwaylab.system.streams import is_broken_pipe, redirect_to_null

_BAR_DELAY_SECONDS = 0.5  # A job that ends sooner than this shows no progress bar.
_MAX_COLUMN_WIDTH = 28  # A longer entry in a table shifts the rest of its own row.


def print_message(message: UserMessage) -> None:
    """Print a message on standard error. A failure to print it does not stop the job."""
    try:
        print(printable(text_for("command", message)), file=sys.stderr, flush=True)
    except OSError:
        redirect_to_null(sys.stderr)


def print_result(text: str, keep_running: bool = False) -> None:
    """Print a result on standard output.

    If the reader has closed the pipe, as `head` does, exit quietly. A command that still has files
    to write passes `keep_running`, and the result is then just dropped.
    """
    try:
        with writing_output():
            print(text)
    except OutputClosed:
        if not keep_running:
            sys.exit(0)


def format_table(rows: Sequence[Sequence[str]]) -> list[str]:
    """Return a line for each row, with the columns aligned."""
    widths = [min(max(map(len, column)), _MAX_COLUMN_WIDTH) for column in zip(*rows, strict=True)]
    return [printable("  ".join(map(str.ljust, row, widths)).rstrip()) for row in rows]


@contextmanager
def writing_output() -> Iterator[None]:
    """Flush what the block writes to standard output, and turn any failure into a RunError."""
    try:
        with interrupts.allow_interrupts_if_blocked():
            yield
            sys.stdout.flush()
    except OSError as error:
        redirect_to_null(sys.stdout)
        if is_broken_pipe(error):
            raise OutputClosed("the program that was reading the output has closed it") from None
        raise RunError(f"cannot write the output: {error.strerror or error}") from None


@contextmanager
def uninterrupted_save() -> Iterator[None]:
    """Hold back Ctrl-C until the block ends, and tell a user who has pressed it why to wait."""

    def announce() -> None:
        with suppress(RuntimeError):  # The signal may have come in the middle of another message.
            print_message("Saving…")

    if was_interrupted := interrupts.is_handling_interrupt():
        announce()
    with interrupts.defer_interrupts(on_interrupt=None if was_interrupted else announce):
        yield


@contextmanager
def progress_bar(unit: str, total: float, is_wanted: bool = True) -> Iterator[Callable[..., None]]:
    """Yield a function `update(done, suffix="")` that moves a progress bar.

    The bar's label is the amount done, its unit and the suffix. It appears only on a terminal.
    """
    is_shown = is_wanted and sys.stderr.isatty()
    show_at = time.perf_counter() + _BAR_DELAY_SECONDS if is_shown else math.inf
    bar = None

    def update(done: int, suffix: str = "") -> None:
        nonlocal bar
        if time.perf_counter() < show_at:
            return
        if not bar:
            from rich import progress
            from rich.console import Console

            bar = progress.Progress(
                progress.BarColumn(),
                progress.TaskProgressColumn(),
                "{task.description}",
                progress.TimeRemainingColumn(),
                console=Console(stderr=True),
                transient=True,
                redirect_stdout=False,
            )
            bar.add_task("", total=1)
            bar.start()
        count = f"{done:,}" if done < 10**15 else f"10^{len(str(done)) - 1}"
        label = f"{count} {unit}{suffix}"
        bar.update(bar.task_ids[0], completed=done / max(total, 1), description=label)

    try:
        yield update
    finally:
        try:
            if bar:
                bar.stop()
        except OSError:  # The terminal has been closed.
            redirect_to_null(sys.stderr)
