"""The screen as styled lines. Text goes straight into segments, so none of it is read as markup."""

import textwrap
from functools import cache
from itertools import pairwise

import numpy as np
from rich.cells import cell_len, chop_cells
from rich.color import Color
from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip

from conwaylab.core.board import described
from conwaylab.core.errors import printable
from conwaylab.core.numbers import short_number
from conwaylab.core.rule import Rule
from conwaylab.terminal import glyphs
from conwaylab.terminal.controls import Controls
from conwaylab.terminal.glyphs import Drawing
from conwaylab.terminal.sheets import StateList

_STATUS = Style(color="#e8eef8", bgcolor="#26344f", bold=True)
_HINTS = Style(color="#b4c0d6", bgcolor="#26344f")
_NOTICE = Style(color="#101010", bgcolor="#ffd77a")


@cache
def _style(foreground: int, background: int) -> Style:
    ink, paper = (Color.from_rgb(*glyphs.PALETTE[index]) for index in (foreground, background))
    return Style(color=ink, bgcolor=paper)


def status_rows(height: int) -> int:
    """How many rows the status takes, leaving the cells at least one."""
    return min(max(height - 1, 0), 2)


def screen_lines(controls: Controls, width: int, height: int) -> list[Strip]:
    rows = height - status_rows(height)
    if not (sheet := controls.sheet):
        explained = controls.explained if controls.notice else None
        lines = _cell_lines(controls.view.draw(controls.cursor.cell, explained))
        world = controls.player.simulation
        blank = _style(
            glyphs.LIVE, glyphs.OUTSIDE if world.board else glyphs.board_paper(world.rule)
        )
        hints = _hints(controls)
    else:
        blank = _style(glyphs.LIVE, glyphs.BOARD)
        lines = [_line(line, blank, width) for line in sheet.lines(rows)]
        if isinstance(sheet, StateList):
            swatches = (_swatch(sheet.rule, state) for state in sheet.page(rows))
            lines = [Strip.join(parts) for parts in zip(swatches, lines, strict=True)]
        hints = sheet.hints
    lines = [line.adjust_cell_length(width, blank) for line in lines[:rows]]
    lines += [Strip.blank(width, blank)] * (rows - len(lines))
    footer = [_line(_status(controls, width), _STATUS, width), _line(hints, _HINTS, width)]
    lines += footer[: height - rows]
    # A short message covers the hints, and a long one the lowest cells.
    message = [_line(line, _NOTICE, width) for line in _message(controls, width)]
    end = rows if len(message) > 1 else height
    message = message[-end:] if controls.question else message[:end]
    lines[end - len(message) : end] = message
    return lines


def _cell_lines(drawing: Drawing) -> list[Strip]:
    rows, columns = drawing.characters.shape
    text = drawing.characters.astype("<u2").tobytes().decode("utf-16-le")
    looks = drawing.foreground.astype(np.uint16) << 8 | drawing.background
    lines = []
    for row in range(rows):
        starts = [0, *(np.flatnonzero(np.diff(looks[row])) + 1).tolist()]
        line = text[row * columns : (row + 1) * columns]
        runs = zip(pairwise([*starts, columns]), looks[row, starts].tolist(), strict=True)
        segments = [Segment(line[a:b], _style(look >> 8, look & 255)) for (a, b), look in runs]
        lines.append(Strip(segments, columns))
    return lines


def _swatch(rule: Rule, state: int) -> Strip:
    colour = int(glyphs.inks(rule)[state]) or glyphs.board_paper(rule)
    return _line(" ███", _style(colour, glyphs.BOARD), 4)


def _line(text: str, style: Style, width: int) -> Strip:
    return Strip([Segment(printable(text), style)]).adjust_cell_length(width, style)


def _message(controls: Controls, width: int) -> list[str]:
    if question := controls.question:
        return chop_cells(printable(f"{question.words}: {question.reply}▏"), max(width, 2))
    lines = [printable(line) for line in (controls.notice or _parentage(controls)).splitlines()]
    wrapped = [part for line in lines for part in textwrap.wrap(line, max(width, 1))]
    return [
        part
        for line in wrapped
        for part in (chop_cells(line, max(width, 2)) if cell_len(line) > width else [line])
    ]


def _parentage(controls: Controls) -> str:
    parentage = controls.player.parentage
    if (seconds := parentage.seconds) is not None:
        return f"Looking for a parent... {seconds} s. Esc cancels."
    return "This is the first generation. Y looks for a parent." * parentage.is_offered


def _status(controls: Controls, width: int) -> str:
    """The line in full if it fits, or else with short words and the board as its suffix."""
    world = controls.player.world
    board = controls.player.simulation.board
    generation, population = short_number(world.generation), short_number(world.population)
    full = f"Generation {generation}  Population {population}  {world.rule}  {described(board)}"
    short = f"Gen {generation}  Pop {population}  {world.rule}  {board or 'open'}"
    return full if len(full) <= width else short


def _hints(controls: Controls) -> str:
    player, gesture = controls.player, controls.cursor.gesture
    is_busy, rule, pen = player.is_running, player.simulation.rule, controls.cursor.pen
    parts = [
        "Compiling, just this once" if player.is_compiling else "Running" if is_busy else "Paused",
        player.speed_label,
        controls.view.name,
        player.is_following and "following",
        gesture and gesture.label,
        (rule.states > 2 or not pen) and f"Z: {rule.called(pen)}",
        "D or a click pastes" if player.floating else f"Enter {'stops' if is_busy else 'runs'}",
        "? keys",
        "Q quits",
    ]
    return " · ".join(part for part in parts if isinstance(part, str))
