"""These tests run each built-in pattern, to prove every claim that the catalog makes."""

import json
import os

import pytest

import conwaylab
from conwaylab.catalog import lookup, sources
from conwaylab.catalog.names import common_name
from conwaylab.core.errors import LifeError
from conwaylab.core.pattern import TRANSFORMS
from conwaylab.formats import apgcode
from conwaylab.rules.registry import parse_rule
from tests.support.oracle import life_like, normalised, step

GLIDER = {(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)}
RULES = {
    "B3/S23": life_like({3}, {2, 3}),
    "B36/S23": life_like({3, 6}, {2, 3}),
    "B2/S": life_like({2}, set()),
}
GROWING = "gun", "puffer", "rake"
PERIODIC = ("still life", "oscillator", "spaceship")


def each(*kinds, where=lambda entry: True):
    chosen = [entry for entry in lookup.built_in_entries() if entry.kind in kinds and where(entry)]
    return pytest.mark.parametrize("entry", chosen, ids=lambda entry: entry.name)


def moved(cells, dx, dy):
    return {(x + dx, y + dy) for x, y in cells}


def test_entries_are_complete_and_start_at_the_origin():
    assert len(lookup.built_in_entries()) >= 60
    for entry in lookup.built_in_entries():
        assert entry.kind in (*PERIODIC, *GROWING, "methuselah", "replicator", "turmite")
        assert entry.pattern.bounds[:2] == (0, 0), entry.name
        for name in (entry.name, entry.title, *entry.aliases):
            assert lookup.search_entries(name)[0] is entry


@each(*PERIODIC, where=lambda entry: entry.rule in RULES)
def test_period_and_displacement(entry):
    phases = [set(entry.pattern)]
    for _ in range(entry.period):
        phases.append(step(phases[-1], rule=RULES[entry.rule]))
    assert phases[-1] == moved(phases[0], *entry.displacement or (0, 0))
    assert phases[0] not in map(normalised, phases[1:-1])
    kind = "spaceship" if entry.displacement else "oscillator" if entry.period > 1 else "still life"
    assert entry.kind == kind
    if entry.apgcode:
        turns = (conwaylab.Pattern(cells).transform(t) for cells in phases for t in TRANSFORMS)
        codes = (apgcode.encode_wechsler(turn.to_numpy()) for turn in turns)
        prefix = {"still life": f"s{len(phases[0])}", "oscillator": f"p{entry.period}"}
        shortest = min(codes, key=lambda code: (len(code), code))
        assert entry.apgcode == f"x{prefix.get(kind, f'q{entry.period}')}_{shortest}"


@each(*PERIODIC, where=lambda entry: entry.rule not in RULES)
def test_periods_in_other_families(entry):
    found = conwaylab.identify(entry.name)
    assert (found.kind, found.period, found.name) == (entry.kind, entry.period, entry.title)
    moved = entry.pattern.shift(*entry.displacement or (0, 0))
    assert conwaylab.load(entry.name).step(entry.period).pattern == moved


@each("turmite")
def test_the_ant_builds_its_highway(entry):
    black, (x, y), (dx, dy) = set(), (0, 0), (0, -1)
    for _ in range(11_000):
        dx, dy = (dy, -dx) if (x, y) in black else (-dy, dx)
        black ^= {(x, y)}
        x, y = x + dx, y + dy
    world = conwaylab.load(entry.name).step(11_000)
    assert (set(world), world[x, y] > 1) == (black | {(x, y)}, True)
    laps, population, ant = 10**20, world.population, world[x, y]
    world.step(laps * entry.period)
    assert world.population == population + laps * entry.growth
    assert world[x + laps * entry.displacement[0], y + laps * entry.displacement[1]] == ant


@pytest.mark.parametrize(
    ("name", "cell", "beats"),
    [
        ("wireworld-diodes", (16, 1), [6, 14, 22]),
        ("wireworld-diodes", (16, 5), []),
        ("wireworld-xor", (18, 4), [1, 9, 15]),
    ],
)
def test_wireworlds_circuits_give_their_signals(name, cell, beats):
    world = conwaylab.load(name)
    assert [n for n in range(1, 25) if world.step()[cell] == 1] == beats


@each("gun")
def test_guns_return_and_leave_one_glider(entry):
    start = set(entry.pattern)
    after = step(start, entry.period)
    shot = after - start
    assert start < after
    assert len(shot) == entry.growth
    assert normalised(step(shot, 4)) == normalised(shot)
    assert step(shot, 4) != shot
    assert len(step(after, entry.period)) == len(after) + entry.growth


