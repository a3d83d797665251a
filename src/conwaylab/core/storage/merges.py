"""The ways to combine two patterns. Each cell's result depends on that cell alone."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from conwaylab.core.bitmap import States, occupied
from conwaylab.core.tree.quadtree import Leaves


class Merge(NamedTuple):
    """A Merge is one set operation, written both for a tree's leaves and for arrays of states.

    `keeps_left` says whether a left cell survives where the right side has none, and `keeps_right`
    says the reverse.
    """

    leaves: Callable[[Leaves, Leaves], Leaves]
    states: Callable[[States, States], States]
    keeps_left: bool = True
    keeps_right: bool = True

    def swapped(self) -> "Merge":
        """Return the same operation with its two arguments exchanged."""
        leaves, states, left, right = self
        return Merge(lambda a, b: leaves(b, a), lambda a, b: states(b, a), right, left)


def _mask(leaves: Leaves) -> Leaves:
    """Return the bits of the cells in any state but 0, as a mask for every plane."""
    return occupied(leaves, axis=1)[:, None]


def _without(a: States, b: States) -> States:
    """Return the states of `a` wherever `b` has no cell."""
    return a * np.logical_not(b)


UNION = Merge(lambda a, b: a & ~_mask(b) | b, lambda a, b: _without(a, b) | b)
INTERSECTION = Merge(lambda a, b: a & _mask(b), lambda a, b: a * b.astype(bool), False, False)
DIFFERENCE = Merge(lambda a, b: a & ~_mask(b), _without, keeps_right=False)
SYMMETRIC_DIFFERENCE = Merge(
    lambda a, b: a & ~_mask(b) | b & ~_mask(a), lambda a, b: _without(a, b) | _without(b, a)
)
# CHANGES keeps the cells whose states differ. The result's own states mean nothing.
CHANGES = Merge(np.bitwise_xor, np.bitwise_xor)
