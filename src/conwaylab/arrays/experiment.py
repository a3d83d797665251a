"""Experiment, which checks the arguments that `evolve`, `measure` and `settle` share.

The boards, the rules and the masks of fixed cells are broadcast against each other, as in NumPy.
None of them is copied to its full size, and only one batch is in memory at a time.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from conwaylab.arrays.batch import Batch
from conwaylab.arrays.byte_batch import ByteBatch
from conwaylab.arrays.options import (
    Options,
    as_randomness,
    bytes_with_conversion,
    random_keys,
    require_result_memory,
)
from conwaylab.arrays.packed_batch import PackedBatch
from conwaylab.arrays.rule_lists import Indexes, RuleSet, as_rule_array, group_rules
from conwaylab.arrays.rules import board_axes, require_wide_enough
from conwaylab.core.bitmap import States
from conwaylab.core.board import Board
from conwaylab.core.errors import LifeError
from conwaylab.core.pattern import Pattern
from conwaylab.core.rule import Rule
from conwaylab.core.validation import arrays
from conwaylab.core.validation.arrays import require_state
from conwaylab.core.validation.memory import require_memory
from conwaylab.core.validation.numbers import as_integer
from conwaylab.engines.foreign import as_foreign
from conwaylab.engines.packed.layout import WORD_BITS, Words, pack_words, words_shape
from conwaylab.engines.packed.run import Conditions
from conwaylab.engines.packed.tables import RuleData
from conwaylab.engines.protocol import NO_RANDOMNESS, EngineSetup, Randomness
from conwaylab.engines.registry import AUTO, candidates
from conwaylab.system.threads import core_count
from conwaylab.world.frames import Frame
from conwaylab.world.world import World

Places = slice | Indexes  # These pick some boards out of the flattened batch axes.

_BATCH_CELLS_PER_CORE = 1 << 21
_MAX_BOARDS_WITH_TABLES = 4096  # A board's own table may take 4 KB.
_BYTES_PER_BOARD = 64  # for its indexes and its random key


class _Part(NamedTuple):
    """A _Part is some boards that can be stepped together, with their rule or a rule for each."""

    rule: Rule | RuleData
    places: Indexes


class Experiment:
    """An Experiment holds the boards of one call, and what they are to be run under.

    `shape` is that of the boards after broadcasting. It is `batch_shape` and then `board_shape`,
    and there are `count` boards in all.
    """

    def __init__(self, array: Any, generations: int, options: Options) -> None:
        self.generations = as_integer(generations, "generations", 0)
        self._foreign = as_foreign(array)
        states = self._read_states(array)
        self.board_shape = board_axes(states.shape)
        self._randomness = as_randomness(options.synchrony, options.noise)
        arrays.as_flag(options.complement, "complement")
        rules = as_rule_array(options.rule)
        fixed = None if options.fixed is None else _as_mask(options.fixed, self.board_shape)
        self._states = self._with_rows(states)
        self._fixed = None if fixed is None else self._with_rows(fixed)
        self._rules_shape = rules.shape
        self.batch_shape = self._broadcast_batch_axes()
        self.shape = self.batch_shape + self.board_shape
        self.count = math.prod(self.batch_shape)
        require_memory(self.count * _BYTES_PER_BOARD, "so large a batch")
        work = math.prod(self.shape) // max(rules.size, 1) * self.generations
        arguments = self.board_shape, options.edges, options.complement, work
        rule_sets, self.board = group_rules(rules.ravel().tolist(), *arguments)
        self._parts = self._divide(rule_sets) if math.prod(self.shape) else []
        self._rules = [rule for rule, _ in rule_sets if isinstance(rule, Rule)]
        self._require_support()
        self._keys = random_keys(options.seed, self.count if self._randomness.is_random else 0)

    def _read_states(self, array: Any) -> States:
        """Return the user's array as states in main memory, and note its type."""
        if isinstance(array, Pattern | World | Frame | str) or arrays.are_positions(array):
            raise LifeError(
                f"expected an array of boards, not a {type(array).__name__}: "
                "to_numpy() gives the array of a World, a Frame or a Pattern"
            )
        if foreign := self._foreign:
            self._dtype: np.dtype[Any] = np.dtype(np.uint8)
            self._type_name = foreign.type_name
            return foreign.to_host(foreign.as_bytes())
        cells = arrays.as_array(array)
        self._dtype, self._type_name = cells.dtype, cells.dtype.type.__name__
        return arrays.as_states_allowing_floats(cells)

    def _with_rows(self, cells: NDArray[Any]) -> NDArray[Any]:
        """Return an array whose last two axes are rows and columns, even if a board is one row."""
        return cells if len(self.board_shape) == 2 else cells[..., None, :]

    def _broadcast_batch_axes(self) -> tuple[int, ...]:
        shape = self._states.shape[:-2]
        mask_shape = () if self._fixed is None else self._fixed.shape[:-2]
        for name, other in (("rules", self._rules_shape), ("masks in fixed", mask_shape)):
            try:
                shape = np.broadcast_shapes(shape, other)
            except ValueError:
                raise LifeError(
                    f"the batch of boards has the shape {shape}, and the {name} have {other}: "
                    "to run each board with each of them, pass boards[:, None]"
                ) from None
        return shape

    def _divide(self, rule_sets: list[RuleSet]) -> list[_Part]:
        """Divide the boards into parts that can each be one batch."""
        # For each rule, and then for each board, these give the rule's set and its row in that set.
        set_numbers, rows = np.empty((2, math.prod(self._rules_shape)), np.intp)
        for number, (_, positions) in enumerate(rule_sets):
            set_numbers[positions], rows[positions] = number, np.arange(len(positions))
        set_numbers, rows = (
            np.broadcast_to(each.reshape(self._rules_shape), self.batch_shape).ravel()
            for each in (set_numbers, rows)
        )
        ends = np.bincount(set_numbers).cumsum()
        places_by_set = np.split(set_numbers.argsort(kind="stable"), ends[:-1])
        parts = []
        for (rule, _), places in zip(rule_sets, places_by_set, strict=True):
            length = batch_length(self.board, isinstance(rule, RuleData)) * core_count()
            for start in range(0, len(places), length):
                chosen = places[start : start + length]
                own_rule = rule if isinstance(rule, Rule) else rule.take(rows[chosen])
                parts.append(_Part(own_rule, chosen))
        return parts

    def _require_support(self) -> None:
        """Raise a LifeError if any rule cannot be run as asked, before any board is stepped."""
        for rule in self._rules:
            require_supported(rule, self.board, self._randomness, self._fixed is not None)
        highest_anywhere = arrays.fast_max(self._states) if self._states.size else 0
        for own_rule, places in self._parts:
            if highest_anywhere >= (own_rule.states if isinstance(own_rule, Rule) else 2):
                highest = arrays.fast_max(self._pick(self._states, places))
                if isinstance(own_rule, Rule):
                    require_state(highest, own_rule)
                elif highest > 1:
                    raise LifeError(f"cell state {highest} is not allowed in a 2-state rule")

    def new_array(self, shape: tuple[int, ...], dtype: Any, purpose: str) -> NDArray[Any]:
        """Return an array for a result, or refuse one that is too large for the memory."""
        require_result_memory(shape, np.dtype(dtype).itemsize, purpose)
        return np.zeros(shape, dtype)

    def new_boards(self, *first_axes: int) -> NDArray[Any]:
        """Return an array of [..., board, row, column] for `like_input`."""
        for rule in self._rules:
            require_wide_enough(self._type_name, rule)
        shape = *first_axes, self.count, *self._states.shape[-2:]
        if self._foreign:
            item_bytes = bytes_with_conversion(self._foreign.item_bytes)
            require_result_memory(shape, item_bytes, "the result")
        return self.new_array(shape, self._dtype, "the result")

    def like_input(self, cells: NDArray[Any]) -> Any:
        """Return an array of states as the same kind of array that the user gave."""
        foreign = self._foreign
        return foreign.from_host(cells, foreign.type_name) if foreign else cells

    def _pick(self, cells: NDArray[Any], places: Indexes) -> NDArray[Any]:
        """Return [board, row, column] cells for these places, from an array that is broadcast."""
        if not self.batch_shape:
            return cells[None]
        whole = np.broadcast_to(cells, self.batch_shape + cells.shape[-2:])
        if len(self.batch_shape) == 1:
            return whole[_as_slice_if_possible(places)]
        return whole[np.unravel_index(places, self.batch_shape)]

    def batches(self) -> Iterator[tuple[Places, Batch]]:
        """Yield batches that between them hold every board, each with its boards' places."""
        for rule, places in self._parts:
            states = self._pick(self._states, places)
            fixed = None if self._fixed is None else self._pick(self._fixed, places)
            keys = self._keys[places] if self._randomness.is_random else None
            batch = make_batch(states, rule, self.board, None, fixed, self._randomness, keys)
            yield _as_slice_if_possible(places), batch


