"""Coordinates, pictures, arrays, zips and the rarer spellings of RLE, macrocell and rules."""

import gzip
import io
import json
import subprocess
import zipfile
from pathlib import Path

import golly
import numpy as np
import oracle
import pytest
from commands import life as command
from PIL import Image

import conwaylab as life
from conwaylab import LifeError, Pattern, World, formats
from conwaylab.core import limits
from conwaylab.formats import Hints

INPUTS = Path(__file__).parent / "cases" / "more-inputs"
EXPECTED = json.loads((INPUTS / "expected.json").read_text("utf-8"))
CAUSES = {
    "bad_pairs_count.txt": "line 1: 9 cells are promised, but there are 6",
    "bad_two_patterns.zip": "2 patterns.*'a.rle', 'b.rle'",
}
NOTICES = {
    "pairs_bare.txt": "x then y",
    "matrix_then_steps.txt": "ignored the number 4",
    "image_black_on_white.png": "lighter tone dead",
    "image_white_on_black.pgm": "darker tone dead",
}
LIFEWIKI = Path(__file__).parents[2] / "shared" / "outside" / "lifewiki.zip"
CELLS = [(2, 1), (3, 2), (6, 2), (1, 3), (2, 3), (3, 3)]
BOARD = Pattern(CELLS).to_numpy((0, 0, 8, 5))
RLE = b"x = 7, y = 4\n$2bo$3bo2bo$b3o!"


@pytest.mark.parametrize("name", EXPECTED)
def test_shared_cases(name):
    if "refused" in EXPECTED[name]:
        with pytest.raises(LifeError, match=CAUSES[name]):
            formats.read_file(INPUTS / name)
        return
    document = formats.read_file(INPUTS / name, hints=Hints(marks=False))
    assert oracle.normalised(set(document.pattern)) == set(map(tuple, EXPECTED[name]["cells"]))
    assert str(document.rule) == EXPECTED[name]["rule"]
    assert NOTICES.get(name, "") in "".join(map(str, document.notices))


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


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("2 1\n3 2\n6\n1 3", "line 3: two whole coordinates"),
        ("2 1\n3\n6 2\n1 3", "line 2: 3 cells are promised"),
        ("2 1\n3 2\n6 2 9", "line 3: two whole coordinates"),
        ("2 1\n3 2\n6 2.5", "line 3: two whole coordinates"),
        ("2 1\nthree two\n6 2", "line 2: two whole coordinates"),
        ("2 1\n3 2\n6", "line 3: two whole coordinates"),
        ("(2, 1)\n(3, 2, 7)\n(6, 2)\n(1, 3)\n(4, 3)", "line 2: two whole coordinates"),
        ("[(2, 1), (3, 2), (6, 2), (1,", "line 1: two whole coordinates"),
        ("[(2, 1), (3, 2),\n(6, 2)", "line 2: a bracket is never closed"),
        ("a = [(2, 1), (3, 2)]\nb = [(6, 2)]", "line 2: a second list"),
        ("row,col\nNaN,2\n3,2\n6,2", "line 2: two whole coordinates"),
        ("row,col\n,2\n3,2\n6,2", "line 2: two whole coordinates"),
        ("about 1,2\n3,2\n6,2", "line 1: two whole coordinates"),
        ("3,2\n#DIV/0!,2\n6,2", "line 2: two whole coordinates"),
        ("3 2\n6 2\n4 nan", "line 3: two whole coordinates"),
        ("O 2\n3 2\n6 2", "line 1: two whole coordinates"),
        ("3 2\n6 2\n2.5e+00 1", "line 3: two whole coordinates"),
        ("x,y\n3,2\n6,2,1", "line 3: there are more columns"),
        ("x,y,alive\n3,2,1\n6,2,", "line 3: a state is needed"),
        ("x,y\n0", "no coordinates found"),
        ("2, 1)\n(3, 2)\n(6, 2)", "line 1: two whole coordinates"),
        ("x,y,generation\n2,1,0\n3,2,1", "'generation' is neither"),
        ("x,y,state\n2,1,1\n3,2,2", "state 2 is not allowed"),
        ("4 4\n2\n2 1\n6 2", "line 1: .* does not fit"),
        ("0 1\n1 1\n0", "row 3 has 1 cells"),
        ("0100\n0010\n11", "row 3 has 2 cells"),
        ("0100\n0010\n0120", "line 3: '0120' is not a row"),
        ("0 1 0\n0 0 1\n1", "row 3 has 1 cells"),
        ("int[][] b = {{0,1,0}, {1}, {1,1,1}};", "row 2 has 1 cells"),
        ("int b[2][2] = {{0,1,0}, {1}};", "declared with only 2 rows of 2"),
        ("x = 3, y = 2\n3o$2o\nthanks!", "line 3: 'h' cannot stand"),
        ("x = 3, y = 2, rule = /2/3\n3o$bxo!", "line 2: .* not allowed in the 3-state rule"),
    ],
)
def test_refusals(text, cause):
    with pytest.raises(LifeError, match=cause):
        formats.read(text)


