"""Grouping cells that lie near each other, wherever on the plane they are."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from conwaylab.analysis.separation.bitboard import Offsets
from conwaylab.analysis.separation.pieces import Places

Labels = NDArray[np.intp]
Item = TypeVar("Item")


def label_groups(xs: Places, ys: Places, reach: int) -> Labels:
    """A number for each cell, shared by cells that are joined by steps of at most `reach`."""
    keys, stride = place_keys(xs, ys, reach)
    keys, which = np.unique(keys, return_inverse=True)
    ends: list[Labels] = []
    # In each row, the cells within reach are joined among themselves to the first or the last.
    for dy in range(reach + 1):
        firsts = np.searchsorted(keys, keys + (dy * stride - reach if dy else 1))
        lasts = np.searchsorted(keys, keys + dy * stride + reach, "right") - 1
        linked = np.flatnonzero(firsts <= lasts)
        ends += (np.stack([linked, found[linked]]) for found in (firsts, lasts))
    return _joined(np.concatenate(ends, axis=1), len(keys))[which]


def label_owners(xs: Places, ys: Places, owners: Labels, reach: int) -> Labels:
    """The same for the cells' owners, whose own cells are joined however far apart they are."""
    count, labels = int(owners.max()) + 1, label_groups(xs, ys, reach)
    return _joined(np.stack([owners, count + labels]), count + len(labels))[:count]


def _joined(links: Labels, count: int) -> Labels:
    """For each of so many numbers, the lowest that the links lead it to."""
    labels = np.arange(count)
    while links.size:
        np.minimum.at(labels, links.max(axis=0), links.min(axis=0))
        while not np.array_equal(shorter := labels[labels], labels):
            labels = shorter
        links = labels[links]
        links = links[:, links[0] != links[1]]
    return labels


def place_keys(xs: Places, ys: Places, reach: int) -> tuple[NDArray[np.int64], int]:
    """A number for each place, and how much a row adds. Steps of up to `reach` are kept."""
    xs, ys = _closed_up(xs, reach), _closed_up(ys, reach)
    stride = int(xs.max()) + 2 * reach + 1
    return ys * stride + xs, stride


def _closed_up(places: Places, reach: int) -> NDArray[np.int64]:
    """Coordinates from 0, with wide gaps narrowed if that is needed for two to fit 64 bits."""
    if int(places.max()) - int(lowest := places.min()) < 1 << 30:
        return np.array(places - lowest, np.int64)
    values, which = np.unique(places, return_inverse=True)
    gaps = np.minimum(np.diff(values), reach + 1).astype(np.int64)
    return np.concatenate([[0], np.cumsum(gaps)])[which]


def grouped_cells(
    xs: Places, ys: Places, labels: Labels, *more: NDArray[np.int64]
) -> Iterator[tuple[int, int, Offsets]]:
    """The corner of each group, and its cells from there in reading order, with `more` columns."""
    order = np.argsort(labels, kind="stable")
    xs, ys, labels = xs[order], ys[order], labels[order]
    starts = np.flatnonzero(np.diff(labels, prepend=-1))
    sizes = np.diff(starts, append=len(labels))
    lefts, tops = np.minimum.reduceat(xs, starts), np.minimum.reduceat(ys, starts)
    columns = xs - lefts.repeat(sizes), ys - tops.repeat(sizes), *(each[order] for each in more)
    rows = np.stack(columns, 1).astype(np.int64)
    rows = rows[np.lexsort((rows[:, 0], rows[:, 1], labels))]
    spans = pairwise([*starts.tolist(), len(rows)])
    for x, y, (start, stop) in zip(lefts.tolist(), tops.tolist(), spans, strict=True):
        yield x, y, rows[start:stop]


def grouped(items: Sequence[Item], labels: Labels) -> list[list[Item]]:
    """There may be more labels than items."""
    groups: dict[int, list[Item]] = {}
    for item, label in zip(items, labels.tolist(), strict=False):
        groups.setdefault(label, []).append(item)
    return list(groups.values())
