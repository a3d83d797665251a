"""Unusual computers: no home folder, containers, few threads and Intel Macs."""

import json
import os
import re
import tomllib

import pytest
from packaging.requirements import Requirement

import conwaylab
from conwaylab import World
from conwaylab.system.folders import cache_folder, data_folder
from conwaylab.system.memory import cgroup_free_memory
from tests.support.commands import life, limit, python, records, start_interruptible
from tests.support.environment import ROOT, SAVED

HOMELESS = """
import os, pwd
for name in ("HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"):
    os.environ.pop(name, None)
pwd.getpwuid = lambda user: {}[user]
"""


@pytest.mark.posix
def test_a_search_needs_no_home(tmp_path):
    done = life("search", "--soups", 5, "--seed", "k", "--json", first=HOMELESS, cwd=tmp_path)
    assert json.loads(done.stdout)["objects"] == conwaylab.search(5, "k").objects
    assert "no folder for a checkpoint" in done.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.posix
def test_the_editor_needs_no_home_and_still_keeps_the_drawing(tmp_path):
    from tests.support.web_sockets import send, socket_to, until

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
    (old / "search-bf68312f2f7cc346.json").write_bytes((SAVED / "search.json").read_bytes())
    done = life("search", "--soups", 30, "--json")
    assert json.loads(done.stdout)["objects"] == conwaylab.search(30, "saved").objects
    assert not list(data_folder().iterdir())


@pytest.mark.slow
@pytest.mark.linux
@pytest.mark.parametrize("cores", [2, 256])
def test_more_workers_than_there_are_addresses_for(cores):
    first = limit("AS", 3 << 30) + f"import os; os.sched_getaffinity = lambda _: range({cores})"
    flags = "--soups", 2000, "--seed", "many", "--workers", 1000, "--json"
    done = life("search", *flags, first=first)
    assert json.loads(done.stdout)["objects"] == conwaylab.search(2000, "many").objects
    assert "Using only" in done.stderr


@pytest.mark.slow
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


@pytest.mark.parametrize(("machine", "is_capped"), [("x86_64", True), ("arm64", False)])
def test_intel_macs_get_the_last_versions_with_wheels(machine, is_capped):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    mac = {"sys_platform": "darwin", "platform_machine": machine}
    needs = [Requirement(line) for line in project["project"]["dependencies"]]
    rules = [
        n.specifier
        for n in needs
        if n.name == "llvmlite" and (not n.marker or n.marker.evaluate(mac))
    ]
    assert all("0.45.1" in rule for rule in rules)
    assert all("0.46.0" in rule for rule in rules) != is_capped
