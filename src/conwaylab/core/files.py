"""Writing a file so that a failure leaves the old one whole."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from conwaylab.core.errors import LifeError, RunError, quoted

StrPath = str | os.PathLike[str]


def require_writable(path: StrPath) -> None:
    """Refuse a hopeless destination, so that callers can do so before a long run."""
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise LifeError(f"{quoted(path)} is not a file name")
    target = os.path.realpath(path)
    folder = os.path.dirname(target)
    if os.path.isdir(target):
        raise LifeError(f"cannot write {quoted(path, 200)}: it is a folder")
    if not os.path.isdir(folder):
        raise LifeError(f"cannot write {quoted(path, 200)}: its folder does not exist")
    if not _is_special(path) and not os.access(folder, os.W_OK):
        raise LifeError(f"cannot write {quoted(path, 200)}: its folder is read-only")
    if os.path.exists(target) and not os.access(target, os.W_OK):
        raise LifeError(f"cannot write {quoted(path, 200)}: it is read-only")


@contextmanager
def atomic_write(path: StrPath) -> Iterator[BinaryIO]:
    """A binary file that takes the place of `path` only once it is complete and on disk."""
    require_writable(path)
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.name[:50]}.{os.urandom(4).hex()}.part")
    try:
        if _is_special(path):
            with open(path, "wb") as file:
                yield file
            return
        with draft.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            draft.chmod(stat.S_IMODE(target.stat().st_mode))
        draft.replace(target)
    except OSError as error:
        raise RunError(f"cannot write {quoted(path, 200)}: {error.strerror or error}") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def _is_special(path: StrPath) -> bool:
    """Whether this is a device or a pipe, which must be written to and never replaced."""
    return os.path.exists(path) and not os.path.isfile(path)
