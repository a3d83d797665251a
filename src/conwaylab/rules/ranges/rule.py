"""RangeRule, the class for Larger than Life and HROT rules.

A cell's *count* is a sum over its neighbourhood: each position's weight times the *signal* of the
state there. Usually that is just the number of live neighbours. A dead cell is born if its count is
in `births`, and a live one survives if its count is in `survivals`. With more than two states, a
cell that fails to survive ages as in a Generations rule.

If empty space gives birth (B0), some generations are stored complemented, as `rules.table`
explains. The *true cells* are the cells with that undone.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from conwaylab.core.bitmap import States
from conwaylab.core.caching import cached_property
from conwaylab.core.pattern import TRANSFORMS
from conwaylab.core.rule import NeighbourArray, NeighbourStates, Rule, explain_dying
from conwaylab.core.rule_forms import Intervals, Logic, WeightedSum, sum_range
from conwaylab.core.validation.numbers import pluralize
from conwaylab.rules.generations import AgeingRule, Generations
from conwaylab.rules.ranges import intervals
from conwaylab.rules.ranges.neighbourhoods import RangeNeighbourhood, parse_neighbourhood
from conwaylab.rules.table import NeighbourhoodRule, explain_count, tabulate


@dataclass(frozen=True)
class RangeRule(AgeingRule):
    """A RangeRule decides a cell's next state from a count over a large neighbourhood.

    `reach` is the range, `neighbourhood` the text after the rule's N, and `has_middle` says whether
    a cell counts itself. `is_complemented` is false in the form of a B0 rule that steps the true
    cells. `is_flipped` is true only in the copy that `at` gives to the odd cells of a triangular
    lattice.
    """

    reach: int
    neighbourhood: str
    has_middle: bool
    births: Intervals
    survivals: Intervals
    is_complemented: bool = True
    is_flipped: bool = False

    @cached_property
    def shape(self) -> RangeNeighbourhood:
        return parse_neighbourhood(self.neighbourhood, self.reach, self.states, self.has_middle)

    @cached_property
    def _weights(self) -> NDArray[np.int32]:
        return self.shape.weights[::-1] if self.is_flipped else self.shape.weights

    @cached_property
    def signals(self) -> tuple[int, ...]:
        """Return what a cell in each state adds to a count, before its position's weight."""
        return self.shape.state_weights or (0, 1, *[0] * (self.states - 2))

    @cached_property
    def radius(self) -> int:
        return len(self._weights) // 2

    @cached_property
    def offsets(self) -> list[tuple[int, int]]:
        positions = np.argwhere(self._weights) - self.radius
        return [(dx, dy) for dy, dx in positions.tolist() if dx or dy]

    def at(self, x: int, y: int) -> Rule:
        return self._flipped if self.shape.lattice == "L" and (x + y) % 2 else self

    @cached_property
    def _flipped(self) -> "RangeRule":
        return replace(self, is_flipped=not self.is_flipped)

    def _uniform_count(self, state: int) -> int:
        """Return the count of a cell when it and all of its neighbours are in this state."""
        return self.signals[state] * int(self._weights.sum())

    @cached_property
    def has_b0(self) -> bool:
        """Return whether a cell in empty space is born."""
        return intervals.contains(self.births, self._uniform_count(0))

    @cached_property
    def _inversions(self) -> tuple[bool, ...]:
        """Return whether the cells are stored complemented, for each phase of the background."""
        if not (self.has_b0 and self.is_complemented):
            return (False,)
        stays_full = intervals.contains(self.survivals, self._uniform_count(1))
        return (True,) if stays_full else (False, True)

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
    def weighted_sum(self) -> WeightedSum:
        """Return the rule as the range engine takes it, which is in terms of the stored cells."""
        # A WeightedSum needs state 0 to add nothing, so signals and counts are shifted to suit.
        signals = tuple(signal - self.signals[0] for signal in self.signals)
        births = intervals.shift(self.births, -self._uniform_count(0))
        survivals = intervals.shift(self.survivals, -self._uniform_count(0))
        weights = self._weights.copy()
        if not weights[self.radius, self.radius]:  # A shape without a hole is quicker to sum.
            weights[self.radius, self.radius] = 1
            survivals = intervals.shift(survivals, signals[1])
        full_count = signals[1] * int(weights.sum())
        limits = sum_range(weights, signals)
        phases = []
        for phase in range(self.phases):
            counts = [births, survivals]
            if self.is_inverted(phase):
                # The stored cells are the truly dead ones, so birth and survival change roles.
                counts = [intervals.subtract_from(spans, full_count) for spans in reversed(counts)]
            if self.is_inverted(phase + 1):
                counts = [intervals.complement(spans, *limits) for spans in counts]
            phases.append(counts)
        weights_by_parity = (weights, weights[::-1]) if self.shape.lattice == "L" else (weights,)
        return WeightedSum(weights_by_parity, signals, *zip(*phases, strict=True))

    @cached_property
    def logic(self) -> Logic | None:
        """Return the logic of the equivalent 3×3 rule, if any, so that every engine can run it."""
        if self.radius > 1 or self.shape.lattice == "L":
            return None
        # A Generations rule cannot tell a dying neighbour from a dead one, and counts neither.
        if self.states > 2 and (self.signals[0] or any(self.signals[2:])):
            return None
        table = tabulate(lambda nearby: self._lives(self._square_of_states(nearby)))
        family = Generations if self.states > 2 else NeighbourhoodRule
        rule = family(self.name, self.states, table)
        return (rule if self.is_complemented else rule.uncomplemented or rule).logic

    @property
    def is_hexagonal(self) -> bool:
        return self.shape.lattice == "H"

    @cached_property
    def symmetries(self) -> tuple[str, ...]:
        def is_symmetric(transpose: bool, flip_x: bool, flip_y: bool) -> bool:
            weights = self._weights.T if transpose else self._weights
            flipped = weights[:: -1 if flip_y else 1, :: -1 if flip_x else 1]
            return np.array_equal(flipped, self._weights)

        if self.shape.lattice == "L":
            return ("identity",)
        return tuple(name for name, steps in TRANSFORMS.items() if is_symmetric(*steps))

    @cached_property
    def neighbour_mask(self) -> NDArray[np.bool_]:
        is_counted: NDArray[np.bool_] = self._weights != 0
        is_counted[self.radius, self.radius] = False
        return is_counted

    def live_neighbours(self, nearby: NeighbourStates) -> int:
        return int(np.count_nonzero((self._square_of_states(nearby) == 1) & self.neighbour_mask))

    def _square_of_states(self, nearby: NeighbourStates) -> States:
        """Return the states within the rule's radius of a cell, as a [row, column] array."""
        if isinstance(nearby, NeighbourArray):
            return nearby.states
        steps = range(-self.radius, self.radius + 1)
        return np.array([[nearby(dx, dy) for dx in steps] for dy in steps], np.uint8)

    def _count(self, square: States) -> int:
        return int((np.array(self.signals, np.int32)[square] * self._weights).sum())

    def _lives(self, square: States) -> bool:
        """Return whether the middle cell of a square of true cells is born or survives."""
        state = square[self.radius, self.radius]
        counts = self.survivals if state else self.births
        return state < 2 and intervals.contains(counts, self._count(square))

    def is_inverted(self, generation: int) -> bool:
        return self._inversions[generation % self.phases]

    def fate(self, nearby: NeighbourStates, generation: int) -> int:
        true_cells = self._square_of_states(nearby) ^ self.is_inverted(generation)
        if self._lives(true_cells) != self.is_inverted(generation + 1):
            return 1
        state = nearby(0, 0)
        return (state + 1) % self.states if state else 0

    def explain(self, nearby: NeighbourStates, generation: int) -> str:
        true_cells = self._square_of_states(nearby) ^ self.is_inverted(generation)
        if (state := int(true_cells[self.radius, self.radius])) > 1:
            return explain_dying(state, self.states)
        count = self._count(true_cells)
        if self.neighbourhood[0] in "WG":
            neighbours = f"a weighted count of {count}"
        else:
            neighbours = f"{pluralize(count, 'live cell')} in range {self.reach}"
            if self.has_middle and state:
                neighbours += ", itself included"
        counts = intervals.spell(self.survivals if state else self.births, " to ")
        return explain_count(self, generation, state, neighbours, self._lives(true_cells), counts)
