"""Random rules of each family and random boards, and Golly's own collection, against bgolly.

Every eleventh file of the collection is in the quick test run, and the rest are marked slow.
"""

import base64
import random
import re
from pathlib import Path

import numpy as np
import pytest

from conwaylab import LifeError, Pattern, World, evolve
from conwaylab.rules.hensel import arrangements
from conwaylab.rules.registry import parse_rule
from conwaylab.world.world import simulation_of
from tests.support.golly import (
    RLE_ONLY,
    algorithm_for,
    collection,
    emulated,
    golly_step,
    held,
    load_quietly,
    run_bgolly,
    unzipped,
)

pytestmark = pytest.mark.usefixtures("bgolly")


def digits(rng, least, most):
    return "".join(str(n) for n in range(least, most + 1) if rng.random() < 0.4)


def hensel(rng, least):
    parts = (
        str(count) + "".join(letter for letter in arrangements(count) if rng.random() < 0.5)
        for count in range(least, 9)
    )
    return "".join(part for part in parts if rng.random() < 0.6)


def map_rule(rng, size):
    table = bytes([rng.randrange(128)]) + rng.randbytes(size - 1)
    return "MAP" + base64.b64encode(table).decode().rstrip("=")


FAMILIES = {
    "life-like": lambda rng: f"B{digits(rng, 1, 8)}/S{digits(rng, 0, 8)}",
    "hexagonal": lambda rng: f"B2{digits(rng, 3, 6)}/S{digits(rng, 0, 6)}H",
    "von Neumann": lambda rng: f"B1{digits(rng, 2, 4)}/S{digits(rng, 0, 4)}V",
    "Hensel": lambda rng: f"B{hensel(rng, 1)}/S{hensel(rng, 0)}",
    "MAP": lambda rng: map_rule(rng, rng.choice([64, 4])),
    # Golly 3.3 follows its own help on hexagonal MAP rules only in its Generations algorithm.
    "MAP Generations": lambda rng: map_rule(rng, rng.choice([64, 16, 16])) + "/3",
    "Generations": lambda rng: (
        f"{digits(rng, 0, 8)}/2{digits(rng, 3, 8)}/{rng.choice([3, 4, 9, 256])}"
    ),
    "Hensel Generations": lambda rng: f"{hensel(rng, 0)}/{hensel(rng, 1)}/{rng.randint(3, 7)}",
    "Wolfram": lambda rng: f"W{2 * rng.randrange(128)}",
    "History": lambda rng: "LifeHistory",
    "B0": lambda rng: f"B0{digits(rng, 1, 8)}/S{digits(rng, 0, 7)}",
    "B0 with S8": lambda rng: f"B0{digits(rng, 1, 8)}/S{digits(rng, 0, 7)}8",
}
BOARDS = [
    *("P{w},{h}", "T{w},{h}", "T{w}+{s},{h}", "T{w},{h}-{s}", "C{w},{h}", "S{w}"),
    *("K{w}*,{h}", "K{w},{h}*", "K{w}*+1,{h}", "K{w},{h}*+1"),
    *("T0,{h}", "T{w},0", "P0,{h}", "P{w},0"),
]


def random_states(seed, rule, width, height):
    rng = np.random.default_rng(seed)
    states = rng.integers(0, parse_rule(rule).states, (height, width))
    return np.where(rng.random((height, width)) < 0.7, rng.integers(0, 2, (height, width)), states)


def step_in_quicklife(world, generations, folder):
    """Golly runs alternating B0 rules only in QuickLife, whose output has no position."""
    world.save(start := Path(folder) / "start.rle")
    return run_bgolly(start, world.generation + generations, folder, "QuickLife")


def assert_same_as_golly(start, ends, folder):
    generations = ends[0].generation - start.generation
    if parse_rule(start.rule).phases == 1:
        expected = golly_step(start, generations, folder)
        assert [end.pattern for end in ends] == [expected] * len(ends)
    else:
        expected = step_in_quicklife(start, generations, folder)
        is_finite = start.size and all(start.size)
        ours = Pattern.from_numpy(held(ends[0])) if is_finite else ends[0].pattern
        assert np.array_equal(ours.to_numpy(), expected.to_numpy())
        assert len({end.pattern for end in ends}) == 1


