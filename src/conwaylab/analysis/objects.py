"""`objects`, which lists the separate things in one generation, and its result.

`separation/` cuts the cells into *pieces* that repeat by themselves, and *knots* of pieces that act
on each other. Each knot is followed for a while, in case it is a gun, a puffer or an oscillator of
long period. Cells that are still unexplained, or whose rule has no apgcodes, are grouped into
*lumps* that keep apart for the next few generations.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain
from typing import NamedTuple

from conwaylab.analysis.fate.budget import Budget, OutOfBudget, Source, private_world
from conwaylab.analysis.fate.growth import Growth
from conwaylab.analysis.fate.repeats import Repeat, find_repeat, periodic_kind
from conwaylab.analysis.fate.settling import PopulationMonitor
from conwaylab.analysis.separation.bitboard import is_separable, may_come_back
from conwaylab.analysis.separation.boards import (
    Claims,
    against_background,
    has_live_background,
    ignores_edges,
    leftovers,
    lumps,
    take_apart,
)
from conwaylab.analysis.separation.cell_arrays import CellArrays
from conwaylab.analysis.separation.envelopes import short_run
from conwaylab.analysis.separation.names import engine_name, names_of, titles_of
from conwaylab.analysis.separation.pieces import (
    Piece,
    bounds_of,
    cells_of,
    offsets_of,
    velocity_of,
    whole_piece,
)
from conwaylab.analysis.separation.splitting import HORIZON
from conwaylab.core import limits
from conwaylab.core.b0 import with_true_cells
from conwaylab.core.bitmap import Rect
from conwaylab.core.document import Document, without_markings
from conwaylab.core.errors import LifeError
from conwaylab.core.operations.conversions import cell_coordinates, from_positions
from conwaylab.core.operations.patterns import shift_to
from conwaylab.core.operations.wrapping import carried, unrolled
from conwaylab.core.pattern import Pattern, with_tag
from conwaylab.core.rule import Rule
from conwaylab.core.rule_tag import RuleTag
from conwaylab.core.validation.numbers import format_number
from conwaylab.pickling import PickledByTag
from conwaylab.rules.markings.rule import MarkedRule, unmarked
from conwaylab.world.simulation import Simulation

_KNOT_GENERATIONS = 2048
_SHORTEST_GUN_HORIZON = 32
_LUMP_GENERATIONS = 400
_COMMON_MULTIPLE = 120  # of the periods that a board's edges give most often
_MOST_INSPECTED, _INSPECTED_REACH = 20_000, 256


@dataclass(frozen=True)
class PlacedObject(PickledByTag):
    """A PlacedObject is one separate thing in a generation. `pattern` is its cells, in place.

    `kind` is still life, oscillator, spaceship, gun, puffer or rake, or `active` for cells that are
    not known to repeat. A field that does not apply is None.
    """

    kind: str
    pattern: Pattern
    apgcode: str | None = None
    name: str | None = None
    period: int | None = None
    displacement: tuple[int, int] | None = None


class FoundObject(NamedTuple):
    """A FoundObject is an object, with the document to follow in order to learn more about it.

    `alone` has the object unrolled onto the plane, or together with the cells that it acts on.
    """

    object: PlacedObject
    alone: Document


def objects(source: Source, rule: str | Rule | None = None) -> list[PlacedObject]:
    """Return this generation's objects in reading order. Each live cell is in exactly one."""
    document = _live_cells_only(private_world(source, rule).document())
    tag = RuleTag.of(document.rule, document.generation)
    return [replace(each, pattern=with_tag(each.pattern, tag)) for each in objects_in(document)]


def _live_cells_only(document: Document) -> Document:
    """An object is what its cells would do alone, so even a boundary is left out."""
    rule = document.rule
    is_history = isinstance(rule, MarkedRule) and rule.has_plain_reading
    return with_true_cells(without_markings(document) if is_history else unmarked(document))


def objects_in(document: Document) -> list[PlacedObject]:
    found = [each.object for each in _found_in(document, Budget(0))[0]]
    names = names_of({each.apgcode for each in found if each.apgcode}, document.rule)
    titles = titles_of(
        (each.pattern for each in found if not each.apgcode and not each.name), document.rule
    )
    found = [
        replace(each, name=names.get(each.apgcode) if each.apgcode else each.name or next(titles))
        for each in found
    ]
    return sorted(found, key=lambda each: (each.pattern.bounds or ())[1::-1])


