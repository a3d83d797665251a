"""LifeViewer's commands are read from a pattern's comments."""

from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

import conwaylab as life
from conwaylab import formats
from conwaylab.formats.prose.viewer_script import (
    ViewerScript,
    read_script,
    script_centre,
    without_script,
)
from tests.support.formats import SHIP

QUARTER = Fraction(1, 4)
SIZE, RUNS = "x = 5, y = 4, rule = B3/S23", "bo2bo$o$o3bo$4o!"
CELLS = f"{SIZE}\n{RUNS}\n"


@pytest.mark.parametrize(
    ("commands", "fields"),
    [
        ("AUTOSTART X -3 Y 2.5 ZOOM 8", {"autostart": True, "x": -3, "y": 2.5, "zoom": 8}),
        ("GPS 10 STOP 20 LOOP 30.9", {"gps": 10, "stop": 20, "loop": 30}),
        ("TRACK -1/4 .25", {"track": (-QUARTER, QUARTER)}),
        ("TRACKLOOP 4 0 -1/4", {"track": (0, -QUARTER)}),
        ("Z -4", {"zoom": QUARTER}),
        ("ZOOM 4 ZOOM 1/4 ZOOM 0 ZOOM 65 ZOOM -33 ZOOM -0.5 ZOOM", {"zoom": QUARTER}),
        ("X 5 XOFFSET -20 YOFFSET 1 Y 0", {"x": 25, "y": -1}),
        ("GPS 5 STEP 1", {"gps": 5, "step": 1}),
        ("GPS 5 STEP 4", {"step": 4}),
        ("GPS 100", {"gps": 60}),
        ("GPS 250", {"step": 4}),
        ("STEP 5000", {"step": 96}),
        ("X 1 Y 1 ZOOM 2 TRACK 1 0 AUTOFIT", {"autofit": True}),
        ("AUTOSTART AUTOFIT STOP 5 LOOP 9 AUTOSTART OFF AUTOFIT OFF STOP OFF LOOP OFF", {}),
        ("autostart zoom 4 Stop 3", {}),
        ("GPS 0 STEP -1 STOP 0 LOOP -5 TRACK 9 0 TRACK 1 X 1/0 Y 1e400 X nan X ٣", {}),
        (f"X {'9' * 5000} STOP {'9' * 15} Y 1/.{'0' * 15}1", {}),
        ("ZOOM AUTOSTART", {"autostart": True}),
        ('LABEL 3 4 8 "X 5 ]] STOP 2" Y 1 "AUTOFIT"', {"y": 1}),
        ('Y 1 "never closed X 2', {"y": 1}),
        ("RECIPE X 10 20 PASTE Y 3 4 RLE T 2o! LABELT 0 9 1 PASTEMODE X Z 2", {"zoom": 2}),
        ("X 1 T 0 Y 2 T 50 X 7 ZOOM 2 GPS 3 AUTOFIT LOOP 90", {"x": 1, "y": 2, "loop": 90}),
        ("X 1 PAUSE 0.5 X 7 STEP 9 AUTOSTART", {"x": 1, "autostart": True}),
        ("STOP 4 POI X 7 STOP 9 LOOP 3", {"stop": 4}),
    ],
    ids=lambda value: value[:40] if isinstance(value, str) else "",
)
def test_commands(commands, fields):
    assert read_script([f"[[ {commands} ]]"]) == ViewerScript(**fields)


def test_only_text_between_separate_brackets_is_a_script():
    comments = ["X 1 [[Y 2]] a[[ STOP 3 ]]", 'He said "try [[ ZOOM', "4 ]] GPS 5 [[\tLOOP 6"]
    assert read_script(comments) == ViewerScript(zoom=4, loop=6)


def test_comments_are_shown_without_their_script():
    comments = ["A [[Glider]]", "", "See [[ X 1 ]] it [[", "", 'Y 2 "a ]] b"', "]] go", "[[ Z 2"]
    assert without_script(comments) == ["A [[Glider]]", "", "See it", "go", "[[ Z 2"]
    (name,) = without_script(life.loads(f"#N Ship [[ Z 2 ]]\n#C [[ X 1 ]]\n{CELLS}").comments)
    assert (name, name.prefix) == ("Ship", "#N ")


WORDS = '[[ ]] " "a b" X Y Z GPS STEP STOP LOOP TRACK T POI OFF 0 1 -1 1/0 -1/3 99999999 .'


