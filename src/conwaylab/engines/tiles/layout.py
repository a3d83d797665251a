"""The memory that the tile engine shares with its loops and its kernel."""

from conwaylab.compiler.cpu.kernels import Kernel
from conwaylab.compiler.records import U8, U32, Pointer, Record, inline

TILE_HALO = 4
TILE_SIDE = 32 - 2 * TILE_HALO
# A tile's plane is stored as a 32×32 window with an empty halo, a U32 for each row.
PLANE_WORDS = 32
PLANE_BYTES = 4 * PLANE_WORDS
# The row in each word, and the word that holds each of the tile's own rows.
WINDOW_ROWS = tuple(row for first in (0, 4, 1, 5, 2, 6, 3, 7) for row in range(first, 32, 8))
TILE_WORDS = tuple(map(WINDOW_ROWS.index, range(TILE_HALO, TILE_HALO + TILE_SIDE)))

# The steps from a tile to its neighbours, of which n and 7 - n are opposite, and last to itself.
AROUND = ((-1, -1), (0, -1), (1, -1), (-1, 0), (1, 0), (-1, 1), (0, 1), (1, 1), (0, 0))
SELF = AROUND.index((0, 0))
# Bits for those.
ITSELF = 1 << SELF
EVERYONE = (1 << len(AROUND)) - 1

MARKS_AT_ONCE = 64
MOST_EDITED = 32


class Tile(Record):
    """One cache line. Tile 0 is always empty, and stands in for any that does not exist."""

    around: Pointer[U32] = inline(len(AROUND))
    seen_by: U32  # a bit for each of those that can see the tile's last change
    x: int
    y: int
    changed: int  # the last pass that changed it


class TilePool(Record):
    kernel: Kernel
    # The cells after an even and an odd number of passes. Each pass overwrites the older.
    even_cells: Pointer[U32]
    odd_cells: Pointer[U32]
    tiles: Pointer[Tile]
    used: int
    capacity: int
    index: Pointer[U32]  # tile numbers by position, open-addressed
    index_bits: int
    awake: Pointer[U32]  # tile numbers
    awake_count: int
    # One for each tile, set if it is to be awake next. Then a spare cache line for each thread.
    marks: Pointer[U8]
    pending: Pointer[U32]  # tiles whose `seen_by` is not all in the marks yet
    pending_count: int
    passes: int
    time: int  # twice the generations in a pass, plus the phase to start in
    stay_awake: int  # whether the tiles of the next pass stay awake for one more
    edited: Pointer[U32] = inline(MOST_EDITED)  # tiles that stay awake even so
    edited_count: int
