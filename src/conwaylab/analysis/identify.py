"""`identify`, which says what a pattern is, and its result.

`fate/` finds out what becomes of the pattern. This module turns that into an Identity, and measures
and names a pattern that is periodic.
"""

import math
from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import pairwise

from conwaylab.analysis.boundaries import without_trails
from conwaylab.analysis.census import count_objects, objects_of_cycle
from conwaylab.analysis.fate.budget import GENERATIONS, Budget, OutOfBudget, Source, private_world
from conwaylab.analysis.fate.dispatch import FateSearch
from conwaylab.analysis.fate.growth import Growth
from conwaylab.analysis.fate.repeats import Repeat, periodic_kind, speed_of
from conwaylab.analysis.fate.series import growth_estimate
from conwaylab.analysis.reporting import commonest_first, not_settled, rule_note, table_lines
from conwaylab.analysis.separation.bitboard import is_separable
from conwaylab.analysis.separation.boards import against_background, as_one, has_room, runs_alike
from conwaylab.analysis.separation.envelopes import short_run
from conwaylab.analysis.separation.names import engine_name, names_of, titles_of
from conwaylab.analysis.separation.pieces import Piece, Velocity, cells_of, velocity_of, whole_piece
from conwaylab.analysis.soups.runner import Ash
from conwaylab.catalog.names import common_name
from conwaylab.core.document import Document
from conwaylab.core.errors import printable
from conwaylab.core.operations.patterns import count_changed_cells
from conwaylab.core.operations.wrapping import carried
from conwaylab.core.rule import Rule
from conwaylab.engines.optional_methods import Counts
from conwaylab.pickling import PickledByTag
from conwaylab.world.simulation import Simulation

_LARGEST_CODED = 1 << 22  # cells in the bounds, over all phases
# A pattern on a board with joined edges is tried as a ship only within these limits.
_LARGEST_ON_TORUS = 10_000  # live cells
_LONGEST_ON_TORUS = 512  # generations


@dataclass(frozen=True)
class Identity(PickledByTag):
    """An Identity says what a pattern is. A field that does not apply is None.

    `kind` is dies, still life, oscillator, spaceship, gun, puffer, rake, settles or unsettled.
    `generation` is when it died or settled, or how far it was followed if it is unsettled, and
    `population` is its population then. `heat` is how many cells change in a generation, on
    average. `emits` counts what a gun, puffer or rake makes in each period, and `names` has the
    names of those objects or of `objects`.

    An unsettled pattern was `followed` for so many generations, until its generations, timeout or
    cells `ran_out`. Its `growth_estimate`, linear or quadratic, is only how its population looks.
    """

    kind: str
    rule: str
    generation: int
    population: int | None = None
    period: int | None = None
    displacement: tuple[int, int] | None = None
    speed: str | None = None
    population_range: tuple[int, int] | None = None
    heat: float | None = None
    apgcode: str | None = None
    name: str | None = None
    objects: dict[str, int] | None = None
    followed: int | None = None
    emits: dict[str, int] | None = None
    ran_out: str | None = None
    growth_estimate: str | None = None
    names: dict[str, str] | None = field(default=None, compare=False)

    def __str__(self) -> str:
        lines = [(f"{self.name}: " if self.name else "") + self._verdict() + rule_note(self.rule)]
        if self.population_range:
            low, high = self.population_range
            lines.append(f"population {low}" + (f" to {high}" if high > low else ""))
        if self.heat:
            lines.append(f"heat {self.heat:g}")
        if self.apgcode:
            lines.append(f"apgcode {self.apgcode}")
        if self.growth_estimate:
            lines.append(f"its growth looks {self.growth_estimate} (an estimate, not a proof)")
        if counts := self.objects or self.emits:
            if self.emits:
                lines.append("in each period it makes")
            lines += table_lines(counts, self._names(counts))
        return "\n".join(map(printable, lines))

    def _names(self, counts: dict[str, int]) -> dict[str, str]:
        if self.names is None and self.rule == "B3/S23":  # a pickle of version 1 has none
            return {code: common_name(code) or "" for code in counts}
        return self.names or {}

    def _verdict(self) -> str:
        motion = f", moving {self.displacement}: {self.speed}" if self.speed else ""
        return {
            "dies": f"dies out at generation {self.generation}",
            "still life": "still life",
            "settles": f"settles at generation {self.generation} with {self.population} cells, "
            f"period {self.period}",
            "unsettled": not_settled(self.followed, self.ran_out),
        }.get(self.kind, f"{self.kind}, period {self.period}{motion}")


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
    """Describe guns, puffers or rakes. Several have a displacement only if they move alike."""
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
    """Return the cycle of a world that is one ship on a board with joined edges, or else None.

    A ship with room to fly counts as a ship, although in the end it comes back to where it was.
    """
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
    """Return the first even generation as one piece, if it repeats on the plane as on its board.

    `longest` limits the period, and `largest` the area of the cells' bounds.
    """
    if document.generation % document.rule.phases:
        document = short_run(document).step().document()
    for cells in as_one(document):
        if cells.bounds and math.prod(cells.bounds[2:]) <= largest:
            piece = whole_piece(cells, document.rule, longest)
            if piece.cluster and (not document.board or runs_alike(piece, document.board)):
                return piece
    return None


def _periodic(repeat: Repeat, budget: Budget) -> Identity:
    """Describe a still life, an oscillator or a spaceship."""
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
        populations, changes = _measure_period(start, period, budget)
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


def _measure_period(start: Simulation, period: int, budget: Budget) -> tuple[list[int], int]:
    """Return the populations of one period, and how many cells change in the course of it.

    There are no populations if the period is longer than the budget.
    """
    ahead = short_run(start.document())
    populations: list[int] = []
    changes = 0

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
        changes += count_changed_cells(before, budget.look_ahead(ahead, 1).pattern)
    return populations, changes
