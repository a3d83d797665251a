import json
from collections import Counter
from unittest.mock import Mock

import commands
import oracle
import pandas
import pytest
from analyses import general_census

import conwaylab as life
from conwaylab import LifeError, Pattern, World
from conwaylab.analysis.fate import dispatch
from conwaylab.catalog.lookup import entries

BLOCK, GLIDER = life.pattern("block"), life.pattern("glider")


@pytest.mark.parametrize("entry", [e for e in entries() if e.apgcode], ids=lambda e: e.name)
def test_apgcodes_in_any_phase_and_orientation(entry):
    """The catalog's codes were checked against python-lifelib."""
    world = World(entry.pattern.transform("rotate-90").shift(-9, 10**20), entry.rule).step(3)
    identity = life.identify(world)
    assert (identity.apgcode, identity.period) == (entry.apgcode, entry.period or 1)
    assert world.generation == 3


def test_a_ship():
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


@pytest.mark.parametrize(("soups", "miscounted"), [(1000, 3), (20_000, 43)])
def test_search_against_apgsearch(soups, miscounted, cases):
    """apgsearch takes a few boats for gliders (see docs/analysis.md). All else is exact."""
    expected = Counter(json.loads((cases / f"census-{soups}.json").read_text())["objects"])
    expected.update({"xs5_253": miscounted, "xq4_153": -miscounted})
    result = life.search(soups, seed="k_check")
    assert (result.objects, result.unsettled) == (expected, {})


def test_the_gliders_that_really_escape():
    """Counted with no census at all, as the cells far from the origin, five to a glider."""
    result, far = life.search(1000, seed="k_check"), 0
    for number in range(1000):
        cells = (
            World(life.pattern(f"soup:k_check{number}"), engine="hashlife").step(1 << 16).pattern
        )
        escaped = cells.crop((-20_000, -20_000, 40_000, 40_000))  # the c/2 ships are further out
        far += escaped.population - cells.crop((-5000, -5000, 10_000, 10_000)).population
    assert far == 5 * result.objects["xq4_153"] == 5 * 1928


@pytest.mark.slow
@pytest.mark.parametrize("rule", ["B3/S23", "B36/S125", "B2-a/S12", "B2/S34H", "B01245/S0125"])
def test_search_agrees_with_the_general_census(rule):
    result, totals = life.search(200, "other", rule=rule, workers=1), Counter()
    for number in range(200):
        if (soup := f"soup:other{number}") not in result.unsettled:
            totals.update(general_census(life.pattern(soup), rule).objects)
    assert result.objects == totals
    assert result.unsettled_count < 20 < totals.total()


def test_samples_and_lifespans_can_be_checked_by_id():
    result = life.search(60, "ids", workers=3)
    rarest, (soup, lifespan) = list(result.objects)[-1], next(iter(result.longest_lived.items()))
    assert rarest in life.census(life.pattern(result.samples[rarest][0])).objects
    assert life.identify(life.pattern(soup)).generation == pytest.approx(lifespan, abs=2)


def test_soups_that_grow_are_listed():
    result = life.search(3, "x", rule="Seeds")
    assert result.unsettled == {f"soup:x{number}": "grows" for number in range(3)}


def test_a_checkpoint_of_another_search_is_left_alone(tmp_path):
    life.search(5, "one", checkpoint=tmp_path / "a.json")
    with pytest.raises(LifeError, match="another search"):
        life.search(5, "two", checkpoint=tmp_path / "a.json")
    assert life.search(9, checkpoint=tmp_path / "a.json").objects == life.search(9, "one").objects


def test_sweep():
    records = life.sweep(["Life", "B34/S34"], ["1/4", 0.5], 2, size=(17, 11), generations=300)
    table = pandas.DataFrame(records)
    assert list(table.rule) == ["B3/S23"] * 4 + ["B34/S34"] * 4
    assert list(table.seed) == [0, 1] * 4
    for record in records[:4]:
        start = set(World.random((17, 11), record["density"], record["seed"]).pattern)
        end = oracle.step(start, record["generations"], size=(17, 11), torus=True)
        assert record["final_density"] == len(end) / 187
        if record["period"]:
            assert oracle.step(end, record["period"], size=(17, 11), torus=True) == end


@pytest.mark.parametrize("is_built", [False, True])
@pytest.mark.parametrize("timeout", [None, 600])
def test_the_path_taken_does_not_depend_on_earlier_questions(timeout, is_built, monkeypatch):
    monkeypatch.setattr(dispatch, "is_built", lambda _: is_built)
    monkeypatch.setattr(
        dispatch, "soup_runner_for", compiled := Mock(wraps=dispatch.soup_runner_for)
    )
    for asked in (1, 2, 3):
        assert life.identify("r-pentomino", timeout=timeout).generation == 1103
        assert compiled.call_count == (asked if is_built or timeout is None else 0)


def test_a_command_does_not_compile_the_search_for_one_question(tmp_path):
    for words in (["identify"], ["census"], ["run", "--until-stable"]):
        done = commands.life(*words, "diehard", env={"CONWAYLAB_CACHE": str(tmp_path)})
        assert "130" in done.stdout + done.stderr
        assert "Compiling soups" not in done.stderr


def test_a_pattern_that_ignores_its_boundaries_is_followed_once(monkeypatch):
    monkeypatch.setattr(dispatch, "_find_fate", followed := Mock(wraps=dispatch._find_fate))
    world = life.loads("x = 9, y = 8, rule = LifeHistory\n.A$2.A$3A5$F!")
    assert (life.identify(world).name, followed.call_count) == ("glider", 1)