@given(st.lists(st.lists(st.sampled_from(WORDS.split())).map(" ".join)))
def test_any_words_give_values_in_range(comments):
    script = read_script(["[[", *comments])
    assert script.zoom is None or Fraction(1, 32) <= script.zoom <= 64
    assert script.gps in (None, *range(1, 61))
    assert script.step in (None, *range(1, 97))
    assert all(limit is None or limit > 0 for limit in (script.stop, script.loop))


@pytest.mark.parametrize("piece", ["[[ ", '[[ "a ', '"', "[[ X 1 ]] "])
def test_a_long_comment_is_read_in_one_pass(piece):
    comments = ["[[ Y 2 ]] [[ " + piece * 20_000]
    assert read_script(comments).y == 2
    assert len(without_script(comments)) <= 1


@pytest.mark.parametrize(
    ("text", "centre"),
    [
        (f"#C [[ ZOOM 4 ]]\n{CELLS}", None),
        (f"#C [[ X 10 Y -1/2 ]]\n{CELLS}", (12, 1.5)),
        (f"#C [[ Y 3 ]]\n{CELLS}", (2.5, 5)),
        (f"#CXRLE Pos=-30,7\n#C [[ X 0 Y 0 ]]\n{CELLS}", (2, 2)),
        (f"#CXRLE Pos=-30,7 Gen=60\n#C [[ X 0 Y 0 ]]\n{CELLS}", (-28, 9)),
        (f"#C [[ X 1 ]]\n{SIZE}:T21,11\n{RUNS}", (11, 5.5)),
        ("#C [[ X 1 Y 2 ]]\nx = 0, y = 0\n!", (1, 2)),
    ],
)
def test_the_middle_of_the_view(text, centre):
    document = formats.read(text.encode())
    assert script_centre(read_script(document.comments), document) == centre


SCRIPT = '[[ AUTOSTART X -3 Y 2\nLABEL 1 2 8 "Look!"\nTRACK -1/2 0 ]]'
MARKED = "#C " + SCRIPT.replace("\n", "\n#C ")
POSTS = {
    "marked": f"{MARKED}\n{CELLS}",
    "bare": f"{SCRIPT}\n{CELLS}",
    "marked after": f"{CELLS}{MARKED}\n",
    "bare after": f"{CELLS}{SCRIPT}\n",
    "on the last line": f"{SIZE}\n{RUNS} {SCRIPT}",
    "touching the end": f"{SIZE}\n{RUNS}{SCRIPT}",
    "marked below the size": f"{SIZE}\n{MARKED}\n{RUNS}",
    "no size": f"{SCRIPT}\n{RUNS}",
    "no size, after": f"{RUNS}\n{SCRIPT}",
    "forum tags": f"Try this:\n[code]{CELLS}{SCRIPT}[/code]",
    "quoted": "> " + f"{CELLS}{MARKED}".replace("\n", "\n> "),
    "one word to a line": "\n".join(SCRIPT.split()) + f"\n{CELLS}",
    "pasted cells": f"{CELLS}[[ RLE g bo$2bo$3o! PASTE g 9 9 ]]\n{SCRIPT}",
    "pasted cells above": f"[[ PASTE bo$2bo$3o! 9 9 ]]\n{SCRIPT}\n{CELLS}",
    "a polygon": f"[[ POLYLINE\n0 0 5 5\n9 9 16\n]]\n{SCRIPT}\n{CELLS}",
}


@pytest.mark.parametrize("post", POSTS.values(), ids=POSTS)
def test_a_forum_post_keeps_its_script(post, tmp_path):
    expected = ViewerScript(autostart=True, x=-3, y=2, track=(Fraction(-1, 2), 0))
    world = life.loads(post)
    assert (set(world), read_script(world.comments)) == (SHIP, expected)
    for name in ("saved.rle", "saved.mc", "saved.cells"):
        world.save(tmp_path / name)
        assert read_script(life.load(tmp_path / name).comments) == expected


@pytest.mark.parametrize("above", ["[[ Z 2\nbo$2bo$3o!", "[[ 0 1\n1 0 1\n]]", "[[ Z\n#BOARD 3\n]]"])
def test_brackets_do_not_hide_other_cells_or_directives(above):
    with pytest.raises(life.LifeError, match="line 2"):
        life.loads(f"{above}\n{CELLS}")
