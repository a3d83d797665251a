"""Search and sweep on a real Dask scheduler with worker processes, on loopback."""

import os
import signal
import socket

import pytest
from commands import life as command
from commands import records
from distributed import Client, LocalCluster

import conwaylab as life
from conwaylab.rules.registry import parse_rule
from conwaylab.rules.table import TableRule


@pytest.fixture(scope="module")
def client():
    life.search(1, "compile first")
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as connected:
        yield connected


def test_a_killed_worker_changes_nothing(client):
    victims = list(client.run(os.getpid).values())[:1]

    def kill_one(done):
        if done >= 2000 and victims:
            os.kill(victims.pop(), signal.SIGKILL)

    remote = life.search(14_000, "cluster", scheduler=client, progress=kill_one)
    local = life.search(14_000, "cluster", workers=1)
    assert not victims
    assert {**vars(remote), "seconds": 0} == {**vars(local), "seconds": 0}


def test_a_sweep_by_address(client):
    flags = "--densities", "0.3,0.6", "--seeds", 2, "--size", "20x12"
    remote = records("sweep", *flags, "--scheduler", client.scheduler.address)
    assert remote == life.sweep("B3/S23", [0.3, 0.6], 2, size=(20, 12))


def test_a_rule_reaches_the_workers_whole(client):
    rule = TableRule("mine", 2, parse_rule("B36/S125").table)
    remote = life.search(50, "whole", rule=rule, scheduler=client)
    assert remote.objects == life.search(50, "whole", rule="B36/S125").objects
    (record,) = life.sweep(rule, size=(20, 12), scheduler=client)
    assert [{**record, "rule": "B36/S125"}] == life.sweep("B36/S125", size=(20, 12))


def test_an_unreachable_scheduler():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        done = command("search", "--soups", 10, "--scheduler", address, status=2)
    assert done.stderr.startswith(f"life: cannot reach the scheduler '{address}'")
