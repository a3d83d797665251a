"""The table of `life sweep`. Rows go out as they come, and a sweep that is cut short keeps them."""

import csv
import io
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from functools import partial
from itertools import chain
from json import dumps
from typing import Any, BinaryIO

from conwaylab.cli.console import progress_bar, saving, say, show
from conwaylab.core.errors import LifeError
from conwaylab.core.validation.memory import require_memory
from conwaylab.files.access import atomic_write, require_distinct_files, require_writable
from conwaylab.render.plot import plot_sweep, require_plot_path

Record = dict[str, Any]

_BYTES_PER_PLOTTED_BOARD = 600


class SweepTable:
    """Making one checks the flags."""

    def __init__(self, output: str | None, plot: str | None, is_json: bool, total: int) -> None:
        self._output, self._plot, self._is_json, self._total = output, plot, is_json, total
        if output is not None:
            require_writable(output)
        if plot is not None:
            require_plot_path(plot)
            require_memory(total * _BYTES_PER_PLOTTED_BOARD, "a plot of so many boards")
        require_distinct_files({"-o": output, "--plot": plot})
        self._rows = 0
        self._plotted: list[Record] = []

    def write(self, records: Iterator[Record]) -> None:
        # An old file stays unless there is a row to put in its place.
        records = chain([next(records)], records)
        with ExitStack() as files:
            files.callback(self._save_plot)
            put: Callable[[str], None] = partial(show, carry_on=self._plot is not None)
            if self._output is not None:
                file = files.enter_context(atomic_write(self._output, keep_partial=True))
                put = partial(_write_line, file)
            try:
                self._copy(records, put)
            except (KeyboardInterrupt, LifeError, MemoryError) as stop:
                self._finish(files)
                self._say_stopped(stop)
                raise
            self._finish(files)

    def _copy(self, records: Iterator[Record], put: Callable[[str], None]) -> None:
        is_bar_wanted = self._output is not None or not sys.stdout.isatty()
        with progress_bar("boards", self._total, is_bar_wanted) as progress:
            for record in records:
                put(dumps(record) if self._is_json else _as_csv(record, not self._rows))
                self._rows += 1
                if self._plot is not None:
                    self._plotted.append(record)
                progress(self._rows)

    def _finish(self, files: ExitStack) -> None:
        if self._output is not None or self._plot is not None:
            with saving():
                files.close()

    def _save_plot(self) -> None:
        if self._plot is not None and self._plotted:
            plot_sweep(self._plotted, self._plot)

    def _say_stopped(self, stop: BaseException) -> None:
        why = "Interrupted" if isinstance(stop, KeyboardInterrupt) else "Stopped"
        names = " and ".join(filter(None, (self._output, self._plot)))
        boards = "1 board" if self._rows == 1 else f"{self._rows:,} boards"
        say(f"{why} after {boards}, saved in {names}." if names else f"{why} after {boards}.")


def _write_line(file: BinaryIO, line: str) -> None:
    """Write past the file's buffer, and take back any part of a line that does not all fit."""
    data, written = f"{line}\n".encode(), 0
    try:
        while written < len(data):
            written += os.write(file.fileno(), data[written:])
    except OSError:
        if written:
            with suppress(OSError):  # a pipe cannot take anything back
                os.ftruncate(file.fileno(), os.lseek(file.fileno(), -written, os.SEEK_CUR))
        raise


def _as_csv(record: Record, with_header: bool) -> str:
    """Rules are in canonical spelling, which no spreadsheet takes for a formula."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([*[record] * with_header, record.values()])
    return text.getvalue().rstrip("\n")
