"""Proving that a pattern is guns, puffers or rakes, and finding what they make.

An engine is cells that come back, moved, after a period. Nothing can reach further in that time
than light does. So if a window that much wider than the engine, twice over, comes back as well,
then only two kinds of cell are left to think of:

- those near the engine, which see nothing but the window, and so do the same in every period;
- the others, which see nothing of the engine, but only objects that repeat by themselves.

That goes on for ever unless two objects meet, or one enters the window. Each new object follows the
one before, so all of those paths are known.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain, combinations, product, starmap
from typing import NamedTuple

import numpy as np

from conwaylab.analysis.fate.budget import Budget
from conwaylab.analysis.fate.repeats import likely_periods, speed_of
from conwaylab.analysis.separation.cell_arrays import CellArrays
from conwaylab.analysis.separation.collisions import Fleet, first_meeting, fleets_of, overlap
from conwaylab.analysis.separation.components import grouped, label_groups
from conwaylab.analysis.separation.envelopes import short_run
from conwaylab.analysis.separation.names import engine_name
from conwaylab.analysis.separation.pieces import Box, Piece, bounds_of, cells_of, velocity_of
from conwaylab.analysis.separation.splitting import HORIZON, REACH, split
from conwaylab.core.bitmap import Rect
from conwaylab.core.cycles import least_period
from conwaylab.core.document import Document
from conwaylab.core.operations.conversions import cell_coordinates
from conwaylab.core.pattern import Pattern
from conwaylab.world.settings import Pair
from conwaylab.world.simulation import Simulation

_SPARE_MARGIN = 32
_LONGEST_SHORT_RUN = 4096
_MOST_CELLS = 1 << 18
_MOST_CANDIDATES = 24


class Emitter(NamedTuple):
    """`emits` counts the objects that it makes in each period."""

    period: int
    displacement: Pair
    emits: Counter[str]

    @property
    def kind(self) -> str:
        if not any(self.displacement):
            return "gun"
        return "rake" if all(code.startswith("xq") for code in self.emits) else "puffer"


class Growth(NamedTuple):
    engines: list[Emitter]
    world: Simulation  # where the proof was made

    def described(self) -> str:
        """Such as `4 × block-laying switch engine`, or without a name `p20 c/2 orthogonal rake`."""
        words: Counter[str] = Counter()
        for engine in self.engines:
            facts = f"p{engine.period}", speed_of(*engine[:2]), engine.kind
            words[engine_name(*engine, self.world.rule) or " ".join(filter(None, facts))] += 1
        return ", ".join(f"{n} × {each}" if n > 1 else each for each, n in sorted(words.items()))


class _Window(NamedTuple):
    """The cells in `outer` come back, moved. The engine lies well inside, perhaps in `inner`."""

    displacement: Pair
    inner: Rect
    outer: Rect


def find_growth(world: Simulation, lag: int, budget: Budget) -> Growth | None:
    """The population has been gaining the same in every `lag` generations."""
    wait = max(12 * math.lcm(lag, world.rule.phases), 256)
    ahead = (
        short_run(world.document()) if wait < _LONGEST_SHORT_RUN else Simulation(world.document())
    )
    ahead.step(world.generation % world.rule.phases)
    # What an engine makes needs time to fill its window, and most if the two move nearly alike.
    for _ in range(4):
        if ahead.generation + wait - world.generation > 10 * budget.generations + 1024:
            break
        if budget.look_ahead(ahead, wait).population > _MOST_CELLS:
            break
        proof = _Proof(ahead, wait // 4, budget)
        for period, later in likely_periods(ahead.copy(), lag, budget):
            if engines := proof.engines(CellArrays(*cell_coordinates(later.pattern)), period):
                return Growth(engines, ahead)
        wait *= 3
    return None


class _Proof:
    """Parts that are further apart than `gap` are taken for separate engines."""

    def __init__(self, world: Simulation, gap: int, budget: Budget) -> None:
        self._world, self._rule, self._gap, self._budget = world, world.rule, gap, budget
        self._now = CellArrays(*cell_coordinates(world.pattern))
        self._islands = list(chain(*self._now.shapes.values()))

    def engines(self, later: CellArrays, period: int) -> list[Emitter] | None:
        windows = list(self._windows(later, period))
        if not windows or not (divided := self._divide(windows, later, period)):
            return None
        cores, free = divided
        # What the free objects leave unexplained must be the engines again, and their new objects.
        made, engines, tracks = later.without(free, period), [], []
        for (moved, _, outer), core in zip(windows, cores, strict=True):
            zone = bounds_of(core).grow(_light(period, *moved))
            box, velocity = _box(zone), velocity_of(moved, period)
            near = [piece for piece in free if overlap(box, piece.box)]
            far = [piece for piece in free if not overlap(box, piece.box)]
            path = Fleet([box], velocity)
            if any(map(path.may_hit, fleets_of(far))):
                return None
            if not all(_holds(outer, each) for each in (box, *(piece.box for piece in near))):
                return None
            parts = [part for piece in near for part in piece.parts]
            new = made.shifted(-moved[0], -moved[1]).among(parts)
            again = [piece.moved(*moved) for piece in (*core, *new)]
            if not new or len(made.among(again)) < len(again):
                return None
            made = made.without(again)
            tracks.append(_Track(path, fleets_of(new, velocity)))
            emits = Counter(part.periodic.code for part in new)
            engines.append((Emitter(period, moved, emits), zone))
        if made or any(starmap(Fleet.may_hit, _must_keep_apart(tracks, fleets_of(free)))):
            return None
        return list(starmap(self._simplest, engines))

    def _windows(self, later: CellArrays, period: int) -> Iterator[_Window]:
        """One for each way in which something has moved that leaves more cells than it had."""
        for (dx, dy), seed in _moves(self._now, later, period, self._gap):
            self._budget.check_time()
            clear = self._now.alike_around(seed, later.shifted(-dx, -dy))
            if (spare := clear - _light(period, dx, dy)) >= _SPARE_MARGIN:
                inner = seed.grow(spare // 3)
                cells = cells_of(piece for piece in self._islands if _touches(piece, inner))
                if self._alone(cells, period).population > cells.population:
                    yield _Window((dx, dy), inner, seed.grow(clear))

    def _alone(self, cells: Pattern, generations: int) -> Simulation:
        return self._budget.look_ahead(short_run(Document(cells, self._rule)), generations)

    def _divide(
        self, windows: list[_Window], later: CellArrays, period: int
    ) -> tuple[list[list[Piece]], list[Piece]] | None:
        """The pieces of each engine, and all the rest, if that is objects that go their own way."""
        cores: list[list[Piece]] = [[] for _ in windows]
        rest: list[Piece] = []
        for piece in self._islands:
            pairs = zip(cores, windows, strict=True)
            next((core for core, w in pairs if _touches(piece, w.inner)), rest).append(piece)
        found = split(cells_of(rest), self._rule, max(HORIZON, period), self._budget.check_time)
        free = later.among(found.free, period)
        is_free = set(map(id, free))
        # An object that the line has cut through goes to the engine.
        for piece in chain((p for p in found.free if id(p) not in is_free), *found.knots):
            homes = [c for c, w in zip(cores, windows, strict=True) if _touches(piece, w.outer)]
            if not homes:
                return None
            homes[0].append(piece)
        return (cores, free) if all(cores) and first_meeting(free) is None else None

    def _simplest(self, engine: Emitter, zone: Rect) -> Emitter:
        """Reduce an engine to its least period, which other objects can hide in the population."""
        period, (dx, dy), emits = engine

        def is_period(trial: int) -> bool:
            times = period // trial
            if math.gcd(dx, dy, *emits.values()) % times:
                return False
            sooner = CellArrays(*cell_coordinates(self._alone(self._world.pattern, trial).pattern))
            return self._now.alike_around(zone, sooner.shifted(-dx // times, -dy // times)) >= 0

        times = period // least_period(period, self._rule.phases, is_period)
        fewer = Counter({code: count // times for code, count in emits.items()})
        return Emitter(period // times, (dx // times, dy // times), fewer)


class _Track(NamedTuple):
    """A Track holds the path of an engine's zone, and the paths of all that the engine will make.

    An object that is still to be made travels first with its engine, and then by itself. So each
    fleet of the `output` has two velocities: its own, and then the engine's.
    """

    zone: Fleet
    output: list[Fleet]


def _must_keep_apart(tracks: list[_Track], free: list[Fleet]) -> Iterator[tuple[Fleet, Fleet]]:
    """Yield the pairs of fleets that must never collide if the engines are to run for ever.

    Two objects with the same velocity need no test. They stay as far apart as they were when the
    later one was made, inside its engine's window.
    """
    for first, second in combinations(tracks, 2):
        yield first.zone, second.zone
        yield from product([first.zone], second.output)
        yield from product([second.zone], first.output)
    output = [fleet for track in tracks for fleet in track.output]
    for ours, theirs in chain(combinations(output, 2), product(output, free)):
        if ours.velocities[0] != theirs.velocities[0]:
            yield ours, theirs


def _moves(before: CellArrays, after: CellArrays, period: int, gap: int) -> list[tuple[Pair, Rect]]:
    """The shifts that take every copy of some shape to every later one, with the bounds of those
    that lie within about `gap` of each other.

    The shapes of what an engine makes grow in number, and so have none.
    """
    seeds: dict[Pair, list[Piece]] = defaultdict(list)
    for shape, pieces in before.shapes.items():
        if len(pieces) == len(others := after.shapes.get(shape, [])):
            places = (sorted(piece[:2] for piece in each) for each in (pieces, others))
            shifts = {(b[0] - a[0], b[1] - a[1]) for a, b in zip(*places, strict=True)}
            if len(shifts) == 1 and max(map(abs, shift := shifts.pop())) <= period:
                seeds[shift] += pieces
    found = []
    for shift, pieces in seeds.items():
        xs, ys = np.array([piece[:2] for piece in pieces], object).T
        found += [(shift, near) for near in grouped(pieces, label_groups(xs // gap, ys // gap, 1))]
    found.sort(key=lambda each: -sum(len(piece.offsets) for piece in each[1]))
    return [(shift, bounds_of(pieces)) for shift, pieces in found[:_MOST_CANDIDATES]]


def _light(period: int, dx: int, dy: int) -> int:
    """Twice as far as a change can go in one period, as the engine sees it."""
    return 2 * (period + max(abs(dx), abs(dy)))


def _touches(piece: Piece, area: Rect) -> bool:
    """By its corner, which is as good as any other cell."""
    return 0 <= piece.x - area.x < area.width and 0 <= piece.y - area.y < area.height


def _box(area: Rect) -> Box:
    return area.x, area.y, area.x + area.width + REACH, area.y + area.height + REACH


def _holds(area: Rect, box: Box) -> bool:
    return Rect(box[0], box[1], box[2] - box[0], box[3] - box[1]).union(area) == area
