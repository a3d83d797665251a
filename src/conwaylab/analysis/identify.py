"""`identify`, which says what a pattern is, and its result.

`fate/` finds out what becomes of the pattern. This module turns that into an Identity, and measures
and names a pattern that is periodic.
"""

import math
from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import pairwise

from conwaylab.analysis import reporting
from conwaylab.analysis.boundaries import resolve_boundaries
from conwaylab.analysis.census import count_cycle_objects, count_objects
from conwaylab.analysis.fate.budget import DEFAULT_GENERATIONS, Budget, OutOfBudget
from conwaylab.analysis.fate.dispatch import FateSearch
from conwaylab.analysis.fate.growth import Growth
from conwaylab.analysis.fate.repeats import Repeat, periodic_kind, speed_of
from conwaylab.analysis.fate.series import growth_estimate
from conwaylab.analysis.separation import boards, pieces
from conwaylab.analysis.separation.bitboard import is_separable
from conwaylab.analysis.separation.envelopes import quick_simulation
from conwaylab.analysis.separation.names import names_of, titles_of
from conwaylab.analysis.soups.runner import Ash
from conwaylab.analysis.source import Source, copy_for_analysis
from conwaylab.catalog.names import common_name, emitter_name
from conwaylab.core.document import Document
from conwaylab.core.errors import printable
from conwaylab.core.operations.patterns import count_changed_cells
from conwaylab.core.operations.wrapping import wrap_pattern
from conwaylab.core.rule import Rule
from conwaylab.pickling import PickledByTag
from conwaylab.world.simulation import Simulation

# A pattern gets an apgcode only if its bounding box, times its period, has at most this many cells.
_MAX_ENCODED_AREA = 1 << 22
# A pattern on a board with joined edges is tried as a ship only within these limits.
_MAX_SHIP_POPULATION = 10_000
_MAX_SHIP_PERIOD = 512


