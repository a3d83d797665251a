"""`evolve`, which steps an array of boards, or a Pattern, without a World.

An array may be NumPy's or a *foreign* one (PyTorch, CuPy or JAX). It is stepped on the CPU, or on
the *device* of an engine that has its own hardware. The *host* is main memory. A small Pattern is
put in an array too, and any other is stepped by a Simulation.
"""

import math
from functools import lru_cache, partial
from typing import Any

import numpy as np

from conwaylab.core.bitmap import Rect, States
from conwaylab.core.board import Board, as_edges, make_board
from conwaylab.core.caching import cached_property
from conwaylab.core.errors import ENGINE_FALLBACK_ERRORS, DoesNotFit, LifeError, quoted
from conwaylab.core.operations.conversions import from_sorted_cells, sorted_cells_of
from conwaylab.core.operations.patterns import highest_state
from conwaylab.core.pattern import Pattern, as_pattern, with_tag
from conwaylab.core.rule import Rule
from conwaylab.core.rule_tag import RuleTag
from conwaylab.core.storage import cell_list
from conwaylab.core.storage.cell_list import Int64Array, SortedCells
from conwaylab.core.validation import arrays
from conwaylab.core.validation.memory import require_memory
from conwaylab.core.validation.numbers import as_integer
from conwaylab.engines.cycles import skipping_cycles
from conwaylab.engines.foreign import ForeignArray, as_foreign
from conwaylab.engines.protocol import BoardStepper, Device, DeviceArray, EngineSetup
from conwaylab.engines.registry import AUTO, board_stepper, candidates, devices, engine_named
from conwaylab.rules.life_like import LIFE
from conwaylab.rules.registry import parse_rule_and_board
from conwaylab.world.settings import document_of_pattern, require_state, stepped_rule
from conwaylab.world.simulation import Simulation
from conwaylab.world.stepper import Stepper
from conwaylab.world.world import World

_DEVICE_NAMES = "cpu", *devices()
_MAX_STATE_OF_TYPE = {"bool": 1, "int8": 127}
# A longer run on a device is driven from the host, which looks for cycles that it can skip.
_MAX_DIRECT_GENERATIONS = 1 << 20
# Within these two limits, a Pattern is stepped as an array.
_MAX_ARRAY_GENERATIONS = 128
_MAX_ARRAY_CELLS = 1 << 18
_MAX_UNCOMPACTED_CELLS = 1 << 14  # A pattern with larger bounds has its empty gaps closed up.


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
        rule_argument: str | Rule | None,
        edges: str | None,
        history: bool,
        device: str | None,
        complement: bool,
    ) -> None:
        count = as_integer(generations, "generations", 0)
        rule, board = parse_rule_and_board(LIFE if rule_argument is None else rule_argument)
        self.setup = EngineSetup(stepped_rule(rule, complement), _board_for(shape, board, edges))
        states = rule.states
        if states - 1 > _MAX_STATE_OF_TYPE.get(type_name, 255):
            raise LifeError(f"an array of {type_name} cannot hold the {states} states of {rule}")
        self.table = rule if rule.lookup else None
        self.device_name = device
        self.device: Device | None = None
        if device and device != "cpu":
            self.device = candidates(device, self.setup)[0].device
        self.frames = range(0 if history else count, count + 1)
        self.boards_shape = math.prod(shape[:-2]), *shape[-2:]
        self.shape = (count + 1, *shape) if history else shape
        self.size = math.prod(self.shape)
        if history and max(count, self.size) >= 1 << 62:
            raise DoesNotFit(f"a history of {quoted(count)} generations would not fit in memory")

    @cached_property
    def step_on_cpu(self) -> BoardStepper:
        """An engine's function for stepping batches, or else one that steps each board in turn."""
        one_by_one = partial(_step_one_by_one, self.setup, self.frames)
        return board_stepper(self.setup, self.frames) or one_by_one


