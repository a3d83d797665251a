"""Turns a rule into the masks for one column of a pass across a strip.

`kernel.py` explains the states, and the rows N, P, G and H. `layout.Column` lists the masks. A
*triple* is three cells of one row, as a number whose lowest bit is the leftmost cell.
"""

from enum import Enum, auto
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from conwaylab.spaceships.layout import Column
from conwaylab.spaceships.strip import EVEN, GUTTER, ODD

Triples = NDArray[np.intp]

_REVERSED_TRIPLES = np.array([0, 4, 2, 6, 1, 5, 3, 7])
_STATES = np.arange(64)
_WORDS = np.arange(4)


class Lookahead(Enum):
    """A Lookahead says how the rows P, G and H are used for some generation's rows."""

    FULL = auto()
    KNOWN_G = auto()  # A fast ship's G has been chosen already. It stands in for GRANDPARENT_ABOVE.
    ONLY_P = auto()  # This and NONE are for a pattern that does not rise, and so knows fewer rows.
    NONE = auto()


class Edge(Enum):
    """An Edge is a side of a strip. Its value gives the triples at and beyond the outermost column.

    Each triple is given for the four values of the two cells that are inside the strip, of which
    the left one is worth 1.
    """

    LEFT = (0, 2, 4, 6), (0, 4, 0, 4)
    RIGHT = (0, 1, 2, 3), (0, 0, 1, 1)
    EVEN_AXIS = (0, 3, 4, 7), (0, 0, 0, 0)
    ODD_AXIS = (0, 2, 5, 7), (0, 0, 0, 0)
    GUTTER_AXIS = (0, 2, 4, 6), (0, 5, 0, 5)


LEFT_EDGES = {EVEN: Edge.EVEN_AXIS, ODD: Edge.ODD_AXIS, GUTTER: Edge.GUTTER_AXIS}


class ColumnKey(NamedTuple):
    """A ColumnKey is all that one column's masks depend on, besides the rule.

    The state's left column is odd if `starts_odd`. `windows` has a triple for each of generations
    t, t - 1 and t - 2, whose cells are those that may be alive.
    """

    edge: Edge | None
    starts_odd: bool
    lookahead: Lookahead
    windows: tuple[int, ...]


@lru_cache(maxsize=4)
def fates_of(table: bytes) -> NDArray[np.uint8]:
    """Return a cell's next state, indexed by the triples above it, through it and below it."""
    west_highest = np.frombuffer(table, np.uint8).reshape(8, 8, 8)
    fates: NDArray[np.uint8] = west_highest[np.ix_(*[_REVERSED_TRIPLES] * 3)]
    return fates


def has_mirror_symmetry(table: bytes) -> bool:
    """Return whether a rule treats left and right alike."""
    return fates_of(table).tobytes() == table


@lru_cache(maxsize=256)
def column_masks(table: bytes, key: ColumnKey) -> NDArray[Any]:
    """Return an array of one Column."""
    column = np.zeros(1, Column.DTYPE)
    masks = _edge_masks(table, key, key.edge) if key.edge else _step_masks(table, key)
    for name, entries in masks.items():
        column[name] = entries.ravel()
    return column


def _step_masks(table: bytes, key: ColumnKey) -> dict[str, NDArray[np.int64]]:
    """Return the tables for a column between the edges."""
    replaced, middle = (_STATES >> 3, _STATES) if key.starts_odd else (_STATES, _STATES >> 3)

    def triples(row: int, flips_older: list[int], flips_newer: list[int]) -> Triples:
        cell = replaced >> row & 1
        older, newer = (cell ^ np.array(flips)[:, None] for flips in (flips_older, flips_newer))
        result: Triples = older | (middle >> row & 1) << 1 | newer << 2
        return result

    # A mask is applied after the cell of P or H is flipped, but before that of G is.
    row_p = triples(0, [0, 0, 1, 1], [0])
    row_g = triples(1, [0], [0, 0, 1, 1])
    row_h = triples(2, [0, 1, 0, 1], [0])
    row_n = _REVERSED_TRIPLES[:4, None]
    fates = fates_of(table)
    masks = _masks_for(fates, key, np.arange(8), (row_n, row_p, row_g, row_h), _WORDS[:, None] & 1)
    masks["new_row_after_on"] = _new_row_masks(fates, key, np.arange(8), row_n | 1)
    return masks


