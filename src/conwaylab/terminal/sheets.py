"""Lists that take the place of the cells until they are put away: keys, states and works."""

from collections.abc import Callable

from conwaylab.core.rule import Rule
from conwaylab.player.works import Summary, miniature
from conwaylab.render.text import draw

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

_SCROLL = {"up": -1, "down": 1}
_PICTURE_COLUMNS, _PICTURE_ROWS = 12, 3


class KeyList:
    hints = "Up and Down scroll · Esc goes back · Q quits"

    def __init__(self) -> None:
        self._top = 0

    def lines(self, height: int) -> list[str]:
        return KEY_HELP.split("\n")[self._top :]

    def press(self, key: str) -> bool:
        """Whether the sheet stays."""
        self._top = min(max(self._top + _SCROLL.get(key, 0), 0), KEY_HELP.count("\n"))
        return key in _SCROLL


class WorkList:
    hints = "Up and Down choose · Enter opens · Esc goes back · Q quits"

    def __init__(self, works: list[Summary], on_choice: Callable[[str], None]) -> None:
        self._works, self._on_choice, self._chosen = works, on_choice, 0

    def lines(self, height: int) -> list[str]:
        per_page = max((height + 1) // (_PICTURE_ROWS + 1), 1)
        first = self._chosen - self._chosen % per_page
        numbers = range(first, min(first + per_page, len(self._works)))
        return [line for number in numbers for line in (*self._entry(number), "")]

    def _entry(self, number: int) -> list[str]:
        work, mark = self._works[number], "▶" if number == self._chosen else " "
        dots = miniature(work.thumbnail.pattern, 2 * _PICTURE_COLUMNS, 4 * _PICTURE_ROWS)
        is_small = len(dots) <= 2 * _PICTURE_ROWS and len(dots[0]) <= _PICTURE_COLUMNS
        picture = [*draw(dots, "blocks" if is_small else "braille").split("\n"), "", ""]
        words = f"{work.time}  ({number + 1} of {len(self._works)})", work.description, ""
        return [
            f"{mark if not row else ' '} {picture[row]:{_PICTURE_COLUMNS}}  {text}"
            for row, text in enumerate(words)
        ]

    def press(self, key: str) -> bool:
        """Whether the sheet stays."""
        if key == "enter":
            self._on_choice(self._works[self._chosen].name)
        self._chosen = min(max(self._chosen + _SCROLL.get(key, 0), 0), len(self._works) - 1)
        return key in _SCROLL


class StateList:
    hints = "Up and Down choose · Enter draws in it · Esc goes back · Q quits"

    def __init__(self, rule: Rule, pen: int, on_choice: Callable[[int], None]) -> None:
        self.rule, self._chosen, self._on_choice = rule, pen, on_choice

    def page(self, height: int) -> range:
        first = self._chosen - self._chosen % max(height, 1)
        return range(first, min(first + height, self.rule.states))

    def lines(self, height: int) -> list[str]:
        """Each is to follow a swatch of its state's colour."""
        return [
            f" {'▶' if state == self._chosen else ' '} {state:3}  {self.rule.state_names[state]}"
            for state in self.page(height)
        ]

    def press(self, key: str) -> bool:
        """Whether the sheet stays."""
        if key == "enter":
            self._on_choice(self._chosen)
        self._chosen = (self._chosen + _SCROLL.get(key, 0)) % self.rule.states
        return key in _SCROLL


Sheet = KeyList | StateList | WorkList
