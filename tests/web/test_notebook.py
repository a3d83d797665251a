"""The widget's Python side, in a real IPython, with the notebook's channel replaced by a queue."""

import json
import queue
import time

import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

import conwaylab as life
from conwaylab.web import notebook
from conwaylab.web import widget as widgets
from conwaylab.world.world import simulation_of
from tests.support import oracle
from tests.support.commands import wait_until
from tests.support.players import HOOK

SIZE = 11, 5


class Page:
    def __init__(self, world):
        self.widget, self._sent, self._count = life.view(world), queue.SimpleQueue(), 0
        self.widget.send = lambda content, buffers: self._sent.put(content["header"])
        self.do("resize", width=110, height=50)

    def send(self, kind, **fields):
        self._count += 1
        content = {"page": "a", "text": json.dumps({"type": kind, **fields})}
        self.widget._receive(self.widget, content, [])
        return self._count

    def until(self, is_wanted):
        while True:
            if (header := self._sent.get(timeout=60))["type"] == "frame":
                self.send("ack")
                if is_wanted(header):
                    return header

    def do(self, kind, **fields):
        number = self.send(kind, **fields)
        return self.until(lambda frame: frame["handled"] >= number and not frame["isRunning"])


@pytest.fixture
def world():
    return life.World(life.Pattern(HOOK), size=SIZE)


@pytest.fixture
def run_cell(world, monkeypatch, tmp_path):
    config = Config({"HistoryManager": {"enabled": False}})
    shell = InteractiveShell(str(tmp_path), user_ns={"world": world, "time": time}, config=config)
    monkeypatch.setattr(widgets, "get_ipython", lambda: shell)
    yield lambda code: shell.run_cell(code).raise_error()
    shell.restore_sys_module_state()


@pytest.fixture
def page(world, run_cell):
    page = Page(world)
    yield page
    page.widget.close()
    assert not widgets._editors


def test_edits_on_the_page_and_in_python_reach_each_other(world, page, run_cell):
    page.do("draw", x=75, y=15)
    page.do("settings", rule="B36/S23")
    assert (set(world.pattern), world.rule) == (HOOK | {(7, 1)}, "B36/S23")
    run_cell("world[0, 3] = 1")
    page.until(lambda frame: frame["population"] == "7")


def test_a_cell_that_changes_nothing_keeps_later_drawings_and_redo(world, page, run_cell):
    page.do("go_to", text="4")
    for x in (95, 105):
        page.do("draw", x=x, y=45)
    page.do("undo")
    page.do("go_to", text="2")
    run_cell("world.pattern = world.pattern; world[0, 0] = 0")
    assert page.do("go_to", text="4")["canRedo"]
    assert set(world.pattern) == oracle.step(HOOK, 4, size=SIZE) | {(9, 4)}


def test_what_a_cell_does_is_one_edit(world, page, run_cell):
    page.do("draw", x=95, y=45)
    run_cell("world[6, 2] = world[6, 3] = 1; world.step(3); world.comments.append('mine')")
    edited = HOOK | {(9, 4), (6, 2), (6, 3)}
    page.do("undo")
    assert (set(world.pattern), world.generation) == (HOOK | {(9, 4)}, 0)
    page.do("redo")
    assert (set(world.pattern), world.comments) == (oracle.step(edited, 3, size=SIZE), ["mine"])
    page.do("step_back")
    assert set(world.pattern) == oracle.step(edited, 2, size=SIZE)


def test_a_change_from_outside_any_cell_is_an_edit_too(world, page):
    page.do("go_to", text="3")
    world[10, 0] = 1
    page.do("undo")
    assert set(world.pattern) == oracle.step(HOOK, 3, size=SIZE)
    page.do("redo")
    assert set(world.pattern) == oracle.step(HOOK, 3, size=SIZE) | {(10, 0)}


def test_playing_waits_for_a_cell_and_for_a_page_that_has_gone(world, page, run_cell):
    page.send("speed", level=6)
    page.send("play")
    page.until(lambda frame: frame["generation"] != "0")
    run_cell(
        "before = world.generation; get_ipython().run_cell('pass'); time.sleep(0.2)\n"
        "assert world.generation == before"
    )
    page.until(lambda frame, before=world.generation: int(frame["generation"]) > before)
    wait_until(lambda: not page.widget._editor._is_watched)
    time.sleep(0.1)
    left_at = world.generation
    time.sleep(0.2)
    assert world.generation == left_at
    page.until(lambda frame: int(frame["generation"]) > left_at)


def test_a_cell_does_not_wait_for_a_thread_that_has_the_world(world, page, run_cell):
    with simulation_of(world).lock:
        run_cell("world[0, 3] = 1")
    assert page.do("fit")["population"] == "6"


def test_two_views_of_one_world_agree(world, page):
    other = Page(world)
    page.do("draw", x=95, y=45)
    assert other.until(lambda frame: frame["population"] == "6")["canUndo"]
    other.do("undo")
    other.widget.close()
    assert (page.do("step")["generation"], set(world.pattern)) == ("1", oracle.step(HOOK))


def test_view_names_the_missing_extra(monkeypatch):
    monkeypatch.setattr(notebook, "find_spec", lambda name: None)
    with pytest.raises(life.LifeError, match=r"conwaylab\[notebook\]"):
        life.view(life.World())
