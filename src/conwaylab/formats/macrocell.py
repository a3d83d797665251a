"""Golly's macrocell format: a quadtree, one node a line, children first.

Nodes are numbered from 1 in the order of their lines, and 0 is empty. Two-state files start from
8×8 leaves drawn in `.`, `*` and `$`. Others start from level 1, whose four numbers are states.
"""

import re
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conwaylab.core import bitmap, limits
from conwaylab.core.document import Document
from conwaylab.core.errors import quoted
from conwaylab.core.operations.conversions import centred_tree, from_tree
from conwaylab.core.operations.patterns import highest_state
from conwaylab.core.pattern import Pattern
from conwaylab.core.tree import quadtree
from conwaylab.core.tree.quadtree import LEAF_LEVEL, Leaves
from conwaylab.core.validation.memory import require_memory
from conwaylab.files.lines import line_number_at, parse_error
from conwaylab.formats.header import (
    Header,
    comment_lines,
    golly_rule,
    joined,
    table_lines,
    to_golly,
)

Numbers = NDArray[Any]

FIRST_LINE = "[M2] (conwaylab)"

_DRAWN_LEVEL = 3
_DRAWN = re.compile(rb"(?:[.*]{0,8}+\$){0,7}+[.*]{0,8}+\$?")
_BRANCH = re.compile(rb"[0-9]{1,18}+(?:[ \t]++[0-9]{1,18}+){4}")
_FRAMES = re.compile(
    rb"(?m)^[ \t]*+#FRAMES ([0-9]{1,9})(?: ([0-9]{1,400}) ([0-9]{1,5})\^([0-9]{1,3}))?"
)
_FRAME = re.compile(rb"(?m)^[ \t]*+#FRAME [0-9]++ ([0-9]{1,18})")
_ROWS = np.array(
    [
        f"{byte:b}"[::-1].rstrip("0").replace("0", ".").replace("1", "*") + "$"
        for byte in range(256)
    ],
    "S9",
)
_BATCH = 1 << 14


def read(text: bytes, start: int, header: Header) -> Document:
    require_memory(400 * text.count(b"\n"), "reading the pattern")
    drawn, branches, lines, is_drawn = [], [], [0], [False]
    first_line = line_number_at(text, start)
    for number, line in enumerate(map(bytes.strip, text[start:].split(b"\n")[1:]), first_line + 1):
        if _BRANCH.fullmatch(line):
            branches.append(line)
        elif line and _DRAWN.fullmatch(line):
            drawn.append(line)
        else:
            _read_remark(line.decode(errors="replace"), number, header)
            continue
        lines.append(number)
        is_drawn.append(line[0] in b".*$")
    root = _timeline_root(text, lines[-1], header)
    if root and root >= len(lines):
        raise parse_error(
            lines[-1] or first_line, f"a frame has node {root}, which is never defined"
        )
    if len(lines) == 1 or root == 0:
        return header.document(Pattern())
    has_drawing = np.array(is_drawn)
    nodes = np.zeros((len(lines), 5), np.int64)
    nodes[has_drawing, 0] = _DRAWN_LEVEL
    if branches:
        numbers = np.fromstring(b" ".join(branches), np.int64, sep=" ")
        nodes[1:][~has_drawing[1:]] = numbers.reshape(-1, 5)
    levels, children = nodes[:, 0], nodes[:, 1:]
    _check(levels, children, lines, header)
    if root is None:
        _check_whole(levels, children, lines, header)
    else:
        kept = _reached_from(root, levels, children)
        is_branch = levels != 1
        children[is_branch] = (kept.cumsum() - 1)[children[is_branch]]
        drawn = list(compress(drawn, kept[has_drawing]))
        levels, children, has_drawing = levels[kept], children[kept], has_drawing[kept]
    tree = _tree(levels, children, has_drawing, _drawn_rows(drawn))
    half = 1 << int(levels[-1]) - 1
    return header.document(header.from_golly(from_tree(tree, -half, 1 - half)))


