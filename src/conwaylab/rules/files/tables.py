"""Parsing the `@TABLE` section of a `.rule` file, which gives the rule as a list of transitions.

    n_states:3
    neighborhood:vonNeumann
    symmetries:rotate4
    var a={1,2}
    0,a,0,0,0,a

A transition lists the state of a cell, the states of its neighbours, and its next state. The first
one that matches applies. A variable that appears once in a line matches any of its states. One that
appears again is *bound*: it has the same state wherever it stands.

Each entry of a line is read into a number, its *term*. A term from 0 to 255 is a state, a higher
one stands for a set of states, and `~i`, which is negative, is the line's bound variable i. Each
line is then *expanded*, into one transition for each value of its bound variables and each variant
under the symmetry (see `symmetries`).
"""

import math
import re
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from conwaylab.core import limits
from conwaylab.core.errors import LifeError, quoted
from conwaylab.core.rule_forms import Transitions
from conwaylab.core.validation.memory import require_memory
from conwaylab.files.lines import parse_error
from conwaylab.rules.files.sections import Line
from conwaylab.rules.files.symmetries import INPUTS, SYMMETRIES, variant_count, variant_orders

_SETTING = re.compile(r"(?i)(n_states|neighbou?rhood|symmetries) *: *(.*)")
_MASK_BYTES = 64  # Masks are padded to a multiple of this, so that a kernel can read whole vectors.


class TransitionTable(NamedTuple):
    """A TransitionTable holds a table's expanded transitions, and the lines that they came from.

    `ends[i]` is the number of transitions up to and including those of `lines[i]`. `symmetry` is
    the declared one, or "none" if the order of a line's variants could affect the result.
    """

    transitions: Transitions
    ends: NDArray[np.int64]
    lines: list[str]
    symmetry: str

    def matching_line(self, states: Sequence[int]) -> str | None:
        """Return the line of the first transition that matches these inputs, if any does."""
        match = self.transitions.first_match(states)
        return None if match is None else self.lines[self.ends.searchsorted(match, "right")]


def read_table(section: Sequence[Line]) -> TransitionTable:
    """Parse and check a `@TABLE` section, whose first line is its heading."""
    reader = _TableReader()
    for number, line in section[1:]:
        try:
            reader.read_line(line)
        except LifeError as error:
            raise parse_error(number, error.message) from None
    if missing := reader.missing_setting():
        raise parse_error(section[-1][0], missing)
    return reader.build_table()


