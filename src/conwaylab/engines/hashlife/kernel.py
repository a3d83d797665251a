"""HashLife's base case."""

from typing import Any

from llvmlite import ir

from conwaylab.compiler.cpu.builder import KernelBuilder
from conwaylab.compiler.cpu.target import Target
from conwaylab.compiler.cpu.window import step_window
from conwaylab.core.rule import Rule

_LEAF = ir.VectorType(ir.IntType(16), 16)


def write(rule: Rule, target: Target) -> Any:
    """kernel(nw, ne, sw, se, result, time): the middle of four leaves, 1 to 8 generations on."""
    code = KernelBuilder(target, 6, 32, 8)
    *quad, result, time = code.arguments
    window = []
    for plane in range(rule.planes):
        nw, ne, sw, se = (code.load(leaf, 32 * plane, _LEAF) for leaf in quad)
        west, east = (code.shuffle(*side, range(32)) for side in ((nw, sw), (ne, se)))
        for j in range(4):
            halves = [half for row in range(j, 32, 4) for half in (row, 32 + row)]
            window.append(code.builder.bitcast(code.shuffle(west, east, halves), code.vector))
    window = step_window(code, rule, window, time, range(8))
    for plane in range(rule.planes):
        four = [code.shift(vector, -8) for vector in window[4 * plane : 4 * plane + 4]]
        pairs = code.shuffle(four[0], four[1], range(16)), code.shuffle(four[2], four[3], range(16))
        rows = code.shuffle(*pairs, [8 * (row % 4) + row // 4 for row in range(8, 24)])
        code.store(code.builder.trunc(rows, _LEAF), result, 32 * plane)
    return code.finish()
