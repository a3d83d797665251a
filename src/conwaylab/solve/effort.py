"""How long a question may take."""

import math
import time
from collections.abc import Callable, Generator
from contextlib import closing

from conwaylab.core.errors import RunError
from conwaylab.system.interrupts import check_cancelled
from conwaylab.world.settings import as_timeout

SECONDS = 60
_TURN_SECONDS = 0.15

Job = Generator[None]  # it yields several times a second, and closing it stops its solvers


class OutOfTime(RunError):
    """Nothing is known either way."""


class Effort:
    """`on_progress` is called several times a second, on the thread that asks the question."""

    def __init__(self, timeout: float | None) -> None:
        self.allowed = as_timeout(timeout)
        self.on_progress: Callable[[], object] = lambda: None
        self._start = time.perf_counter()

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self._start

    def run(self, job: Job, seconds: float = math.inf) -> bool:
        """Whether the job is done in about so long. If not, it is given up."""
        with closing(job):
            return self._advance(job, seconds)

    def share(self, job: Job, helper: Job) -> None:
        """Do a job. While its helper has work, they take equal turns, the helper first."""
        with closing(job), closing(helper):
            start = self.seconds
            while not self._advance(helper, _TURN_SECONDS):
                if self._advance(job, self.seconds - start):
                    return
                start = self.seconds
            self._advance(job, math.inf)

    def _advance(self, job: Job, seconds: float) -> bool:
        end = self.seconds + seconds
        for _ in job:
            check_cancelled()
            self.on_progress()
            if self.seconds >= self.allowed:
                raise OutOfTime(f"time ran out after {self.allowed:g} s")
            if self.seconds >= end:
                return False
        return True
