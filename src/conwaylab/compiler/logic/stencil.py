"""A rule as two circuits that every engine builds its inner loop from.

`across` turns a cell and its two side neighbours into a few wires. `down` turns those of four
consecutive rows into the next state of the two middle cells. So a row's wires are made once
and used three times, and the two results share the work on the rows between them.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from conwaylab.compiler.logic.circuit import (
    OR,
    Circuit,
    Netlist,
    bitwise_gate,
    variables,
)
from conwaylab.compiler.logic.known_circuits import KNOWN_CIRCUITS
from conwaylab.compiler.logic.synthesis import circuits
from conwaylab.core.rule import Rule
from conwaylab.core.rule_forms import Logic
from conwaylab.rules.hensel import BIT_AT, CENTRE

# The summaries of the row above a cell, of its own row and of the row below.
Rows = tuple[Sequence[int], Sequence[int], Sequence[int]]
Features = Callable[[Netlist, Rows, bool], list[int]]

_NINE = variables(9)
_ANY_OF_NINE = bytes(n > 0 for n in range(512))


class Stencil(NamedTuple):
    """`across` takes the west, own and east cell of each plane that neighbours see.

    `down` takes what that gives for each row, and then the other planes of the upper and of the
    lower cell. It gives all planes of the upper cell, then all planes of the lower.
    """

    across: Circuit
    down: Circuit

    @property
    def seen_planes(self) -> int:
        return self.across.inputs // 3


@lru_cache(maxsize=256)
def stencils(rule: Rule, ternary: bool) -> tuple[Stencil, ...]:
    """A stencil for each phase of the rule."""
    assert rule.logic, "engines that compile a rule refuse one without logic"
    return tuple(_stencil(rule, rule.logic, tables, ternary) for tables in rule.logic.tables)


def _stencil(rule: Rule, logic: Logic, tables: Sequence[bytes], ternary: bool) -> Stencil:
    row = Netlist(3 * logic.seen_planes, ternary)
    west, own, east = (range(side, row.inputs, 3) for side in range(3))
    shown = zip(*(row.apply(logic.signals, cell) for cell in (west, own, east)), strict=True)
    summaries = [_summary(row, three, table) for three, table in zip(shown, tables, strict=True)]
    outputs = list(dict.fromkeys([*chain(*summaries), *own]))
    unseen = rule.planes - logic.seen_planes
    down = Netlist(4 * len(outputs) + 2 * unseen, ternary)

    def in_row(number: int, wires: Sequence[int]) -> list[int]:
        return [number * len(outputs) + outputs.index(wire) for wire in wires]

    mask = sum(BIT_AT[offset] for offset in rule.offsets)
    answers = [
        _answers(down, [in_row(number, summary) for number in range(4)], table, mask)
        for summary, table in zip(summaries, tables, strict=True)
    ]
    planes = []
    for which, answered in enumerate(zip(*answers, strict=True)):
        first = 4 * len(outputs) + which * unseen
        cell = [*in_row(1 + which, own), *range(first, first + unseen)]
        planes += down.apply(logic.next_planes, cell, answered)
    return Stencil(row.finish(outputs), down.finish(planes))


def _summary(net: Netlist, three: Sequence[int], table: bytes) -> Sequence[int]:
    """What a table needs of three cells: one wire, or three with the middle cell in the middle."""
    if table == _ANY_OF_NINE:
        return [net.gate(OR, net.gate(OR, three[0], three[1]), three[2])]
    if not _is_totalistic(table):
        return three
    total, carry = net.full_adder(*three)
    return total, three[1], carry


def _answers(net: Netlist, rows: Sequence[Sequence[int]], table: bytes, mask: int) -> list[int]:
    """What a table says of the upper and the lower cell, from the summaries of four rows."""
    if table == _ANY_OF_NINE:
        shared = net.gate(OR, *rows[1], *rows[2])
        return [net.gate(OR, shared, *outer) for outer in (rows[0], rows[3])]
    if known := KNOWN_CIRCUITS.get((table, net.ternary)):
        sums = [wire for summary in rows for wire in summary[::2]]
        return known.run([*sums, rows[1][1], rows[2][1]], net.gate)
    features, circuit = (
        _from_row_sums(table, net.ternary)
        if _is_totalistic(table)
        else _from_cells(mask, table, net.ternary)
    )
    views = ((rows[0], rows[1], rows[2]), False), ((rows[1], rows[2], rows[3]), True)
    return [circuit.run(features(net, view, is_lower), net.gate)[0] for view, is_lower in views]


def _is_totalistic(table: bytes) -> bool:
    """Whether only the centre and the number of live neighbours matter."""
    fates = {(n & CENTRE, n.bit_count()): alive for n, alive in enumerate(table)}
    return all(fates[n & CENTRE, n.bit_count()] == alive for n, alive in enumerate(table))


@lru_cache(maxsize=16)
def _from_row_sums(table: bytes, ternary: bool) -> tuple[Features, Circuit]:
    def features(net: Netlist, rows: Rows, is_lower: bool) -> list[int]:
        # The two rows that both cells see go first, so that their half of each adder is shared.
        shared_first = rows if is_lower else (*rows[1:], rows[0])
        ones, spill = net.full_adder(*(row[0] for row in shared_first))
        twos, fours = net.full_adder(*(row[2] for row in shared_first))
        second, carry = net.half_adder(spill, twos)
        return [rows[1][1], ones, spill, twos, fours, second, *net.half_adder(fours, carry)]

    row = Netlist(3, ternary)
    across = row.finish(_summary(row, range(3), table))
    signals = [across.run(_NINE[start : start + 3], bitwise_gate) for start in (0, 3, 6)]
    return features, _smallest(features, signals, table, ternary, effort=50)


@lru_cache(maxsize=16)
def _from_cells(mask: int, table: bytes, ternary: bool) -> tuple[Features, Circuit]:
    def features(net: Netlist, rows: Rows, is_lower: bool) -> list[int]:
        nine = [wire for row in rows for wire in row]
        return nine + net.count([wire for n, wire in enumerate(nine) if mask & 256 >> n])

    signals = [_NINE[start : start + 3] for start in (0, 3, 6)]
    return features, _smallest(features, signals, table, ternary, effort=300)


def _smallest(
    features: Features,
    rows: Sequence[Sequence[int]],
    table: bytes,
    ternary: bool,
    effort: int,
) -> Circuit:
    """The smallest circuit from the features to the answer, in attempts of about `effort` gates.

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
