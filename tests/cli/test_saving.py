"""A result is saved at the path that the user gave, or else at one that the message names."""

import csv
import json
import os
import re
import subprocess
import sys
from contextlib import contextmanager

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
# Windows cannot replace a file that is open. This script imitates that on other systems.
REFUSE_TO_REPLACE_OPEN_FILES = """
import os
def replace(temporary, target, replace=os.replace):
    if os.path.exists(f"{target}.locked"):
        raise PermissionError(13, "Permission denied")
    replace(temporary, target)
if os.name != "nt":
    os.replace = replace
"""
RETRY_BRIEFLY = f"""{REFUSE_TO_REPLACE_OPEN_FILES}
from conwaylab.system import files
files._RETRY_SECONDS = [0.01]
"""


@contextmanager
def locked(path):
    """Keep a file open, as an antivirus program or a spreadsheet would."""
    path.touch()
    (marker := path.with_name(f"{path.name}.locked")).touch()
    with path.open("rb"):
        yield
    marker.unlink()


def cells_in(path):
    return set(conwaylab.load(path).pattern)


def shell(script, folder):
    functions = f'life() {{ "{sys.executable}" -m conwaylab "$@"; }}; set -e; '
    return subprocess.run(
        ["bash", "-c", functions + script], cwd=folder, capture_output=True, text=True
    )


@pytest.mark.slow
@pytest.mark.linux
@pytest.mark.parametrize(
    "redirection",
    [
        "/dev/stdout >> log",
        "/dev/stderr 2>> log",
        "/dev/fd/7 7>> log",
        "/proc/self/fd/7 7>> log",
        "link >> log",
        "/proc/$$/fd/8",
    ],
)
def test_a_descriptor_is_written_to_and_never_replaced(redirection, tmp_path):
    (tmp_path / "link").symlink_to("/dev/stdout")
    (log := tmp_path / "log").write_text("keep\n")
    run, sweep = "life run acorn -g 9 --json --format rle", f"life {' '.join(SMALL_SWEEP)}"
    done = shell(f"exec 8>> log; {run} -o {redirection}; {sweep} -o {redirection}", tmp_path)
    assert done.returncode == 0, done.stderr
    assert log.read_text().startswith("keep\n#CXRLE")
    assert cells_in(log) == oracle.step(ACORN, 9)
    assert log.read_text().splitlines()[-4].startswith("rule,density")


@pytest.mark.posix
def test_writing_to_a_descriptor_keeps_the_order_of_output(tmp_path):
    save = "print(1); life.World(life.Pattern([(0, 0)])).save('/dev/stdout', 'life106'); print(2)"
    shell(
        f'{{ echo 0; {sys.executable} -c "import conwaylab as life; {save}"; echo 3; }} > log',
        tmp_path,
    )
    assert (tmp_path / "log").read_text() == "0\n1\n#Life 1.06\n0 0\n2\n3\n"


@pytest.mark.slow
@pytest.mark.linux
@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--format rle -o /dev/stdin < log", "only for reading"),
        ("--format rle -o /dev/fd/77", "not open"),
        ("--checkpoint /dev/stdout >> log", "must be a file"),
        ("-o /proc/a.rle", "cannot write"),
        ("-o loop.rle", "symbolic links"),
        (f"-o {'n' * 300}.rle", "too long"),
    ],
)
def test_an_unwritable_path_is_refused_before_the_run(flags, cause, tmp_path):
    (tmp_path / "log").write_text("keep")
    (tmp_path / "loop.rle").symlink_to("loop.rle")
    done = shell(f"life run acorn --rule B2/S -g 1e30 {flags}", tmp_path)
    assert (done.returncode, (tmp_path / "log").read_text()) == (2, "keep")
    assert re.fullmatch(f"life: .*{cause}.*\n", done.stderr)


@pytest.mark.windows
@pytest.mark.parametrize("name", ["what?.rle", "a|b.rle", "time 12:30.rle", f"{'n' * 60}*.rle"])
def test_a_name_that_windows_forbids_is_refused_before_the_run(name, tmp_path):
    done = life("run", "acorn", "--rule", "B2/S", "-g", "1e30", "-o", name, status=2, cwd=tmp_path)
    assert "Windows does not allow" in done.stderr


