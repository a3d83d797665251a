"""What the GPU engine supports and costs. Nothing here loads the driver until it is needed."""

import math
import sys
from functools import cache, partial
from importlib.util import find_spec

from conwaylab.core.bitmap import States
from conwaylab.core.board import describe_board
from conwaylab.core.operations.soup import Soup
from conwaylab.core.pattern import Pattern, from_storage
from conwaylab.engines.gpu.frameworks import as_cuda_array
from conwaylab.engines.gpu.layout import NAME, layout_of
from conwaylab.engines.protocol import (
    BatchLoader,
    Device,
    Engine,
    EngineKind,
    EngineSetup,
    Forecast,
    needs_logic,
)

_IS_TRIED = False  # until the tests marked `gpu` have passed on a real card
_SMALLEST_OFFER = 1 << 17  # bytes of board: the CPU steps less in the time of a launch
# These are for a modest card, and the race then measures the real one.
_BYTES_PER_SECOND = 5e11
_GENERATION_SECONDS = 1e-6
_STARTING_SECONDS, _COMPILING_SECONDS = 1.0, 0.5
_HANDOVER_SECONDS_PER_BYTE = 3e-8


def _make(setup: EngineSetup) -> Engine:
    from conwaylab.engines.gpu.engine import GpuEngine

    return GpuEngine(setup)


def _make_soup(soup: Soup, setup: EngineSetup) -> Pattern:
    from conwaylab.engines.gpu.buffer_pool import BufferPool
    from conwaylab.engines.gpu.storage import GpuStorage

    return from_storage(GpuStorage.of_soup(soup, BufferPool.of(setup)))


def _batch_loader(setup: EngineSetup) -> BatchLoader | None:
    if not may_be_chosen():
        return None
    from conwaylab.engines.gpu.board_batch import GpuBatch
    from conwaylab.engines.gpu.launching import on_gpu

    with on_gpu():  # This raises an error if there is no usable GPU.
        return partial(GpuBatch.of, setup=setup)


def _step_host_array(boards: States, frames: range, setup: EngineSetup) -> States:
    from conwaylab.engines.gpu.array_stepping import step_from_host

    return step_from_host(boards, frames, setup)


def _refusal(setup: EngineSetup) -> str | None:
    if (board := setup.board) and board.is_finite and board.is_plain:
        return needs_logic(setup)
    return f"runs on a finite torus or board with dead edges, not on the {describe_board(board)}"


@cache
def may_be_chosen() -> bool:
    """By `auto` or a sweep, unasked."""
    return _IS_TRIED and bool(find_spec("cuda") and find_spec("cuda.bindings"))


def _forecast(setup: EngineSetup) -> Forecast:
    size = layout_of(setup).nbytes
    starting = _STARTING_SECONDS * ("cuda.bindings.driver" not in sys.modules)
    return Forecast(
        rate=1 / (_GENERATION_SECONDS + size / _BYTES_PER_SECOND),
        handover_seconds=starting + _COMPILING_SECONDS + size * _HANDOVER_SECONDS_PER_BYTE,
    )


GPU = EngineKind(
    NAME,
    _make,
    refusal=_refusal,
    start_cost=lambda outline: math.inf,
    speed=lambda cells: 0.0,
    is_offered=lambda setup: layout_of(setup).nbytes >= _SMALLEST_OFFER and may_be_chosen(),
    forecast=_forecast,
    make_soup=_make_soup,
    batch_loader=_batch_loader,
    device=Device("GPU", _step_host_array, as_cuda_array),
)