@dataclass(frozen=True)
class Identity(PickledByTag):
    """An Identity says what a pattern is. A field that does not apply is None.

    `kind` is dies, still life, oscillator, spaceship, gun, puffer, rake, settles or unsettled.
    `generation` is when it died or settled, or how far it was followed if it is unsettled, and
    `population` is its population then. `heat` is how many cells change in a generation, on
    average. `emits` counts what a gun, puffer or rake makes in each period, and `names` has the
    names of those objects or of `objects`.

    For an unsettled pattern, `followed` is the number of generations that were run, and `ran_out`
    is the limit that was reached: generations, timeout or cells. `growth_estimate` is linear or
    quadratic if the population seems to grow that way, which is not a proof.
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
        verdict = self._verdict() + reporting.rule_suffix(self.rule)
        lines = [f"{self.name}: {verdict}" if self.name else verdict]
        if self.population_range:
            low, high = self.population_range
            lines.append(f"population {low}" + (f" to {high}" if high > low else ""))
        if self.heat:
            lines.append(f"heat {self.heat:g}")
        if self.apgcode:
            lines.append(f"apgcode {self.apgcode}")
        if self.growth_estimate:
            lines.append(f"its growth looks {self.growth_estimate} (an estimate, not a proof)")
        if self.emits:
            lines.append("in each period it makes")
        counts = self.objects or self.emits or {}
        names = self.names or {}
        if self.names is None and self.rule == "B3/S23":  # A pickle of version 1 has no names.
            names = {code: common_name(code) or "" for code in counts}
        return "\n".join(map(printable, lines + reporting.table_lines(counts, names)))

    def _verdict(self) -> str:
        motion = f", moving {self.displacement}: {self.speed}" if self.speed else ""
        return {
            "dies": f"dies out at generation {self.generation}",
            "still life": "still life",
            "settles": f"settles at generation {self.generation} with {self.population} cells, "
            f"period {self.period}",
            "unsettled": reporting.not_settled_message(self.followed, self.ran_out),
        }.get(self.kind, f"{self.kind}, period {self.period}{motion}")


def identify(
    source: Source,
    rule: str | Rule | None = None,
    *,
    generations: int = DEFAULT_GENERATIONS,
    timeout: float | None = None,
) -> Identity:
    """Run a copy of a pattern for at most `generations` or `timeout` seconds, and classify it."""
    start = copy_for_analysis(source, rule)
    search = FateSearch(start, Budget(generations, timeout))
    try:
        search = resolve_boundaries(search)
        identity = _describe_fate(start, search)
    except OutOfBudget as error:
        identity = _describe_unsettled(search, error)
    world = search.world
    counts = identity.objects or identity.emits
    names = names_of(counts, world.rule.unmarked) if counts else None
    if world.generation != start.generation:  # Boundary cells have changed the pattern on the way.
        return replace(identity, rule=start.rule.name, names=names)
    name = identity.name
    # An emitter's name says only what kind it is, so the title of these very cells is better.
    if identity.emits or not name:
        name = next(titles_of([world.pattern], world.rule)) or name
    return replace(identity, name=name, names=names)


def _describe_unsettled(search: FateSearch, error: OutOfBudget) -> Identity:
    """Describe a pattern whose search ran out of budget."""
    world, budget = search.world, search.budget
    is_bounded = world.board and world.board.is_finite
    return Identity(
        "unsettled",
        world.rule.name,
        world.generation + error.generations,
        followed=error.generations,
        ran_out=error.ran_out,
        growth_estimate=None if is_bounded else growth_estimate(budget.times, budget.populations),
    )


def _describe_fate(start: Simulation, search: FateSearch) -> Identity:
    """Return what `start` is, by a search whose world may be at a later generation."""
    world, budget = search.world, search.budget
    rule = world.rule
    fate = _ship_on_board(world) or search.fate()
    if isinstance(fate, Growth):
        return _describe_growth(fate, start, rule)
    settled = fate.start if isinstance(fate, Repeat) else fate
    if not settled.population and not rule.fills_space:
        return Identity("dies", rule.name, settled.generation, 0)
    if isinstance(fate, Ash):
        clusters = fate.clusters
        # The period is that of what stays behind, or of the ships if nothing does.
        staying = [cluster for cluster in clusters if not any(cluster.displacement)]
        period = math.lcm(*{cluster.period for cluster in staying or clusters})
        if fate.generation == start.generation and len({each.velocity for each in clusters}) == 1:
            displacement = pieces.displacement_after(clusters[0].velocity, period)
            return _describe_periodic(Repeat(world, period, displacement), budget)
        objects: dict[str, int] | None = count_objects(clusters)
    elif settled.generation == start.generation:
        return _describe_periodic(fate, budget)
    else:
        period = fate.period
        objects = count_cycle_objects(fate, budget) if is_separable(rule.unmarked) else None
    generation, population = settled.generation, settled.population
    return Identity("settles", rule.name, generation, population, period, objects=objects)


def _describe_growth(growth: Growth, start: Simulation, rule: Rule) -> Identity:
    """Describe guns, puffers or rakes. Several have a displacement only if they move alike."""
    emitters = growth.emitters
    period = math.lcm(*(emitter.period for emitter in emitters))
    emits: Counter[str] = Counter()
    for emitter in emitters:
        emits.update({code: n * period // emitter.period for code, n in emitter.emits.items()})
    kinds = {emitter.kind for emitter in emitters}
    velocity, *others = {pieces.velocity_of(each.displacement, each.period) for each in emitters}
    displacement = None if others else pieces.displacement_after(velocity, period)
    kind = next(kind for kind in ("puffer", "rake", "gun") if kind in kinds)
    identity = Identity(kind, rule.name, start.generation, start.population, period, displacement)
    speed = speed_of(period, displacement) if displacement else None
    name = growth.describe() if len(emitters) > 1 else emitter_name(*emitters[0], rule)
    return replace(identity, speed=speed, name=name, emits=reporting.commonest_first(emits))


def _ship_on_board(world: Simulation) -> Repeat | None:
    """Return the cycle of a world that is one ship on a board with joined edges, or else None.

    A ship that is too small to touch itself counts as a ship, although it circles the board.
    """
    board, rule = world.board, world.rule
    if not board or board.edges == "dead" or not is_separable(rule):
        return None
    document = boards.subtract_background(world.document())
    if document.pattern.population > _MAX_SHIP_POPULATION:
        return None
    piece = _as_one_piece(document, _MAX_SHIP_PERIOD, _MAX_ENCODED_AREA)
    ship = piece.cluster if piece else None
    if not (piece and ship and any(ship.displacement) and boards.fits_anywhere(ship, board)):
        return None
    cells = pieces.pattern_of([piece], -(document.generation % document.rule.phases))
    if wrap_pattern(cells, board) != document.pattern:
        return None
    # Under B0 the rest of the board counts in its population. Otherwise the plane is quicker.
    start = world if rule.fills_space else Simulation(Document(cells, rule, None, world.generation))
    return Repeat(start, ship.period, ship.displacement)


def _as_one_piece(document: Document, max_period: int, max_area: int) -> pieces.Piece | None:
    """Return the first even generation as one piece, if it repeats on the plane as on its board.

    `max_period` limits the period, and `max_area` the area of the cells' bounding box.
    """
    if document.generation % document.rule.phases:
        document = quick_simulation(document).step().document()
    board = document.board
    for cells in boards.plane_layouts(document):
        if cells.bounds and cells.bounds.width * cells.bounds.height <= max_area:
            piece = pieces.pattern_as_piece(cells, document.rule, max_period)
            if piece.cluster and (not board or boards.runs_as_on_plane(piece, board)):
                return piece
    return None


def _describe_periodic(repeat: Repeat, budget: Budget) -> Identity:
    """Describe a still life, an oscillator or a spaceship."""
    start, period, displacement = repeat
    rule = start.rule
    cluster = None
    if is_separable(rule):
        document = boards.subtract_background(start.document())
        piece = _as_one_piece(document, period, _MAX_ENCODED_AREA // period)
        # A ship that goes round a board repeats sooner on the plane.
        cluster = piece.cluster if piece and piece.periodic.displacement == displacement else None
    if cluster and not start.board:
        frames = cluster.cycle.frames
        populations = [frame.bit_count() for frame in frames]
        changes = sum((before ^ after).bit_count() for before, after in pairwise(frames))
    else:
        populations, changes = _measure_period(start, period, budget)
    code = cluster.apgcode if cluster else None
    return Identity(
        periodic_kind(period, displacement),
        rule.name,
        start.generation,
        start.population,
        period,
        displacement,
        speed=speed_of(period, displacement),
        population_range=(min(populations), max(populations)) if populations else None,
        heat=round(changes / period, 2) if populations else None,
        apgcode=code,
        name=names_of([code], rule).get(code) if code else None,
    )


def _measure_period(start: Simulation, period: int, budget: Budget) -> tuple[list[int], int]:
    """Return the populations of one period, and how many cells change in the course of it.

    There are no populations if the period is longer than the budget.
    """
    if period > budget.generations:
        return [], 0
    ahead = quick_simulation(start.document())
    if start.rule.states == 2 or start.rule.has_markings:
        counts: list[list[int]] = []
        budget.look_ahead(ahead, period, lambda more: counts.extend(more.tolist()))
        # A period has as many deaths as births.
        return [population for population, _ in counts], 2 * sum(births for _, births in counts)
    populations = []
    changes = 0
    for _ in range(period):
        before = ahead.pattern
        populations.append(before.population)
        changes += count_changed_cells(before, budget.look_ahead(ahead, 1).pattern)
    return populations, changes