def _timeline_root(text: bytes, last_line: int, header: Header) -> int | None:
    """The number of the present cells' node, or -1 for the last, if the file is a timeline.

    That is Golly's recording of several generations, each a tree that a `#FRAME` line closes. The
    present cells follow, unless a frame has them already.
    """
    if b"#FRAMES" not in text or not (stated := _FRAMES.search(text)):
        return None
    frames = list(_FRAME.finditer(text))
    if len(frames) < max(int(stated[1]), 1):
        cause = f"the timeline has {len(frames)} of its {int(stated[1])} frames"
        raise parse_error(line_number_at(text, stated.end()), f"{cause}: the file is cut short")
    header.notices.append(f"the file is a timeline of {len(frames)} frames: read only its present")
    if last_line > line_number_at(text, frames[-1].end()):
        return -1
    start, base, power = (int(number or 0) for number in stated.groups()[1:])
    place, rest = divmod(header.generation - start, max(base**power, 1))
    return int(frames[place if not rest and 0 <= place < len(frames) else -1][1])


def _reached_from(root: int, levels: Numbers, children: Numbers) -> NDArray[np.bool_]:
    is_reached = np.zeros(len(levels), bool)
    is_reached[[0, root]] = True
    for level in range(levels[root], 1, -1):
        is_reached[children[is_reached & (levels == level)]] = True
    return is_reached


def _read_remark(line: str, number: int, header: Header) -> None:
    if re.match(r"(?i)#R\s", line):
        header.set_rule(line[2:], number)
    elif re.match(r"(?i)#G\s", line):
        header.set_generation(line[2:], number)
    elif re.match(r"#FRAMES? [0-9]", line):
        return
    elif line.startswith("#"):
        header.add_comment(line)
    elif line:
        raise parse_error(
            number, f"{quoted(line)} is neither an 8x8 leaf nor a node of five numbers"
        )


def _check(levels: Numbers, children: Numbers, lines: list[int], header: Header) -> None:
    for node in np.flatnonzero((levels < 1) | (levels > limits.TREE_DEPTH))[1:2]:
        raise parse_error(lines[node], f"a node's level must be from 1 to {limits.TREE_DEPTH}")
    is_lowest = (levels == 1)[:, None]
    for node, child in np.argwhere(is_lowest & (children >= header.states))[:1]:
        raise parse_error(lines[node], header.bad_state(children[node, child]))
    links = children * ~is_lowest
    for node, child in np.argwhere((links > 0) & (links >= np.arange(len(links))[:, None]))[:1]:
        raise parse_error(lines[node], f"node {links[node, child]} is used before it is defined")
    for node, child in np.argwhere((links > 0) & (levels[links] != levels[:, None] - 1))[:1]:
        raise parse_error(
            lines[node], f"node {links[node, child]} is not of level {levels[node] - 1}"
        )


def _check_whole(levels: Numbers, children: Numbers, lines: list[int], header: Header) -> None:
    links = children * (levels != 1)[:, None]
    if (levels[:-1] >= levels[-1]).any():
        raise parse_error(
            lines[-1], "the last node does not hold the others: the file is cut short"
        )
    if not np.bincount(links.ravel(), minlength=len(links))[1:-1].all():
        header.warn("some nodes are never used: the file may be cut short")
    elif levels[-1] <= _DRAWN_LEVEL:
        header.doubts.append("it has only one small square of cells: the file may be cut short")


def _drawn_rows(drawn: list[bytes]) -> NDArray[np.uint8]:
    """[leaf, row] bytes, lowest bit leftmost."""
    rows = np.zeros((len(drawn), 8), np.uint8)
    for start in range(0, len(drawn), _BATCH):
        batch = drawn[start : start + _BATCH]
        text = b"".join([line + b"$" * (8 - line.count(b"$")) for line in batch])
        characters = np.frombuffer(text, np.uint8)
        is_end = characters == ord("$")
        starts = np.concatenate([[0], np.flatnonzero(is_end) + 1])
        live = np.flatnonzero(characters == ord("*"))
        row = np.cumsum(is_end)[live]
        sums = np.bincount(row, 1 << live - starts[row], 8 * len(batch))
        rows[start : start + _BATCH] = sums.reshape(-1, 8)
    return rows


