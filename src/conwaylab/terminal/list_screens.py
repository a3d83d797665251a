"""The list screens of `life play`, which replace the cells until they are closed.

Each has `hints` for the footer, a `lines` method that returns its text for a given height, and a
`press` method that handles a key.
"""

from collections.abc import Callable

from conwaylab.core.rule import Rule
from conwaylab.player.recent_works import Summary, scale_to_fit
from conwaylab.render.text import draw_cells

KEY_HELP = """\
Enter      run or stop               click, drag   draw or erase
Space      step                      h j k l       move the cursor
B          step back, find a parent  Shift+arrows  the same
R          reset                     D or C        flip the cell, or paste
G          go to a generation        P             pen down or up
+ -        faster, slower            V, Ctrl+drag  select
                                     M, Ctrl+drag  move the selection
] [ wheel  zoom in, out              Ctrl+A        select all
arrows     pan (or right-drag)       Ctrl+X C V    cut, copy, paste
F          fit                       > <           rotate the selection or paste
T          follow                    X Y           flip it
                                     Delete        clear the selection
S          save                      Esc           put it down, hide the cursor
O          open a file or a name     Ctrl+Z Y      undo, redo
A          autosaved works           N             clear
U          change the rule           %             fill at random
W          change the board          Z , . 0-9     choose the state to draw in
I          identify                  /             find and replace
E          explain the cell          ? Q           these keys, quit"""

_SCROLL_STEPS = {"up": -1, "down": 1}
_PICTURE_COLUMNS, _PICTURE_ROWS = 12, 3


class KeyList:
    """A KeyList shows the help for the keys, and can be scrolled."""

    hints = "Up and Down scroll · Esc goes back · Q quits"

    def __init__(self) -> None:
        self._first_line = 0

    def lines(self, height: int) -> list[str]:
        return KEY_HELP.split("\n")[self._first_line :]

    def press(self, key: str) -> bool:
        """Handle a key, and return whether the list stays open."""
        self._first_line = min(
            max(self._first_line + _SCROLL_STEPS.get(key, 0), 0), KEY_HELP.count("\n")
        )
        return key in _SCROLL_STEPS


class AutosaveList:
    """An AutosaveList offers the autosaved works, and passes the chosen name to `on_choice`."""

    hints = "Up and Down choose · Enter opens · Esc goes back · Q quits"

    def __init__(self, works: list[Summary], on_choice: Callable[[str], None]) -> None:
        self._works = works
        self._on_choice = on_choice
        self._selected = 0

    def lines(self, height: int) -> list[str]:
        """Return the page of entries that includes the selected one."""
        per_page = max((height + 1) // (_PICTURE_ROWS + 1), 1)
        first = self._selected - self._selected % per_page
        indices = range(first, min(first + per_page, len(self._works)))
        return [line for index in indices for line in (*self._entry_lines(index), "")]

    def _entry_lines(self, index: int) -> list[str]:
        """Return the lines for one work: a thumbnail beside its time and description."""
        work = self._works[index]
        marker = "▶" if index == self._selected else " "
        cells = scale_to_fit(work.thumbnail.pattern, 2 * _PICTURE_COLUMNS, 4 * _PICTURE_ROWS)
        is_small = len(cells) <= 2 * _PICTURE_ROWS and len(cells[0]) <= _PICTURE_COLUMNS
        picture = [*draw_cells(cells, "blocks" if is_small else "braille").split("\n"), "", ""]
        captions = f"{work.time}  ({index + 1} of {len(self._works)})", work.description, ""
        return [
            f"{marker if row == 0 else ' '} {picture[row]:{_PICTURE_COLUMNS}}  {text}"
            for row, text in enumerate(captions)
        ]

    def press(self, key: str) -> bool:
        """Handle a key, and return whether the list stays open."""
        if key == "enter":
            self._on_choice(self._works[self._selected].name)
        self._selected = min(
            max(self._selected + _SCROLL_STEPS.get(key, 0), 0), len(self._works) - 1
        )
        return key in _SCROLL_STEPS


class StateList:
    """A StateList offers the rule's states to draw in, and passes the chosen one to `on_choice`."""

    hints = "Up and Down choose · Enter draws in it · Esc goes back · Q quits"

    def __init__(self, rule: Rule, pen: int, on_choice: Callable[[int], None]) -> None:
        self.rule = rule
        self._selected = pen
        self._on_choice = on_choice

    def page(self, height: int) -> range:
        """Return the states on the page that includes the selected one."""
        first = self._selected - self._selected % max(height, 1)
        return range(first, min(first + height, self.rule.states))

    def lines(self, height: int) -> list[str]:
        """Return a line for each state on the page. The caller puts a colour swatch before each."""
        return [
            f" {'▶' if state == self._selected else ' '} {state:3}  {self.rule.state_names[state]}"
            for state in self.page(height)
        ]

    def press(self, key: str) -> bool:
        """Handle a key, and return whether the list stays open."""
        if key == "enter":
            self._on_choice(self._selected)
        self._selected = (self._selected + _SCROLL_STEPS.get(key, 0)) % self.rule.states
        return key in _SCROLL_STEPS


ListScreen = KeyList | StateList | AutosaveList
