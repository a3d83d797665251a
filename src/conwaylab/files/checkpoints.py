"""Locking a long job's checkpoint, and deciding when to save it.

A *checkpoint* is a file from which an interrupted job can resume. It exists to protect the job, so
a failure to save it never ends the job.
"""

import hashlib
import os
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

from conwaylab.core.errors import LifeError, LifeWarning, quoted
from conwaylab.files.access import file_name, require_writable
from conwaylab.system.folders import data_folder
from conwaylab.system.streams import StrPath, is_stream

_MIN_INTERVAL_SECONDS = 1.0
# After a save, the job runs for this many times as long as the save took. A failed save is retried
# sooner, because its time was mostly spent waiting, and the work is unprotected meanwhile.
_RUN_TO_SAVE_RATIO = 20
_RUN_TO_FAILURE_RATIO = 2


class CheckpointInUse(LifeError):
    """Another job is saving to this checkpoint."""


@contextmanager
def lock_checkpoint(path: StrPath | None) -> Iterator[StrPath | None]:
    """Lock a checkpoint against other jobs while the block runs, and yield its path."""
    with ExitStack() as stack:
        if path is not None and not is_stream(file_name(path)):
            _acquire_lock(path, stack)
        yield path


def _acquire_lock(path: StrPath, stack: ExitStack) -> None:
    """Hold a checkpoint's lock until `stack` closes, or raise CheckpointInUse.

    The checkpoint is replaced at each save, so the lock is a separate file in the data folder. If
    that folder cannot be written, the job runs without a lock. The system frees the lock if the
    process is killed.
    """
    from filelock import FileLock, Timeout

    name = hashlib.sha256(os.fsencode(os.path.normcase(os.path.realpath(path)))).hexdigest()[:16]
    try:
        lock = stack.enter_context(FileLock(data_folder() / f"{name}.lock", timeout=0))
    except Timeout:
        raise CheckpointInUse(
            f"another job is using the checkpoint {quoted(path, 200)}: "
            "wait for it to end, or name another"
        ) from None
    except OSError:
        return
    stack.callback(_remove_lock_file, lock.lock_file)


def _remove_lock_file(lock_file: str) -> None:
    with suppress(OSError):  # On Windows this fails, but releasing the lock removes the file.
        os.remove(lock_file)


def has_checkpoint(path: StrPath) -> bool:
    """Return whether there is a checkpoint to resume from.

    Raise a LifeError if the path cannot hold one, for example because it is a pipe.
    """
    name = file_name(path)
    require_writable(name)
    if is_stream(name) and name.lower() != os.devnull:
        raise LifeError(f"a checkpoint is read back, so it must be a file, not {quoted(path, 200)}")
    return os.path.isfile(name) and os.path.getsize(name) > 0


class PeriodicSave:
    """A PeriodicSave calls `save` now and then, so that saving takes a small part of a job's time.

    A failure is reported as a warning, which is not repeated until a save has worked again.
    """

    def __init__(self, save: Callable[[], object]) -> None:
        self._save = save
        self._is_failing = False
        self._due_time = time.perf_counter() + _MIN_INTERVAL_SECONDS

    def save_if_due(self) -> None:
        """Save if it is time to. The job calls this whenever it is in a state that can be saved."""
        start = time.perf_counter()
        if start < self._due_time:
            return
        try:
            self._save()
            self._is_failing = False
        except (LifeError, MemoryError) as error:
            if not self._is_failing:
                cause = error if isinstance(error, LifeError) else "out of memory"
                message = f"The checkpoint is not saved, and will be tried again: {cause}"
                warnings.warn(message, LifeWarning, stacklevel=2)
            self._is_failing = True
        end = time.perf_counter()
        ratio = _RUN_TO_FAILURE_RATIO if self._is_failing else _RUN_TO_SAVE_RATIO
        self._due_time = end + max(_MIN_INTERVAL_SECONDS, ratio * (end - start))
