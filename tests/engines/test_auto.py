"""How `auto` chooses, with fake engines whose only work is to move an injected clock."""

import math
from collections import Counter
from dataclasses import replace

import pytest

from conwaylab import LifeError, Pattern, World, pattern
from conwaylab.compiler.native import loader
from conwaylab.core.bitmap import Rect
from conwaylab.core.errors import DoesNotFit, EngineUnavailable
from conwaylab.core.operations.conversions import rectangle
from conwaylab.engines import registry
from conwaylab.engines.auto import AutoEngine
from conwaylab.engines.protocol import EngineKind, EngineSetup, Forecast, Layering
from conwaylab.engines.race import MIN_SLICE_SECONDS, TRIAL_SHARE
from conwaylab.rules.life_like import LIFE


class FakeEngines:
    """Each fake engine moves a lone cell one step right in a generation, so a lost step shows."""

    def __init__(self):
        self.now, self.seconds, self.setups = 0.0, Counter(), []

    def kind(self, name, rate, error=None, fails_at=0, **traits):
        """Return an EngineKind. `rate` is a number, or a function of the engine's running time."""
        fakes = self

        class Engine:
            def __init__(self, setup):
                fakes.setups.append((name, setup.memory))
                self.age = 0.0

            def load(self, cells, generation):
                self.x = cells.bounds.x
                assert self.x == generation
                self.check()

            def check(self):
                if error and self.x >= fails_at:
                    raise error

            def advance(self, generations, seconds):
                self.check()
                speed = rate(self.age) if callable(rate) else rate
                done = min(generations, math.ceil(speed * seconds))
                self.x, self.age = self.x + done, self.age + done / speed
                fakes.now += done / speed
                fakes.seconds[name] += done / speed
                return done

            def snapshot(self):
                return Pattern([(self.x, 0)])

            def population(self):
                return 1

            def bounds(self):
                return Rect(self.x, 0, 1, 1)

        kind = EngineKind(name, Engine, lambda _: None, lambda _: 1, lambda _: math.inf)
        return replace(kind, **traits)

    def run(self, kinds, *jobs, memory=None):
        """Run some jobs, and return the name of the engine that finishes."""
        auto = AutoEngine(EngineSetup(LIFE, memory=memory), kinds, lambda: self.now)
        auto.load(Pattern([(0, 0)]), 0)
        for left in jobs:
            while left:
                left -= auto.advance(left, 0.1)
        assert auto.snapshot() == Pattern([(sum(jobs), 0)])
        return auto.kind.name


@pytest.fixture
def fakes():
    return FakeEngines()


@pytest.mark.parametrize("winner", range(3))
def test_the_fastest_does_nearly_all_the_work_and_trials_keep_to_their_share(winner, fakes):
    kinds = [fakes.kind(n, 5000 if n == winner else 1000) for n in range(3)]
    fakes.run(kinds, 500_000)
    assert all(0 < fakes.seconds[n] <= TRIAL_SHARE * fakes.now + 0.1 for n in {0, 1, 2} - {winner})


def test_the_lead_changes_when_the_speeds_do(fakes):
    kinds = fakes.kind("early", lambda _: 9000 if fakes.now < 5 else 10), fakes.kind("late", 1000)
    fakes.run(kinds, 100_000)
    assert 4 < fakes.seconds["early"] < 15 < fakes.seconds["late"]


def test_a_short_job_runs_only_on_the_engine_that_is_cheapest_to_start(fakes):
    kinds = (
        fakes.kind("fast", 1e6, is_sparse=True),
        fakes.kind("cheap", 1000, start_cost=lambda _: 0),
    )
    assert fakes.run(kinds, 90) == "cheap"
    assert list(fakes.seconds) == ["cheap"]


@pytest.mark.parametrize(("seconds", "is_tried"), [(0.7, False), (2, True)])
def test_only_a_long_job_waits_for_a_compile(seconds, is_tried, fakes):
    fast = fakes.kind("fast", 1e4, is_sparse=True, is_ready=lambda: False)
    fakes.run([fakes.kind("slow", 1000), fast], int(1000 * seconds))
    assert ("fast" in fakes.seconds) == is_tried


@pytest.mark.parametrize(("jobs", "is_tried"), [(1, False), (10, True)])
def test_short_jobs_earn_a_trial_by_coming_one_after_another(jobs, is_tried, fakes):
    fakes.run([fakes.kind("slow", 1000), fakes.kind("fast", 1e4)], *[200] * jobs)
    assert ("fast" in fakes.seconds) == is_tried


def test_a_hopeless_engine_is_never_made(fakes):
    fakes.run([fakes.kind("one", 1000), fakes.kind("two", 1e9, speed=lambda _: 900)], 50_000)
    assert fakes.setups == [("one", None)]


