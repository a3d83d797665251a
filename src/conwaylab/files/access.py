"""Checking paths and writing files, with errors that name the file and the cause."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import combinations
from typing import BinaryIO

from conwaylab.core.errors import LifeError, OutputClosed, RunError, quoted
from conwaylab.system.files import StrPath, is_same_file, replace_atomically, why_unwritable
from conwaylab.system.streams import is_broken_pipe, is_stream


def file_name(path: StrPath) -> str:
    """Return a user's path as a string, or raise a LifeError if it cannot be a file's name."""
    with suppress(TypeError, ValueError):
        if not isinstance(path, bytes) and b"\0" not in os.fsencode(path):
            return os.fsdecode(path)
    raise LifeError(f"{quoted(path)} is not a file name")


def cannot_read(path: StrPath, error: OSError, kind: type[LifeError] = LifeError) -> LifeError:
    """Return an error of class `kind` that says why the file could not be read."""
    cause = error.strerror or str(error)
    if isinstance(error, FileNotFoundError):
        cause = "there is no such file"
    elif os.path.isdir(path):
        cause = "it is a folder"
    name = file_name(path)
    failure = kind(f"cannot read {quoted(name, 200)}: {cause}")
    failure.file = name
    return failure


def require_writable(path: StrPath, kind: type[LifeError] = LifeError) -> None:
    """Raise an error of class `kind` if the path cannot be written. Long jobs check this first."""
    if cause := why_unwritable(file_name(path)):
        raise kind(_cannot_write(path, cause))


def require_distinct_files(files: dict[str, str | None]) -> None:
    """Raise a LifeError if two flags name the same file. `files` maps each flag to its path."""
    for (flag, path), (other_flag, other) in combinations(files.items(), 2):
        if path and other and is_same_file(path, other):
            raise LifeError(f"{flag} and {other_flag} name the same file, {quoted(path, 200)}")


@contextmanager
def atomic_write(path: StrPath, keep_partial: bool = False) -> Iterator[BinaryIO]:
    """Yield a binary file that replaces `path` once the block has finished without an error.

    A failure to write is raised as a RunError. `replace_atomically` explains `keep_partial`.
    """
    name = file_name(path)
    require_writable(path, RunError)
    try:
        with replace_atomically(name, keep_partial) as file:
            yield file
    except OSError as error:
        kind = OutputClosed if is_broken_pipe(error) and is_stream(name) else RunError
        raise kind(_cannot_write(path, error.strerror or error)) from error


def _cannot_write(path: StrPath, cause: object) -> str:
    return f"cannot write {quoted(path, 200)}: {cause}"