def _as_slice_if_possible(places: Indexes) -> Places:
    """Return rising indexes as a slice if they have no gap, since NumPy copies that faster."""
    first, last = places[0], places[-1]
    return slice(first, last + 1) if last - first + 1 == len(places) else places


def batch_length(board: Board, has_tables: bool) -> int:
    """Return how many boards to put in a batch for one core."""
    cells = WORD_BITS * math.prod(words_shape(board))
    length = max(_BATCH_CELLS_PER_CORE // cells, 1)
    return min(length, _MAX_BOARDS_WITH_TABLES) if has_tables else length


def require_supported(rule: Rule, board: Board, randomness: Randomness, has_fixed: bool) -> None:
    """Raise a LifeError unless a rule can run on the board with these options."""
    candidates(AUTO, EngineSetup(rule, board))
    if randomness != NO_RANDOMNESS and not (rule.states == 2 and rule.logic):
        raise LifeError(f"synchrony and noise need a two-state rule over 3x3 cells, not {rule}")
    if (has_fixed or randomness != NO_RANDOMNESS) and rule.uncomplemented:
        raise LifeError(
            f"fixed cells, synchrony and noise act on the true cells of {rule}, "
            "so they cannot be used with complement"
        )


def make_batch(
    states: States,
    rule: Rule | RuleData,
    board: Board,
    threads: int | None,
    fixed: NDArray[np.bool_] | None,
    randomness: Randomness,
    keys: Words | None,
) -> Batch:
    """Return the kind of Batch that suits a rule, for [board, row, column] states."""
    if isinstance(rule, Rule) and not rule.logic:
        return ByteBatch(states, EngineSetup(rule, board, threads), fixed)
    words = pack_words(states, board, rule.planes if isinstance(rule, Rule) else 1)
    free = None if fixed is None else pack_words((~fixed).view(np.uint8), board, 1)
    return PackedBatch(words, Conditions(board, rule, threads, free, randomness, keys))


def fill_later_rows(table: NDArray[Any], places: Places, parts: Iterable[NDArray[Any]]) -> None:
    """Fill the rows after the first of a [generation, board] array, several rows at a time."""
    row = 1
    for part in parts:
        table[row : row + len(part), places] = part
        row += len(part)


def _as_mask(fixed: Any, board_shape: Sequence[int]) -> NDArray[np.bool_]:
    """Return a user's `fixed` as bools, with its last axes broadcast to the shape of a board."""
    if isinstance(fixed, Pattern | World) or arrays.are_positions(fixed):
        raise LifeError("fixed must be an array that is True at each fixed cell, not positions")
    foreign = as_foreign(fixed)
    mask = foreign.to_host(foreign.as_bytes()) if foreign else arrays.as_array(fixed)
    if mask.dtype != bool:
        mask = arrays.with_builtin_type(mask)
        if mask.dtype.kind not in "iuf" or ((mask != 0) & (mask != 1)).any():
            raise LifeError("fixed must hold only True and False, or 1 and 0")
        mask = mask != 0
    try:
        return np.broadcast_to(mask, (*mask.shape[: -len(board_shape)], *board_shape))
    except ValueError:
        raise LifeError(
            f"fixed has the shape {mask.shape}, which does not fit boards of {tuple(board_shape)}"
        ) from None
