"""Spaceships on boards with joined edges: what they are called, and when the board has settled."""

import random

import numpy as np
import pytest

import conwaylab as life
from conwaylab import LifeError, Pattern, World
from conwaylab.core.board import parse_board
from conwaylab.core.operations.wrapping import wrap_pattern
from conwaylab.player.player import Player
from tests.support import oracle

BLOCK, BLINKER, GLIDER, LWSS = map(life.pattern, ("block", "blinker", "glider", "lwss"))
BRAIN, BUG = life.load("brians-brain-ship"), life.load("bug")
# Under this table every cell takes the state of the one to its west. It declares no symmetry.
DRIFT = """@RULE Drift
@TABLE
n_states:3
neighborhood:vonNeumann
symmetries:none
var a={0,1,2}
var b={0,1,2}
var c={0,1,2}
var d={0,1,2}
var w={0,1,2}
a,b,c,d,w,w
"""


def on_board(cells, suffix, rule="B3/S23"):
    """Return a world on the board that `suffix` names, with the cells wrapped over its edges."""
    return World(wrap_pattern(cells, parse_board(suffix)), f"{rule}:{suffix}")


def motion(found):
    return found.kind, found.period, found.displacement


def first_cycle(start, step):
    """Return the generation at which a sequence of states starts to repeat, and its period."""
    seen, state = {}, start
    while state not in seen:
        seen[state] = len(seen)
        state = step(state)
    return seen[state], len(seen) - seen[state]


@pytest.mark.parametrize("suffix", ["T61,47", "T61+5,47", "T0,47", "K61*,47", "C61,47", "S61"])
@pytest.mark.parametrize("place", [(3, 20), (-1, 20)])
def test_a_generations_ship_on_each_joined_board(suffix, place):
    world = on_board(BRAIN.pattern.shift(*place), suffix, BRAIN.rule)
    found, (listed,) = life.identify(world), life.objects(world)
    assert (found.kind, found.period, found.speed) == ("spaceship", 1, "c orthogonal")
    assert (listed.kind, listed.period, listed.pattern) == ("spaceship", 1, world.pattern)
    assert found.name == listed.name == "Brian's Brain ship"
    if place[0] > 0:  # The ship is soon turned by an edge, but is described as it is now.
        assert found.displacement == (-1, 0)


def test_a_generations_ships_motion_is_the_oracles():
    world = on_board(BRAIN.pattern.transform("rotate-90").shift(-1, -1), "T23,17", BRAIN.rule)
    dx, dy = life.identify(world).displacement
    states = np.asarray(world)
    later = oracle.step_arrays(states, 1, oracle.life_like({2}, ()), torus=True, states=3)
    assert (dx, dy) != (0, 0) and np.array_equal(later, np.roll(states, (dy, dx), (0, 1)))


@pytest.mark.parametrize("place", [(20, 20), (-5, -4)])
@pytest.mark.parametrize("generation", [0, 1, 4])
def test_a_long_range_ship_on_a_torus(place, generation):
    world = on_board(BUG.pattern.transform("transpose").shift(*place), "T61,47", BUG.rule)
    world.step(generation)
    inspected = Player(world).identify(min(world.pattern)).result()
    for found in (life.identify(world), *life.objects(world), inspected):
        assert (*motion(found), found.name) == ("spaceship", 6, (0, 5), "Bug")


def test_an_oscillator_with_no_apgcode_has_its_name_in_a_later_phase_and_across_an_edge():
    bosco = life.load("bosco").step(50)
    found = life.identify(on_board(bosco.pattern.shift(-9, -6), "T101,83", bosco.rule))
    assert (found.kind, found.period, found.name) == ("oscillator", 166, "Bosco")
    assert life.identify(life.load("traffic-light").step()).name == "Traffic light"


@pytest.mark.parametrize("suffix", ["T4001,299", "K4001*,29", "K31,29*"])
def test_a_ship_under_a_rule_table_with_no_symmetry(suffix, tmp_path):
    (path := tmp_path / "Drift.rule").write_text(DRIFT)
    cells = life.loads("x = 0, y = 0, rule = /2/3\nAB$.A$.2B!").pattern.shift(-1, 5)
    world = on_board(cells, suffix, path)
    assert motion(life.identify(world.step(3))) == ("spaceship", 1, (1, 0))


@pytest.mark.parametrize("suffix", ["T401,299", "T401,299+3"])
def test_a_hexagonal_ship(suffix):
    rule, cells = "B2o/S2m34H", life.pattern("xq4_3oe")
    on_plane = life.identify(cells, rule)
    found = life.identify(on_board(cells.shift(-2, 40), suffix, rule))
    assert on_plane.kind == "spaceship"
    assert (*motion(found), found.apgcode) == (*motion(on_plane), on_plane.apgcode)


def test_a_ship_that_leaves_markings():
    world = on_board(GLIDER.shift(-1, -1), "T401,299", "LifeHistory").step(50)
    assert motion(life.identify(world)) == ("spaceship", 4, (1, 1))
    assert life.census(world).objects == {"xq4_153": 1}


@pytest.mark.parametrize("suffix", ["T61,47", "T0,47"])
def test_a_ship_and_a_boundary_cell(suffix):
    boundary = life.loads("x = 0, y = 0, rule = LifeHistory\nF!").pattern
    missed, hit = (
        on_board(LWSS.shift(40, 9) | boundary.shift(5, y), suffix, "LifeHistory") for y in (30, 11)
    )
    assert motion(life.identify(missed)) == ("spaceship", 4, (-2, 0))
    assert life.identify(hit).kind in ("dies", "settles")


