"""Files as people save, paste and type them."""

import bz2
import gzip
import io
import json
import lzma
import re

import numpy as np
import pytest

from conwaylab import formats
from conwaylab.core import limits
from conwaylab.core.board import Board
from conwaylab.core.errors import LifeError
from conwaylab.core.pattern import Pattern
from conwaylab.formats import apgcode
from conwaylab.rules.registry import parse_rule
from tests.support.environment import CASES
from tests.support.formats import SHIP, drawn
from tests.support.oracle import normalised, soup

INPUTS = CASES / "inputs"
EXPECTED = json.loads((INPUTS / "expected.json").read_text("utf-8"))
CAUSES = {
    "bad_run_count.rle": "line 2: the run count is too large",
    "bad_macrocell_forward.mc": "line 4: node 3 is used before it is defined",
    "bad_rule_unknown.rle": "line 1: unknown rule 'Marmalade'",
    "bad_rule_digit.rle": "neighbour count 9 is out of range",
    "bad_state.rle": "line 2: cell state 'C' is not allowed",
    "bad_ragged_matrix.txt": "line 2: row 2 has 3 cells, the others 4",
    "bad_life106_pair.lif": "line 4: two whole coordinates",
    "bad_truncated.rle.gz": "gzip data is truncated",
    "bad_empty.rle": "empty",
    "bad_prose.txt": "no pattern found",
}
RLE = "x = 5, y = 4, rule = B3/S23\nbo2bo$o$\no3bo$4o!\n"
PLAINTEXT = ".O..O\nO\nO...O\nOOOO\n"


@pytest.mark.parametrize("name", EXPECTED)
def test_shared_cases(name):
    expected = EXPECTED[name]
    if "refused" in expected:
        with pytest.raises(LifeError, match=f"{re.escape(name)}.*{CAUSES[name]}"):
            formats.read_file(INPUTS / name)
        return
    document = formats.read_file(INPUTS / name, hints=formats.Hints(marks=False))
    assert normalised(set(document.pattern)) == set(map(tuple, expected["cells"]))
    assert str(document.rule) == expected["rule"]
    assert document.is_grid == name.startswith(("matrix", "array", "grid"))
    if not document.is_grid:
        assert (document.board and str(document.board)) == expected.get("board")


@pytest.mark.parametrize(
    ("name", "corner", "generation"),
    [
        ("rle_cxrle.rle", (-7, 12), 2**64 + 4),
        ("rle_hash_R_offset.rle", (0, 0), 0),
        ("rule_torus.rle", (4, 1), 0),
        ("macrocell.mc", (-3, -2), 40),
        ("life105_blocks.lif", (-4, -3), 0),
        ("life106.lif", (-3, -1), 0),
        ("matrix_spaces.txt", (1, 1), 0),
    ],
)
def test_positions(name, corner, generation):
    document = formats.read_file(INPUTS / name)
    assert (document.pattern.bounds[:2], document.generation) == (corner, generation)


@pytest.mark.parametrize(
    "data",
    [
        *(f"\ufeff{RLE}".encode(name) for name in ("utf-16-le", "utf-16-be", "utf-32-le")),
        # Named, since gzip stamps the time and pytest's workers must agree on every test's id.
        *(
            pytest.param(codec.compress(RLE.encode()), id=codec.__name__)
            for codec in (gzip, bz2, lzma)
        ),
        ("#C café\n" + RLE).encode("cp1252"),
        RLE.replace("\n", "\r"),
        RLE.replace("\n", "\r\r\n"),
        RLE.replace(" ", "\xa0").replace("$", "$\u200b"),
        RLE.replace("\n", " "),
        RLE.replace(", rule", ",\nrule"),
        RLE.replace("$\n", "$\n#C Look! A comment\n"),
        f"Hi! What does this do?\n```rle\n{RLE}```\nThanks!",
        f"Have a look: {RLE}",
        f"<pre>{RLE}</pre>",
        "Ann wrote:\n" + "".join(f"> {line}\n" for line in RLE.splitlines()),
        "Try `bo2bo$o$o3bo$4o!` next.",
        "bo2bo$ o$ o3bo$ 4o!",
        "#N ship\nbo2bo$o$o3bo$4o",
        "BO2BO$O$O3BO$4O!",
        PLAINTEXT,
        drawn(".", "O", ""),
        "Here it is:\n\n" + drawn(".", "*", "", row="\t{}") + "\n\nNice, is it not?",
        f"My file:\n!Name: ship\n\n{PLAINTEXT}\nBest wishes",
        "Hello\n#Life 1.06\n" + "".join(f"{x},{y}\n" for x, y in SHIP) + "Best wishes",
        "#life 1.06\n" + "\n".join(f" {x}\t{y} " for x, y in SHIP),
        "#P 0 0\n" + PLAINTEXT.replace("O", "*"),
        "#MCell 4.00\n#GAME Life\n#RULE 23/3\n#L .A2.A$A$A3\n#L .A$4A\n",
        "xq4_e9885",
    ],
)
def test_pastes_on_the_open_plane(data):
    document = formats.read(data)
    assert set(document.pattern) == SHIP
    assert (str(document.rule), document.board, document.is_grid) == ("B3/S23", None, False)


