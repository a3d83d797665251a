"""Undoing what editors, mail and forums do to text.

The result is UTF-8 with plain spaces and line feeds, and every line keeps its number. Each repair
is guarded by a search for one byte, so a large clean file is neither scanned slowly nor copied.
"""

import codecs
import re

from conwaylab.core.errors import LifeError

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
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
    text = data.encode(errors="replace") if isinstance(data, str) else _from_wide(data)
    if b"\0" in text:
        raise LifeError("no pattern found: this is not a text file")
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


def _from_wide(data: bytes) -> bytes:
    """UTF-16 and UTF-32 as UTF-8. Without a byte order mark, the zero bytes give them away."""
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), None)
    if not encoding and b"\0" in data[:200]:
        even, odd = data[:200:2].count(0), data[1:200:2].count(0)
        encoding = "utf-16-le" if odd > even else "utf-16-be"
    try:
        return data.decode(encoding).encode() if encoding else data
    except UnicodeError:
        raise LifeError("no pattern found: this is not a text file, or it is cut short") from None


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
    try:
        text = piece.decode()
    except UnicodeDecodeError:
        text = piece.removeprefix(codecs.BOM_UTF8).decode("cp1252", errors="replace")
    for odd in set(text):
        if ord(odd) in _ODD_CHARACTERS:
            text = text.replace(odd, _ODD_CHARACTERS[ord(odd)])
    return text.encode()


def _without_markup(piece: bytes) -> bytes:
    for sign, markup in _MARKUP.items():
        if sign in piece:
            piece = re.sub(_COMMENT + markup, rb"\1", piece)
    return piece
