"""The names of the built-in guns, puffers and rakes, in any phase, orientation and age."""

from itertools import cycle

import pytest

import conwaylab as life
from conwaylab import Pattern, World
from conwaylab.catalog.lookup import built_in_entries
from conwaylab.player.player import Player
from tests.support import oracle

BLOCK, GUN = life.pattern("block"), life.pattern("gosper-glider-gun")
EMITTERS = [each for each in built_in_entries() if each.kind in ("gun", "puffer", "rake")]


def name_when_running(entry):
    """Ten-cell growth is only the predecessor of a puffer, which has a name of its own."""
    return "block-laying switch engine" if entry.name == "ten-cell-growth" else entry.title


def turned(cells, name):
    return Pattern(oracle.MOVES[name](*cell) for cell in cells)


@pytest.mark.parametrize(("generation", "move"), [(7, "flip-x"), (45, "rotate-90")])
def test_the_gosper_gun_has_its_name_at_later_generations(generation, move):
    cells = turned(oracle.step(set(GUN), generation), move).shift(10**20, -3)
    assert life.identify(cells).name == "Gosper glider gun"
    assert [each.name for each in life.objects(cells) if each.kind == "gun"] == [
        "Gosper glider gun"
    ]


@pytest.mark.slow
@pytest.mark.parametrize("entry", EMITTERS, ids=lambda entry: entry.name)
def test_each_emitter_has_its_name_in_any_phase_and_orientation(entry):
    phases = range(1, entry.period + 1, 1 if entry.period <= 120 else 59)
    world = World(entry.pattern)
    for generation, move in zip([*phases, 1000], cycle(oracle.MOVES)):
        found = life.identify(turned(world.step(generation - world.generation).pattern, move))
        assert (found.name, found.kind) == (name_when_running(entry), entry.kind), generation


@pytest.mark.slow
@pytest.mark.parametrize("entry", EMITTERS, ids=lambda entry: entry.name)
@pytest.mark.parametrize("generation", [7, 45, 1000])
def test_inspecting_an_emitter_gives_its_name(entry, generation, monkeypatch):
    monkeypatch.setattr("conwaylab.player.questions.ANALYSIS_SECONDS", 600)
    world = World(entry.pattern).step(generation)
    dx, dy = entry.displacement or (-1, 0)
    front = max(world.pattern, key=lambda cell: cell[0] * dx + cell[1] * dy)
    if (
        entry.kind == "gun"
    ):  # The Simkin gun's gliders leave to the west, so take one of its blocks.
        front = min(entry.pattern)
    assert Player(world).identify(front).result().name == name_when_running(entry)


@pytest.mark.parametrize("edges", ["dead", "torus"])
def test_a_gun_on_a_board_has_its_name_in_a_later_phase(edges):
    world = World(size=(90, 61), edges=edges)
    world.pattern = Pattern(oracle.step(set(GUN), 45)).shift(9, 5)
    found = life.identify(world)
    assert (found.name, found.kind) == ("Gosper glider gun", "settles")


@pytest.mark.slow
def test_inspecting_the_puffer_train_on_a_torus(monkeypatch):
    monkeypatch.setattr("conwaylab.player.questions.ANALYSIS_SECONDS", 600)
    world = World(life.pattern("puffer-train").shift(150, 100), "B3/S23:T401,299").step(7)
    assert Player(world).identify(max(world.pattern)).result().name == "Puffer train"


def test_an_object_nearby_does_not_hide_a_guns_name():
    assert life.identify(GUN | BLOCK.shift(2, 20)).name == "Gosper glider gun"


def test_two_guns_are_not_named_as_one():
    near, far = (life.identify(GUN | GUN.transform("flip-x").shift(-x, 3)) for x in (50, 700))
    assert near.name in (None, far.name)
    assert far.name == "2 × Gosper glider gun"


def test_a_different_gun_with_the_same_period_and_output_has_no_name():
    """An eater takes the place of one of the Gosper gun's blocks."""
    cells = life.pattern(
        "2o23bo$bo21bobo$bobo9b2o6b2o12b2o$2b2o8bo3bo4b2o12b2o$11bo5bo3b2o$11bo3bob2o4bobo$11b"
        "o5bo7bo$12bo3bo$13b2o!"
    )
    assert set(cells) < oracle.step(set(cells), 30)
    found = life.identify(cells)
    assert (found.kind, found.period, found.emits, found.name) == ("gun", 30, {"xq4_153": 1}, None)


def test_a_gun_whose_stream_is_reflected_is_not_named_after_its_part():
    """A buckaroo turns the Gosper gun's gliders through a right angle."""
    cells = life.pattern(
        "24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$2o8bo3bob2o4bobo$10bo5bo7bo$11bo"
        "3bo$12b2o20$51bo$48b4o$47b4o9b2o$47bo2bo9b2o$47b4o5bo$41b2o5b4o4bo$40bobo8bo$40bo$39b2o!"
    )
    assert set(GUN) <= set(cells) and set(GUN) <= oracle.step(set(cells), 300)
    found = life.identify(cells)
    assert (found.kind, found.period, found.emits, found.name) == ("gun", 30, {"xq4_153": 1}, None)
