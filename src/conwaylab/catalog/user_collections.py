"""Indexing the user's *collections*: the folders and zips in CONWAYLAB_PATTERNS, and then Golly's.

Every lookup lists the collections' files again, but a file is read only if its size or modification
time has changed. What is read from a file is a list of *rows*, one for each pattern in it, since a
zip has many. Each collection's rows are cached in a file, which has a checksum on its first line
and then a JSON object from "size time name" to rows.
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
from conwaylab.files.names import GRID_SUFFIXES, PATTERN_SUFFIXES, is_hidden, split_suffix
from conwaylab.system.files import StrPath, replace_atomically
from conwaylab.system.folders import cache_folder, paths_in_variable
from conwaylab.system.golly import golly_folder

_INDEX_VERSION = 2
_SUFFIXES = (*PATTERN_SUFFIXES, *GRID_SUFFIXES, ".zip")

# This function yields a file's rows, given its path, its name and its size.
RowReader = Callable[[str, str, int], Iterator[Any]]


class _File(NamedTuple):
    name: str  # This is relative to the collection's root, with slashes, or "" for the root itself.
    size: int
    modified_ns: int


class PatternCollection(NamedTuple):
    """A PatternCollection lists the files under a root. `label` starts their full names."""

    label: str
    root: str
    files: tuple[_File, ...]


class CollectionIndex(NamedTuple):
    """A CollectionIndex has every entry, and finds one by its full name or by a name's key."""

    entries: list[CollectionEntry]
    by_key: dict[str, CollectionEntry]


def collection_index(built_in_keys: Collection[str]) -> CollectionIndex:
    """Return an index of all the collections. No file takes a short name in `built_in_keys`."""
    return _build_index(tuple(scan_collections(golly_folder("Patterns"))), frozenset(built_in_keys))


def scan_collections(golly: StrPath | None = None) -> Iterator[PatternCollection]:
    """Yield each collection in CONWAYLAB_PATTERNS, and then Golly's if its folder is given."""
    labels_by_root = {
        os.path.realpath(path): os.path.basename(os.path.abspath(path)).removesuffix(".zip")
        for path in paths_in_variable("CONWAYLAB_PATTERNS")
    }
    if golly:
        labels_by_root.setdefault(os.path.realpath(golly), "golly")
    labels: list[str] = []
    for root, label in labels_by_root.items():
        labels.append(label)
        unique_label = f"{label}-{labels.count(label)}" if labels.count(label) > 1 else label
        try:
            yield PatternCollection(unique_label, root, tuple(_list_files(root)))
        except OSError as error:
            _warn_left_out(root, error.strerror)


def _warn_left_out(path: str, cause: object) -> None:
    message = f"the collection {quoted(path, 200)} is left out: {cause}"
    warnings.warn(message, LifeWarning, stacklevel=1)


def _list_files(root: str) -> Iterator[_File]:
    """Yield the files under a folder that may hold patterns, or the root itself if it is a file."""
    if not os.path.isdir(root):
        status = os.stat(root)
        yield _File("", status.st_size, status.st_mtime_ns)
        return
    count = 0
    for folder, subfolders, names in os.walk(root):
        count += len(names) + 1
        if count > limits.COLLECTION_FILES:
            raise OSError(0, f"it is past the limit of {limits.COLLECTION_FILES:,} files")
        subfolders[:] = sorted(name for name in subfolders if not is_hidden(name))
        prefix = f"{folder[len(root) :]}/".replace(os.sep, "/").lstrip("/")
        for name in sorted(names):
            path = os.path.join(folder, name)
            if split_suffix(name)[1] in _SUFFIXES and not is_hidden(name) and os.path.isfile(path):
                with suppress(OSError):
                    status = os.stat(path)
                    yield _File(prefix + name, status.st_size, status.st_mtime_ns)


@lru_cache(maxsize=1)
def _build_index(
    collections: tuple[PatternCollection, ...], built_in_keys: frozenset[str]
) -> CollectionIndex:
    """Give every pattern a name. Where two want the same one, the earlier pattern gets it."""
    entries: list[CollectionEntry] = []
    by_key: dict[str, CollectionEntry] = {}
    by_title: dict[str, CollectionEntry] = {}
    for collection in collections:
        for stem, suffix, path, fields in _sorted_headers(collection):
            full_name = printable(f"{collection.label}/{stem}".rstrip("/"))
            if full_name in by_key:
                full_name += suffix
            entry = CollectionEntry(full_name, full_name, path, *fields)
            key, title_key = entry.name_keys.split("\n")
            if key not in built_in_keys and key not in by_key:
                entry = entry._replace(name=full_name.rpartition("/")[2])
            entries.append(entry)
            by_key[full_name] = entry
            by_key.setdefault(key, entry)
            by_title.setdefault(title_key, entry)
    return CollectionIndex(entries, by_title | by_key)


def _sorted_headers(collection: PatternCollection) -> list[tuple[str, str, str, Any]]:
    """Return each pattern's stem, suffix and path, and its FileHeader's fields after `member`.

    In a stem, a zip counts as a folder. The patterns are sorted by stem, and then with the format
    that can hold the most information first.
    """
    found = []
    rows = cached_rows(collection, "patterns", _read_header)
    for file, headers in zip(collection.files, rows, strict=True):
        for member, *fields in headers:
            name = f"{file.name[: -len('.zip')]}/{member}".lstrip("/") if member else file.name
            path = "/".join(filter(None, (collection.root, file.name, member)))
            found.append((*split_suffix(name), path, fields))
    return sorted(found, key=lambda each: (each[0].lower(), ("", *_SUFFIXES).index(each[1])))


def cached_rows(collection: PatternCollection, kind: str, read: RowReader) -> list[list[Any]]:
    """Return the rows that `read` gives for each file. Each `kind` of row has its own cache."""
    root_hash = hashlib.sha256(os.fsencode(collection.root)).hexdigest()[:16]
    cache_name = f"{kind}-{_INDEX_VERSION}-{root_hash}.json"
    cached: dict[str, list[Any]] = {}
    with suppress(OSError, ValueError):
        checksum, _, text = (cache_folder() / cache_name).read_bytes().partition(b"\n")
        cached = json.loads(text) if checksum == _checksum(text) else {}
    files = {f"{file.size} {file.modified_ns} {file.name}": file for file in collection.files}
    current = {}
    for key, file in files.items():
        if key in cached:
            current[key] = cached[key]
            continue
        path = os.path.join(collection.root, file.name) if file.name else collection.root
        try:
            current[key] = list(read(path, file.name or os.path.basename(path), file.size))
        except (OSError, LifeError) as error:  # The file is not cached, so it is tried again.
            _warn_left_out(path, getattr(error, "strerror", error))
    if current.keys() != cached.keys():
        text = json.dumps(current).encode()
        with suppress(OSError):
            cache_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
            with replace_atomically(cache_folder() / cache_name) as cache_file:
                cache_file.write(_checksum(text) + b"\n" + text)
    return [current.get(key, []) for key in files]


def _checksum(text: bytes) -> bytes:
    return hashlib.sha256(text).hexdigest().encode()


def _read_header(path: str, name: str, size: int) -> Iterator[Any]:
    """Call `read_header`, whose slow import is needed only when a file is not in the cache."""
    from conwaylab.catalog.file_headers import read_header

    return read_header(path, name, size)
