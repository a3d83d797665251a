"""Cells as plain text. Characters are laid out as arrays of code points, never one at a time."""

import string

import numpy as np
from numpy.typing import NDArray

from conwaylab.core.bitmap import Rect, States
from conwaylab.core.errors import LifeError, quoted
from conwaylab.core.memory import require_memory
from conwaylab.core.pattern import living_cells
from conwaylab.core.rule import Rule
from conwaylab.world.simulation import Simulation

STYLES = ("circles", "boxed", "ascii", "blocks", "braille")
MOST_CHARACTERS = 10**8

KINDS = ("dead", "live", "dying")
# One for each kind. No reader knows the dying symbols, so they are never taken for live cells.
SYMBOLS = {"circles": "○●◐", "boxed": "○●◐", "ascii": "-O%"}
_LETTERS = string.ascii_uppercase + string.ascii_lowercase  # for a table, as RLE starts
_HALF_BLOCKS = " ▀░▄█▄░▀░"  # indexed by the upper cell's kind plus three times the lower one's
_BRAILLE_BITS = ((0, 3), (1, 4), (2, 5), (6, 7))
_MOST_READABLE_FIRST = ("circles", "blocks", "braille")
_LARGEST_PRINTED = 200, 200  # columns and rows

Characters = NDArray[np.uint16]


def require_style(style: str) -> None:
    if not isinstance(style, str) or style not in STYLES:
        raise LifeError(f"unknown style {quoted(style)}: choose from {', '.join(STYLES)}")


