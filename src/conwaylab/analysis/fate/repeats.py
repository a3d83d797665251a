"""When a whole world starts to repeat itself. Checksums only suggest; cells decide."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

from conwaylab.analysis.fate.budget import Budget
from conwaylab.core.pattern import displacement, moved_to
from conwaylab.world.simulation import Simulation

# A symmetric pattern's population repeats several times in its period.
MULTIPLES = 1, 2, 3, 4, 6, 8
_STRIDE = 12
_SINGLE_STEPS = 24


class Repeat(NamedTuple):
    start: Simulation  # at the first generation of the cycle
    period: int
    displacement: tuple[int, int]


def periodic_kind(period: int, moved: tuple[int, int]) -> str:
    return "spaceship" if any(moved) else "still life" if period == 1 else "oscillator"


def speed_of(period: int, moved: tuple[int, int]) -> str | None:
    """Such as `c/4 diagonal`, `2c/5 orthogonal` or `(2,1)c/6 oblique`."""
    if not any(moved):
        return None
    (dx, dy), common = moved, math.gcd(period, *moved)
    short, long = sorted((abs(dx) // common, abs(dy) // common))
    fraction = "c" if period == common else f"c/{period // common}"
    if 0 < short < long:
        return f"({long},{short}){fraction} oblique"
    return f"{long if long > 1 else ''}{fraction} {'diagonal' if short else 'orthogonal'}"


class Ending(NamedTuple):
    """A board at the start of its cycle or, without a period, at its last generation."""

    generation: int
    population: int
    period: int | None


class Lookout:
    """What has been seen of one world, at so many generations `elapsed`."""

    def __init__(self, phases: int) -> None:
        self._phases = phases
        self._populations: set[int] = set()
        self._checksums: dict[tuple[int, int], int] = {}

    def could_repeat(self, elapsed: int, population: int) -> bool:
        """A population that is new cannot be a repeat, and is much cheaper than a checksum."""
        is_known = population in self._populations
        self._populations.add(population)
        return is_known or elapsed < _SINGLE_STEPS

    def gap(self, elapsed: int, checksum: int) -> int:
        """The generations since this checksum was first seen."""
        return elapsed - self._checksums.setdefault((checksum, elapsed % self._phases), elapsed)


def next_stride(elapsed: int, left: int) -> int:
    """Longer strides, always a multiple of the last, keep the looking cheaper than the stepping."""
    stride = _STRIDE << max((elapsed // (32 * _STRIDE)).bit_length() - 1, 0) // 2
    return 1 if elapsed < _SINGLE_STEPS or left < stride else stride - elapsed % stride


def find_repeat(world: Simulation, budget: Budget) -> Repeat:
    """Follow a copy of the world until it repeats: in place on a board, or anywhere if open."""
    ahead, lookout = world.copy(), Lookout(world.phases)
    while True:
        elapsed, population = ahead.generation - world.generation, ahead.population
        gap = lookout.could_repeat(elapsed, population) and lookout.gap(elapsed, _checksum(ahead))
        if gap and _motion(ahead, gap, budget):
            return refined(world, ahead, gap, budget)
        budget.step(ahead, next_stride(elapsed, budget.left), population)


def _checksum(world: Simulation) -> int:
    if world.board and 0 < world.board.width * world.board.height <= 1 << 22:
        return hash(world.raster(world.extent).tobytes())
    x, y, _, _ = world.bounds or (0, 0, 0, 0)
    return hash(
        world.pattern if world.board else (moved_to(world.pattern, 0, 0), world.rule.at(x, y))
    )


def _motion(world: Simulation, generations: int, budget: Budget) -> tuple[int, int] | None:
    """How far the cells have moved after so many generations, if they are otherwise the same."""
    moved = displacement(world.pattern, budget.look_ahead(world.copy(), generations).pattern)
    if moved and any(moved) and (world.board or world.rule.at(*moved) != world.rule):
        return None
    return moved


def likely_periods(world: Simulation, lag: int, budget: Budget) -> Iterator[tuple[int, Simulation]]:
    """Each that a population's period suggests, with this very world stepped on by so much."""
    start, lag = world.generation, math.lcm(lag, world.phases)
    for period in (lag * multiple for multiple in MULTIPLES):
        yield period, budget.look_ahead(world, start + period - world.generation)


def refined(world: Simulation, cycling: Simulation, period: int, budget: Budget) -> Repeat:
    """The true period and its start, given a later state that repeats with a multiple of it."""
    phases = world.phases
    for prime in prime_factors(period // phases):
        if _motion(cycling, period // prime, budget):
            period //= prime
    start = earliest(
        world, cycling.generation, lambda each: bool(_motion(each, period, budget)), budget
    )
    return Repeat(start, period, _motion(start, period, budget) or (0, 0))


def prime_factors(number: int) -> list[int]:
    factors, prime = [], 2
    while prime * prime <= number:
        if number % prime:
            prime += 1
        else:
            factors.append(prime)
            number //= prime
    return [*factors, number] if number > 1 else factors


def earliest(
    world: Simulation, latest: int, has_settled: Callable[[Simulation], bool], budget: Budget
) -> Simulation:
    """The world at the first generation that has settled, given that `latest` has."""
    if has_settled(world):
        return world.copy()
    while latest - world.generation > 1:
        middle = budget.look_ahead(world.copy(), (latest - world.generation) // 2)
        if has_settled(middle):
            latest = middle.generation
        else:
            world = middle
    return world.copy().step()
