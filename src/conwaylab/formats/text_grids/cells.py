"""Splits the rows of a grid into cells, whatever separates them and even if dead ones are blank.

Each of these rows has a dead cell between two live ones:

    101      1, 0, 1      X,,X      | X |   | X |      ██░░██      # #
"""

import re

from conwaylab.core.validation.memory import require_memory
from conwaylab.files.lines import parse_error
from conwaylab.formats.header import Header
from conwaylab.formats.symbols import BARS, SEPARATORS
from conwaylab.formats.text_grids.literals import Lines

_DELETE_SEPARATORS = str.maketrans("", "", SEPARATORS)


def without_separators(row: str) -> str:
    return row.translate(_DELETE_SEPARATORS)


def symbols_in(rows: Lines) -> set[str]:
    """Return the characters in some rows, other than separators."""
    return set().union(*(row for _, row in rows)) - set(SEPARATORS)


def one_character_per_cell(rows: Lines, stated_widths: list[int], header: Header) -> Lines:
    """Return the rows without separators, and with a space for each cell that is left blank.

    `stated_widths` has any numbers that the text gives as the grid's width.
    """
    packed = [(number, without_separators(row)) for number, row in rows]
    symbols = symbols_in(packed)
    if all(re.fullmatch(r"(?:(█|░|▓|▒)\1)+", row) for _, row in packed) and len(symbols) == 2:
        return [(number, row[::2]) for number, row in packed]  # Cells are doubled, to look square.
    if len(symbols) > 1 or symbols == {"0"}:
        return _with_empty_columns(rows, stated_widths, header) or packed
    # With only one symbol, the dead cells may be blank: first try empty fields, and then spaces.
    for separator in BARS + ",;\t":
        table = [_split_fields(row, separator) for _, row in rows]
        if all(len(row) > 1 and all(len(field) < 2 for field in row) for row in table):
            if not any(row[-1] for row in table) and all(all(row[:-1]) for row in table):
                return _with_empty_columns(rows, stated_widths, header) or packed
            drawn = ("".join(field or " " for field in row) for row in table)
            return [(number, row) for (number, _), row in zip(rows, drawn, strict=True)]
    is_framed = all(re.fullmatch(rf"\s*+[{BARS}].*[{BARS}]\s*", row) for _, row in rows)
    inner = [row.strip()[1:-1] if is_framed else row.rstrip() for _, row in rows]
    is_uniform = len({row.strip() for row in inner}) == 1 and symbols
    has_other_separators = set("".join(inner)) - symbols - {" "}
    if is_uniform or symbols & set("01○●") or has_other_separators:
        return packed  # The spaces only separate the cells.
    return _with_blanks_dead([number for number, _ in rows], inner, is_framed)


def _with_empty_columns(rows: Lines, stated_widths: list[int], header: Header) -> Lines:
    """Return a table's rows with its empty columns as dead cells, or nothing if it has no blanks.

    Many programs end each row with a separator, which looks just like an empty last column. So the
    empty columns at the two sides are left out, with a notice, unless the text gives the width.
    """
    first_number, first_row = rows[0]
    separator = next((mark for mark in ",;\t" if mark in first_row.strip(" ")), None)
    if not separator or all(_split_fields(first_row, separator)):
        return []
    table = [_split_fields(row, separator) for _, row in rows]
    filled = [n for n, field in enumerate(table[0]) if field]
    if separator == "\t" and filled == list(range(len(table[0]) - len(filled), len(table[0]))):
        return []  # The tabs are an indent.
    if not filled or any(len(row) != len(table[0]) or len(max(row, key=len)) > 1 for row in table):
        return []
    for (number, _), row in zip(rows, table, strict=True):
        if [n for n, field in enumerate(row) if field] != filled:
            empty_line = number if any(not row[n] for n in filled) else first_number
            cause = "a cell is empty, though the other dead cells are written"
            raise parse_error(empty_line, cause)
    if len(table[0]) not in stated_widths:
        width = filled[-1] + 1 - filled[0]
        if width < len(table[0]) and width not in stated_widths:
            side = "first" if filled[0] else "last"
            advice = "if it is part of the board, fill it with dead cells"
            header.notices.append(f"left out the empty {side} column: {advice}")
        table = [row[filled[0] : filled[-1] + 1] for row in table]
    if len(filled) < len(table[0]):
        header.notices.append(f"read the empty column {table[0].index('') + 1} as dead cells")
    drawn = ("".join(field or " " for field in row) for row in table)
    return [(number, row) for (number, _), row in zip(rows, drawn, strict=True)]


def _split_fields(row: str, separator: str) -> list[str]:
    """Return the cells between a row's separators. Bars at its two ends are only a frame."""
    if separator in BARS:
        row = row.strip().removeprefix(separator).removesuffix(separator)
    return [without_separators(field) for field in row.split(separator)]


def _with_blanks_dead(numbers: list[int], rows: list[str], is_framed: bool) -> Lines:
    """Return rows in which spaces are dead cells, with their common indent and width adjusted.

    If every other column is blank, the spaces may only separate the cells, which is an error.
    """
    indent = 0 if is_framed else min(len(row) - len(row.lstrip()) for row in rows)
    rows = [row[indent:] for row in rows]
    is_spaced = any(not any(row[side::2].strip() for row in rows) for side in (0, 1))
    if is_spaced and any(row.strip() for row in rows):
        cause = "spaces may be dead cells or gaps here: draw dead cells as '.'"
        raise parse_error(numbers[0], cause)
    width = 0 if is_framed else max(map(len, rows))
    require_memory(4 * width * len(rows), "reading the grid")
    return [(number, row.ljust(width)) for number, row in zip(numbers, rows, strict=True)]


def common_width(rows: Lines) -> int:
    """Return the width of the rows, or raise an error for one that differs from the median."""
    usual = sorted(len(row) for _, row in rows)[len(rows) // 2]
    for index, (number, row) in enumerate(rows, 1):
        if len(row) != usual:
            raise parse_error(number, f"row {index} has {len(row)} cells, the others {usual}")
    if not usual:
        raise parse_error(rows[0][0], "no pattern found: the grid has no cells")
    return usual
