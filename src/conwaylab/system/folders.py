"""The user's own folders. None of them need exist yet. With no home, each raises an OSError."""

import errno
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    if chosen := os.environ.get("CONWAYLAB_CACHE"):
        return Path(chosen)
    return _in_home(lambda: platformdirs.user_cache_path("conwaylab", appauthor=False))


def data_folder() -> Path:
    return _in_home(lambda: platformdirs.user_data_path("conwaylab", appauthor=False))


def listed_in(variable: str) -> list[str]:
    """The paths in an environment variable that lists them as PATH does."""
    given = os.environ.get(variable, "").split(os.pathsep)
    return [os.path.expanduser(each.strip('"')) for each in given if each]


def _in_home(find: Callable[[], Path]) -> Path:
    with suppress(RuntimeError, KeyError):
        if (folder := find()).is_absolute():
            return folder
    raise FileNotFoundError(errno.ENOENT, "there is no home folder")
