"""The Starlette application, and the guards that keep other sites out of it."""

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
from conwaylab.web.messages import Header, packed

_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost)(:[0-9]{1,5})?")
_LONGEST_OUTBOX = 16
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def _is_local(connection: HTTPConnection) -> bool:
    """Host stops a site that points its own name at loopback, and Origin stops any other."""
    host, origin = connection.headers.get("host", ""), connection.headers.get("origin")
    return bool(_LOOPBACK.fullmatch(host)) and origin in (None, f"http://{host}")


def make_app(editor: Editor, token: str) -> Starlette:
    def is_allowed(connection: HTTPConnection) -> bool:
        given = connection.query_params.get("token", "").encode(errors="replace")
        return _is_local(connection) and secrets.compare_digest(given, token.encode())

    async def page(request: Request) -> Response:
        if not is_allowed(request):
            return PlainTextResponse("Open the whole address that `life web` printed.", 403)
        text = assets()["index.html"].replace("<!-- editor.html -->", assets()["editor.html"])
        return Response(text, headers=_HEADERS, media_type="text/html")

    async def static(request: Request) -> Response:
        name = request.path_params["name"]
        if not _is_local(request):
            return PlainTextResponse("Forbidden", 403)
        if name not in assets():
            return PlainTextResponse("Not Found", 404)
        media_type = MEDIA_TYPES[os.path.splitext(name)[1]]
        return Response(assets()[name], headers=_HEADERS, media_type=media_type)

    async def stream(socket: WebSocket) -> None:
        if not is_allowed(socket):
            await socket.close(1008)
            return
        await socket.accept()
        await _relay(socket, editor)

    routes = [Route("/", page), Route("/static/{name}", static), WebSocketRoute("/ws", stream)]
    return Starlette(routes=routes)


async def _relay(socket: WebSocket, editor: Editor) -> None:
    loop = asyncio.get_running_loop()
    outbox: asyncio.Queue[bytes] = asyncio.Queue()

    def send(header: Header, payload: bytes) -> None:
        with suppress(RuntimeError):  # the loop has closed
            loop.call_soon_threadsafe(outbox.put_nowait, packed(header, payload))

    async def write() -> None:
        with suppress(WebSocketDisconnect, RuntimeError, OSError):
            while True:
                await socket.send_bytes(await outbox.get())

    client, writer = editor.connect(send), asyncio.create_task(write())
    try:
        while (event := await socket.receive())["type"] == "websocket.receive":
            editor.receive(client, event.get("text"))
            # Not reading is what slows a page that sends faster than it is served.
            while not writer.done() and (editor.is_backed_up or outbox.qsize() > _LONGEST_OUTBOX):
                await asyncio.sleep(0.005)
    finally:
        writer.cancel()
        editor.disconnect(client)
