"""This group times the grid engine on finite boards, against the vector limit and NumPy."""

import random
import sys
from unittest import mock

import conwaylab as life
from benchmarks.commands import LIFE_COMMAND, MB, fastest_run, run_life
from benchmarks.rows import Row
from benchmarks.timing import SOUP_DENSITY, best_rates, compile_seconds, numpy_step, time_call
from benchmarks.vector_limit import gates_per_cell, limit_job

LARGE_SIDE = 16384


def grid_job(side, generations, threads=1, rule="B3/S23", edges="torus"):
    """Return a function that steps a soup, and returns the number of cells that it updated."""
    world = life.World.random(
        (side, side), SOUP_DENSITY, 1, rule=rule, edges=edges, engine="grid", threads=threads
    )

    def job():
        world.step(generations)
        return side * side * generations

    return job


def numpy_job(side):
    """Return a job like `grid_job` that steps one generation in plain NumPy."""
    cells = life.World.random((side, side), SOUP_DENSITY, 1).to_numpy().copy()

    def job():
        cells[...] = numpy_step(cells)
        return side * side

    return job


def simulate_sixteen_threads(side, edges):
    """Split a board as for 16 threads, and let one thread step every part.

    Return the share of the time that is serial, which other threads could not have taken over, and
    the speed relative to a board that is not split.
    """
    parallel_seconds = []

    def run_on_one_thread(work, thread_count):
        parallel_seconds.append(time_call(lambda: work(0)))

    with (
        mock.patch("conwaylab.system.threads.core_count", lambda: 16),
        mock.patch("conwaylab.engines.grid.parallel.run_in_parallel", run_on_one_thread),
    ):
        whole_job = grid_job(side, 96, threads=1, edges=edges)
        split_job = grid_job(side, 96, threads=16, edges=edges)
        whole_rate, split_rate = best_rates(whole_job, split_job, rounds=8)
        parallel_seconds.clear()
        total_seconds = sum(time_call(split_job) for _ in range(5))
    return 1 - sum(parallel_seconds) / total_seconds, split_rate / whole_rate


def random_rule(rng):
    def random_counts():
        return "".join(count for count in "012345678" if rng.random() < 0.5)

    return f"B{random_counts()}/S{random_counts()}"


def measure_one_thread():
    limit, rate = best_rates(limit_job(), grid_job(1024, 1000), rounds=300)
    yield Row(f"the limit at {gates_per_cell()} gates, cells a second", limit)
    yield Row("1024², cells a second", rate)
    yield Row("1024² ÷ the limit", rate / limit, at_least=0.85)
    ratios = []
    for side, generations in ((1000, 1000), (1024, 1000), (2048, 300), (LARGE_SIDE, 24)):
        dead_rate, torus_rate = best_rates(
            grid_job(side, generations, edges="dead"), grid_job(side, generations), rounds=60
        )
        ratios.append(dead_rate / torus_rate)
    yield Row("dead edges ÷ a torus, worst of four sizes", min(ratios), at_least=0.95)
    rate, numpy_rate = best_rates(grid_job(2048, 500), numpy_job(2048), rounds=50)
    yield Row("2048² ÷ NumPy with roll", rate / numpy_rate, at_least=200)


def measure_large_board():
    small_rate, large_rate, two_thread_rate = best_rates(
        grid_job(1024, 6000),
        grid_job(LARGE_SIDE, 24),
        grid_job(LARGE_SIDE, 24, threads=2),
        rounds=50,
    )
    name = f"{LARGE_SIDE}²"
    yield Row(f"{name} ÷ 1024²", large_rate / small_rate, at_least=0.8)
    yield Row(f"{name}, two threads ÷ one", two_thread_rate / large_rate, at_least=1.7)
    for edges in ("torus", "klein"):
        serial_share, relative_speed = simulate_sixteen_threads(LARGE_SIDE, edges)
        label = f"{name} {edges} in 16 parts"
        yield Row(f"{label}, % of the time that is serial", 100 * serial_share, at_most=1)
        yield Row(f"{label} on one thread ÷ in one part", relative_speed)
    size = f"{LARGE_SIDE}x{LARGE_SIDE}"
    result = run_life("--random", "37%", "--size", size, "--edges", "torus", "-g", 16, repeats=1)
    # The target allows four bits for each cell, and 300 MB for everything else.
    yield Row(f"{name}, peak MB", result.megabytes, at_most=LARGE_SIDE**2 // 2 // MB + 300)


def measure_random_rules():
    rng = random.Random(1)
    rules = [random_rule(rng) for _ in range(50)]
    slowest_compile = max(compile_seconds(rule, size=(9, 9), edges="torus") for rule in rules)
    jobs = [grid_job(1024, 500, rule=rule) for rule in ["B3/S23", *rules]]
    life_rate, *other_rates = best_rates(*jobs, rounds=20)
    yield Row("worst of 50 rules ÷ B3/S23", min(other_rates) / life_rate, at_least=0.5)
    yield Row("worst of 50 rules, seconds to compile", slowest_compile, at_most=0.3)


def measure_start_up():
    small_run = fastest_run([*LIFE_COMMAND, "run", "glider", "-g", 100], repeats=9)
    numpy_import = fastest_run([sys.executable, "-c", "import numpy"], repeats=9)
    yield Row("a small run ÷ importing NumPy", small_run.seconds / numpy_import.seconds, at_most=3)


def measure():
    yield from measure_one_thread()
    yield from measure_large_board()
    yield from measure_random_rules()
    yield from measure_start_up()
