"""Taking escaping ships out of a soup, where they would cost a third of all the stepping.

A ship that is alone in its tile with nothing ahead is erased, and followed by arithmetic. That is a
guess, which is checked at every sample: if anything has been near where a ship would be, the soup
goes back to its last memory and is run on with the ships in. So the census is the same either way.
"""

from conwaylab.analysis.soups.census_loops import (
    SETTLED,
    clear_canvas,
    flood_island,
    gather_cells,
    paths_cross,
    recognise,
)
from conwaylab.analysis.soups.layout import (
    MOST_AWAKE,
    MOST_ESCAPED,
    SAMPLE_GENERATIONS,
    SAMPLE_PASSES,
    PlacedShape,
    SoupState,
)
from conwaylab.analysis.soups.settling_loops import forget_samples, go_back, is_in_dish, phase_of
from conwaylab.compiler.native.intrinsics import compiled, inlined
from conwaylab.engines.tiles.soup_tiles import (
    NO_ROOM,
    PASS_GENERATIONS,
    awake_count,
    draw,
    erase,
    is_clear_ahead,
    is_vacant,
    isolated_tile,
    run_soup_passes,
)

LARGEST_SHIP = 6  # cells
# A shape's box already reaches two cells to the right and down. Tiles are seen only after each
# pass, and within one a spark could reach this much further and be gone again.
REACH, SPARK = 2, PASS_GENERATIONS - 2


@compiled
def is_lone_ship(search: SoupState, tile: int) -> bool:
    """Whether a tile holds just one known ship, which is then the first found."""
    size = flood_island(search, 1) if gather_cells(search, tile) else -1
    clear_canvas(search)
    if size != search.cell_count - 1 or recognise(search, True, size) != SETTLED:
        return False
    shape = search.shapes[search.found[0].slot]
    return shape.dx | shape.dy != 0 and SAMPLE_GENERATIONS % shape.period == 0


@compiled
def is_undisturbed(search: SoupState, ship: PlacedShape, own_tile: int) -> bool:
    """Whether all is vacant round a ship's way to the next sample. See `is_vacant`."""
    shape = search.shapes[ship.slot]
    laps = SAMPLE_GENERATIONS // shape.period
    dx, dy, x, y = laps * shape.dx, laps * shape.dy, ship.x, ship.y
    left, right = x + shape.left + min(dx, 0) - REACH - SPARK, x + shape.right + max(dx, 0) + SPARK
    top, bottom = y + shape.top + min(dy, 0) - REACH - SPARK, y + shape.bottom + max(dy, 0) + SPARK
    return is_vacant(search.dish, left, top, right, bottom, search.sample * SAMPLE_PASSES, own_tile)


@compiled
def has_clear_path(search: SoupState, tile: int) -> bool:
    """Whether the ship just found, in this tile, seems to have nothing in its way."""
    ship, shape = search.found[0], search.shapes[search.found[0].slot]
    if not is_undisturbed(search, ship, tile):
        return False
    for n in range(search.escaped_count):
        if paths_cross(search, ship, search.escaped[n]):
            return False
    return is_clear_ahead(search.dish, tile, ship.x + 1, ship.y + 1, shape.dx, shape.dy)


@compiled
def take_out_ships(search: SoupState) -> None:
    for n in range(awake_count(search.dish)):
        tile = isolated_tile(search.dish, n, LARGEST_SHIP)
        if not tile or search.escaped_count == MOST_ESCAPED:
            continue
        if is_lone_ship(search, tile) and has_clear_path(search, tile):
            found, ship = search.found[0], search.escaped[search.escaped_count]
            ship.slot, ship.x, ship.y = found.slot, found.x, found.y
            ship.erased = search.sample * SAMPLE_PASSES
            search.escaped_count += 1
            search.escaped_population += erase(search.dish, tile)


@inlined
def fly(search: SoupState, ship: PlacedShape, samples: int) -> None:
    shape = search.shapes[ship.slot]
    laps = samples * (SAMPLE_GENERATIONS // shape.period)
    ship.x, ship.y = ship.x + laps * shape.dx, ship.y + laps * shape.dy


@compiled
def redo_with_ships(search: SoupState) -> int:
    """As `grow_sample`, from the last memory and with every ship put back."""
    start = go_back(search, search.sample)
    for n in range(search.escaped_count):
        ship = search.escaped[n]
        if not is_in_dish(ship, start):
            fly(search, ship, start - search.sample)
            phase = phase_of(search, ship, 0)
            for spot in range(phase[0], phase[1]):
                x, y = ship.x + search.spots[spot].x, ship.y + search.spots[spot].y
                if not draw(search.dish, x, y):
                    return NO_ROOM
    search.escaped_count = search.escaped_population = 0
    forget_samples(search)
    return run_soup_passes(search.dish, (search.sample + 1 - start) * SAMPLE_PASSES, MOST_AWAKE)


@compiled
def grow_sample(search: SoupState) -> int:
    """The population at the next sample, with the ships that are out, or NO_ROOM."""
    population = run_soup_passes(search.dish, SAMPLE_PASSES, MOST_AWAKE)
    if population == NO_ROOM:
        return NO_ROOM
    for n in range(search.escaped_count):
        if not is_undisturbed(search, search.escaped[n], 0):
            return redo_with_ships(search)
    for n in range(search.escaped_count):
        fly(search, search.escaped[n], 1)
    return population + search.escaped_population
