"""The styles in which `life play` draws cells as coloured characters.

A style takes two [row, column] arrays of indices into `PALETTE`: each cell's own colour, which is 0
for a dead cell, and the background behind it. It returns a `CharacterGrid`. Large styles draw a
sprite of several characters for each cell, and small styles pack several cells into one character.
A custom colour is one that the rule itself gives to a state.
"""

from collections.abc import Callable
from functools import lru_cache, partial
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from conwaylab.core.bitmap import States
from conwaylab.core.rule import Colour, Rule, StateStyle
from conwaylab.core.storage.state_raster import merge_blocks
from conwaylab.render import text
from conwaylab.render.colours import Theme

PaletteIndices = NDArray[np.uint8]

DYING_SHADES = 12
# These are indices into PALETTE. Where one character covers several cells, it shows the highest
# background index and the lowest cell colour index among them.
GRID_LINE, OUTSIDE, BOARD, NEIGHBOUR, SELECTED, CURSOR = range(6)
LIVE_AT_CURSOR, LIVE_NEIGHBOUR, FLOATING, LIVE, FIRST_DYING = range(6, 11)
FIRST_CUSTOM = FIRST_DYING + DYING_SHADES
_THEME = Theme((14, 16, 22), (232, 238, 248), (255, 140, 60), (130, 45, 60))
_CUBE_LEVELS = range(0, 256, 51)  # Custom colours are rounded to these RGB levels.
_LIGHT_RGB_SUM = 3 * 80
PALETTE = (
    (78, 88, 108),  # GRID_LINE
    (48, 48, 48),  # OUTSIDE
    _THEME.dead,  # BOARD
    (16, 74, 72),  # NEIGHBOUR
    (30, 70, 130),  # SELECTED
    (150, 110, 20),  # CURSOR
    (255, 205, 60),  # LIVE_AT_CURSOR
    (110, 235, 215),  # LIVE_NEIGHBOUR
    (90, 220, 140),  # FLOATING
    _THEME.live,  # LIVE
    *(_THEME.colour(StateStyle("dying", age / (DYING_SHADES - 1))) for age in range(DYING_SHADES)),
    *product(_CUBE_LEVELS, repeat=3),
)


@lru_cache(maxsize=8)
def state_colours(rule: Rule) -> PaletteIndices:
    """Return the palette index of each of the rule's states, which is 0 for a dead state."""
    return np.array([_palette_index(style) for style in rule.colours], np.uint8)


def cell_colours_for(states: States, rule: Rule, style: str) -> PaletteIndices:
    """Return the palette index of each cell, for drawing in the named style.

    The dots of a braille character share one colour, which is a live cell's if there is one. The
    palette's order sees to that, except among custom colours.
    """
    if style == "braille" and rule.colours[-1].colour:
        width, height = GLYPHS[style].cells_wide, GLYPHS[style].cells_high
        shown = merge_blocks(states, width, height, rule)
        states = shown.repeat(height, 0).repeat(width, 1) * (states != 0)
    return state_colours(rule)[states]


def board_background(rule: Rule) -> int:
    """Return the palette index for empty space on the board.

    That is the usual dark colour, unless the rule has a light custom colour for state 0. The rule's
    other colours were then chosen for a light background, so the custom one is used.
    """
    custom = rule.colours[0].colour
    return _nearest_index(custom) if custom and sum(custom) > _LIGHT_RGB_SUM else BOARD


def _nearest_index(colour: Colour) -> int:
    """Return the index of the nearest colour in the palette's RGB cube."""
    nearest = tuple(_CUBE_LEVELS[round(channel / _CUBE_LEVELS.step)] for channel in colour)
    return PALETTE.index(nearest, FIRST_CUSTOM)


def _palette_index(style: StateStyle) -> int:
    """Return the palette index for the way in which a rule wants a state to look."""
    if style.kind == "dead":
        return 0
    if style.colour:
        return _nearest_index(style.colour)
    return LIVE if style.kind == "live" else FIRST_DYING + int(style.age * (DYING_SHADES - 1))


class CharacterGrid(NamedTuple):
    """A CharacterGrid holds a code point and two palette indices for each [row, column]."""

    characters: text.Characters
    foreground: PaletteIndices
    background: PaletteIndices


class GlyphStyle(NamedTuple):
    """A GlyphStyle draws `cells_wide` by `cells_high` cells as `columns` by `rows` characters."""

    columns: int
    rows: int
    cells_wide: int
    cells_high: int
    draw: Callable[[PaletteIndices, PaletteIndices], CharacterGrid]


