"""Saying what a pattern is."""

import math
from dataclasses import replace

from conwaylab.analysis.fate.budget import GENERATIONS, Budget, OutOfBudget, Source, private_world
from conwaylab.analysis.fate.census import count_objects, groups_on_board
from conwaylab.analysis.fate.repeats import Repeat, find_repeat
from conwaylab.analysis.fate.settling import Ash, Gun, follow, settling_point
from conwaylab.analysis.identify import Identity
from conwaylab.analysis.objects.apgcodes import apgcode, name_of
from conwaylab.analysis.objects.canvas import find_cycle, is_separable
from conwaylab.catalog.lookup import entries
from conwaylab.core.document import Document
from conwaylab.core.pattern import changed_cells, moved_to
from conwaylab.core.rule import Rule
from conwaylab.world.simulation import Simulation

_LARGEST_CODED = 1 << 22  # cells in the bounds, over all phases


def identify(
    source: Source,
    rule: str | Rule | None = None,
    *,
    generations: int = GENERATIONS,
    timeout: float | None = None,
) -> Identity:
    """Follow a copy for at most `generations`, or `timeout` seconds, and say what it is."""
    world, budget = private_world(source, rule), Budget(generations, timeout)
    try:
        identity = _identity(world, budget)
    except OutOfBudget as stop:
        reached = world.generation + stop.generations
        identity = Identity("unsettled", world.rule.name, reached, followed=stop.generations)
    return identity if identity.name else replace(identity, name=_catalog_name(world))


def _identity(world: Simulation, budget: Budget) -> Identity:
    has_objects = is_separable(world.rule)
    if has_objects and not world.board:
        fate = follow(world, budget)
    else:
        fate = _ship_on_torus(world) or find_repeat(world, budget)
    if isinstance(fate, Gun):
        return Identity(
            "gun",
            world.rule.name,
            world.generation,
            world.population,
            fate.period,
            displacement=(0, 0),
        )
    settled = settling_point(world, fate) if isinstance(fate, Ash) else fate.start
    if not settled.population:
        return Identity("dies", world.rule.name, settled.generation, 0)
    if isinstance(fate, Repeat) and settled.generation == world.generation:
        return _periodic(fate, budget)
    identity = Identity(
        "settles", world.rule.name, settled.generation, settled.population, fate.period
    )
    if not has_objects:
        return identity
    found = fate.found if isinstance(fate, Ash) else groups_on_board(fate)
    return replace(identity, objects=count_objects(found))


def _ship_on_torus(world: Simulation) -> Repeat | None:
    """A ship with room to fly is a ship, though it comes back to where it was in the end."""
    board, rule, bounds = world.board, world.rule, world.bounds
    if not (board and bounds and board.edges == "torus" and is_separable(rule)):
        return None
    if world.generation % rule.phases or world.population > 10_000:
        return None
    if math.prod(bounds[2:]) > _LARGEST_CODED:
        return None
    cycle = find_cycle(world.pattern.to_numpy(), rule, 512)
    if not cycle or not any(cycle.displacement):
        return None
    reach = cycle.canvas.unpack(cycle.envelope)[1]
    if not board.holds(reach._replace(x=0, y=0).grow(1).shift(1, 1)):
        return None
    start = Simulation(Document(world.pattern, rule, generation=world.generation))
    return Repeat(start, cycle.period, cycle.displacement)


def _periodic(repeat: Repeat, budget: Budget) -> Identity:
    start, period, moved = repeat
    rule, moves, ahead = start.rule, any(moved), start.copy()
    is_coded = is_separable(rule) and math.prod((start.bounds or ())[2:]) * period <= _LARGEST_CODED
    populations, phases, changes = [], [], 0
    for _ in range(period):
        budget.check_time()
        before = ahead.pattern
        populations.append(before.population)
        if is_coded and ahead.generation % rule.phases == 0:
            phases.append(before.to_numpy())
        changes += changed_cells(before, ahead.step().pattern)
    # On a board it has a code only if it does the same without the board.
    if is_coded and start.board:
        alone = find_cycle(phases[0], rule, period)
        is_coded = bool(alone and alone.period == period and alone.displacement == moved)
    code = apgcode(phases, period, moves) if is_coded else None
    return Identity(
        "spaceship" if moves else "still life" if period == 1 else "oscillator",
        rule.name,
        start.generation,
        start.population,
        period,
        moved,
        speed=_speed(period, *moved) if moves else None,
        population_range=(min(populations), max(populations)),
        heat=round(changes / period, 2),
        apgcode=code,
        name=name_of(code, rule.name) if code else None,
    )


def _speed(period: int, dx: int, dy: int) -> str:
    """Such as `c/4 diagonal`, `2c/5 orthogonal` or `(2,1)c/6 oblique`."""
    common = math.gcd(period, dx, dy)
    short, long = sorted((abs(dx) // common, abs(dy) // common))
    fraction = "c" if period == common else f"c/{period // common}"
    if 0 < short < long:
        return f"({long},{short}){fraction} oblique"
    return f"{long if long > 1 else ''}{fraction} {'diagonal' if short else 'orthogonal'}"


def _catalog_name(world: Simulation) -> str | None:
    """The title of the built-in pattern with these cells, in any orientation that behaves alike."""
    if not 0 < world.population < 10_000:
        return None
    for entry in entries():
        if entry.rule == world.rule.name and entry.pattern.population == world.population:
            cells = moved_to(world.pattern, 0, 0)
            if any(cells.transform(name) == entry.pattern for name in world.rule.symmetries):
                return entry.title
    return None
