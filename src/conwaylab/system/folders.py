"""Finds the user's cache and data folders, and folders that the environment lists.

A folder that is returned may not exist yet. `cache_folder` and `data_folder` raise an OSError if
they need the user's home folder and there is none.
"""

import errno
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    """Return the folder for files that can be made again. CONWAYLAB_CACHE overrides it."""
    if override := os.environ.get("CONWAYLAB_CACHE"):
        return Path(override)
    return _require_home(lambda: platformdirs.user_cache_path("conwaylab", appauthor=False))


def data_folder() -> Path:
    """Return the folder for files that must last, such as autosaves."""
    return _require_home(lambda: platformdirs.user_data_path("conwaylab", appauthor=False))


def paths_in_variable(variable: str) -> list[str]:
    """Return the paths in an environment variable that has the same format as PATH."""
    entries = os.environ.get(variable, "").split(os.pathsep)
    return [os.path.expanduser(entry.strip('"')) for entry in entries if entry]


def _require_home(find: Callable[[], Path]) -> Path:
    """Return the folder that `find` gives, or raise FileNotFoundError if there is no home."""
    with suppress(RuntimeError, KeyError):
        if (folder := find()).is_absolute():
            return folder
    raise FileNotFoundError(errno.ENOENT, "there is no home folder")
