"""Typed views of the memory that Python shares with machine code.

A layout is declared once, as a class:

    class Tile(Record):
        neighbours: Pointer[U32] = inline(9)    # nine items, stored in the record itself
        x: int                                  # a signed 64-bit number

    class Pool(Record):
        tiles: Pointer[Tile]                # an address, as is a field whose type is a Record

Python and the compiled loops (see `native/`) then both write `pool.tiles[n].neighbours[d]`. In
Python, each access is checked against the bounds of its array, and each store against the range of
its type. In machine code a view is a bare address. Every number is read as an `int`, however narrow
it is in memory. Kernels, which are emitted as IR, use the same classes through `load_fields` and
`store_fields` in `cpu.builder`.

Only Python may set a field that holds a view, and the record then keeps that view's memory alive.
A field of type `int` may hold an address too, but it keeps nothing alive.
"""

import struct
from typing import Annotated, Any, ClassVar, Generic, Self, TypeVar, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from conwaylab.core.caching import cached_property
from conwaylab.system.buffers import aligned_zeros, array_address

U8 = Annotated[int, "B"]
U16 = Annotated[int, "H"]
U32 = Annotated[int, "I"]
# These types are for numbers that one thread writes while another reads. They are accessed
# atomically, and a thread that reads one also sees all that its writer had written before it.
Shared = Annotated[int, "q", "shared"]
SharedU16 = Annotated[int, "H", "shared"]
SharedU32 = Annotated[int, "I", "shared"]

Item = TypeVar("Item")
# A FieldType, or *kind*, is the annotation of a field or an item: a number type, a Record, a
# Pointer, or any other class whose instances have an `address`.
FieldType = Any


def number_format(kind: FieldType) -> str | None:
    """Return a number type's letter in `struct` and NumPy alike, or None for any other kind."""
    return "q" if kind is int else getattr(kind, "__metadata__", [None])[0]


def is_shared(kind: FieldType) -> bool:
    """Return whether this is one of the `Shared` number types."""
    return "shared" in getattr(kind, "__metadata__", ())


def dtype_of(item: FieldType) -> np.dtype[Any]:
    """Return the NumPy type of a number type or of a Record."""
    return np.dtype(number_format(item) or item.DTYPE)


class NativeView:
    """A view is a block of memory that can be passed to machine code as its address.

    `memory` is all that may be reached through the view, and `start` is the view's address.
    """

    def __init__(self, memory: memoryview, start: int) -> None:
        self._memory = memory
        self.address = start
        # ctypes passes this to machine code. It must not be a property, because Ctrl-C during
        # Python code that ctypes calls would be reported as a ctypes.ArgumentError.
        self._as_parameter_ = start


class Pointer(NativeView, Generic[Item]):
    """A Pointer is a position in an array of numbers or of records.

    As in C, adding to a Pointer moves it by whole items, and index 0 is the item that it points
    at. An index may not be negative.
    """

    def __init__(self, item: FieldType, memory: memoryview, start: int, offset: int = 0) -> None:
        super().__init__(memory, start + offset)
        self._item = item
        self._offset = offset
        self._format = number_format(item)
        self._size = struct.calcsize(self._format) if self._format else item.SIZE

    def _offset_of(self, index: int) -> int:
        """Return an item's offset in the whole array, or raise IndexError if it lies outside."""
        offset = self._offset + index * self._size
        if index < 0 or not 0 <= offset <= len(self._memory) - self._size:
            raise IndexError(f"item {offset // self._size} of {len(self._memory) // self._size}")
        return offset

    def __getitem__(self, index: int) -> Item:
        offset = self._offset_of(index)
        value: Item
        if self._format:
            (value,) = struct.unpack_from(self._format, self._memory, offset)
        else:
            memory = self._memory[offset : offset + self._size]
            value = self._item(memory, self.address + index * self._size)
        return value

    def __setitem__(self: "Pointer[int]", index: int, number: int) -> None:
        assert self._format, "a record is set field by field"
        struct.pack_into(self._format, self._memory, self._offset_of(index), number)

    def __add__(self, items: int) -> "Pointer[Item]":
        start = self.address - self._offset
        return Pointer(self._item, self._memory, start, self._offset + items * self._size)

    def __sub__(self, items: int) -> "Pointer[Item]":
        return self + -items

    def __len__(self) -> int:
        """Return the number of items from this position on. Compiled loops cannot call this."""
        return (len(self._memory) - self._offset) // self._size

    @cached_property
    def items(self) -> memoryview:
        """The numbers from this position on, in the form that Python indexes fastest."""
        letter: Any = self._format
        items: memoryview = self._memory[self._offset :].cast(letter)
        return items

    @property
    def array(self) -> NDArray[Any]:
        """The items from this position on, as a NumPy array that shares their memory."""
        return np.frombuffer(self._memory, dtype_of(self._item), offset=self._offset)


