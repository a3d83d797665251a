"""Taking escaping ships out of a soup, where they would cost a third of all the stepping.

A lone ship with nothing ahead of it is erased and followed by arithmetic. That is a guess, which is
checked at every sample: if anything has been near where the ship would be, the soup is run again
with its ships left in. So the census is the same either way.
"""

from conwaylab.compiler.cpu.kernels import EVERYONE, TILE_PLANE_BYTES, TILE_SIDE
from conwaylab.compiler.native.tools import compiled, int64_at, uint32_at
from conwaylab.engines.tiles.loops import pool_at, slot_for, tile_address, tile_at
from conwaylab.searches.soups.census_loops import (
    SETTLED,
    clear_canvas,
    flood_island,
    list_tile,
    paths_cross,
    population_around,
    recognise,
    search_at,
    shape_at,
    start_listing,
    thing_at,
)
from conwaylab.searches.soups.layout import (
    MOST_ESCAPED,
    SAMPLE_GENERATIONS,
    SAMPLE_PASSES,
    THING_BYTES,
)

LARGEST_SHIP = 6  # cells: small enough to be far from the edge of the tiles around it


@compiled
def is_lone_ship(search: int, address: int) -> int:
    """Whether a tile and its neighbours hold just one known ship, which is then the first found."""
    s, is_whole = search_at(search), 1
    start_listing(search)
    for direction in range(9):
        number = uint32_at(address)[direction] + 0
        if number:
            is_whole &= list_tile(search, number)
    size = flood_island(search, 1) if is_whole else -1
    clear_canvas(search)
    if size != s.cell_count - 1 or recognise(search, s.island, size) != SETTLED:
        return 0
    shape = shape_at(thing_at(s.found).shape)
    return int(shape.dx | shape.dy != 0 and SAMPLE_GENERATIONS % shape.period == 0)


@compiled
def has_clear_path(search: int, address: int) -> int:
    """Whether the ship just found, in this tile, seems to have nothing in its way."""
    s, home = search_at(search), tile_at(address)
    shape = shape_at(thing_at(s.found).shape)
    for number in range(1, pool_at(s.pool).used):
        if uint32_at(s.tile_populations)[number]:
            tile = tile_at(tile_address(s.pool, number))
            x, y = tile.x - home.x, tile.y - home.y
            is_in_line = abs(x * shape.dy - y * shape.dx) <= abs(shape.dx) + abs(shape.dy)
            if is_in_line and x * shape.dx + y * shape.dy > 0 and max(abs(x), abs(y)) > 1:
                return 0
    for other in range(s.escaped, s.escaped + THING_BYTES * s.escaped_count, THING_BYTES):
        if paths_cross(s.found, other):
            return 0
    return 1


@compiled
def take_out(search: int, address: int) -> int:
    s, p = search_at(search), pool_at(search_at(search).pool)
    counts, ship = (
        uint32_at(s.tile_populations),
        thing_at(s.escaped + THING_BYTES * s.escaped_count),
    )
    ship.shape, ship.x, ship.y = thing_at(s.found).shape, thing_at(s.found).x, thing_at(s.found).y
    ship.erased = p.passes
    s.escaped_count += 1
    for direction in range(9):
        number = uint32_at(address)[direction] + 0
        if counts[number]:
            s.escaped_population += counts[number]
            counts[number] = 0
            for word in range(TILE_PLANE_BYTES >> 3):
                int64_at(p.cells + number * TILE_PLANE_BYTES)[word] = 0
            tile_at(tile_address(s.pool, number)).seen_by = EVERYONE
            uint32_at(p.awake)[p.awake_count] = number  # being listed twice does no harm
            p.awake_count += 1
    return 0


@compiled
def take_out_ships(search: int) -> int:
    s, p = search_at(search), pool_at(search_at(search).pool)
    for n in range(p.awake_count):
        number = uint32_at(p.awake)[n] + 0
        address = tile_address(s.pool, number)
        if not uint32_at(s.tile_populations)[number] or s.escaped_count == MOST_ESCAPED:
            continue
        is_small = population_around(search, address) <= LARGEST_SHIP
        if is_small and is_lone_ship(search, address) and has_clear_path(search, address):
            take_out(search, address)
    return 0


@compiled
def fly_ships(search: int) -> int:
    """Move the erased ships on by one sample. Returns 0 if one may have met something."""
    s, p = search_at(search), pool_at(search_at(search).pool)
    for address in range(s.escaped, s.escaped + THING_BYTES * s.escaped_count, THING_BYTES):
        ship = thing_at(address)
        shape = shape_at(ship.shape)
        laps = SAMPLE_GENERATIONS // shape.period
        dx, dy = laps * shape.dx, laps * shape.dy
        # Its box already reaches two cells to the right and down.
        left, right = ship.x + shape.left + min(dx, 0) - 2, ship.x + shape.right + max(dx, 0)
        top, bottom = ship.y + shape.top + min(dy, 0) - 2, ship.y + shape.bottom + max(dy, 0)
        ship.x, ship.y = ship.x + dx, ship.y + dy
        # Erasing it shows as a change in the next pass, too soon for anything to have come near.
        quiet_since = max(p.passes - SAMPLE_PASSES, ship.erased + 1)
        for y in range(top // TILE_SIDE, bottom // TILE_SIDE + 1):
            for x in range(left // TILE_SIDE, right // TILE_SIDE + 1):
                number = uint32_at(p.index)[slot_for(s.pool, x, y)] + 0
                has_changed = tile_at(tile_address(s.pool, number)).changed > quiet_since
                if has_changed or uint32_at(s.tile_populations)[number]:
                    return 0
    return 1
