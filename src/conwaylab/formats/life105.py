"""Life 1.05: blocks of `.` and `*`, each placed by a `#P x y` line."""

import re

import numpy as np

from conwaylab.core import limits
from conwaylab.core.document import Document
from conwaylab.core.operations.conversions import from_cells, tree_of
from conwaylab.core.pattern import Pattern
from conwaylab.core.tree import queries
from conwaylab.core.tree.quadtree import LEAF_SIDE
from conwaylab.core.validation.memory import require_memory
from conwaylab.files.lines import line_number_at, numbered_lines, parse_error
from conwaylab.files.size_errors import too_large_for_format
from conwaylab.formats.header import Header, comment_lines, coordinates, joined, to_golly
from conwaylab.formats.text_grids.plaintext import checked_row
from conwaylab.rules.life_like import LIFE

_BLOCK_BYTES = 300
_SYMBOLS = str.maketrans("01", ".*")


def read(text: bytes, start: int, header: Header) -> Document:
    rows: list[tuple[int, int, str]] = []
    x = y = 0
    has_block = False
    for number, line in numbered_lines(text, start):
        tag = line[:2].upper()
        if tag == "#P":
            x, y = coordinates(line[2:], number) if line[2:] else (x, y)
            has_block = True
        elif line.startswith("#"):
            read_remark(line, number, header)
        elif line:
            rows.append((x, y, checked_row(line, number)))
            y += 1
    if not rows and not has_block:
        raise parse_error(line_number_at(text, start), "no cells follow the header")
    return header.document(header.from_golly(_placed(rows)))


def read_remark(line: str, number: int, header: Header) -> None:
    """A `#` line of either Life 1.05 or 1.06."""
    if re.match(r"(?i)#R\s", line):
        header.set_rule(line[2:], number)
    elif line.upper() == "#N":  # the normal rule
        header.names_rule = True
    elif not re.match(r"(?i)#\s*Life\s*1\.0[56]", line):
        header.add_comment(line)


def _placed(rows: list[tuple[int, int, str]]) -> Pattern:
    if not rows:
        return Pattern()
    lefts, tops, texts = zip(*rows, strict=True)
    is_live = np.frombuffer("".join(texts).encode(), np.uint8) != ord(".")
    require_memory(100 * int(is_live.sum()), "reading the pattern")
    live = np.flatnonzero(is_live)
    starts = np.cumsum([0, *map(len, texts)])
    row = np.searchsorted(starts, live, "right") - 1
    kind = np.int64 if max(map(abs, lefts + tops)) < 1 << 61 else object
    return from_cells(np.array(lefts, kind)[row] + (live - starts[row]), np.array(tops, kind)[row])


def write(document: Document) -> bytes:
    """Each leaf of the tree is one block, which keeps lines short and empty space free."""
    tree, left, top = tree_of(to_golly(document))
    count = queries.leaf_count(tree)
    if count * _BLOCK_BYTES > limits.FILE_BYTES:
        raise too_large_for_format("Life 1.05")
    require_memory(4 * count * _BLOCK_BYTES, "writing the pattern as Life 1.05")
    lines = ["#Life 1.05", *comment_lines(document, "#D "), _rule_line(document)]
    live = tree.leaves[:, 0]
    spelled = {
        word: f"{word:b}"[::-1].translate(_SYMBOLS) + "\n" for word in np.unique(live).tolist()
    }
    blocks = ["".join(map(spelled.__getitem__, leaf)).rstrip(".\n") for leaf in live.tolist()]
    places = zip(*(array.tolist() for array in queries.leaf_positions(tree)), strict=True)
    body = [
        f"#P {left + LEAF_SIDE * column} {top + LEAF_SIDE * row}\n{blocks[leaf]}"
        for column, row, leaf in places
        if blocks[leaf]
    ]
    return joined(lines + (body or ["#P 0 0\n."]))


def _rule_line(document: Document) -> str:
    """The format's own spelling is survival/birth. Golly takes any rule and board here."""
    if document.rule == LIFE and not document.board:
        return "#N"
    rule = re.sub(r"^B([0-8]*)/S([0-8]*)$", r"\2/\1", str(document.rule))
    return f"#R {rule}:{document.board}" if document.board else f"#R {rule}"
