"""Range rules, tables and markings on one thread beside bgolly."""

import os
import statistics
import tempfile
from itertools import product
from pathlib import Path
from unittest import mock

import conwaylab as life
from benchmarks.common import LIFE, PATTERNS, RULES, bgolly, ours, require_agreement, weigh

# Long ranges go by majority, which keeps a soup alive. Then come generations and a target.
RANGES = {
    "Bosco's rule": ("Bosco", 1000, 15),
    "circular, range 5": ("R5,C0,M1,S27..46,B27..36,NC", 100, 3),
    "circular, range 25": ("R25,C0,M1,S1027..2053,B1027..2053,NC", 20, 3),
    "square, range 100": ("R100,C0,M1,S20000..40401,B20000..40401,NM", 300, 3),
    "diamond, range 100": ("R100,C0,M1,S10000..20201,B10000..20201,NN", 100, 3),
    "circular, range 100": ("R100,C0,M1,S15700..31757,B15700..31757,NC", 5, 3),
}
TABLES = {
    "WireWorld/primes.mc": 20,
    "Loops/Evoloop.rle": 13,
    "Loops/Langtons-Loops.rle": 13,
    "Self-Rep/Devore/Devore-rep.rle": 20,
    "Other-Rules/HPP-demo.rle": 9,
    "Other-Rules/Ed-rep.rle": 8,
}


def race(name, path, generations, algorithm, has_markings=False):
    """They take turns, so that a slow spell of the machine hits both."""
    turns = [
        (
            ours(path, "-g", generations, "--threads", 1, repeats=2),
            bgolly(path, generations, algorithm, repeats=1),
        )
        for _ in range(3)
    ]
    own, golly = map(min, zip(*turns, strict=True))
    if has_markings:  # Golly's population counts the markings too
        cells = life.load(path).step(generations).to_numpy()
        own = own._replace(population=int((cells > 0).sum()))
    require_agreement(name, own, golly)
    return f"{name}: {own.seconds:.3f} s, bgolly {golly.seconds:.2f}", golly.seconds / own.seconds


def torus_file(folder, rule, side, generations=0):
    path = Path(folder) / "torus.rle"
    cells = life.World.random((side, side), 0.5, 1, rule=rule, edges="torus").step(generations)
    life.World(cells.pattern, rule, size=(side, side), edges="torus").save(path)
    return path


def megabytes(folder, rule, side):
    """Ours and bgolly's, from a soup that has run for long enough to make a short file."""
    path = torus_file(folder, rule, side, 10)
    golly = weigh(["bgolly", "-a", "Larger than Life", "-q", "-q", "-m", 2, path])[1]
    return ours(path, "-g", 2, "--threads", 1, repeats=2).megabytes, golly


def ranges(folder):
    for name, (rule, generations, target) in RANGES.items():
        path = torus_file(folder, rule, 1024)
        yield *race(f"{name}, 1024² torus", path, generations, "Larger than Life"), ">=", target
    for name, side in product(("circular, range 5", "square, range 100"), (1024, 10000)):
        own, golly = megabytes(folder, RANGES[name][0], side)
        yield f"{name}, {side}²: peak {own:.0f} MB ÷ bgolly's {golly:.0f}", own / golly, "<=", 1


def tables():
    ratios = []
    for file, power in TABLES.items():
        path = PATTERNS / file
        what, ratio = race(f"{path.stem} 2^{power}", path, 1 << power, "RuleLoader")
        ratios.append(ratio)
        yield what, ratio, ">=", 1
    yield "tables: bgolly ÷ ours, geometric mean", statistics.geometric_mean(ratios), ">=", 2


def readiness(folder):
    with mock.patch.dict(os.environ, CONWAYLAB_CACHE=str(Path(folder) / "empty")):
        seconds, name = max(
            (weigh([*LIFE, "run", "block", "--rule", path, "-g", 1, "--json"])[0], path.stem)
            for path in RULES.glob("*.rule")
        )
    yield f"slowest rule file ({name}), command to first step, uncached, seconds", seconds, "<=", 3


def measure():
    with tempfile.TemporaryDirectory() as folder:
        yield from ranges(folder)
        yield from tables()
        path = Path(folder) / "history.rle"
        life.World.random((1024, 1024), 0.37, 1, rule="LifeHistory", edges="open").save(path)
        what, ratio = race("LifeHistory, 1024² soup", path, 128, "RuleLoader", has_markings=True)
        yield what, ratio, ">=", 20
        yield from readiness(folder)
