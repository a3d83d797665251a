"""The fate of a two-state pattern on the open plane, by the quickest way that can tell it."""

from itertools import count

from conwaylab.analysis.fate.budget import Budget
from conwaylab.analysis.fate.settling import Fate, follow
from conwaylab.analysis.objects.pieces import whole_piece
from conwaylab.analysis.soups import loops
from conwaylab.analysis.soups.grower import WIDEST_SEED, Ash, grower_for
from conwaylab.analysis.soups.seeds import seeds_of
from conwaylab.compiler.native.loader import is_built
from conwaylab.core.pattern import Pattern, listing_of
from conwaylab.world.simulation import Simulation

_WIDEST_GLANCE, _LONGEST_GLANCE = 64, 32

_times_wanted = count()


def fate_of(world: Simulation, budget: Budget) -> Fate:
    cells, rule = world.pattern, world.rule
    if world.generation % rule.phases or not cells.bounds or not is_seed(cells):
        return follow(world, budget)
    is_tiny, glance = max(cells.bounds[2:]) <= _WIDEST_GLANCE, min(_LONGEST_GLANCE, budget.left)
    if is_tiny and (cluster := whole_piece(cells, rule, glance).cluster):
        return Ash(world.generation, cells.population, [cluster])
    # One question does not repay compiling the loops, and a command asks only one.
    if is_built(loops.__name__) or (not budget.is_timed and next(_times_wanted)):
        with grower_for(rule) as grower:
            (ash,) = grower.settle(seeds_of([cells]), budget.left, budget.check_time)
        if isinstance(ash, Ash) and ash.generation <= budget.left:
            return ash._replace(generation=world.generation + ash.generation)
    return follow(world, budget)


def is_seed(cells: Pattern) -> bool:
    """Whether the compiled loops can take it."""
    small = listing_of(cells)
    return bool(small and max(small.bounds[2:]) <= WIDEST_SEED and small.highest_state == 1)
