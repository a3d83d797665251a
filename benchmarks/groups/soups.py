"""This group compares the `auto` engine with Golly's QuickLife, on soups on the open plane."""

import tempfile

from benchmarks.commands import (
    best_of_each,
    require_same_population,
    run_bgolly,
    run_life,
    write_soup,
)
from benchmarks.rows import Row


def measure_soup(folder, side, generations, golly_target, threads_target=None):
    """Yield the rows for one soup. The targets are speed-ups over QuickLife and over one thread."""
    name = f"{side}² for {generations}"
    path = write_soup(folder, side)
    flags = path, "-g", generations
    # The named engines run first, because `auto` would not compile one for so short a job.
    named_engines = [
        run_life(*flags, "--threads", 1, "--engine", engine, repeats=repeats)
        for engine, repeats in (("grid", 2), ("tiles", 2), ("hashlife", 1))
    ]
    auto = run_life(*flags, "--threads", 1)
    golly = run_bgolly(path, generations, "QuickLife")
    require_same_population(name, auto, golly, *named_engines)
    times = f"{auto.seconds:.3f} s on one thread, QuickLife {golly.seconds:.2f}"
    yield Row(f"{name}: {times}", golly.seconds / auto.seconds, at_least=golly_target)
    one_thread, two_threads = best_of_each(
        [run_life(*flags, "--threads", threads, repeats=1) for threads in (1, 2)] for _ in range(7)
    )
    speedup = one_thread.seconds / two_threads.seconds
    yield Row(f"{name}, two threads ÷ one", speedup, at_least=threads_target)
    allowance = 1.5 * min(named_engines).seconds + 0.2
    yield Row(f"{name}: auto ÷ (1.5 × best engine + 0.2 s)", auto.seconds / allowance, at_most=1)


def measure_scaling(folder):
    paths = [write_soup(folder, side) for side in (1024, 3238)]
    # The two sizes take turns, so that a slow spell of the machine affects both.
    small, large = best_of_each(
        [run_life(path, "-g", 4096, "--threads", 1, repeats=1) for path in paths] for _ in range(7)
    )
    label = "ten times the area (1024² to 3238²)"
    yield Row(f"{label}, time", large.seconds / small.seconds, at_most=12)
    yield Row(f"{label}, memory", large.megabytes / small.megabytes, at_most=12)


def measure():
    with tempfile.TemporaryDirectory() as folder:
        yield from measure_soup(folder, 2048, 4096, golly_target=5, threads_target=1.4)
        yield from measure_soup(folder, 512, 16384, golly_target=2)
        yield from measure_scaling(folder)
