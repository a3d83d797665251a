"""Chromium on a real server, for the tests of the page."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

import conwaylab as life
from conwaylab.web.server import running_server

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

    def visit(world, width=1100, autosaves=False, height=700, **options):
        context = browser.new_context(viewport={"width": width, "height": height}, **options)
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.add_init_script(SOCKET_SPY)
        page.goto(servers.enter_context(running_server(world, None, autosaves)))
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


def fingers(page):
    session = page.context.new_cdp_session(page)

    def touch(kind, *places):
        points = [{"x": x, "y": y, "id": n} for n, (x, y) in enumerate(places)]
        session.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
        settle(page)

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
