"""Finding built-in patterns by name or by words."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from conwaylab import formats
from conwaylab.core.caching import cached_property
from conwaylab.core.document import Document
from conwaylab.core.pattern import Pattern


@dataclass(frozen=True)
class Entry:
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
        return formats.read(f"x = 0, y = 0, rule = {self.rule}\n{self.cells}")

    @property
    def pattern(self) -> Pattern:
        return self.document.pattern


@cache
def entries() -> tuple[Entry, ...]:
    tables = tomllib.loads(Path(__file__).with_name("patterns.toml").read_text("utf-8"))
    for table in tables.values():
        table |= {key: tuple(value) for key, value in table.items() if isinstance(value, list)}
    return tuple(Entry(name, **table) for name, table in tables.items())


def _key(name: str) -> str:
    return re.sub(r"[\s_'’-]", "", name.lower())


@cache
def _by_key() -> dict[str, Entry]:
    return {
        _key(name): entry
        for entry in entries()
        for name in (entry.name, entry.title, *entry.aliases)
    }


def is_like_a_name(text: str) -> bool:
    return bool(re.fullmatch(r"[\w'’. -]{1,60}", text.strip()))


def named(text: str) -> Entry | None:
    """The built-in pattern of this name, whatever its case, spaces and hyphens."""
    return _by_key().get(_key(text)) if is_like_a_name(text) else None


def suggestion(text: str) -> str | None:
    """The built-in name nearest to a misspelt one, if any is near."""
    import difflib

    key = _key(text[:100])
    near = difflib.get_close_matches(key, _by_key(), n=1, cutoff=0.7)
    near = near or [known for known in _by_key() if len(key) > 2 and key in known]
    return _by_key()[near[0]].name if near else None


def find(words: str) -> list[Entry]:
    """The entries that mention every word, with those that have them in their names first."""
    wanted = [_key(word) for word in words.split()]
    # "guns" should find each gun.
    wanted = [word.removesuffix("s") if len(word) > 3 else word for word in wanted]

    def mentions(*texts: str | None) -> bool:
        keys = [_key(text) for text in texts if text]
        return all(any(word in key for key in keys) for word in wanted)

    found = [
        entry
        for entry in entries()
        if mentions(*_names(entry), entry.kind, entry.description, entry.rule, entry.apgcode)
    ]
    exact = _by_key().get(_key(words))
    return sorted(found, key=lambda entry: (entry is not exact, not mentions(*_names(entry))))


def _names(entry: Entry) -> tuple[str, ...]:
    return entry.name, entry.title, *entry.aliases
