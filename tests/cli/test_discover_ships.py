"""`life discover` with a side of 0: outcomes, partial results, Ctrl-C and checkpoints."""

import json
import re

import pytest

import conwaylab as life
from tests.cli.test_solve_commands import NO_EXTRA
from tests.spaceships.ships import assert_is_answer
from tests.support.commands import life as command
from tests.support.commands import size_or_0, start, start_interruptible, wait_until

ENDLESS = "discover", "--size", "24x0", "--period", 7, "--move", "0,1", "--symmetry", "D2_+2"


def test_a_ship_is_found_without_the_solve_extra():
    flags = "--size", "15x0", "--period", 5, "--move", "0,2", "--symmetry", "D2_+1"
    done = command("discover", *flags, first=NO_EXTRA)
    assert_is_answer(life.loads(done.stdout).pattern, (15, 0), 5, (0, 2), "D2_+1")
    assert done.stderr.endswith("Found 1 pattern.\n")


def test_none_names_the_width_and_the_symmetry():
    flags = "--size", "0x11", "--period", 6, "--move", "1,0", "--symmetry", "d2_+1", "--threads", 1
    done = command("discover", *flags, status=3)
    assert "within a height of 11, at any length, with the symmetry D2_+1." in done.stderr
    assert not done.stdout


@pytest.mark.slow
def test_several_ships_stand_apart_in_a_file(tmp_path):
    flags = "--size", "0x7", "--period", 4, "--move", "2,0", "--symmetry", "glide", "--count", 3
    command("discover", *flags, "-o", tmp_path / "ships.rle")
    ships = life.load(tmp_path / "ships.rle")
    assert life.census(ships).objects == dict.fromkeys(ships.comments, 1)
    assert len(ships.comments) == 3


def test_the_longest_partial_result_is_marked_as_one(tmp_path):
    life.discover((4, 0), 4, (1, 1))  # This compiles the search, which takes time.
    done = command(*ENDLESS, "--timeout", 1, "-o", tmp_path / "ship.rle", status=1)
    assert not (tmp_path / "ship.rle").exists()
    assert life.loads(done.stdout).comments[0].startswith("Partial result: this is not a whole")
    assert re.search(r"only the longest partial result\.\nlife: .*there may be one", done.stderr)


@pytest.mark.slow
def test_ctrl_c_and_a_kill_both_leave_a_checkpoint_that_resumes(tmp_path):
    path = tmp_path / "ships.json"
    arguments = *ENDLESS, "--timeout", "inf", "--checkpoint", path

    def reached():
        strip = json.loads(path.read_text())["strip"]
        return strip["width"], strip["length_limit"]

    process = start(*arguments)
    wait_until(lambda: size_or_0(path))
    assert "another job is using" in command(*arguments, status=2).stderr
    process.kill()
    process.wait()
    first, saved = reached(), path.stat().st_mtime_ns
    process, interrupt = start_interruptible(*arguments, folder=tmp_path)
    wait_until(lambda: path.stat().st_mtime_ns != saved)
    interrupt()
    output, messages = process.communicate(timeout=60)
    assert process.returncode == 130 and "Resuming from the checkpoint." in messages
    assert "Run the same command to resume it." in messages
    assert output.count("Partial result") == 1 and reached() >= first


def test_the_checkpoint_cannot_be_the_output(tmp_path):
    path = tmp_path / "ships.rle"
    assert "same file" in command(*ENDLESS, "-o", path, "--checkpoint", path, status=2).stderr
