"""Files from old archives and from other tools."""

import json
import re

import numpy as np
import pytest

import conwaylab as life
from conwaylab import LifeError, Pattern, formats
from conwaylab.core.board import Board
from tests.support import golly
from tests.support.commands import life as command
from tests.support.environment import CASES
from tests.support.formats import SHIP, drawn
from tests.support.oracle import normalised, soup, step

INPUTS = CASES / "archive-inputs"
EXPECTED = json.loads((INPUTS / "expected.json").read_text("utf-8"))
CAUSES = {
    "bad_numbers_then_picture.txt": r"line 4: '\.\.\*\*' looks like cells",
    "bad_xlife_includes.life": "line 1: Xlife's #I includes are not supported",
    "bad_kaggle_row.csv": r"line 1: .*flattened board.*'stop_0'.*reshape.*\(25, 25\)",
}
RUNS = "bo2bo$o$o3bo$4o!"
PAIRS = "".join(f"{x} {y}\n" for x, y in sorted(SHIP))
ROWS = ".*..*\n*\n*...*\n****\n"


@pytest.mark.parametrize("name", EXPECTED)
def test_shared_cases(name):
    expected = EXPECTED[name]
    if "refused" in expected:
        with pytest.raises(LifeError, match=CAUSES[name]):
            formats.read_file(INPUTS / name)
        return
    document = formats.read_file(INPUTS / name)
    assert normalised(set(document.pattern)) == set(map(tuple, expected["cells"]))
    assert str(document.rule) == expected["rule"]
    assert document.is_grid == name.endswith((".csv", ".png"))
    assert document.is_grid or document.board is None


@pytest.mark.parametrize(
    ("fields", "rule", "comment"),
    [
        (", skip = 2, fps = 15", "B3/S23", "skip = 2, fps = 15"),
        (", color = 255 0 0, rule = B36/S23", "B36/S23", "color = 255 0 0"),
        (",rules=23/36,fps=5", "B36/S23", "fps = 5"),
        (" rule = R2,C0,S4-9,12,B6-8 skip = 1", "R2,C0,S4-9,12,B6-8", "skip = 1"),
        (", rule = MAPAAAAAA== # A remark", "MAPAAAAAA", "A remark"),
    ],
)
def test_extra_fields_in_an_rle_header(fields, rule, comment):
    document = formats.read(f"x = 5, y = 4{fields}\n{RUNS}")
    assert (set(document.pattern), str(document.rule)) == (SHIP, rule)
    assert (document.comments, document.notices) == ((comment,), ())


def test_an_unknown_field_gives_a_notice():
    document = formats.read(f"#N Ship\nx = 5, y = 4, rule = B3/S23:T9,8, wrap = 0\n{RUNS}")
    assert (set(document.pattern), str(document.board)) == (
        {(x + 2, y + 2) for x, y in SHIP},
        "T9,8",
    )
    assert document.notices == ("ignored 'wrap = 0' on line 2",)


@pytest.mark.parametrize(
    ("text", "right", "down"),
    [
        (f"#Life 1.05b\n#N\n{PAIRS}", 0, 0),
        (f"#Life 1.05\n#D Pairs all the same\n{PAIRS}", 0, 0),
        (f"#Life 1.02\n#P -7 2\n{ROWS}", -7, 2),
        (f"#Life 1.06\n#P 3 -1\n{ROWS}", 3, -1),
        (f"#O someone\n#A\n{PAIRS}", 0, 0),
        (f"## A remark\n#R\n{PAIRS}", 0, 0),
        (f"#R 10 -{10**30}\n{PAIRS}", 10, -(10**30)),
        ("#P 1 0\n*..*\n#A\n0 1\n#R 0 2\n0 0\n4 0\n#P 0 3\n****", 0, 0),
        (f"#M x = 5, y = 4\n{RUNS}", 0, 0),
        (
            '! "main" (cells 9 length 4 width 5 generation 0)\n2k11h@!\n.O2.O\nO\nO3.O\n4O\n',
            -11,
            -2,
        ),
        ("!\n3j@!\n.O..O\nO\nO...O\nOOOO", 0, 3),
        ("! No move line\n.O..O\nO\nO3.O\n4O", 0, 0),
    ],
)
def test_lif_xlife_and_dblife(text, right, down):
    document = formats.read(text)
    assert set(document.pattern) == {(x + right, y + down) for x, y in SHIP}
    assert (document.board, document.notices) == (None, ())