@pytest.mark.parametrize(
    "text",
    [
        *(drawn(gap=gap) for gap in (";", ", ", "|", "  ", " | ", "\xa0")),
        *(drawn(*pair, gap) for pair in (".#", "-*", "OX", "_x", "□■", "⬜⬛", ".1", "·@", "FT")
          for gap in ("", " ")),
        drawn(".", "O"),
        drawn("░░", "██", ""),
        drawn("False", "True"),
        drawn("dead", "alive", ","),
        drawn("0.0", "1.0", ","),
        drawn("0.000000000000000000e+00", "1.000000000000000000e+00"),
        drawn('"0"', '"1"', ","),
        drawn("", "1", ","),
        drawn("", "x", "\t"),
        drawn(" ", "#", ""),
        drawn("[ ]", "[X]", ""),
        drawn(" ", "X", " | ", "| {} |", "\n+---+---+---+---+---+\n"),
        drawn(row="{},"),
        drawn(between="\n\n"),
        "+-----+\n" + drawn(" ", "*", "", "|{}|") + "\n+-----+",
        "+-----+\n" + drawn("-", "O", "", "|{}|") + "\n+-----+",
        "Board\n---------\n" + drawn() + "\n---------",
        "=== Step 1 ===\n" + drawn() + "\nPopulation: 9",
        "DATA\n" + drawn(),
        "# Grid (5, 4)\n" + drawn(),
        "Board: [10, 10]\n" + drawn(),
        "[1] First board\n" + drawn(gap=""),
        "Gen 1000\n" + drawn(gap=""),
        "2026-01-01\n" + drawn(),
        "c10,c11,c12,c13,c14\n" + drawn("0E+00", "1.00E+00", ","),
        "\t\n" + drawn() + "\n\t\n",
        "5x4\n" + drawn(),
        "4\n5\n" + drawn(),
        "A,B,C,D,E\n" + drawn(gap=",") + "\n,,,,\n",
        "0,1,2,3,4\n" + drawn(gap=","),
        "  1 2 3 4 5\n" + "\n".join(f"{n} {row}" for n, row in enumerate(drawn().split("\n"), 1)),
        ",0,1,2,3,4\n" + "\n".join(f"{n},{r}" for n, r in enumerate(drawn(gap=",").split())),
        drawn(gap=", ", row="[{}]"),
        "[" + drawn(gap=",", row="[{}]", between=",") + "]",
        "[" + drawn("0.", "1.", row="[{}]", between="\n ") + "]",
        "array([" + drawn("False", " True", ", ", "[{}]", ",\n  ") + "], dtype=bool)",
        "int b[4][5] = { // 1 is alive\n" + drawn(gap=",", row="{{{}}}, // row") + "\n};",
        "g := [4][5]int{\n" + drawn(gap=", ", row="{{{}}},") + "\n}",
        "grid = [  # the start\n" + drawn("'.'", "'*'", ", ", "[{}],") + "\n]\nprint(grid)",
        "rows = [\n" + drawn(".", "#", "", '"{}",') + "\n]",
        "vec![" + drawn(gap=", ", row="vec![{}]", between=", ") + "]",
        "(" + drawn(gap=", ", row="({})", between=",\n") + ")",
        "A = [" + drawn(between="; ") + "];",
        '{"cells": [' + drawn(gap=",\n", row="[\n{}\n]", between=",\n") + "]}",
    ],
)  # fmt: skip
def test_full_grids(text):
    document = formats.read(text)
    assert set(document.pattern) == SHIP
    assert (document.board, document.is_grid) == (Board("dead", 5, 4), True)


def test_blank_spreadsheet_rows_are_dead_cells():
    document = formats.read("\t\t\n\t1\t1\n\t\t\n1\t\t\n")
    assert set(document.pattern) == {(1, 1), (2, 1), (0, 3)}


def test_a_size_line_may_look_like_a_row():
    cells = soup(1, 11, 10)
    document = formats.read("10 11\n" + drawn(cells=cells, size=(11, 10)))
    assert (set(document.pattern), document.board) == (cells, Board("dead", 11, 10))


