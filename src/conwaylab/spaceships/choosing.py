"""Chooses the strips in which to look for a ship, and turns the rule to suit each.

Each further column makes a search about ten times as long. So narrower strips cost little, and are
searched first, since they may have an answer that would take far longer to find among the rest.
"""

import sys
from dataclasses import replace

import numpy as np

from conwaylab.core import limits
from conwaylab.core.errors import LifeError
from conwaylab.core.operations.transforms import Transform
from conwaylab.core.rule import Rule
from conwaylab.spaceships.masks import fates_of, has_mirror_symmetry
from conwaylab.spaceships.strip import EVEN, GLIDE, ODD, Strip, columns_within, width_of
from conwaylab.world.settings import Pair

_FIRST_COLUMNS = 4  # Any narrower strip is part of one that takes no time.
_TRIPLES_AT_AN_END = [0b001, 0b010, 0b011, 0b100, 0b110]
_NINE_CELLS = [(x, y) for y in (-1, 0, 1) for x in (-1, 0, 1)]


def widest_strip(
    rule: Rule, size: Pair, period: int, displacement: Pair, symmetry: str, is_upright: bool
) -> Strip:
    """Return the widest strip within a size, in which a side of 0 means any length.

    The strip runs along the y axis if it `is_upright`, and otherwise along the x axis. It may be
    too wide or too narrow to search. Raise a LifeError if the symmetry does not suit it.
    """
    width, length = size if is_upright else size[::-1]
    across, along = displacement if is_upright else displacement[::-1]
    rise = -period if abs(along) == period else abs(along)
    east, south = (-1 if across < 0 else 1), (-1 if along * rise > 0 else 1)
    orientation = (
        Transform((east, 0), (0, south)) if is_upright else Transform((0, east), (south, 0))
    )
    table = _table_within(rule, orientation)
    if symmetry != "C1" and across:
        raise LifeError(
            f"the mirror of the symmetry {symmetry} runs along the length of the search, "
            f"so nothing with it can move by {displacement}"
        )
    if symmetry != "C1" and not has_mirror_symmetry(table):
        raise LifeError(f"{rule} lacks the symmetry {symmetry}, so no pattern would keep it")
    if symmetry == GLIDE and (period % 2 or along % 2):
        raise LifeError(
            "a pattern with glide symmetry is mirrored halfway through its period, "
            "so its period and its movement must both be even"
        )
    columns = columns_within(width or sys.maxsize, symmetry)
    return Strip(table, period, abs(across), rise, columns, symmetry, orientation, length or None)


def _table_within(rule: Rule, orientation: Transform) -> bytes:
    """Return the rule's table for cells that the orientation has yet to turn into the user's."""
    assert rule.logic
    by_cell = np.frombuffer(rule.logic.tables[0][0], np.uint8).reshape([2] * 9)
    cells = [_NINE_CELLS.index(orientation.apply_to_cell(*cell)) for cell in _NINE_CELLS]
    return by_cell.transpose(cells).tobytes()


def require_searchable(strip: Strip) -> None:
    """Raise a LifeError if a strip's width or period is past the limit."""
    if strip.columns > limits.STRIP_COLUMNS:
        widest = width_of(limits.STRIP_COLUMNS, strip.symmetry)
        raise LifeError(
            f"with the symmetry {strip.symmetry}, a search by rows can be at most {widest} wide"
        )
    if strip.period > limits.STRIP_PERIOD:
        raise LifeError(f"in a search by rows, the period can be at most {limits.STRIP_PERIOD}")


def deciding_strips(widest: Strip) -> list[Strip]:
    """Return the strips that between them hold every ship that fits in the widest."""
    return _narrowed(widest, _fewest_deciding_columns(widest), widest.columns)


def _fewest_deciding_columns(widest: Strip) -> int:
    """Return the columns of the narrowest deciding strip.

    Glide symmetry needs two strips, since its mirror may be on a column or between two.
    """
    return widest.columns - 1 if widest.symmetry == GLIDE else widest.columns


def easier_strips(widest: Strip, others: list[Strip]) -> list[Strip]:
    """Return strips with fewer columns than the deciding ones, the easiest first.

    They are narrower versions of the widest strip and of some others, with mirrors too if no
    symmetry is asked for.
    """
    most = min(_fewest_deciding_columns(widest) - 1, limits.STRIP_COLUMNS)
    strips = []
    for whole in (*others, widest):
        may_mirror = whole.symmetry == "C1" and not whole.drift and has_mirror_symmetry(whole.table)
        for symmetry in (whole.symmetry, ODD, EVEN) if may_mirror else (whole.symmetry,):
            fitting = min(columns_within(whole.width, symmetry), most)
            strips += _narrowed(replace(whole, symmetry=symmetry), _FIRST_COLUMNS, fitting)
    # A ship that moves mostly across its strip is about as hard to find as one a column wider.
    return sorted(strips, key=lambda strip: strip.columns + (strip.drift > abs(strip.rise)))


def _narrowed(strip: Strip, least: int, most: int) -> list[Strip]:
    """Return a strip with each number of columns in a range, less any that plainly hold none."""
    counts = range(max(least, strip.drift, 1), most + 1)
    return [] if _is_too_fast(strip) else [replace(strip, columns=count) for count in counts]


def _is_too_fast(strip: Strip) -> bool:
    """Return whether the rule allows no ship at a strip's speed.

    At the speed of light, each front row is born from the last one alone. That row shrinks unless a
    cell can be born at or beyond one of its ends.
    """
    if max(strip.rise, strip.drift) > strip.period:
        return True
    is_light_speed = strip.rise == -strip.period
    return is_light_speed and not fates_of(strip.table)[_TRIPLES_AT_AN_END, 0, 0].any()
