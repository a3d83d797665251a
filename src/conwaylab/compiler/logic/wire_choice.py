"""Which known wires would help `synthesis` most, weighing all of them at once.

`wires` is [wire, row of the truth table].
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Bits = NDArray[np.bool_]

_LOG_FACTORIALS = np.cumsum(np.log2(np.maximum(np.arange(513), 1)))
_CHANCE = 1.5  # bits of noise, so that each attempt chooses differently


class Goal(NamedTuple):
    rows: NDArray[np.intp]
    wanted: Bits

    def is_mixed(self) -> bool:
        return bool(self.wanted.any() and not self.wanted.all())

    def part(self, chosen: Bits) -> "Goal":
        return Goal(self.rows[chosen], self.wanted[chosen])

    def turned(self, chosen: Bits) -> "Goal":
        return Goal(self.rows, self.wanted ^ chosen)

    def on_and_off(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        return self.rows[self.wanted], self.rows[~self.wanted]


def likely_operands(wires: Bits, goal: Goal, ternary: bool, rng: Generator) -> Iterator[list[int]]:
    """Wires that may meet the goal in one gate, fewest first.

    Between them they must tell every on row from every off row. A word for each wire says which
    of 64 such couples it confuses, and that rules out nearly every choice.
    """
    on, off = (rows[rng.integers(len(rows), size=256)] for rows in goal.on_and_off())
    confused = _words(wires[:, on] == wires[:, off])
    word, pairs = confused[:, 0].copy(), _pairs(len(wires))
    both = word[pairs[0]] & word[pairs[1]]

    def sifted(choices: NDArray[np.intp]) -> Iterator[list[int]]:
        yield from choices.T[~np.bitwise_and.reduce(confused[choices]).any(axis=1)].tolist()

    yield from sifted(np.flatnonzero(word == 0)[None])
    yield from sifted(pairs[:, both == 0])
    if ternary:
        hopeful = np.flatnonzero(np.bitwise_count(both) <= 16)  # no worse than chance
        which, third = np.divmod(np.flatnonzero(both[hopeful, None] & word == 0), len(word))
        yield from sifted(np.vstack([pairs[:, hopeful[which]], third]))


def best_start(wires: Bits, goal: Goal, ternary: bool, rng: Generator) -> tuple[list[int], float]:
    """All but one operand for the goal's last gate, and the bits of difficulty that they save."""
    on, off = _class_sizes(wires, goal, in_pairs=ternary)
    fewer = np.minimum(on, off)
    left = _difficulty(fewer.sum(axis=0), (np.maximum(on, off) * (fewer > 0)).sum(axis=0))
    best = int(np.argmin(left + _CHANCE * rng.random(len(left))))
    saving = _difficulty(on[:, 0].sum(), off[:, 0].sum()) - left[best]
    return _pairs(len(wires))[:, best].tolist() if ternary else [best], float(saving)


def best_cut(wires: Bits, goal: Goal, rng: Generator) -> int:
    """The wire that cuts the goal into the two easiest parts."""
    on, off = _class_sizes(wires, goal, in_pairs=False)
    left = _difficulty(on, off).sum(axis=0) + _CHANCE * rng.random(len(wires))
    return int(np.argmin(np.where((on + off).all(axis=0), left, np.inf)))


def _difficulty(on: Any, off: Any) -> Any:
    """Mostly the information in which rows are on. Few wires are lopsided, so size counts too."""
    bits = _LOG_FACTORIALS[on + off] - _LOG_FACTORIALS[on] - _LOG_FACTORIALS[off]
    return 0.7 * bits + 0.3 * (on + off) * (on * off > 0)


def _class_sizes(wires: Bits, goal: Goal, in_pairs: bool) -> NDArray[np.intp]:
    """[on or off, class, wire or pair of wires]: how many rows there are."""
    sizes = []
    for rows in goal.on_and_off():
        words = _words(wires[:, rows])
        ones = np.bitwise_count(words).sum(axis=1, dtype=np.intp)
        if in_pairs:
            first, second = _pairs(len(wires))
            both = sum(np.bitwise_count(w[first] & w[second]).astype(np.intp) for w in words.T)
            a, b = ones[first] - both, ones[second] - both
            sizes.append([both, a, b, len(rows) - both - a - b])
        else:
            sizes.append([ones, len(rows) - ones])
    return np.array(sizes)


def _words(bits: Bits) -> NDArray[np.uint64]:
    padded = np.zeros((len(bits), -(-bits.shape[1] // 64) * 64), bool)
    padded[:, : bits.shape[1]] = bits
    return np.packbits(padded, axis=1).view(np.uint64)


@lru_cache(maxsize=32)
def _pairs(wires: int) -> NDArray[np.intp]:
    return np.stack(np.triu_indices(wires, 1))
