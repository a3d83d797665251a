"""Odd computers: no home, a customised Python, containers, few threads, and forks."""

import json
import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import oracle
import pytest
from commands import life, limit, records, start_interruptible, wait_until
from packaging.requirements import Requirement

import conwaylab
from conwaylab import World
from conwaylab.system.folders import cache_folder, data_folder
from conwaylab.system.memory import cgroup_free_memory

ACORN = set(conwaylab.pattern("acorn"))
HOMELESS = """
import os, pwd
for name in ("HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"):
    os.environ.pop(name, None)
pwd.getpwuid = lambda user: {}[user]
"""


def python(script, **options):
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, timeout=200, **options
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_nothing_of_the_users_reaches_the_compiler(tmp_path):
    (tmp_path / "sitecustomize.py").write_text("print('hello')")
    env = {"PYTHONPATH": str(tmp_path), "CONWAYLAB_CACHE": "cache", "PYTHONOPTIMIZE": "2"}
    for is_first in (True, False):
        done = life(
            "run", "acorn", "-g", 50, "--engine", "tiles", "-o", "a.rle", env=env, cwd=tmp_path
        )
        assert ("Compiling" in done.stderr, done.stdout.count("hello")) == (is_first, 1)
        assert set(conwaylab.load(tmp_path / "a.rle").pattern) == oracle.step(ACORN, 50)


@pytest.mark.parametrize(
    "fault", ["import sys; sys.executable += '-gone'", "import tempfile; tempfile.tempdir = 'gone'"]
)
def test_a_compiler_that_cannot_start_is_one_line(fault, tmp_path):
    env = {"CONWAYLAB_CACHE": str(tmp_path)}
    done = life("run", "acorn", "--engine", "tiles", env=env, first=fault, status=1, cwd=tmp_path)
    assert done.stderr.splitlines()[-1].startswith("life: could not compile tiles: ")


def test_ctrl_c_ends_a_compile_and_leaves_nothing(tmp_path):
    (temporary := tmp_path / "temporary").mkdir()
    env = os.environ | {"CONWAYLAB_CACHE": str(tmp_path), "TMPDIR": str(temporary)}
    process, press_ctrl_c = start_interruptible(
        "run", "acorn", "--engine", "hashlife", folder=tmp_path, env=env
    )
    wait_until(lambda: list(temporary.glob("*/log")))
    press_ctrl_c()
    assert process.wait(60) == 130
    assert (list(tmp_path.glob("*.code")), list(temporary.iterdir())) == ([], [])


def test_ctrl_c_is_heard_while_a_batch_is_waited_for(tmp_path):
    flags = "--rules", "B34/S34", "--size", "500x400", "-g", "1e15", "--densities", "0.4"
    saying = """
        from conwaylab.searches import sweep
        def run_boards(*batch, run=sweep.run_boards):
            print("begun", flush=True)
            return run(*batch)
        sweep.run_boards = run_boards"""
    process, press_ctrl_c = start_interruptible(
        "sweep", *flags, folder=tmp_path, first=saying, as_on_windows=True
    )
    process.stdout.readline()
    press_ctrl_c()
    assert process.wait(60) == 130


@pytest.mark.posix
def test_a_search_needs_no_home(tmp_path):
    done = life("search", "--soups", 5, "--seed", "k", "--json", first=HOMELESS, cwd=tmp_path)
    assert json.loads(done.stdout)["objects"] == conwaylab.search(5, "k").objects
    assert "no folder for a checkpoint" in done.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.posix
def test_the_editor_needs_no_home_and_still_keeps_the_drawing(tmp_path):
    from test_web_server import send, socket_to, until

    env = os.environ | {"TMPDIR": str(tmp_path)}
    flags = "web", "--size", "11x5", "--no-browser"
    process, press_ctrl_c = start_interruptible(*flags, folder=tmp_path, first=HOMELESS, env=env)
    with socket_to(process.stdout.readline().strip()) as link:
        send(link, "resize", width=110, height=50)
        send(link, "draw", x=75, y=15)
        until(link, "frame", population="1")
        press_ctrl_c()
        message = process.communicate(timeout=60)[1].strip()
    kept = re.fullmatch(
        "cannot autosave: there is no home folder. The work is kept in (.*)", message
    )
    assert (process.returncode, set(conwaylab.load(kept[1]).pattern)) == (130, {(7, 1)})


