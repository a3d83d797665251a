"""Finding still lifes, oscillators and spaceships to order."""

import math
from collections.abc import Iterable
from contextlib import closing, suppress
from functools import partial

import numpy as np

from conwaylab.analysis.separation.apgcodes import apgcode
from conwaylab.analysis.separation.bitboard import open_plane_rule
from conwaylab.catalog.soups import as_symmetry
from conwaylab.core import limits
from conwaylab.core.bitmap import Rect
from conwaylab.core.cycles import prime_factors
from conwaylab.core.document import Document
from conwaylab.core.errors import LifeError, RunError, quoted
from conwaylab.core.operations.conversions import cell_coordinates
from conwaylab.core.operations.patterns import displacement
from conwaylab.core.pattern import Pattern, with_tag
from conwaylab.core.rule import Rule
from conwaylab.core.rule_tag import RuleTag
from conwaylab.core.validation.numbers import as_integer, as_integer_pair, pluralize
from conwaylab.solve.cells import Layer, coordinates, grown, places_in, places_of
from conwaylab.solve.clauses import require_steps
from conwaylab.solve.formula import Formula
from conwaylab.solve.jobs import DEFAULT_TIMEOUT, Job, run_with_helper
from conwaylab.solve.narrowing import easier_frames, try_each
from conwaylab.solve.portfolio import require_solver, solutions
from conwaylab.solve.sizes import as_reach, too_large
from conwaylab.solve.symmetry import SymmetricBox, SymmetryPlacements, keeps
from conwaylab.system.deadline import Deadline, OutOfTime
from conwaylab.world.settings import Pair, as_timeout, shared_rule
from conwaylab.world.simulation import Simulation

Cells = Pattern | Iterable[Pair]


def discover(
    size: Pair,
    period: int = 1,
    displacement: Pair = (0, 0),
    rule: str | Rule | None = None,
    symmetry: str = "C1",
    timeout: float | None = DEFAULT_TIMEOUT,
    *,
    max_population: int | None = None,
    alive: Cells = (),
    dead: Cells = (),
) -> Pattern | None:
    """A pattern that first repeats after `period` generations, moved by `displacement`, or None if
    it is proved that there is none.

    Until it repeats it stays in a box of `size`, whose top left cell is (0, 0). `max_population`,
    `alive` and `dead` are of the generation that is returned. `rule` is by default theirs, or else
    B3/S23. A LifeError says if `timeout` seconds pass with no answer.
    """
    deadline = Deadline(as_timeout(timeout))
    if rule is None:
        rule = shared_rule(cells for cells in (alive, dead) if isinstance(cells, Pattern))
    order = DiscoveryProblem(
        size, period, displacement, rule, symmetry, max_population, alive, dead
    )
    order.search(deadline)
    return next((with_tag(cells, RuleTag.of(order.rule)) for cells in order.found.values()), None)


class _Enough(Exception):
    """Ends every job at once."""


