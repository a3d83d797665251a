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
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from conwaylab.analysis.fate.budget import Budget
from conwaylab.analysis.fate.repeats import prime_factors, speed_of
from conwaylab.analysis.objects.groups import grouped_cells, label_groups
from conwaylab.analysis.objects.names import engine_name
from conwaylab.analysis.objects.paths import first_meeting, may_meet
from conwaylab.analysis.objects.pieces import Box, Piece, Velocity, cells_of, velocity_of
from conwaylab.analysis.objects.splitting import HORIZON, REACH, fleets, split
from conwaylab.analysis.objects.trails import short_run
from conwaylab.core.bitmap import Rect
from conwaylab.core.document import Document
from conwaylab.core.pattern import Pattern, placed_cells
from conwaylab.world.simulation import Simulation

Pair = tuple[int, int]

# A symmetric engine's population repeats several times in its period.
MULTIPLES = 1, 2, 3, 4, 6, 8
_SPARE_MARGIN = 32
_MOST_CELLS = 1 << 18
_MOST_CANDIDATES = 24


class Engine(NamedTuple):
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
    engines: list[Engine]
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
    lag = math.lcm(lag, world.rule.phases)
    ahead, wait = world.copy(), max(12 * lag, 256)
    ahead.step(world.generation % world.rule.phases)
    # What an engine makes needs time to fill its window, and most if the two move nearly alike.
    for _ in range(4):
        if ahead.generation + wait - world.generation > 10 * budget.generations + 1024:
            break
        if budget.look_ahead(ahead, wait).population > _MOST_CELLS:
            break
        proof, later = _Proof(ahead, budget), ahead.copy()
        for period in (lag * multiple for multiple in MULTIPLES):
            budget.look_ahead(later, ahead.generation + period - later.generation)
            if engines := proof.engines(later.pattern, period):
                return Growth(engines, ahead)
        wait *= 3
    return None


