"""Small calls, against one step of a 32² board with `np.roll`, which is the unit."""

import os
import time
from functools import partial

import numpy as np

import conwaylab as life
from benchmarks.common import LIFE, figure, weigh

_TURN_SECONDS = 0.004


def rolled(cells):
    """The quick way to write it: four rolls, not eight."""
    rows = cells + np.roll(cells, 1, -2) + np.roll(cells, -1, -2)
    total = rows + np.roll(rows, 1, -1) + np.roll(rows, -1, -1)
    return (total == 3) | (total == 4) & (cells == 1)


def soup(*shape, dtype=np.uint8):
    return (np.random.default_rng(1).random(shape, np.float32) < 0.37).astype(dtype)


def best_seconds(*calls, rounds=40):
    """Each call's mean in its best turn. They take turns, so a slow spell hits all."""

    def turn(call, count):
        start = time.perf_counter()
        for _ in range(count):
            call()
        return (time.perf_counter() - start) / count

    counts = [int(_TURN_SECONDS / min(turn(call, 1), turn(call, 1))) + 1 for call in calls]
    return np.min([[*map(turn, calls, counts)] for _ in range(rounds)], axis=0)


def units(*calls):
    unit, *seconds = best_seconds(partial(rolled, soup(32, 32)), *calls)
    return np.array(seconds) / unit


def worlds():
    for side in (32, 4000):
        world = life.World.random((side, side), 0.37, 1, edges="torus")
        yield f"{side}² torus", side, world.step(300)
    for engine in ("grid", "tiles", "hashlife", "auto"):
        world = life.World.random((300, 300), 0.37, 1, edges="open", engine=engine)
        yield f"300² soup, {engine}", 300, world.step(300)


def edited_step_units(world, side, edit):
    """What an edit adds to a step. Steps with and without one take turns, as the world changes."""
    extras = []
    for x, y in np.random.default_rng(2).integers(0, side - 3, (1000, 2)).tolist():
        start = time.perf_counter()
        edit(x, y)
        world.step()
        middle = time.perf_counter()
        world.step()
        extras.append(middle - start - (time.perf_counter() - middle))
    return np.median(extras) / best_seconds(partial(rolled, soup(32, 32)))[0]


def measure():
    yield figure("the unit, microseconds", 1e6 * best_seconds(partial(rolled, soup(32, 32)))[0])
    yield from arrays()
    yield from edits()
    yield from patterns()
    yield from statistics()


def arrays():
    sides = [(8, 8), (32, 32), (128, 128), (500, 500), (4096, 4096)]
    for shape in [*sides, (4, 8, 8), (10_000, 8, 8), (1000, 32, 32), (16, 1000, 1000)]:
        ratios = []
        for dtype, edges in ((np.uint8, "torus"), (np.uint8, "dead"), (np.int64, "torus")):
            cells = soup(*shape, dtype=dtype)
            calls = partial(rolled, cells), partial(life.evolve, cells, 1, edges=edges)
            theirs, ours = best_seconds(*calls, rounds=40 if cells.size < 1 << 22 else 3)
            ratios.append(theirs / ours)
        yield f"`np.roll` ÷ `evolve(a, 1)`, {'×'.join(map(str, shape))}", min(ratios), ">=", 2
    boards = soup(10_000, 32, 32)
    calls = (
        partial(np.ones, (11, *boards.shape), np.uint8),
        partial(life.evolve, boards, 10, edges="torus", history=True),
    )
    filling, ours = best_seconds(*calls, rounds=10)
    yield "a history of 10,000×32×32 for 10 ÷ filling it", ours / filling, "<=", 2
    blinker = np.pad([[1, 1, 1]], ((2, 2), (1, 1)))
    yield figure(
        "a blinker for 10^30, milliseconds",
        1000 * best_seconds(partial(life.evolve, blinker, 10**30), rounds=5)[0],
    )


def edits():
    glider = life.pattern("glider")
    for name, side, world in worlds():
        set_cell = partial(lambda world, x, y: world.__setitem__((x, y), 1), world)
        paste = partial(lambda world, x, y: world.paste(glider, (x, y)), world)
        yield (
            f"`w[x, y] = 1` before a step, {name}, units",
            edited_step_units(world, side, set_cell),
            "<=",
            1,
        )
        yield f"pasting a glider, {name}, units", edited_step_units(world, side, paste), "<=", 3
        reads = [
            partial(world.__getitem__, (9, 20)),
            *(partial(world.neighbors, *cell) for cell in ((9, 20), (0, 0), (16, 24))),
        ]
        yield f"`w[x, y]` and `neighbors`, {name}, worst units", max(units(*reads)), "<=", 0.5


def patterns():
    glider, gun = life.pattern("glider"), life.pattern("gosper-glider-gun")
    samples = {
        "gliders": (glider, glider.shift(2, 1)),
        "guns": (gun, gun.shift(5, 3)),
        "16² soups": (life.pattern("soup:a0"), life.pattern("soup:a1")),
        "far gliders": (glider | glider.shift(10**6, 999), glider),
    }
    for name, (a, b) in samples.items():
        operators = [
            partial(getattr(a, f"__{each}__"), b)
            for each in ("or", "and", "xor", "sub", "le", "eq")
        ]
        costs = units(*operators, partial(a.transform, "rotate-90"), partial(life.evolve, a, 4))
        yield f"operators and `transform`, {name}, worst units", max(costs[:-1]), "<=", 2
        yield f"`evolve(p, 4)`, {name}, units", costs[-1], "<=", 2


def statistics():
    for edges, every in (("torus", 1), ("dead", 1), ("torus", 10)):
        world = life.World.random((512, 512), 0.37, 1, edges=edges)
        stepping, counting = best_seconds(
            partial(world.step, 1000), partial(world.stats, 1000, every)
        )
        yield f"`stats(1000, {every})` ÷ `step(1000)`, 512² {edges}", counting / stepping, "<=", 2
    if os.environ.get("CONWAYLAB_PATTERNS"):
        seconds = min(weigh([*LIFE, "patterns", "reflector"])[0] for _ in range(9))
        yield (
            f"`life patterns reflector` among {len(life.patterns()):,}, seconds",
            seconds,
            "<=",
            0.2,
        )
