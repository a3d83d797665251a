"""The class for two-state rules over 3×3 cells, whichever notation they were written in.

Such a rule is a table of 512 entries, one for each neighbourhood (see `hensel` for the bit order).

A rule has *B0* if a cell with no live neighbours is born, which would fill the infinite plane. Like
Golly, we then store the *complement* (live and dead swapped) of every generation whose background
is alive. The *true cells* are the cells without that swap. See also `core.b0_emulation`.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from conwaylab.core.caching import cached_property
from conwaylab.core.rule import NeighbourStates, Rule
from conwaylab.core.rule_forms import Logic, negate_table
from conwaylab.core.validation.numbers import pluralize
from conwaylab.rules.hensel import BIT, BIT_AT, CENTRE

Neighbourhood = Literal["moore", "hex", "von-neumann"]

# Each mask has the bits of the cells that count as neighbours. 511 is all nine cells.
NEIGHBOUR_MASKS: dict[Neighbourhood, int] = {
    "moore": 511 - CENTRE,
    "hex": 511 - CENTRE - BIT["NE"] - BIT["SW"],
    "von-neumann": BIT["N"] + BIT["E"] + BIT["S"] + BIT["W"],
}
# Each key says whether this generation and the next are stored with live and dead swapped.
_INVERTED = {(True, True): "every", (True, False): "this", (False, True): "the next"}


def tabulate(next_state: Callable[[NeighbourStates], int]) -> bytes:
    """Return a table of whether `next_state` gives state 1, for each of the 512 neighbourhoods."""

    def lives(bits: int) -> bool:
        return next_state(lambda dx, dy: 1 if bits & BIT_AT[dx, dy] else 0) == 1

    return bytes(map(lives, range(512)))


@dataclass(frozen=True)
class NeighbourhoodRule(Rule):
    """A NeighbourhoodRule is a rule given by a table over a cell and its eight neighbours.

    `table[n]` is 1 if the centre of neighbourhood n is alive in the next generation.
    """

    table: bytes = field(repr=False)
    neighbourhood: Neighbourhood = "moore"

    @property
    def has_b0(self) -> bool:
        """Return whether a cell with no live neighbours is born."""
        return bool(self.table[0])

    @cached_property
    def offsets(self) -> list[tuple[int, int]]:
        mask = NEIGHBOUR_MASKS[self.neighbourhood]
        return [offset for offset, bit in BIT_AT.items() if bit & mask]

    @cached_property
    def tables(self) -> tuple[bytes, ...]:
        """Return the tables to apply to the stored cells in turn, from an even generation.

        Under B0 they include the complementing, so that empty space stays empty under each.
        """
        if not self.has_b0:
            return (self.table,)
        # Reversing a table complements its input, and `negate_table` complements its output.
        inverted = negate_table(self.table)
        if self.table[511]:  # A full background stays full, so every generation is complemented.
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
        return _TrueCells(self.name, 2, self.table, self.neighbourhood) if self.has_b0 else None

    @property
    def is_hexagonal(self) -> bool:
        return self.neighbourhood == "hex"

    @cached_property
    def symmetries(self) -> tuple[str, ...]:
        # A plain run never needs this module.
        from conwaylab.core.operations.transforms import SQUARE_TRANSFORMS, preserves_tables

        transforms = SQUARE_TRANSFORMS.items()
        return tuple(name for name, each in transforms if preserves_tables(each, self.table))

    def fate(self, nearby: NeighbourStates, generation: int) -> int:
        cells = (0, 0), *self.offsets
        index = sum(BIT_AT[cell] for cell in cells if self.is_live(nearby(*cell)))
        return self.tables[generation % self.phases][index]

    def explain(self, nearby: NeighbourStates, generation: int) -> str:
        """Explain a cell's next state. Under B0, the sentence describes the true cells."""
        is_inverted = self.is_inverted(generation)
        state = nearby(0, 0) ^ is_inverted
        count = self.live_neighbours(nearby)
        if is_inverted:
            count = len(self.offsets) - count
        lives = self.is_live(self.fate(nearby, generation)) != self.is_inverted(generation + 1)
        mask = NEIGHBOUR_MASKS[self.neighbourhood]
        centre = CENTRE if state else 0
        # For a cell in this state, this pairs each neighbour count with each result it can have.
        outcomes = {(n.bit_count(), self.table[n | centre]) for n in range(512) if n & mask == n}
        counts = None
        if not {(count, 0), (count, 1)} <= outcomes:
            counts = [str(number) for number, result in sorted(outcomes) if result]
        return explain_count(self, generation, state, pluralize(count, "neighbour"), lives, counts)

    def is_inverted(self, generation: int) -> bool:
        return self.has_b0 and bool(self.table[511] or generation % 2)


@dataclass(frozen=True)
class _TrueCells(NeighbourhoodRule):
    """This class is the form of a B0 rule that steps the true cells, for finite boards.

    A compiled table must start with 0, so `logic` uses the opposite table and negates its answer.
    """

    @cached_property
    def tables(self) -> tuple[bytes, ...]:
        return (self.table,)

    @cached_property
    def logic(self) -> Logic:
        dies = negate_table(self.table)
        return Logic(((dies,),), next_planes=lambda planes, answers: [~answers[0]])

    @cached_property
    def uncomplemented(self) -> Rule | None:
        return None

    @cached_property
    def complemented(self) -> Rule:
        return NeighbourhoodRule(self.name, 2, self.table, self.neighbourhood)

    def is_inverted(self, generation: int) -> bool:
        return False


def explain_count(
    rule: Rule, generation: int, state: int, neighbours: str, lives: bool, counts: list[str] | None
) -> str:
    """Return a sentence such as "Dead with 3 neighbours: it is born, since birth takes 3."

    `state` is 0 or 1, and `neighbours` is the text after "with". `counts` are those at which a cell
    in this state lives, or None if the arrangement of its neighbours decided.
    """
    if state:
        change = f"Alive with {neighbours}: it {'survives' if lives else 'dies'}"
    else:
        change = f"Dead with {neighbours}: it {'is born' if lives else 'stays dead'}"
    event = "survival" if state else "birth"
    if counts is None:
        reason = "because of how they are arranged"
    elif not counts:
        reason = f"since this rule has no {event}"
    else:
        *others, last = counts
        choices = f"{', '.join(others)} or {last}" if others else last
        reason = f"since {event} takes {choices}"
    which = _INVERTED.get((rule.is_inverted(generation), rule.is_inverted(generation + 1)))
    note = f" B0 fills space, so {which} generation is drawn inverted." if which else ""
    return f"{change}, {reason}.{note}"


TableRule = NeighbourhoodRule  # Pickles from release 0.1 name the class this way.
