"""This group measures how much the grid, HashLife and the soup search gain from up to 16 threads.

The targets are for 16 threads. They are scaled down if some of those are only hyperthreads.
"""

import sys
from statistics import geometric_mean

import psutil

from benchmarks.commands import best_of_each, require_same_population, run_life
from benchmarks.groups.grid import LARGE_SIDE, grid_job
from benchmarks.groups.hashlife import exponents_by_path
from benchmarks.groups.search import run_search
from benchmarks.rows import Row
from benchmarks.timing import best_rates
from conwaylab.system.threads import core_count

MOST_THREADS = 16
THREAD_COUNTS = sorted({min(count, core_count()) for count in (1, 4, 8, MOST_THREADS)})
SOUPS = 400_000
# These are the longest jobs of the `hashlife` group, in order. The first three at hand are run.
LONGEST_PATTERNS = (
    "unlimited-novelty",
    "gemini",
    "pi",
    "linear-propagator-p237228340",
    "catacryst",
)


def speedup_rows(name, rates, target=None):
    """Yield the gain from each number of threads, given a rate for each of THREAD_COUNTS."""
    share_of_real_cores = min(psutil.cpu_count(logical=False) / MOST_THREADS, 1)
    for threads, rate in zip(THREAD_COUNTS[1:], rates[1:], strict=True):
        at_least = target * share_of_real_cores if target and threads == MOST_THREADS else None
        yield Row(f"{name}, {threads} threads ÷ one", rate / rates[0], at_least=at_least)


def measure_grid():
    jobs = [grid_job(LARGE_SIDE, 96, threads) for threads in THREAD_COUNTS]
    rates = best_rates(*jobs, rounds=15)
    yield Row(f"the grid on {LARGE_SIDE}², cells a second on one thread", rates[0])
    yield from speedup_rows("the grid", rates, target=10)


def measure_hashlife():
    cases = {path.name.split(".")[0]: (path, n) for path, n in exponents_by_path().items()}
    rates_by_pattern = []
    for name in [name for name in LONGEST_PATTERNS if name in cases][:3]:
        path, exponent = cases[name]
        flags = path, "-g", 2**exponent, "--engine", "hashlife"
        results = best_of_each(
            [run_life(*flags, "--threads", threads, repeats=1) for threads in THREAD_COUNTS]
            for _ in range(3)
        )
        require_same_population(name, *results)
        rates_by_pattern.append([1 / result.seconds for result in results])
        yield Row(f"HashLife on {name} 2^{exponent}, seconds on one thread", results[0].seconds)
        yield from speedup_rows(name, rates_by_pattern[-1])
    mean_rates = [geometric_mean(rates) for rates in zip(*rates_by_pattern, strict=True)]
    yield from speedup_rows("HashLife's geometric mean", mean_rates, target=6)


def measure_search():
    rounds = [[run_search(SOUPS, workers) for workers in THREAD_COUNTS] for _ in range(2)]
    if any(run.census != rounds[0][0].census for runs in rounds for run in runs):
        sys.exit("different numbers of workers gave different censuses")
    rates = [max(run.soups_per_second for run in runs) for runs in zip(*rounds, strict=True)]
    yield Row("the search, soups a second on one thread", rates[0])
    yield from speedup_rows("the search", rates, target=12)


def measure():
    yield Row("cores, without hyperthreads", psutil.cpu_count(logical=False))
    yield from measure_grid()
    yield from measure_hashlife()
    yield from measure_search()
