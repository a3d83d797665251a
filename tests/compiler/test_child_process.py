"""The child process that compiles is isolated, and fails or stops cleanly."""

import os

import pytest

import conwaylab
from tests.support import oracle
from tests.support.commands import life, start_interruptible, wait_until

ACORN = set(conwaylab.pattern("acorn"))


@pytest.mark.slow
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
