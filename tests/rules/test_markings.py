"""History, Super and Investigator, and the recorded results for every family."""

import json
import random
from itertools import pairwise

import numpy as np
import pytest

import conwaylab as life
from conwaylab import LifeError, LifeWarning, Pattern, World
from conwaylab.player import recent_works
from conwaylab.player.player import Player
from conwaylab.rules.registry import parse_rule
from conwaylab.world.world import simulation_of
from tests.support import family_oracles as oracles
from tests.support import oracle
from tests.support.commands import life as command
from tests.support.commands import records
from tests.support.environment import CASES

MARKED_GLIDER = "x = 5, y = 3, rule = LifeHistory\n.CB$2.A.D$3E!"
WALLED_BLOCK = "x = 4, y = 2, rule = LifeHistory\n2AF$2AF!"
GLIDER = Pattern([(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)])


def recorded(name):
    cases = json.loads((CASES / name).read_text())
    return pytest.mark.parametrize("case", cases, ids=[case["rule"] for case in cases])


@pytest.mark.slow
@recorded("rules.json")
def test_results_recorded_from_golly_5(case):
    world, end = (life.loads(case[part]) for part in ("start", "end"))
    assert world.rule == end.rule
    world.step(int(case["generations"]))
    assert np.array_equal(world.pattern.to_numpy(), end.pattern.to_numpy())


@recorded("hexagonal.json")
def test_results_recorded_from_lifelib(case):
    world = life.loads(case["start"], rule=case["rule"]).step(case["generations"])
    assert world.pattern == life.loads(case["end"]).pattern


def test_rule_30_from_one_cell():
    rows = World(Pattern([(0, 0)]), "W30").step(3).text(".#").split()
    assert rows == ["...#...", "..###..", ".##..#.", "##.####"]


@pytest.mark.slow
@pytest.mark.parametrize("rule", ["B2-a/S12Super", "B2/S34HInvestigator", "B013/S23History"])
def test_every_engine_agrees_with_the_rule_cell_by_cell(rule):
    start = oracles.random_states(random.Random(rule), parse_rule(rule).states, 19, 12)
    world = simulation_of(World(np.pad(start, 2), rule, edges="open"))
    cells = [(x, y) for y in range(16) for x in range(23)]
    next_states = np.reshape(
        [world.rule.fate(world.neighbour_states(*cell), 0) for cell in cells], (16, 23)
    )
    ends = set()
    for engine in ("grid", "tiles", "hashlife"):
        stepped = World(world.pattern, rule, engine=engine).step()
        assert stepped.pattern == Pattern.from_numpy(next_states)
        ends.add(stepped.step(40).pattern)
    assert len(ends) == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    "plain", ["B36/S23", "B2o/S2m34H", "B013/S23", "B0123478/S01234678", "W30"]
)
@pytest.mark.parametrize("scheme", ["History", "Super"])
def test_without_a_boundary_the_odd_states_follow_the_plain_rule(plain, scheme):
    start = oracles.random_states(random.Random(plain), parse_rule(plain + scheme).states, 33, 20)
    start[start == 6] = 0
    for edges, complement in ("torus", True), ("torus", False), ("dead", False):
        marked = life.evolve(start, 5, plain + scheme, edges, complement=complement)
        unmarked = life.evolve(start % 2, 5, plain, edges, complement=complement)
        assert np.array_equal(marked % 2, unmarked)


@pytest.mark.slow
@pytest.mark.parametrize("rule", ["LifeHistory", "LifeSuper"])
def test_the_gpu_keeps_markings(rule, each_gpu):
    start = oracles.random_states(random.Random(1), parse_rule(rule).states, 70, 21)
    on_gpu = life.evolve(start, 9, rule, "torus", device="gpu")
    assert np.array_equal(on_gpu, life.evolve(start, 9, rule, "torus"))


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
def test_markings_are_kept_unless_marks_is_false():
    assert life.loads(MARKED_GLIDER, marks=False).pattern == GLIDER
    assert life.loads(WALLED_BLOCK, marks=False).to_numpy().tolist() == [[1, 1], [1, 1]]
    with pytest.warns(LifeWarning, match="as /2/3 and dropped"):
        assert life.loads(MARKED_GLIDER, rule="/2/3").pattern == GLIDER
    for options in ({}, {"marks": True}, {"rule": "LifeHistory"}, {"rule": "HighLifeSuper"}):
        assert life.loads(MARKED_GLIDER, **options).to_numpy()[:, 2].tolist() == [2, 1, 5]
    choices = [], ["--marks"], ["--no-marks"]
    runs = (records("run", "-", *flags, stdin=MARKED_GLIDER)[0] for flags in choices)
    assert [run["rule"] for run in runs] == ["LifeHistory", "LifeHistory", "B3/S23"]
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
        world = life.loads(text.format(rule, cells))
        assert (world.rule, world.to_numpy().tolist()) == ("LifeHistory", [[1, 3, 4, 5]])


