"""Finding and reading `.rule` files, and saving their tables with a pattern.

`python -m tests.rules.test_rule_files SECONDS` fuzzes.
"""

import os
import pickle
import random
import sys
import time
import zipfile

import numpy as np
import pytest

import conwaylab as life
from conwaylab import LifeError, LifeWarning, Pattern, World, formats
from conwaylab.core import limits
from conwaylab.player import recent_works
from conwaylab.player.player import Player
from conwaylab.rules.registry import parse_rule
from conwaylab.world.world import simulation_of
from tests.support import family_oracles as oracles
from tests.support.commands import life as command
from tests.support.commands import records
from tests.support.formats import document_in

# Each cell takes the state of its western neighbour.
DRIFT = """@RULE Drift
Anything may stand here, even x = 1, y = 2.

@TABLE
# three states
n_states:3
neighborhood:vonNeumann
symmetries:none
var a={0,1,2}  # any
var b={a}
var c={a}
var d={a}
var w={a}
a,b,c,d,w,w

@NAMES
1 first <b>
2 second

@COLORS
0 0 0 0 black
10 20 30  250 240 230
@ICONS
circles
"""
STILL = DRIFT.replace("a,b,c,d,w,w", "")
CELLS = "x = 3, y = 2, rule = Drift\nA.B$.B!\n"
START = Pattern.from_numpy([[1, 0, 2], [0, 2, 0]])


def assert_drifts(world):
    before = world.pattern
    assert (world.rule, before.to_numpy().tolist()) == ("Drift", START.to_numpy().tolist())
    assert world.step(3).pattern == before.shift(3, 0)


def zipped(path, **files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return path


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "post",
    [
        CELLS + DRIFT,
        f"{DRIFT}\n#C A remark\n{CELLS}",
        f"Look:\n[code]{CELLS}[/code]\nand the rule:\n[code]{DRIFT}[/code]",
        "".join(f"    {line}\r\n" for line in (CELLS + DRIFT).splitlines()),
        (CELLS + DRIFT).encode("utf-16"),
        CELLS + STILL.replace("Drift", "Other") + DRIFT,
    ],
    ids=["after", "before", "forum", "indented", "utf-16", "second"],
)
def test_a_table_in_the_same_text(post):
    world = life.loads(post)
    assert world.comments in ([], ["A remark"], ["Look:", "and the rule:"])
    assert_drifts(world)


def test_the_order_of_the_search_path(tmp_path, monkeypatch):
    (listed := tmp_path / "listed").mkdir()
    (tmp_path / "a.rle").write_text(CELLS)
    archive = zipped(tmp_path / "rules.zip", **{"deep/drift.RULE": DRIFT.replace("Drift", "drift")})
    monkeypatch.setenv("CONWAYLAB_RULES", os.pathsep.join(map(str, (listed, "absent", archive))))
    assert life.load("a.rle").step().pattern == START.shift(1, 0)
    (listed / "Drift.rule").write_text(STILL)
    assert life.load("a.rle").step().pattern == START
    (tmp_path / "Drift.rule").write_text(DRIFT)
    assert_drifts(life.load("a.rle"))
    (tmp_path / "a.rle").write_text(CELLS + STILL)
    assert life.load("a.rle").step().pattern == START


def test_a_table_in_the_patterns_zip(tmp_path):
    archive = zipped(tmp_path / "a.zip", **{"p/a.rle": CELLS, "Drift.rule": DRIFT})
    for world in (life.load(archive), life.load("a.zip/p/a.rle"), life.loads(archive.read_bytes())):
        assert_drifts(world)
    assert_drifts(World(START, "a.zip/Drift.rule"))


