"""Reads a full grid of cells, as programs print it and people type it. It becomes a whole board.

    My glider
    3 3
    +-------+
    | 0 1 0 |
    | 0 0 1 |
    | 1 1 1 |
    +-------+

Each line is a *row* of cells, a *border* such as `+---+`, or *prose*, which is anything else. Prose
just above the rows may be a *size line*, such as `3 3`. A *status line* is the prose that
`life run` prints, such as `Generation 4: 5 of 9 cells alive`. Rows and columns may be numbered.

The rows must form one rectangle. Prose that looks like a damaged row is refused instead of being
skipped as a title, so that a typo never silently changes the pattern. `_read_grid` has the steps.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise

from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError, quoted
from conwaylab.core.messages import with_advice
from conwaylab.core.pattern import Pattern
from conwaylab.core.validation.memory import require_memory
from conwaylab.files.lines import parse_error
from conwaylab.formats.header import Header
from conwaylab.formats.text_grids import literals, plaintext
from conwaylab.formats.text_grids.literals import Lines
from conwaylab.formats.text_grids.rows import pattern_from_rows
from conwaylab.formats.text_grids.symbols import BARS, SEPARATORS, as_bits, is_row, normalise

# A border has only these characters, which include Unicode's box drawing.
_BORDER_CHARACTERS = re.compile(r"[-+=:|\s\u2500-\u257f]++")
# Since `+` and `-` may be cells, a border must also have `=`, the form `+--+--+` or `+-+-+`,
# Markdown's `|---`, or box drawing other than a vertical bar.
_BORDER_EVIDENCE = re.compile(r"=|^\+(?:[- ]{2,}+\+)++$|^\+(?:-\+)++$|\|[ :]?---|[^-+:|│┃║\s]")
# This matches the text between two separators.
_FIELD = re.compile(r"[^\s,;|│\"]+")
# This matches a number that starts a line, and the separator after it.
_ROW_LABEL = re.compile(r"[\s|│\"]*+([0-9]{1,9})\"?(?:[,;:\t]| ++)")
_DELETE_SEPARATORS = str.maketrans("", "", SEPARATORS)
# This matches one or two numbers, such as `8`, `8 5` or `8X5`.
_SIZE_LINE = re.compile(r"([0-9]{1,9})(?:[\sX×,;]+([0-9]{1,9}))?[\s,;]*")
# This matches `Generation 4: 5 of 9 cells alive, rule B3/S23`. The total and rule are optional.
_STATUS_LINE = re.compile(
    r"Generation (?P<generation>[0-9,]+): (?P<alive>[0-9,]+) (?:of (?P<total>[0-9,]+) )?"
    r"cells? alive(?: or marked)?(?:, rule (?P<rule>[^\s,]+(?:,[^\s,]+)*))?.*"
)
_NO_PATTERN_MESSAGE = "no pattern found: the text is not RLE, a grid or any other known format"

StatusLines = list[tuple[int, re.Match[str]]]  # Each has a line number and its match.
SizeLines = dict[int, list[int]]  # This has the numbers on each size line, by line number.


def read(text: bytes, start: int, header: Header) -> Document:
    """Read the grid that begins at the offset `start`, ignoring any single number after it."""
    require_memory(8 * len(text) + 400 * text.count(b"\n"), "reading the grid")
    decoded = text[start:].decode(errors="replace")
    try:
        return _read_grid(decoded, header)
    except LifeError:
        # Exercises often give the number of generations last.
        above, _, last = decoded.rstrip(" \t\n,;").rpartition("\n")
        if not re.fullmatch(r'[\s"]*+[0-9]{1,9}"?', last):  # It may be quoted, as in CSV.
            raise
        notice = with_advice(
            f"ignored the number {last.strip()} after the grid",
            python="for generations, call a World's step()",
            command="for generations, give -g",
        )
        header.notices.append(notice)
        with suppress(LifeError):  # If this fails too, the first error is the one to report.
            return _read_grid(above, header, dropped_line=last.strip(' \t"'))
        raise


def _read_grid(decoded: str, header: Header, dropped_line: str = "") -> Document:
    """Return the grid as a board with dead edges, or on the open plane if it is bare plaintext.

    `dropped_line` is a number that the caller has removed from the end of the text. If it could
    have been a damaged row, the grid is refused.
    """
    lines = dict(enumerate(decoded.split("\n"), 1))
    statuses = _read_status_lines(lines, header)
    rows, prose = _classify_lines(lines)
    sizes: SizeLines = {}
    if array := _array_rows(decoded, has_other_rows=bool(rows)):
        rows = literals.pad_c_initialiser(decoded, array)
    elif rows:
        rows, sizes = _split_size_lines(rows, prose)
        _refuse_damaged_rows(rows, [line for line in prose if line[0] not in sizes], lines)
        is_packed = bool(re.fullmatch(r"\s*[01]+\s*", rows[-1][1]))
        is_sized = sum(map(len, sizes.values())) == 2
        if dropped_line and not is_sized and (is_packed or dropped_line in ("0", "1")):
            raise LifeError("the last line may be a row")
        if not sizes and _is_plaintext(rows):
            row_by_number = dict(rows)
            numbers = range(rows[0][0], rows[-1][0] + 1)  # A blank line is a row of dead cells.
            picture = [row_by_number.get(number, "").strip() for number in numbers]
            return header.document(pattern_from_rows(picture, plaintext.LIVE_SYMBOLS))
        _refuse_gaps(rows, lines)
    elif statuses and statuses[0][1]["alive"] == "0":
        return header.document(Pattern())
    else:
        raise LifeError(_NO_PATTERN_MESSAGE)
    rows = _one_character_per_cell(rows)
    width = _common_width(rows)
    _check_size(sizes, statuses, width, len(rows))
    return header.document(pattern_from_rows(as_bits(rows), "1"), grid_size=(width, len(rows)))


def _read_status_lines(lines: dict[int, str], header: Header) -> StatusLines:
    """Return the status lines, and put their generation and rule in the header."""
    statuses = [(n, match) for n in lines if (match := _STATUS_LINE.fullmatch(lines[n].strip()))]
    for number, status in statuses:
        if status["generation"] != statuses[0][1]["generation"]:
            raise parse_error(number, "a second generation starts here: keep only one")
        header.set_generation(status["generation"], number)
        if status["rule"]:
            header.set_rule(status["rule"], number)
    return statuses


def _array_rows(text: str, has_other_rows: bool) -> Lines:
    """Return an array literal's rows, if any. One pair of brackets beside a grid is a title."""
    items = literals.literal_rows(text)
    rows = [(number, normalise(row)) for number, row in items]
    are_rows = [is_row(row) and bool(row.strip(SEPARATORS) or "|" in row) for _, row in rows]
    if sum(are_rows) < (2 if has_other_rows else 1):
        return []
    for (number, row), is_valid in zip(items, are_rows, strict=True):
        if row in (literals.SECOND_ARRAY_ERROR, literals.UNCLOSED_BRACKET_ERROR):
            raise parse_error(number, row)
        if not is_valid:
            raise _not_a_row_error(number, row)
    return rows


