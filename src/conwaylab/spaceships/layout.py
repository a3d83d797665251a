"""The memory that the spaceship search shares between Python and its compiled loops.

A *depth* is an index into a sequence of rows, which starts with `Plan.history` empty ones. Its
*phase* is the depth modulo `Plan.phase_count`.
"""

from conwaylab.compiler.cpu.kernels import Kernel
from conwaylab.compiler.records import U16, Pointer, Record, Shared, inline
from conwaylab.core import limits
from conwaylab.system.threads import ThreadYield

# The choices for a new row depend on these known rows, which `kernel.py` draws. The first four are
# packed into the *upper* word, at 16 bits each, and the other three into the *middle* word.
TWO_ABOVE, PARENT_ABOVE, GRANDPARENT_ABOVE, CHILD_ABOVE, ABOVE, PARENT, GRANDPARENT = range(7)

# Item n has the bits of a word whose numbers lack 2**n.
LOW_BITS = (
    0x5555555555555555, 0x3333333333333333, 0x0F0F0F0F0F0F0F0F,
    0x00FF00FF00FF00FF, 0x0000FFFF0000FFFF, 0x00000000FFFFFFFF,
)  # fmt: skip

# If the ship drifts, a pass also covers the strip as it was up to two periods earlier.
MAX_COLUMNS = 3 * limits.STRIP_COLUMNS + 1
MAX_REPEATS = 6  # A period within the limit has at most three prime factors, with two repeats each.
LISTED_ROWS = 7  # The next rows are listed in parts of this size.
# One prefix more than a list holds shows that more rows follow. Another is needed because the
# first prefix may lead only to rows that are too low.
KEPT_PREFIXES = LISTED_ROWS + 2
CACHE_BITS = 14

# These are the values of `Probe.status`.
OPEN = 0  # The end of the path has yet to be explored.
EXPLORED = 1  # The end of the path has been explored, so the probe goes on to the next choice.
FOUND = 2  # The path is a whole ship.
DEAD = 3  # Nothing is left to explore.


class Column(Record):
    """A Column holds the masks for one column of a pass, which `kernel.py` explains.

    Each table has an entry of four words for each value of the known cells round the column. Three
    cells of an upper row give the lowest bits of that value, and then come three of a middle row
    and, except for `parent`, one of the row that those step to.

    At the first and last columns, an entry is simply the states that are allowed. Elsewhere:

    - `new_row` has the states after the step, if N's cell that is dropped was off.
    - `parent` has the masks for keeping P's cell and then for flipping it, each for N's middle cell
      off and then on.
    - `grandparent` has those for keeping both cells, flipping H's, flipping G's and flipping both.
    """

    new_row: Pointer[int] = inline(128 * 4)
    new_row_after_on: Pointer[int] = inline(128 * 4)
    parent: Pointer[int] = inline(64 * 4)
    grandparent: Pointer[int] = inline(128 * 4)


class RepeatedRow(Record):
    """A RepeatedRow is an earlier row that a new row would equal if the ship had a shorter period.

    It is `distance` places back, and must first be moved `shift` columns right and perhaps
    mirrored. `period_bit` stands for the shorter period.
    """

    distance: int
    shift: int
    is_mirrored: int
    period_bit: int


class Phase(Record):
    """A Phase says how to find the next rows at the depths that have this phase.

    Known row n is `distances[n]` places back. It is mirrored if bit n of `mirrored_rows` is set,
    and is shifted left by `shifts[n]`, so that bit 1 is the first column of the pass. The new row
    starts at `first_column`. `columns` has the index in `Plan.columns` of each column's masks.

    Phases of one `kind`, which is never 0, give the same next rows for the same known rows.
    """

    distances: Pointer[int] = inline(7)
    kind: int
    next_phase: int
    shifts: Pointer[int] = inline(8)
    mirrored_rows: int
    first_column: int
    column_count: int
    columns: Pointer[int] = inline(MAX_COLUMNS)
    repeat_count: int
    repeats: Pointer[RepeatedRow] = inline(MAX_REPEATS)


