"""One generation's cells as arrays, to compare many times over with others and with pieces.

Each such comparison would cost a Pattern some milliseconds.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from conwaylab.analysis.separation.components import grouped_cells, label_groups, place_keys
from conwaylab.analysis.separation.pieces import Piece, Places, spread
from conwaylab.core.bitmap import Rect
from conwaylab.core.caching import cached_property


@dataclass(eq=False)
class CellArrays:
    """The cells are in reading order."""

    xs: Places
    ys: Places

    def __bool__(self) -> bool:
        return bool(len(self.xs))

    def shifted(self, dx: int, dy: int) -> CellArrays:
        return CellArrays(self.xs + dx, self.ys + dy)

    @cached_property
    def shapes(self) -> dict[bytes, list[Piece]]:
        """The islands of touching cells, by shape."""
        shapes, xs, ys = defaultdict(list), self.xs, self.ys
        for x, y, offsets in grouped_cells(xs, ys, label_groups(xs, ys, 1)) if self else ():
            shapes[offsets.tobytes()].append(Piece(x, y, offsets, None))
        return shapes

    def alike_around(self, area: Rect, other: CellArrays) -> int:
        """How far beyond an area the two have the same cells: negative if they differ in it."""
        (ours, theirs), (left, top, width, height) = self._shared(other), area
        xs = np.concatenate([self.xs[~ours], other.xs[~theirs]])
        ys = np.concatenate([self.ys[~ours], other.ys[~theirs]])
        beyond = left - xs, xs - (left + width - 1), top - ys, ys - (top + height - 1)
        return int(np.max(beyond, axis=0).min()) - 1 if len(xs) else 0

    def among(self, pieces: Sequence[Piece], generations: int = 0) -> list[Piece]:
        """Those that are wholly in these cells after so many generations by themselves."""
        if not pieces:
            return []
        xs, ys, owners = spread([piece.after(generations) for piece in pieces])
        missing = set(owners[~self._shared(CellArrays(xs, ys))[1]].tolist())
        return [piece for number, piece in enumerate(pieces) if number not in missing]

    def without(self, pieces: Sequence[Piece], generations: int = 0) -> CellArrays:
        if not pieces:
            return self
        is_theirs, _ = self._shared(
            CellArrays(*spread([each.after(generations) for each in pieces])[:2])
        )
        return CellArrays(self.xs[~is_theirs], self.ys[~is_theirs])

    def _shared(self, other: CellArrays) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """Which of the cells of each the other has too. The other's may be in any order."""
        keys, _ = place_keys(np.append(self.xs, other.xs), np.append(self.ys, other.ys), 0)
        ours, theirs = keys[: len(self.xs)], keys[len(self.xs) :]
        places = ours.searchsorted(theirs)
        is_ours = np.append(ours, -1)[places] == theirs
        return np.bincount(places[is_ours], minlength=len(ours)) > 0, is_ours
