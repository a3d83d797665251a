"""Writes files atomically, so that a failure leaves the old file intact.

The new contents go to a hidden temporary file beside the target, which is then renamed over it. A
stream, such as a pipe or a device, cannot be replaced and is written directly.
"""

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
from conwaylab.system.interrupts import allow_interrupts_if_blocked
from conwaylab.system.streams import StrPath as StrPath

# Antivirus programs and indexers briefly open each new file, and Windows cannot move or remove an
# open file. These are the pauses between attempts.
_RETRY_SECONDS = 0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 0.6


def why_unwritable(path: StrPath) -> str | None:
    """Return the reason why `path` cannot be written, or None if it can.

    Permission bits are not conclusive, so this also creates and removes a temporary file.
    """
    if sys.platform == "win32" and (forbidden := re.search(r'[<>:"|?*]', os.path.basename(path))):
        return f"Windows does not allow {forbidden[0]} in a file's name"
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
        temporary = _temporary_path(target)
        temporary.touch(exist_ok=False)
    except OSError as error:
        is_denied = error.errno in (errno.EACCES, errno.EROFS)
        return "its folder is read-only" if is_denied else error.strerror
    remove_if_possible(temporary)
    return None


def is_same_file(first: StrPath, second: StrPath) -> bool:
    """Return whether replacing one path would replace the other. Neither has to exist."""
    first_real, second_real = (os.path.normcase(os.path.realpath(path)) for path in (first, second))
    return first_real == second_real and not streams.is_stream(first)


@contextmanager
def replace_atomically(path: StrPath, keep_partial: bool = False) -> Iterator[BinaryIO]:
    """Yield a binary file that replaces `path` only once it is complete and on disk.

    If `keep_partial` is true, the partial file is kept after an OSError, and the error says where:
    at `path` if there is no older file there, and otherwise beside it.
    """
    if streams.is_stream(path):
        with allow_interrupts_if_blocked(), streams.open_for_writing(path) as file:
            yield file
        return
    target = Path(os.path.realpath(path))
    temporary = _temporary_path(target)
    try:
        with temporary.open("xb") as file:
            with suppress(FileNotFoundError):  # There may be no older file.
                _copy_permissions(temporary, target)
            yield file
            file.flush()
            os.fsync(file.fileno())
        _replace_target(temporary, target)
    except OSError as error:
        if keep_partial and temporary.exists() and temporary.stat().st_size:
            outcome = _keep_partial_file(temporary, target)
            raise OSError(error.errno, f"{error.strerror}, {outcome}") from error
        raise
    finally:
        remove_if_possible(temporary)


def remove_if_possible(path: StrPath) -> None:
    """Remove a file that is harmless if left, ignoring any failure."""
    with suppress(OSError):
        _call_with_retries(os.remove, path)


def _temporary_path(target: Path) -> Path:
    """Return a random hidden name in the same folder as `target`."""
    return target.with_name(f".{target.name[:50]}.{os.urandom(4).hex()}.part")


def _copy_permissions(temporary: Path, target: Path) -> None:
    """Give the temporary file the target's group, owner and permissions, as far as is allowed."""
    old = target.stat()
    import shutil

    if sys.platform != "win32":
        # Group and owner are set separately, since one may be allowed without the other.
        for owner, group in ((-1, old.st_gid), (old.st_uid, -1)):
            with suppress(OSError):
                os.chown(temporary, owner, group)
    with suppress(OSError):
        shutil.copystat(target, temporary)
        os.utime(temporary)  # copystat copied the old times too, so set them to now.


def _replace_target(temporary: Path, target: Path) -> None:
    """Rename the temporary file over the target, or raise an OSError that names the cause."""
    try:
        _call_with_retries(os.replace, temporary, target)
    except OSError as error:
        is_in_use = sys.platform == "win32" and isinstance(error, PermissionError)
        cause = "another program has it open" if is_in_use else error.strerror
        raise OSError(error.errno, cause) from error


def _keep_partial_file(temporary: Path, target: Path) -> str:
    """Give an incomplete file a permanent name, and return a clause that says where it is."""
    if not target.exists():
        temporary.rename(target)
        return "so it holds only what was written until then"
    sibling = temporary.rename(target.with_stem(f"{target.stem[:50]}-{os.urandom(4).hex()}"))
    return f"so what was written is beside it, in {sibling.name}"


def _call_with_retries(action: Callable[..., None], *paths: StrPath) -> None:
    """Call `action(*paths)`, trying again after a pause whenever it raises PermissionError."""
    for seconds in _RETRY_SECONDS:
        with suppress(PermissionError):
            return action(*paths)
        time.sleep(seconds)
    return action(*paths)
