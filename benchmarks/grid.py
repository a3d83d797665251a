"""B3/S23 and other Life-like rules on boards."""

import operator
import os
import random
import sys
import tempfile
import time
from unittest import mock

import numpy as np

import conwaylab as life
from benchmarks import limit
from benchmarks.common import LIFE, MB, best_rates, figure, ours, weigh


def job(side, generations, threads=1, rule="B3/S23", edges="torus"):
    def run():
        world.step(generations)
        return side * side * generations

    options = {"rule": rule, "edges": edges, "engine": "grid", "threads": threads}
    world = life.World.random((side, side), 0.37, 1, **options)
    return run


def numpy_job(side):
    def run():
        rows = cells + np.roll(cells, 1, 0) + np.roll(cells, -1, 0)
        total = rows + np.roll(rows, 1, 1) + np.roll(rows, -1, 1)
        cells[...] = (total == 3) | (total == 4) & (cells == 1)
        return side * side

    cells = life.World.random((side, side), 0.37, 1).to_numpy().copy()
    return run


def in_sixteen_parts(side, edges):
    """One thread does every part. Gives the share of its time that others could not take, and its
    speed beside the uncut board's.
    """
    spent = []

    def alone(work, parts):
        start = time.perf_counter()
        work(0)
        spent.append(time.perf_counter() - start)

    with (
        mock.patch("conwaylab.system.threads.core_count", lambda: 16),
        mock.patch("conwaylab.engines.grid.shares.together", alone),
    ):
        whole, cut = (job(side, 96, threads, edges=edges) for threads in (1, 16))
        rates = best_rates(whole, cut, rounds=8)
        spent.clear()
        start = time.perf_counter()
        for _ in range(5):
            cut()
        return 1 - sum(spent) / (time.perf_counter() - start), rates[1] / rates[0]


def compile_seconds(rule, **options):
    """The first step of a rule that is in no cache."""
    with tempfile.TemporaryDirectory() as empty, mock.patch.dict(os.environ, CONWAYLAB_CACHE=empty):
        start = time.perf_counter()
        life.World(life.pattern("glider"), rule, **options).step()
        return time.perf_counter() - start


def random_rule(rng):
    birth, survival = ("".join(n for n in "012345678" if rng.random() < 0.5) for _ in "BS")
    return f"B{birth}/S{survival}"


def measure():
    ceiling, small = best_rates(limit.job(), job(1024, 1000), rounds=300)
    yield figure(f"the limit at {limit.gates_for_a_cell()} gates, cells a second", ceiling)
    yield figure("1024², cells a second", small)
    yield "1024² ÷ the limit", small / ceiling, ">=", 0.85
    sides = {1000: 1000, 1024: 1000, 2048: 300, 16384: 24}
    pairs = ([job(*each, edges=e) for e in ("dead", "torus")] for each in sides.items())
    dead = min(operator.truediv(*best_rates(*pair, rounds=60)) for pair in pairs)
    yield "dead edges ÷ a torus, worst of four sizes", dead, ">=", 0.95
    middle, rolled = best_rates(job(2048, 500), numpy_job(2048), rounds=50)
    yield "2048² ÷ NumPy with roll", middle / rolled, ">=", 200
    jobs = job(1024, 6000), job(16384, 24), job(16384, 24, threads=2)
    small, large, shared = best_rates(*jobs, rounds=50)
    yield "16384² ÷ 1024²", large / small, ">=", 0.8
    yield "16384², two threads ÷ one", shared / large, ">=", 1.7
    for edges in ("torus", "klein"):
        serial, speed = in_sixteen_parts(16384, edges)
        yield f"16384² {edges} in 16 parts, % of the time outside them", 100 * serial, "<=", 1
        yield figure(f"16384² {edges} in 16 parts on one thread ÷ uncut", speed)
    flags = "--random", "37%", "--size", "16384x16384", "--edges", "torus", "-g", 16
    yield "16384², peak MB", ours(*flags, repeats=1).megabytes, "<=", 16384**2 // 2 // MB + 300
    rng = random.Random(1)
    rules = [random_rule(rng) for _ in range(50)]
    slowest = max(compile_seconds(rule, size=(9, 9), edges="torus") for rule in rules)
    small, *others = best_rates(*(job(1024, 500, rule=r) for r in ["B3/S23", *rules]), rounds=20)
    yield "worst of 50 rules ÷ B3/S23", min(others) / small, ">=", 0.5
    yield "worst of 50 rules, seconds to compile", slowest, "<=", 0.3
    small_run, bare = [*LIFE, "run", "glider", "-g", 100], [sys.executable, "-c", "import numpy"]
    ours_seconds, numpy_seconds = (min(weigh(c)[0] for _ in range(9)) for c in (small_run, bare))
    yield "a small run ÷ importing NumPy", ours_seconds / numpy_seconds, "<=", 3
