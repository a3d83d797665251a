"""The canonical apgcode of a periodic object."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from conwaylab.catalog.names import common_name
from conwaylab.core.bitmap import States
from conwaylab.formats.apgcode import wechsler
from conwaylab.rules import maps
from conwaylab.rules.life_like import LIFE

_NAMES_OF_LIFE = LIFE.name, maps.spell(LIFE.table)


def apgcode(phases: Iterable[States], period: int, moves: bool) -> str:
    """The shortest code, then the first in ASCII order, over the phases and eight orientations."""
    arrays = list(phases)
    best = min((_best_orientation(a.tobytes(), a.shape[1]) for a in arrays), key=_rank)
    if period == 1 and not moves:
        return f"xs{np.count_nonzero(arrays[0])}_{best}"
    return f"x{'q' if moves else 'p'}{period}_{best}"


def name_of(code: str, rule_name: str) -> str | None:
    """Only Life's objects have names. Results keep nothing of a rule but its name."""
    return common_name(code) if rule_name in _NAMES_OF_LIFE else None


def _rank(code: str) -> tuple[int, str]:
    return len(code), code


@lru_cache(maxsize=4096)
def _best_orientation(cells: bytes, width: int) -> str:
    array = np.frombuffer(cells, np.uint8).reshape(-1, width)
    views = (each[::dy, ::dx] for each in (array, array.T) for dy in (1, -1) for dx in (1, -1))
    return min(map(wechsler, views), key=_rank)
