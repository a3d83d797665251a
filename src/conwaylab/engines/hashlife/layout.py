"""The memory that the HashLife engine shares with its compiled code."""

import numpy as np

# A node is eight uint32, half a cache line: four children, and then these.
RESULT = 4  # its middle half after 2**(level - 2) generations, or UNKNOWN
PARTIAL = 5  # the same after a shorter jump, the one named in LABEL
LABEL = 6  # the node's level, plus 65536 times the code of that jump, or of none
POPULATION = 7  # 0 until counted, and TOO_MANY if it does not fit
NODE_BYTES = 32
UNKNOWN = TOO_MANY = 0xFFFFFFFF

FRAME_BYTES = 512  # scratch for one level of a jump
STOPPED = -1  # a jump ran out of work or of room

# Rows that are kept once each, and an open-addressed index over them. An index entry is a row's
# number in its low `bits`, and more of the row's hash above them, so few wrong rows are ever read.
TABLE = np.dtype([(name, np.int64) for name in ("rows", "used", "capacity", "index", "bits")])

STATE = np.dtype(
    [
        (name, np.int64)
        for name in (
            "nodes",  # the address of a TABLE
            "leaves",
            "leaf_bytes",
            "kernel",
            "frames",
            "root",
            "level",
            "jump",  # twice the log of the generations, plus the phase to start in
            "work",  # how many more nodes may be stepped before stopping
        )
    ]
)
