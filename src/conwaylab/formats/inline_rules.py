"""A rule's table in the same text as its pattern.

RLE has it after the `!`, as forum posts and Golly do. Macrocell has no such custom, so there each
of its lines is a comment that starts with `#T`.
"""

import re

from conwaylab.files.lines import line_number_at
from conwaylab.formats.run_length.rle import SIZE

_HEADING = re.compile(rb"(?m)^[ \t]*+@RULE[ \t]++(\S++)")
_COMMENTED = re.compile(rb"(?m)^#T @RULE (\S++).*+(?:\n#T .*+)*+")
_NEXT = re.compile(rb"(?m)^[ \t]*+(?:@RULE[ \t]|\[M2\]|" + SIZE + rb")")
_PATTERNS_REMARK = re.compile(rb"[ \t]*+(?:#[CNOD](?:XRLE)?\b.*)?")
_MOST_TABLES = 100


def split_off(text: bytes) -> tuple[bytes, dict[str, bytes]]:
    """The text with blank lines for its tables, and those by name. All lines keep their numbers."""
    tables: dict[str, bytes] = {}
    if b"@RULE" not in text:
        return text, tables
    for _ in range(_MOST_TABLES):
        if found := _COMMENTED.search(text):
            end, table = found.end(), re.sub(rb"(?m)^#T ", b"", found[0])
        elif found := _HEADING.search(text):
            end = _end_of_table(text, found.end())
            table = text[found.start() : end]
        else:
            break
        above = b"\n" * (line_number_at(text, found.start()) - 1)
        tables.setdefault(found[1].decode(errors="replace"), above + table)
        text = text[: found.start()] + b"\n" * table.count(b"\n") + text[end:]
    return text, tables


def _end_of_table(text: bytes, start: int) -> int:
    """At another table, or at a pattern and the remarks that lead up to it."""
    if not (following := _NEXT.search(text, start)):
        return len(text)
    end = following.start()
    while (above := text.rfind(b"\n", start, end - 1) + 1) and _PATTERNS_REMARK.fullmatch(
        text, above, end - 1
    ):
        end = above
    return end
