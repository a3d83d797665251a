"""The anywidget that carries the page's messages over a notebook's own channel."""

from pathlib import Path
from typing import Any

import anywidget
import traitlets
from IPython.core.getipython import get_ipython

from conwaylab.web.assets import assets
from conwaylab.web.client import Client
from conwaylab.web.editor import Editor
from conwaylab.web.messages import Header
from conwaylab.world.world import World

_PAGE = "editor.html", "editor.css"


class EditorWidget(anywidget.AnyWidget):  # type: ignore[misc]
    """Each place where the widget is shown is a page, which names itself in its messages."""

    _esm = Path(__file__).with_name("widget.bundle.js").read_text("utf-8")
    _assets = traitlets.Dict({name: assets()[name] for name in _PAGE}).tag(sync=True)

    def __init__(self, world: World) -> None:
        self.world = world
        self._editor = Editor(world)
        self._pages: dict[str, Client] = {}
        self._shell = get_ipython()
        super().__init__()
        self.on_msg(self._receive)
        if self._shell:
            self._shell.events.register("post_run_cell", self._after_cell)

    def _after_cell(self, _result: object) -> None:
        self._editor.refresh()

    def _receive(self, _widget: object, content: Any, _buffers: object) -> None:
        if not isinstance(content, dict) or not isinstance(page := content.get("page"), str):
            return

        def send(header: Header, payload: bytes) -> None:
            self.send({"page": page, "header": header}, [payload] if payload else [])

        if page not in self._pages:
            self._pages[page] = self._editor.connect(send)
        if content.get("isClosed"):
            self._editor.disconnect(self._pages.pop(page))
        else:
            self._editor.receive(self._pages[page], content.get("text"))

    def close(self) -> None:
        self._editor.close()
        if shell := self._shell:
            self._shell = None
            shell.events.unregister("post_run_cell", self._after_cell)
        super().close()
