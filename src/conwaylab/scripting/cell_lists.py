"""Cell lists and rectangle lists, the plain lists of integers in which scripts hold cells.

A *one-state* cell list is [x1, y1, x2, y2, ...], and so has an even length. A *multi-state* one is
[x1, y1, state1, ...], with a final 0 if that is needed to make its length odd. It may list dead
cells. A list with no cells is always []. A rectangle list is [x, y, width, height], or [] for none.
"""

import re
from collections.abc import Callable, Sequence
from functools import cache
from operator import index
from typing import NamedTuple

import numpy as np

from conwaylab.compiler.native.loader import compile_in_process
from conwaylab.core.bitmap import Rect
from conwaylab.core.errors import LifeError, quoted
from conwaylab.core.operations.conversions import cell_columns
from conwaylab.core.operations.patterns import shift_by
from conwaylab.core.pattern import Pattern
from conwaylab.core.validation.memory import require_memory
from conwaylab.formats.run_length.reader import LETTERS
from conwaylab.scripting.hash_loops import hash_numbers
from conwaylab.system.buffers import contiguous_array_address

_BYTES_PER_LISTED_CELL = 150
_RUN = re.compile(r"([0-9]*)([p-y][A-X]|[^0-9])")
_MULTISTATE_SYMBOL = re.compile(r"[.p-yA-X]")


def as_integers(numbers: Sequence[int]) -> list[int]:
    """Return a copy of a script's list, in which any float is rounded towards zero.

    Golly does that under Python 3.9 and before, and even its own scripts count on it. The list is
    only iterated over, because indexing one of glife's patterns gives a later generation of it.
    """
    try:
        return list(map(index, numbers))
    except TypeError:
        return [int(each) if isinstance(each, float) else index(each) for each in numbers]


class CellList(NamedTuple):
    """A CellList is a script's cell list, taken apart into columns.

    `states` is None for a one-state list.
    """

    xs: list[int]
    ys: list[int]
    states: list[int] | None = None

    @staticmethod
    def of_list(cell_list: Sequence[int]) -> "CellList":
        """Take a script's cell list apart, or raise a TypeError if it is not a list of numbers."""
        numbers = as_integers(cell_list)
        if len(numbers) % 2 == 0:
            return CellList(numbers[::2], numbers[1::2])
        end = len(numbers) - len(numbers) % 3
        return CellList(numbers[:end:3], numbers[1:end:3], numbers[2:end:3])

    @staticmethod
    def of_pattern(pattern: Pattern, is_multistate: bool) -> "CellList":
        """Return a pattern's cells in reading order."""
        if not pattern:
            return CellList([], [])
        require_memory(_BYTES_PER_LISTED_CELL * pattern.population, "a list of these cells")
        x, y, states = cell_columns(pattern)
        return CellList(x.tolist(), y.tolist(), states.tolist() if is_multistate else None)

    @property
    def states_or_ones(self) -> list[int]:
        return [1] * len(self.xs) if self.states is None else self.states

    def to_list(self) -> list[int]:
        """Return the cell list."""
        columns = [self.xs, self.ys] if self.states is None else [self.xs, self.ys, self.states]
        numbers = [0] * (len(columns) * len(self.xs))
        for offset, column in enumerate(columns):
            numbers[offset :: len(columns)] = column
        if self.states and len(numbers) % 2 == 0:
            numbers.append(0)
        return numbers

    def transformed(self, *coefficients: int) -> "CellList":
        """Return the cells, with (x, y) moved to (x0 + x*axx + y*axy, y0 + x*ayx + y*ayy).

        The coefficients are x0, y0, axx, axy, ayx and ayy.
        """
        x0, y0, axx, axy, ayx, ayy = map(index, coefficients)
        return CellList(self._combine(x0, axx, axy), self._combine(y0, ayx, ayy), self.states)

    def _combine(self, offset: int, x_factor: int, y_factor: int) -> list[int]:
        """Return offset + x * x_factor + y * y_factor for each cell."""
        if x_factor and y_factor:
            pairs = zip(self.xs, self.ys, strict=True)
            return [offset + x * x_factor + y * y_factor for x, y in pairs]
        column, factor = (self.xs, x_factor) if x_factor else (self.ys, y_factor)
        return column if (offset, factor) == (0, 1) else [offset + n * factor for n in column]

    def joined(self, other: "CellList") -> "CellList":
        """Return these cells and then the other's, which are multi-state if either is."""
        is_one_state = self.states is None and other.states is None
        states = None if is_one_state else self.states_or_ones + other.states_or_ones
        return CellList(self.xs + other.xs, self.ys + other.ys, states)


