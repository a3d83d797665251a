"""The page's messages, and the server's.

The page sends JSON objects with a `type`. Its positions are pixels on its canvas and its large
numbers are strings, so that JavaScript never has to hold a coordinate or a generation.
The server sends a JSON header and some bytes. On a WebSocket they travel as one binary message,
after the header's length in four bytes.
"""

import base64
import json
from collections.abc import Collection
from typing import Any

from conwaylab.core.errors import LifeError, quoted

MESSAGE_BYTES = 64 << 20
_FARTHEST_PIXEL = 1 << 15

Header = dict[str, Any]


class Message:
    """A message from the page. Each field is checked as it is read."""

    def __init__(self, text: object) -> None:
        if not isinstance(text, str) or len(text) > MESSAGE_BYTES:
            raise LifeError(f"a message must be text of at most {MESSAGE_BYTES >> 20} MB")
        try:
            self._fields = json.loads(text)
        except (ValueError, RecursionError):
            self._fields = None
        if not isinstance(self._fields, dict):
            raise LifeError("a message must be a JSON object")

    def has(self, name: str) -> bool:
        return self._fields.get(name) is not None

    def flag(self, name: str) -> bool:
        return self._fields.get(name) is True

    def text(self, name: str) -> str:
        if not isinstance(value := self._fields.get(name), str):
            raise LifeError(f"the message's {name} must be text")
        # JSON can spell half of a surrogate pair, which no file can hold.
        return value.encode(errors="replace").decode()

    def choice(self, name: str, choices: Collection[str]) -> str:
        if (value := self.text(name)) not in choices:
            raise LifeError(f"unknown {name} {quoted(value)}")
        return value

    def data(self, name: str) -> bytes:
        text = self.text(name)
        try:
            return base64.b64decode(text, validate=True)
        except ValueError:
            raise LifeError(f"the message's {name} must be base64") from None

    def integer(self, name: str, least: int = -_FARTHEST_PIXEL, most: int = _FARTHEST_PIXEL) -> int:
        value = self._fields.get(name)
        if type(value) is not int or not least <= value <= most:
            raise LifeError(f"{name} must be a whole number from {least} to {most}")
        return value

    def pixel(self) -> tuple[int, int]:
        return self.integer("x"), self.integer("y")


def packed(header: Header, payload: bytes) -> bytes:
    text = json.dumps(header, separators=(",", ":")).encode()
    return len(text).to_bytes(4) + text + payload


def unpacked(data: bytes) -> tuple[Header, bytes]:
    end = 4 + int.from_bytes(data[:4])
    return json.loads(data[4:end]), data[end:]
