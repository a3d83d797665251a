"""The compiled inner loops of a rule, and the layouts that callers share with them.

The modules that write the loops are imported only when the cache has no answer.
"""

from functools import lru_cache
from typing import Generic, Literal, NamedTuple, TypeVar

import numpy as np

from conwaylab.compiler.cache import cache_key, cached
from conwaylab.compiler.cpu.jit import MachineCode, assemble, compiling
from conwaylab.compiler.cpu.target import Target, current_target
from conwaylab.core.rule import Rule

Kind = Literal["grid", "walled grid", "deep grid", "deep walled grid", "leaf", "tile"]
Number = TypeVar("Number")

RING_SLOTS = 4
TILE_HALO = 4
TILE_SIDE = 32 - 2 * TILE_HALO
TILE_PLANE_BYTES = 128
# A tile's plane is stored as a 32×32 window with an empty halo, a uint32 for each row. These are
# the row in each word, and the word that holds each of the tile's own rows.
WINDOW_ROWS = tuple(row for first in (0, 4, 1, 5, 2, 6, 3, 7) for row in range(first, 32, 8))
TILE_WORDS = tuple(map(WINDOW_ROWS.index, range(TILE_HALO, TILE_HALO + TILE_SIDE)))

# The steps from a tile to its neighbours, of which n and 7 - n are opposite, and last to itself.
AROUND = ((-1, -1), (0, -1), (1, -1), (-1, 0), (1, 0), (-1, 1), (0, 1), (1, 1), (0, 0))
# One cache line for each tile. Tile 0 is always empty, and stands in for any that does not exist.
TILE = np.dtype(
    [
        ("around", np.uint32, len(AROUND)),
        ("seen_by", np.uint32),  # a bit for each of those that can see the tile's last change
        ("x", np.int64),
        ("y", np.int64),
        ("changed", np.int64),  # the last pass that changed it
    ]
)
TILE_RECORD_BYTES = TILE.itemsize
ITSELF = 1 << 8
EVERYONE = (1 << 9) - 1


class Job(NamedTuple, Generic[Number]):
    """The grid kernel's argument is the address of these, as int64. Pitches are in bytes."""

    source: Number  # the address of column 0, row 0. Source and result swap after each pass.
    result: Number
    pitch: Number
    rows: Number
    first_column: Number
    end_column: Number
    passes: Number
    generations: Number  # in each pass, at most the depth of the ghost cells
    phase: Number
    block_rows: Number  # an even number
    rings: Number
    ring_pitch: Number
    moves: Number
    move_masks: Number
    move_count: Number
    column_masks: Number
    row_masks: Number


class Move(NamedTuple, Generic[Number]):
    """Copy the masked bits of some vectors that lie `stride` bytes apart."""

    destination: Number
    origin: Number
    stride: Number
    vectors: Number
    shift: Number  # within each byte; upward if positive


class Kernel:
    """Python uses `call`, which takes one address. Compiled code calls `address` directly."""

    def __init__(self, code: MachineCode) -> None:
        self._code = code
        self.address = code.address("kernel")
        self.call = code.function("kernel", 1)


def kernel(kind: Kind, rule: Rule) -> Kernel:
    return _kernel(kind, rule, current_target())


@lru_cache(maxsize=128)
def _kernel(kind: Kind, rule: Rule, target: Target) -> Kernel:
    with compiling():
        what = kind, rule.fingerprint
        key = cache_key(what, target)
        code = cached(key, lambda: assemble(kernel_module(kind, rule, target), target))
        return Kernel(MachineCode(code, target))


def kernel_module(kind: Kind, rule: Rule, target: Target) -> object:
    from conwaylab.engines.grid.kernel import grid_module
    from conwaylab.engines.hashlife.kernel import leaf_module
    from conwaylab.engines.tiles.kernel import tile_module

    if kind == "leaf":
        return leaf_module(rule, target)
    if kind == "tile":
        return tile_module(rule, target)
    return grid_module(rule, "walled" in kind, "deep" in kind, target)
