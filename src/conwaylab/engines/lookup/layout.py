"""The memory that the kernels of tables and trees work on.

A rule's program is its tree, or its masks and then its outputs. To match a table takes a scan, so
each user of one keeps a memo of the neighbourhoods that it has met: first their keys, which are the
neighbours' states, and then their fates. A slot is a hash of the key plus the cell's own state, so
the key need not hold that too.
"""

from functools import lru_cache
from typing import Any, Generic, NamedTuple

import numpy as np
from numpy.typing import NDArray

from conwaylab.core.rule import Rule
from conwaylab.core.rule_forms import Tree
from conwaylab.engines.protocol import Number
from conwaylab.system.buffers import aligned_copy, aligned_zeros

MEMO_BITS = 16
BLOCK_LEVEL = 3  # a square block sleeps while nothing in or beside it changes


class Job(NamedTuple, Generic[Number]):
    """A board, as int64. The kernel changes the first five."""

    row: Number  # of blocks, which is next in the generation that is under way
    source: Number
    result: Number
    awake: Number  # a byte for each block, with one more all round
    woken: Number  # the same for the next generation
    pitch: Number
    width: Number
    height: Number
    block_pitch: Number
    stitches: Number  # for each cell past a joined edge: its place, its origin's, and its block's
    stitch_count: Number
    program: Number
    memo: Number


def node_shift(tree: Tree) -> int:
    """A node's choices are padded to 2**this, and each is held shifted up by as much."""
    return (len(tree.nodes[0]) - 1).bit_length()


@lru_cache(maxsize=8)
def program_for(rule: Rule) -> NDArray[Any]:
    lookup = rule.lookup
    assert lookup
    if not isinstance(lookup, Tree):
        outputs = np.pad(lookup.outputs, (0, 1))  # the last is read, and ignored, for no match
        return aligned_copy(np.concatenate([lookup.masks.ravel(), outputs]))
    nodes = aligned_zeros((len(lookup.nodes), 1 << node_shift(lookup)), np.uint32)
    nodes[:, : rule.states] = lookup.nodes << node_shift(lookup)
    return nodes


def new_memo(rule: Rule) -> NDArray[np.uint8]:
    if isinstance(rule.lookup, Tree):
        return aligned_zeros((8,))
    memo = aligned_zeros((9 << MEMO_BITS,))
    memo[: 8 * 256 : 8] = 1  # zeros would be hits for a lone cell, and key 1 hashes elsewhere
    return memo
