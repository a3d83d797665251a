"""Stepping arrays."""

import math
from typing import Any, NamedTuple

import numpy as np

from conwaylab.core.bitmap import Rect, States
from conwaylab.core.board import as_edges, make_board
from conwaylab.core.errors import ENGINE_CANNOT, DoesNotFit, LifeError, quoted
from conwaylab.core.memory import require_memory
from conwaylab.core.numbers import whole
from conwaylab.core.pattern import Pattern, as_array, as_states
from conwaylab.core.rule import Rule
from conwaylab.engines.gpu.kind import GPU
from conwaylab.engines.protocol import Setup
from conwaylab.engines.registry import AUTO, candidates
from conwaylab.rules.registry import parse_rule_and_board
from conwaylab.world.frameworks import Foreign, as_foreign
from conwaylab.world.settings import require_state
from conwaylab.world.stepper import Stepper

_HIGHEST_HELD = {"bool": 1, "int8": 127}


class _Request(NamedTuple):
    setup: Setup
    boards: int
    frames: range  # the generations that are wanted
    shape: tuple[int, ...]  # of the result
    needs_gpu: bool


def evolve(
    array: Any,
    generations: int = 1,
    rule: str | Rule = "B3/S23",
    edges: str | None = None,
    *,
    history: bool = False,
    device: str | None = None,
) -> Any:
    """A new array, of the same shape and type, that is `generations` on from `array`.

    The last two axes are a board's rows and columns, and any before them are a batch of boards.
    `edges` is dead (the default), torus, klein, cross or sphere, unless the rule names a board.
    With `history`, a new first axis has every generation from 0.

    `device` is cpu or gpu. Left out, a PyTorch, CuPy or JAX array is stepped where it is. The
    result is of that kind if `device` is named or NumPy cannot read the array, and else NumPy's.
    """
    if not (device is None or (isinstance(device, str) and device in ("cpu", "gpu"))):
        raise LifeError(f"unknown device {quoted(device)}: choose cpu or gpu")
    if not isinstance(history, bool | np.bool_):
        raise LifeError(f"history must be True or False, not {quoted(history)}")
    count = whole(generations, "generations", 0)

    def request(shape: tuple[int, ...], type_name: str) -> _Request:
        setup = _setup_for(shape, type_name, rule, edges)
        if device == "gpu":
            candidates(GPU.name, setup)
        frames, result = (
            range(0 if history else count, count + 1),
            (count + 1,) * bool(history) + shape,
        )
        if max(result) >> 62 or math.prod(result) >> 62:
            raise DoesNotFit(f"a history of {quoted(count)} generations would not fit in memory")
        return _Request(setup, math.prod(shape[:-2]), frames, result, device == "gpu")

    foreign = as_foreign(array)
    if foreign and (device or foreign.card is not None or not foreign.is_readable):
        wanted = request(foreign.shape, foreign.type_name)
        result = _step_foreign(foreign, wanted, may_use_card=device != "cpu")
        return np.array(result) if foreign.is_readable and not device else result
    states, dtype = _states_and_type(array)
    return _step_on_host(states, request(states.shape, dtype.name)).astype(dtype, copy=False)


def _states_and_type(array: Any) -> tuple[States, np.dtype[Any]]:
    if (cells := as_array(array)).dtype.kind != "f":
        return as_states(cells), cells.dtype
    with np.errstate(invalid="ignore"):
        states = cells.astype(np.uint8)
    if (is_wrong := states != cells).any():
        raise LifeError(f"cell state {cells[is_wrong][0]} is out of range")
    return states, cells.dtype


def _setup_for(
    shape: tuple[int, ...], type_name: str, rule: str | Rule, edges: str | None
) -> Setup:
    if len(shape) < 2:
        raise LifeError(f"evolve needs an array with 2 or more axes, not {len(shape)}")
    height, width = shape[-2:]
    parsed, board = parse_rule_and_board(rule)
    if as_edges(edges) == "open":
        raise LifeError("an array has edges: for the open plane, use a World")
    if edges is not None or not board:
        board = make_board((max(width, 1), max(height, 1)), "dead" if edges is None else edges)
    elif (board.width, board.height) != (width, height):
        raise LifeError(f"the array is {width}x{height}, but the rule is for a {board.describe()}")
    if parsed.states - 1 > _HIGHEST_HELD.get(type_name, 255):
        raise LifeError(
            f"an array of {type_name} cannot hold the {parsed.states} states of {parsed}"
        )
    return Setup(parsed, board)


def _step_foreign(foreign: Foreign, request: _Request, may_use_card: bool) -> Any:
    """What the card cannot do goes by way of the host, unless the GPU was asked for."""
    with foreign.working():
        cells = foreign.as_bytes()
        is_steppable = all(foreign.shape) and not GPU.refusal(request.setup)
        if may_use_card and foreign.card is not None and is_steppable:
            try:
                return foreign.restored(_step_in_place(foreign, foreign.card, cells, request))
            except ENGINE_CANNOT:
                if request.needs_gpu:
                    raise
        return foreign.restored(foreign.from_host(_step_on_host(foreign.to_host(cells), request)))


def _step_in_place(foreign: Foreign, card: int, cells: Any, request: _Request) -> Any:
    from conwaylab.engines.gpu import batch

    setup, boards, frames, shape, _ = request
    with foreign.working():  # again, so that a full card is DoesNotFit in time to fall back
        arrays = cells, foreign.empty(shape), foreign.empty((batch.workspace_bytes(setup, boards),))
        lent = batch.Lent(card, foreign.stream, *map(foreign.address, arrays))
    if not batch.step_in_place(lent, boards, frames, setup, is_trusted=foreign.type_name == "bool"):
        require_state(int(cells.max()), setup.rule)
    return arrays[1]


def _step_on_host(states: States, request: _Request) -> States:
    setup, count, frames, shape, needs_gpu = request
    require_state(int(states.max(initial=0)), setup.rule)
    if not states.size:
        return np.zeros(shape, np.uint8)
    boards = states.reshape(count, *states.shape[-2:])
    if len(frames) == 1 and not needs_gpu:
        return _step_on_cpu(boards, frames[0], 0, setup).reshape(shape)
    require_memory(math.prod(shape), "the result")
    result = np.empty((len(frames), *boards.shape), np.uint8)
    if needs_gpu:
        from conwaylab.engines.gpu.batch import step_from_host

        step_from_host(boards, frames, setup, result)
    else:
        result[0] = boards
        for generation in frames[:-1]:
            result[generation + 1] = _step_on_cpu(result[generation], 1, generation, setup)
    return result.reshape(shape)


def _step_on_cpu(boards: States, generations: int, now: int, setup: Setup) -> States:
    """All at once if an engine can, or else one at a time."""
    for kind in candidates(AUTO, setup):
        if kind.step_boards:
            return kind.step_boards(boards, generations, now, setup)
    stepper, result = Stepper(Pattern(), 0, setup, AUTO), np.empty_like(boards)
    for board, stepped in zip(boards, result, strict=True):
        stepper.replace(Pattern.from_numpy(board), now)
        stepper.step(generations, None)
        stepped[...] = stepper.raster(Rect(0, 0, *board.shape[::-1]), 0)
    return result
