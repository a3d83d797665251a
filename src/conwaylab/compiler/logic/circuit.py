"""Boolean circuits, and a netlist in which to build them.

Wires are numbered: first the inputs, then one for each gate. A gate's truth table is indexed by its
operands, with the first as the highest bit.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partialmethod
from typing import NamedTuple, TypeVar, cast

from conwaylab.core.rule_forms import Wires

Value = TypeVar("Value")

AND, OR, XOR, AND_NOT, NOR = 0b1000, 0b1110, 0b0110, 0b0100, 0b0001
XOR3, MAJORITY = 0b10010110, 0b11101000


class Gate(NamedTuple):
    table: int
    operands: tuple[int, ...]


class Circuit(NamedTuple):
    inputs: int
    gates: tuple[Gate, ...]
    outputs: tuple[int, ...]

    def run(self, inputs: Sequence[Value], gate: Callable[..., Value]) -> list[Value]:
        """The outputs for any kind of value, given how to make `gate(table, *operands)` of it."""
        wires = list(inputs)
        for table, operands in self.gates:
            wires.append(gate(table, *(wires[wire] for wire in operands)))
        return [wires[wire] for wire in self.outputs]


def bitwise_gate(table: int, *operands: int) -> int:
    """A gate applied to every bit of some integers."""
    result = 0
    for row in range(1 << len(operands)):
        if table >> row & 1:
            term = -1
            for place, operand in enumerate(reversed(operands)):
                term &= operand if row >> place & 1 else ~operand
            result |= term
    return result


def variables(count: int) -> list[int]:
    """The truth table of each of `count` inputs, the first being the index's highest bit."""
    rows = range(1 << count)
    return [sum(1 << row for row in rows if row >> bit & 1) for bit in reversed(range(count))]


class Netlist:
    """A circuit under construction. Asking twice for a gate gives the same wire."""

    def __init__(self, inputs: int, ternary: bool = False) -> None:
        self.inputs = inputs
        self.ternary = ternary
        self.gates: list[Gate] = []
        self._wires: dict[Gate, int] = {}

    def gate(self, table: int, *operands: int) -> int:
        gate = Gate(table, operands)
        if gate not in self._wires:
            self._wires[gate] = self.inputs + len(self.gates)
            self.gates.append(gate)
        return self._wires[gate]

    def apply(self, function: Callable[..., Wires], *arguments: Sequence[int]) -> list[int]:
        """Add the gates of one of a rule's functions, which takes and gives lists of wires."""
        results = function(*([_Wire(self, number) for number in each] for each in arguments))
        return [cast(_Wire, wire).number for wire in results]

    def half_adder(self, a: int, b: int) -> tuple[int, int]:
        return self.gate(XOR, a, b), self.gate(AND, a, b)

    def full_adder(self, a: int, b: int, c: int) -> tuple[int, int]:
        """Sum and carry. Adders with the same `a` and `b` share gates."""
        if self.ternary:
            return self.gate(XOR3, a, b, c), self.gate(MAJORITY, a, b, c)
        partial, first_carry = self.half_adder(a, b)
        total, second_carry = self.half_adder(partial, c)
        return total, self.gate(OR, first_carry, second_carry)

    def count(self, wires: Sequence[int]) -> list[int]:
        """How many of the wires are set, in binary with the lowest bit first."""
        digits, column = [], list(wires)
        while column:
            carries = []
            while len(column) > 1:
                add = self.full_adder if len(column) > 2 else self.half_adder
                total, carry = add(*column[:3])
                column = [*column[3:], total]
                carries.append(carry)
            digits.append(column[0])
            column = carries
        return digits

    def finish(self, outputs: Sequence[int]) -> Circuit:
        """The circuit of these outputs, with no gate that they do not need."""
        circuit = _pruned(Circuit(self.inputs, tuple(self.gates), tuple(outputs)))
        return _pruned(_fused(circuit)) if self.ternary else circuit


@dataclass(frozen=True)
class _Wire:
    net: Netlist
    number: int

    def _gate(self, table: int, other: "_Wire") -> "_Wire":
        return _Wire(self.net, self.net.gate(table, self.number, other.number))

    __and__ = partialmethod(_gate, AND)
    __or__ = partialmethod(_gate, OR)
    __xor__ = partialmethod(_gate, XOR)
    __sub__ = partialmethod(_gate, AND_NOT)

    def __invert__(self) -> "_Wire":
        return self._gate(NOR, self)


def _pruned(circuit: Circuit) -> Circuit:
    """The needed gates, each just before its first use, which keeps few values in registers."""
    renamed = {wire: wire for wire in range(circuit.inputs)}
    gates: list[Gate] = []

    def keep(wire: int) -> int:
        if wire not in renamed:
            table, operands = circuit.gates[wire - circuit.inputs]
            gates.append(Gate(table, tuple(keep(operand) for operand in operands)))
            renamed[wire] = circuit.inputs + len(gates) - 1
        return renamed[wire]

    outputs = tuple(keep(wire) for wire in circuit.outputs)
    return Circuit(circuit.inputs, tuple(gates), outputs)


_THREE = variables(3)


@cache
def ternary_table(table: int, operands: int) -> int:
    """A gate's table for an instruction with three operands, of which the last may be ignored."""
    return bitwise_gate(table, *_THREE[:operands]) & 0xFF


def _fused(circuit: Circuit) -> Circuit:
    """Fold each gate that has one user into that user, where three operands suffice for both."""
    uses = Counter([*circuit.outputs, *(wire for gate in circuit.gates for wire in gate.operands)])
    gates = dict(enumerate(circuit.gates, circuit.inputs))
    for wire in gates:
        for inner in gates[wire].operands:
            if inner not in gates or uses[inner] > 1:
                continue
            outer = gates[wire]
            merged = sorted({*outer.operands, *gates[inner].operands} - {inner})
            if 2 <= len(merged) <= 3:
                tables = dict(zip(merged, _THREE[-len(merged) :], strict=True))
                operands = (tables[operand] for operand in gates[inner].operands)
                tables[inner] = bitwise_gate(gates[inner].table, *operands)
                table = bitwise_gate(outer.table, *(tables[operand] for operand in outer.operands))
                gates[wire] = Gate(table % (1 << (1 << len(merged))), tuple(merged))
    return circuit._replace(gates=tuple(gates.values()))