@pytest.mark.parametrize("style", ["circles", "ascii", "boxed"])
@pytest.mark.parametrize("size", [(7, 3), (6, 1), (1, 4), (1, 1), (2, 2)])
@pytest.mark.parametrize("density", [0, 0.5, 1])
def test_what_life_run_prints(style, size, density):
    cells = soup(3, *size, density)
    top, middle, bottom = (
        left + joint.join(["───"] * size[0]) + right for left, joint, right in ("┌┬┐", "├┼┤", "└┴┘")
    )
    picture = {
        "circles": drawn("○", "●", cells=cells, size=size),
        "ascii": drawn("-", "O", "", cells=cells, size=size),
        "boxed": "\n".join(
            [top, drawn("○", "●", " │ ", "│ {} │", f"\n{middle}\n", cells, size), bottom]
        ),
    }[style]
    alive = f"{len(cells)} cells alive"
    summary = f"\nGeneration 3: {alive}, rule B36/S23, {size[0]}x{size[1]} board with dead edges"
    total = f"Generation 3: {len(cells)} of {size[0] * size[1]} cells alive\n"
    for above in ("", total, f"Generation 3: {alive}\n"):
        for below in ("", summary, "\n" + summary):
            document = formats.read(above + picture + below + "\n")
            # Bare rows of only `O` are plaintext, which has no board.
            is_plaintext = not (above or below) and set(picture) <= {"O", "\n"}
            board = None if is_plaintext else Board("dead", *size)
            assert (set(document.pattern), document.board) == (cells, board)
            assert document.generation == (3 if above or below else 0)
            assert str(document.rule) == ("B36/S23" if below else "B3/S23")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("Generation 0: 1 cells alive\nO-\nGeneration 1: 0 cells alive\n--", "line 3: a second"),
        ("Generation 0: 2 of 6 cells alive\nO-\n-O\n", "line 1: .*6 cells"),
        (drawn() + "\n\n" + drawn(), "line 6: a blank line"),
        (drawn() + "\nNext\n" + drawn(), "line 5: 'Next'"),
        ("0 1 2 0\n0 1 1 0\n1 0 0 0", "line 1: '0 1 2 0'"),
        ("0 1 1 0\n1 0 0 0\n0 1 ? 0", "line 3: "),
        ("[[0, 1, 0], [2, 0, 0], [1, 1, 0]]", "line 1: '2, 0, 0'"),
        ("[[0, 1],\n [None, 0]]", "line 2: "),
        ("a = [[0, 1], [1, 1]]\nb = [[0, 1], [1, 0]]", "line 2: "),
        ("[[0, 1], [1, 1], [0,", "line 1: "),
        ("3 7\n" + drawn(), "line 1: the size is given as 3 by 7"),
        ("#N/A,1,0,0\n1,0,0,0\n1,0,0,1", "line 1: '#N/A"),
        ("1,0,0,0\n1,0,0,1\nabout 0,1,0,0", "line 3: 'about"),
        ("10,1,0\n1,0,0,1\n1,0,0,1", "line 1: '10,1,0'"),
        ("01ab010\n0110100\n1000000", "line 1: '01ab010'"),
        ("###\n\n# #", "line 3: the blank line"),
        ("3b2?o4b\n2o$o!", "line 1: "),
        ("X*\n*X", "line 1: cannot tell"),
        ("X   X\n  X X", "line 1: spaces may be"),
        ("x = 3, y = 3\n", "line 1: no cells"),
        ("x = 3, y = 3\nbo$\n2b?o!", r"line 3: '\?' cannot"),
        ("x = 3, y = 3\nbo$2", "line 2: the cells end in the middle"),
        ("x = 3, y = 3, rule = /2/3\nA$pB!", "line 2: cell state 26"),
        ("x = 3, y = 3, rule = Nobili32\no!", "line 1: .*von Neumann"),
        ("#CXRLE Pos=1\nx = 1, y = 1\no!", "line 1: two whole"),
        ("bo$2b?o$\n3o$2o!", "line 1: "),
        ("bo$2bo$\n3o$2?o$\no!", "line 2: "),
        ("!Name: x\n.O\n.Q\n", "line 3: 'Q'"),
        ("!Name: x\n.Q.\n.O.\n", "line 2: "),
        ("[M2]\n*$\n5 1 0 0 0", "line 3: node 1 is not of level 4"),
        ("[M2]\n*$\n4 1 0 0 0\n4 0 1 0 0", "line 4: .*cut short"),
        ("[M2]\n*********$", "line 2: "),
        ("[M2]\n1 0 0 0 2", "line 2: cell state 2"),
        ("[M2]\n5000 0 0 0 0", "line 2: a node's level"),
        ("#MCell 4\n#GAME Cyclic CA\n#L A", "line 2: .*Cyclic CA"),
        ("#MCell 4\n#L A\n#L Z", "line 3: 'Z'"),
        ("yl144_1_16_afb5f3db909e60548f086e22ee3353ac", "not the apgcode"),
        ("It costs 20$ or so!\n...\n", "no pattern found"),
        ("#C only a comment", "no pattern found"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(50), "picture is damaged"),
        (RLE.encode("utf-16")[:-1], "cut short"),
        (RLE.encode() + bytes(100), "not a text file"),
        (b"PK\x03\x04", "zip is damaged"),
        (b"\x1f\x8b" + bytes(30), "gzip data is corrupt"),
        (None, "text or bytes"),
    ],
)
def test_refusals_name_the_line_and_the_cause(data, message):
    with pytest.raises(LifeError, match=message):
        formats.read(data)


