"""A time limit that long work checks as it goes."""

import time
from collections.abc import Callable

from conwaylab.system.interrupts import check_cancelled


class OutOfTime(Exception):
    """A Deadline has passed. Whoever set the deadline says what that means for the user."""


class Deadline:
    """A Deadline allows some seconds, which may be infinite, from the moment that it is made.

    `on_check` may be set to a function that reports progress. It is called on the working thread.
    """

    def __init__(self, seconds: float, clock: Callable[[], float] = time.perf_counter) -> None:
        self.seconds = seconds
        self.on_check: Callable[[], object] = lambda: None
        self._clock = clock
        self._start = clock()

    @property
    def elapsed(self) -> float:
        return self._clock() - self._start

    def check(self) -> None:
        """Raise OutOfTime if the time is up, or CancelledError if this thread was told to stop."""
        check_cancelled()
        self.on_check()
        if self.elapsed >= self.seconds:
            raise OutOfTime(f"time ran out after {self.seconds:g} s")
