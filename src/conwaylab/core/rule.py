"""What every layer may ask of a rule. The families in `rules` answer."""

from __future__ import annotations

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from conwaylab import pickling
from conwaylab.core.bitmap import States, planes_for
from conwaylab.core.caching import cached_property
from conwaylab.core.rule_forms import Logic, Lookup, WeightedSum
from conwaylab.core.validation.numbers import pluralize
from conwaylab.pickling import PickledByTag

if TYPE_CHECKING:
    from conwaylab.core.operations.transforms import Transform

Colour = tuple[int, int, int]
Nearby = Callable[[int, int], int]  # the state at (dx, dy) from some cell


class StateStyle(NamedTuple):
    """How a state is drawn. Without a `colour` of its own, each theme has one for its kind."""

    kind: Literal["dead", "live", "dying"]
    age: float = 0.0  # of a dying state, from 0 for the first to 1 for the last
    colour: Colour | None = None


def ageing_styles(states: int) -> tuple[StateStyle, ...]:
    """For a rule in which every state after 1 is a step of dying."""
    ages = (age / max(states - 3, 1) for age in range(states - 2))
    return StateStyle("dead"), StateStyle("live"), *(StateStyle("dying", age) for age in ages)


def explain_dying(state: int, states: int) -> str:
    fate = "is dead next" if state + 1 == states else f"moves on to state {state + 1}"
    return f"Dying (state {state}): it {fate}, whatever its neighbours."


@dataclass(frozen=True, eq=False)
class Surroundings:
    """A Nearby that has all of the square round a cell at once, as a long range needs."""

    states: States

    def __call__(self, dx: int, dy: int) -> int:
        middle = len(self.states) // 2
        return int(self.states[middle + dy, middle + dx])


