"""Turning the pattern that a user asks about into a Simulation that an analysis may step."""

import os
from collections.abc import Iterable

from conwaylab.catalog.loading import load_document, warn_of_notices
from conwaylab.core.b0_emulation import with_true_cells
from conwaylab.core.errors import LifeError, quoted
from conwaylab.core.pattern import Pattern, as_pattern
from conwaylab.core.rule import Rule
from conwaylab.core.validation.arrays import are_positions
from conwaylab.rules.markings.rule import without_inert_markings
from conwaylab.system.files import StrPath
from conwaylab.world import settings
from conwaylab.world.simulation import Simulation
from conwaylab.world.world import World, simulation_of

# A string may be anything that `load` takes.
Source = Pattern | Iterable[settings.Pair] | World | StrPath


def copy_for_analysis(source: Source, rule: str | Rule | None) -> Simulation:
    """Return a new Simulation of a user's argument, which an analysis is free to step.

    Markings that have no effect are left out, since their trail would keep a spaceship from ever
    repeating.
    """
    memory = None
    if isinstance(source, Pattern) or are_positions(source):
        document = settings.document_of_pattern(as_pattern(source), rule)
    elif isinstance(source, World):
        original = simulation_of(source)
        memory = original.options["memory"]
        document = settings.with_settings(original.document(), rule, None, None)
    elif isinstance(source, str | os.PathLike):
        loaded = load_document(source, rule)
        warn_of_notices(loaded, stacklevel=4)
        changed = settings.with_settings(loaded, rule, None, None)
        document = settings.recentre_on_new_board(loaded, changed)
    else:
        raise LifeError(f"expected a Pattern, a World, a name or a text, not {quoted(source)}")
    return Simulation(with_true_cells(without_inert_markings(document)), memory=memory)
