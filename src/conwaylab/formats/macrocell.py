"""Golly's macrocell format (`.mc`), which stores a quadtree with one distinct node on each line.

    [M2] (conwaylab)
    #R B3/S23
    .*$..*$***$
    4 0 0 0 1

A node of level n is a square 2**n cells wide. Nodes are numbered from 1 in the order of their
lines, children come before their parents, the last node is the root, and node 0 is empty space.

A *branch* line has a node's level and then its NW, NE, SW and SE children. In a two-state file the
smallest nodes are 8×8 *blocks*, drawn with `.` for a dead cell, `*` for a live one and `$` for the
end of a row. A file with more states starts from level 1, whose four numbers are cell states.

Our own quadtree has 16×16 leaves, so the lowest levels are merged into leaves on reading, and split
up on writing. A *table* is an array with a row of four children for each node of one level. Its row
0 is the empty node.
"""

import re
from collections.abc import Iterator
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from conwaylab.core import bitmap, limits
from conwaylab.core.document import Document
from conwaylab.core.errors import quoted
from conwaylab.core.operations.conversions import centred_tree, from_tree
from conwaylab.core.operations.patterns import highest_state
from conwaylab.core.pattern import Pattern
from conwaylab.core.tree import quadtree
from conwaylab.core.tree.quadtree import LEAF_LEVEL, Leaves, Quadtree
from conwaylab.core.validation.memory import require_memory
from conwaylab.files.lines import line_number_at, parse_error
from conwaylab.formats import output
from conwaylab.formats.header import Header
from conwaylab.formats.pattern_builder import Array
from conwaylab.formats.prose.comments import RLE_STYLE, comment_lines
from conwaylab.formats.text_grids.rows import draw_bits

FIRST_LINE = "[M2] (conwaylab)"

_BLOCK_LEVEL = 3
# This matches up to eight rows of up to eight cells.
_BLOCK_LINE = re.compile(rb"(?:[.*]{0,8}+\$){0,7}+[.*]{0,8}+\$?")
# This matches five numbers.
_BRANCH_LINE = re.compile(rb"[0-9]{1,18}+(?:[ \t]++[0-9]{1,18}+){4}")
# This matches `#FRAMES count`, perhaps with the first generation and a step of `base^exponent`.
_TIMELINE_LINE = re.compile(
    rb"(?m)^[ \t]*+#FRAMES ([0-9]{1,9})(?: ([0-9]{1,400}) ([0-9]{1,5})\^([0-9]{1,3}))?"
)
# This matches `#FRAME index root`, and captures the root.
_FRAME_LINE = re.compile(rb"(?m)^[ \t]*+#FRAME [0-9]++ ([0-9]{1,18})")
# This has the text of a block's row for each byte, whose lowest bit is the leftmost cell.
_ROW_TEXTS = np.array([draw_bits(byte).rstrip(".") + "$" for byte in range(256)], "S9")
_NODES_PER_BATCH = 1 << 14


def read(text: bytes, start: int, header: Header) -> Document:
    """Read the macrocell text whose `[M2]` line is at the offset `start`."""
    require_memory(400 * text.count(b"\n"), "reading the pattern")
    blocks, branches = [], []
    # These two have an entry for each node, starting with the empty node.
    line_numbers, block_flags = [0], [False]
    first_line = line_number_at(text, start)
    for number, line in enumerate(map(bytes.strip, text[start:].split(b"\n")[1:]), first_line + 1):
        if _BRANCH_LINE.fullmatch(line):
            branches.append(line)
        elif line and _BLOCK_LINE.fullmatch(line):
            blocks.append(line)
        else:
            _read_header_line(line.decode(errors="replace"), number, header)
            continue
        line_numbers.append(number)
        block_flags.append(line[0] in b".*$")
    header.read_prose()
    root = _timeline_root(text, line_numbers[-1], header)
    if root and root >= len(line_numbers):
        cause = f"a frame has node {root}, which is never defined"
        raise parse_error(line_numbers[-1] or first_line, cause)
    if len(line_numbers) == 1 or root == 0:
        return header.document(Pattern())

    is_block = np.array(block_flags)
    nodes = np.zeros((len(line_numbers), 5), np.int64)
    nodes[is_block, 0] = _BLOCK_LEVEL
    if branches:
        numbers = np.fromstring(b" ".join(branches), np.int64, sep=" ")
        nodes[1:][~is_block[1:]] = numbers.reshape(-1, 5)
    levels, children = nodes[:, 0], nodes[:, 1:]
    for node, cause in _faulty_nodes(levels, children, header):
        raise parse_error(line_numbers[node], cause)
    if root is None:
        _check_complete(levels, children, line_numbers[-1], header)
    else:  # Drop the nodes that only the timeline's other frames use, and renumber the rest.
        is_used = _reachable_from(root, levels, children)
        is_branch = levels != 1
        children[is_branch] = (is_used.cumsum() - 1)[children[is_branch]]
        blocks = list(compress(blocks, is_used[is_block]))
        levels, children, is_block = levels[is_used], children[is_used], is_block[is_used]
    tree = _build_tree(levels, children, is_block, _parse_blocks(blocks))
    # In Golly, the top left cell of the root's SE quadrant is (0, 1).
    half = 1 << (int(levels[-1]) - 1)
    return header.document(header.from_golly(from_tree(tree, -half, 1 - half)))


