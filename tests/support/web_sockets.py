"""Talking to the web server over its socket, as the page does."""

import json

from websockets.sync.client import connect

import conwaylab as life
from conwaylab.web.messages import decode_message

HOOK = {(2, 1), (3, 1), (4, 1), (5, 1), (5, 2)}


def hook_world():
    return life.World(life.Pattern(HOOK), size=(11, 5))


def socket_to(address, **options):
    return connect(address.replace("http", "ws", 1).replace("/?", "/ws?"), proxy=None, **options)


def send(client, kind, **fields):
    client.send(json.dumps({"type": kind, **fields}))


def until(client, kind, **fields):
    """Return the next message of this type with these fields, acknowledging any frames."""
    while True:
        header, payload = decode_message(client.recv(60))
        if header["type"] == "frame":
            send(client, "ack")
        if header["type"] == kind and fields.items() <= header.items():
            return header, payload
