"""`life prompt`, a dialogue on plain standard input and output.

It asks for the live cells, and then prints one generation after another for as long as the user
wants.
"""

import io
import re
import sys
from contextlib import suppress

from conwaylab.core.errors import LifeError, quoted
from conwaylab.render.text import draw_world, generation_heading
from conwaylab.world.world import World, simulation_of

_CELL_PATTERN = re.compile(r"[(\[]?\s*([-+]?[0-9]{1,30})(?:\s*,\s*|\s+)([-+]?[0-9]{1,30})\s*[)\]]?")
_END_MARKER = (-1, -1)
_ANSWERS = {"y": True, "yes": True, "n": False, "no": False, "q": False, "quit": False}


def run_prompt(world: World, ask_for_cells: bool = True) -> None:
    """Run the dialogue, changing `world` in place. The dialogue also ends at the end of input."""
    width, height = world.size or (0, 0)
    if not width or not height:
        raise LifeError("life prompt needs a board with a width and a height, such as --size 10x10")
    # Drawing now refuses a board that is too large to draw, before the user has typed anything.
    draw_world(simulation_of(world), "boxed", None)
    if isinstance(sys.stdin, io.TextIOWrapper) and not sys.stdin.closed:
        with suppress(io.UnsupportedOperation):  # This fails if the stream has been read from.
            sys.stdin.reconfigure(errors="replace")  # A bad byte must not end the dialogue.
    has_more_input = _ask_for_cells(world, width, height) if ask_for_cells else True
    _print_world(world)
    while has_more_input and _ask_whether_to_step():
        _print_world(world.step())


def _ask(question: str) -> str | None:
    """Print a question and return the reply, or None at the end of input."""
    print(question, end="", flush=True)
    line = sys.stdin.readline() if sys.stdin and not sys.stdin.closed else ""
    if not (line.endswith("\n") and sys.stdin.isatty() and sys.stdout.isatty()):
        print()  # No terminal echoed a newline, so end the line here.
    return line.strip().lstrip("\ufeff") if line else None


def _ask_for_cells(world: World, width: int, height: int) -> bool:
    """Set the cells that the user enters. Return True at `-1 -1`, or False at the end of input."""
    ranges = f"Rows are 0 to {height - 1} and columns are 0 to {width - 1}."
    print(f"Enter each live cell as its row and column, and -1 -1 to finish.\n{ranges}")
    while (reply := _ask("Live cell (row column): ")) is not None:
        if not (match := _CELL_PATTERN.fullmatch(reply)):
            print(f"{quoted(reply)} is not a cell. Enter two whole numbers, like 0 1, or -1 -1.")
            continue
        row, column = int(match[1]), int(match[2])
        if (row, column) == _END_MARKER:
            return True
        if 0 <= row < height and 0 <= column < width:
            world[column, row] = 1
        else:
            print(f"Row {row}, column {column} is off the board. {ranges}")
    return False


def _ask_whether_to_step() -> bool:
    while (reply := _ask("Next generation? (y/n): ")) is not None:
        if reply.lower() in _ANSWERS:
            return _ANSWERS[reply.lower()]
        print("Please answer y or n.")
    return False


def _print_world(world: World) -> None:
    simulation = simulation_of(world)
    print(f"\n{generation_heading(simulation)}\n{draw_world(simulation, 'boxed', None)[0]}")
