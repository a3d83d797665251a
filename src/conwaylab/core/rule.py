"""A rule as a table: which 3×3 neighbourhoods leave their centre alive."""

from dataclasses import dataclass, field
from typing import Literal

from conwaylab.core.bitmap import planes_for
from conwaylab.core.hensel import BIT, CENTRE

Neighbourhood = Literal["moore", "hex", "von-neumann"]

NEIGHBOURS: dict[Neighbourhood, int] = {
    "moore": 511 - CENTRE,
    "hex": 511 - CENTRE - BIT["NE"] - BIT["SW"],
    "von-neumann": BIT["N"] + BIT["E"] + BIT["S"] + BIT["W"],
}


@dataclass(frozen=True)
class Rule:
    """Made by `notation.parse_rule`.

    `table[n]` is 1 if neighbourhood n (see `hensel`) leaves its centre alive. With more than two
    states, a cell that fails to survive ages through states 2, 3, ... and then dies. Only state 1
    counts as a live neighbour, and only state 0 can be born.
    """

    name: str
    table: bytes = field(repr=False)
    states: int = 2
    neighbourhood: Neighbourhood = "moore"

    def __str__(self) -> str:
        return self.name

    @property
    def planes(self) -> int:
        return planes_for(self.states - 1)

    @property
    def offsets(self) -> list[tuple[int, int]]:
        """Where a cell's neighbours lie, as (dx, dy)."""
        mask = NEIGHBOURS[self.neighbourhood]
        return [(place % 3 - 1, place // 3 - 1) for place in range(9) if mask & 256 >> place]

    @property
    def phases(self) -> tuple[bytes, ...]:
        """The tables to apply in turn, starting from an even generation.

        B0 would light the whole plane. Like Golly, we keep the complement of any generation whose
        background is alive, so that empty space stays empty under each of these tables.
        """
        if not self.table[0]:
            return (self.table,)
        inverted = bytes(1 - alive for alive in self.table)
        if self.table[511]:
            return (inverted[::-1],)
        return inverted, self.table[::-1]
