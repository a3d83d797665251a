"""B0 rules, in which a cell with no live neighbours is born.

Golly swaps live and dead in each generation whose background is alive. A finite board has the true
cells, without that swap, but a file in one of Golly's formats has the cells that Golly would store.
"""

import pickle
import warnings

import numpy as np
import pytest

import conwaylab as life
from conwaylab import LifeWarning, Pattern, World
from conwaylab.player import recent_works
from conwaylab.player.player import Player
from tests.support import golly, oracle
from tests.support.commands import life as command
from tests.support.commands import records
from tests.support.rule_cases import FLASHING, INVERTED, by_name

CASES = pytest.mark.parametrize("case", [FLASHING, INVERTED], ids=by_name)
EDGES = pytest.mark.parametrize("edges", ["dead", "torus"])
SHIP_RULE = "B013568/S01"


def assert_has(world, cells):
    """Check the counts first, so that the engine answers before the cells are copied out of it."""
    assert (world.population, world.bounds) == (cells.sum(), Pattern.from_numpy(cells).bounds)
    assert np.array_equal(world.to_numpy(), cells)
    assert set(world) == oracle.cells_of(cells)


def test_an_empty_torus_flashes():
    world = World(rule="B0/S", size=(4, 4), edges="torus")
    found = life.identify(world)
    assert (found.kind, found.period, found.population_range) == ("oscillator", 2, (0, 16))
    assert [frame.population for frame in world.copy().run(3)] == [0, 16, 0, 16]
    assert [tuple(row.values()) for row in world.stats(2)[1:]] == [(1, 16, 16, 0), (2, 0, 0, 16)]
    flags = "--rule", "B0/S", "--size", "4x3", "--edges", "torus"
    assert [each["population"] for each in records("run", *flags, "-g", 2, "--every", 1)] == [
        0,
        12,
        0,
    ]
    assert command("run", *flags, "--style", "ascii").stdout.startswith("OOOO\nOOOO\nOOOO\n")


@CASES
@EDGES
def test_a_world_has_the_true_cells_from_any_generation(case, edges):
    cells = case.boards(9, 14)
    world = World(cells, case.name, edges=edges, generation=7)
    for generations in (0, 1, 2, 33):
        assert_has(world.step(generations), cells := case.truly_after(cells, generations, edges))
        assert_has(World(world.pattern, size=world.size, edges=edges), cells)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rule", "engine"),
    [
        *((rule, engine) for rule in (FLASHING.name, "AntiLife") for engine in ("grid", "gpu")),
        ("B013/S23History", "grid"),
        ("R1,C2,S2-3,B0-1", "range"),
        ("R2,C2,S5-9,B0-3", "range"),
    ],
)
@pytest.mark.parametrize("shape", [(29, 53), (1, 40), (40, 1), (70, 301), (64, 128)])
@EDGES
def test_no_engine_counts_what_comes_alive_outside_the_board(rule, engine, shape, edges, request):
    if engine == "gpu":
        request.getfixturevalue("mock")
    start = FLASHING.boards(*shape)
    frames = life.evolve(start, 20, rule, edges, history=True) % 2
    if rule == FLASHING.name:
        assert np.array_equal(frames[20], FLASHING.truly_after(start, 20, edges))
    world = World(start, rule, edges=edges, engine=engine)
    for generations in 1, 2, 15:
        cells = frames[world.step(generations).generation]
        assert world.population == cells.sum()
        assert world.bounds == world.pattern.bounds
        assert set(world) == oracle.cells_of(cells)
    for row, before, after in zip(world.stats(2)[1:], frames[18:], frames[19:], strict=False):
        assert (row["population"], row["births"]) == (after.sum(), np.sum(after > before))
    for zoom in 0, 1, 3:
        view = -2, -2, shape[1] + 20, shape[0] + 20
        assert np.array_equal(world.step().raster(view, zoom), world.pattern.raster(view, zoom))


