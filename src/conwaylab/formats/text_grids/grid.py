"""Reads a full grid of cells, as programs print it and people type it. It becomes a whole board.

    My glider
    3 3
    +-------+
    | 0 1 0 |
    | 0 0 1 |
    | 1 1 1 |
    +-------+

Each line is a *row* of cells, a *border* such as `+---+`, or *prose*, which is anything else. Prose
just above the rows may be a *size line*, such as `3 3`. Any prose but that, the labels of
the columns and the status lines of `life run` goes to the Header.

The rows must form one rectangle. Prose that looks like a damaged row is refused instead of being
kept as a title, so that a typo never silently changes the pattern. `_read_grid` has the steps.
"""

import re
from contextlib import suppress
from itertools import chain, pairwise

from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError, quoted
from conwaylab.core.messages import with_advice
from conwaylab.core.pattern import Pattern
from conwaylab.core.validation.memory import require_memory
from conwaylab.files.lines import parse_error
from conwaylab.formats.header import Header
from conwaylab.formats.prose.comments import ProseLine
from conwaylab.formats.symbols import BARS, SEPARATORS, as_bits, is_row, normalise
from conwaylab.formats.text_grids import literals
from conwaylab.formats.text_grids.cells import (
    common_width,
    one_character_per_cell,
    symbols_in,
    without_separators,
)
from conwaylab.formats.text_grids.labels import check_columns, remove_labels
from conwaylab.formats.text_grids.literals import Lines
from conwaylab.formats.text_grids.rows import pattern_from_rows
from conwaylab.formats.text_grids.status import (
    STATUS_LINE,
    apply_status_lines,
    is_empty_world,
    read_status_lines,
)

# A border has only these characters, which include Unicode's box drawing.
_BORDER_CHARACTERS = re.compile(r"[-+=:|\s\u2500-\u257f]++")
# Since `+` and `-` may be cells, a border must also have `=`, the form `+--+--+` or `+-+-+`,
# Markdown's `|---`, or box drawing other than a vertical bar.
_BORDER_EVIDENCE = re.compile(r"=|^\+(?:[- ]{2,}+\+)++$|^\+(?:-\+)++$|\|[ :]?---|[^-+:|│┃║\s]")
# This matches the text between two separators.
_FIELD = re.compile(r"[^\s,;|│\"]+")
# This matches one or two numbers, such as `8`, `8 5` or `8X5`.
_SIZE_LINE = re.compile(r"([0-9]{1,9})(?:[\sX×,;]+([0-9]{1,9}))?[\s,;]*")
_PLAINTEXT_SYMBOLS = "O*X#@"
_NO_PATTERN_MESSAGE = "no pattern found: the text is not RLE, a grid or any other known format"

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
    """Return the grid as a board, or on the open plane if it is bare plaintext.

    `dropped_line` is a number that the caller has removed from the end of the text. If it could
    have been a damaged row, the grid is refused.
    """
    lines = dict(enumerate(decoded.split("\n"), 1))
    statuses = read_status_lines(lines, header)
    columns = remove_labels(lines)
    rows, others = _classify_lines(lines)
    is_labelled = bool(columns and rows)  # R's labels could pass for an array.
    array, prose = ([], []) if is_labelled else _array_rows(decoded, has_other_rows=bool(rows))
    sizes: SizeLines = {}
    if array:
        rows = literals.pad_c_initialiser(decoded, array)
        sizes = _size_lines([line[:2] for line in prose if line.number < rows[0][0]])
    else:
        prose = [ProseLine(number, lines[number].strip()) for number, _ in others]
        if rows:
            rows, sizes = _split_size_lines(rows, others)
            _refuse_damaged_rows(rows, [line for line in others if line[0] not in sizes], lines)
            _refuse_dropped_row(dropped_line, rows, sizes)
        elif not is_empty_world(statuses):
            raise _no_rows_error(prose if columns else [])
    header.prose = [line for line in prose if line.number not in sizes | statuses]
    if not rows:
        return header.document(Pattern())
    if not (array or sizes or columns) and _is_plaintext(rows, has_status=bool(statuses)):
        row_by_number = dict(rows)
        numbers = range(rows[0][0], rows[-1][0] + 1)  # A blank line is a row of dead cells.
        picture = [row_by_number.get(number, "").strip() for number in numbers]
        return header.document(pattern_from_rows(picture, _PLAINTEXT_SYMBOLS))
    if not array:
        _refuse_gaps(rows, lines)

    names_above = re.split("[,;\t]", lines.get(rows[0][0] - 1, ""))
    sides = [*chain(*sizes.values())]
    if len(sides) == 2 and len(rows) in sides:
        sides.remove(len(rows))
    rows = one_character_per_cell(rows, [columns, len(names_above), *sides], header)
    width, height = common_width(rows), len(rows)
    check_columns(columns, width, rows)
    _check_size(sizes, width, height)
    apply_status_lines(statuses, width, height, header)
    return header.document(pattern_from_rows(as_bits(rows), "1"), grid_size=(width, height))


def _no_rows_error(labelled_lines: list[ProseLine]) -> LifeError:
    """Return the error for a text with no rows. Any lines below column labels are suspects."""
    for line in labelled_lines:
        if re.search(r"[01]\W+[01]", line.text):
            return _not_a_row_error(line.number, line.text)
    return LifeError(_NO_PATTERN_MESSAGE)