@dataclass(frozen=True)
class Rule(PickledByTag, ABC):
    """A family is a frozen dataclass whose fields, as numbers, text, bytes or tuples of them, say
    all that there is to say. So a rule compares, copies and pickles whole.

    State 0 is empty space, and must stay empty where all around it is. `name` is for people and
    for files. It need not be one that `parse_rule` knows, but must not be another rule's.
    """

    name: str
    states: int

    @property
    @abstractmethod
    def offsets(self) -> Sequence[tuple[int, int]]:
        """Where a cell's neighbours lie, as (dx, dy)."""

    @abstractmethod
    def fate(self, nearby: Nearby, generation: int) -> int:
        """A cell's state in the generation after this one."""

    # A rule with none of these three forms needs an engine of its own.

    @property
    def logic(self) -> Logic | None:
        return None

    @property
    def lookup(self) -> Lookup | None:
        return None

    @property
    def tally(self) -> WeightedSum | None:
        return None

    @property
    def definition(self) -> str:
        """The `.rule` text that must go with the name for another computer to know it, if any."""
        return ""

    def at(self, x: int, y: int) -> Rule:
        """The rule as this cell has it, which differs only on a lattice of triangles."""
        return self

    @property
    def phases(self) -> int:
        """2 if odd and even generations step differently."""
        return 1

    # A rule with B0 has two forms, which `core.b0` explains. Parsing gives the complemented one.

    def is_inverted(self, generation: int) -> bool:
        """Whether this generation's cells are held as the complement of the true ones."""
        return False

    @property
    def uncomplemented(self) -> Rule | None:
        """The same rule on the true cells, or None if it holds no generation complemented."""
        return None

    @property
    def complemented(self) -> Rule:
        """The form in which empty space stays empty, which for most rules is the rule itself."""
        return self

    @property
    def fills_space(self) -> bool:
        """Whether this is a B0 rule on the true cells, which only a finite board can hold."""
        return self.complemented is not self

    @property
    def unmarked(self) -> Rule:
        """The rule without its markings, such as B3/S23 for LifeHistory."""
        return self

    @property
    def has_markings(self) -> bool:
        """Whether some states only mark dead cells, and so do not count in a population."""
        return self.unmarked is not self

    def loses_markings_under(self, other: Rule) -> bool:
        """Whether cells that move to the other rule must become plainly dead or alive."""
        return False

    @property
    def is_hexagonal(self) -> bool:
        """Whether each row is drawn half a cell to the left of the one above."""
        return False

    @property
    def symmetries(self) -> tuple[str, ...]:
        """The names in `pattern.TRANSFORMS` that are known to make no difference to the rule."""
        return ("identity",)

    @property
    def turns(self) -> tuple[Transform, ...]:
        """The turns and flips of its lattice that make no difference to it, the identity first."""
        from conwaylab.core.operations.transforms import lattice_transforms

        return lattice_transforms(self)

    @property
    def colours(self) -> tuple[StateStyle, ...]:
        """One for each state."""
        return StateStyle("dead"), *[StateStyle("live")] * (self.states - 1)

    @property
    def state_names(self) -> tuple[str, ...]:
        """One for each state, which is "" where it has none."""
        kinds = [shade.kind for shade in self.colours]
        names = {"dead": "dead", "live": "alive" * (kinds.count("live") == 1), "dying": "dying"}
        return tuple(names[kind] for kind in kinds)

    def called(self, state: int) -> str:
        """Such as `state 3 (wire)`."""
        name = self.state_names[state]
        return f"state {state} ({name})" if name else f"state {state}"

    def is_live(self, state: int) -> bool:
        """Whether a cell in this state counts as a live neighbour."""
        return state != 0

    def explain(self, nearby: Nearby, generation: int) -> str:
        """A sentence on a cell and its fate."""
        state, fate = nearby(0, 0), self.fate(nearby, generation)
        count = self.live_neighbours(nearby)
        outcome = "stays as it is" if fate == state else f"goes to state {fate}"
        return f"State {state} with {pluralize(count, 'live neighbour')}: it {outcome}."

    def live_neighbours(self, nearby: Nearby) -> int:
        return sum(self.is_live(nearby(dx, dy)) for dx, dy in self.offsets)

    @cached_property
    def radius(self) -> int:
        """How far along either axis a change can travel in one generation."""
        return max(max(abs(dx), abs(dy)) for dx, dy in self.offsets)

    @cached_property
    def footprint(self) -> NDArray[np.bool_]:
        """Which cells of the [row, column] square round a cell are its neighbours."""
        square = np.zeros((2 * self.radius + 1,) * 2, bool)
        for dx, dy in self.offsets:
            square[self.radius + dy, self.radius + dx] = True
        return square

    @property
    def planes(self) -> int:
        return planes_for(self.states - 1)

    # A family whose fingerprints are stored in files sets this, so that its class can be renamed.
    fingerprint_family: ClassVar[str] = ""

    @cached_property
    def fingerprint(self) -> str:
        """A hash of all but the name, which is the same in every process."""
        _name, *values = (getattr(self, field.name) for field in fields(self))
        family = self.fingerprint_family or repr(type(self))
        return hashlib.sha256(f"({family}, {values!r})".encode()).hexdigest()

    @property
    def full_name(self) -> str:
        """The name, with enough more to tell apart two tables that share it."""
        return f"{self.name} {self.fingerprint[:16]}" if self.definition else self.name

    @property
    def public_name(self) -> str:
        """What users see as the `rule` of a World or a Pattern. Any `rule=` takes it back."""
        return TableName.of(self) if self.lookup else self.name

    def __str__(self) -> str:
        return self.name


class TableName(str):
    """A table's name that keeps the table, so that `rule=world.rule` needs no file.

    Old pickles look for this class in `rules.registry`, so that module must import it.
    """

    rule: Rule
    board: str  # a suffix, or ""

    @classmethod
    def of(cls, rule: Rule, board: str = "") -> Self:
        name = cls(rule.name)
        name.rule, name.board = rule, board
        return name

    def __reduce__(self) -> tuple[Any, ...]:
        return pickling.load, ("rule-name", self.rule, self.board)
