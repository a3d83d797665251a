"""The translator refuses what it cannot compile faithfully, and names the file and the line."""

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

HEADER = """
import builtins, enum, functools
import conwaylab.engines.tiles.layout
from typing import Any
from conwaylab.compiler.cpu.kernels import Kernel
from conwaylab.compiler.records import U8, U32, Pointer, Record, as_words, inline
from conwaylab.compiler.native import intrinsics
from conwaylab.compiler.native.intrinsics import *
from conwaylab.engines.tiles import layout

STEP, ZERO, WIDE, HUGE, LIST = -1, 0, 64, 1 << 63, [1, 2]
TABLE, HUGE_TABLE, FLOATS = (4, 5, 6), (1, 1 << 64), (1, 0.5)
FLAG = enum.IntFlag("Flag", "A B").A

class Box(Record):
    small: U8
    items: Pointer[U32] = inline(8)
    bytes: Pointer[U8] = inline(64)
    far: Pointer[U32]
    kernel: Kernel

@compiled
def nothing(a: int) -> None:
    return

@compiled
def difference(a: int, b: int) -> int:
    return a - b
"""


@pytest.fixture
def load(tmp_path):
    """Return a function that writes some source to a file, runs it, and returns its globals."""

    def load(source):
        (tmp_path / "loops.py").write_text(HEADER + source)
        return runpy.run_path(str(tmp_path / "loops.py"))

    return load


def function_with(body):
    return "@compiled\ndef loop(box: Box, a: int, b: int) -> int:\n" + indent(body, "    ")


def assert_refused(load, source, reason):
    """The line that must be named ends in `#`. If no line does, it is the last one."""
    loop = load(source)["loop"]
    lines = (HEADER + source).splitlines()
    line = next((n for n, text in enumerate(lines, 1) if text.endswith("#")), len(lines))
    with pytest.raises(
        TranslationError, match=rf"loops\.py:{line}: cannot compile \S+: .*{reason}"
    ):
        object_file(loop)


