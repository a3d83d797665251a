"""Pipes, devices and open descriptors, which are written to and never replaced."""

import errno
import os
import re
import sys
from contextlib import suppress
from typing import BinaryIO, NamedTuple, TextIO

StrPath = str | os.PathLike[str]

_DESCRIPTOR = re.compile(r"(?:/dev|(/proc/[0-9]+)(?:/task/[0-9]+)?)/fd/([0-9]{1,9})")
_MOST_LINKS = 40


class _Descriptor(NamedTuple):
    number: int
    is_ours: bool


def _descriptor_at(path: StrPath) -> _Descriptor | None:
    """Links are followed one at a time, since the last leads on to the file that is open."""
    for _ in range(_MOST_LINKS):
        folder = os.path.realpath(os.path.dirname(path))
        if match := _DESCRIPTOR.fullmatch(os.path.join(folder, os.path.basename(path))):
            return _Descriptor(int(match[2]), match[1] in (None, os.path.realpath("/proc/self")))
        if not os.path.islink(path):
            break
        path = os.path.join(folder, os.readlink(path))
    return None


def is_stream(path: StrPath) -> bool:
    is_special = os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path))
    return is_special or _descriptor_at(path) is not None


def why_unwritable(path: StrPath) -> str | None:
    if not os.path.exists(path):
        return "that descriptor is not open"
    descriptor = _descriptor_at(path)
    if sys.platform != "win32" and descriptor and descriptor.is_ours:
        import fcntl

        can_write = fcntl.fcntl(descriptor.number, fcntl.F_GETFL) & (os.O_WRONLY | os.O_RDWR)
        return None if can_write else "it is open only for reading"
    return None if os.access(path, os.W_OK) else "it is read-only"


def opened(path: StrPath) -> BinaryIO:
    """Opening a descriptor by its name would start at the top of its file, so it is copied."""
    descriptor = _descriptor_at(path)
    if not descriptor:
        return open(path, "wb")
    if not descriptor.is_ours:
        return open(path, "ab")
    if descriptor.number == 1 and sys.stdout:
        sys.stdout.flush()  # what was printed before comes first
    return open(os.dup(descriptor.number), "wb")


def is_broken_pipe(error: BaseException | None) -> bool:
    """Whether a write to a stream failed because its reader has gone."""
    codes = (errno.EPIPE, errno.EINVAL) if sys.platform == "win32" else (errno.EPIPE,)
    return isinstance(error, OSError) and error.errno in codes


def discard(stream: TextIO) -> None:
    """Send all that is left for a failed stream nowhere, lest it fail again at exit."""
    with suppress(OSError), open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())
