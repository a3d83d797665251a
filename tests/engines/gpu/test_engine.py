"""Worlds on the GPU: edits, snapshots, memory, the editor, `auto`, forks and commands."""

import operator
import os
import pickle
import random
import subprocess
import sys
import threading

import numpy as np
import pytest

from conwaylab import LifeError, Pattern, World, identify, load, pattern
from conwaylab.core.bitmap import Rect
from conwaylab.core.pattern import storage_of
from conwaylab.engines.gpu import driver, storage
from conwaylab.player import autosave, player
from conwaylab.player.player import Player
from tests.support.commands import life as command
from tests.support.commands import records, start_interruptible
from tests.support.environment import ROOT
from tests.support.rule_cases import DYING, FLASHING, LIFE, by_name

WITH_MOCK = f"""
import sys
sys.path.insert(0, {str(ROOT)!r})
from tests.support import mock_gpu
mock = (installing := mock_gpu.installed()).__enter__()
"""


def gpu_world(case=LIFE, size=(70, 45), edges="torus", **options):
    cells = case.boards(*size[::-1])
    return World(cells, case.name, edges=edges, **{"engine": "gpu"} | options), cells


@pytest.fixture
def no_trees(monkeypatch):
    """Only small parts of a board may come to the host as a quadtree."""

    def small_only(cells, x, y, make=storage.from_bitmap):
        assert cells.size < 200, "a whole board left the GPU"
        return make(cells, x, y)

    monkeypatch.setattr(storage, "from_bitmap", small_only)


@pytest.mark.slow
@pytest.mark.parametrize("edges", ["torus", "dead"])
@pytest.mark.parametrize("case", [LIFE, DYING, FLASHING], ids=by_name)
def test_steps_edits_and_snapshots_in_any_order(case, edges, each_gpu):
    (world, cells), rng, snapshots = gpu_world(case, edges=edges), random.Random(1), []
    for seed in range(60):
        action, x, y = rng.choice("ssepkrc"), rng.randrange(60), rng.randrange(38)
        if action == "s":
            count = rng.choice([1, 2, 7, 35])
            cells = case.truly_after(cells, count, edges)
            world.step(count)
        elif action == "e":
            world[x, y] = cells[y, x] = rng.randrange(case.states)
        elif action == "p":
            piece, mode = case.boards(7, 10, seed=seed), rng.choice(["or", "xor", "erase"])
            world.paste(Pattern.from_numpy(piece).shift(x, y), mode=mode)
            old = cells[y : y + 7, x : x + 10]
            over = {"or": piece, "xor": piece * (old == 0), "erase": 0}[mode]
            old[...] = np.where(piece, over, old)
        elif action == "k":
            snapshots.append((world.pattern, cells.copy()))
        elif action == "r" and snapshots:
            world.pattern, cells = (earlier := rng.choice(snapshots))[0], earlier[1].copy()
        elif action == "c":
            world = rng.choice([World.copy, lambda each: pickle.loads(pickle.dumps(each))])(world)
        assert np.array_equal(world.to_numpy(), cells)
        assert (world.population, world.bounds) == (
            np.count_nonzero(cells),
            Pattern.from_numpy(cells).bounds,
        )
    for snapshot, states in snapshots:
        assert np.array_equal(snapshot.to_numpy((0, 0, 70, 45)), states)
    assert world.engine == "gpu"


def test_a_snapshot_is_a_pattern_like_any_other(each_gpu):
    world, cells = gpu_world(DYING)
    states = [DYING.after(cells, count, "torus") for count in (1, 2)]
    ours = [world.step().pattern, world.step().pattern, gpu_world(size=(33, 50))[0].step().pattern]
    theirs = [*map(Pattern.from_numpy, states), Pattern(ours[2])]
    others = [Pattern(), pattern("acorn").shift(66, 9), Pattern.from_numpy([[200, 1]]).shift(3, 4)]
    pairs = [*zip(ours, theirs, strict=True), *((each, each) for each in others)]
    for combine in (operator.or_, operator.and_, operator.sub, operator.xor, operator.eq):
        for left, plain_left in pairs:
            for right, plain_right in pairs:
                assert combine(left, right) == combine(plain_left, plain_right)
    first, plain = ours[0], theirs[0]
    assert storage_of(first).engine_name == "gpu"
    assert (hash(first), list(first), repr(first)) == (hash(plain), list(plain), repr(plain))
    assert first.shift(-3, 9).transform("rotate-90") == plain.shift(-3, 9).transform("rotate-90")
    assert np.array_equal(
        first.crop((20, 17, 9, 30)).to_numpy((20, 17, 9, 28)), states[0][17:, 20:29]
    )
    with pytest.raises(LifeError, match="state 5 is not allowed"):
        World(first, "Life")


