"""The notebook's widget in Chromium."""

from collections import deque
from contextlib import closing

import pytest
from playwright.sync_api import expect

import conwaylab as life
from tests.support import oracle
from tests.support.pages import HOOK, board, button, pixel, shows

# What a notebook does with a widget: import its one module, and carry its messages both ways.
NOTEBOOK = """async ([source, assets]) => {
    const address = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
    window.listeners = {};
    const on = (event, listener) => (listeners[event] = listener);
    setInterval(async () => {
        for (const [content, bytes] of await fromPython())
            listeners["msg:custom"](content, [new DataView(Uint8Array.from(bytes).buffer)]);
    }, 20);
    const model = { get: () => assets, send: (content) => toPython(content), on };
    (await import(address)).default.render({ model, el: document.body });
}"""


@pytest.mark.slow
def test_the_notebooks_widget_runs_from_its_bundle(browser):
    widget, sent = life.view(world := board(HOOK - {(5, 2)})), deque()
    widget.send = lambda content, buffers: sent.append([content, list(b"".join(buffers))])
    with browser.new_context() as context, closing(widget):
        page = context.new_page()
        page.expose_function("toPython", lambda content: widget._receive(widget, content, []))
        page.expose_function("fromPython", lambda: [sent.popleft() for _ in range(len(sent))])
        page.evaluate(NOTEBOOK, [widget._esm, widget._assets])
        shows(page, population=4)
        page.mouse.click(*pixel(page, 5, 2))
        button(page, "Step").click()
        shows(page, generation=1)
        assert set(world.pattern) == oracle.step(HOOK, size=(20, 12))
        large = {"name": "a.rle", "mimeType": "text/plain", "buffer": bytes((7 << 20) + 1)}
        page.locator("#file-input").set_input_files(large)
        expect(page.locator("#message")).to_contain_text("up to 7 MB")
        widget._receive = lambda *_: None  # the kernel restarts
        page.evaluate("listeners.comm_live_update()")
        expect(page.get_by_text("Python is not answering")).to_be_visible()
