"""What a GPU kernel is written against: a warp of 32 lanes that all take the same path.

An `Int` is one number for the whole warp, and only those can steer a loop or a branch. `Lanes` has
a number in each lane, and a lane opts out of a store by a condition. So a back end may run a warp
as 32 threads or as one vector.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeAlias

from llvmlite import ir

from conwaylab.compiler.flow import Flow, Int, intrinsic

Number: TypeAlias = "Lanes | Int | int"


def _arithmetic(operation: str) -> Callable[[Lanes, Number], Lanes]:
    def apply(self: Lanes, other: Number) -> Lanes:
        emit = getattr(self.warp.builder, operation)
        return Lanes(self.warp, emit(self.value, self.warp.spread(other, self.bits).value))

    return apply


def _comparison(relation: str) -> Callable[[Lanes, Number], Lanes]:
    def apply(self: Lanes, other: Number) -> Lanes:
        right = self.warp.spread(other, self.bits).value
        return Lanes(self.warp, self.warp.builder.icmp_unsigned(relation, self.value, right))

    return apply


@dataclass(frozen=True, eq=False)
class Lanes:
    """Unsigned integers. The right side of an operator is made as wide as the left.

    A negative number wraps round, so `x < n` also says that x is not below 0.
    """

    warp: Warp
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
    __lt__ = _comparison("<")
    __gt__ = _comparison(">")
    equals = _comparison("==")

    def __invert__(self) -> Lanes:
        return self ^ -1

    @property
    def bits(self) -> int:
        return int(getattr(self.value.type, "element", self.value.type).width)

    def to(self, bits: int) -> Lanes:
        """Cut short, or widened with zeros."""
        cast = self.warp.builder.trunc if bits < self.bits else self.warp.builder.zext
        return Lanes(self.warp, cast(self.value, self.warp.type(bits)))

    def where(self, condition: Lanes, otherwise: Number = 0) -> Lanes:
        other = self.warp.spread(otherwise, self.bits).value
        return Lanes(self.warp, self.warp.builder.select(condition.value, self.value, other))

    def at_most(self, limit: Number) -> Lanes:
        return self.where(self < limit, limit)

    def at_least(self, limit: Number) -> Lanes:
        return self.where(self > limit, limit)

    def count_ones(self) -> Lanes:
        return self._count("ctpop")

    def count_leading_zeros(self) -> Lanes:
        return self._count("ctlz", ir.IntType(1)(0))

    def count_trailing_zeros(self) -> Lanes:
        return self._count("cttz", ir.IntType(1)(0))

    def _count(self, name: str, *flags: Any) -> Lanes:
        kind = self.value.type
        shape = f"v{kind.count}" if isinstance(kind, ir.VectorType) else ""
        name = f"llvm.{name}.{shape}i{self.bits}"
        return Lanes(self.warp, intrinsic(self.warp.builder, name, kind, self.value, *flags))


@dataclass
class Turn:
    """As `flow.Loop`."""

    index: Int
    carried: list[Lanes]


class Warp(Flow, ABC):
    """`number` counts the warps of a job from 0, and `lane` is from 0 to 31. Both have 64 bits."""

    number: Int
    lane: Lanes

    @property
    def thread(self) -> Lanes:
        """Counts the lanes of the whole job."""
        return self.lane + self.number * 32

    def spread(self, number: Number, bits: int = 64) -> Lanes:
        if isinstance(number, int):
            return Lanes(self, self._broadcast(ir.IntType(bits)(number % (1 << bits))))
        if isinstance(number, Int):
            number = Lanes(self, self._broadcast(number.value))
        return number.to(bits)

    def low_bits(self, count: Lanes) -> Lanes:
        """A word with this many of its lowest bits set, or all 32."""
        return ((self.spread(1) << count.at_most(32)) - 1).to(32)

    @contextmanager
    def repeat(self, stop: Int | int, carried: Sequence[Lanes], step: int = 1) -> Iterator[Turn]:
        with self.loop(0, stop, step, [each.value for each in carried]) as loop:
            turn = Turn(loop.index, [Lanes(self, value) for value in loop.carried])
            yield turn
            loop.carried = [each.value for each in turn.carried]
        turn.carried = [Lanes(self, value) for value in loop.carried]

    def branch(
        self, condition: Any, yes: Callable[[], list[Lanes]], no: Callable[[], list[Lanes]]
    ) -> list[Lanes]:
        values = self.either(
            condition, lambda: [each.value for each in yes()], lambda: [each.value for each in no()]
        )
        return [Lanes(self, value) for value in values]

    @abstractmethod
    def type(self, bits: int) -> Any:
        """The LLVM type of Lanes."""

    @abstractmethod
    def _broadcast(self, scalar: Any) -> Any: ...

    @abstractmethod
    def load(self, address: Lanes, bits: int = 32) -> Lanes:
        """Every lane reads. Here and in a store, an address is a multiple of the size."""

    @abstractmethod
    def store(self, value: Lanes, address: Lanes, where: Lanes) -> None: ...

    @abstractmethod
    def set_bits(self, word: Lanes, address: Lanes, where: Lanes) -> None:
        """OR into memory, safely beside others who do the same."""

    @abstractmethod
    def shuffle(self, word: Lanes, source: Lanes) -> Lanes:
        """Each lane gets the word of lane `source % 32`."""

    @abstractmethod
    def funnel(self, high: Lanes, low: Lanes, shift: Number) -> Lanes:
        """The 32 bits from bit `shift`, which is below 32, of two words side by side."""

    @abstractmethod
    def gate(self, table: int, *words: Lanes) -> Lanes: ...

    @abstractmethod
    def finish(self) -> bytes:
        """The code for the driver to load."""
