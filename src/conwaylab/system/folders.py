"""The user's own folders. None of them need exist yet."""

import os
from contextlib import suppress
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    if chosen := os.environ.get("CONWAYLAB_CACHE"):
        return Path(chosen)
    with suppress(RuntimeError, KeyError):
        if (folder := platformdirs.user_cache_path("conwaylab")).is_absolute():
            return folder
    raise FileNotFoundError("there is no home folder")


def checkpoint_folder() -> Path:
    return platformdirs.user_data_path("conwaylab")


def autosave_folder() -> Path:
    return platformdirs.user_data_path("conwaylab", appauthor=False) / "autosave"
