"""Stepping arrays."""

import math
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any

import numpy as np

from conwaylab.core.arguments import are_positions, as_array, as_flag, highest, whole_states
from conwaylab.core.bitmap import Rect, States
from conwaylab.core.board import Board, as_edges, make_board
from conwaylab.core.caching import cached_property
from conwaylab.core.errors import ENGINE_CANNOT, DoesNotFit, LifeError, quoted
from conwaylab.core.memory import require_memory
from conwaylab.core.numbers import whole
from conwaylab.core.pattern import Pattern, as_pattern
from conwaylab.core.rule import Rule
from conwaylab.engines.cycles import skipping_cycles
from conwaylab.engines.gpu.kind import GPU
from conwaylab.engines.protocol import BoardStepper, Setup
from conwaylab.engines.registry import AUTO, board_stepper, candidates
from conwaylab.rules.life_like import LIFE
from conwaylab.rules.registry import parse_rule_and_board
from conwaylab.world.frameworks import Foreign, as_foreign
from conwaylab.world.patterns import evolve_pattern
from conwaylab.world.settings import require_state, stepped_rule
from conwaylab.world.stepper import Stepper
from conwaylab.world.world import World

_HIGHEST_HELD = {"bool": 1, "int8": 127}
_LONGEST_IN_PLACE = 1 << 20  # generations. Past this it pays to look for cycles, from the host.


class _Request:
    """A call's arguments, checked. A loop makes the same one again and again, so it is kept."""

    def __init__(
        self,
        shape: tuple[int, ...],
        type_name: str,
        generations: int,
        given_rule: str | Rule | None,
        edges: str | None,
        history: bool,
        device: str | None,
        complement: bool,
    ) -> None:
        count = whole(generations, "generations", 0)
        rule, board = parse_rule_and_board(LIFE if given_rule is None else given_rule)
        self.setup = Setup(stepped_rule(rule, complement), _board_for(shape, board, edges))
        if rule.states - 1 > _HIGHEST_HELD.get(type_name, 255):
            raise LifeError(
                f"an array of {type_name} cannot hold the {rule.states} states of {rule}"
            )
        self.table = rule if rule.lookup else None
        self.needs_gpu = device == "gpu"
        if self.needs_gpu:
            candidates(GPU.name, self.setup)
        self.frames = range(0 if history else count, count + 1)  # the generations that are wanted
        self.boards_shape = math.prod(shape[:-2]), *shape[-2:]
        self.shape = (count + 1, *shape) if history else shape  # of the result
        self.size = math.prod(self.shape)
        if history and (count | self.size) >> 62:
            raise DoesNotFit(f"a history of {quoted(count)} generations would not fit in memory")

    @cached_property
    def step_on_cpu(self) -> BoardStepper:
        one_by_one = partial(_step_one_by_one, self.setup, self.frames)
        return board_stepper(self.setup, self.frames) or one_by_one


_kept_request = lru_cache(maxsize=64, typed=True)(_Request)


def evolve(
    array: Any,
    generations: int = 1,
    rule: str | Rule | None = None,
    edges: str | None = None,
    *,
    history: bool = False,
    device: str | None = None,
    complement: bool = False,
) -> Any:
    """A new array, of the same shape and type, that is `generations` on from `array`.

    The last two axes are a board's rows and columns, and any before them are a batch of boards.
    `edges` is dead (the default), torus, klein, cross or sphere, unless the rule names a board.
    With `history`, a new first axis has every generation from 0. A Pattern, or a list or set of
    (x, y) tuples, gives a Pattern on the open plane. `rule` is by default the Pattern's own, or
    else B3/S23.

    A PyTorch, CuPy or JAX array gives one of the same kind, in the same place. It is stepped where
    it is, unless `device` is cpu or gpu.

    Under a rule with B0 an array has the true cells, or with `complement` those that Golly holds.
    """
    if not (device is None or (isinstance(device, str) and device in ("cpu", "gpu"))):
        raise LifeError(f"unknown device {quoted(device)}: choose cpu or gpu")
    if history is not False:
        as_flag(history, "history")
    options = generations, rule, edges, history, device, complement
    if type(array) is not np.ndarray:
        if isinstance(array, Pattern) or are_positions(array):
            as_flag(complement, "complement")
            return evolve_pattern(as_pattern(array), generations, rule, edges, history, device)
        if isinstance(array, World | str):
            raise LifeError(
                "evolve takes an array or a Pattern: load() gives a World, which has step()"
            )
        if foreign := as_foreign(array):
            request = _request(foreign.shape, foreign.type_name, *options)
            return _step_foreign(foreign, request, may_use_card=device != "cpu")
    states, dtype = whole_states(cells := as_array(array)), cells.dtype
    request = _request(states.shape, dtype.type.__name__, *options)
    result = _step_on_host(states, request, request.needs_gpu)
    return result.view(dtype) if dtype.itemsize == 1 else result.astype(dtype)


