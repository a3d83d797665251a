"""Translate the expressions of a loop to LLVM IR, and check their types.

A *loop* is a Python function that is compiled to machine code. `translator.py` says what it may
contain, and translates its statements. Arithmetic on constants is done here, by Python, so that
an overflow or a division by zero among constants is refused.
"""

import ast
import builtins
from collections.abc import Callable
from functools import partial
from types import ModuleType
from typing import Any, NoReturn

from llvmlite import ir

from conwaylab.compiler.flow import INT64, emit_if_else
from conwaylab.compiler.native import intrinsics, lowering
from conwaylab.compiler.native.intrinsics import IS_INLINED
from conwaylab.compiler.native.lowering import Place, Value, is_pointer, item_place, llvm_type
from conwaylab.compiler.records import Pointer, number_format

_RELATIONS = {
    ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=",
}  # fmt: skip


class TranslationError(TypeError):
    """A loop has code that cannot be compiled to mean what it means in Python."""

    def __init__(self, loop: Any, line: int, reason: str) -> None:
        self.path: str = loop.__code__.co_filename
        self.line = line
        super().__init__(f"{self.path}:{line}: cannot compile {loop.__name__}: {reason}")


class ExpressionTranslator(ast.NodeVisitor):
    """This class writes the code for expressions. Visiting an expression returns its Value.

    `translate` returns the LLVM function of another loop. The subclass that translates statements
    maintains `slots`, which has each variable's address and type, and `assigned`, which has the
    variables that every path to the current statement has assigned.
    """

    def __init__(
        self, loop: Any, function: ir.Function, translate: Callable[[Any], ir.Function]
    ) -> None:
        self.loop = loop
        self.function = function
        self.builder = ir.IRBuilder()
        self.slots: dict[str, Value] = {}
        self.assigned: set[str] = set()
        self._translate = translate

    def refuse(self, node: Any, reason: str) -> NoReturn:
        raise TranslationError(self.loop, node.lineno, reason)

    def generic_visit(self, node: ast.AST) -> NoReturn:
        """Refuse any syntax that has no `visit_` method."""
        self.refuse(node, f"{_quote(node)} is not supported")

    def integer(self, node: ast.expr) -> Value:
        """Translate an expression that must be an integer or a bool."""
        return self.require_integer(node, self.visit(node))

    def require_integer(self, node: ast.AST, value: Value) -> Value:
        if value.kind is not int:
            self.refuse(node, f"an integer is needed at {_quote(node)}")
        return value

    def is_true(self, value: Value) -> Any:
        """Return an integer's truth as the single bit that LLVM branches on."""
        return self.builder.icmp_signed("!=", value.code, INT64(0))

    # Names and constants

    def global_value(self, node: ast.expr) -> Any:
        """Return the value of a global name, a built-in or a `module.NAME`, or else None."""
        if isinstance(node, ast.Attribute) and (module := self._module_of(node)):
            if not hasattr(module, node.attr):
                self.refuse(node, f"the module {module.__name__} has no `{node.attr}`")
            return getattr(module, node.attr)
        if not isinstance(node, ast.Name) or node.id in self.loop.__code__.co_varnames:
            return None
        return self.loop.__globals__.get(node.id, getattr(builtins, node.id, None))

    def _module_of(self, node: ast.Attribute) -> ModuleType | None:
        """Return the module that is named before the dot, or None if anything else is there."""
        owner = self.global_value(node.value)
        return owner if isinstance(owner, ModuleType) else None

    def _constant(self, node: ast.AST, number: Any) -> Value:
        # A subclass of int, such as an IntFlag, may give the operators other meanings.
        if type(number) not in (int, bool) or not -(1 << 63) <= number < 1 << 63:
            self.refuse(node, f"{_quote(node)} needs a value that is not a signed 64-bit integer")
        return Value(INT64(int(number)))

    def visit_Constant(self, node: ast.Constant) -> Value:
        return self._constant(node, node.value)

    def visit_Name(self, node: ast.Name) -> Value:
        if node.id not in self.loop.__code__.co_varnames:
            return self._constant(node, self.global_value(node))
        if node.id not in self.assigned:
            self.refuse(node, f"`{node.id}` may be read before it is assigned")
        address, kind = self.slots[node.id]
        return Value(self.builder.load(address, typ=llvm_type(kind)), kind)

    # Memory

    def visit_Attribute(self, node: ast.Attribute) -> Value:
        if self._module_of(node):
            return self._constant(node, self.global_value(node))
        return self._place(node).load()

    def visit_Subscript(self, node: ast.Subscript) -> Value:
        numbers = self.global_value(node.value)
        if not isinstance(numbers, tuple):
            return self._place(node).load()
        index = self.integer(node.slice)
        if index.constant is not None and not 0 <= index.constant < len(numbers):
            self.refuse(node, f"the index in {_quote(node)} is negative or too large")
        return item_place(self.builder, self._constant_array(node, numbers), index.code).load()

    def _constant_array(self, node: ast.expr, numbers: tuple[int, ...]) -> Value:
        """Copy a tuple into the module as read-only data, and return a pointer to the copy."""
        module = self.function.module
        array_type = ir.ArrayType(INT64, len(numbers))
        array = ir.GlobalVariable(module, array_type, module.get_unique_name("table"))
        array.initializer = array_type([self._constant(node, number).code for number in numbers])
        array.global_constant = True
        array.linkage = "internal"
        return Value(self.builder.bitcast(array, lowering.ADDRESS), Pointer[int])

    def _place(self, node: ast.expr) -> Place:
        """Return the place in memory of `record.field` or `pointer[index]`."""
        if not isinstance(node, ast.Attribute | ast.Subscript):
            self.generic_visit(node)
        owner = self.visit(node.value)
        if isinstance(node, ast.Attribute):
            if not lowering.is_record(owner.kind) or node.attr not in owner.kind.FIELDS:
                self.refuse(node, f"{_quote(node)} is not a field of a record")
            return lowering.field_place(self.builder, owner, node.attr)
        if not is_pointer(owner.kind):
            self.refuse(node, f"{_quote(node.value)} is not a pointer")
        index = self.integer(node.slice)
        if index.constant is not None and index.constant < 0:
            self.refuse(node, f"the index in {_quote(node)} is negative")
        return item_place(self.builder, owner, index.code)

    def writable_place(self, node: ast.expr) -> Place:
        place = self._place(node)
        if not number_format(place.kind):
            self.refuse(node, f"{_quote(node)} is not a number, and a loop stores only numbers")
        return place

    # Calls

    def visit_Call(self, node: ast.Call) -> Value:
        callee = self.global_value(node.func)
        if not callable(callee) or (callee not in lowering.INTRINSICS and callee not in IS_INLINED):
            self.refuse(node, f"{_quote(node.func)} is neither a loop nor an intrinsic")
        if node.keywords:
            self.refuse(node, "keyword arguments are not supported")
        arguments = [self.visit(argument) for argument in node.args]
        kinds = [argument.kind for argument in arguments]
        codes = [argument.code for argument in arguments]
        function = self._translate(callee) if callee in IS_INLINED else None
        parameters, result = lowering.call_signature(callee, kinds)
        if kinds != parameters:
            self.refuse(node, f"{_quote(node.func)} is given the wrong number or type of arguments")
        if function:
            return Value(self.builder.call(function, codes), result)
        is_shift = callee in (intrinsics.logical_shift_right, intrinsics.wrapping_shift_left)
        if is_shift and arguments[1].constant not in (None, *range(64)):
            self.refuse(node, "the shift count is not between 0 and 63")
        return Value(lowering.INTRINSICS[callee](self.builder, *codes), result)

    # Arithmetic

    def visit_BinOp(self, node: ast.BinOp) -> Value:
        return self.operate(node, self.visit(node.left), node.right)

    def operate(self, node: ast.BinOp | ast.AugAssign, left: Value, right_node: ast.expr) -> Value:
        """Apply the node's operator to a value and to an operand that is yet to be evaluated."""
        operator = type(node.op)
        if operator not in lowering.OPERATORS:
            self.generic_visit(node)
        evaluate, emit = lowering.OPERATORS[operator]
        right = self.integer(right_node)
        if is_pointer(left.kind) and operator in (ast.Add, ast.Sub):
            items = right.code if operator is ast.Add else self.builder.neg(right.code)
            return Value(item_place(self.builder, left, items).address, left.kind)
        self.require_integer(node, left)
        if right.constant is not None:
            if operator in (ast.FloorDiv, ast.Mod) and right.constant == 0:
                self.refuse(node, "the divisor is zero")
            if operator in (ast.LShift, ast.RShift) and right.constant < 0:
                self.refuse(node, "the shift count is negative")
            if operator is ast.LShift and right.constant >= 64:
                self.refuse(node, "a left shift by 64 or more overflows")
            if left.constant is not None:
                return self._constant(node, evaluate(left.constant, right.constant))
        return Value(emit(self.builder, left.code, right.code))

    def visit_UnaryOp(self, node: ast.UnaryOp) -> Value:
        builder = self.builder
        operand = self.integer(node.operand)
        if isinstance(node.op, ast.UAdd):
            self.generic_visit(node)
        if isinstance(node.op, ast.Not):
            return Value(builder.zext(builder.not_(self.is_true(operand)), INT64))
        is_minus = isinstance(node.op, ast.USub)
        if operand.constant is not None:
            return self._constant(node, -operand.constant if is_minus else ~operand.constant)
        return Value(builder.neg(operand.code) if is_minus else builder.not_(operand.code))

    # Conditions

    def _choose(self, node: ast.expr, test: Value, *arms: Callable[[], Value]) -> Value:
        """Emit code that evaluates the first of two arms if a test holds, and else the second."""
        outcomes = emit_if_else(self.builder, self.is_true(test), *arms)
        kind, other_kind = (value.kind for value, _ in outcomes)
        if kind is None or kind != other_kind:
            self.refuse(node, f"both results of {_quote(node)} must be values of one type")
        merged = self.builder.phi(llvm_type(kind))
        for value, block in outcomes:
            merged.add_incoming(value.code, block)
        return Value(merged, kind)

    def visit_IfExp(self, node: ast.IfExp) -> Value:
        arms = partial(self.visit, node.body), partial(self.visit, node.orelse)
        return self._choose(node, self.integer(node.test), *arms)

    def visit_BoolOp(self, node: ast.BoolOp, position: int = 0) -> Value:
        """Translate the operands of an `and` or an `or`, from a position onwards."""
        first = self.integer(node.values[position])
        if position == len(node.values) - 1:
            return first
        rest = partial(self.visit_BoolOp, node, position + 1)
        if isinstance(node.op, ast.And):
            return self._choose(node, first, rest, lambda: first)
        return self._choose(node, first, lambda: first, rest)

    def visit_Compare(self, node: ast.Compare) -> Value:
        return self._compare(node, self.integer(node.left), 0)

    def _compare(self, node: ast.Compare, left: Value, position: int) -> Value:
        """Translate a chain such as `a < b <= c` from one operator on, given its left operand."""
        builder = self.builder
        relation = type(node.ops[position])
        right_node = node.comparators[position]
        is_last = position == len(node.ops) - 1
        if relation in (ast.In, ast.NotIn) and isinstance(right_node, ast.Tuple) and is_last:
            found = ir.IntType(1)(0)
            for item in right_node.elts:
                is_equal = builder.icmp_signed("==", left.code, self.integer(item).code)
                found = builder.or_(found, is_equal)
            return Value(builder.zext(found if relation is ast.In else builder.not_(found), INT64))
        if relation not in _RELATIONS:
            self.generic_visit(node)
        right = self.integer(right_node)
        holds = builder.icmp_signed(_RELATIONS[relation], left.code, right.code)
        result = Value(builder.zext(holds, INT64))
        if is_last:
            return result
        rest = partial(self._compare, node, right, position + 1)
        return self._choose(node, result, rest, lambda: result)


def _quote(node: ast.AST) -> str:
    """Return the first line of a node's source, in backquotes."""
    return f"`{ast.unparse(node).splitlines()[0]}`"
