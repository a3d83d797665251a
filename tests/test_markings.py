"""History, Super and Investigator, and the recorded results for every family."""

import json
import random
from pathlib import Path

import family_oracles as oracles
import numpy as np
import pytest
from commands import life as command
from commands import records

import conwaylab as life
from conwaylab import LifeError, LifeWarning, Pattern, World
from conwaylab.player import works
from conwaylab.player.player import Player
from conwaylab.rules.registry import parse_rule
from conwaylab.world.world import simulation_of

MARKED_GLIDER = "x = 5, y = 3, rule = LifeHistory\n.CB$2.A.D$3E!"
WALLED_BLOCK = "x = 4, y = 2, rule = LifeHistory\n2AF$2AF!"
GLIDER = Pattern([(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)])


def recorded(name):
    cases = json.loads((Path(__file__).parent / "cases" / name).read_text())
    return pytest.mark.parametrize("case", cases, ids=[case["rule"] for case in cases])


@recorded("rules.json")
def test_what_golly_5_made(case):
    world, end = (life.loads(case[part], marks=True) for part in ("start", "end"))
    assert world.rule == end.rule
    world.step(int(case["generations"]))
    assert np.array_equal(world.pattern.to_numpy(), end.pattern.to_numpy())


@recorded("hexagonal.json")
def test_what_lifelib_made(case):
    world = life.loads(case["start"], rule=case["rule"]).step(case["generations"])
    assert world.pattern == life.loads(case["end"]).pattern


def test_rule_30_from_one_cell():
    rows = World(Pattern([(0, 0)]), "W30").step(3).text(".#").split()
    assert rows == ["...#...", "..###..", ".##..#.", "##.####"]


@pytest.mark.parametrize("rule", ["B2-a/S12Super", "B2/S34HInvestigator", "B013/S23History"])
def test_every_engine_gives_each_cells_own_fate(rule):
    start = oracles.random_states(random.Random(rule), parse_rule(rule).states, 19, 12)
    world = simulation_of(World(np.pad(start, 2), rule, edges="open"))
    cells = [(x, y) for y in range(16) for x in range(23)]
    fates = np.reshape([world.rule.fate(world.nearby(*cell), 0) for cell in cells], (16, 23))
    ends = set()
    for engine in ("grid", "tiles", "hashlife"):
        stepped = World(world.pattern, rule, engine=engine).step()
        assert stepped.pattern == Pattern.from_numpy(fates)
        ends.add(stepped.step(40).pattern)
    assert len(ends) == 1


@pytest.mark.parametrize(
    "plain", ["B36/S23", "B2o/S2m34H", "B013/S23", "B0123478/S01234678", "W30"]
)
@pytest.mark.parametrize("scheme", ["History", "Super"])
def test_without_a_boundary_the_odd_states_follow_the_plain_rule(plain, scheme):
    start = oracles.random_states(random.Random(plain), parse_rule(plain + scheme).states, 33, 20)
    start[start == 6] = 0
    marked = life.evolve(start, 5, plain + scheme, "torus", complement=True)
    assert np.array_equal(marked % 2, life.evolve(start % 2, 5, plain, "torus", complement=True))


@pytest.mark.parametrize("rule", ["LifeHistory", "LifeSuper"])
def test_the_gpu_keeps_markings(rule, card):
    start = oracles.random_states(random.Random(1), parse_rule(rule).states, 70, 21)
    on_card = life.evolve(start, 9, rule, "torus", device="gpu")
    assert np.array_equal(on_card, life.evolve(start, 9, rule, "torus"))


def test_idle_markings_are_dropped_unless_they_are_asked_for():
    with pytest.warns(LifeWarning, match="read LifeHistory as B3/S23 and dropped its markings"):
        assert life.loads(MARKED_GLIDER).pattern == GLIDER
    with pytest.warns(LifeWarning, match="as /2/3 and dropped"):
        assert life.loads(MARKED_GLIDER, rule="/2/3").pattern == GLIDER
    for options in ({"marks": True}, {"rule": "LifeHistory"}, {"rule": "HighLifeSuper"}):
        assert life.loads(MARKED_GLIDER, **options).to_numpy()[:, 2].tolist() == [2, 1, 5]
    runs = (records("run", "-", *flags, stdin=MARKED_GLIDER)[0] for flags in ([], ["--marks"]))
    assert [run["rule"] for run in runs] == ["B3/S23", "LifeHistory"]
    with pytest.raises(LifeError, match="marks must be True or False"):
        life.loads(MARKED_GLIDER, marks="yes")


