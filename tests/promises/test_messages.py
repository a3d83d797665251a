"""Errors carry their cause and location as data, and each interface gets its own wording."""

import asyncio
import base64
import inspect
import io
import json
import pickle
import re
import warnings
import zipfile

import numpy as np
import pytest
from PIL import Image
from textual import events
from websockets.sync.client import connect

import conwaylab as life
from conwaylab.core.errors import ParseError, RuleTableNotFound
from conwaylab.core.messages import Wording
from conwaylab.terminal.app import PlayerApp
from conwaylab.web import server
from conwaylab.web.messages import decode_message
from tests.support import commands


def written_by(save):
    file = io.BytesIO()
    save(file)
    return file.getvalue()


PAIRS = b"5 7\n6 9\n4 8\n"
PICTURE = Image.fromarray(np.array([[0, 255, 255], [255, 255, 255]], np.uint8))
BAD_STATE = "cell state 9 is not allowed in the 2-state rule B3/S23"
# Each input has the message that it brings up in each interface.
CASES = {
    "pairs": (
        PAIRS,
        Wording(
            "read the pairs as x then y: for rows first, give pairs='row-col' to load() or loads()",
            "read the pairs as x then y: for rows first, give --pairs row-col",
            "read the pairs as x then y",
        ),
    ),
    "two columns": (
        b"3 2\n0 1\n1 1\n1 0\n",
        Wording(
            "read as a grid 2 cells wide: for coordinates, "
            "give pairs='x-y' or 'row-col' to load() or loads()",
            "read as a grid 2 cells wide: for coordinates, give --pairs x-y or row-col",
            "read as a grid 2 cells wide",
        ),
    ),
    "a number after a grid": (
        b".O..\n..O.\nOOO.\n7\n",
        Wording(
            "ignored the number 7 after the grid: for generations, call a World's step()",
            "ignored the number 7 after the grid: for generations, give -g",
            "ignored the number 7 after the grid",
        ),
    ),
    "picture": (
        written_by(lambda file: PICTURE.save(file, "PNG")),
        Wording(
            "read the picture at one pixel a cell (see cell_size= in load() or loads()), "
            "with the commoner, lighter tone dead",
            "read the picture at one pixel a cell (see --cell-size), "
            "with the commoner, lighter tone dead",
            "read the picture at one pixel a cell, with the commoner, lighter tone dead",
        ),
    ),
    "array": (
        written_by(lambda file: np.save(file, [[5, 7], [6, 9], [4, 8]])),
        Wording(
            f"{BAD_STATE}: give a rule= that has it, "
            "or give pairs= to load() or loads() for coordinates",
            f"{BAD_STATE}: give a --rule that has it, or --pairs for coordinates",
            BAD_STATE,
        ),
    ),
}
each_case = pytest.mark.parametrize(("data", "wording"), CASES.values(), ids=CASES)


@each_case
def test_python_names_keywords_that_exist(data, wording):
    with warnings.catch_warnings(action="error"):  # noqa: SIM117
        with pytest.raises((life.LifeError, life.LifeWarning)) as caught:
            life.loads(data)
    assert str(caught.value) == wording.python
    for function in (life.load, life.loads):
        assert set(re.findall(r"(\w+)=", wording.python)) <= {
            *inspect.signature(function).parameters
        }


@pytest.mark.slow
@each_case
def test_the_command_names_flags(data, wording, tmp_path):
    (tmp_path / "input").write_bytes(data)
    is_error = wording.page == BAD_STATE
    result = commands.life("run", "input", cwd=tmp_path, status=2 if is_error else 0)
    expected = f"life: 'input': {wording.command}" if is_error else wording.command
    assert expected in result.stderr.splitlines()


@pytest.fixture(scope="module")
def page():
    with server.running_server(life.World(life.pattern("glider"))) as address:
        socket_address = address.replace("http", "ws", 1).replace("/?", "/ws?")
        with connect(socket_address, proxy=None) as link:
            yield link


def reply_to(page, **request):
    page.send(json.dumps(request))
    while (header := decode_message(page.recv(60))[0])["type"] not in ("notice", "error"):
        pass
    return header["text"]


@each_case
def test_the_page_names_no_option(data, wording, page):
    assert reply_to(page, type="load", data=base64.b64encode(data).decode()) == wording.page


def test_a_paste_is_worded_for_the_page(page):
    assert reply_to(page, type="start_paste", text=PAIRS.decode()) == CASES["pairs"][1].page


