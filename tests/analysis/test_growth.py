"""Identifying guns, puffers and rakes, and patterns that only seem to grow for ever."""

import pickle

import pytest

import conwaylab as life
from conwaylab import LifeError, Pattern, World
from tests.support import lifewiki, oracle
from tests.support.analysis import moved
from tests.support.commands import life as command
from tests.support.commands import records

BLOCK, GLIDER, GUN = map(life.pattern, ("block", "glider", "gosper-glider-gun"))

needs_lifewiki = pytest.mark.skipif(not lifewiki.ZIP.exists(), reason="LifeWiki's zip is absent")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "kind", "period", "displacement", "speed", "emits"),
    [
        ("gosper-glider-gun", "gun", 30, (0, 0), None, {"xq4_153": 1}),
        ("space-rake", "rake", 20, (10, 0), "c/2 orthogonal", {"xq4_153": 1}),
        ("blinker-puffer", "puffer", 8, (-4, 0), "c/2 orthogonal", {"xp2_7": 1}),
        ("ten-cell-growth", "puffer", 288, (-24, -24), "c/12 diagonal", {"xs4_33": 8}),
    ],
)
def test_emitters_are_identified_in_any_phase_and_position(
    name, kind, period, displacement, speed, emits
):
    world = World(life.pattern(name).transform("transpose").shift(10**20, -7)).step(7)
    found = life.identify(world)
    assert (found.kind, found.period, found.speed, found.emits) == (kind, period, speed, emits)
    assert found.displacement == displacement[::-1]
    with pytest.raises(LifeError, match=f"a {kind} of period {period}, so it never settles"):
        life.census(world)


@pytest.mark.slow
def test_a_dirty_puffers_output_matches_its_gain_in_population():
    found, world = life.identify("puffer-train"), life.load("puffer-train").step(10_000)
    before = world.population
    # The output includes a pulsar, whose population repeats only every third generation.
    gain = world.step(3 * found.period).population - before
    assert (found.kind, found.period, found.displacement) == ("puffer", 140, (70, 0))
    assert gain == 3 * sum(n * len(life.pattern(code)) for code, n in found.emits.items())


@pytest.mark.slow
def test_an_emitter_is_reported_as_text_and_as_json():
    text = command("identify", "space-rake").stdout
    assert "rake, period 20, moving (10, 0): c/2 orthogonal" in text
    assert "1  xq4_153  glider" in text
    assert records("identify", "space-rake")[0]["emits"] == {"xq4_153": 1}
    assert records("run", "space-rake", "--until-stable", "-g", 900)[-1]["generation"] == 900


@pytest.mark.slow
def test_a_gun_that_is_hit_later_is_not_identified_as_a_gun():
    doomed = GUN | GLIDER.shift(-1490, -1498)
    assert not set(GUN) <= set(World(doomed).step(9000).pattern)
    assert life.identify(doomed).kind == "settles"
    assert life.identify(GUN | GLIDER.shift(-(10**12), -(10**12) - 8), generations=3000).ran_out


def test_a_gun_whose_stream_is_blocked_far_away_is_not_identified_as_a_gun():
    stream = World(GUN).step(3000).pattern.crop((700, 0, 200, 900))
    x, y = max(stream)
    found = life.identify(GUN | BLOCK.shift(x + 10**9, y + 10**9), generations=2000)
    assert (found.kind, found.growth_estimate) == ("unsettled", "linear")
    assert life.identify(GUN | BLOCK.shift(x + 10**9, y + 10**9 + 40)).kind == "gun"


@pytest.mark.parametrize("distance", [50, 700, 10**7])
def test_two_guns_at_any_distance(distance):
    found = life.identify(GUN | GUN.transform("flip-x").shift(-distance, 3))
    assert (found.kind, found.period, found.emits) == ("gun", 30, {"xq4_153": 2})


def test_emitters_with_different_velocities():
    rake = life.pattern("space-rake")
    found = life.identify(rake.transform("flip-x").shift(-300, 0) | GUN.shift(0, 90))
    assert (found.kind, found.period, found.displacement) == ("rake", 60, None)
    assert (found.emits, found.name) == ({"xq4_153": 5}, "Gosper glider gun, Space rake")


