"""Hensel's letters, which name the arrangements of a cell's eight neighbours.

A neighbourhood is nine bits in reading order, with the north-west cell as the highest.
"""

from functools import cache

_READING_ORDER = ("NW", "N", "NE", "W", "C", "E", "SW", "S", "SE")
BIT = {name: 256 >> place for place, name in enumerate(_READING_ORDER)}
BIT_AT = {(place % 3 - 1, place // 3 - 1): 256 >> place for place in range(9)}  # by (dx, dy)
CENTRE = BIT["C"]
_RING = ("N", "NE", "E", "SE", "S", "SW", "W", "NW")

# One arrangement for each letter. Its turns and mirror images share the letter.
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


@cache
def arrangements(count: int) -> dict[str, frozenset[int]]:
    """The neighbourhoods, centre dead, of each letter for `count` live neighbours."""
    if count > 4:
        ring = 511 - CENTRE
        opposite = arrangements(8 - count)
        return {letter: frozenset(ring ^ n for n in group) for letter, group in opposite.items()}
    return {letter: _images(example) for letter, example in _EXAMPLES.get(count, {}).items()}


def _images(example: str) -> frozenset[int]:
    places = [_RING.index(name) for name in example.split()]
    return frozenset(
        sum(BIT[_RING[(mirror * place + turn) % 8]] for place in places)
        for mirror in (1, -1)
        for turn in (0, 2, 4, 6)
    )
