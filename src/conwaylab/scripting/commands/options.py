"""Golly's named options. Most are about its window, so they are only remembered and given back."""

from typing import NamedTuple

from conwaylab.core.errors import LifeError, quoted
from conwaylab.scripting.workspace import Workspace


class Option(NamedTuple):
    """An Option has a range, to which any value is limited. Each layer may have its own value."""

    default: int
    least: int = 0
    most: int = 1
    is_per_layer: bool = False


_ON_AT_FIRST = (
    "restoreview", "savexrle", "showboldlines", "showcellborders", "showeditbar", "showfiles",
    "showgrid", "showpopulation", "showprogress", "showscrollbars", "showstatusbar", "showtoolbar",
    "synccursors",
)  # fmt: skip
_OFF_AT_FIRST = (
    "fullscreen", "showallstates", "showexact", "showicons", "showlayerbar", "showoverlay",
    "showscripts", "showtimeline", "smartscale", "stacklayers", "swapcolors", "switchlayers",
    "syncviews", "tilelayers",
)  # fmt: skip
_OPTIONS = {
    **dict.fromkeys(_ON_AT_FIRST, Option(1)),
    **dict.fromkeys(_OFF_AT_FIRST, Option(0)),
    **dict.fromkeys(("autofit", "hyperspeed", "showhashinfo"), Option(0, is_per_layer=True)),
    "boldspacing": Option(10, 2, 1000),
    "drawingstate": Option(1, 0, 255, is_per_layer=True),
    "maxdelay": Option(2000, 0, 5000),
    "mindelay": Option(250, 0, 5000),
    "opacity": Option(50, 1, 100),
    "showbuttons": Option(1, 0, 4),
}
_ALIASES = {"showpatterns": "showfiles"}


def _find_option(workspace: Workspace, name: str) -> tuple[str, Option, dict[str, int]]:
    """Return an option's present name, its range under the current rule, and where it is kept."""
    name = _ALIASES.get(name, name)
    if not (option := _OPTIONS.get(name)):
        raise LifeError(f"unknown option {quoted(name)}")
    if name == "drawingstate":
        option = option._replace(most=workspace.universe.rule.states - 1)
    return name, option, workspace.layer.options if option.is_per_layer else workspace.options


def option_value(workspace: Workspace, name: str) -> int:
    name, option, values = _find_option(workspace, name)
    return min(values.get(name, option.default), option.most)


def set_option(workspace: Workspace, name: str, value: int) -> None:
    name, option, values = _find_option(workspace, name)
    values[name] = min(max(value, option.least), option.most)