class DiscoveryProblem:
    """What is wanted. `found` has the answers so far, by apgcode."""

    def __init__(
        self,
        size: Pair,
        period: int,
        displacement: Pair,
        rule: str | Rule,
        symmetry: str,
        max_population: int | None,
        alive: Cells,
        dead: Cells,
    ) -> None:
        self.found: dict[str, Pattern] = {}
        self.rule = open_plane_rule(rule, "discovering a pattern", allows_markings=True).unmarked
        self._box = Rect(0, 0, *as_integer_pair(size, "the box's size", 1))
        self._period = as_reach(period, "the period", 1)
        if self._period % self.rule.phases:
            raise LifeError(f"{self.rule} turns empty space on and off, so every period is even")
        self._move = as_integer_pair(displacement, "the displacement")
        self._most = (
            None if max_population is None else as_integer(max_population, "the population", 0)
        )
        if (cells := self._box.width * self._box.height) * self._period > limits.UNKNOWN_CELLS:
            raise too_large("the box")
        if self._most is not None and cells > limits.COUNTED_UNKNOWN_CELLS:
            most = limits.COUNTED_UNKNOWN_CELLS
            raise LifeError(f"with a limit on the population, the box can have {most:,} cells")
        self._alive, self._dead = self._fixed(alive, "alive"), self._fixed(dead, "dead")
        if both := self._alive & self._dead:
            raise LifeError(f"the cell {next(iter(both))} is fixed both alive and dead")
        self._symmetry = as_symmetry(symmetry)
        self._layouts = SymmetryPlacements(self.rule, self._move)
        self._layouts.require(self._symmetry)
        require_solver()

    def _fixed(self, given: Cells, state: str) -> Pattern:
        if isinstance(given, str | bytes) or not np.iterable(given):
            raise LifeError(f"{state} must be a Pattern or (x, y) pairs, not {quoted(given)}")
        cells = Pattern(given)
        if cells != cells.crop(self._box):
            raise LifeError(
                f"a cell that is fixed {state} lies outside the box, which is from (0, 0) to "
                f"{self._box.corners[-1]}"
            )
        return cells

    def search(self, deadline: Deadline, count: int = 1) -> str:
        """Look until there are so many, or no more. If time runs out after the first, say so."""
        frame = self._layouts.frames(self._box[2:], self._symmetry)[0]
        if not frame.choices or max(map(abs, self._move)) > self._period:  # nothing outruns light
            return ""
        is_fixed, job_for = self._alive or self._dead, partial(self._search_in, count)
        easier = [] if is_fixed else easier_frames(frame, self._symmetry, self._layouts)
        try:
            with suppress(_Enough):
                run_with_helper(job_for(frame), try_each(easier, job_for, deadline), deadline)
        except OutOfTime as error:
            if not self.found:
                raise RunError(
                    f"no {self._wanted} was found, but there may be one: {error}"
                ) from None
            return f"There may be more: {error}."
        return ""

    def denial(self) -> str:
        """What a search that ran to its end has proved."""
        fixed = self._alive.population + self._dead.population
        terms = [
            self._symmetry != "C1" and f"the symmetry {self._symmetry}",
            self._most is not None and f"at most {pluralize(self._most, 'cell')}",
            fixed and f"{pluralize(fixed, 'cell')} fixed",
        ]
        having = " and ".join(term for term in terms if isinstance(term, str))
        return (
            f"There is no {'other ' * bool(self.found)}{self._wanted} in {self.rule} within a "
            f"box of {self._box.width}x{self._box.height}{having and ', with '}{having}."
        )

    @property
    def _wanted(self) -> str:
        if any(self._move):
            return f"spaceship of period {self._period} moving {self._move}"
        return f"oscillator of period {self._period}" if self._period > 1 else "still life"

    def _search_in(self, count: int, frame: SymmetricBox) -> Job:
        formula, places = Formula(), places_in(frame.area)
        leaders, which = np.unique(frame.leaders(places), return_inverse=True)
        layers = [
            Layer(places, formula.new_variables(len(leaders))[which]) for _ in range(self._period)
        ]
        first, around = layers[0], grown(places, None)
        again = first.shifted(*self._move)
        # Cells that the symmetry makes alike would only repeat each other's clauses.
        reach = [around] * (self._period - 1) + [np.union1d(around, again.places)]
        only = [each[frame.leaders(each) == each] for each in reach]
        yield from require_steps(formula, self.rule, None, 0, [*layers, again], only)
        self._require_true_period(formula, layers)
        self._require_placing(formula, layers, frame)
        if self._most is not None:
            formula.require_all(-formula.more_than(first.literals)[self._most :])
        with closing(solutions(formula, first)) as found:
            for cells in found:
                if cells:
                    self.found.setdefault(self._checked_code(cells), cells)
                    if len(self.found) == count:
                        raise _Enough
                    is_alive = np.isin(places, places_of(cells))
                    formula.require_any(np.where(is_alive, -first.literals, first.literals))
                yield

    def _require_true_period(self, formula: Formula, layers: list[Layer]) -> None:
        """Rule out every shorter period.

        It is enough to rule out this period divided by each prime that also divides the move.
        """
        dx, dy = self._move
        common = math.gcd(self._period // self.rule.phases, dx, dy)
        for times in sorted(set(prime_factors(common))):
            early = layers[self._period // times]
            again = layers[0].shifted(dx // times, dy // times)
            places = np.union1d(early.places, again.places)
            formula.require_unlike(early.at(places), again.at(places))

    def _require_placing(self, formula: Formula, layers: list[Layer], frame: SymmetricBox) -> None:
        """One that is free to slide is slid to the top or the left, so it is met only once."""
        first = layers[0]
        formula.require_any(first.literals)
        formula.require_all(first.at(places_of(self._alive)))
        formula.require_all(-first.at(places_of(self._dead)))
        for direction, distances in zip(((1, 0), (0, 1)), coordinates(first.places), strict=True):
            if keeps(frame.turns, direction) and not self._alive and not self._dead:
                formula.require_any(np.stack([layer.literals[distances == 0] for layer in layers]))

    def _checked_code(self, cells: Pattern) -> str:
        """The apgcode, once stepping has shown that the cells do what was asked."""
        world, stride = Simulation(Document(cells, self.rule)), self.rule.phases
        phases = [cells, *(world.step(1).pattern for _ in range(self._period))]
        moves = [displacement(cells, later) for later in phases[stride::stride]]
        is_allowed = all(phase == phase.crop(self._box) for phase in phases[:-1])
        is_allowed &= self._alive <= cells and not cells & self._dead
        is_allowed &= self._most is None or cells.population <= self._most
        if not is_allowed or moves != [None] * (len(moves) - 1) + [self._move]:
            raise RunError(f"internal error: the solver's pattern is no {self._wanted}")
        offsets = [np.column_stack(cell_coordinates(phase)) for phase in phases[:-1:stride]]
        return apgcode(offsets, self.rule, self._period, any(self._move))