def text_size(width: int, height: int, style: str) -> tuple[int, int]:
    """The columns and rows of text that this many cells take."""
    require_style(style)
    return {
        "circles": (2 * width - 1, height),
        "boxed": (4 * width + 1, 2 * height + 1),
        "ascii": (width, height),
        "blocks": (width, (height + 1) // 2),
        "braille": ((width + 1) // 2, (height + 3) // 4),
    }[style]


def draw(states: States, style: str, symbols: str = "") -> str:
    """A [row, column] array as lines of text, with no newline at the end.

    It holds places in `symbols`, if there are any, and else in KINDS.
    """
    height, width = states.shape
    columns, rows = text_size(width, height, style)
    if not states.size:
        return ""
    size = 4 if max(symbols or " ") > "\uffff" else 2
    lines = np.full((rows, columns + 1), ord(" "), f"<u{size}")
    lines[:, -1] = ord("\n")
    text, kinds = lines[:, :-1], states if symbols else np.minimum(states, 2)
    if style == "braille":
        text[:] = braille(states)
    elif style == "blocks":
        kinds = np.pad(kinds, ((0, height % 2), (0, 0)))
        text[:] = _codes(_HALF_BLOCKS)[kinds[::2] + 3 * kinds[1::2]]
    elif style == "boxed":
        text[::2] = _ruled_line(width, "├┼┤")
        text[0], text[-1] = _ruled_line(width, "┌┬┐"), _ruled_line(width, "└┴┘")
        text[1::2, ::4] = ord("│")
        text[1::2, 2::4] = _codes(symbols or SYMBOLS[style])[kinds]
    else:
        text[:, :: 2 if style == "circles" else 1] = _codes(symbols or SYMBOLS[style])[kinds]
    return lines.reshape(-1)[:-1].tobytes().decode(f"utf-{8 * size}-le")


def braille(states: States) -> Characters:
    """A character for each 2×4 cells, with a dot for each cell in any state but 0."""
    height, width = states.shape
    dots = np.pad(states != 0, ((0, -height % 4), (0, width % 2))).view(np.uint8)
    characters = np.full(dots[::4, ::2].shape, 0x2800, np.uint16)
    for row, bits in enumerate(_BRAILLE_BITS):
        for column, bit in enumerate(bits):
            characters |= dots[row::4, column::2] << bit
    return characters


def _codes(symbols: str) -> Characters:
    return np.array([*map(ord, symbols)], np.min_scalar_type(ord(max(symbols))))


def _ruled_line(width: int, joints: str) -> Characters:
    left, middle, right = tuple(joints)
    return _codes(left + f"───{middle}" * (width - 1) + f"───{right}")


def symbols_for(rule: Rule, symbols: object, style: str) -> str:
    """A user's symbols as one for each state."""
    if style not in SYMBOLS:
        raise LifeError(f"the {style} style has symbols of its own: use {', '.join(SYMBOLS)}")
    given = symbols.replace("\ufe0f", "") if isinstance(symbols, str) else ""  # of an emoji
    if len(given) not in (2, 3, rule.states) or not given.isprintable():
        raise LifeError(
            "symbols are a printable character for dead cells and then one for live, like '.#', "
            f"or one for each state, not {quoted(symbols)}"
        )
    if len(given) == rule.states:
        return given
    by_kind = given + SYMBOLS[style][2]
    return "".join(by_kind[KINDS.index(shade.kind)] for shade in rule.colours)


def heading(world: Simulation) -> str:
    """Such as `Generation 3: 12 of 100 cells alive`, with a total only on a finite board."""
    population = world.population
    total = world.board.width * world.board.height if world.board else 0
    count = f"{population} of {total}" if total else str(population)
    noun = "cell" if (total or population) == 1 else "cells"
    return f"Generation {world.generation}: {count} {noun} alive"


def printed(world: Simulation) -> str:
    """What `print` shows. It is ASCII, which every stream can take, and never enormous."""
    drawing, zoom = picture(world, "ascii", _LARGEST_PRINTED)
    return f"{drawing}\n{scale_note(zoom)}" if zoom else drawing


def scale_note(zoom: int) -> str:
    side = 1 << zoom if zoom < 20 else f"2^{zoom}"
    return f"Scaled to fit: each mark stands for {side} by {side} cells."


def picture(
    world: Simulation, style: str | None, fit: tuple[int, int] | None, symbols: str | None = None
) -> tuple[str, int]:
    """The board, or else the live cells' bounds, as text, and the zoom at which it is drawn.

    With `fit`, in columns and rows, each drawn cell stands for a square of 2**zoom cells a side.
    """
    area, zoom = world.extent, 0
    if style is None:
        suitable = (each for each in _MOST_READABLE_FIRST if not fit or _fits(area, each, fit))
        style = next(suitable, "braille")
    require_style(style)
    own = "" if symbols is None else symbols_for(world.rule, symbols, style)
    if not area.width or not area.height:
        return "", 0
    if fit is None:
        _require_printable(area, style)
    else:
        widest = max(area.width, area.height).bit_length()
        while not _fits(area.coarse(zoom), style, fit):
            if zoom == widest:  # an area across an axis never shrinks below two squares
                return draw(np.array([[bool(world.population)]], np.uint8), style, own), zoom
            zoom += 1
    if world.rule.has_markings and (zoom or style == "braille"):  # they would look alive
        states = living_cells(world.pattern, world.rule).raster(area.coarse(zoom), zoom)
    else:
        states = world.raster(area.coarse(zoom), zoom)
    if world.rule.lookup and world.rule.states > 2 and style in SYMBOLS and not (own or zoom):
        own = SYMBOLS[style][0] + _LETTERS.ljust(255, "?")
    return draw(states if own else _kinds(states, world.rule), style, own), zoom


def _kinds(states: States, rule: Rule) -> States:
    kinds = [KINDS.index(shade.kind) for shade in rule.colours]
    return states if kinds == [0, 1] else np.array(kinds, np.uint8)[states]


def _fits(view: Rect, style: str, fit: tuple[int, int]) -> bool:
    columns, rows = text_size(view.width, view.height, style)
    return (columns <= fit[0] and rows <= fit[1]) or view.width == view.height == 1


def _require_printable(area: Rect, style: str) -> None:
    columns, rows = text_size(area.width, area.height, style)
    if (columns + 1) * rows > MOST_CHARACTERS:
        raise LifeError(
            f"{area.width}x{area.height} cells are too many to draw in the {style} style: "
            "save a .png, which is scaled down, or a .mc file"
        )
    require_memory(8 * columns * rows + 4 * area.width * area.height, "drawing every cell")
