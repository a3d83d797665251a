"""Locks files, so that two processes do not work on the same file at once."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from conwaylab.system.folders import data_folder
from conwaylab.system.streams import StrPath


class FileInUse(Exception):
    """This error means that another job holds the file's lock."""


@contextmanager
def hold_file_lock(path: StrPath) -> Iterator[None]:
    """Hold the lock for `path` during this block, or raise FileInUse if another job holds it.

    The file itself is replaced at each save, so the lock is a separate file in the data folder. If
    that folder cannot be written, the block runs without a lock. The system frees the lock if the
    process is killed.
    """
    from filelock import FileLock, Timeout

    name = hashlib.sha256(os.fsencode(os.path.normcase(os.path.realpath(path)))).hexdigest()[:16]
    with ExitStack() as stack:
        try:
            lock = stack.enter_context(FileLock(data_folder() / f"{name}.lock", timeout=0))
        except Timeout:
            raise FileInUse from None
        except OSError:
            pass
        else:
            stack.callback(_remove_lock_file, lock.lock_file)
        yield


def _remove_lock_file(lock_file: str) -> None:
    with suppress(OSError):  # On Windows this fails, but releasing the lock removes the file.
        os.remove(lock_file)
