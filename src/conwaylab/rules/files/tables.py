"""The `@TABLE` section: three settings, and then variables and transitions.

A transition's terms are numbers. Below 256 they are states, from there up they are sets of states,
and below 0 they are its bound variables, which take the same state wherever they stand.
"""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from conwaylab.core import limits
from conwaylab.core.errors import LifeError, quoted
from conwaylab.core.rule_forms import Transitions
from conwaylab.core.validation.memory import require_memory
from conwaylab.files.lines import parse_error
from conwaylab.rules.files.sections import Line
from conwaylab.rules.files.symmetries import INPUTS, SYMMETRIES, variant_count, variants

_SETTING = re.compile(r"(?i)(n_states|neighbou?rhood|symmetries) *: *(.*)")
_MASK_BYTES = 64  # of a vector, so that a kernel can read whole ones


class TransitionTable(NamedTuple):
    transitions: Transitions
    ends: NDArray[np.int64]  # of the transitions that each of `lines` stands for
    lines: list[str]
    symmetry: str  # as declared, or "none" if the order of a line's variants could matter


class _Transition(NamedTuple):
    terms: list[int]  # the inputs, and then the output
    bound: list[tuple[int, ...]]  # the states of each bound variable


def read_table(section: Sequence[Line]) -> TransitionTable:
    reader = _Reader()
    for number, line in section[1:]:
        try:
            reader.read(line)
        except LifeError as error:
            raise parse_error(number, error.message) from None
    if missing := reader.missing_setting():
        raise parse_error(section[-1][0], missing)
    return reader.table()


class _Reader:
    def __init__(self) -> None:
        self._states, self._neighbourhood, self._symmetry = 0, "", ""
        self._variables: dict[str, tuple[int, ...]] = {}
        self._terms: dict[str, int] = {}  # of the variables, and of the states that have been met
        self._sets: dict[frozenset[int], int] = {frozenset([n]): n for n in range(256)}
        self._transitions: list[_Transition] = []
        self._lines: list[str] = []
        self._expanded = 0

    def missing_setting(self) -> str | None:
        given = self._states, self._neighbourhood, self._symmetry
        for name, value in zip(("n_states", "neighborhood", "symmetries"), given, strict=True):
            if not value:
                return f"the table must first give {name}"
        return None

    def read(self, line: str) -> None:
        if ":" in line and (setting := _SETTING.fullmatch(line)):
            self._set(setting[1].lower(), setting[2])
        elif not self._lines and (missing := self.missing_setting()):
            raise LifeError(missing)
        elif line[:4].lower() == "var ":
            self._define(line[4:])
        else:
            self._add(line)

    def _set(self, name: str, value: str) -> None:
        before = self._states, self._neighbourhood, self._symmetry
        if name == "n_states":
            count = re.match(r"[0-9]{1,3}\b", value)
            self._states = int(count[0]) if count else 0
            if not 2 <= self._states <= 256:
                raise LifeError("n_states must be from 2 to 256")
        elif name != "symmetries":
            self._neighbourhood = _choice(value, "neighborhood", tuple(INPUTS))
        elif self._neighbourhood:
            self._symmetry = _choice(value, "symmetries", SYMMETRIES[self._neighbourhood])
        else:
            raise LifeError("the table must first give neighborhood")
        if self._symmetry and self._neighbourhood != before[1]:
            raise LifeError("the neighborhood cannot change after the symmetries")
        is_begun = self._lines or (self._terms and name == "n_states")
        if is_begun and before != (self._states, self._neighbourhood, self._symmetry):
            raise LifeError(f"{name} cannot change in the course of a table")

    def _define(self, text: str) -> None:
        name, *values = re.findall(r"[^ ={,}]+", text) or [""]
        if not values:
            raise LifeError(f"a variable is written like var a={{0,1}}, not {quoted(text)}")
        # A state that comes again changes nothing, and would let nested variables grow fast.
        lists = [
            self._variables.get(value) or (self._term(value),) for value in dict.fromkeys(values)
        ]
        states = self._variables[name] = tuple(dict.fromkeys(n for each in lists for n in each))
        self._terms[name] = self._sets.setdefault(frozenset(states), len(self._sets))

    def _term(self, word: str) -> int:
        if word not in self._terms:
            if not (digits := re.match(r"[0-9]{1,9}(?!\w)", word)):
                raise LifeError(f"{quoted(word)} is neither a state nor a variable defined above")
            if int(digits[0]) >= self._states:
                raise LifeError(f"state {digits[0]} is out of range (0 to {self._states - 1})")
            self._terms[word] = int(digits[0])
        return self._terms[word]

    def _add(self, line: str) -> None:
        count, words = len(INPUTS[self._neighbourhood]) + 1, line.replace(",", " ").split()
        is_packed = "," not in line and self._states <= 10 and words[0].isdigit()
        words = (list(words[0]) if is_packed and len(words[0]) > 1 else words)[:count]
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
        self._expanded += math.prod(map(len, values)) * variant_count(self._symmetry, terms[:-1])
        if self._expanded > limits.RULE_TRANSITIONS:
            raise LifeError(
                "with its variables and symmetries the table is past the limit of "
                f"{limits.RULE_TRANSITIONS:,} transitions"
            )
        self._transitions.append(_Transition(terms, values))
        self._lines.append(line)

    def table(self) -> TransitionTable:
        inputs, size = INPUTS[self._neighbourhood], self._expanded // 8 // _MASK_BYTES + 1
        shape = len(inputs), self._states, size * _MASK_BYTES
        require_memory(2 * math.prod(shape), "the rule's table")
        blocks = [self._expand(*transition) for transition in self._transitions]
        rows = np.concatenate([np.zeros((0, len(inputs) + 1), np.int32), *blocks])
        members = np.zeros((256, len(self._sets)), bool)
        for states, term in self._sets.items():
            members[list(states), term] = True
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
            terms[-1] < 0 and terms[-1] != terms[0] for terms, _ in self._transitions
        )
        symmetry = "none" if copies_a_neighbour else self._symmetry
        return TransitionTable(transitions, ends, self._lines, symmetry)

    def _expand(self, terms: list[int], bound: list[tuple[int, ...]]) -> NDArray[np.int32]:
        """In Golly's order, which decides between variants that overlap: by the bound states, of
        which the first by name changes fastest, and within that by symmetry.
        """
        rows = np.array([terms], np.int32)
        for number, states in reversed(list(enumerate(bound))):
            choices = np.array(states, np.int32)[:, None]
            rows = np.where(rows[:, None] == ~number, choices, rows[:, None]).reshape(
                -1, len(terms)
            )
        orders = variants(self._symmetry, terms[:-1])
        expanded = np.empty((len(rows), len(orders), len(terms)), np.int32)
        expanded[..., :-1], expanded[..., -1] = rows[:, orders], rows[:, -1:]
        return expanded.reshape(-1, len(terms))


def _choice(value: str, what: str, choices: Sequence[str]) -> str:
    for choice in choices:
        if choice.lower() == value.lower().replace(" ", ""):
            return choice
    raise LifeError(f"the {what} must be one of {', '.join(choices)}, not {quoted(value)}")