def test_a_table_by_its_path(tmp_path):
    (path := tmp_path / "my copy.rule").write_bytes(DRIFT.encode("utf-8-sig"))
    (tmp_path / "a.rle").write_text(CELLS)
    assert_drifts(life.load("a.rle", rule=path))
    (record,) = records("run", "a.rle", "--rule", f"{path}:T9,7", "-g", 9)
    assert (record["rule"], record["board"], record["population"]) == ("Drift", "T9,7", 3)
    array = START.to_numpy()
    assert life.evolve(array, 1, str(path)).tolist() == [[0, 1, 0], [0, 0, 2]]
    path.write_text(STILL)
    assert np.array_equal(life.evolve(array, 1, str(path)), array)


def test_a_patterns_own_table_outranks_a_common_name_but_no_notation(tmp_path):
    assert life.loads((CELLS + DRIFT).replace("Drift", "Maze")).step().pattern == START.shift(1, 0)
    (tmp_path / "Life.rule").write_text(DRIFT.replace("Drift", "Life"))
    (tmp_path / "a.rle").write_text("x = 3, y = 1, rule = Life\n3o!")
    assert life.load("a.rle").rule == "B3/S23"
    assert life.loads(life.dumps(World(START, "Life.rule"))).rule == "Life-table"


def test_neither_a_file_nor_a_page_can_name_a_path(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/Drift.rule").write_text(DRIFT)
    player = Player(World())
    for name in ("in/Drift", "in/Drift.rule", tmp_path / "in/Drift.rule", "in\\Drift"):
        with pytest.raises(LifeError, match=r"unknown (rule|board)"):
            player.change_settings(str(name))
        (tmp_path / "a.rle").write_text(CELLS.replace("Drift", str(name)))
        with pytest.raises(LifeError, match=r"unknown (rule|board)"):
            life.load("a.rle")


def test_a_missing_table_says_where_we_looked(tmp_path, monkeypatch):
    monkeypatch.setenv("CONWAYLAB_RULES", "absent")
    (tmp_path / "a.rle").write_text(CELLS + STILL.replace("Drift", "Other"))
    locations = (
        "after the pattern .which defines only 'Other'., beside the file, in 'absent', which"
    )
    with pytest.raises(LifeError, match=f"line 1: unknown rule 'Drift'.*'Drift.rule'.*{locations}"):
        life.load("a.rle")
    with pytest.raises(LifeError, match=r"cannot read 'b.rule': there is no such file"):
        World(None, "b.rule")


TREE = "@RULE Drift\n@TREE\nnum_states=2\nnum_neighbors=4\nnum_nodes=5\n"
TREE += "1 0 1\n2 0 0\n3 1 1\n4 2 2\n5 3 3\n"


@pytest.mark.parametrize(
    ("text", "old", "new", "cause"),
    [
        (DRIFT, "n_states:3", "n_states:257", "line 6: n_states must be from 2 to 256"),
        (DRIFT, "n_states:3", "", "line 9: the table must first give n_states"),
        (DRIFT, "vonNeumann", "Margolus", "line 7: the neighborhood must be one of"),
        (DRIFT, ":none", ":rotate8", "line 8: the symmetries must be one of"),
        (DRIFT, "{0,1,2}", "{0,1,3}", "line 9: state 3 is out of range"),
        (DRIFT, "b={a}", "b={z}", "line 10: 'z' is neither a state nor a variable"),
        (DRIFT, "b={a}", "b", "line 10: a variable is written like"),
        (DRIFT, "d,w,w", "w,w", "line 14: a vonNeumann transition has 6 entries"),
        (DRIFT, "d,w,w", "d,0,w", "line 14: the result 'w' must be"),
        (DRIFT, "d,w,w", "d,w,1", "line 4: empty space must stay empty"),
        (DRIFT, "d,w,w", "d,w,w\nn_states:4", "line 15: n_states cannot change"),
        (DRIFT, "@TABLE", "@TABEL", "it has no @TABLE or @TREE"),
        (TREE, "=4", "=6", "line 4: num_neighbors must be 4 or 8"),
        (TREE, "num_nodes=5\n", "", "line 5: the tree must first give num_nodes"),
        (TREE, "5 3 3\n", "", "line 9: the tree has 4 nodes, but num_nodes is 5"),
        (TREE, "1 0 1", "1 0 2", "line 6: a state is from 0 to 1"),
        (TREE, "2 0 0", "2 0", "line 7: a node is a depth and 2 numbers"),
        (TREE, "3 1 1", "3 1 2", "line 8: a node is used before it is defined"),
        (TREE, "4 2 2", "4 2 1", "line 9: a node must choose among those of the depth below"),
        (TREE, "5 3 3", "4 2 2", "line 10: the last node is the root"),
    ],
    ids=lambda value: value[:12].split("\n")[0],
)
def test_a_broken_file_gives_its_line(text, old, new, cause, tmp_path):
    (tmp_path / "Drift.rule").write_text(text.replace(old, new))
    (tmp_path / "a.rle").write_text(CELLS)
    for attempt in (lambda: World(None, "Drift.rule"), lambda: life.load("a.rle")):
        with pytest.raises(LifeError, match=f"Drift.rule': {cause}"):
            attempt()


def test_a_broken_table_in_a_post_gives_the_posts_line():
    with pytest.raises(LifeError, match=r"^@RULE Drift: line 11: state 3"):
        life.loads(CELLS + DRIFT.replace("{0,1,2}", "{0,1,3}"))


def test_limits(tmp_path, monkeypatch):
    table = "@RULE Big\n@TABLE\nn_states:200\nneighborhood:Moore\nsymmetries:permute\n"
    variables = "".join(f"var {name}={{{','.join(map(str, range(200)))}}}\n" for name in "abcd")
    for lines in ("1,2,3,4,5,6,7,8,9,1\n" * 60, variables + "1,a,a,b,b,c,c,d,d,1"):
        with pytest.raises(LifeError, match=r"line [0-9]+: .*limit of 2,000,000 transitions"):
            life.loads(table + lines)
    monkeypatch.setattr(limits, "RULE_FILE_BYTES", 100)
    archive = zipped(tmp_path / "a.zip", **{"a.rle": CELLS, "Drift.rule": DRIFT})
    (tmp_path / "Drift.rule").write_text(DRIFT)
    for source in (archive, "Drift.rule", CELLS + DRIFT + "#"):
        with pytest.raises(LifeError, match="larger than the limit"):
            life.load(source)


def test_names_and_colours_may_come_from_other_files(tmp_path, monkeypatch):
    rule = simulation_of(life.loads(DRIFT)).rule
    assert rule.state_names == ("", "first <b>", "second")
    assert [style.colour for style in rule.colours] == [(0, 0, 0), (10, 20, 30), (250, 240, 230)]
    monkeypatch.setenv("CONWAYLAB_RULES", str(tmp_path))
    (tmp_path / "Drift-1.rule").write_text(DRIFT.partition("@NAMES")[0])
    (tmp_path / "Drift-shared.rule").write_text(STILL)
    assert parse_rule("Drift-1").colours == rule.colours
    (tmp_path / "WireWorld.rule").write_text("@RULE WireWorld\n@COLORS\n3 1 2 3")
    assert parse_rule("WireWorld").colours[3].colour == (1, 2, 3)


def test_every_saved_form_includes_the_table(tmp_path):
    (path := tmp_path / "Drift.rule").write_text(DRIFT)
    world = World(START, path, comments=["@RULE Other"])
    command("run", "-", "-g", 0, "--checkpoint", "c.mc", stdin=life.dumps(world))
    player = Player(world.copy())
    player.draw((9, 9), (9, 9), 2)
    player.draw((9, 9), (9, 9), 0)
    recent_works.write("w", player.work())
    path.unlink()
    copies = [life.loads(life.dumps(world, format)) for format in ("rle", "mc")]
    copies += pickle.loads(pickle.dumps(world)), World(START, world.rule, comments=world.comments)
    assert [copy.comments for copy in copies] == [world.comments] * 4
    (player := Player(World())).resume(recent_works.read("w"))
    for copy in (*copies, player.world, life.load("c.mc")):
        assert simulation_of(copy).rule == simulation_of(world).rule
        assert_drifts(copy)
    with pytest.warns(LifeWarning, match="cannot hold") as notices:
        life.dumps(world, "life105")
    assert any("the table of Drift" in str(notice.message) for notice in notices)
    assert "@RULE" not in life.dumps(World(START, "WireWorld"))


@pytest.mark.slow
@pytest.mark.parametrize("flags", [[], ["--rule", "Drift.rule:T30,9"]])
def test_a_run_resumes_without_its_rules_file(flags, tmp_path):
    (tmp_path / "a.rle").write_text(CELLS)
    (tmp_path / "Drift.rule").write_text(DRIFT)
    run = "run", "a.rle", *flags, "--checkpoint", "c.mc", "-o", "-", "-g"
    before = life.loads(command(*run, 2).stdout).pattern
    (tmp_path / "Drift.rule").unlink()
    assert life.loads(command(*run, 5).stdout).pattern == before.shift(3, 0)


def test_a_checkpoint_is_not_resumed_under_an_edited_table(tmp_path):
    (tmp_path / "a.rle").write_text(CELLS + DRIFT)
    command("run", "a.rle", "-g", 2, "--checkpoint", "c.mc")
    (tmp_path / "a.rle").write_text(CELLS + STILL)
    done = command("run", "a.rle", "-g", 4, "--checkpoint", "c.mc", status=2)
    assert "not a checkpoint of this run" in done.stderr


def test_an_editor_keeps_a_table_that_has_no_file():
    player = Player(World())
    player.load(DRIFT)
    player.load(CELLS)
    player.change_settings("Drift", (30, 20), "torus")
    assert player.start_paste(CELLS) == player.start_paste(player.copy()) == ""
    assert_drifts(player.world)


def fuzz(rng):
    """Damage a pattern with its table. It must be refused, or else survive saving unchanged."""
    kind, states = rng.choice(oracles.TABLE_KINDS), rng.choice([3, 4, 11])
    if rng.random() < 0.3:
        text = oracles.random_tree(rng, rng.choice([4, 8]), states)[0].replace("Random", "Drift")
    elif rng.random() < 0.5 and kind[1] != "permute":
        text = oracles.random_table(rng, *kind, states)[0].replace("Random", "Drift")
    else:
        text = DRIFT
    data = bytearray((CELLS + text).encode())
    pieces = [*"\n\r\t\0 ,{}=:#@-0129aw²é", "9" * 5000, "\n@TABLE\n", "\n@COLORS\n1 2 3 4", "var "]
    for _ in range(rng.choice([1, 1, 2, 5])):
        at = rng.randint(0, len(data))
        end = at + rng.choice([0, 1, 1, 3, 30])
        data[at:end] = rng.choice([b"", data[at:end] * 2, *[rng.choice(pieces).encode()] * 3])
    if (document := document_in(bytes(data))) is None:
        return False
    rule = document.rule
    for format in ("rle", "mc"):
        assert formats.read(formats.write(document, format)[0]).rule == rule, data
    copy, nine = pickle.loads(pickle.dumps(rule)), rng.choices(range(rule.states), k=9)
    for method in ("fate", "explain"):
        answers = {getattr(each, method)(lambda x, y: nine[3 * y + x], 0) for each in (rule, copy)}
        assert len(answers) == 1, data
    assert len(rule.colours) == len(rule.state_names) == rule.states, data
    return True


def test_fuzz():
    rng = random.Random(0)
    assert 20 < sum(fuzz(rng) for _ in range(200)) < 180


if __name__ == "__main__":
    deadline, count = time.perf_counter() + float(sys.argv[1]), 0
    generator = random.Random(" ".join(sys.argv[2:]))
    while time.perf_counter() < deadline:
        fuzz(generator)
        count += 1
    print(count, "inputs")