def _symbols_in(rows: Lines) -> set[str]:
    """Return the characters in some rows, other than separators."""
    return set().union(*(row for _, row in rows)) - set(SEPARATORS)


def _classify_lines(lines: dict[int, str]) -> tuple[Lines, Lines]:
    """Return the rows and the prose, normalised. Blank lines, borders and labels are in neither."""
    rows, prose = [], []
    for number, given in _without_labels(lines):
        line = normalise(given)
        bare = line.strip()
        is_border = _BORDER_CHARACTERS.fullmatch(bare) and _BORDER_EVIDENCE.search(bare)
        if is_border or not line.strip(" "):
            continue
        if is_row(line):
            rows.append((number, line))
        else:
            prose.append((number, bare))
    # Many words are spelt with just these letters, so they are cells only as a pair: true and
    # false, alive and dead, or live and dead.
    letters = {letter for letter in "TFADL" if any(letter in row for _, row in rows)}
    if letters and (len(rows) < 2 or _symbols_in(rows) not in ({"T", "F"}, {"A", "D"}, {"L", "D"})):
        prose = sorted(prose + [line for line in rows if letters & set(line[1])])
        rows = [line for line in rows if not letters & set(line[1])]
    if not any(row.translate(_DELETE_SEPARATORS) or set(row) & set(BARS) for _, row in rows):
        return [], prose
    return _without_borders(rows), prose


def _without_labels(lines: dict[int, str]) -> Iterator[tuple[int, str]]:
    """Yield the lines, with any line of column numbers and the row numbers below it removed."""
    expected: tuple[int, ...] = ()  # These are the numbers that the next row may have.
    columns = 0
    for number, line in lines.items():
        if expected and (label := _ROW_LABEL.match(line)):
            # The number is a label only if the line has more fields than there are columns.
            if int(label[1]) in expected and len(re.findall(r"[^\s,;:|│\"]+", line)) > columns:
                expected = (int(label[1]) + 1,)
                line = line[label.end() :]
        elif "2" in line and not re.search(r"[^0-9\s,;|│\"]", line):  # It has only numbers.
            labels = re.findall(r"[0-9]+", line)
            columns = len(labels)
            counting = [str(n) for n in range(columns + 1)]
            if columns > 2 and labels in (counting[1:], counting[:-1]):
                expected = 0, 1
                line = ""
        yield number, line


