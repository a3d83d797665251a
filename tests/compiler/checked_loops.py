"""Run compiled loops as Python, and raise wherever their machine code would be undefined.

The docstring of `compiler/native/translator.py` lists the conditions that a loop must keep to.
Python itself does not mind a huge integer or a negative index into a tuple, so this module rewrites
each loop's syntax tree with checks for those.
"""

import ast
import inspect
import operator
import sys
from types import CodeType

from conwaylab.compiler.native.intrinsics import IS_INLINED

OPERATORS = {
    "Add": operator.add, "Sub": operator.sub, "Mult": operator.mul, "FloorDiv": operator.floordiv,
    "Mod": operator.mod, "LShift": operator.lshift,
}  # fmt: skip


def check_loops(monkeypatch, loops=None):
    """Add the checks to some loops, or to all of the package's, until the test ends."""
    if loops is None:
        loops = [loop for loop in IS_INLINED if loop.__module__.startswith("conwaylab.")]
    for loop in loops:
        if "_checks" not in loop.__code__.co_names:
            monkeypatch.setitem(loop.__globals__, "_checks", sys.modules[__name__])
            monkeypatch.setattr(loop, "__code__", checked_code(loop.__code__))


def checked_code(code):
    lines, first_line = inspect.getsourcelines(code)
    tree = ast.increment_lineno(ast.parse("".join(lines)), first_line - 1)
    (definition,) = tree.body
    arguments = [f"_checks.fitting({argument.arg})" for argument in definition.args.args]
    body = ast.Module(definition.body, [])
    definition.body = ast.parse("\n".join(arguments)).body + AddChecks().visit(body).body
    module = compile(ast.fix_missing_locations(tree), code.co_filename, "exec")
    return next(each for each in module.co_consts if isinstance(each, CodeType))


class AddChecks(ast.NodeTransformer):
    """This class replaces each operation that may go wrong by a call to a function below."""

    def check(self, node, name, *arguments):
        function = ast.Attribute(ast.Name("_checks", ast.Load()), name, ast.Load())
        return ast.copy_location(ast.Call(function, list(arguments), []), node)

    def visit_BinOp(self, node):
        self.generic_visit(node)
        name = type(node.op).__name__
        if name not in OPERATORS:
            return node
        return self.check(node, "operate", ast.Constant(name), node.left, node.right)

    def visit_UnaryOp(self, node):
        return self.check(node, "fitting", self.generic_visit(node))

    def visit_Call(self, node):
        self.generic_visit(node)
        name = ast.unparse(node.func).removeprefix("builtins.")
        if name == "range":
            return self.check(node, "fitting_range", node)
        return self.check(node, "fitting", node) if name == "abs" else node

    def visit_Subscript(self, node):
        self.generic_visit(node)
        node.slice = self.check(node, "not_negative", node.slice)
        return node

    def visit_AugAssign(self, node):
        """Expand `a[i] += b` into plain assignments that evaluate `a` and `i` only once."""
        target = node.target
        setup = ""
        if isinstance(target, ast.Name):
            place = target.id
        elif isinstance(target, ast.Attribute):
            setup = f"_owner = {ast.unparse(target.value)}"
            place = f"_owner.{target.attr}"
        else:
            setup = f"_owner = {ast.unparse(target.value)}; _index = {ast.unparse(target.slice)}"
            place = "_owner[_index]"
        value = ast.unparse(ast.BinOp(ast.parse(place, mode="eval").body, node.op, node.value))
        statements = ast.parse(f"{setup}\n{place} = {value}")
        return self.visit(ast.increment_lineno(statements, node.lineno - 2)).body


def fitting(value):
    if isinstance(value, int) and not -(1 << 63) <= value < 1 << 63:
        raise OverflowError(f"{value} does not fit in 64 bits")
    return value


def operate(name, left, right):
    if name == "LShift" and right >= 64:
        raise OverflowError(f"a left shift by {right}")
    if name == "Mod":
        fitting(left // right)
    return fitting(OPERATORS[name](left, right))


def fitting_range(numbers):
    if numbers:
        fitting(numbers[-1] + numbers.step)
    return numbers


def not_negative(index):
    if index < 0:
        raise IndexError(f"the index {index} is negative")
    return index
