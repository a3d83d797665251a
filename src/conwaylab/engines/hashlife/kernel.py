"""The generator of HashLife's base case: the kernel that steps a square of four leaves.

The four 16×16 leaves form one window of 32×32 cells, which `compiler/cpu/window.py` steps in vector
registers. After up to eight generations the window's central 16×16 cells are still right, and they
become the resulting leaf.
"""

from typing import Any

from llvmlite import ir

from conwaylab.compiler.cpu.builder import KernelBuilder
from conwaylab.compiler.cpu.target import Target
from conwaylab.compiler.cpu.window import step_window
from conwaylab.core.rule import Rule

_LEAF = ir.VectorType(ir.IntType(16), 16)  # one bit plane of a leaf, with a row in each lane
_PLANE_BYTES = 32


def write(rule: Rule, target: Target) -> Any:
    """Return the LLVM module of `kernel(nw, ne, sw, se, result, time)`.

    The first five arguments are the addresses of leaves. `time` is twice the number of generations,
    from 0 to 8, plus the phase to start in.
    """
    code = KernelBuilder(target, argument_count=6, lane_bits=32, lanes=8)
    *quad, result, time = code.arguments
    window = []
    for plane in range(rule.planes):
        nw, ne, sw, se = (code.load(leaf, _PLANE_BYTES * plane, _LEAF) for leaf in quad)
        west, east = (code.shuffle(*side, range(32)) for side in ((nw, sw), (ne, se)))
        # Vector j holds rows j, j + 4 and so on, each joined from a west and an east half.
        for j in range(4):
            halves = [half for row in range(j, 32, 4) for half in (row, 32 + row)]
            window.append(code.builder.bitcast(code.shuffle(west, east, halves), code.vector))
    window = step_window(code, rule, window, time, range(8))
    for plane in range(rule.planes):
        # Keep columns 8 to 23 of rows 8 to 23, and put the rows back in order.
        vectors = [code.shift(vector, -8) for vector in window[4 * plane : 4 * plane + 4]]
        low, high = (code.shuffle(vectors[j], vectors[j + 1], range(16)) for j in (0, 2))
        rows = code.shuffle(low, high, [8 * (row % 4) + row // 4 for row in range(8, 24)])
        code.store(code.builder.trunc(rows, _LEAF), result, _PLANE_BYTES * plane)
    return code.finish()
