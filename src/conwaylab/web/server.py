"""Runs the editor's web server, which listens only on the loopback address."""

import errno
import os
import secrets
import socket
import sys
import threading
import time
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn

from conwaylab.core.errors import LifeError, RunError, printable
from conwaylab.system.interrupts import WAIT_SECONDS
from conwaylab.system.workers import run_in_background
from conwaylab.web.app import make_app
from conwaylab.web.editor import Editor
from conwaylab.web.messages import MAX_MESSAGE_BYTES
from conwaylab.world.world import World


def serve(world: World, port: int | None, open_browser: bool) -> None:
    """Print the editor's address and serve it until Ctrl-C, which autosaves and is re-raised."""
    with running_server(world, port, autosaves=True) as address:
        print(address, flush=True)
        if open_browser:
            run_in_background(lambda: webbrowser.open(address))
        while True:
            time.sleep(WAIT_SECONDS)


@contextmanager
def running_server(world: World, port: int | None = None, autosaves: bool = False) -> Iterator[str]:
    """Run a server on another thread during this block, and yield its address with the token."""
    with _listen(port) as listener:
        editor = Editor(world, autosaves)
        token = secrets.token_urlsafe(24)
        config = uvicorn.Config(
            make_app(editor, token),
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
