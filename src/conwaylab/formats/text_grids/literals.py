"""Array literals of common languages, rewritten as plain rows for the grid reader."""

import re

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
_ITEM_WORDS = re.compile(r"(?i)true|false|dead|alive")
_STRING = re.compile(r"\"([^\"\n]*)\"|'([^'\n]*)'")


def literal_rows(text: str) -> Lines:
    """The line number and the items of each row, or nothing if the text holds no array."""
    if not any(bracket in text for bracket in "[{("):
        return []
    text = _CODE_COMMENT.sub("", text)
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
