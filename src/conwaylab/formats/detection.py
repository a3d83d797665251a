"""Detects the format of a text, and finds the pattern among any prose around it.

People paste patterns along with parts of forum posts and emails, so a pattern need not start on the
first line. `detect_format` looks for these things, in this order:

1. a signature, which is a format's opening line, such as `#Life 1.06` or RLE's `x = 3, y = 3`;
2. a Life 1.05 block without that signature;
3. plaintext's `!` comments, followed by a row of cells;
4. RLE's cells without their size line, such as `bo$2bo$3o!`.

Any other text is read as a grid or as a list of coordinates.
"""

import re
from collections.abc import Callable
from dataclasses import replace

from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError
from conwaylab.core.messages import with_advice
from conwaylab.files.lines import line_end
from conwaylab.formats import lif, macrocell
from conwaylab.formats.header import Header
from conwaylab.formats.run_length import mcell, rle
from conwaylab.formats.text_grids import grid, plaintext

# A reader takes the text, the offset at which the pattern starts, and a Header to fill in.
Reader = Callable[[bytes, int, Header], Document]

_READERS: dict[str, Reader] = {
    "macrocell": macrocell.read,
    "life105": lif.read_105,
    "life106": lif.read_106,
    "mcell": mcell.read,
    "rle": rle.read,
}
# This matches a signature, in the group that has its reader's name. RLE's size may follow other
# words on its line, unless that line is a comment.
_SIGNATURE = re.compile(
    rb"(?im)^[ \t]*+(?:(?P<macrocell>\[M2\])|(?P<life105>#[ \t]*Life[ \t]*1\.05)"
    rb"|(?P<life106>#[ \t]*Life[ \t]*1\.06)|(?P<mcell>#MCell)"
    rb"|(?![#!])(?:[^\n]{0,200}?[ \t:\"'])??(?P<rle>" + rle.SIZE_REGEX + rb"))"
)
# This matches what may follow a real RLE size: a rule, a comment, cells, or the end of the text.
_AFTER_RLE_SIZE = re.compile(
    rb"[ \t,;]*+(?i:\s*+rule[ \t]*+[=:BS0-9]|\s*+(?:#|\Z|[0-9bo.A-Xp-z]*+[$!]|[0-9bo.A-X]++\n))"
)
# This matches a `#P` line and the first row of cells below it.
_LIFE105_BLOCK = re.compile(rb"(?m)^[ \t]*+#P\b.*\n[ \t]*+[.*]+[ \t]*$")
_COMMENT_START = re.compile(rb"(?m)^[ \t]*+#")
# This matches a series of `!` comment lines, and the row of cells after them if there is one.
_PLAINTEXT = re.compile(rb"(?m)^[ \t]*+(?:!.*+\s*+)++(?:(?P<row>[.Oo*]++[ \t]*+$))?")
# This matches a series of lines that have only RLE's counts and letters, up to any closing `!`.
_RUN_LINES = re.compile(
    rb"(?m)^(?:[ \t]*+(?:[0-9bo.$A-Xp-z]++[ \t]*+|[0-9bo$ \t]++)(?:\n|\Z|(?=!)))++!?"
)
# This matches RLE cells after a space or a colon, as in `try this: bo$2bo$3o!`.
_RUNS_IN_SENTENCE = re.compile(rb"(?<=[ :])[0-9bo]*+\$[0-9bo$]*+!")
# This matches the start of a line that has a fragment of RLE in it, such as `o$` or `2b`.
_DAMAGED_RUN_LINE = re.compile(rb"[ \t]*+(?!#)\S*?(?:[bo]\$|[0-9][bo])")
# This matches a line that has two letters together, and is not a `#` or `!` comment.
_LINE_WITH_WORD = re.compile(rb"(?m)^[ \t]*+(?![#!])[^\n]*?[A-Za-z]{2}")


def detect_format(text: bytes) -> tuple[Reader, bytes, int]:
    """Return the reader, the text without prose after the pattern, and the pattern's offset."""
    # Each `in` test is a quick way to skip a slow search.
    if any(sign in text for sign in (b"=", b"#", b"[")) and (match := _find_signature(text)):
        name = next(name for name in _READERS if match[name])
        start = match.start(name)
        if name not in ("rle", "mcell"):  # Those two readers find the end of the cells themselves.
            text = _strip_trailing_prose(text, start)
        return _READERS[name], text, start
    if b"#P" in text and _LIFE105_BLOCK.search(text) and (match := _COMMENT_START.search(text)):
        return lif.read_105, _strip_trailing_prose(text, match.start()), match.start()
    if b"$" in text or b"!" in text:
        for match in _PLAINTEXT.finditer(text):
            if match["row"]:
                return plaintext.read, _strip_trailing_prose(text, match.start()), match.start()
        if (first_run := _find_headerless_rle(text)) is not None:
            return rle.read, text, first_run
    return read_grid_or_pairs, text, 0


def read_grid_or_pairs(text: bytes, start: int, header: Header) -> Document:
    """Read a text that has no signature, as a grid or else as a list of coordinates.

    Two columns of 0 and 1 are a grid, unless the text or the caller says that they are pairs.
    """
    from conwaylab.formats.pairs import reader as pairs  # Other formats need not wait for this.

    if header.hints.pairs or pairs.are_clearly_pairs(text):
        return pairs.read(text, header)
    try:
        document = grid.read(text, start, header)
    except LifeError:
        if not pairs.could_be_pairs(text):
            raise
        return pairs.read(text, Header(header.override, header.hints))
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
    for match in _SIGNATURE.finditer(text):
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
            return above if _DAMAGED_RUN_LINE.match(text, above, match.start()) else match.start()
    inline = _RUNS_IN_SENTENCE.search(text)
    if not inline or b"o" not in inline[0]:
        return None
    # If the line has an earlier `$`, it is not a sentence but RLE with spaces among its runs.
    start = _line_start(text, inline.start())
    return start if b"$" in text[start : inline.start()] else inline.start()


def _line_start(text: bytes, offset: int) -> int:
    return text.rfind(b"\n", 0, offset) + 1


def _strip_trailing_prose(text: bytes, start: int) -> bytes:
    """Return the text without any last lines that are blank, or are mostly letters other than O.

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
    return text[: end + 1]
