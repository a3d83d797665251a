"""The cache of machine code survives races, damage and having nowhere to write."""

from concurrent.futures import ThreadPoolExecutor

import pytest

import conwaylab
from conwaylab.compiler.cpu.target import host_targets
from tests.support import oracle
from tests.support.commands import life

ACORN_AT_50 = oracle.step(set(conwaylab.pattern("acorn")), 50)


def acorn_in_a_new_process(engine="grid", **options):
    done = life("run", "acorn", "-g", 50, "--engine", engine, "-o", "-", **options)
    return set(conwaylab.loads(done.stdout).pattern)


@pytest.mark.slow
@pytest.mark.posix
def test_nowhere_to_write_a_cache():
    nowhere = {"HOME": "/dev/null/home", "XDG_CACHE_HOME": "", "CONWAYLAB_CACHE": ""}
    env = {**nowhere, "PYTHONDONTWRITEBYTECODE": "1"}
    assert acorn_in_a_new_process("tiles", env=env) == ACORN_AT_50


@pytest.mark.slow
def test_eight_first_runs_at_once_and_then_a_corrupt_cache(tmp_path):
    env = {"CONWAYLAB_CACHE": str(tmp_path)}
    with ThreadPoolExecutor(8) as pool:
        runs = pool.map(
            lambda engine: acorn_in_a_new_process(engine, env=env), ["grid", "tiles"] * 4
        )
        assert list(runs) == [ACORN_AT_50] * 8
    first, second, third = sorted(tmp_path.glob("*.code"))
    second.write_bytes(first.read_bytes())  # valid code, but for another key
    first.write_bytes(first.read_bytes()[:-600] + bytes(600))
    third.write_bytes(b"")
    for engine in ("grid", "tiles"):
        assert acorn_in_a_new_process(engine, env=env) == ACORN_AT_50


def test_code_for_another_cpu_is_kept_apart(tmp_path):
    for cpu in (list(host_targets())[-1], ""):
        env = {"CONWAYLAB_CACHE": str(tmp_path), "CONWAYLAB_CPU": cpu}
        assert acorn_in_a_new_process(env=env) == ACORN_AT_50
    assert len(list(tmp_path.glob("*.code"))) == min(len(host_targets()), 2)
