"""Reads a list of coordinates, and decides whether a text is such a list or a grid.

The pairs are either in brackets, or bare and one to a line. Above them may stand a title, a
*heading* that names the axes, a count of the cells, or a board's size and then a count:

    Cells as row, column
    5 8
    2
    1 2
    2 3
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
from conwaylab.formats.pairs import fields
from conwaylab.formats.pairs.fields import BRACKETED_PAIR, NumberedLine, parse_lines, trim_to_rows
from conwaylab.formats.pairs.table import is_table_heading, read_table

# This matches a comment that starts with `#` or `//`, but not a spreadsheet's error such as `#N/A`.
_COMMENT = re.compile(r"(?:#(?!N/A|[A-Z/0]++[!?])|//).*")
# This matches part of a number that could not be a cell of a grid.
_NOT_0_OR_1 = re.compile(r"[2-9]|-1")
_WORD_NOT_ASSIGNED = re.compile(r"[A-Za-z]{2}[^=]*$")  # It matches a word with no `=` after it.
_LEADING_ZERO = re.compile(r"(?<![\w.+])0[0-9]")  # A number such as 01 is probably two cells.
_MAX_LINES_ABOVE = 100  # The heading must be among this many lines.
_SAMPLE_BYTES = 1 << 16  # Only this much of a text is used to tell a list from a grid.


def could_be_pairs(text: bytes) -> bool:
    """Return whether the text looks enough like a list to be read as one if it is not a grid."""
    sample = fields.add_brackets(text[:_SAMPLE_BYTES].decode(errors="replace"))
    body = _COMMENT.sub("", sample)
    if pair_count := len(BRACKETED_PAIR.findall(body)):
        is_mostly_pairs = 4 * pair_count > len(re.findall(r"[0-9]+", body))
        is_in_sentence = pair_count == 1 and _WORD_NOT_ASSIGNED.search(body)
        # Pairs of 0 and 1 in square brackets are a grid, unless an item is named x.
        is_unlike_grid = bool(_NOT_0_OR_1.search(body)) or "(" in body or "x" in body
        return is_mostly_pairs and not is_in_sentence and is_unlike_grid
    lines = parse_lines(body)
    if _find_heading(sample):
        return bool(trim_to_rows(lines))
    pair_texts = [line.text for line in lines if len(line.numbers) == 2]
    pair_texts = [pair for pair in pair_texts if not _LEADING_ZERO.search(pair)]
    is_mostly_pairs = 2 * len(pair_texts) >= sum(bool(line.numbers) for line in lines)
    is_lone_pair = len(pair_texts) == 1 < len(lines) and lines[0].numbers != [1]
    return is_mostly_pairs and not is_lone_pair and any(map(_NOT_0_OR_1.search, pair_texts))


def are_clearly_pairs(text: bytes) -> bool:
    """Return whether a text that could pass for a grid has 2-tuples, or columns named x and y."""
    sample = text[:_SAMPLE_BYTES].decode(errors="replace")
    body = _COMMENT.sub("", sample)
    if pairs := [match[0] for match in BRACKETED_PAIR.finditer(body)]:
        are_tuples = all(pair.startswith("(") for pair in pairs)
        has_other_rows = any(line.numbers[1:] for line in parse_lines(BRACKETED_PAIR.sub("", body)))
        return are_tuples and not has_other_rows and could_be_pairs(text)
    heading = _find_heading(sample)
    if not heading or not (rows := _bare_rows(body, heading)):
        return False
    if any(_NOT_0_OR_1.search(row.text) for row in rows):
        return False  # If the text can be read as a grid at all, those numbers are its size.
    return all(len(row.numbers) == 2 for row in rows) or is_table_heading(heading.text, rows[0])


def read(text: bytes, header: Header) -> Document:
    """Read a list of coordinates. Each pair is x then y, unless the text or a hint says not."""
    require_memory(120 * len(text), "reading the coordinates")
    decoded = fields.add_brackets(text.decode(errors="replace"))
    body = _COMMENT.sub("", decoded)
    heading = _find_heading(decoded)
    is_bracketed = bool(BRACKETED_PAIR.search(body))
    if is_bracketed:
        lines, order = fields.parse_bracketed_pairs(body)
    else:
        lines, order = _bare_rows(body, heading), None
    if not lines or (len(lines) == len(lines[0].numbers) == 1):
        raise LifeError("no coordinates found: write two whole numbers on each line")

    size = count = None  # These are the lines, if any, that give the board's size and the count.
    if heading and not is_bracketed and (table := read_table(heading.text, lines, header)):
        lines = table
    else:
        size, count, lines = _split_size_and_count(lines)
    if count and lines[1:] and len(lines[-1].numbers) == 1:
        header.notices.append(f"ignored the number on line {lines.pop().number}, after the cells")
    for line in lines:
        if len(line.numbers) != 2:
            raise fields.not_a_pair_error(line.number, decoded)
    if not is_bracketed and not (count and count.numbers[0] == len(lines)):
        lines = _without_sentinel(lines, header)
    if count and count.numbers[0] != len(lines):
        stated = quoted(count.numbers[0])[1:-1]  # `quoted` shortens a very long number.
        raise parse_error(count.number, f"{stated} cells are promised, but there are {len(lines)}")

    order = header.hints.pairs or order or fields.order_named_in(heading.text if heading else "")
    if not order:
        notice = with_advice(
            "read the pairs as x then y",
            python="for rows first, give pairs='row-col' to load() or loads()",
            command="for rows first, give --pairs row-col",
        )
        header.notices.append(notice)
    if not (is_bracketed or count or heading):
        _warn_if_first_line_is_size(lines, header)
    x_index = 1 if order == "row-col" else 0
    pattern = _build_pattern(lines, x_index, header)
    if size:
        with at_line(size.number):
            header.board = Board("dead", size.numbers[x_index], size.numbers[1 - x_index])
            header.board.require_fit(pattern.bounds)
    return replace(header.document(pattern), has_absolute_positions=True)


def _find_heading(text: str) -> NumberedLine | None:
    """Return the last line above the pairs that names their order. It may be a comment."""
    heading = None
    for line in parse_lines("\n".join(text.split("\n", _MAX_LINES_ABOVE)[:_MAX_LINES_ABOVE])):
        if fields.order_named_in(line.text):
            heading = line
        elif heading and trim_to_rows([line]):
            break
        if line.numbers[1:] or BRACKETED_PAIR.search(line.text):
            break
    return heading


def _bare_rows(text: str, heading: NumberedLine | None) -> list[NumberedLine]:
    """Return the rows of a list without brackets, with any lines of numbers above its heading."""
    below = heading.number if heading else 0
    return trim_to_rows([line for line in parse_lines(text) if line.numbers or line.number > below])


def _split_size_and_count(
    lines: list[NumberedLine],
) -> tuple[NumberedLine | None, NumberedLine | None, list[NumberedLine]]:
    """Return the line with the board's size, the line with the count, and the remaining lines.

    Either of the first two may be None. A first line of three numbers gives them both.
    """
    lengths = [len(line.numbers) for line in lines[:3]]
    if lengths[:2] == [3, 2] and min(lines[0].numbers[:2]) > 0:
        return lines[0], lines[0]._replace(numbers=lines[0].numbers[2:]), lines[1:]
    if lengths == [2, 1, 2] and min(lines[0].numbers) > 0:
        return lines[0], lines[1], lines[2:]
    return (None, lines[0], lines[1:]) if lengths[0] == 1 else (None, None, lines)


def _without_sentinel(lines: list[NumberedLine], header: Header) -> list[NumberedLine]:
    """Return the lines without a final `-1 -1`, which textbook programs use to end their input.

    It is an ordinary cell if any other coordinate is negative, or if any state is not 1.
    """
    *rest, last = lines
    is_sentinel = rest and last.numbers == [-1, -1] and all(min(line.numbers) >= 0 for line in rest)
    if not is_sentinel or any(line.state != 1 for line in lines):
        return lines
    header.notices.append(f"took the -1 -1 on line {last.number} for the end of the list")
    return rest


def _warn_if_first_line_is_size(lines: list[NumberedLine], header: Header) -> None:
    """Add a notice if the first pair could be the size of a board that holds all the others."""
    number = lines[0].number
    (first, second), *rest = (line.numbers for line in lines)
    if rest and all(0 <= a < first and 0 <= b < second for a, b in rest):
        header.notices.append(f"read line {number} as a cell: if it is the board's size, delete it")


def _build_pattern(lines: list[NumberedLine], x_index: int, header: Header) -> Pattern:
    """Return the cells of the lines, each in its own state. `x_index` is x's index in a pair."""
    pattern = Pattern()
    for state in sorted({line.state for line in lines} - {0}):
        if not 0 < state < header.states:
            raise LifeError(header.bad_state_message(quoted(state)[1:-1]))
        pairs = (line.numbers for line in lines if line.state == state)
        pattern |= from_positions([(pair[x_index], pair[1 - x_index]) for pair in pairs], state)
    return pattern
