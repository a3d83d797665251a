"""Seeded random streams of ships, on lanes that a test chooses."""

from typing import NamedTuple

import conwaylab as life
from conwaylab import Pattern, World


class Ship(NamedTuple):
    """A Ship is a spaceship of some rule, which travels east, south-east or south."""

    rule: str
    rle: str
    period: int
    move: tuple[int, int]


GLIDER = Ship("B3/S23", "bo$2bo$3o!", 4, (1, 1))
LWSS = Ship("B3/S23", "o2bo$4bo$o3bo$b4o!", 4, (2, 0))
_DART = "bo$obo$2b2o$o$o3bo$4bo2bo$4o2bobo$6bo2bo$4o2bobo$4bo2bo$o3bo$o$2b2o$obo$bo!"
SHIPS = {
    "glider": GLIDER,
    "LWSS": LWSS,
    "HighLife glider": GLIDER._replace(rule="B36/S23"),
    "loafer": Ship("B3/S23", "2obo2b2o$b2o2bo2bo$5bobo$6bo$o$3o$3bo$2bo$2o!", 7, (1, 0)),
    "dart": Ship("B3/S23", _DART, 3, (1, 0)),
    "Seeds moon": Ship("B2/S", "o$bo$bo$o!", 1, (1, 0)),
}


def stream(rng, ship, count, spacing=24):
    """Return ships in random phases along the lane through (0, 0), at random distances."""
    first = life.loads(ship.rle).pattern
    phases = [World(first, ship.rule).step(n).pattern for n in range(ship.period)]
    dx, dy = (min(part, 1) for part in ship.move)
    cells, distance = set(), 0
    for _ in range(count):
        cells |= {(x + dx * distance, y + dy * distance) for x, y in rng.choice(phases)}
        distance += rng.randint(spacing, 3 * spacing)
    return Pattern(cells)


def passing_streams(rng, ship, count, gap, lanes=2):
    """Return streams that lie side by side, `gap` rows apart, and run in alternate directions."""
    pattern = Pattern()
    for lane in range(lanes):
        ships = stream(rng, ship, count)
        if lane % 2:
            length = ships.bounds.width
            ships = ships.transform("rotate-180", about=(0, 0))
            ships = ships.shift(length, length * min(ship.move[1], 1))
        pattern |= ships.shift(0, gap * lane)
    return pattern


def crossing_streams(rng, ship, count):
    """Return two streams that cross at right angles, where some of their ships may collide."""
    first, second = (stream(rng, ship, count, spacing=60) for _ in range(2))
    first, second = (
        ships.shift(-ships.bounds.width, -ships.bounds.width * min(ship.move[1], 1))
        for ships in (first, second)
    )
    return first | second.transform("rotate-90", about=(0, 0)).shift(rng.randint(0, 99), 0)


def placed_at_random(rng, pattern):
    """Return a pattern turned or reflected at random, and out of line with the quadtree."""
    name = rng.choice(["identity", "rotate-90", "rotate-180", "rotate-270"])
    pattern = pattern.transform(name)
    if rng.random() < 0.5:
        pattern = pattern.transform([[0, 1], [1, 0]])
    return pattern.shift(rng.randint(-999, 999), rng.randint(-999, 999))
