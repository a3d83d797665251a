"""Two-state rules over 3×3 cells, whichever notation they were written in."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from conwaylab.core.caching import cached_property
from conwaylab.core.rule import Nearby, Rule
from conwaylab.core.rule_forms import Logic, opposite_table
from conwaylab.core.validation.numbers import pluralize
from conwaylab.rules.hensel import BIT, BIT_AT, CENTRE

Neighbourhood = Literal["moore", "hex", "von-neumann"]

NEIGHBOURS: dict[Neighbourhood, int] = {
    "moore": 511 - CENTRE,
    "hex": 511 - CENTRE - BIT["NE"] - BIT["SW"],
    "von-neumann": BIT["N"] + BIT["E"] + BIT["S"] + BIT["W"],
}


def table_of(fate: Callable[[Nearby], int]) -> bytes:
    """Which of the 512 neighbourhoods of 0s and 1s leave their centre in state 1."""

    def lives(bits: int) -> bool:
        return fate(lambda dx, dy: int(bits & BIT_AT[dx, dy] > 0)) == 1

    return bytes(map(lives, range(512)))


@dataclass(frozen=True)
class NeighbourhoodRule(Rule):
    """`table[n]` is 1 if neighbourhood n (see `hensel`) leaves its centre alive."""

    table: bytes = field(repr=False)
    neighbourhood: Neighbourhood = "moore"

    @cached_property
    def offsets(self) -> list[tuple[int, int]]:
        return [offset for offset, bit in BIT_AT.items() if bit & NEIGHBOURS[self.neighbourhood]]

    @cached_property
    def tables(self) -> tuple[bytes, ...]:
        """The tables to apply in turn, starting from an even generation.

        B0 would light the whole plane. Like Golly, we keep the complement of any generation whose
        background is alive, so that empty space stays empty under each of these tables.
        """
        if not self.table[0]:
            return (self.table,)
        inverted = opposite_table(self.table)
        if self.table[511]:
            return (inverted[::-1],)
        return inverted, self.table[::-1]

    @property
    def phases(self) -> int:
        return len(self.tables)

    @cached_property
    def logic(self) -> Logic:
        return Logic(tuple((table,) for table in self.tables))

    @cached_property
    def uncomplemented(self) -> Rule | None:
        return _TrueCells(self.name, 2, self.table, self.neighbourhood) if self.table[0] else None

    @property
    def is_hexagonal(self) -> bool:
        return self.neighbourhood == "hex"

    @cached_property
    def symmetries(self) -> tuple[str, ...]:
        from conwaylab.core.operations.transforms import (  # a plain run never asks
            SQUARE,
            keeps_tables,
        )

        return tuple(name for name, turn in SQUARE.items() if keeps_tables(turn, self.table))

    def fate(self, nearby: Nearby, generation: int) -> int:
        cells = (0, 0), *self.offsets
        index = sum(BIT_AT[cell] for cell in cells if self.is_live(nearby(*cell)))
        return self.tables[generation % self.phases][index]

    def explain(self, nearby: Nearby, generation: int) -> str:
        """In the rule's own terms, and so of the true cells where we keep their complement."""
        now, then = self.is_inverted(generation), self.is_inverted(generation + 1)
        state, count = nearby(0, 0) ^ now, self.live_neighbours(nearby)
        count = len(self.offsets) - count if now else count
        lives = self.is_live(self.fate(nearby, generation)) ^ then
        fate = (("stays dead", "is born"), ("dies", "survives"))[state][lives]
        opening = f"{'Alive' if state else 'Dead'} with {pluralize(count, 'neighbour')}"
        return f"{opening}: it {fate}, {self._reason(state, count)}.{inversion_note(now, then)}"

    def is_inverted(self, generation: int) -> bool:
        return bool(self.table[0] and (self.table[511] or generation % 2))

    def _reason(self, state: int, count: int) -> str:
        table, mask = self.table, NEIGHBOURS[self.neighbourhood]
        outcomes = {(n.bit_count(), table[n | state * CENTRE]) for n in range(512) if n & mask == n}
        if {(count, 0), (count, 1)} <= outcomes:
            return "because of how they are arranged"
        event = "survival" if state else "birth"
        counts = [str(number) for number, lives in sorted(outcomes) if lives]
        if not counts:
            return f"since this rule has no {event}"
        return f"since {event} takes {one_of(counts)}"


def one_of(choices: list[str]) -> str:
    return " or ".join(filter(None, (", ".join(choices[:-1]), choices[-1])))


def inversion_note(now: bool, then: bool) -> str:
    """To follow an explanation, if this generation or the next is held complemented."""
    which = "every" if now and then else "this" if now else "the next"
    return f" B0 fills space, so {which} generation is drawn inverted." * (now or then)


@dataclass(frozen=True)
class _TrueCells(NeighbourhoodRule):
    """A B0 rule as it stands. A compiled table must start with 0, so this has the opposite one."""

    @cached_property
    def tables(self) -> tuple[bytes, ...]:
        return (self.table,)

    @cached_property
    def logic(self) -> Logic:
        dies = opposite_table(self.table)
        return Logic(((dies,),), next_planes=lambda planes, answers: [~answers[0]])

    @cached_property
    def uncomplemented(self) -> Rule | None:
        return None

    @cached_property
    def complemented(self) -> Rule:
        return NeighbourhoodRule(self.name, 2, self.table, self.neighbourhood)

    def is_inverted(self, generation: int) -> bool:
        return False


TableRule = NeighbourhoodRule  # Pickles from release 0.1 name the class this way.
