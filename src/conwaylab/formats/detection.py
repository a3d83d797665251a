"""Detects the format of a text, and finds the pattern among any prose around it.

People paste patterns along with parts of forum posts and emails, so a pattern need not start on the
first line. `detect_format` looks for these things, in this order:

1. a signature, which is a format's opening line, such as `#Life 1.06` or RLE's `x = 3, y = 3`;
2. one of Xlife's sections, such as a `#P` block of Life 1.05 without that signature;
3. `!` comments, followed by a row of dblife or of plaintext;
4. RLE's cells without their size line, such as `bo$2bo$3o!`.

Any other text is read as a grid or as a list of coordinates. The prose around the pattern is not
skipped, but handed to the Header.
"""

import heapq
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError
from conwaylab.core.messages import with_advice
from conwaylab.files.lines import line_end, numbered_lines
from conwaylab.formats import lif, macrocell
from conwaylab.formats.header import Header
from conwaylab.formats.prose.misplaced import XLIFE_DIRECTIVES
from conwaylab.formats.run_length import dblife, mcell, rle
from conwaylab.formats.text_grids import grid, plaintext

# A reader takes the text, the offset at which the pattern starts, and a Header to fill in.
Reader = Callable[[bytes, int, Header], Document]

_READERS: dict[str, Reader] = {
    "macrocell": macrocell.read,
    "lif": lif.read,
    "mcell": mcell.read,
    "rle": rle.read,
}
# This matches a signature, in the group that has its reader's name. RLE's size may follow other
# words on its line, unless that line is a comment. Xlife puts `#M` before it.
_SIGNATURE = re.compile(
    rb"(?im)^[ \t]*+(?:(?P<macrocell>\[M2\])|(?P<lif>#[ \t]*Life[ \t]*1\.0[0-9])|(?P<mcell>#MCell)"
    rb"|(?:#M[ \t]|(?![#!]))(?:[^\n]{0,200}?[ \t:\"'])??(?P<rle>" + rle.SIZE_REGEX + rb"))"
)
# This matches what may follow a real RLE size: a field, a comment, cells, or the end of the text.
_AFTER_RLE_SIZE = re.compile(
    rb"[ \t,;]*+(?i:\s*+rule[ \t]*+[=:BS0-9]|[a-z]++[ \t]*+="
    rb"|\s*+(?:#|\Z|[0-9bo.A-Xp-z]*+[$!]|[0-9bo.A-X]++\n))"
)
# This matches a `#P` line and a row of cells, an `#A` or `#R` line and a pair, or another directive
# that only Xlife has.
_XLIFE_SECTION = (
    r"(?m)^[ \t]*+(?:#P\b.*\n\s*+[.*]++[ \t]*+$"
    r"|#(?:[AD]|R(?:[ \t]++-?[0-9]++){2}|R)[ \t]*+\n\s*+-?[0-9]++[ \t]++-?[0-9]++[ \t]*+$"
    rf"|{'|'.join(XLIFE_DIRECTIVES)})"
).encode()
_COMMENT_START = re.compile(rb"(?m)^[ \t]*+#")
# This matches a series of `!` comment lines, and any cells that follow. The cells are dblife if
# they start with its move line, or if one of the first hundred rows has a repeat count.
_PLAINTEXT = (
    r"(?m)^[ \t]*+(?:!.*+\s*+)++(?:(?P<dblife>"
    rf"{dblife.MOVE_REGEX}|(?:[.O]*+\n){{0,99}}+(?=[0-9.]*+O)[.O]*+[1-9][0-9.O]*+)[ \t]*+$"
    r"|(?P<row>[.Oo*]++[ \t]*+$))?"
).encode()
# This matches a series of lines that have only RLE's counts and letters, up to any closing `!`.
_RUN_LINES = re.compile(
    rb"(?m)^(?:[ \t]*+(?:[0-9bo.$A-Xp-z]++[ \t]*+|[0-9bo$ \t]++)(?:\n|\Z|(?=!)))++!?"
)
# This matches RLE cells within a line, as in `try this: bo$2bo$3o!`. At the end of a database's
# line, after a number and a comma, they may have any states and only one row.
_RUNS_IN_SENTENCE = re.compile(
    rb"(?<=[ :,\"'])[0-9bo]*+\$[0-9bo$]*+!|(?<=[0-9], )(?:[0-9bo$]++|[0-9.A-X$]++)!"
)
# This matches numbers or a rule such as `b36s23` before RLE's cells, which could pass for runs.
_NOT_RUNS = re.compile(rb"(?:\s*+(?:[0-9]++|(?i:b[0-9]++s[0-9]++))\s)++")
# This matches the start of a line that has a fragment of RLE in it, such as `o$` or `2b`.
_DAMAGED_RUN_LINE = re.compile(rb"[ \t]*+(?!#)\S*?(?:[bo]\$|[0-9][bo])")
# This matches a line that has two letters together, and is not a `#` or `!` comment.
_LINE_WITH_WORD = re.compile(rb"(?m)^[ \t]*+(?![#!])[^\n]*?[A-Za-z]{2}")