class _TableReader:
    """A _TableReader takes a table's lines one at a time, and then builds the table."""

    def __init__(self) -> None:
        self._states = 0
        self._neighbourhood = self._symmetry = ""
        self._variables: dict[str, tuple[int, ...]] = {}
        self._terms: dict[str, int] = {}  # This has each variable, and each state read so far.
        # This gives the term for each set of states. A set of one state is that state.
        self._set_terms: dict[frozenset[int], int] = {frozenset([n]): n for n in range(256)}
        # For each line, this has its terms, with the output last, and its bound variables' states.
        self._transitions: list[tuple[list[int], list[tuple[int, ...]]]] = []
        self._lines: list[str] = []
        self._transition_count = 0

    def missing_setting(self) -> str | None:
        """Return the error message for the first setting not yet given, or None if all are."""
        given = self._states, self._neighbourhood, self._symmetry
        for name, value in zip(("n_states", "neighborhood", "symmetries"), given, strict=True):
            if not value:
                return f"the table must first give {name}"
        return None

    def read_line(self, line: str) -> None:
        if ":" in line and (setting := _SETTING.fullmatch(line)):
            self._read_setting(setting[1].lower(), setting[2])
        elif not self._lines and (missing := self.missing_setting()):
            raise LifeError(missing)
        elif line[:4].lower() == "var ":
            self._read_variable(line[4:])
        else:
            self._read_transition(line)

    def _read_setting(self, name: str, value: str) -> None:
        """Read the value of `n_states`, `neighborhood` or `symmetries`."""
        before = self._states, self._neighbourhood, self._symmetry
        if name == "n_states":
            count = re.match(r"[0-9]{1,3}\b", value)
            self._states = int(count[0]) if count else 0
            if not 2 <= self._states <= 256:
                raise LifeError("n_states must be from 2 to 256")
        elif name != "symmetries":
            self._neighbourhood = _match_choice(value, "neighborhood", tuple(INPUTS))
        elif self._neighbourhood:
            self._symmetry = _match_choice(value, "symmetries", SYMMETRIES[self._neighbourhood])
        else:
            raise LifeError("the table must first give neighborhood")
        if self._symmetry and self._neighbourhood != before[1]:
            raise LifeError("the neighborhood cannot change after the symmetries")
        is_too_late = self._lines or (self._terms and name == "n_states")
        if is_too_late and before != (self._states, self._neighbourhood, self._symmetry):
            raise LifeError(f"{name} cannot change in the course of a table")

    def _read_variable(self, text: str) -> None:
        """Read a definition such as `a={0,1}`, whose values may be earlier variables."""
        name, *values = re.findall(r"[^ ={,}]+", text) or [""]
        if not values:
            raise LifeError(f"a variable is written like var a={{0,1}}, not {quoted(text)}")
        # Repeated states are dropped. They change nothing, and let nested variables grow fast.
        lists = [self._variables.get(word) or (self._term(word),) for word in dict.fromkeys(values)]
        states = self._variables[name] = tuple(dict.fromkeys(chain(*lists)))
        self._terms[name] = self._set_terms.setdefault(frozenset(states), len(self._set_terms))

    def _term(self, word: str) -> int:
        """Return the term for a state's number or a variable's name."""
        if word not in self._terms:
            if not (digits := re.match(r"[0-9]{1,9}(?!\w)", word)):
                raise LifeError(f"{quoted(word)} is neither a state nor a variable defined above")
            if int(digits[0]) >= self._states:
                raise LifeError(f"state {digits[0]} is out of range (0 to {self._states - 1})")
            self._terms[word] = int(digits[0])
        return self._terms[word]

    def _read_transition(self, line: str) -> None:
        """Read one line of a cell's state, its neighbours' states and its next state."""
        count = len(INPUTS[self._neighbourhood]) + 1
        words = line.replace(",", " ").split()
        # With up to ten states, a transition may be written as one run of digits.
        if "," not in line and self._states <= 10 and words[0].isdigit() and len(words[0]) > 1:
            words = list(words[0])
        words = words[:count]
        if len(words) < count:
            raise LifeError(
                f"a {self._neighbourhood} transition has {count} entries, not {quoted(line)}"
            )
        used = [word for word in words if word in self._variables]
        bound = sorted({word for word in used if used.count(word) > 1})
        terms = [~bound.index(word) if word in bound else self._term(word) for word in words]
        if terms[-1] >= 256:
            raise LifeError(f"the result {quoted(words[-1])} must be a state, or among the inputs")
        values = [self._variables[name] for name in bound]
        variants = variant_count(self._symmetry, terms[:-1])
        self._transition_count += math.prod(map(len, values)) * variants
        if self._transition_count > limits.RULE_TRANSITIONS:
            raise LifeError(
                "with its variables and symmetries the table is past the limit of "
                f"{limits.RULE_TRANSITIONS:,} transitions"
            )
        self._transitions.append((terms, values))
        self._lines.append(line)

    def build_table(self) -> TransitionTable:
        """Expand every line, and pack the transitions into the bit masks that engines take."""
        inputs = INPUTS[self._neighbourhood]
        vectors = self._transition_count // 8 // _MASK_BYTES + 1
        shape = len(inputs), self._states, vectors * _MASK_BYTES
        require_memory(2 * math.prod(shape), "the rule's table")
        blocks = [self._expand(*transition) for transition in self._transitions]
        rows = np.concatenate([np.zeros((0, len(inputs) + 1), np.int32), *blocks])
        # members[state, term] says whether the term matches that state.
        members = np.zeros((256, len(self._set_terms)), bool)
        for states, term in self._set_terms.items():
            members[list(states), term] = True
        # For each input and state, a mask has a bit set for each transition that allows it.
        masks = np.zeros(shape, np.uint8)
        for mask, column in zip(masks, rows.T[:-1], strict=True):
            terms = column.astype(np.intp)
            for state, bits in enumerate(mask):
                packed = np.packbits(members[state].take(terms), bitorder="little")
                bits[: len(packed)] = packed
        transitions = Transitions(inputs, masks, rows[:, -1].astype(np.uint8))
        ends = np.cumsum([len(block) for block in blocks])
        # Where a result is a neighbour's state, two variants of one line can match and disagree.
        copies_a_neighbour = any(
            output < 0 and output != centre for (centre, *_, output), _ in self._transitions
        )
        symmetry = "none" if copies_a_neighbour else self._symmetry
        return TransitionTable(transitions, ends, self._lines, symmetry)

    def _expand(self, terms: list[int], bound: list[tuple[int, ...]]) -> NDArray[np.int32]:
        """Return a row of terms for each transition that one line stands for.

        The order is Golly's, which matters where transitions overlap. The symmetry's variants
        change fastest, and then the bound variables in the order of their names.
        """
        rows = np.array([terms], np.int32)
        for number, states in reversed(list(enumerate(bound))):
            choices = np.array(states, np.int32)[:, None]
            substituted = np.where(rows[:, None] == ~number, choices, rows[:, None])
            rows = substituted.reshape(-1, len(terms))
        orders = variant_orders(self._symmetry, terms[:-1])
        expanded = np.empty((len(rows), len(orders), len(terms)), np.int32)
        expanded[..., :-1] = rows[:, orders]
        expanded[..., -1] = rows[:, -1:]
        return expanded.reshape(-1, len(terms))


def _match_choice(value: str, setting: str, choices: Sequence[str]) -> str:
    """Return the choice that `value` spells, ignoring case and spaces, or raise LifeError."""
    for choice in choices:
        if choice.lower() == value.lower().replace(" ", ""):
            return choice
    raise LifeError(f"the {setting} must be one of {', '.join(choices)}, not {quoted(value)}")
