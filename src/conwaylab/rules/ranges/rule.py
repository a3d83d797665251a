"""A rule over a long range."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from conwaylab.core.bitmap import States
from conwaylab.core.caching import cached_property
from conwaylab.core.pattern import TRANSFORMS
from conwaylab.core.rule import Nearby, Rule, StateStyle, Surroundings, ageing_styles, explain_dying
from conwaylab.core.rule_forms import Logic, Spans, WeightedSum, sum_range
from conwaylab.core.validation.numbers import pluralize
from conwaylab.rules.generations import Generations
from conwaylab.rules.ranges import intervals
from conwaylab.rules.ranges.neighbourhoods import RangeNeighbourhood, read_shape
from conwaylab.rules.table import NeighbourhoodRule, inversion_note, one_of, table_of


@dataclass(frozen=True)
class RangeRule(Rule):
    """`neighbourhood` is what follows the N. With B0, generations are held as in NeighbourhoodRule,
    unless `is_complemented` is off. `is_flipped` is only for `at`.
    """

    reach: int
    neighbourhood: str
    has_middle: bool
    births: Spans
    survivals: Spans
    is_complemented: bool = True
    is_flipped: bool = False

    @cached_property
    def shape(self) -> RangeNeighbourhood:
        return read_shape(self.neighbourhood, self.reach, self.states, self.has_middle)

    @cached_property
    def _weights(self) -> NDArray[np.int32]:
        return self.shape.weights[:: -1 if self.is_flipped else 1]

    @cached_property
    def signals(self) -> tuple[int, ...]:
        """What a cell in each state adds to a count."""
        return self.shape.state_weights or (0, 1, *[0] * (self.states - 2))

    @cached_property
    def radius(self) -> int:
        return len(self._weights) // 2

    @cached_property
    def offsets(self) -> list[tuple[int, int]]:
        places = np.argwhere(self._weights) - self.radius
        return [(dx, dy) for dy, dx in places.tolist() if dx or dy]

    def at(self, x: int, y: int) -> Rule:
        return self._flipped if self.shape.lattice == "L" and (x + y) % 2 else self

    @cached_property
    def _flipped(self) -> "RangeRule":
        return replace(self, is_flipped=not self.is_flipped)

    def _count_amid(self, state: int) -> int:
        """Where every cell is in one state."""
        return self.signals[state] * int(self._weights.sum())

    @cached_property
    def has_b0(self) -> bool:
        return intervals.has(self.births, self._count_amid(0))

    @cached_property
    def _inversions(self) -> tuple[bool, ...]:
        """Whether each phase is held complemented."""
        if not (self.has_b0 and self.is_complemented):
            return (False,)
        return (True,) if intervals.has(self.survivals, self._count_amid(1)) else (False, True)

    @property
    def phases(self) -> int:
        return len(self._inversions)

    @cached_property
    def uncomplemented(self) -> Rule | None:
        return replace(self, is_complemented=False) if any(self._inversions) else None

    @property
    def complemented(self) -> Rule:
        return self if self.is_complemented else replace(self, is_complemented=True)

    @cached_property
    def tally(self) -> WeightedSum:
        weights, middle = self._weights.copy(), (self.radius, self.radius)
        signals = tuple(signal - self.signals[0] for signal in self.signals)
        births = intervals.shifted(self.births, -self._count_amid(0))
        survivals = intervals.shifted(self.survivals, -self._count_amid(0))
        if not weights[middle]:  # a shape without a hole is quicker to sum
            weights[middle], survivals = 1, intervals.shifted(survivals, signals[1])
        full, limits = signals[1] * int(weights.sum()), sum_range(weights, signals)
        phases = []
        for now, then in zip(self._inversions, np.roll(self._inversions, 1), strict=True):
            pair = [intervals.mirrored(each, full) for each in (survivals, births)]
            pair = pair if now else [births, survivals]
            phases.append([intervals.others(each, *limits) if then else each for each in pair])
        both = (weights, weights[::-1]) if self.shape.lattice == "L" else (weights,)
        return WeightedSum(both, signals, *zip(*phases, strict=True))

    @cached_property
    def logic(self) -> Logic | None:
        """At range 1 most are rules that every engine runs."""
        if self.radius > 1 or self.shape.lattice == "L" or any(self.signals[2:]):
            return None
        if self.states > 2 and self.signals[0]:
            return None
        table = table_of(lambda nearby: self._lives(self._square(nearby)))
        rule: Rule = (Generations if self.states > 2 else NeighbourhoodRule)(
            self.name, self.states, table
        )
        return (rule if self.is_complemented else rule.uncomplemented or rule).logic

    @property
    def is_hexagonal(self) -> bool:
        return self.shape.lattice == "H"

    @cached_property
    def symmetries(self) -> tuple[str, ...]:
        def is_kept(transpose: bool, flip_x: bool, flip_y: bool) -> bool:
            turned = self._weights.T if transpose else self._weights
            return np.array_equal(turned[:: 1 - 2 * flip_y, :: 1 - 2 * flip_x], self._weights)

        if self.shape.lattice == "L":
            return ("identity",)
        return tuple(name for name, how in TRANSFORMS.items() if is_kept(*how))

    @cached_property
    def colours(self) -> tuple[StateStyle, ...]:
        return ageing_styles(self.states)

    def is_live(self, state: int) -> bool:
        return state == 1

    @cached_property
    def footprint(self) -> NDArray[np.bool_]:
        is_counted: NDArray[np.bool_] = self._weights != 0
        is_counted[self.radius, self.radius] = False
        return is_counted

    def live_neighbours(self, nearby: Nearby) -> int:
        return int(np.count_nonzero((self._square(nearby) == 1) & self.footprint))

    def _square(self, nearby: Nearby) -> States:
        if isinstance(nearby, Surroundings):
            return nearby.states
        steps = range(-self.radius, self.radius + 1)
        return np.array([[nearby(dx, dy) for dx in steps] for dy in steps], np.uint8)

    def _count(self, square: States) -> int:
        return int((np.array(self.signals, np.int32)[square] * self._weights).sum())

    def _lives(self, square: States) -> bool:
        state = square[self.radius, self.radius]
        return state < 2 and intervals.has(
            self.survivals if state else self.births, self._count(square)
        )

    def is_inverted(self, generation: int) -> bool:
        return self._inversions[generation % self.phases]

    def fate(self, nearby: Nearby, generation: int) -> int:
        true_cells, state = self._square(nearby) ^ self.is_inverted(generation), nearby(0, 0)
        if self._lives(true_cells) != self.is_inverted(generation + 1):
            return 1
        return state and (state + 1) % self.states

    def explain(self, nearby: Nearby, generation: int) -> str:
        now, then = self.is_inverted(generation), self.is_inverted(generation + 1)
        true_cells = self._square(nearby) ^ now
        if (state := int(true_cells[self.radius, self.radius])) > 1:
            return explain_dying(state, self.states)
        count, event = self._count(true_cells), "survival" if state else "birth"
        if self.neighbourhood[0] in "WG":
            seen = f"a weighted count of {count}"
        else:
            itself = ", itself included" * (self.has_middle and state)
            seen = f"{pluralize(count, 'live cell')} in range {self.reach}{itself}"
        fate = (("stays dead", "is born"), ("dies", "survives"))[state][self._lives(true_cells)]
        counts = intervals.spelt(self.survivals if state else self.births, " to ")
        reason = f"{event} takes {one_of(counts)}" if counts else f"this rule has no {event}"
        opening = f"{'Alive' if state else 'Dead'} with {seen}"
        return f"{opening}: it {fate}, since {reason}.{inversion_note(now, then)}"
