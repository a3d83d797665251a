"""An index from cells to titles, for the small patterns in the user's collections.

With it, an object that is not built in can still be named after the user's file that holds it.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache, partial

from conwaylab import formats
from conwaylab.catalog.file_headers import parse_header, read_header
from conwaylab.catalog.user_collections import PatternCollection, cached_rows, scan_collections
from conwaylab.core.errors import LifeError
from conwaylab.core.operations.patterns import shift_to
from conwaylab.core.pattern import Pattern
from conwaylab.rules.markings.rule import without_inert_markings

_MAX_FILE_BYTES = 1 << 14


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
