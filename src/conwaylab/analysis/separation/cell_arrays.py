"""One generation's cells as arrays of coordinates, for making many comparisons quickly.

The proof of infinite growth compares a generation with shifted copies of others, and with lists of
pieces, many times over. Each such comparison of Patterns would take some milliseconds.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from conwaylab.analysis.separation import components
from conwaylab.analysis.separation.components import Coordinates
from conwaylab.analysis.separation.pieces import Piece, flatten_cells
from conwaylab.core.bitmap import Rect
from conwaylab.core.caching import cached_property
from conwaylab.core.operations.conversions import cell_coordinates
from conwaylab.core.pattern import Pattern

_Mask = NDArray[np.bool_]


@dataclass(eq=False)
class CellArrays:
    """A CellArrays holds the x and y coordinates of some live cells, in reading order."""

    xs: Coordinates
    ys: Coordinates

    @staticmethod
    def from_pattern(cells: Pattern) -> CellArrays:
        return CellArrays(*cell_coordinates(cells))

    def __bool__(self) -> bool:
        return len(self.xs) > 0

    def shift(self, dx: int, dy: int) -> CellArrays:
        return CellArrays(self.xs + dx, self.ys + dy)

    @cached_property
    def islands_by_shape(self) -> dict[bytes, list[Piece]]:
        """The islands of touching cells, grouped by the bytes of their offsets."""
        islands = defaultdict(list)
        if self:
            labels = components.label_groups(self.xs, self.ys, 1)
            for x, y, offsets in components.cells_by_label(self.xs, self.ys, labels):
                islands[offsets.tobytes()].append(Piece(x, y, offsets, None))
        return islands

    def matching_margin(self, area: Rect, other: CellArrays) -> int:
        """Return the widest margin round an area within which `other` has the same cells.

        The result is negative if the two differ inside the area, and 0 if they differ nowhere.
        """
        ours_match, theirs_match = self._matches(other.xs, other.ys)
        xs = np.concatenate([self.xs[~ours_match], other.xs[~theirs_match]])
        ys = np.concatenate([self.ys[~ours_match], other.ys[~theirs_match]])
        left, top, width, height = area
        distances = left - xs, xs - (left + width - 1), top - ys, ys - (top + height - 1)
        return int(np.max(distances, axis=0).min()) - 1 if len(xs) else 0

    def select_present(self, pieces: Sequence[Piece], generations: int = 0) -> list[Piece]:
        """Return the pieces whose cells, after so many generations alone, are all here."""
        if not pieces:
            return []
        xs, ys, owners = flatten_cells([piece.evolve(generations) for piece in pieces])
        _, is_present = self._matches(xs, ys)
        missing = set(owners[~is_present].tolist())
        return [piece for index, piece in enumerate(pieces) if index not in missing]

    def without(self, pieces: Sequence[Piece], generations: int = 0) -> CellArrays:
        """Return these cells, less those that the pieces have after so many generations alone."""
        if not pieces:
            return self
        xs, ys, _ = flatten_cells([piece.evolve(generations) for piece in pieces])
        is_removed, _ = self._matches(xs, ys)
        return CellArrays(self.xs[~is_removed], self.ys[~is_removed])

    def _matches(self, xs: Coordinates, ys: Coordinates) -> tuple[_Mask, _Mask]:
        """Return a mask of our cells that are among the given ones, and a mask of the converse.

        The given cells may be in any order.
        """
        keys, _ = components.position_keys(np.append(self.xs, xs), np.append(self.ys, ys), 0)
        ours, theirs = keys[: len(self.xs)], keys[len(self.xs) :]
        indices = ours.searchsorted(theirs)
        is_found = np.append(ours, -1)[indices] == theirs  # An index may be one past the end.
        return np.bincount(indices[is_found], minlength=len(ours)) > 0, is_found
