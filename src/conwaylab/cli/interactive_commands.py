"""The commands `life prompt`, `life play` and `life web`."""

from typing import TYPE_CHECKING

import click

from conwaylab.cli.options import engine_option, option, style_option
from conwaylab.cli.source_flags import SourceFlags, source_command
from conwaylab.core.errors import LifeError

if TYPE_CHECKING:
    from conwaylab.world.world import World

_PROMPT_BOARD_SIDE = 10


@source_command
def prompt(source: SourceFlags) -> None:
    """Type in live cells, and then step one generation at a time.

    The board is 10x10, unless you give another or SOURCE needs more room.
    """
    from conwaylab.cli.opening import open_world
    from conwaylab.terminal.prompt import run_prompt

    if source.source == "-":
        raise LifeError("life prompt reads its answers from standard input, so SOURCE cannot be -")
    if not source.has_board:
        # A source with a board of its own keeps it. Any other gets two spare cells on each side.
        world = None if source.source is None else open_world(source._replace(edges=None))
        side = _PROMPT_BOARD_SIDE
        if world and world.bounds:
            side = max(side, world.bounds.width + 4, world.bounds.height + 4)
        if not (world and world.board) and source.edges != "open":
            source = source._replace(size=(side, side))
    run_prompt(open_world(source), ask_for_cells=not source.has_cells)


@source_command
@option("--delay SECONDS", "Start running at once, with this long for each generation.", type=float)
@style_option
@engine_option
def play(source: SourceFlags, delay: float | None, style: str | None, engine: str) -> None:
    """Watch and edit a pattern in the terminal."""
    from conwaylab.terminal.app import play

    play(_open_for_editor(source, engine), style, delay)


@source_command
@option("--port N", "Serve the page on this port. The default is any free one.", type=int)
@click.option("--no-browser", is_flag=True, help="Print the page's address without opening it.")
@option("--scripts FOLDER", "Let the page run the Golly Python scripts in this folder.")
@engine_option
def web(
    source: SourceFlags, port: int | None, no_browser: bool, scripts: str | None, engine: str
) -> None:
    """Watch and edit a pattern in the browser."""
    from conwaylab.web.server import serve

    serve(_open_for_editor(source, engine), port, not no_browser, scripts)


def _open_for_editor(source: SourceFlags, engine: str) -> "World":
    """Open the source, or an example pattern if the user gave neither cells nor a board."""
    from conwaylab.cli.opening import open_world
    from conwaylab.engines.registry import AUTO
    from conwaylab.world.world import simulation_of

    if not (source.has_cells or source.has_board):
        source = source._replace(source=_example_for(source.rule))
    world = open_world(source, engine=engine)
    if engine != AUTO:  # If the chosen engine cannot start, say so before the editor opens.
        simulation_of(world).start_engine()
    return world


def _example_for(rule_text: str | None) -> str:
    """Return the name of the pattern to show first under a rule.

    That is Gosper's glider gun, except that a rule quite unlike Life (one with no `logic`, such as
    WireWorld) gets a pattern of its own if the catalog has one.
    """
    from conwaylab.catalog.lookup import built_in_entries
    from conwaylab.rules.registry import parse_rule_and_board

    rule, _ = parse_rule_and_board("Life" if rule_text is None else rule_text)
    examples = () if rule.logic else built_in_entries()
    return next((entry.name for entry in examples if entry.rule == rule.name), "gosper-glider-gun")
