"""The compiled census of one soup: cut its cells into groups, and look each one's shape up.

Islands of touching cells are tried first, since a few dozen of them make up nearly all ash. Only if
an island cannot stand alone is its whole cluster looked up. Python explains each new shape, once.
"""

from conwaylab.analysis.soups.layout import (
    CANVAS_SIDE,
    MOST_CELLS,
    SHAPE_BITS,
    PlacedShape,
    SoupState,
)
from conwaylab.compiler.native.intrinsics import (
    compiled,
    hash_pair,
    inlined,
    logical_shift_right,
    wrapping_add,
)
from conwaylab.compiler.records import U32, Pointer
from conwaylab.engines.tiles.soup_tiles import NO_ROOM, list_cells

SETTLED, NOT_PERIODIC, UNKNOWN, MAY_COLLIDE, MAY_TOUCH = 0, 1, 2, 3, 4
IN_CLUSTER, IN_ISLAND = 1, 2


@inlined
def canvas_place(x: int, y: int) -> int:
    return (y & CANVAS_SIDE - 1) * CANVAS_SIDE + (x & CANVAS_SIDE - 1)


@inlined
def paint_canvas(search: SoupState, count: int) -> bool:
    """Enter the cells that follow cell 0, unless two of them fall on one place."""
    search.cell_count, search.found_count = 1, 0
    search.cells[0].mark = IN_ISLAND
    for number in range(1, count + 1):
        place = canvas_place(search.cells[number].x, search.cells[number].y)
        if search.canvas[place]:
            return False
        search.canvas[place], search.cell_count = number, number + 1
    return True


@compiled
def gather_cells(search: SoupState, tile: int) -> bool:
    """Start a census of what `list_cells` gives, if there is room. `clear_canvas` must follow."""
    count = list_cells(search.dish, tile, search.cells + 1, MOST_CELLS - 1)
    return paint_canvas(search, count) and count != NO_ROOM


@compiled
def clear_canvas(search: SoupState) -> None:
    for number in range(1, search.cell_count):
        search.canvas[canvas_place(search.cells[number].x, search.cells[number].y)] = 0


@inlined
def flood(search: SoupState, seed: int, members: Pointer[U32], reach: int, mark: int) -> int:
    """List and mark the cells joined to one by steps of `reach`. Returns how many."""
    members[0], search.cells[seed].mark, size, done = seed, mark, 1, 0
    while done < size:
        cell = search.cells[members[done]]
        done += 1
        for y in range(cell.y - reach, cell.y + reach + 1):
            for x in range(cell.x - reach, cell.x + reach + 1):
                number = search.canvas[canvas_place(x, y)]
                other = search.cells[number]
                # Cell 0 bears the highest mark.
                if other.mark < mark and other.x == x and other.y == y:
                    other.mark, members[size] = mark, number
                    size += 1
    return size


@compiled
def flood_island(search: SoupState, seed: int) -> int:
    return flood(search, seed, search.island, 1, IN_ISLAND)


@inlined
def flood_cluster(search: SoupState, seed: int) -> int:
    return flood(search, seed, search.cluster, 2, IN_CLUSTER)


@compiled
def shape_slot(search: SoupState, key: int) -> int:
    """Where the table has, or would have, a shape."""
    slot = logical_shift_right(key, 64 - SHAPE_BITS)
    while search.shapes[slot].key not in (0, key):
        slot = slot + 1 & (1 << SHAPE_BITS) - 1
    return slot


@inlined
def add_found(search: SoupState, slot: int, x: int, y: int, erased: int) -> None:
    thing = search.found[search.found_count]
    thing.slot, thing.x, thing.y, thing.erased = slot, x, y, erased
    search.found_count += 1


