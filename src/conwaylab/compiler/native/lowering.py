"""Teaching Numba the views of `records` and the instructions of `tools`.

Only the child process of `loader` imports this.
"""

import operator
from collections.abc import Callable
from typing import Any, get_args

from llvmlite import ir
from numba import types
from numba.core.typing import templates
from numba.extending import (
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
)

from conwaylab.compiler.cpu.emitter import emit_prefetch
from conwaylab.compiler.flow import INT64
from conwaylab.compiler.native import tools
from conwaylab.compiler.native.records import (
    Field,
    Kind,
    Pointer,
    Record,
    address_of,
    as_words,
    dtype_of,
    number_format,
)

_BYTE = ir.IntType(8)
_ADDRESS = _BYTE.as_pointer()


class _ViewType(types.Type):  # type: ignore[misc]
    """`target` is the class of a record, or the kind of a pointer's items."""

    def __init__(self, target: Kind) -> None:
        self.target = target
        name = number_format(target) or f"{target.__module__}.{target.__name__}"
        super().__init__(f"{type(self).__name__}[{name}]")


class _RecordType(_ViewType):
    pass


class _PointerType(_ViewType):
    pass


@register_model(_RecordType)
@register_model(_PointerType)
class _ViewModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, view: _ViewType) -> None:
        super().__init__(manager, view, _ADDRESS)


def numba_type(kind: Kind) -> Any:
    """What an annotation stands for. A kernel is just its address."""
    if getattr(kind, "__origin__", None) is Pointer:
        return _PointerType(*get_args(kind))
    if isinstance(kind, type) and issubclass(kind, Record):
        return _RecordType(kind)
    return {None: types.none, bool: types.boolean}.get(kind, types.int64)


def _moved(builder: Any, address: Any, offset: Any) -> Any:
    return builder.gep(address, [offset], source_etype=_BYTE)


def _load(builder: Any, address: Any, kind: Any) -> Any:
    return builder.load(builder.bitcast(address, kind.as_pointer()), align=1, typ=kind)


def _store(builder: Any, value: Any, address: Any) -> None:
    builder.store(value, builder.bitcast(address, value.type.as_pointer()), align=1)


def _load_number(builder: Any, address: Any, kind: Kind) -> Any:
    return builder.zext(_load(builder, address, ir.IntType(8 * dtype_of(kind).itemsize)), INT64)


def _store_number(builder: Any, number: Any, address: Any, kind: Kind) -> None:
    _store(builder, builder.trunc(number, ir.IntType(8 * dtype_of(kind).itemsize)), address)


# Records


@templates.infer_getattr
class _FieldTypes(templates.AttributeTemplate):  # type: ignore[misc]
    key = _RecordType

    def generic_resolve(self, record: _RecordType, name: str) -> Any:
        field = record.target.FIELDS.get(name)
        return field and numba_type(field.kind)


def _get_field(context: Any, builder: Any, record: _RecordType, start: Any, name: str) -> Any:
    field: Field = record.target.FIELDS[name]
    address = _moved(builder, start, INT64(field.offset))
    if field.length:
        return address
    if number_format(field.kind):
        return _load_number(builder, address, field.kind)
    target = _load(builder, address, context.get_value_type(numba_type(field.kind)))
    # Only Python sets an address, so a store in a loop is no reason to load one again.
    target.set_metadata("invariant.load", builder.module.add_metadata([]))
    return target


def _set_field(context: Any, builder: Any, signature: Any, values: Any, name: str) -> None:
    field: Field = signature.args[0].target.FIELDS[name]
    if not number_format(field.kind):
        raise TypeError(f"a loop cannot set {name}, which is not a number")
    number = context.cast(builder, values[1], signature.args[1], types.int64)
    _store_number(builder, number, _moved(builder, values[0], INT64(field.offset)), field.kind)


lower_getattr_generic(_RecordType)(_get_field)
lower_setattr_generic(_RecordType)(_set_field)


# Pointers