def object_at(document: Document, area: Rect, budget: Budget) -> FoundObject | None:
    """The object that has a cell in a square, or else in the squares round it."""
    document = _live_cells_only(document)
    if has_live_background(document):
        return _found_in(document, budget)[0][0]
    cells, board = document.pattern, document.board
    margins = range(0, (2 * document.rule.radius + 1) * area.width, area.width)
    nearby = (cells.crop(area.grow(margin)) for margin in margins)
    if not (touched := next(filter(None, nearby), None)) or not touched.bounds:
        return None
    top_row = touched.crop(touched.bounds._replace(height=1)).bounds or touched.bounds
    cell = top_row.x, top_row.y
    if cells.population > _MOST_INSPECTED:
        window = Rect(*cell, 1, 1).grow(_INSPECTED_REACH)
        cells = carried(unrolled(cells, board, _INSPECTED_REACH).crop(window), board)
    found, knots = _found_in(replace(document, pattern=cells), budget)
    thing, alone = next(each for each in found if cell in each.object.pattern)
    if thing.kind == "active":
        first = next(iter(thing.pattern))
        if knot := next((k for k in knots if any(first in piece.cells() for piece in k)), None):
            alone = replace(document, pattern=carried(cells_of(knot), board))
    return FoundObject(thing, alone)


def _found_in(document: Document, budget: Budget) -> tuple[list[FoundObject], list[list[Piece]]]:
    """The objects, and any knots that are known of this very generation."""
    if has_live_background(document):
        return [_background_as_one_object(document, budget)], []
    if (population := document.pattern.population) > limits.SPLIT_CELLS:
        raise LifeError(
            f"the pattern has {format_number(population)} cells, and at most "
            f"{limits.SPLIT_CELLS:,} can be split into objects: crop it to a window"
        )
    if not document.pattern:
        return [], []
    if is_separable(document.rule):
        return _Finder(document, budget).find()
    return list(_judged_lumps(document, budget)), []


def _background_as_one_object(document: Document, budget: Budget) -> FoundObject:
    """A live background joins all the cells. With one hole in it, it is what that hole is."""
    holes = _found_in(against_background(document), budget)[0]
    if len(holes) == 1 and holes[0].object.apgcode:
        return FoundObject(replace(holes[0].object, pattern=document.pattern), document)
    return FoundObject(_lump_object(document.pattern, _repeat_from_now(document, budget)), document)


def _judged_lumps(document: Document, budget: Budget) -> Iterator[FoundObject]:
    """Copies of one shape are judged once, unless their places may matter."""
    judge, rule = cache(lambda alone: _repeat_from_now(alone, budget)), document.rule
    against = against_background(document)
    for lump in lumps(against):
        alone = free = replace(document, pattern=lump)
        if not _is_near_edge(lump, document):
            is_anywhere = rule.at(*(lump.bounds or (0, 0))[:2]) == rule
            cells = shift_to(lump, 0, 0) if is_anywhere else lump
            free = replace(against, pattern=cells, board=None)
        repeat = judge(free)
        yield FoundObject(_lump_object(lump, repeat), free if repeat else alone)


def _is_near_edge(lump: Pattern, document: Document) -> bool:
    board, bounds = document.board, lump.bounds
    return bool(board and bounds and not board.holds(bounds.grow(2 * document.rule.radius)))


def _repeat_from_now(document: Document, budget: Budget) -> Repeat | None:
    budget.check_time()
    with suppress(OutOfBudget):
        repeat = find_repeat(short_run(document), Budget(_LUMP_GENERATIONS))
        return repeat if repeat.start.generation == document.generation else None
    return None


def _lump_object(lump: Pattern, repeat: Repeat | None) -> PlacedObject:
    if not repeat:
        return PlacedObject("active", lump)
    _, period, moved = repeat
    return PlacedObject(periodic_kind(period, moved), lump, period=period, displacement=moved)


