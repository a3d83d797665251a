"""Encodes cells as RLE's run-length text, such as `bo$2bo$3o!`.

The work is done with array operations on one *band* at a time, which is some whole rows of the
quadtree's leaves. Each run of live cells gives up to three tokens: the row ends before it (`2$`),
the dead cells before it (`3b`), and the run itself (`4o`).
"""

import re
from collections.abc import Iterator

import numpy as np

from conwaylab.core import bitmap, limits
from conwaylab.core.bitmap import Rect
from conwaylab.core.operations.conversions import tree_of
from conwaylab.core.pattern import Pattern
from conwaylab.core.tree import queries
from conwaylab.core.tree.quadtree import LEAF_SIDE
from conwaylab.core.validation.memory import require_memory
from conwaylab.files.size_errors import too_large_for_format
from conwaylab.formats.pattern_builder import Array
from conwaylab.formats.run_length.reader import LETTERS

_LEAVES_PER_BAND = 1024
_ROW_END = 256  # This stands for `$` in an array of states.
# This matches up to 70 characters, and never ends inside a token: after a digit or a prefix.
_OUTPUT_LINE = re.compile(rb".{0,69}[^0-9p-y]")


def write_runs(
    pattern: Pattern, is_multistate: bool, corner: tuple[int, int] | None = None
) -> list[bytes]:
    """Return the text of the cells in pieces, with lines of at most 70 columns and a closing `!`.

    The first token starts at `corner`, or by default at the top left corner of the bounds.
    """
    prefixes, letters = _state_characters(is_multistate)
    pieces = []
    last_line = b""  # The next band may add to this line.
    x = y = 0  # This is the position after the previous run.
    for columns, rows, lengths, states in _live_runs(pattern, corner):
        row_steps = np.diff(rows, prepend=y)
        previous_ends = np.concatenate([[x], (columns + lengths)[:-1]])
        gaps = columns - previous_ends * (row_steps == 0)  # A new row starts from column 0.
        counts = np.stack([row_steps, gaps, lengths], axis=1).ravel()
        kinds = np.full((len(rows), 3), (_ROW_END, 0, 0), np.int16)
        kinds[:, 2] = states
        used = np.flatnonzero(counts)
        tokens = kinds.take(used)
        text = _format_tokens(counts[used], prefixes[tokens], letters[tokens])
        *lines, last_line = _OUTPUT_LINE.findall(last_line + text)
        pieces.append(b"\n".join([*lines, b""]))
        x, y = columns[-1] + lengths[-1], rows[-1]
    return [*pieces, b"\n".join([*_OUTPUT_LINE.findall(last_line + b"!"), b""])]


def _state_characters(is_multistate: bool) -> tuple[Array, Array]:
    """Return arrays of the prefix (0 for none) and the letter for each state and for _ROW_END."""
    prefixes = b"\0" + bytes(b"\0pqrstuvwxy"[n // len(LETTERS)] for n in range(255)) + b"\0"
    letters = (b"." + (LETTERS * 11)[:255] if is_multistate else b"b" + b"o" * 255) + b"$"
    return np.frombuffer(prefixes, np.uint8), np.frombuffer(letters, np.uint8)


def _format_tokens(counts: Array, prefixes: Array, letters: Array) -> bytes:
    """Return the text of some tokens. A count of 1 is left out.

    Each token is written into a row of a table, padded with zero bytes that are then deleted.
    """
    digits = len(str(counts.max()))
    table = np.zeros((len(counts), digits + 2), np.uint8)
    table[:, -2], table[:, -1] = prefixes, letters
    shown = np.flatnonzero(counts > 1)
    values = counts[shown]
    for column in reversed(range(digits)):
        table[shown, column] = values % 10 + ord("0")
        has_more = values > 9
        shown, values = shown[has_more], values[has_more] // 10
    return table.tobytes().translate(None, b"\0")


def _live_runs(
    pattern: Pattern, corner: tuple[int, int] | None
) -> Iterator[tuple[Array, Array, Array, Array]]:
    """Yield the x, y, length and state of each band's live runs, in reading order."""
    if not pattern.bounds:
        return
    tree, tree_x, tree_y = tree_of(pattern)
    left, top, width, height = pattern.bounds.union(Rect(*(corner or pattern.bounds[:2]), 1, 1))
    count = queries.leaf_count(tree)
    is_too_full = pattern.population > limits.LISTED_CELLS or count > limits.TREE_NODES
    if is_too_full or max(width, height) > limits.RUN_LENGTH:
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
        end = int(np.searchsorted(ys, ys[min(start + _LEAVES_PER_BAND, count) - 1], "right"))
        yield _band_runs(xs[start:end], ys[start:end], tree.leaves[leaves[start:end]])
        start = end


def _band_runs(xs: Array, ys: Array, leaves: Array) -> tuple[Array, Array, Array, Array]:
    """Return the x, y, length and state of the live runs in leaves that lie at `xs` and `ys`."""
    # Lay the non-empty rows of all the leaves end to end, in reading order.
    leaf, row = np.nonzero(bitmap.occupied(leaves, axis=1))
    order = np.argsort(ys[leaf] + row, kind="stable")
    leaf, row = leaf[order], row[order]
    x, y = xs[leaf], ys[leaf] + row
    words = np.ascontiguousarray(leaves[leaf, :, row].T)
    cells = bitmap.unpack(words.view(np.uint8))
    # A run starts where the state changes, and where a leaf's row does not adjoin the previous one.
    is_start = np.concatenate([[True], cells[1:] != cells[:-1]])
    is_start[LEAF_SIDE::LEAF_SIDE] |= (np.diff(x) != LEAF_SIDE) | (np.diff(y) != 0)
    starts = np.flatnonzero(is_start)
    live = np.flatnonzero(cells[starts])
    lengths = np.diff(starts, append=len(cells))[live]
    starts = starts[live]
    word = starts // LEAF_SIDE
    return x[word] + starts % LEAF_SIDE, y[word], lengths, cells[starts]
