"""Typed views of the memory that Python shares with compiled loops.

A layout is declared once, as a class:

    class Tile(Record):
        around: Pointer[U32] = inline(9)    # the items themselves
        x: int                              # 64 bits

    class Pool(Record):
        tiles: Pointer[Tile]                # an address, and so is a field that is a Record

Python and the loops then both say `pool.tiles[n].around[d]`. Here each access is checked against
the bounds of its array, and each store against the range of its type. In machine code a view is a
bare address. Every number reads as an `int`, however narrow it is in memory.

Only Python may set a field that holds an address, and the record then keeps its target alive.
"""

import struct
from typing import Annotated, Any, ClassVar, Generic, NamedTuple, Self, TypeVar, get_args

import numpy as np
from numpy.typing import NDArray

from conwaylab.core.caching import cached_property
from conwaylab.system.buffers import address, aligned_zeros

U8 = Annotated[int, "B"]
U16 = Annotated[int, "H"]
U32 = Annotated[int, "I"]
# A thread that reads one of these also sees all that its writer had written before it.
Shared = Annotated[int, "q", "shared"]
SharedU16 = Annotated[int, "H", "shared"]
SharedU32 = Annotated[int, "I", "shared"]

Item = TypeVar("Item")
Kind = Any  # an annotation: a number, a Record, a Pointer, or anything else with an `address`


def number_format(kind: Kind) -> str | None:
    """A number's letter in `struct` and NumPy alike, or None for any other kind."""
    return "q" if kind is int else getattr(kind, "__metadata__", [None])[0]


def is_shared(kind: Kind) -> bool:
    return "shared" in getattr(kind, "__metadata__", ())


def dtype_of(item: Kind) -> np.dtype[Any]:
    return np.dtype(number_format(item) or item.DTYPE)


class View:
    """`memory` is all that may be reached through the view, and begins at address `start`."""

    def __init__(self, memory: memoryview, start: int) -> None:
        self._memory, self.address = memory, start
        # ctypes passes this to machine code. It must not be a property, because Ctrl-C during
        # Python code that ctypes calls would be reported as a ctypes.ArgumentError.
        self._as_parameter_ = start


class Pointer(View, Generic[Item]):
    """A place in an array. Adding to it moves it by whole items, and indexes count up from it."""

    def __init__(self, item: Kind, memory: memoryview, start: int, offset: int = 0) -> None:
        super().__init__(memory, start + offset)
        self._item, self._offset = item, offset
        self._format = number_format(item)
        self._size = struct.calcsize(self._format) if self._format else item.SIZE

    def _place(self, index: int) -> int:
        place = self._offset + index * self._size
        if index < 0 or not 0 <= place <= len(self._memory) - self._size:
            raise IndexError(f"item {place // self._size} of {len(self._memory) // self._size}")
        return place

    def __getitem__(self, index: int) -> Item:
        place = self._place(index)
        value: Item
        if self._format:
            (value,) = struct.unpack_from(self._format, self._memory, place)
        else:
            memory = self._memory[place : place + self._size]
            value = self._item(memory, self.address + index * self._size)
        return value

    def __setitem__(self: "Pointer[int]", index: int, number: int) -> None:
        assert self._format, "a record is set field by field"
        struct.pack_into(self._format, self._memory, self._place(index), number)

    def __add__(self, items: int) -> "Pointer[Item]":
        start = self.address - self._offset
        return Pointer(self._item, self._memory, start, self._offset + items * self._size)

    def __sub__(self, items: int) -> "Pointer[Item]":
        return self + -items

    def __len__(self) -> int:
        """How many items there are from here on. Compiled loops cannot ask."""
        return (len(self._memory) - self._offset) // self._size

    @cached_property
    def items(self) -> memoryview:
        """The numbers from here on, for Python to reach quickly one at a time."""
        kind: Any = self._format
        items: memoryview = self._memory[self._offset :].cast(kind)
        return items

    @property
    def array(self) -> NDArray[Any]:
        """The items from here on, for NumPy to work on in bulk."""
        return np.frombuffer(self._memory, dtype_of(self._item), offset=self._offset)


def pointer_to(array: NDArray[Any], item: Kind) -> Pointer[Any]:
    """The array must be one of `system.buffers`, whole or cut along its first axis."""
    return Pointer(item, array.reshape(-1).view(np.uint8).data, address(array))


def zeros(item: Kind, count: int) -> Pointer[Any]:
    return pointer_to(aligned_zeros((count,), dtype_of(item)), item)


def as_words(pointer: Pointer[Any]) -> Pointer[int]:
    """The same memory as 64-bit integers."""
    return Pointer(int, pointer._memory, pointer.address - pointer._offset, pointer._offset)


def address_of(pointer: Pointer[Any]) -> int:
    return pointer.address


class _Inline(NamedTuple):
    length: int


def inline(length: int) -> Any:
    """Marks a Pointer field whose items lie in the record itself."""
    return _Inline(length)


class Field:
    """`length` is 0 unless the items are inline."""

    def __init__(self, name: str, kind: Kind, length: int, offset: int) -> None:
        self.name, self.kind, self.length, self.offset = name, kind, length, offset
        self._format = number_format(kind)

    def __get__(self, record: "Record | None", owner: type) -> Any:
        if record is None:
            return self
        if self._format:
            return struct.unpack_from(self._format, record._memory, self.offset)[0]
        if not self.length:
            return vars(record)[self.name]
        (item,), start = get_args(self.kind), self.offset
        memory = record._memory[start : start + self.length * dtype_of(item).itemsize]
        return Pointer(item, memory, record.address + start)

    def __set__(self, record: "Record", value: Any) -> None:
        assert not self.length, "inline items are set one by one"
        if not self._format:
            vars(record)[self.name], value = value, value.address
        struct.pack_into(self._format or "q", record._memory, self.offset, value)


class Record(View):
    """Fields lie in the order of their annotations, aligned as in C."""

    DTYPE: ClassVar[np.dtype[Any]]
    SIZE: ClassVar[int]
    FIELDS: ClassVar[dict[str, Field]]

    def __init_subclass__(cls) -> None:
        kinds = cls.__annotations__
        lengths = {name: getattr(cls, name, _Inline(0)).length for name in kinds}
        parts = [
            (name, dtype_of(*get_args(kind)), lengths[name])
            if lengths[name]
            else (name, number_format(kind) or "q")
            for name, kind in kinds.items()
        ]
        cls.DTYPE = np.dtype(parts, align=True)
        cls.SIZE, cls.FIELDS = cls.DTYPE.itemsize, {}
        for name, (_, offset, *_) in (cls.DTYPE.fields or {}).items():
            cls.FIELDS[name] = Field(name, kinds[name], lengths[name], offset)
            setattr(cls, name, cls.FIELDS[name])

    @classmethod
    def new(cls) -> Self:
        """A record of zeros, in memory of its own."""
        record: Self = zeros(cls, 1)[0]
        return record
