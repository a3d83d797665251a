"""Reads coordinates from named columns, which may stand beside an index, a state or a note.

For example, this table has one live cell:

    id,x,y,state
    0,2,1,alive
    1,3,-2,dead
"""

import csv
import re
from typing import NamedTuple

import numpy as np

from conwaylab.core.errors import LifeError, quoted
from conwaylab.files.lines import parse_error
from conwaylab.formats.header import Header
from conwaylab.formats.pairs.fields import AXIS_BY_NAME, NumberedLine, parse_integer, separator_in
from conwaylab.formats.pattern_builder import Integers

_STATE_NAMES = {"state", "alive", "live", "value"}
_INDEX_NAMES = {"", "id", "index", "n", "no", "cell", "unnamed"}
_STATE_WORDS = {"true": 1, "false": 0, "alive": 1, "live": 1, "dead": 0}


class Table(NamedTuple):
    """A Table has lines whose numbers are just their coordinates, and the columns it used."""

    lines: list[NumberedLine]
    axis_columns: list[int]
    state_column: int | None


def has_only_column_names(heading: str) -> bool:
    """Return whether a heading says nothing but the names of columns that we know."""
    words = set(re.findall(r"\w+", heading.lower()))
    return words <= AXIS_BY_NAME.keys() | _STATE_NAMES | _INDEX_NAMES


def is_table_heading(heading: str, row: NumberedLine) -> bool:
    """Return whether the heading has a column name that we know for each of the row's fields."""
    separator = separator_in(heading)
    names = [name.lower() for name in _split_fields(heading, separator)]
    is_known = all(name in AXIS_BY_NAME or name in _STATE_NAMES | _INDEX_NAMES for name in names)
    return is_known and len(_split_fields(row.text, separator)) <= len(names)


def read_table(
    heading: str, lines: list[NumberedLine], bulk_numbers: Integers, header: Header
) -> Table | None:
    """Return the table, or None if the heading does not fit the lines, for it may be a sentence."""
    separator = separator_in(heading)
    titles = _split_fields(heading.lower(), separator)
    names = [re.findall(r"[a-z]+", title) or [""] for title in titles]  # Each is a list of words.
    axis_columns = [n for n, name in enumerate(names) if AXIS_BY_NAME.keys() & name]
    is_tabular = separator in lines[0].text if separator else len(lines[0].text.split()) > 2
    if not is_tabular or len(axis_columns) != 2 or any(len(names[n]) > 2 for n in axis_columns):
        return None
    rows = [_split_fields(line.text, separator) for line in lines]
    if len(rows[0]) == len(names) + 1:  # pandas and R print their index without a name.
        if not _is_index([row[0] if row else "" for row in rows], bulk_numbers[:, 0]):
            return None
        names = [[""], *names]
        axis_columns = [n + 1 for n in axis_columns]
    state_column = None
    for line, row in zip(lines, rows, strict=True):
        if len(row) > len(names):
            raise parse_error(line.number, f"there are more columns than the header's {len(names)}")
        row += [""] * (len(names) - len(row))
    for n, name in enumerate(names):
        if n in axis_columns or _INDEX_NAMES.intersection(name):
            continue
        column = [_STATE_WORDS.get(row[n].lower(), parse_integer(row[n])) for row in rows]
        if _STATE_NAMES.intersection(name):
            lines = list(map(_with_state, lines, column))
            state_column = n
        elif any(value is not None for value in column):
            cause = "is neither a coordinate nor a state: delete it"
            raise LifeError(f"the column {quoted(' '.join(name))} {cause}")
        else:
            header.notices.append(f"ignored the column {quoted(' '.join(name))}")
    pairs = ([parse_integer(row[n]) for n in axis_columns] for row in rows)
    integers = ([each for each in pair if each is not None] for pair in pairs)
    lines = [line._replace(numbers=pair) for line, pair in zip(lines, integers, strict=True)]
    return Table(lines, axis_columns, state_column)


def _is_index(labels: list[str], bulk_labels: Integers) -> bool:
    """Return whether the labels and those in the bulk together count up from 0 or 1."""
    if labels[0] not in ("0", "1") or not all(re.fullmatch("[0-9]{1,18}", each) for each in labels):
        return False
    numbers = np.sort(np.concatenate([list(map(int, labels)), bulk_labels]))
    return bool((np.diff(numbers) == 1).all())


def _split_fields(text: str, separator: str | None) -> list[str]:
    """Return a line's fields as CSV would, without quotes and without empty fields at the end."""
    bare = text.strip("# |")[: csv.field_size_limit()]
    reader = csv.reader([bare], delimiter=separator or " ", skipinitialspace=True)
    fields = [field.strip(" \"'") for field in (next(reader) if separator else bare.split())]
    while fields and not fields[-1]:
        fields.pop()
    return fields


def _with_state(line: NumberedLine, state: int | None) -> NumberedLine:
    if state is None:
        raise parse_error(line.number, f"a state is needed in {quoted(line.text.strip())}")
    return line._replace(state=state)
