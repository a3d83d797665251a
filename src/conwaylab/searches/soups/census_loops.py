"""The compiled census of one soup: cut its cells into groups, and look each one's shape up.

Islands of touching cells are tried first, since a few dozen of them make up nearly all ash. Only if
an island cannot stand alone is its whole cluster looked up. Python explains each new shape, once.
"""

from conwaylab.compiler.cpu.kernels import TILE_HALO, TILE_PLANE_BYTES, TILE_SIDE, TILE_WORDS
from conwaylab.compiler.native.tools import (
    call7,
    compiled,
    inlined,
    lowest_one,
    mix,
    record_at,
    shift_down,
    uint32_at,
    wrapping_sum,
)
from conwaylab.engines.tiles.loops import pool_at, tile_address, tile_at
from conwaylab.searches.soups.layout import (
    CANVAS_SIDE,
    CELL,
    MOST_CELLS,
    SEARCH,
    SHAPE,
    SHAPE_BITS,
    SHAPE_BYTES,
    THING,
    THING_BYTES,
)

search_at = record_at(SEARCH)
cell_at = record_at(CELL)
shape_at = record_at(SHAPE)
thing_at = record_at(THING)

SETTLED, NOT_PERIODIC, UNKNOWN, MAY_COLLIDE = 0, 1, 2, 3
IN_CLUSTER, IN_ISLAND = 1, 2


@inlined
def cell_address(search: int, cell: int) -> int:
    start: int = search_at(search).cells
    return start + 32 * cell


@inlined
def canvas_place(x: int, y: int) -> int:
    return (y & CANVAS_SIDE - 1) * CANVAS_SIDE + (x & CANVAS_SIDE - 1)


@inlined
def population_around(search: int, address: int) -> int:
    counts, total = uint32_at(search_at(search).tile_populations), 0
    for direction in range(9):
        total += counts[uint32_at(address)[direction]]
    return total


@compiled
def list_tile(search: int, number: int) -> int:
    """Add a tile's cells of this generation and the next. Returns 0 if there is no room."""
    s, p = search_at(search), pool_at(search_at(search).pool)
    address = tile_address(s.pool, number)
    if not population_around(search, address):
        return 1
    # The tile's own record lists its number. This look ahead must not count as a change.
    tile, results = tile_at(address), s.scratch_tile - number * TILE_PLANE_BYTES
    seen_by = tile.seen_by
    call7(p.kernel, p.cells, results, p.tiles, address + 4 * 8, 1, 2, tile.changed)
    tile.seen_by = seen_by
    now, soon = uint32_at(p.cells + number * TILE_PLANE_BYTES), uint32_at(s.scratch_tile)
    for row in range(TILE_SIDE):
        word = TILE_WORDS[row]
        either = (now[word] | soon[word]) + 0
        while either:
            bit = lowest_one(either)
            either &= either - 1
            x = tile.x * TILE_SIDE + bit - TILE_HALO
            y = tile.y * TILE_SIDE + row
            if s.cell_count >= MOST_CELLS or uint32_at(s.canvas)[canvas_place(x, y)]:
                return 0
            uint32_at(s.canvas)[canvas_place(x, y)] = s.cell_count
            cell = cell_at(cell_address(search, s.cell_count))
            cell.x, cell.y, cell.mark = x, y, 0
            cell.phases = (now[word] + 0 >> bit & 1) | (soon[word] + 0 >> bit & 1) << 1
            s.cell_count += 1
    return 1


@inlined
def flood(search: int, seed: int, group: int, reach: int, mark: int) -> int:
    """List at `group`, and mark, the cells joined to one by steps of `reach`. Returns how many."""
    members, canvas, size, done = uint32_at(group), uint32_at(search_at(search).canvas), 1, 0
    members[0], cell_at(cell_address(search, seed)).mark = seed, mark
    while done < size:
        cell = cell_at(cell_address(search, members[done]))
        done += 1
        for y in range(cell.y - reach, cell.y + reach + 1):
            for x in range(cell.x - reach, cell.x + reach + 1):
                number = canvas[canvas_place(x, y)]
                other = cell_at(cell_address(search, number))
                # Cell 0 stands for no cell, and bears the highest mark.
                if other.mark < mark and other.x == x and other.y == y:
                    other.mark, members[size] = mark, number
                    size += 1
    return size


@compiled
def flood_island(search: int, seed: int) -> int:
    return flood(search, seed, search_at(search).island, 1, IN_ISLAND)


@compiled
def shape_address(search: int, key: int) -> int:
    """Where the table has, or would have, a shape."""
    start: int = search_at(search).shapes
    slot = shift_down(key, 64 - SHAPE_BITS)
    while shape_at(start + slot * SHAPE_BYTES).key not in (0, key):
        slot = slot + 1 & (1 << SHAPE_BITS) - 1
    return start + slot * SHAPE_BYTES


