"""The numbers and the names on a line."""

import re
from decimal import Decimal
from typing import NamedTuple

from conwaylab.core import limits
from conwaylab.core.errors import LifeError, quoted
from conwaylab.files.lines import parse_error

NUMBER = rf"[-+]?[0-9]{{1,{limits.COORDINATE_DIGITS}}}+(?:\.0*+)?+(?![0-9])"
SEPARATORS = " \t,;|\"'"
AXES = dict.fromkeys(["x", "col", "cols", "column", "columns", "c", "j"], "x")
AXES |= dict.fromkeys(["y", "row", "rows", "r", "i"], "y")

_FIELD = re.compile(f"[^{SEPARATORS}]+")
_PLAIN = re.compile(NUMBER)
_SCIENTIFIC = re.compile(r"[-+]?[0-9](?:\.[0-9]{1,20})?[eE]\+?[0-9]{1,2}")  # as np.savetxt writes
_SLIP = re.compile(r"(?i)[-+]?(?:nan|inf\w*|none|null|#?n/?a|#\S+[!?]|[0-9.][0-9.e+-]*|\D)")
_MOST_FIELDS = 200


class Line(NamedTuple):
    number: int
    text: str
    numbers: list[int]  # or none, if it has anything else
    state: int = 1


def whole_number(field: str) -> int | None:
    if _PLAIN.fullmatch(field):
        return int(field.partition(".")[0])
    if _SCIENTIFIC.fullmatch(field) and (exact := Decimal(field)) == int(exact):
        return int(exact)
    return None


def lines_of(text: str) -> list[Line]:
    """Without the blank and the ruled ones."""
    lines = []
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip(SEPARATORS + "-+=:"):
            numbers = [whole_number(field) for field in _FIELD.findall(line)]
            kept = [each for each in numbers if each is not None]
            lines.append(Line(number, line, kept if len(kept) == len(numbers) else []))
    return lines


def separator_in(text: str) -> str | None:
    """None for spaces."""
    return next((mark for mark in ",;\t|" if mark in text), None)


def rows_among(lines: list[Line]) -> list[Line]:
    """Without the words above and below. A damaged row stays, so that it is refused."""
    sound = next((line for line in lines if line.numbers[1:]), lines[-1] if lines else None)
    separator = separator_in(sound.text) if sound else None
    places = [n for n, line in enumerate(lines) if line.numbers or _is_row(line.text, separator)]
    return lines[places[0] : places[-1] + 1] if places else []


def _is_row(text: str, separator: str | None) -> bool:
    if re.match(rf"[{SEPARATORS}(]*+-?[0-9][^A-Za-z]*+\S?$", text):
        return not re.search(r"[0-9][-/][0-9]+[-/][0-9]", text[:100])  # a date
    fields = [field.strip(SEPARATORS) for field in text.split(separator, _MOST_FIELDS)]
    others = [field for field in fields if whole_number(field) is None]
    return len(others) < len(fields) and (bool(separator) or all(map(_SLIP.fullmatch, others)))


def order_named_in(text: str) -> str | None:
    """Of a line such as `row,col` or `Cells as (x, y)`."""
    if re.search(r"[0-9] *+(?:x|rows|col)", text[:200]):
        return None
    axes = "".join(AXES.get(word, "") for word in re.findall(r"[a-z]+", text[:200].lower()))
    return {"xy": "x-y", "yx": "row-col"}.get(axes)


def not_a_pair(number: int, text: str) -> LifeError:
    """Of one line of a whole text."""
    line = text.split("\n")[number - 1].strip()
    return parse_error(number, f"two whole coordinates are needed, not {quoted(line)}")