def test_the_null_device_takes_anything():
    flags = "-o", os.devnull, "--format", "rle", "--checkpoint", os.devnull
    assert records("run", "acorn", "-g", 9, *flags)[0]["population"] == len(oracle.step(ACORN, 9))


@pytest.mark.posix
def test_a_replaced_file_keeps_its_owner_and_is_never_less_private(tmp_path):
    (old := tmp_path / "a.rle").write_text("3o!")
    owner = (
        (1234, 4321) if os.geteuid() == 0 else (os.geteuid(), max([os.getegid(), *os.getgroups()]))
    )
    os.chown(old, *owner)
    old.chmod(0o600)
    print_mode_on_sync = (
        "import os; os.fsync = lambda temporary: print(oct(os.fstat(temporary).st_mode))"
    )
    assert life("run", "acorn", "-o", old, first=print_mode_on_sync).stdout.startswith("0o100600")
    assert (old.stat().st_uid, old.stat().st_gid, old.stat().st_mode) == (*owner, 0o100600)
    assert cells_in(old) == oracle.step(ACORN)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rule", "flags"),
    [
        ("B1/S1:T0,64", ["--memory", "100K"]),
        ("B1/S1:T0,64", ["--memory", "100K", "--until-stable"]),
        ("B1/S1", ["--memory", "100K", "--engine", "grid"]),
        ("B1/S1", ["--memory", "100K"]),
    ],
)
def test_outgrowing_the_memory_saves_the_last_whole_generation(rule, flags, tmp_path):
    end = tmp_path / "g.rle"
    source = "r-pentomino", "--rule", rule, "--at", "0,9"
    done = life("run", *source, "-g", "1e5", *flags, "-o", end, status=1)
    saved = conwaylab.load(end)
    assert f"Stopped at generation {saved.generation}, which is saved" in done.stderr
    direct = conwaylab.World(conwaylab.pattern("r-pentomino").shift(0, 9), rule)
    assert saved.generation > 20 and saved.pattern == direct.step(saved.generation).pattern


@pytest.mark.slow
@pytest.mark.parametrize("error", ["MemoryError", "OSError(5, 'broken')", "LifeError('too much')"])
def test_any_failure_in_mid_run_saves_and_gives_status_1(error, tmp_path):
    failing = f"""
        from conwaylab import LifeError
        from conwaylab.render import text
        def heading(world):
            if world.generation == 6:
                raise {error}
        text.generation_heading = heading"""
    life("run", "acorn", "-g", 99, "--every", 2, "-o", tmp_path / "a.rle", status=1, first=failing)
    assert cells_in(tmp_path / "a.rle") == oracle.step(ACORN, 6)


def test_a_picture_that_outgrows_its_limit_keeps_the_frames_so_far(tmp_path):
    flags = "-g", 4000, "--every", 2000, "--cell-size", 30, "-o", tmp_path / "a.gif"
    assert "Stopped at generation 2000" in life("run", "acorn", *flags, status=1).stderr
    assert (tmp_path / "a.gif").read_bytes().startswith(b"GIF")


@pytest.mark.slow
@pytest.mark.linux
@pytest.mark.parametrize(
    ("redirection", "status"), [("> /dev/full", 1), (">&-", 0), ("2>&-", 0), ("2> /dev/full", 0)]
)
def test_the_file_is_saved_though_standard_streams_fail(redirection, status, tmp_path):
    done = shell(f"life run acorn -g 4 --every 4 -o a.cells {redirection}", tmp_path)
    assert (done.returncode, "Traceback" in done.stderr) == (status, False)
    assert oracle.normalised(cells_in(tmp_path / "a.cells")) == oracle.normalised(
        oracle.step(ACORN, 0 if status else 4)
    )


def test_the_file_is_saved_though_its_pipes_are_closed(tmp_path):
    flags = "--random", "1/3", "--size", "9x7", "-g", 2000, "--every", 1, "-o", tmp_path / "a.rle"
    process = start("run", *flags)
    process.stderr.close()
    process.stdout.readline()
    process.stdout.close()
    assert (process.wait(60), conwaylab.load(tmp_path / "a.rle").generation) == (0, 2000)


