"""Turns users' bytes into clean text, by undoing what editors, mail programs and forums do to it.

Clean text is UTF-8 with plain spaces and line feeds, in which every line keeps its number. Each
repair is guarded by a search for one byte, so a large clean file is neither scanned slowly nor
copied. Comments are kept as they were written, so the lines that a repair changes are remembered.
"""

import re
from collections.abc import Iterator

from conwaylab.core.errors import LifeError
from conwaylab.files.lines import line_end

# These are tried in order, after any encoding that a byte-order mark names. Mac Roman has a letter
# for every byte, so no comment can stop a file being read, and Beautiful Soup never goes on to
# guess with whichever detector happens to be installed.
_ENCODINGS = ["utf-8", "windows-1252", "mac-roman"]
_UNICODE_LINE_BREAKS = "\x85\u2028\u2029"
# In turn: unusual spaces, invisible characters, the minus sign, and full-width ASCII.
_ODD_CHARACTERS = (
    dict.fromkeys([0xA0, 0x1680, *range(0x2000, 0x200B), 0x202F, 0x205F, 0x3000], " ")
    | dict.fromkeys([0xAD, 0x200B, 0x200C, 0x200E, 0x200F, 0x2060, 0xFE0E, 0xFE0F, 0xFEFF], "")
    | {0x2212: "-"}
    | {wide: chr(wide - 0xFEE0) for wide in range(0xFF01, 0xFF5F)}
)
# A comment line is matched first and put back, so that markup inside a comment is left alone.
_COMMENT = rb"(?m)(^[ \t]*(?:#[A-Za-z]|!).*)|"
# Each key is a byte that the markup must contain: BBCode, HTML, Markdown, and quoting in mail.
_MARKUP = {
    b"[": rb"\[(?i:/?(?:code|quote|pre|tt)(?:=[^]\n]{0,80})?\])",
    b"<": rb"(?i:</?(?:code|pre|tt|p|div|br)(?: [^>\n]{0,80})?/?>)",
    b"`": rb"^[ \t]*```[A-Za-z]*[ \t]*$|`+",
    b">": rb"^[ \t]*(?:> ?)+",
    b"&": rb"&nbsp;",
}
_CHUNK_BYTES = 1 << 16


def clean_text(data: bytes | str) -> bytes:
    """Return the text of a file or a paste as clean UTF-8. Raise LifeError if it is not text."""
    return clean_text_and_originals(data)[0]


def clean_text_and_originals(data: bytes | str) -> tuple[bytes, dict[int, str]]:
    """Return the clean text, and by number the lines that had odd characters or markup."""
    text = _as_utf8_lines(data)
    originals: dict[int, str] = {}
    if text.isascii() and not any(sign in text for sign in _MARKUP):
        return text, originals
    chunks = []
    first_line = 1
    for chunk in _split_into_chunks(text):
        chunks.append(_remove_markup(_replace_odd_characters(chunk)))
        if chunks[-1] != chunk:
            pairs = enumerate(zip(chunk.split(b"\n"), chunks[-1].split(b"\n"), strict=True))
            originals |= {first_line + n: old.decode() for n, (old, new) in pairs if old != new}
        first_line += chunk.count(b"\n")
    return b"".join(chunks), originals


def restore_characters(part: str, original: str) -> str:
    """Return part of a clean line with the characters that it had in the original line."""
    plain = original.translate(_ODD_CHARACTERS)
    start = plain.rfind(part)
    if start < 0:  # Markup was removed from within the part.
        return part
    end = start + len(part)
    # These are the offsets in the original of the characters that cleaning does not delete.
    kept = [n for n, character in enumerate(original) if _ODD_CHARACTERS.get(ord(character)) != ""]
    first = kept[start - 1] + 1 if start else kept[0]
    return original[first : kept[end]] if plain[end:].strip() else original[first:].rstrip()


def decode_text(data: bytes) -> str:
    """Return the characters of a text file in any of the usual encodings, with no other repair."""
    if data.isascii():
        return data.decode()
    from bs4 import UnicodeDammit  # This import takes longer than reading most files.

    return UnicodeDammit(data, user_encodings=_ENCODINGS).unicode_markup or ""


def _as_utf8_lines(data: bytes | str) -> bytes:
    """Return the text as UTF-8 with a line feed for each line end, and with no terminal codes."""
    if isinstance(data, bytes) and not data.isascii():  # ASCII is UTF-8 already.
        data = decode_text(data)
    if isinstance(data, str):
        for line_break in _UNICODE_LINE_BREAKS:
            data = data.replace(line_break, "\n")  # This makes no copy if the character is absent.
        data = data.encode(errors="replace")
    text = data
    if b"\0" in text:
        raise LifeError(
            "this is not a text file, or it is cut short, or it is UTF-16 with no byte-order mark"
        )
    if b"\r" in text:
        text = b"".join(map(_with_line_feeds, _split_into_chunks(text)))
    for control in (b"\x1a", b"\f", b"\v"):
        text = text.replace(control, b" ")
    if b"\x1b" in text:  # Text that is copied from a terminal may have its colour codes.
        text = re.sub(rb"\x1b\[[0-9;?]*[A-Za-z]", b"", text)
    return text


def _with_line_feeds(chunk: bytes) -> bytes:
    # Windows writes CR CR LF when a program gives it CR LF in text mode. That is one line end.
    return b"\n".join([*chunk.replace(b"\r\r\n", b"\n").splitlines(), b""])


def _split_into_chunks(text: bytes) -> Iterator[bytes]:
    """Split the text between lines, so that a repair can skip the chunks that do not need it."""
    start = 0
    while start < len(text):
        end = line_end(text, start + _CHUNK_BYTES) + 1
        yield text[start:end]
        start = end


def _replace_odd_characters(chunk: bytes) -> bytes:
    if chunk.isascii():
        return chunk
    text = chunk.decode()
    for code in _ODD_CHARACTERS.keys() & map(ord, set(text)):
        text = text.replace(chr(code), _ODD_CHARACTERS[code])
    return text.encode()


def _remove_markup(chunk: bytes) -> bytes:
    for sign, markup in _MARKUP.items():
        if sign in chunk and re.search(b"(?m)" + markup, chunk):
            chunk = re.sub(_COMMENT + markup, rb"\1", chunk)
    return chunk
