"""The operations that GPU kernels are written with.

A *warp* is a group of 32 GPU threads, called *lanes*, and our kernels make all the lanes of a warp
take the same path. An `Int` is either *uniform*, which means one number for the whole warp, or
*per-lane*. Only a uniform Int may control a loop or a branch, and a lane skips a store by means of
a condition. A back end can therefore run a warp as 32 threads, as `ptx` does, or as one vector on
the CPU, as the tests do. The vector back end rejects a kernel that confuses the two kinds of Int.

A kernel's arguments and loop indexes are uniform. `Warp.lane`, loaded values and the results of
`Warp.broadcast` are per-lane. An operator's result is of the same kind as its left operand, so a
per-lane operand must come first.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager

from conwaylab.compiler.flow import Flow, Int, with_width

WARP_ITEMS = 32 * 16  # In `for_each_item`, each lane of a warp does up to 16 items.


class Warp(Flow, ABC):
    """A Warp emits the code that each warp of a job runs. Its methods return per-lane Ints."""

    number: Int  # this warp's index in the job, from 0, in 64 bits
    lane: Int  # each lane's index in the warp, from 0 to 31, in 64 bits

    def broadcast(self, number: Int | int, bits: int = 64) -> Int:
        """Return a per-lane Int of this width that has the number in every lane."""
        return self.convert(number, with_width(self.lane.value.type, bits))

    def low_bit_mask(self, count: Int) -> Int:
        """Return a 32-bit word whose lowest `count` bits are set. The count may exceed 32."""
        return ((self.broadcast(1) << count.unsigned_min(32)) - 1).to(32)

    @contextmanager
    def for_each_item(self, count: Int, unroll: int = 1) -> Iterator[list[tuple[Int, Int]]]:
        """Emit a loop over this warp's share of `count` independent items, such as words or pixels.

        Each warp takes WARP_ITEMS consecutive items, 32 at a time. The block gets `unroll` pairs of
        an index and whether it is valid. Loading several items at once hides the wait for memory.

        A lane that is past the end gets the last item's index, so it can load like the others, but
        it must not store.
        """
        first = self.number * WARP_ITEMS
        with self.loop(0, (count - first).signed_min(WARP_ITEMS), 32 * unroll) as loop:
            indexes = [self.lane + (first + loop.index + 32 * n) for n in range(unroll)]
            yield [(index.unsigned_min(count - 1), index < count) for index in indexes]

    @abstractmethod
    def load(self, address: Int, bits: int = 32) -> Int:
        """Load a number in every lane. Each address must be a multiple of the number's size."""

    @abstractmethod
    def store(self, value: Int, address: Int, where: Int) -> None:
        """Store a number from each lane where the condition holds, aligned as for `load`."""

    @abstractmethod
    def atomic_or(self, word: Int, address: Int, where: Int) -> None:
        """Atomically OR a 32-bit word into memory, from each lane where the condition holds."""

    @abstractmethod
    def shuffle(self, word: Int, source: Int) -> Int:
        """Return, in each lane, the 32-bit word that lane `source % 32` holds."""

    @abstractmethod
    def funnel_shift(self, high: Int, low: Int, shift: Int | int) -> Int:
        """Return the low 32 bits of `(high << 32 | low) >> shift`, for a shift below 32."""

    @abstractmethod
    def gate(self, table: int, *words: Int) -> Int:
        """Return the bitwise function of two or three 32-bit words that has this truth table."""

    @abstractmethod
    def finish(self) -> bytes:
        """End the kernel, and return the code for the driver to load."""
