"""Finding a pattern's format, and where it lies among the words around it."""

import re
from collections.abc import Callable
from dataclasses import replace

from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError
from conwaylab.core.messages import with_advice
from conwaylab.files.lines import line_end
from conwaylab.formats import life105, life106, macrocell
from conwaylab.formats.header import Header
from conwaylab.formats.run_length import mcell, rle
from conwaylab.formats.text_grids import grid, plaintext

Reader = Callable[[bytes, int, Header], Document]

_READERS: dict[str, Reader] = {
    "macrocell": macrocell.read,
    "life105": life105.read,
    "life106": life106.read,
    "mcell": mcell.read,
    "rle": rle.read,
}
_SIGNATURE = re.compile(
    rb"(?im)^[ \t]*+(?:(?P<macrocell>\[M2\])|(?P<life105>#[ \t]*Life[ \t]*1\.05)"
    rb"|(?P<life106>#[ \t]*Life[ \t]*1\.06)|(?P<mcell>#MCell)"
    rb"|(?![#!])(?:[^\n]{0,200}?[ \t:\"'])??(?P<rle>" + rle.SIZE + rb"))"
)
_AFTER_A_SIZE = re.compile(
    rb"[ \t,;]*+(?i:\s*+rule[ \t]*+[=:BS0-9]|\s*+(?:#|\Z|[0-9bo.A-Xp-z]*+[$!]|[0-9bo.A-X]++\n))"
)
_BLOCKS = re.compile(rb"(?m)^[ \t]*+#P\b.*\n[ \t]*+[.*]+[ \t]*$")
_REMARK = re.compile(rb"(?m)^[ \t]*+#")
_PLAINTEXT = re.compile(rb"(?m)^[ \t]*+(?:!.*+\s*+)++(?:(?P<row>[.Oo*]++[ \t]*+$))?")
# Without a header, run-length text shows itself by a row's end or by a count before its `!`.
_RUN_LINES = re.compile(
    rb"(?m)^(?:[ \t]*+(?:[0-9bo.$A-Xp-z]++[ \t]*+|[0-9bo$ \t]++)(?:\n|\Z|(?=!)))++!?"
)
_RUNS_IN_A_SENTENCE = re.compile(rb"(?<=[ :])[0-9bo]*+\$[0-9bo$]*+!")
_WORDS = re.compile(rb"(?m)^[ \t]*+(?![#!])[^\n]*?[A-Za-z]{2}")


def recognise(text: bytes) -> tuple[Reader, bytes, int]:
    """The reader, the text less any words after the pattern, and the offset where it starts."""
    if any(sign in text for sign in (b"=", b"#", b"[")) and (found := _signature(text)):
        name = next(name for name in _READERS if found[name])
        start = found.start(name)
        is_self_closing = name in ("rle", "mcell")
        return _READERS[name], text if is_self_closing else _before_words(text, start), start
    if b"#P" in text and _BLOCKS.search(text) and (found := _REMARK.search(text)):
        return life105.read, _before_words(text, found.start()), found.start()
    if b"$" in text or b"!" in text:
        for found in _PLAINTEXT.finditer(text):
            if found["row"]:
                return plaintext.read, _before_words(text, found.start()), found.start()
        if (first_run := _bare_runs(text)) is not None:
            return rle.read, text, first_run
    return read_grid_or_pairs, text, 0


def read_grid_or_pairs(text: bytes, start: int, header: Header) -> Document:
    """Two columns of 0 and 1 are a grid, unless the text or the caller says that they are pairs."""
    from conwaylab.formats.pairs import reader as pairs  # which other formats need not wait for

    if header.hints.pairs or pairs.are_plainly_pairs(text):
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


def _signature(text: bytes) -> re.Match[bytes] | None:
    """The first that is not a sentence with `x = 5, y = 3` in it, unless there is no other."""
    first = None
    for found in _SIGNATURE.finditer(text):
        if not found["rle"] or _AFTER_A_SIZE.match(text, found.end()):
            return found
        first = first or found
    return first


def _bare_runs(text: bytes) -> int | None:
    for found in _RUN_LINES.finditer(text):
        runs = found[0].strip()
        is_row = re.fullmatch(rb"[0-9bo\s]*+!|[0-9BO\s]*+!", runs) and b"o" in runs.lower()
        if is_row or (b"$" in runs and re.search(rb"[oA-X]", runs)):
            # A first line with a slip in it must be refused, not passed over as a remark.
            above = text.rfind(b"\n", 0, max(found.start() - 1, 0)) + 1
            is_slip = re.match(
                rb"[ \t]*+(?!#)\S*?(?:[bo]\$|[0-9][bo])", text[above : found.start()]
            )
            return above if is_slip else found.start()
    sentence = _RUNS_IN_A_SENTENCE.search(text)
    if not sentence or b"o" not in sentence[0]:
        return None
    first_row_end = text.find(b"$", text.rfind(b"\n", 0, sentence.start()) + 1)
    if first_row_end < sentence.start():  # spaces stand among the runs themselves
        return text.rfind(b"\n", 0, sentence.start()) + 1
    return sentence.start()


def _before_words(text: bytes, start: int) -> bytes:
    """The text without the closing lines that are plainly words and not cells."""
    first_end = line_end(text, start)
    end = len(text)
    while end > first_end:
        begin = text.rfind(b"\n", 0, end)
        line = text[begin + 1 : end].strip()
        letters = len(re.findall(rb"[A-NP-Za-np-z]", line[:200]))
        if line and not (_WORDS.match(line) and 2 * letters > min(len(line), 200)):
            break
        end = begin
    return text[: end + 1]
