"""Random programs are either refused, or give the same results as Python and as machine code."""

import random
import runpy
import struct
from textwrap import indent

import pytest

from conwaylab.compiler.cpu.jit import MachineCode, function_at
from conwaylab.compiler.cpu.target import best_target
from conwaylab.compiler.native.build import object_file
from conwaylab.compiler.native.expressions import TranslationError
from conwaylab.compiler.records import zeros
from tests.compiler.checked_loops import check_loops

PROGRAMS = 40
HEADER = """
from conwaylab.compiler.records import U8, U32, Pointer, Record, inline
from conwaylab.compiler.native.intrinsics import *

DOWN, UP, WIDE = -1, 2, 64
TABLE = (3, -5, 1 << 40, 0)

class Box(Record):
    trace: int
    byte: U8
    narrow: Pointer[U32] = inline(4)
    wide: Pointer[int] = inline(4)

@compiled
def traced(box: Box, number: int) -> int:
    box.trace = hash_pair(box.trace, number)
    return number
"""
NUMBERS = [0, 1, 2, 3, 5, 7, 63, 64, 65, 1000, -1, -2, -7, -1000]
EXTREMES = [(1 << 63) - 1, -(1 << 63), 1 << 32, -(1 << 40) - 1]
# These exceptions mean that the arguments break one of the translator's stated conditions.
BROKEN_CONDITIONS = OverflowError, ZeroDivisionError, ValueError, IndexError, struct.error

# In a template, {e} is an expression, {v} a variable, {t} a target, {r} a range and {b} a block.
# `traced` leaves a hash of its calls in memory, so the order of evaluation is compared too.
EXPRESSIONS = [
    *(f"{{e}} {operator} {{e}}" for operator in ("+", "-", "*", "&", "|", "^", "and", "or")),
    *(f"{{e}} {relation} {{e}}" for relation in ("<", "<=", "==", "!=", ">", ">=")),
    "{e} // ({e} or 3)", "{e} % ({e} or -3)", "{e} // -4", "{e} % 8", "{e} // {v}",
    "{e} >> ({e} & 127)", "{e} >> WIDE", "{e} >> abs({v})", "{e} << ({e} & 7)",
    "-{e}", "~{e}", "not {e}", "{e} if {e} else {e}", "{e} and {e} or {e}",
    "{e} < {e} <= {e}", "{e} != {e} in ({e}, {e})", "{e} not in ({e}, 0, {e})",
    "min({e}, {e})", "max({e}, {e}, {e})", "abs({e})", "int({e})",
    "traced(box, {e})", "traced(box, {e})", "TABLE[{e} & 3]", "box.wide[{e} % 4]",
    "(box.narrow + 3 - ({e} & 3))[0]", "box.byte", "box.trace & 15",
    "count_ones({e})", "trailing_zeros({e} or 8)", "clear_lowest_bit({e})",
    "logical_shift_right({e}, {e} & 63)", "wrapping_shift_left({e}, {e} & 63) >> 50",
    "wrapping_multiply({e}, {e}) >> 3", "wrapping_add({e}, {e})",
    "compare_and_swap(box.narrow + ({e} & 3), {e} & 1, {e} & 255)", "fetch_and_add(box.wide, {e})",
]  # fmt: skip
TARGETS = ["{v}", "{v}", "{v}", "box.wide[{e} & 3]"]
RANGES = [
    "{e} % 5", "{e} % 5 - 2, {e} % 6", "4, {e} % 3, DOWN", "{e} % 7, -3, -UP", "0, 5, -DOWN",
    "{e} % 9, {e} % 9, {e} % 5 - 2 or 1",
]  # fmt: skip
SIMPLE_STATEMENTS = [
    "{t} = {e}", "{t} = {t} = {e}", "{t}, {t} = {e}, {e}", "{t} += {e}", "{t} ^= {e}",
    "{t} //= {e} or 2", "{t} >>= {e} & 127", "box.byte = {e} & 255", "traced(box, {e})",
    "box.narrow[{e} & 3] |= {e} & 0xFFFFFFFF", "late = {e}",
]  # fmt: skip
BRANCHES = ["if {e}:\n{b}", "if {e}:\n{b}\nelse:\n{b}", "if {e}:\n{b}\nelif {e}:\n{b}"]
LOOPS = [
    "for {v} in range({r}):\n{b}",
    "for late in range({r}):\n{b}",
    "while fuel > 0 and {e}:\n    fuel -= 1\n{b}",
    "while True:\n    fuel -= 1\n    if fuel < 0:\n        break\n{b}",
]


