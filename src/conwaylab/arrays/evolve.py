"""`evolve`, which steps an array of boards, or a Pattern, without a World.

An array may be NumPy's or a *foreign* one (PyTorch, CuPy or JAX). It is stepped on the CPU, or on
the *device* of an engine that has its own hardware. The *host* is main memory. A *plain* job has
one rule and nothing more, and goes straight to an engine. Any other becomes an Experiment.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence, Set
from functools import lru_cache, partial
from typing import Any, Literal, Protocol, TypedDict, TypeVar, Unpack, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from conwaylab.arrays.options import (
    Options,
    Rules,
    Seed,
    as_array_generations,
    as_randomness,
    bytes_with_conversion,
    is_rule_list,
    random_keys,
    require_cpu,
    require_history_fits,
    sample_count,
)
from conwaylab.arrays.patterns import evolve_pattern
from conwaylab.arrays.rules import board_axes, board_for_array, require_wide_enough, rule_for_array
from conwaylab.core.bitmap import States
from conwaylab.core.board import Edges
from conwaylab.core.caching import cached_property
from conwaylab.core.errors import ENGINE_FALLBACK_ERRORS, LifeError, quoted
from conwaylab.core.pattern import Pattern, as_pattern
from conwaylab.core.validation import arrays
from conwaylab.core.validation.arrays import require_state
from conwaylab.core.validation.memory import require_memory
from conwaylab.core.validation.numbers import as_integer
from conwaylab.engines.cycles import skipping_cycles
from conwaylab.engines.foreign import ForeignArray, as_foreign
from conwaylab.engines.protocol import NO_RANDOMNESS, BoardStepper, Device, DeviceArray, EngineSetup
from conwaylab.engines.registry import candidates, devices, engine_named
from conwaylab.rules.functions import is_rule_function, spell_function
from conwaylab.rules.registry import RuleLike, parse_rule_and_board
from conwaylab.world.settings import stepped_rule
from conwaylab.world.stepper import cpu_stepper
from conwaylab.world.world import World

_BYTE_TYPE_CODES = "?bB"  # NumPy's bool, int8 and uint8 all store a state as the same byte.
_DEVICE_NAMES = "cpu", *devices()
# A longer run on a device is driven from the host, which looks for cycles that it can skip.
_MAX_DIRECT_GENERATIONS = 1 << 20

_AnyDevice = Device | DeviceArray  # A DeviceArray stands for the device that holds it.


class _ArrayJob:
    """An _ArrayJob holds the checked arguments of one call to `evolve`, apart from the cells.

    A user's loop makes the same call again and again, so jobs are cached. `frames` has the
    generations to return. `shape` and `size` describe the result, and `boards_shape` is the input's
    shape with all of its batch axes merged into one.
    """

    def __init__(
        self,
        shape: tuple[int, ...],
        type_name: str,
        generations: int,
        rule_argument: RuleLike | None,
        edges: str | None,
        history: bool,
        device: str | None,
        complement: bool,
    ) -> None:
        count = as_array_generations(generations)
        rule, rule_board = rule_for_array(rule_argument, board_axes(shape))
        board = board_for_array(shape, rule_board, edges)
        self.setup = EngineSetup(stepped_rule(rule, complement), board)
        require_wide_enough(type_name, rule)
        self.table = rule if rule.lookup else None
        self.device_name = device
        self.device: Device | None = None
        if device and device != "cpu":
            self.device = candidates(device, self.setup)[0].device
        self.frames = range(0 if history else count, count + 1)
        self.boards_shape = math.prod(shape[:-2]), *(1, *shape)[-2:]
        self.shape = (count + 1, *shape) if history else shape
        self.size = math.prod(self.shape)
        self.is_history = history
        if history and max(count, self.size) >= 1 << 62:  # This is too much even for a device.
            require_history_fits(self.shape)

    @cached_property
    def step_on_cpu(self) -> BoardStepper:
        """An engine's function for stepping batches, or else one that steps each board in turn."""
        return cpu_stepper(self.setup, self.frames)


_cached_job = lru_cache(maxsize=64, typed=True)(_ArrayJob)


class _Keywords(TypedDict, total=False):
    """These are the keyword arguments of `evolve`, for its overloads."""

    history: bool
    every: int
    synchrony: float
    noise: float
    seed: Seed | None
    fixed: ArrayLike | None
    device: Literal["cpu", "gpu"] | None
    complement: bool


class _SupportsDLPack(Protocol):
    """This stands for an array of PyTorch, CuPy or JAX, which need not be installed."""

    def __dlpack_device__(self) -> Any: ...


_State = TypeVar("_State", bound=np.generic)
_Foreign = TypeVar("_Foreign", bound=_SupportsDLPack)
_Position = tuple[int, int]


@overload
def evolve(
    array: NDArray[_State],
    generations: int = 1,
    rule: Rules | None = None,
    edges: Edges | None = None,
    **keywords: Unpack[_Keywords],
) -> NDArray[_State]: ...


