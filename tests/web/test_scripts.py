"""Golly's scripts in the editor, over its socket."""

import base64
import textwrap
import time
from pathlib import Path

import psutil
import pytest

import conwaylab as life
from conwaylab.core.errors import LifeError
from conwaylab.player import recent_works
from conwaylab.web.server import running_server
from tests.support import oracle
from tests.support.commands import wait_until
from tests.support.web_sockets import HOOK, hook_world, send, socket_to, until

pytestmark = pytest.mark.slow


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "scripts").mkdir()
    return tmp_path / "scripts"


@pytest.fixture
def world():
    return hook_world()


@pytest.fixture
def page(folder, world, server):
    address = server.enter_context(running_server(world, None, True, folder))
    page = server.enter_context(socket_to(address))
    send(page, "resize", width=1100, height=500)
    until(page, "script_list")
    return page


@pytest.fixture
def run(page, folder):
    def run(text):
        (folder / "test.py").write_text(f"import golly as g\n{textwrap.dedent(text)}")
        send(page, "list_scripts")
        send(page, "run_script", script="test.py")

    return run


def state_with(page, name):
    """Return the next state of the run in which a field is set."""
    while not ((state := until(page, "script_run")[0]["run"]) and state[name]):
        pass
    return state


def answer(page, **fields):
    state = state_with(page, "question")
    send(page, "answer_script", question=state["question"], **fields)
    return state


def ending(page):
    return until(page, "script_end")[0]


def test_a_page_can_start_only_the_listed_scripts(page, folder, world):
    text = "import golly\ngolly.new('')"
    for name in ("../outside.py", ".hidden.py", "notes.txt", "later.py"):
        (folder / name).write_text(text)
    for name in ("../outside.py", str(folder / "later.py"), "later.py", text):
        send(page, "run_script", script=name)
        assert "unknown script" in until(page, "error")[0]["text"]
    (folder / "about.py").write_text("#!/bin/python\n# Tile the\n# selection. By me.\n")
    send(page, "list_scripts")
    listing = until(page, "script_list")[0]["scripts"]
    assert listing == {"about.py": "Tile the selection.", "later.py": ""}
    assert set(world.pattern) == HOOK


def test_an_editor_without_a_folder_runs_nothing(tmp_path):
    with running_server(hook_world()) as address, socket_to(address) as page:
        send(page, "run_script", script="test.py")
        assert "unknown type" in until(page, "error")[0]["text"]
    with pytest.raises(LifeError, match="cannot list the scripts in"):  # noqa: SIM117
        with running_server(hook_world(), scripts=tmp_path / "gone"):
            pass


def test_a_whole_run_is_one_undo_step(page, run, world):
    send(page, "step")
    send(page, "select_all")
    stepped = oracle.step(HOOK, size=(11, 5))
    run("""
        g.show(str(g.getselrect()))
        g.reset()
        g.update()
        g.setrule("B36/S23:T13,9")
        g.update()
        g.setcell(-6, -4, 1)
        g.run(2)
    """)
    assert ending(page)["text"] == "test.py has finished. [-2, -2, 3, 3]"
    moved = {(x + 1, y + 2) for x, y in HOOK} | {(0, 0)}
    high_life = oracle.life_like({3, 6}, {2, 3})
    result = oracle.step(moved, 2, high_life, (13, 9), torus=True)
    assert (world.board, world.generation, set(world.pattern)) == ("T13,9", 2, result)
    send(page, "undo")
    until(page, "frame", generation="1", hasSelection=True, canUndo=False)
    assert (world.rule, world.board, set(world.pattern)) == ("B3/S23", "P11,5", stepped)
    send(page, "redo")
    send(page, "reset")
    until(page, "frame", generation="0")
    assert set(world.pattern) == moved


def test_a_script_that_changes_nothing_leaves_nothing_to_undo(page, run):
    run("g.setcell(0, 2, 1)\ng.update()\ng.setcell(0, 2, 0)")
    ending(page)
    assert not until(page, "frame")[0]["canUndo"]


