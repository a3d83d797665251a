"""This group times small calls of the Python API. `benchmarks.timing` defines the unit."""

import operator
import os
import time
from functools import partial

import numpy as np

import conwaylab as life
from benchmarks.commands import LIFE_COMMAND, fastest_run
from benchmarks.rows import Row
from benchmarks.timing import (
    SOUP_DENSITY,
    best_seconds,
    numpy_step,
    random_array,
    time_in_units,
    unit_seconds,
)

BOARD_SHAPES = [(8, 8), (32, 32), (128, 128), (500, 500), (4096, 4096)]
BATCH_SHAPES = [(4, 8, 8), (10_000, 8, 8), (1000, 32, 32), (16, 1000, 1000)]
SET_OPERATORS = operator.or_, operator.and_, operator.xor, operator.sub, operator.le, operator.eq


def sample_worlds():
    """Yield the name, the side and the World of soups that have run for 300 generations."""
    for side in (32, 4000):
        world = life.World.random((side, side), SOUP_DENSITY, 1, edges="torus")
        yield f"{side}² torus", side, world.step(300)
    for engine in ("grid", "tiles", "hashlife", "auto"):
        world = life.World.random((300, 300), SOUP_DENSITY, 1, edges="open", engine=engine)
        yield f"300² soup, {engine}", 300, world.step(300)


def edit_cost(world, side, edit):
    """Return the median time, in units, that `edit(world, x, y)` adds to a step.

    Steps with and without an edit alternate, because a step's cost changes as the world does.
    """
    extra_seconds = []
    for x, y in np.random.default_rng(2).integers(0, side - 3, (1000, 2)).tolist():
        start = time.perf_counter()
        edit(world, x, y)
        world.step()
        middle = time.perf_counter()
        world.step()
        end = time.perf_counter()
        extra_seconds.append((middle - start) - (end - middle))
    return np.median(extra_seconds) / unit_seconds()


def measure_arrays():
    for shape in BOARD_SHAPES + BATCH_SHAPES:
        ratios = []
        for dtype, edges in ((np.uint8, "torus"), (np.uint8, "dead"), (np.int64, "torus")):
            cells = random_array(*shape, dtype=dtype)
            numpy_seconds, our_seconds = best_seconds(
                partial(numpy_step, cells),
                partial(life.evolve, cells, 1, edges=edges),
                rounds=40 if cells.size < 2**22 else 3,
            )
            ratios.append(numpy_seconds / our_seconds)
        label = f"`np.roll` ÷ `evolve(a, 1)`, {'×'.join(map(str, shape))}"
        yield Row(label, min(ratios), at_least=2)
    boards = random_array(10_000, 32, 32)
    fill_seconds, history_seconds = best_seconds(
        partial(np.ones, (11, *boards.shape), np.uint8),
        partial(life.evolve, boards, 10, edges="torus", history=True),
        rounds=10,
    )
    label = "a history of 10,000×32×32 for 10 ÷ filling an array of its size"
    yield Row(label, history_seconds / fill_seconds, at_most=2)
    blinker = np.pad([[1, 1, 1]], ((2, 2), (1, 1)))
    (seconds,) = best_seconds(partial(life.evolve, blinker, 10**30), rounds=5)
    yield Row("a blinker for 10^30, milliseconds", 1000 * seconds)


def measure_edits():
    glider = life.pattern("glider")

    def set_cell(world, x, y):
        world[x, y] = 1

    def paste_glider(world, x, y):
        world.paste(glider, (x, y))

    for name, side, world in sample_worlds():
        cost = edit_cost(world, side, set_cell)
        yield Row(f"`w[x, y] = 1` before a step, {name}, units", cost, at_most=1)
        cost = edit_cost(world, side, paste_glider)
        yield Row(f"pasting a glider, {name}, units", cost, at_most=3)
        costs = time_in_units(
            partial(world.__getitem__, (9, 20)),
            *(partial(world.neighbors, x, y) for x, y in ((9, 20), (0, 0), (16, 24))),
        )
        yield Row(f"`w[x, y]` and `neighbors`, {name}, worst units", max(costs), at_most=0.5)


def measure_patterns():
    glider = life.pattern("glider")
    gun = life.pattern("gosper-glider-gun")
    pairs = {
        "gliders": (glider, glider.shift(2, 1)),
        "guns": (gun, gun.shift(5, 3)),
        "16² soups": (life.pattern("soup:a0"), life.pattern("soup:a1")),
        "far gliders": (glider | glider.shift(10**6, 999), glider),
    }
    for name, (first, second) in pairs.items():
        *operator_costs, evolve_cost = time_in_units(
            *(partial(function, first, second) for function in SET_OPERATORS),
            partial(first.transform, "rotate-90"),
            partial(life.evolve, first, 4),
        )
        yield Row(f"operators and `transform`, {name}, worst units", max(operator_costs), at_most=2)
        yield Row(f"`evolve(p, 4)`, {name}, units", evolve_cost, at_most=2)


def measure_statistics():
    for edges, every in (("torus", 1), ("dead", 1), ("torus", 10)):
        world = life.World.random((512, 512), SOUP_DENSITY, 1, edges=edges)
        step_seconds, stats_seconds = best_seconds(
            partial(world.step, 1000), partial(world.stats, 1000, every)
        )
        label = f"`stats(1000, {every})` ÷ `step(1000)`, 512² {edges}"
        yield Row(label, stats_seconds / step_seconds, at_most=2)


def measure():
    yield Row("the unit, microseconds", 1e6 * unit_seconds())
    yield from measure_arrays()
    yield from measure_edits()
    yield from measure_patterns()
    yield from measure_statistics()
    if os.environ.get("CONWAYLAB_PATTERNS"):
        seconds = fastest_run([*LIFE_COMMAND, "patterns", "reflector"], repeats=9).seconds
        label = f"`life patterns reflector` among {len(life.patterns()):,}, seconds"
        yield Row(label, seconds, at_most=0.2)
