"""Stepping 32×32 windows that are held in registers, for HashLife's leaves and for tiles.

A row is a 32-bit lane. A plane is n vectors, and a lane holds n consecutive rows, one in each. So
the row above or below is the same lane of another vector, except at the ends of that group. Each
generation spoils one more cell inward from a window's edge.
"""

from collections.abc import Sequence
from functools import cache
from itertools import chain

from conwaylab.compiler.cpu.emitter import Emitter
from conwaylab.compiler.flow import Int, Vector
from conwaylab.compiler.logic.stencil import Stencil, stencils
from conwaylab.core.rule import Rule


def advance(
    code: Emitter, rule: Rule, window: list[Vector], time: Int, groups: Sequence[int]
) -> list[Vector]:
    """`time` is twice the number of generations, plus the phase to start in.

    `groups` says which group of rows each lane holds, counting from the top. If there are more
    lanes than that, several windows lie side by side.
    """
    even, *odd = stencils(rule, code.target.ternary)
    with code.loop(0, time >> 1, 1, window) as each:
        now = each.carried
        if odd:
            each.carried = code.branch(
                (time + each.index & 1).equals(0),
                lambda: _generation(code, even, now, groups),
                lambda: _generation(code, odd[0], now, groups),
            )
        else:
            each.carried = _generation(code, even, now, groups)
    return each.carried


def _generation(
    code: Emitter, stencil: Stencil, window: list[Vector], groups: Sequence[int]
) -> list[Vector]:
    width = len(groups)
    depth = 32 // width
    unseen = stencil.seen_planes * depth  # where the planes that neighbours do not see begin

    @cache
    def signals(j: int) -> list[Vector]:
        if 0 <= j < depth:
            threes = (
                (code.shift(row, 1), row, code.shift(row, -1)) for row in window[j:unseen:depth]
            )
            return stencil.across.run([*chain(*threes)], code.gate)
        beyond = [groups.index((group + j // depth) % width) for group in groups]
        picks = [first + lane for first in range(0, code.lanes, width) for lane in beyond]
        return [code.shuffle(signal, signal, picks) for signal in signals(j % depth)]

    planes = len(window) // depth
    following = []
    for j in range(0, depth, 2):
        rows = [signal for near in range(j - 1, j + 3) for signal in signals(near)]
        own = [*window[unseen + j :: depth], *window[unseen + j + 1 :: depth]]
        following += stencil.down.run([*rows, *own], code.gate)
    return [following[j * planes + plane] for plane in range(planes) for j in range(depth)]