def test_a_checkpoint_and_an_autosave_keep_markings(tmp_path):
    run = "run", "-", "--checkpoint", tmp_path / "c.mc", "-o", "-"
    command(*run, "-g", 4, stdin=MARKED_GLIDER)
    done, world = command(*run, "-g", 9, stdin=MARKED_GLIDER), life.loads(MARKED_GLIDER)
    assert "Resuming from generation 4" in done.stderr
    assert life.loads(done.stdout).pattern == world.step(9).pattern
    recent_works.write("w", Player(world).work())
    assert recent_works.read("w").shown.pattern == world.pattern


def test_analysis_ignores_trails():
    world = life.loads(MARKED_GLIDER).step(40)
    assert life.identify(world).name == Player(world).identify((11, 12)).result().name == "glider"
    assert life.census(world).objects == {"xq4_153": 1}
    assert life.identify(WALLED_BLOCK).kind == "dies"


def living(states):
    return oracle.cells_of(states % 2)


@pytest.mark.parametrize("rule", ["LifeHistory", "LifeSuper"])
@pytest.mark.parametrize("side", [9, 90])
@pytest.mark.parametrize("has_boundaries", [False, True])
def test_counts_are_of_the_living_cells(rule, side, has_boundaries):
    start = oracles.random_states(random.Random(1), parse_rule(rule).states, side + 5, side)
    start[start == 6] = 6 if has_boundaries else 0
    world = World(start, rule, edges="torus")
    frames = [living(frame) for frame in life.evolve(start, 3, rule, "torus", history=True)]
    counts = [(len(b), len(b - a), len(a - b)) for a, b in pairwise(frames)]
    assert [tuple(row.values())[1:] for row in world.stats(3)[1:]] == counts
    for holder in world, world.pattern:
        assert (holder.population, len(holder), set(holder)) == (*[len(frames[3])] * 2, frames[3])
        assert {(x, 0) for x in range(side) if (x, 0) in holder} == {
            c for c in frames[3] if not c[1] and c[0] < side
        }
    assert world.pattern == frames[3]
    assert Player(world).timeline.graph.samples == ((3, len(frames[3])),)


def test_converting_a_file_keeps_its_markings(tmp_path):
    (post := tmp_path / "post.rle").write_text(MARKED_GLIDER)
    done = command("run", post, "-g", 0, "-o", post)
    assert (post.read_text().strip(), done.stderr) == (MARKED_GLIDER, "")
    assert "5 cells alive" in done.stdout


@pytest.mark.parametrize("format", ["cells", "life105", "life106", "matrix", "csv"])
def test_a_format_with_two_states_gets_every_living_cell(format):
    with pytest.warns(LifeWarning, match="cannot hold") as notices:
        text = life.dumps(life.loads(MARKED_GLIDER), format)
    assert "cannot hold markings" in str(notices[0].message)
    assert (life.loads(text).pattern, life.loads(text).rule) == (GLIDER, "B3/S23")


def test_a_drawing_that_has_one_kind_of_dot_shows_only_living_cells():
    world = life.loads(MARKED_GLIDER, size=(12, 8)).step(9)
    assert world.text(style="braille") == World(set(world), size=(12, 8)).text(style="braille")


def test_markings_are_dropped_if_a_rule_has_no_states_for_them():
    marked = life.pattern(MARKED_GLIDER)
    assert World(marked, "Life").pattern == World().paste(marked).pattern == GLIDER
    assert life.evolve(marked, 4, "Life") == GLIDER.shift(1, 1)
    assert life.identify(World(marked), "HighLife").apgcode == "xq4_153"


