"""Lists of coordinates, and how they are told apart from grids."""

import json

import numpy as np
import pytest

import conwaylab as life
from conwaylab import LifeError, Pattern, formats
from conwaylab.formats.pairs import bulk
from tests.support.commands import life as command

CELLS = [(2, 1), (3, 2), (6, 2), (1, 3), (2, 3), (3, 3)]
BOARD = Pattern(CELLS).to_numpy((0, 0, 8, 5))


def listed(item, between="\n"):
    return between.join(item.format(x=x, y=y, n=n) for n, (x, y) in enumerate(CELLS))


@pytest.mark.parametrize(
    ("text", "is_guessed"),
    [
        (listed("{x},{y}"), True),
        (listed('"{x}";"{y}"') + "\n;\n", True),
        (listed("{x}.0\t{y}.0"), True),
        (listed("{x},{y}", " "), True),
        ("Live cells, 2024-01-05:\n" + listed("{x} {y}  # alive") + "\nThanks!", True),
        (listed("{x} {y}") + "\n-1 -1", True),
        ("6\n" + listed("{x} {y}") + "\n100", True),
        ("cells_2 = {" + listed("({x}, {y})", ", ") + "}", True),
        ("int[][] live = {" + listed("{{{x},{y}}}", ",\n") + "};", True),
        (listed("cells.add(new Point({x}, {y}));"), True),
        (json.dumps(CELLS, indent=2), True),
        (json.dumps([{"row": y, "col": x} for x, y in CELLS]), False),
        (listed("Cell(y={y}, x={x})"), False),
        ("Cells as (row, column):\n" + listed("({y}, {x})", " "), False),
        ("# y x\n" + listed("{y} {x}"), False),
        ("X;Y\n" + listed("{x};{y}"), False),
        ("row col\n6\n" + listed("{y} {x}"), False),
        (",x,y\n" + listed("{n},{x},{y}"), False),
        ("| x | y |\n|---|---|\n" + listed("| {x} | {y} |"), False),
        (listed("{x:.18e} {y:.18e}"), True),
        (listed("{x:.2f},{y:.2f}"), True),
        ("Glider, 1970\n" + listed("{x} {y}") + "\nGeneration 0", True),
        ("6\nrow col\n" + listed("{y} {x}"), False),
        ("Report,2024\nx,y,Remarks\n" + listed('{x},{y},"seen, twice"'), False),
        ("   x  y\n" + listed("{n}  {x}  {y}"), False),
        ("row,col,alive\n0,0,False\n" + listed("{y},{x},True"), False),
    ],
)
def test_coordinates(text, is_guessed):
    document = formats.read(text)
    assert (set(document.pattern), document.board) == (set(CELLS), None)
    assert ("x then y" in "".join(map(str, document.notices))) == is_guessed


@pytest.mark.parametrize("first", ["5 8\n6\n", "5 8 6\n"])
def test_a_size_and_a_count_make_a_board(first):
    world = life.loads(first + listed("{y} {x}"), pairs="row-col")
    assert np.array_equal(world.to_numpy(), BOARD)


def test_coordinates_keep_their_place_on_a_board_that_holds_them():
    done = command(
        "run",
        "-",
        "--pairs",
        "row-col",
        "--size",
        "8x5",
        "-g",
        0,
        "--style",
        "ascii",
        stdin=listed("{y} {x}"),
    )
    assert not done.stderr and np.array_equal(life.loads(done.stdout).to_numpy(), BOARD)
    far = life.loads(f"x y\n{-(10**40)} 7\n3 2")
    assert set(far) == {(-(10**40), 7), (3, 2)}


@pytest.mark.parametrize("text", ["0 1\n1 1\n0 0", "[[0,1], [1,1], [0,0]]"])
def test_bare_columns_of_0_and_1_are_a_grid(text):
    document = formats.read(text)
    assert (set(document.pattern), str(document.board)) == ({(1, 0), (0, 1), (1, 1)}, "P2,3")
    assert set(life.loads(text, pairs="x-y")) == {(0, 1), (1, 1), (0, 0)}


