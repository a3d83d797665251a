"""A file's title, rule and description, from its first lines and without reading its cells."""

import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from conwaylab.catalog.entries import name_key
from conwaylab.core.errors import LifeError, printable
from conwaylab.files import zips
from conwaylab.files.decompression import decompress
from conwaylab.files.names import GRIDS, PATTERNS, split_suffix
from conwaylab.files.text import clean_text
from conwaylab.formats.reading import is_readable
from conwaylab.rules.registry import rule_without_file

# Its name in a zip, its size, title, rule and description, and the keys of its names and words.
Row = tuple[str, int, str, str, str, str, str]

_HEAD_BYTES = 1 << 16
_LARGEST_TRIED = 1 << 20  # of the files that only reading can tell
_LONGEST_DESCRIPTION = 160
_RULE = re.compile(
    r"(?m)^\s*(?:x\s*=.*?(?i:rule)\s*=|#(?:R|r|RULE|GOLLY)\s(?!\s*-?\d+\s+-?\d+))\s*([^\s:]+)"
)
_REMARK = re.compile(r"(?m)^[ \t]*(?:#([CcDNO])(?![A-Z])|!(Name:)?)[ \t]*(.*)")


def skimmed_rows(member: str, name: str, size: int, read: Callable[[int], bytes]) -> Iterator[Row]:
    stem, suffix = split_suffix(name)
    if suffix not in PATTERNS and (suffix not in GRIDS or size > _LARGEST_TRIED):
        return
    data, text = read(_LARGEST_TRIED), ""
    if suffix in GRIDS and not is_readable(data):
        return
    with suppress(LifeError):  # it is listed all the same, and opening it says what is wrong
        head = decompress(data, _HEAD_BYTES)[:_HEAD_BYTES]
        size *= 1 if data.startswith(head) else 10
        text = clean_text(head[: head.rfind(b"\n")] if len(head) == _HEAD_BYTES else head).decode()
    base, text = stem.rpartition("/")[2], text.partition("\n@RULE ")[0]
    title, remarks = _title_and_remarks(text)
    title, rule = title or printable(base), _rule(text)
    description = remarks
    if len(remarks) > _LONGEST_DESCRIPTION:
        description = remarks[: _LONGEST_DESCRIPTION - 3].rsplit(" ", 1)[0] + "..."
    names = f"{name_key(base)}\n{name_key(title)}"
    words = "\n".join([names, *map(name_key, (stem, rule, remarks[:1000]))])
    yield member, size, title, rule, description, names, words


def read_header(
    path: str, name: str, size: int, rows: Callable[..., Iterator[Any]] = skimmed_rows
) -> Iterator[Any]:
    """A row for each pattern in a file, which may be a zip."""
    if split_suffix(path)[1] != ".zip":
        with open(path, "rb") as file:
            yield from rows("", name, size, file.read)
        return
    with zips.open_zip(path) as archive:
        for member in zips.visible_members(archive):
            read = partial(_read_member, archive, member)
            yield from rows(member.filename, member.filename, member.file_size, read)


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo, length: int) -> bytes:
    with archive.open(member) as stream:
        return stream.read(length)


def _title_and_remarks(text: str) -> tuple[str, str]:
    title, remarks, authors = "", [], []
    for letter, label, line in _REMARK.findall(text):
        if letter == "N" or label:
            stem, suffix = split_suffix(line)
            title = title or (stem if suffix in PATTERNS else line)
        elif letter == "O":
            authors.append(f"By {line.strip().rstrip('.')}.")
        else:
            remarks.append(re.sub(r"(?:https?://|www\.)\S+", "", line))
    return printable(title.strip()[:80]), printable(" ".join(" ".join(remarks + authors).split()))


def _rule(text: str) -> str:
    name = found[1].strip(",;") if (found := _RULE.search(text)) else "B3/S23"
    with suppress(LifeError):
        if rule := rule_without_file(name):
            return rule.name
    return printable(name[:100])