def test_the_editor_never_takes_the_board_off_the_gpu(each_gpu, no_trees, monkeypatch):
    monkeypatch.setattr(player, "_MAX_FILL_CELLS", 100)
    world = World(size=(150, 90), edges="torus", engine="gpu")
    editor = Player(world, memory=20_000)
    editor.random_fill(0.37, 5)
    cells = soup = World.random((150, 90), 0.37, 5).to_numpy()

    def go_to(generation):
        editor.go_to(generation)
        while editor.is_running:
            editor.tick()
        editor.add_keyframe()

    go_to(9)
    editor.draw((3, 4), (140, 4))
    cells = LIFE.after(cells, 9, "torus")
    cells[4, 3:141] = 1
    editor.select(Rect(20, 30, 8, 6))
    editor.delete()
    cells[30:36, 20:28] = 0
    go_to(15)
    go_to(12)
    assert np.array_equal(world.to_numpy(), LIFE.after(cells, 3, "torus"))
    assert editor.raster().any()
    editor.reset()
    assert np.array_equal(world.to_numpy(), soup)


def test_the_editor_says_that_it_cannot_autosave_so_much(mock, monkeypatch):
    monkeypatch.setattr(autosave, "_MAX_CELLS_FROM_DEVICE", 50)
    editor = Player(World(rule="B12/S", size=(70, 45), engine="gpu"))
    saving = autosave.Autosave(editor)
    editor.draw((30, 20), (31, 20))
    editor.world.step(15)
    editor.absorb_external_changes()
    saving.save_last()
    assert editor.world.population > 50
    assert set(load(saving.paths[0]).pattern) == {(30, 20), (31, 20)}
    editor.random_fill()
    saving.save_if_due()
    assert "over 50 cells on the GPU" in saving.problem
    editor.undo()
    assert not saving.problem


@pytest.mark.parametrize(("copies", "max_buffers"), [(None, 3), (2, 2), (9, 3)])
def test_a_board_keeps_to_its_memory_however_many_snapshots_are_kept(copies, max_buffers, mock):
    size = 64 * 40 // 8
    world = World.random((64, 40), 0.4, 1, engine="gpu", memory=copies and copies * size)
    cells, snapshots = world.to_numpy(), []
    for n in range(6):
        snapshots.append((world.pattern, cells.copy()))
        world[n, 0] = cells[0, n] = 1
        world.step(20)
        cells = LIFE.after(cells, 20, "dead")
    for snapshot, states in snapshots:
        assert np.array_equal(snapshot.to_numpy((0, 0, 64, 40)), states)
    assert np.array_equal(world.step().to_numpy(), LIFE.after(cells, 1, "dead"))
    assert mock.peak - driver.SCRATCH_BYTES == max_buffers * size
    del world, snapshots, snapshot
    assert mock.used == driver.SCRATCH_BYTES


def test_fills_and_copies_keep_to_the_memory_limit_too(mock):
    editor = Player(World.random((64, 40), 0.4, 1, engine="gpu").step().copy().step())
    mock.peak = 0
    for seed in range(5):
        editor.random_fill(0.4, seed)
        editor.step(seed % 2)
    for _ in range(3):
        editor.undo()
    expected = LIFE.after(World.random((64, 40), 0.4, 1).to_numpy(), 1, "dead")
    assert np.array_equal(editor.world.to_numpy(), expected)
    assert mock.peak - driver.SCRATCH_BYTES == 3 * 64 * 40 // 8


def test_threads_share_the_gpu(each_gpu):
    worlds = [gpu_world(size=(70, 45 + n)) for n in range(4)]

    def play(world):
        for _ in range(10):
            assert world.step(3).pattern.population == world.population

    threads = [threading.Thread(target=play, args=(world,)) for world, _ in worlds]
    for call in (threading.Thread.start, threading.Thread.join):
        for thread in threads:
            call(thread)
    for world, cells in worlds:
        assert np.array_equal(world.to_numpy(), LIFE.after(cells, 30, "torus"))


def test_a_world_on_the_gpu_can_be_identified_and_skips_its_cycles(each_gpu, eager_auto):
    ours, theirs = (
        World.random((20, 12), 0.4, 1, edges="torus", engine=n) for n in ("auto", "grid")
    )
    result = identify(ours)
    assert result == identify(World(theirs.to_numpy(), edges="torus"))
    equivalent = result.generation + (10**30 - result.generation) % result.period
    assert (ours.step(10**30).engine, ours.pattern) == ("gpu", theirs.step(equivalent).pattern)


def test_auto_leaves_a_gpu_that_fills_up(mock, eager_auto):
    world = World.random((70, 45), 0.4, 1)
    cells = world.to_numpy()
    snapshot = world.step(5).pattern
    assert world.engine == "gpu"
    mock.capacity = 0
    assert np.array_equal(world.step(9).to_numpy(), LIFE.after(cells, 14, "dead"))
    assert (world.engine, snapshot) == ("grid", Pattern.from_numpy(LIFE.after(cells, 5, "dead")))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"edges": "open"}, "not on the open plane"),
        ({"edges": "klein", "size": (9, 7)}, "not on the 9x7 Klein bottle"),
        ({"rule": "B3/S23:T0,7"}, "not on the infinitex7 torus"),
        ({"rule": "B3/S23:T9+1,7"}, r"not on the 9x7 torus \(T9\+1,7\)"),
        (
            {"size": (64, 40), "memory": 600},
            "needs 640 bytes on the GPU, and the memory limit is 600",
        ),
    ],
)
def test_unsupported_boards_and_limits_are_refused(options, cause, mock):
    with pytest.raises(LifeError, match=cause):
        World(pattern("glider"), engine="gpu", **options).step()