def parse_cells(text: str) -> CellList:
    """Return the cells of bare RLE, or of rows of `.` and `*` if the text has a `*`.

    This is not our reader of files. Scripts count on Golly to skip any character that it does not
    know, and to give a multi-state list for the letters of states under any rule.
    """
    if "*" not in text:
        return _parse_runs(text)
    rows = filter(None, (re.sub(r"[^.*]", "", line) for line in text.split("\n")))
    cells = [(x, y) for y, row in enumerate(rows) for x, symbol in enumerate(row) if symbol == "*"]
    return CellList([x for x, _ in cells], [y for _, y in cells])


def _parse_runs(text: str) -> CellList:
    xs: list[int] = []
    ys: list[int] = []
    states: list[int] = []
    x = y = 0
    for digits, symbol in _RUN.findall(text.partition("!")[0]):
        count = int(digits or 1) or 1
        if symbol == "$":
            x, y = 0, y + count
        elif symbol in "b.":
            x += count
        elif state := _state_of(symbol):
            require_memory(_BYTES_PER_LISTED_CELL * count, "a list of these cells")
            xs += range(x, x + count)
            ys += [y] * count
            states += [state] * count
            x += count
    return CellList(xs, ys, states if _MULTISTATE_SYMBOL.search(text) else None)


def _state_of(symbol: str) -> int:
    """Return the state that a symbol of RLE stands for, or 0 if it is not a live cell's."""
    if "A" <= symbol[-1] <= "X":
        prefix = ord(symbol[0]) - ord("o") if len(symbol) == 2 else 0
        return prefix * len(LETTERS) + ord(symbol[-1]) - ord("A") + 1
    return 1 if "o" <= symbol <= "y" else 0


def as_area(rect_list: Sequence[int]) -> Rect | None:
    """Return the area of a script's rectangle list, or None for an empty list."""
    numbers = as_integers(rect_list)
    if not numbers:
        return None
    if len(numbers) != 4:
        raise LifeError(f"a rectangle is [x, y, width, height], not {quoted(numbers)}")
    area = Rect(*numbers)
    if area.width < 1 or area.height < 1:
        raise LifeError(f"a rectangle's width and height must be 1 or more, not {quoted(numbers)}")
    return area


def golly_hash(pattern: Pattern, area: Rect, is_multistate: bool) -> int:
    """Return the number that Golly's `hash` gives for the cells of an area.

    Scripts have such numbers written into them, so no other hash function would do.
    """
    require_memory(_BYTES_PER_LISTED_CELL * pattern.population, "a hash of these cells")
    x, y, states = cell_columns(shift_by(pattern, -area.x, -area.y))
    numbers = np.empty((len(x), 3 if is_multistate else 2), np.uint32)
    numbers[:, 0], numbers[:, 1] = y & 0xFFFFFFFF, x & 0xFFFFFFFF
    if is_multistate:
        numbers[:, 2] = states
    address = contiguous_array_address(numbers) if len(x) else 0
    return int(_compiled_hash()(address, numbers.size))


@cache
def _compiled_hash() -> Callable[..., int]:
    return compile_in_process(hash_numbers)