def test_a_given_rule_replaces_the_rule_but_not_the_board():
    document = formats.read("x = 2, y = 1, rule = Marmalade:T9,4\nAB!", parse_rule("/2/3"))
    assert (str(document.rule), str(document.board)) == ("/2/3", "T9,4")
    assert document.pattern.to_numpy((3, 2, 2, 1)).tolist() == [[1, 2]]


@pytest.mark.parametrize(
    ("text", "notice"),
    [
        (RLE + RLE, "several patterns"),
        ("x = 3, y = 3\nbo$2bo", "cut short"),
    ],
)
def test_notices(text, notice):
    (reported,) = formats.read(text).notices
    assert notice in reported


def test_long_runs_stay_compressed():
    pattern = formats.read("5b1000000000000o3b2o2$77b1000000000o!").pattern
    assert (pattern.population, pattern.bounds) == (10**12 + 10**9 + 2, (5, 0, 10**12 + 5, 3))
    assert set(pattern.crop((10**12 + 4, 0, 9, 3)).shift(-(10**12), 0)) == {(4, 0), (8, 0), (9, 0)}
    assert set(pattern.crop((10**9 + 76, 1, 9, 2))) == {(10**9 + 76, 2)}


@pytest.mark.parametrize("longest", [3, 150, 20_000])
def test_runs_of_every_length_and_state(longest):
    rng = np.random.default_rng(longest)
    states, counts = rng.integers(0, 4, (19, 30)), rng.integers(1, longest, (19, 30))
    text = "$".join(
        "".join(f"{count}{'.ABC'[state]}" for state, count in zip(*row, strict=True))
        for row in zip(states, counts, strict=True)
    )
    rows = [np.repeat(*row) for row in zip(states, counts, strict=True)]
    width = max(map(len, rows))
    expected = Pattern.from_numpy([np.pad(row, (0, width - len(row))) for row in rows])
    assert formats.read(f"x = 0, y = 0, rule = /2/4\n{text}!").pattern == expected


def test_an_error_far_into_a_file_names_its_line():
    with pytest.raises(LifeError, match="line 50002: 'k'"):
        formats.read("x = 0, y = 0\n" + "3o2bo$\n" * 50_000 + "ok!")


def test_limits(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 1000)
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 2000)
    (tmp_path / "big").write_bytes(b"0" * 1001)
    for attempt in (
        lambda: formats.read_file(tmp_path / "big"),
        lambda: formats.read_stream(io.BytesIO(b"0" * 1001)),
        lambda: formats.read(gzip.compress(b"0" * 2001)),
    ):
        with pytest.raises(LifeError, match="larger than the limit"):
            attempt()
    assert set(formats.read_stream(io.BytesIO(RLE.encode())).pattern) == SHIP


def test_runs_cannot_add_up_past_64_bits():
    with pytest.raises(LifeError, match="add up"):
        formats.read("x = 0, y = 0\n" + "1000000000000000bo" * 10_000 + "!")


def test_missing_files_and_folders(tmp_path):
    with pytest.raises(LifeError, match=r"gone\.rle.*no such file"):
        formats.read_file(tmp_path / "gone.rle")
    with pytest.raises(LifeError, match="it is a folder"):
        formats.read_file(tmp_path)


@pytest.mark.parametrize("gap", [0, 1, 2, 3, 4, 39, 40, 41, 100])
def test_apgcodes_round_trip(gap):
    cells = {(0, 0), (gap + 1, 0), (1, 17), (0, 3)}
    code = "xp2_" + apgcode.encode_wechsler(Pattern(cells).to_numpy((-2, -3, 120, 30)))
    assert apgcode.is_apgcode(code)
    assert set(apgcode.decode(code)) == cells
