"""Golly's `.table` and `.tree` files work wherever a `.rule` file does."""

import base64
import json
import random
from pathlib import Path

import numpy as np
import pytest
from websockets.sync.client import connect

import conwaylab as life
from conwaylab import LifeError, World
from conwaylab.web import server
from conwaylab.web.messages import decode_message
from tests.rules.test_rule_files import CELLS, DRIFT, START, assert_drifts, zipped
from tests.support import family_oracles as oracles
from tests.support.commands import records


def section_of(rule_file):
    """Return the lines of a `.rule` file's first table or tree, which is an old rule file."""
    return rule_file.split("\n@")[1].partition("\n")[2]


TABLE = section_of(DRIFT)
STILL_TREE = "num_states=3\nnum_neighbors=4\nnum_nodes=5\n1 0 1 2\n" + "".join(
    f"{node + 2} {node} {node} {node}\n" for node in range(4)
)


@pytest.fixture(autouse=True)
def in_a_folder_with_a_pattern(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.rle").write_text(CELLS)


@pytest.mark.parametrize("file", ["Old.table", "Old.tree", "Old.TABLE"])
def test_cells_step_as_the_file_says(file):
    rng = random.Random(file)
    if file.endswith("tree"):
        text, oracle = oracles.random_tree(rng, 8, 4)
    else:
        text, oracle = oracles.random_table(rng, "Moore", "none", 4)
    Path(file).write_text(section_of(text))
    start = oracles.random_states(rng, 4, 13, 7)
    world = World(start, f"{file}:T13,7").step(3)
    assert world.rule == "Old"
    assert np.array_equal(world.to_numpy(), oracles.step(oracle, start, 3, (True, True)))


def test_a_rule_file_outranks_a_table_and_a_table_a_tree():
    Path("Drift.tree").write_text(STILL_TREE)
    assert life.load("a.rle").step().pattern == START
    Path("Drift.table").write_text(TABLE)
    assert_drifts(life.load("a.rle"))
    assert life.load("a.rle", rule=Path("Drift.tree")).step().pattern == START
    Path("Drift.rule").write_text(f"@RULE Drift\n@TREE\n{STILL_TREE}")
    assert life.load("a.rle").step().pattern == START


def test_in_a_zip_and_on_the_search_path(monkeypatch):
    files = {"p/a.rle": CELLS, "r/Drift.tree": STILL_TREE, "r/Drift.table": TABLE}
    archive = zipped(Path("a.zip"), **files)
    for world in (life.load(archive), life.load("a.zip/p/a.rle"), life.loads(archive.read_bytes())):
        assert_drifts(world)
    assert World(START, "a.zip/r/Drift.tree").step().pattern == START
    monkeypatch.setenv("CONWAYLAB_RULES", "a.zip")
    assert_drifts(life.loads(CELLS))


def test_the_table_and_its_colours_are_saved_with_the_pattern():
    Path("Drift.table").write_text(TABLE)
    Path("Drift.colors").write_text("# Mine\ngradient = 1 2 3 4 5 6\ncolor=2 7 8 9 tail\n")
    for world in (life.load("a.rle"), World(START, "Drift.table")):
        text = life.dumps(world)
        assert "@COLORS\n1 1 2 3\n2 7 8 9" in text
        assert_drifts(life.loads(text))


@pytest.mark.slow
def test_on_the_command_line():
    Path("Drift.table").write_text(TABLE)
    (record,) = records("run", "a.rle", "--rule", "Drift.table:T9,7", "-g", 9)
    assert (record["rule"], record["board"], record["population"]) == ("Drift", "T9,7", 3)


def test_by_itself_it_opens_as_an_empty_world():
    Path("Drift.table").write_text(TABLE)
    world = life.load("Drift.table")
    assert not world.population
    assert World(START, world.rule).step().pattern == START.shift(1, 0)


def test_dropped_on_the_editor_it_serves_a_pattern_that_names_it():
    with server.running_server(World()) as address:
        socket_address = address.replace("http", "ws", 1).replace("/?", "/ws?")
        with connect(socket_address, proxy=None) as page:
            data = base64.b64encode(TABLE.encode()).decode()
            page.send(json.dumps({"type": "load", "name": "Drift.table", "data": data}))
            page.send(json.dumps({"type": "load_anyway"}))
            page.send(json.dumps({"type": "load", "text": CELLS}))
            page.send(json.dumps({"type": "copy", "cuts": False}))
            while (header := decode_message(page.recv(60))[0])["type"] != "clipboard":
                assert header["type"] != "error", header
            assert_drifts(life.loads(header["text"]))


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("Drift.table", f"{TABLE}\n\n0,1,2\n", "line 13: .* has 6 entries"),
        ("Drift.table", f"{TABLE}\n@junk\n0,1,1,1,1,1", "line 12: .*@junk"),
        ("Drift.table", f"\nMy table\n{TABLE}", "line 2: .* n_states"),
        ("Drift.table", "n_states:2\nneighborhood:Margolus", "line 2: .*'Margolus'"),
        ("Drift.tree", f"# A tree\n{STILL_TREE}6 1", "line 10: a node is"),
    ],
)
def test_errors_give_the_files_own_line(file, text, message):
    Path(file).write_text(text)
    with pytest.raises(LifeError, match=f"{file}': {message}"):
        life.load("a.rle")
