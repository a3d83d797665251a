"""`life prompt`, `life play` and `life web`."""

from typing import TYPE_CHECKING

import click

from conwaylab.cli.options import command, engine_option, style_option
from conwaylab.cli.source_flags import SourceFlags, source_options
from conwaylab.core.errors import LifeError

if TYPE_CHECKING:
    from conwaylab.world.world import World

_PROMPT_SIDE = 10


@command
@source_options
def prompt(start: SourceFlags) -> None:
    """Ask for live cells, then step on request. The board is 10x10 unless another is given."""
    from conwaylab.cli.opening import open_world
    from conwaylab.terminal.prompt import run_prompt

    if start.source == "-":
        raise LifeError("life prompt reads its answers from standard input, so SOURCE cannot be -")
    side = _PROMPT_SIDE
    if start.size is None and ":" not in (start.rule or ""):
        # A source with a board of its own keeps it, and a large one gets room.
        own = open_world(start._replace(edges=None)) if start.source is not None else None
        if own and own.bounds:
            side = max(side, own.bounds.width + 4, own.bounds.height + 4)
        if not (own and own.board) and start.edges != "open":
            start = start._replace(size=f"{side}x{side}")
    run_prompt(open_world(start), ask_for_cells=not start.has_cells)


@command
@source_options
@click.option(
    "--delay", type=float, metavar="SECONDS", help="Start at once, with this long a generation."
)
@style_option
@engine_option
def play(start: SourceFlags, delay: float | None, style: str | None, engine: str) -> None:
    """Watch and edit a pattern in the terminal."""
    from conwaylab.terminal.app import play

    play(_world_or_gun(start, engine), style, delay)


@command
@source_options
@click.option("--port", type=int, metavar="N", help="Default: any free port.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@engine_option
def web(start: SourceFlags, port: int | None, no_browser: bool, engine: str) -> None:
    """Watch and edit a pattern in the browser."""
    from conwaylab.web.server import serve

    serve(_world_or_gun(start, engine), port, not no_browser)


def _world_or_gun(start: SourceFlags, engine: str) -> "World":
    from conwaylab.cli.opening import open_world
    from conwaylab.engines.registry import AUTO
    from conwaylab.world.world import simulation_of

    is_bare = not start.has_cells and start.size is None and ":" not in (start.rule or "")
    source = start._replace(source=_example_for(start.rule)) if is_bare else start
    world = open_world(source, engine=engine)
    if engine != AUTO:
        simulation_of(world).start_engine()
    return world


def _example_for(given: str | None) -> str:
    """The gun, unless the rule is of another kind altogether and has a pattern in the library."""
    from conwaylab.catalog.lookup import entries
    from conwaylab.rules.registry import parse_rule_and_board

    rule = parse_rule_and_board("Life" if given is None else given)[0]
    own = (entry.name for entry in entries() if entry.rule == rule.name and not rule.logic)
    return next(own, "gosper-glider-gun")