def _define(function: Any, first: Any, result: Any, emit: Callable[..., Any]) -> None:
    """Give a function a meaning where its first argument is of the Numba class `first`.

    `result` is a type, or a function of the first argument's. `emit` gets the builder, that
    argument's type, and the values, with every number as an int64.
    """

    class Typing(templates.AbstractTemplate):  # type: ignore[misc]
        def generic(self, given: Any, keywords: Any) -> Any:
            if keywords or not isinstance(given[0], first):
                return None
            kinds = [kind if isinstance(kind, _ViewType) else types.int64 for kind in given]
            gives = result if isinstance(result, types.Type) else result(given[0])
            return templates.signature(gives, *kinds)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        value = emit(builder, signature.args[0], *values)
        return context.get_dummy_value() if value is None else value

    templates.infer_global(function)(Typing)
    lower_builtin(function, first, types.VarArg(types.Any))(lower)


def _item_address(builder: Any, pointer: _PointerType, start: Any, index: Any) -> Any:
    return _moved(builder, start, builder.mul(index, INT64(dtype_of(pointer.target).itemsize)))


def _address_before(builder: Any, pointer: _PointerType, start: Any, items: Any) -> Any:
    return _item_address(builder, pointer, start, builder.neg(items))


def _get_item(builder: Any, pointer: _PointerType, start: Any, index: Any) -> Any:
    address, item = _item_address(builder, pointer, start, index), pointer.target
    return _load_number(builder, address, item) if number_format(item) else address


def _set_item(builder: Any, pointer: _PointerType, start: Any, index: Any, number: Any) -> None:
    _store_number(builder, number, _item_address(builder, pointer, start, index), pointer.target)


_define(operator.add, _PointerType, lambda pointer: pointer, _item_address)
_define(operator.sub, _PointerType, lambda pointer: pointer, _address_before)
_define(operator.getitem, _PointerType, lambda pointer: numba_type(pointer.target), _get_item)
_define(operator.setitem, _PointerType, types.none, _set_item)
_define(address_of, _PointerType, types.int64, lambda builder, _, at: builder.ptrtoint(at, INT64))
_define(as_words, _PointerType, _PointerType(int), lambda builder, _, start: start)


# Tools


def _call(builder: Any, _: Any, kernel: Any, *arguments: Any) -> Any:
    words = [each if each.type == INT64 else builder.ptrtoint(each, INT64) for each in arguments]
    kind = ir.FunctionType(INT64, [INT64] * len(words))
    return builder.call(builder.inttoptr(kernel, kind.as_pointer()), words)


def _take_marks(builder: Any, _: Any, address: Any) -> Any:
    zeros = ir.Constant(ir.VectorType(_BYTE, 64), None)
    marks = _load(builder, address, zeros.type)
    _store(builder, zeros, address)
    return builder.bitcast(builder.icmp_unsigned("!=", marks, zeros), INT64)


def _copy_chosen(builder: Any, _: Any, destination: Any, source: Any, bits: Any) -> Any:
    zeros = ir.Constant(ir.VectorType(ir.IntType(32), 8), None)
    words = _load(builder, source, zeros.type)
    is_chosen = builder.bitcast(builder.trunc(bits, _BYTE), ir.VectorType(ir.IntType(1), 8))
    _store(builder, builder.select(is_chosen, words, zeros), destination)
    is_zero = builder.and_(is_chosen, builder.icmp_unsigned("==", words, zeros))
    return builder.zext(builder.bitcast(is_zero, _BYTE), INT64)


_define(tools.prefetch, _PointerType, types.none, lambda b, _, at: emit_prefetch(b, at))
_define(tools.take_marks, _PointerType, types.int64, _take_marks)
_define(tools.copy_chosen, _PointerType, types.int64, _copy_chosen)

_ON_WORDS: dict[Any, Callable[..., Any]] = {
    tools.call: _call,
    tools.count_ones: lambda b, _, word: b.ctpop(word),
    tools.lowest_one: lambda b, _, word: b.cttz(word, ir.IntType(1)(1)),
    tools.without_lowest_one: lambda b, _, word: b.and_(word, b.sub(word, INT64(1))),
    tools.shift_down: lambda b, _, word, bits: b.lshr(word, bits),
    tools.shift_up: lambda b, _, word, bits: b.shl(word, bits),
    tools.wrapping_product: lambda b, _, first, second: b.mul(first, second),
    tools.wrapping_sum: lambda b, _, first, second: b.add(first, second),
}
for _tool, _emit in _ON_WORDS.items():
    _define(_tool, types.Integer, types.int64, _emit)