@pytest.mark.slow
@pytest.mark.parametrize("distance", [10**4, 10**17, 10**17 + 1, 10**40])
def test_a_glider_aimed_at_a_far_block(distance):
    hit, missed = (GLIDER | BLOCK.shift(distance, distance + lane) for lane in (2, 12))
    near = life.identify(GLIDER | BLOCK.shift(20, 22))
    if distance > 10**5:
        assert life.identify(hit).ran_out == "generations"
    found = life.identify(hit, generations=10**42)
    assert (found.kind, found.objects) == (near.kind, near.objects)
    assert found.generation == near.generation + 4 * (distance - 20)
    assert (life.identify(missed).kind, life.identify(missed).generation) == ("settles", 0)


def test_the_limit_that_was_reached_is_reported():
    timed = life.identify(World.random((600, 500), 0.4, 1, edges="open"), timeout=0)
    assert (timed.kind, timed.ran_out) == ("unsettled", "timeout")
    assert str(timed) == "not settled after 0 generations: the timeout was reached"
    (record,) = records("identify", "acorn", "-g", 300)
    assert (record["ran_out"], record["followed"]) == ("generations", 300)
    with pytest.raises(LifeError, match="the timeout was reached"):
        life.census(World.random((60, 50), 0.4, 1), timeout=0)
    giant = life.identify(World(GUN).step(10**12))
    assert (giant.ran_out, giant.growth_estimate) == ("cells", None)


@pytest.mark.parametrize(
    ("source", "rule", "estimate"),
    [
        ("acorn", "Seeds", "quadratic"),
        ("langtons-ant", None, "linear"),
        ("acorn", "B3/S12345", "quadratic"),
    ],
)
def test_other_growth_is_estimated(source, rule, estimate):
    world = life.load(source, rule=rule).step(12_000 if source == "langtons-ant" else 0)
    found = life.identify(world, generations=10_000 if source == "langtons-ant" else 400)
    assert (found.kind, found.growth_estimate) == ("unsettled", estimate)
    assert f"looks {estimate} (an estimate" in str(found)
    assert pickle.loads(pickle.dumps(found)) == found


def test_separate_oscillators_count_as_one_with_a_longer_period():
    names = "pentadecathlon", "twin-bees-shuttle", "figure-eight", "tumbler"
    cells = set().union(*(moved(life.pattern(name), 0, 40 * n) for n, name in enumerate(names)))
    found = life.identify(Pattern(cells))
    assert (found.kind, found.period) == ("oscillator", 15 * 23 * 8 * 7)


def test_a_large_fleet_of_gliders_is_counted_and_respects_a_timeout():
    fleet = Pattern(
        cell for x in range(0, 200, 5) for y in range(0, 150, 5) for cell in moved(GLIDER, x, y)
    )
    assert life.census(fleet | BLOCK.shift(-20, -9)).objects == {"xq4_153": 1200, "xs4_33": 1}
    assert life.identify(fleet, timeout=0).ran_out == "timeout"


@needs_lifewiki
@pytest.mark.parametrize(
    ("name", "kind", "period"),
    [("35p52", "oscillator", 52), ("60p312", "oscillator", 312), ("period36glidergun", "gun", 36)],
)
def test_lifewikis_long_periods(name, kind, period):
    world = life.load(f"{lifewiki.ZIP}/{name}.rle")
    assert life.identify(world).kind == kind
    world.step(2 * period)  # The gun's file has sparks that do not come back.
    found, first = life.identify(world), life.objects(world)[0]
    assert (found.kind, found.period) == (kind, period)
    assert (first.kind, first.period) == (kind, period)
    assert set(first.pattern) <= oracle.step(set(first.pattern), period)


@needs_lifewiki
def test_a_sample_of_lifewiki_agrees_with_its_comments():
    claims = [each for each in lifewiki.claims(lifewiki.ZIP) if each[2].group != "other"]
    for name, data, claim in claims[::16]:
        assert lifewiki.agrees(claim, lifewiki.identified(data)), name


@pytest.mark.slow
@needs_lifewiki
def test_all_but_four_of_lifewikis_files_agree_with_their_comments():
    """docs/analysis.md says why each of the four differs."""
    differing = [
        name.removesuffix(".rle")
        for name, data, claim in lifewiki.claims(lifewiki.ZIP)
        if claim.group != "other" and not lifewiki.agrees(claim, lifewiki.identified(data))
    ]
    assert differing == ["alternatepiorbital", "fumaroleonbeluchenkosp13", "linepuffer", "ruler"]