def _timeline_root(text: bytes, last_line: int, header: Header) -> int | None:
    """Return the root of a timeline's current generation, or None if the file is no timeline.

    A timeline is Golly's recording of several generations. Each is a tree, followed by a `#FRAME`
    line. If no frame has the current generation, its tree comes last, and the result is -1.
    `last_line` is the line number of the last node.
    """
    if b"#FRAMES" not in text or not (timeline := _TIMELINE_LINE.search(text)):
        return None
    frames = list(_FRAME_LINE.finditer(text))
    if len(frames) < max(int(timeline[1]), 1):
        cause = f"the timeline has {len(frames)} of its {int(timeline[1])} frames"
        raise parse_error(line_number_at(text, timeline.end()), f"{cause}: the file is cut short")
    header.notices.append(f"read only the current generation of a timeline of {len(frames)} frames")
    if last_line > line_number_at(text, frames[-1].end()):
        return -1
    first_generation, base, exponent = (int(number or 0) for number in timeline.groups()[1:])
    index, remainder = divmod(header.generation - first_generation, max(base**exponent, 1))
    if remainder or not 0 <= index < len(frames):
        index = -1
    return int(frames[index][1])


def _reachable_from(root: int, levels: Array, children: Array) -> NDArray[np.bool_]:
    """Return a mask of the root, its descendants and the empty node."""
    is_reached = np.zeros(len(levels), bool)
    is_reached[[0, root]] = True
    for level in range(levels[root], 1, -1):
        is_reached[children[is_reached & (levels == level)]] = True
    return is_reached


def _read_header_line(line: str, number: int, header: Header) -> None:
    """Read a line that is not a node: the rule (`#R`), the generation (`#G`) or a comment."""
    if re.match(r"(?i)#R\s", line):
        header.set_rule(line[2:], number)
    elif re.match(r"(?i)#G\s", line):
        header.set_generation(line[2:], number)
    elif line.startswith("#"):
        if not re.match(r"#FRAMES? [0-9]", line):  # `_timeline_root` reads those lines.
            header.add_prose(number, line)
    elif line:
        cause = f"{quoted(line)} is neither an 8x8 leaf nor a node of five numbers"
        raise parse_error(number, cause)


def _faulty_nodes(levels: Array, children: Array, header: Header) -> Iterator[tuple[int, str]]:
    """Yield each node that has an impossible level, state or child, and what is wrong with it."""
    # The first of these is the empty node, whose level is 0.
    for node in np.flatnonzero((levels < 1) | (levels > limits.TREE_DEPTH))[1:]:
        yield node, f"a node's level must be from 1 to {limits.TREE_DEPTH}"
    has_states = (levels == 1)[:, None]
    for node, child in np.argwhere(has_states & (children >= header.states)):
        yield node, header.bad_state_message(children[node, child])
    links = np.where(has_states, 0, children)
    for node, child in np.argwhere((links > 0) & (links >= np.arange(len(links))[:, None])):
        yield node, f"node {links[node, child]} is used before it is defined"
    for node, child in np.argwhere((links > 0) & (levels[links] != levels[:, None] - 1)):
        yield node, f"node {links[node, child]} is not of level {levels[node] - 1}"


def _check_complete(levels: Array, children: Array, last_line: int, header: Header) -> None:
    """Look for signs that the file was truncated, since the format has no end marker."""
    if (levels[:-1] >= levels[-1]).any():
        cause = "the last node does not hold the others: the file is cut short"
        raise parse_error(last_line, cause)
    if not np.bincount(children[levels != 1].ravel(), minlength=len(levels))[1:-1].all():
        header.warn("some nodes are never used: the file may be cut short")
    elif levels[-1] <= _BLOCK_LEVEL:
        header.doubts.append("it has only one small square of cells: the file may be cut short")


def _parse_blocks(lines: list[bytes]) -> NDArray[np.uint8]:
    """Return blocks as a [block, row] array of bytes, whose lowest bit is the leftmost cell."""
    rows = np.zeros((len(lines), 8), np.uint8)
    for start in range(0, len(lines), _NODES_PER_BATCH):
        batch = lines[start : start + _NODES_PER_BATCH]
        text = b"".join([line + b"$" * (8 - line.count(b"$")) for line in batch])
        characters = np.frombuffer(text, np.uint8)
        is_end = characters == ord("$")
        starts = np.concatenate([[0], np.flatnonzero(is_end) + 1])
        live = np.flatnonzero(characters == ord("*"))
        row = np.cumsum(is_end)[live]
        sums = np.bincount(row, 1 << (live - starts[row]), 8 * len(batch))
        rows[start : start + _NODES_PER_BATCH] = sums.reshape(-1, 8)
    return rows


