"""The notebook widget, which carries the page's messages over the notebook's own channel.

Some kernels fail to send a message unless it comes from their own handler. So the editor's replies
wait in a queue, and the page polls for them (`static/polling.js`). Each request from the page gets
one response, which is all that the widget ever sends.

A request has these fields:

- `page` is an id that the page chooses each time it connects.
- `number` counts the page's requests from 1.
- `texts` lists the page's messages for the editor, and may be empty.

The response repeats `page` and `number`, and adds these:

- `replies` lists the header and the payload's length for each reply. The payloads are joined into
  one binary buffer.
- `nextStep` is the number of seconds until the world next steps, or None if it is not running.
- `isConnected` is false if the widget has forgotten the page, which must then connect again.

A page that is closing sends only `page` and `isClosed`, and gets no response.

"Cell" in this file means a notebook's cell of code.
"""

import base64
from pathlib import Path
from typing import Any, NamedTuple

import anywidget
import traitlets
from IPython.core.getipython import get_ipython
from IPython.display import display

from conwaylab.web.client import Client
from conwaylab.web.editor import Editor
from conwaylab.web.messages import Reply
from conwaylab.web.reply_queue import ReplyQueue
from conwaylab.world.simulation import Simulation
from conwaylab.world.world import World, simulation_of

_STATIC = Path(__file__).with_name("static")
_PAGE_FILES = {name: (_STATIC / name).read_text("utf-8") for name in ("editor.html", "editor.css")}
_PAGE_TIMEOUT_SECONDS = 1.0  # A notebook does not tell the kernel when its tab is closed.
_FORGET_PAGE_SECONDS = 600.0
_MAX_WAIT_SECONDS = 0.02  # A request holds the kernel for up to this long if a reply is likely.


class SharedEditor(Editor):
    """A SharedEditor serves all the widgets of one world. It is suspended while a cell runs."""

    def __init__(self, world: World) -> None:
        super().__init__(world, timeout=_PAGE_TIMEOUT_SECONDS)
        self.player.may_autostart = False  # The world must not change behind its program's back.
        self.widgets: set[EditorWidget] = set()
        self._running_cells = 0  # A magic such as %%capture runs one cell inside another.
        self._hooks = {"pre_run_cell": self.before_cell, "post_run_cell": self.after_cell}
        self._shell = get_ipython()
        if self._shell:
            for event, hook in self._hooks.items():
                self._shell.events.register(event, hook)

    def before_cell(self, _info: object = None) -> None:
        self._running_cells += 1
        if self._running_cells == 1:
            self.suspend()

    def after_cell(self, _result: object = None) -> None:
        self._running_cells = max(self._running_cells - 1, 0)
        if not self._running_cells:
            self.resume()

    def seconds_until_step(self) -> float | None:
        """Return how long it is until the world steps, or None if it is paused or suspended."""
        return None if self._running_cells else self.player.seconds_until_tick()

    def close(self) -> None:
        if self._shell:
            for event, hook in self._hooks.items():
                self._shell.events.unregister(event, hook)
        super().close()


_editors: dict[Simulation, SharedEditor] = {}


class _Page(NamedTuple):
    client: Client
    replies: ReplyQueue


class EditorWidget(anywidget.AnyWidget):  # type: ignore[misc]
    """An EditorWidget shows the editor for `world`.

    A notebook may show one widget in several places. Each is a separate page, and puts its own id
    in its messages. anywidget reads the page's JavaScript from `_esm`.
    """

    _esm = Path(__file__).with_name("widget.bundle.js").read_text("utf-8")
    _assets = traitlets.Dict(_PAGE_FILES).tag(sync=True)
    # While JupyterLab shows the editor, this hides the picture in the output before it.
    _css = """
        .jp-NotebookPanel .jp-OutputArea-child:has(> .jp-RenderedImage):has(
            + .jp-OutputArea-child > .jp-OutputArea-output > .conwaylab-editor
        ) { display: none }
    """

    def __init__(self, world: World) -> None:
        self.world = world
        simulation = simulation_of(world)
        self._editor = _editors[simulation] = _editors.get(simulation) or SharedEditor(world)
        self._editor.widgets.add(self)
        self._pages: dict[str, _Page] = {}
        super().__init__()
        self.add_class("conwaylab-editor")
        self.on_msg(self._receive)

    def __repr__(self) -> str:
        simulation = simulation_of(self.world)
        return f"<Editor at generation {simulation.generation}: {simulation.describe()}>"

    def _repr_mimebundle_(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        """Return the widget, and a picture that a saved notebook can show with no kernel."""
        data, metadata = super()._repr_mimebundle_(**options)
        return data | {"image/png": base64.b64encode(self.world._repr_png_()).decode()}, metadata

    def _ipython_display_(self) -> None:
        """Display the picture and the widget as two outputs.

        JupyterLab always prefers an output's widget to its picture, even if the kernel has gone and
        all that it can show is an error.
        """
        data, metadata = self._repr_mimebundle_()
        picture = {"image/png": data.pop("image/png"), "text/plain": repr(self.world)}
        display(picture, raw=True)  # type: ignore[no-untyped-call]
        display(data, metadata=metadata, raw=True)  # type: ignore[no-untyped-call]

    def _receive(self, _widget: object, content: Any, _buffers: object) -> None:
        """Handle a message from a page, and ignore it if it is malformed."""
        match content:
            case {"page": str(page_id), "isClosed": True}:
                self._disconnect(page_id)
            case {"page": str(page_id), "number": int(number), "texts": list(texts)}:
                if number == 1:
                    self._connect(page_id)
                self._respond(page_id, number, self._exchange(page_id, texts))

    def _connect(self, page_id: str) -> None:
        """Add a page, and forget any that have made no request for a long time."""
        for other_id, other in list(self._pages.items()):
            if other_id == page_id or other.replies.seconds_since_take > _FORGET_PAGE_SECONDS:
                self._disconnect(other_id)
        replies = ReplyQueue()
        self._pages[page_id] = _Page(self._editor.connect(replies.put), replies)

    def _disconnect(self, page_id: str) -> None:
        if page := self._pages.pop(page_id, None):
            self._editor.disconnect(page.client)

    def _exchange(self, page_id: str, texts: list[object]) -> list[Reply]:
        """Pass a page's messages to the editor, and return the replies that are ready for it."""
        if not (page := self._pages.get(page_id)) or page.replies.has_overflowed:
            self._disconnect(page_id)
            return []
        for text in texts:
            self._editor.receive(page.client, text)
        is_reply_likely = texts or self._editor.seconds_until_step() is not None
        return page.replies.take(_MAX_WAIT_SECONDS if is_reply_likely else 0.0)

    def _respond(self, page_id: str, number: int, replies: list[Reply]) -> None:
        response = {
            "page": page_id,
            "number": number,
            "replies": [(header, len(payload)) for header, payload in replies],
            "nextStep": self._editor.seconds_until_step(),
            "isConnected": page_id in self._pages,
        }
        payloads = b"".join(payload for _, payload in replies)
        self.send(response, [payloads] if payloads else [])

    def close(self) -> None:
        """Disconnect the widget's pages, and close the editor if no other widget uses it."""
        if self in self._editor.widgets:
            self._editor.widgets.remove(self)
            for page_id in list(self._pages):
                self._disconnect(page_id)
            if not self._editor.widgets:
                _editors.pop(self._editor.player.simulation).close()
        super().close()
