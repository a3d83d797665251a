"""Hensel's letters, which name the arrangements of eight neighbours, and Callahan's for six.

A neighbourhood is nine bits in reading order, with the north-west cell as the highest.
"""

from functools import cache

_READING_ORDER = ("NW", "N", "NE", "W", "C", "E", "SW", "S", "SE")
BIT = {name: 256 >> place for place, name in enumerate(_READING_ORDER)}
BIT_AT = {(place % 3 - 1, place // 3 - 1): 256 >> place for place in range(9)}  # by (dx, dy)
CENTRE = BIT["C"]
_RING = ("N", "NE", "E", "SE", "S", "SW", "W", "NW")
_HEXAGONAL_RING = ("N", "E", "SE", "S", "W", "NW")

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
_HEXAGONAL_EXAMPLES = {
    2: {"o": "N E", "m": "N SE", "p": "N S"},
    3: {"o": "N E SE", "m": "N E S", "p": "N SE W"},
}


@cache
def arrangements(count: int, is_hexagonal: bool = False) -> dict[str, frozenset[int]]:
    """The neighbourhoods, centre dead, of each letter for `count` live neighbours."""
    ring = _HEXAGONAL_RING if is_hexagonal else _RING
    if 2 * count > len(ring):
        whole, opposite = sum(map(BIT.__getitem__, ring)), len(ring) - count
        groups = arrangements(opposite, is_hexagonal).items()
        return {letter: frozenset(whole ^ n for n in group) for letter, group in groups}
    examples = (_HEXAGONAL_EXAMPLES if is_hexagonal else _EXAMPLES).get(count, {})
    return {letter: _images(example, ring) for letter, example in examples.items()}


def _images(example: str, ring: tuple[str, ...]) -> frozenset[int]:
    places = [ring.index(name) for name in example.split()]
    return frozenset(
        sum(BIT[ring[(mirror * place + turn) % len(ring)]] for place in places)
        for mirror in (1, -1)
        for turn in range(0, len(ring), 2 if ring == _RING else 1)
    )