@pytest.mark.parametrize(
    "text",
    [
        "char b[5][8] = {{}, {0,0,1}, {0,0,0,1,0,0,1,}, {0,1,1,1}};",
        "#define H 5\nconst int W = 8;\nint b[H][W] = {{0}, {0,0,1}, {0,0,0,1,0,0,1}, {0,1,1,1}};",
        "5 8\n" + "\n".join("".join(map(str, row)) for row in BOARD) + "\n10\n",
        World(BOARD).text(".#") + "\n\n1000",
    ],
)
def test_grids_with_less_or_more(text):
    assert np.array_equal(golly.load_quietly(io.StringIO(text)).to_numpy(), BOARD)


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("x = 7, y = 4\n$2ba$3bc2bo$b2wX!", "B3/S23"),
        ("$2bx$3by2bo$b2oz!", "B3/S23"),
        (
            "x = 5, y = 3 is where it goes.\nx = 7, y = 4, rule = B36/S23\n$2bo$3bo2bo$b3o!",
            "B36/S23",
        ),
        ("x = 7, y = 4, rule = B2-a/S12Super\nB$2.pA$3.M2.W$H3A!", "B2-a/S12"),
        ("x = 7, y = 4, rule = highlifehistory\nB$2.C$3.E2.A$D3A!", "B36/S23"),
        ("#MCell 4.20\n#RULE 23/36\n#L $2.A$3.X2.H$.3B", "B36/S23"),
    ],
)
def test_other_letters_and_markings(text, rule):
    document = formats.read(text, hints=Hints(marks=False))
    assert (set(document.pattern), document.rule.name) == (set(CELLS), rule)


def saved(image, format="PNG", **options):
    image.save(file := io.BytesIO(), format, **options)
    return file.getvalue()


def picture(dead, live, dtype=np.uint8, side=1):
    return Image.fromarray(np.array([dead, live], dtype)[BOARD.repeat(side, 0).repeat(side, 1)])


@pytest.mark.parametrize(
    ("data", "side"),
    [
        *((saved(picture(0, 1), format), None) for format in ("BMP", "GIF", "TIFF", "PPM")),
        (saved(picture(True, False, bool), "PPM"), None),
        (saved(picture(300, 60000, np.uint16)), None),
        (saved(picture((0, 0, 0, 0), (0, 0, 0, 255))), None),
        (saved(picture((255, 255, 255, 0), (255, 255, 255, 255))), None),
        (saved(picture((250, 240, 200), (0, 160, 0), side=10), "JPEG", quality=60), 10),
        (saved(picture(255, 0, side=6).crop((0, 0, 49, 31)), "WEBP", lossless=True), 6),
        (
            b"P2\n8 5\n255\n" + b" ".join(b"%d" % (255 - 200 * n) for n in BOARD.ravel().tolist()),
            None,
        ),
    ],
    ids=lambda value: "picture" if isinstance(value, bytes) else None,
)
def test_pictures(data, side):
    document = formats.read(data, None, Hints(cell_size=side))
    assert (set(document.pattern), str(document.board)) == (set(CELLS), "P8,5")
    assert "commoner" in str(document.notices[0])


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", compression) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return file.getvalue()


