"""The user's own collections: the folders and zips in CONWAYLAB_PATTERNS, and then Golly's.

Each has an index in the cache folder. A file is skimmed again only when its size or time changes.
"""

import hashlib
import json
import os
import warnings
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from conwaylab.catalog.entries import CollectionEntry
from conwaylab.core import limits
from conwaylab.core.errors import LifeError, LifeWarning, printable, quoted
from conwaylab.files.names import GRIDS, PATTERNS, is_hidden, split_suffix
from conwaylab.system.files import StrPath, replace_atomically
from conwaylab.system.folders import cache_folder, paths_in_variable
from conwaylab.system.golly import golly_folder

_INDEX_VERSION = 2
_SUFFIXES = (*PATTERNS, *GRIDS, ".zip")

Skimmer = Callable[[str, str, int], Iterator[Any]]  # takes a path, its name and its size


class _File(NamedTuple):
    name: str  # within its collection, with / between folders, or "" if it is the collection
    size: int
    time: int


class PatternCollection(NamedTuple):
    label: str
    root: str
    files: tuple[_File, ...]


class CollectionIndex(NamedTuple):
    entries: list[CollectionEntry]
    by_key: dict[str, CollectionEntry]


def collected(taken_keys: Collection[str]) -> CollectionIndex:
    """The collections as they are now. `taken_keys` are those of the built-in names."""
    return _collected(tuple(_sources(golly_folder("Patterns"))), frozenset(taken_keys))


def users_sources() -> tuple[PatternCollection, ...]:
    return tuple(_sources(None))


def _sources(golly: StrPath | None) -> Iterator[PatternCollection]:
    roots = {
        os.path.realpath(path): os.path.basename(os.path.abspath(path)).removesuffix(".zip")
        for path in paths_in_variable("CONWAYLAB_PATTERNS")
    }
    if golly:
        roots.setdefault(os.path.realpath(golly), "golly")
    labels: list[str] = []
    for root, label in roots.items():
        labels.append(label)
        try:
            number = f"-{labels.count(label)}" if labels.count(label) > 1 else ""
            yield PatternCollection(label + number, root, tuple(_files(root)))
        except OSError as error:
            _leave_out(root, error.strerror)


def _leave_out(path: str, cause: object) -> None:
    message = f"the collection {quoted(path, 200)} is left out: {cause}"
    warnings.warn(message, LifeWarning, stacklevel=1)


def _files(root: str) -> Iterator[_File]:
    if not os.path.isdir(root):
        status = os.stat(root)
        yield _File("", status.st_size, status.st_mtime_ns)
        return
    seen = 0
    for folder, folders, names in os.walk(root):
        if (seen := seen + len(names) + 1) > limits.COLLECTION_FILES:
            raise OSError(0, f"it is past the limit of {limits.COLLECTION_FILES:,} files")
        folders[:] = sorted(name for name in folders if not is_hidden(name))
        within = folder[len(root) :].replace(os.sep, "/").lstrip("/")
        for name in sorted(names):
            if split_suffix(name)[1] in _SUFFIXES and not is_hidden(name):
                with suppress(OSError):
                    status = os.stat(path := os.path.join(folder, name))
                    if os.path.isfile(path):
                        yield _File(
                            f"{within}/{name}".lstrip("/"), status.st_size, status.st_mtime_ns
                        )


@lru_cache(maxsize=1)
def _collected(
    sources: tuple[PatternCollection, ...], taken_keys: frozenset[str]
) -> CollectionIndex:
    entries: list[CollectionEntry] = []
    by_key: dict[str, CollectionEntry] = {}
    by_title: dict[str, CollectionEntry] = {}
    for source in sources:
        rows = [
            (_stem_and_suffix(file.name, row[0]), file, row)
            for file, found in zip(source.files, indexed(source, "patterns", _skim), strict=True)
            for row in found
        ]
        # Of two files with one name, the richer format has it.
        rows.sort(
            key=lambda each: (each[0][0].lower(), _SUFFIXES.index(each[0][1]) if each[0][1] else 0)
        )
        for (stem, suffix), file, (member, size, title, rule, description, names, words) in rows:
            full_name = printable(f"{source.label}/{stem}".rstrip("/"))
            full_name += suffix if full_name in by_key else ""
            key, title_key = names.split("\n")
            is_free = key not in taken_keys and key not in by_key
            name = full_name.rpartition("/")[2] if is_free else full_name
            path = "/".join(filter(None, (source.root, file.name, member)))
            entry = CollectionEntry(
                name, title, rule, description, full_name, path, size, names, words
            )
            entries.append(entry)
            by_key[full_name] = entry
            by_key.setdefault(key, entry)
            by_title.setdefault(title_key, entry)
    return CollectionIndex(entries, by_title | by_key)


def _stem_and_suffix(name: str, member: str) -> tuple[str, str]:
    """A zip counts as a folder."""
    return split_suffix(f"{name[: -len('.zip')]}/{member}".lstrip("/") if member else name)


def indexed(source: PatternCollection, kind: str, skim: Skimmer) -> list[list[Any]]:
    """The rows that `read_header` gives for each file. Each kind of row has an index of its own."""
    digest = hashlib.sha256(os.fsencode(source.root)).hexdigest()[:16]
    name = f"{kind}-{_INDEX_VERSION}-{digest}.json"
    known: dict[str, list[Any]] = {}
    with suppress(OSError, ValueError):
        seal, _, text = (cache_folder() / name).read_bytes().partition(b"\n")
        known = json.loads(text) if seal == _seal(text) else {}
    keys = [f"{file.size} {file.time} {file.name}" for file in source.files]
    rows = [
        known[key] if key in known else _skimmed(source, file, skim)
        for key, file in zip(keys, source.files, strict=True)
    ]
    index = {key: found for key, found in zip(keys, rows, strict=True) if found is not None}
    if index.keys() != known.keys():
        with suppress(OSError):
            cache_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
            with replace_atomically(cache_folder() / name) as file:
                file.write(_seal(text := json.dumps(index).encode()) + b"\n" + text)
    return [found or [] for found in rows]


def _seal(text: bytes) -> bytes:
    return hashlib.sha256(text).hexdigest().encode()


def _skim(path: str, name: str, size: int) -> Iterator[Any]:
    from conwaylab.catalog.file_headers import read_header

    return read_header(path, name, size)


def _skimmed(source: PatternCollection, file: _File, skim: Skimmer) -> list[Any] | None:
    """None if it cannot be read now, so that it is tried again."""
    path = os.path.join(source.root, file.name) if file.name else source.root
    try:
        return list(skim(path, file.name or os.path.basename(path), file.size))
    except (OSError, LifeError) as error:
        _leave_out(path, getattr(error, "strerror", error))
        return None
