"""The bit layout of a 3×3 neighbourhood, and the letters of Hensel notation.

A neighbourhood is a number of nine bits, one for each cell in reading order. The north-west cell is
the highest bit, 256, and the centre is 16.

In Hensel notation, a letter after a neighbour count selects one arrangement of that many
neighbours: `2a` is two adjacent ones, and `2i` two on opposite sides. Callahan's letters o, m and p
do the same for the six neighbours of a hexagonal rule.
"""

from functools import cache

_READING_ORDER = ("NW", "N", "NE", "W", "C", "E", "SW", "S", "SE")
# These give a cell's bit in a neighbourhood, by its compass direction and by its (dx, dy).
BIT = {name: 256 >> index for index, name in enumerate(_READING_ORDER)}
BIT_AT = {(index % 3 - 1, index // 3 - 1): 256 >> index for index in range(9)}
CENTRE = BIT["C"]

# A ring lists a cell's neighbours clockwise. A hexagonal rule ignores the NE and SW cells.
_RING = ("N", "NE", "E", "SE", "S", "SW", "W", "NW")
_HEXAGONAL_RING = ("N", "E", "SE", "S", "W", "NW")

# For each count and letter, these are the live neighbours in one arrangement. The rotations and
# reflections of that arrangement have the same letter.
_EXAMPLES = {
    1: {"c": "NE", "e": "N"},
    2: {"a": "N NE", "c": "NE SE", "e": "N E", "i": "N S", "k": "N SE", "n": "NE SW"},
    3: {
        "a": "N NE E",
        "c": "NE SE SW",
        "e": "N E S",
        "i": "NW N NE",
        "j": "N NE W",
        "k": "N E SW",
        "n": "NW NE W",
        "q": "N NE SW",
        "r": "NW W E",
        "y": "NW E SW",
    },
    4: {
        "a": "NW N NE W",
        "c": "NW NE SE SW",
        "e": "N E S W",
        "i": "NW NE W E",
        "j": "N W E SW",
        "k": "NW N E SW",
        "n": "NW N NE SW",
        "q": "N NE E SW",
        "r": "NW N W E",
        "t": "NW W E SW",
        "w": "N NE W SW",
        "y": "NW NE E SW",
        "z": "NE W E SW",
    },
}
_HEXAGONAL_EXAMPLES = {
    2: {"o": "N E", "m": "N SE", "p": "N S"},
    3: {"o": "N E SE", "m": "N E S", "p": "N SE W"},
}


@cache
def arrangements(count: int, is_hexagonal: bool = False) -> dict[str, frozenset[int]]:
    """Map each letter for `count` live neighbours to its neighbourhoods, with the centre dead."""
    ring = _HEXAGONAL_RING if is_hexagonal else _RING
    if 2 * count > len(ring):
        # A letter for n live neighbours also names the same arrangement of n dead ones.
        full_ring = sum(BIT[name] for name in ring)
        groups = arrangements(len(ring) - count, is_hexagonal).items()
        return {letter: frozenset(full_ring ^ bits for bits in group) for letter, group in groups}
    examples = (_HEXAGONAL_EXAMPLES if is_hexagonal else _EXAMPLES).get(count, {})
    return {letter: _orientations(example, ring) for letter, example in examples.items()}


def _orientations(example: str, ring: tuple[str, ...]) -> frozenset[int]:
    """Return the neighbourhoods made by every rotation and reflection of an arrangement."""
    indexes = [ring.index(name) for name in example.split()]
    return frozenset(
        sum(BIT[ring[(direction * index + rotation) % len(ring)]] for index in indexes)
        for direction in (1, -1)
        # A quarter turn is two steps round a ring of eight, and 60° is one round a ring of six.
        for rotation in range(0, len(ring), 2 if ring == _RING else 1)
    )
