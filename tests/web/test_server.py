"""The server: its guards, and its frames."""

import socket
from urllib.parse import urlsplit

import httpx
import numpy as np
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

import conwaylab as life
from conwaylab.web import server
from conwaylab.web.editor import FRAMES_IN_FLIGHT
from conwaylab.web.messages import decode_message
from tests.support import oracle
from tests.support.web_sockets import HOOK, hook_world, send, socket_to, until


@pytest.fixture(scope="module")
def address():
    with server.running_server(hook_world()) as address:
        yield address


def status_of(address, **headers):
    return httpx.get(address, headers=headers, trust_env=False, timeout=60).status_code


def test_the_page_needs_the_token_and_our_own_host_and_origin(address):
    bare = address.partition("?")[0]
    assert status_of(address) == 200
    assert {status_of(bare), status_of(address + "x"), status_of(bare + "?token=é")} == {403}
    assert status_of(address, Host="127.0.0.1.other.invalid") == 403
    assert status_of(address, Origin="http://other.invalid") == 403


def test_the_socket_needs_the_token_host_and_origin_too(address):
    for target, origin in [(address + "x", None), (address, "null"), (address, "http://localhost")]:
        with pytest.raises(InvalidStatus), socket_to(target, origin=origin):
            pass
    parts = urlsplit(address)
    with (
        socket.create_connection((parts.hostname, parts.port)) as ours,
        pytest.raises(InvalidStatus),
    ):
        connect(f"ws://other.invalid/ws?{parts.query}", sock=ours)


def test_the_page_can_name_no_path(address, tmp_path):
    bare = address.partition("?")[0]
    assert status_of(bare + "static/editor.js") == 200
    assert status_of(bare + "static/..%2Fapp.py") == 404
    life.World(life.pattern("glider")).save(path := tmp_path / "private.rle")
    with socket_to(address) as client:
        send(client, "load", text=str(path))
        until(client, "error")
        send(client, "download", format="rle")
        assert set(life.loads(until(client, "download")[1]).pattern) == HOOK


def test_too_long_a_message_closes_the_socket(monkeypatch):
    monkeypatch.setattr(server, "MAX_MESSAGE_BYTES", 1000)
    with server.running_server(hook_world()) as address, socket_to(address) as client:
        client.send("x" * 1001)
        with pytest.raises(ConnectionClosed, match="1009"):
            client.recv(60)


def test_a_frame_is_the_visible_cells_as_bits(address):
    with socket_to(address) as client:
        send(client, "resize", width=1100, height=500)
        header, payload = until(client, "frame")
    assert (header["columns"], header["rows"], len(payload)) == (11, 5, 7)
    assert len(header["colours"]) == 2
    bits = np.unpackbits(np.frombuffer(payload, np.uint8), count=55, bitorder="little")
    assert oracle.cells_of(bits.reshape(5, 11)) == HOOK


def test_a_page_that_does_not_acknowledge_gets_no_more_frames():
    with server.running_server(hook_world()) as address:  # noqa: SIM117
        with socket_to(address) as slow, socket_to(address) as quick:
            for client in (slow, quick):
                send(client, "resize", width=300, height=200)
            for generation in range(1, 9):
                send(quick, "step")
                until(quick, "frame", generation=str(generation))
            send(slow, "copy")
            kinds = iter(lambda: decode_message(slow.recv(60))[0]["type"], "clipboard")
            assert list(kinds).count("frame") <= FRAMES_IN_FLIGHT
            send(slow, "ack")
            assert until(slow, "frame")[0]["generation"] == "8"


def test_a_busy_port_is_refused(address):
    with pytest.raises(life.LifeError, match="in use"):
        server.serve(hook_world(), urlsplit(address).port, False)
