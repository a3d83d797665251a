"""The widget's Python side, in a real IPython, with the notebook's channel replaced by a list."""

import base64
import json
import threading
import time
from collections import deque

import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

import conwaylab as life
from conwaylab.web import notebook, reply_queue
from conwaylab.web import widget as widgets
from conwaylab.world.world import simulation_of
from tests.render.test_images import live_cells, opened
from tests.support import oracle
from tests.support.commands import wait_until
from tests.support.players import HOOK

SIZE = 11, 5


class Page:
    """A Page polls a widget as the real one does, and fails if anything comes but a response."""

    def __init__(self, world, widget=None, name="a"):
        self.widget, self._name = widget or life.view(world), name
        self.replies, self._sent = deque(), []
        self._message_count = self._request_count = 0
        self.do("resize", width=110, height=50)

    def _record(self, content, buffers):
        self._sent.append((threading.current_thread(), content, b"".join(buffers)))

    def request(self, *texts):
        assert not self._sent
        self._request_count += 1
        self.widget.send = self._record
        content = {"page": self._name, "number": self._request_count, "texts": list(texts)}
        self.widget._receive(self.widget, content, [])
        thread, response, payloads = self._sent.pop()
        assert (thread, self._sent) == (threading.current_thread(), [])
        assert (response["page"], response["number"]) == (self._name, self._request_count)
        for header, length in response["replies"]:
            self.replies.append((header, payloads[:length]))
            payloads = payloads[length:]
        return response

    def send(self, kind, **fields):
        self._message_count += 1
        self.request(json.dumps({"type": kind, **fields}))
        return self._message_count

    def next_reply(self, kind):
        while True:
            wait_until(lambda: self.replies or self.request()["replies"])
            header, payload = self.replies.popleft()
            if header["type"] == "frame":
                self.send("ack")
            if header["type"] == kind:
                return header, payload

    def until(self, is_wanted):
        while not is_wanted(frame := self.next_reply("frame")[0]):
            pass
        return frame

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


def test_the_widget_carries_a_picture_and_a_description(world, page):
    world.step()
    data, _ = page.widget._repr_mimebundle_()
    image, cells = opened(base64.b64decode(data["image/png"])), oracle.step(HOOK, size=SIZE)
    assert live_cells(image, image.width // SIZE[0]) == cells
    assert data["text/plain"].startswith(f"<Editor at generation 1: {len(cells)} cells alive")
    assert data["application/vnd.jupyter.widget-view+json"]["model_id"] == page.widget.model_id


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


def test_every_reply_waits_for_a_request_and_is_sent_by_its_handler(world, page, run_cell):
    page.send("download", format="rle")
    assert set(life.load(page.next_reply("download")[1].decode()).pattern) == HOOK
    page.widget._pages["a"].client.send({"type": "unprompted"}, b"\0\1")
    run_cell("world[0, 3] = 1; time.sleep(0.1)")
    assert page.next_reply("unprompted") == ({"type": "unprompted"}, b"\0\1")
    page.until(lambda frame: frame["population"] == "6")


def test_a_request_during_a_cell_gets_a_response_and_its_messages_wait(world, page):
    page.widget._editor.before_cell()
    number = page.send("step")
    assert (page.request()["nextStep"], world.generation) == (None, 0)
    page.widget._editor.after_cell()
    page.until(lambda frame: frame["handled"] >= number and frame["generation"] == "1")
    assert set(world.pattern) == oracle.step(HOOK, size=SIZE)


def test_the_page_is_told_when_the_next_step_is_due(page):
    assert page.request()["nextStep"] is None
    page.send("speed", level=0)
    page.send("play")
    page.until(lambda frame: frame["isRunning"])
    assert 0 <= page.request()["nextStep"] <= 1


def test_replies_do_not_pile_up_for_a_page_that_has_gone(page):
    client, replies = page.widget._pages["a"]
    for _ in range(2 * reply_queue.MAX_REPLIES):
        client.send({"type": "notice"}, b"")
    assert not replies.take(0)
    assert not page.request()["isConnected"]
    assert not page.widget._pages


def test_a_new_page_displaces_only_those_that_have_long_been_silent(world, page, monkeypatch):
    Page(world, page.widget, "b")
    assert page.request()["isConnected"]
    monkeypatch.setattr(widgets, "_FORGET_PAGE_SECONDS", 0)
    Page(world, page.widget, "c")
    assert not page.request('{"type": "clear"}')["isConnected"]
    assert (list(page.widget._pages), set(world.pattern)) == (["c"], HOOK)


def test_malformed_requests_are_ignored(page):
    for content in (None, {}, {"page": 1}, {"page": "a", "number": 1, "texts": "step"}):
        page.widget._receive(page.widget, content, [])
    page.widget._receive(page.widget, {"page": "unknown", "isClosed": True}, [])
    assert page.do("step")["generation"] == "1"


def test_view_names_the_missing_extra(monkeypatch):
    monkeypatch.setattr(notebook, "find_spec", lambda name: None)
    with pytest.raises(life.LifeError, match=r"conwaylab\[notebook\]"):
        life.view(life.World())


def test_a_notebook_ignores_a_scripts_autostart(world):
    world.comments.append("[[ AUTOSTART GPS 15 ]]")
    page = Page(world)
    number = page.send("zoom", steps=1)
    frame = page.until(lambda frame: frame["handled"] >= number)
    page.widget.close()
    assert (frame["speedLabel"], frame["isRunning"], world.generation) == ("15 gen/s", False, 0)
