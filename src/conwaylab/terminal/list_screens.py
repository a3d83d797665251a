"""The list screens of `life play`, which replace the cells until they are closed."""

from abc import ABC, abstractmethod
from collections.abc import Callable

from conwaylab.core.rule import Rule
from conwaylab.player import recent_works
from conwaylab.player.recent_works import Summary, Work, scale_to_fit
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


class ListScreen(ABC):
    """A ListScreen has `length` items, of which the arrow keys select one.

    Enter passes the selected index to `on_choice`. Any key but an arrow closes the list.
    """

    hints: str  # This is shown in the footer.
    wraps = False  # If True, the first item comes after the last.

    def __init__(self, length: int, on_choice: Callable[[int], None], selected: int = 0) -> None:
        self._length = length
        self._on_choice = on_choice
        self._selected = selected

    @abstractmethod
    def lines(self, height: int) -> list[str]:
        """Return the text to show on a screen of this many rows."""

    def page(self, size: int) -> range:
        """Return the indices on the page of `size` items that includes the selected one."""
        first = self._selected - self._selected % max(size, 1)
        return range(first, min(first + size, self._length))

    def _marker(self, index: int) -> str:
        return "▶" if index == self._selected else " "

    def press(self, key: str) -> bool:
        """Handle a key, and return whether the list stays open."""
        if key == "enter":
            self._on_choice(self._selected)
        index = self._selected + _SCROLL_STEPS.get(key, 0)
        if self.wraps or 0 <= index < self._length:
            self._selected = index % self._length
        return key in _SCROLL_STEPS


class KeyList(ListScreen):
    """A KeyList shows the help for the keys. It scrolls to keep the selected line at the top."""

    hints = "Up and Down scroll · Esc goes back · Q quits"

    def __init__(self) -> None:
        super().__init__(len(KEY_HELP.split("\n")), lambda index: None)

    def lines(self, height: int) -> list[str]:
        return KEY_HELP.split("\n")[self._selected :]


class AutosaveList(ListScreen):
    """An AutosaveList offers the autosaved works, and passes the chosen one to `on_choice`."""

    hints = "Up and Down choose · Enter opens · Esc goes back · Q quits"

    def __init__(self, works: list[Summary], on_choice: Callable[[Work], None]) -> None:
        super().__init__(len(works), lambda index: on_choice(recent_works.read(works[index].name)))
        self._works = works

    def lines(self, height: int) -> list[str]:
        indices = self.page(max((height + 1) // (_PICTURE_ROWS + 1), 1))
        return [line for index in indices for line in (*self._entry_lines(index), "")]

    def _entry_lines(self, index: int) -> list[str]:
        """Return the lines for one work: a thumbnail beside its time and description."""
        work = self._works[index]
        cells = scale_to_fit(work.thumbnail, 2 * _PICTURE_COLUMNS, 4 * _PICTURE_ROWS)
        is_small = len(cells) <= 2 * _PICTURE_ROWS and len(cells[0]) <= _PICTURE_COLUMNS
        picture = [*draw_cells(cells, "blocks" if is_small else "braille").split("\n"), "", ""]
        captions = f"{work.time}  ({index + 1} of {len(self._works)})", work.description, ""
        rows = zip((self._marker(index), " ", " "), picture, captions, strict=False)
        return [f"{mark} {pixels:{_PICTURE_COLUMNS}}  {text}" for mark, pixels, text in rows]


class StateList(ListScreen):
    """A StateList offers the rule's states to draw in, and passes the chosen one to `on_choice`."""

    hints = "Up and Down choose · Enter draws in it · Esc goes back · Q quits"
    wraps = True

    def __init__(self, rule: Rule, pen: int, on_choice: Callable[[int], None]) -> None:
        super().__init__(rule.states, on_choice, pen)
        self.rule = rule

    def lines(self, height: int) -> list[str]:
        """Return a line for each state on the page. The caller puts a colour swatch before each."""
        names = self.rule.state_names
        return [f" {self._marker(state)} {state:3}  {names[state]}" for state in self.page(height)]