def _without_borders(rows: Lines) -> Lines:
    """Return the rows without borders such as `-----`, and without a spreadsheet's empty rows.

    A line of one repeated symbol is a border if no other row has that symbol, and the other rows
    either start with bars or already have two symbols of their own.
    """
    for stroke in "-_—~*#":
        plain = [line for line in rows if line[1].strip().strip(stroke)]
        if not plain or len(plain) == len(rows) or any(stroke in row for _, row in plain):
            continue
        is_framed = all(row.lstrip()[0] in BARS for _, row in plain)
        if is_framed or len(_symbols_in(plain)) > 1:
            rows = plain
    # Spreadsheets add rows of bare separators, which are cells only if dead cells are left blank.
    filled = [line for line in rows if line[1].strip(' \t,;"')]
    if len(filled) == len(rows):
        return rows
    symbols = _symbols_in(filled)
    has_dead = symbols & set("0.-") or len(symbols) > 1
    has_fields = any(re.search(r"[,;]|\S\t|\t\t", row) for _, row in filled)
    return rows if has_fields and not has_dead else filled


def _split_size_lines(rows: Lines, prose: Lines) -> tuple[Lines, SizeLines]:
    """Return the true rows, and the one or two size lines just above them if there are any."""
    above = [line for line in prose if line[0] < rows[0][0]]
    # A size such as `10 10` passes for a row, unless its width is wrong and it fits the rest.
    for count in (1, 2):
        stated = [_SIZE_LINE.fullmatch(row.strip()) for _, row in rows[:count]]
        if len(rows) > count + 1 and all(stated):
            sides = [int(side) for match in stated if match for side in match.groups() if side]
            widths = [len(row.translate(_DELETE_SEPARATORS)) for _, row in rows[: count + 1]]
            if widths[0] != widths[-1] and len(rows) - count in sides and widths[-1] in sides:
                above, rows = above + rows[:count], rows[count:]
                break
    sizes = {}
    for number, line in above[-2:]:
        if (match := _SIZE_LINE.fullmatch(line.strip())) and not line.startswith("0"):
            sizes[number] = [int(side) for side in match.groups() if side]
    return rows, sizes


def _check_size(sizes: SizeLines, statuses: StatusLines, width: int, height: int) -> None:
    """Raise an error if a status line or a size line disagrees with the grid's size."""
    actual = f"but the grid is {width}x{height}"
    for number, status in statuses:
        if (total := status["total"]) and total.replace(",", "") != str(width * height):
            raise parse_error(number, f"{total[:30]} cells are announced, {actual}")
    sides = [side for numbers in sizes.values() for side in numbers]
    if sides and sides not in ([width, height], [height, width], [width], [height]):
        stated = " by ".join(map(str, sides))
        raise parse_error(min(sizes), f"the size is given as {stated}, {actual}")


def _refuse_damaged_rows(rows: Lines, prose: Lines, lines: dict[int, str]) -> None:
    """Raise an error if any prose lies between the rows, or resembles a row."""
    symbols = _symbols_in([rows[0], rows[-1]])
    width = len(rows[0][1].translate(_DELETE_SEPARATORS))
    for number, line in prose:
        if rows[0][0] < number < rows[-1][0] or _resembles_row(line, symbols, width):
            raise _not_a_row_error(number, lines[number])
    # A stray `...` or `1` in a message is not a pattern.
    is_alone = len(rows) == 1 and width < 4 and rows[0][1].isascii()
    if is_alone and any(not _STATUS_LINE.match(lines[number].strip()) for number, _ in prose):
        raise LifeError(_NO_PATTERN_MESSAGE)


def _resembles_row(line: str, symbols: set[str], width: int) -> bool:
    """Return whether most of a line is cells, counted by fields or else by characters."""
    fields = _FIELD.findall(line)
    if 2 * sum(field in symbols for field in fields) > max(len(fields), width / 2):
        return True
    if not re.search(r"[^-+.0-9\s,;|│\"]|[0-9]-[0-9]", line):  # It has no words and no date.
        return any(map(str.isdigit, line))
    if re.search(r"[A-Z]{2}.*\s|[0-9][-/][0-9]+[-/]", line[:200]):
        return False  # It is a title, with a word and then a space, or with a date.
    if len(fields) > 1 and all(re.fullmatch(r"[A-Z_]+[0-9]+", field) for field in fields[1:]):
        return False  # It has the names of columns, such as `C0,C1,C2`.
    characters = "".join(fields)
    return 2 * sum(map(characters.count, symbols)) > len(characters)


