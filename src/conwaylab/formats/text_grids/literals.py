"""Array literals of common languages, rewritten as plain rows for the grid reader."""

import re

from conwaylab.core.validation.memory import require_memory
from conwaylab.files.lines import parse_error

Lines = list[tuple[int, str]]

# Faults stand among the rows, since they matter only if the other rows prove to be cells.
SECOND_ARRAY = "a second array starts here: keep only one"
OPEN_BRACKET = "a bracket is never closed: the array is cut short"

_CODE_COMMENT = re.compile(
    r"//.*|/\*.{0,200}?\*/|(?<=[\],;\[{})] )[ \t]*+(?:#|--|%) ?[A-Za-z0-9].*"
)
# Innermost brackets where a value may stand, which rules out `board[3][5]` and `print(board)`.
_GROUP = re.compile(
    r"(?m)(?:^|(?<=[\[{(,=:]))[ \t]*+"
    r"(?:vec!|&|c(?=\()|(?:listOf|arrayOf|intArrayOf|List\.of|Array)(?=\()|new ?\w*\[\] ?)?"
    r"(?P<open>[\[{(])(?P<items>[^\[\]{}()]*+)[\]})](?![ ]?[\[{]|\w)"
)
_C_ARRAY = re.compile(r"\[ ?(\w*+) ?\] ?\[ ?(\w++) ?\]\s*+=?\s*+\{")
_ITEM_WORDS = re.compile(r"(?i)true|false|dead|alive")
_STRING = re.compile(r"\"([^\"\n]*)\"|'([^'\n]*)'")


def literal_rows(text: str) -> Lines:
    """The line number and the items of each row, or nothing if the text holds no array."""
    if not any(bracket in text for bracket in "[{("):
        return []
    text = _CODE_COMMENT.sub("", text)
    if _C_ARRAY.search(text):
        text = re.sub(r"\{(\s*+)\}", r"{0\1}", text)
    rows: Lines = []
    number, counted, last_end = 1, 0, 0
    for group in _GROUP.finditer(text):
        items = group["items"]
        before = text[max(group.start() - 80, 0) : group.start()].rstrip()
        is_nested = before.endswith(("[", "{", "(", "],", "},", "),"))
        has_words = re.search(r"[A-Za-z]{2}", _ITEM_WORDS.sub("", _STRING.sub("", items)))
        is_remark = has_words or group["open"] == "(" or not items.strip()
        if is_remark and not (is_nested and "," in items):
            continue
        number += text.count("\n", counted, group.start("items"))
        counted = group.start("items")
        if rows and re.search(r"[\]}]", text[last_end : group.start()]):
            rows.append((number, SECOND_ARRAY))
        rows += _split(items, number, is_nested)
        last_end = group.end()
    if rows and text.count("[") + text.count("{") > text.count("]") + text.count("}"):
        rows.append((text.rstrip().count("\n") + 1, OPEN_BRACKET))
    return rows


def filled_as_in_c(text: str, rows: Lines) -> Lines:
    """A C initialiser may leave out the zeros that end a row, and the rows that end the array."""
    declared = _C_ARRAY.search(text)
    if not declared or not all(
        re.fullmatch(r"[01](?:\s*,\s*[01])*+[\s,]*", row) for _, row in rows
    ):
        return rows
    digits = [(number, re.sub(r"[\s,]", "", row)) for number, row in rows]
    height = _constant(declared[1], text) or len(rows)
    width = _constant(declared[2], text) or max(len(row) for _, row in digits)
    for place, (number, row) in enumerate(digits):
        if len(row) > width or place >= height:
            raise parse_error(
                number, f"the array is declared with only {height} rows of {width} cells"
            )
    require_memory(8 * width * height + 400 * height, "reading the grid")
    digits += [(rows[-1][0], "")] * (height - len(rows))
    return [(number, row.ljust(width, "0")) for number, row in digits]


def _constant(name: str, text: str) -> int:
    """A number, or the one that the text gives to a name, or else 0."""
    if name.isdecimal():
        return int(name[:12])
    found = re.search(rf"\b{name}\b[ \t=]++([0-9]{{1,9}})[ \t]*+(?:[;,/]|$)", text, re.M)
    return int(found[1]) if name and found else 0


def _split(items: str, number: int, is_nested: bool) -> Lines:
    """One pair of brackets holds a row, or else rows as strings, as lines or between `;`."""
    rows = []
    for line_number, line in enumerate(items.split("\n"), number):
        strings = [double or single for double, single in _STRING.findall(line)]
        if not is_nested and any(len(string) > 1 for string in strings):
            rows += [(line_number, f"|{string}|") for string in strings]
        else:
            rows += [(line_number, row.strip(" \t,")) for row in line.split(";") if row.strip()]
    if is_nested and ";" not in items and rows:
        return [(rows[0][0], (", " if "," in items else " ").join(row for _, row in rows))]
    return rows