def detect_format(text: bytes, header: Header) -> tuple[Reader, bytes, int]:
    """Return the reader, the text without prose after the pattern, and the pattern's offset.

    The lines that the reader will not see are added to the header's prose.
    """
    reader, start = _find_pattern(text)
    end = len(text)
    if reader not in (rle.read, mcell.read, read_grid_or_pairs):  # Those find the end themselves.
        end = _start_of_trailing_prose(text, start)
    for number, line in numbered_lines(text, 0, start):
        header.add_prose(number, line)
    if end < len(text):
        for number, line in numbered_lines(text, end):
            header.add_prose(number, line)
    return reader, text[:end], start


def _find_pattern(text: bytes) -> tuple[Reader, int]:
    """Return the reader for the text's format, and the offset at which the pattern starts."""
    if match := _find_signature(text):
        name = next(name for name in _READERS if match[name])
        return _READERS[name], match.start(name)
    for start in _lines_with(text, b"#"):
        if re.compile(_XLIFE_SECTION).match(text, start) and (first := _COMMENT_START.search(text)):
            return lif.read, first.start()
    if b"$" in text or b"!" in text:
        for match in re.finditer(_PLAINTEXT, text):
            if match["dblife"] or match["row"]:
                return dblife.read if match["dblife"] else plaintext.read, match.start()
        if (first_run := _find_headerless_rle(text)) is not None:
            return rle.read, first_run
    return read_grid_or_pairs, 0


def _lines_with(text: bytes, sign: bytes) -> Iterator[int]:
    """Yield the start of each line that has `sign`. This is quicker than trying every line."""
    found = text.find(sign)
    while found >= 0:
        yield _line_start(text, found)
        found = text.find(sign, line_end(text, found))


def read_grid_or_pairs(text: bytes, start: int, header: Header) -> Document:
    """Read a text that has no signature, as a grid or else as a list of coordinates.

    Two columns of 0 and 1 are a grid, unless the text or the caller says that they are pairs.
    """
    from conwaylab.formats.pairs import reader as pairs  # Other formats need not wait for this.

    if header.hints.pairs:
        return pairs.read(text, header)
    # Finding out that a long list is no grid would take longer than reading it.
    if pairs.is_long_list(text):
        with suppress(LifeError):
            return pairs.read(text, header.fresh_copy())
    if pairs.are_clearly_pairs(text):
        return pairs.read(text, header)
    try:
        document = grid.read(text, start, header)
    except LifeError:
        if not pairs.could_be_pairs(text):
            raise
        return pairs.read(text, header.fresh_copy())
    if document.board and document.board.width == 2 and pairs.could_be_pairs(text):
        notice = with_advice(
            "read as a grid 2 cells wide",
            python="for coordinates, give pairs='x-y' or 'row-col' to load() or loads()",
            command="for coordinates, give --pairs x-y or row-col",
        )
        return replace(document, notices=(*document.notices, notice))
    return document


def _find_signature(text: bytes) -> re.Match[bytes] | None:
    """Return the first signature in the text, or None.

    A sentence that merely mentions `x = 5, y = 3` counts only if there is no other signature.
    """
    first = None
    starts = heapq.merge(*(_lines_with(text, sign) for sign in (b"=", b"#", b"M", b"m")))
    for match in filter(None, (_SIGNATURE.match(text, start) for start in starts)):
        if not match["rle"] or _AFTER_RLE_SIZE.match(text, match.end()):
            return match
        first = first or match
    return first


def _find_headerless_rle(text: bytes) -> int | None:
    """Return the offset of RLE cells that have no size line, or None if there are none.

    They need a live cell, and either a `$` or else the form of one row that is closed by `!`.
    """
    for match in _RUN_LINES.finditer(text):
        runs = match[0].strip()
        is_one_row = re.fullmatch(rb"[0-9bo\s]*+!|[0-9BO\s]*+!", runs) and b"o" in runs.lower()
        if is_one_row or (b"$" in runs and re.search(rb"[oA-X]", runs)):
            # A first line with a typo in it must be refused, and not skipped as prose.
            above = _line_start(text, max(match.start() - 1, 0))
            if _DAMAGED_RUN_LINE.match(text, above, match.start()):
                return above
            before = _NOT_RUNS.match(text, match.start())
            return before.end() if before else match.start()
    inline = _RUNS_IN_SENTENCE.search(text)
    if not inline or not re.search(rb"[oA-X]", inline[0]):
        return None
    # If the line has an earlier `$`, it is not a sentence but RLE with spaces among its runs.
    start = _line_start(text, inline.start())
    return start if b"$" in text[start : inline.start()] else inline.start()


def _line_start(text: bytes, offset: int) -> int:
    return text.rfind(b"\n", 0, offset) + 1


def _start_of_trailing_prose(text: bytes, start: int) -> int:
    """Return the offset of any last lines that are blank, or are mostly letters other than O.

    The pattern's first line, which is at `start`, always stays.
    """
    first_line_end = line_end(text, start)
    end = len(text)
    while end > first_line_end:
        newline = text.rfind(b"\n", 0, end)
        line = text[newline + 1 : end].strip()
        sample = line[:200]
        letter_count = len(re.findall(rb"[A-NP-Za-np-z]", sample))
        if line and not (_LINE_WITH_WORD.match(line) and 2 * letter_count > len(sample)):
            break
        end = newline
    return end + 1