def _tree(
    levels: Numbers, children: Numbers, has_drawing: Numbers, drawn: NDArray[np.uint8]
) -> quadtree.Quadtree:
    top = int(levels[-1])
    order = np.argsort(levels, kind="stable")
    firsts = np.searchsorted(levels[order], np.arange(max(top, LEAF_LEVEL) + 2))
    ranks = np.empty(len(levels), np.int64)
    ranks[order] = np.arange(len(levels)) - firsts[levels[order]] + 1
    ranks[0] = 0

    def table(level: int) -> Numbers:
        """One level's children, led by the empty node. A small root grows to fill a leaf."""
        if level > top:
            return np.array([[0, 0, 0, 0], [1, 0, 0, 0]])
        rows: Numbers = children[np.concatenate([[0], order[firsts[level] : firsts[level + 1]]])]
        return rows.astype(np.uint8) if level == 1 else ranks[rows]

    states = _joined_squares(_joined_squares(table(1).reshape(-1, 2, 2), table(2)), table(3))
    eighths = bitmap.pack(states)[..., 0].transpose(1, 0, 2)
    eighths[ranks[has_drawing], 0] = drawn
    quads: Numbers = eighths[table(LEAF_LEVEL)].astype(np.uint16)
    leaves = np.concatenate([quads[:, 0] | quads[:, 1] << 8, quads[:, 2] | quads[:, 3] << 8], 2)
    tables = [table(level) for level in range(LEAF_LEVEL + 1, top + 1)]
    return quadtree.prune(quadtree.build(leaves, tables, 1))


def _joined_squares(squares: Numbers, table: Numbers) -> Numbers:
    side = squares.shape[1]
    quads = squares[table].reshape(-1, 2, 2, side, side)
    whole: Numbers = quads.transpose(0, 1, 3, 2, 4).reshape(-1, 2 * side, 2 * side)
    return whole


def write(document: Document) -> bytes:
    lines = [FIRST_LINE, f"#R {golly_rule(document)}"]
    if document.generation:
        lines.append(f"#G {document.generation}")
    pieces = [joined(lines + comment_lines(document, "#C ") + table_lines(document, "#T "))]
    if not document.pattern:
        return pieces[0]
    tree = quadtree.prune(centred_tree(to_golly(document).shift(0, -1)))
    if document.rule.states > 2 or highest_state(document.pattern) > 1:
        tables, written, below = _state_tables(tree.leaves), 0, 0
    else:
        drawings, table = _drawings(tree.leaves)
        pieces.append(drawings)
        tables, written, below = [table], drawings.count(b"\n"), 0
    for level, table in enumerate([*tables, *tree.branches], LEAF_LEVEL + 1 - len(tables)):
        numbers = np.where(table[1:], table[1:].astype(np.int64) + below, 0)
        for start in range(0, len(numbers), _BATCH):
            batch = numbers[start : start + _BATCH]
            line = b"%d %%d %%d %%d %%d\n" % level
            pieces.append(line * len(batch) % tuple(batch.ravel().tolist()))
        below, written = written, written + len(numbers)
    return b"".join(pieces)


def _drawings(leaves: Leaves) -> tuple[bytes, Numbers]:
    """The lines of the different 8×8 squares, and the four that make each leaf."""
    halves = np.ascontiguousarray(leaves[:, 0]).view(np.uint8).reshape(-1, 2, 8, 2)
    squares, table = quadtree.distinct_rows(halves.transpose(0, 1, 3, 2).reshape(-1, 8))
    rows = np.full((len(squares) - 1, 9), b"\n", "S9")
    has_more = np.logical_or.accumulate(squares[1:, ::-1], axis=1)[:, ::-1]
    rows[:, :8] = np.where(has_more, _ROWS[squares[1:]], b"")
    return rows.tobytes().translate(None, b"\0"), table.reshape(-1, 4)


def _state_tables(leaves: Leaves) -> list[Numbers]:
    """The tables of levels 1 to 4. Row 0 of each is the empty node."""
    planes = np.ascontiguousarray(leaves.transpose(1, 0, 2))[..., None]
    squares = bitmap.unpack(planes.view(np.uint8))
    tables = []
    for side in (8, 4, 2):
        quads = squares.reshape(-1, 2, side, 2, side).transpose(0, 1, 3, 2, 4)
        # `distinct` wants rows of whole 64-bit words.
        kind = np.uint16 if side == 2 else np.uint8
        squares, table = quadtree.distinct_rows(quads.reshape(-1, side, side).astype(kind))
        tables.append(table.reshape(-1, 4))
    return [squares.reshape(-1, 4), *reversed(tables)]
