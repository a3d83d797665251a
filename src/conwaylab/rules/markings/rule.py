"""MarkedRule, a two-state rule with markings, such as `LifeHistory` or `B36/S23Super`.

The *plain* rule is the two-state one. Markings are the extra states, whose behaviour is in
`schemes`. Most are *inert*: they record or label, and make no difference to which cells are alive.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from conwaylab.core.bitmap import plane_bits, state_of
from conwaylab.core.caching import cached_property
from conwaylab.core.document import Document, without_markings
from conwaylab.core.errors import LifeError, quoted
from conwaylab.core.pattern import with_mapped_states
from conwaylab.core.rule import NeighbourStates, Rule, StateStyle
from conwaylab.core.rule_forms import Logic, Wires
from conwaylab.rules.hensel import BIT_AT, CENTRE
from conwaylab.rules.life_like import LIFE
from conwaylab.rules.markings.palettes import PALETTES
from conwaylab.rules.markings.schemes import BOUNDARY, SCHEMES, MarkingScheme
from conwaylab.rules.table import NeighbourhoodRule


class _Bit(int):
    """A _Bit is a Wire for a single cell, so that a rule's logic can run in plain Python."""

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
    """A MarkedRule adds a `scheme` of markings (History, Super or Investigator) to a plain rule."""

    plain: NeighbourhoodRule
    scheme: str

    @property
    def marking_scheme(self) -> MarkingScheme:
        return SCHEMES[self.scheme]

    @property
    def offsets(self) -> list[tuple[int, int]]:
        return self.plain.offsets

    @cached_property
    def logic(self) -> Logic:
        mask = CENTRE + sum(BIT_AT[offset] for offset in self.offsets)
        presence_table = bytes(n & mask > 0 for n in range(512))
        return self.marking_scheme.logic(self.plain.tables, presence_table)

    @property
    def phases(self) -> int:
        return self.plain.phases

    def is_inverted(self, generation: int) -> bool:
        return self.plain.is_inverted(generation)

    @cached_property
    def uncomplemented(self) -> Rule | None:
        true_rule = self.plain.uncomplemented
        return self._with_plain(true_rule) if true_rule else None

    @cached_property
    def complemented(self) -> Rule:
        return self._with_plain(self.plain.complemented) if self.plain.fills_space else self

    def _with_plain(self, plain: Rule) -> Rule:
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
        # The last table is the presence table, whose neighbourhood must be symmetric too.
        presence = NeighbourhoodRule("", 2, self.logic.tables[0][-1])
        return tuple(name for name in self.plain.symmetries if name in presence.symmetries)

    @cached_property
    def colours(self) -> tuple[StateStyle, ...]:
        """Return each state's style. Marked dead cells are "dying", which text draws lighter."""
        colours = [(rgb >> 16, rgb >> 8 & 255, rgb & 255) for _, rgb in PALETTES[self.scheme]]
        others = (
            StateStyle("live" if self.is_live(state) else "dying", colour=colours[state])
            for state in range(1, len(colours))
        )
        return StateStyle("dead", colour=colours[0]), *others

    @cached_property
    def state_names(self) -> tuple[str, ...]:
        return tuple(name for name, _ in PALETTES[self.scheme])

    def is_live(self, state: int) -> bool:
        return state in self.marking_scheme.live_groups[0]

    @property
    def follows_plain_rule(self) -> bool:
        """Return whether the live cells follow the plain rule everywhere but beside a boundary."""
        return self.scheme != "Investigator"

    @property
    def state_meaning(self) -> str:
        """Super extends History's states, whereas Investigator's are quite different."""
        return "markings" if self.follows_plain_rule else "fixed and blinking cells"

    def loses_markings_under(self, other: Rule) -> bool:
        fits_table = bool(other.lookup) and other.states >= self.states
        is_alike = other.state_meaning == self.state_meaning
        return self.follows_plain_rule and not is_alike and not fits_table

    def is_obstacle(self, state: int) -> bool:
        """Return whether a state ignores its neighbours, and can change what live cells do."""
        return state == BOUNDARY if self.follows_plain_rule else state > 1

    def _planes(self, state: int) -> Wires:
        """Return the bit that a cell in this state has in each bit plane."""
        return [_Bit(plane_bits(state) >> plane & 1) for plane in range(self.planes)]

    @cached_property
    def _signals_by_state(self) -> list[Wires]:
        return [self.logic.signals(self._planes(state)) for state in range(self.states)]

    def fate(self, nearby: NeighbourStates, generation: int) -> int:
        # Run the same logic that the compiler takes, on one cell.
        cells = (0, 0), *self.offsets
        signals_by_bit = {BIT_AT[cell]: self._signals_by_state[nearby(*cell)] for cell in cells}
        answers = []
        for n, table in enumerate(self.logic.tables[generation % self.phases]):
            neighbourhood = sum(bit for bit, signals in signals_by_bit.items() if bool(signals[n]))
            answers.append(_Bit(table[neighbourhood]))
        planes = self.logic.next_planes(self._planes(nearby(0, 0)), answers)
        return state_of([bool(plane) for plane in planes], 0)

    def explain(self, nearby: NeighbourStates, generation: int) -> str:
        def plain_state(dx: int, dy: int) -> int:
            return int(self.is_live(nearby(dx, dy)))

        state = nearby(0, 0)
        next_state = self.fate(nearby, generation)
        verb = "stays in" if next_state == state else "goes to"
        outcome = f"{verb} {self.describe_state(next_state)}"
        name = self.describe_state(state)
        if self.is_obstacle(state):
            return f"In {name}: it {outcome}, whatever its neighbours."
        if self.plain.fate(plain_state, generation) != self.is_live(next_state):
            return f"In {name}: it {outcome}, because of a marked cell beside it."
        explanation = self.plain.explain(plain_state, generation)
        return f"{explanation} It {outcome}." if max(state, next_state) > 1 else explanation


def parse(text: str, parse_plain: Callable[[str], Rule | None]) -> MarkedRule | None:
    """Return the marked rule that `text` spells, or None if it is in another notation.

    `parse_plain` parses the part before the scheme's name.
    """
    if not (match := re.fullmatch(r"(?ias)(.+?)\s*(history|super|investigator)", text)):
        return None
    scheme = match[2].title()
    name = re.sub(r"(?i)^life(?=[hv]$)", "B3/S23", match[1])  # LifeH and LifeV are allowed too.
    # Markings cannot be stacked, as in LifeHistorySuper.
    if re.search(f"(?i)(?:{'|'.join(SCHEMES)})$", name) or not (plain := parse_plain(name)):
        return None
    if not isinstance(plain, NeighbourhoodRule) or plain.states > 2:
        raise LifeError(f"rule {quoted(text)}: {scheme} needs a two-state rule over 3x3 cells")
    spelling = f"{'Life' if plain == LIFE else plain}{scheme}"
    return MarkedRule(spelling, SCHEMES[scheme].states, plain, scheme)


def without_inert_markings(document: Document) -> Document:
    """Return the document without its markings if they are all inert, or else unchanged."""
    rule = document.rule
    if not isinstance(rule, MarkedRule):
        return document
    obstacles = with_mapped_states(document.pattern, [*map(rule.is_obstacle, range(rule.states))])
    return document if obstacles else without_markings(document)
