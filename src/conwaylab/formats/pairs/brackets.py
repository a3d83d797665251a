"""Pairs in brackets, with any code or words around them."""

import re

from conwaylab.files.lines import parse_error
from conwaylab.formats.pairs.fields import NUMBER, Line, lines_of, not_a_pair, order_named_in

_ITEM = rf"\s*+(?:[\"']?([A-Za-z]{{1,9}})[\"']?\s*+[:=]\s*+)?({NUMBER})\s*+"
BRACKETED = re.compile(rf"[(\[{{]{_ITEM}(?:[,;]|(?<=\s)){_ITEM}[)\]}}]")

_PAIR = rf"{NUMBER}, ?{NUMBER}"
_ROW_OF_PAIRS = re.compile(rf"(?m)^[ \t]*+{_PAIR}(?:(?:; ?|[ \t]++){_PAIR})++[ \t;]*+$")
_LOOSE_NUMBER = re.compile(r"(?<![\w.])[0-9]")
_HALF_A_PAIR = re.compile(r"[\[({][-\s]*+[0-9]|, ?-?[0-9]++[)\]}]")
_WORDS = re.compile(r"(?m)^[^\[({\n]*[A-Za-z]{2}.*|^.*=")


def with_brackets(text: str) -> str:
    """`1,2 3,4` as `(1,2) (3,4)`."""
    return _ROW_OF_PAIRS.sub(lambda row: re.sub(_PAIR, r"(\g<0>)", row[0]), text)


def bracketed_pairs(text: str) -> tuple[list[Line], str | None]:
    """A line for each pair, after any of bare numbers, and the order if the items have names."""
    matches = list(BRACKETED.finditer(text))
    above = text[: text.rfind("\n", 0, matches[0].start()) + 1]
    lines = [line for line in lines_of(above) if line.numbers]
    number, end, order = 1, 0, None
    for found in [*matches, None]:
        gap = text[end : found.start() if found else None]
        # Titles and sentences round the list may have numbers in them.
        checked = gap if end and found else _WORDS.sub("", gap)
        if (stray := _LOOSE_NUMBER.search(checked)) and (end or _HALF_A_PAIR.search(checked)):
            raise not_a_pair(number + checked.count("\n", 0, stray.start()), text)
        number += gap.count("\n")
        if not found:
            break
        if end and re.search(r"=|\][^\[]*\[", gap):
            raise parse_error(number, "a second list starts here: keep only one")
        numbers = [int(field.partition(".")[0]) for field in found.group(2, 4)]
        if found[1] and (named := order_named_in(f"{found[1]} {found[3]}")):
            numbers, order = numbers[:: 1 if named == "x-y" else -1], "x-y"
        lines.append(Line(number, "", numbers))
        number, end = number + found[0].count("\n"), found.end()
    if sum(map(text.count, "[{(")) > sum(map(text.count, "]})")):
        raise parse_error(lines[-1].number, "a bracket is never closed: the list is cut short")
    return lines, order
