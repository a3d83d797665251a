"""New quadtrees from old ones: cutting out squares, combining, mirroring and changing states.

A *quad* is a 2×2 block of nodes of one level, as four row numbers in the order NW, NE, SW, SE.
"""

from collections.abc import Callable

import numpy as np

from conwaylab.core import bitmap
from conwaylab.core.bitmap import Rect, States
from conwaylab.core.tree import quadtree
from conwaylab.core.tree.quadtree import LEAF_LEVEL, LEAF_SIDE, Leaves, Nodes, Quadtree, build

_LEAVES_AT_ONCE = 1 << 12  # `map_states` unpacks this many at a time, to a byte for each cell.
_REVERSED_BYTES = np.packbits(np.unpackbits(np.arange(256, dtype=np.uint8)), bitorder="little")


def reframe(tree: Quadtree, x: int, y: int, level: int) -> Quadtree:
    """Return the square of side 2**level whose top left corner is at (x, y) in `tree`."""
    if (x, y, level) == (0, 0, tree.level):
        return tree
    side = 1 << tree.level
    if not tree.root or not Rect(x, y, 1 << level, 1 << level).overlap(Rect(0, 0, side, side)):
        return quadtree.EMPTY
    quads, branches = distinct_windows(quadtree.grow_to_level(tree, level), x, y, level, LEAF_LEVEL)
    return build(_cut_leaves(tree.leaves, quads, x % LEAF_SIDE, y % LEAF_SIDE), branches, 0)


def distinct_windows(
    tree: Quadtree, x: int, y: int, level: int, lowest: int
) -> tuple[Nodes, list[Nodes]]:
    """Describe the square of side 2**level at (x, y) in terms of the tree's own nodes.

    Each node of the square straddles a quad of the tree's nodes, at an offset that is the same
    throughout a level. Return the distinct quads of level `lowest`, and the square's tables above
    that level. The square's root is node 0.
    """
    quads = np.zeros((1, 4), np.uint32)
    root_row = 1 if y < 0 else 0
    root_column = 1 if x < 0 else 0
    quads[0, 2 * root_row + root_column] = tree.root
    branches = []
    for below, table in reversed(list(enumerate(tree.branches[lowest - LEAF_LEVEL :], lowest))):
        # A quad has 4×4 children, of which the new node's four children straddle 3×3.
        sixteen = table[quads].reshape(-1, 2, 2, 2, 2).transpose(0, 1, 3, 2, 4).reshape(-1, 4, 4)
        nine = sixteen[:, y >> below & 1 :, x >> below & 1 :]
        if below >= level:  # We are still descending to the square itself.
            quads = nine[:, :2, :2].reshape(1, 4)
            continue
        four = [nine[:, row : row + 2, column : column + 2] for row in (0, 1) for column in (0, 1)]
        quads, children = quadtree.distinct_rows(np.stack(four, axis=1).reshape(-1, 4))
        branches.append(children.reshape(-1, 4))
    return quads, branches[::-1]


def _cut_leaves(leaves: Leaves, quads: Nodes, x: int, y: int) -> Leaves:
    """Cut a leaf out of each quad of leaves, at the offset (x, y)."""
    west, east = (
        np.concatenate([leaves[quads[:, side], :, y:], leaves[quads[:, side + 2], :, :y]], axis=2)
        for side in (0, 1)
    )
    return np.asarray((west >> x) | (east << (LEAF_SIDE - x)) if x else west, np.uint16)


def combine(left: Quadtree, right: Quadtree, merge: Callable[[Leaves, Leaves], Leaves]) -> Quadtree:
    """Merge two trees of the same level, visiting each distinct pair of nodes once."""
    pairs = np.array([[left.root, right.root]], np.uint32)
    branches = []
    for ours, theirs in zip(reversed(left.branches), reversed(right.branches), strict=True):
        below = np.stack([ours[pairs[:, 0]], theirs[pairs[:, 1]]], axis=-1)
        pairs, children = quadtree.distinct_rows(below.reshape(-1, 2))
        branches.append(children.reshape(-1, 4))
    planes = max(left.planes, right.planes)
    left_leaves = quadtree.pad_planes(left.leaves, planes)[pairs[:, 0]]
    right_leaves = quadtree.pad_planes(right.leaves, planes)[pairs[:, 1]]
    return build(merge(left_leaves, right_leaves), branches[::-1], 0)


def mirror(tree: Quadtree, transpose: bool, flip_x: bool, flip_y: bool) -> Quadtree:
    """Return the tree transposed, and then flipped."""
    leaves = tree.leaves
    order = np.arange(4).reshape(2, 2)  # the old child that goes in each quadrant
    if transpose:
        leaves = _transpose_leaves(leaves)
        order = order.T
    if flip_x:
        leaves = _REVERSED_BYTES[np.ascontiguousarray(leaves).view(np.uint8)].view(np.uint16)
        leaves = leaves.byteswap()
        order = order[:, ::-1]
    if flip_y:
        leaves = leaves[:, :, ::-1]
        order = order[::-1]
    return build(leaves, [table[:, order.ravel()] for table in tree.branches], tree.root)


def _transpose_leaves(leaves: Leaves) -> Leaves:
    """Transpose each leaf by swapping its off-diagonal blocks of side 8, then 4, 2 and 1."""
    result = leaves.copy()
    for side, mask in ((8, 0x00FF), (4, 0x0F0F), (2, 0x3333), (1, 0x5555)):
        halves = result.reshape(-1, 2, side)
        differ = (halves[:, 0] >> side ^ halves[:, 1]) & mask
        halves[:, 0] ^= differ << side
        halves[:, 1] ^= differ
    return result


def rectangle(width: int, height: int) -> Quadtree:
    """Return a tree with a solid rectangle of cells in state 1 at its top left.

    Each level has nine nodes, numbered 3 * tall + wide. `tall` and `wide` say how much of the
    node's height and width is filled: 0 for none, 1 for up to the rectangle's edge, and 2 for all.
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
    return build(leaves, branches, 4)  # Both edges cut the root, so it is node 3 * 1 + 1.


def map_states(tree: Quadtree, states: States) -> Quadtree:
    """Change each state n to `states[n]`. State 0 must stay 0."""
    planes = bitmap.planes_for(int(states.max()))
    parts = []
    for leaves in np.array_split(tree.leaves, len(tree.leaves) // _LEAVES_AT_ONCE + 1):
        rows = np.ascontiguousarray(leaves.transpose(1, 0, 2))[..., None]
        packed = bitmap.pack(states[bitmap.unpack(rows.view(np.uint8))], planes).view(np.uint16)
        parts.append(packed[..., 0].transpose(1, 0, 2))
    return build(np.concatenate(parts), tree.branches, tree.root)
