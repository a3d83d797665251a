"""The compiled loops run as plain Python, where any access out of bounds raises."""

import random
import struct
from types import SimpleNamespace

import numpy as np
import pytest

import conwaylab as life
from conwaylab import Pattern, World
from conwaylab.analysis.separation.collisions import first_meeting
from conwaylab.analysis.separation.components import label_groups
from conwaylab.analysis.separation.pieces import Piece, velocity_of
from conwaylab.analysis.soups import census_loops, runner
from conwaylab.analysis.soups.layout import CANVAS_SIDE, new_soup_state
from conwaylab.analysis.soups.seeds import seeds_from_patterns
from conwaylab.compiler.records import U8, U32, Pointer, Record, as_words, inline, zeros
from conwaylab.core.bitmap import Rect
from conwaylab.core.operations.conversions import centred_tree, rectangle
from conwaylab.engines.hashlife import jumps, store, tables
from conwaylab.engines.hashlife.engine import HashLifeEngine
from conwaylab.engines.protocol import EngineSetup
from conwaylab.engines.streamlife import survey
from conwaylab.engines.streamlife.engine import StreamLifeEngine
from conwaylab.engines.tiles import engine as tiles
from conwaylab.engines.tiles import soup_tiles
from conwaylab.rules.life_like import LIFE
from conwaylab.rules.registry import parse_rule
from conwaylab.searches.soups import SoupSeries
from tests.compiler.checked_loops import check_loops
from tests.support import oracle, streams


def run_as_python(monkeypatch):
    """Engines made from now on call the loops themselves instead of their machine code."""
    check_loops(monkeypatch)
    for user in (tiles, store, jumps, tables, survey, runner):
        monkeypatch.setattr(user, "native_function", lambda module, loop: loop)


@pytest.fixture
def as_python(monkeypatch):
    run_as_python(monkeypatch)


class Link(Record):
    near: Pointer[U32] = inline(3)
    flag: U8
    x: int


class Chain(Record):
    links: Pointer[Link]


def test_a_view_and_numpy_see_the_same_memory():
    chain = Chain.new()
    chain.links = zeros(Link, 4)
    chain.links[2].near[1], (chain.links + 1)[2].x = 0xFFFFFFFF, -7
    assert chain.links.array["near"].tolist() == [[0, 0, 0], [0, 0, 0], [0, 0xFFFFFFFF, 0], [0] * 3]
    assert chain.links.array["x"].tolist() == [0, 0, 0, -7]
    assert (Link.SIZE, as_words(chain.links[2].near)[0]) == (24, -1 << 32)


@pytest.mark.parametrize(
    "access",
    [
        lambda links: links[4],
        lambda links: links[-1],
        lambda links: (links + 3)[1],
        lambda links: (links - 1)[0],
        lambda links: links[0].near[3],
        lambda links: as_words(links[0].near)[1],
    ],
)
def test_a_view_refuses_an_access_out_of_bounds(access):
    with pytest.raises(IndexError):
        access(zeros(Link, 4))


@pytest.mark.parametrize(("field", "number"), [("flag", 256), ("flag", -1), ("x", 1 << 63)])
def test_a_view_refuses_a_number_that_machine_code_would_truncate(field, number):
    with pytest.raises(struct.error):
        setattr(Link.new(), field, number)


@pytest.mark.slow
@pytest.mark.parametrize(("engine", "memory"), [("tiles", "50K"), ("hashlife", "40K")])
@pytest.mark.parametrize("seed", range(3))
def test_engines_as_python_match_the_oracle_in_little_memory(engine, memory, seed, as_python):
    cells = oracle.soup(seed, 45, 26, at=(-20, 7))
    world = World(Pattern(cells), engine=engine, memory=memory)
    for generations in (1, 37, 6, 64):
        cells = oracle.step(cells, generations)
        assert (world.step(generations).population, set(world.pattern)) == (len(cells), cells)
        for cell in [(generations, 9), (-24, 5), (-23, 5), (-23, 4), min(cells)]:
            world[cell] = cell not in cells
            cells ^= {cell}


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["tiles", "hashlife"])
@pytest.mark.parametrize("rule", ["345/2/9", "B013/S23"])
def test_engines_as_python_with_more_planes_and_phases(engine, rule, as_python):
    start = Pattern(oracle.soup(1, 30, 19))
    expected = World(start, rule, engine="grid").step(23).pattern
    assert World(start, rule, engine=engine).step(23).pattern == expected


