"""The memory that a grower of soups shares with its loops."""

from conwaylab.compiler.records import U32, Pointer, Record, inline, zeros
from conwaylab.core.rule import Rule
from conwaylab.engines.tiles.soup_tiles import (
    MEMORIES,
    PASS_GENERATIONS,
    Cell,
    SoupTiles,
    new_soup_tiles,
)

SAMPLE_PASSES = 6  # the population is sampled this often
SAMPLE_GENERATIONS = PASS_GENERATIONS * SAMPLE_PASSES
LAST_SAMPLE = 2500
LONGEST_LAG = 48
MOST_TILES = 1 << 15
MOST_AWAKE = 1500
MOST_CELLS = 1 << 14
CANVAS_SIDE = 512
SHAPE_BITS = 15
EXAMPLES = 3
MOST_ESCAPED = 64
MOST_FOUND = MOST_CELLS + MOST_ESCAPED
MOST_SPOTS = 1 << 20
MOST_LOGGED = 1 << 16

# Why `run_soups` returned, and (when negative) what a soup's lifespan is replaced by.
PAUSED, NEW_SHAPE = 1, 2
GROWS, UNSETTLED = -1, -2
TANGLED = -3  # less the generation from which Python should follow it


class KnownShape(Record):
    """What is known of one arrangement of cells, in this generation and the next."""

    key: int
    period: int  # 0 if it does not repeat alone
    dx: int
    dy: int
    # A box that holds it at all times, when moved steadily by its displacement.
    left: int
    top: int
    right: int
    bottom: int
    first_phase: int  # in `phase_starts`
    count: int
    example_count: int
    examples: Pointer[int] = inline(EXAMPLES)


class Spot(Record):
    x: int
    y: int


class PlacedShape(Record):
    """A shape at a place in a soup."""

    slot: int  # in the table of shapes
    x: int
    y: int
    erased: int  # the pass after which it was taken out, if it was


class SoupState(Record):
    dish: SoupTiles
    seeds: Pointer[int]  # the cells of one soup after another, as `plant` takes them
    seed_starts: Pointer[int]
    soup_count: int
    last_sample: int
    lifespans: Pointer[int]
    # If it is exact, a lifespan is the generation that has settled, and things are logged
    # instead of counted. Otherwise it is the first sample whose population repeats.
    is_exact: int
    populations: Pointer[int]  # of each soup, on settling
    log: Pointer[U32]  # slots in the table of shapes
    log_count: int
    log_ends: Pointer[int]  # of each soup
    remembered: Pointer[int] = inline(MEMORIES)  # the sample in each of the dish's slots
    soup: int  # the one in hand
    sample: int  # how far it has run, or 0 if it has not started
    lag: int  # if not 0, its population repeats at this lag and a census is due
    failures: int
    history: Pointer[int]  # the population at each sample
    matches: Pointer[int]  # for each lag, how many samples in a row have repeated
    canvas: Pointer[U32]  # cell numbers by position, wrapping round
    cells: Pointer[Cell]  # cell 0 stands for no cell
    cell_count: int
    cluster: Pointer[U32]  # cell numbers
    island: Pointer[U32]
    shapes: Pointer[KnownShape]
    spots: Pointer[Spot]  # the cells of every phase of every shape
    phase_starts: Pointer[U32]
    found: Pointer[PlacedShape]
    found_count: int
    escaped: Pointer[PlacedShape]  # the ships that were taken out
    escaped_count: int
    escaped_population: int
    # The group that is not in the table, and has to be explained.
    new_key: int
    new_is_island: int
    new_size: int


def new_soup_state(rule: Rule) -> SoupState:
    search = SoupState.new()
    search.dish, search.shapes = (
        new_soup_tiles(rule, MOST_TILES),
        zeros(KnownShape, 1 << SHAPE_BITS),
    )
    search.history, search.matches = zeros(int, LAST_SAMPLE + 1), zeros(int, LONGEST_LAG + 1)
    search.canvas, search.cells = zeros(U32, CANVAS_SIDE**2), zeros(Cell, MOST_CELLS)
    search.cluster, search.island = zeros(U32, MOST_CELLS), zeros(U32, MOST_CELLS)
    search.found = zeros(PlacedShape, MOST_FOUND)
    search.spots, search.phase_starts = zeros(Spot, MOST_SPOTS), zeros(U32, MOST_SPOTS + 1)
    search.log = zeros(U32, MOST_LOGGED + MOST_FOUND)
    search.escaped = zeros(PlacedShape, MOST_ESCAPED)
    return search
