"""A plain rule with markings, such as `LifeHistory` or `B36/S23Super`."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from conwaylab.core.bitmap import plane_bits, state_of
from conwaylab.core.caching import cached_property
from conwaylab.core.document import Document, without_markings
from conwaylab.core.errors import LifeError, quoted
from conwaylab.core.pattern import Pattern, with_mapped_states
from conwaylab.core.rule import Nearby, Rule, StateStyle
from conwaylab.core.rule_forms import Logic, Wires
from conwaylab.rules.hensel import BIT_AT, CENTRE
from conwaylab.rules.life_like import LIFE
from conwaylab.rules.markings.gates import BOUNDARY, SCHEMES, MarkingScheme
from conwaylab.rules.markings.palettes import PALETTES
from conwaylab.rules.table import NeighbourhoodRule


class _Bit(int):
    """A Wire for a single cell."""

    def __and__(self, other: int) -> _Bit:
        return _Bit(self and other)

    def __or__(self, other: int) -> _Bit:
        return _Bit(self or other)

    def __xor__(self, other: int) -> _Bit:
        return _Bit(self != other)

    def __sub__(self, other: int) -> _Bit:
        return _Bit(self > other)

    def __invert__(self) -> _Bit:
        return _Bit(not self)


@dataclass(frozen=True)
class MarkedRule(Rule):
    """`scheme` is History, Super or Investigator."""

    plain: NeighbourhoodRule
    scheme: str

    @property
    def gates(self) -> MarkingScheme:
        return SCHEMES[self.scheme]

    @property
    def offsets(self) -> list[tuple[int, int]]:
        return self.plain.offsets

    @cached_property
    def logic(self) -> Logic:
        mask = CENTRE + sum(BIT_AT[offset] for offset in self.offsets)
        any_near = bytes(n & mask > 0 for n in range(512))
        return self.gates.logic(self.plain.tables, any_near)

    @property
    def phases(self) -> int:
        return self.plain.phases

    def is_inverted(self, generation: int) -> bool:
        return self.plain.is_inverted(generation)

    @cached_property
    def uncomplemented(self) -> Rule | None:
        return self._over(true_rule) if (true_rule := self.plain.uncomplemented) else None

    @cached_property
    def complemented(self) -> Rule:
        return self._over(self.plain.complemented) if self.plain.fills_space else self

    def _over(self, plain: Rule) -> Rule:
        assert isinstance(plain, NeighbourhoodRule)
        return replace(self, plain=plain)

    @property
    def unmarked(self) -> Rule:
        return self.plain

    @property
    def is_hexagonal(self) -> bool:
        return self.plain.is_hexagonal

    @cached_property
    def symmetries(self) -> tuple[str, ...]:
        watching = NeighbourhoodRule("", 2, self.logic.tables[0][-1])
        return tuple(name for name in self.plain.symmetries if name in watching.symmetries)

    @cached_property
    def colours(self) -> tuple[StateStyle, ...]:
        """Markings on dead cells count as dying, which text draws more lightly."""
        return tuple(
            StateStyle(
                "live" if self.is_live(state) else "dying" if state else "dead",
                colour=(code >> 16, code >> 8 & 255, code & 255),
            )
            for state, (_, code) in enumerate(PALETTES[self.scheme])
        )

    @cached_property
    def state_names(self) -> tuple[str, ...]:
        return tuple(name for name, _ in PALETTES[self.scheme])

    def is_live(self, state: int) -> bool:
        return state in self.gates.live[0]

    @property
    def has_plain_reading(self) -> bool:
        """Whether all markings but boundaries leave the live cells to the plain rule."""
        return self.scheme != "Investigator"

    def fits_table(self, other: Rule) -> bool:
        """Whether the other is a table with all of these states, which are then left to it."""
        return bool(other.lookup) and other.states >= self.states

    def loses_markings_under(self, other: Rule) -> bool:
        return self.has_plain_reading and not other.has_markings and not self.fits_table(other)

    def are_only_marked(self, cells: Pattern) -> bool:
        """Whether these cells would do just the same without their markings."""
        acting = [BOUNDARY] if self.has_plain_reading else range(2, self.states)
        return not with_mapped_states(cells, [state in acting for state in range(self.states)])

    def _planes(self, state: int) -> Wires:
        return [_Bit(plane_bits(state) >> plane & 1) for plane in range(self.planes)]

    @cached_property
    def _signals(self) -> list[Wires]:
        return [self.logic.signals(self._planes(state)) for state in range(self.states)]

    def fate(self, nearby: Nearby, generation: int) -> int:
        seen = {BIT_AT[cell]: self._signals[nearby(*cell)] for cell in ((0, 0), *self.offsets)}
        answers = [
            _Bit(table[sum(bit * bool(signals[n]) for bit, signals in seen.items())])
            for n, table in enumerate(self.logic.tables[generation % self.phases])
        ]
        planes = self.logic.next_planes(self._planes(nearby(0, 0)), answers)
        return state_of([bool(plane) for plane in planes], 0)

    def explain(self, nearby: Nearby, generation: int) -> str:
        def plainly(dx: int, dy: int) -> int:
            return int(self.is_live(nearby(dx, dy)))

        state, fate = nearby(0, 0), self.fate(nearby, generation)
        outcome = f"{'stays in' if fate == state else 'goes to'} {self.called(fate)}"
        if state == BOUNDARY if self.has_plain_reading else state > 1:
            return f"In {self.called(state)}: it {outcome}, whatever its neighbours."
        if self.plain.fate(plainly, generation) != self.is_live(fate):
            return f"In {self.called(state)}: it {outcome}, because of a marked cell beside it."
        return self.plain.explain(plainly, generation) + f" It {outcome}." * (max(state, fate) > 1)


def parse(text: str, parse_plain: Callable[[str], Rule | None]) -> MarkedRule | None:
    if not (match := re.fullmatch(r"(?ias)(.+?)\s*(history|super|investigator)", text)):
        return None
    name, scheme = re.sub(r"(?i)^life(?=[hv]$)", "B3/S23", match[1]), match[2].title()
    if re.search(f"(?i)(?:{'|'.join(SCHEMES)})$", name) or not (plain := parse_plain(name)):
        return None
    if not isinstance(plain, NeighbourhoodRule) or plain.states > 2:
        raise LifeError(f"rule {quoted(text)}: {scheme} needs a two-state rule over 3x3 cells")
    spelling = f"{'Life' if plain == LIFE else plain}{scheme}"
    return MarkedRule(spelling, SCHEMES[scheme].states, plain, scheme)


def unmarked(document: Document) -> Document:
    """Drop the markings if that makes no difference to what the living cells do."""
    rule = document.rule
    is_idle = isinstance(rule, MarkedRule) and rule.are_only_marked(document.pattern)
    return without_markings(document) if is_idle else document
