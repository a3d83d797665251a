"""Saying what a pattern is."""

import math
from collections import Counter
from dataclasses import replace
from itertools import pairwise

from conwaylab.analysis.census import commonest_first
from conwaylab.analysis.fate.boundaries import without_trails
from conwaylab.analysis.fate.budget import GENERATIONS, Budget, OutOfBudget, Source, private_world
from conwaylab.analysis.fate.census import count_objects, objects_of_cycle
from conwaylab.analysis.fate.growth import Growth
from conwaylab.analysis.fate.repeats import Repeat, periodic_kind, speed_of
from conwaylab.analysis.fate.series import growth_estimate
from conwaylab.analysis.fate.shortcuts import FateSearch
from conwaylab.analysis.identify import Identity
from conwaylab.analysis.objects.boards import against_background, as_one, has_room, runs_alike
from conwaylab.analysis.objects.canvas import is_separable
from conwaylab.analysis.objects.names import engine_name, names_of, titles_of
from conwaylab.analysis.objects.pieces import Piece, Velocity, cells_of, velocity_of, whole_piece
from conwaylab.analysis.objects.trails import short_run
from conwaylab.analysis.soups.grower import Ash
from conwaylab.core.document import Document
from conwaylab.core.pattern import changed_cells
from conwaylab.core.rule import Rule
from conwaylab.core.wrapping import carried
from conwaylab.engines.shortcuts import Counts
from conwaylab.world.simulation import Simulation

_LARGEST_CODED = 1 << 22  # cells in the bounds, over all phases
_LARGEST_ON_TORUS, _LONGEST_ON_TORUS = 10_000, 512


def identify(
    source: Source,
    rule: str | Rule | None = None,
    *,
    generations: int = GENERATIONS,
    timeout: float | None = None,
) -> Identity:
    """Follow a copy for at most `generations`, or `timeout` seconds, and say what it is."""
    start = private_world(source, rule)
    search = FateSearch(start, Budget(generations, timeout))
    try:
        search = without_trails(search)
        identity = _identity(start, search)
    except OutOfBudget as stop:
        identity = _unsettled(search, stop)
    world = search.world
    counts = identity.objects or identity.emits
    names = names_of(counts, world.rule.unmarked) if counts else None
    if world.generation != start.generation:  # boundary cells have had their effect on the way
        return replace(identity, rule=start.rule.name, names=names)
    # An engine's own name says only what sort it is, so a title comes before it.
    title = (
        next(titles_of([world.pattern], world.rule))
        if identity.emits or not identity.name
        else None
    )
    return replace(identity, name=title or identity.name, names=names)


def _unsettled(search: FateSearch, stop: OutOfBudget) -> Identity:
    world, budget = search.world, search.budget
    is_bounded = world.board and world.board.is_finite
    return Identity(
        "unsettled",
        world.rule.name,
        world.generation + stop.generations,
        followed=stop.generations,
        ran_out=stop.ran_out,
        growth_estimate=None if is_bounded else growth_estimate(budget.times, budget.populations),
    )


def _identity(start: Simulation, search: FateSearch) -> Identity:
    """Return what `start` is, by a search whose world may be at a later generation."""
    world, budget = search.world, search.budget
    rule = world.rule
    fate = _ship_on_board(world) or search.fate()
    if isinstance(fate, Growth):
        identity = _growing(fate, world)
        return replace(identity, generation=start.generation, population=start.population)
    settled = fate.start if isinstance(fate, Repeat) else fate
    if not settled.population and not rule.fills_space:
        return Identity("dies", rule.name, settled.generation, 0)
    if isinstance(fate, Ash):
        clusters = fate.clusters
        # The period is that of what stays behind, or of the ships if nothing does.
        staying = [cluster for cluster in clusters if not any(cluster.displacement)]
        period = math.lcm(*{cluster.period for cluster in staying or clusters})
        if fate.generation == start.generation and len({each.velocity for each in clusters}) == 1:
            return _periodic(Repeat(world, period, _moved(clusters[0].velocity, period)), budget)
        objects: dict[str, int] | None = count_objects(clusters)
    elif settled.generation == start.generation:
        return _periodic(fate, budget)
    else:
        period = fate.period
        objects = objects_of_cycle(fate, budget) if is_separable(rule.unmarked) else None
    return Identity(
        "settles", rule.name, settled.generation, settled.population, period, objects=objects
    )


