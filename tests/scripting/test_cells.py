"""A script's cells, against the oracle, whichever engine and cache they are in."""

import random

import numpy as np
import pytest

import conwaylab as life
from conwaylab.core.errors import EngineUnavailable
from conwaylab.engines.tiles import engine as tiles
from conwaylab.scripting import universe
from conwaylab.scripting.host import Scene
from conwaylab.scripting.workspace import Workspace
from conwaylab.world import simulation
from conwaylab.world.world import simulation_of, world_of
from tests.support import oracle

GLIDER = {(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)}


def as_list(cells):
    return [number for cell in sorted(cells, key=lambda cell: cell[::-1]) for number in cell]


def cells_of(g):
    numbers = g.getcells(g.getrect())
    return set(zip(numbers[::2], numbers[1::2], strict=True))


def shifted(cells, dx, dy):
    return {(x + dx, y + dy) for x, y in cells}


def inside(cells, x, y, width, height):
    return {cell for cell in cells if 0 <= cell[0] - x < width and 0 <= cell[1] - y < height}


@pytest.mark.parametrize("size", [None, (45, 38)])
@pytest.mark.parametrize("is_large", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_sequences_of_edits_reads_and_runs(g, monkeypatch, size, is_large):
    if is_large:  # Every pattern now takes the paths of a large one, and runs out of time on tiles.
        monkeypatch.setattr(universe, "MAX_CELLS", 40)
        monkeypatch.setattr(universe, "_MAX_BLOCKS", 2)
        monkeypatch.setattr(universe, "_MAX_TILES_GENERATIONS", 4)
        monkeypatch.setattr(simulation, "_MAX_BUFFERED_EDITS", 50)
    g.setrule("B3/S23:T45,38" if size else "B3/S23")
    rng, cells = random.Random(5), set()
    for _ in range(150):
        area = [rng.randint(-22, 0), rng.randint(-19, 0), rng.randint(1, 22), rng.randint(1, 18)]
        listed = [(area[0] + x, area[1] + y) for y in range(area[3]) for x in range(area[2])]
        action = rng.choice(["put", "put", "invert", "read", "run", "run", "clear", "new"])
        if action == "put":
            added = {cell for cell in listed if rng.random() < 0.4}
            g.putcells(as_list(added))
            cells |= added
        elif action == "invert":
            for cell in listed:
                g.setcell(*cell, 1 - g.getcell(*cell))
            cells ^= set(listed)
        elif action == "read":
            assert {cell for cell in listed if g.getcell(*cell)} == inside(cells, *area)
            assert g.getcells(area) == as_list(inside(cells, *area))
        elif action == "run":
            g.run(count := rng.choice([1, 2, 7]))
            stepped = oracle.step(shifted(cells, 22, 19), count, size=size, torus=bool(size))
            cells = shifted(stepped, -22, -19)
        elif action == "clear":
            g.select(area)
            g.clear(0)
            cells -= set(listed)
        else:
            g.new("")
            cells = set()
        if rng.random() < 0.5:
            assert (int(g.getpop()), cells_of(g)) == (len(cells), cells)


def test_a_run_that_outlasts_each_engine_moves_on_to_the_next(g, workspace, monkeypatch):
    monkeypatch.setattr(universe, "_SECONDS_BY_ENGINE", {"tiles": 0, "hashlife": 0})
    soup = oracle.soup(3, 80, 70)
    g.putcells(as_list(soup))
    g.run(60_000)
    assert set(workspace.universe._simulations) == {"tiles", "hashlife", "auto"}
    assert cells_of(g) == set(life.World(life.Pattern(soup), engine="tiles").step(60_000).pattern)
    g.reset()
    assert cells_of(g) == soup


def test_a_script_runs_even_if_the_tile_engine_cannot_start(g, monkeypatch):
    def refuse(self, setup):
        raise EngineUnavailable("could not compile tiles")

    monkeypatch.setattr(tiles.TileEngine, "__init__", refuse)
    g.putcells(as_list(GLIDER))
    g.run(9)
    assert cells_of(g) == oracle.step(GLIDER, 9)


def test_numbers_may_be_larger_than_gollys(g):
    far = 10**30
    g.putcells(as_list(GLIDER), -far, 7)
    near_hash = g.hash(g.getrect())
    g.run(4 * far)
    assert (g.getgen(), cells_of(g)) == (str(4 * far), shifted(GLIDER, 0, far + 7))
    assert (g.getcell(1, far + 7), g.hash(g.getrect())) == (1, near_hash)
    assert g.getgen(",") == f"{4 * far:,}"


def test_a_list_may_be_of_any_class_and_hold_floats(g):
    class Evolving(list):  # This is how glife's patterns behave.
        def __getitem__(self, generation):
            raise AssertionError

    assert g.transform(Evolving([1, 2, 3, 4]), 1, 0) == [2, 2, 4, 4]
    assert g.join(np.array([1, 2]), (3.9, -4.9)) == [1, 2, 3, -4]
    g.select([0.0, 1.5, 2, 3])
    assert g.getselrect() == [0, 1, 2, 3]
    with pytest.raises(TypeError):
        g.putcells(["1", "2"])


def test_a_refused_list_changes_no_cell(g):
    g.setrule("B3/S23:P9,6")
    with pytest.raises(RuntimeError, match=r"not on the 9x6 board .* cell is \(-4, -3\)"):
        g.putcells([0, 0, 5, 0])
    with pytest.raises(RuntimeError, match="putcells: cell state 2 is not allowed"):
        g.putcells([0, 0, 1, 1, 0, 2, 0])
    assert g.empty()


def test_a_list_that_would_not_fit_in_memory_is_refused_at_once(g):
    with pytest.raises(RuntimeError, match="of memory"):
        g.parse("99999999999999o!")
    g.select([0, 0, 10**9, 10**9])
    with pytest.raises(RuntimeError, match="of memory"):
        g.randfill(50)


@pytest.mark.parametrize(
    ("rule", "states"), [("B3/S23", {1}), ("//4", {1, 2, 3}), ("R2,C4,M1,S5..9,B6..7,NM", {1})]
)
def test_randfill_replaces_only_the_selection(g, workspace, rule, states):
    g.setrule(rule)
    g.putcells([-51, 0, 0, 0])
    g.select([-50, -20, 100, 70])
    g.randfill(30)
    assert g.getrect() == [-51, -20, 101, 70]
    assert 1800 < int(g.getpop()) < 2400  # The mean is 2,100, and the standard deviation 38.
    assert set(workspace.universe.pattern.to_numpy().ravel()) == {0, *states}


def test_a_b0_board_has_gollys_cells_in_the_script_and_true_cells_outside(host, golly_for):
    world = life.World(life.Pattern(oracle.soup(2, 9, 7)), "B013/S23", size=(9, 7), edges="torus")
    document = simulation_of(world.step(1)).document()
    workspace = Workspace(host, Scene(document, document))
    g = golly_for(workspace)
    board = {(x, y) for x in range(9) for y in range(7)}
    assert shifted(cells_of(g), 4, 3) == board - set(world.pattern)
    g.run(2)
    rule = oracle.life_like({0, 1, 3}, {2, 3})
    everywhere = oracle.step_arrays(world.to_numpy()[None], 2, rule, torus=True, as_golly=False)
    assert set(world_of(workspace.scene().document).pattern) == oracle.cells_of(everywhere[0])


def test_a_table_from_inside_a_file_can_be_named_again(g, tmp_path):
    table = "@RULE Inner\n@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:none\n1,0,0,0,0,2"
    (path := tmp_path / "a.rle").write_text(f"x = 1, y = 1, rule = Inner\nA!\n{table}")
    g.open(str(path))
    g.setrule("B3/S23")
    g.setrule("Inner:T5,4")
    g.run(1)
    assert (g.getrule(), g.getcells(g.getrect())) == ("Inner:T5,4", [0, 0, 2])
