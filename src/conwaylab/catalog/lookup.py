"""Finding patterns by name or by words. A search imports no NumPy, and so starts quickly."""

from __future__ import annotations

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from conwaylab.catalog.entries import CollectionEntry, name_key
from conwaylab.catalog.user_collections import collected
from conwaylab.core.caching import cached_property
from conwaylab.core.errors import LifeError, quoted

if TYPE_CHECKING:
    from conwaylab.core.document import Document
    from conwaylab.core.pattern import Pattern

_LONGEST_NAME = 400
_PLAINLY_CELLS = re.compile(r"[0-9bo.A-X]*+[$!][0-9bo.A-X$!]*+|[\[{][-0-9 ,()\[\]{}]*+")


@dataclass(frozen=True)
class BuiltInEntry:
    """One built-in pattern. patterns.toml explains the fields."""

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
    def names_key(self) -> str:
        return "\n".join(map(name_key, (self.name, self.title, *self.aliases)))

    @cached_property
    def words_key(self) -> str:
        words = self.kind, self.description, self.rule, self.apgcode or ""
        return "\n".join([self.names_key, *map(name_key, words)])


@cache
def entries() -> tuple[BuiltInEntry, ...]:
    tables = tomllib.loads(Path(__file__).with_name("patterns.toml").read_text("utf-8"))
    for table in tables.values():
        table |= {key: tuple(value) for key, value in table.items() if isinstance(value, list)}
    return tuple(BuiltInEntry(name, **table) for name, table in tables.items())


@cache
def _by_key() -> dict[str, BuiltInEntry]:
    return {key: entry for entry in entries() for key in entry.names_key.split("\n")}


def is_like_a_name(text: str) -> bool:
    return bool(re.fullmatch(r"[\w'’. -]{1,60}", text.strip()))


def named(text: str) -> BuiltInEntry | None:
    """The built-in pattern of this name, whatever its case, spaces and hyphens."""
    return _by_key().get(name_key(text)) if is_like_a_name(text) else None


def filed(text: str) -> CollectionEntry | None:
    """The same in the user's collections, by a file's name, its full name or its title."""
    bare = text.strip()
    if not 0 < len(bare) <= _LONGEST_NAME or "\n" in bare or _PLAINLY_CELLS.fullmatch(bare):
        return None  # without a look through the folders
    by_key = collected(_by_key()).by_key
    return by_key.get(bare) or by_key.get(name_key(bare))


def suggestion(text: str) -> str | None:
    """The name nearest to a misspelt one, if any is near, and a built-in one if possible."""
    import difflib

    key = name_key(text[:100])
    for by_key in (_by_key(), collected(_by_key()).by_key):
        near = difflib.get_close_matches(key, by_key, n=1, cutoff=0.7)
        if near := near or [known for known in by_key if len(key) > 2 and key in known]:
            return by_key[near[0]].name
    return None


def find(words: str) -> list[BuiltInEntry | CollectionEntry]:
    """The entries that mention every word, with those that have them in their names first."""
    wanted = [name_key(word) for word in words.split()]
    # "guns" should find each gun.
    wanted = [word.removesuffix("s") if len(word) > 3 else word for word in wanted]
    found: list[BuiltInEntry | CollectionEntry] = [*entries(), *collected(_by_key()).entries]
    for word in wanted:
        found = [entry for entry in found if word in entry.words_key]
    exact = f"\n{name_key(words)}\n"

    def rank(entry: BuiltInEntry | CollectionEntry) -> tuple[bool, bool]:
        names = entry.names_key
        return exact not in f"\n{names}\n", not all(word in names for word in wanted)

    return sorted(found, key=rank)


def patterns(words: str = "") -> list[dict[str, str]]:
    """The patterns that mention every word, built in or in the user's collections.

    Each is a record with its name, title, kind, rule and description. `load` takes the name.
    """
    if not isinstance(words, str):
        raise LifeError(f"the words to look for must be text, not {quoted(words)}")
    keys = "name", "title", "kind", "rule", "description"
    return [{key: getattr(entry, key) for key in keys} for entry in find(words)]
