"""Each subcommand gives the right output for good input, and one line for bad input."""

import csv
import json
import os
import re
import subprocess
import sys

import click
import numpy as np
import pytest
from PIL import Image

import conwaylab
from conwaylab.cli.main import life as commands
from tests.support import oracle
from tests.support.commands import LIFE, life, records, start

GLIDER = {(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)}


def saved_cells(*arguments, **options):
    return set(conwaylab.loads(life("run", *arguments, "-o", "-", **options).stdout).pattern)


def test_the_published_trace(cases):
    output = life("run", cases / "trace-10x10.txt", "-g", 6, "--every", 1, "--style", "circles")
    trace = json.loads((cases / "trace-10x10.json").read_text())
    frames = trace if isinstance(trace, list) else next(v for v in trace.values() if len(v) == 7)
    printed = [part.splitlines() for part in output.stdout.split("\n\n")[:-1]]
    assert len(printed) == 7
    for generation, (frame, (heading, *rows)) in enumerate(zip(frames, printed, strict=True)):
        expected = [row.replace(" ", "") for row in frame]
        assert [row.translate(str.maketrans("●○", "10", " ")) for row in rows] == expected
        assert (
            heading == f"Generation {generation}: {''.join(expected).count('1')} of 100 cells alive"
        )


def test_json_lines():
    first, last = records(
        "run", "glider", "--size", "12x7", "--edges", "torus", "-g", 4, "--every", 4
    )
    assert first["bounds"] == [5, 2, 3, 3]
    assert last.pop("seconds") > 0
    assert last == {
        "generation": 4,
        "population": 5,
        "bounds": [6, 3, 3, 3],
        "rule": "B3/S23",
        "board": "T12,7",
        "engine": "grid",
    }


@pytest.mark.slow
@pytest.mark.parametrize(("text", "count"), [("1_000", 1000), ("1e30", 10**30), ("2^64", 2**64)])
def test_generation_counts_are_exact(text, count):
    (record,) = records("run", "xq4_153", "-g", text)
    assert record["generation"] == count
    assert {abs(coordinate) for coordinate in record["bounds"][:2]} == {count // 4}


def test_at_and_transform():
    cells = saved_cells(
        "glider", "--size", "20x9", "--at", "11,2", "--transform", "transpose", "-g", 3
    )
    assert cells == oracle.step({(y + 11, x + 2) for x, y in GLIDER}, 3)
    assert saved_cells("glider", "--at", "-3,-4", "-g", 0) == {(x - 3, y - 4) for x, y in GLIDER}


def test_a_full_grid_rotates_with_its_board():
    text = life(
        "run", "-", "--transform", "rotate-90", "-g", 0, "-o", "-", stdin="0110\n0100\n0000\n"
    )
    expected = np.rot90([[0, 1, 1, 0], [0, 1, 0, 0], [0, 0, 0, 0]], -1)
    assert np.array_equal(conwaylab.loads(text.stdout).to_numpy(), expected)


@pytest.mark.slow
@pytest.mark.parametrize("style", ["circles", "boxed", "ascii"])
def test_what_is_printed_reads_back(style):
    flags = "--random", "1/3", "--seed", 7, "--size", "50x9", "-g", 2
    printed = life("run", *flags, "--style", style).stdout
    start_cells = set(conwaylab.World.random((50, 9), 1 / 3, 7).pattern)
    assert saved_cells("-", "-g", 0, stdin=printed) == oracle.step(start_cells, 2, size=(50, 9))


def test_an_unseeded_run_says_how_to_repeat_it():
    flags = "--random", "37%", "--size", "30x20", "--region", "10x4", "-g", 0
    done = life("run", *flags, "-o", "-")
    cells = set(conwaylab.loads(done.stdout).pattern)
    assert cells == saved_cells(*flags, "--seed", re.search(r"--seed (\d+)", done.stderr)[1])
    assert cells and all(10 <= x < 20 and 8 <= y < 12 for x, y in cells)


def test_a_drawing_fits_the_terminal():
    lines = life(
        "run", "acorn", "-g", 5000, env={"COLUMNS": "50", "LINES": "15"}
    ).stdout.splitlines()
    assert len(lines) <= 15 and max(map(len, lines[:-1])) <= 50
    assert lines[-1] == "Generation 5000: 804 cells alive, rule B3/S23, open plane"


def test_until_stable():
    (record,) = records("run", "r-pentomino", "--until-stable")
    assert (record["generation"], record["population"]) == (1103, 116)


@pytest.mark.slow
def test_pictures_and_a_plot(tmp_path):
    board = "glider", "--size", "9x6", "--at", "0,0", "-g", 8
    life("run", *board, "--cell-size", 1, "-o", tmp_path / "a.png", "--plot", tmp_path / "p.svg")
    pixels = np.array(Image.open(tmp_path / "a.png").convert("L"))
    assert oracle.cells_of(pixels != pixels[0, 0]) == oracle.step(GLIDER, 8)
    assert "<svg" in (tmp_path / "p.svg").read_text()
    life("run", *board, "--every", 2, "-o", tmp_path / "a.gif")
    assert Image.open(tmp_path / "a.gif").n_frames == 5


def test_a_notice_names_what_a_format_cannot_hold(tmp_path):
    assert "B36/S23" in life("run", "glider", "--rule", "highlife", "-o", tmp_path / "a.txt").stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("run missing.rle", "missing.rle"),
        ("run glidr", "did you mean 'glider'"),
        ("run", "give a SOURCE"),
        ("run glider --rule B39/S23", "count 9"),
        ("run glider --size 0x5", "--size must be 1 or more"),
        ("run glider --size 2x9", "3x3 and does not fit"),
        ("run glider --size 9x9 --at 8,0", r"does not fit at \(8, 0\)"),
        ("run glider --edges torus", "needs a size"),
        ("run --random 3/2 --size 5x5", "density"),
        ("run --random 1/2", "needs an area"),
        ("run glider --size 2000000000x2000000000", "of memory"),
        ("run glider -g 1.5", "-g must be a whole number"),
        ("run glider -g 9^9^9", "-g must be a whole number"),
        ("run glider -g 1e99999", "too large"),
        ("run glider --every 0", "--every must be 1 or more"),
        ("run glider -g 1e30 -o nowhere/a.rle", "folder does not exist"),
        ("run glider -g 1e30 -o a.gif", "frames"),
        ("run glider --size 9x9 --engine hashlife", "open plane"),
        ("run glider --bogus", "--bogus"),
        ("run \x1b[2J", "no file"),
        ("census gosper-glider-gun", "gun"),
        ("search --soups 5 --rule /2/3", "two-state"),
        ("patterns zzzz", "no pattern matches"),
    ],
)
def test_bad_input_gets_one_line(command, cause, tmp_path):
    done = life(*command.split(), status=2, cwd=tmp_path)
    assert not done.stdout
    assert re.fullmatch(f"life: .*{cause}.*\n", done.stderr)