def test_find_looks_at_the_living_cells():
    text = "x = 9, y = 2, rule = LifeHistory\n2AB4.CED$2A5.AC!"
    cells, block = life.pattern(text), life.pattern("block")
    assert cells.find(block) == [block, block.shift(7, 0)]
    assert cells.replace(block, [(0, 0)]).to_numpy().tolist() == [[1, 0, 2, 0, 0, 0, 0, 1, 0, 4]]
    assert life.pattern("glider").find(life.pattern(MARKED_GLIDER)) == [GLIDER]
    assert [each["x"] for each in records("find", "-", "block", stdin=text)[0]] == [0, 7]


def with_boundary(name, *positions, rule="LifeHistory", **options):
    world = World(life.pattern(name), rule, **options)
    for position in positions:
        world[position] = 6
    return world


@pytest.mark.slow
@pytest.mark.parametrize("position", [(-200, -90), (100, 86), (10**6 + 14, 10**6)])
def test_a_gun_with_a_far_boundary_is_a_gun(position):
    """The last two positions are in the way of the gun's gliders."""
    world = with_boundary("gosper-glider-gun", position)
    found = life.identify(world)
    assert (found.kind, found.period, found.emits) == ("gun", 30, {"xq4_153": 1})
    assert [each.kind for each in life.objects(world)] == ["gun"]


@pytest.mark.slow
def test_a_boundary_that_nothing_reaches_changes_no_analysis():
    for name in "glider", "r-pentomino", "pulsar":
        world = with_boundary(name, (-3000, 700), rule="LifeSuper")
        assert (life.identify(world), life.census(world)) == (
            life.identify(name),
            life.census(name),
        )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "position", "options"),
    [
        ("glider", (40, 40), {}),
        ("glider", (20, 3), {"size": (23, 17), "edges": "torus"}),
        ("pi-heptomino", (1, -6), {}),
        ("pulsar", (2, -1), {}),
    ],
)
def test_a_boundary_that_is_reached_has_its_effect(name, position, options):
    world = with_boundary(name, position, **options)
    found, seen = life.identify(world), {}
    for frame in world.copy().run(2000):
        cells = frozenset(living(frame.to_numpy((-150, -150, 300, 300))))
        if seen.setdefault(cells, frame.generation) != frame.generation:
            break
    assert (found.kind, found.rule) == ("settles" if cells else "dies", "LifeHistory")
    assert (found.generation, found.population) == (seen[cells], len(cells))
    assert life.census(world).objects == (life.census(cells).objects if cells else {})


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "position"), [("gosper-glider-gun", (-1, 4)), ("r-pentomino", (5, 9))]
)
def test_ships_may_escape_from_what_a_boundary_has_changed(name, position):
    world = with_boundary(name, position)
    found, later = life.identify(world), set(world.copy().step(6000))
    assert (found.kind, found.objects) == ("settles", life.census(later).objects)
    assert found.objects == life.census(world).objects != life.identify(name).objects
    assert found.population == world.step(found.generation).population


def test_a_label_beside_a_boundary_is_not_born():
    world = life.loads("x = 3, y = 3, rule = LifeSuper\n2A$AN$2.F!")
    assert (life.identify(world).kind, world.step().population) == ("settles", 3)


def test_investigator_without_its_special_cells_is_the_plain_rule():
    assert life.census(World(GLIDER, "LifeInvestigator")).objects == {"xq4_153": 1}


def test_an_editor_keeps_what_the_rule_has_states_for():
    (player := Player(World())).load(MARKED_GLIDER.replace("History", "Super").replace("A", "I"))
    assert "dropped the markings" in player.change_settings("LifeHistory")
    assert player.world.pattern == life.loads(MARKED_GLIDER).pattern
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
    assert Player(life.loads(source)).explain(*cell) == sentence


def test_a_summary_does_not_call_markings_alive():
    printed = command("run", "-", "-g", 3, stdin=WALLED_BLOCK).stdout
    assert printed.endswith("3: 0 cells alive, rule LifeHistory, open plane\n")
    start = life.loads(command("run", "glider", "--rule", "B36/S23History", "-g", 0).stdout)
    assert start.rule == "B36/S23History"
    assert np.array_equal(start.pattern.to_numpy(), GLIDER.to_numpy())
