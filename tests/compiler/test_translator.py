"""The translator's machine code gives what Python gives for the same source."""

import itertools

import pytest

from conwaylab.compiler.cpu.jit import MachineCode, function_at
from conwaylab.compiler.cpu.target import best_target
from conwaylab.compiler.native.build import object_file
from conwaylab.compiler.native.intrinsics import (
    compare_and_swap,
    compiled,
    fetch_and_add,
    inlined,
    match_eight,
)
from conwaylab.compiler.records import U8, U32, Pointer, Record, inline, zeros

SQUARES = (0, 1, 4, 9)


class Box(Record):
    small: U8
    items: Pointer[U32] = inline(8)
    counter: Pointer[int] = inline(1)


@compiled
def division(a: int, b: int) -> int:
    return 1000 * (a // b) + a % b + a // 4 * 7 + a % 24 if b else -1


@compiled
def bits(a: int, b: int) -> int:
    return (a >> (b & 7)) ^ (~b << 3 | -a & 0xF0) + abs(a) * min(a, b, 3) - max(a, b)


@compiled
def logic(a: int, b: int) -> int:
    chosen = (a or b) + 100 * (a and b and 7) + 10_000 * (not a)
    return chosen + 3 * (-2 <= a < b != 5) + 5 * (a in (b, 1)) + 11 * (b not in (0, a)) + int(a > b)


@inlined
def is_odd(number: int) -> bool:
    return number & 1 == 1


@compiled
def control(a: int, b: int) -> int:
    total = last = 0
    for n in range(a, b, 2):
        if is_odd(n // 2):
            continue
        n += 100  # which must not move the loop on
        total, last = total + n, total
    for n in range(b, a, -3):
        while True:
            total += SQUARES[n & 3]
            if total % 3 != 1 or n & 3 in (0, 3):
                break
    return 1000 * total + last + (control(a - 1, b) if a == 5 else 0)


@compiled
def memory(box: Box, a: int) -> int:
    box.small, items = a & 255, box.items + 2
    box.small ^= 1
    items[1] = (items - 1)[0] = a & 0xFFFFFFFF
    swapped = compare_and_swap(items + 1, 5, 6) + 2 * compare_and_swap(box.items, 0, 9)
    return match_eight(box.items, 4, 4) + (swapped + 4 * fetch_and_add(box.counter, a) << 16)


@pytest.fixture(scope="module")
def machine():
    code = MachineCode(object_file(division, bits, logic, control, memory), best_target())
    return lambda loop: function_at(code.address(loop.__name__), 2)


@pytest.mark.parametrize("loop", [division, bits, logic, control])
def test_numbers(loop, machine):
    pairs = list(itertools.product([-49, -24, -7, -2, -1, 0, 1, 2, 5, 24, 31], repeat=2))
    assert [machine(loop)(*pair) for pair in pairs] == [loop(*pair) for pair in pairs]


def test_memory(machine):
    ours, theirs = zeros(Box, 1), zeros(Box, 1)
    for number in (5, -3, 0, 7, 1 << 33):
        assert machine(memory)(ours[0], number) == memory(theirs[0], number)
        assert ours.array.tobytes() == theirs.array.tobytes()


@compiled
def uses_a_float(a: int) -> int:
    return a * 0.5


@compiled
def uses_a_power(a: int) -> int:
    return a**2


@compiled
def uses_a_list(a: int) -> int:
    for n in [1, 2]:
        a += n
    return a


@compiled
def calls_python(a: int) -> int:
    return pow(a, 2)


@compiled
def passes_the_wrong_view(box: Box) -> int:
    return memory(box.items, 1)


@compiled
def changes_a_type(box: Box) -> int:
    box = box.small
    return box + 1


@pytest.mark.parametrize(
    "loop",
    [uses_a_float, uses_a_power, uses_a_list, calls_python, passes_the_wrong_view, changes_a_type],
)
def test_what_cannot_be_compiled_is_refused_by_name(loop):
    with pytest.raises(TypeError, match=loop.__name__):
        object_file(loop)