BAD_BODIES = {
    "before it is assigned": [
        "if a:\n    c = 1\nreturn c",
        "if a:\n    c = 1\nelif b:\n    c = 2\nreturn c",
        "for n in range(a):\n    b += n\nreturn n",
        "while a:\n    c = a = a - 1\nreturn c",
        "while True:\n    if a:\n        break\n    c = 1\nreturn c",
        "for n in range(a):\n    if n:\n        b += c #\n    c = n\nreturn b",
        "STEP += 1 #\nreturn STEP",
        "b = STEP #\nSTEP = 2\nreturn b",
        "b = layout.SELF #\nlayout = box\nreturn b",
    ],
    "tiles.layout has no `MISSING`": [
        "return layout.MISSING", "return layout.MISSING[a]", "return layout.MISSING(a)",
        "return layout.MISSING.small",
    ],
    "without a `return`": [
        "a += 1",
        "if a: #\n    return 1",
        "for n in range(a): #\n    return n",
        "while True: #\n    if a:\n        break\n    return 1",
    ],
    "type in the annotation": ["return", "return box", "return nothing(a)", "return box.kernel"],
    "can never run": ["return 1\nyield 2", "while True:\n    a += 1\nreturn a"],
    "returns None": ["c = nothing(a) #\nreturn a", "c = prefetch(box.items) #\nreturn a"],
    "two types": ["a = box #\nreturn b", "for box in range(3): #\n    a += 1\nreturn a"],
    "of one type": ["return (box if a else box.items).small", "return a if b else nothing(a)"],
    "different shapes": ["a, b = 1,2,3 #\nreturn a", "a = 1, 2 #\nreturn a", "a, = b #\nreturn a"],
    "64 or more": ["return a << 64", "return 0 << WIDE", "a <<= WIDE + 1 #\nreturn a"],
    "count is negative": ["return a >> STEP", "return a << -1"],
    "between 0 and 63": [
        "return logical_shift_right(a, WIDE)", "return wrapping_shift_left(a, STEP)",
    ],
    "divisor is zero": ["return a // ZERO", "return a % (WIDE - 64)"],
    "64-bit integer": [
        "return HUGE", "return 1 << 63", "return a & (1 << 62) * 4 - 1", "return -(-1 << 63)",
        "return (-1 << 63) // -1", "return 0.5", "return None", "return 'a'", "return ~FLAG",
        "return UNDEFINED", "return TABLE", "return LIST[0]", "return HUGE_TABLE[a]",
        "return FLOATS[a]", "TABLE[0] = 1 #\nreturn a", "return layout", "return layout.ROW_WORDS",
        "return layout.Tile.SIZE", "layout.SELF = 1 #\nreturn a", "layout.SELF += 1 #\nreturn a",
        "layout.ROW_WORDS[0] = 1 #\nreturn a",
    ],
    "is negative": ["return TABLE[-1]", "return TABLE[3]", "return box.items[STEP]"],
    "step of the range is zero": ["for n in range(0, 4, ZERO): #\n    a += n\nreturn a"],
    "built-in `range`": [
        "for n in TABLE: #\n    a += n\nreturn a",
        "range = 2\nfor n in range(3): #\n    a += n\nreturn a",
    ],
    "one to three": [
        "for n in range(): #\n    a += n\nreturn a",
        "for n in range(0, 4, 1, 1): #\n    a += n\nreturn a",
        "for n in range(0, 4, step=2): #\n    a += n\nreturn a",
    ],
    "have an `else`": [
        "for n in range(a): #\n    b += n\nelse:\n    b = 0\nreturn b",
        "while a: #\n    a -= 1\nelse:\n    b = 0\nreturn b",
    ],
    "integer is needed": [
        "return box.items == box.items", "return not box.items", "return a and box",
        "return 1 if box.items else 0", "return (1 + box.items)[0]", "return (box + 1).small",
        "return box.items - box.items", "return box.kernel + 1", "return nothing(a) == 0",
        "return box.items[box]", "box.small = box #\nreturn a",
    ],
    "not a field": ["return box.address", "return box.items.address", "return a.real"],
    "not a pointer": ["return a[0]", "return box[0]"],
    "stores only numbers": ["box.far += 1 #\nreturn a", "box.kernel = 1 #\nreturn a"],
    "neither a loop": [
        "return pow(a, 2)", "return LIST(a)", "return box.kernel(a)", "min = a\nreturn min(a, b)",
        "return layout.SELF(a)", "return functools.reduce(a, b)",
    ],
    "keyword arguments": ["return difference(b=a, a=b)", "return min(a, b, key=abs)"],
    "wrong number or type": [
        "return difference(a)", "return difference(a, box)", "return min(a)", "return int(a, 2)",
        "return abs(box)", "return count_ones(a, b)", "return call_kernel(a, b)",
        "return call_kernel(box.kernel, nothing(a))", "return as_words(box)[0]",
        "return compare_and_swap(box.bytes, 0, 1)", "return fetch_and_add(box.items, 1)",
        "return take_nonzero_mask(box.items)", "return match_eight(box.bytes, 0, 1)",
    ],
    "not supported": [
        "return a / b", "return a ** 2", "return +a", "return a is b", "return a in b",
        "return a in TABLE", "return a in (1, 2) == b", "return (c := a)", "return box.items[1:2]",
        "return difference(*TABLE)", "assert a #\nreturn a", "global STEP #\nreturn a",
        "del a #\nreturn b", "c: int = 1 #\nreturn c", "a, *b = 1, 2 #\nreturn a",
        "for a, b in range(3): #\n    a += 1\nreturn a", "def inner(): return a #\nreturn b",
    ],
}  # fmt: skip


@pytest.mark.parametrize(
    ("reason", "body"), [(reason, body) for reason in BAD_BODIES for body in BAD_BODIES[reason]]
)
def test_a_bad_body_is_refused(reason, body, load):
    assert_refused(load, function_with(body), reason)


@pytest.mark.parametrize(
    ("reason", "definition"),
    [
        ("plain names", "(a: int, b: int = 2) -> int: return a"),
        ("plain names", "(a: int, *, b: int) -> int: return a"),
        ("plain names", "(a: int, /, b: int) -> int: return a"),
        ("plain names", "(*a: int) -> int: return 1"),
        ("plain names", "(**a: int) -> int: return 1"),
        ("must be annotated", "(a, b: int) -> int: return b"),
        ("must be annotated", "(a: int, b: int): return a"),
        ("annotations must be", "(a: float) -> int: return a // 2"),
        ("annotations must be", "(a: int) -> str: return a"),
        ("annotations must be", "(a: Pointer[Any]) -> int: return a[0]"),
        ("type in the annotation", "(a: int) -> None: return a"),
        ("type in the annotation", "(box: Box) -> Pointer[U8]: return box.items"),
    ],
)
def test_a_bad_signature_is_refused(reason, definition, load):
    assert_refused(load, f"@compiled\ndef loop{definition}", reason)


