"""The formats of `.lif` files: Life 1.05, Life 1.06, and those of Xlife, from which both came.

Life 1.05 has blocks of `.` and `*`, each positioned by a `#P x y` line:

    #Life 1.05
    #D A glider
    #N
    #P -1 -1
    .*
    ..*
    ***

`#D` starts a comment. `#N` means the normal rule, B3/S23, and `#R 23/36` would give another.

In Life 1.06, each line has the x and y of one live cell:

    #Life 1.06
    -1 0
    0 0
    1 0

Real files mix the two, whatever their first line says, so one reader takes both. Xlife's files have
no such first line. There, `#A` introduces pairs, and `#R x y` introduces pairs that are shifted.
"""

import re

import numpy as np

from conwaylab.core import limits
from conwaylab.core.document import Document
from conwaylab.core.operations.conversions import from_cells, relative_cell_arrays, tree_of
from conwaylab.core.pattern import Pattern
from conwaylab.core.tree import queries
from conwaylab.core.tree.quadtree import LEAF_SIDE
from conwaylab.core.validation.memory import require_memory
from conwaylab.files.lines import line_number_at, parse_error
from conwaylab.files.size_errors import too_large_for_format
from conwaylab.formats import output
from conwaylab.formats.header import INTEGER_REGEX, Header, parse_coordinates
from conwaylab.formats.pattern_builder import Array
from conwaylab.formats.prose.comments import (
    LIFE_105_STYLE,
    ProseLine,
    comment_lines,
    description_as_rle,
)
from conwaylab.formats.prose.misplaced import refuse_if_misplaced
from conwaylab.formats.text_grids.plaintext import validate_row
from conwaylab.formats.text_grids.rows import draw_bits
from conwaylab.rules.life_like import LIFE

_MAX_BLOCK_BYTES = 300  # This is about the most text that one leaf takes in Life 1.05.
# This matches a series of lines that each have just two integers, which fit in 64 bits.
_SIMPLE_LINES = re.compile(rb"(?:[ \t]*+-?[0-9]{1,18}+[ \t]++-?[0-9]{1,18}+[ \t]*+\n)++")
# This matches a series of any other lines, up to the next that starts with a number.
_OTHER_LINES = re.compile(rb".*+(?:\n(?![ \t]*+-?[0-9]).*+)*+\n?")
_CELLS_PER_BATCH = 1 << 16


class _LifReader:
    """A _LifReader collects the rows and the pairs of one file, line by line."""

    def __init__(self, header: Header) -> None:
        self._header = header
        self._rows: list[tuple[int, int, str]] = []
        self._next_row = 0, 0  # This is the position of the next row's first cell.
        self._arrays: list[Array] = []  # Each has the x and y of many cells, in turn.
        self._numbers: list[int] = []  # This has the same for the pairs that were parsed singly.
        self._offset = 0, 0  # This is added to each pair.
        self._has_signature = False
        self._previous_line = ""
        self._is_complete = False  # This says that the file may end here, even with no cells.

    def read_simple_lines(self, text: bytes, number: int) -> int:
        """Read lines that each have two small integers, and return how many lines there are."""
        self._check_pair_is_absolute(number)
        numbers = np.fromstring(text, np.int64, sep=" ")
        if any(self._offset):
            numbers = (numbers.reshape(-1, 2).astype(object) + self._offset).ravel()
        self._arrays.append(numbers)
        return len(numbers) // 2

    def read_line(self, line: str, number: int) -> None:
        if line.startswith("#"):
            self._read_hash_line(line, number)
        elif line.startswith((".", "*", "O", "o")):
            x, y = self._next_row
            self._rows.append((x, y, validate_row(line, number)))
            self._next_row = x, y + 1
        elif line.startswith("!"):
            self._header.add_prose(number, line)
        elif line.strip(",;"):
            self._check_pair_is_absolute(number)
            x, y = parse_coordinates(line, number)
            self._numbers += x + self._offset[0], y + self._offset[1]
        self._previous_line = line

    def _check_pair_is_absolute(self, number: int) -> None:
        if self._previous_line == "#D" and not self._has_signature:
            cause = "Xlife's #D pairs, each relative to the one before, are not supported"
            raise parse_error(number - 1, cause)

    def _read_hash_line(self, line: str, number: int) -> None:
        """Read a line that starts with `#`: a position, the rule, the signature or a comment."""
        if re.match(r"(?i)#P(?![a-z])", line):
            if line[2:]:
                self._next_row = parse_coordinates(line[2:], number)
            self._is_complete = True
        elif re.fullmatch(rf"#A|#R(?:\s+{INTEGER_REGEX}\s+{INTEGER_REGEX})?", line):
            self._offset = parse_coordinates(line[2:] or "0 0", number)
        elif re.match(r"(?i)#R\s", line):
            self._header.set_rule(line[2:], number)
        elif line.upper() == "#N":
            self._header.has_own_rule = True
        elif signature := re.fullmatch(r"(?i)#\s*Life\s*(1\.0[0-9])b?(.*)", line):
            self._has_signature = True
            self._is_complete |= signature[1] == "1.06"
            self._header.add_prose(number, signature[2])
        else:
            refuse_if_misplaced(ProseLine(number, line))  # This is the cause of any later error.
            self._header.add_prose(number, description_as_rle(line))

    def pattern(self, first_line: int) -> Pattern:
        """Return all the cells, in the file's own coordinates."""
        if not (self._rows or self._arrays or self._numbers or self._is_complete):
            raise parse_error(first_line, "no cells follow the header")
        # Coordinates that might overflow 64 bits stay as Python integers.
        dtype: type = np.int64 if all(abs(value) < 1 << 61 for value in self._numbers) else object
        numbers = np.concatenate([*self._arrays, np.array(self._numbers, dtype)])
        pattern = from_cells(numbers[::2], numbers[1::2])
        return pattern | _pattern_from_rows(self._rows) if self._rows else pattern


