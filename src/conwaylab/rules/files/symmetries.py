"""The neighbourhoods and symmetries that a `@TABLE` section may declare.

A transition lists its *inputs*: the cell and then its neighbours. Under a symmetry such as
`rotate4`, one line also stands for its *variants*, which have the neighbours in other orders. The
cell itself always stays first. `permute` allows every order.
"""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from conwaylab.core.operations.transforms import SQUARE_TRANSFORMS
from conwaylab.core.rule_forms import Offset

# For each neighbourhood, the inputs are the cell itself and then its neighbours, clockwise.
INPUTS: dict[str, tuple[Offset, ...]] = {
    "vonNeumann": ((0, 0), (0, -1), (1, 0), (0, 1), (-1, 0)),
    "Moore": ((0, 0), (0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1)),
    "hexagonal": ((0, 0), (0, -1), (1, 0), (1, 1), (0, 1), (-1, 0), (-1, -1)),
    "oneDimensional": ((0, 0), (-1, 0), (1, 0)),
}
_SQUARE_SYMMETRIES = "rotate4", "rotate4reflect", "reflect_horizontal"
SYMMETRIES = {
    "vonNeumann": ("none", *_SQUARE_SYMMETRIES, "permute"),
    "Moore": ("none", *_SQUARE_SYMMETRIES, "rotate8", "rotate8reflect", "permute"),
    "hexagonal": ("none", "rotate2", "rotate3", "rotate6", "rotate6reflect", "permute"),
    "oneDimensional": ("none", "reflect", "permute"),
}

# This array is indexed by [variant, input]. Each value is an index into the inputs as written.
Orders = NDArray[np.uint8]


def declared_transforms(symmetry: str, inputs: Sequence[Offset]) -> tuple[str, ...]:
    """Return the names of the square's rotations and reflections that a symmetry includes."""
    names = []
    for name, transform in SQUARE_TRANSFORMS.items():
        moved = [transform.apply_to_cell(*offset) for offset in inputs]
        if set(moved) == set(inputs):
            order = [inputs.index(offset) for offset in moved]
            if symmetry == "permute" or order in _ring_orders(symmetry, len(inputs) - 1).tolist():
                names.append(name)
    return tuple(names)


def variant_count(symmetry: str, inputs: Sequence[int]) -> int:
    """Return how many variants a transition has, without making them."""
    if symmetry != "permute":
        return len(_ring_orders(symmetry, len(inputs) - 1))
    repeats = math.prod(map(math.factorial, Counter(inputs[1:]).values()))
    return math.factorial(len(inputs) - 1) // repeats


def variant_orders(symmetry: str, inputs: Sequence[int]) -> Orders:
    """Return the order of the inputs in each variant of a transition.

    Under `permute`, orders that only swap equal inputs are left out.
    """
    if symmetry != "permute":
        return _ring_orders(symmetry, len(inputs) - 1)
    terms, counts = zip(*Counter(inputs[1:]).most_common(), strict=True)
    first_indexes = np.array([0, *(inputs.index(term, 1) for term in terms)], np.uint8)
    return first_indexes[_multiset_permutations(counts)]


@cache
def _ring_orders(symmetry: str, ring_size: int) -> Orders:
    """Return the orders made by the symmetry's rotations and reflections of the neighbours."""
    if symmetry.startswith("rotate"):
        rotations = int(symmetry.removeprefix("rotate")[0])
    else:
        # In one dimension, "reflect" swaps the two neighbours, which rotates their ring by half.
        rotations = 2 if symmetry == "reflect" else 1
    ring = np.arange(ring_size)
    orders = [
        [0, *(1 + (direction * ring + rotation) % ring_size)]
        for direction in ((1, -1) if "reflect" in symmetry else (1,))
        for rotation in range(0, ring_size, ring_size // rotations)
    ]
    return np.array(orders, np.uint8)


@cache
def _multiset_permutations(counts: tuple[int, ...]) -> Orders:
    """Return every distinct order of `counts[0]` 1s, `counts[1]` 2s and so on, each after a 0."""
    if not counts:
        return np.zeros((1, 1), np.uint8)
    # Put the highest number at each possible set of positions, and the others in what is left.
    others = _multiset_permutations(counts[:-1])
    positions = range(1, sum(counts) + 1)
    blocks = []
    for taken in combinations(positions, counts[-1]):
        block = np.full((len(others), len(positions) + 1), len(counts), np.uint8)
        block[:, [0, *(position for position in positions if position not in taken)]] = others
        blocks.append(block)
    return np.concatenate(blocks)
