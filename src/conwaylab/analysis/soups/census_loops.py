"""The compiled census of one soup, which cuts its cells into groups and looks each group up.

The cells are those that are alive in this generation or the next. An *island* is a connected group
of cells that touch. A *cluster* is a group whose cells are joined by steps of up to two, which is
as far as they can affect each other in one generation. The *shape* of either is its cells, wherever
it lies. Python analyses each new shape once, and adds it to a hash table.

Islands are tried first, since a few dozen shapes of them make up nearly all ash. Only if an island
does not repeat by itself is its whole cluster looked up.
"""

from conwaylab.analysis.soups import layout
from conwaylab.analysis.soups.layout import CANVAS_SIDE, PlacedShape, SoupState
from conwaylab.compiler.native import intrinsics
from conwaylab.compiler.native.intrinsics import compiled, hash_pair, inlined
from conwaylab.compiler.records import U32, Pointer
from conwaylab.engines.tiles import soup_tiles

# A census, or a part of one, returns one of these *verdicts*.
SETTLED = 0
NOT_PERIODIC = 1  # Some cells do not repeat, or there are too many to tell.
NEW_SHAPE = 2  # A shape is not in the table.
MAY_COLLIDE = 3  # Every shape repeats, but the paths of two will cross.
MAY_TOUCH = 4  # Every shape repeats, but two are so close that only stepping them can tell.

# A flood fill leaves one of these marks on a cell, and passes only through cells with lower marks.
_IN_CLUSTER, _IN_ISLAND = 1, 2


@inlined
def canvas_index(x: int, y: int) -> int:
    return (y & (CANVAS_SIDE - 1)) * CANVAS_SIDE + (x & (CANVAS_SIDE - 1))


@inlined
def paint_canvas(state: SoupState, count: int) -> bool:
    """Enter cells 1 to `count` in the canvas. Return False if two wrap round to one position."""
    state.cell_count = 1
    state.found_count = 0
    state.cells[0].mark = _IN_ISLAND  # This keeps every flood fill out of empty positions.
    for number in range(1, count + 1):
        index = canvas_index(state.cells[number].x, state.cells[number].y)
        if state.canvas[index]:
            return False
        state.canvas[index] = number
        state.cell_count = number + 1
    return True


@compiled
def gather_cells(state: SoupState, tile: int) -> bool:
    """Start a census of one tile, or of all if that is 0. Return False if the cells do not fit.

    Either way, the caller must then call `clear_canvas`.
    """
    count = soup_tiles.list_cells(state.tiles, tile, state.cells + 1, layout.MAX_CELLS - 1)
    return paint_canvas(state, count) and count != soup_tiles.NO_ROOM


@compiled
def clear_canvas(state: SoupState) -> None:
    for number in range(1, state.cell_count):
        state.canvas[canvas_index(state.cells[number].x, state.cells[number].y)] = 0


@inlined
def flood(state: SoupState, start: int, members: Pointer[U32], reach: int, mark: int) -> int:
    """List and mark the cells that are joined to one by steps of up to `reach`. Return how many."""
    members[0] = start
    state.cells[start].mark = mark
    size, done = 1, 0
    while done < size:
        cell = state.cells[members[done]]
        done += 1
        for y in range(cell.y - reach, cell.y + reach + 1):
            for x in range(cell.x - reach, cell.x + reach + 1):
                number = state.canvas[canvas_index(x, y)]
                other = state.cells[number]
                # The canvas wraps round, so the other cell may really be far away.
                if other.mark < mark and other.x == x and other.y == y:
                    other.mark = mark
                    members[size] = number
                    size += 1
    return size


@compiled
def flood_island(state: SoupState, start: int) -> int:
    """List a cell's island in `state.island`, and return its size."""
    return flood(state, start, state.island, 1, _IN_ISLAND)


@inlined
def flood_cluster(state: SoupState, start: int) -> int:
    """List a cell's cluster in `state.cluster`, and return its size."""
    return flood(state, start, state.cluster, 2, _IN_CLUSTER)


@compiled
def shape_slot(state: SoupState, key: int) -> int:
    """Return the slot of the table that holds, or would hold, the shape with this key."""
    slot = intrinsics.logical_shift_right(key, 64 - layout.SHAPE_BITS)
    while state.shapes[slot].key not in (0, key):
        slot = (slot + 1) & ((1 << layout.SHAPE_BITS) - 1)
    return slot


@inlined
def add_found(state: SoupState, slot: int, x: int, y: int, removed_at: int) -> None:
    placed = state.found[state.found_count]
    placed.slot, placed.x, placed.y, placed.removed_at = slot, x, y, removed_at
    state.found_count += 1


