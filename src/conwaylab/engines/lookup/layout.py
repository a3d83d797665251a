"""The memory that the kernels for rule tables and rule trees work on. Each cell is one byte.

A rule's *program* is the array that a kernel looks next states up in.

- For a tree, it is an array [node, state] of the node to go to next. See `node_shift`.
- For a table, it is the masks of its `Transitions`, followed by their outputs.

Finding the first transition that matches takes a scan of the table. So each user of a table keeps a
*memo*, which is a direct-mapped cache of the neighbourhoods that it has met. A key is the
neighbours' states, with a byte for each. Its slot is a hash of the key plus the cell's own state,
so the key need not hold that state too.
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
BLOCK_LEVEL = 3  # A board is divided into square blocks with a side of 2**BLOCK_LEVEL cells.


class LookupJob(Record):
    """A LookupJob describes a board to `board_kernel`, which updates the first five fields.

    A pitch is the distance in bytes from one row to the next. `grid` explains the active flags.
    """

    row: int  # the next row of blocks in the generation that is under way
    source: int  # the address of the top left cell, as is `result`
    result: int
    active: int  # the address of the top left block's flag, in an array with a margin all round
    next_active: int  # the same for the next generation
    pitch: int
    width: int
    height: int
    flag_pitch: int
    ghosts: int  # the address of an array of GhostCell
    ghost_count: int
    program: int
    memo: int


class GhostCell(Record):
    """A GhostCell lies just beyond a joined edge, and is a copy of a cell across that edge.

    Its fields are offsets in bytes, from the top left cell or from that cell's flag.
    """

    destination: int  # the ghost cell itself
    origin: int  # the cell that it copies
    flag: int  # the flag of the ghost cell's block


class Memo(Record):
    """A Memo caches the neighbourhoods that a table has matched, in 2**MEMO_BITS slots."""

    keys: Pointer[int] = inline(1 << MEMO_BITS)
    next_states: Pointer[U8] = inline(1 << MEMO_BITS)


def node_shift(tree: DecisionTree) -> int:
    """Return the power of two to which each node's row of the program is padded.

    The program's entries are shifted left by as much, so that each is the index of a node's row.
    """
    return (len(tree.nodes[0]) - 1).bit_length()


@lru_cache(maxsize=8)
def program_for(rule: Rule) -> NDArray[Any]:
    """Return the array in which kernels look up next states under this rule."""
    lookup = rule.lookup
    assert lookup
    if not isinstance(lookup, DecisionTree):
        # When nothing matches, the kernel reads one more output and ignores it.
        outputs = np.pad(lookup.outputs, (0, 1))
        return aligned_copy(np.concatenate([lookup.masks.ravel(), outputs]))
    nodes = aligned_zeros((len(lookup.nodes), 1 << node_shift(lookup)), np.uint32)
    nodes[:, : rule.states] = lookup.nodes << node_shift(lookup)
    return nodes


def new_memo(rule: Rule) -> NDArray[np.uint8]:
    """Return the bytes of an empty Memo, or no bytes for a tree, which needs no memo."""
    memo = Memo.array_of(0 if isinstance(rule.lookup, DecisionTree) else 1)
    # A cell with no neighbours has key 0 and one of the first 256 slots, where zeros would be false
    # hits. Key 1 hashes elsewhere, so it marks those slots as empty.
    memo["keys"][:, :256] = 1
    return memo.view(np.uint8)
