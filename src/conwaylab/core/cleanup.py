"""Undoing what editors, mail and forums do to text.

The result is UTF-8 with plain spaces and line feeds, and every line keeps its number. Each repair
is guarded by a search for one byte, so a large clean file is neither scanned slowly nor copied.
"""

import codecs
import math
import re
from typing import TYPE_CHECKING

from conwaylab.core.errors import LifeError

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

# Likeliest first. Mac Roman has a letter for every byte, so no remark can stop a file being read.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "utf_16_le", "utf_16_be", "cp1252", "mac_roman"]
_ODD_CHARACTERS = (
    dict.fromkeys([0xA0, 0x1680, *range(0x2000, 0x200B), 0x202F, 0x205F, 0x3000], " ")
    | dict.fromkeys([0xAD, 0x200B, 0x200C, 0x200E, 0x200F, 0x2060, 0xFE0E, 0xFE0F, 0xFEFF], "")
    | dict.fromkeys([0x85, 0x2028, 0x2029], "\n")
    | {0x2212: "-"}
    | {wide: chr(wide - 0xFEE0) for wide in range(0xFF01, 0xFF5F)}
)
_COMMENT = rb"(?m)(^[ \t]*(?:#[A-Za-z]|!).*)|"
_MARKUP = {
    b"[": rb"(?i:\[/?(?:code|quote|pre|tt)(?:=[^]\n]{0,80})?\])",
    b"<": rb"(?i:</?(?:code|pre|tt|p|div|br)(?: [^>\n]{0,80})?/?>)",
    b"`": rb"^[ \t]*```[A-Za-z]*[ \t]*$|`+",
    b">": rb"^[ \t]*(?:> ?)+",
    b"&": rb"&nbsp;",
}
_STRETCH = 1 << 16


def cleaned(data: bytes | str) -> bytes:
    if isinstance(data, str):
        text = data.encode(errors="replace")
    else:
        text = data if data.isascii() and b"\0" not in data else _as_utf8(data)
    if b"\0" in text:
        raise LifeError("no pattern found: this is not a text file, or it is cut short")
    if b"\r" in text:
        text = text.replace(b"\r", b"" if b"\n" in text else b"\n")
    if not text.isascii():
        text = b"".join(map(_plain_characters, _stretches(text)))
    for control in (b"\x1a", b"\f", b"\v"):
        if control in text:
            text = text.replace(control, b" ")
    if b"\x1b" in text:
        text = re.sub(rb"\x1b\[[0-9;?]*[A-Za-z]", b"", text)
    if any(sign in text for sign in _MARKUP):
        text = b"".join(map(_without_markup, _stretches(text)))
    return text


def _as_utf8(data: bytes) -> bytes:
    from charset_normalizer import from_bytes

    # The library judges a reading as prose, which cells are not, so it is asked to rule none out.
    readings = from_bytes(
        data.removeprefix(codecs.BOM_UTF8),
        cp_isolation=_ENCODINGS,
        cp_exclusion=["utf_8"] if b"\0" in data else [],
        threshold=math.inf,
        preemptive_behaviour=False,
    )
    return max(readings, key=_likeness_to_a_pattern).output()


def _likeness_to_a_pattern(reading: "CharsetMatch") -> tuple[bool, int, int]:
    text = str(reading)
    plain = len(text.encode("ascii", "ignore"))
    return "\0" not in text, plain, -_ENCODINGS.index(reading.encoding)


def _stretches(text: bytes) -> list[bytes]:
    """The text in pieces of whole lines, so that a repair touches only those that need it."""
    pieces, start = [], 0
    while start < len(text):
        end = text.find(b"\n", start + _STRETCH) + 1 or len(text)
        pieces.append(text[start:end])
        start = end
    return pieces


def _plain_characters(piece: bytes) -> bytes:
    if piece.isascii():
        return piece
    text = piece.decode()
    for odd in set(text):
        if ord(odd) in _ODD_CHARACTERS:
            text = text.replace(odd, _ODD_CHARACTERS[ord(odd)])
    return text.encode()


def _without_markup(piece: bytes) -> bytes:
    for sign, markup in _MARKUP.items():
        if sign in piece:
            piece = re.sub(_COMMENT + markup, rb"\1", piece)
    return piece
