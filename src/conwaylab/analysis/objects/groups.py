"""Finding the separate things in a world."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from conwaylab.analysis.objects.separation import Cluster, describe
from conwaylab.core.bitmap import Rect, States
from conwaylab.core.pattern import Pattern, from_cells, list_cells
from conwaylab.core.rule import Rule
from conwaylab.world.simulation import Simulation
from conwaylab.world.world import World, simulation_of

_LARGEST_AREA = 1 << 24


class Placed(NamedTuple):
    """The cells of a group, cut to their bounds, and what they do if they repeat by themselves."""

    x: int
    y: int
    states: States
    cluster: Cluster | None


def object_at(world: World, x: int, y: int) -> Pattern:
    """The cluster of cells at or next to a place, as far as 256 cells from it."""
    nearby = world.pattern.crop(Rect(x, y, 1, 1).grow(256))
    if not nearby.bounds:
        return nearby
    xs, ys, states = list_cells(nearby)
    distances = np.maximum(abs(xs - (x - nearby.bounds.x)), abs(ys - (y - nearby.bounds.y)))
    reach = _reach(simulation_of(world).rule)
    if distances.min() > reach:
        return Pattern()
    labels = label_groups(xs, ys, reach)
    chosen = labels == labels[distances.argmin()]
    return from_cells(xs[chosen], ys[chosen], states[chosen]).shift(*nearby.bounds[:2])


def _reach(rule: Rule) -> int:
    """Cells any further apart share no neighbour."""
    return 2 * rule.radius


def label_groups(xs: NDArray[Any], ys: NDArray[Any], reach: int) -> NDArray[np.intp]:
    """A number for each cell, shared by cells that are joined by steps of at most `reach`.

    The cells must be in reading order.
    """
    xs, ys = _closed_up(xs, reach), _closed_up(ys, reach)
    stride = int(xs.max()) + 2 * reach + 1
    keys = ys * stride + xs
    ends: list[NDArray[np.intp]] = []
    # In each row, the cells within reach are joined among themselves to the first or the last.
    for dy in range(reach + 1):
        firsts = np.searchsorted(keys, keys + (dy * stride - reach if dy else 1))
        lasts = np.searchsorted(keys, keys + dy * stride + reach, "right") - 1
        linked = np.flatnonzero(firsts <= lasts)
        ends += (np.stack([linked, found[linked]]) for found in (firsts, lasts))
    links, labels = np.concatenate(ends, axis=1), np.arange(len(keys))
    while links.size:
        np.minimum.at(labels, links.max(axis=0), links.min(axis=0))
        while not np.array_equal(shorter := labels[labels], labels):
            labels = shorter
        links = labels[links]
        links = links[:, links[0] != links[1]]
    return labels


def _closed_up(places: NDArray[Any], reach: int) -> NDArray[np.int64]:
    """Coordinates with every wide gap narrowed, so that they fit 64 bits."""
    values, which = np.unique(places, return_inverse=True)
    gaps = np.minimum(np.diff(values), reach + 1).astype(np.int64)
    return np.concatenate([[0], np.cumsum(gaps)])[which]


def envelope(world: Simulation, generations: int) -> Pattern:
    """The cells that are alive at any time from now to `generations` on."""
    ahead, cells = world.copy(), world.pattern
    for _ in range(generations):
        cells |= ahead.step().pattern
    return cells


def groups(cells: Pattern, trails: Pattern, rule: Rule, longest: int) -> Iterator[Placed]:
    """The cells, grouped so that two groups never come near each other in `trails`."""
    if not trails.bounds:
        return
    xs, ys, _ = list_cells(trails)
    labels = label_groups(xs, ys, _reach(rule))
    live_xs, live_ys, _ = list_cells(cells)
    left, top, width, _ = trails.bounds
    x, y, _, _ = cells.bounds or trails.bounds
    kind = np.int64 if math.prod(trails.bounds[2:]) < 1 << 62 else object
    live_xs, live_ys = live_xs.astype(kind) + (x - left), live_ys.astype(kind) + (y - top)
    labels = labels[np.searchsorted(ys.astype(kind) * width + xs, live_ys * width + live_xs)]
    order = np.argsort(labels, kind="stable")
    for members in np.split(order, np.flatnonzero(np.diff(labels[order])) + 1):
        x, y = int(live_xs[members].min()), int(live_ys[members[0]])
        columns, rows = (live_xs[members] - x).astype(int), (live_ys[members] - y).astype(int)
        shape = int(rows[-1]) + 1, int(columns.max()) + 1
        if math.prod(shape) > _LARGEST_AREA:
            yield Placed(left + x, top + y, np.zeros((0, 0), np.uint8), None)
            continue
        states = np.zeros(shape, np.uint8)
        states[rows, columns] = 1
        yield Placed(left + x, top + y, states, describe(states, rule, longest))


def may_collide(found: list[Placed]) -> bool:
    """Whether any ship's path could ever bring it near something that moves differently."""
    rows = []
    for x, y, _, cluster in found:
        assert cluster, "only periodic groups have a path"
        corners = np.add(np.array(cluster.box, object), (x - found[0].x, y - found[0].y) * 2)
        rows.append([*corners, *(moved / cluster.period for moved in cluster.displacement)])
    low, high, speed = np.clip(np.array(rows), -1e300, 1e300).astype(float).T.reshape(3, 2, -1)
    for ship in np.flatnonzero(speed.any(axis=0)):
        closing = speed[:, ship, None] - speed
        # Along an axis with no relative motion, the overlap is for always or never.
        divisor = np.where(closing == 0, 1e-300, closing)
        with np.errstate(over="ignore"):
            times = (low - high[:, ship, None]) / divisor, (high - low[:, ship, None]) / divisor
        begins, ends = np.minimum(*times).max(axis=0), np.maximum(*times).min(axis=0)
        if (closing.any(axis=0) & (np.maximum(begins, 0) < ends)).any():
            return True
    return False
