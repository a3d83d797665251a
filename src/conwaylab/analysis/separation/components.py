"""Finding connected components: of a graph, and of cells anywhere on the plane.

`connected_components` is the one routine that does the work, and every other kind of grouping only
builds a graph for it. The results are *labels*: one number for each item, which is the same for
items in the same component.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Coordinates = NDArray[Any]  # The items are int64, or Python ints if any is too large for that.
Labels = NDArray[np.intp]
Item = TypeVar("Item")


def connected_components(count: int, starts: NDArray[np.intp], ends: NDArray[np.intp]) -> Labels:
    """Label each of `count` nodes with the lowest node in its component.

    Edge n joins node `starts[n]` to node `ends[n]`. The method is union-find on whole arrays. Each
    round hooks every root onto the lowest root that it has an edge to, compresses all the paths,
    and keeps only the edges that still join different roots.
    """
    labels = np.arange(count)
    while len(starts):
        np.minimum.at(labels, np.maximum(starts, ends), np.minimum(starts, ends))
        while np.count_nonzero((grandparents := labels[labels]) != labels):
            labels = grandparents
        starts, ends = labels[starts], labels[ends]
        is_between_roots = starts != ends
        starts, ends = starts[is_between_roots], ends[is_between_roots]
    return labels


def label_groups(xs: Coordinates, ys: Coordinates, reach: int) -> Labels:
    """Label cells, joining any two that are at most `reach` apart in both x and y.

    A reach of 1 gives the *islands* of touching cells. The same cell may be given more than once.
    """
    keys, row_stride = position_keys(xs, ys, reach)
    keys, key_indices = np.unique(keys, return_inverse=True)
    starts: list[Labels] = []
    ends: list[Labels] = []
    # A cell needs edges only to the first and the last cell within reach in each row from its own
    # downwards. Every cell between those two is itself within reach of one of them.
    for dy in range(reach + 1):
        min_dx = -reach if dy else 1
        firsts = keys.searchsorted(keys + (dy * row_stride + min_dx))
        lasts = keys.searchsorted(keys + (dy * row_stride + reach), "right") - 1
        linked = np.flatnonzero(firsts <= lasts)
        starts += linked, linked
        ends += firsts[linked], lasts[linked]
    labels = connected_components(len(keys), np.concatenate(starts), np.concatenate(ends))
    return labels[key_indices]


def label_owners(xs: Coordinates, ys: Coordinates, owners: Labels, reach: int) -> Labels:
    """Label the owners of some cells, joining any two whose cells come within `reach`.

    `owners` has the number of each cell's owner, such as the piece that the cell is part of.
    """
    count = int(owners.max()) + 1
    # The graph has a node for each owner, followed by a node for each possible label of a cell.
    cell_labels = label_groups(xs, ys, reach)
    return connected_components(count + len(cell_labels), owners, count + cell_labels)[:count]


def position_keys(xs: Coordinates, ys: Coordinates, reach: int) -> tuple[NDArray[np.int64], int]:
    """Return a key for each cell that sorts in reading order, and the keys' stride between rows.

    If two cells are within `reach` of each other, their keys differ by dy * stride + dx.
    """
    xs, ys = _compact(xs, reach), _compact(ys, reach)
    row_stride = int(xs.max()) + 2 * reach + 1
    return ys * row_stride + xs, row_stride


def _compact(coordinates: Coordinates, reach: int) -> NDArray[np.int64]:
    """Return coordinates that start from 0 and are small enough for two to share 64 bits.

    If necessary, every gap that is wider than `reach` is narrowed to `reach + 1`.
    """
    lowest = coordinates.min()
    if int(coordinates.max()) - int(lowest) < 1 << 30:
        return np.array(coordinates - lowest, np.int64)
    values, indices = np.unique(coordinates, return_inverse=True)
    gaps = np.minimum(np.diff(values), reach + 1).astype(np.int64)
    return np.concatenate([[0], np.cumsum(gaps)])[indices]


def cells_by_label(
    xs: Coordinates, ys: Coordinates, labels: Labels, *extra_columns: NDArray[np.int64]
) -> Iterator[tuple[int, int, NDArray[np.int64]]]:
    """Yield the left, the top and the cells of each component, in order of label.

    The cells are rows of x and y from that corner, and then any extra columns, in reading order.
    """
    order = np.argsort(labels, kind="stable")
    xs, ys, labels = xs[order], ys[order], labels[order]
    starts = np.flatnonzero(np.diff(labels, prepend=-1))
    sizes = np.diff(starts, append=len(labels))
    lefts, tops = np.minimum.reduceat(xs, starts), np.minimum.reduceat(ys, starts)
    extras = [column[order] for column in extra_columns]
    rows = np.stack([xs - lefts.repeat(sizes), ys - tops.repeat(sizes), *extras], 1)
    rows = rows.astype(np.int64)  # Offsets are small, even if the coordinates are Python ints.
    rows = rows[np.lexsort((rows[:, 0], rows[:, 1], labels))]
    spans = pairwise([*starts.tolist(), len(rows)])
    for x, y, (start, stop) in zip(lefts.tolist(), tops.tolist(), spans, strict=True):
        yield x, y, rows[start:stop]


def group_by_label(items: Sequence[Item], labels: Labels) -> list[list[Item]]:
    """Return the items in one list for each label. Labels beyond the last item are ignored."""
    groups = defaultdict(list)
    for item, label in zip(items, labels.tolist(), strict=False):
        groups[label].append(item)
    return list(groups.values())
