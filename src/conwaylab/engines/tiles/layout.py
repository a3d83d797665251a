"""The memory that the tile engine shares with its compiled code."""

import numpy as np

POOL = np.dtype(
    [
        (name, np.int64)
        for name in (
            "kernel",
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
            "watchers",  # room for the eight tile numbers that are about to be marked
            "passes",
            "time",  # twice the generations in a pass, plus the phase to start in
            "stay_awake",  # added to `seen_by` during the next pass
        )
    ]
)