READABLE = {
    "floats": npy(np.asfortranarray(BOARD.astype(">f4"))),
    "one channel": gzip.compress(npy(BOARD[..., None] > 0)),
    "npz": zipped({"arr_0.npy": npy(BOARD)}),
    "in a folder": zipped(
        {"a/": "", "a/p.RLE.gz": gzip.compress(RLE), "a/p.png": "", "a/.p.rle": ""}
    ),
    "beside a readme": zipped({"README.txt": "Hello there", "p.txt": listed("{x} {y}")}),
    "no suffix": zipped({"p": RLE, "p.lua": "print(1)"}, zipfile.ZIP_LZMA),
}
UNREADABLE = {
    "holds Python objects": npy(np.array([[{}]], object)),
    "is 2x5x8": npy(np.stack([BOARD, BOARD])),
    "state 0.5": npy(BOARD / 2),
    "give a rule=": npy(2 * BOARD),
    "npy file is damaged": npy(BOARD)[:-3],
    "picture is damaged": saved(picture(0, 255))[:50],
    "zip is damaged": zipped({"p.rle": RLE})[:-30],
    "zip inside a zip": zipped({"a.zip": zipped({"p.rle": RLE})}),
    "no pattern found in the zip, which has 'a.lua'": zipped({"a.lua": "", "b.txt": "Hello"}),
    "'p.rle' in the zip: line 1": zipped({"p.rle": "x = 1, y = 1, rule = B9/S\no!"}),
    "workbook": zipped({"[Content_Types].xml": ""}),
}


@pytest.mark.parametrize("name", READABLE)
def test_arrays_and_zips(name):
    assert set(formats.read(READABLE[name]).pattern) == set(CELLS)


@pytest.mark.parametrize("cause", UNREADABLE)
def test_binary_refusals(cause):
    with pytest.raises(LifeError, match=cause):
        formats.read(UNREADABLE[cause])


def test_hints_that_do_not_suit():
    assert set(life.loads(npy(np.argwhere(BOARD)), pairs="row-col")) == set(CELLS)
    with pytest.raises(LifeError, match="8x5 pixels is not cells of 3"):
        life.loads(saved(picture(0, 255)), cell_size=3)
    with pytest.raises(LifeError, match="a format of its own"):
        life.loads(RLE, pairs="row-col")


def test_limits_on_unpacked_size(monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1000)
    monkeypatch.setattr(limits, "IMAGE_PIXELS", 39)
    for data in (zipped({"p.rle": RLE * 99}), zipped({"p.rle.gz": gzip.compress(RLE * 99)})):
        with pytest.raises(LifeError, match="limit of 1000 bytes"):
            formats.read(data)
    with pytest.raises(LifeError, match="limit of 39 pixels"):
        formats.read(saved(picture(0, 255)))


def test_a_member_of_a_zip(tmp_path):
    (tmp_path / "a.zip").write_bytes(zipped({"deep/p.rle": RLE, "q.rle": "3o!"}))
    for source in (tmp_path / "a.zip/deep/p.rle", f"{tmp_path}/a.zip/deep/p.rle"):
        assert set(life.load(source)) == set(CELLS)
    with pytest.raises(LifeError, match=r"no such file: did you mean 'deep/p\.rle'"):
        life.load(tmp_path / "a.zip/p.rle")