def _refuse_dropped_row(dropped_line: str, rows: Lines, sizes: SizeLines) -> None:
    """Raise an error if the number that was removed from the end could be a row of the grid."""
    is_packed = bool(re.fullmatch(r"\s*[01]+\s*", rows[-1][1]))
    is_sized = sum(map(len, sizes.values())) == 2
    if dropped_line and not is_sized and (is_packed or dropped_line in ("0", "1")):
        raise LifeError("the last line may be a row")


def _array_rows(text: str, has_other_rows: bool) -> tuple[Lines, list[ProseLine]]:
    """Return an array literal's rows and the prose around it, or nothing if there is no array.

    One pair of brackets beside a grid is a title.
    """
    items, around = literals.literal_rows(text)
    rows = [(number, normalise(row)) for number, row in items]
    are_rows = [is_row(row) and bool(row.strip(SEPARATORS) or "|" in row) for _, row in rows]
    if sum(are_rows) < (2 if has_other_rows else 1):
        return [], []
    for (number, row), is_valid in zip(items, are_rows, strict=True):
        if row in (literals.SECOND_ARRAY_ERROR, literals.UNCLOSED_BRACKET_ERROR):
            raise parse_error(number, row)
        if re.search(r"[0-9]\.?,? \.\.\.", row):
            raise parse_error(number, "'...' stands for cells that were left out: save the array")
        if not is_valid:
            raise _not_a_row_error(number, row)
    prose = list(around)
    literals.refuse_flattened_array(rows, prose)
    return rows, prose


def _classify_lines(lines: dict[int, str]) -> tuple[Lines, Lines]:
    """Return the rows and the prose, normalised. Blank lines and borders are in neither."""
    rows, prose = [], []
    for number, given in lines.items():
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
    if letters and (len(rows) < 2 or symbols_in(rows) not in ({"T", "F"}, {"A", "D"}, {"L", "D"})):
        prose = sorted(prose + [line for line in rows if letters & set(line[1])])
        rows = [line for line in rows if not letters & set(line[1])]
    if not any(without_separators(row) or set(row) & set(BARS) for _, row in rows):
        return [], prose
    return _without_borders(rows), prose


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
        if is_framed or len(symbols_in(plain)) > 1:
            rows = plain
    # Spreadsheets add rows of bare separators, which are cells only if dead cells are left blank.
    filled = [line for line in rows if line[1].strip(' \t,;"')]
    if len(filled) == len(rows):
        return rows
    symbols = symbols_in(filled)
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
            widths = [len(without_separators(row)) for _, row in rows[: count + 1]]
            if widths[0] != widths[-1] and len(rows) - count in sides and widths[-1] in sides:
                above, rows = above + rows[:count], rows[count:]
                break
    return rows, _size_lines(above)


def _size_lines(above: Lines) -> SizeLines:
    """Return the size lines among the last two of the lines above the rows."""
    sizes = {}
    for number, line in above[-2:]:
        if (match := _SIZE_LINE.fullmatch(line.strip())) and not line.startswith("0"):
            sizes[number] = [int(side) for side in match.groups() if side]
    return sizes


def _check_size(sizes: SizeLines, width: int, height: int) -> None:
    """Raise an error if a size line disagrees with the grid's size."""
    sides = [side for numbers in sizes.values() for side in numbers]
    if sides and sides not in ([width, height], [height, width], [width], [height]):
        stated = " by ".join(map(str, sides))
        raise parse_error(
            min(sizes), f"the size is given as {stated}, but the grid is {width}x{height}"
        )


def _refuse_damaged_rows(rows: Lines, prose: Lines, lines: dict[int, str]) -> None:
    """Raise an error if any prose lies between the rows, or resembles a row."""
    symbols = symbols_in([rows[0], rows[-1]])
    width = len(without_separators(rows[0][1]))
    for number, line in prose:
        if rows[0][0] < number < rows[-1][0] or _resembles_row(line, symbols, width):
            raise _not_a_row_error(number, lines[number])
    # A stray `...` or `1` in a message is not a pattern.
    is_alone = len(rows) == 1 and width < 4 and rows[0][1].isascii()
    if is_alone and any(not STATUS_LINE.match(lines[number].strip()) for number, _ in prose):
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


def _is_plaintext(rows: Lines, has_status: bool) -> bool:
    """Return whether the rows show a pattern on the open plane, and not a whole board.

    Such rows have only `.` and one live symbol. If that is `O` or `*`, they are plaintext anyway.
    With any other, they must show that they stop at their last live cell, or have no dead cell.
    """
    texts = [row.strip() for _, row in rows]
    if not all(re.fullmatch(f"[.{_PLAINTEXT_SYMBOLS}]++", text) for text in texts):
        return False
    symbols = {symbol for symbol in f".{_PLAINTEXT_SYMBOLS}" if any(symbol in t for t in texts)}
    if len(symbols - {"."}) != 1:
        return False
    if "." not in symbols:
        # An indent may stand for dead cells, and `life run` may have printed a full board.
        return len({row.index(row.strip()) for _, row in rows}) == 1 and not has_status
    if symbols & set("O*"):
        return True
    steps = [below - above for (above, _), (below, _) in pairwise(rows)]
    is_double_spaced = len(steps) > 1 and set(steps) == {2}
    has_empty_row = max(steps, default=1) > 1 and not is_double_spaced
    stops_early = len(set(map(len, texts))) > 1 or has_empty_row
    return stops_early and all(text == "." or not text.endswith(".") for text in texts)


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
    symbols = symbols_in(rows)
    if len(symbols) == 1 and symbols <= set("#*XO@█"):
        raise parse_error(first, "the blank line above may be a row: draw dead cells as '.'")
    if len(after_gaps) < len(rows) - 1:
        raise parse_error(first, "a blank line splits the rows: delete it, or keep only one grid")
