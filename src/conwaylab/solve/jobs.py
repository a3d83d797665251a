"""Runs the solver's work in small steps, so that it can be timed, paused and stopped.

A *job* is a generator that yields several times a second. Closing it stops its solvers. The
functions here raise OutOfTime when the deadline passes.
"""

import math
from collections.abc import Generator
from contextlib import closing

from conwaylab.system.deadline import Deadline

DEFAULT_TIMEOUT = 60  # This is in seconds.
_TIME_SLICE_SECONDS = 0.15

Job = Generator[None]


def run_job(job: Job, deadline: Deadline, seconds: float = math.inf) -> bool:
    """Run a job for up to about `seconds`, close it, and return whether it finished."""
    with closing(job):
        return _advance(job, deadline, seconds)


def with_helper(job: Job, helper: Job, deadline: Deadline) -> Job:
    """Run a job to its end, and give a helper job half of the time while that lasts."""
    with closing(job), closing(helper):
        start = deadline.elapsed
        while not _advance(helper, deadline, _TIME_SLICE_SECONDS):
            if _advance(job, deadline, deadline.elapsed - start):
                return
            yield
            start = deadline.elapsed
        yield from job


def _advance(job: Job, deadline: Deadline, seconds: float) -> bool:
    """Run a job for about `seconds`, leave it open, and return whether it finished."""
    slice_end = deadline.elapsed + seconds
    for _ in job:
        deadline.check()
        if deadline.elapsed >= slice_end:
            return False
    return True
