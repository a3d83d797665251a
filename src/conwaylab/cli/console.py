"""Results on standard output, and messages and progress on standard error."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from conwaylab.core.errors import printable

_QUIET_SECONDS = 0.5


def say(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


def show(text: str, carry_on: bool = False) -> None:
    """Print a result. If its reader has gone, end quietly, or `carry_on` without it."""
    try:
        print(text, flush=True)
    except BrokenPipeError:
        discard_output()
        if not carry_on:
            sys.exit(0)


def discard_output() -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@contextmanager
def progress_bar(unit: str, total: int, is_wanted: bool = True) -> Iterator[Callable[[int], None]]:
    """A function to call with the amount done. The bar appears on a terminal, after a moment."""
    due = time.monotonic() + _QUIET_SECONDS if is_wanted and sys.stderr.isatty() else float("inf")
    with ExitStack() as stack:
        bars: list[tuple[Any, Any]] = []

        def update(done: int) -> None:
            if time.monotonic() < due:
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
                bars.append((stack.enter_context(bar), bar.add_task("", total=1)))
            bar, task = bars[0]
            count = f"{done:,}" if done < 10**15 else f"10^{len(str(done)) - 1}"
            bar.update(task, completed=done / max(total, 1), description=f"{count} {unit}")

        yield update
