"""The records that the tile engine's Python code shares with its compiled loops and its kernel.

A tile has 24×24 cells, in one or more bit planes. Each plane is stored as a 32×32 *window*, with a
32-bit word for each row and the lowest bit leftmost. The four cells round the edge of a window are
its *halo*. They are zero in memory, and the kernel fills them in from the neighbouring tiles. The
rows are stored out of order, so that the kernel needs few shuffles to load them into vectors.

Tiles are known by their number in the pool. `engine.py` explains passes and awake tiles.
"""

from conwaylab.compiler.cpu.kernels import Kernel
from conwaylab.compiler.records import U8, U32, Pointer, Record, inline

TILE_HALO = 4
TILE_SIDE = 32 - 2 * TILE_HALO
PLANE_WORDS = 32
PLANE_BYTES = 4 * PLANE_WORDS
# WINDOW_ROWS gives the window's row that each word holds. ROW_WORDS gives the word that holds each
# of the tile's own 24 rows.
WINDOW_ROWS = tuple(row for first in (0, 4, 1, 5, 2, 6, 3, 7) for row in range(first, 32, 8))
ROW_WORDS = tuple(map(WINDOW_ROWS.index, range(TILE_HALO, TILE_HALO + TILE_SIDE)))

# These are the offsets of a tile's neighbours, and last of itself. Directions n and 7 - n are
# opposite. A mask of directions has bit n for direction n.
DIRECTIONS = ((-1, -1), (0, -1), (1, -1), (-1, 0), (1, 0), (-1, 1), (0, 1), (1, 1), (0, 0))
DX, DY = zip(*DIRECTIONS, strict=True)
SELF = DIRECTIONS.index((0, 0))
ALL_DIRECTIONS = (1 << len(DIRECTIONS)) - 1

FLAG_GROUP = 64  # wake flags are read this many at a time, which is one cache line
MAX_EDITED = 32


class Tile(Record):
    """A Tile has one tile's position and links, in one cache line. Its cells are stored apart.

    Tile 0 is always empty, and stands in for any tile that does not exist.
    """

    neighbours: Pointer[U32] = inline(len(DIRECTIONS))  # tile numbers, by direction
    seen_by: U32  # the mask of the directions whose tiles can see this one's last change
    x: int  # in tiles
    y: int
    last_changed: int  # the number of the last pass that changed it, counting from 1


class TilePool(Record):
    """A TilePool holds a fixed number of tiles, and the schedule of which to step next."""

    kernel: Kernel
    # These are the cells after an even and an odd number of passes. A pass overwrites the older.
    even_cells: Pointer[U32]
    odd_cells: Pointer[U32]
    tiles: Pointer[Tile]
    used: int  # how many tiles there are, including tile 0
    capacity: int
    index: Pointer[U32]  # a hash table of tile numbers by position, with linear probing
    index_bits: int  # the base-2 logarithm of its size
    awake: Pointer[U32]  # the numbers of the tiles that the current pass steps
    awake_count: int
    # Each tile has a flag that is set if it is to be awake in the next pass. After those comes a
    # cache line for each thread, which takes the kernel's dummy writes.
    wake_flags: Pointer[U8]
    pending: Pointer[U32]  # the tiles whose `seen_by` has not all been copied to the flags yet
    pending_count: int
    passes: int  # how many have been made
    time: int  # twice the generations in a pass, plus the phase that a B0 rule starts it in
    stay_awake: int  # whether all the tiles of the next pass must stay awake for one more
    edited: Pointer[U32] = inline(MAX_EDITED)  # tiles that must do so in any case
    edited_count: int
