"""Search, sweep and discover on a real Dask scheduler with worker processes, on loopback."""

import json
import os
import re
import socket
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest
from distributed import Client, LocalCluster

import conwaylab as life
from conwaylab.rules.registry import parse_rule
from conwaylab.rules.table import NeighbourhoodRule
from conwaylab.searches.cluster import DaskCluster
from tests.spaceships.ships import finished
from tests.support.commands import STARTED, records, start, wait_until
from tests.support.commands import life as command

# Under Wine, Dask's own clock never finishes starting.
pytestmark = pytest.mark.posix


@pytest.fixture(scope="module")
def client():
    life.search(1, "compile first")
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as connected:
        yield connected


@pytest.mark.slow
def test_a_killed_worker_changes_nothing(client):
    victims = list(client.run(os.getpid).values())[:1]

    def kill_one(done):
        if done >= 2000 and victims:
            psutil.Process(victims.pop()).kill()

    remote = life.search(14_000, "cluster", scheduler=client, progress=kill_one)
    local = life.search(14_000, "cluster", workers=1)
    assert not victims
    assert {**vars(remote), "seconds": 0} == {**vars(local), "seconds": 0}
    remote, local = (life.search(40, "s", scheduler=on, symmetry="C4_1") for on in (client, None))
    assert (remote.objects, remote.samples) == (local.objects, local.samples)


@pytest.mark.slow
def test_a_search_for_ships_loses_nothing_to_a_killed_worker(client, monkeypatch):
    question = (7, 0), 4, (0, 2)
    local, _ = finished(*question, count=50)
    victims, result = list(client.run(os.getpid).values())[:1], DaskCluster.result

    def result_after_a_kill(cluster, future):
        if victims:
            psutil.Process(victims.pop()).kill()
        return result(cluster, future)

    monkeypatch.setattr(DaskCluster, "result", result_after_a_kill)
    remote, caveat = finished(*question, count=50, scheduler=client)
    assert not victims and not caveat and set(remote.found) == set(local.found)
    flags = "--size", "11x0", "--period", 6, "--move", "0,1", "--symmetry", "D2_+1"
    command("discover", *flags, "--scheduler", client.scheduler.address, status=3)


@pytest.mark.slow
def test_a_sweep_by_address(client):
    flags = "--densities", "0.3,0.6", "--seeds", 2, "--size", "20x12"
    remote = records("sweep", *flags, "--scheduler", client.scheduler.address)
    assert remote == life.sweep("B3/S23", [0.3, 0.6], 2, size=(20, 12))


@pytest.mark.slow
@pytest.mark.parametrize("options", [{"synchrony": 0.9}, {"noise": 0.001}])
def test_a_random_sweep_gives_the_same_rows_on_a_cluster(client, options):
    arguments = ["B3/S23", lambda cells: cells.sum() > 4], [0.3, 0.6], 3
    options = {"size": (20, 12), "generations": 200, **options}
    assert life.sweep(*arguments, scheduler=client, **options) == life.sweep(*arguments, **options)


def test_a_custom_rule_reaches_the_workers(client):
    rule = NeighbourhoodRule("mine", 2, parse_rule("B36/S125").table)
    remote = life.search(50, "whole", rule=rule, scheduler=client)
    assert remote.objects == life.search(50, "whole", rule="B36/S125").objects
    (record,) = life.sweep(rule, size=(20, 12), scheduler=client)
    assert [{**record, "rule": "B36/S125"}] == life.sweep("B36/S125", size=(20, 12))


def test_a_table_reaches_workers_that_lack_its_file(client, tmp_path):
    path = tmp_path / "Mine.rule"
    path.write_text(f"@RULE Mine\n{parse_rule('WireWorld').text}")
    rule = life.World(None, path).rule
    path.unlink()
    (record,) = life.sweep(rule, size=(20, 12), scheduler=client)
    assert [{**record, "rule": "WireWorld"}] == life.sweep("WireWorld", size=(20, 12))


@pytest.mark.slow
def test_an_unreachable_scheduler():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        done = command("search", "--soups", 10, "--scheduler", address, status=2)
    assert done.stderr.startswith(f"life: cannot reach the scheduler '{address}'")


