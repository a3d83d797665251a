"""Stepping a window of 32×32 cells in vector registers, as the HashLife and tile kernels do.

A row of a window is one 32-bit lane, with a bit for each cell. A rule with more than two states
needs several bits for a cell, and so has several such *planes*. The 32 rows of a plane are divided
into *groups* of n consecutive rows, and the plane is n vectors: vector j holds row j of every
group, one group to a lane. The row above or below is therefore the same lane of another vector, and
only the first and last rows of a group need a shuffle to reach their neighbours.

The cells outside a window are unknown, so each generation makes one more ring of cells at the edge
wrong. Callers use only the middle.
"""

from collections.abc import Sequence
from functools import cache, partial
from itertools import chain

from conwaylab.compiler.cpu.builder import KernelBuilder
from conwaylab.compiler.flow import Int, Vector
from conwaylab.compiler.logic.stencil import Stencil, stencils_for
from conwaylab.core.rule import Rule


def step_window(
    code: KernelBuilder, rule: Rule, window: list[Vector], time: Int, groups: Sequence[int]
) -> list[Vector]:
    """Emit a loop that steps a window, and return the window that it ends with.

    `window` lists the vectors of each plane in turn. `time` is twice the number of generations,
    plus the phase to start in. (A rule with B0 alternates between two phases, 0 and 1.)

    `groups` says which group of rows each lane holds, counting from the top. If a vector has more
    lanes than there are groups, it holds several windows side by side.
    """
    phases = stencils_for(rule, code.target.ternary)
    with code.loop(0, time >> 1, 1, window) as generation:
        is_even = ((time + generation.index) & 1).equals(0)
        step = partial(_step_once, code, generation.carried, groups)
        generation.carried = code.branch_on_phase(is_even, phases, step)
    return generation.carried


def _step_once(
    code: KernelBuilder, window: list[Vector], groups: Sequence[int], stencil: Stencil
) -> list[Vector]:
    """Emit one generation of a window, and return the new window."""
    group_count = len(groups)
    group_rows = 32 // group_count
    planes = len(window) // group_rows
    # A cell's neighbours depend on only its first planes. The other planes' vectors start here.
    first_private = stencil.visible_planes * group_rows

    @cache
    def row_summary(row: int) -> list[Vector]:
        """Return the outputs of the stencil's `across` circuit for this row of every group.

        Row -1 is the last of the group above, and row `group_rows` the first of the group below.
        """
        if 0 <= row < group_rows:
            visible = window[row:first_private:group_rows]
            west_own_east = ((code.shift(own, 1), own, code.shift(own, -1)) for own in visible)
            return stencil.across.run([*chain(*west_own_east)], code.gate)
        direction, row_there = divmod(row, group_rows)
        lanes = [groups.index((group + direction) % group_count) for group in groups]
        indexes = [first + lane for first in range(0, code.lanes, group_count) for lane in lanes]
        return [code.shuffle(wire, wire, indexes) for wire in row_summary(row_there)]

    # The `down` circuit gives all the planes of two rows at a time.
    by_row = []
    for row in range(0, group_rows, 2):
        summaries = [wire for near in range(row - 1, row + 3) for wire in row_summary(near)]
        upper, lower = (window[first_private + each :: group_rows] for each in (row, row + 1))
        by_row += stencil.down.run([*summaries, *upper, *lower], code.gate)
    return [by_row[row * planes + plane] for plane in range(planes) for row in range(group_rows)]
