"""Cutting a two-state pattern on the open plane into pieces that repeat by themselves.

Most are islands of touching cells, which are tried first. An island that cannot stand alone takes
its whole cluster, the cells that are joined to it by steps of two. What still does not repeat is
run for ever longer, and takes in whatever it comes near, until the whole repeats or time is up.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from conwaylab.analysis.separation.bitboard import Offsets
from conwaylab.analysis.separation.components import (
    grouped,
    grouped_cells,
    label_groups,
    label_owners,
)
from conwaylab.analysis.separation.envelopes import envelope, short_run
from conwaylab.analysis.separation.pieces import (
    Piece,
    Velocity,
    cells_of,
    offsets_of,
    piece_of,
    spread,
)
from conwaylab.core.document import Document
from conwaylab.core.operations.conversions import cell_coordinates
from conwaylab.core.pattern import Pattern
from conwaylab.core.rule import Rule

REACH = 2  # cells any further apart share no neighbour
HORIZON = 256
LONGEST_ISLAND_PERIOD = 4
LONGEST_CLUSTER_PERIOD = 64
_WIDEST_SPARK_GAP = 12
_LARGEST_ISLAND = 1000
_SMALLEST_CROWD = 32


class Split(NamedTuple):
    """`free` pieces are periodic, and those that move alike never disturb each other.

    Each of the `knots` is pieces that act on each other, and do not repeat as a whole. `earlier`
    has the knots as they were at each shorter horizon.
    """

    free: list[Piece]
    knots: list[list[Piece]]
    earlier: dict[int, list[list[Piece]]]


def split(cells: Pattern, rule: Rule, horizon: int, check_time: Callable[[], None]) -> Split:
    """The cells are of an even generation. `horizon` is the longest period to look for."""
    pieces = _small_pieces(cells, rule, check_time) if cells else []
    splitter = _Splitter(rule, check_time)
    free, knots = splitter.with_neighbours([piece for piece in pieces if piece.cluster])
    knots += ([piece] for piece in pieces if not piece.cluster)
    span, has_joined, earlier = 4, False, {}
    while knots and span <= horizon:
        free, knots, joined = splitter.along_trails(free, knots, span)
        if 2 * span <= horizon:
            earlier[span] = knots
        free, span, has_joined = free + joined, 2 * span, has_joined or bool(joined)
    if has_joined:
        free, more = splitter.with_neighbours(free)
        knots += more
    return Split(free, knots, earlier)


def _small_pieces(cells: Pattern, rule: Rule, check_time: Callable[[], None]) -> list[Piece]:
    """Three generations show whether an island of period 1 or 2 ignores its neighbours."""
    world = short_run(Document(cells, rule))
    frames = [
        cell_coordinates(each) for each in (cells, world.step().pattern, world.step().pattern)
    ]
    xs, ys = map(np.concatenate, zip(*frames, strict=True))
    times = np.repeat(np.arange(3), [len(x) for x, _ in frames])
    islands, found = label_groups(xs, ys, 1), []
    for x, y, rows in grouped_cells(xs, ys, islands, times):
        check_time()
        piece = _island(rows.tobytes(), rule) if len(rows) <= _LARGEST_ISLAND else None
        found.append(piece and piece.moved(x, y))
    if all(found):
        return list(filter(None, found))
    clusters = label_groups(xs, ys, REACH)
    owners = clusters[np.unique(islands, return_index=True)[1]]
    failed = owners[[not piece for piece in found]]
    is_kept, chosen = ~np.isin(owners, failed), np.isin(clusters, failed) & (times == 0)
    pieces = [piece for piece, kept in zip(found, is_kept, strict=True) if piece and kept]
    for x, y, offsets in grouped_cells(xs[chosen], ys[chosen], clusters[chosen]):
        check_time()
        pieces.append(piece_of(x, y, offsets, rule, LONGEST_CLUSTER_PERIOD))
    return pieces


@lru_cache(maxsize=1 << 14)
def _island(data: bytes, rule: Rule) -> Piece | None:
    rows = np.frombuffer(data, np.int64).reshape(-1, 3)
    return faithful(
        [rows[rows[:, 2] == time, :2] for time in range(3)], rule, LONGEST_ISLAND_PERIOD
    )


def faithful(frames: Sequence[Offsets], rule: Rule, longest: int) -> Piece | None:
    """The first frame as a piece, if alone it repeats, and makes the others in turn."""
    if not all(map(len, frames)):
        return None
    piece = piece_of(0, 0, frames[0], rule, longest)
    if not piece.cluster:
        return None
    for time, frame in enumerate(frames[1:], 1):
        x, y, offsets = piece.after(time)
        if not np.array_equal(offsets + np.array([x, y]), frame):
            return None
    return piece


def fleets(pieces: Iterable[Piece]) -> dict[Velocity, list[Piece]]:
    found = defaultdict(list)
    for piece in pieces:
        found[piece.periodic.velocity].append(piece)
    return found


def _are_calm(fleet: list[Piece]) -> bool:
    """Whether three generations have shown already that these leave each other alone."""
    is_still = not any(fleet[0].periodic.displacement)
    return len(fleet) < 2 or (is_still and all(piece.periodic.period <= 2 for piece in fleet))


class _Splitter:
    def __init__(self, rule: Rule, check_time: Callable[[], None]) -> None:
        self._rule, self._check_time = rule, check_time

    def with_neighbours(self, pieces: list[Piece]) -> tuple[list[Piece], list[list[Piece]]]:
        """Join those that move alike and can touch, or make a knot of them if that is no object."""
        free, knots = [], []
        for fleet in fleets(pieces).values():
            has_grown = not _are_calm(fleet)
            while has_grown:
                groups, fleet, has_grown = self._near_sets(fleet, Pattern(), REACH), [], False
                for group in groups:
                    period = math.lcm(*(piece.periodic.period for piece in group))
                    if _are_calm(group) or self._coexist(group, period):
                        fleet += group
                    elif whole := self._merged(group, 4 * period + LONGEST_CLUSTER_PERIOD):
                        fleet.append(whole)
                        has_grown = True  # together they may reach further
                    else:
                        knots.append(group)
            free += fleet
        return free, knots

    def _coexist(self, pieces: list[Piece], period: int) -> bool:
        """Whether they are a crowd in which each does as it would alone. A canvas would be slow."""
        if len(pieces) < _SMALLEST_CROWD or period > HORIZON:
            return False
        world = short_run(Document(cells_of(pieces), self._rule))
        for time in range(1, period + 1):
            self._check_time()
            if world.step().pattern != cells_of(pieces, time):
                return False
        return True

    def along_trails(
        self, free: list[Piece], knots: list[list[Piece]], span: int
    ) -> tuple[list[Piece], list[list[Piece]], list[Piece]]:
        """The pieces that are still free, the knots as they now are, and those that now repeat."""
        knotted = list(chain(*knots))
        trails = envelope(Document(cells_of(knotted), self._rule), span)
        # A dying spark may never come near the ship that it fell from.
        gap = min(REACH + span // 16, _WIDEST_SPARK_GAP)
        groups = self._near_sets([*knotted, *free], trails, gap)
        is_knotted = set(map(id, knotted))
        free, knots, joined = [], [], []
        for group in groups:
            if id(group[0]) not in is_knotted:
                free += group
            elif whole := self._merged(group, max(span, 32)):
                joined.append(whole)
            else:
                knots.append(group)
        return free, knots, joined

    def _near_sets(self, pieces: list[Piece], trails: Pattern, gap: int) -> list[list[Piece]]:
        """Grouped by their own cells at any time, and by trails with gaps of up to this."""
        self._check_time()
        xs, ys, owners = spread(
            [(x, y, cluster.halo if cluster else offsets) for x, y, offsets, cluster in pieces]
        )
        if trails:
            x, y = cell_coordinates(trails)
            more = x, y, len(pieces) + label_groups(x, y, gap)
            xs, ys, owners = map(np.concatenate, zip((xs, ys, owners), more, strict=True))
        return grouped(pieces, label_owners(xs, ys, owners, REACH))

    def _merged(self, pieces: list[Piece], longest: int) -> Piece | None:
        self._check_time()
        offsets = offsets_of(pieces, *(place := pieces[0][:2]))
        whole = piece_of(*place, offsets[np.lexsort(offsets.T)], self._rule, longest)
        return whole if whole.cluster else None
