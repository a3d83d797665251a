"""Finds pairs of coordinates in brackets, with any code or prose around the list.

For example, each of these lines has two pairs:

    cells = [(1, 0), (2, 1)]
    [{"x": 1, "y": 0}, {"x": 2, "y": 1}]
"""

import re

from conwaylab.files.lines import parse_error
from conwaylab.formats.pairs import fields
from conwaylab.formats.pairs.fields import NUMBER_REGEX, NumberedLine

# An item is a number, perhaps with a name, as in `3`, `x=3` or `"x": 3`. Both are captured.
_ITEM = rf"\s*+(?:[\"']?([A-Za-z]{{1,9}})[\"']?\s*+[:=]\s*+)?({NUMBER_REGEX})\s*+"
# This matches two items in brackets of any kind.
BRACKETED_PAIR = re.compile(rf"[(\[{{]{_ITEM}(?:[,;]|(?<=\s)){_ITEM}[)\]}}]")

_BARE_PAIR = rf"{NUMBER_REGEX}, ?{NUMBER_REGEX}"
# This matches a whole line of two or more bare pairs, such as `1,2 3,4` or `1,2; 3,4`.
_ROW_OF_PAIRS = re.compile(rf"(?m)^[ \t]*+{_BARE_PAIR}(?:(?:; ?|[ \t]++){_BARE_PAIR})++[ \t;]*+$")
# This matches the start of a number that is not part of a name or a decimal fraction.
_LOOSE_NUMBER = re.compile(r"(?<![\w.])[0-9]")
# This matches what a damaged pair leaves, such as `(1` or `, 2)`.
_HALF_A_PAIR = re.compile(r"[\[({][-\s]*+[0-9]|, ?-?[0-9]++[)\]}]")
# This matches a line with a word before any bracket, or the start of a line up to its last `=`.
_PROSE_OR_ASSIGNMENT = re.compile(r"(?m)^[^\[({\n]*[A-Za-z]{2}.*|^.*=")


def add_brackets(text: str) -> str:
    """Return the text with lines such as `1,2 3,4` rewritten as `(1,2) (3,4)`."""
    return _ROW_OF_PAIRS.sub(lambda row: re.sub(_BARE_PAIR, r"(\g<0>)", row[0]), text)


def parse_bracketed_pairs(text: str) -> tuple[list[NumberedLine], str | None]:
    """Return an entry for each pair, after entries for any lines of bare numbers above the list.

    If the items have names, x is put first and the second result is "x-y". Otherwise it is None.
    """
    matches = list(BRACKETED_PAIR.finditer(text))
    above = text[: text.rfind("\n", 0, matches[0].start()) + 1]
    lines = [line for line in fields.parse_lines(above) if line.numbers]
    order = None
    number = 1  # This is the current line number.
    end = 0  # This is where the previous pair ended, or 0 before the first pair.
    for match in [*matches, None]:  # None stands for the end of the text.
        gap = text[end : match.start() if match else None]
        # Titles and sentences around the list may have numbers in them.
        checked = gap if end and match else _PROSE_OR_ASSIGNMENT.sub("", gap)
        if (stray := _LOOSE_NUMBER.search(checked)) and (end or _HALF_A_PAIR.search(checked)):
            raise fields.not_a_pair_error(number + checked.count("\n", 0, stray.start()), text)
        number += gap.count("\n")
        if not match:
            break
        if end and re.search(r"=|\][^\[]*\[", gap):  # The gap has `=`, or a `]` and then a `[`.
            raise parse_error(number, "a second list starts here: keep only one")
        numbers = [int(field.partition(".")[0]) for field in match.group(2, 4)]
        if match[1] and (named := fields.order_named_in(f"{match[1]} {match[3]}")):
            order = "x-y"
            if named == "row-col":
                numbers.reverse()
        lines.append(NumberedLine(number, "", numbers))
        number += match[0].count("\n")
        end = match.end()
    if sum(map(text.count, "[{(")) > sum(map(text.count, "]})")):
        raise parse_error(lines[-1].number, "a bracket is never closed: the list is cut short")
    return lines, order
