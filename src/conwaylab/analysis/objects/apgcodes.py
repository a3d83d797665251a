"""The canonical apgcode of a periodic object."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from conwaylab.analysis.objects.canvas import Offsets
from conwaylab.core.lattice import turns_of
from conwaylab.core.rule import Rule
from conwaylab.formats.apgcode import wechsler


def apgcode(phases: Sequence[Offsets], rule: Rule, period: int, moves: bool) -> str:
    """The shortest code, then the first in ASCII order, over the phases and over the orientations
    that make no difference to the rule.
    """
    codes = []
    for offsets in phases:
        turned = offsets @ _matrices(rule)
        turned -= turned.min(axis=1, keepdims=True)
        for view, (right, bottom) in zip(turned, turned.max(axis=1).tolist(), strict=True):
            cells = np.zeros((bottom + 1, right + 1), bool)
            cells[view[:, 1], view[:, 0]] = True
            codes.append(wechsler(cells))
    best = min(codes, key=lambda code: (len(code), code))
    if period == 1 and not moves:
        return f"xs{len(phases[0])}_{best}"
    return f"x{'q' if moves else 'p'}{period}_{best}"


@lru_cache(maxsize=64)
def _matrices(rule: Rule) -> NDArray[np.int64]:
    return np.array(turns_of(rule))
