"""Computing the apgcode of a periodic object, which is its canonical name in Catagolue.

An apgcode is a prefix, an underscore, and the cells in extended Wechsler format. The prefix is `xs`
and the population for a still life, `xp` and the period for an oscillator, or `xq` and the period
for a spaceship. For example, the block is `xs4_33` and the glider is `xq4_153`.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from conwaylab.analysis.separation.bitboard import Offsets
from conwaylab.core.operations.transforms import lattice_transforms
from conwaylab.core.rule import Rule
from conwaylab.formats.apgcode import encode_wechsler


def apgcode(phases: Sequence[Offsets], rule: Rule, period: int, moves: bool) -> str:
    """Return the apgcode of the object that has these phases.

    Every phase is encoded in every orientation under which the rule is symmetric. The shortest
    encoding wins, and ties go to the first in ASCII order.
    """
    shapes = {(offsets - offsets.min(axis=0)).tobytes() for offsets in phases}
    best = min((_best_encoding(shape, rule) for shape in shapes), key=shortest_first)
    if moves:
        return f"xq{period}_{best}"
    return f"xs{len(phases[0])}_{best}" if period == 1 else f"xp{period}_{best}"


def shortest_first(text: str) -> tuple[int, str]:
    """Return a sort key that orders texts by length, and then alphabetically."""
    return len(text), text


@lru_cache(maxsize=4096)
def _best_encoding(shape: bytes, rule: Rule) -> str:
    """Return the best encoding of one phase in any orientation. `shape` is its Offsets as bytes."""
    images = np.frombuffer(shape, np.int64).reshape(-1, 2) @ np.array(lattice_transforms(rule))
    images -= images.min(axis=1, keepdims=True)
    encodings = []
    for offsets, (right, bottom) in zip(images, images.max(axis=1).tolist(), strict=True):
        cells = np.zeros((bottom + 1, right + 1), bool)
        cells[offsets[:, 1], offsets[:, 0]] = True
        encodings.append(encode_wechsler(cells))
    return min(encodings, key=shortest_first)
