"""The folders that `golly.getdir` names, and the folder of Golly's own Python scripts."""

import os
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

from conwaylab.core.errors import LifeError, quoted
from conwaylab.system.folders import data_folder, paths_in_variable
from conwaylab.system.golly import golly_folder

_SCRIPTS = os.path.join("Scripts", "Python")
_RULES_VARIABLE = "CONWAYLAB_RULES"
_IN_DATA_FOLDER = {"data": "", "rules": "Rules", "download": "Downloads"}
# Golly still accepts these older names for "files".
_ALIASES = {"patterns": "files", "scripts": "files"}
_NAMES = "app", "data", "temp", "rules", "files", "download"
_MOVABLE = "rules", "files", "download"


def golly_data_folder(name: str = "data") -> Path:
    """Return our stand-in for Golly's "data", "rules" or "download" folder. It may not exist yet.

    A script therefore never overwrites the rules or the settings of the user's own Golly.
    """
    return data_folder() / "golly" / _IN_DATA_FOLDER[name]


def find_golly_scripts(script: Path) -> Path | None:
    """Return Golly's `Scripts/Python`: the one that the script came with, or an installed one."""
    above = (folder.parent / _SCRIPTS for folder in script.parents if folder.name == "Scripts")
    found = next((each for each in above if os.path.isdir(each / "glife")), golly_folder(_SCRIPTS))
    return Path(found) if found else None


class Folders:
    """Folders has the folders of one run of a script. `cleanup` undoes what they change.

    While it is open, rule tables are also looked for in the "rules" folder and in Golly's own.
    """

    def __init__(self, golly_scripts: Path | None, cleanup: ExitStack) -> None:
        self._cleanup = cleanup
        patterns = golly_folder("Patterns")
        installed = Path(patterns).parent if patterns else None
        app = golly_scripts.parents[1] if golly_scripts else installed
        self._paths: dict[str, Path] = {"app": app, "files": app} if app else {}
        # The script runs in another folder, where a relative path would mean something else.
        self._other_rules = list(map(os.path.abspath, paths_in_variable(_RULES_VARIABLE)))
        if app and app != installed:
            self._other_rules.append(str(app / "Rules"))
        cleanup.callback(_set_rules_variable, os.environ.get(_RULES_VARIABLE))
        _set_rules_variable(os.pathsep.join(self._other_rules))
        with suppress(OSError):  # There may be no home folder.
            self._use_rules_folder(golly_data_folder("rules"))

    def path_of(self, name: str) -> str:
        """Return the path of a folder, with a final separator. Ours are made when first wanted."""
        name = _checked_name(name)
        if name not in self._paths:
            if name == "temp":
                temporary = tempfile.TemporaryDirectory(
                    prefix="conwaylab-", ignore_cleanup_errors=True
                )
                folder = Path(self._cleanup.enter_context(temporary))
            else:
                folder = golly_data_folder(name if name in _IN_DATA_FOLDER else "data")
                folder.mkdir(parents=True, exist_ok=True)
            self._paths[name] = folder
        return os.path.join(self._paths[name], "")

    def move(self, name: str, path: str) -> None:
        """Use another folder for the rest of the run."""
        if (name := _checked_name(name)) not in _MOVABLE:
            raise LifeError(f"the {name} folder cannot be changed")
        if not os.path.isdir(path):
            raise LifeError(f"there is no folder {quoted(path, 200)}")
        self._paths[name] = Path(path).absolute()
        if name == "rules":
            self._use_rules_folder(self._paths[name])

    def _use_rules_folder(self, folder: Path) -> None:
        _set_rules_variable(os.pathsep.join([str(folder), *self._other_rules]))


def _set_rules_variable(value: str | None) -> None:
    if value is None:
        os.environ.pop(_RULES_VARIABLE, None)
    else:
        os.environ[_RULES_VARIABLE] = value


def _checked_name(name: str) -> str:
    if (known := _ALIASES.get(name, name)) not in _NAMES:
        raise LifeError(f"unknown folder {quoted(name)}: choose from {', '.join(_NAMES)}")
    return known
