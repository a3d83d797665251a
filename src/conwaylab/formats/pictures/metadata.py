"""Embeds a world in the pictures and pages that we write, so that they read back exactly.

The payload is a macrocell file, compressed with gzip. A PNG has it in a private chunk, which paint
programs must drop when they change the pixels. A GIF has it in an application extension before its
first frame. An SVG has it in base64, as in `<svg ... data-conwaylab="H4sIAAAA...">`. An empty
payload means that the world was too large to embed.

A standalone page has RLE instead, which its own script reads too. That is compressed with gzip, and
is in the attribute `data-conwaylab-rle`, in the base64 alphabet for URLs.
"""

import base64
import re
import struct
from contextlib import suppress

from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError
from conwaylab.core.operations.patterns import size_in_bytes
from conwaylab.formats.writing import gzip_compress, write

PNG_CHUNK = b"liFE"
# These limit the pattern's size in memory, which is about a bit for each cell of a random board.
_MAX_PATTERN_BYTES = 16 << 20
_MAX_SCALED_PATTERN_BYTES = 1 << 20  # This is for a picture with several cells to a pixel.
_GIF_EXTENSION_START = b"!\xff\x0bconwaylab01"
# Our GIFs start with the size, the palette, and the extension that makes the animation loop.
_GIF_HEADER_BYTES = 13 + 3 * 256 + 19
_GIF_BLOCK_BYTES = 255
_SVG_ATTRIBUTE = "data-conwaylab"
# This matches an opening <svg> tag as far as our attribute, and captures the base64.
_SVG_TAG = re.compile(rb'\s*+<svg [^>]{0,400}?%b="([A-Za-z0-9+/=]*+)"' % _SVG_ATTRIBUTE.encode())
_PAGE_START = re.compile(rb"(?i)\s*+<(?:!doctype html|html)")
_PAGE_ATTRIBUTE = re.compile(rb'data-conwaylab-rle="([-_A-Za-z0-9=]*+)')


def payload_for(document: Document, is_scaled_down: bool) -> bytes:
    """Return the payload for a picture of this document."""
    max_bytes = _MAX_SCALED_PATTERN_BYTES if is_scaled_down else _MAX_PATTERN_BYTES
    if size_in_bytes(document.pattern) <= max_bytes:
        with suppress(LifeError):  # The cells may lie too far out for any file.
            return gzip_compress(write(document, "mc")[0])
    return b""


def gif_extension(payload: bytes) -> bytes:
    """Return the extension that holds the payload, which goes straight after a GIF's header."""
    starts = range(0, len(payload), _GIF_BLOCK_BYTES)
    blocks = (payload[start : start + _GIF_BLOCK_BYTES] for start in starts)
    return _GIF_EXTENSION_START + b"".join(bytes([len(block)]) + block for block in blocks) + b"\0"


def svg_attribute(payload: bytes) -> str:
    return f'{_SVG_ATTRIBUTE}="{base64.b64encode(payload).decode()}"'


def extract_from_image(file: bytes) -> bytes | None:
    """Return the payload of a PNG or a GIF, or None if the file has none."""
    if file.startswith(b"\x89PNG"):
        return _extract_from_png(file)
    if file.startswith(b"GIF") and file.startswith(_GIF_EXTENSION_START, _GIF_HEADER_BYTES):
        return _extract_from_gif(file)
    return None


def extract_from_svg(text: bytes) -> bytes | None:
    """Return the payload of an SVG, or None if the text has none."""
    with suppress(ValueError):
        if match := _SVG_TAG.match(text):
            return base64.b64decode(match[1])
    return None


def extract_from_page(text: bytes) -> bytes | None:
    """Return the payload of a standalone page, or None if the text has none.

    The payload is empty if it is damaged.
    """
    match = _PAGE_ATTRIBUTE.search(text) if _PAGE_START.match(text) else None
    try:
        return base64.urlsafe_b64decode(match[1]) if match else None
    except ValueError:
        return b""


def _extract_from_png(file: bytes) -> bytes | None:
    # After an 8-byte signature, each chunk has a length, a name, its data and a checksum. All but
    # the data take 4 bytes.
    start = 8
    while start + 8 <= len(file):
        length, name = struct.unpack_from(">I4s", file, start)
        if name == PNG_CHUNK:
            return file[start + 8 : start + 8 + length]
        if name == b"IDAT":  # Our chunk always comes before the pixels.
            break
        start += 12 + length
    return None


def _extract_from_gif(file: bytes) -> bytes:
    # Each block is a length byte and that many bytes of data. A length of 0 ends the extension.
    start = _GIF_HEADER_BYTES + len(_GIF_EXTENSION_START)
    blocks = []
    while start < len(file) and (length := file[start]):
        blocks.append(file[start + 1 : start + 1 + length])
        start += 1 + length
    return b"".join(blocks)
