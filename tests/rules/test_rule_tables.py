"""Rule tables and trees step as a simple reference implementation (the oracle) does."""

import random
from itertools import product

import numpy as np
import pytest
from PIL import Image

import conwaylab as life
from conwaylab import LifeError, Pattern, World
from conwaylab.compiler.cpu.target import host_targets
from conwaylab.compiler.records import pointer_to
from conwaylab.core.bitmap import Rect
from conwaylab.core.operations.conversions import to_bitmap
from conwaylab.engines.lookup import grid, leaves, loops
from conwaylab.rules.registry import parse_rule, parse_rule_and_board
from conwaylab.system.buffers import aligned_copy
from conwaylab.world.world import simulation_of
from tests.support import family_oracles as oracles
from tests.support.golly import RULES, golly_step


def rule_of(text):
    return life.loads(text).rule


def assert_steps_like(oracle, rule, start):
    for edges in ("dead", "torus"):
        expected = oracles.step(oracle, start, 5, [edges == "torus"] * 2)
        assert np.array_equal(life.evolve(start, 5, rule, edges), expected)
    expected = Pattern.from_numpy(oracles.step(oracle, np.pad(start, 15), 15)).shift(-20, -8)
    for engine in ("grid", "hashlife"):
        world = World(Pattern.from_numpy(start).shift(-5, 7), rule, engine=engine)
        assert world.step(15).pattern == expected


@pytest.mark.slow
@pytest.mark.parametrize(("neighbourhood", "symmetry"), oracles.TABLE_KINDS)
def test_random_tables(neighbourhood, symmetry, monkeypatch):
    rng = random.Random(neighbourhood + symmetry)
    monkeypatch.setenv("CONWAYLAB_CPU", rng.choice([*host_targets()]))
    states = rng.choice([3, 4, 4, 5, 256] if symmetry != "permute" else [3])
    text, oracle = oracles.random_table(rng, neighbourhood, symmetry, states)
    start = oracles.random_states(rng, states, 21, 13)
    assert not np.array_equal(oracles.step(oracle, start, 1), start)
    assert_steps_like(oracle, rule_of(text), start)


@pytest.mark.parametrize(("neighbours", "states"), [(4, 2), (4, 256), (8, 3), (8, 17)])
def test_random_trees(neighbours, states):
    rng = random.Random(states)
    text, oracle = oracles.random_tree(rng, neighbours, states)
    start = oracles.random_states(rng, states, 21, 13)
    assert_steps_like(oracle, rule_of(text), start)
    world = simulation_of(World(start, rule_of(text)))
    next_states = [
        world.rule.fate(world.neighbour_states(x, y), 0) for y, x in np.ndindex(start.shape)
    ]
    assert next_states == oracles.step(oracle, start, 1).ravel().tolist()


@pytest.mark.parametrize("kind", oracles.TABLE_KINDS[1::3], ids=str)
def test_bgolly_reads_a_table_as_we_do(kind, bgolly, tmp_path, monkeypatch):
    rng = random.Random(str(kind))
    (tmp_path / "Random.rule").write_text(oracles.random_table(rng, *kind, 4)[0])
    world = World(
        Pattern.from_numpy(oracles.random_states(rng, 4, 40, 31)), tmp_path / "Random.rule"
    )
    assert golly_step(world, 3, tmp_path, rules=tmp_path) == world.step(3).pattern


@pytest.mark.parametrize("board", ["T41,19", "P41,19", "T0,19", "T41,0"])
def test_blocks_wake_for_edits_and_across_edges(board, monkeypatch):
    monkeypatch.setattr(grid, "_BLOCKS_PER_CALL", 3)  # This makes it pause within generations.
    rng, world = random.Random(board), World(None, f"WireWorld:{board}")
    cells = np.zeros((19 + 2 * board.endswith(",0"), 41 + 2 * ("0," in board)), np.uint8)

    def wireworld(near, generation):
        heads = sum(near(*offset) == 1 for offset in oracles.RINGS["Moore"])
        return np.choose(near(0, 0), [0, 2, 3, np.where((heads == 1) | (heads == 2), 1, 3)])

    def draw(places, state):
        for x, y in places:
            world[x, y] = cells[y, x] = state

    draw([*product(range(41), (0, 9)), *product((0, 24, 40), range(19))], 3)
    for _ in range(25):
        draw([(rng.choice([0, 7, 8, 24, 40]), rng.choice([0, 9, 18]))], rng.choice([0, 1, 1, 3]))
        before = world.generation
        world.step(rng.choice([1, 2, 30]), timeout=rng.choice([0, None]))
        cells = oracles.step(wireworld, cells, world.generation - before, ["T" in board] * 2)
        assert np.array_equal(world.to_numpy((0, 0, *cells.shape[::-1])), cells)


