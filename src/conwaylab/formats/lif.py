"""The two formats of `.lif` files: Life 1.05 and Life 1.06.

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
from conwaylab.files.lines import line_end, line_number_at, numbered_lines, parse_error
from conwaylab.files.size_errors import too_large_for_format
from conwaylab.formats import output
from conwaylab.formats.header import Header, parse_coordinates
from conwaylab.formats.text_grids.plaintext import validate_row
from conwaylab.formats.text_grids.rows import draw_bits
from conwaylab.rules.life_like import LIFE

_MAX_BLOCK_BYTES = 300  # This is about the most text that one leaf takes in Life 1.05.
# This matches a series of lines that each have just two integers, which fit in 64 bits.
_SIMPLE_LINES = re.compile(rb"(?:[ \t]*+-?[0-9]{1,18}+[ \t]++-?[0-9]{1,18}+[ \t]*+\n)++")
_CELLS_PER_BATCH = 1 << 16


def read_105(text: bytes, start: int, header: Header) -> Document:
    """Read the Life 1.05 text that begins at the offset `start`."""
    rows: list[tuple[int, int, str]] = []
    x = y = 0
    has_block = False
    for number, line in numbered_lines(text, start):
        if line.startswith(("#P", "#p")):
            if line[2:]:
                x, y = parse_coordinates(line[2:], number)
            has_block = True
        elif line.startswith("#"):
            _read_header_line(line, number, header)
        elif line:
            rows.append((x, y, validate_row(line, number)))
            y += 1
    if not rows and not has_block:
        raise parse_error(line_number_at(text, start), "no cells follow the header")
    return header.document(header.from_golly(_pattern_from_rows(rows)) if rows else Pattern())


def _read_header_line(line: str, number: int, header: Header) -> None:
    """Read a `#` line of Life 1.05 or 1.06: the rule, the format's signature or a comment."""
    if re.match(r"(?i)#R\s", line):
        header.set_rule(line[2:], number)
    elif line.upper() == "#N":
        header.has_own_rule = True
    elif not re.match(r"(?i)#\s*Life\s*1\.0[56]", line):
        header.add_comment(line)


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
    rule = re.sub(r"^B([0-8]*)/S([0-8]*)(?=:|$)", r"\2/\1", output.rule_with_board(document))
    rule_line = "#N" if document.rule == LIFE and not document.board else f"#R {rule}"
    lines = ["#Life 1.05", *output.comment_lines(document, "#D "), rule_line]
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


def read_106(text: bytes, start: int, header: Header) -> Document:
    """Read the Life 1.06 text that begins at the offset `start`.

    NumPy parses simple lines in bulk, and any other line is parsed by itself.
    """
    require_memory(120 * text.count(b"\n"), "reading the pattern")
    arrays = [np.zeros(0, np.int64)]
    slow_numbers: list[int] = []
    number = line_number_at(text, start)
    while start < len(text):
        if simple := _SIMPLE_LINES.match(text, start):
            arrays.append(np.fromstring(simple[0], np.int64, sep=" "))
            start = simple.end()
            number += len(arrays[-1]) // 2
            continue
        end = line_end(text, start)
        line = text[start:end].decode(errors="replace").strip()
        if line.startswith("#"):
            _read_header_line(line, number, header)
        elif line.strip(",;"):
            slow_numbers += parse_coordinates(line, number)
        start = end + 1
        number += 1
    # Coordinates that might overflow 64 bits stay as Python integers.
    dtype: type = np.int64 if all(abs(value) < 1 << 61 for value in slow_numbers) else object
    numbers = np.concatenate([*arrays, np.array(slow_numbers, dtype)])
    return header.document(header.from_golly(from_cells(numbers[::2], numbers[1::2])))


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
