"""What every emitter of LLVM IR has: 64-bit integers, loops and branches."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from llvmlite import ir

Vector = Any  # an llvmlite value
INT64 = ir.IntType(64)


def _arithmetic(operation: str) -> Callable[[Int, Int | int], Int]:
    def apply(self: Int, other: Int | int) -> Int:
        return Int(self.builder, getattr(self.builder, operation)(self.value, raw(other)))

    return apply


@dataclass(frozen=True, eq=False)
class Int:
    """A 64-bit integer or address at run time."""

    builder: ir.IRBuilder
    value: Any

    __add__ = _arithmetic("add")
    __sub__ = _arithmetic("sub")
    __mul__ = _arithmetic("mul")
    __floordiv__ = _arithmetic("udiv")
    __mod__ = _arithmetic("urem")
    __and__ = _arithmetic("and_")
    __or__ = _arithmetic("or_")
    __xor__ = _arithmetic("xor")
    __lshift__ = _arithmetic("shl")
    __rshift__ = _arithmetic("lshr")

    def compare(self, relation: str, other: Int | int) -> Any:
        return self.builder.icmp_signed(relation, self.value, raw(other))


def raw(number: Int | int) -> Any:
    return number.value if isinstance(number, Int) else INT64(number)


def intrinsic(builder: ir.IRBuilder, name: str, result: Any, *operands: Any) -> Any:
    kind = ir.FunctionType(result, [operand.type for operand in operands])
    function = builder.module.globals.get(name) or ir.Function(builder.module, kind, name)
    return builder.call(function, operands)


@dataclass
class Loop:
    """Inside a loop, set `carried` to the values for the next turn. After it, read the last."""

    index: Int
    carried: list[Vector]


class Flow:
    """The body of a function named `kernel`, whose arguments are 64-bit integers."""

    def __init__(self, triple: str, arguments: int, result: Any = INT64) -> None:
        self.module = ir.Module()
        self.module.triple = triple
        function = ir.Function(self.module, ir.FunctionType(result, [INT64] * arguments), "kernel")
        self.builder = ir.IRBuilder(function.append_basic_block())
        self.arguments = [Int(self.builder, argument) for argument in function.args]

    @contextmanager
    def loop(
        self, start: Int | int, stop: Int | int, step: Int | int = 1, carried: Sequence[Vector] = ()
    ) -> Iterator[Loop]:
        """`for index in range(start, stop, step)`, with values carried from turn to turn."""
        builder = self.builder
        before, body, after = builder.block, *(builder.append_basic_block() for _ in range(2))
        first = [raw(start), *carried]
        builder.cbranch(builder.icmp_signed("<", raw(start), raw(stop)), body, after)
        builder.position_at_end(body)
        current = [builder.phi(value.type) for value in first]
        loop = Loop(Int(builder, current[0]), current[1:])
        yield loop
        following, end = [(loop.index + step).value, *loop.carried], builder.block
        builder.cbranch(builder.icmp_signed("<", following[0], raw(stop)), body, after)
        builder.position_at_end(after)
        final = [builder.phi(value.type) for value in first]
        for phis in (current, final):
            for phi, initial, latest in zip(phis, first, following, strict=True):
                phi.add_incoming(initial, before)
                phi.add_incoming(latest, end)
        loop.carried = final[1:]

    def do_while(
        self, first: Sequence[Int | int], turn: Callable[..., tuple[Any, ...]]
    ) -> list[Int]:
        """Emit `turn(*numbers)`, which gives whether to go round again and then the next numbers.

        It runs at least once, and the result is the last numbers that it gave.
        """
        builder = self.builder
        before, body, after = builder.block, *(builder.append_basic_block() for _ in range(2))
        builder.branch(body)
        builder.position_at_end(body)
        current = [builder.phi(INT64) for _ in first]
        goes_on, *following = turn(*(Int(builder, phi) for phi in current))
        for phi, initial, latest in zip(current, first, following, strict=True):
            phi.add_incoming(raw(initial), before)
            phi.add_incoming(raw(latest), builder.block)
        builder.cbranch(goes_on, body, after)
        builder.position_at_end(after)
        return following

    def least(self, first: Int, second: Int | int) -> Int:
        return self.choose(first.compare("<", second), first, second)

    def most(self, first: Int, second: Int | int) -> Int:
        return self.choose(first.compare(">", second), first, second)

    def choose(self, condition: Any, yes: Int | int, no: Int | int) -> Int:
        return Int(self.builder, self.builder.select(condition, raw(yes), raw(no)))

    def either(
        self, condition: Any, yes: Callable[[], list[Vector]], no: Callable[[], list[Vector]]
    ) -> list[Vector]:
        """The values of whichever branch runs."""
        outcomes = []
        with self.builder.if_else(condition) as branches:
            for branch, emit in zip(branches, (yes, no), strict=True):
                with branch:
                    outcomes.append((emit(), self.builder.block))
        merged = [self.builder.phi(value.type) for value in outcomes[0][0]]
        for values, block in outcomes:
            for phi, value in zip(merged, values, strict=True):
                phi.add_incoming(value, block)
        return merged
