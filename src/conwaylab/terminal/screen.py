"""Builds the screen of `life play` as a list of styled lines, which Textual calls strips.

The screen has the cells or a list at the top, and a footer with a status line and a line of hints.
A prompt or a notice is drawn over the bottom. All text goes straight into Rich segments, so none of
it is interpreted as markup.
"""

import textwrap
from functools import cache
from itertools import pairwise

import numpy as np
from rich.cells import cell_len, chop_cells
from rich.color import Color
from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip

from conwaylab.core.board import describe_board
from conwaylab.core.errors import printable
from conwaylab.core.rule import Rule
from conwaylab.core.validation.numbers import format_number
from conwaylab.terminal import glyphs
from conwaylab.terminal.controls import Controls
from conwaylab.terminal.glyphs import CharacterGrid
from conwaylab.terminal.list_screens import StateList

_STATUS_STYLE = Style(color="#e8eef8", bgcolor="#26344f", bold=True)
_HINTS_STYLE = Style(color="#b4c0d6", bgcolor="#26344f")
_NOTICE_STYLE = Style(color="#101010", bgcolor="#ffd77a")


@cache
def _palette_style(foreground: int, background: int) -> Style:
    """Return the style for two indices into `glyphs.PALETTE`."""
    colour, behind = glyphs.PALETTE[foreground], glyphs.PALETTE[background]
    return Style(color=Color.from_rgb(*colour), bgcolor=Color.from_rgb(*behind))


def footer_height(height: int) -> int:
    """Return the number of rows in the footer: two, or fewer if that would leave none for cells."""
    return min(max(height - 1, 0), 2)


def screen_lines(controls: Controls, width: int, height: int) -> list[Strip]:
    """Return the whole screen as `height` lines of `width` columns."""
    rows = height - footer_height(height)
    if not (list_screen := controls.list_screen):
        explained_cell = controls.explained_cell if controls.notice else None
        lines = _cell_lines(controls.view.draw(controls.cursor.cell, explained_cell))
        rule, board = controls.player.simulation.rule, controls.player.simulation.board
        background = glyphs.OUTSIDE if board else glyphs.board_background(rule)
        blank = _palette_style(glyphs.LIVE, background)
        hints = _hints_text(controls)
    else:
        blank = _palette_style(glyphs.LIVE, glyphs.BOARD)
        lines = [_styled_line(line, blank, width) for line in list_screen.lines(rows)]
        if isinstance(list_screen, StateList):
            swatches = (_colour_swatch(list_screen.rule, state) for state in list_screen.page(rows))
            lines = [Strip.join(parts) for parts in zip(swatches, lines, strict=True)]
        hints = list_screen.hints
    lines = [line.adjust_cell_length(width, blank) for line in lines[:rows]]
    lines += [Strip.blank(width, blank)] * (rows - len(lines))
    status = _styled_line(_status_text(controls, width), _STATUS_STYLE, width)
    lines += [status, _styled_line(hints, _HINTS_STYLE, width)][: height - rows]
    # A one-line message covers the last line. A longer one covers the lowest rows of cells.
    message = [_styled_line(line, _NOTICE_STYLE, width) for line in _message_lines(controls, width)]
    end = rows if len(message) > 1 else height
    # If the message is too tall, a prompt keeps its end, where the user types.
    message = message[-end:] if controls.prompt else message[:end]
    lines[end - len(message) : end] = message
    return lines


def _cell_lines(drawing: CharacterGrid) -> list[Strip]:
    """Return a strip for each row of the drawing, with a segment for each run of equal colours."""
    rows, columns = drawing.characters.shape
    text = drawing.characters.astype("<u2").tobytes().decode("utf-16-le")
    # Both palette indices are packed into one number, to find the runs of equal colours.
    colour_pairs = drawing.foreground.astype(np.uint16) << 8 | drawing.background
    lines = []
    for row in range(rows):
        starts = [0, *(np.flatnonzero(np.diff(colour_pairs[row])) + 1).tolist()]
        line = text[row * columns : (row + 1) * columns]
        runs = [line[start:end] for start, end in pairwise([*starts, columns])]
        styles = [_palette_style(*divmod(pair, 256)) for pair in colour_pairs[row, starts].tolist()]
        lines.append(Strip(list(map(Segment, runs, styles)), columns))
    return lines


def _colour_swatch(rule: Rule, state: int) -> Strip:
    """Return a small block in the colour of a state."""
    colour = int(glyphs.state_colours(rule)[state]) or glyphs.board_background(rule)
    return _styled_line(" ███", _palette_style(colour, glyphs.BOARD), 4)


def _styled_line(text: str, style: Style, width: int) -> Strip:
    """Return `text` as a strip in one style, padded or cut to `width` columns."""
    return Strip([Segment(printable(text), style)]).adjust_cell_length(width, style)


def _message_lines(controls: Controls, width: int) -> list[str]:
    """Return the open prompt, or else any autosave problem and notice, wrapped to `width`."""
    if prompt := controls.prompt:
        return chop_cells(printable(f"{prompt.label}: {prompt.reply}▏"), max(width, 2))
    lines = []
    notice = controls.notice or _parent_search_notice(controls)
    for paragraph in [*controls.autosave.problem.splitlines(), *notice.splitlines()]:
        for line in textwrap.wrap(printable(paragraph), max(width, 1)):
            # textwrap counts characters, so double-width characters may still be too wide.
            lines += chop_cells(line, max(width, 2)) if cell_len(line) > width else [line]
    return lines


def _parent_search_notice(controls: Controls) -> str:
    """Return the progress of the search for a parent, or the offer of one, or an empty string."""
    parent_search = controls.player.parent_search
    if (seconds := parent_search.seconds) is not None:
        return f"Looking for a parent... {seconds} s. Esc cancels."
    return "This is the first generation. Y looks for a parent." if parent_search.is_offered else ""


def _status_text(controls: Controls, width: int) -> str:
    """Return the footer's first line, in an abbreviated form if the full one does not fit."""
    world, board = controls.player.world, controls.player.simulation.board
    generation, population = format_number(world.generation), format_number(world.population)
    full = f"Generation {generation}  Population {population}  {world.rule}  "
    full += describe_board(board)
    short = f"Gen {generation}  Pop {population}  {world.rule}  {board or 'open'}"
    return full if len(full) <= width else short


def _hints_text(controls: Controls) -> str:
    """Return the footer's second line, which gives the player's state and the main keys."""
    player, cursor = controls.player, controls.cursor
    rule = player.simulation.rule
    activity = "Running" if player.is_running else "Paused"
    if player.is_rewinding:
        activity = "Going back"
    if player.is_compiling:
        activity = "Compiling, just this once"
    parts = [activity, player.current_speed.label, controls.view.name]
    if player.is_following:
        parts.append("following")
    if cursor.gesture:
        parts.append(cursor.gesture.label)
    if rule.states > 2 or cursor.pen == 0:
        parts.append(f"Z: {rule.describe_state(cursor.pen)}")
    enter_hint = "Enter stops" if player.is_running else "Enter runs"
    main_hint = "D or a click pastes" if player.floating else enter_hint
    return " · ".join([*parts, main_hint, "? keys", "Q quits"])
