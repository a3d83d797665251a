"""When a long job saves its progress. The saving is there to protect the job, so never ends it."""

import os
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from conwaylab.core.errors import LifeError, LifeWarning, quoted
from conwaylab.files.access import file_name, require_writable
from conwaylab.system.files import StrPath
from conwaylab.system.locks import FileInUse, hold_file_lock
from conwaylab.system.streams import is_stream

_LEAST_SECONDS = 1.0
_RUNNING_PER_SAVING = 20
_RUNNING_PER_FAILURE = 2  # which is mostly waiting, and leaves the work unprotected


class CheckpointInUse(LifeError):
    """Another job is saving to this checkpoint."""


@contextmanager
def holding_checkpoint(path: StrPath | None) -> Iterator[StrPath | None]:
    """Yield the path of a checkpoint that no other job can resume or overwrite meanwhile."""
    if path is None or is_stream(file_name(path)):
        yield path
        return
    try:
        with hold_file_lock(path):
            yield path
    except FileInUse:
        raise CheckpointInUse(
            f"another job is using the checkpoint {quoted(path, 200)}: "
            "wait for it to end, or name another"
        ) from None


def has_checkpoint(path: StrPath) -> bool:
    """Whether there is anything to resume from. A place that cannot keep one is refused."""
    require_writable(name := file_name(path))
    if is_stream(name) and name.lower() != os.devnull:
        raise LifeError(f"a checkpoint is read back, so it must be a file, not {quoted(path, 200)}")
    return os.path.isfile(name) and os.path.getsize(name) > 0


class PeriodicSave:
    """A failure is a warning, given once until a save works again."""

    def __init__(self, save: Callable[[], object]) -> None:
        self._save, self._is_failing = save, False
        self._due = time.perf_counter() + _LEAST_SECONDS

    def if_due(self) -> None:
        if (start := time.perf_counter()) < self._due:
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
        ratio = _RUNNING_PER_FAILURE if self._is_failing else _RUNNING_PER_SAVING
        self._due = end + max(_LEAST_SECONDS, ratio * (end - start))
