"""Counting the objects that a pattern leaves."""

from collections import Counter
from collections.abc import Iterable

from conwaylab.analysis.census import Census, commonest_first, rule_note
from conwaylab.analysis.fate.boundaries import without_trails
from conwaylab.analysis.fate.budget import GENERATIONS, Budget, OutOfBudget, Source, private_world
from conwaylab.analysis.fate.growth import Growth
from conwaylab.analysis.fate.repeats import Repeat
from conwaylab.analysis.fate.settling import Fate, free_pieces, horizon_for
from conwaylab.analysis.fate.shortcuts import FateSearch
from conwaylab.analysis.objects.boards import Claims, against_background, leftovers, take_apart
from conwaylab.analysis.objects.canvas import require_separable
from conwaylab.analysis.objects.names import DEPENDS_ON_BOARD, names_of
from conwaylab.analysis.objects.pieces import Cluster
from conwaylab.analysis.soups.grower import Ash
from conwaylab.core.document import Document, without_markings
from conwaylab.core.errors import LifeError, RunError
from conwaylab.core.rule import Rule

_MOMENTS, _BETWEEN_MOMENTS = 8, 36


class NoCensus(Exception):
    """The message says why not."""


def census(
    source: Source,
    rule: str | Rule | None = None,
    *,
    generations: int = GENERATIONS,
    timeout: float | None = None,
) -> Census:
    """Run a copy until it settles and count its objects, escaping ships included.

    A LifeError says if it has not settled within `generations` or `timeout` seconds.
    """
    start = private_world(source, rule)
    require_separable(start.rule.unmarked, "a census")
    search = FateSearch(start, Budget(generations, timeout))
    try:
        search = without_trails(search)
        settled, objects = counted(search.fate(), search.budget)
    except OutOfBudget as error:
        raise RunError(f"{error}{rule_note(search.world.rule.name)}") from None
    except NoCensus as error:
        raise LifeError(f"{error}{rule_note(search.world.rule.name)}") from None
    world = search.world
    # A later generation means that boundary cells have had their effect on the way.
    used = world.rule if world.generation == start.generation else start.rule
    return Census(settled, objects, names_of(objects, world.rule.unmarked), used.name)


def counted(fate: Fate, budget: Budget) -> tuple[int, dict[str, int]]:
    """The generation that has settled, and its objects."""
    if isinstance(fate, Growth):
        kinds = (f"a {engine.kind} of period {engine.period}" for engine in fate.engines)
        raise NoCensus(f"the pattern is {' and '.join(dict.fromkeys(kinds))}, so it never settles")
    if isinstance(fate, Ash):
        return fate.generation, count_objects(fate.clusters)
    if (objects := objects_of_cycle(fate, budget)) is None:
        raise NoCensus("the pattern is periodic, but too large to take apart")
    return fate.start.generation, objects


def objects_of_cycle(repeat: Repeat, budget: Budget) -> dict[str, int] | None:
    """On a board a ship may be passing something, so a few moments are tried.

    Under B0 they are moments at which the background is dead, if there are any.
    """
    start = against_background(without_markings(repeat.start.document()))
    world = repeat.start.copy().step(start.generation % start.rule.phases)
    if not world.board and not world.rule.has_markings:
        pieces = free_pieces(world, repeat.period, budget)
        return None if pieces is None else count_objects(piece.periodic for piece in pieces)
    attempts = [_on_board(world.document(), repeat.period, budget)]
    while attempts[-1][DEPENDS_ON_BOARD] and len(attempts) < min(_MOMENTS, repeat.period // 8):
        attempts.append(_on_board(world.step(_BETWEEN_MOMENTS).document(), repeat.period, budget))
    return commonest_first(+min(attempts, key=lambda counts: counts[DEPENDS_ON_BOARD]))


def _on_board(document: Document, period: int, budget: Budget) -> Counter[str]:
    """What lasts only because of the edges, or of boundary cells, has no apgcode."""
    document = against_background(without_markings(document))
    claims = Claims(document)
    pieces = take_apart(
        document, min(2 * period + 2, horizon_for(period)), budget.check_time
    ).objects
    counts = Counter(piece.periodic.code for piece in pieces if claims.take(piece.cells()))
    counts[DEPENDS_ON_BOARD] = len(leftovers(document, claims))
    return counts


def count_objects(clusters: Iterable[Cluster]) -> dict[str, int]:
    return commonest_first(Counter([code for cluster in clusters for code in cluster.objects]))
