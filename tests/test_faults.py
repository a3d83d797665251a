"""Nothing is lost: interrupts, kills, full disks, bad caches, threads and forks."""

import json
import multiprocessing
import os
import pickle
import re
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import oracle
import pytest
from commands import life, limit, records, start, start_interruptible, wait_until

import conwaylab
from conwaylab import LifeError, World
from conwaylab.compiler.cpu.target import host_targets
from conwaylab.files.access import atomic_write

ENGINES = ["grid", "tiles", "hashlife", "auto"]
SOUP = "--random", "37%", "--seed", 5, "--region", "300x200"
ACORN_AT_50 = oracle.step(set(conwaylab.pattern("acorn")), 50)


def soup(rule="B3/S23", **options):
    return World.random((300, 200), 0.37, 5, rule=rule, edges="open", **options)


def acorn_in_a_new_process(engine="grid", **options):
    done = life("run", "acorn", "-g", 50, "--engine", engine, "-o", "-", **options)
    return set(conwaylab.loads(done.stdout).pattern)


@pytest.mark.parametrize("engine", ENGINES)
def test_ctrl_c_saves_the_last_whole_generation(engine, tmp_path):
    flags = "--rule", "B34/S34", "--engine", engine, "-g", "1e15", "--every", "1e14", "--json"
    soup(engine=engine).step()  # so that the signal does not meet the one-off compilation
    command = "run", *SOUP, *flags, "-o", tmp_path / "a.mc"
    process, press_ctrl_c = start_interruptible(*command, folder=tmp_path)
    process.stdout.readline()
    time.sleep(0.7)
    press_ctrl_c()
    _, message = process.communicate(timeout=30)
    saved = conwaylab.load(tmp_path / "a.mc")
    assert process.returncode == 130
    assert f"generation {saved.generation}, which is saved" in message
    assert saved.pattern == soup("B34/S34").step(saved.generation).pattern


@pytest.mark.parametrize("engine", ENGINES)
def test_a_world_goes_on_after_ctrl_c(engine):
    world = soup("B34/S34", engine=engine).step()
    threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        world.step(10**15)
    assert world.step(3).pattern == soup("B34/S34").step(world.generation).pattern


def test_a_run_resumes_after_a_kill(tmp_path):
    checkpoint, end = tmp_path / "run.mc", tmp_path / "end.rle"
    board = "--random", "1/3", "--seed", 1, "--size", "1500x1100", "--rule", "B34/S34"
    process = start("run", *board, "-g", "1e9", "--checkpoint", checkpoint)
    wait_until(checkpoint.exists)
    process.kill()
    process.wait()
    goal = conwaylab.load(checkpoint).generation + 77
    assert (
        "Resuming" in life("run", *board, "-g", goal, "--checkpoint", checkpoint, "-o", end).stderr
    )
    direct = World.random((1500, 1100), 1 / 3, 1, rule="B34/S34").step(goal)
    assert conwaylab.load(end).pattern == direct.pattern
    before = checkpoint.read_bytes()
    assert "not a checkpoint" in life("run", "glider", "--checkpoint", checkpoint, status=2).stderr
    assert checkpoint.read_bytes() == before


def test_a_search_resumes_after_a_kill(tmp_path):
    checkpoint = tmp_path / "search.json"
    flags = "search", "--seed", "kill", "--workers", 1, "--checkpoint", checkpoint, "--soups"
    process = start(*flags, "1e8")
    wait_until(checkpoint.exists)
    process.kill()
    process.wait()
    total = json.loads(checkpoint.read_text())["soups"] + 1500
    (resumed,), direct = records(*flags, total), conwaylab.search(total, "kill")
    assert (resumed["soups"], resumed["objects"]) == (total, direct.objects)
    assert resumed["samples"] == direct.samples


def test_ctrl_c_leaves_a_search_its_own_checkpoint(tmp_path):
    process, press_ctrl_c = start_interruptible(
        "search", "--soups", "1e8", "--rule", "B34/S34", folder=tmp_path
    )
    wait_until(lambda: (tmp_path / "data/conwaylab").exists())
    time.sleep(1)
    press_ctrl_c()
    assert "same command" in process.communicate(timeout=30)[1]
    assert process.returncode == 130


@pytest.mark.posix
def test_a_full_disk_leaves_the_old_file_whole(tmp_path):
    (old := tmp_path / "a.rle").write_text("3o!")
    done = life("run", *SOUP, "-g", 0, "-o", old, status=1, first=limit("FSIZE", 1000))
    assert re.fullmatch("life: cannot write .*a.rle.*\n", done.stderr)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a.rle", "3o!")]


