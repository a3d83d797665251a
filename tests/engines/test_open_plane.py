"""Every engine on the open plane, against the set-based oracle."""

import random
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import conwaylab as life
from conwaylab import LifeError, Pattern, World
from conwaylab.compiler.cpu.target import host_targets
from conwaylab.core.bitmap import Rect
from conwaylab.core.operations.conversions import rectangle
from conwaylab.engines.hashlife.jumps import JumpRunner
from conwaylab.rules.registry import parse_rule
from tests.support import oracle

ENGINES = ["grid", "tiles", "hashlife", "streamlife", "auto"]
every_engine = pytest.mark.parametrize("engine", ENGINES)
places = st.integers(-60, 60) | st.sampled_from([-(10**30), 2**63 - 9])
GLIDER = {(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)}


@every_engine
@pytest.mark.parametrize("seed", range(8))
def test_random_rules(engine, seed):
    rng = random.Random(seed)
    name, rule = oracle.random_life_like(rng)
    cells = oracle.soup(seed, 31, 18, at=(rng.randint(-50, 50), rng.randint(-50, 50)))
    generations = rng.randint(1, 19)
    world = World(Pattern(cells), name, engine=engine).step(generations)
    assert set(world.pattern) == oracle.step(cells, generations, rule)


@pytest.mark.slow
@pytest.mark.parametrize("cpu", host_targets())
@pytest.mark.parametrize("engine", ENGINES[:3])
def test_every_vector_width_gives_the_same_cells(engine, cpu, monkeypatch):
    cells = oracle.soup(5, 83, 59, at=(-40, -7))
    rules = ["345/2/9", "B2-a3/S12", "B013/S23"]
    on_the_grid = [World(Pattern(cells), rule, engine="grid").step(43).pattern for rule in rules]
    monkeypatch.setenv("CONWAYLAB_CPU", cpu)
    for name, rule in (("B3/S23", oracle.LIFE), oracle.random_life_like(random.Random(1))):
        world = World(Pattern(cells), name, engine=engine).step(9)
        assert set(world.pattern) == oracle.step(cells, 9, rule)
    for rule, expected in zip(rules, on_the_grid, strict=True):
        assert World(Pattern(cells), rule, engine=engine).step(43).pattern == expected


@pytest.mark.slow
@every_engine
@given(seed=st.integers(0, 999), x=places, y=places, steps=st.lists(st.integers(0, 9), max_size=4))
def test_split_steps_with_edits_between(engine, seed, x, y, steps):
    cells = oracle.soup(seed, 13, 8, at=(x, y))
    world, rng = World(Pattern(cells), engine=engine), random.Random(seed)
    for generations in steps:
        cells = oracle.step(cells, generations)
        world.step(generations)
        assert (world.population, world.bounds) == (len(cells), Pattern(cells).bounds)
        if rng.random() < 0.5:
            cell = x + rng.randint(-30, 30), y + rng.randint(-3, 9)
            world[cell] = int(cell not in cells)
            cells ^= {cell}
    assert set(world.pattern) == cells
    assert world.generation == sum(steps)


@pytest.mark.slow
@every_engine
@pytest.mark.parametrize("zoom", [0, 1, 2, 3, 4, 5, 7, 70])
def test_raster_needs_no_snapshot_to_be_exact(engine, zoom):
    cells = oracle.soup(zoom, 150, 90, 0.25, at=(-77, -29))
    world = World(Pattern(cells), engine=engine).step(3)
    x, y = (-60 >> zoom) - 1, -20 >> zoom
    lit = {((cx >> zoom) - x, (cy >> zoom) - y) for cx, cy in oracle.step(cells, 3)}
    expected = {(px, py) for px, py in lit if 0 <= px < 91 and 0 <= py < 43}
    assert oracle.cells_of(world.raster((x, y, 91, 43), zoom)) == expected


@pytest.fixture(scope="module")
def acorn_at_6001():
    return World(life.pattern("acorn"), engine="grid").step(6001).pattern


@pytest.mark.parametrize("engine", ENGINES[1:])
@pytest.mark.parametrize("stride", [6001, 353, 17])
def test_engines_agree_on_a_long_run(engine, stride, acorn_at_6001):
    world = World(life.pattern("acorn"), engine=engine)
    while world.generation < 6001:
        world.step(stride)
    assert world.pattern == acorn_at_6001
    assert world.population == 633


