"""The heuristics by which the circuit search in `synthesis.py` chooses the operands of a gate.

`wires[wire, row]` is the value of each existing wire in each row of a truth table. Every function
here scores all the wires, or all pairs of them, at once with NumPy. A choice of wires divides a
goal's rows into *groups*, in each of which those wires have the same values. `ternary` means that
a gate may have three operands instead of two.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Bits = NDArray[np.bool_]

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


def candidate_operands(
    wires: Bits, goal: Goal, ternary: bool, rng: Generator
) -> Iterator[list[int]]:
    """Yield lists of wires over which one gate may meet the goal, the shortest lists first.

    For every on row and every off row, some operand must differ between the two. This function
    tests a random sample of such pairs of rows, so the caller must check each candidate in full. A
    wire's bit mask says which samples it fails to tell apart, and the masks of a candidate's wires
    must have no bit in common. The first 64 samples rule out nearly every choice.
    """
    on, off = (rows[rng.integers(len(rows), size=_SAMPLES)] for rows in goal.on_and_off_rows())
    failures = _pack_bits(wires[:, on] == wires[:, off])
    first_word = failures[:, 0].copy()
    pairs = _all_pairs(len(wires))
    pair_failures = first_word[pairs[0]] & first_word[pairs[1]]

    def filter_by_all_samples(choices: NDArray[np.intp]) -> Iterator[list[int]]:
        fails = np.bitwise_and.reduce(failures[choices]).any(axis=1)
        yield from choices.T[~fails].tolist()

    yield from filter_by_all_samples(np.flatnonzero(first_word == 0)[None])
    yield from filter_by_all_samples(pairs[:, pair_failures == 0])
    if ternary:
        # Two random wires fail 16 of the 64 samples. Only pairs that do as well get a third wire.
        promising = np.flatnonzero(np.bitwise_count(pair_failures) <= 16)
        passes = (pair_failures[promising, None] & first_word) == 0
        pair, third = np.divmod(np.flatnonzero(passes), len(wires))
        yield from filter_by_all_samples(np.vstack([pairs[:, promising[pair]], third]))


def best_partial_operands(
    wires: Bits, goal: Goal, ternary: bool, rng: Generator
) -> tuple[list[int], float]:
    """Choose all but one operand of the goal's final gate, so as to leave the easiest goal.

    Return those wires, and the bits of difficulty that they save.
    """
    on, off = _group_sizes(wires, goal, in_pairs=ternary)
    # A group that is not mixed drops out. The rest are inverted so that their minority is on.
    minority = np.minimum(on, off)
    majority = np.where(minority > 0, np.maximum(on, off), 0)
    remaining = _difficulty(minority.sum(axis=0), majority.sum(axis=0))
    best = int(np.argmin(remaining + _NOISE_BITS * rng.random(len(remaining))))
    saving = _difficulty(on[:, 0].sum(), off[:, 0].sum()) - remaining[best]
    operands = _all_pairs(len(wires))[:, best].tolist() if ternary else [best]
    return operands, float(saving)


def best_splitting_wire(wires: Bits, goal: Goal, rng: Generator) -> int:
    """Return the wire that splits the goal's rows into the two easiest parts, neither empty."""
    on, off = _group_sizes(wires, goal, in_pairs=False)
    scores = _difficulty(on, off).sum(axis=0) + _NOISE_BITS * rng.random(len(wires))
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
            both = sum(
                np.bitwise_count(column[first] & column[second]).astype(np.intp)
                for column in words.T
            )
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
