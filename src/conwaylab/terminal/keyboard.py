"""Connects `life play` to the keyboard, even when a pattern was piped to standard input."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from conwaylab.core.errors import LifeError

_NO_TERMINAL = "life play needs a terminal: for a pipe or a file, use life run --every 1"


@contextmanager
def terminal_input() -> Iterator[None]:
    """Make descriptor 0, which Textual reads, refer to the terminal during this block.

    Raise LifeError if there is no terminal.
    """
    # Textual draws on standard error, and measures standard output.
    if not (os.isatty(1) and os.isatty(2)) or os.environ.get("TERM") == "dumb" or not sys.__stdin__:
        raise LifeError(_NO_TERMINAL)
    if os.isatty(0):
        yield
        return
    try:
        terminal = os.open("CONIN$" if sys.platform == "win32" else "/dev/tty", os.O_RDWR)
    except OSError:
        raise LifeError(_NO_TERMINAL) from None
    original_stdin = os.dup(0)
    try:
        os.dup2(terminal, 0)
        yield
    finally:
        os.dup2(original_stdin, 0)
        os.close(original_stdin)
        os.close(terminal)
