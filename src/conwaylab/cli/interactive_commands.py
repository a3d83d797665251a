"""`life prompt`, `life play` and `life web`."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

from conwaylab.cli.flags import Flag
from conwaylab.cli.run_command import Style
from conwaylab.cli.source_flags import Source
from conwaylab.core.errors import LifeError

if TYPE_CHECKING:
    from conwaylab.world.world import World

_PROMPT_SIDE = 10


def prompt(start: Source) -> None:
    """Ask for live cells, then step on request. The board is 10x10 unless another is given."""
    from conwaylab.cli.opening import open_world
    from conwaylab.terminal.prompt import run_prompt

    if start.source == "-":
        raise LifeError("life prompt reads its answers from standard input, so SOURCE cannot be -")
    side = _PROMPT_SIDE
    if start.size is None and ":" not in (start.rule or ""):
        # A source with a board of its own keeps it, and a large one gets room.
        own = open_world(replace(start, edges=None)) if start.source is not None else None
        if own and own.bounds:
            side = max(side, own.bounds.width + 4, own.bounds.height + 4)
        if not (own and own.board) and start.edges != "open":
            start = replace(start, size=f"{side}x{side}")
    run_prompt(open_world(start), ask_for_cells=not start.has_cells)


def play(
    start: Source,
    delay: Annotated[
        float | None, Flag("--delay", "SECONDS", "Start at once, with this long a generation.")
    ] = None,
    style: Style = None,
) -> None:
    """Watch and edit a pattern in the terminal."""
    from conwaylab.terminal.app import play

    play(_world_or_gun(start), style, delay)


def web(
    start: Source,
    port: Annotated[int | None, Flag("--port", "N", "Default: any free port.")] = None,
    no_browser: Annotated[bool, Flag("--no-browser", None, "Only print the address.")] = False,
) -> None:
    """Watch and edit a pattern in the browser."""
    from conwaylab.web.server import serve

    serve(_world_or_gun(start), port, not no_browser)


def _world_or_gun(start: Source) -> "World":
    from conwaylab.cli.opening import open_world

    is_bare = not start.has_cells and start.size is None and ":" not in (start.rule or "")
    return open_world(replace(start, source="gosper-glider-gun") if is_bare else start)