@pytest.mark.skipif(not LIFEWIKI.exists(), reason="LifeWiki's collection is not at hand")
def test_lifewikis_syntheses_with_other_letters():
    with zipfile.ZipFile(LIFEWIKI) as archive:
        for name in ("clips", "chacha", "eaterbridgeeater", "vasesiamesehat", "shuriken"):
            data = archive.read(f"{name}_synth.rle")
            head, _, cells = data.partition(b"3\r\n" if b"\r" in data else b"23\n")
            plain = head + _ + cells.translate(bytes.maketrans(b"xyz", b"ooo"))
            assert formats.read(data).pattern == formats.read(plain).pattern


@pytest.mark.parametrize(
    ("rule", "cells", "stride"),
    [
        ("B3/S23", "bo$3bo$2o2b3o!", 64),
        ("B3/S23", "3o!", 1),  # whose last frame is its first
        ("B3/S23", "2o!", 1),
        ("/2/3", "2A$B!", 2),
    ],
)
def test_gollys_timeline(rule, cells, stride, bgolly, tmp_path):
    (start := tmp_path / "start.rle").write_text(f"x = 7, y = 3, rule = {rule}\n{cells}")
    world, path = life.load(start), tmp_path / "timeline.mc"
    flags = ["-a", golly.algorithm_for(world), "-t", "-i", str(stride), "-m", str(4 * stride)]
    subprocess.run([bgolly, *flags, "-o", path, start], check=True, capture_output=True)
    document = formats.read(text := path.read_text())
    assert (document.generation, document.comments, document.doubts) == (4 * stride, (), ())
    assert document.pattern == golly.golly_step(world, 4 * stride, tmp_path)
    with pytest.raises(LifeError, match="4 of its 5 frames"):
        formats.read(text[: text.rindex("#FRAME")])
    with pytest.raises(LifeError, match="node 999, which is never defined"):
        formats.read(text[: text.rindex("#FRAME")] + "#FRAME 4 999")


@pytest.mark.parametrize(
    ("generation", "ending", "cells"),
    [(10, "", {(0, 0)}), (14, "", {(0, 0), (1, 0)}), (15, "$$$$$$$..*$\n4 0 5 0 0", {(2, 0)})],
)
def test_a_timeline_that_was_wound_back_or_run_on(generation, ending, cells):
    frames = "$$$$$$$*$\n4 0 1 0 0\n#FRAME 0 2\n$$$$$$$**$\n4 0 3 0 0\n#FRAME 1 4\n"
    text = f"[M2]\n#G {generation}\n#FRAMES 2 10 2^2\n{frames}{ending}"
    assert set(formats.read(text).pattern) == cells


@pytest.mark.parametrize(
    ("spelling", "canonical"),
    [
        ("B2-a2-c/S1", "B2-ac/S1"),
        ("B2a2/S1", "B2a/S1"),
        ("B22-a/S1", "B2-a/S1"),
        ("B2a2-c/S1", "B2a/S1"),
        ("B2-c2a/S1", "B2-c/S1"),
        ("B2-a2/S1", "B2-a/S1"),
        ("B22a/S1", "B2/S1"),
        ("B2ac2-a/S1", "B2c/S1"),
        ("B3/S2a32c", "B3/S2ac3"),
        ("1/2a2/4", "1/2a/4"),
        ("23B3", "B23/S"),
        ("3S23", "B/S23"),
        ("B3/S23:T30,", "B3/S23:T30,30"),
        ("B3/S23:T,20", "B3/S23:T0,20"),
        ("B3/S23:T", "B3/S23"),
    ],
)
def test_odd_spellings_are_as_in_golly(spelling, canonical, bgolly, tmp_path):
    cells = life.dumps(Pattern(oracle.soup(1, 14, 9))).replace("B3/S23", spelling)
    (start := tmp_path / "start.rle").write_text(cells)
    world = life.load(start)
    assert ":".join(filter(None, (world.rule, world.board))) == canonical
    assert world.step(4).pattern == golly.run_bgolly(start, 4, tmp_path, golly.algorithm_for(world))