class _Finder:
    """For a rule whose objects have apgcodes. Engines and large oscillators take their cells first,
    since some of their parts are objects too.
    """

    def __init__(self, document: Document, budget: Budget) -> None:
        # The two have the same cells, and differ only in the form of a B0 rule.
        self._as_given, self._document = document, against_background(document)
        self._rule, self._budget = self._document.rule, budget
        self._claims, self._found = Claims(document), list[FoundObject]()
        self._lasting = cache(self._lasting_fate)

    def find(self) -> tuple[list[FoundObject], list[list[Piece]]]:
        document = self._document
        pieces, knots, earlier, delay = take_apart(document, HORIZON, self._budget.check_time)
        for knot in chain(knots, self._guns_in(earlier)) if not delay else ():
            self._take_knot(knot)
        for piece in pieces:
            self._take_object(piece, delay)
        later = cache(lambda: short_run(self._as_given).step(_COMMON_MULTIPLE).pattern)
        for lump in leftovers(document, self._claims):
            alone, repeat = replace(self._as_given, pattern=lump), None
            if _is_near_edge(lump, document) and lump <= later():
                repeat = _repeat_from_now(alone, self._budget)
            self._found.append(FoundObject(_lump_object(lump, repeat), alone))
        return self._found, [] if delay else knots

    def _guns_in(self, earlier: dict[int, list[list[Piece]]]) -> Iterator[list[Piece]]:
        """A gun that is bound to meet something later is a gun for now."""
        for span, knots in earlier.items():
            for knot in knots if span >= _SHORTEST_GUN_HORIZON else ():
                self._budget.check_time()
                active = [piece for piece in knot if not piece.cluster]
                if active and not self._claims.left.isdisjoint(active[0].cells()):
                    x, y, _, _ = bounds_of(knot)
                    cells, wanted = offsets_of(knot, x, y), offsets_of(active, x, y)
                    if may_come_back(cells, wanted, self._rule, span):
                        yield knot

    def _take_object(self, piece: Piece, delay: int) -> None:
        cells, cluster = piece.cells(-delay), piece.periodic
        if places := self._claims.take(cells):
            motion = cluster.period, cluster.displacement
            found = PlacedObject(
                periodic_kind(*motion), from_positions(places), cluster.code, None, *motion
            )
            unwrapped = found.pattern if places is cells else from_positions(cells)
            self._found.append(FoundObject(found, self._on_the_plane(unwrapped)))

    def _take_knot(self, knot: list[Piece]) -> None:
        cells, rule, board = cells_of(knot), self._rule, self._document.board
        x, y, _, _ = bounds_of(knot)
        fate = self._lasting(shift_to(cells, 0, 0))
        if isinstance(fate, Repeat) and not fate.start.generation:
            whole = whole_piece(cells, rule, fate.period)
            if not whole.cluster:
                self._take(_lump_object(cells, fate))
            elif not board or ignores_edges(whole, board):
                for part in whole.parts:
                    self._take_object(part, 0)
        elif isinstance(fate, Growth) and len(fate.engines) == 1:
            (engine,), later = fate.engines, fate.world.pattern.shift(x, y)
            velocity = velocity_of(engine.displacement, engine.period)
            output = [p for p in knot if p.cluster and p.cluster.velocity != velocity]
            cells -= cells_of(
                CellArrays(*cell_coordinates(later)).among(output, fate.world.generation)
            )
            laps, (dx, dy) = fate.world.generation // engine.period, engine.displacement
            again = short_run(Document(cells, rule)).step(laps * engine.period).pattern
            if cells.shift(laps * dx, laps * dy) <= again:  # or else it has yet to get going
                name = engine_name(*engine, rule)
                self._take(PlacedObject(engine.kind, cells, None, name, *engine[:2]))

    def _take(self, found: PlacedObject) -> None:
        """Nothing is known of its other phases, so it may cross only the edges of a roomy torus."""
        cells, board = found.pattern, self._document.board
        if board and cells.bounds and _is_near_edge(cells, self._document):
            room = Rect(0, 0, 2 * cells.bounds.width, 2 * cells.bounds.height)
            if board.edges != "torus" or not board.holds(room):
                return
        if places := self._claims.take(list(cells)):
            self._found.append(
                FoundObject(
                    replace(found, pattern=from_positions(places)), self._on_the_plane(cells)
                )
            )

    def _on_the_plane(self, cells: Pattern) -> Document:
        return Document(cells, self._rule, None, self._document.generation)

    def _lasting_fate(self, cells: Pattern) -> Repeat | Growth | None:
        self._budget.check_time()
        watch = PopulationMonitor(
            Simulation(Document(cells, self._rule)), Budget(_KNOT_GENERATIONS)
        )
        with suppress(OutOfBudget):
            while watch.populations[-1]:
                watch.run_on()
                if fate := watch.first_repeat() or watch.growth():
                    return fate
        return None
