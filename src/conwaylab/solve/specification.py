"""The description of what `discover` is to find, and the checks that an answer meets it."""

from contextlib import suppress
from typing import Any

import numpy as np

from conwaylab.analysis.separation.apgcodes import apgcode
from conwaylab.analysis.separation.bitboard import parse_open_plane_rule
from conwaylab.catalog.soups import as_symmetry
from conwaylab.core.bitmap import Rect
from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError, RunError, quoted
from conwaylab.core.operations.conversions import cell_coordinates
from conwaylab.core.operations.patterns import displacement
from conwaylab.core.pattern import Pattern, as_pattern, pattern_inside
from conwaylab.core.validation.cells import as_2d_array, is_array, may_be_positions
from conwaylab.core.validation.numbers import as_integer, as_integer_pair, pluralize
from conwaylab.rules.registry import RuleLike
from conwaylab.spaceships.strip import GLIDE, GUTTER
from conwaylab.world.settings import Pair
from conwaylab.world.simulation import Simulation
from conwaylab.world.sources import Cells


def _is_mask(cells: object) -> bool:
    """Return whether fixed cells are given as an array of states, and not as (x, y) pairs."""
    with suppress(LifeError):  # Pairs may come in forms that are not arrays, such as iterators.
        return is_array(cells) and not may_be_positions(as_2d_array(cells))
    return False


class Specification:
    """A Specification holds the checked arguments of `discover` that describe the pattern.

    A side of 0 in `size` means any length. The size is then a *strip*, and otherwise a *box*.
    """

    def __init__(
        self,
        size: Pair,
        period: int,
        displacement: Pair,
        rule: RuleLike,
        symmetry: str = "C1",
        max_population: int | None = None,
        alive: Cells = (),
        dead: Cells = (),
    ) -> None:
        rule = parse_open_plane_rule(rule, "discovering a pattern", allows_markings=True)
        self.rule = rule.unmarked
        self.size = as_integer_pair(size, "the size", 0)
        if not any(self.size):
            raise LifeError("only one side of the size can be 0, which means any length")
        self.is_box = all(self.size)
        self.period = as_integer(period, "the period", 1)
        if self.period % self.rule.phases:
            raise LifeError(f"{self.rule} turns empty space on and off, so every period is even")
        self.displacement = as_integer_pair(displacement, "the displacement")
        self.symmetry = as_symmetry(symmetry, others=[GUTTER, GLIDE])
        if max_population is not None:
            max_population = as_integer(max_population, "the population", 0)
        self.max_population = max_population
        self.alive = self._as_fixed_cells(alive, "alive")
        self.dead = self._as_fixed_cells(dead, "dead")
        if both := self.alive & self.dead:
            raise LifeError(f"the cell {next(iter(both))} is fixed both alive and dead")
        self.has_fixed_cells = bool(self.alive or self.dead)
        if not self.is_box and max_population is not None:
            raise LifeError("a limit on the population needs a box, with no side of 0")

    def _as_fixed_cells(self, given: Any, state: str) -> Pattern:
        """Check the cells that are fixed in the named state, and return them as a Pattern."""
        if pattern_inside(given) is not None or _is_mask(given):
            given = as_pattern(given, self.rule)
        if isinstance(given, str | bytes) or not np.iterable(given):
            expected = "a Pattern, (x, y) pairs or an array"
            raise LifeError(f"{state} must be {expected}, not {quoted(given)}")
        cells = Pattern(given)
        if cells and not self.is_box:
            raise LifeError(f"a cell that is fixed {state} needs a box, with no side of 0")
        if not self._holds(cells):
            box = f"the box, which is from (0, 0) to {Rect(0, 0, *self.size).corners[-1]}"
            raise LifeError(f"a cell that is fixed {state} lies outside {box}")
        return cells

    def _holds(self, cells: Pattern) -> bool:
        """Return whether all the cells are within the box or strip."""
        corners = cells.bounds.corners if cells.bounds else []
        return all(
            not side or 0 <= at < side
            for corner in corners
            for at, side in zip(corner, self.size, strict=True)
        )

    def _is_within_population(self, cells: Pattern) -> bool:
        return self.max_population is None or cells.population <= self.max_population

    @property
    def kind(self) -> str:
        """The words for what is wanted, such as `oscillator of period 3`."""
        if any(self.displacement):
            return f"spaceship of period {self.period} moving {self.displacement}"
        return f"oscillator of period {self.period}" if self.period > 1 else "still life"

    @property
    def scope(self) -> str:
        """The words for the rule, the size and any further conditions."""
        width, height = self.size
        size = f"a box of {width}x{height}"
        if not self.is_box:
            size = f"a {'width' if width else 'height'} of {width or height}, at any length"
        conditions = []
        if self.symmetry != "C1":
            conditions.append(f"the symmetry {self.symmetry}")
        elif not self.is_box:
            conditions.append("any symmetry or none (C1)")
        if self.max_population is not None:
            conditions.append(f"at most {pluralize(self.max_population, 'cell')}")
        if fixed_count := self.alive.population + self.dead.population:
            conditions.append(f"{pluralize(fixed_count, 'cell')} fixed")
        ending = f", with {' and '.join(conditions)}" if conditions else ""
        return f"in {self.rule} within {size}{ending}"

    def _phases(self, cells: Pattern) -> list[Pattern]:
        """Return the cells in each generation, from now until a period later."""
        world = Simulation(Document(cells, self.rule))
        return [cells, *(world.step(1).pattern for _ in range(self.period))]

    def placed(self, cells: Pattern) -> Pattern:
        """Return a periodic pattern's phase, moved into the box or strip, or no cells if none fits.

        The pattern touches the top and left edges, except that a mirror goes in the middle.
        """
        phases = self._phases(cells)[:-1]
        phases += [phase.shift(*self.displacement) for phase in phases]
        for start, phase in enumerate(phases[: self.period]):
            corners = [each.bounds.corners for each in phases[start:][: self.period] if each.bounds]
            low, high = np.min(corners, axis=(0, 1)), np.max(corners, axis=(0, 1))
            spare = np.where(self.size, self.size - (high - low + 1), 0)
            if spare.min() >= 0 and self._is_within_population(phase):
                is_centred = (self.symmetry != "C1") & (np.array(self.displacement) == 0)
                return phase.shift(*(spare // 2 * is_centred - low).tolist())
        return Pattern()

    def verified_apgcode(self, cells: Pattern) -> str:
        """Return the cells' apgcode, after stepping them to check that they do what was asked."""
        stride = self.rule.phases  # A B0 rule that alternates can repeat only every second step.
        phases = self._phases(cells)
        moves = [displacement(cells, later) for later in phases[stride::stride]]
        is_allowed = all(map(self._holds, phases[:-1])) and self._is_within_population(cells)
        is_allowed &= self.alive <= cells and not cells & self.dead
        if not is_allowed or moves != [None] * (len(moves) - 1) + [self.displacement]:
            raise RunError(f"internal error: the pattern that was found is no {self.kind}")
        offsets = [np.column_stack(cell_coordinates(phase)) for phase in phases[:-1:stride]]
        return apgcode(offsets, self.rule, self.period, any(self.displacement))
