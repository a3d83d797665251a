"""Finding patterns by name or by words, among the built-in ones and in the user's collections.

Names are compared by their *keys*, which ignore case, spaces and hyphens: see `name_key`. Nothing
here imports NumPy until cells are needed, so that `life patterns` starts quickly.
"""

from __future__ import annotations

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from conwaylab.catalog.entries import CollectionEntry, name_key
from conwaylab.catalog.user_collections import collection_index
from conwaylab.core.caching import cached_property
from conwaylab.core.errors import LifeError, quoted

if TYPE_CHECKING:
    from conwaylab.core.document import Document
    from conwaylab.core.pattern import Pattern

_MAX_NAME_LENGTH = 400
# This matches the body of an RLE, or a list of coordinates. Neither is taken for a file's name.
_PASTED_CELLS = re.compile(r"[0-9bo.A-X]*+[$!][0-9bo.A-X$!]*+|[\[{][-0-9 ,()\[\]{}]*+")


@dataclass(frozen=True)
class BuiltInEntry:
    """A BuiltInEntry is one of the patterns that come with the package.

    The comment at the top of patterns.toml explains the fields.
    """

    name: str
    title: str
    kind: str
    description: str
    cells: str
    rule: str = "B3/S23"
    aliases: tuple[str, ...] = ()
    apgcode: str | None = None
    period: int | None = None
    displacement: tuple[int, int] | None = None
    growth: int | None = None
    lifespan: int | None = None
    final_population: int | None = None

    @cached_property
    def document(self) -> Document:
        from conwaylab import formats

        return formats.read(f"x = 0, y = 0, rule = {self.rule}\n{self.cells}")

    @property
    def pattern(self) -> Pattern:
        return self.document.pattern

    @cached_property
    def name_keys(self) -> str:
        """The keys of the name, the title and the aliases, one on each line."""
        return "\n".join(map(name_key, (self.name, self.title, *self.aliases)))

    @cached_property
    def search_keys(self) -> str:
        """The keys of all the text that a search looks through, one on each line."""
        words = self.kind, self.description, self.rule, self.apgcode or ""
        return "\n".join([self.name_keys, *map(name_key, words)])


Entry = BuiltInEntry | CollectionEntry


@cache
def built_in_entries() -> tuple[BuiltInEntry, ...]:
    """Return every built-in pattern, in the order of patterns.toml."""
    tables = tomllib.loads(Path(__file__).with_name("patterns.toml").read_text("utf-8"))
    for table in tables.values():
        table |= {key: tuple(value) for key, value in table.items() if isinstance(value, list)}
    return tuple(BuiltInEntry(name, **table) for name, table in tables.items())


@cache
def _built_in_by_key() -> dict[str, BuiltInEntry]:
    return {key: entry for entry in built_in_entries() for key in entry.name_keys.split("\n")}


def looks_like_name(text: str) -> bool:
    """Return whether the text is short and plain enough to be meant as a pattern's name."""
    return bool(re.fullmatch(r"[\w'’. -]{1,60}", text.strip()))


def built_in_entry(text: str) -> BuiltInEntry | None:
    """Return the built-in pattern that has this name, title or alias, if there is one."""
    return _built_in_by_key().get(name_key(text)) if looks_like_name(text) else None


def collection_entry(text: str) -> CollectionEntry | None:
    """Return the file in the user's collections that has this name, full name or title, if any."""
    name = text.strip()
    if not 0 < len(name) <= _MAX_NAME_LENGTH or "\n" in name or _PASTED_CELLS.fullmatch(name):
        return None  # This saves scanning the folders.
    by_key = collection_index(_built_in_by_key()).by_key
    return by_key.get(name) or by_key.get(name_key(name))


def suggest_name(text: str) -> str | None:
    """Return a name that is close to a misspelt one, or None. Built-in names are preferred."""
    import difflib

    key = name_key(text[:100])
    for by_key in (_built_in_by_key(), collection_index(_built_in_by_key()).by_key):
        matches = difflib.get_close_matches(key, by_key, n=1, cutoff=0.7)
        if not matches and len(key) > 2:
            matches = [known for known in by_key if key in known]
        if matches:
            return by_key[matches[0]].name
    return None


def search_entries(words: str) -> list[Entry]:
    """Return the entries that mention every word. Those with the words in a name come first."""
    wanted = [name_key(word) for word in words.split()]
    # A final s is dropped, so that "guns" finds each gun.
    wanted = [word.removesuffix("s") if len(word) > 3 else word for word in wanted]
    found: list[Entry] = [*built_in_entries(), *collection_index(_built_in_by_key()).entries]
    for word in wanted:
        found = [entry for entry in found if word in entry.search_keys]
    exact = f"\n{name_key(words)}\n"

    def rank(entry: Entry) -> tuple[bool, bool]:
        """Sort an exact name first, and then the names that have all of the words."""
        names = entry.name_keys
        return exact not in f"\n{names}\n", not all(word in names for word in wanted)

    return sorted(found, key=rank)


def patterns(words: str = "") -> list[dict[str, str]]:
    """Return the patterns that mention every word, whether built in or in the user's collections.

    Each is a dict with the keys "name", "title", "kind", "rule" and "description". Pass the name to
    `load` to open the pattern. With no words, every pattern is listed.
    """
    if not isinstance(words, str):
        raise LifeError(f"the words to look for must be text, not {quoted(words)}")
    keys = "name", "title", "kind", "rule", "description"
    return [{key: getattr(entry, key) for key in keys} for entry in search_entries(words)]