@compiled
def recognise(search: SoupState, is_island: bool, size: int) -> int:
    """Add the island or cluster just flooded to what was found, if it is known to repeat alone."""
    members = search.island if is_island else search.cluster
    left = top = 1 << 60
    for n in range(size):
        cell = search.cells[members[n]]
        left, top = min(left, cell.x), min(top, cell.y)
    key = int(is_island)
    for n in range(size):
        cell = search.cells[members[n]]
        packed = (cell.x - left << 20 | cell.y - top) << 2 | cell.phases
        key = wrapping_add(key, hash_pair(hash_pair(packed, 0), 0))
    slot = shape_slot(search, key)
    if search.shapes[slot].key == 0:
        search.new_key, search.new_is_island, search.new_size = key, is_island, size
        return UNKNOWN
    if search.shapes[slot].period == 0:
        return NOT_PERIODIC
    add_found(search, slot, left, top, 0)
    return SETTLED


@compiled
def recognise_cluster(search: SoupState, seed: int) -> int:
    size, before = flood_cluster(search, seed), search.found_count
    for n in range(size):
        if search.cells[search.cluster[n]].mark == IN_CLUSTER:
            outcome = recognise(search, True, flood_island(search, search.cluster[n]))
            if outcome == UNKNOWN:
                return UNKNOWN
            if outcome == NOT_PERIODIC:
                search.found_count = before
                return recognise(search, False, size)
    return SETTLED


@compiled
def recognise_all(search: SoupState) -> int:
    """Clusters are slow to find, so they are left alone until an island needs its own."""
    outcome = SETTLED
    for number in range(1, search.cell_count):
        if outcome == SETTLED and search.cells[number].mark == 0:
            outcome = recognise(search, True, flood_island(search, number))
    if outcome != NOT_PERIODIC:
        return outcome
    search.found_count, outcome = 0, SETTLED
    for number in range(1, search.cell_count):
        search.cells[number].mark = 0
    for number in range(1, search.cell_count):
        if outcome == SETTLED and search.cells[number].mark == 0:
            outcome = recognise_cluster(search, number)
    return outcome


@compiled
def paths_cross(search: SoupState, first: PlacedShape, second: PlacedShape) -> bool:
    """Whether two things move differently, and will ever overlap."""
    a, b = search.shapes[first.slot], search.shapes[second.slot]
    across, down = a.dx * b.period - b.dx * a.period, a.dy * b.period - b.dy * a.period
    x, y = second.x - first.x, second.y - first.y
    # The first must move by strictly more than the least of these, and less than the most.
    left, right = x + b.left - a.right, x + b.right - a.left
    top, bottom = y + b.top - a.bottom, y + b.bottom - a.top
    if (left >= 0 and across <= 0) or (right <= 0 and across >= 0):
        return False
    if (top >= 0 and down <= 0) or (bottom <= 0 and down >= 0):
        return False
    least = min(across * top, across * bottom) - max(down * left, down * right)
    return least < 0 < max(across * top, across * bottom) - min(down * left, down * right)


@inlined
def are_close(search: SoupState, first: PlacedShape, second: PlacedShape) -> bool:
    a, b = search.shapes[first.slot], search.shapes[second.slot]
    x, y = second.x - first.x, second.y - first.y
    return a.left - b.right < x < a.right - b.left and a.top - b.bottom < y < a.bottom - b.top


@inlined
def judge_paths(search: SoupState) -> int:
    """Two generations of cells do not show whether a longer period brings neighbours together."""
    outcome = SETTLED
    for n in range(search.found_count):
        thing, shape = search.found[n], search.shapes[search.found[n].slot]
        if shape.dx | shape.dy or shape.period > 2:
            for other in range(search.found_count):
                if paths_cross(search, thing, search.found[other]):
                    return MAY_COLLIDE
                if other != n and are_close(search, thing, search.found[other]):
                    outcome = MAY_TOUCH
    return outcome


@compiled
def try_census(search: SoupState) -> int:
    outcome = recognise_all(search) if gather_cells(search, 0) else NOT_PERIODIC
    clear_canvas(search)
    if outcome != SETTLED:
        return outcome
    for n in range(search.escaped_count):
        ship = search.escaped[n]
        add_found(search, ship.slot, ship.x, ship.y, ship.erased)
    return judge_paths(search)