@pytest.mark.parametrize("name", commands.commands)
def test_help_explains_every_flag(name):
    command = commands.commands[name]
    assert all(flag.help for flag in command.params if isinstance(flag, click.Option))
    assert command.short_help in " ".join(life(name, "--help").stdout.split())


@pytest.mark.slow
def test_a_closed_pipe_is_quiet_and_the_file_is_still_saved(tmp_path):
    process = start("run", "glider", "-g", 3000, "--every", 1, "-o", tmp_path / "a.rle")
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == ("", 0)
    assert set(conwaylab.load(tmp_path / "a.rle").pattern) == {
        (x + 750, y + 750) for x, y in GLIDER
    }


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "unit"),
    [
        ("run --random 1/3 --size 3000x3000 -g 1e9 --engine grid", b"generations"),
        ("search --soups 1e9 --seed bar --workers 1", b"soups"),
    ],
)
@pytest.mark.posix
def test_a_long_job_shows_a_bar_on_a_terminal(command, unit):
    master, terminal = os.openpty()
    process = subprocess.Popen(
        [*LIFE, *command.split()], stderr=terminal, env={**os.environ, "TERM": "xterm"}
    )
    os.close(terminal)
    try:
        seen = b""
        while not re.search(rb"[0-9] " + unit, seen):
            seen += os.read(master, 1000)
        assert b"%" in seen
    finally:
        process.kill()


def test_prompt_from_a_pipe():
    printed = life("prompt", stdin="1 2\noops\n2 2\n10 0\n3 2\n-1 -1\ny\n").stdout
    last = printed[printed.rindex("┌") : printed.rindex("┘") + 1]
    assert set(conwaylab.loads(last).pattern) == {(1, 2), (2, 2), (3, 2)}


@pytest.mark.slow
def test_analysis_commands():
    (ship,) = records("identify", "lwss")
    assert (ship["kind"], ship["period"], ship["apgcode"]) == ("spaceship", 4, "xq4_6frc")
    (found,) = records("search", "--soups", 1, "--seed", "k_check")
    assert records("census", "soup:k_check0")[0]["objects"] == found["objects"]
    table = life("sweep", "--densities", "1/4,50%", "--seeds", 1, "--size", "14x9").stdout
    assert [row["density"] for row in csv.DictReader(table.splitlines())] == ["0.25", "0.5"]
    assert "gosper-glider-gun" in life("patterns", "gun").stdout


def test_a_run_does_not_import_the_translator():
    script = (
        "import sys, conwaylab as l; l.World(l.pattern('acorn')).step(10**9); print(*sys.modules)"
    )
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert (
        "llvmlite" in modules.split()
        and "conwaylab.compiler.native.translator" not in modules.split()
    )


def test_a_small_job_compiles_only_its_rule(tmp_path):
    done = life("run", "r-pentomino", "-g", 200, env={"CONWAYLAB_CACHE": str(tmp_path)})
    assert "Compiling" not in done.stderr
    assert len(list(tmp_path.glob("*.code"))) == 1
