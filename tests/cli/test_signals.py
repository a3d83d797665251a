"""A job that is stopped, by any signal or by a full disk, keeps its work."""

import csv
import json
import os
import re
import signal
import subprocess
import sys
import time
from contextlib import suppress

import pytest

import conwaylab
from conwaylab.system.folders import data_folder
from tests.support import oracle
from tests.support.commands import (
    life,
    limit,
    records,
    size_or_0,
    start,
    start_interruptible,
    wait_until,
)

ACORN = set(conwaylab.pattern("acorn"))
SMALL_SWEEP = "sweep", "--densities", "0.3", "--size", "14x9"
ENDLESS_RUN = "run", "--random", "1/3", "--seed", 1, "--size", "90x70", "--rule", "B34/S34"
SIGNALS = pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
# A save of a.rle says that it has begun, and then waits until a file `go` exists.
SLOW_SAVING = """
import os, sys, time
def replace(temporary, target, replace=os.replace):
    if os.path.basename(target) == "a.rle":
        print("replacing", file=sys.stderr, flush=True)
        while not os.path.exists("go"):
            time.sleep(0.01)
    replace(temporary, target)
os.replace = replace
"""


def status_after(name):
    return 130 if name == "SIGINT" else -signal.Signals[name]


def assert_is_the_endless_run(path):
    saved = conwaylab.load(path)
    direct = conwaylab.World.random((90, 70), "1/3", 1, rule="B34/S34")
    assert saved.generation and saved.pattern == direct.step(saved.generation).pattern


def start_endless_run(*flags, **options):
    process = start(*ENDLESS_RUN, "-g", "1e15", "--every", 1000, "--json", *flags, **options)
    process.stdout.readline(), process.stdout.readline()
    return process


@pytest.mark.posix
@pytest.mark.parametrize("ignores_ctrl_c", [False, True])
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_run_is_saved(name, ignores_ctrl_c, tmp_path):
    as_in_the_background = "import signal; signal.signal(signal.SIGINT, signal.SIG_IGN)"
    first = as_in_the_background if ignores_ctrl_c else None
    process = start_endless_run("-o", tmp_path / "a.rle", first=first)
    if ignores_ctrl_c:
        process.send_signal(signal.SIGINT)
    process.send_signal(signal.Signals[name])
    assert re.match("Saving…\nInterrupted at .* saved in .*\n", process.communicate(timeout=60)[1])
    assert process.returncode == status_after(name)
    assert_is_the_endless_run(tmp_path / "a.rle")


@pytest.mark.slow
@pytest.mark.linux
@pytest.mark.parametrize(
    "command",
    [(*ENDLESS_RUN, "-g", "1e15", "-o", "a.rle"), (*SMALL_SWEEP, "--seeds", "1e9", "-o", "a.csv")],
    ids=["run", "sweep"],
)
def test_closing_the_terminal_under_a_progress_bar_saves(command, tmp_path):
    master, terminal = os.openpty()
    take_the_terminal = "import fcntl, termios; fcntl.ioctl(1, termios.TIOCSCTTY, 0)"
    options = {"stdout": terminal, "stderr": terminal, "start_new_session": True, "cwd": tmp_path}
    process = start(
        *command, first=take_the_terminal, env=os.environ | {"TERM": "xterm"}, **options
    )
    os.close(terminal)
    wait_until(lambda: b"%" in os.read(master, 1 << 16))
    os.close(master)
    assert process.wait(60) == -signal.SIGHUP
    if command[0] == "run":
        assert_is_the_endless_run(tmp_path / "a.rle")
    else:
        assert_is_the_small_sweep(tmp_path / "a.csv")


@pytest.mark.posix
@SIGNALS
def test_more_signals_do_not_interrupt_the_save(name, tmp_path):
    process = start_endless_run("-o", "a.rle", first=SLOW_SAVING, cwd=tmp_path)
    process.send_signal(signal.SIGINT)
    assert [process.stderr.readline() for _ in range(2)] == ["Saving…\n", "replacing\n"]
    for _ in range(3):
        process.send_signal(signal.Signals[name])
        time.sleep(0.05)
    (tmp_path / "go").touch()
    assert "which is saved in a.rle" in process.communicate(timeout=60)[1]
    assert_is_the_endless_run(tmp_path / "a.rle")


