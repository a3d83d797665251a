"""Reading a pattern file's title, rule and description from its header, without its cells."""

import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from conwaylab.catalog.entries import name_key
from conwaylab.core.errors import LifeError, printable
from conwaylab.files import zips
from conwaylab.files.decompression import decompress
from conwaylab.files.names import GRID_SUFFIXES, PATTERN_SUFFIXES, split_suffix
from conwaylab.files.text import clean_text
from conwaylab.formats.reading import is_readable
from conwaylab.rules.registry import parse_notation

_HEADER_BYTES = 1 << 16
# A file such as a .txt is parsed to find out whether it is a pattern, unless it is over this size.
_MAX_READ_BYTES = 1 << 20
_ESTIMATED_COMPRESSION_RATIO = 10
_MAX_DESCRIPTION_LENGTH = 160
# This finds the rule in RLE's `x = ...` line, or after a tag. `#R` with two numbers is a position.
_RULE = re.compile(
    r"(?m)^\s*(?:x\s*=.*?(?i:rule)\s*=|#(?:R|r|RULE|GOLLY)\s(?!\s*-?\d+\s+-?\d+))\s*([^\s:]+)"
)
# The groups are the letter after a `#`, the label after a `!`, and the comment's text.
_COMMENT = re.compile(r"(?m)^[ \t]*(?:#([CcDNO])(?![A-Z])|!(Name:)?)[ \t]*(.*)")


class FileHeader(NamedTuple):
    """A FileHeader has the fields of a CollectionEntry that come from the file alone.

    `member` is the file's path within a zip, or "" if it is not in one. Cached indexes store the
    fields in this order, and those after `member` are in the same order as in CollectionEntry.
    """

    member: str
    size: int
    title: str
    rule: str
    description: str
    name_keys: str
    search_keys: str


def parse_header(
    member: str, name: str, size: int, read: Callable[[int], bytes]
) -> Iterator[FileHeader]:
    """Yield a file's header, or nothing if it is no pattern. `read(n)` gives its first n bytes."""
    stem, suffix = split_suffix(name)
    if suffix not in PATTERN_SUFFIXES and (suffix not in GRID_SUFFIXES or size > _MAX_READ_BYTES):
        return
    data = read(_MAX_READ_BYTES)
    if suffix in GRID_SUFFIXES and not is_readable(data):
        return
    text = ""
    with suppress(LifeError):  # A damaged file is still listed, and opening it says what is wrong.
        head = decompress(data, _HEADER_BYTES)[:_HEADER_BYTES]
        if not data.startswith(head):
            size *= _ESTIMATED_COMPRESSION_RATIO
        if len(head) == _HEADER_BYTES:
            head = head[: head.rfind(b"\n")]  # The last line was cut short.
        # The comments in an attached rule table are not about the pattern.
        text = clean_text(head).decode().partition("\n@RULE ")[0]
    base_name = stem.rpartition("/")[2]
    title, comments = _title_and_comments(text)
    title = title or printable(base_name)
    rule = _rule_name(text)
    description = comments
    if len(comments) > _MAX_DESCRIPTION_LENGTH:
        description = comments[: _MAX_DESCRIPTION_LENGTH - 3].rsplit(" ", 1)[0] + "..."
    keys = [name_key(words) for words in (base_name, title, stem, rule, comments[:1000])]
    yield FileHeader(member, size, title, rule, description, "\n".join(keys[:2]), "\n".join(keys))


def read_header(
    path: str, name: str, size: int, parse: Callable[..., Iterator[Any]] = parse_header
) -> Iterator[Any]:
    """Yield what `parse` yields for a file, or for each of its members if the file is a zip."""
    if split_suffix(path)[1] != ".zip":
        with open(path, "rb") as file:
            yield from parse("", name, size, file.read)
        return
    with zips.open_zip(path) as archive:
        for member in zips.visible_members(archive):
            read = partial(_read_member, archive, member)
            yield from parse(member.filename, member.filename, member.file_size, read)


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo, length: int) -> bytes:
    with archive.open(member) as stream:
        return stream.read(length)


def _title_and_comments(text: str) -> tuple[str, str]:
    """Return a header's title, and its comments and authors as one line without web addresses."""
    title = ""
    comments, authors = [], []
    for letter, name_label, line in _COMMENT.findall(text):
        if letter == "N" or name_label:
            stem, suffix = split_suffix(line)  # Many files give their file name as their title.
            title = title or (stem if suffix in PATTERN_SUFFIXES else line)
        elif letter == "O":
            authors.append(f"By {line.strip().rstrip('.')}.")
        else:
            comments.append(re.sub(r"(?:https?://|www\.)\S+", "", line))
    return printable(title.strip()[:80]), printable(" ".join(" ".join(comments + authors).split()))


def _rule_name(text: str) -> str:
    """Return the header's rule, in standard notation if that takes no `.rule` file to find."""
    name = match[1].strip(",;") if (match := _RULE.search(text)) else "B3/S23"
    with suppress(LifeError):
        if rule := parse_notation(name):
            return rule.name
    return printable(name[:100])