NOT_INSTALLED = "import sys; sys.modules['conwaylab'] = None"
OTHER_VERSION = "import conwaylab; conwaylab.__version__ = '9.9'"
OTHER_BUILD = "from conwaylab.searches import cluster; cluster.BUILD = 'other'"
BROKEN = "import sys; sys.modules['llvmlite'] = None"
OLD_TOOLZ = """
from distributed import versions
real = versions.get_package_info
versions.get_package_info = lambda names: real(names) | {"toolz": "0.1"}
"""
NODE_SCRIPT = """
import asyncio, sys, distributed
async def serve(scheduler=None):
    here = dict(host="127.0.0.1", dashboard=False, dashboard_address="127.0.0.1:0")
    if scheduler:
        node = distributed.Worker(scheduler, nthreads=1, **here)
    else:
        node = distributed.Scheduler(port=0, **here)
    print((await node).address, flush=True)
    await node.finished()
asyncio.run(serve(*sys.argv[1:]))
"""


def start_node(*scheduler, preamble=""):
    """Start a scheduler, or a worker for the given one, and return its process and its address."""
    command = [sys.executable, "-c", preamble + NODE_SCRIPT, *scheduler]
    STARTED.append(
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
    )
    return STARTED[-1], STARTED[-1].stdout.readline().strip()


def start_search(address, checkpoint):
    flags = "--scheduler", address, "--checkpoint", checkpoint
    return start("search", "--soups", "1e8", "--seed", "c", *flags)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (NOT_INSTALLED, "lacks conwaylab"),
        (OTHER_VERSION, "has conwaylab version '9.9'"),
        (OTHER_BUILD, "has another build of conwaylab"),
        (BROKEN, "cannot load conwaylab: .*llvmlite"),
    ],
    ids=["not-installed", "version", "build", "broken"],
)
def test_an_incompatible_worker_is_reported_in_one_line(fault, cause):
    _, address = start_node()
    _, worker = start_node(address, preamble=fault)
    done = command("search", "--soups", 100, "--scheduler", address, status=1)
    assert re.fullmatch(f"life: worker {worker} {cause}.*\n", done.stderr)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fault", "cause"),
    [(NOT_INSTALLED, "lacks conwaylab"), (OTHER_VERSION, "has conwaylab version '9.9'")],
    ids=["not-installed", "version"],
)
def test_an_incompatible_scheduler_is_reported_in_one_line(fault, cause):
    done = command("sweep", "--scheduler", start_node(preamble=fault)[1], status=1)
    assert re.fullmatch(f"life: the scheduler {cause}.*\n", done.stderr)


@pytest.mark.slow
@pytest.mark.parametrize("fault", [NOT_INSTALLED, OTHER_BUILD], ids=["not-installed", "build"])
def test_an_incompatible_worker_that_joins_late_adds_nothing(fault, tmp_path):
    _, address = start_node()
    search = start_search(address, tmp_path / "c.json")
    assert "no workers yet" in search.stderr.readline()
    start_node(address, preamble=fault)
    assert re.fullmatch("life: worker tcp.* conwaylab.*\n", search.communicate(timeout=90)[1])
    assert (search.wait(), json.loads((tmp_path / "c.json").read_text())["soups"]) == (1, 0)


@pytest.mark.slow
def test_losing_every_worker_and_then_the_scheduler(tmp_path):
    def soups():
        with suppress(OSError):
            return json.loads(checkpoint.read_text())["soups"]
        return 0

    life.search(1, "compile first")
    (scheduler, address), checkpoint = start_node(), tmp_path / "c.json"
    worker, _ = start_node(address)
    search = start_search(address, checkpoint)
    wait_until(soups)
    worker.kill()
    assert search.stderr.readline() == "The cluster has lost every worker. Waiting for one.\n"
    before = soups()
    start_node(address)
    wait_until(lambda: soups() > before + 2000)
    scheduler.kill()
    assert re.fullmatch("life: lost the scheduler.*\n", search.communicate(timeout=90)[1])
    assert search.wait() == 1
    assert life.search(soups(), checkpoint=checkpoint).objects == life.search(soups(), "c").objects


@pytest.mark.slow
def test_other_versions_of_dasks_packages_are_reported_in_one_line():
    _, address = start_node()
    start_node(address, preamble=OLD_TOOLZ)
    done = command("sweep", "--seeds", 1, "--size", "9x7", "--scheduler", address)
    assert done.stderr == "The cluster has other versions of toolz.\n"
