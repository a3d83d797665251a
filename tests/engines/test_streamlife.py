"""StreamLife gives HashLife's cells whatever its streams do, and saves work where they pass."""

import gc
import pickle
import random
import weakref

import numpy as np
import pytest

import conwaylab as life
from conwaylab import LifeError, Pattern, World
from conwaylab.core.bitmap import Rect
from conwaylab.engines.hashlife.engine import HashLifeEngine
from conwaylab.engines.protocol import EngineSetup
from conwaylab.engines.streamlife import lane_loops
from conwaylab.engines.streamlife.engine import StreamLifeEngine
from conwaylab.engines.streamlife.survey import streamlife_pays
from conwaylab.rules.registry import parse_rule
from tests.support import oracle
from tests.support.environment import ROOT
from tests.support.streams import (
    GLIDER,
    LWSS,
    SHIPS,
    crossing_streams,
    passing_streams,
    placed_at_random,
)

DEMONOID = ROOT.parent / "shared" / "outside" / "demonoid.mc.gz"


def assert_same_as_hashlife(start, rule, steps, **options):
    ours = World(start, rule, engine="streamlife", **options)
    reference = World(start, rule, engine="hashlife")
    for generations in steps:
        ours.step(generations)
        reference.step(generations)
        assert (ours.population, ours.bounds) == (reference.population, reference.bounds)
        assert ours.pattern == reference.pattern


def run(engine_class, start, generations, rule="B3/S23", memory=None):
    """Return an engine that has stepped a pattern on one thread."""
    engine = engine_class(EngineSetup(parse_rule(rule), threads=1, memory=memory))
    engine.load(start, 0)
    while generations:
        generations -= engine.advance(generations, 60)
    return engine


@pytest.mark.slow
def test_passing_streams_give_the_oracles_cells():
    start = passing_streams(random.Random(1), GLIDER, 5, gap=50).shift(-131, 17)
    world = World(start, engine="streamlife").step(32).step(256).step(3)
    assert set(world.pattern) == oracle.step(set(start), 291)


@pytest.mark.parametrize("ship", [GLIDER, LWSS], ids=["gliders", "LWSS"])
def test_streams_on_every_lane_from_head_on_to_far_apart(ship):
    for gap in [*range(-14, 15), *range(15, 70, 3), 130, 515, 4099]:
        rng = random.Random(gap)
        start = placed_at_random(rng, passing_streams(rng, ship, 6, gap))
        assert_same_as_hashlife(start, ship.rule, [rng.choice([512, 700, 1024])])


@pytest.mark.parametrize("name", SHIPS)
def test_streams_that_start_apart_and_then_meet(name):
    """These are in separate trees, on lanes that only just touch or only just miss."""
    ship = SHIPS[name]
    # Under Seeds a collision explodes, so the run ends soon after it.
    generations = 256 if ship.rule == "B2/S" else 2048
    for gap in range(-12, 20):
        rng = random.Random(gap)
        ships = passing_streams(rng, ship, 1, gap=1000)
        distance = int(1.7 * generations * ship.move[0] / ship.period)
        returning = Pattern((x, y) for x, y in ships if y > 500)
        dy = gap - 1000 + distance * min(ship.move[1], 1)
        start = placed_at_random(rng, (ships - returning) | returning.shift(distance, dy))
        assert_same_as_hashlife(start, ship.rule, [generations])


@pytest.mark.parametrize("ship", [GLIDER, LWSS], ids=["gliders", "LWSS"])
@pytest.mark.parametrize("seed", range(4))
def test_streams_that_cross_at_right_angles(ship, seed):
    rng = random.Random(seed)
    start = placed_at_random(rng, crossing_streams(rng, ship, 8))
    assert_same_as_hashlife(start, ship.rule, [2048, 1, 1000])


@pytest.mark.parametrize("seed", range(6))
def test_a_stream_that_grazes_still_lifes_and_oscillators(seed):
    rng = random.Random(seed)
    start = passing_streams(rng, GLIDER, 8, gap=300)
    for distance in range(600, 1500, 150):
        obstacle = life.pattern(rng.choice(["block", "blinker", "pulsar"]))
        for x in (distance, -distance):
            start |= obstacle.shift(x, x + rng.choice([0, 300]) + rng.randint(-25, 25))
    assert_same_as_hashlife(placed_at_random(rng, start), "B3/S23", [4096, 2049])


@pytest.mark.parametrize("rule", ["B2/S", "B1/S", "B013/S23", "B2-a3/S12", "B2/S34H", "B2/S1V"])
def test_rules_in_which_nothing_is_gained(rule):
    cells = oracle.soup(3, 9, 5) | oracle.soup(4, 4, 7, at=(150, 61)) | {(-90, 170), (-89, 170)}
    assert_same_as_hashlife(Pattern(cells), rule, [1, 127, 128, 7])


@pytest.mark.parametrize("name", [name for name in SHIPS if name != "Seeds moon"])
def test_it_needs_far_fewer_nodes_for_any_ship_that_is_slower_than_light(name):
    ship, rng = SHIPS[name], random.Random(name)
    start = placed_at_random(rng, passing_streams(rng, ship, 300, gap=65, lanes=4))
    generations = 4096 * ship.period // ship.move[0]
    ours, plain = (
        run(each, start, generations, ship.rule) for each in (StreamLifeEngine, HashLifeEngine)
    )
    assert ours.snapshot() == plain.snapshot()
    assert 3 * ours.store.tables.nodes.count_used() < plain.store.tables.nodes.count_used()


