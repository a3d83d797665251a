"""Writing a file so that a failure leaves the old one whole."""

import errno
import os
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from conwaylab.system import streams
from conwaylab.system.interrupts import interruptible_if_stuck
from conwaylab.system.streams import StrPath as StrPath

# Antivirus and indexers open each new file for a moment, and Windows cannot move an open one.
_RETRY_SECONDS = 0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 0.6


def why_unwritable(path: StrPath) -> str | None:
    """Permissions do not tell the whole story, so this makes and removes a draft."""
    if sys.platform == "win32" and (mark := re.search(r'[<>:"|?*]', os.path.basename(path))):
        return f"Windows does not allow {mark[0]} in a file's name"
    try:
        if os.path.isdir(path or os.curdir):
            return "it is a folder"
        if streams.is_stream(path):
            return streams.why_unwritable(path)
        target = Path(os.path.realpath(path))
        if not target.parent.is_dir():
            return "its folder does not exist"
        with suppress(FileNotFoundError):
            target.stat()
            if not os.access(target, os.W_OK):
                return "it is read-only"
        (draft := _draft_for(target)).touch(exist_ok=False)
    except OSError as error:
        is_denied = error.errno in (errno.EACCES, errno.EROFS)
        return "its folder is read-only" if is_denied else error.strerror
    remove(draft)
    return None


def is_same_file(first: StrPath, second: StrPath) -> bool:
    """Whether replacing one would replace the other. Neither need exist."""
    one, other = (os.path.normcase(os.path.realpath(path)) for path in (first, second))
    return one == other and not streams.is_stream(first)


@contextmanager
def replacing(path: StrPath, keeps_part: bool = False) -> Iterator[BinaryIO]:
    """A binary file that takes the place of `path` only once it is complete and on disk.

    With `keeps_part`, what has been written is kept after any failure of the system's, and the
    error says where: at `path` if there is no older file there, and otherwise beside it.
    """
    if streams.is_stream(path):
        with interruptible_if_stuck(), streams.opened(path) as file:
            yield file
        return
    target = Path(os.path.realpath(path))
    draft = _draft_for(target)
    try:
        with draft.open("xb") as file:
            _take_over_rights(draft, target)
            yield file
            file.flush()
            os.fsync(file.fileno())
        _put_in_place(draft, target)
    except OSError as error:
        if keeps_part and draft.exists() and draft.stat().st_size:
            raise OSError(error.errno, f"{error.strerror}, {_keep(draft, target)}") from error
        raise
    finally:
        remove(draft)


def remove(path: StrPath) -> None:
    """For a file that does no harm if it stays."""
    with suppress(OSError):
        _patiently(os.remove, path)


def _draft_for(target: Path) -> Path:
    return target.with_name(f".{target.name[:50]}.{os.urandom(4).hex()}.part")


def _take_over_rights(draft: Path, target: Path) -> None:
    """Give the draft the old file's group, owner and permissions, each as far as is allowed."""
    try:
        old = target.stat()
    except FileNotFoundError:
        return
    import shutil

    if sys.platform != "win32":
        for owner, group in ((-1, old.st_gid), (old.st_uid, -1)):
            with suppress(OSError):
                os.chown(draft, owner, group)
    with suppress(OSError):
        shutil.copystat(target, draft)
        os.utime(draft)


def _put_in_place(draft: Path, target: Path) -> None:
    try:
        _patiently(os.replace, draft, target)
    except OSError as error:
        is_held = sys.platform == "win32" and isinstance(error, PermissionError)
        cause = "another program has it open" if is_held else error.strerror
        raise OSError(error.errno, cause) from error


def _keep(draft: Path, target: Path) -> str:
    """Give the draft a name that it can keep, and return the words that tell which."""
    if not target.exists():
        draft.rename(target)
        return "so it holds only what was written until then"
    spare = draft.rename(target.with_stem(f"{target.stem[:50]}-{os.urandom(4).hex()}"))
    return f"so what was written is beside it, in {spare.name}"


def _patiently(action: Callable[..., None], *paths: StrPath) -> None:
    for seconds in _RETRY_SECONDS:
        with suppress(PermissionError):
            return action(*paths)
        time.sleep(seconds)
    return action(*paths)
