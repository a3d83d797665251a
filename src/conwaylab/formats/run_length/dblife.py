"""The files of David Bell's program dblife (`.l`), which are read but not written.

    ! "main" (cells 5 length 3 width 3 generation 0)
    1k1h@!
    .O
    2.O
    3O

Each row of `.` and `O` has its own line, and a number repeats the symbol after it. The line before
the rows is a series of the program's keys. Those move from (0, 0) to the top left corner, as in the
editor vi: `h` is left, `j` is down, `k` is up and `l` is right.
"""

import re

from conwaylab.core.document import Document
from conwaylab.core.errors import quoted
from conwaylab.files.lines import line_number_at, numbered_lines, parse_error
from conwaylab.formats.header import Header
from conwaylab.formats.run_length.reader import make_alphabet, read_runs

MOVE_REGEX = r"(?:[0-9]{0,18}+[hjkl])*+@!"
_DIRECTIONS = {"h": (-1, 0), "j": (0, 1), "k": (0, -1), "l": (1, 0)}
_ALPHABET = make_alphabet(b".", b"O*")


def read(text: bytes, start: int, header: Header) -> Document:
    """Read the dblife text that begins at the offset `start`."""
    # Other lines stay as blanks, so that an error among the cells names the right line.
    body = [""] * (line_number_at(text, start) - 1)
    x = y = 0
    has_rows = False
    for number, line in numbered_lines(text, start):
        row = ""
        if line.startswith("!"):
            header.add_prose(number, line)
        elif not has_rows and re.fullmatch(MOVE_REGEX, line):
            for count, key in re.findall("([0-9]*)([hjkl])", line):
                x += int(count or 1) * _DIRECTIONS[key][0]
                y += int(count or 1) * _DIRECTIONS[key][1]
        elif not re.fullmatch(r"(?:[0-9]*+[.O*])*+", line):
            raise parse_error(number, f"{quoted(line)} is not a row of dblife's cells")
        elif line or has_rows:
            has_rows = True
            row = f"{line}$"
        body.append(row)
    if not has_rows:
        raise parse_error(line_number_at(text, start), "no cells follow the header")
    cells = "\n".join(body).encode()
    pattern = read_runs(cells, 0, len(cells), _ALPHABET, header)
    stated = re.compile(rb'\s*+! ".*" \(cells ([0-9]{1,18}) ').match(text, start)
    if stated and int(stated[1]) != pattern.population:
        cause = f"{int(stated[1])} cells are promised, but there are {pattern.population}"
        header.warn(f"{cause}: the text may be cut short")
    return header.document(pattern.shift(x, y))
