"""The page in Firefox, over WebDriver BiDi, since Playwright drives only its own build of it."""

import itertools
import json
import shutil
import subprocess

import pytest
from websockets.sync.client import connect

from conwaylab.web.server import running_server
from tests.support import oracle
from tests.support.commands import wait_until
from tests.support.environment import require
from tests.support.pages import HOOK, board, pixel_in

CONTROL = "\ue009"


class Firefox:
    def __init__(self, socket):
        self._socket, self._numbers = socket, itertools.count()
        self.call("session.new", capabilities={})
        self.tab = self.call("browsingContext.getTree")["contexts"][0]["context"]

    def call(self, method, **params):
        self._socket.send(
            json.dumps({"id": next(self._numbers), "method": method, "params": params})
        )
        reply = json.loads(self._socket.recv(60))
        assert reply["type"] == "success", reply
        return reply["result"]

    def value(self, script):
        options = {"target": {"context": self.tab}, "awaitPromise": True}
        answer = self.call("script.evaluate", expression=f"JSON.stringify({script})", **options)
        return json.loads(answer["result"]["value"])

    def shows(self, name, text):
        wait_until(lambda: self.value(f"document.getElementById('{name}').textContent") == text)

    def _act(self, kind, actions):
        source = {"type": kind, "id": kind, "actions": actions}
        self.call("input.performActions", context=self.tab, actions=[source])

    def press(self, *chord):
        downs = [{"type": "keyDown", "value": key} for key in chord]
        self._act("key", downs + [{"type": "keyUp", "value": key} for key in reversed(chord)])

    def _move_to(self, x, y):
        box = self.value("document.getElementById('cells').getBoundingClientRect()")
        x, y = pixel_in(box, x, y)
        return {"type": "pointerMove", "x": round(x), "y": round(y)}

    def drag(self, start, end):
        down, up = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        self._act("pointer", [self._move_to(*start), down, self._move_to(*end), up])


@pytest.fixture
def firefox(tmp_path):
    require(program := shutil.which("firefox-esr") or shutil.which("firefox"), "Firefox")
    (tmp_path / "user.js").write_text('user_pref("network.dns.disabled", true);')  # no calling home
    command = [program, "--headless", "--remote-debugging-port=0", "--profile", tmp_path]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(line for line in process.stderr if "BiDi listening" in line).split()[-1]
            with connect(f"{address}/session", proxy=None) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()


@pytest.mark.slow
def test_draw_step_copy_and_paste(firefox):
    with running_server(world := board()) as address:
        firefox.call("browsingContext.navigate", context=firefox.tab, url=address, wait="complete")
        firefox.shows("population", "0")
        firefox.drag((2, 1), (5, 1))
        firefox.drag((5, 2), (5, 2))
        firefox.shows("population", "5")
        assert set(world.pattern) == HOOK
        firefox.press(" ")
        firefox.shows("generation", "1")
        stepped = oracle.step(HOOK)
        assert set(world.pattern) == stepped
        firefox.press("s")
        firefox.drag((1, 0), (8, 4))
        firefox.press(CONTROL, "c")
        firefox.shows("message", "Copied as RLE.")
        firefox.press(CONTROL, "v")
        firefox.shows("arrange-text", "Click to place")
        firefox.drag((12, 7), (12, 7))
        firefox.shows("population", str(2 * len(stepped)))
        assert set(world.pattern) == stepped | {(x + 8, y + 6) for x, y in stepped}
