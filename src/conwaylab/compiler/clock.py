"""Timing work apart from the compiling that it sets off."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def compiling() -> Iterator[None]:
    """Leave this block's time out of `stepping_clock`."""
    start = stepping_clock()
    try:
        yield
    finally:
        _compile_time.seconds += stepping_clock() - start


def stepping_clock() -> float:
    """Seconds on a clock that stands still while this thread compiles."""
    return time.perf_counter() - _compile_time.seconds


class _CompileTime(threading.local):
    seconds = 0.0


_compile_time = _CompileTime()