@pytest.mark.windows
def test_data_and_cache_share_one_folder(monkeypatch):
    monkeypatch.delenv("CONWAYLAB_CACHE")
    assert cache_folder().parent == data_folder()
    assert data_folder().parent.name != "conwaylab"


def test_a_search_resumes_from_where_windows_once_kept_its_checkpoint():
    (old := data_folder() / "conwaylab").mkdir(parents=True)
    # The name that 2f3eeb9 gives the checkpoint of this command.
    (old / "search-bf68312f2f7cc346.json").write_bytes(
        (Path(__file__).parent / "saved/search.json").read_bytes()
    )
    done = life("search", "--soups", 30, "--json")
    assert json.loads(done.stdout)["objects"] == conwaylab.search(30, "saved").objects
    assert not list(data_folder().iterdir())


@pytest.mark.linux
@pytest.mark.parametrize("cores", [2, 256])
def test_more_workers_than_there_are_addresses_for(cores):
    first = limit("AS", 3 << 30) + f"import os; os.sched_getaffinity = lambda _: range({cores})"
    flags = "--soups", 2000, "--seed", "many", "--workers", 1000, "--json"
    done = life("search", *flags, first=first)
    assert json.loads(done.stdout)["objects"] == conwaylab.search(2000, "many").objects
    assert "of those workers" in done.stderr


@pytest.mark.parametrize("allowed", [0, 1])
def test_work_goes_on_with_the_threads_that_the_system_gives(allowed, tmp_path):
    few_threads = f"""
        import threading
        def start(thread, start=threading.Thread.start):
            if threading.active_count() > {allowed}:
                raise RuntimeError("can't start new thread")
            start(thread)
        threading.Thread.start = start"""
    (found,) = records("search", "--soups", 40, "--seed", "few", "--workers", 3, first=few_threads)
    assert found["objects"] == conwaylab.search(40, "few").objects
    board = "--random", "0.4", "--seed", 1, "--size", "4100x3000", "-g", 24, "--threads", 3
    life("run", *board, "-o", tmp_path / "a.mc", first=few_threads)
    expected = World.random((4100, 3000), 0.4, 1, threads=1).step(24)
    assert conwaylab.load(tmp_path / "a.mc").pattern == expected.pattern


def test_a_containers_limit_is_found(tmp_path):
    (group := tmp_path / "box").mkdir()
    (group / "memory.max").write_text("1000\n")
    (group / "memory.current").write_text("700\n")
    (group / "memory.stat").write_text("anon 500\ninactive_file 150\n")
    (tmp_path / "memory.max").write_text("max\n")
    assert cgroup_free_memory(tmp_path, ["/box/job"]) == [450]


CONTAINERS = {
    "version 1": {
        "membership": "5:pids:/other\n4:memory:/box/a:job\n3:cpu,cpuacct:/box/a:job\n",
        "memory/box/memory.limit_in_bytes": "2000000\n",
        "memory/box/memory.usage_in_bytes": "1900000\n",
        "memory/box/memory.stat": "inactive_file 7\ntotal_inactive_file 1300000\n",
        "cpu/box/cpu.cfs_quota_us": "-1\n",
        "cpu/box/cpu.cfs_period_us": "100000\n",
        "cpu/box/a:job/cpu.cfs_quota_us": "250000\n",
        "cpu/box/a:job/cpu.cfs_period_us": "100000\n",
        "cpu/other/cpu.cfs_quota_us": "100000\n",
        "cpu/other/cpu.cfs_period_us": "100000\n",
    },
    "version 2": {
        "membership": "0::/box/job\n",
        "box/job/memory.max": "2000000\n",
        "box/job/memory.current": "1900000\n",
        "box/job/memory.stat": "inactive_file 1300000\n",
        "box/job/cpu.max": "max 100000\n",
        "box/cpu.max": "125000 50000\n",
    },
}


