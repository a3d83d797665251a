"""The integers, loops and branches that kernels for every target are written with.

A kernel is an inner loop that is generated at run time, usually for one rule. A Python function
generates it by calling the methods of a `Flow`, and each call *emits* (appends) instructions of
LLVM's intermediate representation, or IR. So `a + b` on two `Int`s adds nothing now. It emits an
addition, and returns an `Int` that stands for the sum that the kernel will compute.

IR assigns each value only once. A value that changes from one iteration of a loop to the next must
therefore be declared as *carried* by that loop, which makes a phi node for it.

`cpu.builder` and `gpu.warp` extend Flow with the memory and vector operations of their targets.
`wasm.builder` reuses the CPU's.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial, partialmethod, reduce
from typing import Any, TypeVar

from llvmlite import ir

Vector = Any  # a bare llvmlite value, usually a vector of cells
Operand = Any  # an Int or a Vector
Case = TypeVar("Case", bound=int)
INT64 = ir.IntType(64)
_DEFINED_FOR_ZERO = ir.IntType(1)(0)  # the flag with which LLVM counts all the bits of 0 as zeros


def _operator(instruction: str, *relation: str) -> Callable[[Int, Int | int], Int]:
    """Return an operator method that calls the named method of llvmlite's builder.

    A comparison also takes its `relation`, such as "<".
    """

    def emit(self: Int, other: Int | int) -> Int:
        operation = getattr(self.flow.builder, instruction)
        return Int(self.flow, operation(*relation, self.value, self._operand(other)))

    return emit


@dataclass(frozen=True, eq=False)
class Int:
    """An Int stands for an integer, an address or a vector of integers in a running kernel.

    An operator converts its right operand to the type of its left one, and its result wraps round.
    All operators are unsigned, so `x < n` is false for a negative x. A comparison gives a
    *condition*, which is an Int of one bit.
    """

    flow: Flow
    value: Any

    __add__ = _operator("add")
    __sub__ = _operator("sub")
    __mul__ = _operator("mul")
    __floordiv__ = _operator("udiv")
    __mod__ = _operator("urem")
    __and__ = _operator("and_")
    __or__ = _operator("or_")
    __xor__ = _operator("xor")
    __lshift__ = _operator("shl")
    __rshift__ = _operator("lshr")
    __lt__ = _operator("icmp_unsigned", "<")
    __gt__ = _operator("icmp_unsigned", ">")
    equals = _operator("icmp_unsigned", "==")
    differs_from = _operator("icmp_unsigned", "!=")

    def __invert__(self) -> Int:
        return self ^ -1

    def _operand(self, other: Int | int) -> Any:
        return self.flow.convert(other, self.value.type).value

    @property
    def bits(self) -> int:
        return _width(self.value.type)

    def to(self, bits: int) -> Int:
        """Return this number truncated, or extended with zeros, to a width of `bits`."""
        cast = self.flow.builder.trunc if bits < self.bits else self.flow.builder.zext
        return Int(self.flow, cast(self.value, with_width(self.value.type, bits)))

    def compare_signed(self, relation: str, other: Int | int) -> Int:
        """Return whether a relation such as "<=" holds when both numbers are read as signed."""
        return _operator("icmp_signed", relation)(self, other)

    def where(self, condition: Int, otherwise: Int | int = 0) -> Int:
        """Return this number where the condition holds, and `otherwise` where it does not."""
        chosen = self.flow.builder.select(condition.value, self.value, self._operand(otherwise))
        return Int(self.flow, chosen)

    def unsigned_min(self, other: Int | int) -> Int:
        return self.where(self < other, other)

    def unsigned_max(self, other: Int | int) -> Int:
        return self.where(self > other, other)

    def signed_min(self, other: Int | int) -> Int:
        return self.where(self.compare_signed("<", other), other)

    def signed_max(self, other: Int | int) -> Int:
        return self.where(self.compare_signed(">", other), other)

    def _count_bits(self, intrinsic: str, *flags: Any) -> Int:
        kind = self.value.type
        shape = f"v{kind.count}" if isinstance(kind, ir.VectorType) else ""
        name = f"llvm.{intrinsic}.{shape}i{self.bits}"
        return Int(self.flow, call_intrinsic(self.flow.builder, name, kind, self.value, *flags))

    count_ones = partialmethod(_count_bits, "ctpop")
    count_leading_zeros = partialmethod(_count_bits, "ctlz", _DEFINED_FOR_ZERO)
    count_trailing_zeros = partialmethod(_count_bits, "cttz", _DEFINED_FOR_ZERO)


def or_all(numbers: Iterable[Int]) -> Int:
    """Return the bitwise OR of one or more numbers."""
    return reduce(operator.or_, numbers)


def _width(kind: Any) -> int:
    return int(getattr(kind, "element", kind).width)


def with_width(kind: Any, bits: int) -> Any:
    """Return an integer or vector type like `kind`, whose integers have this many bits."""
    element = ir.IntType(bits)
    return ir.VectorType(element, kind.count) if isinstance(kind, ir.VectorType) else element


def call_intrinsic(builder: ir.IRBuilder, name: str, result_type: Any, *operands: Any) -> Any:
    """Emit a call to the named function, and declare that function if this is its first use."""
    kind = ir.FunctionType(result_type, [operand.type for operand in operands])
    function = builder.module.globals.get(name) or ir.Function(builder.module, kind, name)
    return builder.call(function, operands)


def splat(builder: ir.IRBuilder, scalar: Any, kind: ir.VectorType) -> Vector:
    """Return a vector of this type that has the scalar in every lane."""
    first_lane = builder.insert_element(kind(None), scalar, INT64(0))
    return builder.shuffle_vector(first_lane, first_lane, with_width(kind, 32)(None))


def emit_if_else(builder: ir.IRBuilder, bit: Any, *arms: Callable[[], Any]) -> list[Any]:
    """Emit an `if` with two arms. Return each arm's result, paired with the block it ends in."""
    outcomes = []
    with builder.if_else(bit) as blocks:
        for block, emit in zip(blocks, arms, strict=True):
            with block:
                outcomes.append((emit(), builder.block))
    return outcomes


