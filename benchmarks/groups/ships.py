"""This group times the search for spaceships row by row, beside qfind if that is on PATH.

Each search stops at its first ship. Our time is that of the call to `discover`, which includes the
narrower widths that it tries first, and the check of its answer. qfind's is that of its process.
"""

import shutil
import sys
from functools import partial
from statistics import geometric_mean
from typing import NamedTuple

import conwaylab as life
from benchmarks.commands import LIFE_COMMAND, fastest_run, run_command
from benchmarks.rows import Row
from benchmarks.timing import empty_cache, time_call

QFIND_SYMMETRIES = {"C1": "asymmetric", "D2_+1": "odd", "D2_+2": "even"}
SECONDS_PER_JOB = 4  # A search is repeated until it has had about this long, and its best counts.


class ShipJob(NamedTuple):
    """A ShipJob is one search, and whether it has an answer."""

    rule: str
    period: int
    move: int
    width: int
    symmetry: str
    exists: bool

    def __str__(self):
        speed = f"{self.move if self.move > 1 else ''}c/{self.period}"
        return f"{self.rule} {speed}, width {self.width}, {self.symmetry}"


JOBS = [
    ShipJob("B3/S23", 4, 1, 13, "D2_+1", True),
    ShipJob("B3/S23", 5, 2, 15, "D2_+1", True),
    ShipJob("B3/S23", 2, 1, 21, "D2_+1", True),
    ShipJob("B3/S23", 10, 1, 10, "D2_+2", True),
    ShipJob("B36/S23", 4, 1, 16, "D2_+2", True),
    ShipJob("B3678/S34678", 5, 1, 14, "D2_+2", True),
    ShipJob("B3/S23", 5, 1, 16, "D2_+2", False),
    ShipJob("B3/S23", 4, 1, 8, "C1", False),
    ShipJob("B3/S23", 7, 2, 12, "D2_+2", False),
    ShipJob("B3/S23", 6, 1, 11, "D2_+1", False),
]


def our_seconds(job, threads):
    def search():
        question = (job.width, 0), job.period, (0, job.move), job.rule, job.symmetry
        if (life.discover(*question, timeout=None, threads=threads) is not None) != job.exists:
            sys.exit(f"{job}: our answer is wrong")

    return time_call(search)


def qfind_seconds(job):
    columns = job.width if job.symmetry == "C1" else (job.width + 1) // 2
    question = ["-r", job.rule, "-v", f"{job.move}c/{job.period}", "-w", columns]
    options = ["-s", QFIND_SYMMETRIES[job.symmetry], "-t", 1, "-f", 1, "--dump-mode", "disabled"]
    result = run_command(["qfind", *question, *options])
    if ("1 spaceship found" in result.output) != job.exists:
        sys.exit(f"{job}: qfind's answer is wrong")
    return result.seconds


def best_in_turns(*timers):
    """Return the best time of each timer. They take turns, so a slow spell affects them all."""
    rounds = []
    while sum(map(sum, rounds)) < SECONDS_PER_JOB * len(timers):
        rounds.append([timer() for timer in timers])
    return [min(times) for times in zip(*rounds, strict=True)]


def compile_seconds():
    """Return how much longer a command takes with an empty cache, and then under a new rule."""
    command = [*LIFE_COMMAND, "discover", "--size", "6x0", "--period", 4, "--move", "1,1"]
    new_rule = [*command, "--rule", "B2n3/S23-q"]
    with empty_cache():
        first, second = run_command(command).seconds, run_command(new_rule).seconds
        return first - fastest_run(command, 3).seconds, second - fastest_run(new_rule, 3).seconds


def measure():
    first, new_rule = compile_seconds()
    yield Row("seconds of compiling for the first search on a computer", first, at_most=2)
    yield Row("the same for a later search under a new rule", max(new_rule, 0), at_most=2)
    our_seconds(JOBS[0], threads=1)  # This loads the compiled code.
    ratios = []
    for job in JOBS:
        if shutil.which("qfind"):
            ours, theirs = best_in_turns(partial(our_seconds, job, 1), partial(qfind_seconds, job))
            ratios.append(theirs / ours)
            yield Row(f"{job}: {ours:.3f} s, qfind {theirs:.2f}", theirs / ours, at_least=0.5)
        else:
            yield Row(f"{job}: seconds", *best_in_turns(partial(our_seconds, job, 1)))
    if ratios:
        yield Row("times as fast as qfind, geometric mean", geometric_mean(ratios), at_least=1.5)
    for job in JOBS:
        if not job.exists:
            one, two = best_in_turns(partial(our_seconds, job, 1), partial(our_seconds, job, 2))
            yield Row(f"{job}: two threads against one", one / two, at_least=1.7)
