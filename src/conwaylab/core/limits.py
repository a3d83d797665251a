"""Limits on input. docs/limits.md explains each to users."""

FILE_BYTES = 1 << 30
UNPACKED_BYTES = 1 << 30
RUN_LENGTH = 10**15
TREE_DEPTH = 4096
TREE_NODES = 1 << 25
NUMBER_DIGITS = 1001
PLACE_DIGITS = 1240  # of a coordinate that cells have got to, which can be past 2**TREE_DEPTH
BOARD_SIDE = 2_000_000_000
ARRAY_CELLS = 1 << 32
LISTED_CELLS = 1 << 30
THREADS = 1024
STATISTICS_ROWS = 10**7
IMAGE_PIXELS = 1 << 26
COLLECTION_FILES = 200_000
