"""RLE, the most common format for Life patterns, with Golly's extensions.

    #CXRLE Pos=-1,-1 Gen=4
    #C A glider
    x = 3, y = 3, rule = B3/S23
    bo$2bo$3o!

The *size line* has the width, the height and the rule. In the cells below it, `b` is dead, `o` is
alive, `$` ends a row, `!` ends the pattern, and a number repeats what follows it. With more than
two states, `.` is state 0, `A` to `X` are 1 to 24, `pA` is 25, and so on up to `yO` for 255.
Golly's optional `#CXRLE` line gives the position of the top left corner, and the generation. Any
text after the `!` is a note.
"""

import re

from conwaylab.core.bitmap import Rect
from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError, quoted
from conwaylab.core.operations.patterns import highest_state, shift_by
from conwaylab.core.pattern import Pattern
from conwaylab.files.lines import line_end, line_number_at, parse_error
from conwaylab.files.text import clean_text
from conwaylab.formats import output
from conwaylab.formats.header import INTEGER_REGEX, Header, parse_coordinates
from conwaylab.formats.prose.comments import ProseLine, as_comment, rle_comment_lines
from conwaylab.formats.run_length.reader import LETTERS, make_alphabet, read_runs
from conwaylab.formats.run_length.writer import write_runs

Size = tuple[int, int]

# This matches `x = 3, y = 3`, and captures the two numbers.
SIZE_REGEX = rb"(?i:x[ \t]*=[ \t]*(-?[0-9]{1,30})[ \t]*+[,;]?\s*+y[ \t]*=[ \t]*(-?[0-9]{1,30}))"
_SIZE = re.compile(SIZE_REGEX)
# This matches the start of a field after the size, such as `rule =` or `fps =`. The rule may have
# been wrapped onto the next line, and may lack its `=`.
_FIELD_NAME = rb"[ \t,;]*+(?:\s*+(?i:rules?)[ \t]*+[=:]?|(?P<name>[A-Za-z]{1,20}+)[ \t]*+=)[ \t]*+"
# A field's value ends at the next field, at a comment, or at a first row of cells. Chat programs
# leave those cells on the size line when they join lines.
_FIELD = re.compile(
    _FIELD_NAME + rb"(?P<value>.*?)(?m:(?=[ \t,;][ \t]?[A-Za-z]{1,20}+[ \t]?=|[ \t]#"
    rb"|[ \t][0-9bo.A-X]*+[$!]|$))"
)
_CLOSING_PUNCTUATION = "\"')]},;."  # This ends a sentence or a string that has RLE in it.
_VIEWER_FIELDS = b"skip", b"fps", b"color", b"colour", b"speed", b"zoom"
_STANDARD_ALPHABET = make_alphabet(b"b.", b"o", LETTERS, b"pqrstuvwxy")
_UPPER_CASE_ALPHABET = make_alphabet(b"bB", b"oO")
_STATE_OF_O = LETTERS.index(b"O") + 1


def read(text: bytes, start: int, header: Header) -> Document:
    """Read RLE. `start` is the offset of the size line, or of the cells if there is none."""
    position = _read_header_lines(header)
    size = 0, 0
    if line := _SIZE.match(text, start):
        size = int(line[1]), int(line[2])
        start = _read_fields(text, line.end(), header)
    text, end = _find_end(text, start, header)
    _read_all_prose(text, end, header, has_size_line=bool(line))
    if end == len(text) and not re.compile(rb"\S").search(text, start):
        number = line_number_at(text, line.start() if line else start)
        raise parse_error(number, "no cells follow the header")
    pattern = _read_cells(text, start, end, size, header)
    if end == len(text) and pattern.bounds and pattern.bounds.y + pattern.bounds.height < size[1]:
        header.warn("the cells end early and without '!': the text may be cut short")
    elif end == len(text):
        header.doubts.append("the cells end without '!': the text may be cut short")
    if position:
        pattern = header.from_golly(shift_by(pattern, *position))
    elif header.board and min(size) > 0 and header.board.contains_area(Rect(0, 0, *size)):
        # As in Golly, a pattern with no position is centred if its stated size fits the board.
        pattern = pattern.shift(*header.board.centred_corner(*size))
    return header.document(pattern)


