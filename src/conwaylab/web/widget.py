"""The notebook widget, which carries the page's messages over the notebook's own channel.

"Cell" in this file means a notebook's cell of code.
"""

from pathlib import Path
from typing import Any

import anywidget
import traitlets
from IPython.core.getipython import get_ipython

from conwaylab.web.client import Client
from conwaylab.web.editor import Editor
from conwaylab.web.messages import ReplyHeader
from conwaylab.world.simulation import Simulation
from conwaylab.world.world import World, simulation_of

_STATIC = Path(__file__).with_name("static")
_PAGE_FILES = {name: (_STATIC / name).read_text("utf-8") for name in ("editor.html", "editor.css")}
_PAGE_TIMEOUT_SECONDS = 1.0  # A notebook does not tell the kernel when its tab is closed.


class SharedEditor(Editor):
    """A SharedEditor serves all the widgets of one world. It is suspended while a cell runs."""

    def __init__(self, world: World) -> None:
        super().__init__(world, timeout=_PAGE_TIMEOUT_SECONDS)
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

    def close(self) -> None:
        if self._shell:
            for event, hook in self._hooks.items():
                self._shell.events.unregister(event, hook)
        super().close()


_editors: dict[Simulation, SharedEditor] = {}


class EditorWidget(anywidget.AnyWidget):  # type: ignore[misc]
    """An EditorWidget shows the editor for `world`.

    A notebook may show one widget in several places. Each is a separate page, and puts its own id
    in its messages. anywidget reads the page's JavaScript from `_esm`.
    """

    _esm = Path(__file__).with_name("widget.bundle.js").read_text("utf-8")
    _assets = traitlets.Dict(_PAGE_FILES).tag(sync=True)

    def __init__(self, world: World) -> None:
        self.world = world
        simulation = simulation_of(world)
        self._editor = _editors[simulation] = _editors.get(simulation) or SharedEditor(world)
        self._editor.widgets.add(self)
        self._pages: dict[str, Client] = {}
        super().__init__()
        self.on_msg(self._receive)

    def _receive(self, _widget: object, content: Any, _buffers: object) -> None:
        """Pass a page's message to the editor. The page's first message connects it."""
        if not isinstance(content, dict) or not isinstance(page := content.get("page"), str):
            return

        def send(header: ReplyHeader, payload: bytes) -> None:
            self.send({"page": page, "header": header}, [payload] if payload else [])

        if page not in self._pages:
            self._pages[page] = self._editor.connect(send)
        if content.get("isClosed"):
            self._editor.disconnect(self._pages.pop(page))
        else:
            self._editor.receive(self._pages[page], content.get("text"))

    def close(self) -> None:
        """Disconnect the widget's pages, and close the editor if no other widget uses it."""
        if self in self._editor.widgets:
            self._editor.widgets.remove(self)
            while self._pages:
                self._editor.disconnect(self._pages.popitem()[1])
            if not self._editor.widgets:
                _editors.pop(self._editor.player.simulation).close()
        super().close()