def test_tiles_as_python_outgrow_their_pool(as_python):
    glider = life.pattern("glider")
    world = World(glider, engine="tiles", memory="20K").step(4000)
    assert world.pattern == glider.shift(1000, 1000)


def test_hashlife_as_python_counts_past_32_bits(as_python):
    nodes = store.NodeStore(LIFE, 1 << 20)
    nodes.set_root(centred_tree(rectangle(Rect(-5, 3, 10**5 + 1, 10**6 + 7))))
    assert nodes.population() == (10**5 + 1) * (10**6 + 7)


def test_the_survey_as_python_agrees_with_its_machine_code(monkeypatch):
    engine = HashLifeEngine(EngineSetup(LIFE, threads=1))
    engine.load(streams.passing_streams(random.Random(1), streams.GLIDER, 100, 65, lanes=4), 0)
    assert engine.advance(2048, 60) == 2048
    expected = survey.avoidable_share(engine.store, 8)
    run_as_python(monkeypatch)
    assert survey.avoidable_share(engine.store, 8) == expected > 0


def hashlife_memory():
    """Return HashLife's memory after growing, stopping in mid-jump and collecting garbage."""
    nodes = store.NodeStore(LIFE, 60_000)
    nodes.set_root(centred_tree(Pattern(oracle.soup(4, 50, 31))))
    jump_runner = jumps.JumpRunner(nodes)
    for power in (0, 2, 6, 1, 7):
        while not jump_runner.jump(power, 0, 10):
            pass
    state, frames = nodes.state, nodes.pool.main_worker.frames
    return [state.nodes, state.leaves, state.node_table.index, state.leaf_table.index, frames]


def streamlife_memory():
    """Return StreamLife's memory after it has stepped streams apart, and collected garbage."""
    engine = StreamLifeEngine(EngineSetup(LIFE, threads=1, memory=150_000))
    start = streams.passing_streams(random.Random(1), streams.GLIDER, 3, gap=50)
    engine.load(start | Pattern(oracle.soup(4, 9, 7, at=(-40, 30))), 0)
    for power in (0, 5, 7, 2):
        while not engine._jumps.jump(power, 0, 10):
            pass
    state = engine.store.state
    return [state.nodes, state.leaves, state.node_data, state.roots]


def tile_memory():
    engine = tiles.TileEngine(EngineSetup(LIFE, threads=1))
    engine.load(Pattern(oracle.soup(4, 290, 150, 0.3)), 0)  # enough to set all 64 flags of a group
    for generations in (40, 3):
        while generations:
            generations -= engine.advance(generations, 60)
    assert len(engine.advance_counting(3, 60)) == 3
    pool = engine._pool
    return [pool.tiles, pool.index, pool.awake, pool.even_cells, pool.odd_cells]


def search_memory(rule=LIFE, count=10):
    soups = runner.SoupRunner(rule)
    assert soups.count(SoupSeries(rule, "plain", "C1").seeds(0, count)).objects
    state = soups._state
    return [state.shapes, state.lifespans, state.history, state.tiles.pool.tiles, state.escaped]


def exact_memory():
    """The last soup lies across several tiles, and has two gliders side by side."""
    soups, glider = runner.SoupRunner(LIFE), life.pattern("glider")
    patterns = [*(life.pattern(f"soup:plain{n}") for n in (1, 2)), life.pattern("diehard")]
    patterns[-1] |= (glider | glider.shift(5, 0)).shift(50, 30)
    assert soups.settle(seeds_from_patterns(patterns), 5000, keeps_cells=True)[-1].generation == 130
    state = soups._state
    return [
        state.lifespans,
        state.populations,
        state.log,
        state.ash_keys,
        state.tiles.pool.even_cells,
    ]


def cluster_memory():
    """This rule's ash is full of islands that cannot stand alone, and has no ships."""
    return search_memory(parse_rule("B36/S125"), 30)[:-1]


