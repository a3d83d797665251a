"""Draws cells as plain text.

For speed, the text is laid out in NumPy arrays of code points, and never a character at a time. A
state's kind is dead, live or dying, and most styles draw only the kind. A pattern that is too large
is zoomed out: at zoom z, each drawn cell stands for a square of 2**z cells a side.
"""

import string

import numpy as np
from numpy.typing import NDArray

from conwaylab.core.bitmap import Rect, States
from conwaylab.core.errors import LifeError, quoted
from conwaylab.core.pattern import living_cells
from conwaylab.core.rule import Rule
from conwaylab.core.validation.memory import require_memory
from conwaylab.world.simulation import Simulation

STYLES = ("circles", "boxed", "ascii", "blocks", "braille")
MAX_CHARACTERS = 10**8

KINDS = ("dead", "live", "dying")
# These styles have a symbol for each of KINDS. No file reader accepts the dying symbols, so a
# dying cell is never read back as a live one.
SYMBOLS = {"circles": "○●◐", "boxed": "○●◐", "ascii": "-O%"}
# The states of a rule table, and the colours of QuadLife, are drawn as letters from A, as in RLE.
_LETTERS = string.ascii_uppercase + string.ascii_lowercase
_HALF_BLOCKS = " ▀░▄█▄░▀░"  # The index is the upper cell's kind plus three times the lower one's.
_BRAILLE_BITS = ((0, 3), (1, 4), (2, 5), (6, 7))  # This is each dot's bit, by [row][column].
_BLANK_BRAILLE = 0x2800
_MOST_READABLE_FIRST = ("circles", "blocks", "braille")
_MOST_READABLE_IN_COLOURS = ("circles", "ascii", "blocks", "braille")  # The first two have letters.
_MAX_PRINTED_SIZE = 200, 200  # columns and rows

Characters = NDArray[np.uint16]


def require_style(style: str) -> None:
    """Raise LifeError unless `style` is one of STYLES."""
    if not isinstance(style, str) or style not in STYLES:
        raise LifeError(f"unknown style {quoted(style)}: choose from {', '.join(STYLES)}")


