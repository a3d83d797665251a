"""The memory that the tile engine shares with its compiled code."""

import numpy as np

# One cache line for each tile. Tile 0 is always empty, and stands in for any that does not exist.
TILE = np.dtype(
    [
        ("around", np.uint32, 9),  # the tile and its neighbours, in reading order
        ("seen_by", np.uint32),  # a bit for each of those that can see the tile's last change
        ("x", np.int64),
        ("y", np.int64),
        ("changed", np.int64),  # the last pass that changed it
    ]
)
TILE_RECORD_BYTES = 64
ITSELF = 1 << 4
EVERYONE = (1 << 9) - 1

POOL = np.dtype(
    [
        (name, np.int64)
        for name in (
            "kernel",
            "tile_bytes",
            "cells",  # the present generation
            "other_cells",  # the pass before, which the next pass overwrites
            "tiles",
            "used",
            "capacity",
            "index",  # tile numbers by position, open-addressed
            "index_bits",
            "awake",  # tile numbers as uint32
            "awake_count",
            "marks",  # a byte for each tile, set only while the next awake list is made
            "passes",
            "time",  # twice the generations in a pass, plus the phase to start in
            "stay_awake",  # added to `seen_by` during the next pass
        )
    ]
)
