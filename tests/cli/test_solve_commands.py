"""`life reverse` and `life discover`, and the solvers' processes."""

import re
from contextlib import suppress

import psutil
import pytest

import conwaylab as life
from tests.support import oracle
from tests.support.commands import life as command
from tests.support.commands import start, start_interruptible, wait_until

NO_EXTRA = "import sys; sys.modules['pysolvers'] = None"


@pytest.fixture(scope="module")
def endless_search(tmp_path_factory):
    """Return the arguments of a search that keeps the same solvers busy until it is stopped.

    The soup has a predecessor, so the search cannot end in a quick proof that it has none, as it
    would for random cells. It fills its board, so no smaller region is tried first.
    """
    path = tmp_path_factory.mktemp("solve") / "soup.rle"
    life.World.random((40, 30), 0.4, 1, edges="torus").step(5).save(path)
    return "reverse", path, "-g", 5, "--timeout", "inf"


def test_reverse_writes_a_parent_in_place():
    done = command("reverse", "glider", "--at", "-7,3", "-g", 2, "--fewest")
    parent = set(life.loads(done.stdout).pattern)
    assert oracle.step(parent, 2) == set(life.pattern("glider").shift(-7, 3))
    assert done.stderr == "Found a predecessor of 5 cells, the fewest within a margin of 2 cells.\n"


@pytest.mark.slow
def test_a_proof_and_a_timeout_have_their_own_statuses_and_write_nothing(endless_search, tmp_path):
    path = tmp_path / "parent.rle"
    done = command("reverse", "-", "--margin", 0, "-o", path, stdin="o!", status=3)
    assert done.stderr == "There is no predecessor within a margin of 0 cells.\n"
    assert "there may be one" in command(*endless_search[:-1], 0.2, "-o", path, status=1).stderr
    done = command("discover", "--size", "5x4", "--period", 3, "--dead", "0,0", status=3)
    assert "period 3 in B3/S23 within a box of 5x4, with 1 cell fixed." in done.stderr
    assert not path.exists() and not done.stdout


def test_discover_gives_as_many_as_there_are_up_to_the_count(tmp_path):
    arguments = "discover", "--size", "4x4", "--period", 2, "--max-population", 6, "--count"
    done = command(*arguments, 9)
    texts = re.findall(r"#C (\S+)\n(.*?!)", done.stdout, re.S)
    assert {code for code, _ in texts} == {"xp2_7", "xp2_7e", "xp2_318c", "xp2_2a54"}
    assert all(life.identify(text).apgcode == code for code, text in texts)
    assert "Found 4 patterns. There is no other oscillator of period 2" in done.stderr
    assert command(*arguments, 3, "-o", tmp_path / "row.mc").stderr == "Found 3 patterns.\n"
    row = life.load(tmp_path / "row.mc")
    assert life.census(row).objects == dict.fromkeys(row.comments, 1)


def test_without_the_extra_the_message_says_how_to_get_it():
    done = command("reverse", "glider", first=NO_EXTRA, status=2)
    assert "pip install 'conwaylab[solve]'" in done.stderr


def solvers_of(process):
    """Wait until some of the command's solvers are at work, and return them."""
    found = []

    def look():
        assert process.poll() is None, process.communicate()
        found.extend(filter(is_solver, psutil.Process(process.pid).children(recursive=True)))
        return found

    wait_until(look)
    return found


def is_solver(process):
    with suppress(psutil.Error, OSError):  # It may end at any moment.
        return sum(process.cpu_times()[:2]) > 0.2 and "solver.py" in " ".join(process.cmdline())
    return False


def test_ctrl_c_stops_the_solvers_and_keeps_the_best_so_far(tmp_path):
    arguments = "reverse", "pulsar", "--fewest", "--timeout", "inf", "-o", tmp_path / "best.rle"
    process, interrupt = start_interruptible(*arguments, folder=tmp_path)
    solvers = solvers_of(process)
    interrupt()
    assert "there may be one with fewer" in process.communicate(timeout=60)[1]
    assert process.returncode == 130 and not any(map(is_solver, solvers))
    best = set(life.load(tmp_path / "best.rle").pattern)
    assert oracle.step(best) == set(life.pattern("pulsar"))


def test_no_solver_outlives_a_command_that_is_killed(endless_search):
    solvers = solvers_of(process := start(*endless_search))
    process.kill()
    wait_until(lambda: not any(map(is_solver, solvers)))
    assert process.wait() != 0


@pytest.mark.posix
def test_a_solver_that_is_killed_is_an_error_and_no_proof(endless_search):
    solvers_of(process := start(*endless_search))[0].kill()
    assert "the solver ended with status -9" in process.communicate(timeout=60)[1]
    assert process.returncode == 1
