"""Defines `view`, which shows the editor in a notebook. The widget is imported only when used."""

from importlib.util import find_spec
from typing import Any

from conwaylab.catalog.loading import load
from conwaylab.core.errors import LifeError
from conwaylab.world.sources import Cells, are_cells
from conwaylab.world.world import World


def view(world: World | Cells | str) -> Any:
    """Return the browser editor as a notebook widget, which edits `world` in place.

    A Pattern, a Frame, an array, a name or a text is put in a new World, so an array becomes a
    board of its size and is not changed. The widget's `world` is the one being edited. A
    saved notebook keeps a picture of the world as it was when the widget was displayed.
    """
    if isinstance(world, str):
        world = load(world)
    if not are_cells(world):
        raise LifeError(f"view takes a World, a Pattern or an array, not {type(world).__name__}")
    if not find_spec("anywidget"):
        raise LifeError("view needs the notebook extra: pip install 'conwaylab[notebook]'")
    from conwaylab.web.widget import EditorWidget

    return EditorWidget(world if isinstance(world, World) else World(world))
