"""Run-length encoding, with Golly's `#CXRLE` line and its letters for many states."""

import re

from conwaylab.core.board import Board
from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError
from conwaylab.core.operations.patterns import highest_state, shift_by
from conwaylab.core.pattern import Pattern
from conwaylab.files.lines import line_end, line_number_at, numbered_lines, parse_error
from conwaylab.formats.header import (
    INTEGER,
    Header,
    comment_lines,
    coordinates,
    golly_rule,
    joined,
    table_lines,
    to_golly,
)
from conwaylab.formats.run_length.reader import LETTERS, alphabet, read_runs
from conwaylab.formats.run_length.writer import write_runs

SIZE = rb"(?i:x[ \t]*=[ \t]*(-?[0-9]{1,30})[ \t]*+[,;]?\s*+y[ \t]*=[ \t]*(-?[0-9]{1,30}))"
_SIZE_LINE = re.compile(SIZE + rb"[ \t,;]*(?:\s*(?i:rule)[ \t]*[=:]?[ \t]*(.*))?")
# Chat programs join lines, which leaves the first cells behind the rule.
_CELLS_AFTER_RULE = re.compile(rb"[ \t][0-9bo.A-X]*[$!]")
_USUAL = alphabet(b"b.", b"o", LETTERS, b"pqrstuvwxy")
_CAPITALS = alphabet(b"bB", b"oO")
_STATE_OF_O = LETTERS.index(b"O") + 1


def read(text: bytes, start: int, header: Header) -> Document:
    """`start` is where the size line begins, or the cells if there is none."""
    position = _read_remarks(text, 0, start, header)
    size = 0, 0
    if line := _SIZE_LINE.match(text, start):
        size, start = (int(line[1]), int(line[2])), line.end()
        if line[3]:
            if cells := _CELLS_AFTER_RULE.search(text, line.start(3), line.end()):
                start = cells.start()
            rule = text[line.start(3) : start].decode(errors="replace").rstrip(" \t,;")
            header.set_rule(rule.strip("\"'"), line_number_at(text, line.start(3)))
    text, end = _find_end(text, start, header)
    if end == len(text) and not re.compile(rb"\S").search(text, start):
        raise parse_error(
            line_number_at(text, line.start() if line else start), "no cells follow the header"
        )
    pattern = _cells(text, start, end, size, header)
    if end == len(text) and pattern.bounds and pattern.bounds.y + pattern.bounds.height < size[1]:
        header.warn("the cells end early and without '!': the text may be cut short")
    elif end == len(text):
        header.doubts.append("the cells end without '!': the text may be cut short")
    if re.compile(rb"\n[ \t]*" + SIZE).search(text, end):
        header.warn("the text holds several patterns: read only the first")
    for _, remark in numbered_lines(text[end + 1 :]):
        if remark.startswith("#"):
            header.add_comment(remark)
    if position:
        return header.document(header.from_golly(shift_by(pattern, *position)))
    return header.document(pattern.shift(*_default_corner(header.board, *size)))


def _read_remarks(text: bytes, start: int, end: int, header: Header) -> tuple[int, int] | None:
    """Take in the `#` lines, and return the position if they give one."""
    position = None
    for number, line in numbered_lines(text, start, end):
        if line.upper().startswith("#CXRLE"):
            if match := re.search(r"(?i)pos\s*=\s*([^\s,]*\s*,?\s*\S*)", line):
                position = coordinates(match[1], number)
            if match := re.search(r"(?i)gen\s*=\s*(\S*)", line):
                header.set_generation(match[1], number)
        elif re.fullmatch(rf"(?i)#[RP]\s*{INTEGER}\s+{INTEGER}", line):
            continue  # an old kind of offset, which Golly ignores
        elif re.match(r"#r\s|#R\s++[^\s/]*+/\S*+$", line):
            header.set_rule(line[2:], number)
        elif line.startswith("#"):
            header.add_comment(line)
    return position


def _find_end(text: bytes, start: int, header: Header) -> tuple[bytes, int]:
    """The text with comments among the cells blanked out, and where the cells end."""
    blanked, end = None, -1
    while True:
        if end < start:
            end = text.find(b"!", start)
            end = end if end >= 0 else len(text)
        remark = text.find(b"#", start, end)
        if remark < 0:
            return bytes(blanked or text), end
        start = line_end(text, remark)
        header.add_comment(text[remark:start].decode(errors="replace").rstrip())
        blanked = blanked or bytearray(text)
        blanked[remark:start] = b" " * (start - remark)


def _cells(text: bytes, start: int, end: int, size: tuple[int, int], header: Header) -> Pattern:
    """Under a two-state rule, other letters may mark some of the live cells."""
    try:
        return read_runs(text, start, end, _alphabet(text, start, end, header), header)
    except LifeError:
        letters = bytes(sorted(set(text[start:end].translate(None, b"0123456789$bo \t\n"))))
        if header.states > 2 or end == len(text) or not re.fullmatch(rb"[XYZa-z]+", letters):
            raise
        pattern = read_runs(text, start, end, alphabet(b"b", b"o" + letters), header)
        # x, y and z are the custom. Others may be slips or words, unless the size bears them out.
        x, y, width, height = pattern.bounds or (0, 0, 0, 0)
        if letters.strip(b"xyz") and (x + width > size[0] or y + height > size[1]):
            raise
    header.notices.append(f"read {', '.join(map(repr, letters.decode()))} as live cells")
    return pattern


def _alphabet(text: bytes, start: int, end: int, header: Header) -> bytes:
    """`B` and `O` are `b` and `o` in capitals where they cannot be states."""
    has_o, has_a, has_dot = (text.find(letter, start, end) >= 0 for letter in (b"O", b"A", b"."))
    can_be_states = max(header.own_rule.states, header.states) > _STATE_OF_O
    return _CAPITALS if has_o and not (has_a or has_dot or can_be_states) else _USUAL


def _default_corner(board: Board | None, width: int, height: int) -> tuple[int, int]:
    """Golly centres a pattern by its stated size, or failing that starts at the board's corner."""
    if board and 0 < width <= (board.width or width) and 0 < height <= (board.height or height):
        return board.centre(width, height)
    return 0, 0


def write(document: Document) -> bytes:
    pattern = to_golly(document)
    x, y, width, height = pattern.bounds or (0, 0, 0, 0)
    lines = comment_lines(document, "#C ")
    if x or y or document.board or document.generation:
        generation = f" Gen={document.generation}" if document.generation else ""
        lines.insert(0, f"#CXRLE Pos={x},{y}{generation}")
    lines.append(f"x = {width}, y = {height}, rule = {golly_rule(document)}")
    is_multistate = document.rule.states > 2 or highest_state(pattern) > 1
    return b"".join(
        [joined(lines), *write_runs(pattern, is_multistate), joined(table_lines(document))]
    )