_cached_job = lru_cache(maxsize=64, typed=True)(_ArrayJob)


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
    """Return an array or a Pattern as it will be after some generations. The input is not changed.

        later = evolve(board, 100, edges="torus")

    `array` holds each cell's state, with 0 for dead. Its last two axes are a board's rows and
    columns, and any earlier axes make it a batch of separate boards. The result has the same shape
    and dtype. A PyTorch, CuPy or JAX array gives an array of the same kind, on the same device.

    `array` may instead be a Pattern, or a list or set of (x, y) tuples. It is then stepped on the
    open plane, which has no edges, and the result is a Pattern.

    - `rule` is a rule such as "B36/S23". The default is the Pattern's own rule, or else Conway's
      Life, "B3/S23".
    - `edges` is "dead", "torus", "klein", "cross" or "sphere". The default is "dead", unless the
      rule ends in a board, as "B3/S23:T30,20" does.
    - `history=True` adds a first axis to the array, with every generation from 0 to the last.
    - `device` is "cpu" or "gpu". By default, an array is stepped where it is stored.
    - `complement` matters only under a B0 rule, in which empty space comes alive. An array normally
      holds the true cells. If this is true, it holds them as Golly does, with live and dead swapped
      in the generations in which empty space is alive.
    """
    if device is not None and not (isinstance(device, str) and device in _DEVICE_NAMES):
        raise LifeError(f"unknown device {quoted(device)}: choose {' or '.join(_DEVICE_NAMES)}")
    if history is not False:
        arrays.as_flag(history, "history")
    options = generations, rule, edges, history, device, complement
    if type(array) is not np.ndarray:
        if isinstance(array, Pattern) or arrays.are_positions(array):
            arrays.as_flag(complement, "complement")
            return _evolve_pattern(as_pattern(array), generations, rule, edges, history, device)
        if isinstance(array, World | str):
            raise LifeError(
                "evolve takes an array or a Pattern: load() gives a World, which has step()"
            )
        if foreign := as_foreign(array):
            return _step_foreign(foreign, _job_for(foreign.shape, foreign.type_name, *options))
    cells = arrays.as_array(array)
    dtype = cells.dtype
    states = arrays.as_states_allowing_floats(cells)
    job = _job_for(states.shape, dtype.type.__name__, *options)
    result = _step_on_host(states, job, job.device)
    return result.view(dtype) if dtype.itemsize == 1 else result.astype(dtype)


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


def _board_for(shape: tuple[int, ...], rule_board: Board | None, edges: str | None) -> Board:
    """Return the board for an array. `edges` overrides any board in the rule's suffix."""
    if len(shape) < 2:
        raise LifeError(f"evolve needs an array with 2 or more axes, not {len(shape)}")
    height, width = shape[-2:]
    if as_edges(edges) == "open":
        raise LifeError("an array has edges: for the open plane, use a Pattern or a World")
    if edges is not None or not rule_board:
        return make_board((max(width, 1), max(height, 1)), edges or "dead")
    if (rule_board.width, rule_board.height) != (width, height):
        expected = rule_board.describe()
        raise LifeError(f"the array is {width}x{height}, but the rule is for a {expected}")
    return rule_board


def _step_foreign(foreign: ForeignArray, job: _ArrayJob) -> Any:
    """Step another framework's array, and return the result as the same kind of array."""
    for name, device in devices().items():
        if device_array := device.as_device_array(foreign):
            with device_array.allocating():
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
                return _step_via_host(foreign, cells, job, engine.device)
            result = device_array.step(cells, job.setup, job.frames, job.shape)
            if result is None:  # The device found a state that the rule does not have.
                require_state(int(cells.max()), job.setup.rule)
            return foreign.cast(result, foreign.type_name)
        except ENGINE_FALLBACK_ERRORS:
            if job.device:
                raise
    return _step_via_host(foreign, cells, job, job.device)


def _step_via_host(foreign: ForeignArray, cells: Any, job: _ArrayJob, device: Device | None) -> Any:
    """Step `cells`, the uint8 form of a foreign array, by way of NumPy."""
    result = _step_on_host(foreign.to_host(cells), job, device)
    return foreign.cast(foreign.from_host(result), foreign.type_name)


def _step_on_host(states: States, job: _ArrayJob, device: Device | None) -> States:
    """Step a NumPy array on the device, or on the CPU if that is None."""
    setup, frames = job.setup, job.frames
    if not job.size:
        return np.zeros(job.shape, np.uint8)
    require_state(arrays.fast_max(states), setup.rule)
    require_memory(job.size, "the result")
    boards = states.reshape(job.boards_shape)
    if not device:
        result = job.step_on_cpu(boards)
    elif frames[0] > _MAX_DIRECT_GENERATIONS:
        result = skipping_cycles(partial(_step_on_device, device, setup), frames[0], boards)
    else:
        result = device.step_host_array(boards, frames, setup)
    return result.reshape(job.shape)


def _step_on_device(device: Device, setup: EngineSetup, generations: int, boards: States) -> States:
    last_frame = range(generations, generations + 1)
    return device.step_host_array(boards, last_frame, setup).reshape(boards.shape)


