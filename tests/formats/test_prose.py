"""Every line of a text is cells, a setting or a comment, or else the text is refused."""

import json

import pytest

from conwaylab import LifeError, formats
from conwaylab.rules.registry import parse_rule
from tests.support.commands import life as command
from tests.support.formats import SHIP, drawn

RUNS = "bo2bo$o$o3bo$4o!"
ROWS = ".O..O\nO\nO...O\nOOOO"
PAIRS = "\n".join(f"{x} {y}" for x, y in sorted(SHIP))
ARRAY = json.dumps([[int((x, y) in SHIP) for x in range(5)] for y in range(4)])
# None of these gives a rule.
TEXTS = {
    "headerless": RUNS,
    "rle": f"x = 5, y = 4\n{RUNS}",
    "plaintext": f"!\n{ROWS}",
    "bare rows": ROWS,
    "grid": drawn(),
    "csv": drawn(gap=","),
    "array": f"board = {ARRAY}",
    "pairs": f"x y\n{PAIRS}",
    "tuples": str(sorted(SHIP)),
    "life105": "#Life 1.05\n#P 0 0\n" + ROWS.replace("O", "*"),
    "life106": f"#Life 1.06\n{PAIRS}",
    "dblife": "!\n@!\n.O2.O\nO\nO3.O\n4O",
    "macrocell": "[M2]\n$$$$$$$.*..*$\n*$*...*$****$\n4 0 1 0 2",
    "mcell": "#MCell 4.00\n#L .A2.A$A$A3.A$4A",
}
each_text = pytest.mark.parametrize("text", TEXTS.values(), ids=TEXTS)


@each_text
def test_sentences_around_a_pattern_are_kept(text):
    document = formats.read(f"Dear all,\n\nhere is my ship\n{text}\nBest wishes\n")
    assert (set(document.pattern), str(document.rule)) == (SHIP, "B3/S23")
    assert [*filter(None, document.comments)] == ["Dear all,", "here is my ship", "Best wishes"]


@each_text
@pytest.mark.parametrize(
    "line",
    [
        "B36/S23",
        "b36s23",
        "B36 S23",
        "rule = 23 / 36",
        "23/36",
        "HighLife",
        "rule = B36/S23",
        "Rule: HighLife (B36/S23)",
        "RULE 23/36",
        "# rule: 23/36",
        "#r 23/36",
        "#C Rule: B36/S23",
        "!Rule: B36/S23",
        "My ship also works in B36/S23, see:",
    ],
)
def test_a_rule_above_the_cells_is_used(text, line):
    document = formats.read(f"{line}\n{text}")
    assert (set(document.pattern), str(document.rule)) == (SHIP, "B36/S23")
    assert document.has_own_rule
    assert ("took the rule B36/S23 from line 1" in document.notices) == line.startswith("My")


