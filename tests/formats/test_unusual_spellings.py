"""The shared sample files, and the rarer spellings of RLE, macrocell and rules."""

import io
import json
import subprocess
import zipfile

import numpy as np
import pytest

import conwaylab as life
from conwaylab import LifeError, Pattern, World, formats
from conwaylab.formats import Hints
from tests.support import golly, oracle
from tests.support.environment import CASES, ROOT

INPUTS = CASES / "more-inputs"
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
LIFEWIKI = ROOT.parent / "shared" / "outside" / "lifewiki.zip"
CELLS = [(2, 1), (3, 2), (6, 2), (1, 3), (2, 3), (3, 3)]
BOARD = Pattern(CELLS).to_numpy((0, 0, 8, 5))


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
def test_grids_with_omitted_zeros_or_a_trailing_number(text):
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
        ("B3/S23", "3o!", 1),  # Its last frame is the same as its first.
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
def test_a_timeline_that_was_rewound_or_run_past_its_last_frame(generation, ending, cells):
    frames = "$$$$$$$*$\n4 0 1 0 0\n#FRAME 0 2\n$$$$$$$**$\n4 0 3 0 0\n#FRAME 1 4\n"
    text = f"[M2]\n#G {generation}\n#FRAMES 2 10 2^2\n{frames}{ending}"
    assert set(formats.read(text).pattern) == cells


@pytest.mark.slow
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
