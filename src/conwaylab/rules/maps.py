"""MAP rules, written as `MAP` and then the rule's whole table in base64.

The table has one bit for each neighbourhood (see `hensel`), which says whether the centre is alive
next. The bit for the empty neighbourhood is the highest bit of the first byte.
"""

import base64
import re

from conwaylab.rules.hensel import CENTRE
from conwaylab.rules.table import NEIGHBOUR_MASKS, Neighbourhood, NeighbourhoodRule

# The number of base64 characters tells the neighbourhood, whose table has 512, 128 or 32 bits.
_BY_LENGTH: dict[int, Neighbourhood] = {86: "moore", 22: "hex", 6: "von-neumann"}


def parse(text: str) -> NeighbourhoodRule | None:
    """Return the MAP rule that `text` spells, or None if it is in another notation."""
    match = re.fullmatch(r"(?i:MAP)([A-Za-z0-9+/]+)(?:==)?", text)
    if not match or len(match[1]) not in _BY_LENGTH:
        return None
    packed = base64.b64decode(match[1] + "==")
    neighbourhood = _BY_LENGTH[len(match[1])]
    used = [1 << bit for bit in range(9) if (NEIGHBOUR_MASKS[neighbourhood] | CENTRE) >> bit & 1]
    # A neighbourhood's index in the MAP is its nine bits with the unused ones squeezed out.
    indexes = (sum(1 << i for i, bit in enumerate(used) if n & bit) for n in range(512))
    table = bytes(packed[index // 8] >> (7 - index % 8) & 1 for index in indexes)
    name = "MAP" + base64.b64encode(packed).decode().rstrip("=")
    return NeighbourhoodRule(name, 2, table, neighbourhood)


def spell_table(table: bytes) -> str:
    """Return the MAP rule, over eight neighbours, for a table of 512 entries."""
    packed = int("".join(map(str, table)), 2).to_bytes(64)
    return "MAP" + base64.b64encode(packed).decode().rstrip("=")