class ProgramWriter:
    """This class writes random functions that always end, and that are now and then invalid."""

    def __init__(self, seed):
        self.rng = random.Random(seed)

    def function(self, name):
        body = ["c, fuel = 1, 6", *(self.statement(2, in_loop=False) for _ in range(4))]
        body += ["traced(box, a)", "traced(box, b)"]
        ending = self.rng.choices(["return c", "return c ^ late", "if a:\n    return c"], [7, 2, 1])
        signature = f"@compiled\ndef {name}(box: Box, a: int, b: int) -> int:\n"
        return signature + indent("\n".join(body + ending), "    ")

    def statement(self, depth, in_loop):
        choices = SIMPLE_STATEMENTS + 2 * (BRANCHES + LOOPS) if depth else SIMPLE_STATEMENTS
        template = self.rng.choice(choices)
        return self.fill(template, 2, lambda: self.block(depth - 1, in_loop or template in LOOPS))

    def block(self, depth, in_loop):
        lines = [self.statement(depth, in_loop) for _ in range(self.rng.randint(1, 2))]
        if self.rng.random() < 0.25:
            exits = ["return {e}", "break", "continue"] if in_loop else ["return {e}"]
            lines.append(self.fill(self.rng.choice(exits), 1))
        return indent("\n".join(lines), "    ")

    def expression(self, depth):
        if depth and self.rng.random() < 0.7:
            return f"({self.fill(self.rng.choice(EXPRESSIONS), depth - 1)})"
        return self.rng.choice(["a", "b", "c", f"({self.rng.choice(NUMBERS)})"])

    def fill(self, template, depth, block=None):
        """Replace each placeholder in a template by a fresh random choice."""
        writers = {
            "e": lambda: self.expression(depth),
            "v": lambda: self.rng.choice("abc"),
            "t": lambda: self.fill(self.rng.choice(TARGETS), 1),
            "r": lambda: self.fill(self.rng.choice(RANGES), 1),
            "b": block,
        }
        text, *parts = template.split("{")
        return text + "".join(writers[part[0]]() + part[2:] for part in parts)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_random_programs_mean_the_same_both_ways(seed, tmp_path, monkeypatch):
    writer = ProgramWriter(seed)
    sources = {f"program{n}": writer.function(f"program{n}") for n in range(PROGRAMS)}
    path = tmp_path / "programs.py"
    path.write_text("\n\n".join([HEADER, *sources.values()]))
    programs = runpy.run_path(str(path))
    refused = compared = 0
    for name, source in sources.items():
        loop = programs[name]
        try:
            code = MachineCode(object_file(loop), best_target())
        except TranslationError:
            refused += 1
            continue
        machine_code = function_at(code.address(name), 3)
        check_loops(monkeypatch, [loop])
        for _ in range(30):
            arguments = writer.rng.choices(2 * NUMBERS + EXTREMES, k=2)
            python_box, machine_box = zeros(programs["Box"], 1), zeros(programs["Box"], 1)
            try:
                expected = loop(python_box[0], *arguments)
            except BROKEN_CONDITIONS:
                continue
            assert machine_code(machine_box[0], *arguments) == expected, f"{arguments}\n{source}"
            assert machine_box.array.tobytes() == python_box.array.tobytes(), (
                f"{arguments}\n{source}"
            )
            compared += 1
    assert 0 < refused < PROGRAMS / 2
    assert compared > 10 * PROGRAMS