@pytest.mark.linux
@pytest.mark.parametrize("version", CONTAINERS)
def test_a_container_limits_memory_and_cores(version, tmp_path):
    for name, text in CONTAINERS[version].items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    script = """if True:
        import os, pathlib
        from conwaylab.system import cgroups, memory, threads
        cgroups.ROOT, cgroups.MEMBERSHIP = pathlib.Path(), pathlib.Path("membership")
        os.sched_getaffinity = lambda _: range(64)
        print(memory.free_memory(), threads.core_count())"""
    assert python(script, cwd=tmp_path).split() == ["1400000", "3"]


FORKING = """
import multiprocessing, signal, threading, time
import conwaylab as life

def soup():
    return life.World.random(*{shape}, rule="B34/S34", threads=2, **{options})

def use_for_ever():
    while not is_over:
        {work}

def check():
    signal.alarm(120)
    assert world.step(3).pattern == soup().step(world.generation).pattern

signal.alarm(180)
world, is_over, children = soup(), False, []
(user := threading.Thread(target=use_for_ever)).start()
for pause in (0, 0.01, 0.03, 0.1):
    time.sleep(pause)
    children.append(multiprocessing.get_context("fork").Process(target=check))
    children[-1].start()
is_over = True
for child in children:
    child.join()
user.join()
check()
print(*(child.exitcode for child in children))
"""


@pytest.mark.posix
@pytest.mark.parametrize(
    ("size", "options", "work"),
    [
        ((90, 70), {"edges": "open", "engine": "tiles"}, "world.step(10**9, timeout=0.6)"),
        ((90, 70), {"edges": "open", "engine": "hashlife"}, "world.step(10**9, timeout=0.6)"),
        ((90, 70), {"edges": "open"}, "world.step().pattern.bounds; world[1, 2] = world[1, 2]"),
        ((4100, 3000), {"edges": "torus"}, "world.step(10**9, timeout=0.6)"),
    ],
)
def test_a_child_forked_in_mid_step_gets_a_whole_generation(size, options, work):
    script = FORKING.format(shape=(size, 0.37, 5), options=options, work=work)
    assert python(script).split() == ["0"] * 4


@pytest.mark.posix
@pytest.mark.parametrize("first", ["", "import logging"])
def test_a_fork_waits_for_a_step_that_is_starting_its_threads(first):
    """Their first start imports logging, which has a lock and a fork hook of its own."""
    script = f"""if True:
        import os, signal, sys, threading, time
        from conwaylab.system import forks, threads
        {first}
        def step():
            with forks.defer_forks():
                is_stepping.set()
                time.sleep(0.3)
                threads.run_range_in_parallel(lambda *span: spans.append(span), 5, 2)
        signal.alarm(30)
        is_stepping, spans = threading.Event(), []
        threading.Thread(target=step).start()
        is_stepping.wait()
        sys.unraisablehook = lambda error: print(error.exc_value)
        if os.fork():
            os.wait()
        else:
            print(sorted(spans))"""
    assert python(script) == "[(0, 0, 2), (1, 2, 5)]\n"


@pytest.mark.posix
def test_a_fork_in_mid_compile_spoils_neither_process(tmp_path):
    script = """if True:
        import glob, os, signal, sys, threading, time
        import conwaylab as life
        signal.alarm(150)
        world = life.World(life.pattern("acorn"), engine="tiles")
        (user := threading.Thread(target=world.step, args=[50])).start()
        while not glob.glob("conwaylab-*/log"):
            time.sleep(0.01)
        if not os.fork():
            signal.alarm(60)
            print(world.generation, world.population, flush=True)
            sys.exit()
        user.join()
        print(sorted(world.pattern))"""
    env = os.environ | {"CONWAYLAB_CACHE": str(tmp_path), "TMPDIR": str(tmp_path)}
    assert python(script, env=env, cwd=tmp_path) == f"0 7\n{sorted(oracle.step(ACORN, 50))}\n"


@pytest.mark.parametrize(("machine", "is_capped"), [("x86_64", True), ("arm64", False)])
def test_intel_macs_get_the_last_versions_with_wheels(machine, is_capped):
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))
    mac = {"sys_platform": "darwin", "platform_machine": machine}
    needs = [Requirement(line) for line in project["project"]["dependencies"]]
    rules = [
        n.specifier
        for n in needs
        if n.name == "llvmlite" and (not n.marker or n.marker.evaluate(mac))
    ]
    assert all("0.45.1" in rule for rule in rules)
    assert all("0.46.0" in rule for rule in rules) != is_capped