@overload
def evolve(  # type: ignore[overload-overlap]
    array: Pattern | Set[_Position] | Sequence[_Position] | Iterator[_Position],
    generations: int = 1,
    rule: RuleLike | None = None,
    edges: Literal["open"] | None = None,
    **keywords: Unpack[_Keywords],
) -> Pattern: ...


@overload
def evolve(
    array: _Foreign,
    generations: int = 1,
    rule: Rules | None = None,
    edges: Edges | None = None,
    **keywords: Unpack[_Keywords],
) -> _Foreign: ...


@overload
def evolve(
    array: ArrayLike,
    generations: int = 1,
    rule: Rules | None = None,
    edges: Edges | None = None,
    **keywords: Unpack[_Keywords],
) -> NDArray[Any]: ...


def evolve(
    array: Any,
    generations: int = 1,
    rule: Any = None,
    edges: Edges | None = None,
    *,
    history: bool = False,
    every: int = 1,
    synchrony: float = 1,
    noise: float = 0,
    seed: Seed | None = None,
    fixed: ArrayLike | None = None,
    device: Literal["cpu", "gpu"] | None = None,
    complement: bool = False,
) -> Any:
    """Return an array or a Pattern as it will be after some generations. The input is not changed.

        later = evolve(board, 100, edges="torus")

    `array` holds each cell's state, with 0 for dead. Its last two axes are a board's rows and
    columns, and any earlier axes make it a batch of separate boards. The result has the same shape
    and dtype. A PyTorch, CuPy or JAX array gives an array of the same kind, on the same device.

    `array` may instead be a Pattern, or a list or set of (x, y) tuples. It is then stepped on the
    open plane, which has no edges, and the result is a Pattern. A negative number of generations
    rewinds it, if it is made of still lifes, oscillators and spaceships that have not met in that
    time. They may be about to collide, as in a glider synthesis.

    - `rule` is a rule such as "B36/S23". The default is the Pattern's own rule, or else Conway's
      Life, "B3/S23". It may be a function that takes a 3×3 array of 0 and 1, and returns the next
      state of the middle cell. On a 1-D array or on boards one row high, "W0" to "W255" are the
      elementary rules. A list of rules is broadcast against the batch axes.
    - `edges` is "dead", "torus", "klein", "cross" or "sphere". The default is "dead", unless the
      rule ends in a board, as "B3/S23:T30,20" does.
    - `history=True` adds a first axis to the array, with every generation from 0 to the last.
      With `every`, it has only every `every`th generation, and the last.
    - `synchrony` is the chance that a cell is updated in a generation, and `noise` is the chance
      that it is flipped afterwards. They need a two-state rule over 3×3 cells. `seed` is anything
      that `np.random.default_rng` takes, and gives the same cells on every computer.
    - `fixed` is a mask of the cells that keep their starting states.
    - `device` is "cpu" or "gpu". By default, an array is stepped where it is stored.
    - `complement` matters only under a B0 rule, in which empty space comes alive. An array normally
      holds the true cells. If this is true, it holds them as Golly does, with live and dead swapped
      in the generations in which empty space is alive.
    """
    if device is not None and not (isinstance(device, str) and device in _DEVICE_NAMES):
        raise LifeError(f"unknown device {quoted(device)}: choose {' or '.join(_DEVICE_NAMES)}")
    if history is not False:
        arrays.as_flag(history, "history")
    if (type(every) is not int or every != 1) and as_integer(every, "every", 1) > 1 and not history:
        raise LifeError("every chooses the generations of a history, so it needs history=True")
    is_plain = (
        as_randomness(synchrony, noise) == NO_RANDOMNESS
        and fixed is None
        and every == 1
        and (rule is None or type(rule) is str or not is_rule_list(rule))
    )
    if is_plain and seed is not None:
        random_keys(seed, 0)  # This checks the seed, although nothing is random.
    # Jobs are cached by their rule, and a function may answer differently in each call.
    if is_rule_function(rule):
        rule = spell_function(rule)
    plain_options = generations, rule, edges, history, device, complement
    if type(array) is not np.ndarray:
        if isinstance(array, Pattern) or arrays.are_positions(array):
            arrays.as_flag(complement, "complement")
            if not (is_plain or history):
                raise LifeError(
                    "a list of rules, synchrony, noise and fixed are for arrays: "
                    "to_numpy(window) gives a Pattern's"
                )
            return evolve_pattern(as_pattern(array), generations, rule, edges, history, device)
        if isinstance(array, World | str):
            raise LifeError(
                "evolve takes an array or a Pattern: load() gives a World, which has step()"
            )
        if is_plain and (foreign := as_foreign(array)):
            job = _job_for(foreign.shape, foreign.type_name, *plain_options)
            return _step_foreign(foreign, job)
    if not is_plain:
        require_cpu(device, "a list of rules, every, synchrony, noise and fixed work")
        options = Options(rule, edges, synchrony, noise, seed, fixed, complement)
        return _evolve_experiment(array, generations, options, history, every)
    cells = arrays.as_array(array)
    dtype = cells.dtype
    states = arrays.as_states_allowing_floats(cells)
    job = _job_for(states.shape, dtype.type.__name__, *plain_options)
    result = _step_on_host(states, job, job.device, dtype.itemsize)
    return result.view(dtype) if dtype.char in _BYTE_TYPE_CODES else result.astype(dtype)


