"""A small two-state pattern as one Python integer, stepped by the rule's own circuit.

Analysis steps thousands of tiny objects by a few generations each, for which setting up an engine
would cost far more than the stepping.
"""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from conwaylab.compiler.logic.circuit import AND, AND_NOT, OR, XOR, Netlist
from conwaylab.compiler.logic.stencil import stencils_for
from conwaylab.core.cycles import CycleFinder
from conwaylab.core.errors import LifeError
from conwaylab.core.rule import Rule
from conwaylab.rules.registry import parse_rule_and_board

_GATES: dict[int, Callable[[int, int], int]] = {
    AND: operator.and_,
    OR: operator.or_,
    XOR: operator.xor,
    AND_NOT: lambda a, b: a & ~b,
}
_FIRST_MARGIN = 4
_LARGEST_AREA = 1 << 24
_MOST_BITS = 1 << 28  # in all the frames of a cycle

Offsets = NDArray[np.int64]  # a row of x and y for each cell
_Program = tuple[list[tuple[Callable[[int, int], int], int, int]], tuple[int, ...]]


def is_separable(rule: Rule) -> bool:
    """Whether a canvas can step the rule, as telling objects apart needs."""
    return rule.states == 2 and rule.logic is not None


def require_separable(rule: Rule, purpose: str) -> None:
    if rule.states > 2:
        raise LifeError(f"{purpose} needs a two-state rule, and {rule} has {rule.states} states")
    if not is_separable(rule):
        raise LifeError(f"{purpose} needs a rule over 3x3 cells, and {rule} is not one")


def open_plane_rule(given: str | Rule, purpose: str, allows_markings: bool = False) -> Rule:
    """Parse a rule for work that needs a separable rule and no board.

    `purpose` names the work in error messages.
    """
    rule, board = parse_rule_and_board(given)
    require_separable(rule.unmarked if allows_markings else rule, purpose)
    if board:
        raise LifeError(f"{purpose} runs on the open plane: leave the board out of the rule")
    return rule


class Bitboard:
    """Cell (x, y) is bit y * width + x. Results hold while no cell touches the `rim`."""

    def __init__(self, rule: Rule, width: int, height: int) -> None:
        self.width, self.height = width, height
        self._programs, self._is_hexagonal = _programs(rule), rule.is_hexagonal
        self.phases = len(self._programs)
        cells = np.ones((height, width), bool)
        cells[1:-1, 1:-1] = False
        self.rim = _as_int(cells)

    def pack(self, offsets: Offsets, margin: int) -> int:
        cells = np.zeros((self.height, self.width), bool)
        cells[margin:, margin:][offsets[:, 1], offsets[:, 0]] = True
        return _as_int(cells)

    def unpack(self, cells: int, margin: int) -> Offsets:
        """In reading order."""
        packed = np.frombuffer(cells.to_bytes(cells.bit_length() // 8 + 1, "little"), np.uint8)
        (places,) = np.unpackbits(packed, bitorder="little").view(bool).nonzero()
        offsets = np.empty((len(places), 2), np.int64)
        np.divmod(places, self.width, offsets[:, 1], offsets[:, 0])
        return offsets - margin

    def step(self, cells: int, generation: int) -> int:
        (across, down), width = self._programs[generation % self.phases], self.width
        row = _run(across, [cells << 1, cells, cells >> 1])
        return _run(down, [*[s << width for s in row], *row, *[s >> width for s in row]])[0]

    def dilate(self, cells: int) -> int:
        """With their neighbours."""
        west, east = cells | cells >> 1, cells | cells << 1
        if self._is_hexagonal:
            return west | east | west >> self.width | east << self.width
        cells = west | east
        return cells | cells << self.width | cells >> self.width

    def shifted(self, cells: int, dx: int, dy: int) -> int:
        bits = dy * self.width + dx
        return cells << bits if bits >= 0 else cells >> -bits


def _as_int(cells: NDArray[np.bool_]) -> int:
    return int.from_bytes(np.packbits(cells, bitorder="little").tobytes(), "little")


@lru_cache(maxsize=64)
def _programs(rule: Rule) -> list[list[_Program]]:
    """Each phase's two circuits, in the form that Python runs fastest."""
    assert not rule.fills_space, "a canvas is empty round its cells"
    programs = []
    for across, down in stencils_for(rule, False):
        # The second also makes the row below, from a fourth row. Here that is all one integer.
        net = Netlist(3 * len(across.outputs))
        inputs = [*range(net.inputs), *[0] * len(across.outputs)]
        circuits = across, net.finish(down.run(inputs, net.gate)[:1])
        programs.append(
            [([(_GATES[t], a, b) for t, (a, b) in c.gates], c.outputs) for c in circuits]
        )
    return programs


def _run(program: _Program, wires: list[int]) -> list[int]:
    for gate, first, second in program[0]:
        wires.append(gate(wires[first], wires[second]))
    return [wires[wire] for wire in program[1]]


@dataclass(frozen=True)
class Cycle:
    """`frames` holds one period and then the first frame again, moved by `displacement`."""

    canvas: Bitboard
    margin: int
    frames: tuple[int, ...]
    displacement: tuple[int, int]

    @property
    def period(self) -> int:
        return len(self.frames) - 1


def find_cycle(offsets: Offsets, rule: Rule, longest: int) -> Cycle | None:
    """Return the cycle of some cells at an even generation, if alone they come back in time.

    `longest` is the longest period to look for. Cells that reach the canvas's rim are run again on
    a canvas with a wider margin.
    """
    width, height = (offsets.max(axis=0) + 1).tolist()
    margin = _FIRST_MARGIN
    while margin <= 2 * max(width, height) + 64:
        if (area := (width + 2 * margin) * (height + 2 * margin)) > _LARGEST_AREA:
            return None
        canvas = Bitboard(rule, width + 2 * margin, height + 2 * margin)
        finder: CycleFinder[int] = CycleFinder(canvas.phases)
        last_generation = min(longest, _MOST_BITS // area)
        cells = canvas.pack(offsets, margin)
        frames: list[int] = []
        while not cells & canvas.rim:
            generation = len(frames)
            frames.append(cells)
            # The key is the shape: the cells, shifted so that the first of them is in bit 0.
            first_bit = (cells & -cells).bit_length() - 1
            gap, earlier_bit = finder.look_back(generation, first_bit, cells >> first_bit)
            if 0 < gap < generation:  # The cells have turned into something else that repeats.
                return None
            if gap:
                old_y, old_x = divmod(earlier_bit, canvas.width)
                new_y, new_x = divmod(first_bit, canvas.width)
                return Cycle(canvas, margin, tuple(frames), (new_x - old_x, new_y - old_y))
            cells = canvas.step(cells, generation)
            if not cells or generation >= last_generation:
                return None
        margin *= 3
    return None


def may_come_back(offsets: Offsets, wanted: Offsets, rule: Rule, longest: int) -> bool:
    """Whether some of the cells seem to be alive again within `longest`, whatever else is."""
    margin = longest // 2
    width, height = (offsets.max(axis=0) + 1 + 2 * margin).tolist()
    if width * height * longest > _MOST_BITS:
        return False
    canvas = Bitboard(rule, width, height)
    cells, sought = canvas.pack(offsets, margin), canvas.pack(wanted, margin)
    inside = (1 << width * height) - 1 ^ canvas.rim
    return any((cells := canvas.step(cells, n) & inside) & sought == sought for n in range(longest))