@pytest.mark.slow
@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("seed", range(3))
def test_rule_families_on_every_engine(family, seed, tmp_path):
    rule = FAMILIES[family](random.Random(seed))
    cells = Pattern.from_numpy(random_states(seed, rule, 37, 22)).shift(-20, 3)
    ends = [
        World(cells, rule, engine=engine).step(3).step(38 + seed)
        for engine in ("grid", "tiles", "hashlife", "streamlife")
        if engine != "streamlife" or parse_rule(rule).states == 2
    ]
    assert_same_as_golly(World(cells, rule), ends, tmp_path)


@pytest.mark.parametrize("board", BOARDS)
@pytest.mark.parametrize(
    "rule", ["B34/S234", "345/2/4", "B2-a3/S12", "B013/S23", "Sand-square4cyclic_emulated", "HPP"]
)
def test_boards(board, rule, tmp_path):
    rng = random.Random(board + rule)
    width, height = rng.randint(5, 70), rng.randint(5, 40)
    width, height = (width & ~1, height & ~1) if "*+" in board else (width, height)
    suffix = board.format(w=width, h=height, s=rng.randint(1, 4))
    states = random_states(1, rule, width, width if board[0] == "S" else height)
    start = World(Pattern.from_numpy(states), f"{rule}:{suffix}")
    is_b0_on_a_board = rule.startswith("B0") and all(start.size)
    if is_b0_on_a_board:
        start = emulated(states, rule, suffix)
    end = start.copy().step(151)
    assert_same_as_golly(start, [end], tmp_path)
    if all(start.size):
        batch = evolve(np.stack([states] * 40), 151, f"{rule}:{suffix}", complement=True)
        assert np.array_equal(batch[-1], held(end) if is_b0_on_a_board else end.to_numpy())


ROOT = Path("/usr/share/golly/Patterns")


def opened(path, **options):
    """None for the three rules of Golly's JvN algorithm."""
    try:
        return load_quietly(path, **options)
    except LifeError as error:
        if re.search("'(JvN29|Nobili32|Hutton32)' is one of von Neumann's", str(error)):
            return None
        raise


@pytest.mark.slow
def test_only_von_neumanns_patterns_are_refused(golly_patterns):
    refused = [path for path in collection(ROOT) if not opened(path)]
    assert {path.relative_to(ROOT).parts[:2] for path in refused} == {("Self-Rep", "JvN")}


@pytest.mark.parametrize(
    "path",
    [
        pytest.param(path, marks=pytest.mark.slow if number % 11 else ())
        for number, path in enumerate(collection(ROOT))
        if "JvN" not in path.parts or opened(path)
    ],
    ids=lambda path: str(path.relative_to(ROOT)),
)
def test_collection(path, golly_patterns, tmp_path):
    file, rules = unzipped(path, tmp_path)
    world = opened(path)
    rule, algorithm, ends = simulation_of(world).rule, algorithm_for(world), [world]
    if not world.board and not rule.weighted_sum:
        ends.append(opened(path, engine="hashlife"))
        if rule.logic and world.population < 10**7:
            ends.append(opened(path, engine="tiles"))
    for generations in (37, 63):  # to an odd generation, and then to an even one
        goal = world.generation + generations
        expected = run_bgolly(file, goal, tmp_path, algorithm, rules, rule=rule)
        for end in ends:
            cells = end.step(generations).pattern
            if algorithm in RLE_ONLY:
                assert np.array_equal(cells.to_numpy(), expected.to_numpy())
            else:
                assert cells == expected


@pytest.mark.slow
@pytest.mark.parametrize("name", ["agar-p3", "herringbone-agar-p14", "lightspeed-bubble"])
def test_agars_after_10000_generations(name, golly_patterns, tmp_path):
    (path,) = golly_patterns.rglob(f"{name}.rle")
    expected = run_bgolly(path, 10_000, tmp_path, "QuickLife")
    assert np.array_equal(load_quietly(path).step(10_000).pattern.to_numpy(), expected.to_numpy())