def test_dblife_is_as_in_golly(bgolly, tmp_path):
    cells = soup(4, 43, 17, 0.2) - {(x, 5) for x in range(43)}
    rows = [
        row.rstrip(".") or "." for row in drawn(".", "O", "", cells=cells, size=(43, 17)).split()
    ]
    counted = [re.sub(r"(.)\1{2,}", lambda run: f"{len(run[0])}{run[1]}", row) for row in rows]
    (path := tmp_path / "start.l").write_text("\n".join(["! Mine", "8k21h@!", *counted, ""]))
    theirs = golly.run_bgolly(path, 3, tmp_path, "HashLife")
    assert normalised(set(life.load(path).step(3))) == normalised(set(theirs))
    assert set(life.load(path)) == {(x - 21, y - 8) for x, y in cells}


def test_dblife_that_lacks_cells_is_doubted():
    (doubt,) = formats.read('! "main" (cells 9 length 4 width 5 generation 0)\n@!\n.O2.O\nO').doubts
    assert doubt.startswith("9 cells are promised, but there are 3")


@pytest.mark.parametrize("live", "xX#*Oo@")
def test_rows_that_stop_at_their_last_live_cell(live):
    document = formats.read(f"A title\n..xx\nx\n\n.x\n.\n{'x' * 6}\n".replace("x", live))
    cells = {(2, 0), (3, 0), (0, 1), (1, 3), *((x, 5) for x in range(6))}
    assert (set(document.pattern), document.board) == (cells, None)
    assert set(formats.read(f".{live}\n\n{live * 2}").pattern) == {(1, 0), (0, 2), (1, 2)}


@pytest.mark.parametrize("row", ["***", "\t***", "OOO", "ooo", "xxx", "###"])
def test_rows_with_no_dead_cell_are_on_the_open_plane(row):
    assert set(life.loads(row).step(1)) == step({(0, 0), (1, 0), (2, 0)}, 1)
    assert life.loads(f"{row}\n{row}\n").board is None


def r_matrix(array, first=0, cell="{:4}"):
    """Return some columns of a matrix as R prints them."""
    labels = [f"[,{first + n + 1}]".rjust(5) for n in range(array.shape[1])]
    rows = [
        f"[{n},]".rjust(5) + "".join(f" {cell.format(v)}" for v in row)
        for n, row in enumerate(array, 1)
    ]
    return "\n".join(["     " + " ".join(labels), *rows, ""])


BOARD = Pattern(soup(2, 13, 11)).to_numpy((0, 0, 13, 11))


def r_table(separator, corner="", label='"{}"', name='"V{}"'):
    heading = corner + separator.join(name.format(n + 1) for n in range(13))
    rows = [separator.join([label.format(n), *map(str, row)]) for n, row in enumerate(BOARD, 1)]
    return "\n".join([heading, *(row.lstrip(separator) for row in rows)])


@pytest.mark.parametrize(
    "text",
    [
        r_table(",", '"",'),
        r_table(";", '"";'),
        r_table(" "),
        r_table("\t", name='"X{}"'),
        r_table(",", label=""),
        r_table("  ", "   ", "{}", "V{}"),
        r_table(",", "id,", "{}", "cell_{}"),
        r_matrix(BOARD),
        "> m\n"
        + r_matrix(BOARD[:, :7])
        + r_matrix(BOARD[:, 7:12], 7)
        + r_matrix(BOARD[:, 12:], 12),
        r_matrix(np.where(BOARD, "TRUE", "FALSE"), cell="{:>5}"),
        re.sub("(?m)^(?=.)", "## ", r_matrix(BOARD)),
    ],
)
def test_matrices_as_r_writes_and_prints_them(text):
    assert np.array_equal(life.loads(text).to_numpy(), BOARD)


@pytest.mark.parametrize(
    ("text", "width", "cells", "notice"),
    [
        ("c0,c1,c2\n0,1,\n1,1,", 3, {(1, 0), (0, 1), (1, 1)}, "empty column 3 as dead"),
        ("left,mid,right\n0,1,\n1,1,", 3, {(1, 0), (0, 1), (1, 1)}, "empty column 3 as dead"),
        ("3 2\n0;1;\n1;1;", 3, {(1, 0), (0, 1), (1, 1)}, "empty column 3 as dead"),
        ("0,,1\n1,,1", 3, {(2, 0), (0, 1), (2, 1)}, "empty column 2 as dead"),
        ("0,1,0,\n1,1,0,", 3, {(1, 0), (0, 1), (1, 1)}, "left out the empty last column"),
        ("1,1,1,\n1,1,1,", 3, {(x, y) for x in range(3) for y in range(2)}, "empty last column"),
        ("0\t1\t0\t\n1\t1\t0\t", 3, {(1, 0), (0, 1), (1, 1)}, "left out the empty last column"),
        (",0,1,0\n,1,1,0", 3, {(1, 0), (0, 1), (1, 1)}, "left out the empty first column"),
        ("id,a,b,c\n0,0,1,0\n1,1,1,0", 3, {(1, 0), (0, 1), (1, 1)}, ""),
    ],
)
def test_empty_columns(text, width, cells, notice):
    document = formats.read(text)
    assert (set(document.pattern), document.board) == (cells, Board("dead", width, 2))
    assert notice in "".join(document.notices)


