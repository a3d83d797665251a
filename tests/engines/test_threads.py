"""Cells never depend on the threads, with more of them than cores, tiny tables and interruptions.

`python -m tests.engines.test_threads SECONDS` goes on looking for races for longer.
"""

import itertools
import random
import sys
import time
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pytest

import conwaylab as life
from conwaylab import Pattern, World
from conwaylab.compiler.cpu.target import best_target, host_targets
from conwaylab.compiler.native.team import NO_PART, new_team, next_part
from conwaylab.core.operations.conversions import centred_tree, from_tree
from conwaylab.core.tree.quadtree import prune
from conwaylab.engines.grid import lane_grid
from conwaylab.engines.hashlife import engine as hashlife
from conwaylab.engines.hashlife import jumps, store, tables, worker_pool
from conwaylab.engines.tiles import engine as tiles
from conwaylab.rules.life_like import LIFE
from conwaylab.system import threads, workers
from conwaylab.system.thread_tuner import ThreadCountTuner
from tests.support import oracle, streams

CORES = 16
RULES = ["B3/S23", "B3/S23", "B36/S23", "B013/S23", "345/2/4", "WireWorld"]


@contextmanager
def force_threads():
    """Make every engine use all its threads on even the least work. Yield the teams' sizes."""
    pool, sizes, run_in_parallel = workers.WorkerPool(CORES), [], threads.run_in_parallel

    def run_and_record(work, parts):
        sizes.append(parts)
        return run_in_parallel(work, parts)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(threads, "core_count", lambda: CORES)
        patch.setattr(threads, "_worker_pool", lambda _: pool)
        patch.setattr(ThreadCountTuner, "record_progress", lambda *_: None)
        patch.setattr(worker_pool, "ThreadCountTuner", lambda _, most: ThreadCountTuner(most, most))
        for user in ("hashlife.worker_pool", "tiles.engine", "grid.parallel"):
            patch.setattr(f"conwaylab.engines.{user}.run_in_parallel", run_and_record)
        for module, small in {
            worker_pool: {"_BYTES_PER_THREAD": 1},
            jumps: {"_SINGLE_THREAD_NODES": 1},
            tables: {"_ROWS_PER_THREAD": 64, "_WORDS_PER_STEP": 32, "_MARKS_PER_STEP": 2000},
            tiles: {"_TILES_PER_THREAD": 2, "_TILES_PER_CALL": 1000, "_SPARE_TILES": 16},
            lane_grid: {"_BYTES_PER_PART": 1, "_BYTES_PER_THREAD": 1},
        }.items():
            for name, value in small.items():
                patch.setattr(module, name, value)
        try:
            yield sizes
        finally:
            pool.close()


@pytest.fixture
def team_sizes():
    with force_threads() as sizes:
        yield sizes


def race_on_the_plane(seed, engine):
    """Compare with one thread, over runs that time out and are read and edited in between."""
    rng = random.Random(seed)
    rule = rng.choice(RULES if engine == "hashlife" else RULES[:-1])
    size = rng.randint(150, 500), rng.randint(100, 300)
    start = World.random(size, 0.37, seed, rule=rule, edges="open").pattern
    memory = rng.choice(["1M", "3M", None] if rule in RULES[:3] else ["12M", None])
    world = World(start, rule, engine=engine, threads=rng.randint(2, CORES), memory=memory)
    reference = World(start, rule, engine="grid", threads=1)
    for _ in range(6):
        world.step(rng.choice([1, 7, 64, 100, 256]), timeout=rng.choice([0, 0.002, 60]))
        reference.step(world.generation - reference.generation)
        assert (world.population, world.pattern) == (reference.population, reference.pattern), seed
        if rng.random() < 0.3:
            cell = rng.randint(-9, 99), rng.randint(-9, 99)
            world[cell] = reference[cell] = 1


def race_with_streams(seed, engine="streamlife"):
    """Compare many threads with one on streams that pass, graze or cross, often in tiny tables."""
    rng = random.Random(seed)
    ship = rng.choice([streams.GLIDER, streams.LWSS])
    gap, lanes = rng.choice([3, 9, 12, 30, 50, 65, 200]), rng.randint(2, 4)
    start = streams.passing_streams(rng, ship, 20, gap, lanes)
    if rng.random() < 0.3:
        start |= streams.crossing_streams(rng, ship, 6).shift(400, 0)
    start = streams.placed_at_random(rng, start)
    memory = rng.choice(["1M", "4M", None])
    world = World(start, engine=engine, threads=rng.randint(2, CORES), memory=memory)
    reference = World(start, engine="hashlife", threads=1)
    for _ in range(8):
        world.step(rng.choice([1, 100, 256, 512, 1024]), timeout=rng.choice([0, 0.002, 60]))
        reference.step(world.generation - reference.generation)
        assert (world.population, world.pattern) == (reference.population, reference.pattern), seed
        if rng.random() < 0.3:
            cell = rng.choice(list(reference.pattern))
            world[cell] = reference[cell] = 0


def race_on_a_board(seed, engine="grid"):
    rng = random.Random(seed)
    edges = ["dead", "torus", "klein", "cross", "sphere"][seed % 5]
    size = rng.choice([(97, 61), (700, 333), (3100, 1203), (9001, 40), (50, 7003)])
    size = (min(size),) * 2 if edges == "sphere" else size
    options = {"rule": rng.choice(RULES[:5]), "edges": edges, "engine": engine}
    world = World.random(size, 0.4, seed, threads=rng.randint(2, CORES), **options)
    reference = World.random(size, 0.4, seed, threads=1, **options)
    for generations in (rng.randint(1, 9), rng.randint(10, 40)):
        assert np.array_equal(
            *(each.step(generations).to_numpy() for each in (world, reference))
        ), seed


