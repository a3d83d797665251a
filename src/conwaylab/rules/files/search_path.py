"""The locations that may hold rule files: folders, zips, and a pattern's own text.

A search path is a sequence of SearchPathEntry objects, which `loading.find_rule` asks in turn.

A *rule file* is a `.rule` file, or one of the `.table` and `.tree` files that Golly used before
those. The older two keep their colours in a `.colors` file of the same name.
"""

import io
import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import IO, NamedTuple

from conwaylab.core import limits
from conwaylab.core.errors import LifeError, RuleTableNotFound, quoted
from conwaylab.files.access import cannot_read
from conwaylab.files.names import OLD_RULE_SUFFIXES, RULE_SUFFIXES, is_rule_file, split_suffix
from conwaylab.files.size_errors import input_too_large


class RuleFileText(NamedTuple):
    """A RuleFileText holds the unparsed text of one rule file.

    `title` names the file in messages. It is empty if the table stands in the text of the pattern
    that is being read. `file` is the file's path or its name in a zip, if it has either. `colours`
    is the content of the `.colors` file that goes with it.
    """

    name: str
    title: str
    data: bytes
    file: str | None = None
    colours: bytes = b""


class SearchPathEntry(NamedTuple):
    """A SearchPathEntry is one location in which to look for rule files.

    `description` completes "Looked for its table ..." in an error message. `find` takes a rule's
    name, in any letter case and with no path in it, and returns the file or None. `names` lists
    the rules that are there, so that one can be suggested for a mistyped name.
    """

    description: str
    find: Callable[[str], RuleFileText | None]
    names: Callable[[], Iterable[str]]


def inline_entry(definitions: Mapping[str, bytes]) -> SearchPathEntry:
    """Return the entry for the tables that follow a pattern in its own text, given by name."""

    def find(name: str) -> RuleFileText | None:
        match = _match_name(name, list(definitions))
        return RuleFileText(match, "", definitions[match]) if match else None

    note = f" (which defines only {quoted(', '.join(definitions))})" if definitions else ""
    return SearchPathEntry(f"after the pattern{note}", find, definitions.keys)


def folder_entry(path: str, description: str) -> SearchPathEntry:
    """Return the entry for the rule files in a folder."""
    return SearchPathEntry(description, partial(_find_in_folder, path), partial(_list_folder, path))


def zip_entry(zipped: str | bytes, description: str) -> SearchPathEntry:
    """Return the entry for the rule files in a zip, given by its path or as its bytes."""
    names = partial(_list_archive, zipped)
    return SearchPathEntry(description, partial(_find_in_archive, zipped), names)


def _list_folder(path: str) -> list[str]:
    """Return the names of the rules in a folder, or none if it cannot be read."""
    with suppress(OSError):
        return [rule_name(file) for file in os.listdir(path or ".") if is_rule_file(file)]
    return []


def _list_archive(zipped: str | bytes) -> list[str]:
    """Return the names of the rules in a zip, or none if it cannot be read."""
    from conwaylab.files import zips

    source = zipped if isinstance(zipped, str) else io.BytesIO(zipped)
    with suppress(OSError, LifeError), zips.open_zip(source) as zip_file:
        files = [member.filename for member in zips.visible_members(zip_file)]
        return [rule_name(file) for file in files if is_rule_file(file)]
    return []


def _match_name(name: str, names: list[str]) -> str | None:
    """Return `name` if it is in `names`, or else one that differs only in case, or else None."""
    if name in names:
        return name
    return min((other for other in names if other.lower() == name.lower()), default=None)


def _read_first(
    name: str, suffixes: Sequence[str], read: Callable[[str], RuleFileText | None]
) -> RuleFileText | None:
    """Return the first file that `read` finds with this name and one of these suffixes."""
    for suffix in suffixes:
        if source := read(name + suffix):
            is_old = suffix.lower() in OLD_RULE_SUFFIXES
            colours_file = read(f"{source.name}.colors") if is_old else None
            return source._replace(colours=colours_file.data) if colours_file else source
    return None


def _find_in_folder(
    path: str, name: str, suffixes: Sequence[str] = RULE_SUFFIXES
) -> RuleFileText | None:
    """Return the file for a rule's name from a folder, or None if it is absent."""

    @cache
    def listing() -> list[str]:
        with suppress(OSError):
            return os.listdir(path or ".")
        return []

    def read(file: str) -> RuleFileText | None:
        if not os.path.isfile(os.path.join(path, file)):
            file = _match_name(file, listing()) or file
        found = os.path.join(path, file)
        return _read_file(found) if os.path.isfile(found) else None

    return _read_first(name, suffixes, read)


def _find_in_archive(
    zipped: str | bytes, name: str, suffixes: Sequence[str] = RULE_SUFFIXES
) -> RuleFileText | None:
    """Return the file for a rule's name from a zip's path or bytes, or None if it is absent."""
    from conwaylab.files import zips

    where = quoted(zipped, 200) if isinstance(zipped, str) else "the zip"
    try:
        with zips.open_zip(zipped if isinstance(zipped, str) else io.BytesIO(zipped)) as zip_file:
            # Folders within the zip are ignored. Of two members with one name, the first wins.
            members = reversed(zips.visible_members(zip_file))
            by_name = {_base_name(member.filename): member for member in members}

            def read(wanted: str) -> RuleFileText | None:
                if not (file := _match_name(wanted, list(by_name))):
                    return None
                member = by_name[file]
                with zip_file.open(member) as stream:
                    return _read_limited(stream, member.filename, f"{quoted(file, 200)} in {where}")

            return _read_first(name, suffixes, read)
    except (OSError, LifeError) as error:
        cause = getattr(error, "strerror", None) or error
        wanted = quoted(name + suffixes[0])
        raise LifeError(f"cannot look for {wanted} in {where}: {cause}") from None


def read_rule_file(path: str) -> RuleFileText:
    """Read the rule file at a path, which may have the form `archive.zip/Name.rule`."""
    from conwaylab.files import zips

    name, suffix = os.path.splitext(_base_name(path))
    found = None
    if os.path.exists(path):
        found = _find_in_folder(os.path.dirname(path), name, [suffix])
    elif zip_and_member := zips.split_member(path):
        found = _find_in_archive(zip_and_member[0], name, [suffix])
    return found or _read_file(path)


def _read_file(path: str) -> RuleFileText:
    try:
        with open(path, "rb") as stream:
            return _read_limited(stream, path, quoted(path, 200))
    except (FileNotFoundError, NotADirectoryError):  # The second is for a member that a zip lacks.
        raise cannot_read(path, FileNotFoundError(), RuleTableNotFound) from None
    except OSError as error:
        raise cannot_read(path, error) from None


def _base_name(path: str) -> str:
    return re.split(r"[/\\]", path)[-1]


def rule_name(path: str) -> str:
    """Return a rule file's name without its folders and its suffix."""
    return split_suffix(_base_name(path))[0]


def _read_limited(stream: IO[bytes], path: str, title: str) -> RuleFileText:
    """Read an open rule file, and refuse one that is past the size limit."""
    if len(data := stream.read(limits.RULE_FILE_BYTES + 1)) > limits.RULE_FILE_BYTES:
        raise input_too_large(f"the rule file {title}", limits.RULE_FILE_BYTES)
    return RuleFileText(rule_name(path), title, data, path)
