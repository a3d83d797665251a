"""Some cells at a place, and what they do if they repeat by themselves."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from conwaylab.analysis.separation.apgcodes import apgcode
from conwaylab.analysis.separation.bitboard import Cycle, Offsets, find_cycle
from conwaylab.analysis.separation.pseudo_objects import separated
from conwaylab.core.bitmap import Rect
from conwaylab.core.caching import cached_property
from conwaylab.core.operations.conversions import cell_coordinates, from_cells
from conwaylab.core.operations.patterns import shift_by
from conwaylab.core.pattern import Pattern
from conwaylab.core.rule import Rule

Box = tuple[int, int, int, int]  # left, top, right and bottom
Velocity = tuple[int, int, int]  # x and y in so many generations, in lowest terms
Places = NDArray[Any]  # int64, or Python ints if they are far out

_LARGEST_REMEMBERED = 1 << 14  # bytes of offsets, so a thousand cells


def velocity_of(displacement: tuple[int, int], period: int) -> Velocity:
    common = math.gcd(period, *displacement)
    return displacement[0] // common, displacement[1] // common, period // common


class PeriodicCluster:
    """Cells that repeat together. Places count from the corner of their bounds in the first phase.

    Each shape has one, however many copies of it there are.
    """

    def __init__(self, cycle: Cycle, rule: Rule) -> None:
        self.cycle, self.rule = cycle, rule
        self.period, self.displacement = cycle.period, cycle.displacement
        self.velocity = velocity_of(self.displacement, self.period)

    @cached_property
    def phases(self) -> list[Offsets]:
        canvas, margin = self.cycle.canvas, self.cycle.margin
        return [canvas.unpack(frame, margin) for frame in self.cycle.frames[:-1]]

    def after(self, generations: int) -> tuple[int, int, Offsets]:
        """How far it has moved in whole periods, and its cells from there. Time may run back."""
        laps, phase = divmod(generations, self.period)
        return laps * self.displacement[0], laps * self.displacement[1], self.phases[phase]

    @cached_property
    def halo(self) -> Offsets:
        """The cells that are ever alive, as seen by one who keeps pace with it in whole cells."""
        dx, dy, time = self.velocity
        seen = [cells - (dx * n // time, dy * n // time) for n, cells in enumerate(self.phases)]
        corner = (cells := np.concatenate(seen)).min(axis=0)
        keys = np.unique((cells - corner) @ (1 << 32, 1))
        halo: Offsets = np.stack(np.divmod(keys, 1 << 32), 1) + corner
        return halo

    @cached_property
    def box(self) -> Box:
        """A box that moves steadily, and that another must overlap before the two can interact."""
        (left, top), (right, bottom) = (
            self.halo.min(axis=0).tolist(),
            self.halo.max(axis=0).tolist(),
        )
        dx, dy = self.displacement
        return left - bool(dx), top - bool(dy), right + 3, bottom + 3

    @cached_property
    def sweep(self) -> Rect:
        """The bounds of its cells through one period, and back to the first phase."""
        cells = np.concatenate([*self.phases, self.phases[0] + self.displacement])
        return Rect(*cells.min(axis=0).tolist(), *(np.ptp(cells, axis=0) + 1).tolist())

    @cached_property
    def code(self) -> str:
        """The apgcode of the whole."""
        phases = self.phases[:: self.rule.phases]
        return apgcode(phases, self.rule, self.period, any(self.displacement))

    @cached_property
    def parts(self) -> list[Piece]:
        """The objects in it. One may repeat sooner than the whole."""
        canvas, margin, found = self.cycle.canvas, self.cycle.margin, separated(self.cycle)
        parts = [canvas.unpack(frames[0], margin) for frames in found] if found[1:] else []
        pieces = [piece_of(0, 0, offsets, self.rule, self.period) for offsets in parts]
        is_split = pieces and all(piece.cluster for piece in pieces)
        return pieces if is_split else [Piece(0, 0, self.phases[0], self)]

    @cached_property
    def objects(self) -> tuple[str, ...]:
        return tuple(part.periodic.code for part in self.parts)


class Piece(NamedTuple):
    """(x, y) is the corner of the cells' bounds. They have a `cluster` if they repeat alone."""

    x: int
    y: int
    offsets: Offsets
    cluster: PeriodicCluster | None

    @property
    def periodic(self) -> PeriodicCluster:
        assert self.cluster, "only a periodic piece has a future of its own"
        return self.cluster

    @property
    def box(self) -> Box:
        left, top, right, bottom = self.periodic.box
        return self.x + left, self.y + top, self.x + right, self.y + bottom

    @property
    def parts(self) -> list[Piece]:
        """The objects in it, where they are."""
        return [part.moved(self.x, self.y) for part in self.periodic.parts]

    def moved(self, dx: int, dy: int) -> Piece:
        return Piece(self.x + dx, self.y + dy, self.offsets, self.cluster)

    def after(self, generations: int) -> tuple[int, int, Offsets]:
        """A place, and the cells from there."""
        if not generations:
            return self[:3]
        dx, dy, offsets = self.periodic.after(generations)
        return self.x + dx, self.y + dy, offsets

    def cells(self, generations: int = 0) -> list[tuple[int, int]]:
        x, y, offsets = self.after(generations)
        return [(x + dx, y + dy) for dx, dy in offsets.tolist()]


