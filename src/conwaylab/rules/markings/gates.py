"""What the markings do, as gates. `cell[n]` is a wire for the cells that are in state n."""

import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import reduce
from typing import NamedTuple

from conwaylab.core.bitmap import plane_bits, planes_for
from conwaylab.core.rule_forms import Logic, Wire, Wires, opposite_table

Cell = Mapping[int, Wire]
Group = tuple[int, ...]
Near = Mapping[Group, Wire]  # whether the cell or any neighbour is in one of a group's states
Move = tuple[int, Wire]  # a state, and some of the cells that are in it next

BOUNDARY = 6
_NO_TRAIL = tuple(range(13, 26, 2))


class MarkingScheme(NamedTuple):
    """The plain rule is asked once for each group in `live`, with those states as its live ones."""

    states: int
    live: tuple[Group, ...]
    watched: tuple[Group, ...]
    moves: Callable[[Cell, Wires, Near], Iterable[Move]]

    def logic(self, tables: Sequence[bytes], any_near: bytes) -> Logic:
        planes = planes_for(self.states - 1)
        # A compiled table must start with 0, so under B0 it tells which cells will be dead.
        is_opposite = bool(tables[0][0])
        if is_opposite:
            tables = [opposite_table(table) for table in tables]

        def signals(seen: Wires) -> Wires:
            cell = _decoded(seen)
            return [_among(cell, group) for group in (*self.live, *self.watched)]

        def next_planes(own: Wires, answers: Wires) -> Wires:
            near = dict(zip(self.watched, answers[len(self.live) :], strict=True))
            lives = [~answer if is_opposite else answer for answer in answers[: len(self.live)]]
            moves = list(self.moves(_decoded(own), lives, near))
            return [
                _any(wire for state, wire in moves if plane_bits(state) >> plane & 1)
                for plane in range(planes)
            ]

        watching = (any_near,) * len(self.watched)
        phases = tuple((table,) * len(self.live) + watching for table in tables)
        return Logic(phases, planes, signals, next_planes)


def _decoded(planes: Wires) -> Cell:
    """The compiler drops the gates of any state that is never asked about."""
    first, *higher = planes
    by_code = {0: _any(higher)}
    empty = ~(first | by_code[0])
    for place, bit in enumerate(higher):
        without = {code: wire - bit for code, wire in by_code.items()}
        by_code = without | {code | 1 << place: wire & bit for code, wire in by_code.items()}
    return {code + 1: wire for code, wire in by_code.items()} | {0: empty, 1: first}


def _any(wires: Iterable[Wire]) -> Wire:
    return reduce(operator.or_, wires)


def _among(cell: Cell, states: Iterable[int]) -> Wire:
    return _any(cell[state] for state in states)


def _marks_of_history(cell: Cell, lives: Wire, walled: Wire) -> Iterable[Move]:
    """All but the births on unmarked ground. A boundary kills live cells, and allows births."""
    survives = lives - walled
    yield 1, cell[1] & survives
    yield 2, (cell[1] - survives) | (cell[2] - lives)
    yield 3, (cell[3] & survives) | (cell[4] & lives)
    yield 4, ((cell[3] | cell[5]) - survives) | (cell[4] - lives)
    yield 5, cell[5] & survives
    yield BOUNDARY, cell[BOUNDARY]


def _history(cell: Cell, answers: Wires, near: Near) -> Iterable[Move]:
    yield from _marks_of_history(cell, answers[0], near[BOUNDARY,])
    yield 1, (cell[0] | cell[2]) & answers[0]


def _super(cell: Cell, answers: Wires, near: Near) -> Iterable[Move]:
    (lives,), walled = answers, near[BOUNDARY,]
    yield from _marks_of_history(cell, lives, walled)
    survives, disturbed = lives - walled, lives | walled
    yield 7, (cell[7] | cell[8]) & survives
    yield 8, (cell[7] | cell[8]) - disturbed
    for trail in (9, 11):
        yield trail + 1, (cell[trail] - survives) | (cell[trail + 1] - lives)
    for state in (9, 11, *_NO_TRAIL):
        yield state, cell[state] & survives
    touched = _any(wire for group, wire in near.items() if group[0] % 2) | near[14,]
    for label, cause, becomes in (
        (16, touched, 14),
        (18, near[22,], 22),
        (20, near[18,], 18),
        (22, near[20,], 20),
        (24, touched | near[18,], 18),
    ):
        yield becomes, (cell[label] - disturbed) & cause
        yield label, (cell[label] - disturbed) - cause
    born = (_among(cell, (0, 2, 10, 12)) & lives) | (_among(cell, range(14, 26, 2)) & survives)
    yield from _inheritance(born, near)


def _inheritance(born: Wire, near: Near) -> Iterable[Move]:
    """A new cell takes its parents' colour if they agree. State 3 gives way to a colour that leaves
    no trail, and state 7 to one that does. Otherwise it takes 1, or 13 if none leaves a trail.
    """
    trailless, mixed = near[_NO_TRAIL[:1]], born - born
    for state in _NO_TRAIL[1:]:
        trailless, mixed = trailless | near[state,], mixed | (trailless & near[state,])
    plain, trails = near[1, 5], near[9,] | near[11,]
    keeps_trail = (born & (near[9,] ^ near[11,])) - (plain | near[3,] | trailless)
    keeps_colour = (born & trailless) - (plain | near[7,] | trails | mixed)
    turns_white = (born & (trailless | near[7,])) - (plain | near[3,] | trails | keeps_colour)
    yield from ((state, keeps_trail & near[state,]) for state in (9, 11))
    yield from ((state, keeps_colour & near[state,]) for state in _NO_TRAIL)
    yield 13, turns_white
    yield 1, born - (keeps_trail | keeps_colour | turns_white)


_KILLERS, _EGGS, _CATALYSTS = (2, 3, 6, 7, 14, 16), (8, 9, 12, 13, 14), (15, 16)
_ALWAYS_ON = (1, 2, 4, 6, 8, 10, 12, 15, 16)
_BLINKING = {6: 7, 7: 6, 10: 11, 11: 10, 12: 13, 13: 12, 19: 20, 20: 19}


def _investigator(cell: Cell, answers: Wires, near: Near) -> Iterable[Move]:
    would_be_born, would_survive = answers
    lacks_a_parent = near[_CATALYSTS] - near[1,]
    yield 1, cell[0] & (near[_EGGS] | (would_be_born - lacks_a_parent))
    yield 1, (cell[1] & would_survive) - near[_KILLERS]
    yield from ((_BLINKING.get(state, state), cell[state]) for state in range(2, 21))


SCHEMES = {
    "History": MarkingScheme(7, ((1, 3, 5),), ((BOUNDARY,),), _history),
    "Super": MarkingScheme(
        26,
        (tuple(range(1, 26, 2)),),
        ((1, 5), *((state,) for state in (3, BOUNDARY, 7, 9, 11, 14, 18, 20, 22, *_NO_TRAIL))),
        _super,
    ),
    "Investigator": MarkingScheme(
        21,
        ((*_ALWAYS_ON, 17, 19), (*_ALWAYS_ON, 18, 20)),
        (_KILLERS, _EGGS, _CATALYSTS, (1,)),
        _investigator,
    ),
}
