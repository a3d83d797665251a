"""Finds the rows of an array literal in source code, for the grid reader.

Each of these has two rows:

    board = [[0, 1, 0], [1, 1, 1]]
    int board[2][3] = {{0, 1}, {1, 1, 1}};
    B = [0 1 0; 1 1 1]
    rows = [".#.", "###"]
"""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from conwaylab.core.errors import quoted
from conwaylab.core.validation.memory import require_memory
from conwaylab.files.lines import parse_error
from conwaylab.formats.prose.code import lines_matching, prose_around
from conwaylab.formats.prose.comments import ProseLine

Lines = list[tuple[int, str]]  # Each has a line number and some text.

# These messages are returned in place of a row, and are not raised here, because they matter only
# if the other rows turn out to be cells.
SECOND_ARRAY_ERROR = "a second array starts here: keep only one"
UNCLOSED_BRACKET_ERROR = "a bracket is never closed: the array is cut short"

# This matches a `//` or `/* */` comment, or a `#`, `--` or `%` comment after a bracket or a comma.
_CODE_COMMENT = re.compile(
    r"(?<!:)//.*|/\*.{0,200}?\*/|(?<=[\],;\[{})] )[ \t]*+(?:#|--|%) ?[A-Za-z0-9].*"
)
# This matches innermost brackets where a value may stand, which rules out `board[3][5]` and
# `print(board)`. They may follow a constructor of Rust, R, Kotlin, Java or the like.
_INNERMOST_BRACKETS = re.compile(
    r"(?m)(?:^|(?<=[\[{(,=:]))[ \t]*+"
    r"(?:vec!|&|c(?=\()|(?:listOf|arrayOf|intArrayOf|List\.of|Array)(?=\()|new ?\w*\[\] ?)?"
    r"(?P<open>[\[{(])(?P<items>[^\[\]{}()]*+)[\]})](?![ ]?[\[{]|\w)"
)
# This matches C's `[height][width] = {`, and captures the two sizes. The height may be left out.
_C_ARRAY = re.compile(r"\[ ?(\w*+) ?\] ?\[ ?(\w++) ?\]\s*+=?\s*+\{")
_LIST_OF_BITS = re.compile(r"[01](?:\s*,\s*[01])*+[\s,]*")
# This matches the ways in which R, NumPy and JSON give the shape of a flat list.
_SHAPE = re.compile(r"(?i)reshape|\b(?:nrow|ncol|dim|shape|width|height|rows|cols|size)\"? ?[=:]")
_CELL_WORDS = re.compile(r"(?i)true|false|dead|alive")
# This matches a string in double or single quotes, and captures its text in group 1 or 2.
_STRING = re.compile(r"\"([^\"\n]*)\"|'([^'\n]*)'")


def literal_rows(text: str) -> tuple[Lines, Iterator[ProseLine]]:
    """Return the line number and the items of each row, if there is an array, and the prose."""
    if not any(bracket in text for bracket in "[{("):
        return [], iter(())
    comments = lines_matching(_CODE_COMMENT, text)
    text = _CODE_COMMENT.sub("", text)
    if _C_ARRAY.search(text):
        text = re.sub(r"\{(\s*+)\}", r"{0\1}", text)  # In C, `{}` is a row of zeros.
    rows: Lines = []
    spans = []
    number = 1  # This is the line number at the offset `counted_to`.
    counted_to = last_end = 0
    for group in _INNERMOST_BRACKETS.finditer(text):
        items = group["items"]
        before = text[max(group.start() - 80, 0) : group.start()].rstrip()
        is_nested = before.endswith(("[", "{", "(", "],", "},", "),"))
        has_words = re.search(r"[A-Za-z]{2}", _CELL_WORDS.sub("", _STRING.sub("", items)))
        is_prose = has_words or group["open"] == "(" or not items.strip()
        if is_prose and not (is_nested and "," in items):
            continue
        number += text.count("\n", counted_to, group.start("items"))
        counted_to = group.start("items")
        if rows and re.search(r"[\]}]", text[last_end : group.start()]):  # The outer array closed.
            rows.append((number, SECOND_ARRAY_ERROR))
        rows += _split_rows(items, number, is_nested)
        spans.append((group.start("open"), group.end()))
        last_end = group.end()
    if rows and text.count("[") + text.count("{") > text.count("]") + text.count("}"):
        rows.append((text.rstrip().count("\n") + 1, UNCLOSED_BRACKET_ERROR))
    return rows, chain(prose_around(text, spans), comments)


def refuse_flattened_array(rows: Lines, prose: Iterable[ProseLine]) -> None:
    """Raise an error for an array of one row, if the code around it gives it another shape."""
    for line in prose:
        if len(rows) == 1 and _SHAPE.search(line.text):
            cause = "gives a shape to a flat list of cells: reshape it, and write each row apart"
            raise parse_error(line.number, f"{quoted(line.text)} {cause}")


def pad_c_initialiser(text: str, rows: Lines) -> Lines:
    """Return the rows of a C array of 0 and 1, padded to its declared size. Others are unchanged.

    C lets an initialiser leave out the zeros that end a row, and the rows that end the array.
    """
    declared = _C_ARRAY.search(text)
    if not declared or not all(_LIST_OF_BITS.fullmatch(row) for _, row in rows):
        return rows
    digits = [(number, re.sub(r"[\s,]", "", row)) for number, row in rows]
    height = _constant_value(declared[1], text) or len(rows)
    width = _constant_value(declared[2], text) or max(len(row) for _, row in digits)
    for index, (number, row) in enumerate(digits):
        if len(row) > width or index >= height:
            cause = f"the array is declared with only {height} rows of {width} cells"
            raise parse_error(number, cause)
    require_memory(8 * width * height + 400 * height, "reading the grid")
    digits += [(rows[-1][0], "")] * (height - len(rows))
    return [(number, row.ljust(width, "0")) for number, row in digits]


def _constant_value(name: str, text: str) -> int:
    """Return the value of a number, or of a name as in `#define N 8` or `N = 8;`, or else 0."""
    if name.isdecimal():
        return int(name[:12])
    match = re.search(rf"\b{name}\b[ \t=]++([0-9]{{1,9}})[ \t]*+(?:[;,/]|$)", text, re.M)
    return int(match[1]) if name and match else 0


def _split_rows(items: str, number: int, is_nested: bool) -> Lines:
    """Return the rows within one pair of brackets, whose first line is `number`.

    Nested brackets hold one row. Others may hold several: as strings, as lines or between `;`.
    """
    rows = []
    for line_number, line in enumerate(items.split("\n"), number):
        strings = [double or single for double, single in _STRING.findall(line)]
        if not is_nested and any(len(string) > 1 for string in strings):
            # The bars keep any spaces at the ends of a string, which may be dead cells.
            rows += [(line_number, f"|{string}|") for string in strings]
        else:
            rows += [(line_number, row.strip(" \t,")) for row in line.split(";") if row.strip()]
    if is_nested and ";" not in items and rows:
        separator = ", " if "," in items else " "
        return [(rows[0][0], separator.join(row for _, row in rows))]
    return rows
