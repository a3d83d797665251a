"""Translate a subset of Python to LLVM IR, and refuse whatever lies outside the subset.

A *loop* is a top-level function that is marked `@compiled`, `@inlined` or `@never_inlined`. It can
run as ordinary Python or as machine code, with the same results. Annotations and records give every
type, so nothing is inferred, which makes compiling several times quicker than with Numba. This file
translates statements, and `expressions.py` translates expressions.

A loop may use:

- positional parameters without defaults. Each parameter, and the result, is annotated as an
  integer, a bool, a Record or a Pointer from `compiler/records.py`. The result may also be None.
- assignment, `if`, `while`, `for` over a `range`, `break`, `continue` and `return`. A `while` or
  `for` has no `else`. Each variable keeps one type.
- on integers, every operator except `/`, `**`, `@`, `is` and unary `+`. `in` takes a tuple that is
  written in place. `//` and `%` round down, and `>>` takes any count, as in Python.
- a record's fields, a pointer's items, and a pointer plus or minus an integer.
- calls to other loops, to the intrinsics, and to `min`, `max`, `abs` and `int`.
- global integers and tuples of integers. These are read once, at compile time.
- `module.NAME` for any global that it could name directly, as in `layout.GROWS`.

Anything else raises TranslationError, with the file and line. So does a variable that is read
before every path has assigned it, a path that ends without the result, and a statement that can
never run. No test is assumed to be true or false, except the constant in `while True`.

Machine code makes no checks, because they would slow the inner loops. Its behaviour is undefined
unless the author keeps to the following conditions:

1. The loop would raise no exception as Python. That rules out division by zero, a negative shift
   count, a step of zero, an index out of bounds, a number too large for the field that stores it,
   and an argument that an intrinsic rejects.
2. Every integer fits in 64 bits, signed. That includes arguments, intermediate results, the
   quotient behind a `%`, and the first value past the end of a range. The count of a `<<` is below
   64, even if the number is 0. Code that must wrap round, such as a hash, uses the intrinsics.
3. No index into a tuple is negative.
4. Each record or pointer that Python supplies has the type that its annotation says.

The translator refuses a constant divisor, shift count, step or index that is always wrong, and
arithmetic on constants that overflows. Running the loop as Python checks the first condition, and
running it under `tests/compiler/checked_loops.py` checks the second and third as well.

When Python calls the machine code, the result is always an int. A bool comes back as 0 or 1, None
as 0, and a record or pointer as its address.
"""

import ast
import linecache
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from llvmlite import ir

from conwaylab.compiler.flow import INT64
from conwaylab.compiler.native.expressions import ExpressionTranslator, TranslationError
from conwaylab.compiler.native.intrinsics import IS_INLINED, NEVER_INLINED
from conwaylab.compiler.native.lowering import ADDRESS, KERNEL, Value, llvm_type, signature_of


class Program:
    """A Program is an LLVM module, together with the loops that have been translated into it."""

    def __init__(self) -> None:
        self.module = ir.Module()
        self._functions: dict[Callable[..., Any], ir.Function] = {}

    def translate(self, loop: Any) -> ir.Function:
        """Return the loop's LLVM function, adding it and all that it calls if it is new."""
        if loop not in self._functions:
            definition = _checked_definition(loop)
            parameters, result = signature_of(loop)
            function_type = ir.FunctionType(llvm_type(result), map(llvm_type, parameters))
            name = self.module.get_unique_name(f"{loop.__module__}.{loop.__name__}")
            function = self._functions[loop] = ir.Function(self.module, function_type, name)
            function.linkage = "internal"
            function.attributes.add("nounwind")
            if IS_INLINED[loop]:
                function.attributes.add("alwaysinline")
            elif loop in NEVER_INLINED:
                function.attributes.add("noinline")
            _StatementTranslator(loop, function, self.translate).translate_body(definition)
        return self._functions[loop]


def _checked_definition(loop: Any) -> ast.FunctionDef:
    """Return the loop's syntax tree. Raise TranslationError if its signature is unsupported."""
    code = loop.__code__
    definition = _definitions_by_line(code.co_filename).get(code.co_firstlineno)
    if definition is None:
        raise TranslationError(loop, code.co_firstlineno, "it is not a top-level def in a file")
    arguments = definition.args
    annotations = [*(argument.annotation for argument in arguments.args), definition.returns]
    has_optional_arguments = arguments.vararg or arguments.kwarg or arguments.defaults
    if has_optional_arguments or arguments.posonlyargs or arguments.kwonlyargs:
        reason = "its parameters must be plain names, with no defaults, `*` or `/`"
    elif None in annotations:
        reason = "every parameter and the result must be annotated"
    elif {None, KERNEL} & set(signature_of(loop).parameters) or signature_of(loop).result is KERNEL:
        reason = "its annotations must be integers, records, or pointers to either"
    else:
        return definition
    raise TranslationError(loop, definition.lineno, reason)