@pytest.mark.parametrize("stride", [1, 2, 3])
def test_sleeping_tiles_wake_when_a_glider_arrives(stride):
    cells = GLIDER | {(50, 49), (51, 49), (52, 49), (23, 40), (24, 40), (23, 41), (24, 41)}
    world = World(Pattern(cells), engine="tiles")
    for _ in range(240 // stride):
        world.step(stride)
    assert set(world.pattern) == oracle.step(cells, 240)


def test_tiles_free_what_a_glider_leaves_behind():
    world = World(Pattern(GLIDER), engine="tiles", memory="1M").step(400_000)
    assert set(world.pattern) == {(x + 100_000, y + 100_000) for x, y in GLIDER}


@pytest.mark.parametrize("engine", ["hashlife", "auto"])
def test_a_glider_after_1e30_generations(engine):
    world = World(Pattern(GLIDER), engine=engine).step(10**30 + 1)
    far = 10**30 // 4
    assert set(world.pattern) == {(x + far, y + far) for x, y in oracle.step(GLIDER)}


@pytest.mark.parametrize("periods", [10**28, 10**998], ids=["1e28", "1e998"])
def test_a_gun_counts_past_64_bits(periods):
    gun = life.pattern("gosper-glider-gun")
    assert World(gun).step(30 * periods).population == 36 + 5 * periods


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["hashlife", "streamlife"])
def test_the_widest_pattern_needs_no_more_stack_than_a_thread_has_on_windows(engine):
    cells = GLIDER | oracle.soup(1, 9, 5, at=(10**1000, 7))
    world = World(Pattern(cells), engine=engine).step()
    default_size = threading.stack_size(1_900_000)
    try:
        with ThreadPoolExecutor() as pool:
            pool.submit(world.step, 4).result()
    finally:
        threading.stack_size(default_size)
    assert set(world.pattern) == oracle.step(cells, 5)


@pytest.mark.parametrize("memory", ["150K", "400K", "2M"])
def test_hashlife_collects_garbage_inside_a_jump(memory, acorn_at_6001):
    world = World(life.pattern("acorn"), engine="hashlife", memory=memory).step(6001)
    assert world.pattern == acorn_at_6001


@pytest.mark.parametrize("engine", ENGINES)
def test_running_out_of_memory_keeps_the_last_good_state(engine):
    start = Pattern(oracle.soup(2, 20, 11))
    world = World(start, "B2/S", engine=engine, memory="200K")
    with pytest.raises(LifeError, match="memory"):
        world.step(100_000)
    assert world.generation > 0
    assert world.pattern == World(start, "B2/S", engine="grid").step(world.generation).pattern


def test_hashlife_reuses_results_between_steps(monkeypatch):
    start = life.pattern("acorn")
    world = World(start, engine="hashlife")
    expected = world.step(4096).pattern
    world.pattern = start
    # With no work allowed, a jump can finish only if its result is already known.
    jump = JumpRunner.jump
    monkeypatch.setattr(JumpRunner, "jump", lambda *given: jump(*given[:3], -(10**6)))
    assert world.step(4096, timeout=60).pattern == expected


def test_a_timeout_stops_at_a_whole_generation_and_the_world_goes_on():
    start = World.random((300, 200), 0.37, 5, edges="open").pattern
    world = World(start, engine="hashlife").step(2000, timeout=0)
    assert world.generation < 2000
    while world.generation < 2000:
        world.step(2000 - world.generation, timeout=0)
    assert world.pattern == World(start, engine="tiles").step(2000).pattern


def test_auto_takes_a_soup_from_chaos_to_hashlife():
    start = World.random((200, 120), 0.37, 3, edges="open").pattern
    world = World(start).step(10**12)
    assert world.engine == "hashlife"
    assert world.pattern == World(start, engine="hashlife").step(10**12).pattern


def test_a_trillion_cells_can_be_stepped_pasted_and_drawn():
    side = 10**6
    world = World(rectangle(Rect(0, 0, side, side))).paste(Pattern(GLIDER), at=(-9, -9)).step(1)
    assert world.population == 4 * (side - 1) + 5
    assert oracle.cells_of(world.raster((0, 0, 3, 3), zoom=19)) == {(0, 0), (1, 0), (0, 1), (1, 1)}


def test_a_board_that_repeats_is_skipped_ahead():
    world = World(Pattern(GLIDER), size=(12, 7), edges="torus").step(10**30 + 3)
    expected = oracle.step(GLIDER, (10**30 + 3) % (4 * 84), size=(12, 7), torus=True)
    assert set(world.pattern) == expected


@pytest.mark.parametrize("rule", ["B3/S23", "345/2/9", "B013/S23", "LifeHistory"])
def test_the_tile_engine_forgets_one_small_pattern_when_it_gets_the_next(rule):
    world, rng = life.World(rule=rule, engine="tiles"), np.random.default_rng(4)
    scattered = np.zeros((2500, 2500), np.uint8)
    scattered[::70, ::70] = 1  # These need more tiles than the pool has.
    for number in range(12):
        shape = rng.integers(3, 60, 2)
        states = rng.integers(0, parse_rule(rule).states, shape)
        world.pattern = life.Pattern.from_numpy(scattered if number == 5 else states).shift(-9, 5)
        expected = life.World(world.pattern, engine="hashlife", generation=world.generation)
        for each in (world, expected):
            each.step(number)
            each[40, -30] = 1
            each.step(3)
        assert (world.population, world.pattern) == (expected.population, expected.pattern)
