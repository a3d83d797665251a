"""RLE, the most common format for Life patterns, with Golly's extensions.

    #CXRLE Pos=-1,-1 Gen=4
    #C A glider
    x = 3, y = 3, rule = B3/S23
    bo$2bo$3o!

The *size line* has the width, the height and the rule. In the cells below it, `b` is dead, `o` is
alive, `$` ends a row, `!` ends the pattern, and a number repeats what follows it. With more than
two states, `.` is state 0, `A` to `X` are 1 to 24, `pA` is 25, and so on up to `yO` for 255.
Golly's optional `#CXRLE` line gives the position of the top left corner, and the generation.
"""

import re

from conwaylab.core.bitmap import Rect
from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError
from conwaylab.core.operations.patterns import highest_state, shift_by
from conwaylab.core.pattern import Pattern
from conwaylab.files.lines import line_end, line_number_at, numbered_lines, parse_error
from conwaylab.formats import output
from conwaylab.formats.header import INTEGER_REGEX, Header, parse_coordinates
from conwaylab.formats.run_length.reader import LETTERS, make_alphabet, read_runs
from conwaylab.formats.run_length.writer import write_runs

Size = tuple[int, int]

# This matches `x = 3, y = 3`, and captures the two numbers.
SIZE_REGEX = rb"(?i:x[ \t]*=[ \t]*(-?[0-9]{1,30})[ \t]*+[,;]?\s*+y[ \t]*=[ \t]*(-?[0-9]{1,30}))"
# This also captures the rest of the line after `rule =`.
_SIZE_LINE = re.compile(SIZE_REGEX + rb"[ \t,;]*(?:\s*(?i:rule)[ \t]*[=:]?[ \t]*(.*))?")
# This matches a first row of cells on the size line, where chat programs leave it by joining lines.
_CELLS_AFTER_RULE = re.compile(rb"[ \t][0-9bo.A-X]*[$!]")
_STANDARD_ALPHABET = make_alphabet(b"b.", b"o", LETTERS, b"pqrstuvwxy")
_UPPER_CASE_ALPHABET = make_alphabet(b"bB", b"oO")
_STATE_OF_O = LETTERS.index(b"O") + 1


def read(text: bytes, start: int, header: Header) -> Document:
    """Read RLE. `start` is the offset of the size line, or of the cells if there is none."""
    position = _read_header_lines(text, start, header)
    size = 0, 0
    if line := _SIZE_LINE.match(text, start):
        size = int(line[1]), int(line[2])
        start = line.end()
        if line[3]:
            if cells := _CELLS_AFTER_RULE.search(text, line.start(3), line.end()):
                start = cells.start()
            rule = text[line.start(3) : start].decode(errors="replace").rstrip(" \t,;")
            header.set_rule(rule.strip("\"'"), line_number_at(text, line.start(3)))
    text, end = _find_end(text, start, header)
    if end == len(text) and not re.compile(rb"\S").search(text, start):
        number = line_number_at(text, line.start() if line else start)
        raise parse_error(number, "no cells follow the header")
    pattern = _read_cells(text, start, end, size, header)
    if end == len(text) and pattern.bounds and pattern.bounds.y + pattern.bounds.height < size[1]:
        header.warn("the cells end early and without '!': the text may be cut short")
    elif end == len(text):
        header.doubts.append("the cells end without '!': the text may be cut short")
    if re.compile(rb"\n[ \t]*" + SIZE_REGEX).search(text, end):
        header.warn("the text holds several patterns: read only the first")
    for _, comment in numbered_lines(text[end + 1 :]):
        if comment.startswith("#"):
            header.add_comment(comment)
    if position:
        pattern = header.from_golly(shift_by(pattern, *position))
    elif header.board and min(size) > 0 and header.board.contains_area(Rect(0, 0, *size)):
        # As in Golly, a pattern with no position is centred if its stated size fits the board.
        pattern = pattern.shift(*header.board.centred_corner(*size))
    return header.document(pattern)


