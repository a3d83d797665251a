"""Coordinates in named columns, perhaps beside an index, a state or a remark."""

import csv
import re

from conwaylab.core.errors import LifeError, quoted
from conwaylab.files.lines import parse_error
from conwaylab.formats.header import Header
from conwaylab.formats.pairs.fields import AXES, Line, separator_in, whole_number

_STATE_NAMES = {"state", "alive", "live", "value"}
_INDEX_NAMES = {"", "id", "index", "n", "no", "cell", "unnamed"}
_STATE_WORDS = {"true": 1, "false": 0, "alive": 1, "live": 1, "dead": 0}


def names_columns(heading: str, row: Line) -> bool:
    """Whether a heading is a table's, with a name that we know for each of the row's fields."""
    separator = separator_in(heading)
    names = [name.lower() for name in _fields(heading, separator)]
    is_known = all(name in AXES or name in _STATE_NAMES | _INDEX_NAMES for name in names)
    return is_known and len(_fields(row.text, separator)) <= len(names)


def table_rows(heading: str, lines: list[Line], header: Header) -> list[Line] | None:
    """Each line with only its coordinates, and its state. None if the heading is a sentence."""
    separator = separator_in(heading)
    names = [re.findall(r"[a-z]+", each.lower()) or [""] for each in _fields(heading, separator)]
    axes = [n for n, name in enumerate(names) if AXES.keys() & name]
    if len(axes) != 2 or any(len(names[n]) > 2 for n in axes):
        return None
    if not (separator in lines[0].text if separator else lines[0].text.split()[2:]):
        return None
    rows = [_fields(line.text, separator) for line in lines]
    if len(rows[0]) == len(names) + 1:  # pandas prints its index without a name
        if [row[:1] for row in rows] != [[str(n)] for n in range(len(rows))]:
            return None
        rows = [row[1:] for row in rows]
    for line, row in zip(lines, rows, strict=True):
        if len(row) > len(names):
            raise parse_error(line.number, f"there are more columns than the header's {len(names)}")
        row += [""] * (len(names) - len(row))
    for n, name in enumerate(names):
        if n in axes or _INDEX_NAMES.intersection(name):
            continue
        column = [_STATE_WORDS.get(row[n].lower(), whole_number(row[n])) for row in rows]
        if _STATE_NAMES.intersection(name):
            lines = [_with_state(*each) for each in zip(column, lines, strict=True)]
        elif any(value is not None for value in column):
            cause = "is neither a coordinate nor a state: delete it"
            raise LifeError(f"the column {quoted(' '.join(name))} {cause}")
        else:
            header.notices.append(f"ignored the column {quoted(' '.join(name))}")
    pairs = ([whole_number(row[n]) for n in axes] for row in rows)
    kept = ([each for each in pair if each is not None] for pair in pairs)
    return [line._replace(numbers=pair) for line, pair in zip(lines, kept, strict=True)]


def _fields(text: str, separator: str | None) -> list[str]:
    bare = text.strip("# |")[: csv.field_size_limit()]
    reader = csv.reader([bare], delimiter=separator or " ", skipinitialspace=True)
    fields = [field.strip(" \"'") for field in (next(reader) if separator else bare.split())]
    while fields and not fields[-1]:
        fields.pop()
    return fields


def _with_state(value: int | None, line: Line) -> Line:
    if value is None:
        raise parse_error(line.number, f"a state is needed in {quoted(line.text.strip())}")
    return line._replace(state=value)