@compiled
def recognise(state: SoupState, is_island: bool, size: int) -> int:
    """Return the verdict on the island or cluster just listed. If it repeats, add it to `found`."""
    members = state.island if is_island else state.cluster
    left = top = 1 << 60
    for n in range(size):
        cell = state.cells[members[n]]
        left, top = min(left, cell.x), min(top, cell.y)
    # The key is a sum of hashes, so that it does not depend on the order of the cells.
    key = int(is_island)
    for n in range(size):
        cell = state.cells[members[n]]
        packed = ((((cell.x - left) << 20) | (cell.y - top)) << 2) | cell.phases
        key = intrinsics.wrapping_add(key, hash_pair(hash_pair(packed, 0), 0))
    slot = shape_slot(state, key)
    if state.shapes[slot].key == 0:
        state.new_key, state.new_is_island, state.new_size = key, is_island, size
        return NEW_SHAPE
    if state.shapes[slot].period == 0:
        return NOT_PERIODIC
    add_found(state, slot, left, top, 0)
    return SETTLED


@compiled
def recognise_cluster(state: SoupState, start: int) -> int:
    """Return the verdict on a cell's cluster, as separate islands if possible, or else whole."""
    size = flood_cluster(state, start)
    found_before = state.found_count
    for n in range(size):
        if state.cells[state.cluster[n]].mark == _IN_CLUSTER:
            verdict = recognise(state, True, flood_island(state, state.cluster[n]))
            if verdict == NEW_SHAPE:
                return NEW_SHAPE
            if verdict == NOT_PERIODIC:
                state.found_count = found_before
                return recognise(state, False, size)
    return SETTLED


@compiled
def recognise_all(state: SoupState) -> int:
    """Return the verdict on all the cells in the canvas, and list their shapes in `found`."""
    verdict = SETTLED
    for number in range(1, state.cell_count):
        if verdict == SETTLED and state.cells[number].mark == 0:
            verdict = recognise(state, True, flood_island(state, number))
    if verdict != NOT_PERIODIC:
        return verdict
    # Clusters are slow to find, so they are used only when some island does not repeat alone.
    state.found_count = 0
    verdict = SETTLED
    for number in range(1, state.cell_count):
        state.cells[number].mark = 0
    for number in range(1, state.cell_count):
        if verdict == SETTLED and state.cells[number].mark == 0:
            verdict = recognise_cluster(state, number)
    return verdict


@compiled
def paths_cross(state: SoupState, first: PlacedShape, second: PlacedShape) -> bool:
    """Return whether two objects have different velocities, and their boxes will ever overlap."""
    a, b = state.shapes[first.slot], state.shapes[second.slot]
    # This is the velocity of the first relative to the second, times both periods.
    vx, vy = a.dx * b.period - b.dx * a.period, a.dy * b.period - b.dy * a.period
    x, y = second.x - first.x, second.y - first.y
    # The boxes overlap when the first has moved to a point strictly inside this rectangle.
    left, right = x + b.left - a.right, x + b.right - a.left
    top, bottom = y + b.top - a.bottom, y + b.bottom - a.top
    if (left >= 0 and vx <= 0) or (right <= 0 and vx >= 0):
        return False
    if (top >= 0 and vy <= 0) or (bottom <= 0 and vy >= 0):
        return False
    # The line of motion crosses the rectangle if there are corners on both sides of it.
    lowest = min(vx * top, vx * bottom) - max(vy * left, vy * right)
    highest = max(vx * top, vx * bottom) - min(vy * left, vy * right)
    return lowest < 0 < highest


@inlined
def boxes_overlap(state: SoupState, first: PlacedShape, second: PlacedShape) -> bool:
    a, b = state.shapes[first.slot], state.shapes[second.slot]
    x, y = second.x - first.x, second.y - first.y
    return a.left - b.right < x < a.right - b.left and a.top - b.bottom < y < a.bottom - b.top


@inlined
def check_interactions(state: SoupState) -> int:
    """Return the verdict on whether the objects that were found will leave each other alone."""
    verdict = SETTLED
    for n in range(state.found_count):
        placed, shape = state.found[n], state.shapes[state.found[n].slot]
        # Two generations of cells prove nothing about an object that moves or has a longer period.
        if shape.dx | shape.dy or shape.period > 2:
            for other in range(state.found_count):
                if paths_cross(state, placed, state.found[other]):
                    return MAY_COLLIDE
                if other != n and boxes_overlap(state, placed, state.found[other]):
                    verdict = MAY_TOUCH
    return verdict


@compiled
def try_census(state: SoupState) -> int:
    """Return the verdict on the soup, and list its objects in `found`, with the removed ships."""
    verdict = recognise_all(state) if gather_cells(state, 0) else NOT_PERIODIC
    clear_canvas(state)
    if verdict != SETTLED:
        return verdict
    for n in range(state.escaped_count):
        ship = state.escaped[n]
        add_found(state, ship.slot, ship.x, ship.y, ship.removed_at)
    return check_interactions(state)
