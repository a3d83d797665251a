"""The Life 1.06 format, in which each line has the x and y of one live cell.

For example, this is a blinker:

    #Life 1.06
    -1 0
    0 0
    1 0
"""

import re

import numpy as np

from conwaylab.core import limits
from conwaylab.core.document import Document
from conwaylab.core.operations.conversions import from_cells, relative_cell_arrays
from conwaylab.core.validation.memory import require_memory
from conwaylab.files.lines import line_end, line_number_at
from conwaylab.files.size_errors import too_large_for_format
from conwaylab.formats.header import Header, parse_coordinates
from conwaylab.formats.life105 import read_header_line

# This matches a series of lines that each have just two integers, which fit in 64 bits.
_SIMPLE_LINES = re.compile(rb"(?:[ \t]*+-?[0-9]{1,18}+[ \t]++-?[0-9]{1,18}+[ \t]*+\n)++")
_CELLS_PER_BATCH = 1 << 16


def read(text: bytes, start: int, header: Header) -> Document:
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
            read_header_line(line, number, header)
        elif line.strip(",;"):
            slow_numbers += parse_coordinates(line, number)
        start = end + 1
        number += 1
    # Coordinates that might overflow 64 bits stay as Python integers.
    dtype: type = np.int64 if all(abs(value) < 1 << 61 for value in slow_numbers) else object
    numbers = np.concatenate([*arrays, np.array(slow_numbers, dtype)])
    return header.document(header.from_golly(from_cells(numbers[::2], numbers[1::2])))


def write(document: Document) -> bytes:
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
