"""The ways to combine two patterns. Each cell's result depends on that cell alone."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from conwaylab.core.bitmap import States, occupied
from conwaylab.core.tree.quadtree import Leaves


class Merge(NamedTuple):
    """The same operation on a tree's leaves and on arrays of states."""

    leaves: Callable[[Leaves, Leaves], Leaves]
    states: Callable[[States, States], States]
    keeps_left: bool  # where the other side has no cell
    keeps_right: bool

    def swapped(self) -> "Merge":
        leaves, states, left, right = self
        return Merge(lambda a, b: leaves(b, a), lambda a, b: states(b, a), right, left)


def _mask(leaves: Leaves) -> Leaves:
    return occupied(leaves, axis=1)[:, None]


def _less(a: States, b: States) -> States:
    return a * np.logical_not(b)


UNION = Merge(lambda a, b: a & ~_mask(b) | b, lambda a, b: _less(a, b) | b, True, True)
OVERLAP = Merge(lambda a, b: a & _mask(b), lambda a, b: a * b.astype(bool), False, False)
DIFFERENCE = Merge(lambda a, b: a & ~_mask(b), _less, True, False)
EITHER = Merge(
    lambda a, b: a & ~_mask(b) | b & ~_mask(a), lambda a, b: _less(a, b) | _less(b, a), True, True
)
# The cells whose states differ. The result's own states mean nothing.
CHANGES = Merge(np.bitwise_xor, np.bitwise_xor, True, True)
