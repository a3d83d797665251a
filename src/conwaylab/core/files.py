"""Writing users' files, with errors that name the file and the cause."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from conwaylab.core.errors import LifeError, RunError, quoted
from conwaylab.system.files import StrPath, replacing, why_unwritable


def require_writable(path: StrPath) -> None:
    """Refuse a hopeless destination, so that callers can do so before a long run."""
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise LifeError(f"{quoted(path)} is not a file name")
    if cause := why_unwritable(path):
        raise LifeError(f"cannot write {quoted(path, 200)}: {cause}")


@contextmanager
def atomic_write(path: StrPath) -> Iterator[BinaryIO]:
    """A binary file that replaces `path` whole, or not at all."""
    require_writable(path)
    try:
        with replacing(path) as file:
            yield file
    except OSError as error:
        raise RunError(f"cannot write {quoted(path, 200)}: {error.strerror or error}") from error