@pytest.mark.parametrize(
    ("seconds", "estimate", "rate", "winner"),
    [(3, 1e6, 1e6, "slow"), (5, 1e6, 1e6, "gpu"), (99, 900, 1e6, "slow"), (99, 1e6, 500, "slow")],
)
def test_a_forecast_earns_one_trial_if_the_job_repays_it(seconds, estimate, rate, winner, fakes):
    gpu = fakes.kind("gpu", rate, forecast=lambda _: Forecast(estimate, handover_seconds=2))
    assert fakes.run([fakes.kind("slow", 1000), gpu], 1000 * seconds) == winner
    assert [name for name, _ in fakes.setups].count("gpu") == (seconds > 4 and estimate > 1000)
    assert winner == "slow" or fakes.seconds["slow"] == MIN_SLICE_SECONDS


def test_an_engine_that_learns_is_kept_and_given_time(fakes):
    learner = fakes.kind(
        "learner", lambda age: 10 if age < 3 else 1e30, is_sparse=True, learns=True
    )
    steady = fakes.kind("steady", 1000, is_sparse=True)
    assert fakes.run([fakes.kind("first", 100), steady, learner], 10**30, memory=1000) == "learner"
    assert fakes.now < 3 / TRIAL_SHARE / 2
    assert fakes.setups.count(("learner", 750)) == 1
    assert {("first", 1000), ("steady", 250)} <= set(fakes.setups)


@pytest.mark.parametrize("later", [1e5, 800, 100])
def test_an_engine_that_learns_and_comes_close_runs_on_within_its_share(later, fakes):
    learner = fakes.kind("learner", lambda age: 800 if age < 0.03 else later, learns=True)
    fakes.run([fakes.kind("steady", 1000, is_sparse=True), learner], 4000, memory=1000)
    assert fakes.now < 4 * (1 + 1.5 * TRIAL_SHARE)
    assert (fakes.seconds["steady"] == MIN_SLICE_SECONDS) == (later > 1000)


@pytest.mark.parametrize(("estimate", "is_tried"), [(3000, False), (9000, True)])
def test_an_engine_that_learns_is_left_only_for_a_clearly_better_one(estimate, is_tried, fakes):
    other = fakes.kind("other", estimate, speed=lambda _: estimate)
    fakes.run([fakes.kind("learner", 1000, learns=True), other], 10**6, memory=1000)
    assert (fakes.seconds["other"] > 1) == is_tried


@pytest.mark.parametrize("error", [DoesNotFit("full"), EngineUnavailable("no GPU")])
@pytest.mark.parametrize("fails_at", [0, 3, 20_000])
@pytest.mark.parametrize("order", [1, -1])
def test_another_engine_takes_over_from_one_that_cannot_go_on(error, fails_at, order, fakes):
    kinds = fakes.kind("failing", 9000, error, fails_at), fakes.kind("working", 1000)
    assert fakes.run(kinds[::order], 30_000) == "working"


def test_when_every_engine_is_full_the_last_error_is_raised(fakes):
    kinds = [fakes.kind(n, 1000, DoesNotFit(f"{n} is full"), 5 * n) for n in (1, 2)]
    with pytest.raises(DoesNotFit, match="2 is full"):
        fakes.run(kinds, 50)


@pytest.mark.parametrize("fails_at", [0, 5000])
def test_any_other_error_reaches_the_caller(fails_at, fakes):
    kinds = fakes.kind("working", 1000), fakes.kind("faulty", 9000, LifeError("a bug"), fails_at)
    with pytest.raises(LifeError, match="a bug"):
        fakes.run(kinds, 30_000)


def test_a_trial_whose_code_is_not_built_is_retried(fakes):
    waits = [loader.NotBuilt("loops")] * 3
    fast = fakes.kind("fast", 1e4)

    def make(setup):
        if waits:
            raise waits.pop()
        return fast.make(setup)

    auto = AutoEngine(
        EngineSetup(LIFE), [fakes.kind("slow", 1000), replace(fast, make=make)], lambda: fakes.now
    )
    auto.load(Pattern([(0, 0)]), 0)
    left = 10**6 - auto.advance(10**6, 1)
    while waits:
        with pytest.raises(loader.NotBuilt):
            auto.advance(left, 1)
    auto.advance(left, 1)
    assert (auto.kind.name, fakes.seconds["slow"]) == ("fast", MIN_SLICE_SECONDS)


def soup(side):
    return World.random((side, side), 0.37, 1).pattern