@pytest.mark.parametrize("suffix", ["T401,299", "T401+7,299", "T401,0", "K401*,299", "S401"])
@pytest.mark.parametrize("place", [(9, 50), (-1, 50)])
def test_a_census_of_one_glider_on_a_large_board(suffix, place):
    found = life.census(on_board(GLIDER.shift(*place), suffix), generations=1000)
    assert (found.generation, found.objects) == (0, {"xq4_153": 1})


def test_parallel_ships_are_one_spaceship():
    cells = GLIDER.shift(-1, -1) | GLIDER.shift(200, 31) | World(GLIDER).step().pattern.shift(7, 99)
    world = on_board(cells, "T401,299")
    assert life.census(world, generations=1000).objects == {"xq4_153": 3}
    assert motion(life.identify(world)) == ("spaceship", 4, (1, 1))
    ships = BRAIN.pattern.shift(-1, 5) | BRAIN.pattern.shift(90, -1)
    assert motion(life.identify(on_board(ships, "T401,299", BRAIN.rule))) == (
        "spaceship",
        1,
        (-1, 0),
    )


def test_ships_that_never_meet_settle_with_the_period_of_the_board():
    """The gliders go east side by side, so each stays in its own columns."""
    world = on_board(GLIDER.shift(9, 9) | GLIDER.transform("flip-y").shift(60, 99), "T401,299")
    found = life.identify(world, generations=1000)
    assert (found.kind, found.generation, found.period) == ("settles", 0, 4 * 401 * 299)
    assert found.objects == life.census(world, generations=1000).objects == {"xq4_153": 2}


def test_ships_and_objects_that_they_never_meet():
    cells = LWSS.shift(-2, 9) | life.pattern("copperhead").transform("rotate-90").shift(70, 80)
    cells |= BLOCK.shift(50, -1) | life.pattern("pentadecathlon").shift(200, 200)
    found = life.census(on_board(cells, "T1009,299"), generations=2000)
    assert found.generation == 0
    assert sorted(found.names.values()) == [
        "block",
        "copperhead",
        "lightweight spaceship",
        "pentadecathlon",
    ]


@pytest.mark.slow
def test_a_ship_beside_oscillators_whose_population_is_slow_to_repeat():
    oscillators = life.pattern("pentadecathlon") | life.pattern("twin-bees-shuttle").shift(40, 70)
    world = on_board(LWSS | oscillators.shift(50, 50), "T1009,299")
    assert sum(life.census(world, generations=5000).objects.values()) == 3


def test_a_glider_that_will_hit_a_block_after_many_laps_has_not_settled():
    cells = GLIDER | BLOCK.shift(40, 140)
    world = on_board(cells, "T401,299")
    with pytest.raises(LifeError, match="not settled after 1000 generations"):
        life.census(world, generations=1000)
    found = life.census(world)
    before = oracle.step(set(cells), found.generation - 1, size=(401, 299), torus=True)
    assert before and not oracle.step(before) and not found.objects


def test_a_glider_that_will_hit_the_corner_of_a_cross_surface_is_no_spaceship():
    world = on_board(GLIDER.shift(9, 20), "C41,29")
    found = life.identify(world)
    assert found.kind in ("dies", "settles") and found.generation > 100
    assert world.step(found.generation).population == found.population != 5


def test_ships_may_leave_along_an_infinite_axis():
    leaving, arriving = (on_board(GLIDER | BLOCK.shift(x, 9), "T0,31") for x in (-50, 133))
    found = life.identify(leaving)
    assert (found.kind, found.generation, found.period) == ("settles", 0, 1)
    assert found.objects == {"xq4_153": 1, "xs4_33": 1}
    assert life.identify(arriving).generation > 400


def test_a_ship_that_is_made_later_settles_when_it_does_on_the_plane():
    cells = Pattern({(0, 0), (1, 0), (2, 0), (0, 1), (1, 2), (9, 9), (10, 9), (11, 10)})
    on_plane, found = life.census(cells), life.census(on_board(cells, "T401,299"))
    assert found == on_plane and found.generation > 0 and found.objects == {"xq4_153": 1}


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(40))
def test_ships_and_obstacles_on_a_torus_settle_when_the_oracle_says(seed):
    rng = random.Random(seed)
    size = rng.choice([(36, 24), (40, 20), (26, 39), (19, 14)])
    cells = set()
    for shape in (GLIDER, rng.choice([GLIDER, LWSS, BLOCK, BLINKER])):
        move, x, y = rng.choice(list(oracle.MOVES.values())), *map(rng.randrange, size)
        cells |= {((x + move(*c)[0]) % size[0], (y + move(*c)[1]) % size[1]) for c in shape}
    generation, period = first_cycle(
        frozenset(cells), lambda now: frozenset(oracle.step(now, size=size, torus=True))
    )
    found = life.identify(World(Pattern(cells), size=size, edges="torus"))
    assert found.generation == generation
    assert found.kind in ("dies", "spaceship") or found.period == period


@pytest.mark.slow
@pytest.mark.parametrize(
    "suffix", ["T36+6,24", "T36,24-4", "K36*,24", "K30*+1,20", "C36,24", "S30"]
)
@pytest.mark.parametrize("seed", range(8))
def test_ships_on_other_boards_settle_when_stepping_says(suffix, seed):
    rng, cells = random.Random(seed), Pattern()
    for shape in (rng.choice([GLIDER, LWSS]), rng.choice([GLIDER, LWSS, BLOCK])):
        turned = shape.transform(rng.choice(list(oracle.MOVES)))
        cells |= turned.shift(rng.randrange(30), rng.randrange(20))
    world = on_board(cells, suffix)
    found = life.identify(world)
    generation, period = first_cycle(world.pattern, lambda _: world.step().pattern)
    assert found.generation == generation
    assert found.kind in ("dies", "spaceship") or found.period == period