@pytest.mark.posix
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_has_the_cells_but_not_the_gpu(each_gpu, eager_auto):
    asked, cells = gpu_world()
    chosen, soup = World.random((70, 45), 0.4, 1), World.random((70, 45), 0.4, 2)
    starts = [World.random((70, 45), 0.4, n, engine="grid").to_numpy() for n in (1, 2)]
    assert asked.step(3).engine == chosen.step(3).engine == "gpu"
    if not (child := os.fork()):
        try:
            with pytest.raises(LifeError, match=r"forked process .* 'spawn'"):
                asked.step()
            assert np.array_equal(asked.to_numpy(), LIFE.after(cells, 3, "torus"))
            assert np.array_equal(chosen.step(4).to_numpy(), LIFE.after(starts[0], 7, "dead"))
            assert np.array_equal(soup.step(4).to_numpy(), LIFE.after(starts[1], 4, "dead"))
            del asked, chosen, soup
            os._exit(0)
        finally:
            os._exit(1)
    assert os.waitpid(child, 0)[1] == 0
    assert np.array_equal(asked.step(2).to_numpy(), LIFE.after(cells, 5, "torus"))


def test_the_command(tmp_path):
    flags = "run", "--random", 0.4, "--seed", 1, "--size", "70x45", "-g", 33, "--engine", "gpu"
    (record,) = records(*flags, "-o", tmp_path / "a.rle", first=WITH_MOCK)
    expected = LIFE.after(World.random((70, 45), 0.4, 1).to_numpy(), 33, "dead")
    assert record["engine"] == "gpu"
    assert np.array_equal(load(tmp_path / "a.rle").to_numpy(), expected)


@pytest.mark.slow
@pytest.mark.parametrize("subcommand", ["run", "web --no-browser"])
def test_a_command_without_a_gpu_says_one_line(subcommand):
    flags = *subcommand.split(), "glider", "--size", "9x9", "--engine", "gpu"
    done = command(*flags, env={"CUDA_VISIBLE_DEVICES": ""}, status=1)
    assert len(done.stderr.splitlines()) == 1
    assert any(cause in done.stderr for cause in ("gpu extra", "driver", "no NVIDIA GPU"))


def test_a_short_job_never_loads_the_driver():
    script = """if True:
        import sys, conwaylab as life
        life.World.random((2048, 2048)).step(50), life.evolve([[1]]), life.sweep(size=(9, 9))
        assert not [name for name in sys.modules if "cuda." in name and "driver" in name]
        assert "conwaylab.engines.gpu.driver" not in sys.modules"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.gpu
@pytest.mark.parametrize(
    ("size", "edges", "rule"),
    [
        ((4096, 4096), "torus", "B3/S23"),
        ((9001, 7003), "torus", "B013/S23"),
        ((16384, 8000), "dead", "B3/S23"),
        ((8200, 9001), "dead", "345/2/9"),
        ((3, 3_000_001), "torus", "B2-a3/S12"),
        ((3_000_001, 3), "dead", "B36/S23"),
    ],
)
def test_large_boards_have_the_cpus_cells(size, edges, rule):
    ours, theirs = (
        World.random(size, 0.37, 1, edges=edges, rule=rule, engine=each).step(1).step(70)
        for each in ("gpu", "grid")
    )
    assert np.array_equal(ours.to_numpy(), theirs.to_numpy())
    assert (ours.population, ours.bounds) == (theirs.population, theirs.bounds)


@pytest.mark.gpu
def test_a_board_of_more_than_four_gigabytes():
    side, acorn = 200_000, pattern("acorn")
    world = World(acorn.shift(side - 60, side - 50), size=(side, side), engine="gpu").step(35)
    assert world.pattern == World(acorn).step(35).pattern.shift(side - 60, side - 50)


@pytest.mark.gpu
def test_auto_moves_a_long_job_to_the_gpu():
    world = World.random((4096, 4096), 0.37, 1, edges="torus", threads=1)
    expected = World(world.pattern, size=world.size, edges="torus", engine="gpu")
    assert world.step(10).engine == "grid"
    assert world.step(200_000).engine == "gpu"
    assert world.pattern == expected.step(200_010).pattern


@pytest.mark.gpu
def test_a_real_gpu_that_is_too_small():
    with pytest.raises(LifeError, match="the GPU is full: a 9000000x9000000 board needs another"):
        World(size=(9_000_000, 9_000_000), engine="gpu").step()


@pytest.mark.gpu
def test_ctrl_c_stops_a_giant_run(tmp_path):
    flags = "run", "--random", 0.4, "--size", "65536x65536", "-g", "1e9", "--every", 100, "--json"
    process, interrupt = start_interruptible(*flags, folder=tmp_path)
    assert '"gpu"' in [process.stdout.readline() for _ in range(3)][-1]
    interrupt()
    assert "Interrupted at generation" in process.communicate(timeout=30)[1]