def _edge_masks(table: bytes, key: ColumnKey, edge: Edge) -> dict[str, NDArray[np.int64]]:
    """Return the tables for the first or last column, which also cover the column beyond it."""
    left, right = (_STATES >> 3, _STATES) if key.starts_odd else (_STATES, _STATES >> 3)
    pairs = [_WORDS[:, None] >> 1 | (_WORDS[:, None] & 1) << 1]
    pairs += [(left >> row & 1 | (right >> row & 1) << 1)[None] for row in range(3)]
    shift = 0 if edge is Edge.RIGHT else 1
    known_pairs = np.arange(8) >> shift & 3
    fates = fates_of(table)
    at, beyond = map(np.array, edge.value)
    windows = tuple(at[window >> shift & 3] for window in key.windows)
    rows = tuple(at[pair] for pair in pairs)
    masks = _masks_for(
        fates, key._replace(windows=windows), at[known_pairs], rows, rows[0] >> 1 & 1
    )
    rows = tuple(beyond[pair] for pair in pairs)
    outer = _masks_for(fates, key._replace(windows=(7, 7, 7)), beyond[known_pairs], rows, 0)
    # Nothing is alive beyond the edge, so only the half of a table for a dead result applies there.
    return {
        name: np.broadcast_to(each & outer[name][:1], (*each.shape[:3], 4))
        for name, each in masks.items()
    }


def _masks_for(
    fates: NDArray[np.uint8],
    key: ColumnKey,
    known: Triples,
    unknown: tuple[Triples, ...],
    middle_of_n: Triples | int,
) -> dict[str, NDArray[np.int64]]:
    """Return the tables for the conditions at one column, indexed by [result, middle, upper, word].

    `known` has the triple that each value of a known row's three bits stands for. `unknown` has the
    triples of N, P, G and H, indexed by [word, bit].
    """
    row_n, row_p, row_g, row_h = unknown
    parent = _words(_is_within(row_p, key.windows[1]))
    grandparent = _words(_is_within(row_g | row_h, key.windows[2]))
    results = fates[np.ix_(known, known)].transpose(1, 0, 2)  # [middle, upper, lower]
    if key.lookahead is not Lookahead.NONE:
        parent = parent & _words(results[..., row_p] == middle_of_n)
    if key.lookahead in (Lookahead.FULL, Lookahead.KNOWN_G):
        gives_p = _words(fates[known][:, row_g, row_h] == row_p >> 1 & 1)
        grandparent = grandparent & gives_p[:, None]
    if key.lookahead is Lookahead.FULL:
        alive = _words(results[..., row_g] == 1)
        grandparent = grandparent & np.stack([~alive, alive])
    elif key.lookahead is Lookahead.KNOWN_G:
        grandparent = grandparent & _words(known[:, None, None] == row_g)
    return {
        "new_row": _new_row_masks(fates, key, known, row_n),
        "parent": np.broadcast_to(parent, (1, 8, 8, 4)),
        "grandparent": np.broadcast_to(grandparent, (2, 8, 8, 4)),
    }


def _new_row_masks(
    fates: NDArray[np.uint8], key: ColumnKey, known: Triples, row_n: Triples
) -> NDArray[np.int64]:
    """Return a table for the condition on N alone, in which every word is all ones or all zeros."""
    triples = row_n.ravel()
    results = fates[np.ix_(known, known, triples)].transpose(1, 0, 2)
    is_allowed = np.stack([results == 0, results == 1]) & _is_within(triples, key.windows[0])
    masks: NDArray[np.int64] = -is_allowed.astype(np.int64)
    return masks


def _is_within(triples: Triples, window: int) -> NDArray[np.bool_]:
    is_within: NDArray[np.bool_] = triples & ~window == 0
    return is_within


def _words(bits: NDArray[np.bool_]) -> NDArray[np.int64]:
    """Pack the last axis of an array, which has 64 items, into a word."""
    return np.packbits(np.ascontiguousarray(bits), axis=-1, bitorder="little").view("<i8")[..., 0]