def test_hashlife_runs_a_table_through_garbage_collections():
    rng = random.Random(5)
    rule = rule_of(oracles.random_tree(rng, 4, 5)[0])
    start = Pattern.from_numpy(oracles.random_states(rng, 5, 40, 33))
    small, whole = (
        World(start, rule, engine="hashlife", memory="600K"),
        World(start, rule, engine="grid"),
    )
    assert small.step(70).pattern == whole.step(70).pattern


def test_the_base_case_stays_in_bounds_as_plain_python(monkeypatch):
    rng = random.Random(6)
    rule = parse_rule_and_board(rule_of(oracles.random_tree(rng, 8, 256)[0]))[0]
    start = Pattern.from_numpy(oracles.random_states(rng, 256, 32, 32, empty=0.9))
    memory = leaves.LookupBaseCase(rule, 0).memory

    def words_of(pattern, x, y):
        bits = to_bitmap(pattern, Rect(x, y, 16, 16), rule.planes)
        return pointer_to(aligned_copy(bits), int)

    four = [words_of(start, x, y) for y in (0, 16) for x in (0, 16)]
    for generations in (0, 1, 2, 4, 8):
        loops.kernel(*four, result := words_of(Pattern(), 0, 0), 2 * generations, memory)
        expected = World(start, rule, engine="grid").step(generations).pattern
        assert result.array.tolist() == words_of(expected, 8, 8).array.tolist()


@pytest.mark.parametrize("name", ["WireWorld", "Langtons-Ant"])
def test_the_built_in_tables_are_gollys(name, golly_patterns):
    own, gollys = parse_rule(name), parse_rule_and_board(RULES / f"{name}.rule")[0]
    soup = np.random.default_rng(1).integers(0, own.states, (1200, 1500), np.uint8)
    assert own.states == gollys.states
    assert np.array_equal(life.evolve(soup, 1, own), life.evolve(soup, 1, gollys))


def test_every_rule_file_of_gollys_opens(golly_patterns):
    rules = {path.stem: parse_rule_and_board(path)[0] for path in RULES.glob("*.rule")}
    assert len(rules) > 50
    assert all(
        name in (rule.name, rule.name.removesuffix("-table")) for name, rule in rules.items()
    )
    assert parse_rule("Worm-1040512").colours == rules["Worm-shared"].colours


def test_a_two_state_table_runs_on_every_engine_and_has_a_census():
    table = "@RULE Conway2\n@TABLE\nn_states:2\nneighborhood:Moore\nsymmetries:permute\n"
    table += "0111000001\n1110000001\n1111000001\n"
    table += "".join(f"var {name}={{0,1}}\n" for name in "abcdefgh") + "1,a,b,c,d,e,f,g,h,0"
    world = life.load("r-pentomino", rule=rule_of(table), engine="tiles")
    assert life.census(world).objects == life.census("r-pentomino").objects
    assert world.step(200).pattern == life.load("r-pentomino").step(200).pattern


def test_tiles_refuse_a_larger_table():
    with pytest.raises(LifeError, match="tiles engine runs tables of two states only"):
        World(None, "WireWorld", engine="tiles")


def test_text_and_pictures_tell_the_states_apart(tmp_path):
    world = World([[0, 1, 2], [3, 3, 0]], "WireWorld")
    assert str(world) == "-AB\nCC-"
    world.save(tmp_path / "a.png", cell_size=1)
    colours = np.array([style.colour for style in parse_rule("WireWorld").colours])
    with Image.open(tmp_path / "a.png") as picture:
        assert np.array_equal(picture.convert("RGB"), colours[world.to_numpy()])
