"""A small circuit for a truth table, by greedy search with restarts.

A goal is two sets of table rows, held as bits: those where the result must be on and those where
it must be off. The other rows are free, and that freedom is what lets earlier wires be reused.
Every wire is off in row 0, so the only gates needed are AND, OR, XOR and AND-NOT: a complement is
carried along as a flag, and cancels at the end.
"""

import random
from collections.abc import Sequence

from conwaylab.compiler.circuit import AND, AND_NOT, OR, XOR, Circuit, Netlist

# A wire and whether it is complemented.
Literal = tuple[int, bool]


def synthesise(
    signals: Sequence[int], on: int, off: int, splits: Sequence[int], ternary: bool, effort: int
) -> Circuit:
    """A circuit over `signals`, which are truth tables, that is 1 in `on` and 0 in `off`.

    The signals numbered in `splits` must together tell `on` from `off`. The search stops once it
    has made about `effort` gates, and is seeded, so a rule always gets the same circuit.
    """
    rng = random.Random(0)
    attempts = []
    while effort > 0:
        search = _Search(signals, splits, ternary, rng)
        wire, _ = search.reach(on, off)
        attempts.append(search.netlist.finish([wire]))
        effort -= len(search.netlist.gates) + 4
    return min(attempts, key=lambda circuit: len(circuit.gates))


class _Search:
    def __init__(
        self, signals: Sequence[int], splits: Sequence[int], ternary: bool, rng: random.Random
    ) -> None:
        self.netlist = Netlist(len(signals), ternary)
        self.tables = list(signals)
        self.splits = rng.sample(splits, len(splits))
        self.greed = rng.uniform(0.25, 0.6)
        self.rng = rng

    def reach(self, on: int, off: int) -> Literal:
        """A literal that meets the goal."""
        if not on or not off:
            return self._xor((0, False), (0, bool(on)))
        care = on | off
        seen: dict[int, Literal] = {}
        for wire, table in enumerate(self.tables):
            part = table & care
            seen.setdefault(part, (wire, False))
            seen.setdefault(part ^ care, (wire, True))
        if on in seen:
            return seen[on]
        for part, literal in seen.items():
            if part ^ on in seen:
                return self._xor(literal, seen[part ^ on])
        return self._factor(on, off, seen) or self._split(on, off)

    def _factor(self, on: int, off: int, seen: dict[int, Literal]) -> Literal | None:
        """The goal, or its complement, as the AND of a known literal and an easier goal."""
        best_share, best = self.greed, None
        for inverted, keep, drop in ((False, on, off), (True, off, on)):
            covers = [part for part in seen if part & keep == keep]
            covers.sort(key=int.bit_count)
            for first in covers[:12]:
                for second in covers:
                    if first & second == keep:
                        return _flip(self._and(seen[first], seen[second]), inverted)
            if covers and (share := 1 - (covers[0] & drop).bit_count() / drop.bit_count()):
                share *= self.rng.uniform(0.8, 1.25)
                if share > best_share:
                    best_share, best = share, (inverted, keep, drop, covers[0])
        if not best:
            return None
        inverted, keep, drop, cover = best
        return _flip(self._and(seen[cover], self.reach(keep, drop & cover)), inverted)

    def _split(self, on: int, off: int) -> Literal:
        """Meet the goal on one side of a signal, then correct the other side with an XOR."""
        care = on | off
        wire = next(wire for wire in self.splits if self.tables[wire] & care not in (0, care))
        side = (wire, self.rng.random() < 0.5)
        there = self._table(side)
        if not on & ~there or not off & ~there:
            inverted = bool(on & ~there)
            keep, drop = (off, on) if inverted else (on, off)
            return _flip(self._and(side, self.reach(keep, drop & there)), inverted)
        guess = self.reach(on & ~there, off & ~there)
        wrong = (self._table(guess) ^ on) & care
        if not wrong:
            return guess
        if wrong == care & there:
            return self._xor(guess, side)
        return self._xor(guess, self._and(side, self.reach(wrong, care & there & ~wrong)))

    def _table(self, literal: Literal) -> int:
        return ~self.tables[literal[0]] if literal[1] else self.tables[literal[0]]

    def _wire(self, table: int, a: int, b: int, value: int) -> int:
        wire = self.netlist.gate(table, a, b)
        if wire == len(self.tables):
            self.tables.append(value)
        return wire

    def _xor(self, a: Literal, b: Literal) -> Literal:
        return self._wire(XOR, a[0], b[0], self.tables[a[0]] ^ self.tables[b[0]]), a[1] != b[1]

    def _and(self, a: Literal, b: Literal) -> Literal:
        value = self._table(a) & self._table(b)
        if a[1] and b[1]:
            return self._wire(OR, a[0], b[0], ~value), True
        if a[1]:
            a, b = b, a
        return self._wire(AND_NOT if b[1] else AND, a[0], b[0], value), False


def _flip(literal: Literal, inverted: bool) -> Literal:
    return literal[0], literal[1] != inverted