def test_writing_a_pattern_to_a_closed_pipe_ends_quietly():
    process = start("run", "--random", "1/2", "--seed", 1, "--size", "2000x900", "-o", "-")
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == ("", 1)


def test_a_result_too_large_for_its_format_is_kept_as_macrocell(tmp_path):
    done = life("run", "gosper-glider-gun", "-g", "1e30", "-o", tmp_path / "a.rle", status=2)
    (rescued,) = data_folder().glob("rescued-*.mc")
    assert re.fullmatch(
        f"life: .*too large for RLE.* kept in {re.escape(str(rescued))}\n", done.stderr
    )
    assert conwaylab.load(rescued).population == 166666666666666666666666666713


@pytest.mark.slow
@pytest.mark.parametrize("name", ["a.mc", "a.rle", "a.rle.gz"])
def test_one_file_can_be_both_output_and_checkpoint(name, tmp_path):
    for generations in (5, 5, 12):
        flags = "-g", generations, "-o", name, "--checkpoint", tmp_path / name
        done = life("run", "acorn", *flags, cwd=tmp_path)
        assert cells_in(tmp_path / name) == oracle.step(ACORN, generations)
    assert "Resuming from generation 5" in done.stderr
    assert name != "a.rle" or (tmp_path / name).read_text().startswith("#CXRLE")


@pytest.mark.parametrize(
    "command",
    [
        "run acorn -o a.cells --checkpoint ./a.cells",
        "run acorn -o a.png --plot a.png",
        "sweep -o a.svg --plot a.svg",
    ],
)
def test_flags_that_would_overwrite_each_others_file_are_refused(command, tmp_path):
    assert "the same file" in life(*command.split(), status=2, cwd=tmp_path).stderr
    assert not list(tmp_path.iterdir())


def test_a_file_locked_for_a_moment_is_still_replaced(tmp_path):
    with locked(end := tmp_path / "a.rle"):
        process = start("run", "acorn", "-o", end, first=REFUSE_TO_REPLACE_OPEN_FILES)
        wait_until(lambda: any(map(size_or_0, tmp_path.glob("*.part"))))
    assert (process.wait(60), cells_in(end)) == (0, oracle.step(ACORN))


@pytest.mark.slow
def test_a_locked_checkpoint_only_warns_and_is_saved_once_it_is_free(tmp_path):
    checkpoint = tmp_path / "run.mc"
    flags = "--random", "1/3", "--size", "300x200", "--rule", "B34/S34", "-g", "1e15"
    with locked(checkpoint):
        process = start("run", *flags, "--checkpoint", checkpoint, first=RETRY_BRIEFLY)
        wait_until(lambda: "will be tried again" in process.stderr.readline())
    wait_until(lambda: size_or_0(checkpoint))
    assert process.poll() is None


def test_the_output_is_saved_though_the_checkpoint_is_locked(tmp_path):
    with locked(checkpoint := tmp_path / "run.mc"):
        flags = "-g", 9, "--checkpoint", checkpoint, "-o", tmp_path / "a.rle"
        done = life("run", "acorn", *flags, status=1, first=RETRY_BRIEFLY)
    assert ("another program has it open" if os.name == "nt" else "denied") in done.stderr
    assert cells_in(tmp_path / "a.rle") == oracle.step(ACORN, 9)
    assert not list(tmp_path.glob("*.part"))


def test_a_locked_output_is_saved_elsewhere(tmp_path):
    with locked(end := tmp_path / "a.csv"):
        done = life("run", "acorn", "-g", 9, "-o", end, status=1, first=RETRY_BRIEFLY)
    assert cells_in(re.search("is kept in (.*)", done.stderr)[1]) == oracle.step(ACORN, 9)


