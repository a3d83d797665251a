"""Handles output to streams, which are written in place and never replaced as files are.

A stream is a pipe, a device, or a path that names an open file descriptor, such as `/dev/stdout` or
`/proc/123/fd/4`.
"""

import errno
import os
import re
import sys
from contextlib import suppress
from typing import BinaryIO, NamedTuple, TextIO

StrPath = str | os.PathLike[str]

_DESCRIPTOR_PATH = re.compile(r"(?:/dev|(/proc/[0-9]+)(?:/task/[0-9]+)?)/fd/([0-9]{1,9})")
_MAX_SYMLINKS = 40


class _Descriptor(NamedTuple):
    """A _Descriptor is a file descriptor's number, and whether it belongs to this process."""

    number: int
    is_ours: bool


def _descriptor_at(path: StrPath) -> _Descriptor | None:
    """Return the file descriptor that `path` names, or None if it names none.

    Symbolic links are followed one at a time. Resolving them all would go past the descriptor to
    the file that it has open.
    """
    for _ in range(_MAX_SYMLINKS):
        folder = os.path.realpath(os.path.dirname(path))
        if match := _DESCRIPTOR_PATH.fullmatch(os.path.join(folder, os.path.basename(path))):
            return _Descriptor(int(match[2]), match[1] in (None, os.path.realpath("/proc/self")))
        if not os.path.islink(path):
            break
        path = os.path.join(folder, os.readlink(path))
    return None


def is_stream(path: StrPath) -> bool:
    """Return whether `path` names a pipe, a device or a file descriptor."""
    is_special = os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path))
    return is_special or _descriptor_at(path) is not None


def why_unwritable(path: StrPath) -> str | None:
    """Return the reason why the stream at `path` cannot be written, or None if it can."""
    if not os.path.exists(path):
        return "that descriptor is not open"
    descriptor = _descriptor_at(path)
    if sys.platform != "win32" and descriptor and descriptor.is_ours:
        import fcntl

        can_write = fcntl.fcntl(descriptor.number, fcntl.F_GETFL) & (os.O_WRONLY | os.O_RDWR)
        return None if can_write else "it is open only for reading"
    return None if os.access(path, os.W_OK) else "it is read-only"


def open_for_writing(path: StrPath) -> BinaryIO:
    """Open a stream for writing, without losing what has been written to it already.

    Opening a descriptor by its path would start at the beginning of its file. So a descriptor of
    this process is duplicated, and that of another process is opened for appending.
    """
    descriptor = _descriptor_at(path)
    if not descriptor:
        return open(path, "wb")
    if not descriptor.is_ours:
        return open(path, "ab")
    if descriptor.number == 1 and sys.stdout:
        sys.stdout.flush()  # Text that has been printed already must come first.
    return open(os.dup(descriptor.number), "wb")


def is_broken_pipe(error: BaseException | None) -> bool:
    """Return whether `error` means that a stream's reader has closed its end."""
    codes = (errno.EPIPE, errno.EINVAL) if sys.platform == "win32" else (errno.EPIPE,)
    return isinstance(error, OSError) and error.errno in codes


def redirect_to_null(stream: TextIO) -> None:
    """Redirect a failed stream to the null device, so that it cannot fail again at exit."""
    with suppress(OSError), open(os.devnull, "wb") as null_device:
        os.dup2(null_device.fileno(), stream.fileno())