class Plan(Record):
    """A Plan holds the tables for one strip. Nothing in it changes during a search.

    The last `history` rows decide all that can follow. `mirrored` gives each row's mirror image,
    and `skips_mirror_images` says that a ship's mirror image is also a ship. `shorter_periods` has
    every `RepeatedRow.period_bit`.
    """

    kernel: Kernel
    phases: Pointer[Phase]
    phase_count: int
    columns: Pointer[Column]
    history: int
    mirrored: Pointer[U16]
    skips_mirror_images: int
    shorter_periods: int


class NextRows(Record):
    """This record lists rows that may come next, in rising order.

    A `count` above LISTED_ROWS means that the list is full, and that more rows follow.
    """

    rows: Pointer[U16] = inline(LISTED_ROWS)
    count: U16


class CacheEntry(Record):
    """A CacheEntry holds the first NextRows for a key: the known rows and a phase's kind."""

    key: Pointer[int] = inline(2)
    next_rows: Pointer[NextRows] = inline(1)


class Choice(Record):
    """A Choice is a level of a depth-first search. It has `taken` so many of its next rows."""

    next_rows: Pointer[NextRows] = inline(1)
    depth: int
    next_phase: int  # This is the phase of the depth after.
    taken: int


class Step(Record):
    """A Step holds the states that reach a column, and the index of its entry in each table.

    The last column has only the states that also meet its conditions.
    """

    states: Pointer[int] = inline(4)
    indexes: Pointer[int] = inline(4)


class Prefix(Record):
    """A Prefix is the outer cells of a new row, with the states in which it can be continued."""

    cells: int
    states: int


class Scratch(Record):
    """A Scratch is one thread's working memory.

    `longest` has the longest sequence that the thread has seen, of `longest_length` rows. `work`
    counts the sequences that it has tried to extend.
    """

    cache: Pointer[CacheEntry]
    choices: Pointer[Choice]
    sequence: Pointer[U16]
    longest: Pointer[U16]
    longest_length: int
    work: int
    steps: Pointer[Step] = inline(MAX_COLUMNS)
    prefixes: Pointer[Prefix] = inline(4 * KEPT_PREFIXES)
    listed: Pointer[NextRows] = inline(1)


class Probe(Record):
    """A Probe is a depth-first search of every sequence that starts with `depth` fixed rows.

    Its rows go on to `length`, along the path to where the search has got. Everything that comes
    before that path, in the order of the rows' numbers, has been explored.
    """

    depth: int
    length: int
    status: Shared


class Probes(Record):
    """This record holds `count` probes, and their rows, which start `stride` items apart."""

    probes: Pointer[Probe]
    rows: Pointer[U16]
    stride: int
    count: int
    capacity: int
    least_depth: int


class ProbeRound(Record):
    """A ProbeRound says how far to run some probes, and lets threads share them.

    A probe pauses when it has `length_limit` rows, or has done `probe_work`. It never goes on from
    a sequence of `max_length` rows. The threads claim probes from `next_probe`, until none is
    `unfinished` or `work_left` runs out. `probe_count` includes the probes that they add.
    """

    length_limit: int
    max_length: int
    probe_work: int
    yield_thread: ThreadYield
    next_probe: Pointer[Shared] = inline(1)
    probe_count: Pointer[Shared] = inline(1)
    unfinished: Pointer[Shared] = inline(1)
    work_left: Pointer[Shared] = inline(1)


class Visits(Record):
    """This record is a hash table that counts the visits to each state, up to `limit`.

    A slot has `Plan.history` + 2 items: the count, a tag, and the state's rows. `used` counts the
    slots that are taken, `total` all the visits, and `refused` those that were past the limit.
    """

    slots: Pointer[U16]
    slot_bits: int
    used: int
    total: int
    refused: int
    limit: int
