"""Chromium and Firefox, for the tests of the editor's page and of standalone pages."""

import itertools
import json
import shutil
import subprocess
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright
from websockets.sync.client import connect

import conwaylab as life
from conwaylab.web.server import running_server
from tests.support.commands import wait_until

HOOK = {(2, 1), (3, 1), (4, 1), (5, 1), (5, 2)}
OFFLINE_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
# Counts the page's messages and the server's frames, and keeps the sockets for a test to close.
SOCKET_SPY = """
Object.assign(window, { sockets: [], sent: 0, asked: 0, answered: 0 });
window.WebSocket = class extends WebSocket {
    constructor(address) {
        super(address);
        sockets.push(this);
        this.addEventListener("message", ({ data }) => {
            const text = new Uint8Array(data, 4, new DataView(data).getUint32(0));
            answered = JSON.parse(new TextDecoder().decode(text)).handled ?? answered;
        });
    }
    send(text) {
        sent += 1;
        if (!text.includes('"ack"')) asked = sent;
        super.send(text);
    }
};"""
expect.set_options(timeout=60_000)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=OFFLINE_FLAGS
        )


@contextmanager
def visiting(browser, servers):
    """Yield a function that serves a world and opens its page. No page may raise an error."""
    errors = []

    def visit(world, width=1100, autosaves=False, height=700, scripts=None, **options):
        context = browser.new_context(viewport={"width": width, "height": height}, **options)
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.add_init_script(SOCKET_SPY)
        page.goto(servers.enter_context(running_server(world, None, autosaves, scripts)))
        shows(page, population=world.population)
        return page

    yield visit
    for context in browser.contexts:
        context.close()
    assert not errors


def board(cells=(), rule="B3/S23"):
    return life.World(life.Pattern(cells), rule, size=(20, 12))


def shows(page, **texts):
    for name, text in texts.items():
        expect(page.locator(f"#{name}")).to_have_text(str(text))


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def pixel(page, x, y):
    return pixel_in(page.locator("#cells").bounding_box(), x, y)


def pixel_in(box, x, y):
    """Return the pixel in the middle of a cell of a 20x12 board that fills the canvas."""
    size = min(box["width"] // 20, box["height"] // 12)
    middle = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    return middle[0] + (x - 9.5) * size, middle[1] + (y - 5.5) * size


def drag(page, start, end):
    page.mouse.move(*pixel(page, *start))
    page.mouse.down()
    page.mouse.move(*pixel(page, *end))
    page.mouse.up()


def colour_of(page, x, y):
    script = """([x, y]) => {
        const canvas = document.querySelector("#cells"), box = canvas.getBoundingClientRect();
        return [...canvas.getContext("2d").getImageData(x - box.x, y - box.y, 1, 1).data];
    }"""
    return tuple(page.evaluate(script, list(pixel(page, x, y))))


def settle(page):
    """Wait until the page has painted the server's answer to all that it has sent."""
    page.evaluate("new Promise(requestAnimationFrame)")
    page.wait_for_function("() => answered >= asked")
    page.evaluate("new Promise(requestAnimationFrame)")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
        settle(page)


def cells(page, world):
    settle(page)
    return set(world.pattern)


PASTE = """text => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    document.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
}"""


def start_paste(page, text):
    page.evaluate(PASTE, text)
    settle(page)


def fingers(page, wait=settle):
    session = page.context.new_cdp_session(page)

    def touch(kind, *places):
        points = [{"x": x, "y": y, "id": n} for n, (x, y) in enumerate(places)]
        session.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
        wait(page)

    return touch


def drop_file(page, name, data):
    script = """([name, bytes]) => {
        const dropped = new DataTransfer();
        dropped.items.add(new File([new Uint8Array(bytes)], name));
        return dropped;
    }"""
    transfer = page.evaluate_handle(script, [name, [*data]])
    page.dispatch_event("#cells", "drop", {"dataTransfer": transfer})


def go_to(page, generation):
    page.get_by_label("Go to generation").fill(str(generation))
    button(page, "Go").click()
    shows(page, generation=f"{generation:,}" if generation > 9999 else generation, play="Play")
    settle(page)


class Firefox:
    """Firefox over WebDriver BiDi, since Playwright drives only its own build of it."""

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

    def goto(self, address):
        self.call("browsingContext.navigate", context=self.tab, url=address, wait="complete")

    def value(self, script):
        options = {"target": {"context": self.tab}, "awaitPromise": True}
        expression = f"(async () => JSON.stringify({script}))()"
        answer = self.call("script.evaluate", expression=expression, **options)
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


@contextmanager
def firefox(program, profile):
    (profile / "user.js").write_text('user_pref("network.dns.disabled", true);')  # no calling home
    command = [program, "--headless", "--remote-debugging-port=0", "--profile", profile]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(line for line in process.stderr if "BiDi listening" in line).split()[-1]
            with connect(f"{address}/session", proxy=None) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()