def piece_of(x: int, y: int, offsets: Offsets, rule: Rule, longest: int) -> Piece:
    """Cells in reading order that count from (x, y), with a period of at most `longest` if any."""
    corner = offsets.min(axis=0)
    (left, top), offsets = corner.tolist(), offsets - corner
    describe = _remembered if offsets.nbytes <= _LARGEST_REMEMBERED else _described
    return Piece(x + left, y + top, offsets, describe(offsets.tobytes(), rule, longest))


def _described(offsets: bytes, rule: Rule, longest: int) -> PeriodicCluster | None:
    cycle = find_cycle(np.frombuffer(offsets, np.int64).reshape(-1, 2), rule, longest)
    return PeriodicCluster(cycle, rule) if cycle else None


_remembered = lru_cache(maxsize=1 << 14)(_described)


def whole_piece(cells: Pattern, rule: Rule, longest: int) -> Piece:
    """A pattern that is not empty, and of modest width, as one piece."""
    assert cells.bounds
    x, y, _, _ = cells.bounds
    return piece_of(x, y, np.stack(cell_coordinates(shift_by(cells, -x, -y)), 1), rule, longest)


def spread(placed: Sequence[tuple[int, int, Offsets]]) -> tuple[Places, Places, NDArray[np.intp]]:
    """x and y of the cells of one or more places, and which of those each is of."""
    xs, ys, arrays = zip(*placed, strict=True)
    owners = np.repeat(np.arange(len(arrays)), list(map(len, arrays)))
    kind = object if max(max(xs), -min(xs), max(ys), -min(ys)) >> 60 else np.int64
    x, y = np.concatenate(arrays).T
    return np.array(xs, kind)[owners] + x, np.array(ys, kind)[owners] + y, owners


def cells_of(pieces: Iterable[Piece], generations: int = 0) -> Pattern:
    """After so many generations by themselves."""
    placed = [piece.after(generations) for piece in pieces]
    return from_cells(*spread(placed)[:2]) if placed else Pattern()


def offsets_of(pieces: Sequence[Piece], x: int, y: int) -> Offsets:
    """Their cells from a place that is not far from them, piece after piece."""
    return np.concatenate(
        [piece.offsets + np.array([piece.x - x, piece.y - y]) for piece in pieces]
    )


def bounds_of(pieces: Sequence[Piece]) -> Rect:
    xs, ys, _ = spread([piece[:3] for piece in pieces])
    left, top = int(xs.min()), int(ys.min())
    return Rect(left, top, int(xs.max()) - left + 1, int(ys.max()) - top + 1)
