"""Finding the period of anything that is stepped from one generation to the next.

Every search for a cycle in the package has the same three parts. The caller does the stepping, and
chooses which generations to sample.

1. A `CycleFinder` picks an earlier sample to compare each new sample with.
2. The caller compares the two. For Patterns, `repeat_displacement` does that.
3. The gap between two equal samples is a multiple of the period. If the period itself is wanted,
   `least_period` reduces the gap to it.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Generic, TypeVar

from conwaylab.core.board import Board
from conwaylab.core.operations.patterns import displacement
from conwaylab.core.pattern import Pattern
from conwaylab.core.rule import Rule

Sample = TypeVar("Sample")


class CycleFinder(Generic[Sample]):
    """A CycleFinder remembers one earlier sample for each key, and replaces it by Brent's rule.

    The key lets a caller trade memory for promptness. If it is a checksum of the cells, every
    distinct sample is remembered, and the very first repeat is noticed. With no key, just one
    sample is held, and that is replaced each time that the run has doubled in length. This is
    Brent's algorithm, which notices a repeat within about three times as many generations.

    `phases` is 2 for a rule that steps odd and even generations differently. Samples of different
    phases are never paired.
    """

    def __init__(self, phases: int = 1) -> None:
        self._phases = phases
        self._remembered: dict[Hashable, tuple[int, Sample]] = {}

    def look_back(self, elapsed: int, sample: Sample, key: Hashable = None) -> tuple[int, Sample]:
        """Record the sample taken `elapsed` generations after the start.

        Return how long ago the remembered sample with the same key was taken, and that sample. If
        the key is new, the gap is 0.
        """
        slot = key, elapsed % self._phases
        then, earlier = self._remembered.setdefault(slot, (elapsed, sample))
        if elapsed > 2 * then:
            self._remembered[slot] = elapsed, sample
        return elapsed - then, earlier


def repeat_displacement(
    before: Pattern, after: Pattern, rule: Rule, board: Board | None
) -> tuple[int, int] | None:
    """Return how far `before` has moved if `after` is a repeat of it, and otherwise None.

    On a board, only a repeat in place counts. On a lattice of triangles, a move must take each
    triangle to one that points the same way.
    """
    if board or not before.bounds or not after.bounds:
        return (0, 0) if before == after else None
    if before.bounds[2:] != after.bounds[2:]:
        return None
    moved = displacement(before, after)
    return moved if moved and rule.at(*moved) == rule else None


def least_period(multiple: int, phases: int, is_period: Callable[[int], bool]) -> int:
    """Return the least period that is a multiple of `phases`, given any multiple of that period."""
    return least_periods([multiple], phases, lambda trials: map(is_period, trials))[0]


def least_periods(
    multiples: Sequence[int], phases: int, are_periods: Callable[[list[int]], Iterable[bool]]
) -> list[int]:
    """Do what `least_period` does for many sequences, whose trial periods are tested together.

    Each prime factor is tried in turn, and is divided out if the quotient is still a period.
    """
    periods = list(multiples)
    untried = [prime_factors(multiple // phases) for multiple in multiples]
    while any(untried):
        divisors = [primes.pop(0) if primes else 1 for primes in untried]
        trials = [period // divisor for period, divisor in zip(periods, divisors, strict=True)]
        for index, is_period in enumerate(are_periods(trials)):
            if is_period:
                periods[index] = trials[index]
    return periods


def prime_factors(number: int) -> list[int]:
    """Return the prime factors in rising order, each as many times as it divides the number."""
    factors = []
    divisor = 2
    while divisor * divisor <= number:
        if number % divisor:
            divisor += 1
        else:
            factors.append(divisor)
            number //= divisor
    return [*factors, number] if number > 1 else factors
