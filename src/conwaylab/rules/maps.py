"""Rules written as `MAP` and then their whole table in base64."""

import base64
import re

import numpy as np

from conwaylab.rules.hensel import CENTRE
from conwaylab.rules.table import NEIGHBOURS, Neighbourhood, NeighbourhoodRule

_LENGTHS: dict[int, Neighbourhood] = {86: "moore", 22: "hex", 6: "von-neumann"}


def parse(text: str) -> NeighbourhoodRule | None:
    match = re.fullmatch(r"(?i:MAP)([A-Za-z0-9+/]+)(?:==)?", text)
    if not match or len(match[1]) not in _LENGTHS:
        return None
    packed, neighbourhood = base64.b64decode(match[1] + "=="), _LENGTHS[len(match[1])]
    used = [1 << bit for bit in range(9) if (NEIGHBOURS[neighbourhood] | CENTRE) >> bit & 1]
    places = (sum(1 << i for i, bit in enumerate(used) if n & bit) for n in range(512))
    table = bytes(packed[place // 8] >> (7 - place % 8) & 1 for place in places)
    return NeighbourhoodRule(_spelling(packed), 2, table, neighbourhood)


def spell(table: bytes) -> str:
    """Any table as a MAP over all eight neighbours."""
    return _spelling(np.packbits(np.frombuffer(table, np.uint8)).tobytes())


def _spelling(packed: bytes) -> str:
    return "MAP" + base64.b64encode(packed).decode().rstrip("=")
