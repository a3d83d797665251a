"""A strip in which to search for a spaceship, and the order in which its rows are chosen.

The strip is upright, and the ship travels towards its top. The search starts at the front of the
ship, and adds one row of one generation at a time. Row y of generation t comes at the place
`period * y + rise * t`, and ties go to the earlier generation. In that order, the two rows above a
new row are already known, and so is the next generation of the nearer one. The rule then leaves few
choices for the new row.

Only one period's rows are stored, since any other generation is a moved copy of one of those. With
glide symmetry, half a period is enough. A row is a number whose bit n is the cell in column n. With
a mirror, only the right half is stored, and bit 0 is on the axis or beside it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from conwaylab.core.caching import cached_property
from conwaylab.core.operations.transforms import Transform
from conwaylab.core.pattern import Pattern

ODD, EVEN, GUTTER, GLIDE = "D2_+1", "D2_+2", "gutter", "glide"
# This is the width of a strip, less twice the columns that it stores.
_AXIS_WIDTHS = {ODD: -1, EVEN: 0, GUTTER: 1}
STRIP_SYMMETRIES = "C1", *_AXIS_WIDTHS, GLIDE


def columns_within(width: int, symmetry: str) -> int:
    """Return how many columns the widest strip with this symmetry stores, within a width."""
    return (width - _AXIS_WIDTHS[symmetry]) // 2 if symmetry in _AXIS_WIDTHS else width


def width_of(columns: int, symmetry: str) -> int:
    """Return the width of a strip that stores so many columns."""
    return 2 * columns + _AXIS_WIDTHS[symmetry] if symmetry in _AXIS_WIDTHS else columns


class StoredRow(NamedTuple):
    """A StoredRow says where a row of some generation is in the sequence.

    The stored cells must be moved `shift` columns to the right, and perhaps mirrored, to give it.
    """

    place: int
    shift: int
    is_mirrored: bool


@dataclass(frozen=True)
class Strip:
    """A Strip describes one search. In a period, the ship moves `rise` rows up and `drift` right.

    `table` is the rule, as in `Logic.tables`. `columns` counts the columns before mirroring. The
    drift is from 0 to that number. A ship that rises a row in every generation must be turned
    round, so that its `rise` is negative.

    `orientation` turns the strip's cells into the user's. With a `length`, the search may pass over
    any ship that needs more rows than that.
    """

    table: bytes
    period: int
    drift: int
    rise: int
    columns: int
    symmetry: str
    orientation: Transform
    length: int | None

    @property
    def width(self) -> int:
        return width_of(self.columns, self.symmetry)

    @property
    def generations(self) -> int:
        """The number of generations that are stored."""
        return self.period // 2 if self.symmetry == GLIDE else self.period

    @cached_property
    def _stored_rise(self) -> int:
        return self.rise * self.generations // self.period

    @cached_property
    def generation_order(self) -> list[int]:
        """The stored generations, in the order in which they take turns to get a row."""
        count = self.generations
        return sorted(range(count), key=lambda generation: self._stored_rise * generation % count)

    def locate(self, y: int, generation: int) -> StoredRow:
        """Return where row y of any generation is stored. Row 0 of generation 0 has place 0."""
        count, rise = self.generations, self._stored_rise
        repeats, stored = divmod(generation, count)
        turn = y + repeats * rise + rise * stored // count
        place = turn * count + self.generation_order.index(stored)
        return StoredRow(place, repeats * self.drift, self.symmetry == GLIDE and repeats % 2 == 1)

    def cells(self, rows: Sequence[int]) -> Pattern:
        """Return generation 0 of a sequence of rows, in the user's orientation."""
        first = self.width - self.columns
        cells = [
            (first + bit, y)
            for y, row in enumerate(rows[:: self.generations])
            for bit in range(self.columns)
            if row >> bit & 1
        ]
        if self.symmetry in _AXIS_WIDTHS:
            cells += [(self.width - 1 - x, y) for x, y in cells]
        return self.orientation.apply_to_pattern(Pattern(cells))
