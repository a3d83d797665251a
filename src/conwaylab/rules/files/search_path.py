"""The places that may hold `.rule` files: folders, zips, and a pattern's own text."""

import io
import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import IO, NamedTuple

from conwaylab.core import limits
from conwaylab.core.errors import LifeError, RuleTableNotFound, quoted
from conwaylab.files.access import cannot_read
from conwaylab.files.size_errors import input_too_large
from conwaylab.system.folders import paths_in_variable
from conwaylab.system.golly import golly_folder


class RuleFileText(NamedTuple):
    """A RuleFileText holds the unparsed text of one `.rule` file.

    `title` names the file in messages. It is empty if the table stands in the text of the pattern
    that is being read. `file` is the file's path or its name in a zip, if it has either.
    """

    name: str
    title: str
    data: bytes
    file: str | None = None


class SearchPathEntry(NamedTuple):
    """`place` follows "looked". `find` takes a name with no path in it, in any letter case."""

    place: str
    find: Callable[[str], RuleFileText | None]


def posted(definitions: Mapping[str, bytes]) -> SearchPathEntry:
    def find(name: str) -> RuleFileText | None:
        match = _closest(name, list(definitions))
        return RuleFileText(match, "", definitions[match]) if match else None

    others = f" (which defines only {quoted(', '.join(definitions))})" * bool(definitions)
    return SearchPathEntry(f"after the pattern{others}", find)


def folder(path: str, place: str) -> SearchPathEntry:
    return SearchPathEntry(place, partial(_in_folder, path))


def archive(zipped: str | bytes, place: str) -> SearchPathEntry:
    """`zipped` is a path, or the zip itself."""
    return SearchPathEntry(place, partial(_in_archive, zipped))


def users_shelves() -> Iterator[SearchPathEntry]:
    for path in paths_in_variable("CONWAYLAB_RULES"):
        is_archive = os.path.isfile(path)
        note = "" if is_archive or os.path.isdir(path) else ", which does not exist"
        yield (archive if is_archive else folder)(path, f"in {quoted(path, 200)}{note}")


def gollys_shelves() -> Iterator[SearchPathEntry]:
    if path := golly_folder("Rules"):
        yield folder(path, f"in {quoted(path, 200)}")


def _closest(name: str, names: list[str]) -> str | None:
    alike = sorted(each for each in names if each.lower() == name.lower())
    return name if name in alike else next(iter(alike), None)


def _in_folder(path: str, name: str) -> RuleFileText | None:
    file = f"{name}.rule"
    if not os.path.isfile(os.path.join(path, file)):
        with suppress(OSError):
            file = _closest(file, os.listdir(path)) or file
    return at_path(found) if os.path.isfile(found := os.path.join(path, file)) else None


def _in_archive(zipped: str | bytes, name: str) -> RuleFileText | None:
    from conwaylab.files import zips

    where = quoted(zipped, 200) if isinstance(zipped, str) else "the zip"
    try:
        with zips.open_zip(zipped if isinstance(zipped, str) else io.BytesIO(zipped)) as opened:
            members = reversed(zips.visible_members(opened))
            by_name = {re.split(r"[/\\]", each.filename)[-1]: each for each in members}
            if not (file := _closest(f"{name}.rule", list(by_name))):
                return None
            with opened.open(by_name[file]) as stream:
                return _read(stream, by_name[file].filename, f"{quoted(file, 200)} in {where}")
    except (OSError, LifeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise LifeError(f"cannot look for {quoted(name + '.rule')} in {where}: {cause}") from None


def at_path(path: str) -> RuleFileText:
    """Read the `.rule` file at a path, which may have the form `archive.zip/Name.rule`."""
    from conwaylab.files import zips

    try:
        inside = None if os.path.exists(path) else zips.split_member(path)
        if inside and (found := _in_archive(inside[0], _rule_name(path))):
            return found
        with open(path, "rb") as stream:
            return _read(stream, path, quoted(path, 200))
    except (FileNotFoundError, NotADirectoryError):  # The second is for a member that a zip lacks.
        raise cannot_read(path, FileNotFoundError(), RuleTableNotFound) from None
    except OSError as error:
        raise cannot_read(path, error) from None


def _rule_name(path: str) -> str:
    return re.split(r"[/\\]", path)[-1][: -len(".rule")]


def _read(stream: IO[bytes], path: str, title: str) -> RuleFileText:
    if len(data := stream.read(limits.RULE_FILE_BYTES + 1)) > limits.RULE_FILE_BYTES:
        raise input_too_large(f"the rule file {title}", limits.RULE_FILE_BYTES)
    return RuleFileText(_rule_name(path), title, data, path)