def read(text: bytes, start: int, header: Header) -> Document:
    """Read the text that begins at the offset `start`. NumPy parses simple pairs in bulk."""
    require_memory(120 * text.count(b"\n"), "reading the pattern")
    reader = _LifReader(header)
    number = first_line = line_number_at(text, start)
    while start < len(text):
        if lines := _SIMPLE_LINES.match(text, start):
            number += reader.read_simple_lines(lines[0], number)
        elif lines := _OTHER_LINES.match(text, start):
            for line in lines[0].decode(errors="replace").removesuffix("\n").split("\n"):
                reader.read_line(line.strip(), number)
                number += 1
        start = lines.end() if lines else len(text)
    header.read_prose()
    return header.document(header.from_golly(reader.pattern(first_line)))


def _pattern_from_rows(rows: list[tuple[int, int, str]]) -> Pattern:
    """Return the cells of rows that are each given as (x of the first cell, y, text)."""
    lefts, tops, texts = zip(*rows, strict=True)
    is_live = np.frombuffer("".join(texts).encode(), np.uint8) != ord(".")
    require_memory(100 * int(is_live.sum()), "reading the pattern")
    live = np.flatnonzero(is_live)
    starts = np.cumsum([0, *map(len, texts)])
    row = np.searchsorted(starts, live, "right") - 1
    # Coordinates that might overflow 64 bits stay as Python integers.
    dtype = np.int64 if max(map(abs, lefts + tops)) < 1 << 61 else object
    x = np.array(lefts, dtype)[row] + (live - starts[row])
    return from_cells(x, np.array(tops, dtype)[row])


def write_105(document: Document) -> bytes:
    """Return the document as Life 1.05.

    Each leaf of the quadtree becomes one block, so lines are short and empty space costs nothing.
    """
    tree, left, top = tree_of(output.to_golly(document))
    count = queries.leaf_count(tree)
    if count * _MAX_BLOCK_BYTES > limits.FILE_BYTES:
        raise too_large_for_format("Life 1.05")
    require_memory(4 * count * _MAX_BLOCK_BYTES, "writing the pattern as Life 1.05")
    # The format's own notation is survival/birth, but Golly accepts any rule and board here.
    rule = output.rule_with_board(document.rule, document.board)
    rule = re.sub(r"^B([0-8]*)/S([0-8]*)(?=:|$)", r"\2/\1", rule)
    rule_line = "#N" if document.rule == LIFE and not document.board else f"#R {rule}"
    lines = ["#Life 1.05", *comment_lines(document.comments, LIFE_105_STYLE), rule_line]
    live = tree.leaves[:, 0]  # Each row of a leaf is a word whose lowest bit is the leftmost cell.
    row_texts = {word: draw_bits(word) + "\n" for word in np.unique(live).tolist()}
    blocks = ["".join(map(row_texts.__getitem__, leaf)).rstrip(".\n") for leaf in live.tolist()]
    positions = zip(*(array.tolist() for array in queries.leaf_positions(tree)), strict=True)
    body = [
        f"#P {left + LEAF_SIDE * column} {top + LEAF_SIDE * row}\n{blocks[leaf]}"
        for column, row, leaf in positions
        if blocks[leaf]
    ]
    return output.encode_lines(lines + (body or ["#P 0 0\n."]))


def write_106(document: Document) -> bytes:
    """Return the cells of state 1 as Life 1.06."""
    pattern = document.pattern
    left, top, width, height = pattern.bounds or (0, 0, 0, 0)
    line_length = len(f"{abs(left) + width} {abs(top) + height}\n")
    if pattern.population * line_length > limits.FILE_BYTES:
        raise too_large_for_format("Life 1.06")
    x, y, states = relative_cell_arrays(pattern)
    positions = np.stack([x, y], axis=1)[states == 1]
    corner = np.array([left, top], object)
    pieces = [b"#Life 1.06\n"]
    for start in range(0, len(positions), _CELLS_PER_BATCH):
        batch = positions[start : start + _CELLS_PER_BATCH].astype(object) + corner
        pieces.append(b"%d %d\n" * len(batch) % tuple(batch.ravel()))
    return b"".join(pieces)
