"""The behaviour of each state of History, Super and Investigator, written as Boolean logic.

The code works on *wires* (see `core.rule_forms`), each of which acts as a set of cells: `&` is
intersection, `|` union and `-` difference. The compiler runs it once to build a circuit. `cell[n]`
is the cells in state n, and `near[group]` the cells whose 3×3 neighbourhood has any of those
states. `lives` is the cells that the plain two-state rule would make alive.

A scheme's function yields pairs of a next state and cells that go to it. A cell in no pair goes to
state 0. `palettes` names every state. In History and Super, the odd states are the live ones.
"""

import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import reduce
from typing import NamedTuple

from conwaylab.core.bitmap import plane_bits, planes_for
from conwaylab.core.rule_forms import Logic, Wire, Wires, negate_table

CellsByState = Mapping[int, Wire]  # For each state, this has the cells that are in it.
Group = tuple[int, ...]  # A group is a set of states that are treated alike.
CellsNearGroup = Mapping[Group, Wire]  # For each group, this has the cells in it or next to it.
StateChange = tuple[int, Wire]  # This is a state, and some of the cells that will be in it next.

BOUNDARY = 6  # This state of History and Super never changes, and kills its live neighbours.
_NO_TRAIL = tuple(range(13, 26, 2))  # These live states of Super leave nothing when they die.


class MarkingScheme(NamedTuple):
    """A MarkingScheme defines one kind of markings, such as History, for any plain rule.

    The plain rule is applied once for each of `live_groups`, with those states counted as alive.
    `transitions` is given its answers, and which cells are near each of `watched_groups`.
    """

    states: int
    live_groups: tuple[Group, ...]
    watched_groups: tuple[Group, ...]
    transitions: Callable[[CellsByState, Wires, CellsNearGroup], Iterable[StateChange]]

    def logic(self, tables: Sequence[bytes], presence_table: bytes) -> Logic:
        """Return this scheme's logic over a plain rule, which has a table for each phase.

        `presence_table` gives 1 for any neighbourhood in which the cell or a neighbour is set.
        """
        planes = planes_for(self.states - 1)
        # A compiled table must start with 0, so under B0 it is negated, and so is its answer.
        is_negated = bool(tables[0][0])
        if is_negated:
            tables = [negate_table(table) for table in tables]

        def signals(visible_planes: Wires) -> Wires:
            cell = _decode_states(visible_planes)
            return [_in_states(cell, group) for group in (*self.live_groups, *self.watched_groups)]

        def next_planes(own_planes: Wires, answers: Wires) -> Wires:
            count = len(self.live_groups)  # The plain rule's answers come first.
            lives = [~answer if is_negated else answer for answer in answers[:count]]
            near = dict(zip(self.watched_groups, answers[count:], strict=True))
            transitions = list(self.transitions(_decode_states(own_planes), lives, near))
            return [
                _union(wire for state, wire in transitions if plane_bits(state) >> plane & 1)
                for plane in range(planes)
            ]

        presence_tables = (presence_table,) * len(self.watched_groups)
        phases = tuple((table,) * len(self.live_groups) + presence_tables for table in tables)
        return Logic(phases, planes, signals, next_planes)


def _decode_states(planes: Wires) -> CellsByState:
    """Return a wire for each state. The compiler drops the gates of any that is not used."""
    first, *higher = planes
    # Plane 0 is state 1. For any higher state, the other planes hold the code `state - 1`.
    by_code = {0: _union(higher)}
    empty = ~(first | by_code[0])
    for plane, bit in enumerate(higher):
        without = {code: wire - bit for code, wire in by_code.items()}
        by_code = without | {code | 1 << plane: wire & bit for code, wire in by_code.items()}
    return {code + 1: wire for code, wire in by_code.items()} | {0: empty, 1: first}


def _union(wires: Iterable[Wire]) -> Wire:
    return reduce(operator.or_, wires)


def _in_states(cell: CellsByState, states: Iterable[int]) -> Wire:
    return _union(cell[state] for state in states)


def _history_markings(cell: CellsByState, lives: Wire, by_boundary: Wire) -> Iterable[StateChange]:
    """Yield the transitions of states 1 to 6, except births on unmarked cells.

    A live cell that dies leaves state 2, or 4 if it was marked. A boundary kills the live cells
    beside it, but does not prevent births.
    """
    survives = lives - by_boundary
    yield 1, cell[1] & survives
    yield 2, (cell[1] - survives) | (cell[2] - lives)
    yield 3, (cell[3] & survives) | (cell[4] & lives)
    yield 4, ((cell[3] | cell[5]) - survives) | (cell[4] - lives)
    yield 5, cell[5] & survives
    yield BOUNDARY, cell[BOUNDARY]


def _history(cell: CellsByState, answers: Wires, near: CellsNearGroup) -> Iterable[StateChange]:
    """Yield the transitions of History."""
    yield from _history_markings(cell, answers[0], near[BOUNDARY,])
    yield 1, (cell[0] | cell[2]) & answers[0]


def _super(cell: CellsByState, answers: Wires, near: CellsNearGroup) -> Iterable[StateChange]:
    """Yield the transitions of Super, which adds colours and labels to History's states."""
    (lives,) = answers
    by_boundary = near[BOUNDARY,]
    yield from _history_markings(cell, lives, by_boundary)
    survives = lives - by_boundary
    disturbed = lives | by_boundary
    # States 7 and 8 (end of trails) leave no trail, and 9 and 11 leave the trails 10 and 12.
    yield 7, (cell[7] | cell[8]) & survives
    yield 8, (cell[7] | cell[8]) - disturbed
    for live_state in (9, 11):
        yield live_state + 1, (cell[live_state] - survives) | (cell[live_state + 1] - lives)
    for state in (9, 11, *_NO_TRAIL):
        yield state, cell[state] & survives
    # The even states from 14 up are labels on dead cells. State 14 vanishes at once. Each of the
    # others stays until a birth or a boundary disturbs it, or a certain neighbour changes it.
    by_live_cell = _union(wire for group, wire in near.items() if group[0] % 2) | near[14,]
    for label, trigger, next_label in (
        (16, by_live_cell, 14),
        (18, near[22,], 22),
        (20, near[18,], 18),
        (22, near[20,], 20),
        (24, by_live_cell | near[18,], 18),
    ):
        yield next_label, (cell[label] - disturbed) & trigger
        yield label, (cell[label] - disturbed) - trigger
    born = _in_states(cell, (0, 2, 10, 12)) & lives
    born_on_a_label = _in_states(cell, range(14, 26, 2)) & survives
    yield from _inherit_colour(born | born_on_a_label, near)


def _inherit_colour(born: Wire, near: CellsNearGroup) -> Iterable[StateChange]:
    """Yield the state of each newborn cell of Super, which is its parents' if they agree.

    State 3 gives way to a colour that leaves no trail, and state 7 to one that does. Otherwise the
    cell takes state 1, or 13 (white) if no parent leaves a trail.
    """
    trailless = near[_NO_TRAIL[:1]]  # These cells have a parent that leaves no trail.
    mixed = born - born  # These have such parents of two colours. The set starts empty.
    for state in _NO_TRAIL[1:]:
        mixed = mixed | (trailless & near[state,])
        trailless = trailless | near[state,]
    plain = near[1, 5]
    trails = near[9,] | near[11,]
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


def _investigator(
    cell: CellsByState, answers: Wires, near: CellsNearGroup
) -> Iterable[StateChange]:
    """Yield the transitions of Investigator, whose states above 1 stay fixed or blink."""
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
