"""Pairs are in brackets, or else one to a line. Above them may stand a title, the names of the
columns, a count, or a board's size and then a count.
"""

import re
from dataclasses import replace

from conwaylab.core.board import Board
from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError, quoted
from conwaylab.core.messages import with_advice
from conwaylab.core.operations.conversions import from_positions
from conwaylab.core.pattern import Pattern
from conwaylab.core.validation.memory import require_memory
from conwaylab.files.lines import at_line, parse_error
from conwaylab.formats.header import Header
from conwaylab.formats.pairs.brackets import BRACKETED, bracketed_pairs, with_brackets
from conwaylab.formats.pairs.fields import Line, lines_of, not_a_pair, order_named_in, rows_among
from conwaylab.formats.pairs.table import names_columns, table_rows

_REMARK = re.compile(r"(?:#(?!N/A|[A-Z/0]++[!?])|//).*")  # but not a spreadsheet's error
_NOT_A_CELL = re.compile(r"[2-9]|-1")
_LINES_ABOVE = 100


def could_be_pairs(text: bytes) -> bool:
    """Whether a fault in this text is better told as one of a list than as one of a grid."""
    start = with_brackets(text[: 1 << 16].decode(errors="replace"))
    body = _REMARK.sub("", start)
    if bracketed := len(BRACKETED.findall(body)):
        is_most = 4 * bracketed > len(re.findall(r"[0-9]+", body))
        is_alone = bracketed == 1 and bool(re.search(r"[A-Za-z]{2}[^=]*$", body))
        return (
            is_most and not is_alone and bool(_NOT_A_CELL.search(body) or re.search("[(x]", body))
        )
    lines = lines_of(body)
    if _heading(start):
        return bool(rows_among(lines))
    twos = [
        line.text
        for line in lines
        if len(line.numbers) == 2 and not re.search(r"(?<![\w.+])0[0-9]", line.text)
    ]
    is_most = 2 * len(twos) >= sum(bool(line.numbers) for line in lines)
    is_alone = len(twos) == 1 < len(lines) and lines[0].numbers != [1]
    return is_most and not is_alone and any(map(_NOT_A_CELL.search, twos))


def are_plainly_pairs(text: bytes) -> bool:
    """Whether a text that could pass for a grid has tuples of two, or columns named x and y."""
    start = text[: 1 << 16].decode(errors="replace")
    body = _REMARK.sub("", start)
    if pairs := [found[0] for found in BRACKETED.finditer(body)]:
        are_tuples = all(pair.startswith("(") for pair in pairs)
        has_other_rows = any(line.numbers[1:] for line in lines_of(BRACKETED.sub("", body)))
        return are_tuples and not has_other_rows and could_be_pairs(text)
    if not (heading := _heading(start)) or not (rows := _bare_rows(body, heading)):
        return False
    if any(_NOT_A_CELL.search(row.text) for row in rows):
        return False  # if it can be read as a grid at all, that is the grid's size
    return all(len(row.numbers) == 2 for row in rows) or names_columns(heading.text, rows[0])


def read(text: bytes, header: Header) -> Document:
    require_memory(120 * len(text), "reading the coordinates")
    decoded = with_brackets(text.decode(errors="replace"))
    body, heading = _REMARK.sub("", decoded), _heading(decoded)
    is_bracketed = bool(BRACKETED.search(body))
    lines, order = bracketed_pairs(body) if is_bracketed else (_bare_rows(body, heading), None)
    if not lines or (len(lines) == len(lines[0].numbers) == 1):
        raise LifeError("no coordinates found: write two whole numbers on each line")
    size = count = None
    if heading and not is_bracketed and (table := table_rows(heading.text, lines, header)):
        lines = table
    else:
        size, count, lines = _leading_lines(lines)
    if count and lines[1:] and len(lines[-1].numbers) == 1:
        header.notices.append(f"ignored the number on line {lines.pop().number}, after the cells")
    for line in lines:
        if len(line.numbers) != 2:
            raise not_a_pair(line.number, decoded)
    if not is_bracketed and not (count and count.numbers[0] == len(lines)):
        lines = _without_end_mark(lines, header)
    if count and count.numbers[0] != len(lines):
        promised = quoted(count.numbers[0])[1:-1]
        raise parse_error(
            count.number, f"{promised} cells are promised, but there are {len(lines)}"
        )
    order = header.hints.pairs or order or (order_named_in(heading.text) if heading else None)
    if not order:
        notice = with_advice(
            "read the pairs as x then y",
            python="for rows first, give pairs='row-col' to load() or loads()",
            command="for rows first, give --pairs row-col",
        )
        header.notices.append(notice)
    if not (is_bracketed or count or heading):
        _doubt_first_line(lines, header)
    across = int(order == "row-col")
    pattern = _pattern(lines, across, header)
    if size:
        with at_line(size.number):
            header.board = Board("dead", size.numbers[across], size.numbers[1 - across])
            header.board.require(pattern.bounds)
    return replace(header.document(pattern), is_placed=True)


def _heading(text: str) -> Line | None:
    """The last line above the pairs that names their order. It may be a remark."""
    heading = None
    for line in lines_of("\n".join(text.split("\n", _LINES_ABOVE)[:_LINES_ABOVE])):
        if order_named_in(line.text):
            heading = line
        elif heading and rows_among([line]):
            break
        if line.numbers[1:] or BRACKETED.search(line.text):
            break
    return heading


def _bare_rows(text: str, heading: Line | None) -> list[Line]:
    below = heading.number if heading else 0
    return rows_among([line for line in lines_of(text) if line.numbers or line.number > below])


def _leading_lines(lines: list[Line]) -> tuple[Line | None, Line | None, list[Line]]:
    """The board's size and the count, if they are given, and the rest."""
    lengths = [len(line.numbers) for line in lines[:3]]
    if lengths[:2] == [3, 2] and min(lines[0].numbers[:2]) > 0:
        return lines[0], lines[0]._replace(numbers=lines[0].numbers[2:]), lines[1:]
    if lengths == [2, 1, 2] and min(lines[0].numbers) > 0:
        return lines[0], lines[1], lines[2:]
    return (None, lines[0], lines[1:]) if lengths[0] == 1 else (None, None, lines)


def _without_end_mark(lines: list[Line], header: Header) -> list[Line]:
    """Textbook programs read pairs until `-1 -1`. A table of several states is not for those."""
    if any(line.state != 1 for line in lines):
        return lines
    rest = lines[:-1]
    if rest and lines[-1].numbers == [-1, -1] and all(min(line.numbers) >= 0 for line in rest):
        header.notices.append(f"took the -1 -1 on line {lines[-1].number} for the end of the list")
        return rest
    return lines


def _doubt_first_line(lines: list[Line], header: Header) -> None:
    number, ((first, second), *rest) = lines[0].number, (line.numbers for line in lines)
    if rest and all(0 <= a < first and 0 <= b < second for a, b in rest):
        header.notices.append(f"read line {number} as a cell: if it is the board's size, delete it")


def _pattern(lines: list[Line], across: int, header: Header) -> Pattern:
    """`across` is the place of x in a pair."""
    pattern = Pattern()
    for state in sorted({line.state for line in lines} - {0}):
        if not 0 < state < header.states:
            raise LifeError(header.bad_state(quoted(state)[1:-1]))
        pairs = (line.numbers for line in lines if line.state == state)
        pattern |= from_positions([(pair[across], pair[1 - across]) for pair in pairs], state)
    return pattern
