"""Commands survive Ctrl-C, kills and limits on memory, and resume from checkpoints."""

import json
import time

import pytest

import conwaylab
from conwaylab import World
from tests.support.commands import life, limit, records, start, start_interruptible, wait_until

ENGINES = ["grid", "tiles", "hashlife", "streamlife", "auto"]
SOUP = "--random", "37%", "--seed", 5, "--region", "300x200"


def soup(rule="B3/S23", **options):
    return World.random((300, 200), 0.37, 5, rule=rule, edges="open", **options)


@pytest.mark.slow
@pytest.mark.parametrize("engine", ENGINES)
def test_ctrl_c_saves_the_last_whole_generation(engine, tmp_path):
    flags = "--rule", "B34/S34", "--engine", engine, "-g", "1e15", "--every", "1e14", "--json"
    soup(engine=engine).step()  # Compile first, so that the signal arrives during stepping.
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


@pytest.mark.slow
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


@pytest.mark.slow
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


def test_an_interrupted_search_keeps_a_default_checkpoint(tmp_path):
    process, press_ctrl_c = start_interruptible(
        "search", "--soups", "1e8", "--rule", "B34/S34", folder=tmp_path
    )
    wait_until(lambda: (tmp_path / "data/conwaylab").exists())
    time.sleep(1)
    press_ctrl_c()
    assert "same command" in process.communicate(timeout=30)[1]
    assert process.returncode == 130


@pytest.mark.slow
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
def test_huge_requests_are_refused_in_little_memory_and_time(flags):
    cap = limit("AS", 2 << 30) + limit("CPU", 10)
    assert len(life("run", *flags, status=2, first=cap).stderr.splitlines()) == 1


def test_ctrl_c_interrupts_the_wait_for_a_batch(tmp_path):
    flags = "--rules", "B34/S34", "--size", "500x400", "-g", "1e15", "--densities", "0.4"
    announce_each_batch = """
        from conwaylab.searches import sweep
        def run_boards(*batch, run=sweep.run_boards):
            print("begun", flush=True)
            return run(*batch)
        sweep.run_boards = run_boards"""
    process, press_ctrl_c = start_interruptible(
        "sweep", *flags, folder=tmp_path, first=announce_each_batch, as_on_windows=True
    )
    process.stdout.readline()
    press_ctrl_c()
    assert process.wait(60) == 130
