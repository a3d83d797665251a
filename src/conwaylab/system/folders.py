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
    return _our_folder(platformdirs.user_cache_path)


def data_folder() -> Path:
    """Return the folder for files that must last, such as autosaves."""
    return _our_folder(platformdirs.user_data_path)


def paths_in_variable(variable: str) -> list[str]:
    """Return the paths in an environment variable that has the same format as PATH."""
    entries = os.environ.get(variable, "").split(os.pathsep)
    return [os.path.expanduser(entry.strip('"')) for entry in entries if entry]


def _our_folder(find: Callable[..., Path]) -> Path:
    """Ask a platformdirs function for our folder, or raise an OSError if there is no home."""
    with suppress(RuntimeError, KeyError):
        if (folder := find("conwaylab", appauthor=False)).is_absolute():
            return folder
    raise FileNotFoundError(errno.ENOENT, "there is no home folder")
