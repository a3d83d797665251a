"""Splits the lines of a list of coordinates into numbers, and recognises the names of axes.

A *field* is the text between separators, so `3, -4` has two. A *row* is a line of the list itself,
as opposed to a title above it or a note below it.
"""

import re
from decimal import Decimal
from typing import NamedTuple

from conwaylab.core import limits
from conwaylab.core.errors import LifeError, quoted
from conwaylab.files.lines import parse_error

# This matches a whole number, which may be written with a zero fraction, as in `3.0`.
NUMBER_REGEX = rf"[-+]?[0-9]{{1,{limits.COORDINATE_DIGITS}}}+(?:\.0*+)?+(?![0-9])"
SEPARATORS = " \t,;|\"'"
AXIS_BY_NAME = dict.fromkeys(["x", "col", "cols", "column", "columns", "c", "j"], "x")
AXIS_BY_NAME |= dict.fromkeys(["y", "row", "rows", "r", "i"], "y")

_FIELD = re.compile(f"[^{SEPARATORS}]+")
_NUMBER = re.compile(NUMBER_REGEX)
# This matches scientific notation, such as the `3.000e+00` that np.savetxt writes.
_SCIENTIFIC = re.compile(r"[-+]?[0-9](?:\.[0-9]{1,20})?[eE]\+?[0-9]{1,2}")
# This matches what may stand where an integer should: a word for a missing value, a spreadsheet's
# error such as `#REF!`, a fraction, or one stray character.
_DAMAGED_NUMBER = re.compile(
    r"(?i)[-+]?(?:nan|inf\w*|none|null|#?n/?a|#\S+[!?]|[0-9.][0-9.e+-]*|\D)"
)
_MAX_FIELDS = 200


class NumberedLine(NamedTuple):
    """A NumberedLine has a line's number and text, its integers, and the state of its cell.

    `numbers` is empty if any field is not an integer.
    """

    number: int
    text: str
    numbers: list[int]
    state: int = 1


def parse_integer(field: str) -> int | None:
    """Return the value of a field, or None if it is not a whole number."""
    if _NUMBER.fullmatch(field):
        return int(field.partition(".")[0])
    if _SCIENTIFIC.fullmatch(field) and (exact := Decimal(field)) == int(exact):
        return int(exact)
    return None


def parse_lines(text: str) -> list[NumberedLine]:
    """Return the text's lines, except those that are blank or are borders such as `--+--`."""
    lines = []
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip(SEPARATORS + "-+=:"):
            fields = _FIELD.findall(line)
            numbers = [value for value in map(parse_integer, fields) if value is not None]
            lines.append(NumberedLine(number, line, numbers if len(numbers) == len(fields) else []))
    return lines


def separator_in(text: str) -> str | None:
    """Return the character that separates a line's fields, or None if only spaces do."""
    return next((mark for mark in ",;\t|" if mark in text), None)


def trim_to_rows(lines: list[NumberedLine]) -> list[NumberedLine]:
    """Return the lines from the first row to the last. Damaged rows count, to be refused later."""
    if not lines:
        return []
    sample = next((line for line in lines if len(line.numbers) > 1), lines[-1])
    separator = separator_in(sample.text)
    indexes = [n for n, line in enumerate(lines) if _is_row(line, separator)]
    return lines[indexes[0] : indexes[-1] + 1] if indexes else []


def _is_row(line: NumberedLine, separator: str | None) -> bool:
    """Return whether a line is a row, even one with a mistake or with words in some columns."""
    if line.numbers:
        return True
    text = line.text
    # A line that starts with a number and has no words is a row, unless it has a date in it.
    if re.match(rf"[{SEPARATORS}(]*+-?[0-9][^A-Za-z]*+\S?$", text):
        return not re.search(r"[0-9][-/][0-9]+[-/][0-9]", text[:100])
    fields = [field.strip(SEPARATORS) for field in text.split(separator, _MAX_FIELDS)]
    others = [field for field in fields if parse_integer(field) is None]
    has_integer = len(others) < len(fields)
    return has_integer and (bool(separator) or all(map(_DAMAGED_NUMBER.fullmatch, others)))


def order_named_in(text: str) -> str | None:
    """Return the order that a line such as `row,col` or `Cells as (x, y)` names, or None."""
    if re.search(r"[0-9] *+(?:x|rows|col)", text[:200]):  # It gives a size, such as `5 rows`.
        return None
    axes = "".join(AXIS_BY_NAME.get(word, "") for word in re.findall(r"[a-z]+", text[:200].lower()))
    return {"xy": "x-y", "yx": "row-col"}.get(axes)


def not_a_pair_error(number: int, text: str) -> LifeError:
    """Return the error for line `number` of the text, which should have been a pair."""
    line = text.split("\n")[number - 1].strip()
    return parse_error(number, f"two whole coordinates are needed, not {quoted(line)}")