@dataclass
class LoopState:
    """A LoopState holds the index and the carried values of a loop.

    The loop's body reads `carried`, and sets it to the values for the next iteration. After the
    loop, `carried` holds the final values.
    """

    index: Int
    carried: list[Operand]


class Flow:
    """A Flow emits the body of one function, named `kernel`, whose arguments are 64-bit Ints."""

    def __init__(self, triple: str, argument_count: int, result_type: Any = INT64) -> None:
        self.module = ir.Module()
        self.module.triple = triple
        signature = ir.FunctionType(result_type, [INT64] * argument_count)
        function = ir.Function(self.module, signature, "kernel")
        self.builder = ir.IRBuilder(function.append_basic_block())
        self.arguments = [Int(self, argument) for argument in function.args]

    def convert(self, number: Int | int, kind: Any = INT64) -> Int:
        """Return a number as an Int of an LLVM type. A scalar fills every lane of a vector type."""
        if isinstance(number, int):
            return Int(self, kind(number % (1 << _width(kind))))
        value = number.to(_width(kind)).value
        if isinstance(kind, ir.VectorType) and not isinstance(value.type, ir.VectorType):
            value = splat(self.builder, value, kind)
        return Int(self, value)

    @contextmanager
    def loop(
        self,
        start: Int | int,
        stop: Int | int,
        step: Int | int = 1,
        carried: Sequence[Operand] = (),
    ) -> Iterator[LoopState]:
        """Emit `for index in range(start, stop, step)`, with the `with` block as its body.

        The bounds are signed, and the step must be positive. `carried` gives the first values of
        the variables that the body changes.
        """
        builder = self.builder
        entry, body, after = builder.block, *(builder.append_basic_block() for _ in range(2))
        initial = [self.convert(start), *carried]
        builder.cbranch(initial[0].compare_signed("<", stop).value, body, after)
        builder.position_at_end(body)
        current = self._new_phis(initial, entry)
        state = LoopState(current[0], current[1:])
        yield state
        updated = [state.index + step, *state.carried]
        body_end = builder.block
        builder.cbranch(updated[0].compare_signed("<", stop).value, body, after)
        builder.position_at_end(after)
        final = self._new_phis(initial, entry)
        _add_incoming(current, updated, body_end)
        _add_incoming(final, updated, body_end)
        state.carried = final[1:]

    def do_while(
        self, carried: Sequence[Int | int], emit_body: Callable[..., Sequence[Int]]
    ) -> list[Int]:
        """Emit a loop that runs at least once, and return the final carried values.

        `emit_body` takes the carried values. It returns a condition that says whether to repeat,
        followed by the values for the next iteration.
        """
        builder = self.builder
        entry, body, after = builder.block, *(builder.append_basic_block() for _ in range(2))
        initial = [each if isinstance(each, Int) else self.convert(each) for each in carried]
        builder.branch(body)
        builder.position_at_end(body)
        current = self._new_phis(initial, entry)
        repeats, *updated = emit_body(*current)
        _add_incoming(current, updated, builder.block)
        builder.cbranch(repeats.value, body, after)
        builder.position_at_end(after)
        return updated

    def if_then(self, condition: Int, likely: bool | None = None) -> AbstractContextManager[Any]:
        """Emit the `with` block so that it runs only if the condition holds."""
        block: AbstractContextManager[Any] = self.builder.if_then(condition.value, likely)
        return block

    def branch(
        self,
        condition: Int,
        then: Callable[[], list[Operand]],
        otherwise: Callable[[], list[Operand]],
    ) -> list[Operand]:
        """Emit the two arms of an `if`, and return the values of whichever arm runs."""
        if_true, if_false = emit_if_else(self.builder, condition.value, then, otherwise)
        merged = self._new_phis(*if_true)
        _add_incoming(merged, *if_false)
        return merged

    def switch(self, number: Int, emit: Callable[[Case], None], cases: Iterable[Case]) -> None:
        """Emit `emit(case)` for each case, and run the one that equals the number, if any does."""
        builder = self.builder
        after = builder.append_basic_block()
        switch = builder.switch(number.value, after)
        for case in cases:
            block = builder.append_basic_block()
            switch.add_case(INT64(int(case)), block)
            builder.position_at_end(block)
            emit(case)
            builder.branch(after)
        builder.position_at_end(after)

    def branch_on_phase(
        self,
        is_even: Int,
        phases: Sequence[Any],
        emit: Callable[..., list[Operand]],
        *arguments: Any,
    ) -> list[Operand]:
        """Emit `emit(phase, *arguments)` for each of a rule's phases, and run the current one.

        A rule with B0 has one phase for even generations and another for odd ones. Any other rule
        has a single phase, which needs no branch.
        """
        arms = [partial(emit, phase, *arguments) for phase in phases]
        return self.branch(is_even, *arms) if len(arms) > 1 else arms[0]()

    def _new_phis(self, values: Sequence[Operand], block: ir.Block) -> list[Operand]:
        """Return phi nodes that take these values from `block`. An Int's phi node is an Int too."""
        phis = []
        for value in values:
            phi = self.builder.phi(_unwrap(value).type)
            phi.add_incoming(_unwrap(value), block)
            phis.append(Int(self, phi) if isinstance(value, Int) else phi)
        return phis


def _add_incoming(phis: Sequence[Operand], values: Sequence[Operand], block: ir.Block) -> None:
    """Give the phi nodes the values that they take when control arrives from `block`."""
    for phi, value in zip(phis, values, strict=True):
        _unwrap(phi).add_incoming(_unwrap(value), block)


def _unwrap(value: Operand) -> Any:
    return value.value if isinstance(value, Int) else value
