import pickle

import numpy as np
import pytest

import conwaylab as life
from conwaylab import LifeError, LifeWarning, Pattern, World
from tests.support import oracle

GLIDER = {(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)}


def state_of(world):
    return world.pattern, world.rule, world.board, world.generation, world.comments


def test_an_array_is_a_board_of_its_own_size():
    world = World([[0, 1, 0], [0, 0, 1]])
    assert (world.size, world.edges, set(world.pattern)) == ((3, 2), "dead", {(1, 0), (2, 1)})
    assert World([[0, 1, 0], [0, 0, 1]], edges="open").board is None


def test_single_cells():
    world = World(Pattern(GLIDER), size=(9, 5))
    world[8, 4], world[1, 0] = True, 0
    assert (world[8, 4], world[1, 0], world[2, 1]) == (1, 0, 1)
    assert set(world.pattern) == GLIDER - {(1, 0)} | {(8, 4)}
    with pytest.raises(LifeError, match=r"\(9, 0\) is not on the 9x5"):
        world[9, 0] = 1
    with pytest.raises(LifeError, match="state 2"):
        world[0, 0] = 2


@pytest.mark.parametrize("edges", ["dead", "torus", "klein", "cross", "sphere"])
def test_neighbour_counts_explain_the_next_generation(edges):
    world = World.random((7, 7) if edges == "sphere" else (8, 5), 0.4, 3, edges=edges)
    positions = [(x, y) for x in range(world.size[0]) for y in range(world.size[1])]
    expected = {cell for cell in positions if world.neighbors(*cell) in (3, 3 - world[cell])}
    assert set(world.step().pattern) == expected


@pytest.mark.parametrize("mode", ["or", "xor", "erase", "copy"])
def test_paste(mode):
    old, new = oracle.soup(1, 12, 7), {(x + 4, y + 2) for x, y in GLIDER}
    cleared = {(x, y) for x, y in old if not (4 <= x < 7 and 2 <= y < 5)}
    expected = {"or": old | new, "xor": old ^ new, "erase": old - new, "copy": cleared | new}
    world = World(Pattern(old)).paste(Pattern(GLIDER).shift(-50, 9), at=(4, 2), mode=mode)
    assert set(world.pattern) == expected[mode]


def test_a_seed_always_gives_these_cells():
    world = World.random((8, 3), 1 / 3, 7)
    assert world.to_numpy().tolist() == [
        [1, 1, 1, 0, 0, 0, 0, 0],
        [0, 0, 0, 0, 0, 1, 0, 1],
        [1, 0, 0, 1, 0, 0, 0, 0],
    ]


@pytest.mark.parametrize("density", [0, 0.05, 1 / 3, 0.9, 1])
def test_density(density):
    share = World.random((1001, 300), density, 1).population / 300_300
    assert share == pytest.approx(density, abs=0.004 * (0 < density < 1))


@pytest.mark.parametrize("suffix", [".rle", ".mc.gz"])
def test_a_saved_or_pickled_world_is_the_same(suffix, tmp_path):
    world = World.random((13, 6), 0.4, 2, rule="345/2/4", edges="klein").step(3)
    world.save(tmp_path / f"a{suffix}")
    assert state_of(life.load(tmp_path / f"a{suffix}")) == state_of(world)
    assert state_of(pickle.loads(pickle.dumps(world))) == state_of(world)


def test_saving_warns_of_what_is_left_out(tmp_path):
    with pytest.warns(LifeWarning, match="B36/S23"):
        World(Pattern(GLIDER), "HighLife").save(tmp_path / "a.cells")


def test_loading_onto_another_board_centres_the_cells():
    world = life.loads("bo$2bo$3o!", size=(12, 7), edges="torus")
    assert set(world.pattern) == {(x + 5, y + 2) for x, y in GLIDER}
    assert np.array_equal(life.loads("10\n00", size=(4, 4)).to_numpy()[1:3, 1:3], [[1, 0], [0, 0]])


def test_a_float_counts_as_it_prints():
    assert World(life.pattern("block")).step(1e30).generation == 10**30


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: World("glider"),
        lambda: World(size=(3,)),
        lambda: World(size=(3, 0)),
        lambda: World(size=(3, 3), edges="open"),
        lambda: World(engine="fast"),
        lambda: World(threads=0),
        lambda: World(memory="lots"),
        lambda: World(rule=3),
        lambda: World().step(-1),
        lambda: World().step(0.5),
        lambda: World().step(1, timeout=-1),
        lambda: World().paste("glider"),
        lambda: World().paste(Pattern(), mode=[]),
        lambda: World().save(5),
        lambda: World.random((3, 3), float("nan")),
        lambda: World.random((3, 3), seed=-1),
        lambda: Pattern([(1, 2, 3)]),
        lambda: Pattern().transform("spin"),
        lambda: life.identify(5),
        lambda: life.sweep(rules=[5]),
    ],
)
def test_every_mistake_is_a_life_error(mistake):
    with pytest.raises(LifeError):
        mistake()
