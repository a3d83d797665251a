"""`evolve`, which steps an array of boards, or a Pattern, without a World.

An array may be NumPy's or a *foreign* one (PyTorch, CuPy or JAX). It is stepped on the CPU, or on
the *device* of an engine that has its own hardware. The *host* is main memory.
"""

import math
from functools import lru_cache, partial
from typing import Any

import numpy as np

from conwaylab.core.bitmap import Rect, States
from conwaylab.core.board import Board, as_edges, make_board
from conwaylab.core.caching import cached_property
from conwaylab.core.errors import ENGINE_FALLBACK_ERRORS, DoesNotFit, LifeError, quoted
from conwaylab.core.pattern import Pattern, as_pattern
from conwaylab.core.rule import Rule
from conwaylab.core.validation.arrays import (
    are_positions,
    as_array,
    as_flag,
    as_states_allowing_floats,
    fast_max,
)
from conwaylab.core.validation.memory import require_memory
from conwaylab.core.validation.numbers import as_integer
from conwaylab.engines.cycles import skipping_cycles
from conwaylab.engines.foreign import ForeignArray, as_foreign
from conwaylab.engines.protocol import BoardStepper, Device, DeviceArray, EngineSetup
from conwaylab.engines.registry import AUTO, board_stepper, candidates, devices, engine_named
from conwaylab.rules.life_like import LIFE
from conwaylab.rules.registry import parse_rule_and_board
from conwaylab.world.patterns import evolve_pattern
from conwaylab.world.settings import require_state, stepped_rule
from conwaylab.world.stepper import Stepper
from conwaylab.world.world import World

_DEVICE_NAMES = "cpu", *devices()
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
        count = as_integer(generations, "generations", 0)
        rule, board = parse_rule_and_board(LIFE if given_rule is None else given_rule)
        self.setup = EngineSetup(stepped_rule(rule, complement), _board_for(shape, board, edges))
        if rule.states - 1 > _HIGHEST_HELD.get(type_name, 255):
            raise LifeError(
                f"an array of {type_name} cannot hold the {rule.states} states of {rule}"
            )
        self.table = rule if rule.lookup else None
        self.device_name = device
        self.device: Device | None = None
        if device and device != "cpu":
            self.device = candidates(device, self.setup)[0].device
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
    if device is not None and not (isinstance(device, str) and device in _DEVICE_NAMES):
        raise LifeError(f"unknown device {quoted(device)}: choose {' or '.join(_DEVICE_NAMES)}")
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
            return _step_foreign(foreign, request)
    states, dtype = as_states_allowing_floats(cells := as_array(array)), cells.dtype
    request = _request(states.shape, dtype.type.__name__, *options)
    result = _step_on_host(states, request, request.device)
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


def _step_foreign(foreign: ForeignArray, request: _Request) -> Any:
    """Step another framework's array, and return the result as the same kind of array."""
    for name, device in devices().items():
        if device_array := device.as_device_array(foreign):
            with device_array.allocating():
                return _step_device_array(foreign, device_array, name, request)
    return _step_through_host(foreign, foreign.as_bytes(), request, request.device)


def _step_device_array(
    foreign: ForeignArray, device_array: DeviceArray, engine_name: str, request: _Request
) -> Any:
    """Step an array where it lies. If that fails, the CPU steps it, unless a device was named."""
    cells = foreign.as_bytes()
    engine = engine_named(engine_name)
    assert engine
    is_allowed = request.device_name in (None, engine_name)
    if is_allowed and request.size and not engine.refusal(request.setup):
        try:
            if request.frames[0] > _LONGEST_IN_PLACE:
                return _step_through_host(foreign, cells, request, engine.device)
            result = device_array.step(cells, request.setup, request.frames, request.shape)
            if result is None:
                require_state(int(cells.max()), request.setup.rule)
            return foreign.cast(result, foreign.type_name)
        except ENGINE_FALLBACK_ERRORS:
            if request.device:
                raise
    return _step_through_host(foreign, cells, request, request.device)


def _step_through_host(
    foreign: ForeignArray, cells: Any, request: _Request, device: Device | None
) -> Any:
    """Step `cells`, the uint8 form of a foreign array, by way of NumPy."""
    result = _step_on_host(foreign.to_host(cells), request, device)
    return foreign.cast(foreign.from_host(result), foreign.type_name)


def _step_on_host(states: States, request: _Request, device: Device | None) -> States:
    """Step a NumPy array on the device, or on the CPU if that is None."""
    setup, frames = request.setup, request.frames
    if not request.size:
        return np.zeros(request.shape, np.uint8)
    require_state(fast_max(states), setup.rule)
    require_memory(request.size, "the result")
    boards = states.reshape(request.boards_shape)
    if not device:
        result = request.step_on_cpu(boards)
    elif frames[0] > _LONGEST_IN_PLACE:
        result = skipping_cycles(partial(_step_on_device, device, setup), frames[0], boards)
    else:
        result = device.step_host_array(boards, frames, setup)
    return result.reshape(request.shape)


def _step_on_device(device: Device, setup: EngineSetup, generations: int, boards: States) -> States:
    last_frame = range(generations, generations + 1)
    return device.step_host_array(boards, last_frame, setup).reshape(boards.shape)


def _step_one_by_one(setup: EngineSetup, frames: range, boards: States) -> States:
    stepper = Stepper(Pattern(), 0, setup, AUTO)
    result = np.empty((len(frames), *boards.shape), np.uint8)
    for number, board in enumerate(boards):
        stepper.replace(Pattern.from_numpy(board), 0)
        for stepped, generation in zip(result[:, number], frames, strict=True):
            stepper.step(generation - stepper.generation, None)
            stepped[...] = stepper.raster(Rect(0, 0, *board.shape[::-1]), 0)
    return result