@pytest.mark.slow
@pytest.mark.parametrize(
    "memory_after",
    [hashlife_memory, streamlife_memory, tile_memory, search_memory, exact_memory, cluster_memory],
)
def test_machine_code_leaves_the_same_bytes_as_python(memory_after, monkeypatch):
    compiled = memory_after()
    run_as_python(monkeypatch)
    for ours, theirs in zip(compiled, memory_after(), strict=True):
        assert ours.array.tobytes() == theirs.array.tobytes() != bytes(ours.array.nbytes)


@pytest.mark.parametrize("seed", range(3))
def test_soup_tiles_list_this_generation_and_the_next(seed):
    soup = soup_tiles.new_soup_tiles(LIFE, 64)
    keys, listed = zeros(int, 999), zeros(soup_tiles.ListedCell, 999)
    for cells in (oracle.soup(seed + 9, 47, 23), oracle.soup(seed, 16, 13)):
        keys.array[: len(cells)] = [y << 32 | x for x, y in cells]
        soup_tiles.load_cells(soup, keys, len(cells))
        now = oracle.step(
            {(x + soup_tiles.SEED_MARGIN, y + soup_tiles.SEED_MARGIN) for x, y in cells},
            9 * soup_tiles.PASS_GENERATIONS,
        )
        assert [soup_tiles.run_and_count(soup, passes, 64) for passes in (2, 7)][-1] == len(now)
        found = listed.array[: soup_tiles.list_cells(soup, 0, listed, 999)].tolist()
        assert {(x, y) for x, y, phases, _ in found if phases & 1} == now
        assert {(x, y) for x, y, phases, _ in found if phases & 2} == oracle.step(now)
        assert soup_tiles.list_cells(soup, 0, listed, len(found) - 1) == soup_tiles.NO_ROOM


@pytest.mark.parametrize(
    ("flood", "members", "reach"),
    [(census_loops.flood_island, "island", 1), (census_loops.flood_cluster, "cluster", 2)],
)
@pytest.mark.parametrize("seed", range(8))
def test_flood_agrees_with_label_groups(flood, members, reach, seed):
    cells = oracle.soup(seed, 43, 29, 0.3 / reach**2, at=(-20, -9))
    cells |= {(CANVAS_SIDE - 21, y) for y in range(-9, 20, 4)}  # neighbours only on the canvas
    ys, xs = np.array(sorted((y, x) for x, y in cells)).T
    state, labels = new_soup_state(LIFE), label_groups(xs, ys, reach)
    state.cells.array["x"][1 : len(xs) + 1], state.cells.array["y"][1 : len(xs) + 1] = xs, ys
    assert census_loops.paint_canvas(state, len(xs))
    for first in np.unique(labels, return_index=True)[1].tolist():
        size = flood(state, first + 1)
        flooded = getattr(state, members).array[:size] - 1
        assert sorted(flooded) == np.flatnonzero(labels == labels[first]).tolist()
    assert 10 < len(set(labels)) < len(cells)


def test_paths_cross_agrees_with_first_meeting():
    rng, state, verdicts = random.Random(1), new_soup_state(LIFE), []
    motions = [(1, (0, 0)), (2, (0, 0)), (4, (1, 1)), (4, (-1, 1)), (4, (0, -2)), (8, (2, 2))]
    motions += [(4, (2, 0)), (8, (-2, 1))]
    for _ in range(1500):
        found, state.found_count = [], 0
        for slot in range(rng.randint(2, 4)):
            box = rng.randint(-2, 0), rng.randint(-2, 0), rng.randint(3, 9), rng.randint(3, 7)
            (period, moved), shape = rng.choice(motions), state.shapes[slot]
            shape.period, (shape.dx, shape.dy) = period, moved
            shape.left, shape.top, shape.right, shape.bottom = box
            cluster = SimpleNamespace(box=box, velocity=velocity_of(moved, period))
            found.append(Piece(rng.randint(-40, 40), rng.randint(-30, 30), None, cluster))
            census_loops.add_found(state, slot, found[-1].x, found[-1].y, 0)
        verdicts.append(census_loops.check_interactions(state) == census_loops.MAY_COLLIDE)
        assert verdicts[-1] == (first_meeting(found) is not None), found
    assert 200 < sum(verdicts) < 1300