@pytest.mark.parametrize(
    ("pasted", "ending"),
    [(PAIRS.decode(), "give --pairs row-col"), ("qqqqzzzz", "`life patterns` lists the names")],
)
def test_a_paste_is_worded_for_the_terminal(pasted, ending):
    async def notice_after_paste():
        app = PlayerApp(life.World(life.pattern("glider")), "ascii")
        async with app.run_test(), asyncio.timeout(60):
            app.canvas.controls.notice = ""
            app.canvas.post_message(events.Paste(pasted))
            while not app.canvas.controls.notice:
                await asyncio.sleep(0.01)
            return app.canvas.controls.notice

    assert asyncio.run(notice_after_paste()).endswith(ending)


def test_each_interface_says_where_it_lists_the_names(page):
    with pytest.raises(life.LifeError, match=r": patterns\(\) lists the names$"):
        life.pattern("qqqqzzzz")
    assert "`life patterns` lists" in commands.life("run", "qqqqzzzz", status=2).stderr
    assert reply_to(page, type="load", text="qqqqzzzz").endswith(": the Library lists the names")


def test_limits_on_frames_and_rows_name_every(tmp_path):
    world = life.World(life.pattern("glider"))
    with pytest.raises(life.LifeError, match=r"with every=$"):
        life.animate(world, tmp_path / "a.gif", 10**9)
    with pytest.raises(life.LifeError, match=r"a larger every=$"):
        world.stats(10**9)
    for output in (["-o", "a.gif"], ["--stats", "a.csv"]):
        result = commands.life("run", "glider", "-g", "1e9", *output, cwd=tmp_path, status=2)
        assert result.stderr.endswith(" --every\n")


def test_misused_pairs_are_named_as_they_were_given():
    for order, cause in [("x-y", "is for a bare list"), ("sideways", "must be x-y or row-col")]:
        with pytest.raises(life.LifeError, match=f"^pairs=? {cause}"):
            life.loads("bo$2o!", pairs=order)
        result = commands.life("run", "-", "--pairs", order, stdin="bo$2o!", status=2)
        assert result.stderr.startswith(f"life: --pairs {cause}")


TABLE = "@RULE Bad\n@TABLE\nn_states:2\nneighborhood:Moore\nsymmetries:none\nnonsense\n"
USES_TABLE = "#C one\nx = 1, y = 1, rule = Bad\no!\n"


@pytest.mark.parametrize(
    ("files", "kind", "file", "line"),
    [
        ({"a.rle": "#C one\nx = 3, y = 2\no$\n2o?o!"}, ParseError, "a.rle", 4),
        ({"a.rle": USES_TABLE}, RuleTableNotFound, "a.rle", 2),
        ({"a.rle": USES_TABLE + TABLE}, ParseError, "a.rle", 9),
        ({"a.rle": USES_TABLE, "Bad.rule": TABLE}, ParseError, "Bad.rule", 6),
        ({"a.rle": USES_TABLE, "Bad.rule": "@RULE Bad\n"}, life.LifeError, "Bad.rule", None),
        ({}, life.LifeError, "a.rle", None),
    ],
)
def test_an_error_has_its_class_file_and_line_even_after_pickling(
    files, kind, file, line, tmp_path
):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    with pytest.raises(life.LifeError) as caught:
        life.load(tmp_path / "a.rle")
    for error in (caught.value, pickle.loads(pickle.dumps(caught.value))):
        assert (type(error), error.file, error.line) == (kind, str(tmp_path / file), line)
        assert str(error) == str(caught.value)


def test_a_pickled_error_keeps_every_wording():
    data, wording = CASES["array"]
    with pytest.raises(life.LifeError) as caught:
        life.loads(data)
    assert pickle.loads(pickle.dumps(caught.value)).message == wording


def test_a_missing_rule_file_has_its_own_class(tmp_path):
    with pytest.raises(RuleTableNotFound, match="there is no such file") as caught:
        life.World(rule=tmp_path / "Gone.rule")
    assert caught.value.file == str(tmp_path / "Gone.rule")


def test_an_encrypted_zip_is_known_by_its_flag():
    def save(file):
        with zipfile.ZipFile(file, "w") as archive:
            archive.writestr("a.rle", "bo$2o!")
            archive.getinfo("a.rle").flag_bits |= 1

    with pytest.raises(life.LifeError, match="the zip needs a password"):
        life.loads(written_by(save))
