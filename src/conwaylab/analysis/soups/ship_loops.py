"""Taking escaping ships out of a soup, where they would cost a third of all the stepping.

A lone ship with nothing ahead of it is erased and followed by arithmetic. That is a guess, which is
checked at every sample: if anything has been near where the ship would be, the soup is run again
with its ships left in. So the census is the same either way.
"""

from conwaylab.analysis.soups.census_loops import (
    SETTLED,
    clear_canvas,
    flood_island,
    gather_cells,
    paths_cross,
    recognise,
)
from conwaylab.analysis.soups.layout import MOST_ESCAPED, SAMPLE_GENERATIONS, SAMPLE_PASSES, Search
from conwaylab.compiler.native.tools import compiled
from conwaylab.engines.tiles.dish import (
    awake_count,
    erase_around,
    is_clear_ahead,
    is_vacant,
    lonely_tile,
)

LARGEST_SHIP = 6  # cells: small enough to be far from the edge of the tiles around it


@compiled
def is_lone_ship(search: Search, tile: int) -> bool:
    """Whether a tile and its neighbours hold just one known ship, which is then the first found."""
    size = flood_island(search, 1) if gather_cells(search, tile) else -1
    clear_canvas(search)
    if size != search.cell_count - 1 or recognise(search, True, size) != SETTLED:
        return False
    shape = search.shapes[search.found[0].slot]
    return shape.dx | shape.dy != 0 and SAMPLE_GENERATIONS % shape.period == 0


@compiled
def has_clear_path(search: Search, tile: int) -> bool:
    """Whether the ship just found, in this tile, seems to have nothing in its way."""
    ship = search.found[0]
    for n in range(search.escaped_count):
        if paths_cross(search, ship, search.escaped[n]):
            return False
    shape = search.shapes[ship.slot]
    return is_clear_ahead(search.dish, tile, shape.dx, shape.dy)


@compiled
def take_out_ships(search: Search) -> None:
    for n in range(awake_count(search.dish)):
        tile = lonely_tile(search.dish, n, LARGEST_SHIP)
        if not tile or search.escaped_count == MOST_ESCAPED:
            continue
        if is_lone_ship(search, tile) and has_clear_path(search, tile):
            found, ship = search.found[0], search.escaped[search.escaped_count]
            ship.slot, ship.x, ship.y = found.slot, found.x, found.y
            ship.erased = search.sample * SAMPLE_PASSES
            search.escaped_count += 1
            search.escaped_population += erase_around(search.dish, tile)


@compiled
def fly_ships(search: Search) -> bool:
    """Move the erased ships on by one sample. Returns False if one may have met something."""
    for n in range(search.escaped_count):
        ship = search.escaped[n]
        shape = search.shapes[ship.slot]
        laps = SAMPLE_GENERATIONS // shape.period
        dx, dy = laps * shape.dx, laps * shape.dy
        # Its box already reaches two cells to the right and down.
        left, right = ship.x + shape.left + min(dx, 0) - 2, ship.x + shape.right + max(dx, 0)
        top, bottom = ship.y + shape.top + min(dy, 0) - 2, ship.y + shape.bottom + max(dy, 0)
        ship.x, ship.y = ship.x + dx, ship.y + dy
        # Erasing it shows as a change in the next pass, too soon for anything to have come near.
        quiet_since = max((search.sample - 1) * SAMPLE_PASSES, ship.erased + 1)
        if not is_vacant(search.dish, left, top, right, bottom, quiet_since):
            return False
    return True