def _growing(growth: Growth, world: Simulation) -> Identity:
    """Several engines together have a displacement only if they move alike."""
    engines = growth.engines
    is_named = len(engines) > 1 or engine_name(*engines[0], world.rule)
    period, emits = math.lcm(*(engine.period for engine in engines)), Counter[str]()
    for engine in engines:
        emits.update({code: n * period // engine.period for code, n in engine.emits.items()})
    kinds = {engine.kind for engine in engines}
    velocity, *others = {velocity_of(each.displacement, each.period) for each in engines}
    moved = None if others else _moved(velocity, period)
    return Identity(
        next(kind for kind in ("puffer", "rake", "gun") if kind in kinds),
        world.rule.name,
        world.generation,
        world.population,
        period,
        moved,
        speed=moved and speed_of(period, moved),
        name=growth.described() if is_named else None,
        emits=commonest_first(emits),
    )


def _moved(velocity: Velocity, period: int) -> tuple[int, int]:
    dx, dy, time = velocity
    return dx * period // time, dy * period // time


def _ship_on_board(world: Simulation) -> Repeat | None:
    """A ship with room to fly is a ship, though it comes back to where it was in the end."""
    board, rule = world.board, world.rule
    if not board or board.edges == "dead" or not is_separable(rule):
        return None
    document = against_background(world.document())
    if document.pattern.population > _LARGEST_ON_TORUS:
        return None
    piece = _as_one_piece(document, _LONGEST_ON_TORUS, _LARGEST_CODED)
    if not piece or not any(piece.periodic.displacement) or not has_room(piece.periodic, board):
        return None
    cells = cells_of([piece], -(document.generation % document.rule.phases))
    if carried(cells, board) != document.pattern:
        return None
    # Under B0 the rest of the board counts in its population. Otherwise the plane is quicker.
    start = world if rule.fills_space else Simulation(Document(cells, rule, None, world.generation))
    return Repeat(start, piece.periodic.period, piece.periodic.displacement)


def _as_one_piece(document: Document, longest: int, largest: int) -> Piece | None:
    """The first even generation, if it repeats on the plane and does the same on its board."""
    if document.generation % document.rule.phases:
        document = short_run(document).step().document()
    for cells in as_one(document):
        if cells.bounds and math.prod(cells.bounds[2:]) <= largest:
            piece = whole_piece(cells, document.rule, longest)
            if piece.cluster and (not document.board or runs_alike(piece, document.board)):
                return piece
    return None


def _periodic(repeat: Repeat, budget: Budget) -> Identity:
    start, period, moved = repeat
    rule, cluster = start.rule, None
    if is_separable(rule):
        document = against_background(start.document())
        piece = _as_one_piece(document, period, _LARGEST_CODED // period)
        # A ship that goes round a board repeats sooner on the plane.
        cluster = piece.cluster if piece and piece.periodic.displacement == moved else None
    if cluster and not start.board:
        frames = cluster.cycle.frames
        populations = [frame.bit_count() for frame in frames]
        changes = sum((before ^ after).bit_count() for before, after in pairwise(frames))
    else:
        populations, changes = _measured(start, period, budget)
    code = cluster.code if cluster else None
    return Identity(
        periodic_kind(period, moved),
        rule.name,
        start.generation,
        start.population,
        period,
        moved,
        speed=speed_of(period, moved),
        population_range=(min(populations), max(populations)) if populations else None,
        heat=round(changes / period, 2) if populations else None,
        apgcode=code,
        name=code and names_of([code], rule).get(code),
    )


def _measured(start: Simulation, period: int, budget: Budget) -> tuple[list[int], int]:
    """The populations of one period, and how many cells change in all, if it is within budget."""
    ahead, populations, changes = short_run(start.document()), list[int](), 0

    def take(counts: Counts) -> None:
        nonlocal changes
        populations.extend(counts[:, 0].tolist())
        changes += 2 * sum(counts[:, 1].tolist())  # a period has as many deaths as births

    if period > budget.generations:
        return [], 0
    if start.rule.states == 2 or start.rule.has_markings:
        budget.look_ahead(ahead, period, take)
        return populations, changes
    for _ in range(period):
        before = ahead.pattern
        populations.append(before.population)
        changes += changed_cells(before, budget.look_ahead(ahead, 1).pattern)
    return populations, changes
