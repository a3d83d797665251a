"""The table of `life sweep`. Rows go out as they come, and a sweep that is cut short keeps them."""

import csv
import io
import sys
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from json import dumps
from typing import Any, BinaryIO

from conwaylab.cli.console import progress_bar, say, show
from conwaylab.core.errors import LifeError
from conwaylab.core.files import atomic_write, require_apart, require_writable
from conwaylab.core.memory import require_memory
from conwaylab.render.plot import plot_sweep, require_plot

Record = dict[str, Any]

_BYTES_PER_PLOTTED_BOARD = 600


class SweepTable:
    """Making one checks the flags."""

    def __init__(self, output: str | None, plot: str | None, is_json: bool, total: int) -> None:
        self._output, self._plot, self._is_json, self._total = output, plot, is_json, total
        if output is not None:
            require_writable(output)
        if plot is not None:
            require_plot(plot)
            require_memory(total * _BYTES_PER_PLOTTED_BOARD, "a plot of so many boards")
        require_apart({"-o": output, "--plot": plot})
        self._rows = 0
        self._plotted: list[Record] = []

    def write(self, records: Iterator[Record]) -> None:
        # An old file stays unless there is a row to put in its place.
        records = chain([next(records)], records)
        try:
            if self._output is None:
                stop = self._copy(records, partial(show, carry_on=self._plot is not None))
            else:
                with atomic_write(self._output, may_rename=True) as file:
                    stop = self._copy(records, partial(_write_line, file))
        finally:
            if self._plot is not None and self._plotted:
                plot_sweep(self._plotted, self._plot)
        if stop:
            why = "Interrupted" if isinstance(stop, KeyboardInterrupt) else "Stopped"
            names = " and ".join(filter(None, (self._output, self._plot)))
            boards = "1 board" if self._rows == 1 else f"{self._rows:,} boards"
            say(f"{why} after {boards}, saved in {names}." if names else f"{why} after {boards}.")
            raise stop

    def _copy(self, records: Iterator[Record], put: Callable[[str], None]) -> BaseException | None:
        """Whatever ends the sweep early is returned, so that the file can be finished."""
        is_bar_wanted = self._output is not None or not sys.stdout.isatty()
        try:
            with progress_bar("boards", self._total, is_bar_wanted) as progress:
                for record in records:
                    put(dumps(record) if self._is_json else _as_csv(record, not self._rows))
                    self._rows += 1
                    if self._plot is not None:
                        self._plotted.append(record)
                    progress(self._rows)
        except (KeyboardInterrupt, LifeError, MemoryError) as stop:
            return stop
        return None


def _write_line(file: BinaryIO, line: str) -> None:
    file.write(f"{line}\n".encode())
    file.flush()


def _as_csv(record: Record, with_header: bool) -> str:
    """Rules are in canonical spelling, which no spreadsheet takes for a formula."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([*[record] * with_header, record.values()])
    return text.getvalue().rstrip("\n")