@pytest.mark.parametrize("board", ["K14*,9", "C14,9", "S9", "T14+3,9"])
@CASES
def test_joined_edges_give_the_complement_of_gollys_cells(case, board):
    cells = case.boards(9, 9 if board == "S9" else 14)
    world = World(cells ^ (case is INVERTED), f"{case.name}:{board}").step(7)
    assert_has(world, 1 - life.evolve(cells, 7, f"{case.name}:{board}", complement=True))


def reopened_pickle(world, folder):
    return pickle.loads(pickle.dumps(world))


def reopened_autosave(world, folder):
    recent_works.write("w", Player(world.copy()).work())
    (player := Player(World())).resume(recent_works.read("w"))
    return player.world


def reopened_as(suffix):
    def reopened(world, folder):
        with warnings.catch_warnings(action="ignore"):
            world.save(path := folder / f"a.{suffix}")
        return life.load(path)

    return pytest.param(reopened, id=suffix)


@pytest.mark.parametrize(
    "reopened", [reopened_pickle, reopened_autosave, *map(reopened_as, ["rle", "mc", "lif", "png"])]
)
@CASES
@EDGES
def test_a_saved_world_goes_on_as_it_would_have(case, edges, reopened, tmp_path):
    start = case.boards(9, 14)
    for rule in case.name, f"{case.name}History":
        world = World(start, rule, edges=edges, comments=["kept"]).step(3)
        again = reopened(world, tmp_path)
        assert (set(again), again.comments) == (set(world), ["kept"])
        assert set(again.step(4)) == oracle.cells_of(case.truly_after(start, 7, edges))


@CASES
def test_a_file_has_gollys_cells_and_says_if_golly_would_differ(case):
    start = case.boards(9, 14)
    for edges in "dead", "torus":
        world = World(start, case.name, edges=edges).step(3)
        assert np.array_equal(golly.held(world), 1 - case.truly_after(start, 3, edges))
    assert "#C " not in life.dumps(world)
    with pytest.warns(LifeWarning, match="Golly will step this board to other cells"):
        life.dumps(World(start, case.name))
    with pytest.warns(LifeWarning, match="cannot hold"):
        assert life.loads(life.dumps(world, "matrix")).pattern == world.pattern


@CASES
def test_a_board_from_golly_shows_the_true_cells_through_steps_and_edits(case):
    stored = case.boards(9, 14)
    world, rng = golly.emulated(stored, case.name, "P14,9"), np.random.default_rng(1)
    assert "Golly's B0 edges" in repr(world)
    for _ in range(12):
        before, stored = world.to_numpy(), case.after(stored, 1, "dead", world.generation)
        (_, row), is_inverted = world.stats(1), int(case is INVERTED or world.generation % 2)
        assert row["births"] == np.sum((stored ^ is_inverted) > before)
        assert_has(world, stored ^ is_inverted)
        x, y, state = map(int, rng.integers((14, 9, 2)))
        world[x, y], stored[y, x] = state, state ^ is_inverted
        framed = np.pad(stored, 1) ^ is_inverted
        assert world.neighbors(0, 0) == framed[:3, :3].sum() - framed[1, 1]
        world = world.copy()
    stored = case.after(stored, 1, "dead", world.generation)
    cells = Pattern.from_numpy(stored ^ (case is INVERTED or world.generation % 2 == 0))
    for zoom in 0, 1:
        seen = world.copy().step().raster((-2, -1, 20, 12), zoom)
        assert np.array_equal(seen, cells.raster((-2, -1, 20, 12), zoom))


@CASES
def test_a_file_for_the_open_plane_keeps_its_history_on_a_board(case):
    plane = World(Pattern(oracle.soup(1, 6, 4)), case.name).step(3)
    on_board = life.loads(life.dumps(plane), size=(40, 31), edges="torus").step(4)
    assert oracle.normalised(oracle.cells_of(golly.held(on_board))) == oracle.normalised(
        set(plane.step(4))
    )


def test_cells_from_another_rule_are_the_true_ones():
    glider = life.load("glider", rule="AntiLife", size=(12, 9), edges="torus")
    assert oracle.normalised(set(glider)) == set(life.pattern("glider"))
    assert life.loads(life.dumps(glider), rule="Life").pattern == glider.pattern
    assert life.loads(life.dumps(glider), rule="AntiLife").pattern == glider.pattern


