"""Small circuits for a truth table, by a greedy search with some chance in it.

A goal is to tell some rows of the table from some others. Which of them get the 1 does not matter,
and nor do the remaining rows. One gate over known wires may meet it. If not, the last gate takes
known wires for all its operands but one. Those cut the rows into classes: a class that is all alike
is settled, and each of the others may be turned over. What is left is the goal of the last operand.
Where no choice of wires makes that much easier, half of the goal is met first, which gives one.

Every wire is off in row 0, so the only two-input gates needed are AND, OR, XOR and AND-NOT.
"""

from collections.abc import Iterator
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conwaylab.compiler.logic.circuit import AND_NOT, XOR, Circuit, Netlist
from conwaylab.compiler.logic.wire_choice import Bits, Goal, best_cut, best_start, likely_operands

_FIRST, _SECOND, _NOT_AND = 0b1100, 0b1010, 0b0010
_WORTH_A_GATE = {False: (4, 6), True: (5, 7)}  # ranges of bits, by whether it has three inputs


def circuits(signals: Bits, wanted: Bits, ternary: bool) -> Iterator[Circuit]:
    """One circuit after another that makes `wanted` from `signals`, which is [signal, row].

    The search is seeded, so a rule gets the same ones every time.
    """
    rows = np.unique(signals, axis=1, return_index=True)[1]
    signals, goal = signals[:, rows], Goal(np.arange(len(rows)), wanted[rows])
    for seed in count():
        search = _Search(signals, ternary, np.random.default_rng(seed))
        wire = search.reach(goal) if goal.is_mixed() else search.netlist.gate(XOR, 0, 0)
        yield search.netlist.finish([wire])


class _Search:
    def __init__(self, signals: Bits, ternary: bool, rng: np.random.Generator) -> None:
        self.netlist, self.ternary, self.rng = Netlist(len(signals), ternary), ternary, rng
        self.wires = signals
        self.worth = rng.uniform(*_WORTH_A_GATE[ternary])

    def reach(self, goal: Goal) -> int:
        """A wire that meets a goal with rows of both kinds."""
        if operands := self._enough_for(goal):
            return self._gate(operands, goal)
        known, saving = best_start(self.wires, goal, self.ternary, self.rng)
        if saving >= self.worth:
            return self._build_on(known, goal)
        side = best_cut(self.wires, goal, self.rng)
        is_first = self.wires[side, goal.rows] ^ (self.rng.random() < 0.5)
        if not (goal.part(is_first).is_mixed() and goal.part(~is_first).is_mixed()):
            return self._build_on([side], goal)
        guess = self.reach(goal.part(is_first))
        if operands := self._enough_for(goal):
            return self._gate(operands, goal)
        if self.ternary:
            return self._build_on([side, guess], goal)
        wrong = goal.turned(self.wires[guess, goal.rows])
        return self._gate([guess, self._build_on([side], wrong)], goal)

    def _enough_for(self, goal: Goal) -> list[int]:
        """As few known wires as meet the goal in one gate, or none."""
        for operands in likely_operands(self.wires, goal, self.ternary, self.rng):
            if not len(self._rest(operands, goal).rows):
                return operands
        return []

    def _build_on(self, known: list[int], goal: Goal) -> int:
        rest = self._rest(known, goal)
        return self._gate([*known, self.reach(rest)] if len(rest.rows) else known, goal)

    def _rest(self, known: list[int], goal: Goal) -> Goal:
        """The classes that are not settled, turned so that as few rows as possible are on."""
        classes = self._classes(known)[goal.rows]
        sizes, ones = np.bincount(classes), np.bincount(classes, goal.wanted)
        is_open = (ones > 0) & (ones < sizes)
        return goal.turned((2 * ones > sizes)[classes]).part(is_open[classes])

    def _classes(self, operands: list[int]) -> NDArray[Any]:
        """Each row's index in the truth table of a gate over these wires."""
        classes: NDArray[Any] = (1 << np.arange(len(operands)))[::-1] @ self.wires[operands]
        return classes

    def _gate(self, operands: list[int], goal: Goal) -> int:
        if len(operands) == 1:
            return operands[0]
        classes, outputs = self._classes(operands), np.zeros(1 << len(operands), bool)
        outputs[classes[goal.rows]] = goal.wanted
        outputs ^= outputs[0]
        table = sum(1 << row for row in np.flatnonzero(outputs).tolist())
        if len(operands) == 2 and table in (_FIRST, _SECOND):
            return operands[table == _SECOND]
        if len(operands) == 2 and table == _NOT_AND:
            table, operands = AND_NOT, operands[::-1]
        wire = self.netlist.gate(table, *operands)
        if wire == len(self.wires):
            self.wires = np.vstack([self.wires, outputs[classes]])
        return wire
