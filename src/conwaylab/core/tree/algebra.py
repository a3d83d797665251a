"""New quadtrees from old: moved, combined, mirrored and filled."""

from collections.abc import Callable

import numpy as np

from conwaylab.core import bitmap
from conwaylab.core.bitmap import Rect, States
from conwaylab.core.tree.quadtree import (
    EMPTY,
    LEAF_LEVEL,
    LEAF_SIDE,
    Leaves,
    Nodes,
    Quadtree,
    build,
    distinct,
    lifted,
    with_planes,
)

_LEAVES_AT_ONCE = 1 << 12  # as a byte for each cell
_REVERSED_BYTES = np.packbits(
    np.unpackbits(np.arange(256, dtype=np.uint8), bitorder="little"), bitorder="big"
)


def reframe(tree: Quadtree, x: int, y: int, level: int) -> Quadtree:
    """The square of side 2**level whose corner is at (x, y) in `tree`."""
    if (x, y, level) == (0, 0, tree.level):
        return tree
    side = 1 << tree.level
    if not tree.root or not Rect(x, y, 1 << level, 1 << level).overlap(Rect(0, 0, side, side)):
        return EMPTY
    quads, branches = windows(lifted(tree, level), x, y, level, LEAF_LEVEL)
    return build(_straddle(tree.leaves, quads, x % LEAF_SIDE, y % LEAF_SIDE), branches, 0)


def windows(tree: Quadtree, x: int, y: int, level: int, lowest: int) -> tuple[Nodes, list[Nodes]]:
    """The square of side 2**level at (x, y), as tables from level `lowest` up. Its root is node 0.

    Each new node straddles a quad of four old ones, always at the same offset within a level. The
    different quads of the lowest level come first.
    """
    quads = np.zeros((1, 4), np.uint32)
    quads[0, 2 * (y < 0) + (x < 0)] = tree.root
    branches = []
    for below, table in reversed(list(enumerate(tree.branches[lowest - LEAF_LEVEL :], lowest))):
        sixteen = table[quads].reshape(-1, 2, 2, 2, 2).transpose(0, 1, 3, 2, 4).reshape(-1, 4, 4)
        nine = sixteen[:, y >> below & 1 :, x >> below & 1 :]
        if below >= level:
            quads = nine[:, :2, :2].reshape(1, 4)
            continue
        four = [nine[:, row : row + 2, column : column + 2] for row in (0, 1) for column in (0, 1)]
        quads, children = distinct(np.stack(four, axis=1).reshape(-1, 4))
        branches.append(children.reshape(-1, 4))
    return quads, branches[::-1]


def _straddle(leaves: Leaves, quads: Nodes, x: int, y: int) -> Leaves:
    west, east = (
        np.concatenate([leaves[quads[:, side], :, y:], leaves[quads[:, side + 2], :, :y]], axis=2)
        for side in (0, 1)
    )
    moved = west >> x | east << LEAF_SIDE - x if x else west
    return np.asarray(moved, np.uint16)


def combine(left: Quadtree, right: Quadtree, merge: Callable[[Leaves, Leaves], Leaves]) -> Quadtree:
    """Two trees of one level, merged leaf by leaf."""
    pairs = np.array([[left.root, right.root]], np.uint32)
    branches = []
    for ours, theirs in zip(reversed(left.branches), reversed(right.branches), strict=True):
        below = np.stack([ours[pairs[:, 0]], theirs[pairs[:, 1]]], axis=-1)
        pairs, children = distinct(below.reshape(-1, 2))
        branches.append(children.reshape(-1, 4))
    planes = max(left.planes, right.planes)
    leaves = merge(
        with_planes(left.leaves, planes)[pairs[:, 0]],
        with_planes(right.leaves, planes)[pairs[:, 1]],
    )
    return build(leaves, branches[::-1], 0)


def mirror(tree: Quadtree, transpose: bool, flip_x: bool, flip_y: bool) -> Quadtree:
    """The tree transposed, then flipped."""
    leaves, order = tree.leaves, np.arange(4).reshape(2, 2)
    if transpose:
        leaves, order = _transposed(leaves), order.T
    if flip_x:
        leaves = _REVERSED_BYTES[np.ascontiguousarray(leaves).view(np.uint8)].view(np.uint16)
        leaves, order = leaves.byteswap(), order[:, ::-1]
    if flip_y:
        leaves, order = leaves[:, :, ::-1], order[::-1]
    return build(leaves, [table[:, order.ravel()] for table in tree.branches], tree.root)


def _transposed(leaves: Leaves) -> Leaves:
    """Swap the off-diagonal blocks of side 8, then 4, 2 and 1."""
    result = leaves.copy()
    for side, mask in ((8, 0x00FF), (4, 0x0F0F), (2, 0x3333), (1, 0x5555)):
        halves = result.reshape(-1, 2, side)
        differ = (halves[:, 0] >> side ^ halves[:, 1]) & mask
        halves[:, 0] ^= differ << side
        halves[:, 1] ^= differ
    return result


def filled(width: int, height: int) -> Quadtree:
    """A live rectangle at the top left. Each level has nine nodes: 3 * tall + wide, where tall
    and wide are 0 for none of the node, 1 for the part that the rectangle's edge cuts, 2 for all.
    """
    rows = np.array([0, (1 << width % LEAF_SIDE) - 1, 0xFFFF], np.uint16)
    is_live = np.arange(LEAF_SIDE) < np.array([[0], [height % LEAF_SIDE], [LEAF_SIDE]])
    leaves = (is_live[:, None] * rows[:, None]).reshape(9, 1, LEAF_SIDE)
    branches = []
    for below in range(LEAF_LEVEL, max(width, height).bit_length()):
        wide, tall = (
            np.array([(0, 0), (2, 1) if length >> below & 1 else (1, 0), (2, 2)])
            for length in (width, height)
        )
        branches.append((3 * tall[:, None, :, None] + wide[None, :, None, :]).reshape(9, 4))
    return build(leaves, branches, 4)


def restated(tree: Quadtree, states: States) -> Quadtree:
    """Each state n becomes `states[n]`, and that of 0 must be 0."""
    planes, parts = bitmap.planes_for(int(states.max())), []
    for leaves in np.array_split(tree.leaves, len(tree.leaves) // _LEAVES_AT_ONCE + 1):
        rows = np.ascontiguousarray(leaves.transpose(1, 0, 2))[..., None]
        packed = bitmap.pack(states[bitmap.unpack(rows.view(np.uint8))], planes).view(np.uint16)
        parts.append(packed[..., 0].transpose(1, 0, 2))
    return build(np.concatenate(parts), tree.branches, tree.root)