def _read_header_lines(header: Header) -> tuple[int, int] | None:
    """Take RLE's directives out of the prose above it, and return the position if they give one."""
    position = None
    lines, header.prose = header.prose, []
    for number, line, *_ in lines:
        is_extension = line.upper().startswith("#CXRLE")
        if is_extension and header.prose and header.hints.ignores_late_cxrle:
            continue
        if is_extension:
            line = line[len("#CXRLE") :]
            if match := re.search(r"(?i)pos\s*=\s*([^\s,]*\s*,?\s*\S*)", line):
                position = parse_coordinates(match[1], number)
                line = line.replace(match[0], "")
            if match := re.search(r"(?i)gen\s*=\s*(\S*)", line):
                header.set_generation(match[1], number)
                line = line.replace(match[0], "")
            if unknown := line.strip():
                raise parse_error(number, f"#CXRLE has only Pos and Gen, not {quoted(unknown)}")
        elif re.fullmatch(rf"(?i)#[RP]\s*{INTEGER_REGEX}\s+{INTEGER_REGEX}", line):
            # These are old ways to give a position, which Golly ignores.
            header.add_prose(number, f"#C {line}")
        elif re.match(r"#r\s|#R\s++\S++$", line):
            header.set_rule(line[2:], number)
        elif line != "#M":  # Xlife puts this before RLE.
            header.add_prose(number, line)
    return position


def _read_fields(text: bytes, start: int, header: Header) -> int:
    """Read the rule and any other fields after the size, and return the offset at which they end.

    Old viewers put their own settings there. Those are kept as a comment.
    """
    number = line_number_at(text, start)
    others = []
    while field := _FIELD.match(text, start):
        value = field["value"].decode(errors="replace").rstrip(" \t,;")
        number += field[0].count(b"\n")
        if name := field["name"]:
            if name.lower() in (b"x", b"y"):
                raise parse_error(number, "the size is given twice")
            others.append(f"{name.decode()} = {value}")
            if name.lower() not in _VIEWER_FIELDS:
                header.notices.append(f"ignored {quoted(others[-1])} on line {number}")
        else:
            header.set_rule(value.strip("\"'"), number)
        start = field.end()
    if others:
        header.add_prose(number, f"#C {', '.join(others)}")
    separators = re.compile(rb"[ \t,;]*+").match(text, start)
    return separators.end() if separators else start


def _read_all_prose(text: bytes, end: int, header: Header, has_size_line: bool) -> None:
    """Add the lines after the `!` at the offset `end` to the header's prose, and read it all."""
    notes = _notes_after(text, end, has_size_line)
    if not re.compile(rb"\n[ \t]*" + SIZE_REGEX).search(text, end):
        header.prose += notes
        header.read_prose()
        return
    # The other patterns become comments, and say nothing about the rule of this one.
    header.warn("the text holds several patterns: read only the first")
    header.read_prose()
    for note in notes:
        marked = note if note.prefix else note._replace(text=f"#C {note.text}".rstrip())
        header.comments.append(as_comment(marked, header.original_lines))


def _notes_after(text: bytes, end: int, has_size_line: bool) -> list[ProseLine]:
    """Return the lines after the `!` at the offset `end`, with their indents and inner blanks."""
    # A line that starts with the `!` passed for a comment, and so may still have a forum's tags.
    first_end = line_end(text, end)
    rest = (clean_text(text[end + 1 : first_end]) + text[first_end:]).decode().rstrip()
    if not rest:
        return []
    notes: list[ProseLine] = []
    for number, line in enumerate(rest.lstrip(" \t").split("\n"), line_number_at(text, end)):
        note = ProseLine(number, line.strip(), follows_cells=True, is_note=has_size_line)
        if notes or note.text.strip(_CLOSING_PUNCTUATION):
            notes.append(note if note.prefix else note._replace(text=line.rstrip()))
    return notes


def _find_end(text: bytes, start: int, header: Header) -> tuple[bytes, int]:
    """Return the text with any comments among the cells blanked out, and where the cells end.

    They end at the first `!` that is not in a comment, or else at the end of the text.
    """
    blanked = None  # The text is copied only if there is such a comment.
    end = -1
    number, counted_to = 1, 0
    while True:
        if end < start:
            end = text.find(b"!", start)
            end = end if end >= 0 else len(text)
        comment = text.find(b"#", start, end)
        if comment < 0:
            return bytes(blanked or text), end
        start = line_end(text, comment)
        number += text.count(b"\n", counted_to, comment)
        counted_to = comment
        header.add_prose(number, text[comment:start].decode(errors="replace"))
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
    """Return the document as RLE, followed by any notes and its rule table if it has one."""
    pattern = output.to_golly(document)
    x, y, width, height = pattern.bounds or (0, 0, 0, 0)
    lines, notes = rle_comment_lines(document.comments)
    if x or y or document.board or document.generation:
        generation = f" Gen={document.generation}" if document.generation else ""
        lines.insert(0, f"#CXRLE Pos={x},{y}{generation}")
    rule = output.rule_with_board(document.rule, document.board)
    lines.append(f"x = {width}, y = {height}, rule = {rule}")
    is_multistate = document.rule.states > 2 or highest_state(pattern) > 1
    runs = write_runs(pattern, is_multistate)
    ending = output.encode_lines(notes + output.rule_table_lines(document))
    return b"".join([output.encode_lines(lines), *runs, ending])