def pointer_to(array: NDArray[Any], item: FieldType) -> Pointer[Any]:
    """Return a Pointer to the start of an array's memory, read as items of this kind.

    The array must come from `system.buffers`, either whole or sliced along its first axis.
    """
    return Pointer(item, array.reshape(-1).view(np.uint8).data, array_address(array))


def zeros(item: FieldType, count: int) -> Pointer[Any]:
    """Return a Pointer to a new array of `count` items that are all zero."""
    return pointer_to(aligned_zeros((count,), dtype_of(item)), item)


def as_words(pointer: Pointer[Any]) -> Pointer[int]:
    """Return a Pointer that reads the same memory as 64-bit integers."""
    return Pointer(int, pointer._memory, pointer.address - pointer._offset, pointer._offset)


def address_of(pointer: Pointer[Any]) -> int:
    """Return a Pointer's address. A compiled loop must call this instead of reading `address`."""
    return pointer.address


def inline(length: int) -> Any:
    """Mark a Pointer field as an array of `length` items that lie in the record itself."""
    return length


class Field:
    """A Field is the descriptor that reads and writes one field of a Record.

    `offset` is in bytes from the start of the record. `length` is the number of items in an inline
    array, and is 0 for any other field.
    """

    def __init__(self, name: str, kind: FieldType, length: int, offset: int) -> None:
        self.name = name
        self.kind = kind
        self.length = length
        self.offset = offset
        self._is_number = bool(number_format(kind))
        self.packing = struct.Struct(number_format(kind) or "q")  # a view is stored as its address

    def __get__(self, record: "Record | None", owner: type) -> Any:
        if record is None:
            return self
        if self._is_number:
            return self.packing.unpack_from(record._memory, self.offset)[0]
        if not self.length:
            return vars(record)[self.name]
        (item,) = get_args(self.kind)
        end = self.offset + self.length * dtype_of(item).itemsize
        return Pointer(item, record._memory[self.offset : end], record.address + self.offset)

    def __set__(self, record: "Record", value: Any) -> None:
        assert not self.length, "inline items are set one by one"
        if not self._is_number:
            vars(record)[self.name] = value
            value = value.address
        self.packing.pack_into(record._memory, self.offset, value)


def _field_dtype(kind: FieldType, length: int) -> Any:
    """Return the NumPy type of an inline array, of a number, or of a view's address."""
    return (dtype_of(*get_args(kind)), (length,)) if length else number_format(kind) or "q"


class Record(NativeView):
    """A Record is a C struct, whose fields lie in the order of its class's annotations.

    Each subclass has a `SIZE` in bytes, its `FIELDS` by name, and an equivalent NumPy `DTYPE`.
    """

    DTYPE: ClassVar[np.dtype[Any]]
    SIZE: ClassVar[int]
    FIELDS: ClassVar[dict[str, Field]]

    def __init_subclass__(cls) -> None:
        kinds = cls.__annotations__
        lengths = {name: vars(cls).get(name, 0) for name in kinds}  # as set by `inline`
        members = [(name, _field_dtype(kind, lengths[name])) for name, kind in kinds.items()]
        cls.DTYPE = np.dtype(members, align=True)
        cls.SIZE = cls.DTYPE.itemsize
        cls.FIELDS = {}
        for name, (_, offset, *_) in (cls.DTYPE.fields or {}).items():
            cls.FIELDS[name] = Field(name, kinds[name], lengths[name], offset)
            setattr(cls, name, cls.FIELDS[name])

    @classmethod
    def new(cls, **numbers: int) -> Self:
        """Return a record in memory of its own. The fields that are not given are zero."""
        memory = aligned_zeros((cls.SIZE,))
        record = cls(memory.data, array_address(memory))
        record.update(**numbers)
        return record

    @classmethod
    def array_of(cls, count: int, **columns: ArrayLike) -> NDArray[Any]:
        """Return a NumPy array of `count` new records, filled from an array or a number per field.

        The fields that are not given are zero.
        """
        records = aligned_zeros((count,), cls.DTYPE)
        for name, column in columns.items():
            records[name] = column
        return records

    def update(self, **numbers: int) -> None:
        """Set several number fields, which is quicker than assigning to each in turn."""
        for name, number in numbers.items():
            field = self.FIELDS[name]
            field.packing.pack_into(self._memory, field.offset, number)

    def copy_from(self, other: Self) -> None:
        """Overwrite this record with another's bytes. That keeps none of its views alive."""
        self._memory[:] = other._memory
