"""The editor's web server, which serves the page, its static files and its WebSocket.

It listens only on the loopback address, but any web site can make the user's browser send requests
to a local port. So every request must have a loopback Host header and no foreign Origin header. The
page and the WebSocket also need a secret token, which is in the address that `life web` prints.
"""

import asyncio
import errno
import os
import re
import secrets
import socket
import sys
import threading
import time
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.requests import HTTPConnection, Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route, WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from conwaylab.core.errors import LifeError, RunError, printable
from conwaylab.system.files import StrPath
from conwaylab.system.interrupts import WAIT_SECONDS
from conwaylab.system.workers import run_in_background
from conwaylab.web.editor import Editor
from conwaylab.web.messages import MAX_MESSAGE_BYTES, ReplyHeader, encode_message
from conwaylab.world.world import World

_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost)(:[0-9]{1,5})?")
_MAX_OUTBOX = 16
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".html": "text/html"}
_SECURITY_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def serve(world: World, port: int | None, open_browser: bool, scripts: str | None = None) -> None:
    """Print the editor's address and serve it until Ctrl-C, which autosaves and is re-raised."""
    with running_server(world, port, autosaves=True, scripts=scripts) as address:
        print(address, flush=True)
        if open_browser:
            run_in_background(lambda: webbrowser.open(address))
        while True:
            time.sleep(WAIT_SECONDS)


@contextmanager
def running_server(
    world: World, port: int | None = None, autosaves: bool = False, scripts: StrPath | None = None
) -> Iterator[str]:
    """Run a server on another thread during this block, and yield its address with the token."""
    with _listen(port) as listener:
        editor = Editor(world, autosaves, scripts=scripts)
        token = secrets.token_urlsafe(24)
        config = uvicorn.Config(
            _make_app(editor, token),
            log_config=None,
            log_level="critical",
            lifespan="off",
            ws_max_size=MAX_MESSAGE_BYTES,
            ws_per_message_deflate=False,  # On loopback, compression costs more than it saves.
            ws_ping_interval=None,
        )
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        try:
            thread.start()
            while not server.started:
                if not thread.is_alive():
                    raise RunError("the web server did not start")
                time.sleep(0.01)
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/?token={token}"
        finally:
            server.should_exit = True
            try:
                editor.close()
            except LifeError as error:
                print(printable(str(error)), file=sys.stderr)
            thread.join(0.4)


def _listen(port: int | None) -> socket.socket:
    """Return a socket that listens on a loopback port. With 0 or None, any free port is taken."""
    if not 0 <= (port or 0) <= 65535:
        raise LifeError(f"a port is a number from 0 to 65535, not {port}")
    try:
        listener = socket.create_server(("127.0.0.1", port or 0))
    except OSError as error:
        cause = os.strerror(error.errno).lower() if error.errno else str(error)
        if error.errno == errno.EADDRINUSE:  # On Windows, `os.strerror` has no text for this.
            cause = "address already in use"
        raise LifeError(f"cannot listen on port {port or 0}: {cause}") from None
    # Connections inherit this. Without it a small frame can wait 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _is_local(connection: HTTPConnection) -> bool:
    """Return whether a request is addressed to loopback, and does not come from another site.

    Checking Host stops DNS rebinding, in which a site points its own name at loopback.
    """
    host, origin = connection.headers.get("host", ""), connection.headers.get("origin")
    return bool(_LOOPBACK.fullmatch(host)) and origin in (None, f"http://{host}")


def _make_app(editor: Editor, token: str) -> Starlette:
    """Return the application that connects pages to `editor`, if they know the token."""
    # Requests are answered from this dictionary, so they never reach the disk.
    paths = Path(__file__).with_name("static").iterdir()
    assets = {path.name: path.read_text("utf-8") for path in paths if path.suffix in _MEDIA_TYPES}

    def is_allowed(connection: HTTPConnection) -> bool:
        given = connection.query_params.get("token", "").encode(errors="replace")
        return _is_local(connection) and secrets.compare_digest(given, token.encode())

    async def page(request: Request) -> Response:
        if not is_allowed(request):
            return PlainTextResponse("Open the whole address that `life web` printed.", 403)
        text = assets["index.html"].replace("<!-- editor.html -->", assets["editor.html"])
        return Response(text, headers=_SECURITY_HEADERS, media_type="text/html")

    async def static(request: Request) -> Response:
        name = request.path_params["name"]
        if not _is_local(request):
            return PlainTextResponse("Forbidden", 403)
        if name not in assets:
            return PlainTextResponse("Not Found", 404)
        media_type = _MEDIA_TYPES[Path(name).suffix]
        return Response(assets[name], headers=_SECURITY_HEADERS, media_type=media_type)

    async def stream(websocket: WebSocket) -> None:
        if is_allowed(websocket):
            await websocket.accept()
            await _relay(websocket, editor)
        else:
            await websocket.close(1008)  # This is the WebSocket code for a policy violation.

    routes = [Route("/", page), Route("/static/{name}", static), WebSocketRoute("/ws", stream)]
    return Starlette(routes=routes)


async def _relay(websocket: WebSocket, editor: Editor) -> None:
    """Pass messages both ways between a page and the editor, until the page disconnects."""
    loop = asyncio.get_running_loop()
    outbox: asyncio.Queue[bytes] = asyncio.Queue()

    def send(header: ReplyHeader, payload: bytes) -> None:
        with suppress(RuntimeError):  # The event loop may have closed.
            loop.call_soon_threadsafe(outbox.put_nowait, encode_message(header, payload))

    async def write() -> None:
        with suppress(WebSocketDisconnect, RuntimeError, OSError):
            while True:
                await websocket.send_bytes(await outbox.get())

    client = editor.connect(send)
    writer = asyncio.create_task(write())
    try:
        while (event := await websocket.receive())["type"] == "websocket.receive":
            editor.receive(client, event.get("text"))
            # Apply backpressure: while we do not read, a page that sends too fast has to wait.
            while not writer.done() and (editor.is_backed_up or outbox.qsize() > _MAX_OUTBOX):
                await asyncio.sleep(0.005)
    finally:
        writer.cancel()
        editor.disconnect(client)