def test_edits_wait_for_the_script_and_stop_keeps_its_cells(page, run, world):
    run("""
        import time
        try:
            g.setcell(-5, 2, 1)
            g.show("Sleeping")
            time.sleep(600)
        finally:
            g.note("Tidied up")
    """)
    state_with(page, "status")
    for kind in ("clear", "play", "undo", "run_script", "restore"):
        send(page, kind, script="test.py")
        assert until(page, "error")[0]["text"] == "test.py is running: press Escape to stop it"
    send(page, "stop_script")
    assert ending(page)["text"] == "test.py was stopped. Tidied up"
    assert set(world.pattern) == HOOK | {(0, 4)}


def test_a_second_stop_ends_a_script_that_ignores_the_first(page, run, world):
    run("""
        g.setcell(-5, 2, 1)
        g.update()
        while True:
            try:
                g.show("Stubborn")
                while True:
                    pass
            except KeyboardInterrupt:
                g.new("")
    """)
    state_with(page, "status")
    send(page, "stop_script")
    state_with(page, "isStopping")
    time.sleep(1.1)
    send(page, "stop_script")
    assert ending(page)["text"].startswith("test.py was stopped.")
    assert set(world.pattern) == HOOK | {(0, 4)}


def test_an_error_and_a_crash_are_reported(page, run, world):
    run("print('to the terminal')\ng.setcell(-5, 2, 1)\ninput()")
    assert ending(page)["text"] == "test.py has failed. EOFError: EOF when reading a line"
    assert "line 4, in <module>\n    input()" in until(page, "script_list")[0]["report"]
    run("import os\ng.new('')\nos._exit(9)")
    assert ending(page)["text"].endswith("process ended with status 9.")
    assert set(world.pattern) == HOOK | {(0, 4)}


def test_a_page_never_gives_a_file_dialog_a_path(page, run, world, tmp_path):
    life.World(life.pattern("glider")).save(private := tmp_path / "private.rle")
    run("""
        g.open(g.opendialog())
        g.save(g.savedialog("Save", "RLE (*.rle)|*.rle"), "rle")
        g.show(g.opendialog("Folder", "dir"))
    """)
    question = answer(page, text=str(private))["question"]
    until(page, "error")
    data = base64.b64encode(b"3o$2bo!").decode()
    send(page, "answer_script", question=question, name="code.py.", data=data)
    assert "is a script" in until(page, "error")[0]["text"]
    send(page, "answer_script", question=question, name=str(private), data=data)
    shown = answer(page, text=str(private))["dialog"]["message"]
    answer(page, text=str(tmp_path))
    assert str(tmp_path / "scripts") in ending(page)["text"]
    saved = Path(shown.removeprefix("Save\n"))
    assert (saved.suffix, saved.parent.name) == (".rle", "Downloads")
    assert set(life.load(saved).pattern) == set(world.pattern) == {(0, 0), (1, 0), (2, 0), (2, 1)}
    assert life.load(private).pattern == life.pattern("glider")


def test_the_clipboard_goes_both_ways(page, run):
    send(page, "copy")
    run("g.setclipstr(str(g.getclip()))")
    assert answer(page, text="")["wantsClipboard"]
    assert ending(page)["clipboard"] == "[4, 2, 0, 0, 1, 0, 2, 0, 3, 0, 3, 1]"


def test_closing_the_editor_stops_the_script_and_autosaves_its_cells(folder, world):
    text = "import golly as g\ng.setcell(-5, 2, 1)\ng.show('On')\nwhile True: pass"
    (folder / "a.py").write_text(text)
    with running_server(world, None, True, folder) as address, socket_to(address) as page:
        send(page, "resize", width=300, height=200)
        send(page, "run_script", script="a.py")
        state_with(page, "status")
        (child,) = (each for each in psutil.Process().children() if "-m" in each.cmdline())
    wait_until(lambda: not child.is_running())
    assert set(recent_works.read(recent_works.newest().name).shown.pattern) == HOOK | {(0, 4)}
