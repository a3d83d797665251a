"""The canonical apgcode of a periodic object."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from conwaylab.analysis.separation.bitboard import Offsets
from conwaylab.core.operations.transforms import lattice_transforms
from conwaylab.core.rule import Rule
from conwaylab.formats.apgcode import wechsler


def apgcode(phases: Sequence[Offsets], rule: Rule, period: int, moves: bool) -> str:
    """The shortest code, then the first in ASCII order, over the phases and over the orientations
    that make no difference to the rule.
    """
    shapes = {(offsets - offsets.min(axis=0)).tobytes() for offsets in phases}
    best = min((_best_orientation(shape, rule) for shape in shapes), key=_rank)
    if period == 1 and not moves:
        return f"xs{len(phases[0])}_{best}"
    return f"x{'q' if moves else 'p'}{period}_{best}"


def _rank(code: str) -> tuple[int, str]:
    return len(code), code


@lru_cache(maxsize=4096)
def _best_orientation(offsets: bytes, rule: Rule) -> str:
    turned = np.frombuffer(offsets, np.int64).reshape(-1, 2) @ np.array(lattice_transforms(rule))
    turned -= turned.min(axis=1, keepdims=True)
    codes = []
    for view, (right, bottom) in zip(turned, turned.max(axis=1).tolist(), strict=True):
        cells = np.zeros((bottom + 1, right + 1), bool)
        cells[view[:, 1], view[:, 0]] = True
        codes.append(wechsler(cells))
    return min(codes, key=_rank)
