"""Cells as plain text. Characters are laid out as arrays of code points, never one at a time."""

import numpy as np
from numpy.typing import NDArray

from conwaylab.core.bitmap import Rect, States
from conwaylab.core.errors import LifeError, quoted
from conwaylab.core.memory import require_memory
from conwaylab.core.rule import Rule
from conwaylab.world.world import World, simulation_of

STYLES = ("circles", "boxed", "ascii", "blocks", "braille")
MOST_CHARACTERS = 10**8

KINDS = ("dead", "live", "dying")
# One for each kind. No reader knows the dying symbols, so they are never taken for live cells.
SYMBOLS = {"circles": "○●◐", "boxed": "○●◐", "ascii": "-O%"}
_HALF_BLOCKS = " ▀░▄█▄░▀░"  # indexed by the upper cell's kind plus three times the lower one's
_BRAILLE_BITS = ((0, 3), (1, 4), (2, 5), (6, 7))
_MOST_READABLE_FIRST = ("circles", "blocks", "braille")

Characters = NDArray[np.uint16]


def require_style(style: str) -> None:
    if style not in STYLES:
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


def draw(states: States, style: str) -> str:
    """A [row, column] array of places in KINDS as lines of text, with no newline at the end."""
    height, width = states.shape
    columns, rows = text_size(width, height, style)
    if not states.size:
        return ""
    lines = np.full((rows, columns + 1), ord(" "), "<u2")
    lines[:, -1] = ord("\n")
    text, kinds = lines[:, :-1], np.minimum(states, 2)
    if style == "braille":
        text[:] = braille(states)
    elif style == "blocks":
        kinds = np.pad(kinds, ((0, height % 2), (0, 0)))
        text[:] = _codes(_HALF_BLOCKS)[kinds[::2] + 3 * kinds[1::2]]
    elif style == "boxed":
        text[::2] = _ruled_line(width, "├┼┤")
        text[0], text[-1] = _ruled_line(width, "┌┬┐"), _ruled_line(width, "└┴┘")
        text[1::2, ::4] = ord("│")
        text[1::2, 2::4] = _codes(SYMBOLS[style])[kinds]
    else:
        text[:, :: 2 if style == "circles" else 1] = _codes(SYMBOLS[style])[kinds]
    return lines.reshape(-1)[:-1].tobytes().decode("utf-16-le")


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
    return np.frombuffer(symbols.encode("utf-16-le"), "<u2")


def _ruled_line(width: int, joints: str) -> Characters:
    left, middle, right = tuple(joints)
    return _codes(left + f"───{middle}" * (width - 1) + f"───{right}")


def heading(world: World) -> str:
    """Such as `Generation 3: 12 of 100 cells alive`, with a total only on a finite board."""
    width, height = world.size or (0, 0)
    population, total = world.population, width * height
    count = f"{population} of {total}" if total else str(population)
    noun = "cell" if (total or population) == 1 else "cells"
    return f"Generation {world.generation}: {count} {noun} alive"


def picture(world: World, style: str | None, fit: tuple[int, int] | None) -> tuple[str, int]:
    """The board, or else the live cells' bounds, as text, and the zoom at which it is drawn.

    With `fit`, in columns and rows, each drawn cell stands for a square of 2**zoom cells a side.
    """
    simulation = simulation_of(world)
    area, zoom = simulation.extent, 0
    if style is None:
        suitable = (each for each in _MOST_READABLE_FIRST if not fit or _fits(area, each, fit))
        style = next(suitable, "braille")
    require_style(style)
    if not area.width or not area.height:
        return "", 0
    if fit is None:
        _require_printable(area, style)
    else:
        widest = max(area.width, area.height).bit_length()
        while not _fits(area.coarse(zoom), style, fit):
            if zoom == widest:  # an area across an axis never shrinks below two squares
                return draw(np.array([[bool(world.population)]], np.uint8), style), zoom
            zoom += 1
    return draw(_kinds(world.raster(area.coarse(zoom), zoom), simulation.rule), style), zoom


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
