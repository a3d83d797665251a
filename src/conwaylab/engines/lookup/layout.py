"""The memory that the kernels of tables and trees work on.

A rule's program is its tree, or its masks and then its outputs. To match a table takes a scan, so
each user of one keeps a memo of the neighbourhoods that it has met: first their keys, which are the
neighbours' states, and then their fates. A slot is a hash of the key plus the cell's own state, so
the key need not hold that too.
"""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conwaylab.compiler.records import U8, Pointer, Record, inline
from conwaylab.core.rule import Rule
from conwaylab.core.rule_forms import DecisionTree
from conwaylab.system.buffers import aligned_copy, aligned_zeros

MEMO_BITS = 16
BLOCK_LEVEL = 3  # a square block sleeps while nothing in or beside it changes


class LookupJob(Record):
    """A LookupJob describes a board to the kernel, which updates the first five fields."""

    row: int  # the next row of blocks in the generation that is under way
    source: int  # the address of the top left cell, as is `result`
    result: int
    awake: int  # the address of a byte for each block, with a margin all round
    woken: int  # the same for the next generation
    pitch: int
    width: int
    height: int
    block_pitch: int
    stitches: int  # the address of an array of Stitch
    stitch_count: int
    program: int
    memo: int


class Stitch(Record):
    """A Stitch fills one ghost cell beyond a joined edge. Its fields are offsets in bytes."""

    place: int  # of the ghost cell
    origin: int  # of the cell that it copies
    block: int  # of the flag for the ghost cell's block


class Memo(Record):
    """A Memo caches the neighbourhoods that a table has matched, in 2**MEMO_BITS slots."""

    keys: Pointer[int] = inline(1 << MEMO_BITS)
    fates: Pointer[U8] = inline(1 << MEMO_BITS)


def node_shift(tree: DecisionTree) -> int:
    """A node's choices are padded to 2**this, and each is held shifted up by as much."""
    return (len(tree.nodes[0]) - 1).bit_length()


@lru_cache(maxsize=8)
def program_for(rule: Rule) -> NDArray[Any]:
    lookup = rule.lookup
    assert lookup
    if not isinstance(lookup, DecisionTree):
        outputs = np.pad(lookup.outputs, (0, 1))  # the last is read, and ignored, for no match
        return aligned_copy(np.concatenate([lookup.masks.ravel(), outputs]))
    nodes = aligned_zeros((len(lookup.nodes), 1 << node_shift(lookup)), np.uint32)
    nodes[:, : rule.states] = lookup.nodes << node_shift(lookup)
    return nodes


def new_memo(rule: Rule) -> NDArray[np.void]:
    """Return an array of one empty Memo, or of none for a tree, which needs no memo."""
    memo = Memo.array_of(0 if isinstance(rule.lookup, DecisionTree) else 1)
    memo["keys"][:, :256] = 1  # zeros would be hits for a lone cell, and key 1 hashes elsewhere
    return memo