@each("puffer", "rake")
def test_puffers_move_and_leave_a_trail(entry):
    world = conwaylab.World(entry.pattern)
    periods = 2000 // entry.period
    before = world.step(periods * entry.period).pattern
    after = world.step(entry.period).pattern
    dx, dy = entry.displacement
    engine = (periods * dx - 60, periods * dy - 60, 120, 120)
    assert before.crop(engine)
    assert after.shift(-dx, -dy).crop(engine) == before.crop(engine)
    if entry.growth:
        assert after.population == before.population + entry.growth
    assert after.population > 5 * entry.pattern.population


@each("methuselah")
def test_lifespans(entry):
    world = conwaylab.World(entry.pattern).step(entry.lifespan - 1)
    phases = [world.pattern, *(world.step(1).pattern for _ in range(24))]
    # In twelve generations settled ash returns, and each glider moves clear of its old place.
    unsettled, *changed = ((phases[n] ^ phases[n + 12]).population for n in range(13))
    assert len(set(changed)) == 1
    assert unsettled != changed[0]
    assert phases[1].population == entry.final_population
    assert world.step(601).population == entry.final_population


@each("replicator")
def test_replicators_become_two(entry):
    start, (dx, dy) = set(entry.pattern), entry.displacement
    copies = moved(start, dx, dy) | moved(start, -dx, -dy)
    assert step(start, entry.period, RULES[entry.rule]) == copies


@pytest.mark.parametrize("source", ["glider", " GLIDER\n", "bo$2bo$3o!", ".O\n..O\nOOO"])
def test_a_source_is_a_name_or_text(source):
    assert set(conwaylab.pattern(source)) == GLIDER


def test_a_source_may_be_an_apgcode():
    assert set(conwaylab.pattern("xq4_153")) == {(0, 0), (1, 0), (2, 0), (2, 1), (1, 2)}


def test_names_forgive_spelling_and_carry_their_rule():
    assert conwaylab.pattern("Gosper_Glider gun").population == 36
    assert lookup.built_in_entry("Kok’s Galaxy")
    assert not lookup.built_in_entry("glider.rle")
    assert str(sources.resolve_source("replicator").rule) == "B36/S23"
    assert str(sources.resolve_source("replicator", parse_rule("Seeds")).rule) == "B2/S"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("glidr", "did you mean 'glider'"),
        ("gosper", "did you mean 'gosper-glider-gun'"),
        ("marmalade", r"patterns\(\) lists the names"),
        ("xs5_33", "holds 4 cells"),
        ("x = 1, y = 1\nok!", "line 2"),
        ("", "empty"),
        (None, "a name, an apgcode or text"),
    ],
)
def test_bad_sources(source, message):
    with pytest.raises(LifeError, match=message):
        conwaylab.pattern(source)


def test_pattern_keeps_markings():
    marked = conwaylab.pattern("x = 2, y = 1, rule = LifeHistory\nBC!")
    assert (marked.to_numpy().tolist(), set(marked)) == ([[2, 3]], {(1, 0)})


def test_find_needs_every_word():
    def built_in(words):
        return [entry.name for entry in lookup.search_entries(words) if entry.kind != "file"]

    assert built_in("guns Herschel") == ["simkin-glider-gun"]
    assert len(built_in("")) == len(lookup.built_in_entries())


def test_common_names(cases):
    assert common_name("xs7_25ac") == "long boat"
    assert common_name("xq4_6frc") == "lightweight spaceship"
    assert common_name("xs18_8ehlmzw12452") is None
    counts = json.loads((cases / "census-20000.json").read_text())["objects"]
    assert all(common_name(code) for code, count in counts.items() if count > 1)


def test_a_file_comes_first_only_where_files_are_allowed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "glider").write_text("3o$o!")
    (tmp_path / "xs4_33").mkdir()
    assert set(sources.resolve_source("glider", files=True).pattern) == {
        (0, 0),
        (1, 0),
        (2, 0),
        (0, 1),
    }
    assert set(sources.resolve_source("glider").pattern) == GLIDER
    assert sources.resolve_source("xs4_33", files=True, streams=True).pattern.population == 4


@pytest.mark.posix
def test_only_a_caller_that_can_wait_reads_a_pipe():
    reading, writing = os.pipe()
    with open(reading), open(writing, "w") as pipe:
        with pytest.raises(LifeError, match="a pipe"):
            sources.resolve_source(f"/dev/fd/{reading}", files=True)
        pipe.write("bo$2bo$3o!")
        pipe.close()
        assert (
            set(sources.resolve_source(f"/dev/fd/{reading}", files=True, streams=True).pattern)
            == GLIDER
        )


@pytest.mark.parametrize("text", [True, False])
def test_an_apgcode_is_known_alike_everywhere(text):
    assert sources.resolve_source("XQ4_153", text=text) == sources.resolve_source("xq4_153")
    with pytest.raises(LifeError, match="not the apgcode"):
        sources.resolve_source("yl144_1_16_afb5", text=text)
