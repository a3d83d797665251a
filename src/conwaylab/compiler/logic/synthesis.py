"""Logic synthesis: find a small circuit for a truth table, by a randomised greedy search.

The search starts with some input wires, each known by its value in every row of the table, and
adds gates. It works backwards from a *goal*, which is to separate one set of rows from another. A
wire meets the goal if it is 1 in the first set and 0 in the second, or the other way round. Its
value in the remaining rows does not matter. The search tries three methods in turn:

1. Look for a single gate, over existing wires, that meets the goal.
2. Choose existing wires for all but one operand of the final gate. Their values divide the rows
   into *groups*. A group whose rows all want the same output needs nothing more. In each other
   group, the gate can pass its last operand through or invert it. Those groups make a smaller goal
   for the last operand, which is met recursively.
3. If no choice of wires makes the goal much easier, split the rows in two by one wire, and meet the
   goal for one part first. That gives a wire that is right for about half the rows, and method 2
   builds on it.

Every wire is 0 in row 0, so the only two-input gates needed are AND, OR, XOR and AND-NOT. `ternary`
means that a gate may be any function of three inputs.
"""

from collections.abc import Iterator
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conwaylab.compiler.logic import wire_choice
from conwaylab.compiler.logic.circuit import AND_NOT, XOR, Circuit, Netlist
from conwaylab.compiler.logic.wire_choice import Bits, Goal

# These are the truth tables of the gates `a`, `b` and `~a & b`.
_COPY_FIRST, _COPY_SECOND, _NOT_AND = 0b1100, 0b1010, 0b0010
# Method 2 is used if it saves enough bits of difficulty. Each attempt draws that threshold from one
# of these ranges, according to whether gates are ternary.
_MIN_SAVING_RANGE = {False: (4, 6), True: (5, 7)}


def search_circuits(inputs: Bits, output: Bits, ternary: bool) -> Iterator[Circuit]:
    """Yield an endless series of circuits that compute `output[row]` from `inputs[wire, row]`.

    The search is seeded, so a rule gets the same circuits every time.
    """
    distinct_rows = np.unique(inputs, axis=1, return_index=True)[1]
    goal = Goal(np.arange(len(distinct_rows)), output[distinct_rows])
    for seed in count():
        attempt = _Attempt(inputs[:, distinct_rows], ternary, np.random.default_rng(seed))
        # A constant output is always 0, which is any wire XOR itself.
        wire = attempt.meet(goal) if goal.is_mixed() else attempt.netlist.gate(XOR, 0, 0)
        yield attempt.netlist.finish([wire])


class _Attempt:
    """An _Attempt is one run of the search. `wires[wire, row]` has each wire's values so far."""

    def __init__(self, inputs: Bits, ternary: bool, rng: np.random.Generator) -> None:
        self.netlist = Netlist(len(inputs), ternary)
        self.wires = inputs
        self.ternary = ternary
        self.rng = rng
        self.min_saving = rng.uniform(*_MIN_SAVING_RANGE[ternary])

    def meet(self, goal: Goal) -> int:
        """Return a wire that meets a goal, adding gates as needed. The goal must be mixed."""
        if operands := self._single_gate_operands(goal):
            return self._add_gate(operands, goal)
        operands, saving = wire_choice.best_partial_operands(
            self.wires, goal, self.ternary, self.rng
        )
        if saving >= self.min_saving:
            return self._complete_gate(operands, goal)
        splitter = wire_choice.best_splitting_wire(self.wires, goal, self.rng)
        in_first_part = self.wires[splitter, goal.rows] ^ (self.rng.random() < 0.5)
        first_part, second_part = goal.select(in_first_part), goal.select(~in_first_part)
        if not (first_part.is_mixed() and second_part.is_mixed()):
            return self._complete_gate([splitter], goal)
        half_right = self.meet(first_part)
        if operands := self._single_gate_operands(goal):
            return self._add_gate(operands, goal)
        if self.ternary:
            return self._complete_gate([splitter, half_right], goal)
        # With two-input gates, find a wire that marks the rows in which `half_right` is wrong.
        errors = goal.invert_where(self.wires[half_right, goal.rows])
        return self._add_gate([half_right, self._complete_gate([splitter], errors)], goal)

    def _single_gate_operands(self, goal: Goal) -> list[int]:
        """Return the fewest existing wires over which one gate meets the goal, or an empty list."""
        for operands in wire_choice.candidate_operands(self.wires, goal, self.ternary, self.rng):
            if not len(self._remaining_goal(operands, goal).rows):
                return operands
        return []

    def _complete_gate(self, operands: list[int], goal: Goal) -> int:
        """Meet the goal with a gate over these wires, and over one more if they are not enough."""
        remaining = self._remaining_goal(operands, goal)
        if len(remaining.rows):
            operands = [*operands, self.meet(remaining)]
        return self._add_gate(operands, goal)

    def _remaining_goal(self, operands: list[int], goal: Goal) -> Goal:
        """Return the goal for a gate's last operand, given its other operands.

        It has the rows of the groups that are still mixed. A group is inverted if that leaves fewer
        of its rows wanting a 1.
        """
        groups = self._group_of_each_row(operands)[goal.rows]
        sizes, ones = np.bincount(groups), np.bincount(groups, goal.wanted)
        is_mixed = (ones > 0) & (ones < sizes)
        is_mostly_ones = 2 * ones > sizes
        return goal.invert_where(is_mostly_ones[groups]).select(is_mixed[groups])

    def _group_of_each_row(self, operands: list[int]) -> NDArray[Any]:
        """Return each row's index in the truth table of a gate over these wires."""
        place_values = (1 << np.arange(len(operands)))[::-1]
        groups: NDArray[Any] = place_values @ self.wires[operands]
        return groups

    def _add_gate(self, operands: list[int], goal: Goal) -> int:
        """Return the wire of a gate that meets the goal, given operands that are enough for it."""
        if len(operands) == 1:
            return operands[0]
        groups = self._group_of_each_row(operands)
        outputs = np.zeros(1 << len(operands), bool)
        outputs[groups[goal.rows]] = goal.wanted
        outputs ^= outputs[0]  # Invert the gate if need be, so that it is 0 in row 0.
        table = sum(1 << row for row in np.flatnonzero(outputs).tolist())
        if len(operands) == 2 and table in (_COPY_FIRST, _COPY_SECOND):
            return operands[0] if table == _COPY_FIRST else operands[1]
        if len(operands) == 2 and table == _NOT_AND:
            table, operands = AND_NOT, operands[::-1]
        wire = self.netlist.gate(table, *operands)
        if wire == len(self.wires):
            self.wires = np.vstack([self.wires, outputs[groups]])
        return wire
