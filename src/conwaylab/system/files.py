"""Writing a file so that a failure leaves the old one whole."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

StrPath = str | os.PathLike[str]


def why_unwritable(path: StrPath) -> str | None:
    target = os.path.realpath(path)
    folder = os.path.dirname(target)
    if os.path.isdir(target):
        return "it is a folder"
    if not os.path.isdir(folder):
        return "its folder does not exist"
    if not _is_special(path) and not os.access(folder, os.W_OK):
        return "its folder is read-only"
    if os.path.exists(target) and not os.access(target, os.W_OK):
        return "it is read-only"
    return None


@contextmanager
def replacing(path: StrPath) -> Iterator[BinaryIO]:
    """A binary file that takes the place of `path` only once it is complete and on disk."""
    if _is_special(path):
        with open(path, "wb") as file:
            yield file
        return
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.name[:50]}.{os.urandom(4).hex()}.part")
    try:
        with draft.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            draft.chmod(stat.S_IMODE(target.stat().st_mode))
        draft.replace(target)
    finally:
        with suppress(OSError):
            draft.unlink()


def _is_special(path: StrPath) -> bool:
    """Whether this is a device or a pipe, which must be written to and never replaced."""
    return os.path.exists(path) and not os.path.isfile(path)
