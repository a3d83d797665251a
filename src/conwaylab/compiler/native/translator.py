"""From the source of a loop to LLVM IR.

Annotations and records give every type, so nothing is inferred. That makes a first run's compiling
several times quicker than Numba's. `tools` says which part of Python a loop may use.
"""

import ast
import builtins
import inspect
from collections.abc import Callable
from functools import cache
from typing import Any, NoReturn

from llvmlite import ir

from conwaylab.compiler.flow import INT64
from conwaylab.compiler.native.lowering import (
    ADDRESS,
    INSTRUCTIONS,
    Place,
    Value,
    field_place,
    item_place,
    plain_kind,
    type_of,
)
from conwaylab.compiler.native.records import Pointer
from conwaylab.compiler.native.tools import LOOPS

_SIGNED = {ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul"}
_BITWISE = {
    ast.BitAnd: "and_", ast.BitOr: "or_", ast.BitXor: "xor", ast.LShift: "shl", ast.RShift: "ashr",
}  # fmt: skip
_RELATIONS = {
    ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=",
}  # fmt: skip


def translate(loop: Any, module: ir.Module) -> ir.Function:
    """Add a loop to a module, with all that it calls, unless it is there already."""
    name = f"{loop.__module__}.{loop.__name__}"
    if name not in module.globals:
        *arguments, result = map(type_of, inspect.get_annotations(loop).values())
        function = ir.Function(module, ir.FunctionType(result, arguments), name)
        function.linkage = "internal"
        function.attributes.add("nounwind")
        if LOOPS[loop]:
            function.attributes.add("alwaysinline")
        _Translator(loop, function).write()
    return module.globals[name]


@cache
def _definitions(module: Any) -> dict[str, ast.FunctionDef]:
    statements = ast.parse(inspect.getsource(module)).body
    return {each.name: each for each in statements if isinstance(each, ast.FunctionDef)}


class _Translator(ast.NodeVisitor):
    """Visiting an expression gives its Value. Variables live on the stack, for LLVM to lift."""

    def __init__(self, loop: Any, function: ir.Function) -> None:
        self.loop, self.function = loop, function
        self.slots = ir.IRBuilder(function.append_basic_block())
        self.builder = ir.IRBuilder(function.append_basic_block())
        self.variables: dict[str, Value] = {}
        self.exits: list[tuple[Any, Any]] = []  # of each open loop: to continue, and to break

    def write(self) -> None:
        first, annotations = self.builder.block, inspect.get_annotations(self.loop)
        for (name, kind), argument in zip(annotations.items(), self.function.args, strict=False):
            self._assign(ast.Name(name), Value(argument, plain_kind(kind)))
        self._run(_definitions(inspect.getmodule(self.loop))[self.loop.__name__].body)
        self.builder.ret(ir.Constant(self.function.return_value.type, None))
        self.slots.branch(first)

    def generic_visit(self, node: ast.AST) -> NoReturn:
        raise TypeError(f"{self.loop.__name__} cannot be compiled: {ast.unparse(node)}")

    # Statements

    def _run(self, statements: list[ast.stmt]) -> None:
        for statement in statements:
            self.visit(statement)

    def _blocks(self, count: int) -> list[Any]:
        return [self.function.append_basic_block() for _ in range(count)]

    def _jump(self, target: Any, going_on_in: Any = None) -> None:
        self.builder.branch(target)
        self.builder.position_at_end(going_on_in or self.function.append_basic_block())

    def visit_Expr(self, node: ast.Expr) -> None:
        if not isinstance(node.value, ast.Constant):  # a docstring
            self.visit(node.value)

    def visit_Assign(self, node: ast.Assign) -> None:
        is_tuple = isinstance(node.value, ast.Tuple)
        values = [self.visit(each) for each in _items(node.value)]
        for target in node.targets:
            if isinstance(target, ast.Tuple) != is_tuple:
                self.generic_visit(node)
            for each, value in zip(_items(target), values, strict=True):
                self._assign(each, value)

    def visit_AugAssign(self, node: ast.AugAssign) -> None:
        if isinstance(node.target, ast.Name):
            self._assign(node.target, self._operate(node.op, self.visit(node.target), node.value))
        else:
            place = self._place(node.target)
            place.set(self._operate(node.op, place.get(), node.value))

    def _assign(self, target: ast.expr, value: Value) -> None:
        if not isinstance(target, ast.Name):
            self._place(target).set(value)
            return
        if target.id not in self.variables:
            address = self.slots.alloca(type_of(value.kind))
            address.type = ADDRESS  # llvmlite 0.45 would write `ptr*`, which it cannot read
            self.variables[target.id] = Value(address, value.kind)
        slot = self.variables[target.id]
        if slot.kind != value.kind:
            raise TypeError(f"{target.id} has two types in {self.loop.__name__}")
        self.builder.store(value.code, slot.code)

    def visit_Return(self, node: ast.Return) -> None:
        self.builder.ret(self.visit(node.value).code if node.value else INT64(0))
        self.builder.position_at_end(self.function.append_basic_block())

    def visit_If(self, node: ast.If) -> None:
        yes, no, after = self._blocks(3)
        self.builder.cbranch(self._truth(self.visit(node.test)), yes, no)
        self.builder.position_at_end(yes)
        self._run(node.body)
        self._jump(after, no)
        self._run(node.orelse)
        self._jump(after, after)

    def visit_While(self, node: ast.While) -> None:
        self._repeat(node, lambda: self._truth(self.visit(node.test)), lambda: None)

    def visit_For(self, node: ast.For) -> None:
        """Over a range, whose step must be written with a minus sign if it is negative."""
        if not isinstance(node.iter, ast.Call) or ast.unparse(node.iter.func) != "range":
            self.generic_visit(node.iter)
        builder, given = self.builder, [self.visit(each).code for each in node.iter.args]
        start, stop, step = [*[INT64(0)] * (len(given) == 1), *given, INT64(1)][:3]
        is_downward = len(given) == 3 and isinstance(node.iter.args[2], ast.UnaryOp)
        counter = self.slots.alloca(INT64)
        builder.store(start, counter)

        def take_next() -> None:
            self._assign(node.target, Value(index := builder.load(counter)))
            builder.store(builder.add(index, step, flags=["nsw"]), counter)

        relation = ">" if is_downward else "<"
        self._repeat(
            node, lambda: builder.icmp_signed(relation, builder.load(counter), stop), take_next
        )

    def _repeat(
        self, node: ast.While | ast.For, test: Callable[[], Any], begin: Callable[[], None]
    ) -> None:
        if node.orelse:
            self.generic_visit(node)
        head, body, after = self._blocks(3)
        self._jump(head, head)
        self.builder.cbranch(test(), body, after)
        self.builder.position_at_end(body)
        self.exits.append((head, after))
        begin()
        self._run(node.body)
        self.exits.pop()
        self._jump(head, after)

    def visit_Continue(self, node: ast.Continue) -> None:
        self._jump(self.exits[-1][0])

    def visit_Break(self, node: ast.Break) -> None:
        self._jump(self.exits[-1][1])

    # Expressions

    def _global(self, node: ast.expr) -> Any:
        """What a name means outside the loop, or None for anything else."""
        if not isinstance(node, ast.Name) or node.id in self.loop.__code__.co_varnames:
            return None
        return self.loop.__globals__.get(node.id, getattr(builtins, node.id, None))

    def _number(self, node: ast.expr, number: object) -> Value:
        if not isinstance(number, int) or not -1 << 63 <= number < 1 << 63:
            self.generic_visit(node)
        return Value(INT64(int(number)))

    def visit_Constant(self, node: ast.Constant) -> Value:
        return self._number(node, node.value)

    def visit_Name(self, node: ast.Name) -> Value:
        if slot := self.variables.get(node.id):
            return Value(self.builder.load(slot.code, typ=type_of(slot.kind)), slot.kind)
        return self._number(node, self._global(node))

    def _place(self, node: ast.expr) -> Place:
        if isinstance(node, ast.Attribute):
            return field_place(self.builder, self.visit(node.value), node.attr)
        assert isinstance(node, ast.Subscript)
        is_table = isinstance(self._global(node.value), tuple)
        pointer = self._table(self._global(node.value)) if is_table else self.visit(node.value)
        return item_place(self.builder, pointer, self.visit(node.slice).code)

    def _table(self, numbers: tuple[int, ...]) -> Value:
        module, kind = self.function.module, ir.ArrayType(INT64, len(numbers))
        table = ir.GlobalVariable(module, kind, module.get_unique_name("table"))
        table.initializer, table.global_constant = kind(numbers), True
        table.linkage = "internal"
        return Value(self.builder.bitcast(table, ADDRESS), Pointer[int])

    def visit_Attribute(self, node: ast.Attribute) -> Value:
        return self._place(node).get()

    def visit_Subscript(self, node: ast.Subscript) -> Value:
        return self._place(node).get()

    def visit_Call(self, node: ast.Call) -> Value:
        callee, values = self._global(node.func), [self.visit(each) for each in node.args]
        if node.keywords or (callee not in INSTRUCTIONS and callee not in LOOPS):
            self.generic_visit(node)
        if callee in INSTRUCTIONS:
            return INSTRUCTIONS[callee](self.builder, *values)
        *kinds, result = map(plain_kind, inspect.get_annotations(callee).values())
        if kinds != [value.kind for value in values]:
            self.generic_visit(node)
        function = translate(callee, self.function.module)
        return Value(self.builder.call(function, [value.code for value in values]), result)

    def visit_BinOp(self, node: ast.BinOp) -> Value:
        return self._operate(node.op, self.visit(node.left), node.right)

    def _operate(self, operator: ast.operator, left: Value, right: ast.expr) -> Value:
        builder, kind, first, second = (
            self.builder,
            type(operator),
            left.code,
            self.visit(right).code,
        )
        if left.kind is not int and kind in (ast.Add, ast.Sub):
            items = second if kind is ast.Add else builder.neg(second)
            return Value(item_place(builder, left, items).address, left.kind)
        if kind in _SIGNED:
            return Value(getattr(builder, _SIGNED[kind])(first, second, flags=["nsw"]))
        if kind in _BITWISE:
            return Value(getattr(builder, _BITWISE[kind])(first, second))
        # The machine rounds towards zero, and Python down.
        rest = builder.srem(first, second)
        is_opposite = builder.icmp_signed("<", builder.xor(rest, second), INT64(0))
        borrow = builder.sext(builder.and_(self._truth(Value(rest)), is_opposite), INT64)
        if kind is ast.FloorDiv:
            return Value(builder.add(builder.sdiv(first, second), borrow))
        if kind is not ast.Mod:
            self.generic_visit(ast.BinOp(ast.Name("x"), operator, right))
        return Value(builder.add(rest, builder.and_(second, borrow)))

    def visit_UnaryOp(self, node: ast.UnaryOp) -> Value:
        builder, operand = self.builder, self.visit(node.operand)
        if isinstance(node.op, ast.Not):
            return Value(builder.zext(builder.not_(self._truth(operand)), INT64))
        change = {ast.USub: builder.neg, ast.Invert: builder.not_}[type(node.op)]
        return Value(change(operand.code))

    def _truth(self, value: Value) -> Any:
        return self.builder.icmp_signed("!=", value.code, INT64(0))

    def _either(self, test: Value, yes: Callable[[], Value], no: Callable[[], Value]) -> Value:
        outcomes = []
        with self.builder.if_else(self._truth(test)) as branches:
            for branch, emit in zip(branches, (yes, no), strict=True):
                with branch:
                    outcomes.append((emit(), self.builder.block))
        (kind,) = {value.kind for value, _ in outcomes}
        merged = self.builder.phi(type_of(kind))
        for value, block in outcomes:
            merged.add_incoming(value.code, block)
        return Value(merged, kind)

    def visit_IfExp(self, node: ast.IfExp) -> Value:
        test = self.visit(node.test)
        return self._either(test, lambda: self.visit(node.body), lambda: self.visit(node.orelse))

    def visit_BoolOp(self, node: ast.BoolOp) -> Value:
        first: Value = self.visit(node.values[0])
        if len(node.values) == 1:
            return first
        ways = [lambda: self.visit(ast.BoolOp(node.op, node.values[1:])), lambda: first]
        return self._either(first, *(ways if isinstance(node.op, ast.And) else reversed(ways)))

    def visit_Compare(self, node: ast.Compare) -> Value:
        return self._compare(self.visit(node.left), node.ops, node.comparators)

    def _compare(self, left: Value, relations: list[ast.cmpop], others: list[ast.expr]) -> Value:
        builder, relation = self.builder, type(relations[0])
        if relation in (ast.In, ast.NotIn):
            found = ir.IntType(1)(0)
            for item in _items(others[0]):
                found = builder.or_(
                    found, builder.icmp_signed("==", left.code, self.visit(item).code)
                )
            return Value(builder.zext(found if relation is ast.In else builder.not_(found), INT64))
        right = self.visit(others[0])
        holds = builder.icmp_signed(_RELATIONS[relation], left.code, right.code)
        result = Value(builder.zext(holds, INT64))
        if len(relations) == 1:
            return result
        return self._either(
            result, lambda: self._compare(right, relations[1:], others[1:]), lambda: result
        )


def _items(node: ast.expr) -> list[ast.expr]:
    return node.elts if isinstance(node, ast.Tuple) else [node]
