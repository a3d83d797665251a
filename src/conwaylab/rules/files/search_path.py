"""The locations that may hold `.rule` files: folders, zips, and a pattern's own text.

A search path is a sequence of SearchPathEntry objects, which `loading.find_rule` asks in turn.
"""

import io
import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import IO, NamedTuple

from conwaylab.core import limits
from conwaylab.core.errors import LifeError, RuleTableNotFound, quoted
from conwaylab.files.access import cannot_read
from conwaylab.files.size_errors import input_too_large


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
    """A SearchPathEntry is one location in which to look for `.rule` files.

    `description` completes "Looked for its table ..." in an error message. `find` takes a rule's
    name, in any letter case and with no path in it, and returns the file or None.
    """

    description: str
    find: Callable[[str], RuleFileText | None]


def inline_entry(definitions: Mapping[str, bytes]) -> SearchPathEntry:
    """Return the entry for the tables that follow a pattern in its own text, given by name."""

    def find(name: str) -> RuleFileText | None:
        match = _match_name(name, list(definitions))
        return RuleFileText(match, "", definitions[match]) if match else None

    note = f" (which defines only {quoted(', '.join(definitions))})" if definitions else ""
    return SearchPathEntry(f"after the pattern{note}", find)


def folder_entry(path: str, description: str) -> SearchPathEntry:
    """Return the entry for the `.rule` files in a folder."""
    return SearchPathEntry(description, partial(_find_in_folder, path))


def zip_entry(zipped: str | bytes, description: str) -> SearchPathEntry:
    """Return the entry for the `.rule` files in a zip, given by its path or as its bytes."""
    return SearchPathEntry(description, partial(_find_in_archive, zipped))


def _match_name(name: str, names: list[str]) -> str | None:
    """Return `name` if it is in `names`, or else one that differs only in case, or else None."""
    if name in names:
        return name
    return min((other for other in names if other.lower() == name.lower()), default=None)


def _find_in_folder(path: str, name: str) -> RuleFileText | None:
    file = f"{name}.rule"
    if not os.path.isfile(os.path.join(path, file)):
        with suppress(OSError):
            file = _match_name(file, os.listdir(path)) or file
    found = os.path.join(path, file)
    return read_rule_file(found) if os.path.isfile(found) else None


def _find_in_archive(zipped: str | bytes, name: str) -> RuleFileText | None:
    """Return `name.rule` from a zip that is given by its path or its bytes, or None if absent."""
    from conwaylab.files import zips

    where = quoted(zipped, 200) if isinstance(zipped, str) else "the zip"
    try:
        with zips.open_zip(zipped if isinstance(zipped, str) else io.BytesIO(zipped)) as zip_file:
            # Folders within the zip are ignored. Of two members with one name, the first wins.
            members = reversed(zips.visible_members(zip_file))
            by_name = {re.split(r"[/\\]", member.filename)[-1]: member for member in members}
            if not (file := _match_name(f"{name}.rule", list(by_name))):
                return None
            member = by_name[file]
            with zip_file.open(member) as stream:
                return _read_limited(stream, member.filename, f"{quoted(file, 200)} in {where}")
    except (OSError, LifeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise LifeError(f"cannot look for {quoted(name + '.rule')} in {where}: {cause}") from None


def read_rule_file(path: str) -> RuleFileText:
    """Read the `.rule` file at a path, which may have the form `archive.zip/Name.rule`."""
    from conwaylab.files import zips

    try:
        zip_and_member = None if os.path.exists(path) else zips.split_member(path)
        if zip_and_member and (found := _find_in_archive(zip_and_member[0], _rule_name(path))):
            return found
        with open(path, "rb") as stream:
            return _read_limited(stream, path, quoted(path, 200))
    except (FileNotFoundError, NotADirectoryError):  # The second is for a member that a zip lacks.
        raise cannot_read(path, FileNotFoundError(), RuleTableNotFound) from None
    except OSError as error:
        raise cannot_read(path, error) from None


def _rule_name(path: str) -> str:
    """Return the file's name without its folders and without `.rule`."""
    return re.split(r"[/\\]", path)[-1][: -len(".rule")]


def _read_limited(stream: IO[bytes], path: str, title: str) -> RuleFileText:
    """Read an open `.rule` file, and refuse one that is past the size limit."""
    if len(data := stream.read(limits.RULE_FILE_BYTES + 1)) > limits.RULE_FILE_BYTES:
        raise input_too_large(f"the rule file {title}", limits.RULE_FILE_BYTES)
    return RuleFileText(_rule_name(path), title, data, path)