@pytest.mark.parametrize(
    "text",
    [
        "x,y\n0,1\n1,1\n0,0",
        "X Y\n0 1\n1 1\n0 0",
        "row;col\r\n1;0\r\n1;1\r\n0;0\r\n",
        '"x","y"\n0,1\n1,1\n0,0',
        "# x y\n0 1\n1 1\n0 0",
        "x,y,alive\n0,1,1\n1,1,1\n1,0,0\n0,0,1",
        "x,y,name\n0,1,a\n1,1,b\n0,0,c",
        "[(0,1), (1,1), (0,0)]",
        "cells = {(0, 1), (1, 1), (0, 0)}",
    ],
)
def test_named_columns_and_tuples_of_0_and_1_are_positions(text):
    document = formats.read(text)
    assert (set(document.pattern), document.board) == ({(0, 1), (1, 1), (0, 0)}, None)


@pytest.mark.parametrize("title", ["Grid (rows, columns)", "x across, y down", "rows cols\n2 3"])
def test_a_title_that_speaks_of_axes_leaves_a_wider_grid_a_grid(title):
    assert life.loads(f"{title}\n0,1,0\n1,1,0").to_numpy().tolist() == [[0, 1, 0], [1, 1, 0]]


def test_a_named_column_with_no_values_is_refused():
    with pytest.raises(LifeError, match="line 2: two whole coordinates"):
        life.loads("x,y\n0,\n1,\n1,")


def test_a_first_line_that_may_be_a_size():
    assert "line 1 as a cell" in formats.read("8 5\n" + listed("{x} {y}")).notices[-1]


MANY = [tuple(pair) for pair in np.random.default_rng(5).integers(-900, 400, (12_000, 2)).tolist()]


def long_list(item, between="\n", cells=MANY):
    return between.join(
        item.format(x=x, y=y, n=n, odd=n % 2 == 1) for n, (x, y) in enumerate(cells)
    )


LONG_LISTS = {
    "bare": long_list("{x} {y}"),
    "count": f"{len(MANY)}\n" + long_list("{x}\t{y}"),
    "heading": "row;col\n" + long_list('"{y}";"{x}"'),
    "padded": long_list("{x:6} {y:6}"),
    "floats": long_list("{x}.0,{y}.00,"),
    "savetxt": long_list("{x:.18e} {y:.18e}"),
    "index": "y  x\n" + long_list("{n}  {y}  {x}"),
    "markdown": "| x | y |\n|---|---|\n" + long_list("| {x} | {y} |"),
    "tuples": "cells = [" + long_list("({x}, {y})", ", ") + "]",
    "json": json.dumps(MANY, indent=1),
    "objects": json.dumps([{"row": y, "col": x} for x, y in MANY]),
    "calls": long_list("cells.add(new Point({x}, {y}));"),
}


@pytest.mark.parametrize("text", LONG_LISTS.values(), ids=LONG_LISTS)
def test_a_long_list_is_read_in_bulk(text):
    assert len(bulk.extract(text).numbers) > 0.8 * len(MANY)
    document = formats.read(text)
    assert (set(document.pattern), document.comments) == (set(MANY), ())


def test_states_in_a_long_table():
    text = ",alive,y,x\n" + long_list("{n},{odd},{y},{x}")
    assert len(bulk.extract(text).numbers) > 0.8 * len(MANY)
    assert set(formats.read(text).pattern) == set(MANY[1::2])


@pytest.mark.parametrize("item", ["{x} {y}", "{x:.3e},{y:.3e}", "({x}, {y}),"])
@pytest.mark.slow
def test_irregular_lines_in_a_long_list(item):
    def with_line(line):
        return "\n".join(
            [long_list(item, cells=MANY[:3000]), line, long_list(item, cells=MANY[3000:])]
        )

    commented = "# " + long_list(item, " ", [(5000, y) for y in range(20)])
    document = formats.read(with_line(commented))
    assert (set(document.pattern), document.comments) == (set(MANY), (commented[2:],))
    if "e" not in item:
        far = item.format(x=10**30, y=7)
        assert set(formats.read(with_line(far)).pattern) == {*MANY, (10**30, 7)}
    with pytest.raises(LifeError, match="line 3001: two whole coordinates"):
        formats.read(with_line(item.format(x=2.5, y=1)))


def test_a_long_list_whose_middle_has_another_layout_is_refused():
    parts = long_list("{x} {y}", cells=MANY[:100]), long_list("{x} {y} {n}"), "3 4"
    with pytest.raises(LifeError, match="line 101: two whole coordinates"):
        life.loads("\n".join(parts), pairs="x-y")