@pytest.mark.parametrize("memory", ["200K", "1M"])
@pytest.mark.parametrize("gap", [4, 45, 90])
def test_garbage_is_collected_inside_a_jump(memory, gap):
    rng = random.Random(gap)
    start = placed_at_random(rng, passing_streams(rng, GLIDER, 12, gap, lanes=3))
    assert_same_as_hashlife(start, "B3/S23", [2048, 77], memory=memory)


def test_a_freed_node_leaves_no_data_behind_for_the_next_in_its_row():
    start = passing_streams(random.Random(1), GLIDER, 40, gap=65)
    nodes = run(StreamLifeEngine, start, 4096, memory=400_000).store.tables.nodes
    is_used = np.unpackbits(nodes.header.used.array.view(np.uint8), bitorder="little") == 1
    data = nodes.data[: nodes.capacity]
    assert data[is_used].any() and not data[~is_used].any()


def test_both_trees_are_read_drawn_edited_and_pickled():
    start = passing_streams(random.Random(2), GLIDER, 9, gap=80).shift(-200, -300)
    ours, reference = (World(start, engine=name).step(256) for name in ("streamlife", "hashlife"))
    for zoom in range(7):
        view = Rect(-400 >> zoom, -500 >> zoom, 900 >> zoom, 1000 >> zoom)
        assert (ours.raster(view, zoom) == reference.raster(view, zoom)).all()
    cells = sorted(reference.pattern)
    assert all(ours[cell] for cell in cells)
    for world in (ours, reference):
        for cell in cells[::7]:
            world[cell] = 0
        for cell in cells[1::7]:  # These are alive already, and must not be counted twice.
            world[cell] = 1
        world[5000, -77] = 1
    assert (ours.population, ours.pattern) == (reference.population, reference.pattern)
    ours = pickle.loads(pickle.dumps(ours.step(300)))
    assert ours.step(1000).pattern == reference.step(1300).pattern
    assert ours.engine == "streamlife"


@pytest.mark.parametrize("generations", [10**30 + 1, 10**300], ids=["1e30", "1e300"])
def test_streams_go_on_for_any_number_of_generations(generations):
    start = passing_streams(random.Random(3), GLIDER, 2, gap=90)
    assert_same_as_hashlife(start, "B3/S23", [generations])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"rule": "345/2/4"}, "two states only"),
        ({"rule": "LifeHistory"}, "two states only"),
        ({"rule": "WireWorld"}, "two states only"),
        ({"rule": "Bosco"}, "3x3 cells"),
        ({"size": (9, 7)}, "open plane"),
    ],
)
def test_a_refusal_names_the_cause(options, cause):
    with pytest.raises(LifeError, match=f"the streamlife engine runs .*{cause}"):
        World(engine="streamlife", **options)


def test_a_set_of_lanes_keeps_every_lane_that_was_put_in():
    rng = random.Random(4)
    for _ in range(300):
        spread = 1 << rng.randint(2, 25)
        groups = [[rng.randrange(spread) for _ in range(rng.randint(1, 5))] for _ in range(2)]
        unions = [0, 0]
        for n, lanes in enumerate(groups):
            for lane in lanes:
                unions[n] = lane_loops.unite(unions[n], lane_loops.pack(1, lane, 0))
        scale = max(map(lane_loops.scale_of, unions))
        first, second = ({lane >> scale for lane in lanes} for lanes in groups)
        assert lane_loops.overlap(*unions) == bool(first & second)
        assert 1 << scale <= max(1, *((max(lanes) - min(lanes)) / 15 for lanes in groups))


@pytest.mark.parametrize(("gap", "pays"), [(65, True), (20, False)])
def test_both_engines_can_tell_whether_streams_are_worth_stepping_apart(gap, pays):
    start = passing_streams(random.Random(5), GLIDER, 300, gap, lanes=4)
    assert streamlife_pays(run(StreamLifeEngine, start, 8192)) == pays
    assert streamlife_pays(run(HashLifeEngine, start, 8192)) == pays


def test_neither_engine_finds_that_it_pays_on_a_soup_or_on_crossing_streams():
    soup = World.random((200, 120), 0.37, 3).pattern
    for start in (soup, crossing_streams(random.Random(6), GLIDER, 100)):
        assert not streamlife_pays(run(HashLifeEngine, start, 8192))
        assert not streamlife_pays(run(StreamLifeEngine, start, 8192))


def test_the_tables_of_an_engine_that_is_replaced_are_freed_at_once():
    setup = EngineSetup(parse_rule("Life"), threads=1)
    old, new = HashLifeEngine(setup), StreamLifeEngine(setup)
    old.load(World.random((300, 200), 0.37, 1).pattern, 0)
    while not old.store.tables.is_busy:
        old.advance(1024, 0)
    tables = weakref.ref(old.store.tables)
    gc.disable()
    try:
        new.take_over_from(old)
        del old
        assert tables() is None
    finally:
        gc.enable()


@pytest.mark.slow
@pytest.mark.skipif(not DEMONOID.exists(), reason="the Demonoid is not here")
@pytest.mark.parametrize("engine", ["streamlife", "auto"])
def test_the_demonoid_becomes_an_exact_translate(engine):
    World(engine="streamlife").step()  # `auto` would wait some seconds before it compiled this.
    world = life.load(DEMONOID, engine=engine)
    start = world.pattern
    assert world.step(438_852).pattern == start.shift(65, -65)
    assert world.engine == "streamlife"