def test_ctrl_c_during_the_last_save_waits_for_it(tmp_path):
    options = {"folder": tmp_path, "first": SLOW_SAVING, "cwd": tmp_path}
    process, press_ctrl_c = start_interruptible("run", "acorn", "-g", 9, "-o", "a.rle", **options)
    assert process.stderr.readline() == "replacing\n"
    press_ctrl_c()
    assert process.stderr.readline() == "Saving…\n"
    (tmp_path / "go").touch()
    assert "replacing" not in process.stderr.read()
    assert (process.wait(60), set(conwaylab.load(tmp_path / "a.rle"))) == (
        130,
        oracle.step(ACORN, 9),
    )


@pytest.mark.slow
@pytest.mark.posix
def test_a_save_to_a_pipe_that_nobody_reads_can_be_given_up(tmp_path):
    os.mkfifo(pipe := tmp_path / "a.rle")
    process = start_endless_run("-o", pipe)
    process.send_signal(signal.SIGINT)
    assert process.stderr.readline() == "Saving…\n"
    wait_until(lambda: process.send_signal(signal.SIGINT) or process.poll() is not None)
    assert_is_the_endless_run(
        re.search("not being read.* is kept in (.*)", process.stderr.read())[1]
    )


def assert_is_the_small_sweep(path):
    rows = list(csv.DictReader(path.read_text().splitlines()))
    expected = conwaylab.sweep(densities=0.3, seeds=len(rows), size=(14, 9))
    assert rows == [{key: str(value) for key, value in row.items()} for row in expected]


@pytest.mark.slow
@pytest.mark.posix
@SIGNALS
def test_a_sweep_is_saved(name, tmp_path):
    process = start(*SMALL_SWEEP, "--seeds", "1e9", "-o", tmp_path / "t.csv")
    wait_until(lambda: any(size_or_0(path) > 200 for path in tmp_path.glob("*.part")))
    process.send_signal(signal.Signals[name])
    assert process.wait(60) == status_after(name)
    assert_is_the_small_sweep(tmp_path / "t.csv")


@pytest.mark.slow
@pytest.mark.posix
@pytest.mark.parametrize("has_old_table", [False, True])
def test_a_sweep_keeps_the_rows_that_fit_on_the_disk(has_old_table, tmp_path):
    conwaylab.sweep(densities=0.3, size=(14, 9))  # Compile first, since the cache needs room too.
    table = tmp_path / "t.csv"
    if has_old_table:
        table.write_text("old")
    done = life(*SMALL_SWEEP, "--seeds", 999, "-o", table, status=1, first=limit("FSIZE", 2048))
    if has_old_table:
        assert table.read_text() == "old"
        (table,) = tmp_path.glob("t-*.csv")
    assert table.name in done.stderr and table.stat().st_size > 1950
    assert_is_the_small_sweep(table)


ANNOUNCE_FIRST_ANSWER = """
import sys
from conwaylab.solve import box_search
from conwaylab.solve.predecessors import AncestorSearch
for kind, name in (AncestorSearch, "minimize_in_patches"), (box_search, "live_positions"):
    def announcing(*arguments, work=getattr(kind, name)):
        frame = sys._getframe(1)
        if frame.f_code.co_name in ("minimize", "_search_in"):
            print("found", file=sys.stderr, flush=True)
        return work(*arguments)
    setattr(kind, name, announcing)
"""


@pytest.mark.slow
@pytest.mark.posix
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
@pytest.mark.parametrize("command", ["reverse", "discover"])
def test_an_answer_is_saved(command, name, tmp_path):
    child = conwaylab.World.random((25, 21), seed=1, edges="torus").step(9)
    child.save(tmp_path / "child.rle")
    flags = (
        ("child.rle", "--fewest") if command == "reverse" else ("--size", "9x8", "--count", "1e6")
    )
    process = start(command, *flags, "-o", "a.rle", first=ANNOUNCE_FIRST_ANSWER, cwd=tmp_path)
    wait_until(lambda: process.stderr.readline() == "found\n")
    process.send_signal(signal.Signals[name])
    process.communicate(timeout=60)
    assert process.returncode == status_after(name)
    answer = conwaylab.load(tmp_path / "a.rle")
    expected = child.pattern if command == "reverse" else answer.pattern
    assert answer.population and answer.step().pattern == expected


