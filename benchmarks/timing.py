"""These functions time calls in this process.

Calls that are compared take turns, so that a slow spell of the machine affects them all. The cost
of a small call is given in *units*. One unit is the time of one generation of a 32×32 board in
plain NumPy, with `np.roll`.
"""

import os
import tempfile
import time
from contextlib import contextmanager
from functools import partial
from unittest import mock

import numpy as np

import conwaylab as life

SOUP_DENSITY = 0.37  # This is the share of live cells in the random patterns.
_TURN_SECONDS = 0.004


def time_call(call):
    """Return the seconds that one call takes."""
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def best_rates(*jobs, rounds):
    """Return each job's best rate of work. A job is a function that returns the work it did."""
    rates = [0] * len(jobs)
    for _ in range(rounds):
        for index, job in enumerate(jobs):
            start = time.perf_counter()
            work = job()
            rates[index] = max(rates[index], work / (time.perf_counter() - start))
    return rates


def best_seconds(*calls, rounds=40):
    """Return each call's mean time in its best turn. A turn repeats the call for about 4 ms."""

    def mean_seconds(call, count):
        start = time.perf_counter()
        for _ in range(count):
            call()
        return (time.perf_counter() - start) / count

    counts = [int(_TURN_SECONDS / min(time_call(call), time_call(call))) + 1 for call in calls]
    return np.min([list(map(mean_seconds, calls, counts)) for _ in range(rounds)], axis=0)


def random_array(*shape, dtype=np.uint8):
    return (np.random.default_rng(1).random(shape, np.float32) < SOUP_DENSITY).astype(dtype)


def numpy_step(cells):
    """Return the next generation of Life on a torus. Four rolls are quicker than the usual 8."""
    column_sums = cells + np.roll(cells, 1, -2) + np.roll(cells, -1, -2)
    total = column_sums + np.roll(column_sums, 1, -1) + np.roll(column_sums, -1, -1)
    return (total == 3) | (total == 4) & (cells == 1)


def unit_seconds():
    """Return the length of one unit."""
    return best_seconds(partial(numpy_step, random_array(32, 32)))[0]


def time_in_units(*calls):
    """Return each call's best time in units. The unit is timed in turn with the calls."""
    unit, *seconds = best_seconds(partial(numpy_step, random_array(32, 32)), *calls)
    return np.array(seconds) / unit


@contextmanager
def empty_cache():
    """Give this process and its children an empty cache of compiled code."""
    with tempfile.TemporaryDirectory() as path, mock.patch.dict(os.environ, CONWAYLAB_CACHE=path):
        yield


def compile_seconds(rule, **options):
    """Return the time of the first step under a rule that is not in the cache."""
    with empty_cache():
        return time_call(lambda: life.World(life.pattern("glider"), rule, **options).step())