@each_text
def test_a_rule_below_the_cells_is_used(text):
    document = formats.read(f"{text}\nRule: HighLife")
    assert (set(document.pattern), str(document.rule)) == (SHIP, "B36/S23")


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        (f"The rule is 23/36, so look: {RUNS}", "B36/S23"),
        (f"Rules: 23/36 (HighLife)\n{RUNS}", "B36/S23"),
        (f"B36/S23 {RUNS}", "B36/S23"),
        (f"{RUNS} in B2-a/S12", "B2-a/S12"),
        (f"9, B2ce3a/S12-k, 2, 0, 4, {RUNS}", "B2ce3a/S12-k"),
        ("9, 23/3/4, 2, 0, 4, .A2.A$A$A3.A$4A!", "23/3/4"),
        ("LifeHistory\n.A2.A$A$A3.A$4A!", "LifeHistory"),
        (f"R2,C0,S4-9,12,B6-8\n{drawn()}", "R2,C0,S4-9,12,B6-8"),
        (f"Rule: Brian's Brain\n{drawn()}", "/2/3"),
        (f'{{"rule": "B36/S23", "cells": {ARRAY}}}', "B36/S23"),
        (f'{{"cells": {ARRAY}, "name": "ship", "rule": "23/36"}}', "B36/S23"),
        (json.dumps({"rule": "Seeds", "live": sorted(SHIP), "turn": 3}, indent=1), "B2/S"),
        (json.dumps({"live": [{"y": y, "x": x} for x, y in SHIP], "rule": "23/36"}), "B36/S23"),
        (json.dumps({"rule": "B36/S23", "rle": RUNS}), "B36/S23"),
        (json.dumps({"rule": None, "cells": sorted(SHIP)}), "B3/S23"),
        (f"RULE = 'B36/S23'\nstart = np.array({ARRAY}, dtype=bool)", "B36/S23"),
        (f"Posted 12/31\nand the rule: it dies\n{drawn()}", "B3/S23"),
        (f"#C Rule: B36/S23\nx = 5, y = 4, rule = B3/S23\n{RUNS}\nRule: B2/S", "B3/S23"),
        (f"Unlike in B36/S23, it flies\nx = 5, y = 4, rule = B3/S23\n{RUNS}", "B3/S23"),
        (f"x = 5, y = 4\n{RUNS}\n#r 23/36\nx = 1, y = 1, rule = B2/S\no!", "B3/S23"),
        (f"#C Saved twice\rx = 5, y = 4, rule = B36/S23\n{RUNS}\r\n", "B36/S23"),
        (f"!Rule: B36/S23\r\r\n{ROWS}".replace("O\n", "O\r\r\n"), "B36/S23"),
    ],
)
def test_which_rule_is_taken(text, rule):
    document = formats.read(text)
    assert (set(document.pattern), str(document.rule)) == (SHIP, rule)


@pytest.mark.parametrize(
    "line", ["! It also works in B36/S23", "# A HighLife ship", "! Rule: Marmalade", "Seeds"]
)
def test_a_rule_that_is_only_mentioned_gives_a_notice(line):
    document = formats.read(f"{line}\n{ROWS}")
    assert (set(document.pattern), str(document.rule)) == (SHIP, "B3/S23")
    assert str(document.notices[0]).startswith("line 1 mentions")
    assert not formats.read(f"{line}\n{ROWS}", parse_rule("B3/S23")).notices


def test_a_grid_takes_the_edges_of_its_rule():
    document = formats.read(f"rule = B36/S23:T5,4\n{drawn()}")
    assert (set(document.pattern), str(document.board)) == (SHIP, "T5,4")


@pytest.mark.parametrize("board", ["T5,4", "T5+1,4", "K5*,4", "C5,4", "P5,4"])
@pytest.mark.slow
def test_a_printed_board_reads_back_with_its_edges(board):
    flags = "--rule", f"B36/S23:{board}", "-g", 0, "--style", "ascii"
    printed = command("run", "-", *flags, stdin=drawn()).stdout
    document = formats.read(printed)
    assert (set(document.pattern), str(document.board)) == (SHIP, board)


@each_text
@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("Rule: Marmalade", "unknown rule 'Marmalade'"),
        ("!Rule: Marmalade", "unknown rule 'Marmalade'"),
        ("!Rule: Orange Marmalade", "unknown rule 'Orange Marmalade'"),
        ("Rule: Orange Marmalade", "unknown rule 'Orange Marmalade'"),
        ("B39/S23", "9 is out of range"),
        ("Birth: 3 or 6", "part of a rule"),
        ("#I gun 0 0", "Xlife's #I"),
        ("#WRAP 1", "looks like a directive"),
    ],
)
def test_a_rule_or_directive_that_cannot_be_used_is_refused(text, line, cause):
    with pytest.raises(LifeError, match=f"line 2: .*{cause}"):
        formats.read(f"A title\n{line}\n{text}")