@inlined
def add_found(search: int, shape: int, x: int, y: int) -> int:
    s = search_at(search)
    thing = thing_at(s.found + THING_BYTES * s.found_count)
    thing.shape, thing.x, thing.y = shape, x, y
    s.found_count += 1
    return SETTLED


@compiled
def recognise(search: int, group: int, size: int) -> int:
    """Add a group to what was found, if it is known to repeat alone."""
    s, members = search_at(search), uint32_at(group)
    left = top = 1 << 60
    for n in range(size):
        cell = cell_at(cell_address(search, members[n]))
        left, top = min(left, cell.x), min(top, cell.y)
    key = int(group == s.island)
    for n in range(size):
        cell = cell_at(cell_address(search, members[n]))
        packed = (cell.x - left << 20 | cell.y - top) << 2 | cell.phases
        key = wrapping_sum(key, mix(mix(packed, 0), 0))
    shape = shape_address(search, key)
    if shape_at(shape).key == 0:
        s.new_key, s.new_group, s.new_size = key, group, size
        return UNKNOWN
    if shape_at(shape).period == 0:
        return NOT_PERIODIC
    return add_found(search, shape, left, top)


@compiled
def recognise_cluster(search: int, seed: int) -> int:
    s = search_at(search)
    size, before = flood(search, seed, s.cluster, 2, IN_CLUSTER), s.found_count
    for n in range(size):
        cell = uint32_at(s.cluster)[n] + 0
        if cell_at(cell_address(search, cell)).mark == IN_CLUSTER:
            outcome = recognise(search, s.island, flood_island(search, cell))
            if outcome == UNKNOWN:
                return UNKNOWN
            if outcome == NOT_PERIODIC:
                s.found_count = before
                return recognise(search, s.cluster, size)
    return SETTLED


@compiled
def paths_cross(first: int, second: int) -> int:
    """Whether two things that were found, and move differently, will ever overlap."""
    a, b = shape_at(thing_at(first).shape), shape_at(thing_at(second).shape)
    closing_x, closing_y = a.dx / a.period - b.dx / b.period, a.dy / a.period - b.dy / b.period
    if closing_x == 0 and closing_y == 0:
        return 0
    x, y = thing_at(second).x - thing_at(first).x, thing_at(second).y - thing_at(first).y
    # Along an axis with no relative motion, the overlap is for always or never.
    per_x, per_y = 1 / closing_x if closing_x else 1e30, 1 / closing_y if closing_y else 1e30
    x0, x1 = (x + b.left - a.right) * per_x, (x + b.right - a.left) * per_x
    y0, y1 = (y + b.top - a.bottom) * per_y, (y + b.bottom - a.top) * per_y
    return int(max(min(x0, x1), min(y0, y1), 0.0) < min(max(x0, x1), max(y0, y1)))


@compiled
def recognise_all(search: int) -> int:
    """Clusters are slow to find, so they are left alone until an island needs its own."""
    s, outcome = search_at(search), SETTLED
    for number in range(1, s.cell_count):
        if outcome == SETTLED and cell_at(cell_address(search, number)).mark == 0:
            outcome = recognise(search, s.island, flood_island(search, number))
    if outcome != NOT_PERIODIC:
        return outcome
    s.found_count, outcome = 0, SETTLED
    for number in range(1, s.cell_count):
        cell_at(cell_address(search, number)).mark = 0
    for number in range(1, s.cell_count):
        if outcome == SETTLED and cell_at(cell_address(search, number)).mark == 0:
            outcome = recognise_cluster(search, number)
    return outcome


@compiled
def find_objects(search: int) -> int:
    s = search_at(search)
    outcome = recognise_all(search)
    if outcome != SETTLED:
        return outcome
    for ship in range(s.escaped, s.escaped + THING_BYTES * s.escaped_count, THING_BYTES):
        add_found(search, thing_at(ship).shape, thing_at(ship).x, thing_at(ship).y)
    end = s.found + THING_BYTES * s.found_count
    for ship in range(s.found, end, THING_BYTES):
        if shape_at(thing_at(ship).shape).dx | shape_at(thing_at(ship).shape).dy:
            for other in range(s.found, end, THING_BYTES):
                if paths_cross(ship, other):
                    return MAY_COLLIDE
    return SETTLED


@inlined
def start_listing(search: int) -> int:
    s = search_at(search)
    s.cell_count, s.found_count = 1, 0
    cell_at(s.cells).mark = IN_ISLAND
    return 0


@compiled
def clear_canvas(search: int) -> int:
    for number in range(1, search_at(search).cell_count):
        cell = cell_at(cell_address(search, number))
        uint32_at(search_at(search).canvas)[canvas_place(cell.x, cell.y)] = 0
    return 0


@compiled
def try_census(search: int) -> int:
    is_whole = 1
    start_listing(search)
    for number in range(1, pool_at(search_at(search).pool).used):
        is_whole &= list_tile(search, number)
    outcome = find_objects(search) if is_whole else NOT_PERIODIC
    clear_canvas(search)
    return outcome
