"""Counting the objects that a pattern leaves."""

from collections import Counter
from collections.abc import Iterable

from conwaylab.analysis.census import DEPENDS_ON_BOARD, Census, commonest_first, names_of
from conwaylab.analysis.fate.budget import GENERATIONS, Budget, OutOfBudget, Source, private_world
from conwaylab.analysis.fate.repeats import Repeat, find_repeat
from conwaylab.analysis.fate.settling import Ash, Gun, as_ash, follow, settling_point
from conwaylab.analysis.objects.canvas import require_separable
from conwaylab.analysis.objects.groups import Placed, envelope, groups
from conwaylab.core.bitmap import Rect
from conwaylab.core.errors import LifeError
from conwaylab.core.rule import Rule
from conwaylab.world.simulation import Simulation

_LONGEST_BOARD_TRAILS = 60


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
    world = private_world(source, rule)
    require_separable(world.rule, "a census")
    try:
        settled, found = _settled_groups(world, Budget(generations, timeout))
    except OutOfBudget as error:
        raise LifeError(str(error)) from None
    objects = count_objects(found)
    return Census(settled.generation, objects, names_of(objects, world.rule.name))


def _settled_groups(world: Simulation, budget: Budget) -> tuple[Simulation, list[Placed]]:
    if world.board:
        repeat = find_repeat(world, budget)
        return repeat.start, groups_on_board(repeat)
    fate = follow(world, budget)
    if isinstance(fate, Gun):
        raise LifeError(f"the pattern is a gun of period {fate.period}, so it never settles")
    ash = fate if isinstance(fate, Ash) else as_ash(_at_even_phase(world), fate.period)
    if not ash:
        raise LifeError("the pattern is periodic, but too large to take apart")
    return settling_point(world, ash), ash.found


def _at_even_phase(world: Simulation) -> Simulation:
    return world.copy().step(world.generation % world.rule.phases)


def groups_on_board(repeat: Repeat) -> list[Placed]:
    """A ship may be passing something or crossing an edge, so a few moments are tried."""
    world, attempts = _at_even_phase(repeat.start), []
    span = min(repeat.period, _LONGEST_BOARD_TRAILS)
    for attempt in range(1 if repeat.period == span else 8):
        attempts.append(_groups_now(world, 4 if attempt % 2 else span, repeat.period))
        if all(each.cluster for each in attempts[-1]):
            break
        world.step(36)
    return min(attempts, key=lambda found: sum(not each.cluster for each in found))


def _groups_now(world: Simulation, span: int, period: int) -> list[Placed]:
    cells, trails = world.pattern, envelope(world, span)
    longest, board = min(period, 4096) + 4, world.board
    if not (board and all(board.wraps)):
        return list(groups(cells, trails, world.rule, longest))
    # Copies all round make whole the objects that lie across an edge. Each then counts once.
    for dx, dy in ((board.width, 0), (0, board.height)):
        cells, trails = (
            each | each.shift(dx, dy) | each.shift(-dx, -dy) for each in (cells, trails)
        )
    found = groups(cells, trails, world.rule, longest)
    whole = Rect(0, 0, board.width, board.height)
    return [each for each in found if _counts_for(each, whole)]


def _counts_for(placed: Placed, board: Rect) -> bool:
    """A group that goes right round the torus starts in the first copy instead."""
    height, width = placed.states.shape
    return all(
        0 <= start < side or size > 2 * side
        for start, size, side in ((placed.x, width, board.width), (placed.y, height, board.height))
    )


def count_objects(found: Iterable[Placed]) -> dict[str, int]:
    codes = (each.cluster.objects if each.cluster else (DEPENDS_ON_BOARD,) for each in found)
    return commonest_first(Counter(code for group in codes for code in group))