@pytest.mark.parametrize(
    "source",
    [
        "loop = compiled(lambda: 1)",
        "@compiled #\nasync def loop() -> int: return 1",
        "def outer(STEP):\n @compiled #\n def loop() -> int: return STEP\n return loop\n"
        "loop = outer(5)",
        "def doubled(f):\n @functools.wraps(f) #\n def wrapper(): return 2 * f()\n return wrapper\n"
        "@compiled\n@doubled\ndef loop() -> int: return 1",
    ],
)
def test_a_closure_or_a_wrapper_is_refused(source, load):
    assert_refused(load, source, "not a top-level def")


def test_a_global_that_hides_range_is_refused(load):
    body = "for n in range(a, b): #\n    a += n\nreturn a"
    assert_refused(load, "range = difference\n" + function_with(body), "built-in `range`")


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (function_with("for n in range(4, 0, STEP):\n    b = 10 * b + n\nreturn b"), 644321),
        (function_with("for n in range(4, 0, b - 66):\n    a += n\nreturn a"), 1006),
        (function_with("for n in range(0, 4, -STEP):\n    a += n\nreturn a"), 1006),
        (function_with("return a >> b"), 0),
        (function_with("return -a >> b + 1"), -1),
        (function_with("return 1000 >> 64"), 0),
        (function_with("while True:\n    c = a\n    if b:\n        break\nreturn c"), 1000),
        (function_with("if a:\n    c = 7\nelse:\n    return 0\nreturn c"), 7),
        (function_with("while True:\n    return b"), 64),
        (function_with("return a + layout.TILE_SIDE"), 1024),
        (function_with("return a + conwaylab.engines.tiles.layout.TILE_SIDE"), 1024),
        (function_with("return layout.WINDOW_ROWS[b - 62]"), 16),
        (function_with("return intrinsics.count_ones(a)"), 6),
        (function_with("return intrinsics.clear_lowest_bit(a)"), 992),  # a loop
        (function_with("layout = box\nlayout.small = b\nreturn layout.small"), 64),
        ("@compiled\ndef loop(box: 'Box', a: 'int', b: int) -> int: return box.small + a", 1000),
        (
            "old = difference\n@compiled\ndef difference(a: int, b: int) -> int: return b - a\n"
            + function_with("return old(a, b) + 2 * difference(a, b)"),
            -936,
        ),
    ],
)
def test_awkward_code_is_compiled_correctly(source, expected, load):
    names = load(source)
    code = MachineCode(object_file(names["loop"]), best_target())
    arguments = zeros(names["Box"], 1)[0], 1000, 64
    assert function_at(code.address("loop"), 3)(*arguments) == names["loop"](*arguments) == expected


@pytest.mark.parametrize(
    ("body", "a", "b", "error"),
    [
        ("return a + b >> 1", 1 << 62, 1 << 62, OverflowError),
        ("a *= b\nreturn 0", 1 << 32, 1 << 31, OverflowError),
        ("return a << b", 0, 64, OverflowError),
        ("return -a", -1 << 63, 0, OverflowError),
        ("return abs(a)", -1 << 63, 0, OverflowError),
        ("return builtins.abs(a)", -1 << 63, 0, OverflowError),
        ("return layout.WINDOW_ROWS[a]", -1, 0, IndexError),
        ("return a % b", -1 << 63, -1, OverflowError),
        ("return 0", 1 << 63, 0, OverflowError),
        ("for n in range(0, a, b):\n    a = n\nreturn a", (1 << 63) - 1, 1 << 62, OverflowError),
        ("return TABLE[a]", -1, 0, IndexError),
        ("return a // b", 1, 0, ZeroDivisionError),
        ("return a >> b", 1, -1, ValueError),
        ("box.small += a\nreturn 0", 256, 0, struct.error),
        ("return logical_shift_right(a, b)", 1, 64, AssertionError),
        ("return wrapping_shift_left(a, b)", 1, 64, AssertionError),
        ("return compare_and_swap(box.items, a, b)", 1 << 32, 1, AssertionError),
        ("return match_eight(box.items, a, b)", 0, 1 << 32, AssertionError),
    ],
)
def test_a_broken_condition_is_caught_when_run_as_python(body, a, b, error, load, monkeypatch):
    names = load(function_with(body))
    check_loops(monkeypatch, [names["loop"]])
    with pytest.raises(error):
        names["loop"](zeros(names["Box"], 1)[0], a, b)
