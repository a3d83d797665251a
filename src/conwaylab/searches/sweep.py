"""How random boards end, over rules, densities and seeds."""

import itertools
from collections.abc import Callable, Iterable
from typing import Any

from conwaylab.analysis.fate.budget import Budget, OutOfBudget
from conwaylab.analysis.fate.repeats import find_repeat
from conwaylab.core.board import make_board
from conwaylab.core.errors import LifeError
from conwaylab.core.numbers import pair, parse_density, whole
from conwaylab.core.rule import Rule
from conwaylab.rules.registry import parse_rule_and_board
from conwaylab.searches.batches import run_batches
from conwaylab.world.world import World, simulation_of

COLUMNS = ("rule", "density", "seed", "generations", "final_density", "settled_at", "period")


def sweep(
    rules: str | Rule | Iterable[str | Rule] = "B3/S23",
    densities: float | str | Iterable[float | str] = 0.5,
    seeds: int | Iterable[int] = 1,
    *,
    size: tuple[int, int] = (64, 64),
    edges: str = "torus",
    generations: int = 10_000,
    workers: int | None = None,
    scheduler: Any = None,
    progress: Callable[[int], object] | None = None,
) -> list[dict[str, Any]]:
    """One record for each rule, density and seed, in that order. `seeds=3` means 0, 1 and 2.

    Each board runs until it repeats, or for `generations`, after which `settled_at` and `period`
    are None. `workers`, `scheduler` and `progress` are as in `search`.
    """
    board = make_board(pair(size, "a board's size", 1), edges)
    parsed = []
    for given in _listed(rules):
        rule, suffix = parse_rule_and_board(given)
        if suffix:
            raise LifeError("a sweep takes its board from size and edges, not from a rule")
        parsed.append(rule)
    shares = [parse_density(density) for density in _listed(densities)]
    numbers = seeds if isinstance(seeds, Iterable) else range(whole(seeds, "seeds", 1))
    limit = whole(generations, "generations", 0)
    runs = itertools.product(parsed, shares, [whole(seed, "seed", 0) for seed in numbers])
    batches = ((*run, (board.width, board.height), edges, limit) for run in runs)
    records = []
    with run_batches(run_board, batches, workers, scheduler) as results:
        for record in results:
            records.append(record)
            if progress:
                progress(len(records))
    return records


def _listed(values: Any) -> list[Any]:
    return (
        list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    )


def run_board(
    rule: Rule, density: float, seed: int, size: tuple[int, int], edges: str, generations: int
) -> dict[str, Any]:
    world = simulation_of(World.random(size, density, seed, rule=rule, edges=edges, threads=1))
    settled_at = period = None
    try:
        world, period, _ = find_repeat(world, Budget(generations))
        settled_at = world.generation
    except OutOfBudget:
        world.step(generations)
    final_density = world.population / (size[0] * size[1])
    values = rule.name, density, seed, world.generation, final_density, settled_at, period
    return dict(zip(COLUMNS, values, strict=True))
