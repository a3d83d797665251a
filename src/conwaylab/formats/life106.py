"""Life 1.06: the x and y of one live cell on each line."""

import re

import numpy as np

from conwaylab.core import limits
from conwaylab.core.document import Document
from conwaylab.core.operations.conversions import from_cells, relative_cell_arrays
from conwaylab.core.validation.memory import require_memory
from conwaylab.files.lines import line_end, line_number_at
from conwaylab.files.size_errors import too_large_for_format
from conwaylab.formats.header import Header, coordinates
from conwaylab.formats.life105 import read_remark

_PLAIN_LINES = re.compile(rb"(?:[ \t]*+-?[0-9]{1,18}+[ \t]++-?[0-9]{1,18}+[ \t]*+\n)++")
_BATCH = 1 << 16


def read(text: bytes, start: int, header: Header) -> Document:
    require_memory(120 * text.count(b"\n"), "reading the pattern")
    parts = [np.zeros(0, np.int64)]
    others: list[int] = []
    number = line_number_at(text, start)
    while start < len(text):
        if plain := _PLAIN_LINES.match(text, start):
            parts.append(np.fromstring(plain[0], np.int64, sep=" "))
            start, number = plain.end(), number + len(parts[-1]) // 2
            continue
        end = line_end(text, start)
        line = text[start:end].decode(errors="replace").strip()
        if line.startswith("#"):
            read_remark(line, number, header)
        elif line.strip(",;"):
            others += coordinates(line, number)
        start, number = end + 1, number + 1
    kind: type = np.int64 if all(abs(value) < 1 << 61 for value in others) else object
    numbers = np.concatenate([*parts, np.array(others, kind)])
    return header.document(header.from_golly(from_cells(numbers[::2], numbers[1::2])))


def write(document: Document) -> bytes:
    pattern = document.pattern
    left, top, width, height = pattern.bounds or (0, 0, 0, 0)
    line_length = len(f"{abs(left) + width} {abs(top) + height}\n")
    if pattern.population * line_length > limits.FILE_BYTES:
        raise too_large_for_format("Life 1.06")
    x, y, states = relative_cell_arrays(pattern)
    places = np.stack([x, y], axis=1)[states == 1]
    pieces = [b"#Life 1.06\n"]
    for start in range(0, len(places), _BATCH):
        batch = places[start : start + _BATCH].astype(object) + np.array([left, top], object)
        pieces.append(b"%d %d\n" * len(batch) % tuple(batch.ravel()))
    return b"".join(pieces)
