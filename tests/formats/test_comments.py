"""Comments survive a round trip, as they were written."""

import pickle
import re
import zipfile

import pytest

import conwaylab as life
from conwaylab import LifeWarning, formats
from conwaylab.core.bitmap import Rect
from conwaylab.player.player import Player
from tests.support import golly, lifewiki
from tests.support.formats import SHIP

WIDE = "你好，世界！（ａ）\u3000❤️\tend"
ABOVE = f"#N Ship\n#O Ann Other\n#C {WIDE}\n#C\n#c small\n#D old\n# bare\n#CTight\n"
CELLS = "x = 5, y = 4, rule = B3/S23\nbo2bo$o$o3bo$4o!\n"
NOTES = "A note！\n\n   1  2  .*.\n> quoted `text`\n#C [[ ZOOM 4 ]]\n[[ AUTOSTART ]]\n"
RLE = ABOVE + CELLS + NOTES
TEXTS = [
    *("Ship", "Ann Other", WIDE, "", "small", "old", "bare", "Tight"),
    *("A note！", "", "   1  2  .*.", "> quoted `text`", "[[ ZOOM 4 ]]", "[[ AUTOSTART ]]"),
]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_rle_comes_back_as_it_was(line_end):
    world = life.loads(RLE.replace("\n", line_end).encode())
    assert (set(world), world.comments) == (SHIP, TEXTS)
    for same in (world, world.copy(), pickle.loads(pickle.dumps(world))):
        assert life.dumps(same) == RLE


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("a.mc", "#N Ship\n#O Ann Other\n#C 你好，"),
        ("a.lif", "#D Name: Ship\n#D Author: Ann Other\n#D 你好，"),
        ("a.cells", "!Name: Ship\n!Author: Ann Other\n! 你好，"),
        ("a.svg", ""),
        ("a.png", ""),
    ],
)
def test_other_formats_keep_the_name_the_author_and_the_notes(name, start, tmp_path):
    life.loads(RLE).save(tmp_path / name)
    assert start.encode() in (tmp_path / name).read_bytes()
    world = life.load(tmp_path / name)
    assert (set(world), world.comments) == (SHIP, TEXTS)
    assert life.dumps(world).startswith("#N Ship\n#O Ann Other\n#C 你好，世界！")


def test_plaintext_comes_back_as_it_was():
    text = "!Name: Ship\n!Tight，\n! Name: not one\n!\n.O..O\nO....\nO...O\nOOOO.\n"
    assert life.dumps(life.loads(text), "cells") == text
    in_life_105 = life.loads(life.dumps(life.loads(text), "life105"))
    assert life.dumps(in_life_105) == f"#N Ship\n#C Tight，\n#C Name: not one\n#C\n{CELLS}"


@pytest.mark.parametrize("format", ["rle", "mc", "life105", "cells"])
def test_odd_characters_at_the_ends_of_a_comment(format):
    comments = ["Author： not one", "\u200bInvisible \u200b", "\u3000Indented ❤️"]
    world = life.World(life.Pattern(SHIP), comments=comments)
    assert life.loads(life.dumps(world, format)).comments == comments


def test_a_note_on_the_line_of_the_cells_is_kept():
    assert life.dumps(life.loads(f"{CELLS.rstrip()} [[ GPS ５ ]]")) == f"{CELLS}[[ GPS ５ ]]\n"


def test_a_new_comment_keeps_the_order():
    world = life.loads(f"#N Ship\n{CELLS}A note")
    world.comments.append("#R B2/S")
    assert life.dumps(world) == f"#N Ship\n#C A note\n#C #R B2/S\n{CELLS}"


def test_further_patterns_are_kept_as_comments():
    document = formats.read(f"{CELLS}#N Next\nx = 2, y = 1\n2o!")
    assert (set(document.pattern), len(document.doubts)) == (SHIP, 1)
    again = formats.read(formats.write(document, "rle")[0])
    assert (again.comments, again.doubts) == (("Next", "x = 2, y = 1", "2o!"), ())


def test_a_comment_never_becomes_a_directive_or_a_terminal_code():
    world = life.loads(f"#Glider\n#random \x07\x9b\n{CELLS}")
    assert life.dumps(world) == f"#C Glider\n#C random ??\n{CELLS}"


def test_an_outdated_rule_in_a_comment_does_not_come_back():
    world = life.loads("!Rule: B36/S23\n.O\nOO\n")
    with pytest.warns(LifeWarning, match="cannot hold the rule"):
        assert life.dumps(world, "cells") == "!Rule: B36/S23\n.O\nOO\n"
    changed = life.World(world.pattern, "B3/S23", comments=world.comments)
    for format in ("cells", "rle", "mc", "life105"):
        assert life.loads(life.dumps(changed, format)).rule == "B3/S23"


@pytest.mark.parametrize("name", ["a.rle", "a.mc", "a.lif"])
def test_golly_reads_the_cells_among_the_comments(name, bgolly, tmp_path):
    world = life.loads(RLE.replace("B3/S23", "B36/S23"))
    world.save(tmp_path / name)
    assert golly.run_bgolly(tmp_path / name, 5, tmp_path, "HashLife") == world.step(5).pattern


def test_copying_the_whole_pattern_copies_its_comments():
    player = Player(life.loads(RLE))
    assert player.copy() == RLE
    player.select_all()
    assert player.copy() == RLE
    player.select(Rect(0, 0, 3, 4))
    assert player.copy() == "x = 3, y = 4, rule = B3/S23\nbo$o$o$3o!\n"


def comment_lines(rle):
    """Return the lines of an RLE file that are not its size, its position or its cells."""
    above, below = re.split(r"(?m)^ *x *=[^!]*!", rle.replace("\r", ""), maxsplit=1)
    lines = (line.strip() for line in f"{above}\n{below}".split("\n"))
    return [line for line in lines if line and not line.startswith("#CXRLE")]


@pytest.mark.slow
@pytest.mark.skipif(not lifewiki.ZIP.exists(), reason="LifeWiki's collection is not at hand")
def test_all_of_lifewiki():
    with zipfile.ZipFile(lifewiki.ZIP) as archive:
        files = {name: archive.read(name) for name in archive.namelist() if name.endswith(".rle")}
    assert len(files) > 1800
    for name, data in files.items():
        document = formats.read(data)
        written = formats.write(document, "rle")[0].decode()
        assert comment_lines(written) == comment_lines(data.decode()), name
        titles = [line for line in comment_lines(written) if line.startswith(("#N", "#O"))]
        is_small = document.pattern and max(document.pattern.bounds[2:]) < 300
        for format in ("mc", "life105", "cells") if is_small else ("mc",):
            again = formats.read(formats.write(document, format)[0])
            assert again.comments == document.comments, (name, format)
            rle = formats.write(again, "rle")[0].decode()
            assert set(titles) <= set(comment_lines(rle)), (name, format)
