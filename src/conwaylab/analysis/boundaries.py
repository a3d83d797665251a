"""Analysing a History or Super pattern that has boundary cells, which kill the cells beside them.

The other markings change nothing, so they are left out. So are the boundaries, from the generation
after which the living cells never reach them, and also if they only stop a gun's ships. Where they
go on acting, the whole pattern must repeat, as under any rule of more than two states.
"""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from conwaylab.analysis.fate.budget import Budget, OutOfBudget
from conwaylab.analysis.fate.dispatch import FateSearch
from conwaylab.analysis.fate.growth import Growth
from conwaylab.analysis.fate.repeats import Repeat, earliest
from conwaylab.analysis.fate.settling import Fate
from conwaylab.analysis.objects import objects_in
from conwaylab.core.b0 import with_true_cells
from conwaylab.core.document import without_markings
from conwaylab.core.operations.patterns import highest_state
from conwaylab.core.pattern import Pattern, living_cells, with_mapped_states
from conwaylab.core.rule_forms import Wires
from conwaylab.rules.markings.gates import BOUNDARY, Cell, MarkingScheme, Move, Near
from conwaylab.rules.markings.rule import MarkedRule
from conwaylab.world.simulation import Simulation

_WALL, _TOUCHED = 2, 3  # states
_SHORTEST_STRIDE = 64  # generations
# The most generations that anything is taken to need to move one cell towards a boundary. That is
# enough for a ship of period a million, made by a rake of period a million.
_SLOWEST_CROSSING = 1 << 40


def _moves(cell: Cell, answers: Wires, near: Near) -> Iterable[Move]:
    (lives,), is_walled = answers, near[_WALL,]
    yield 1, (cell[0] & lives) | ((cell[1] & lives) - is_walled)
    yield _WALL, cell[_WALL]


def _moves_noting_contact(cell: Cell, answers: Wires, near: Near) -> Iterable[Move]:
    """A cell stays in state 3 once a boundary has changed its fate."""
    is_touched = answers[0] & (cell[_WALL] | (cell[1] & near[_WALL,]))
    yield from ((state, wire - is_touched) for state, wire in _moves(cell, answers, near))
    yield _TOUCHED, cell[_TOUCHED] | is_touched


@dataclass(frozen=True)
class _BoundariesOnly(MarkedRule):
    """A marked rule that leaves no trails. Its boundary is state 2, and a state 3 notes contact."""

    @property
    def gates(self) -> MarkingScheme:
        moves = _moves_noting_contact if self.states > _TOUCHED else _moves
        return MarkingScheme(self.states, ((1,),), ((_WALL,),), moves)


def _with_walls(world: Simulation, notes_contact: bool) -> Simulation:
    rule, document = world.rule, world.document()
    assert isinstance(rule, MarkedRule)
    states = [_WALL if state == BOUNDARY else rule.is_live(state) for state in range(rule.states)]
    walled = _BoundariesOnly(rule.name, 4 if notes_contact else 3, rule.plain, rule.scheme)
    cells = with_mapped_states(document.pattern, states)
    return Simulation(replace(document, pattern=cells, rule=walled), **world.options)


def _living(world: Simulation) -> Pattern:
    return living_cells(world.pattern, world.rule)


def _plain(world: Simulation) -> Simulation:
    return Simulation(with_true_cells(without_markings(world.document())), **world.options)


def without_trails(search: FateSearch) -> FateSearch:
    """Return the search that an analysis should use in place of one of a world with boundaries.

    Its world may be at a later generation. Under any other kind of rule, `search` is returned.
    """
    world, budget = search.world, search.budget
    if not (isinstance(world.rule, MarkedRule) and world.rule.has_plain_reading):
        return search
    following = world.copy().step()
    if _living(_with_walls(world, notes_contact=False).step()) != _living(following):
        # Some of Super's markings stop a birth beside a boundary, which clears them at once.
        world = following
    plain = _plain_search(world, budget)
    if _can_ignore_boundaries(world, plain, budget):
        return plain
    for later in _later_generations(world, budget):
        quiet = max(_SHORTEST_STRIDE, later.generation - world.generation)
        if _makes_contact(later, quiet, budget):
            continue
        if _can_ignore_boundaries(later, _plain_search(later, budget), budget):
            return _plain_search(_after_last_contact(world, later.generation, budget), budget)
    return FateSearch(_with_walls(world, notes_contact=False), budget)


def _plain_search(world: Simulation, budget: Budget) -> FateSearch:
    return FateSearch(_plain(world), budget.restarted())


def _can_ignore_boundaries(world: Simulation, plain: FateSearch, budget: Budget) -> bool:
    """Return whether the world ends as it does without boundaries, which `plain` finds out."""
    try:
        fate = plain.fate()
    except OutOfBudget as stop:
        if stop.ran_out == "timeout":
            raise
        return not _makes_contact(world, stop.generations, budget)
    if not _makes_contact(world, _horizon(fate, world), budget):
        return True
    return isinstance(fate, Growth) and _guns_last(fate, world, budget)


def _later_generations(world: Simulation, budget: Budget) -> Iterator[Simulation]:
    """Step a copy in growing strides until the budget ends, and yield it after each stride."""
    ahead, trial = world.copy(), budget.restarted()
    while trial.left:
        stride = min(max(_SHORTEST_STRIDE, trial.used // 2), trial.left)
        trial.step(ahead, stride, stride * ahead.population)
        yield ahead


def _after_last_contact(world: Simulation, end: int, budget: Budget) -> Simulation:
    """Return the world at the first generation from which no boundary acts before `end`."""

    def is_free(candidate: Simulation) -> bool:
        return not _makes_contact(candidate, end - candidate.generation, budget)

    return earliest(world, end, is_free, budget)


def _horizon(fate: Fate, world: Simulation) -> int:
    """Return a number of generations in which all that will ever reach a boundary has done so."""
    if isinstance(fate, Repeat) and not any(fate.displacement):
        return fate.start.generation + fate.period - world.generation
    _, _, width, height = world.bounds or (0, 0, 1, 1)
    return _SLOWEST_CROSSING * max(width, height)


def _makes_contact(world: Simulation, horizon: int, budget: Budget) -> bool:
    """Whether a boundary changes any cell's fate within so many generations."""
    ahead, stride = _with_walls(world, notes_contact=True), _SHORTEST_STRIDE
    while (left := world.generation + horizon - ahead.generation) > 0:
        if highest_state(budget.look_ahead(ahead, min(stride, left)).pattern) == _TOUCHED:
            return True
        stride *= 4
    return False


def _guns_last(growth: Growth, world: Simulation, budget: Budget) -> bool:
    """Whether all that grows is guns, and they are still at work when the budget ends."""
    guns = [each for each in objects_in(_plain(world).document()) if each.kind == "gun"]
    if len(guns) != len(growth.engines):
        return False
    last = world.copy()
    with suppress(OutOfBudget):
        for later in _later_generations(world, budget):
            last = later
    period = math.lcm(*(engine.period for engine in growth.engines))
    cells = _living(budget.look_ahead(last, (world.generation - last.generation) % period))
    return all(gun.pattern <= cells for gun in guns)
