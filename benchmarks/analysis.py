"""Identify, census, objects and find. The unit is one step of a 32² board with `np.roll`."""

import time
from functools import partial
from itertools import product

import conwaylab as life
from benchmarks.common import best_rates, figure
from benchmarks.small import best_seconds, rolled, soup, units
from conwaylab.catalog.lookup import entries
from conwaylab.catalog.soups import soup_pattern
from conwaylab.core.pattern import TRANSFORMS

GLIDER, BLOCK = life.pattern("glider"), life.pattern("block")
SOUPS = 40_000


def seconds(call):
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def field(shapes, side):
    """A square of copies, which take turns among the shapes."""
    places = enumerate(product(range(0, 12 * side, 12), repeat=2))
    return life.Pattern(
        (x + dx, y + dy) for n, (x, y) in places for dx, dy in shapes[n % len(shapes)]
    )


def fleets(side):
    """Gliders that fly apart from four squares."""
    half = field([GLIDER], side // 2).shift(9, 9)
    half |= half.transform("flip-x").shift(-6 * side - 18, 0)
    return half | half.transform("flip-y").shift(0, -6 * side - 18)


def small_calls():
    life.census_many([GLIDER])  # compiles
    glider, pentomino = units(
        *(partial(life.identify, life.pattern(n)) for n in ("glider", "r-pentomino"))
    )
    yield "identify a glider, in units", glider, "<=", 20
    yield "identify the R-pentomino", pentomino, "<=", 400
    # Each soup is met once, so the time includes learning its new shapes.
    soups = [soup_pattern(f"census{number}", "C1") for number in range(2000)]
    total = seconds(lambda: [life.census(cells) for cells in soups])
    (unit,) = best_seconds(partial(rolled, soup(32, 32)))
    yield "census of a 16×16 soup, on average", total / len(soups) / unit, "<=", 200


def growth():
    life.identify("gosper-glider-gun")  # compiles
    for entry in entries():
        if entry.kind in ("puffer", "rake"):
            yield (
                f"identify {entry.name}, in seconds",
                seconds(partial(life.identify, entry.name)),
                "<=",
                1,
            )


def searches():
    soups = [soup_pattern(f"benchmark{number}", "C1") for number in range(SOUPS)]
    plain, many = best_rates(
        lambda: life.search(SOUPS, "benchmark").soups,
        lambda: len(life.census_many(soups)),
        rounds=3,
    )
    yield figure("search, soups a second", plain)
    yield "census_many ÷ search", many / plain, ">=", 0.5
    # A new seed each time, since symmetric soups never stop making new shapes.
    (symmetric,) = best_rates(lambda: life.search(SOUPS, symmetry="D8_1").soups, rounds=3)
    yield "D8_1 soups ÷ C1", symmetric / plain, ">=", 0.2


def scaling():
    shapes = [
        life.pattern(name).transform(turn)
        for name in ("boat", "toad", "loaf")
        for turn in TRANSFORMS
    ]
    fields = {
        "gliders in one fleet": partial(field, [GLIDER]),
        "gliders in four": fleets,
        "still lifes and oscillators": partial(field, [*shapes, BLOCK]),
    }
    for name, make in fields.items():
        few, many = make(36), make(114)  # 1,296 and 12,996 objects
        sought = GLIDER if "gliders" in name else shapes[0]
        calls = {
            "identify": life.identify,
            "objects": life.objects,
            "find": partial(life.Pattern.find, other=sought),
        }
        for what, call in calls.items():
            short, long = best_seconds(partial(call, few), partial(call, many), rounds=5)
            yield f"{what}, ten times the {name} ({long:.2f} s)", long / short, "<=", 12


def measure():
    for part in (small_calls, growth, searches, scaling):
        yield from part()
