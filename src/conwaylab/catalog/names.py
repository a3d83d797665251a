"""The tables that give an object its everyday name, such as "beehive".

The objects that are common in Life (B3/S23) are listed by their *apgcodes*, the canonical codes
that apgsearch and Catagolue use. A block is `xs4_33`, for example, and a glider is `xq4_153`. The
small patterns in the user's collections are indexed by their cells, so an object that is not built
in can still be named after the file that holds it.
"""

import tomllib
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cache, lru_cache, partial
from pathlib import Path

from conwaylab import formats
from conwaylab.catalog.file_headers import parse_header, read_header
from conwaylab.catalog.lookup import built_in_entries
from conwaylab.catalog.user_collections import PatternCollection, cached_rows, scan_collections
from conwaylab.core.errors import LifeError
from conwaylab.core.operations.patterns import shift_to
from conwaylab.core.pattern import Pattern
from conwaylab.core.rule import Rule
from conwaylab.rules.life_like import LIFE
from conwaylab.rules.markings.rule import without_inert_markings

_MAX_FILE_BYTES = 1 << 14  # A larger file is not indexed by its cells.

# A puffer moves and leaves a trail of objects. These two arise from random soups. Each has its
# period, how far it moves along the two axes in a period, and the objects that it leaves meanwhile.
_STILL_LIFES_IN_TRAIL = {"xs4_33": 3, "xs6_696": 2, "xs5_253": 1, "xs6_356": 1, "xs7_2596": 1}
_GLIDER_PRODUCING_TRAIL = {"xp2_7": 4, "xq4_153": 1, **_STILL_LIFES_IN_TRAIL}
_NATURAL_PUFFERS = {
    "block-laying switch engine": (288, [24, 24], {"xs4_33": 8}),
    "glider-producing switch engine": (384, [32, 32], _GLIDER_PRODUCING_TRAIL),
}


@cache
def _names() -> dict[str, str]:
    """Return the name for each apgcode in names.toml and in the built-in patterns."""
    listed = tomllib.loads(Path(__file__).with_name("names.toml").read_text("utf-8"))
    built_in = {entry.apgcode: entry.title.lower() for entry in built_in_entries() if entry.apgcode}
    return listed | built_in


def common_name(apgcode: str) -> str | None:
    """Return the name of a still life, oscillator or spaceship, such as "long boat", or None."""
    return _names().get(apgcode)


def emitter_name(
    period: int, displacement: tuple[int, int], emits: Mapping[str, int], rule: Rule
) -> str | None:
    """Return the name of a puffer that occurs in Life's soups, or None.

    It is known by its period, and by how far it moves and what it emits in each period.
    """
    behaviour = period, sorted(map(abs, displacement)), emits
    names = (name for name, known in _NATURAL_PUFFERS.items() if known == behaviour)
    return next(names, None) if rule == LIFE else None


def collection_titles() -> dict[str, str]:
    """Return the title for each `shape_key`. A file is read again only after it has changed."""
    return _titles_by_shape(tuple(scan_collections()))


def shape_key(cells: Pattern, rule_name: str) -> str:
    """Return a key for cells under a rule. It depends on their orientation, but not position."""
    return f"{rule_name} {cells.population} {hash(shift_to(cells, 0, 0))}"


@lru_cache(maxsize=1)
def _titles_by_shape(collections: tuple[PatternCollection, ...]) -> dict[str, str]:
    """Build the index. If two files have the same cells, the first one gives the title."""
    read_shapes = partial(read_header, parse=_parse_shape)
    files = (rows for each in collections for rows in cached_rows(each, "shapes", read_shapes))
    return dict(reversed([row for rows in files for row in rows]))


def _parse_shape(
    member: str, name: str, size: int, read: Callable[[int], bytes]
) -> Iterator[tuple[str, str]]:
    """Yield a file's shape key and title, unless it is large, unreadable or made for a board."""
    if size > _MAX_FILE_BYTES:
        return
    data = read(size)
    for header in parse_header(member, name, size, lambda _: data):
        with suppress(LifeError):
            document = without_inert_markings(formats.read(data))
            if document.is_grid or not document.board:
                yield shape_key(document.pattern, document.rule.name), header.title
