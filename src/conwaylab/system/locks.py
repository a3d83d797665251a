"""Telling other processes that a file is in use."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from conwaylab.system.folders import data_folder
from conwaylab.system.streams import StrPath


class FileInUse(Exception):
    """Another job holds the lock."""


@contextmanager
def locked(path: StrPath) -> Iterator[None]:
    """Hold a file's lock for this block. The system frees it if the process is killed.

    The file itself is replaced at each save, so the lock is a file of its own, in the data folder.
    Where that cannot be written, the block runs without a lock.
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
            stack.callback(_remove, lock.lock_file)
        yield


def _remove(lock_file: str) -> None:
    with suppress(OSError):  # on Windows it goes when it is released
        os.remove(lock_file)
