"""The Starlette application, which serves the page, its static files and its WebSocket.

Any web site can make the user's browser send requests to a local port. So every request must have a
loopback Host header and no foreign Origin header. The page and the WebSocket also need a secret
token, which is in the address that `life web` prints.
"""

import asyncio
import os
import re
import secrets
from contextlib import suppress

from starlette.applications import Starlette
from starlette.requests import HTTPConnection, Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route, WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from conwaylab.web.assets import MEDIA_TYPES, assets
from conwaylab.web.editor import Editor
from conwaylab.web.messages import Header, encode_message

_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost)(:[0-9]{1,5})?")
_MAX_OUTBOX = 16
_SECURITY_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def _is_local(connection: HTTPConnection) -> bool:
    """Return whether a request is addressed to loopback, and does not come from another site.

    Checking Host stops DNS rebinding, in which a site points its own name at loopback.
    """
    host, origin = connection.headers.get("host", ""), connection.headers.get("origin")
    return bool(_LOOPBACK.fullmatch(host)) and origin in (None, f"http://{host}")


def make_app(editor: Editor, token: str) -> Starlette:
    """Return the application that connects pages to `editor`, if they know the token."""

    def is_allowed(connection: HTTPConnection) -> bool:
        given = connection.query_params.get("token", "").encode(errors="replace")
        return _is_local(connection) and secrets.compare_digest(given, token.encode())

    async def page(request: Request) -> Response:
        if not is_allowed(request):
            return PlainTextResponse("Open the whole address that `life web` printed.", 403)
        text = assets()["index.html"].replace("<!-- editor.html -->", assets()["editor.html"])
        return Response(text, headers=_SECURITY_HEADERS, media_type="text/html")

    async def static(request: Request) -> Response:
        name = request.path_params["name"]
        if not _is_local(request):
            return PlainTextResponse("Forbidden", 403)
        if name not in assets():
            return PlainTextResponse("Not Found", 404)
        media_type = MEDIA_TYPES[os.path.splitext(name)[1]]
        return Response(assets()[name], headers=_SECURITY_HEADERS, media_type=media_type)

    async def stream(socket: WebSocket) -> None:
        if is_allowed(socket):
            await socket.accept()
            await _relay(socket, editor)
        else:
            await socket.close(1008)  # This is the WebSocket code for a policy violation.

    routes = [Route("/", page), Route("/static/{name}", static), WebSocketRoute("/ws", stream)]
    return Starlette(routes=routes)


async def _relay(socket: WebSocket, editor: Editor) -> None:
    """Pass messages both ways between a page and the editor, until the page disconnects."""
    loop = asyncio.get_running_loop()
    outbox: asyncio.Queue[bytes] = asyncio.Queue()

    def send(header: Header, payload: bytes) -> None:
        with suppress(RuntimeError):  # The event loop may have closed.
            loop.call_soon_threadsafe(outbox.put_nowait, encode_message(header, payload))

    async def write() -> None:
        with suppress(WebSocketDisconnect, RuntimeError, OSError):
            while True:
                await socket.send_bytes(await outbox.get())

    client = editor.connect(send)
    writer = asyncio.create_task(write())
    try:
        while (event := await socket.receive())["type"] == "websocket.receive":
            editor.receive(client, event.get("text"))
            # Apply backpressure: while we do not read, a page that sends too fast has to wait.
            while not writer.done() and (editor.is_backed_up or outbox.qsize() > _MAX_OUTBOX):
                await asyncio.sleep(0.005)
    finally:
        writer.cancel()
        editor.disconnect(client)