def _job_for(*arguments: Any) -> _ArrayJob:
    """Return `_ArrayJob(*arguments)`, from the cache if possible."""
    try:
        job = _cached_job(*arguments)
        # A rule table's file may have changed, so its name, the fourth argument, is read again.
        if job.table and job.table != parse_rule_and_board(arguments[3])[0]:
            _cached_job.cache_clear()
            return _cached_job(*arguments)
        return job
    except TypeError:  # An argument cannot be hashed.
        return _ArrayJob(*arguments)


def _step_foreign(foreign: ForeignArray, job: _ArrayJob) -> Any:
    """Step another framework's array, and return the result as the same kind of array."""
    for name, device in devices().items():
        if device_array := device.as_device_array(foreign):
            return _step_device_array(foreign, device_array, name, job)
    return _step_via_host(foreign, foreign.as_bytes(), job, job.device)


def _step_device_array(
    foreign: ForeignArray, device_array: DeviceArray, engine_name: str, job: _ArrayJob
) -> Any:
    """Step an array where it lies. If that fails, the CPU steps it, unless a device was named."""
    cells = foreign.as_bytes()
    engine = engine_named(engine_name)
    assert engine
    if job.device_name in (None, engine_name) and job.size and not engine.refusal(job.setup):
        try:
            if job.frames[0] > _MAX_DIRECT_GENERATIONS:
                return _step_via_host(foreign, cells, job, device_array)
            result = device_array.step(cells, job.setup, job.frames, job.shape)
            if result is None:  # The device found a state that the rule does not have.
                with foreign.computing():
                    require_state(int(cells.max()), job.setup.rule)
            return foreign.cast(result, foreign.type_name)
        except ENGINE_FALLBACK_ERRORS:
            if job.device:
                raise
    return _step_via_host(foreign, cells, job, job.device)


def _step_via_host(
    foreign: ForeignArray, cells: Any, job: _ArrayJob, device: _AnyDevice | None
) -> Any:
    """Step `cells`, the uint8 form of a foreign array, by way of NumPy."""
    result = _step_on_host(foreign.to_host(cells), job, device, foreign.item_bytes)
    return foreign.from_host(result, foreign.type_name)


def _step_on_host(
    states: States, job: _ArrayJob, device: _AnyDevice | None, item_bytes: int
) -> States:
    """Step a NumPy array on the device, or on the CPU if that is None.

    `item_bytes` is the size of a cell in the user's type, to which the result will be converted.
    """
    setup, frames = job.setup, job.frames
    if job.is_history:
        require_history_fits(job.shape)
    if not job.size:
        return np.zeros(job.shape, np.uint8)
    require_state(arrays.fast_max(states), setup.rule)
    require_memory(job.size * bytes_with_conversion(item_bytes), "the result")
    boards = states.reshape(job.boards_shape)
    if not device:
        result = job.step_on_cpu(boards)
    elif frames[0] > _MAX_DIRECT_GENERATIONS:
        result = skipping_cycles(partial(_step_on_device, device, setup), frames[0], boards)
    else:
        result = device.step_host_array(boards, frames, setup)
    return result.reshape(job.shape)


def _step_on_device(
    device: _AnyDevice, setup: EngineSetup, generations: int, boards: States
) -> States:
    last_frame = range(generations, generations + 1)
    return device.step_host_array(boards, last_frame, setup).reshape(boards.shape)


def _evolve_experiment(
    array: Any, generations: int, options: Options, history: bool, every: int
) -> Any:
    """Do the work of `evolve` for a job with several rules, randomness, fixed cells or `every`."""
    # A plain job never needs these modules, which are slow to import.
    from conwaylab.arrays.cycles import step_skipping_cycles
    from conwaylab.arrays.experiment import Experiment, fill_later_rows

    experiment = Experiment(array, as_array_generations(generations), options)
    if not history:
        cells = experiment.new_boards()
        for places, batch in experiment.batches():
            cells[places] = step_skipping_cycles(batch, experiment.generations).states()
        return experiment.like_input(cells.reshape(experiment.shape))
    length = sample_count(experiment.generations, every)
    require_history_fits((length, *experiment.shape))
    frames = experiment.new_boards(length)
    for places, batch in experiment.batches():
        frames[0, places] = batch.states()
        fill_later_rows(frames, places, batch.later_states(experiment.generations, every))
    return experiment.like_input(frames.reshape(length, *experiment.shape))
