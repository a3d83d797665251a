"""A clock that leaves out the time spent compiling.

Engines are compared by timing their steps, and a first step may have to compile code. Counting that
time would make a fast engine look slow.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def pause_stepping_clock() -> Iterator[None]:
    """Stop this thread's `stepping_clock` for the duration of a `with` block."""
    start = stepping_clock()
    try:
        yield
    finally:
        _compile_time.seconds += stepping_clock() - start


def stepping_clock() -> float:
    """Return the seconds on a clock that stands still while this thread compiles."""
    return time.perf_counter() - _compile_time.seconds


class _CompileTime(threading.local):
    """This class holds the total time that the current thread has spent compiling."""

    seconds = 0.0


_compile_time = _CompileTime()