def _step_one_by_one(setup: EngineSetup, frames: range, boards: States) -> States:
    """Step each board with an ordinary engine, and return [frame, board, row, column] states."""
    stepper = Stepper(Pattern(), 0, setup, AUTO)
    _, height, width = boards.shape
    result = np.empty((len(frames), *boards.shape), np.uint8)
    for index, board in enumerate(boards):
        stepper.replace(Pattern.from_numpy(board), 0)
        for frame, generation in enumerate(frames):
            stepper.step(generation - stepper.generation, None)
            result[frame, index] = stepper.raster(Rect(0, 0, width, height), 0)
    return result


def _evolve_pattern(
    pattern: Pattern,
    generations: int,
    rule_argument: str | Rule | None,
    edges: str | None,
    history: bool,
    device: str | None,
) -> Pattern:
    """Return a Pattern after some generations. The arguments are those of `evolve`, unchecked."""
    generations = as_integer(generations, "generations", 0)
    start = document_of_pattern(pattern, rule_argument)
    if start.board or as_edges(edges) not in (None, "open") or device not in (None, "cpu"):
        raise LifeError("a Pattern runs on the open plane, on the CPU: for a board, use a World")
    if history:
        raise LifeError("history is for arrays: for a Pattern's frames, use World(pattern).run()")
    pattern, rule = start.pattern, start.rule
    require_state(highest_state(pattern), rule)
    tag = RuleTag.of(rule, start.generation + generations)
    if not pattern.bounds or not generations:
        return with_tag(pattern, tag)
    cells = sorted_cells_of(pattern)
    if cells and generations <= _MAX_ARRAY_GENERATIONS and start.generation == 0:
        stepped = _step_as_array(cells, pattern.bounds, generations, rule)
        if stepped is not None:
            return with_tag(stepped, tag)
    return with_tag(Simulation(start).step(generations).pattern, tag)


def _step_as_array(cells: SortedCells, area: Rect, generations: int, rule: Rule) -> Pattern | None:
    """Step a pattern's cells as an array. `area` is the pattern's bounds.

    Starting an engine costs far more than a short run of a small pattern. So the array has a margin
    that the cells cannot cross in the time, and is stepped as a board. The width of that margin is
    the *reach*: the number of generations times the rule's radius.

    Return None if the array would be too large, or if no engine steps arrays under this rule.
    """
    reach = generations * rule.radius
    left, top, width, height = area
    x, y = cells.x, cells.y
    is_compacted = width * height > _MAX_UNCOMPACTED_CELLS
    if is_compacted:
        if max(width, height) + 2 * reach > cell_list.MAX_SIDE:
            return None
        x, columns = _compact_axis(x, reach)
        y, rows = _compact_axis(y, reach)
        width, height = len(columns), len(rows)
    else:
        width, height = width + 2 * reach, height + 2 * reach
    # Rounding up to multiples of 32 and 8 leaves few shapes, each of which is planned only once.
    width, height = (width + 31) & -32, (height + 7) & -8
    if width * height > _MAX_ARRAY_CELLS or not (rule.logic or rule.lookup):
        return None
    if not (step := _cached_stepper(rule, width, height, generations)):
        return None
    board = np.zeros((1, height, width), np.uint8)
    board[0, reach:, reach:][y, x] = cells.states
    after = step(board)[0]
    if is_compacted:
        indexes = after.ravel().astype(bool).nonzero()[0]
        y, x = np.divmod(indexes, width)
        stepped = cell_list.from_keys(rows[y] << 32 | columns[x], after.take(indexes))
    else:
        stepped = cell_list.from_array(after)
    return from_sorted_cells(stepped, left - reach, top - reach)


@lru_cache(maxsize=256)
def _cached_stepper(rule: Rule, width: int, height: int, generations: int) -> BoardStepper | None:
    setup = EngineSetup(rule, Board("dead", width, height))
    return board_stepper(setup, range(generations, generations + 1))


def _compact_axis(coordinates: Int64Array, reach: int) -> tuple[Int64Array, Int64Array]:
    """Drop the rows, or columns, that no cell can reach in time, since nothing crosses those.

    Return the cells' new coordinates, and the old coordinate of each remaining line. The old
    coordinates count from the outside of the margin, which is `reach` before the first cell.
    """
    reachable: list[int] = []
    end = 0
    for coordinate in sorted(set(coordinates.tolist())):
        start = max(coordinate, end)
        end = coordinate + 2 * reach + 1
        reachable += range(start, end)
    lines = np.array(reachable)
    return lines.searchsorted(coordinates), lines
