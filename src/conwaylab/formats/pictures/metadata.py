"""The world that a picture of ours carries, so that it reads back exactly.

It is a macrocell file, compressed with gzip. A PNG has it in a private chunk, which paint programs
must drop when they change the pixels. A GIF has it in an application extension before its first
frame, and an SVG in base64 in an attribute. An empty one means that the world was too large.
"""

import base64
import re
import struct
from contextlib import suppress

from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError
from conwaylab.core.operations.patterns import bytes_of
from conwaylab.formats.writing import compressed, write

PNG_CHUNK = b"liFE"
# In bytes of pattern, which is about a bit for each cell of a soup.
_LARGEST_PATTERN, _LARGEST_SCALED_PATTERN = 16 << 20, 1 << 20
_GIF_START = b"!\xff\x0bconwaylab01"
_GIF_HEADER_BYTES = 13 + 3 * 256 + 19  # the size, the palette, and the block that makes it loop
_GIF_BLOCK_BYTES = 255
_SVG_ATTRIBUTE = "data-conwaylab"
_SVG = re.compile(rb'\s*+<svg [^>]{0,400}?%b="([A-Za-z0-9+/=]*+)"' % _SVG_ATTRIBUTE.encode())


def packed(document: Document, is_scaled_down: bool) -> bytes:
    """Return what a picture is to carry of its world."""
    largest = _LARGEST_SCALED_PATTERN if is_scaled_down else _LARGEST_PATTERN
    if bytes_of(document.pattern) <= largest:
        with suppress(LifeError):  # its cells may lie too far out for any file
            return compressed(write(document, "mc")[0])
    return b""


def gif_extension(data: bytes) -> bytes:
    """Return the blocks that follow a GIF's header."""
    starts = range(0, len(data), _GIF_BLOCK_BYTES)
    blocks = (data[start : start + _GIF_BLOCK_BYTES] for start in starts)
    return _GIF_START + b"".join(bytes([len(block)]) + block for block in blocks) + b"\0"


def svg_attribute(data: bytes) -> str:
    return f'{_SVG_ATTRIBUTE}="{base64.b64encode(data).decode()}"'


def in_image(file: bytes) -> bytes | None:
    """Return what `packed` gave for a PNG or a GIF, or None if this is not one of ours."""
    if file.startswith(b"\x89PNG"):
        return _in_png(file)
    is_our_gif = file.startswith(b"GIF") and file.startswith(_GIF_START, _GIF_HEADER_BYTES)
    return _in_gif(file) if is_our_gif else None


def in_svg(text: bytes) -> bytes | None:
    """Return the same for an SVG."""
    with suppress(ValueError):
        if found := _SVG.match(text):
            return base64.b64decode(found[1])
    return None


def _in_png(file: bytes) -> bytes | None:
    start = 8  # each chunk has its length, its name, its data and a checksum
    while start + 8 <= len(file):
        length, name = struct.unpack_from(">I4s", file, start)
        if name == PNG_CHUNK:
            return file[start + 8 : start + 8 + length]
        if name == b"IDAT":
            break
        start += 12 + length
    return None


def _in_gif(file: bytes) -> bytes:
    start, blocks = _GIF_HEADER_BYTES + len(_GIF_START), []
    while start < len(file) and (length := file[start]):
        blocks.append(file[start + 1 : start + 1 + length])
        start += 1 + length
    return b"".join(blocks)