def _not_a_row_error(number: int, line: str) -> LifeError:
    return parse_error(number, f"{quoted(line.strip())} is not a row of live and dead cells")


def _is_plaintext(rows: Lines) -> bool:
    """Return whether the rows are just `.` with `O` or `*`, as open-plane patterns are shared."""
    is_bare = all(re.fullmatch(r"\s*[.O*]+\s*", row) for _, row in rows)
    text = "".join(row for _, row in rows) if is_bare else ""
    return "." in text and ("O" in text) != ("*" in text)


def _refuse_gaps(rows: Lines, lines: dict[int, str]) -> None:
    """Raise an error for blank lines among the rows, unless the grid is evenly double-spaced."""
    after_gaps = [
        below
        for (above, _), (below, _) in pairwise(rows)
        if any(not lines[number].strip() for number in range(above + 1, below))
    ]
    if not after_gaps:
        return
    first = after_gaps[0]
    symbols = _symbols_in(rows)
    if len(symbols) == 1 and symbols <= set("#*XO@█"):
        raise parse_error(first, "the blank line above may be a row: draw dead cells as '.'")
    if len(after_gaps) < len(rows) - 1:
        raise parse_error(first, "a blank line splits the rows: delete it, or keep only one grid")


def _one_character_per_cell(rows: Lines) -> Lines:
    """Return the rows without separators, and with a space for each cell that is left blank."""
    packed = [(number, row.translate(_DELETE_SEPARATORS)) for number, row in rows]
    symbols = _symbols_in(packed)
    if all(re.fullmatch(r"(?:(█|░|▓|▒)\1)+", row) for _, row in packed) and len(symbols) == 2:
        return [(number, row[::2]) for number, row in packed]  # Cells are doubled, to look square.
    if len(symbols) > 1:
        return packed
    # With only one symbol, the dead cells may be blank: first try empty fields, and then spaces.
    for separator in BARS + ",;\t":
        table = [_split_fields(row, separator) for _, row in rows]
        if all(len(row) > 1 and all(len(field) < 2 for field in row) for row in table):
            if not any(row[-1] for row in table) and all(all(row[:-1]) for row in table):
                return packed  # Each row merely ends with a separator.
            drawn = ("".join(field or " " for field in row) for row in table)
            return [(number, row) for (number, _), row in zip(rows, drawn, strict=True)]
    is_framed = all(re.fullmatch(rf"\s*+[{BARS}].*[{BARS}]\s*", row) for _, row in rows)
    inner = [row.strip()[1:-1] if is_framed else row.rstrip() for _, row in rows]
    is_uniform = len({row.strip() for row in inner}) == 1 and symbols
    has_other_separators = set("".join(inner)) - symbols - {" "}
    if is_uniform or symbols & set("01○●") or has_other_separators:
        return packed  # The spaces only separate the cells.
    return _with_blanks_dead([number for number, _ in rows], inner, is_framed)


def _split_fields(row: str, separator: str) -> list[str]:
    """Return the cells between a row's separators. Bars at its two ends are only a frame."""
    if separator in BARS:
        row = row.strip().removeprefix(separator).removesuffix(separator)
    return [field.translate(_DELETE_SEPARATORS) for field in row.split(separator)]


def _with_blanks_dead(numbers: list[int], rows: list[str], is_framed: bool) -> Lines:
    """Return rows in which spaces are dead cells, with their common indent and width adjusted.

    If every other column is blank, the spaces may only separate the cells, which is an error.
    """
    indent = 0 if is_framed else min(len(row) - len(row.lstrip()) for row in rows)
    rows = [row[indent:] for row in rows]
    is_spaced = any(not any(row[side::2].strip() for row in rows) for side in (0, 1))
    if is_spaced and any(row.strip() for row in rows):
        cause = "spaces may be dead cells or gaps here: draw dead cells as '.'"
        raise parse_error(numbers[0], cause)
    width = 0 if is_framed else max(map(len, rows))
    require_memory(4 * width * len(rows), "reading the grid")
    return [(number, row.ljust(width)) for number, row in zip(numbers, rows, strict=True)]


def _common_width(rows: Lines) -> int:
    """Return the width of the rows, or raise an error for one that differs from the median."""
    usual = sorted(len(row) for _, row in rows)[len(rows) // 2]
    for index, (number, row) in enumerate(rows, 1):
        if len(row) != usual:
            raise parse_error(number, f"row {index} has {len(row)} cells, the others {usual}")
    if not usual:
        raise parse_error(rows[0][0], "no pattern found: the grid has no cells")
    return usual
