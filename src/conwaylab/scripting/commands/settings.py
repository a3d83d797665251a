"""The functions for options, colours and the cursor, which are remembered but not shown."""

from collections.abc import Sequence
from operator import index

from conwaylab.core.errors import LifeError, quoted
from conwaylab.core.rule import Colour
from conwaylab.scripting.algorithms import ALGORITHMS, HASHLIFE, QUICKLIFE
from conwaylab.scripting.cell_lists import as_integers
from conwaylab.scripting.commands.arguments import as_index, as_string
from conwaylab.scripting.commands.options import option_value, set_option
from conwaylab.scripting.commands.rule_changes import change_algorithm
from conwaylab.scripting.workspace import Workspace

_CURSORS = "Draw", "Pick", "Select", "Move", "Zoom In", "Zoom Out"
_BACKGROUND = 48, 48, 48
_NAMED_COLOURS = {"border": (128, 128, 128), "paste": (255, 0, 0), "select": (75, 175, 0)} | {
    algorithm.name: algorithm.status_colour for algorithm in ALGORITHMS
}
# Golly still accepts these older names, for the colours of two states and of two algorithms.
_OLD_STATE_NAMES = {"deadcells": 0, "livecells": 1} | {f"livecells{n}": 1 for n in range(10)}
_OLD_ALGORITHM_NAMES = {"hashing": HASHLIFE.name, "nothashing": QUICKLIFE.name}


class SettingsCommands:
    """SettingsCommands has the functions for options, colours and the cursor."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._named_colours = dict(_NAMED_COLOURS)

    def setoption(self, name: str, value: int) -> int:
        """Set an option, and return the value that it had."""
        old = self.getoption(name)
        if name != "hashing":
            set_option(self._workspace, name, index(value))
        elif bool(value) != old:  # This older option chooses between two algorithms.
            change_algorithm(self._workspace, HASHLIFE if value else QUICKLIFE)
        return old

    def getoption(self, name: str) -> int:
        """Return an option's value."""
        if as_string(name) == "hashing":
            return int(self._workspace.contents.algorithm is HASHLIFE)
        return option_value(self._workspace, name)

    def setcursor(self, string: str) -> str:
        """Choose the cursor by name, and return the name of the one before."""
        if as_string(string) not in _CURSORS:
            raise LifeError(f"unknown cursor {quoted(string)}: choose from {', '.join(_CURSORS)}")
        old, self._workspace.layer.cursor = self.getcursor(), string
        return old

    def getcursor(self) -> str:
        """Return the cursor's name."""
        return self._workspace.layer.cursor

    def setcolor(self, name: str, r: int, g: int, b: int) -> Colour:
        """Set one of the window's colours, and return the one that it had."""
        old, colour = self.getcolor(name), _as_colour([r, g, b])
        if name in _OLD_STATE_NAMES:
            self._workspace.contents.colours[_OLD_STATE_NAMES[name]] = colour
        else:
            self._named_colours[_OLD_ALGORITHM_NAMES.get(name, name)] = colour
        return old

    def getcolor(self, name: str) -> Colour:
        """Return one of the window's colours."""
        if as_string(name) in _OLD_STATE_NAMES:
            return self._colour_of(_OLD_STATE_NAMES[name])
        if colour := self._named_colours.get(_OLD_ALGORITHM_NAMES.get(name, name)):
            return colour
        raise LifeError(f"unknown colour {quoted(name)}: choose from {', '.join(_NAMED_COLOURS)}")

    def setcolors(self, color_list: Sequence[int]) -> None:
        """Colour the layer's states, from [state, r, g, b, ...] or a gradient's two colours.

        State -1 stands for every live state, and an empty list restores the rule's colours.
        """
        numbers = as_integers(color_list)
        colours, count = self._workspace.contents.colours, self._workspace.universe.rule.states
        if not numbers:
            colours.clear()
        elif len(numbers) == 6:
            ends = _as_colour(numbers[:3]), _as_colour(numbers[3:])
            colours |= {state: _in_gradient(ends, state, count) for state in range(1, count)}
        elif len(numbers) % 4:
            raise LifeError(f"the list needs 6 numbers or a multiple of 4, not {len(numbers)}")
        else:
            for start in range(0, len(numbers), 4):
                state, *channels = numbers[start : start + 4]
                states = range(1, count) if state == -1 else [as_index(state, "a state", count)]
                colours |= dict.fromkeys(states, _as_colour(channels))

    def getcolors(self, state: int = -1) -> list[int]:
        """Return [state, r, g, b] for one state, or the same for every state in one list."""
        count = self._workspace.universe.rule.states
        states = range(count) if state == -1 else [as_index(state, "a state", count)]
        return [number for each in states for number in (each, *self._colour_of(each))]

    def _colour_of(self, state: int) -> Colour:
        contents, rule = self._workspace.contents, self._workspace.universe.rule
        if colour := contents.colours.get(state) or rule.colours[state].colour:
            return colour
        gradient = contents.algorithm.gradient
        return _in_gradient(gradient, state, rule.states) if state else _BACKGROUND


def _as_colour(channels: Sequence[int]) -> Colour:
    red, green, blue = (as_index(each, "red, green and blue", 256) for each in channels)
    return red, green, blue


def _in_gradient(ends: tuple[Colour, Colour], state: int, state_count: int) -> Colour:
    """Return a live state's colour, if the first and the last live state have these colours."""
    share = (state - 1) / max(state_count - 2, 1)
    channels = zip(*ends, strict=True)
    red, green, blue = (int(first + share * (last - first) + 0.5) for first, last in channels)
    return red, green, blue
