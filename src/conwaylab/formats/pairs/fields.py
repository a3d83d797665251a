"""Finds the numbers in a list of coordinates, and recognises the names of axes.

A bare list is split into lines. A *field* is the text between separators, so `3, -4` has two. A
*row* is a line of the list itself, as opposed to a title above it or a note below it.

Pairs in brackets may have any code or prose around them. Each of these lines has two pairs:

    cells = [(1, 0), (2, 1)]
    [{"x": 1, "y": 0}, {"x": 2, "y": 1}]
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
BORDERS = SEPARATORS + "-+=:"  # A line of only these characters says nothing.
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

# An item is a number, perhaps with a name, as in `3`, `x=3` or `"x": 3`. Both are captured.
_ITEM = rf"\s*+(?:[\"']?([A-Za-z]{{1,9}})[\"']?\s*+[:=]\s*+)?({NUMBER_REGEX})\s*+"
# This matches two items in brackets of any kind.
BRACKETED_PAIR = re.compile(rf"[(\[{{]{_ITEM}(?:[,;]|(?<=\s)){_ITEM}[)\]}}]")

_BARE_PAIR = rf"{NUMBER_REGEX}, ?{NUMBER_REGEX}"
# This matches a whole line of two or more bare pairs, such as `1,2 3,4` or `1,2; 3,4`.
_ROW_OF_PAIRS = re.compile(rf"(?m)^[ \t]*+{_BARE_PAIR}(?:(?:; ?|[ \t]++){_BARE_PAIR})++[ \t;]*+$")
# This matches the start of a number that is not part of a name or a decimal fraction.
_LOOSE_NUMBER = re.compile(r"[0-9](?<![\w.][0-9])")
# This matches what a damaged pair leaves, such as `(1` or `, 2)`.
_HALF_A_PAIR = re.compile(r"[\[({][-\s]*+[0-9]|, ?-?[0-9]++[)\]}]")
# This matches a line with a word before any bracket, or the start of a line up to its last `=`.
_PROSE_OR_ASSIGNMENT = re.compile(r"(?m)^[^\[({\n]*[A-Za-z]{2}.*|^.*=")
# This matches a JSON key with a string or a number as its value, such as `"width": 20`.
_JSON_SETTING = re.compile(r'"\w++": *+(?:"[^"\n]*+"|-?[0-9.]++)')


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
    number, counted_to = 1, 0
    for match in re.finditer(r".++", text):  # This passes quickly over many blank lines.
        number += text.count("\n", counted_to, match.start())
        line, counted_to = match[0], match.start()
        if line.strip(BORDERS):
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


def add_brackets(text: str) -> str:
    """Return the text with lines such as `1,2 3,4` rewritten as `(1,2) (3,4)`."""
    if not re.search(r",[-+0-9. ]*[0-9.][; \t]++[-+0-9.]++,", text):  # This is a quicker search.
        return text
    return _ROW_OF_PAIRS.sub(lambda row: re.sub(_BARE_PAIR, r"(\g<0>)", row[0]), text)


def parse_bracketed_pairs(
    text: str, matches: list[re.Match[str]]
) -> tuple[list[NumberedLine], str | None]:
    """Return an entry for each pair, after entries for any lines of bare numbers above the list.

    `matches` are all those of BRACKETED_PAIR in the text.
    If the items have names, x is put first and the second result is "x-y". Otherwise it is None.
    """
    above = text[: text.rfind("\n", 0, matches[0].start()) + 1]
    lines = [line for line in parse_lines(above) if line.numbers]
    order = None
    number = 1  # This is the current line number.
    end = 0  # This is where the previous pair ended, or 0 before the first pair.
    for match in [*matches, None]:  # None stands for the end of the text.
        gap = text[end : match.start() if match else None]
        # Titles and sentences around the list may have numbers in them.
        checked = gap if end and match else _PROSE_OR_ASSIGNMENT.sub("", _JSON_SETTING.sub("", gap))
        if (stray := _LOOSE_NUMBER.search(checked)) and (end or _HALF_A_PAIR.search(checked)):
            raise not_a_pair_error(number + checked.count("\n", 0, stray.start()), text)
        number += gap.count("\n")
        if not match:
            break
        if end and re.search(r"=|\][^\[]*\[", gap):  # The gap has `=`, or a `]` and then a `[`.
            raise parse_error(number, "a second list starts here: keep only one")
        numbers = [int(field.partition(".")[0]) for field in match.group(2, 4)]
        if match[1] and (named := order_named_in(f"{match[1]} {match[3]}")):
            order = "x-y"
            if named == "row-col":
                numbers.reverse()
        lines.append(NumberedLine(number, "", numbers))
        number += match[0].count("\n")
        end = match.end()
    if sum(map(text.count, "[{(")) > sum(map(text.count, "]})")):
        raise parse_error(lines[-1].number, "a bracket is never closed: the list is cut short")
    return lines, order
