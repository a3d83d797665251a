"""A rule as two circuits that every engine builds its inner loop from.

`across` turns a cell and its two side neighbours into a few signals. `down` turns the signals of
four consecutive rows into the next state of the two middle cells. So a row's signals are made once
and used three times, and the two results share the work on the rows between them.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from conwaylab.compiler.logic.circuit import (
    AND,
    AND_NOT,
    OR,
    XOR,
    Circuit,
    Netlist,
    bitwise_gate,
    variables,
)
from conwaylab.compiler.logic.known_circuits import KNOWN_CIRCUITS
from conwaylab.compiler.logic.synthesis import circuits
from conwaylab.core.hensel import CENTRE
from conwaylab.core.rule import NEIGHBOURS, Rule

# The signals of the row above a cell, of its own row and of the row below.
Rows = tuple[Sequence[int], Sequence[int], Sequence[int]]
Features = Callable[[Netlist, Rows, bool], list[int]]

_NINE = variables(9)


class Stencil(NamedTuple):
    """`down` takes each row's three signals, then the age planes of the upper and the lower cell.

    It gives all planes of the upper cell, then all planes of the lower.
    """

    across: Circuit
    down: Circuit


@lru_cache(maxsize=256)
def stencils(rule: Rule, ternary: bool) -> tuple[Stencil, ...]:
    """A stencil for each phase of the rule."""
    return tuple(_stencil(rule, table, ternary) for table in rule.phases)


def _stencil(rule: Rule, table: bytes, ternary: bool) -> Stencil:
    ages = rule.planes - 1
    row = Netlist(3, ternary)
    down = Netlist(12 + 2 * ages, ternary)
    rows = [range(start, start + 3) for start in range(0, 12, 3)]
    if _is_totalistic(table):
        total, carry = row.full_adder(0, 1, 2)
        across = row.finish([total, 1, carry])
        if known := KNOWN_CIRCUITS.get((table, ternary)):
            sums = [wire for signals in rows for wire in signals[::2]]
            fates = known.run([*sums, rows[1][1], rows[2][1]], down.gate)
        else:
            fates = _fates(down, rows, _from_row_sums(across, table, ternary))
    else:
        across = row.finish([0, 1, 2])
        fates = _fates(down, rows, _from_cells(NEIGHBOURS[rule.neighbourhood], table, ternary))
    planes = []
    for which, fate in enumerate(fates):
        age = range(12 + which * ages, 12 + (which + 1) * ages)
        planes += _aged(down, rule.states, rows[1 + which][1], fate, age)
    return Stencil(across, down.finish(planes))


def _is_totalistic(table: bytes) -> bool:
    """Whether only the centre and the number of live neighbours matter."""
    fates = {(n & CENTRE, n.bit_count()): alive for n, alive in enumerate(table)}
    return all(fates[n & CENTRE, n.bit_count()] == alive for n, alive in enumerate(table))


def _fates(
    net: Netlist, rows: Sequence[Sequence[int]], logic: tuple[Features, Circuit]
) -> list[int]:
    features, circuit = logic
    views = ((rows[0], rows[1], rows[2]), False), ((rows[1], rows[2], rows[3]), True)
    return [circuit.run(features(net, view, is_lower), net.gate)[0] for view, is_lower in views]


def _from_row_sums(across: Circuit, table: bytes, ternary: bool) -> tuple[Features, Circuit]:
    def features(net: Netlist, rows: Rows, is_lower: bool) -> list[int]:
        # The two rows that both cells see go first, so that their half of each adder is shared.
        shared_first = rows if is_lower else (*rows[1:], rows[0])
        ones, spill = net.full_adder(*(row[0] for row in shared_first))
        twos, fours = net.full_adder(*(row[2] for row in shared_first))
        second, carry = net.half_adder(spill, twos)
        return [rows[1][1], ones, spill, twos, fours, second, *net.half_adder(fours, carry)]

    signals = [across.run(_NINE[start : start + 3], bitwise_gate) for start in (0, 3, 6)]
    return features, _logic(features, signals, table, ternary, effort=50)


def _from_cells(mask: int, table: bytes, ternary: bool) -> tuple[Features, Circuit]:
    def features(net: Netlist, rows: Rows, is_lower: bool) -> list[int]:
        nine = [wire for row in rows for wire in row]
        return nine + net.count([wire for n, wire in enumerate(nine) if mask & 256 >> n])

    signals = [_NINE[start : start + 3] for start in (0, 3, 6)]
    return features, _logic(features, signals, table, ternary, effort=300)


def _logic(
    features: Features,
    rows: Sequence[Sequence[int]],
    table: bytes,
    ternary: bool,
    effort: int,
) -> Circuit:
    """The smallest circuit from the features to the fate, in attempts of about `effort` gates.

    `rows` holds truth tables.
    """
    net = Netlist(9, ternary)
    maker = net.finish(features(net, (range(3), range(3, 6), range(6, 9)), False))
    signals = maker.run([signal for row in rows for signal in row], bitwise_gate)
    bits = np.array([[signal >> row & 1 for row in range(512)] for signal in signals], bool)
    search, attempts = circuits(bits, np.frombuffer(table, bool), ternary), []
    while effort > 0:
        attempts.append(next(search))
        effort -= len(attempts[-1].gates) + 4

    def size(circuit: Circuit) -> int:
        """The features that it uses count too."""
        whole = Netlist(9)
        return len(whole.finish(circuit.run(maker.run(range(9), whole.gate), whole.gate)).gates)

    return min(attempts, key=size)


def _aged(net: Netlist, states: int, alive: int, fate: int, age: Sequence[int]) -> list[int]:
    """All planes of a cell's next state, given the fate that it would have with two states."""
    if not age:
        return [fate]
    dying = age[0]
    for bit in age[1:]:
        dying = net.gate(OR, dying, bit)
    # Ages never pass the last one, so having all of its bits is enough to tell it.
    last_bits = [bit for place, bit in enumerate(age) if states - 2 >> place & 1]
    is_last = last_bits[0]
    for bit in last_bits[1:]:
        is_last = net.gate(AND, is_last, bit)
    carry = net.gate(OR, dying, net.gate(AND_NOT, alive, fate))
    planes = [net.gate(AND_NOT, fate, dying)]
    for bit in age:
        planes.append(net.gate(AND_NOT, net.gate(XOR, bit, carry), is_last))
        carry = net.gate(AND, bit, carry)
    return planes
