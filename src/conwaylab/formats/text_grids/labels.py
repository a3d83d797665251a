"""Removes the labels of a grid's columns and rows, as spreadsheets, pandas and R write them.

Each of these is a grid of three columns and one row:

      1 2 3        "","V1","V2","V3"             [,1] [,2] [,3]
    1 0 1 0        "1",0,1,0                [1,]    0    1    0

A *heading* is a line of column labels, which count up. R prints a wide matrix in several blocks,
each under a heading that goes on counting, and those are joined side by side.
"""

import math
import re
from dataclasses import dataclass, field
from string import ascii_uppercase

from conwaylab.core.errors import quoted
from conwaylab.files.lines import parse_error
from conwaylab.formats.symbols import is_row, normalise
from conwaylab.formats.text_grids.literals import Lines

# This matches a number that starts a line, as in `3,`, `"3"` or `[3,]`, and the separator after it.
_ROW_LABEL = re.compile(r"(?:##|#>)?[\s|│\"]*+\[?([0-9]{1,9})(?:\"|,\])?(?:[,;:\t]| ++)")
_FIELD = re.compile(r"\[,[0-9]++\]|[^\s,;:|│\"]+")
# This matches a column's label such as `7`, `V7`, `cell_7` or `[,7]`. It captures the stem and 7.
_COLUMN_LABEL = re.compile(r"(\[,|[A-Za-z][A-Za-z_.]*+|)([0-9]{1,9})\]?")
# This matches the start of a heading whose first column has the labels of the rows.
_CORNER = re.compile(r"(?i)(?:\"?(?:id|index|row|y|Unnamed: 0)\"?|\"\"|)[,;\t]")
# This matches a row of Kaggle's tables: an id, a number of generations, and then the cells.
_KAGGLE_ROW = r"(?![01],[01],)[0-9]++,[0-9]++((?:,[01]){100,}+)\s*+"
_NOT_A_CELL = re.compile("[2-9A-NP-Za-np-z[]")
_MIN_FLATTENED_SIDE = 4


@dataclass
class _Block:
    """A _Block is a heading and the rows below it. `rows` has their line numbers."""

    first_column: int
    columns: int
    has_corner: bool
    rows: list[int] = field(default_factory=list)
    next_labels: tuple[int, ...] = (0, 1)  # These are the labels that the next row may have.

    def match_row_label(self, line: str) -> re.Match[str] | None:
        """Return the label of a line that is this block's next row, or None if it has none."""
        label = _ROW_LABEL.match(line)
        if not label or int(label[1]) not in self.next_labels:
            return None
        # Without a corner, the number is a label only if the line has a field to spare.
        fields = re.split("[,;\t]", line) if self.has_corner else _FIELD.findall(line)
        return label if len(fields) > self.columns else None


def remove_labels(lines: dict[int, str]) -> int:
    """Blank out any headings and row labels in the lines, and return the number of columns or 0."""
    blocks: list[_Block] = []
    for number, line in lines.items():
        last = blocks[-1] if blocks else None
        if last and (label := last.match_row_label(line)):
            last.next_labels = (int(label[1]) + 1,)
            last.rows.append(number)
            lines[number] = line[label.end() :]
        elif block := _read_heading(number, line, last):
            blocks.append(block)
            lines[number] = ""
    if len(blocks) > 1:
        _join_blocks(blocks, lines)
    return sum(block.columns for block in blocks)


def check_columns(columns: int, width: int, rows: Lines) -> None:
    """Raise an error if rows of this width do not suit a heading with this many columns, if any."""
    first_line = rows[0][0]
    if columns and columns != width:
        raise parse_error(
            first_line, f"the rows have {width} cells, but {columns} columns are labelled"
        )
    if columns and len(rows) == 1:
        _refuse_if_flattened(first_line, width, "the first cell")


def _read_heading(number: int, line: str, previous: _Block | None) -> _Block | None:
    """Return the block that a line starts, or None if it is no heading that can follow."""
    if not previous and not _NOT_A_CELL.search(line, 0, 200):  # This quickly rules out most rows.
        return None
    if not previous and (row := re.fullmatch(_KAGGLE_ROW, line)):
        _refuse_if_flattened(number, row[1].count(","), "the third")
    if previous and not (previous.rows and line.startswith((" ", "#"))):
        return None
    corner = _CORNER.match(line)
    fields = _FIELD.findall(line[corner.end() :] if corner else line.lstrip("#>"))
    are_letters = len(fields) > 2 and "".join(fields) == ascii_uppercase[: len(fields)]
    are_names = corner and len(fields) > 1 and "".join(fields).isalpha()
    are_names = are_names and not is_row(normalise(line))
    if (are_letters or are_names) and not previous:
        return _Block(0, len(fields), bool(corner))
    labels = [match for field in fields if (match := _COLUMN_LABEL.fullmatch(field))]
    if not labels:
        return None
    if stem := labels[-1][1]:  # Kaggle's headings are like `id,delta,stop_0,stop_1,...`.
        cells = [label[0] for label in labels if label[1] == stem]
        if len(cells) < len(fields) or stem.lower().startswith(("start", "stop")):
            _refuse_if_flattened(number, len(cells), quoted(cells[0]))
    first = int(labels[0][2])
    counting = [(labels[0][1], str(first + n)) for n in range(len(fields))]
    if [label.groups() for label in labels] != counting:
        return None
    if previous:
        is_heading = first == previous.first_column + previous.columns
    else:  # Two bare numbers may be a size, and one word with a number may be a title.
        is_heading = first < 2 and len(fields) > {"[,": 0, "": 2}.get(labels[0][1], 1)
    return _Block(first, len(fields), bool(corner)) if is_heading else None


def _refuse_if_flattened(number: int, count: int, first_column: str) -> None:
    """Raise an error for a row of `count` cells in a table, if they would fill a square board."""
    side = math.isqrt(count)
    if side >= _MIN_FLATTENED_SIDE and side * side == count:
        advice = f"take one row's {count} values, from {first_column} on, and reshape them"
        example = f"as with np.reshape(values, ({side}, {side}))"
        raise parse_error(number, f"a row is a whole flattened board: {advice}, {example}")


def _join_blocks(blocks: list[_Block], lines: dict[int, str]) -> None:
    """Move the rows of the later blocks onto the ends of the first block's rows."""
    first, *others = blocks
    for block in others:
        if len(block.rows) != len(first.rows):
            cause = f"these columns have {len(block.rows)} rows, the first ones {len(first.rows)}"
            raise parse_error(max(block.rows, default=max(lines)), cause)
    for number, *continuations in zip(*(block.rows for block in blocks), strict=True):
        lines[number] = " ".join(lines[each] for each in (number, *continuations))
        lines |= dict.fromkeys(continuations, "")