@CASES
def test_the_editor_keeps_a_patterns_history_as_its_board_comes_and_goes(case):
    start = Pattern(oracle.soup(1, 6, 4))
    player = Player(World(start, case.name).step(3))
    player.change_settings(size=(40, 31), edges="torus")
    assert player.world.population > 1000
    player.step(2)
    player.change_settings(edges="open")
    assert oracle.normalised(set(player.world)) == oracle.normalised(
        set(World(start, case.name).step(5))
    )
    player.change_settings("B3/S23:T40,31")
    assert player.world.population == World(start, case.name).step(5).population


@pytest.mark.parametrize("generation", [0, 1])
@pytest.mark.parametrize("steps", [0, 1])
def test_a_ship_on_a_flashing_torus_is_a_ship_of_the_true_cells(generation, steps):
    size = {"size": (25, 19), "edges": "torus"}
    cells = World(life.pattern("xq2_16").shift(9, 7), SHIP_RULE, **size).step(steps).pattern
    world = World(cells, generation=generation, **size)
    found, populations = life.identify(world), [each.population for each in world.copy().run(1)]
    assert (found.kind, found.apgcode, found.generation) == ("spaceship", "xq2_16", generation)
    assert (found.population, found.population_range) == (len(cells), tuple(sorted(populations)))
    assert life.census(world).objects == {"xq2_16": 1}
    assert [(each.apgcode, each.pattern) for each in life.objects(world)] == [("xq2_16", cells)]


@pytest.mark.slow
@pytest.mark.parametrize("rule", [FLASHING.name, "AntiLife", "R2,C2,S5-9,B0-3"])
@EDGES
def test_identify_and_objects_report_the_true_cells(rule, edges):
    world = World.random((7, 5), seed=2, rule=rule, edges=edges)
    board, seen = world.to_numpy(), {}
    while board.tobytes() not in seen:
        seen[board.tobytes()] = len(seen)
        board = life.evolve(board, 1, rule, edges)
    found, start = life.identify(world), seen[board.tobytes()]
    assert (found.generation, found.period) == (start, len(seen) - start)
    assert found.population == board.sum()
    for frame in world.run(3):
        cells = [cell for each in life.objects(world) for cell in each.pattern]
        assert sorted(cells) == sorted(frame.pattern)


def test_a_census_counts_the_holes_in_a_live_background():
    holes = (life.pattern("block") | life.pattern("blinker").shift(8, 3)).shift(3, 3)
    world = World(1 - holes.to_numpy((0, 0, 20, 13)), "AntiLife", edges="torus")
    assert life.census(world).objects == {"xs4_33": 1, "xp2_7": 1}


def test_an_empty_board_needs_a_parent_like_any_other():
    parent = life.predecessor(World(rule="B0/S", size=(4, 3), edges="torus"), fewest=True)
    assert parent.population == 2 and parent.step().population == 0
    assert life.predecessor(World(rule="B012345678/S012345678", size=(4, 3))) is None


def test_a_small_pattern_on_a_large_flashing_torus_has_a_parent():
    world = World(life.pattern("xq2_16").shift(9, 7), SHIP_RULE, size=(900, 700), edges="torus")
    assert life.predecessor(world.step(2)).step().pattern == world.pattern


@pytest.mark.filterwarnings("error")
def test_a_pattern_on_the_open_plane_remembers_that_it_is_complemented():
    cells, world = Pattern([(0, 0)]), World(Pattern([(0, 0)]), "B03/S23")
    for population in 9, 5, 13, 4:
        cells = pickle.loads(pickle.dumps(life.evolve(cells, 1, "B03/S23")))
        assert (len(cells), cells) == (population, world.step().pattern)
        assert World(cells).step(3).pattern == world.copy().step(3).pattern
    odd = World(life.pattern("xq2_16"), SHIP_RULE).step().pattern
    assert life.identify(odd).apgcode == life.identify(life.dumps(odd)).apgcode == "xq2_16"
    assert life.census_many([odd])[0].objects == {"xq2_16": 1}
