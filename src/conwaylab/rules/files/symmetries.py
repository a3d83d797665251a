"""A table's neighbourhoods, and the orders in which each symmetry lets the inputs come."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from conwaylab.core.rule_forms import Offset

# The cell itself, and then its neighbours in a ring.
INPUTS: dict[str, tuple[Offset, ...]] = {
    "vonNeumann": ((0, 0), (0, -1), (1, 0), (0, 1), (-1, 0)),
    "Moore": ((0, 0), (0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1)),
    "hexagonal": ((0, 0), (0, -1), (1, 0), (1, 1), (0, 1), (-1, 0), (-1, -1)),
    "oneDimensional": ((0, 0), (-1, 0), (1, 0)),
}
_SQUARE = "rotate4", "rotate4reflect", "reflect_horizontal"
SYMMETRIES = {
    "vonNeumann": ("none", *_SQUARE, "permute"),
    "Moore": ("none", *_SQUARE, "rotate8", "rotate8reflect", "permute"),
    "hexagonal": ("none", "rotate2", "rotate3", "rotate6", "rotate6reflect", "permute"),
    "oneDimensional": ("none", "reflect", "permute"),
}

Orders = NDArray[np.uint8]  # [variant, input], each an index into the inputs as they were written


def allows(symmetry: str, inputs: Sequence[Offset], moved: Sequence[Offset]) -> bool:
    """Whether a symmetry covers the turn or flip that takes the inputs to these places."""
    if set(moved) != set(inputs):
        return False
    order = [inputs.index(place) for place in moved]
    return symmetry == "permute" or order in _turns(symmetry, len(inputs) - 1).tolist()


def variant_count(symmetry: str, inputs: Sequence[int]) -> int:
    if symmetry != "permute":
        return len(_turns(symmetry, len(inputs) - 1))
    repeats = math.prod(map(math.factorial, Counter(inputs[1:]).values()))
    return math.factorial(len(inputs) - 1) // repeats


def variants(symmetry: str, inputs: Sequence[int]) -> Orders:
    if symmetry != "permute":
        return _turns(symmetry, len(inputs) - 1)
    kinds, counts = zip(*Counter(inputs[1:]).most_common(), strict=True)
    places = np.array([0, *(inputs.index(kind, 1) for kind in kinds)], np.uint8)
    return places[_shuffles(counts)]


@cache
def _turns(symmetry: str, ring: int) -> Orders:
    turns = 2 if symmetry == "reflect" else int(symmetry[6]) if "rotate" in symmetry else 1
    return np.array(
        [
            [0, *(1 + (mirror * place + turn) % ring for place in range(ring))]
            for mirror in ((1, -1) if "reflect" in symmetry else (1,))
            for turn in range(0, ring, ring // turns)
        ],
        np.uint8,
    )


@cache
def _shuffles(counts: tuple[int, ...]) -> Orders:
    """0, and then each different order of so many 1s, 2s and so on."""
    if not counts:
        return np.zeros((1, 1), np.uint8)
    others, ring, blocks = _shuffles(counts[:-1]), range(1, sum(counts) + 1), []
    for taken in combinations(ring, counts[-1]):
        blocks.append(block := np.full((len(others), len(ring) + 1), len(counts), np.uint8))
        block[:, [0, *(place for place in ring if place not in taken)]] = others
    return np.concatenate(blocks)