def test_a_size_line_settles_a_separator_at_the_end_of_each_row():
    document = formats.read("3 4\n0,1,0,\n1,1,0,\n0,0,0,\n0,0,0,")
    assert (set(document.pattern), str(document.board)) == ({(1, 0), (0, 1), (1, 1)}, "P3,4")
    assert not document.notices


def flattened(heading, start):
    return f"{heading}\n{start},{','.join('01' * 200)}"


NAMES = ",".join(f"start.{n + 1}" for n in range(400))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"#P 0 0\n{ROWS}#I gun 20 5", "line 6: Xlife's #I includes"),
        ("#N breeder\n#I rake\n#I puffer:left 0 9 1", "line 2: Xlife's #I includes"),
        (f"#B part\n#P\n{ROWS}#E", "line 1: Xlife's #B blocks"),
        (f"#U wireworld\n#P\n{ROWS}", "line 1: Xlife's #U rule files"),
        (f"#I :part 1 1\nx = 5, y = 4\n{RUNS}", "line 1: Xlife's #I includes"),
        (f"#D\n{PAIRS}", "line 1: Xlife's #D pairs"),
        ("!\n1k@!\n3O\n2.O4\n", "line 4: '2.O4' is not a row"),
        ("!\n1k@!\n3O\n5j@!\n3O", "line 4: '5j@!' is not a row"),
        ("!\n1k@!\n", "line 1: no cells"),
        (f"x = 5, y = 4, x = 6\n{RUNS}", "line 1: the size is given twice"),
        (".x.\n..x\nxx..", "line 3: row 3 has 4 cells"),
        ('"","V1","V2"\nNA,0,1\n"2",1,1', "line 2: 'NA,0,1' is not a row"),
        ("c0,c1,c2\n0,1\n1,1", "line 2: the rows have 2 cells, but 3 columns are labelled"),
        ("0,,1\n,1,0", "line 2: a cell is empty"),
        (flattened(f"id,delta,{NAMES}", "1,1"), r"line 1: .*'start.1'.*\(20, 20\)"),
        (flattened(f"id,{NAMES.replace('start.', 'cell')}", "0"), r"line 2: .*\(20, 20\)"),
        (flattened("", "50000,3"), r"line 2: .*the third.*\(20, 20\)"),
        ("matrix(c(0,1,0,0,0,1), nrow=2)", "line 1: .* flat list"),
        ('{"width": 3,\n"cells": [0,1,0,0,0,1]}', "line 1: .* flat list"),
        ("[[0 0 1 ... 0 0 0]\n [0 0 0 ... 0 0 0]]", "line 1: '...' stands for cells"),
        (r_matrix(BOARD[:, :7]) + r_matrix(BOARD[:9, 7:], 7), "line 22: these columns have 9 rows"),
    ],
)
def test_refusals(text, cause):
    with pytest.raises(LifeError, match=cause):
        formats.read(text)


@pytest.mark.parametrize(
    ("source", "rule"),
    [
        ("xq4_e9885/b3s23", "B3/S23"),
        ("xq4_e9885/B36/S23", "B36/S23"),
        ("https://catagolue.hatsya.com/object/xq4_e9885/b36s23", "B36/S23"),
        (" http://catagolue.appspot.com/object/xq4_e9885/b3s2-i34q?offset=100\n", "B3/S2-i34q"),
        ("catagolue.hatsya.com/object/xq4_e9885/xlifehistory/", "LifeHistory"),
        ("https://catagolue.hatsya.com/object/xq4_e9885", "B3/S23"),
    ],
)
def test_catagolues_references(source, rule, monkeypatch):
    monkeypatch.setattr("socket.socket", None)
    for world in (life.load(source), life.loads(source), life.World(life.pattern(source))):
        assert (set(world), world.rule) == (SHIP, rule)


def test_the_command_takes_catagolues_address():
    done = command(
        "run", "https://catagolue.hatsya.com/object/xq4_e9885/b36s23", "-g", 0, "-o", "-"
    )
    assert done.stdout == f"x = 5, y = 4, rule = B36/S23\n{RUNS}\n"
