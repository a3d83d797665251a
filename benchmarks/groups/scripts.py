"""This group times the small calls of Golly's scripts. `benchmarks.timing` defines the unit."""

import itertools
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.rows import Row
from benchmarks.timing import time_in_units
from conwaylab.cli.script.terminal_host import TerminalHost
from conwaylab.core.document import Document
from conwaylab.core.pattern import Pattern
from conwaylab.rules.life_like import LIFE
from conwaylab.scripting.host import Scene
from conwaylab.scripting.running import golly_module_in_place
from conwaylab.scripting.workspace import Workspace

SEED_SIDE = 8
SEED_CELLS = 20
SEED_COUNT = 50
SCAN_SIDE = 100


def random_seeds():
    """Return cell lists of 20 random cells in an 8×8 square."""
    generator = np.random.default_rng(1)
    chosen = [generator.choice(SEED_SIDE**2, SEED_CELLS, replace=False) for _ in range(SEED_COUNT)]
    return [np.stack(np.divmod(cells, SEED_SIDE), axis=1).ravel().tolist() for cells in chosen]


def search(g, seeds):
    for seed in seeds:
        g.new("")
        g.putcells(seed)
        g.run(100)
        g.getpop()
        g.getcells(g.getrect())


def follow(g, seed):
    """Run a pattern for 100 generations one at a time, as a script that looks for a period does."""
    g.new("")
    g.putcells(seed)
    for _ in range(100):
        g.run(1)
        g.hash(g.getrect())


def scan(g, visit):
    """Step the cells, so that no state is known already, and then visit each cell of a square."""
    g.run(1)
    for y, x in itertools.product(range(-SCAN_SIDE // 2, SCAN_SIDE // 2), repeat=2):
        visit(x, y)


def measure_rounds(g):
    seeds = random_seeds()
    for rule, target in (("B3/S23", 4), ("LifeHistory", None), ("B3/S23:T64,48", None)):
        g.new("")
        g.setrule(rule)
        search(g, seeds * 10)  # This gives any compiling time to happen.
        (cost,) = time_in_units(partial(search, g, seeds))
        label = f"`new`, `putcells`, `run(100)`, `getpop` and `getcells`, {rule}, units"
        yield Row(label, cost / len(seeds), at_most=target)
    g.setrule("B3/S23")
    (cost,) = time_in_units(partial(follow, g, g.parse("b2o$2o$bo!")))
    yield Row("`run(1)` and `hash`, units", cost / 100)


def measure_cells(g):
    for rule in ("B3/S23", "B3/S23:T200,150"):
        g.new("")
        g.setrule(rule)
        g.select([-100, -75, 200, 150])
        g.randfill(37)
        (reading,) = time_in_units(partial(scan, g, g.getcell))
        # Each scan's step also applies the cells that the scan before it has set.
        (writing,) = time_in_units(partial(scan, g, lambda x, y: g.setcell(x, y, x * y % 3 & 1)))
        yield Row(f"`getcell`, {rule}, units", reading / SCAN_SIDE**2, at_most=0.05)
        yield Row(f"`setcell`, {rule}, units", writing / SCAN_SIDE**2, at_most=0.05)


def measure():
    blank = Document(Pattern(), LIFE)
    workspace = Workspace(TerminalHost([]), Scene(blank, blank))
    with golly_module_in_place(workspace, Path(__file__), set()):
        import golly

        yield from measure_rounds(golly)
        yield from measure_cells(golly)
