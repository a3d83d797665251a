"""Removing escaping spaceships from a soup, where they would cost a third of all the stepping.

A ship that is alone in its tile with nothing ahead is erased, and its position is then worked out
by arithmetic. That it escapes is a guess, which is checked at every sample. If anything has been
near where a removed ship would be, the soup goes back to its last snapshot and is run again with
all the ships in. So the census is the same either way.
"""

from conwaylab.analysis.soups import census_loops, layout, settling_loops
from conwaylab.analysis.soups.layout import SAMPLE_PASSES, PlacedShape, SoupState
from conwaylab.compiler.native.intrinsics import compiled, inlined
from conwaylab.engines.tiles import soup_tiles

_MAX_SHIP_CELLS = 6
_MAX_AWAKE = 1500  # A soup with more awake tiles than this is given up.
# Cells interact at a distance of two, which a shape's box allows for only on its right and bottom.
# Tiles are seen only after each pass, and within one a spark could reach further and be gone again.
_MARGIN_AFTER = soup_tiles.PASS_GENERATIONS - 2
_MARGIN_BEFORE = _MARGIN_AFTER + 2


@compiled
def is_lone_ship(state: SoupState, tile: int) -> bool:
    """Return whether a tile holds just one known spaceship, which is then `state.found[0]`.

    Its period must divide the time between samples, so that it has the same phase at each.
    """
    size = census_loops.flood_island(state, 1) if census_loops.gather_cells(state, tile) else -1
    census_loops.clear_canvas(state)
    is_one_island = size == state.cell_count - 1
    if not is_one_island or census_loops.recognise(state, True, size) != census_loops.SETTLED:
        return False
    shape = state.shapes[state.found[0].slot]
    return (shape.dx | shape.dy) != 0 and layout.SAMPLE_GENERATIONS % shape.period == 0


@compiled
def is_undisturbed(state: SoupState, ship: PlacedShape, own_tile: int) -> bool:
    """Return whether the tiles round a ship's way to the next sample have stayed empty.

    That is since `state.sample`, and apart from `own_tile`.
    """
    shape = state.shapes[ship.slot]
    periods = layout.SAMPLE_GENERATIONS // shape.period
    dx, dy = periods * shape.dx, periods * shape.dy
    left = ship.x + shape.left + min(dx, 0) - _MARGIN_BEFORE
    right = ship.x + shape.right + max(dx, 0) + _MARGIN_AFTER
    top = ship.y + shape.top + min(dy, 0) - _MARGIN_BEFORE
    bottom = ship.y + shape.bottom + max(dy, 0) + _MARGIN_AFTER
    since = state.sample * SAMPLE_PASSES
    return soup_tiles.is_vacant(state.tiles, left, top, right, bottom, since, own_tile)


@compiled
def has_clear_path(state: SoupState, tile: int) -> bool:
    """Return whether the ship just found, in this tile, seems to have nothing in its way."""
    ship, shape = state.found[0], state.shapes[state.found[0].slot]
    if not is_undisturbed(state, ship, tile):
        return False
    for n in range(state.escaped_count):
        if census_loops.paths_cross(state, ship, state.escaped[n]):
            return False
    return soup_tiles.is_clear_ahead(state.tiles, tile, ship.x + 1, ship.y + 1, shape.dx, shape.dy)


@compiled
def remove_escaping_ships(state: SoupState) -> None:
    """Erase each ship that seems to be escaping, and add it to `state.escaped`."""
    for n in range(soup_tiles.awake_count(state.tiles)):
        tile = soup_tiles.isolated_tile(state.tiles, n, _MAX_SHIP_CELLS)
        if not tile or state.escaped_count == layout.MAX_ESCAPED:
            continue
        if is_lone_ship(state, tile) and has_clear_path(state, tile):
            found, ship = state.found[0], state.escaped[state.escaped_count]
            ship.slot, ship.x, ship.y = found.slot, found.x, found.y
            ship.removed_at = state.sample * SAMPLE_PASSES
            state.escaped_count += 1
            state.escaped_population += soup_tiles.erase_tile(state.tiles, tile)


@inlined
def move_ship(state: SoupState, ship: PlacedShape, samples: int) -> None:
    """Move a removed ship as far as it flies in a number of samples, which may be negative."""
    shape = state.shapes[ship.slot]
    periods = samples * (layout.SAMPLE_GENERATIONS // shape.period)
    ship.x, ship.y = ship.x + periods * shape.dx, ship.y + periods * shape.dy


@compiled
def rerun_with_ships(state: SoupState) -> int:
    """Do `run_to_next_sample` again, from the last snapshot and with every ship put back."""
    start = settling_loops.rewind(state, state.sample)
    for n in range(state.escaped_count):
        ship = state.escaped[n]
        if not settling_loops.is_present(ship, start):
            move_ship(state, ship, start - state.sample)
            phase = settling_loops.phase_range(state, ship, 0)
            for index in range(phase[0], phase[1]):
                cell = state.phase_cells[index]
                if not soup_tiles.add_cell(state.tiles, ship.x + cell.x, ship.y + cell.y):
                    return soup_tiles.NO_ROOM
    state.escaped_count = state.escaped_population = 0
    settling_loops.clear_snapshots(state)
    passes = (state.sample + 1 - start) * SAMPLE_PASSES
    return soup_tiles.run_and_count(state.tiles, passes, _MAX_AWAKE)


@compiled
def run_to_next_sample(state: SoupState) -> int:
    """Return the population at the next sample, including the removed ships, or else NO_ROOM."""
    population = soup_tiles.run_and_count(state.tiles, SAMPLE_PASSES, _MAX_AWAKE)
    if population == soup_tiles.NO_ROOM:
        return soup_tiles.NO_ROOM
    for n in range(state.escaped_count):
        if not is_undisturbed(state, state.escaped[n], 0):
            return rerun_with_ships(state)
    for n in range(state.escaped_count):
        move_ship(state, state.escaped[n], 1)
    return population + state.escaped_population
