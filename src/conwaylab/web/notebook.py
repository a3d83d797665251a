"""Defines `view`, which shows the editor in a notebook. The widget is imported only when used."""

from importlib.util import find_spec
from typing import Any

from conwaylab.catalog.loading import load
from conwaylab.core.errors import LifeError
from conwaylab.core.pattern import Pattern
from conwaylab.world.world import World


def view(world: World | Pattern | str) -> Any:
    """Return the browser editor as a notebook widget, which edits `world` in place.

    A Pattern, a name or a text is put in a new World. The widget's `world` is the one being edited.
    """
    if isinstance(world, str):
        world = load(world)
    if not isinstance(world, World | Pattern):
        raise LifeError(f"view takes a World or a Pattern, not {type(world).__name__}")
    if not find_spec("anywidget"):
        raise LifeError("view needs the notebook extra: pip install 'conwaylab[notebook]'")
    from conwaylab.web.widget import EditorWidget

    return EditorWidget(world if isinstance(world, World) else World(world))
