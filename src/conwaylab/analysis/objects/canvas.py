"""A small two-state pattern as one Python integer, stepped by the rule's own circuit.

Analysis steps thousands of tiny objects by a few generations each, for which setting up an engine
would cost far more than the stepping.
"""

import operator
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from conwaylab.compiler.logic.circuit import AND, AND_NOT, OR, XOR
from conwaylab.compiler.logic.stencil import stencils
from conwaylab.core.bitmap import Rect, States
from conwaylab.core.errors import LifeError
from conwaylab.core.rule import Rule

_GATES: dict[int, Callable[[int, int], int]] = {
    AND: operator.and_,
    OR: operator.or_,
    XOR: operator.xor,
    AND_NOT: lambda a, b: a & ~b,
}
_FIRST_MARGIN = 4


def is_separable(rule: Rule) -> bool:
    """Whether a canvas can step the rule, as telling objects apart needs."""
    return rule.states == 2 and rule.logic is not None


def require_separable(rule: Rule, purpose: str) -> None:
    if rule.states > 2:
        raise LifeError(f"{purpose} needs a two-state rule, and {rule} has {rule.states} states")
    if not is_separable(rule):
        raise LifeError(f"{purpose} needs a rule over 3x3 cells, and {rule} is not one")


class Canvas:
    """Cell (x, y) is bit y * width + x. Results hold while no cell touches the `rim`."""

    def __init__(self, rule: Rule, width: int, height: int) -> None:
        self.width, self.height = width, height
        self._stencils = stencils(rule, False)
        self.phases = len(self._stencils)
        self.rim = self.pack(
            np.pad(np.zeros((height - 2, width - 2), np.uint8), 1, constant_values=1)
        )

    def pack(self, states: States, margin: int = 0) -> int:
        cells = np.zeros((self.height, self.width), np.uint8)
        cells[margin : margin + states.shape[0], margin : margin + states.shape[1]] = states
        return int.from_bytes(np.packbits(cells, bitorder="little").tobytes(), "little")

    def unpack(self, cells: int) -> tuple[States, Rect]:
        """Some cells as an array cut to their bounds, and those bounds."""
        area = self.width * self.height
        packed = np.frombuffer(cells.to_bytes(area // 8 + 1, "little"), np.uint8)
        states = np.unpackbits(packed, count=area, bitorder="little").reshape(-1, self.width)
        ys, xs = np.nonzero(states)
        x, y = int(xs.min()), int(ys[0])
        bounds = Rect(x, y, int(xs.max()) - x + 1, int(ys[-1]) - y + 1)
        return states[y : y + bounds.height, x : x + bounds.width], bounds

    def step(self, cells: int, generation: int) -> int:
        across, down = self._stencils[generation % self.phases]
        row = across.run([cells << 1, cells, cells >> 1], _gate)
        above, below = ([s << self.width for s in row], [s >> self.width for s in row])
        # The circuit also makes the row below, which here is part of the same integer.
        return down.run([*above, *row, *below, *[0] * len(row)], _gate)[0]

    def dilate(self, cells: int) -> int:
        cells |= cells << 1 | cells >> 1
        return cells | cells << self.width | cells >> self.width

    def flood(self, seed: int, cells: int) -> int:
        """The part of `cells` that king's moves join to `seed`."""
        while (grown := self.dilate(seed) & cells) != seed:
            seed = grown
        return seed


def _gate(table: int, a: int, b: int) -> int:
    return _GATES[table](a, b)


@dataclass(frozen=True)
class Cycle:
    """`frames` holds one period and then the first frame again, moved by `displacement`."""

    canvas: Canvas
    margin: int
    frames: tuple[int, ...]
    displacement: tuple[int, int]

    @property
    def period(self) -> int:
        return len(self.frames) - 1

    @property
    def envelope(self) -> int:
        cells = 0
        for frame in self.frames:
            cells |= frame
        return cells


def find_cycle(states: States, rule: Rule, longest: int) -> Cycle | None:
    """How some cells at an even generation repeat by themselves, if they do within `longest`."""
    height, width = states.shape
    margin = _FIRST_MARGIN
    while margin <= 2 * max(width, height) + 64:
        canvas = Canvas(rule, width + 2 * margin, height + 2 * margin)
        frames = [canvas.pack(states, margin)]
        seen = {(_shape(frames[0]), 0): 0}
        while not frames[-1] & canvas.rim:
            generation = len(frames)
            frames.append(canvas.step(frames[-1], generation - 1))
            if not frames[-1] or generation > longest:
                return None
            first = seen.setdefault((_shape(frames[-1]), generation % canvas.phases), generation)
            if first == 0 and not frames[-1] & canvas.rim:
                before, after = (divmod(_lowest(f), canvas.width) for f in (frames[0], frames[-1]))
                moved = after[1] - before[1], after[0] - before[0]
                return Cycle(canvas, margin, tuple(frames), moved)
            if 0 < first < generation:
                return None
        margin *= 3
    return None


def _lowest(cells: int) -> int:
    return (cells & -cells).bit_length() - 1


def _shape(cells: int) -> int:
    return cells >> max(_lowest(cells), 0)
