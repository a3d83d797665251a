"""What `identify` and `census` say about a pattern."""

from unittest.mock import Mock

import pytest

import conwaylab as life
from conwaylab import LifeError, Pattern, World
from conwaylab.analysis.fate import dispatch
from conwaylab.catalog.lookup import built_in_entries
from tests.support import commands, oracle

BLOCK, GLIDER = life.pattern("block"), life.pattern("glider")


@pytest.mark.parametrize(
    "entry", [e for e in built_in_entries() if e.apgcode], ids=lambda e: e.name
)
def test_apgcodes_in_any_phase_and_orientation(entry):
    """The catalog's codes were checked against python-lifelib."""
    world = World(entry.pattern.transform("rotate-90").shift(-9, 10**20), entry.rule).step(3)
    identity = life.identify(world)
    assert (identity.apgcode, identity.period) == (entry.apgcode, entry.period or 1)
    assert world.generation == 3


def test_a_spaceship_has_a_speed_a_heat_and_a_population_range():
    glider = life.identify(GLIDER.transform("flip-x"))
    assert (glider.kind, glider.name, glider.displacement) == ("spaceship", "glider", (-1, 1))
    assert (glider.speed, glider.heat) == ("c/4 diagonal", 4)
    assert life.identify(life.pattern("lwss")).population_range == (9, 12)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("r-pentomino", ("settles", 1103, 116, 2)),
        ("diehard", ("dies", 130, 0, None)),
        ("gosper-glider-gun", ("gun", 0, 36, 30)),
        ("simkin-glider-gun", ("gun", 0, 36, 120)),
    ],
)
def test_fates(name, expected):
    identity = life.identify(life.pattern(name))
    assert (identity.kind, identity.generation, identity.population, identity.period) == expected


def test_a_budget_that_runs_out():
    acorn = life.pattern("acorn")
    assert "not settled after 100 generations" in str(life.identify(acorn, generations=100))
    assert life.identify(acorn, generations=100).ran_out == "generations"
    with pytest.raises(LifeError, match="not settled after 100 generations"):
        life.census(acorn, generations=100)


def test_a_steady_population_is_not_enough():
    """The glider needs some 600 generations to reach the block, and both then vanish or change."""
    cells = GLIDER | BLOCK.shift(150, 152)
    identity = life.identify(cells)
    assert identity.generation > 580
    assert identity.population == len(oracle.step(set(cells), identity.generation))


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("torus", [False, True])
def test_boards_settle_when_the_oracle_says(seed, torus):
    cells, seen = frozenset(oracle.soup(seed, 13, 9)), {}
    world = World(Pattern(cells), size=(13, 9), edges="torus" if torus else "dead")
    while cells not in seen:
        seen[cells] = len(seen)
        cells = frozenset(oracle.step(cells, size=(13, 9), torus=torus))
    identity = life.identify(world)
    assert (identity.generation, identity.population) == (seen[cells], len(cells))
    assert identity.period == (len(seen) - seen[cells] if cells else None)


def test_other_rules():
    assert life.identify(life.loads("2A$2B!", rule="/2/3")).speed == "c orthogonal"
    assert life.identify(Pattern([(0, 0), (1, 1)]), "B2/S").period == 2


@pytest.mark.parametrize(
    ("cells", "objects"),
    [
        (BLOCK | BLOCK.shift(3, 0), {"xs4_33": 2}),
        (life.pattern("pulsar"), {"xp3_co9nas0san9oczgoldlo0oldlogz1047210127401": 1}),
        (life.pattern("xs6_39c") | GLIDER.shift(9, 9), {"xs6_39c": 1, "xq4_153": 1}),
        (GLIDER | GLIDER.shift(5, 5), {"xq4_153": 2}),
        (life.pattern("pentadecathlon") | BLOCK.shift(10**25, 0), {"xp15_4r4z4r4": 1, "xs4_33": 1}),
        (Pattern(), {}),
    ],
)
def test_what_counts_as_one_object(cells, objects):
    assert life.census(cells).objects == objects


def test_a_census_of_a_torus_joins_objects_across_its_edges():
    corners = {(0, 0), (14, 0), (0, 8), (14, 8)}
    world = World(Pattern(corners | {(5, 4), (6, 4), (7, 4)}), size=(15, 9), edges="torus")
    assert life.census(world).objects == {"xs4_33": 1, "xp2_7": 1}


@pytest.mark.parametrize("is_built", [False, True])
@pytest.mark.parametrize("timeout", [None, 600])
def test_the_path_taken_does_not_depend_on_earlier_calls(timeout, is_built, monkeypatch):
    monkeypatch.setattr(dispatch, "is_built", lambda _: is_built)
    monkeypatch.setattr(
        dispatch, "soup_runner_for", compiled := Mock(wraps=dispatch.soup_runner_for)
    )
    for calls in (1, 2, 3):
        assert life.identify("r-pentomino", timeout=timeout).generation == 1103
        assert compiled.call_count == (calls if is_built or timeout is None else 0)


@pytest.mark.slow
def test_a_single_analysis_command_does_not_compile_the_soup_search(tmp_path):
    for arguments in (["identify"], ["census"], ["run", "--until-stable"]):
        done = commands.life(*arguments, "diehard", env={"CONWAYLAB_CACHE": str(tmp_path)})
        assert "130" in done.stdout + done.stderr
        assert "Compiling soups" not in done.stderr


def test_a_pattern_that_ignores_its_boundaries_is_followed_once(monkeypatch):
    monkeypatch.setattr(dispatch, "_find_fate", followed := Mock(wraps=dispatch._find_fate))
    world = life.loads("x = 9, y = 8, rule = LifeHistory\n.A$2.A$3A5$F!")
    assert (life.identify(world).name, followed.call_count) == ("glider", 1)