class _Proof:
    def __init__(self, world: Simulation, budget: Budget) -> None:
        self._now, self._rule, self._budget = world.pattern, world.rule, budget
        self._shapes = _shapes_of(self._now)

    def engines(self, later: Pattern, period: int) -> list[Engine] | None:
        windows = list(self._windows(later, period))
        if not windows or not (divided := self._divide(windows, later, period)):
            return None
        cores, free = divided
        made = later - cells_of(free, period)
        engines, tracks = [], []
        for window, core in zip(windows, cores, strict=True):
            (dx, dy), bounds = window.displacement, core.bounds
            assert bounds, "a window is made round some cells"
            zone, velocity = bounds.grow(_light(period, dx, dy)), velocity_of((dx, dy), period)
            near = _inside(free, zone)
            if not all(_holds(window.outer, box) for box in (_box(zone), *(p.box for p in near))):
                return None
            is_near = set(map(id, near))
            others = (piece for piece in free if id(piece) not in is_near)
            if any(may_meet(_box(zone), [velocity], p.box, [p.periodic.velocity]) for p in others):
                return None
            parts = [
                part.moved(piece.x, piece.y) for piece in near for part in piece.periodic.parts
            ]
            new = among(parts, made.shift(-dx, -dy).crop(window.outer))
            if not (whole := (core | cells_of(new)).shift(dx, dy)) <= made or not new:
                return None
            made -= whole
            tracks.append(_Track(_box(zone), velocity, new))
            emits = Counter(part.periodic.code for part in new)
            engines.append(self._simplest(Engine(period, (dx, dy), emits), zone))
        return None if made or _any_meet(tracks, free) else engines

    def _windows(self, later: Pattern, period: int) -> Iterator[_Window]:
        """One for each way in which something has moved that leaves more cells than it had."""
        for (dx, dy), seed in _moves(self._shapes, _shapes_of(later), period):
            self._budget.check_time()
            x, y = placed_cells(self._now ^ later.shift(-dx, -dy))
            beyond = (
                seed.x - x,
                x - (seed.x + seed.width - 1),
                seed.y - y,
                y - (seed.y + seed.height - 1),
            )
            clear = int(np.max(beyond, axis=0).min()) - 1
            spare = clear - _light(period, dx, dy)
            if spare >= _SPARE_MARGIN:
                inner = seed.grow(spare // 3)
                cells = cells_of(piece for piece in self._pieces if _touches(piece, inner))
                alone = self._budget.look_ahead(short_run(Document(cells, self._rule)), period)
                if alone.population > cells.population:
                    yield _Window((dx, dy), inner, seed.grow(clear))

    @property
    def _pieces(self) -> Iterator[Piece]:
        return (piece for pieces in self._shapes.values() for piece in pieces)

    def _divide(
        self, windows: list[_Window], later: Pattern, period: int
    ) -> tuple[list[Pattern], list[Piece]] | None:
        """The cells of each engine, and all the rest, if that is objects that go their own way."""
        cores: list[list[Piece]] = [[] for _ in windows]
        rest: list[Piece] = []
        for piece in self._pieces:
            pairs = zip(cores, windows, strict=True)
            next((core for core, w in pairs if _touches(piece, w.inner)), rest).append(piece)
        horizon = max(HORIZON, period)
        found = split(cells_of(rest), self._rule, horizon, self._budget.check_time)
        free = among(found.free, later, period)
        is_free = set(map(id, free))
        strays = [piece for piece in found.free if id(piece) not in is_free]
        for piece in (*strays, *(piece for knot in found.knots for piece in knot)):
            homes = [
                core for core, w in zip(cores, windows, strict=True) if _touches(piece, w.outer)
            ]
            if not homes:
                return None
            homes[0].append(piece)
        is_sound = all(cores) and first_meeting(free) is None
        return ([cells_of(core) for core in cores], free) if is_sound else None

    def _simplest(self, engine: Engine, zone: Rect) -> Engine:
        """What it makes can hide its true period from the population."""
        for prime in prime_factors(engine.period // self._rule.phases):
            period, (dx, dy), emits = engine
            if math.gcd(prime, dx, dy, *emits.values()) == prime:
                world = short_run(Document(self._now, self._rule))
                sooner = self._budget.look_ahead(world, period // prime).pattern
                if sooner.shift(-dx // prime, -dy // prime).crop(zone) == self._now.crop(zone):
                    fewer = Counter({code: count // prime for code, count in emits.items()})
                    engine = Engine(period // prime, (dx // prime, dy // prime), fewer)
        return engine


class _Track(NamedTuple):
    """An engine's window, and what it makes in one period."""

    box: Box
    velocity: Velocity
    new: list[Piece]


def _any_meet(tracks: list[_Track], free: list[Piece]) -> bool:
    """An object to come goes first as its engine does, and then at its own speed.

    Two that move alike keep as far apart as they were when the later was made, inside its window.
    """
    streams = [(p.box, (p.periodic.velocity, t.velocity), t) for t in tracks for p in t.new]
    if any(may_meet(a.box, [a.velocity], b.box, [b.velocity]) for a, b in combinations(tracks, 2)):
        return True
    for (box, ways, source), track in product(streams, tracks):
        if track is not source and may_meet(box, ways, track.box, [track.velocity]):
            return True
    for (box, ways, _), (other, theirs, _) in combinations(streams, 2):
        if ways[0] != theirs[0] and may_meet(box, ways, other, theirs):
            return True
    return any(
        may_meet(box, ways, piece.box, [velocity])
        for (box, ways, _), (velocity, fleet) in product(streams, fleets(free).items())
        if velocity != ways[0]
        for piece in fleet
    )


def _shapes_of(cells: Pattern) -> dict[bytes, list[Piece]]:
    """The islands of touching cells, by shape."""
    shapes, (xs, ys) = defaultdict(list), placed_cells(cells)
    for x, y, offsets in grouped_cells(xs, ys, label_groups(xs, ys, 1)) if cells else ():
        shapes[offsets.tobytes()].append(Piece(x, y, offsets, None))
    return shapes


def _moves(
    before: dict[bytes, list[Piece]], after: dict[bytes, list[Piece]], period: int
) -> list[tuple[Pair, Rect]]:
    """The shifts that take every copy of some shape to every later one, each with their bounds.

    The shapes of what an engine makes grow in number, and so have none.
    """
    seeds: dict[Pair, list[Piece]] = defaultdict(list)
    for shape, pieces in before.items():
        if len(pieces) == len(others := after.get(shape, [])):
            places = (sorted(piece[:2] for piece in each) for each in (pieces, others))
            shifts = {(b[0] - a[0], b[1] - a[1]) for a, b in zip(*places, strict=True)}
            if len(shifts) == 1:
                seeds[shifts.pop()] += pieces
    ranked = sorted(seeds.items(), key=lambda item: -sum(len(p.offsets) for p in item[1]))
    possible = [(shift, pieces) for shift, pieces in ranked if max(map(abs, shift)) <= period]
    return [(shift, _bounds(pieces)) for shift, pieces in possible[:_MOST_CANDIDATES]]


def _light(period: int, dx: int, dy: int) -> int:
    """Twice as far as a change can go in one period, as the engine sees it."""
    return 2 * (period + max(abs(dx), abs(dy)))


def among(pieces: list[Piece], cells: Pattern, generations: int = 0) -> list[Piece]:
    """Those that are wholly in the cells after so many generations by themselves."""
    missing = set(cells_of(pieces, generations) - cells)
    return [piece for piece in pieces if missing.isdisjoint(piece.cells(generations))]


def _inside(pieces: list[Piece], area: Rect) -> list[Piece]:
    return [piece for piece in pieces if may_meet(_box(area), (), piece.box, ())]


def _touches(piece: Piece, area: Rect) -> bool:
    """By its corner, which is as good as any other cell."""
    return 0 <= piece.x - area.x < area.width and 0 <= piece.y - area.y < area.height


def _bounds(pieces: list[Piece]) -> Rect:
    bounds = cells_of(pieces).bounds
    assert bounds
    return bounds


def _box(area: Rect) -> Box:
    return area.x, area.y, area.x + area.width + REACH, area.y + area.height + REACH


def _holds(area: Rect, box: Box) -> bool:
    return Rect(box[0], box[1], box[2] - box[0], box[3] - box[1]).union(area) == area