@pytest.mark.parametrize(
    "picture", ["..**\n*", "**\n**", ".#.\n###", "###", "x.x", "*  *", "__o", "⬜⬛", "..H.", RUNS]
)
def test_numbers_above_a_picture_are_not_the_cells(picture):
    with pytest.raises(LifeError, match=r"line [13]: .* looks like cells"):
        formats.read(f"60 40\n12 7\n{picture}")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"B36/S23\nB2/S\n{drawn()}", "line 2: the rule B2/S contradicts B36/S23 on line 1"),
        (f"#r 23/36\nx = 5, y = 4, rule = B3/S23\n{RUNS}", "line 2: .* contradicts"),
        (f"From B3/S23 to B38/S23: {RUNS}", "line 1: .* contradicts"),
        (f"B3/S23:T9,4\n{drawn()}", "line 1: the rule is for a 9x4 torus, but the cells are 5x4"),
        (f'{{"rule": 110, "cells": {ARRAY}}}', "line 1: unknown rule '110'"),
        ("x = 5, y = 4\nbo2bo$o!$o3bo$4o!", r"line 2: '\$o3bo\$4o!' looks like cells"),
        (f"9, B2/S, 2, 0, 4, {RUNS}\n3, B2/S1, 1, 0, 2, 2o$o!", "line 2: .* looks like cells"),
        (f"OOO\n!Name: ship\n{ROWS}", "line 1: 'OOO' looks like cells"),
        (f"{ROWS}\nx = 5, y = 4\n{RUNS}", "line 1: .* looks like cells"),
        (f"{ARRAY}\n0 1 1 0 0", "line 2: .* looks like cells"),
        ("x,y,alive\n1,2,True\n3,4,True\n5 6", "line 2: '1,2,True' looks like cells"),
        (f"#G 40\nx = 5, y = 4\n{RUNS}", "line 1: '#G 40' looks like a directive"),
        (f"x = 5, y = 4\n{RUNS}\n#CXRLE Pos=1,1", "line 3: .* looks like a directive"),
        (f"#CXRLE Pos=1,1 Turn=90\nx = 5, y = 4\n{RUNS}", "line 1: .*'Turn=90'"),
    ],
)
def test_refusals(text, cause):
    with pytest.raises(LifeError, match=cause):
        formats.read(text)


def test_a_given_rule_settles_a_contradiction():
    document = formats.read(f"B36/S23\nRule: Marmalade\n{drawn()}", parse_rule("B2/S"))
    assert (set(document.pattern), str(document.rule)) == (SHIP, "B2/S")


@pytest.mark.parametrize(
    ("text", "comments"),
    [
        (f"int b[4][5] = {ARRAY.replace('[', '{').replace(']', '}')};", ()),
        (f"// Mine\nb = np.array({ARRAY})  # 9 cells\nshow(b)", ("Mine", "9 cells", "show(b)")),
        (f'{{"name": "ship", "cells": {sorted(map(list, SHIP))}}}', ('"name": "ship"',)),
        ("\n".join(f"cells.add(new Point({x}, {y}));" for x, y in SHIP), ()),
        (
            "\n".join(f"({x}, {y}) nose" if (x, y) == (1, 0) else f"({x}, {y})" for x, y in SHIP),
            ("nose",),
        ),
        (f"# Mine\nx,y\n{PAIRS.replace(' ', ',')} # last", ("Mine", "last")),
        (f"5 4\n{drawn()}\nGeneration 2: 9 cells alive", ()),
        (f"[code]x = 5, y = 4\n{RUNS[:-1]}\n![/code]", ()),
        (f"{'*' * 40}\nTry `{RUNS}`.", ("*" * 40, "Try")),
    ],
)
def test_syntax_and_settings_are_not_comments(text, comments):
    document = formats.read(text)
    assert (set(document.pattern), document.comments) == (SHIP, comments)


def test_a_rule_table_that_is_not_used():
    table = "@RULE Mine\n@TABLE\nn_states:2\nneighborhood:Moore\nsymmetries:none\n0100000001"
    with pytest.raises(LifeError, match="line 3: the table 'Mine' is not used"):
        formats.read(f"{RUNS}\n\n{table}")
    document = formats.read(f"x = 5, y = 4, rule = B36/S23\n{RUNS}\n{table}")
    assert document.notices == ("ignored the table 'Mine' on line 3: the rule is B36/S23",)
    assert not formats.read(f"Rule: mine\n{RUNS}\n{table}").notices
