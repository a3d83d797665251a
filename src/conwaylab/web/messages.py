"""The format of the messages between the page and the editor.

The page sends JSON objects with a `type`. Its positions are pixels on its canvas and its large
numbers are strings, so that JavaScript never has to hold a coordinate or a generation.
The editor sends a JSON header and a payload of bytes. On a WebSocket those make one binary message:
the header's length in four big-endian bytes, then the header, then the payload.
"""

import base64
import json
from collections.abc import Collection
from typing import Any

from conwaylab.core.errors import LifeError, quoted

MAX_MESSAGE_BYTES = 64 << 20
_MAX_PIXEL = 1 << 15

ReplyHeader = dict[str, Any]
Reply = tuple[ReplyHeader, bytes]


class Message:
    """A Message comes from the page. Reading a missing or invalid field raises LifeError."""

    def __init__(self, text: object) -> None:
        if not isinstance(text, str) or len(text) > MAX_MESSAGE_BYTES:
            raise LifeError(f"a message must be text of at most {MAX_MESSAGE_BYTES >> 20} MB")
        try:
            self._fields = json.loads(text)
        except (ValueError, RecursionError):
            self._fields = None
        if not isinstance(self._fields, dict):
            raise LifeError("a message must be a JSON object")

    def has(self, name: str) -> bool:
        return self._fields.get(name) is not None

    def value(self, name: str) -> object:
        """Return a field of any type, which the caller must check, or None if it is missing."""
        return self._fields.get(name)

    def flag(self, name: str) -> bool:
        """Return whether a field is true. A missing field counts as false."""
        return self._fields.get(name) is True

    def text(self, name: str) -> str:
        if not isinstance(value := self._fields.get(name), str):
            raise LifeError(f"the message's {name} must be text")
        # JSON can contain half of a surrogate pair, which could not be saved as UTF-8.
        return value.encode(errors="replace").decode()

    def choice(self, name: str, choices: Collection[str]) -> str:
        """Return a text field, which must be one of `choices`."""
        if (value := self.text(name)) not in choices:
            raise LifeError(f"unknown {name} {quoted(value)}")
        return value

    def data(self, name: str) -> bytes:
        """Return the bytes of a base64 field."""
        text = self.text(name)
        try:
            return base64.b64decode(text, validate=True)
        except ValueError:
            raise LifeError(f"the message's {name} must be base64") from None

    def integer(self, name: str, least: int = -_MAX_PIXEL, most: int = _MAX_PIXEL) -> int:
        value = self._fields.get(name)
        if type(value) is not int or not least <= value <= most:
            raise LifeError(f"{name} must be a whole number from {least} to {most}")
        return value

    def pixel(self) -> tuple[int, int]:
        """Return the fields `x` and `y`."""
        return self.integer("x"), self.integer("y")


def encode_message(header: ReplyHeader, payload: bytes) -> bytes:
    """Return the WebSocket message for a header and its payload."""
    text = json.dumps(header, separators=(",", ":")).encode()
    return len(text).to_bytes(4) + text + payload


def decode_message(data: bytes) -> Reply:
    """Split a WebSocket message into its header and payload, as the page does."""
    end = 4 + int.from_bytes(data[:4])
    return json.loads(data[4:end]), data[end:]