def test_a_search_prints_its_totals_though_the_checkpoint_is_locked(tmp_path):
    always_due = "from conwaylab.files import checkpoints; checkpoints._MIN_INTERVAL_SECONDS = 0"
    with locked(checkpoint := tmp_path / "search.json"):
        flags = "--soups", 60, "--seed", "locked", "--json", "--checkpoint", checkpoint
        done = life("search", *flags, status=1, first=RETRY_BRIEFLY + always_due)
    assert json.loads(done.stdout)["objects"] == conwaylab.search(60, "locked").objects
    assert done.stderr.count("will be tried again") == 1


def test_a_search_in_python_returns_though_its_checkpoint_fails(tmp_path):
    (folder := tmp_path / "going").mkdir()
    with pytest.warns(conwaylab.LifeWarning, match="folder does not exist"):
        found = conwaylab.search(
            1, "gone", checkpoint=folder / "a", progress=lambda _: folder.rmdir()
        )
    assert found.objects == conwaylab.search(1, "gone").objects


def test_a_sweep_is_saved_beside_a_locked_table(tmp_path):
    with locked(table := tmp_path / "t.csv"):
        done = life(*SMALL_SWEEP, "-o", table, status=1, first=RETRY_BRIEFLY)
    (fallback,) = tmp_path.glob("t-*.csv")
    assert fallback.name in done.stderr
    assert fallback.read_text() == life(*SMALL_SWEEP).stdout


@pytest.mark.parametrize("seeds", ["1e9", "1e400"])
def test_a_sweep_streams_its_rows(seeds):
    cap = limit("AS", 3 << 30) if sys.platform == "linux" else None
    process = start(*SMALL_SWEEP, "--seeds", seeds, "--json", first=cap)
    rows = [json.loads(process.stdout.readline()) for _ in range(3)]
    process.stdout.close()
    assert rows == conwaylab.sweep(densities=0.3, seeds=3, size=(14, 9))
    assert (process.stderr.read(), process.wait(60)) == ("", 0)


@pytest.mark.slow
def test_an_interrupted_sweep_keeps_its_rows(tmp_path):
    flags = "--seeds", "1e5", "-o", tmp_path / "t.csv", "--plot", tmp_path / "p.svg"
    process, press_ctrl_c = start_interruptible(*SMALL_SWEEP, *flags, folder=tmp_path)
    wait_until(lambda: any(size_or_0(path) > 200 for path in tmp_path.glob("*.part")))
    press_ctrl_c()
    assert "boards, saved in" in process.communicate(timeout=60)[1]
    rows = list(csv.DictReader((tmp_path / "t.csv").read_text().splitlines()))
    expected = conwaylab.sweep(densities=0.3, seeds=len(rows), size=(14, 9))
    assert [float(row["final_density"]) for row in rows] == [r["final_density"] for r in expected]
    assert (process.returncode, "<svg" in (tmp_path / "p.svg").read_text("utf-8")) == (130, True)


def test_a_plot_of_more_boards_than_memory_holds_is_refused(tmp_path):
    done = life("sweep", "--seeds", "1e12", "--plot", tmp_path / "p.png", status=2)
    assert "of memory" in done.stderr


def test_a_sweep_in_python_starts_at_once():
    def stop(done):
        raise InterruptedError(done)

    for seeds in (10**12, range(5, 10**30)):
        with pytest.raises(InterruptedError, match="1"):
            conwaylab.sweep(seeds=seeds, size=(14, 9), progress=stop)


@pytest.mark.parametrize("name", ["glider.lif", "glider.life.gz"])
def test_a_suffix_that_stands_for_two_formats(name, tmp_path):
    life("run", "glider", "-g", 0, "-o", tmp_path / name)
    assert set(conwaylab.load(tmp_path / name).pattern) == set(conwaylab.load("glider").pattern)


def test_a_checkpoint_is_not_resumed_by_the_same_wire_with_another_signal(tmp_path):
    def run(cells, status):
        flags = "-g", 2, "--checkpoint", tmp_path / "run.mc"
        return life(
            "run", "-", *flags, stdin=f"x = 6, y = 1, rule = WireWorld\n{cells}!", status=status
        )

    run("BA4C", status=0)
    assert "not a checkpoint of this run" in run("4CAB", status=2).stderr
    assert "Resuming from generation 2" in run("BA4C", status=0).stderr
