"""Keeps the View panel's settings in `preferences.json`, in the data folder.

A browser would store them by the server's port, which differs each time that the editor starts.
"""

import json
from contextlib import suppress
from pathlib import Path

from conwaylab.core.errors import RunError
from conwaylab.files.access import atomic_write
from conwaylab.system.folders import data_folder

Preferences = dict[str, bool | str]

# These are the values that each setting can have. Its name is the id of its control on the page.
_CHOICES: dict[str, tuple[bool | str, ...]] = {
    "theme": ("auto", "light", "dark"),
    **dict.fromkeys(("grid", "trails", "changes", "explains"), (False, True)),
}


def valid_settings(settings: object) -> Preferences:
    """Return the entries of a JSON object that give a known setting one of its values."""
    if not isinstance(settings, dict):
        return {}
    return {name: value for name, value in settings.items() if value in _CHOICES.get(name, ())}


def read() -> Preferences:
    """Return the settings that the user has changed. A missing or damaged file has none."""
    with suppress(OSError, ValueError, RecursionError):
        return valid_settings(json.loads(_path().read_bytes()))
    return {}


def update(changes: Preferences) -> None:
    """Save some settings, and keep the others as they are in the file."""
    try:
        path = _path()
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise RunError(f"cannot save the view's settings: {error.strerror}") from None
    text = json.dumps(read() | changes, indent=2)
    with atomic_write(path) as file:
        file.write(f"{text}\n".encode())


def _path() -> Path:
    return data_folder() / "preferences.json"