def _request(*arguments: Any) -> _Request:
    try:
        request = _kept_request(*arguments)
        if request.table and request.table != parse_rule_and_board(arguments[3])[0]:
            _kept_request.cache_clear()  # the name now stands for another table
            request = _kept_request(*arguments)
    except TypeError:  # an argument has no hash
        request = _Request(*arguments)
    return request


def _board_for(shape: tuple[int, ...], named: Board | None, edges: str | None) -> Board:
    if len(shape) < 2:
        raise LifeError(f"evolve needs an array with 2 or more axes, not {len(shape)}")
    height, width = shape[-2:]
    if as_edges(edges) == "open":
        raise LifeError("an array has edges: for the open plane, use a Pattern or a World")
    if edges is not None or not named:
        return make_board((max(width, 1), max(height, 1)), "dead" if edges is None else edges)
    if (named.width, named.height) != (width, height):
        raise LifeError(f"the array is {width}x{height}, but the rule is for a {named.describe()}")
    return named


def _step_foreign(foreign: Foreign, request: _Request, may_use_card: bool) -> Any:
    """What the card cannot do goes by way of the host, unless the GPU was asked for."""
    with foreign.working():
        cells = foreign.as_bytes()
        is_steppable = all(foreign.shape) and not GPU.refusal(request.setup)

        def by_way_of_host(on_gpu: bool) -> Any:
            stepped = _step_on_host(foreign.to_host(cells), request, on_gpu)
            return foreign.restored(foreign.from_host(stepped))

        if may_use_card and foreign.card is not None and is_steppable:
            with suppress(*() if request.needs_gpu else ENGINE_CANNOT):
                if request.frames[0] > _LONGEST_IN_PLACE:
                    return by_way_of_host(on_gpu=True)
                return foreign.restored(_step_in_place(foreign, foreign.card, cells, request))
        return by_way_of_host(request.needs_gpu)


def _step_in_place(foreign: Foreign, card: int, cells: Any, request: _Request) -> Any:
    from conwaylab.engines.gpu import batch

    setup, frames, shape = request.setup, request.frames, request.shape
    boards = request.boards_shape[0]
    with foreign.working():  # again, so that a full card is DoesNotFit in time to fall back
        arrays = cells, foreign.empty(shape), foreign.empty((batch.workspace_bytes(setup, boards),))
        lent = batch.Lent(card, foreign.stream, *map(foreign.address, arrays))
    if not batch.step_in_place(lent, boards, frames, setup, is_trusted=foreign.type_name == "bool"):
        require_state(int(cells.max()), setup.rule)
    return arrays[1]


def _step_on_host(states: States, request: _Request, on_gpu: bool) -> States:
    setup, frames = request.setup, request.frames
    if not request.size:
        return np.zeros(request.shape, np.uint8)
    require_state(highest(states), setup.rule)
    require_memory(request.size, "the result")
    boards = states.reshape(request.boards_shape)
    if not on_gpu:
        result = request.step_on_cpu(boards)
    elif frames[0] > _LONGEST_IN_PLACE:
        result = skipping_cycles(partial(_last_on_gpu, setup), frames[0], boards)
    else:
        result = _step_on_gpu(boards, frames, setup)
    return result.reshape(request.shape)


def _step_on_gpu(boards: States, frames: range, setup: Setup) -> States:
    from conwaylab.engines.gpu.batch import step_from_host

    result = np.empty((len(frames), *boards.shape), np.uint8)
    step_from_host(boards, frames, setup, result)
    return result


def _last_on_gpu(setup: Setup, generations: int, boards: States) -> States:
    return _step_on_gpu(boards, range(generations, generations + 1), setup).reshape(boards.shape)


def _step_one_by_one(setup: Setup, frames: range, boards: States) -> States:
    stepper = Stepper(Pattern(), 0, setup, AUTO)
    result = np.empty((len(frames), *boards.shape), np.uint8)
    for number, board in enumerate(boards):
        stepper.replace(Pattern.from_numpy(board), 0)
        for stepped, generation in zip(result[:, number], frames, strict=True):
            stepper.step(generation - stepper.generation, None)
            stepped[...] = stepper.raster(Rect(0, 0, *board.shape[::-1]), 0)
    return result