def text_size(width: int, height: int, style: str) -> tuple[int, int]:
    """Return the columns and rows of text that `width` by `height` cells take in a style."""
    require_style(style)
    return {
        "circles": (2 * width - 1, height),
        "boxed": (4 * width + 1, 2 * height + 1),
        "ascii": (width, height),
        "blocks": (width, (height + 1) // 2),
        "braille": ((width + 1) // 2, (height + 3) // 4),
    }[style]


def draw_cells(states: States, style: str, symbols: str = "") -> str:
    """Return a [row, column] array of cells as lines of text, with no newline at the end.

    The array holds indices into `symbols` if that is given, and otherwise indices into KINDS.
    """
    height, width = states.shape
    columns, rows = text_size(width, height, style)
    if not states.size:
        return ""
    char_bytes = 4 if max(symbols or " ") > "\uffff" else 2
    lines = np.full((rows, columns + 1), ord(" "), f"<u{char_bytes}")
    lines[:, -1] = ord("\n")
    text = lines[:, :-1]
    kinds = states if symbols else np.minimum(states, 2)
    if style == "braille":
        text[:] = braille_characters(states)
    elif style == "blocks":
        kinds = np.pad(kinds, ((0, height % 2), (0, 0)))
        text[:] = _code_points(_HALF_BLOCKS)[kinds[::2] + 3 * kinds[1::2]]
    elif style == "boxed":
        text[::2] = _border_line(width, "├┼┤")
        text[0], text[-1] = _border_line(width, "┌┬┐"), _border_line(width, "└┴┘")
        text[1::2, ::4] = ord("│")
        text[1::2, 2::4] = _code_points(symbols or SYMBOLS[style])[kinds]
    else:
        spacing = 2 if style == "circles" else 1
        text[:, ::spacing] = _code_points(symbols or SYMBOLS[style])[kinds]
    return lines.reshape(-1)[:-1].tobytes().decode(f"utf-{8 * char_bytes}-le")


def braille_characters(states: States) -> Characters:
    """Return a braille code point for each 2×4 cells, with a dot for each cell that is not 0."""
    height, width = states.shape
    dots = np.pad(states != 0, ((0, -height % 4), (0, width % 2))).view(np.uint8)
    characters = np.full(dots[::4, ::2].shape, _BLANK_BRAILLE, np.uint16)
    for row, bits in enumerate(_BRAILLE_BITS):
        for column, bit in enumerate(bits):
            characters |= dots[row::4, column::2] << bit
    return characters


def _code_points(symbols: str) -> Characters:
    return np.array([*map(ord, symbols)], np.min_scalar_type(ord(max(symbols))))


def _border_line(width: int, joints: str) -> Characters:
    """Return a horizontal line of the boxed style, with these left, inner and right joints."""
    left, middle, right = tuple(joints)
    return _code_points(left + f"───{middle}" * (width - 1) + f"───{right}")


def symbols_for(rule: Rule, symbols: object, style: str) -> str:
    """Check the symbols that a user gave, and return a string with one for each state.

    The user may give one for each state, or symbols for dead, live and optionally dying cells.
    """
    if style not in SYMBOLS:
        raise LifeError(f"the {style} style has symbols of its own: use {', '.join(SYMBOLS)}")
    # An emoji may be followed by the variation selector U+FE0F, which is not a symbol itself.
    characters = symbols.replace("\ufe0f", "") if isinstance(symbols, str) else ""
    if len(characters) not in (2, 3, rule.states) or not characters.isprintable():
        raise LifeError(
            "symbols are a printable character for dead cells and then one for live, like '.#', "
            f"or one for each state, not {quoted(symbols)}"
        )
    if len(characters) == rule.states:
        return characters
    by_kind = characters + SYMBOLS[style][2]
    return "".join(by_kind[KINDS.index(each.kind)] for each in rule.colours)


def generation_heading(world: Simulation) -> str:
    """Return a line such as `Generation 3: 12 of 100 cells alive`.

    The total is given only for a finite board.
    """
    population = world.population
    total = world.board.width * world.board.height if world.board else 0
    count = f"{population} of {total}" if total else str(population)
    noun = "cell" if (total or population) == 1 else "cells"
    return f"Generation {world.generation}: {count} {noun} alive"


def draw_for_print(world: Simulation) -> str:
    """Return the text that `print(world)` shows.

    It is ASCII, which every stream can encode, and a large world is scaled down.
    """
    drawing, zoom = draw_world(world, "ascii", _MAX_PRINTED_SIZE)
    return f"{drawing}\n{scale_note(zoom)}" if zoom else drawing


def scale_note(zoom: int) -> str:
    """Return the sentence that tells the reader how far a drawing is zoomed out."""
    side = 1 << zoom if zoom < 20 else f"2^{zoom}"
    return f"Scaled to fit: each mark stands for {side} by {side} cells."


def draw_world(
    world: Simulation,
    style: str | None,
    fit: tuple[int, int] | None,
    symbols: str | None = None,
    window: Rect | None = None,
) -> tuple[str, int]:
    """Return a drawing of the window, or else the board, or else the live cells, and its zoom.

    If `fit` is given, as columns and rows, the drawing is zoomed out until it fits. If `style` is
    None, the most readable style that fits is used.
    """
    area, rule = window or world.extent, world.rule
    has_colours = rule.live_colours > 1
    zoom = 0
    if style is None:
        styles = _MOST_READABLE_IN_COLOURS if has_colours else _MOST_READABLE_FIRST
        suitable = (name for name in styles if not fit or _fits(area, name, fit))
        style = next(suitable, "braille")
    require_style(style)
    symbols = "" if symbols is None else symbols_for(rule, symbols, style)
    if not area.width or not area.height:
        return "", 0
    if fit is None:
        require_printable(area, style)
    else:
        max_zoom = max(area.width, area.height).bit_length()
        while not _fits(area.zoom_out(zoom), style, fit):
            if zoom == max_zoom:  # An area across an axis never shrinks below two squares.
                one_cell = np.array([[bool(world.population)]], np.uint8)
                return draw_cells(one_cell, style, symbols), zoom
            zoom += 1
    if rule.has_markings and (zoom or style == "braille"):
        # Markings, such as LifeHistory's trail, would look like live cells here, so leave them out.
        states = living_cells(world.pattern, rule).raster(area.zoom_out(zoom), zoom)
    else:
        states = world.state_raster(area.zoom_out(zoom), zoom)
    needs_letters = has_colours or (rule.lookup and rule.states > 2 and not zoom)
    if needs_letters and style in SYMBOLS and not symbols:
        symbols = SYMBOLS[style][0] + _LETTERS.ljust(255, "?")
    return draw_cells(states if symbols else _states_to_kinds(states, rule), style, symbols), zoom


def _states_to_kinds(states: States, rule: Rule) -> States:
    """Return the cells with each state replaced by its kind's index in KINDS."""
    kinds = [KINDS.index(each.kind) for each in rule.colours]
    return states if kinds == [0, 1] else np.array(kinds, np.uint8)[states]


def _fits(view: Rect, style: str, fit: tuple[int, int]) -> bool:
    """Return whether a drawing of `view` fits in `fit`. A single cell always counts as fitting."""
    columns, rows = text_size(view.width, view.height, style)
    return (columns <= fit[0] and rows <= fit[1]) or view.width == view.height == 1


def require_printable(area: Rect, style: str) -> None:
    """Raise an error if a drawing of every cell in `area` would be too large."""
    columns, rows = text_size(area.width, area.height, style)
    if (columns + 1) * rows > MAX_CHARACTERS:
        raise LifeError(
            f"{area.width}x{area.height} cells are too many to draw in the {style} style: "
            "save a .png, which is scaled down, or a .mc file"
        )
    require_memory(8 * columns * rows + 4 * area.width * area.height, "drawing every cell")
