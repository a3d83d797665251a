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
from typing import Any

import numpy as np

from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError, quoted
from conwaylab.core.messages import with_advice
from conwaylab.core.operations.conversions import from_cells
from conwaylab.core.pattern import Pattern
from conwaylab.core.validation.memory import require_memory
from conwaylab.files.lines import at_line, parse_error
from conwaylab.formats.header import Header
from conwaylab.formats.pairs import bulk, fields
from conwaylab.formats.pairs.fields import BRACKETED_PAIR, NumberedLine, parse_lines, trim_to_rows
from conwaylab.formats.pairs.table import Table, has_only_column_names, is_table_heading, read_table
from conwaylab.formats.pattern_builder import Array
from conwaylab.formats.prose.code import lines_matching, prose_around
from conwaylab.formats.prose.misplaced import stray_cells_error

# This matches a comment that starts with `#` or `//`, but not a spreadsheet's error such as `#N/A`.
_COMMENT = re.compile(r"#(?!N/A|[A-Z/0]++[!?]).*|//(?<!://).*")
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


def is_long_list(text: bytes) -> bool:
    """Return whether a text could be a list, and its middle is full of digits that no grid has."""
    middle = text[len(text) // 2 : len(text) // 2 + 1000].decode(errors="replace")
    return len(_NOT_0_OR_1.findall(middle)) >= 50 and could_be_pairs(text[: _SAMPLE_BYTES // 4])


def read(text: bytes, header: Header) -> Document:
    """Read a list of coordinates. Each pair is x then y, unless the text or a hint says not."""
    require_memory(16 * len(text), "reading the coordinates")
    decoded, bulk_numbers = bulk.extract(text.decode(errors="replace"))
    require_memory(120 * (len(decoded) - decoded.count("\n")), "reading the coordinates")
    decoded = fields.add_brackets(decoded)
    body = _COMMENT.sub("", decoded)
    heading = _find_heading(decoded)
    matches = list(BRACKETED_PAIR.finditer(body))
    if matches:
        lines, order = fields.parse_bracketed_pairs(body, matches)
    else:
        lines, order = _bare_rows(body, heading), None
    if not lines or (len(lines) == len(lines[0].numbers) == 1):
        raise LifeError("no coordinates found: write two whole numbers on each line")

    table = None
    if heading and not matches:
        table = read_table(heading.text, lines, bulk_numbers, header)
    used_lines = {line.number for line in lines if line.text}
    is_setting = heading and (table or has_only_column_names(heading.text))
    _read_prose(decoded, body, matches, used_lines, heading if is_setting else None, header)

    size = count = None  # These are the lines, if any, that give the board's size and the count.
    if table:
        lines = table.lines
    else:
        size, count, lines = _split_size_and_count(lines)
    if count and lines[1:] and len(lines[-1].numbers) == 1:
        header.notices.append(f"ignored the number on line {lines.pop().number}, after the cells")
    for line in lines:
        if len(line.numbers) != 2:
            raise fields.not_a_pair_error(line.number, decoded)
    pairs, states = _pairs_and_states(lines, bulk_numbers, table)
    is_counted = count and count.numbers[0] == len(pairs)
    if not (matches or is_counted) and _has_sentinel(pairs, states):
        header.notices.append(f"took the -1 -1 on line {lines[-1].number} for the end of the list")
        pairs, states = pairs[:-1], states[:-1]
    if count and count.numbers[0] != len(pairs):
        stated = quoted(count.numbers[0])[1:-1]  # `quoted` shortens a very long number.
        raise parse_error(count.number, f"{stated} cells are promised, but there are {len(pairs)}")

    order = header.hints.pairs or order or fields.order_named_in(heading.text if heading else "")
    if not order:
        notice = with_advice(
            "read the pairs as x then y",
            python="for rows first, give pairs='row-col' to load() or loads()",
            command="for rows first, give --pairs row-col",
        )
        header.notices.append(notice)
    if not (matches or count or heading) and _may_start_with_size(pairs):
        advice = "if it is the board's size, delete it"
        header.notices.append(f"read line {lines[0].number} as a cell: {advice}")
    x_index = 1 if order == "row-col" else 0
    pattern = _build_pattern(pairs[:, x_index], pairs[:, 1 - x_index], states, header)
    if size:
        sides = size.numbers[x_index], size.numbers[1 - x_index]
        with at_line(size.number):
            header.set_size(*sides).require_fit(pattern.bounds)
    return replace(header.document(pattern), has_absolute_positions=True)


def _read_prose(
    text: str,
    body: str,
    matches: list[re.Match[str]],
    used_lines: set[int],
    heading: NumberedLine | None,
    header: Header,
) -> None:
    """Have the header read all that is not pairs, numbers on `used_lines`, or the `heading`.

    `body` is the text without its comments, and `matches` are its pairs in brackets, if any.
    """
    if matches:
        around = prose_around(body, [match.span() for match in matches])
    else:
        around = lines_matching(re.compile(r"\S.*"), body)
    prose = [line for line in around if line.number not in used_lines]
    prose += lines_matching(_COMMENT, text)
    header.prose = [
        line
        for line in prose
        if line.text.strip(fields.BORDERS) and not (heading and line.number == heading.number)
    ]
    if "#" in text:  # A picture that is drawn with `#` would pass for comments.
        first_line = min(used_lines, default=0)
        for line in lines_matching(re.compile(r"(?m)^[ \t]*+\.*+#[.#]*+[ \t]*+$"), text):
            if "." in line.text or (line.number > first_line and len(line.text) > 1):
                raise stray_cells_error(line.number, line.text)
    header.read_prose()


def _pairs_and_states(
    lines: list[NumberedLine], bulk_numbers: Array, table: Table | None
) -> tuple[Array, Array]:
    """Return arrays of the pairs and the states, of the lines and the bulk together."""
    pairs, states = bulk_numbers, np.ones(len(bulk_numbers), np.int64)
    if table and len(bulk_numbers):
        pairs = bulk_numbers[:, table.axis_columns]
        states = states if table.state_column is None else bulk_numbers[:, table.state_column]
    all_pairs = _around([line.numbers for line in lines], pairs)
    return all_pairs, _around([line.state for line in lines], states)


def _around(values: list[Any], middle: Array) -> Array:
    """Return an array of the lines' values with `middle` inside, so the ends are still the ends."""
    array = np.array(values, object).reshape(len(values), *middle.shape[1:])
    if abs(array).max(initial=0) < 1 << 61:  # Larger numbers stay as Python integers.
        array = array.astype(np.int64)
    return np.concatenate([array[:1], middle, array[1:]])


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


def _has_sentinel(pairs: Array, states: Array) -> bool:
    """Return whether the last pair is the `-1 -1` that textbook programs use to end their input.

    It is an ordinary cell if any other coordinate is negative, or if any state is not 1.
    """
    is_last = len(pairs) > 1 and pairs[-1].tolist() == [-1, -1]
    return bool(is_last and pairs[:-1].min() >= 0 and (states == 1).all())


def _may_start_with_size(pairs: Array) -> bool:
    """Return whether the first pair could be the size of a board that holds all the others."""
    return bool(len(pairs) > 1 and pairs.min() >= 0 and (pairs[1:] < pairs[0]).all())


def _build_pattern(x: Array, y: Array, states: Array, header: Header) -> Pattern:
    """Return the cells at these positions, each in its own state."""
    for state in states[(states < 0) | (states >= header.states)][:1]:
        raise LifeError(header.bad_state_message(quoted(state)[1:-1]))
    pattern = Pattern()
    for state in np.flatnonzero(np.bincount(states)[1:]) + 1:
        is_chosen = states == state
        pattern |= from_cells(x[is_chosen], y[is_chosen], states[is_chosen].astype(np.uint8))
    return pattern
