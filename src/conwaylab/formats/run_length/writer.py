"""Cells to run-length text, a band of rows at a time."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conwaylab.core import bitmap, limits
from conwaylab.core.operations.conversions import tree_of
from conwaylab.core.pattern import Pattern
from conwaylab.core.tree import queries
from conwaylab.core.tree.quadtree import LEAF_SIDE
from conwaylab.core.validation.memory import require_memory
from conwaylab.files.size_errors import too_large_for_format
from conwaylab.formats.run_length.reader import LETTERS

Numbers = NDArray[Any]

_BAND_LEAVES = 1024
_ROW_END = 256
_LINE = re.compile(rb".{0,69}[^0-9p-y]")


def write_runs(pattern: Pattern, is_multistate: bool) -> list[bytes]:
    """Lines of at most 70 columns, counted from the corner of the bounds and closed with `!`."""
    prefixes, letters = _spellings(is_multistate)
    pieces, rest, x, y = [], b"", 0, 0
    for columns, rows, lengths, states in _runs(pattern):
        drops = np.diff(rows, prepend=y)
        gaps = columns - np.concatenate([[x], (columns + lengths)[:-1]]) * (drops == 0)
        counts = np.stack([drops, gaps, lengths], axis=1).ravel()
        kinds = np.full((len(rows), 3), (_ROW_END, 0, 0), np.int16)
        kinds[:, 2] = states
        used = np.flatnonzero(counts)
        tokens = kinds.take(used)
        *lines, rest = _LINE.findall(rest + _spell(counts[used], prefixes[tokens], letters[tokens]))
        pieces.append(b"\n".join([*lines, b""]))
        x, y = columns[-1] + lengths[-1], rows[-1]
    return [*pieces, b"\n".join([*_LINE.findall(rest + b"!"), b""])]


def _spellings(is_multistate: bool) -> tuple[Numbers, Numbers]:
    """The prefix, or 0, and the letter of each state and of a row's end."""
    prefixes = b"\0" + bytes(b"\0pqrstuvwxy"[age // len(LETTERS)] for age in range(255)) + b"\0"
    letters = (b"." + (LETTERS * 11)[:255] if is_multistate else b"b" + b"o" * 255) + b"$"
    return np.frombuffer(prefixes, np.uint8), np.frombuffer(letters, np.uint8)


def _spell(counts: Numbers, prefixes: Numbers, letters: Numbers) -> bytes:
    """Each token is a row of a table, padded with zero bytes that are then deleted."""
    digits = len(str(counts.max()))
    table = np.zeros((len(counts), digits + 2), np.uint8)
    table[:, -2], table[:, -1] = prefixes, letters
    shown = np.flatnonzero(counts > 1)
    left = counts[shown]
    for column in reversed(range(digits)):
        table[shown, column] = left % 10 + ord("0")
        shown, left = shown[left > 9], left[left > 9] // 10
    return table.tobytes().translate(None, b"\0")


def _runs(pattern: Pattern) -> Iterator[tuple[Numbers, Numbers, Numbers, Numbers]]:
    """x, y, length and state of the live runs in reading order."""
    if not pattern.bounds:
        return
    tree, tree_x, tree_y = tree_of(pattern)
    left, top, width, height = pattern.bounds
    count = queries.leaf_count(tree)
    is_crowded = pattern.population > limits.LISTED_CELLS or count > limits.TREE_NODES
    if is_crowded or max(width, height) > limits.RUN_LENGTH:
        raise too_large_for_format("RLE")
    require_memory(100 * count + 4 * pattern.population, "writing the pattern as RLE")
    columns, rows, leaves = queries.leaf_positions(tree)
    xs = (columns * LEAF_SIDE + (tree_x - left)).astype(np.int64)
    ys = (rows * LEAF_SIDE + (tree_y - top)).astype(np.int64)
    # Leaves come in Z order, which already runs left to right within any one row.
    order = np.argsort(ys, kind="stable")
    xs, ys, leaves = xs[order], ys[order], leaves[order]
    start = 0
    while start < count:
        end = int(np.searchsorted(ys, ys[min(start + _BAND_LEAVES, count) - 1], "right"))
        yield _band_runs(xs[start:end], ys[start:end], tree.leaves[leaves[start:end]])
        start = end


def _band_runs(
    xs: Numbers, ys: Numbers, leaves: Numbers
) -> tuple[Numbers, Numbers, Numbers, Numbers]:
    which, row = np.nonzero(bitmap.occupied(leaves, axis=1))
    order = np.argsort(ys[which] + row, kind="stable")
    which, row = which[order], row[order]
    x, y = xs[which], ys[which] + row
    words = np.ascontiguousarray(leaves[which, :, row].T)
    cells = bitmap.unpack(words.view(np.uint8))
    is_start = np.concatenate([[True], cells[1:] != cells[:-1]])
    is_start[LEAF_SIDE::LEAF_SIDE] |= (np.diff(x) != LEAF_SIDE) | (np.diff(y) != 0)
    starts = np.flatnonzero(is_start)
    live = np.flatnonzero(cells[starts])
    lengths, starts = np.diff(starts, append=len(cells))[live], starts[live]
    word = starts // LEAF_SIDE
    return x[word] + starts % LEAF_SIDE, y[word], lengths, cells[starts]
