"""Stepping the cells that an analysis picks out, and tracing where they have been."""

from dataclasses import dataclass, replace

from conwaylab.analysis.separation.bitboard import is_separable
from conwaylab.core.document import Document
from conwaylab.core.pattern import Pattern
from conwaylab.core.rule import Nearby, Rule
from conwaylab.core.rule_forms import Logic, Offset, Wires
from conwaylab.engines.registry import AUTO
from conwaylab.engines.tiles import WIDEST
from conwaylab.engines.tiles.kind import TILES
from conwaylab.rules.hensel import BIT_AT
from conwaylab.world.simulation import Simulation

_MOST_ON_TILES = 1 << 24  # cells


def short_run(document: Document) -> Simulation:
    """A world for steps that are too short to repay a race between the engines."""
    cells, (_, _, width, height) = document.pattern, document.pattern.bounds or (0, 0, 0, 0)
    suits = document.rule.logic and not document.board and max(width, height) < WIDEST // 2
    is_small = suits and cells.population <= _MOST_ON_TILES
    return Simulation(document, TILES.name if is_small else AUTO)


def envelope(document: Document, generations: int) -> Pattern:
    """The cells that are alive at any time from now to `generations` on."""
    rule = document.rule
    if is_separable(rule) and rule.logic:
        traced = _Traced("traced", 3, rule.logic.tables, tuple(rule.offsets))
        return short_run(replace(document, rule=traced)).step(generations).pattern
    ahead, cells = short_run(document), document.pattern
    for _ in range(generations):
        cells |= ahead.step().pattern
    return cells


@dataclass(frozen=True)
class _Traced(Rule):
    """A two-state rule in which a cell that has been alive is left in state 2."""

    tables: tuple[tuple[bytes, ...], ...]
    neighbours: tuple[Offset, ...]

    @property
    def offsets(self) -> tuple[Offset, ...]:
        return self.neighbours

    @property
    def phases(self) -> int:
        return len(self.tables)

    @property
    def logic(self) -> Logic:
        return Logic(self.tables, next_planes=_with_trace)

    def fate(self, nearby: Nearby, generation: int) -> int:
        index = sum(bit for cell, bit in BIT_AT.items() if nearby(*cell) == 1)
        return self.tables[generation % self.phases][0][index] or 2 * bool(nearby(0, 0))


def _with_trace(planes: Wires, answers: Wires) -> Wires:
    return answers[0], (planes[0] | planes[1]) - answers[0]
