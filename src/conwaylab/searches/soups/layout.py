"""The memory that a soup search shares with its compiled code."""

import numpy as np

SAMPLE_PASSES = 6  # the population is sampled this often
SAMPLE_GENERATIONS = 4 * SAMPLE_PASSES
LAST_SAMPLE = 2500
LONGEST_LAG = 48
MOST_TILES = 1 << 15
MOST_AWAKE = 1500
MOST_CELLS = 1 << 14
CANVAS_SIDE = 512
SHAPE_BITS = 15
EXAMPLES = 3
MOST_ESCAPED = 64

# Why `run_soups` returned, and (when negative) what a soup's lifespan is replaced by.
PAUSED, NEW_SHAPE = 1, 2
GROWS, UNSETTLED = -1, -2
TANGLED = -3  # less the generation from which its population repeats

# A live cell of this generation (phase bit 1), of the next (2), or of both.
CELL = np.dtype([(name, np.int64) for name in ("x", "y", "phases", "mark")])

# What is known of one arrangement of such cells. A period of 0 says that it does not repeat alone.
# The box holds it at all times, when moved steadily by its displacement.
SHAPE = np.dtype(
    [
        (name, np.int64)
        for name in (
            *("key", "period", "dx", "dy", "left", "top", "right", "bottom"),
            *("count", "examples", "example0", "example1", "example2"),
        )
    ]
)
SHAPE_BYTES = SHAPE.itemsize

# A thing in a soup: its shape's address, its corner, and the pass after which it was erased.
THING = np.dtype([(name, np.int64) for name in ("shape", "x", "y", "erased")])
THING_BYTES = THING.itemsize

SEARCH = np.dtype(
    [
        (name, np.int64)
        for name in (
            "pool",
            "soups",  # 16 rows of uint16 each, lowest bit leftmost
            "soup_count",
            "lifespans",
            "soup",  # the one in hand
            "sample",  # how far it has run, or 0 if it has not started
            "lag",  # if not 0, its population repeats at this lag and a census is due
            "failures",
            "history",  # the population at each sample
            "matches",  # for each lag, how many samples in a row have repeated
            "tile_populations",
            "stale_tiles",  # tile numbers
            "scratch_tile",
            "canvas",  # cell numbers by position, wrapping round
            "cells",
            "cell_count",
            "cluster",  # cell numbers
            "island",
            "shapes",
            "found",  # THING records
            "found_count",
            "escaped",  # the same for the ships that were taken out
            "escaped_count",
            "escaped_population",
            "keeps_ships",
            "new_key",
            "new_group",
            "new_size",
        )
    ]
)
