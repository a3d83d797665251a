"""Full grids of cells as programs print them and people type them.

Each line is a ruled line, a row of cells or words. The rows must form one rectangle, and a line
beside them that looks like a damaged row is refused instead of being passed over as a title.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from conwaylab.core.board import Board
from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError, quoted
from conwaylab.core.messages import with_advice
from conwaylab.core.pattern import Pattern
from conwaylab.core.validation.memory import require_memory
from conwaylab.files.lines import parse_error
from conwaylab.formats.header import Header
from conwaylab.formats.text_grids import plaintext
from conwaylab.formats.text_grids.literals import (
    OPEN_BRACKET,
    SECOND_ARRAY,
    Lines,
    filled_as_in_c,
    literal_rows,
)
from conwaylab.formats.text_grids.rows import from_rows
from conwaylab.formats.text_grids.symbols import (
    BARS,
    SEPARATORS,
    WEIGHT,
    live_symbol,
    plain_symbols,
)

_ROW = re.compile(f"[{re.escape(''.join(WEIGHT) + SEPARATORS)}]*+")
_RULED = re.compile(r"[-+=:|\s\u2500-\u257f]++")
_RULED_SIGN = re.compile(r"=|^\+(?:[- ]{2,}+\+)++$|^\+(?:-\+)++$|\|[ :]?---|[^-+:|│┃║\s]")
_NO_SEPARATORS = str.maketrans("", "", SEPARATORS)
_SIZE = re.compile(r"([0-9]{1,9})(?:[\sX×,;]+([0-9]{1,9}))?[\s,;]*")
_HEADING = re.compile(
    r"Generation (?P<generation>[0-9,]+): (?P<alive>[0-9,]+) (?:of (?P<total>[0-9,]+) )?"
    r"cells? alive(?: or marked)?(?:, rule (?P<rule>[^\s,]+(?:,[^\s,]+)*))?.*"
)
_NO_PATTERN = "no pattern found: the text is not RLE, a grid or any other known format"

Headings = list[tuple[int, re.Match[str]]]


def read(text: bytes, start: int, header: Header) -> Document:
    require_memory(8 * len(text) + 400 * text.count(b"\n"), "reading the grid")
    decoded = text[start:].decode(errors="replace")
    try:
        return _read(decoded, header)
    except LifeError:
        # Exercises often give the number of generations last.
        above, _, last = decoded.rstrip(" \t\n,;").rpartition("\n")
        if not re.fullmatch(r'[\s"]*+[0-9]{1,9}"?', last):
            raise
        with suppress(LifeError):
            document = _read(above, header, left_out=last.strip(' \t"'))
            notice = with_advice(
                f"ignored the number {last.strip()} after the grid",
                python="for generations, call a World's step()",
                command="for generations, give -g",
            )
            return replace(document, notices=(*document.notices, notice))
        raise


def _read(decoded: str, header: Header, left_out: str = "") -> Document:
    """`left_out` is a last line, which must not be one that could be a damaged row."""
    lines = dict(enumerate(decoded.split("\n"), 1))
    headings = _read_headings(lines, header)
    rows, words = _sorted_lines(list(lines.items()))
    size: dict[int, list[int]] = {}
    if array := _array_rows(decoded, has_other_rows=bool(rows)):
        rows = filled_as_in_c(decoded, array)
    elif rows:
        rows, size = _without_size(rows, words)
        _refuse_damaged_rows(rows, [line for line in words if line[0] not in size], lines)
        is_packed = bool(re.fullmatch(r"\s*[01]+\s*", rows[-1][1]))
        is_sized = sum(map(len, size.values())) == 2
        if left_out and not is_sized and (is_packed or left_out in ("0", "1")):
            raise LifeError("the last line may be a row")
        if not size and _is_plaintext(rows):
            numbers, by_number = range(rows[0][0], rows[-1][0] + 1), dict(rows)
            picture = [by_number.get(number, "").strip() for number in numbers]
            return header.document(from_rows(picture, plaintext.LIVE))
        _refuse_gaps(rows, lines)
    elif headings and headings[0][1]["alive"] == "0":
        return header.document(Pattern())
    else:
        raise LifeError(_NO_PATTERN)
    rows = _cell_rows(rows)
    width = _common_width(rows)
    _check_size(size, headings, width, len(rows))
    live = live_symbol(rows)
    bits = str.maketrans({symbol: "01"[symbol == live] for symbol in WEIGHT})
    header.board = Board("dead", width, len(rows))
    return header.document(from_rows([row.translate(bits) for _, row in rows], "1"), is_grid=True)


def _read_headings(lines: dict[int, str], header: Header) -> Headings:
    """Take the generation and rule from the lines that `life run` prints around a grid."""
    headings = [(n, found) for n in lines if (found := _HEADING.fullmatch(lines[n].strip()))]
    for number, heading in headings:
        if heading["generation"] != headings[0][1]["generation"]:
            raise parse_error(number, "a second generation starts here: keep only one")
        header.set_generation(heading["generation"], number)
        if heading["rule"]:
            header.set_rule(heading["rule"], number)
    return headings


def _array_rows(text: str, has_other_rows: bool) -> Lines:
    """The rows of an array literal. One pair of brackets beside a plain grid is a title."""
    items = literal_rows(text)
    rows = [(number, plain_symbols(row)) for number, row in items]
    are_rows = [_is_row(row) and bool(row.strip(SEPARATORS) or "|" in row) for _, row in rows]
    if sum(are_rows) <= has_other_rows:
        return []
    for (number, row), is_row in zip(items, are_rows, strict=True):
        if not is_row:
            is_cause = row in (SECOND_ARRAY, OPEN_BRACKET)
            raise parse_error(number, row) if is_cause else _not_a_row(number, row)
    return rows


def _is_row(line: str) -> bool:
    has_numbers = "," in line and re.search(r"[01]{2} ?, ?[01]|, ?[01]{2}", line)
    return bool(_ROW.fullmatch(line)) and not has_numbers


def _sorted_lines(lines: Lines) -> tuple[Lines, Lines]:
    """The rows and the lines of words. Blank lines, ruled lines and labels are in neither."""
    rows, words = [], []
    for number, given in _without_labels(lines):
        line = plain_symbols(given)
        bare = line.strip()
        if not line.strip(" ") or (_RULED.fullmatch(bare) and _RULED_SIGN.search(bare)):
            continue
        if _is_row(line):
            rows.append((number, line))
        else:
            words.append((number, bare))
    # Letters are cells only as a pair, since many words are spelt from them alone.
    letters = {letter for letter in "TFADL" if any(letter in row for _, row in rows)}
    used = set().union(*(row for _, row in rows)) - set(SEPARATORS) if letters else set()
    if letters and (len(rows) < 2 or used not in ({"T", "F"}, {"A", "D"}, {"L", "D"})):
        words = sorted(words + [line for line in rows if letters & set(line[1])])
        rows = [line for line in rows if not letters & set(line[1])]
    if not any(row.translate(_NO_SEPARATORS) or set(row) & set(BARS) for _, row in rows):
        return [], words
    return _without_rules(rows), words


def _without_labels(lines: Lines) -> Iterator[tuple[int, str]]:
    """The lines without a heading of column numbers and without the row numbers below it."""
    expected: tuple[int, ...] = ()
    columns = 0
    for number, line in lines:
        if expected and (label := re.match(r"[\s|│\"]*+([0-9]{1,9})\"?(?:[,;:\t]| ++)", line)):
            if int(label[1]) in expected and len(re.findall(r"[^\s,;:|│\"]+", line)) > columns:
                expected, line = (int(label[1]) + 1,), line[label.end() :]
        elif "2" in line and not re.search(r"[^0-9\s,;|│\"]", line):
            labels = line.translate(dict.fromkeys(map(ord, SEPARATORS), " ")).split()
            columns = len(labels)
            counting = [str(n) for n in range(columns + 1)]
            if columns > 2 and labels in (counting[1:], counting[:-1]):
                expected, line = (0, 1), ""
        yield number, line


def _without_rules(rows: Lines) -> Lines:
    """Lines of dashes are cells only where dashes can be the dead cells of the other rows."""
    for stroke in "-_—~*#":
        plain = [line for line in rows if line[1].strip().strip(stroke)]
        if not plain or len(plain) == len(rows) or any(stroke in row for _, row in plain):
            continue
        is_framed = all(row.lstrip()[0] in BARS for _, row in plain)
        if is_framed or len(set().union(*(row for _, row in plain)) - set(SEPARATORS)) > 1:
            rows = plain
    # Spreadsheets add rows of bare separators, which are cells only where blanks are.
    filled = [line for line in rows if line[1].strip(' \t,;"')]
    symbols = set().union(*(row for _, row in filled)) if len(filled) < len(rows) else set()
    has_dead = symbols & set("0.-") or len(symbols - set(SEPARATORS)) > 1
    has_fields = any(re.search(r"[,;]|\S\t|\t\t", row) for _, row in filled)
    return rows if has_fields and not has_dead else filled


def _without_size(rows: Lines, words: Lines) -> tuple[Lines, dict[int, list[int]]]:
    """The rows, and the numbers on each size line above them. `10 10` may pass for a row."""
    above = [line for line in words if line[0] < rows[0][0]]
    for taken in (1, 2):
        stated = [_SIZE.fullmatch(row.strip()) for _, row in rows[:taken]]
        if len(rows) > taken + 1 and all(stated):
            sides = [int(side) for found in stated if found for side in found.groups() if side]
            widths = [len(row.translate(_NO_SEPARATORS)) for _, row in rows[: taken + 1]]
            if widths[0] != widths[-1] and len(rows) - taken in sides and widths[-1] in sides:
                above, rows = above + rows[:taken], rows[taken:]
                break
    size = {}
    for number, line in above[-2:]:
        if (found := _SIZE.fullmatch(line.strip())) and not line.startswith("0"):
            size[number] = [int(side) for side in found.groups() if side]
    return rows, size


def _check_size(size: dict[int, list[int]], headings: Headings, width: int, height: int) -> None:
    for number, heading in headings:
        if (total := heading["total"]) and total.replace(",", "") != str(width * height):
            raise parse_error(
                number, f"{total[:30]} cells are announced, but the grid is {width}x{height}"
            )
    sides = [side for numbers in size.values() for side in numbers]
    if sides and sides not in ([width, height], [height, width], [width], [height]):
        stated = " by ".join(map(str, sides))
        raise parse_error(
            min(size), f"the size is given as {stated}, but the grid is {width}x{height}"
        )


def _refuse_damaged_rows(rows: Lines, words: Lines, lines: dict[int, str]) -> None:
    symbols = set(rows[0][1] + rows[-1][1]) - set(SEPARATORS)
    width = len(rows[0][1].translate(_NO_SEPARATORS))
    for number, line in words:
        if rows[0][0] < number < rows[-1][0] or _is_like_a_row(line, symbols, width):
            raise _not_a_row(number, lines[number])
    # A stray `...` or `1` in a message is not a pattern.
    is_alone = len(rows) == 1 and width < 4 and rows[0][1].isascii()
    if is_alone and any(not _HEADING.match(lines[number].strip()) for number, _ in words):
        raise LifeError(_NO_PATTERN)


def _is_like_a_row(line: str, symbols: set[str], width: int) -> bool:
    """Whether most of a line is cells, counted by fields or else by characters."""
    fields = re.findall(r"[^\s,;|│\"]+", line)
    if 2 * sum(field in symbols for field in fields) > max(len(fields), width / 2):
        return True
    if not re.search(r"[^-+.0-9\s,;|│\"]|[0-9]-[0-9]", line):
        return any(map(str.isdigit, line))
    marks = "".join(fields)
    is_title = re.search(r"[A-Z]{2}.*\s|[0-9][-/][0-9]+[-/]", line[:200]) or all(
        re.fullmatch(r"[A-Z_]+[0-9]+", field) for field in fields[1:] or ["none"]
    )
    return not is_title and 2 * sum(map(marks.count, symbols)) > len(marks)


def _not_a_row(number: int, line: str) -> LifeError:
    return parse_error(number, f"{quoted(line.strip())} is not a row of live and dead cells")


def _is_plaintext(rows: Lines) -> bool:
    """Bare rows of `.` and `O` are how patterns for the open plane are passed around."""
    is_bare = all(re.fullmatch(r"\s*[.O*]+\s*", row) for _, row in rows)
    text = "".join(row for _, row in rows) if is_bare else ""
    return "." in text and ("O" in text) != ("*" in text)


def _refuse_gaps(rows: Lines, lines: dict[int, str]) -> None:
    """Blank lines may follow every row. Anywhere else they part two grids."""
    gaps = [
        (below, any(not lines[number].strip() for number in range(above + 1, below)))
        for (above, _), (below, _) in pairwise(rows)
    ]
    parted = [number for number, is_parted in gaps if is_parted]
    marks = set().union(*(row for _, row in rows)) - set(SEPARATORS) if parted else set()
    if len(marks) == 1 and marks <= set("#*XO@█"):
        raise parse_error(parted[0], "the blank line above may be a row: draw dead cells as '.'")
    if 0 < len(parted) < len(gaps):
        raise parse_error(
            parted[0], "a blank line parts the rows: delete it, or keep only one grid"
        )


def _cell_rows(rows: Lines) -> Lines:
    """Each row as one character a cell, with a space for a cell that is left blank."""
    packed = [(number, row.translate(_NO_SEPARATORS)) for number, row in rows]
    marks = set().union(*(row for _, row in packed))
    if all(re.fullmatch(r"(?:(█|░|▓|▒)\1)+", row) for _, row in packed) and len(marks) == 2:
        return [(number, row[::2]) for number, row in packed]  # doubled to look square
    if len(marks) > 1:
        return packed
    for separator in BARS + ",;\t":
        table = [_fields(row, separator) for _, row in rows]
        if all(len(row) > 1 and all(len(field) < 2 for field in row) for row in table):
            if not any(row[-1] for row in table) and all(all(row[:-1]) for row in table):
                return packed
            drawn = ("".join(field or " " for field in row) for row in table)
            return [(number, row) for (number, _), row in zip(rows, drawn, strict=True)]
    is_framed = all(re.fullmatch(rf"\s*+[{BARS}].*[{BARS}]\s*", row) for _, row in rows)
    inner = [row.strip()[1:-1] if is_framed else row.rstrip() for _, row in rows]
    is_uniform = len({row.strip() for row in inner}) == 1 and marks
    if is_uniform or marks & set("01○●") or set("".join(inner)) - marks - {" "}:
        return packed
    return _with_blanks_dead([number for number, _ in rows], inner, is_framed)


def _fields(row: str, separator: str) -> list[str]:
    if separator in BARS:
        row = row.strip().removeprefix(separator).removesuffix(separator)
    return [field.translate(_NO_SEPARATORS) for field in row.split(separator)]


def _with_blanks_dead(numbers: list[int], rows: list[str], is_framed: bool) -> Lines:
    indent = 0 if is_framed else min(len(row) - len(row.lstrip()) for row in rows)
    rows = [row[indent:] for row in rows]
    is_spaced = any(not any(row[side::2].strip() for row in rows) for side in (0, 1))
    if is_spaced and any(row.strip() for row in rows):
        raise parse_error(
            numbers[0], "spaces may be dead cells or gaps here: draw dead cells as '.'"
        )
    width = 0 if is_framed else max(map(len, rows))
    require_memory(4 * width * len(rows), "reading the grid")
    return [(number, row.ljust(width)) for number, row in zip(numbers, rows, strict=True)]


def _common_width(rows: Lines) -> int:
    widths = [len(row) for _, row in rows]
    usual = sorted(widths)[len(widths) // 2]
    for place, (number, row) in enumerate(rows, 1):
        if len(row) != usual:
            raise parse_error(number, f"row {place} has {len(row)} cells, the others {usual}")
    if not usual:
        raise parse_error(rows[0][0], "no pattern found: the grid has no cells")
    return usual