@cache
def _definitions_by_line(path: str) -> dict[int, ast.FunctionDef]:
    """Return a file's top-level functions by their first line, which may be a decorator's."""
    return {
        min([statement.lineno, *(each.lineno for each in statement.decorator_list)]): statement
        for statement in ast.parse("".join(linecache.getlines(path))).body
        if isinstance(statement, ast.FunctionDef)
    }


class _LoopTargets(NamedTuple):
    """These are the blocks to which `continue` and `break` jump in a `while` or a `for`."""

    head: ir.Block
    after: ir.Block


class _StatementTranslator(ExpressionTranslator):
    """This class translates the body of one loop.

    Variables live in stack slots, which LLVM's optimiser turns into registers. As it goes, the
    translator works out which variables are definitely assigned. Each jump notes the variables
    that are assigned when it is taken, and a block starts with those common to all jumps into it.
    """

    def translate_body(self, definition: ast.FunctionDef) -> None:
        self._slot_builder = ir.IRBuilder(self.function.append_basic_block())
        self._open_loops: list[_LoopTargets] = []
        self._assigned_on_entry: dict[ir.Block, set[str]] = {}
        parameters, self._result_kind = signature_of(self.loop)
        first_block = self.function.append_basic_block()
        self.builder.position_at_end(first_block)
        arguments = map(Value, self.function.args, parameters)
        for parameter, argument in zip(definition.args.args, arguments, strict=True):
            self._assign(ast.copy_location(ast.Name(parameter.arg), parameter), argument)
        self._translate_all(definition.body)
        if self._is_reachable:
            if self._result_kind is not None:
                self.refuse(definition.body[-1], "a path reaches the end without a `return`")
            self.builder.ret(INT64(0))
        self._slot_builder.branch(first_block)

    def _translate_all(self, statements: list[ast.stmt]) -> None:
        for statement in statements:
            if not self._is_reachable:
                self.refuse(statement, "this statement can never run")
            self.visit(statement)

    # Blocks and jumps

    @property
    def _is_reachable(self) -> bool:
        return not self.builder.block.is_terminated

    def _new_blocks(self, count: int) -> list[ir.Block]:
        return [self.function.append_basic_block() for _ in range(count)]

    def _note_jump(self, target: ir.Block) -> None:
        earlier = self._assigned_on_entry.get(target, self.assigned)
        self._assigned_on_entry[target] = earlier & self.assigned

    def _jump(self, target: ir.Block) -> None:
        """End the current block with a jump, unless it has ended already."""
        if self._is_reachable:
            self._note_jump(target)
            self.builder.branch(target)

    def _branch(self, condition: Any, if_true: ir.Block, if_false: ir.Block) -> None:
        self._note_jump(if_true)
        self._note_jump(if_false)
        self.builder.cbranch(condition, if_true, if_false)

    def _enter(self, block: ir.Block) -> None:
        """Go on writing in a block, after all the forward jumps to it have been written."""
        self.builder.position_at_end(block)
        if block in self._assigned_on_entry:
            self.assigned = set(self._assigned_on_entry[block])
        else:
            self.builder.unreachable()

    # Simple statements

    def visit_Expr(self, node: ast.Expr) -> None:
        is_docstring = isinstance(node.value, ast.Constant)
        if not is_docstring:
            self.visit(node.value)

    def visit_Assign(self, node: ast.Assign) -> None:
        """Evaluate the whole right side, and then assign the targets from left to right."""
        values = [self.visit(item) for item in _tuple_items(node.value)]
        for target in node.targets:
            items = _tuple_items(target)
            is_unpacking = isinstance(target, ast.Tuple)
            if is_unpacking != isinstance(node.value, ast.Tuple) or len(items) != len(values):
                self.refuse(node, "the two sides of the assignment have different shapes")
            for item, value in zip(items, values, strict=True):
                self._assign(item, value)

    def visit_AugAssign(self, node: ast.AugAssign) -> None:
        if isinstance(node.target, ast.Name):
            self._assign(node.target, self.operate(node, self.visit(node.target), node.value))
        else:
            place = self.writable_place(node.target)
            place.store(self.operate(node, place.load(), node.value).code)

    def _assign(self, target: ast.expr, value: Value) -> None:
        if not isinstance(target, ast.Name):
            self.writable_place(target).store(self.require_integer(target, value).code)
            return
        if value.kind is None:
            self.refuse(target, f"`{target.id}` is given the result of a call that returns None")
        if target.id not in self.slots:
            address = self._slot_builder.alloca(llvm_type(value.kind))
            address.type = ADDRESS  # llvmlite 0.45 would write `ptr*`, which it cannot read.
            self.slots[target.id] = Value(address, value.kind)
        slot = self.slots[target.id]
        if slot.kind != value.kind:
            self.refuse(target, f"`{target.id}` is given values of two types")
        self.builder.store(value.code, slot.code)
        self.assigned.add(target.id)

    def visit_Return(self, node: ast.Return) -> None:
        result = self.visit(node.value) if node.value else Value(None, None)
        if result.kind != self._result_kind:
            self.refuse(node, "this `return` does not give the type in the annotation")
        self.builder.ret(INT64(0) if result.kind is None else result.code)

    # Control flow

    def visit_If(self, node: ast.If) -> None:
        if_true, if_false, after = self._new_blocks(3)
        self._branch(self.is_true(self.integer(node.test)), if_true, if_false)
        for block, statements in (if_true, node.body), (if_false, node.orelse):
            self._enter(block)
            self._translate_all(statements)
            self._jump(after)
        self._enter(after)

    def visit_While(self, node: ast.While) -> None:
        body, targets = self._start_loop(node)
        test = self.integer(node.test)
        if test.constant:
            self._jump(body)
        else:
            self._branch(self.is_true(test), body, targets.after)
        self._enter(body)
        self._finish_loop(node, targets)

    def visit_For(self, node: ast.For) -> None:
        """Count in a hidden slot, so that assigning to the loop's variable has no effect on it."""
        builder = self.builder
        start, stop, step = self._range_arguments(node.iter)
        counter = self._slot_builder.alloca(INT64)
        builder.store(start, counter)
        body, targets = self._start_loop(node)
        index = builder.load(counter)
        # LLVM drops one of the two comparisons if the step is a constant.
        is_in_range = builder.select(
            builder.icmp_signed(">", step, INT64(0)),
            builder.icmp_signed("<", index, stop),
            builder.icmp_signed(">", index, stop),
        )
        self._branch(is_in_range, body, targets.after)
        self._enter(body)
        self._assign(node.target, Value(index))
        builder.store(builder.add(index, step, flags=["nsw"]), counter)
        self._finish_loop(node, targets)

    def _range_arguments(self, node: ast.expr) -> list[Any]:
        """Return the start, stop and step of a call to `range`."""
        if not isinstance(node, ast.Call) or self.global_value(node.func) is not range:
            self.refuse(node, "a `for` must run over the built-in `range`")
        if node.keywords or not 1 <= len(node.args) <= 3:
            self.refuse(node, "`range` takes one to three positional arguments")
        values = [self.integer(argument) for argument in node.args]
        if len(values) == 1:
            values.insert(0, Value(INT64(0)))
        if len(values) == 2:
            values.append(Value(INT64(1)))
        if values[2].constant == 0:
            self.refuse(node, "the step of the range is zero")
        return [value.code for value in values]

    def _start_loop(self, node: ast.While | ast.For) -> tuple[ir.Block, _LoopTargets]:
        """Enter the block that will hold the test. Return the body's block and the jump targets."""
        if node.orelse:
            self.refuse(node, "a `while` or `for` cannot have an `else`")
        head, body, after = self._new_blocks(3)
        self._jump(head)
        self._enter(head)
        return body, _LoopTargets(head, after)

    def _finish_loop(self, node: ast.While | ast.For, targets: _LoopTargets) -> None:
        self._open_loops.append(targets)
        self._translate_all(node.body)
        self._open_loops.pop()
        self._jump(targets.head)
        self._enter(targets.after)

    def visit_Continue(self, node: ast.Continue) -> None:
        self._jump(self._open_loops[-1].head)

    def visit_Break(self, node: ast.Break) -> None:
        self._jump(self._open_loops[-1].after)


def _tuple_items(node: ast.expr) -> list[ast.expr]:
    """Return the items of a tuple, or a list of just the node if it is not a tuple."""
    return node.elts if isinstance(node, ast.Tuple) else [node]
