"""The ways to draw cells as coloured characters.

Each cell has an ink, which is 0 if it is dead, and a paper behind it. Both index `PALETTE`.
"""

from collections.abc import Callable
from functools import lru_cache, partial
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from conwaylab.core.rule import Colour, Rule, Shade
from conwaylab.render import text
from conwaylab.render.colours import Theme
from conwaylab.render.text import Characters

Colours = NDArray[np.uint8]

DYING_SHADES = 12
# Where one character covers several cells, the later paper shows, and the earlier ink.
FAINT, OUTSIDE, BOARD, NEIGHBOUR, SELECTED, CURSOR = range(6)
LIVE_AT_CURSOR, LIVE_NEIGHBOUR, FLOATING, LIVE, FIRST_DYING = range(6, 11)
FIRST_OWN = FIRST_DYING + DYING_SHADES
_THEME = Theme((14, 16, 22), (232, 238, 248), (255, 140, 60), (130, 45, 60))
_LEVELS = range(0, 256, 51)  # a rule's own colours are rounded to a cube of these
_LIGHT = 3 * 80
PALETTE = (
    (78, 88, 108),
    (48, 48, 48),
    _THEME.dead,
    (16, 74, 72),
    (30, 70, 130),
    (150, 110, 20),
    (255, 205, 60),
    (110, 235, 215),
    (90, 220, 140),
    _THEME.live,
    *(_THEME.colour(Shade("dying", age / (DYING_SHADES - 1))) for age in range(DYING_SHADES)),
    *product(_LEVELS, repeat=3),
)


@lru_cache(maxsize=8)
def inks(rule: Rule) -> Colours:
    """The ink of each state."""
    return np.array([_ink(shade) for shade in rule.colours], np.uint8)


def board_paper(rule: Rule) -> int:
    """A rule's own colour for empty space, if that is so light that its others need it."""
    own = rule.colours[0].colour
    return _nearest(own) if own and sum(own) > _LIGHT else BOARD


def _nearest(colour: Colour) -> int:
    return PALETTE.index(tuple(_LEVELS[round(part / _LEVELS.step)] for part in colour), FIRST_OWN)


def _ink(shade: Shade) -> int:
    if shade.kind == "dead":
        return 0
    if shade.colour:
        return _nearest(shade.colour)
    return LIVE if shade.kind == "live" else FIRST_DYING + int(shade.age * (DYING_SHADES - 1))


class Drawing(NamedTuple):
    characters: Characters
    foreground: Colours
    background: Colours


class Glyphs(NamedTuple):
    """`across` by `down` cells take `columns` by `rows` characters."""

    columns: int
    rows: int
    across: int
    down: int
    draw: Callable[[Colours, Colours], Drawing]


def _stamped(stamps: NDArray[np.uint16], ink: Colours, paper: Colours) -> Drawing:
    """`stamps` is [kind, row, column], for dead, live and dying cells."""
    _, rows, columns = stamps.shape
    # A cell with a colour of its own keeps it under the cursor, which shows through the shading.
    is_shaded = (ink >= FIRST_DYING) & ((ink < FIRST_OWN) | (paper == CURSOR))
    kinds = (ink != 0).view(np.uint8) + is_shaded
    foreground, background = (each.repeat(rows, 0).repeat(columns, 1) for each in (ink, paper))
    characters = stamps[kinds].transpose(0, 2, 1, 3).reshape(foreground.shape)
    characters[(background == OUTSIDE) & (foreground == 0)] = ord(" ")
    foreground[(characters >= ord("─")) & (characters <= ord("╿"))] = FAINT  # ruled lines
    return Drawing(characters, foreground, background)


def _stamp_glyphs(*kinds: str) -> Glyphs:
    stamps = np.array([[[*map(ord, row)] for row in kind.split("/")] for kind in kinds], np.uint16)
    return Glyphs(stamps.shape[2], stamps.shape[1], 1, 1, partial(_stamped, stamps))


def _half_blocks(ink: Colours, paper: Colours) -> Drawing:
    colour = np.where((ink != 0) & ((ink < FIRST_OWN) | (paper != CURSOR)), ink, paper)
    upper, lower = colour[::2], colour[1::2]
    has_upper, has_lower = ink[::2] != 0, ink[1::2] != 0
    is_plain, is_low = upper == lower, has_lower & ~has_upper
    shapes = [is_plain & has_upper, is_plain, is_low]
    characters = np.select(shapes, [*map(ord, "█ ▄")], ord("▀")).astype(np.uint16)
    background = np.select([is_plain, is_low], [paper[::2], upper], lower)
    # A space shows no foreground, and sharing the live one makes for long runs of one style.
    foreground = np.select([is_plain & ~has_upper, is_low], [np.uint8(LIVE), lower], upper)
    return Drawing(characters, foreground, background)


def _braille(ink: Colours, paper: Colours) -> Drawing:
    shape = len(ink) // 4, 4, -1, 2
    first = np.where(ink, ink, np.uint8(255)).reshape(shape).min((1, 3))
    foreground = np.where(first == 255, np.uint8(LIVE), first)
    return Drawing(text.braille(ink), foreground, paper.reshape(shape).max((1, 3)))


GLYPHS = {
    "large": _stamp_glyphs(" ·  /    ", "███ /▀▀▀ ", "▒▒▒ /▀▀▀ "),
    "squares": _stamp_glyphs("· ", "██", "▒▒"),
    "circles": _stamp_glyphs(*(f"{symbol} " for symbol in text.SYMBOLS["circles"])),
    "boxed": _stamp_glyphs(*(f" {symbol} │/───┼" for symbol in text.SYMBOLS["boxed"])),
    "ascii": _stamp_glyphs(*text.SYMBOLS["ascii"]),
    "blocks": Glyphs(1, 1, 1, 2, _half_blocks),
    "braille": Glyphs(1, 1, 2, 4, _braille),
}
