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

To choose a gate's operands, the search scores all the wires, or all pairs of them, at once with
NumPy. It prefers those that leave the goal with the least *difficulty*.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from conwaylab.compiler.logic.circuit import AND_NOT, XOR, Circuit, Netlist

Bits = NDArray[np.bool_]

# These are the truth tables of the gates `a`, `b` and `~a & b`.
_COPY_FIRST, _COPY_SECOND, _NOT_AND = 0b1100, 0b1010, 0b0010
# Method 2 is used if it saves enough bits of difficulty. Each attempt draws that threshold from one
# of these ranges, according to whether gates are ternary.
_MIN_SAVING_RANGE = {False: (4, 6), True: (5, 7)}
_MAX_ROWS = 512  # A table has a row for each 3×3 neighbourhood.
_LOG_FACTORIALS = np.cumsum(np.log2(np.maximum(np.arange(_MAX_ROWS + 1), 1)))
_NOISE_BITS = 1.5  # Up to this much is added to each score, so that attempts choose differently.
_SAMPLES = 256


class Goal(NamedTuple):
    """A Goal lists some rows of a truth table, and the output that is wanted in each of them."""

    rows: NDArray[np.intp]
    wanted: Bits

    def is_mixed(self) -> bool:
        """Return whether some rows want a 1 and others want a 0."""
        return bool(self.wanted.any() and not self.wanted.all())

    def select(self, mask: Bits) -> "Goal":
        return Goal(self.rows[mask], self.wanted[mask])

    def invert_where(self, mask: Bits) -> "Goal":
        return Goal(self.rows, self.wanted ^ mask)

    def on_and_off_rows(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Return the rows that want a 1, and those that want a 0."""
        return self.rows[self.wanted], self.rows[~self.wanted]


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
        operands, saving = self._best_partial_operands(goal)
        if saving >= self.min_saving:
            return self._complete_gate(operands, goal)
        splitter = self._best_splitting_wire(goal)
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
        for operands in self._candidate_operands(goal):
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

    def _candidate_operands(self, goal: Goal) -> Iterator[list[int]]:
        """Yield lists of wires over which one gate may meet the goal, the shortest lists first.

        For every on row and every off row, some operand must differ between the two. This tests a
        random sample of such pairs of rows, so the caller must check each candidate in full. A
        wire's bit mask says which samples it fails to tell apart, and the masks of a candidate's
        wires must have no bit in common. The first 64 samples rule out nearly every choice.
        """
        on, off = (self.rng.choice(rows, _SAMPLES) for rows in goal.on_and_off_rows())
        failures = _pack_bits(self.wires[:, on] == self.wires[:, off])
        first_word = failures[:, 0].copy()
        pairs = _all_pairs(len(self.wires))
        pair_failures = first_word[pairs[0]] & first_word[pairs[1]]

        def filter_by_all_samples(choices: NDArray[np.intp]) -> Iterator[list[int]]:
            fails = np.bitwise_and.reduce(failures[choices]).any(axis=1)
            yield from choices.T[~fails].tolist()

        yield from filter_by_all_samples(np.flatnonzero(first_word == 0)[None])
        yield from filter_by_all_samples(pairs[:, pair_failures == 0])
        if self.ternary:
            # Two random wires fail 16 of the 64 samples. Only pairs as good get a third wire.
            promising = np.flatnonzero(np.bitwise_count(pair_failures) <= 16)
            passes = (pair_failures[promising, None] & first_word) == 0
            pair, third = np.divmod(np.flatnonzero(passes), len(self.wires))
            yield from filter_by_all_samples(np.vstack([pairs[:, promising[pair]], third]))

    def _best_partial_operands(self, goal: Goal) -> tuple[list[int], float]:
        """Choose all but one operand of the goal's final gate, so as to leave the easiest goal.

        Return those wires, and the bits of difficulty that they save.
        """
        on, off = _group_sizes(self.wires, goal, in_pairs=self.ternary)
        # A group that is not mixed drops out. The rest are inverted so that their minority is on.
        minority = np.minimum(on, off)
        majority = np.where(minority > 0, np.maximum(on, off), 0)
        remaining = _difficulty(minority.sum(axis=0), majority.sum(axis=0))
        best = int(np.argmin(remaining + _NOISE_BITS * self.rng.random(len(remaining))))
        saving = _difficulty(on[:, 0].sum(), off[:, 0].sum()) - remaining[best]
        operands = _all_pairs(len(self.wires))[:, best].tolist() if self.ternary else [best]
        return operands, float(saving)

    def _best_splitting_wire(self, goal: Goal) -> int:
        """Return the wire that splits the goal's rows into the two easiest parts, neither empty."""
        on, off = _group_sizes(self.wires, goal, in_pairs=False)
        scores = _difficulty(on, off).sum(axis=0) + _NOISE_BITS * self.rng.random(len(self.wires))
        has_two_parts = (on + off).all(axis=0)
        return int(np.argmin(np.where(has_two_parts, scores, np.inf)))


def _difficulty(on: Any, off: Any) -> Any:
    """Estimate, in bits, how hard it is to separate so many on rows from so many off rows.

    The main term is the information needed to say which rows are on. That understates a lopsided
    goal, since few wires are lopsided, so the number of rows counts too.
    """
    information = _LOG_FACTORIALS[on + off] - _LOG_FACTORIALS[on] - _LOG_FACTORIALS[off]
    mixed_rows = np.where(on * off > 0, on + off, 0)
    return 0.7 * information + 0.3 * mixed_rows


def _group_sizes(wires: Bits, goal: Goal, in_pairs: bool) -> NDArray[np.intp]:
    """Count the goal's rows, in an array indexed by [on or off, group, wire or pair of wires]."""
    sizes = []
    for rows in goal.on_and_off_rows():
        words = _pack_bits(wires[:, rows])
        ones = np.bitwise_count(words).sum(axis=1, dtype=np.intp)
        if in_pairs:
            first, second = _all_pairs(len(wires))
            overlaps = (column[first] & column[second] for column in words.T)
            both = sum(np.bitwise_count(each).astype(np.intp) for each in overlaps)
            only_first, only_second = ones[first] - both, ones[second] - both
            neither = len(rows) - both - only_first - only_second
            sizes.append([both, only_first, only_second, neither])
        else:
            sizes.append([ones, len(rows) - ones])
    return np.array(sizes)


def _pack_bits(bits: Bits) -> NDArray[np.uint64]:
    """Pack each row of an array into 64-bit words, padding it with zeros."""
    height, width = bits.shape
    padded = np.zeros((height, (width + 63) // 64 * 64), bool)
    padded[:, :width] = bits
    return np.packbits(padded, axis=1).view(np.uint64)


@lru_cache(maxsize=32)
def _all_pairs(wire_count: int) -> NDArray[np.intp]:
    """Return an array whose columns are the pairs of different wires."""
    return np.stack(np.triu_indices(wire_count, 1))
