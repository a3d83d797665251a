"""The functions of the `golly` module, in groups.

Each public method of a group is one function, with the name and the parameters that Golly's help
gives it. A method raises LifeError, which the script receives as Golly's RuntimeError.
`arguments.py`, `options.py` and `rule_changes.py` have what the groups share.
"""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from types import ModuleType
from typing import Any

from conwaylab.core.errors import LifeError
from conwaylab.scripting.commands.cells import CellCommands
from conwaylab.scripting.commands.control import ControlCommands
from conwaylab.scripting.commands.filing import FilingCommands
from conwaylab.scripting.commands.interaction import InteractionCommands
from conwaylab.scripting.commands.layers import LayerCommands
from conwaylab.scripting.commands.selection import SelectionCommands
from conwaylab.scripting.commands.settings import SettingsCommands
from conwaylab.scripting.commands.viewing import ViewingCommands
from conwaylab.scripting.folders import Folders
from conwaylab.scripting.workspace import Workspace


def make_golly_module(
    workspace: Workspace, folders: Folders, run_script: Callable[[Path], None]
) -> ModuleType:
    """Return a `golly` module that works on this workspace. `run_script` serves its `open`."""
    groups = (
        CellCommands(workspace),
        ControlCommands(workspace),
        FilingCommands(workspace, folders, run_script),
        InteractionCommands(workspace),
        LayerCommands(workspace),
        SelectionCommands(workspace),
        SettingsCommands(workspace),
        ViewingCommands(workspace),
    )
    module = ModuleType("golly", "Golly's scripting functions, as conwaylab provides them.")
    for group in groups:
        for name in vars(type(group)):
            if not name.startswith("_"):
                setattr(module, name, _as_function(getattr(group, name), workspace))
    return module


def _as_function(method: Callable[..., Any], workspace: Workspace) -> Callable[..., Any]:
    @wraps(method)
    def function(*arguments: Any, **keywords: Any) -> Any:
        try:
            result = method(*arguments, **keywords)
        except LifeError as error:
            message = f"{method.__name__}: {error}"
        else:
            if workspace.updates_automatically:
                workspace.update()
            return result
        raise RuntimeError(message)  # Out here, it is not chained to our own error.

    return function
