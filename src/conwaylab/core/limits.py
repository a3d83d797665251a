"""The limits on the size of what users give us. docs/limits.md explains each one to users."""

# Patterns and boards
TREE_DEPTH = 4096  # A pattern is at most 2**TREE_DEPTH cells on a side.
TREE_NODES = 1 << 25  # This limits the distinct nodes on one level of a quadtree.
BOARD_SIDE = 2_000_000_000
ARRAY_CELLS = 1 << 32
LISTED_CELLS = 1 << 30
SPLIT_CELLS = 10**7  # This limits the population that is split into separate objects.
SHEARED_CELLS = 1 << 22  # This limits a transform that is not a symmetry of the square.

# Numbers
NUMBER_DIGITS = 1001
COORDINATE_DIGITS = 1240  # Moving cells can reach coordinates beyond 2**TREE_DEPTH.

# Finding and replacing
FIND_TARGET_SIDE = 1 << 16
FIND_TARGET_CELLS = 100_000
LISTED_COPIES = 10**7

# Phases and rewinding
PHASES = 4096  # This limits the period of an object that is rewound, or found in any phase.
REWOUND_CELLS = 10**6
REWIND_CHECK_GENERATIONS = 10**6  # This limits the time for which rewound objects are close.

# Files and rules
FILE_BYTES = 1 << 30
UNPACKED_BYTES = 1 << 30
RUN_LENGTH = 10**15  # This limits one run of equal cells in an RLE file.
IMAGE_PIXELS = 1 << 26
COLLECTION_FILES = 200_000
RULE_CHARACTERS = 2000
RULE_FILE_BYTES = 16 << 20
RULE_TRANSITIONS = 2_000_000
SCRIPT_BYTES = 64 << 20

# The solver
UNKNOWN_CELLS = 100_000  # This limits the cells to decide, in all generations together.
COUNTED_UNKNOWN_CELLS = 10_000  # This limits those in one generation, if its population is bounded.
SOLVER_REACH = 1000  # This limits the generations, the period and the margin.

# The row-by-row search
STRIP_COLUMNS = 16  # This limits a strip's width before mirroring. A row is stored in 16 bits.
STRIP_PERIOD = 100
STRIP_MIN_MEMORY = 4 << 20

# Running
THREADS = 1024
STATISTICS_ROWS = 10**7