@pytest.mark.slow
@pytest.mark.linux
@pytest.mark.parametrize("command", [("reverse", "block"), ("discover", "--size", "2x2")], ids=str)
@pytest.mark.parametrize("is_any_room", [True, False])
def test_an_answer_that_cannot_be_written_is_rescued(command, is_any_room, tmp_path):
    (full := tmp_path / "full.rle").symlink_to("/dev/full")
    no_room = "import conwaylab.world.emergency_save as save; save.rescue_document = lambda _: None"
    done = life(*command, "-o", full, status=1, first=None if is_any_room else no_room)
    if is_any_room:
        answer = conwaylab.load(re.search("No space.* is kept in (.*)", done.stderr)[1])
    else:
        answer = conwaylab.loads(done.stdout)
    assert oracle.step(set(answer)) == set(conwaylab.pattern("block"))


@pytest.mark.linux
def test_statistics_that_cannot_be_written_are_rescued(tmp_path):
    done = life("run", "acorn", "-g", 3, "--stats", "/dev/full", status=1)
    with open(re.search("statistics are kept in (.*)", done.stderr)[1]) as file:
        populations = [int(row["population"]) for row in csv.DictReader(file)]
    assert populations == [len(oracle.step(ACORN, n)) for n in range(4)]


def seeds_in_checkpoints():
    paths = list(data_folder().glob("search-*.json"))
    for _ in range(100):
        with suppress(PermissionError):  # Windows cannot open a file while it is being replaced.
            return {json.loads(path.read_text())["seed"] for path in paths}
        time.sleep(0.01)
    pytest.fail("the checkpoints cannot be read")


@pytest.mark.slow
def test_searches_that_run_at_once_have_their_own_seeds_and_each_resumes():
    searches = []
    for count in 1, 2:
        searches.append(start("search", "--soups", "1e9", "--workers", 1))
        wait_until(lambda count=count: len(seeds_in_checkpoints()) == count)
    seeds = seeds_in_checkpoints()
    for process in searches:
        process.kill()
        process.wait()
    for _ in searches:
        assert "Resuming" in start("search", "--soups", "1e9", "--workers", 1).stderr.readline()
    assert seeds_in_checkpoints() == seeds


@pytest.mark.slow
def test_a_checkpoint_in_use_is_refused(tmp_path):
    flags = *ENDLESS_RUN, "-g", "1e15", "--checkpoint", tmp_path / "c.mc"
    start(*flags)
    wait_until((tmp_path / "c.mc").exists)
    assert "another job is using the checkpoint" in life(*flags, status=2).stderr

    def search_again(_):
        with pytest.raises(conwaylab.LifeError, match="another job is using"):
            conwaylab.search(1, checkpoint=tmp_path / "s.json")

    first = conwaylab.search(1, checkpoint=tmp_path / "s.json", progress=search_again)
    assert conwaylab.search(2, checkpoint=tmp_path / "s.json").seed == first.seed


@pytest.mark.posix
def test_ctrl_c_during_a_call_to_machine_code_is_a_keyboard_interrupt():
    script = """
import ctypes, signal
from conwaylab.compiler.records import zeros
call = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64)(("labs", ctypes.CDLL(None)))
signal.signal(signal.SIGALRM, signal.default_int_handler)
view = zeros(int, 1)
for _ in range(300):
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.0005)
        while True:
            call(view)
    except KeyboardInterrupt:
        pass
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_a_census_that_reaches_a_limit_is_a_failure_and_not_bad_input():
    assert "the timeout" in life("census", "acorn", "--timeout", 0, status=1).stderr
    assert "limit on generations" in life("census", "acorn", "-g", 50, status=1).stderr


def test_until_stable_runs_a_gun_for_all_of_its_generations():
    (end,) = records("run", "gosper-glider-gun", "--until-stable", "-g", 300)
    gun = set(conwaylab.pattern("gosper-glider-gun"))
    assert (end["generation"], end["population"]) == (300, len(oracle.step(gun, 300)))
