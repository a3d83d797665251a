"""The forms in which engines take a rule: as gates, as data to look up, or as a weighted sum."""

import operator
from collections.abc import Callable, Sequence
from functools import reduce
from typing import NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray

Offset = tuple[int, int]
Spans = tuple[tuple[int, int], ...]  # the first and the last of each run of numbers, in order


class Wire(Protocol):
    """One bit of every cell. It combines as the set of the cells in which it is 1."""

    def __and__(self, other: Self) -> Self: ...
    def __or__(self, other: Self) -> Self: ...
    def __xor__(self, other: Self) -> Self: ...
    def __sub__(self, other: Self) -> Self: ...
    def __invert__(self) -> Self: ...


Wires = Sequence[Wire]


class Logic(NamedTuple):
    """A 3×3 rule as gates over the planes of `bitmap`, which is what the compiler takes.

    Each cell shows its neighbours some `signals`, made from its first `seen_planes` planes. For
    each signal, a table turns its nine bits round a cell into an answer. `next_planes` then has
    all of the cell's own planes and those answers. The defaults make a two-state rule.

    A cell in state 0 may change only in the seen planes. A table is indexed by the nine bits in
    reading order, north-west highest, and its first entry must be 0.
    """

    tables: tuple[tuple[bytes, ...], ...]  # [phase][signal]
    seen_planes: int = 1
    signals: Callable[[Wires], Wires] = lambda seen: seen
    next_planes: Callable[[Wires, Wires], Wires] = lambda planes, answers: answers


def opposite_table(table: bytes) -> bytes:
    """Return the table with every 0 made 1, and every 1 made 0."""
    return bytes(1 - answer for answer in table)


def aged(states: int, planes: Wires, answers: Wires) -> Wires:
    """`next_planes` with dying states. Plane 0 is the live cells, and the others count an age."""
    (alive, *age), (lives,) = planes, answers
    dying = reduce(operator.or_, age)
    # Ages never pass the last one, so having all of its bits is enough to tell it.
    last_bits = (bit for place, bit in enumerate(age) if states - 2 >> place & 1)
    is_last = reduce(operator.and_, last_bits)
    carry, following = dying | (alive - lives), [lives - dying]
    for bit in age:
        following.append((bit ^ carry) - is_last)
        carry = bit & carry
    return following


class DecisionTree(NamedTuple):
    """A 3×3 rule as choices. From the last node, each input's state in turn picks the next node,
    and the last input's picks the fate.
    """

    inputs: tuple[Offset, ...]
    nodes: NDArray[np.uint32]  # [node, state]

    def fate(self, states: Sequence[int]) -> int:
        choice = len(self.nodes) - 1
        for state in states:
            choice = int(self.nodes[choice, state])
        return choice


class Transitions(NamedTuple):
    """A 3×3 rule as a list, of which the first that matches gives the fate.

    The first input is the cell itself, which stays as it is if nothing matches.
    """

    inputs: tuple[Offset, ...]
    masks: NDArray[np.uint8]  # [input, state, byte], with a bit for each transition that allows it
    outputs: NDArray[np.uint8]

    def first_match(self, states: Sequence[int]) -> int | None:
        allowed = np.bitwise_and.reduce(self.masks[range(len(states)), states])
        bits = int.from_bytes(allowed.tobytes(), "little")
        return (bits & -bits).bit_length() - 1 if bits else None

    def fate(self, states: Sequence[int]) -> int:
        match = self.first_match(states)
        return states[0] if match is None else int(self.outputs[match])


Lookup = DecisionTree | Transitions


class WeightedSum(NamedTuple):
    """A rule of any range that sums the signals round a cell, each times the weight of its place.

    By that sum a cell in state 0 may be born, and one in state 1 may survive. Any other that is not
    in state 0 moves on to the next state, and from the last to 0.
    """

    weights: tuple[NDArray[np.int32], ...]  # [row, column], by x + y modulo how many there are
    signals: tuple[int, ...]  # for each state. That of state 0 is 0.
    births: tuple[Spans, ...]  # for each phase
    survivals: tuple[Spans, ...]


def sum_range(weights: NDArray[np.int32], signals: Sequence[int]) -> tuple[int, int]:
    """The lowest and the highest that a tally's sum can be."""
    above, below = (int(weights.sum(where=side)) for side in (weights > 0, weights < 0))
    low, high = min(signals), max(signals)
    return above * low + below * high, above * high + below * low