def _draw_sprites(
    sprites: NDArray[np.uint16], cell_colours: PaletteIndices, backgrounds: PaletteIndices
) -> CharacterGrid:
    """Draw each cell as a sprite, which is a small rectangle of characters.

    `sprites` is indexed by [kind, row, column], where the kinds are dead, live and dying.
    """
    _, rows, columns = sprites.shape
    # A dying cell is drawn shaded. So is a cell with a custom colour when it is under the cursor,
    # which lets the cell keep its colour while the cursor shows through.
    is_custom = cell_colours >= FIRST_CUSTOM
    is_shaded = (cell_colours >= FIRST_DYING) & (~is_custom | (backgrounds == CURSOR))
    kinds = (cell_colours != 0).view(np.uint8) + is_shaded  # 0 is dead, 1 is solid, 2 is shaded.
    foreground = cell_colours.repeat(rows, 0).repeat(columns, 1)
    background = backgrounds.repeat(rows, 0).repeat(columns, 1)
    characters = sprites[kinds].transpose(0, 2, 1, 3).reshape(foreground.shape)
    characters[(background == OUTSIDE) & (foreground == 0)] = ord(" ")
    is_box_drawing = (characters >= ord("─")) & (characters <= ord("╿"))
    foreground[is_box_drawing] = GRID_LINE
    return CharacterGrid(characters, foreground, background)


def _sprite_style(*kinds: str) -> GlyphStyle:
    """Return the style with these dead, live and dying sprites, whose rows are separated by `/`."""
    sprites = np.array([[[*map(ord, row)] for row in kind.split("/")] for kind in kinds], np.uint16)
    return GlyphStyle(sprites.shape[2], sprites.shape[1], 1, 1, partial(_draw_sprites, sprites))


def _draw_half_blocks(cell_colours: PaletteIndices, backgrounds: PaletteIndices) -> CharacterGrid:
    """Draw two cells, one above the other, in each character."""
    # The cursor hides a cell that has a custom colour, since there is no room to show both.
    is_shown = (cell_colours != 0) & ((cell_colours < FIRST_CUSTOM) | (backgrounds != CURSOR))
    colour = np.where(is_shown, cell_colours, backgrounds)
    upper, lower = colour[::2], colour[1::2]
    has_upper, has_lower = cell_colours[::2] != 0, cell_colours[1::2] != 0
    is_uniform, is_lower_only = upper == lower, has_lower & ~has_upper
    conditions = [is_uniform & has_upper, is_uniform, is_lower_only]
    characters = np.select(conditions, [*map(ord, "█ ▄")], ord("▀")).astype(np.uint16)
    background = np.select([is_uniform, is_lower_only], [backgrounds[::2], upper], lower)
    # A space has no visible foreground. Giving it the live colour makes longer runs of one style.
    foreground = np.select([is_uniform & ~has_upper, is_lower_only], [np.uint8(LIVE), lower], upper)
    return CharacterGrid(characters, foreground, background)


def _draw_braille(cell_colours: PaletteIndices, backgrounds: PaletteIndices) -> CharacterGrid:
    """Draw 2×4 cells as the dots of each braille character."""
    shape = len(cell_colours) // 4, 4, -1, 2
    # Dead cells count as 255, so that the minimum is taken over the other cells only.
    lowest = np.where(cell_colours, cell_colours, np.uint8(255)).reshape(shape).min((1, 3))
    foreground = np.where(lowest == 255, np.uint8(LIVE), lowest)
    background = backgrounds.reshape(shape).max((1, 3))
    return CharacterGrid(text.braille_characters(cell_colours), foreground, background)


GLYPHS = {
    "large": _sprite_style(" ·  /    ", "███ /▀▀▀ ", "▒▒▒ /▀▀▀ "),
    "squares": _sprite_style("· ", "██", "▒▒"),
    "circles": _sprite_style(*(f"{symbol} " for symbol in text.SYMBOLS["circles"])),
    "boxed": _sprite_style(*(f" {symbol} │/───┼" for symbol in text.SYMBOLS["boxed"])),
    "ascii": _sprite_style(*text.SYMBOLS["ascii"]),
    "blocks": GlyphStyle(1, 1, 1, 2, _draw_half_blocks),
    "braille": GlyphStyle(1, 1, 2, 4, _draw_braille),
}
