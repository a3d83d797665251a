"""Boards and arrays on the grid engine, on every code path that this CPU can run."""

import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from conwaylab import LifeError, Pattern, World, evolve, pattern
from conwaylab.compiler.cpu.target import host_targets
from conwaylab.engines.grid import lane_grid
from tests.support import oracle


def roll_step(cells, generations, torus):
    """Step an array with NumPy, for boards too large for the oracle's sets."""
    for _ in range(generations):
        wide = np.pad(cells, 1, "wrap" if torus else "constant")
        rows = wide[:-2] + wide[1:-1] + wide[2:]
        total = rows[:, :-2] + rows[:, 1:-1] + rows[:, 2:]
        cells = ((total == 3) | (total == 4) & (cells == 1)).astype(np.uint8)
    return cells


@given(st.integers(1, 70), st.integers(1, 35), st.booleans(), st.integers(0, 5))
def test_boards_of_any_size(width, height, torus, seed):
    name, rule = oracle.random_life_like(random.Random(seed)) if seed else ("B3/S23", oracle.LIFE)
    cells = oracle.soup(seed, width, height)
    world = World(Pattern(cells), name, size=(width, height), edges="torus" if torus else "dead")
    expected = oracle.step(cells, 5, rule, (width, height), torus)
    world.step(5)
    assert oracle.cells_of(world.to_numpy()) == expected
    assert (world.population, world.bounds) == (len(expected), Pattern(expected).bounds)
    assert set(world.pattern) == expected


@pytest.mark.parametrize("board", ["", ":P0,50", ":T61,0"])
def test_the_window_follows_a_pattern_that_travels(board):
    ship = pattern("lwss") if board != ":T61,0" else pattern("lwss").transform("transpose")
    start = ship.shift(21, 19)
    after_one_lap = oracle.step(set(start), 4)
    dx, dy = (b - a for a, b in zip(min(start), min(after_one_lap), strict=True))
    world = World(start, "B3/S23" + board, engine="grid").step(1200)
    assert world.pattern == start.shift(300 * dx, 300 * dy)


@pytest.mark.slow
@pytest.mark.parametrize("cpu", host_targets())
@pytest.mark.parametrize("edges", ["dead", "torus"])
@pytest.mark.parametrize("threads", [1, 3])
def test_large_boards_take_several_generations_a_pass(cpu, edges, threads, monkeypatch):
    monkeypatch.setenv("CONWAYLAB_CPU", cpu)
    monkeypatch.setattr(lane_grid, "_BYTES_PER_THREAD", 1000)
    monkeypatch.setattr(lane_grid, "_BYTES_PER_PART", 1000)
    world = World.random((6211, 2203), 0.4, 1, edges=edges, threads=threads)
    expected = roll_step(world.to_numpy(), 11, edges == "torus")
    assert np.array_equal(world.step(11).to_numpy(), expected)


@pytest.mark.slow
@pytest.mark.parametrize("edges", ["dead", "torus", "klein", "cross"])
@pytest.mark.parametrize("batch", [(1,), (3,), (7, 90)])
def test_a_batch_equals_its_boards(edges, batch):
    boards = np.random.default_rng(0).random((*batch, 9, 14)) < 0.4
    result = evolve(boards, 6, "B36/S23", edges)
    assert (result.shape, result.dtype) == (boards.shape, boards.dtype)
    for board, stepped in zip(*(each.reshape(-1, 9, 14) for each in (boards, result)), strict=True):
        assert np.array_equal(stepped, World(board, "B36/S23", edges=edges).step(6).to_numpy())


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int8, ">i4", np.uint64])
@pytest.mark.parametrize("view", [np.asarray, np.transpose, lambda array: array[::-2, 1::3]])
def test_evolve_takes_any_layout_and_leaves_it_alone(dtype, view):
    array = view((np.random.default_rng(1).random((23, 40)) < 0.4).astype(dtype))
    array.flags.writeable = False
    cells, size = oracle.cells_of(array), array.shape[::-1]
    result = evolve(array, 4, edges="torus")
    assert oracle.cells_of(result) == oracle.step(cells, 4, size=size, torus=True)
    assert result.dtype == array.dtype
    assert oracle.cells_of(array) == cells


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([["1"]],), "bool or integer"),
        (([1, 0],), "2 or more axes"),
        (([[2]],), "state 2"),
        (([[-1]],), "state -1"),
        (([[1], [1, 0]],), "differ in length"),
        (([[1]], -1), "0 or more"),
        (([[1]], 1, "B9"), "count 9"),
        (([[1]], 1, "B3/S23", "moebius"), "unknown edges"),
        (([[1]], 1, "B3/S23:T5,5"), "5x5 torus"),
        (([[True]], 1, "/2/3"), "3 states"),
    ],
)
def test_evolve_names_what_is_wrong(arguments, cause):
    with pytest.raises(LifeError, match=cause):
        evolve(*arguments)
