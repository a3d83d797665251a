"""Objects that lie across joined edges stay whole when the board changes."""

import numpy as np
import pytest

import conwaylab as life
from conwaylab.player.player import Player
from tests.support import oracle
from tests.support.players import GLIDER

WIDTH, HEIGHT = 31, 22
BLOCK = {(14, 9), (15, 9), (14, 10), (15, 10)}
# For each board, these take a position beyond the right edge, and beyond the bottom, onto it.
CROSSINGS = {
    "T31,22": (lambda x, y: (x - 31, y), lambda x, y: (x, y - 22)),
    "T31+5,22": (lambda x, y: (x - 31, y), lambda x, y: (x + 5, y - 22)),
    "T31,22-3": (lambda x, y: (x - 31, y - 3), lambda x, y: (x, y - 22)),
    "K31*,22": (lambda x, y: (x - 31, y), lambda x, y: (30 - x, y - 22)),
    "K31,22*": (lambda x, y: (x - 31, 21 - y), lambda x, y: (x, y - 22)),
    "K31,22*+1": (lambda x, y: (x - 31, 20 - y), lambda x, y: (x, y - 22)),
    "C31,22": (lambda x, y: (x - 31, 21 - y), lambda x, y: (30 - x, y - 22)),
    "S31": (lambda x, y: (y, 61 - x), lambda x, y: (61 - y, x)),
}


def moved(cells, dx, dy):
    return {(x + dx, y + dy) for x, y in cells}


def on_torus(cells, width=WIDTH, height=HEIGHT):
    return {(x % width, y % height) for x, y in cells}


def across(suffix, axis):
    """Return a glider with one cell beyond an edge, and the same cells as they lie on the board."""
    height = 31 if suffix == "S31" else HEIGHT
    glider = oracle.normalised(GLIDER)
    whole = moved(glider, 7, height - 2) if axis else moved(glider, WIDTH - 2, 5)
    if axis:  # This glider has one cell in its last row, as the other has in its last column.
        whole = {(x, 2 * height - 2 - y) for x, y in whole}
    else:
        whole = {(2 * WIDTH - 2 - x, y) for x, y in whole}
    cross = CROSSINGS[suffix][axis]
    return whole, {(x, y) if x < WIDTH and y < height else cross(x, y) for x, y in whole}


def changed(cells, rule, **settings):
    player = Player(life.World(life.Pattern(cells), rule))
    assert player.change_settings(**settings) == ""
    return player.world


@pytest.mark.slow
@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("suffix", CROSSINGS)
def test_a_glider_across_any_edge_stays_whole_and_a_block_stays_put(suffix, axis):
    whole, split = across(suffix, axis)
    rule = f"B3/S23:{suffix}"
    assert life.World(life.Pattern(split), rule).step(4).population == 5
    assert set(changed(split | BLOCK, rule, edges="open")) == whole | BLOCK
    size, dy = ((51, 51), 10) if suffix == "S31" else ((51, 40), 9)
    for edges in (None, "dead", "torus"):
        world = changed(split | BLOCK, rule, size=size, edges=edges)
        assert set(world) == moved(whole | BLOCK, 10, dy)


@pytest.mark.slow
@pytest.mark.parametrize("size", [(32, 22), (31, 23), (33, 25), (9, 7), (60, 8)])
@pytest.mark.parametrize("corner", [(29, 5), (7, 21), (30, 20)])
def test_a_glider_flies_on_after_any_resize(corner, size):
    glider = moved(oracle.normalised(GLIDER), *corner)
    cells = set(changed(on_torus(glider), "B3/S23:T31,22", size=size))
    assert len(cells) == 5
    assert oracle.step(cells, 4, size=size, torus=True) == on_torus(moved(cells, 1, 1), *size)


def test_other_edges_of_the_same_size():
    whole, split = across("T31,22", 1)
    assert set(changed(split, "B3/S23:T31,22", edges="klein")) == across("K31*,22", 1)[1]
    assert set(changed(split, "B3/S23:T31,22", edges="dead")) == moved(whole, 0, -1)


def test_objects_are_gathered_on_one_side_if_that_is_the_only_way_to_fit():
    right, left = {(29, 4), (30, 4), (31, 4)}, {(-1, 12), (0, 12), (1, 12)}
    world = changed(on_torus(right | left), "B3/S23:T31,22", edges="dead")
    assert oracle.normalised(set(world)) == oracle.normalised(right | moved(left, 31, 0))


def test_a_strip_and_a_file():
    whole, split = across("T31,22", 1)
    assert set(changed(split, "B3/S23:T0,22", edges="open")) == whole
    text = life.dumps(life.World(life.Pattern(split), "B3/S23:T31,22"))
    assert set(life.loads(text, size=(51, 40))) == moved(whole, 10, 9)
    assert set(life.loads(text)) == split


@pytest.mark.parametrize(
    "cells",
    [
        {(x, 3) for x in range(WIDTH)},  # This runs right round the board.
        moved(BLOCK, -13, 0) | moved(BLOCK, 14, 0),
        moved(GLIDER, 18, 0) | moved(BLOCK, -13, 4),  # These will meet, but not for a while.
        oracle.soup(1, WIDTH, HEIGHT, 0.6),
    ],
    ids=["loop", "neighbours", "collision", "soup"],
)
def test_what_is_not_one_object_across_an_edge_keeps_its_place(cells):
    assert set(changed(cells, "B3/S23:T31,22", size=(51, 40))) == moved(cells, 10, 9)


@pytest.mark.slow
def test_a_gun_stays_whole_wherever_the_edge_cuts_it():
    gun = oracle.normalised(set(life.pattern("gosper-glider-gun")))
    for x in range(35, 70):
        world = changed(on_torus(moved(gun, x, 8), 70, 45), "B3/S23:T70,45", edges="open")
        assert oracle.normalised(set(world)) == gun


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rule", "states"),
    [
        ("Brian's Brain", [[2, 1], [2, 1]]),
        ("WireWorld", [[3, 2, 1, 3, 3], [3, 0, 0, 0, 0]]),
        ("R3,C3,S1-2,B9", [[1, 0, 0, 0, 0, 0, 1], [2, 0, 0, 0, 0, 0, 0]]),
    ],
)
def test_other_families_keep_their_states(rule, states):
    board = np.zeros((HEIGHT, WIDTH), np.uint8)
    board[4:6, : len(states[0])] = states
    player = Player(life.World(np.roll(board, -1, 1), rule, edges="torus"))
    player.change_settings(edges="open")
    assert player.world.to_numpy().tolist() == states


def test_a_trail_round_the_board_does_not_hold_a_glider_apart():
    whole, split = across("T31,22", 0)
    trail = life.Pattern.from_numpy([[2] * WIDTH]).shift(0, 6)
    player = Player(life.World(trail | split, "LifeHistory:T31,22"))
    player.change_settings(size=(51, 40))
    assert set(player.world) == moved(whole, 10, 9)