def _build_tree(levels: Array, children: Array, is_block: Array, blocks: Array) -> Quadtree:
    """Return the quadtree of the file's nodes. `blocks` has the cells of those that are blocks."""
    # The file numbers all its nodes in one series, whereas a table has indexes within one level.
    top = int(levels[-1])
    order = np.argsort(levels, kind="stable")
    level_starts = np.searchsorted(levels[order], np.arange(max(top, LEAF_LEVEL) + 2))
    indexes = np.empty(len(levels), np.int64)
    indexes[order] = np.arange(len(levels)) - level_starts[levels[order]] + 1
    indexes[0] = 0

    def table(level: int) -> Array:
        """Return a level's table. A root smaller than a leaf gets parents that hold it at NW."""
        if level > top:
            return np.array([[0, 0, 0, 0], [1, 0, 0, 0]])
        nodes = order[level_starts[level] : level_starts[level + 1]]
        rows: Array = children[np.concatenate([[0], nodes])]
        return rows.astype(np.uint8) if level == 1 else indexes[rows]

    # Build the 8×8 squares that have states, pack them into bit planes, and add the drawn blocks.
    states = _join_quadrants(_join_quadrants(table(1).reshape(-1, 2, 2), table(2)), table(3))
    all_blocks = bitmap.pack(states)[..., 0].transpose(1, 0, 2)
    all_blocks[indexes[is_block], 0] = blocks
    quadrants: Array = all_blocks[table(LEAF_LEVEL)].astype(np.uint16)
    nw, ne, sw, se = quadrants.swapaxes(0, 1)
    leaves = np.concatenate([nw | ne << 8, sw | se << 8], 2)
    tables = [table(level) for level in range(LEAF_LEVEL + 1, top + 1)]
    return quadtree.prune(quadtree.build(leaves, tables, 1))


def _join_quadrants(squares: Array, table: Array) -> Array:
    """Return the cells of each node in a table, given the cells of the level below."""
    side = squares.shape[1]
    quadrants: Array = squares[table].reshape(-1, 2, 2, side, side)
    return quadrants.transpose(0, 1, 3, 2, 4).reshape(-1, 2 * side, 2 * side)


def write(document: Document) -> bytes:
    """Return the document as a macrocell file."""
    lines = [FIRST_LINE, f"#R {output.rule_with_board(document.rule, document.board)}"]
    if document.generation:
        lines.append(f"#G {document.generation}")
    lines += comment_lines(document.comments, RLE_STYLE) + output.rule_table_lines(document, "#T ")
    if not document.pattern:
        return output.encode_lines(lines)
    tree = quadtree.prune(centred_tree(output.to_golly(document).shift(0, -1)))
    if document.rule.states > 2 or highest_state(document.pattern) > 1:
        blocks, tables = b"", _state_tables(tree.leaves)
    else:
        blocks, table = _format_blocks(tree.leaves)
        tables = [table]
    pieces = [output.encode_lines(lines), blocks]
    node_count = blocks.count(b"\n")
    child_offset = 0  # This turns an index in the level below into a node's number in the file.
    for level, table in enumerate([*tables, *tree.branches], LEAF_LEVEL + 1 - len(tables)):
        numbers = np.where(table[1:], table[1:].astype(np.int64) + child_offset, 0)
        for start in range(0, len(numbers), _NODES_PER_BATCH):
            batch = numbers[start : start + _NODES_PER_BATCH]
            line = b"%d %%d %%d %%d %%d\n" % level
            pieces.append(line * len(batch) % tuple(batch.ravel().tolist()))
        child_offset = node_count
        node_count += len(numbers)
    return b"".join(pieces)


def _format_blocks(leaves: Leaves) -> tuple[bytes, Array]:
    """Return the lines of the distinct blocks, and the table of the four blocks in each leaf."""
    halves = np.ascontiguousarray(leaves[:, 0]).view(np.uint8).reshape(-1, 2, 8, 2)
    squares, table = quadtree.distinct_rows(halves.transpose(0, 1, 3, 2).reshape(-1, 8))
    # A line is eight rows and a newline, each padded with zero bytes that are then deleted. Empty
    # rows at the bottom of a block are left out.
    rows = np.full((len(squares) - 1, 9), b"\n", "S9")
    is_needed = np.logical_or.accumulate(squares[1:, ::-1], axis=1)[:, ::-1]
    rows[:, :8] = np.where(is_needed, _ROW_TEXTS[squares[1:]], b"")
    return rows.tobytes().translate(None, b"\0"), table.reshape(-1, 4)


def _state_tables(leaves: Leaves) -> list[Array]:
    """Split leaves with any number of states into the tables of levels 1 to 4."""
    planes = np.ascontiguousarray(leaves.transpose(1, 0, 2))[..., None]
    squares = bitmap.unpack(planes.view(np.uint8))
    tables = []
    for side in (8, 4, 2):
        quadrants = squares.reshape(-1, 2, side, 2, side).transpose(0, 1, 3, 2, 4)
        # `distinct_rows` needs rows of whole 64-bit words.
        dtype = np.uint16 if side == 2 else np.uint8
        squares, table = quadtree.distinct_rows(quadrants.reshape(-1, side, side).astype(dtype))
        tables.append(table.reshape(-1, 4))
    return [squares.reshape(-1, 4), *reversed(tables)]
