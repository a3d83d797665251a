"""The memory that a page's JavaScript shares with its kernel. `engine.js` has the same numbers.

The plane is cut into tiles of 128×64 cells, and only those near live cells exist. Each is a
`PageTile` record followed by two buffers, one for even generations and one for odd ones. A buffer
holds the planes of `core/bitmap.py` in turn. A plane is 64 rows of 16 bytes, with the leftmost cell
in the lowest bit. An address is an offset into the module's memory.

A board is a part of that plane. The cells just beyond its edges are *ghost cells*, which are set
before each generation to what the board's own cells should see there.
"""

from conwaylab.compiler.records import U32, Pointer, Record, inline
from conwaylab.core.rule import Rule

TILE_WIDTH = 128
TILE_HEIGHT = 64
ROW_BYTES = TILE_WIDTH // 8
PLANE_BYTES = TILE_HEIGHT * ROW_BYTES
MAX_MEMORY_BYTES = 512 << 20  # A page stops playing when its tiles would need more than this.


class PageTile(Record):
    """A PageTile says how to step the cells that follow it. The tiles to step form a linked list.

    A *frontier* tile is empty, and its own neighbours may not exist yet. When cells appear in one,
    the kernel sets `has_cells` and returns, so that the page can add those neighbours.
    """

    neighbours: Pointer[U32] = inline(9)  # the 3×3 tiles round this one, in reading order
    next: U32  # 0 ends the list
    ghosts: U32  # the address of an array of GhostWord
    ghost_count: U32
    column_mask: Pointer[U32] = inline(4)  # a bit for each column that is on the board
    row_count: U32  # how many rows, from the top, are on the board
    is_clipped: U32  # whether an edge of the board crosses the tile
    is_frontier: U32
    has_cells: U32


class GhostWord(Record):
    """A GhostWord sets the ghost cells in one 32-bit word from another word.

    The addresses are those in the first plane of the even buffer.
    """

    source: U32
    destination: U32
    rotation: U32  # how many bits to rotate the source to the left
    mask: U32  # which bits of the destination to replace


def buffer_bytes(rule: Rule) -> int:
    """Return the size of each of a tile's two buffers."""
    return rule.planes * PLANE_BYTES
