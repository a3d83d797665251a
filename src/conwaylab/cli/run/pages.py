"""What `life run` does differently when its output is a standalone page."""

import os

from conwaylab.catalog.lookup import built_in_entry
from conwaylab.cli.source_flags import SourceFlags
from conwaylab.core.comments import Comment
from conwaylab.core.errors import LifeError
from conwaylab.formats.prose.comments import RLE_STYLE
from conwaylab.standalone.limits import require_playable_rule
from conwaylab.world.world import World, simulation_of


def prepare_for_page(world: World, source: SourceFlags, track: bool) -> None:
    """Check that a page can play the world, and give a built-in pattern its title and description.

    Whether the cells are few enough is known only at the end of the run.
    """
    simulation = simulation_of(world)
    board = simulation.board
    require_playable_rule(simulation.rule, board)
    if track and board and board.is_finite:
        raise LifeError(
            "a web page cannot --track on a finite board: make a GIF, or use --edges open"
        )
    # A file comes before a built-in pattern of the same name, and another rule changes its nature.
    name = source.source
    if name and not os.path.isfile(name) and not source.rule and (entry := built_in_entry(name)):
        world.comments[:0] = Comment(entry.title, RLE_STYLE.name), entry.description