def test_a_kill_in_mid_write_leaves_the_old_file_whole(tmp_path):
    (old := tmp_path / "a.rle").write_text("3o!")
    script = """if True:
        import os
        from conwaylab.cli.main import main
        os.fsync = lambda _: os.kill(os.getpid(), 9)
        main()"""
    done = subprocess.run([sys.executable, "-c", script, "run", "acorn", "-g", "0", "-o", old])
    assert (done.returncode, old.read_text()) == (9 if os.name == "nt" else -9, "3o!")


@pytest.mark.posix
def test_a_write_keeps_links_and_permissions(tmp_path):
    (real := tmp_path / "real").write_text("old")
    real.chmod(0o640)
    (link := tmp_path / "link").symlink_to(real)
    with atomic_write(link) as file:
        file.write(b"new")
    assert (link.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (
        True,
        "new",
        0o640,
    )


@pytest.mark.posix
def test_nowhere_to_write_a_cache():
    nowhere = {"HOME": "/dev/null/home", "XDG_CACHE_HOME": "", "CONWAYLAB_CACHE": ""}
    env = {**nowhere, "PYTHONDONTWRITEBYTECODE": "1"}
    assert acorn_in_a_new_process("tiles", env=env) == ACORN_AT_50


@pytest.mark.slow
def test_eight_first_runs_at_once_and_then_a_spoilt_cache(tmp_path):
    env = {"CONWAYLAB_CACHE": str(tmp_path)}
    with ThreadPoolExecutor(8) as pool:
        runs = pool.map(
            lambda engine: acorn_in_a_new_process(engine, env=env), ["grid", "tiles"] * 4
        )
        assert list(runs) == [ACORN_AT_50] * 8
    first, second, third = sorted(tmp_path.glob("*.code"))
    second.write_bytes(first.read_bytes())  # sound code, but made for something else
    first.write_bytes(first.read_bytes()[:-600] + bytes(600))
    third.write_bytes(b"")
    for engine in ("grid", "tiles"):
        assert acorn_in_a_new_process(engine, env=env) == ACORN_AT_50


def test_code_for_another_cpu_is_kept_apart(tmp_path):
    for cpu in (list(host_targets())[-1], ""):
        env = {"CONWAYLAB_CACHE": str(tmp_path), "CONWAYLAB_CPU": cpu}
        assert acorn_in_a_new_process(env=env) == ACORN_AT_50
    assert len(list(tmp_path.glob("*.code"))) == min(len(host_targets()), 2)


def stepped(world):
    return world.step(200).pattern


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize(
    "method", ["threads", pytest.param("fork", marks=pytest.mark.posix), "spawn"]
)
def test_separate_worlds_in_threads_and_processes(method):
    worlds = [soup(engine=engine).step(5) for engine in ENGINES]
    worlds.append(World.random((4100, 3000), 0.4, 1, threads=2).step(8))  # starts the thread pool
    expected = [stepped(pickle.loads(pickle.dumps(world))) for world in worlds]
    pool = (
        ThreadPoolExecutor(5)
        if method == "threads"
        else multiprocessing.get_context(method).Pool(2)
    )
    with pool:
        assert list(pool.map(stepped, worlds)) == expected
    assert len(set(expected[:4])) == 1


@pytest.mark.parametrize("engine", ENGINES)
def test_one_world_shared_between_threads(engine):
    world = soup(engine=engine)

    def use(_):
        for _ in range(10):
            assert world.step(7).population and world.raster((0, 0, 50, 50), 2).any()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(use, range(4)))
    assert (world.generation, world.pattern) == (280, soup().step(280).pattern)


@pytest.mark.parametrize(
    "flags",
    [
        ("--random", "1/2", "--size", "100000x100000"),
        ("glider", "--size", "100000x100000"),
        ("glider", "--size", "3000000000x5"),
        ("glider", "-g", "10^2000"),
    ],
)
@pytest.mark.linux
def test_refusals_come_under_a_cap_on_memory_and_time(flags):
    cap = limit("AS", 2 << 30) + limit("CPU", 10)
    assert len(life("run", *flags, status=2, first=cap).stderr.splitlines()) == 1


def test_an_edit_that_is_refused_changes_nothing():
    world = World(conwaylab.pattern("acorn"), size=(9, 5))
    with pytest.raises(LifeError, match="does not fit"):
        world.paste(conwaylab.pattern("glider"), at=(7, 0))
    assert world.pattern == conwaylab.pattern("acorn")
