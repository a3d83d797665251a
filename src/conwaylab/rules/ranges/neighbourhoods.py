"""The neighbourhoods that follow the N of a range rule."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from conwaylab.core.errors import LifeError, quoted

LONGEST_RANGES = {"L": 250, "G": 50}
LONGEST_RANGE = 500

# Each place's weight, from its x and y and the range.
_WEIGHTS: dict[str, Callable[[Any, Any, int], Any]] = {
    "M": lambda x, y, r: (abs(x) <= r) & (abs(y) <= r),
    "N": lambda x, y, r: abs(x) + abs(y) <= r,
    "C": lambda x, y, r: x * x + y * y <= r * r + r,
    "2": lambda x, y, r: x * x + y * y <= r * r,
    "B": lambda x, y, r: (x + y) % 2 == 1,
    "D": lambda x, y, r: (x + y) % 2 == 0,
    "+": lambda x, y, r: x * y == 0,
    "X": lambda x, y, r: abs(x) == abs(y),
    "*": lambda x, y, r: (x * y == 0) | (abs(x) == abs(y)),
    "#": lambda x, y, r: (abs(x) == 1) | (abs(y) == 1),
    "H": lambda x, y, r: abs(x - y) <= r,
    "A": lambda x, y, r: (x * y == 0) | (x == y),
    "3": lambda x, y, r: ((x * y == 0) & (x + y < 0)) | ((x == y) & (x > 0)),
    "L": lambda x, y, r: (abs(y) <= r) & (abs(x) <= 2 * r - abs(y) + (y < 0)),
    "G": lambda x, y, r: (r + 1 - abs(x)) * (r + 1 - abs(y)),
}
_LISTED = re.compile(r"([@W])([0-9A-F]*)(?:,([0-9A-F]*))?([HL]?)")


class RangeNeighbourhood(NamedTuple):
    """On triangles, `weights` are for a cell whose x + y is even. The others have them flipped."""

    weights: NDArray[np.int32]  # [row, column], a square with the cell in its middle
    state_weights: tuple[int, ...]  # or none, if only state 1 counts
    lattice: str  # H for hexagons, L for triangles, or "" for squares


def read_shape(text: str, reach: int, states: int, has_middle: bool) -> RangeNeighbourhood:
    """A list of weights has one for the middle cell, and so takes no notice of `has_middle`."""
    longest = LONGEST_RANGES.get(text, LONGEST_RANGE)
    if not 1 <= reach <= longest:
        where = f" for N{text}" * (text in LONGEST_RANGES)
        raise LifeError(f"the range must be from 1 to {longest}{where}")
    side = 2 * reach + 1
    if text in _WEIGHTS:
        half = 2 * reach if text == "L" else reach
        y, x = np.ogrid[-half : half + 1, -half : half + 1]
        weights = _WEIGHTS[text](x, y, reach).astype(np.int32)
        weights[half, half] = weights[half, half] * (text == "G") + has_middle
        return RangeNeighbourhood(weights, (), "H" if text in "HA3" else "L" * (text == "L"))
    if not (listed := _LISTED.fullmatch(text)) or (listed[1] == "@" and listed[3] is not None):
        letters = " ".join([*_WEIGHTS, "@", "W"])
        raise LifeError(f"unknown neighbourhood {quoted('N' + text)}: N takes one of {letters}")
    if listed[1] == "@":
        return RangeNeighbourhood(_chosen_cells(listed[2], side, has_middle), (), listed[4])
    if listed[3] is not None and len(listed[3]) != states:
        raise LifeError(f"the state weights need {states} hexadecimal digits, one for each state")
    state_weights = tuple(int(digit, 16) for digit in listed[3] or "")
    return RangeNeighbourhood(_listed_weights(listed[2], side), state_weights, listed[4])


def _chosen_cells(digits: str, side: int, has_middle: bool) -> NDArray[np.int32]:
    """A bit for each cell but the middle one."""
    if len(digits) != (needed := side * side // 4):
        raise LifeError(f"N@ needs {needed} hexadecimal digits at this range, not {len(digits)}")
    bits = [int(digit, 16) >> place & 1 for digit in digits for place in (3, 2, 1, 0)]
    bits.insert(len(bits) // 2, has_middle)
    return np.array(bits, np.int32).reshape(side, side)


def _listed_weights(digits: str, side: int) -> NDArray[np.int32]:
    """One or two digits for each cell, whose highest bit is a minus sign."""
    if len(digits) not in (cells := side * side, 2 * cells):
        raise LifeError(
            f"NW needs {cells} or {2 * cells} hexadecimal digits at this range, not {len(digits)}"
        )
    each = len(digits) // cells
    codes = np.array([int(digits[n : n + each], 16) for n in range(0, len(digits), each)], np.int32)
    sign = 1 << 4 * each - 1
    return np.where(codes < sign, codes, sign - codes).reshape(side, side)
