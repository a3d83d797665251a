"""What every layer may ask of a rule. The families in `rules` answer."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from typing import Any, Literal, NamedTuple, Protocol, Self

from conwaylab.core.bitmap import planes_for
from conwaylab.core.caching import cached_property

Colour = tuple[int, int, int]
Nearby = Callable[[int, int], int]  # the state at (dx, dy) from some cell


class Shade(NamedTuple):
    """How a state is drawn. Without a `colour` of its own, each theme has one for its kind."""

    kind: Literal["dead", "live", "dying"]
    age: float = 0.0  # of a dying state, from 0 for the first to 1 for the last
    colour: Colour | None = None


class Wire(Protocol):
    """One bit of every cell. It combines as the set of the cells in which it is 1."""

    def __and__(self, other: Self) -> Self: ...
    def __or__(self, other: Self) -> Self: ...
    def __xor__(self, other: Self) -> Self: ...
    def __sub__(self, other: Self) -> Self: ...
    def __invert__(self) -> Self: ...


Wires = Sequence[Wire]


class Logic(NamedTuple):
    """A 3×3 rule as gates over the planes of `bitmap`, which is what the compiler takes.

    Each cell shows its neighbours some `signals`, made from its first `seen_planes` planes. For
    each signal, a table turns its nine bits round a cell into an answer. `next_planes` then has
    all of the cell's own planes and those answers. The defaults make a two-state rule.

    A cell in state 0 may change only in the seen planes. A table is indexed by the nine bits in
    reading order, north-west highest, and its first entry must be 0.
    """

    tables: tuple[tuple[bytes, ...], ...]  # [phase][signal]
    seen_planes: int = 1
    signals: Callable[[Wires], Wires] = lambda seen: seen
    next_planes: Callable[[Wires, Wires], Wires] = lambda planes, answers: answers


@dataclass(frozen=True)
class Rule(ABC):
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

    @property
    def logic(self) -> Logic | None:
        """None if the rule cannot be compiled, and so needs an engine of its own."""
        return None

    @property
    def phases(self) -> int:
        """2 if odd and even generations step differently."""
        return 1

    @property
    def uncomplemented(self) -> "Rule | None":
        """If any generation is held complemented, the same rule on the true cells.

        Empty space does not stay empty under that, so it is only for a finite board.
        """
        return None

    @property
    def is_hexagonal(self) -> bool:
        """Whether each row is drawn half a cell to the left of the one above."""
        return False

    @property
    def symmetries(self) -> tuple[str, ...]:
        """The names in `pattern.TRANSFORMS` that are known to make no difference to the rule."""
        return ("identity",)

    @property
    def colours(self) -> tuple[Shade, ...]:
        """One for each state."""
        return Shade("dead"), *[Shade("live")] * (self.states - 1)

    def is_live(self, state: int) -> bool:
        """Whether a cell in this state counts as a live neighbour."""
        return state != 0

    def explain(self, nearby: Nearby, generation: int) -> str:
        """A sentence on a cell and its fate."""
        state, fate = nearby(0, 0), self.fate(nearby, generation)
        count = self.live_neighbours(nearby)
        outcome = "stays as it is" if fate == state else f"goes to state {fate}"
        return f"State {state} with {count} live neighbour{'s' * (count != 1)}: it {outcome}."

    def live_neighbours(self, nearby: Nearby) -> int:
        return sum(self.is_live(nearby(dx, dy)) for dx, dy in self.offsets)

    @cached_property
    def radius(self) -> int:
        """How far along either axis a change can travel in one generation."""
        return max(max(abs(dx), abs(dy)) for dx, dy in self.offsets)

    @property
    def planes(self) -> int:
        return planes_for(self.states - 1)

    @cached_property
    def fingerprint(self) -> str:
        """A hash of all but the name, which is the same in every process."""
        family, (_, *rest) = self.__reduce__()
        return hashlib.sha256(repr((family, rest)).encode()).hexdigest()

    def __reduce__(self) -> tuple[Any, ...]:
        """Saved pickles name a family's class and give its fields in order, so those are fixed."""
        return type(self), tuple(getattr(self, field.name) for field in fields(self))

    def __str__(self) -> str:
        return self.name
