"""How random boards end, over rules, densities and seeds."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from conwaylab.analysis.fate.budget import Budget, OutOfBudget
from conwaylab.analysis.fate.repeats import find_repeat
from conwaylab.core.board import make_board
from conwaylab.core.errors import LifeError
from conwaylab.core.numbers import pair, parse_density, whole
from conwaylab.core.rule import Rule
from conwaylab.rules.registry import parse_rule_and_board
from conwaylab.searches.batches import checked_progress, run_batches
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
    report, records = checked_progress(progress), []
    boards = plan_boards(rules, densities, seeds, size, edges, generations)
    with run_batches(run_board, boards, workers, scheduler) as results:
        for record in results:
            records.append(record)
            report(len(records))
    return records


def plan_boards(
    rules: str | Rule | Iterable[str | Rule],
    densities: float | str | Iterable[float | str],
    seeds: int | Iterable[int],
    size: tuple[int, int],
    edges: str,
    generations: int,
) -> Iterator[tuple[Any, ...]]:
    """The arguments of each `run_board`. They are checked now, and made one at a time."""
    board = make_board(pair(size, "a board's size", 1), edges)
    parsed = []
    for given in _listed(rules):
        rule, suffix = parse_rule_and_board(given)
        if suffix:
            raise LifeError("a sweep takes its board from size and edges, not from a rule")
        parsed.append(rule)
    shares, numbers = [parse_density(density) for density in _listed(densities)], _seeds(seeds)
    rest = (board.width, board.height), edges, whole(generations, "generations", 0)
    return ((rule, share, seed, *rest) for rule in parsed for share in shares for seed in numbers)


def _seeds(seeds: Any) -> Sequence[int]:
    if isinstance(seeds, range):
        for end in (*seeds[:1], *seeds[-1:]):
            whole(end, "seed", 0)
        return seeds
    if np.iterable(seeds):
        return [whole(seed, "seed", 0) for seed in seeds]
    return range(whole(seeds, "seeds", 1))


def _listed(values: Any) -> list[Any]:
    return list(values) if np.iterable(values) and not isinstance(values, str) else [values]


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