@pytest.mark.parametrize("format", ["rle", "mc"])
def test_markings_that_matter_are_always_kept(format):
    world = life.loads(life.dumps(life.loads(WALLED_BLOCK), format))
    assert world.step(2).to_numpy().tolist() == [[2, 2, 6], [2, 2, 6]]
    assert life.loads("x = 2, y = 1, rule = LifeInvestigator\nAD!").rule == "LifeInvestigator"


def test_mcells_historical_life():
    table = "1,0,1,0,0,0,1,0,0,0,0,0,0,2,2,1,1,2,2,2,2,2,0,2,2,2,1,2,2,2,2,2"
    text = "#MCell 4.20\n#GAME Rules table\n#RULE {}\n#L {}"
    for rule, cells in ((table, "ACDE"), (table + ",0", "AEHC")):
        world = life.loads(text.format(rule, cells), marks=True)
        assert (world.rule, world.to_numpy().tolist()) == ("LifeHistory", [[1, 3, 4, 5]])


def test_a_checkpoint_and_an_autosave_keep_them(tmp_path):
    run = "run", "-", "--marks", "--checkpoint", tmp_path / "c.mc", "-o", "-"
    command(*run, "-g", 4, stdin=MARKED_GLIDER)
    done, world = command(*run, "-g", 9, stdin=MARKED_GLIDER), life.loads(MARKED_GLIDER, marks=True)
    assert "Resuming from generation 4" in done.stderr
    assert life.loads(done.stdout, marks=True).pattern == world.step(9).pattern
    works.write("w", Player(world).work())
    assert works.read("w").shown.pattern == world.pattern


def test_analysis_sees_through_trails():
    world = life.loads(MARKED_GLIDER, marks=True).step(40)
    assert life.identify(world).name == Player(world).identify((11, 12)).result().name == "glider"
    assert life.census(world).objects == {"xq4_153": 1}
    assert life.identify(WALLED_BLOCK).kind == "settles"


def test_an_editor_keeps_what_the_rule_has_states_for():
    (player := Player(World())).load(MARKED_GLIDER.replace("History", "Super").replace("A", "I"))
    assert "dropped the markings" in player.change_settings("LifeHistory")
    assert player.world.pattern == life.loads(MARKED_GLIDER, marks=True).pattern
    assert player.start_paste("glider") == player.start_paste(MARKED_GLIDER) == ""
    assert player.floating == player.world.pattern
    player.change_settings("Life")
    assert player.world.pattern == GLIDER
    player.start_paste(WALLED_BLOCK)
    assert player.floating.to_numpy().tolist() == [[1, 1], [1, 1]]


@pytest.mark.parametrize(
    ("source", "cell", "sentence"),
    [
        (
            MARKED_GLIDER,
            (1, 0),
            "Alive with 1 neighbour: it dies, since survival takes 2 or 3. "
            "It goes to state 4 (marked, dead).",
        ),
        (
            WALLED_BLOCK,
            (1, 0),
            "In state 1 (alive): it goes to state 2 (was alive), "
            "because of a marked cell beside it.",
        ),
        (
            WALLED_BLOCK,
            (2, 0),
            "In state 6 (boundary): it stays in state 6 (boundary), whatever its neighbours.",
        ),
        (
            "x = 2, y = 1, rule = W30\no!",
            (-1, 1),
            "Dead below 001: it is born, since W30 turns 001 into 1.",
        ),
        (
            "x = 3, y = 1, rule = WireWorld\nBAC!",
            (2, 0),
            "In state 3 (wire) with neighbours 0, 0, 0, 0, 0, 0, 1, 0: it goes to state 1 "
            "(electron head), by the transition 3,1,t,u,v,w,x,y,z,1.",
        ),
        (
            "x = 7, y = 1, rule = Bosco\n7o!",
            (0, 0),
            "Alive with 6 live cells in range 5, itself included: it dies, "
            "since survival takes 34 to 58.",
        ),
        (
            "x = 2, y = 1, rule = R1,C2,S,B2,4-5,NW000403000\nobo!",
            (1, 0),
            "Dead with a weighted count of 7: it stays dead, since birth takes 2 or 4 to 5.",
        ),
    ],
    ids=range(7),
)
def test_each_family_explains_a_cell(source, cell, sentence):
    assert Player(life.loads(source, marks=True)).explain(*cell) == sentence


def test_a_summary_does_not_call_markings_alive():
    printed = command("run", "-", "-g", 3, stdin=WALLED_BLOCK).stdout
    assert printed.endswith("3: 6 cells alive or marked, rule LifeHistory, open plane\n")
    start = life.loads(
        command("run", "glider", "--rule", "B36/S23History", "-g", 0).stdout, marks=True
    )
    assert start.rule == "B36/S23History"
    assert np.array_equal(start.pattern.to_numpy(), GLIDER.to_numpy())
