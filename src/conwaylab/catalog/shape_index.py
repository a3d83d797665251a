"""The titles of the small patterns in CONWAYLAB_PATTERNS, by their cells."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache, partial

from conwaylab import formats
from conwaylab.catalog.file_headers import read_header, skimmed_rows
from conwaylab.catalog.user_collections import PatternCollection, indexed, users_sources
from conwaylab.core.errors import LifeError
from conwaylab.core.operations.patterns import shift_to
from conwaylab.core.pattern import Pattern
from conwaylab.rules.markings.rule import unmarked

_LARGEST_FILE = 1 << 14  # bytes


def filed_shapes() -> dict[str, str]:
    """By `shape_key`. Each file is read once, and then again only when it changes."""
    return _filed_shapes(users_sources())


def shape_key(cells: Pattern, rule_name: str) -> str:
    return f"{rule_name} {cells.population} {hash(shift_to(cells, 0, 0))}"


@lru_cache(maxsize=1)
def _filed_shapes(sources: tuple[PatternCollection, ...]) -> dict[str, str]:
    """Of two files with the same cells, the first has its way."""
    files = (
        indexed(source, "shapes", partial(read_header, rows=_shape_rows)) for source in sources
    )
    return dict(reversed([row for each in files for rows in each for row in rows]))


def _shape_rows(
    member: str, name: str, size: int, read: Callable[[int], bytes]
) -> Iterator[tuple[str, str]]:
    if size > _LARGEST_FILE:
        return
    data = read(size)
    for row in skimmed_rows(member, name, size, lambda _: data):
        with suppress(LifeError):
            found = unmarked(formats.read(data))
            if found.is_grid or not found.board:
                yield shape_key(found.pattern, found.rule.name), row[2]