def _read_header_lines(text: bytes, end: int, header: Header) -> tuple[int, int] | None:
    """Read the `#` lines before the offset `end`, and return the position if they give one."""
    position = None
    for number, line in numbered_lines(text, 0, end):
        if line.upper().startswith("#CXRLE"):
            if match := re.search(r"(?i)pos\s*=\s*([^\s,]*\s*,?\s*\S*)", line):
                position = parse_coordinates(match[1], number)
            if match := re.search(r"(?i)gen\s*=\s*(\S*)", line):
                header.set_generation(match[1], number)
        elif re.fullmatch(rf"(?i)#[RP]\s*{INTEGER_REGEX}\s+{INTEGER_REGEX}", line):
            continue  # `#P x y` and `#R x y` are old ways to give a position, which Golly ignores.
        elif re.match(r"#r\s|#R\s++[^\s/]*+/\S*+$", line):
            # `#r` always gives a rule, and `#R` does if it has a single word with a slash in it.
            header.set_rule(line[2:], number)
        elif line.startswith("#"):
            header.add_comment(line)
    return position


def _find_end(text: bytes, start: int, header: Header) -> tuple[bytes, int]:
    """Return the text with any comments among the cells blanked out, and where the cells end.

    They end at the first `!` that is not in a comment, or else at the end of the text.
    """
    blanked = None  # The text is copied only if there is such a comment.
    end = -1
    while True:
        if end < start:
            end = text.find(b"!", start)
            end = end if end >= 0 else len(text)
        comment = text.find(b"#", start, end)
        if comment < 0:
            return bytes(blanked or text), end
        start = line_end(text, comment)
        header.add_comment(text[comment:start].decode(errors="replace").rstrip())
        blanked = blanked or bytearray(text)
        blanked[comment:start] = b" " * (start - comment)


def _read_cells(text: bytes, start: int, end: int, size: Size, header: Header) -> Pattern:
    """Return the cells. Under a two-state rule, some files use other letters for live cells."""
    try:
        return read_runs(text, start, end, _choose_alphabet(text, start, end, header), header)
    except LifeError:
        letters = bytes(sorted(set(text[start:end].translate(None, b"0123456789$bo \t\n"))))
        if header.states > 2 or end == len(text) or not re.fullmatch(rb"[XYZa-z]+", letters):
            raise
        pattern = read_runs(text, start, end, make_alphabet(b"b", b"o" + letters), header)
        # x, y and z are conventional. Other letters may be typos or words, so they are accepted
        # only if the cells then fit the stated size.
        x, y, width, height = pattern.bounds or (0, 0, 0, 0)
        if letters.strip(b"xyz") and (x + width > size[0] or y + height > size[1]):
            raise
    header.notices.append(f"read {', '.join(map(repr, letters.decode()))} as live cells")
    return pattern


def _choose_alphabet(text: bytes, start: int, end: int, header: Header) -> bytes:
    """Return the alphabet, in which `B` and `O` mean `b` and `o` if they cannot be states."""
    has_o, has_a, has_dot = (text.find(letter, start, end) >= 0 for letter in (b"O", b"A", b"."))
    can_be_states = max(header.file_rule.states, header.states) > _STATE_OF_O
    is_upper_case = has_o and not (has_a or has_dot or can_be_states)
    return _UPPER_CASE_ALPHABET if is_upper_case else _STANDARD_ALPHABET


def write(document: Document) -> bytes:
    """Return the document as RLE, followed by its rule table if it has one."""
    pattern = output.to_golly(document)
    x, y, width, height = pattern.bounds or (0, 0, 0, 0)
    lines = output.comment_lines(document, "#C ")
    if x or y or document.board or document.generation:
        generation = f" Gen={document.generation}" if document.generation else ""
        lines.insert(0, f"#CXRLE Pos={x},{y}{generation}")
    lines.append(f"x = {width}, y = {height}, rule = {output.rule_with_board(document)}")
    is_multistate = document.rule.states > 2 or highest_state(pattern) > 1
    runs = write_runs(pattern, is_multistate)
    table = output.encode_lines(output.rule_table_lines(document))
    return b"".join([output.encode_lines(lines), *runs, table])