@pytest.mark.parametrize(
    ("cells", "if_built", "otherwise"),
    [
        (lambda: soup(200), "grid", "grid"),
        (lambda: soup(1000), "tiles", "grid"),
        (lambda: soup(2500), "tiles", "grid"),
        (lambda: soup(9) | soup(9).shift(9000, 9000), "tiles", "tiles"),
        (lambda: soup(9) | soup(9).shift(0, 10**20), "hashlife", "hashlife"),
        (lambda: rectangle(Rect(0, 0, 9000, 9000)), "hashlife", "hashlife"),
    ],
)
def test_the_real_engines_start_on_what_suits_them(cells, if_built, otherwise, monkeypatch):
    class Idle:
        def load(self, cells, generation):
            pass

    kinds = registry.candidates("auto", EngineSetup(LIFE))
    kinds = [replace(kind, make=lambda _: Idle()) for kind in kinds]
    for is_built, expected in ((True, if_built), (False, otherwise)):
        monkeypatch.setattr(loader, "is_built", lambda _, answer=is_built: answer)
        auto = AutoEngine(EngineSetup(LIFE), kinds)
        auto.load(cells(), 0)
        assert auto.kind.name == expected


def test_a_compile_that_fails_leaves_auto_on_the_grid(tmp_path, monkeypatch):
    monkeypatch.setenv("CONWAYLAB_CACHE", str(tmp_path))
    monkeypatch.setattr(loader, "_loaded", {})
    monkeypatch.setattr("sys.executable", "false")
    world = World(pattern("blinker")).step(10**30, timeout=0.5)
    assert (world.engine, world.population) == ("grid", 3)
    with pytest.raises(LifeError, match="could not compile tiles"):
        World(pattern("blinker"), engine="tiles").step()


def base_and_layer(fakes, pays, layer_rate=9000, **traits):
    base = fakes.kind("base", 1000, is_sparse=True, learns=True)
    layering = Layering(base, pays, lambda old, new: None)
    layer = fakes.kind(
        "layer", layer_rate, is_sparse=True, learns=True, layering=layering, **traits
    )
    return base, layer


def test_a_layer_that_never_pays_is_never_made_and_is_seldom_asked(fakes):
    asked = []
    assert fakes.run(base_and_layer(fakes, lambda engine: asked.append(1)), 10**5) == "base"
    assert [name for name, _ in fakes.setups] == ["base"]
    assert 5 < len(asked) < 40


def test_a_layer_takes_the_place_of_its_base_for_as_long_as_it_pays(fakes):
    kinds = base_and_layer(fakes, lambda engine: 1 < fakes.now < 5)
    assert fakes.run(kinds, 10**5, memory=1000) == "base"
    assert [name for name, _ in fakes.setups] == ["base", "layer", "base"]
    assert 3.5 < fakes.seconds["layer"] < 11


def test_a_layer_that_starts_late_has_time_to_fill_its_cache(fakes):
    def pays(engine):
        if fakes.setups[-1][0] == "base":
            return fakes.now > 50
        return fakes.seconds["layer"] > 0.4 * fakes.seconds["base"]

    assert fakes.run(base_and_layer(fakes, pays), 10**6) == "layer"
    assert [name for name, _ in fakes.setups] == ["base", "layer"]


def test_a_layer_gets_its_turn_even_if_its_base_is_losing_the_race(fakes):
    steady = fakes.kind("steady", 3000, is_sparse=True, start_cost=lambda _: 0)
    assert fakes.run([steady, *base_and_layer(fakes, lambda engine: True)], 90_000) == "layer"
    assert fakes.seconds["steady"] < fakes.now / 5


def test_a_layer_keeps_its_cache_when_the_cells_are_loaded_again(fakes):
    auto = AutoEngine(EngineSetup(LIFE), base_and_layer(fakes, lambda _: True), lambda: fakes.now)
    for _ in range(2):
        auto.load(Pattern([(0, 0)]), 0)
        left = 9000
        while left:
            left -= auto.advance(left, 0.1)
    assert [name for name, _ in fakes.setups] == ["base", "layer"]


def test_a_layer_that_proves_useless_gets_a_small_share_of_the_time(fakes):
    kinds = base_and_layer(fakes, lambda engine: fakes.setups[-1][0] == "base", layer_rate=200)
    fakes.run(kinds, 10**6)
    assert [name for name, _ in fakes.setups].count("layer") > 2
    assert fakes.seconds["layer"] < fakes.now / 4


@pytest.mark.parametrize(
    ("jobs", "winner"), [([1500], "base"), ([9000], "layer"), ([900] * 20, "base")]
)
def test_a_layer_is_compiled_only_for_a_long_job(jobs, winner, fakes):
    kinds = base_and_layer(fakes, lambda engine: True, is_ready=lambda: False)
    assert fakes.run(kinds, *jobs) == winner


@pytest.mark.parametrize("fails_at", [0, 20_000])
def test_the_base_takes_over_from_a_layer_that_cannot_go_on(fails_at, fakes):
    kinds = base_and_layer(fakes, lambda engine: True, error=DoesNotFit("full"), fails_at=fails_at)
    assert fakes.run(kinds, 50_000) == "base"
    assert [name for name, _ in fakes.setups].count("layer") == 1


def test_a_layer_that_cannot_be_compiled_leaves_its_base_running(fakes):
    def fail(engine):
        raise EngineUnavailable("could not compile")

    assert fakes.run(base_and_layer(fakes, fail), 50_000) == "base"