@pytest.mark.slow
@pytest.mark.parametrize(
    ("race", "engine"),
    [
        (race_on_the_plane, "hashlife"),
        (race_with_streams, "streamlife"),
        (race_on_the_plane, "tiles"),
        (race_on_a_board, "grid"),
    ],
)
def test_many_short_races(race, engine, team_sizes):
    for seed in range(15):
        race(seed, engine)
    assert len(team_sizes) > 15 and max(team_sizes) > 8


@pytest.mark.slow
def test_threads_give_the_oracles_cells(team_sizes):
    cells = oracle.soup(3, 130, 70, at=(-50, 9))
    expected = oracle.step(cells, 64)
    for engine in ("hashlife", "tiles", "grid"):
        team_sizes.clear()
        assert set(World(Pattern(cells), engine=engine, threads=5).step(64).pattern) == expected
        assert max(team_sizes) == 5


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["tiles", "grid"])
def test_the_widest_vectors_layout_runs_on_any_cpu(engine, team_sizes, monkeypatch):
    """LLVM splits wide vectors, so any CPU can test the AVX-512 path, except its ternary gates."""
    wide = replace(best_target(), name="wide", vector_bytes=64, ternary=False)
    monkeypatch.setitem(host_targets(), "wide", wide)
    monkeypatch.setenv("CONWAYLAB_CPU", "wide")
    cells, size = oracle.soup(6, 131, 77), (131, 77) if engine == "grid" else None
    world = World(Pattern(cells), size=size, engine=engine, threads=3).step(41)
    assert set(world.pattern) == oracle.step(cells, 41, size=size)


def test_threads_never_add_a_row_twice(team_sizes):
    nodes = store.NodeStore(LIFE, 1 << 28, 8)
    nodes.set_root(centred_tree(World.random((500, 300), 0.37, 1).pattern))
    runner = jumps.JumpRunner(nodes)
    while not runner.jump(8, 0, 5000):
        pass
    for table, width in ((nodes.tables.nodes, 16), (nodes.tables.leaves, 32)):
        is_used = np.unpackbits(table.header.used.array.view(np.uint8), bitorder="little")
        rows = table.rows[np.flatnonzero(is_used)]
        keys = [row[:width].tobytes() + row[24:25].tobytes() for row in rows]
        assert len(set(keys)) == len(keys) > 10_000
    assert max(team_sizes) == 8


def test_a_far_jump_on_many_threads(team_sizes):
    gun, periods = life.pattern("gosper-glider-gun"), 10**20
    world = World(gun, engine="hashlife", threads=7).step(30 * periods)
    assert world.pattern == World(gun, engine="hashlife", threads=1).step(30 * periods).pattern
    assert world.population == 36 + 5 * periods


def test_the_pattern_can_be_read_between_any_two_maintenance_steps(team_sizes):
    start, steps = World.random((500, 300), 0.37, 2).pattern, 0
    nodes = store.NodeStore(LIFE, 1 << 20, 3)
    nodes.set_root(centred_tree(start))
    runner = jumps.JumpRunner(nodes)
    while not runner.jump(8, 0, 500):
        if nodes.tables.is_busy:
            corner, steps = -(1 << nodes.level - 1), steps + 1
            assert from_tree(prune(*nodes.views()), corner, corner) == start
            assert nodes.tables.nbytes <= 1 << 20
    assert steps > 20


@pytest.mark.parametrize("action", ["edit", "edit large tables", "replace"])
def test_a_world_that_is_stopped_in_mid_collection_goes_on(action, team_sizes, monkeypatch):
    engines, make = [], hashlife.HashLifeEngine
    monkeypatch.setattr(hashlife, "HashLifeEngine", lambda s: engines.append(make(s)) or engines[0])
    start = World.random((500, 300), 0.37, 2).pattern
    world = World(start, engine="hashlife", threads=3, memory="1M").step(256)
    monkeypatch.setattr(tables, "_MARKS_PER_STEP", 2)
    engine_tables = engines[0].store.tables
    # Step until marking is under way.
    while not engine_tables.is_busy or engine_tables.nodes.count_used() > 2000:
        world.step(512, timeout=0)
    monkeypatch.setattr(tables, "_MARKS_PER_STEP", 2000)
    reference = World(start, engine="grid").step(world.generation)
    if action == "edit large tables":
        monkeypatch.setattr(store, "_MAX_EDIT_TABLE_BYTES", 0)
    for each in (world, reference):
        if action != "replace":
            each[3, -40] = each[4, -40] = each[5, -40] = 1
        else:
            each.pattern = start.shift(7, 1)
    assert world.step(70).pattern == reference.step(70).pattern


@pytest.mark.parametrize("arrivals", [[0, 1, 2, 3], [2], [3, 0]])
def test_a_team_does_each_part_once_and_stage_by_stage_whoever_comes(arrivals, team_sizes):
    team, log = new_team(4, 30), []

    def work(number):
        thread = arrivals[number]
        while (part := next_part(team, thread)) != NO_PART:
            log.append((team.threads[thread].stage, part))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("conwaylab.compiler.native.team._SPINS", 0)
        threads.run_in_parallel(work, len(arrivals))
    assert [stage for stage, _ in log] == sorted([*range(1, 31)] * 4)
    assert len(set(log)) == len(log)


if __name__ == "__main__":
    deadline = time.perf_counter() + float(sys.argv[1])
    with force_threads():
        for seed in itertools.takewhile(
            lambda _: time.perf_counter() < deadline, itertools.count(15)
        ):
            race_on_the_plane(seed, "hashlife")
            race_on_the_plane(seed, "tiles")
            race_with_streams(seed)
            race_on_a_board(seed)
    print(f"{seed - 14} rounds agree")
