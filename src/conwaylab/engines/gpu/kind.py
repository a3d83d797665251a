"""The GPU engine's EngineKind, which says what the engine supports and what it costs.

This module is imported at start-up, so its functions import the rest of the engine lazily.
"""

import math
import sys
from functools import cache, partial
from importlib.util import find_spec

from conwaylab.core.bitmap import States
from conwaylab.core.board import describe_board
from conwaylab.core.operations.soup import Soup
from conwaylab.core.pattern import Pattern, from_storage
from conwaylab.engines import protocol
from conwaylab.engines.gpu.frameworks import as_cuda_array
from conwaylab.engines.gpu.layout import ENGINE_NAME, layout_of
from conwaylab.engines.protocol import EngineKind, EngineSetup

# Set this once the tests marked `gpu` have passed on a real GPU. Until then, the engine runs only
# when it is asked for by name, or when an array is on the GPU already.
_IS_TESTED_ON_HARDWARE = False
_MIN_AUTO_BYTES = 1 << 17  # The CPU steps a smaller board in the time of one kernel launch.
# These estimates are for a modest GPU. The `auto` engine then measures the real one.
_BYTES_PER_SECOND = 5e11
_GENERATION_SECONDS = 1e-6
_DRIVER_START_SECONDS = 1.0
_COMPILING_SECONDS = 0.5
_HANDOVER_SECONDS_PER_BYTE = 3e-8


def _make_engine(setup: EngineSetup) -> protocol.Engine:
    from conwaylab.engines.gpu.engine import GpuEngine

    return GpuEngine(setup)


def _make_soup(soup: Soup, setup: EngineSetup) -> Pattern:
    from conwaylab.engines.gpu.storage import GpuStorage

    return from_storage(GpuStorage.from_soup(soup, setup))


def _batch_loader(setup: EngineSetup) -> protocol.BatchLoader | None:
    if not may_be_chosen():
        return None
    from conwaylab.engines.gpu import board_batch, driver

    with driver.on_gpu():  # This raises an error if there is no usable GPU.
        return partial(board_batch.GpuBatch.from_bitmaps, setup=setup)


def _step_host_array(boards: States, frames: range, setup: EngineSetup) -> States:
    from conwaylab.engines.gpu.array_stepping import step_host_array

    return step_host_array(boards, frames, setup)


def _why_unsupported(setup: EngineSetup) -> str | None:
    if (board := setup.board) and board.is_finite and board.is_plain:
        return protocol.needs_logic(setup)
    return f"runs on a finite torus or board with dead edges, not on the {describe_board(board)}"


@cache
def may_be_chosen() -> bool:
    """Return whether `auto` or a sweep may use the GPU without being asked to."""
    return _IS_TESTED_ON_HARDWARE and bool(find_spec("cuda") and find_spec("cuda.bindings"))


def _forecast(setup: EngineSetup) -> protocol.Forecast:
    """Estimate the engine's speed and the time to start it, from the board's size alone."""
    size = layout_of(setup).nbytes
    starting = 0 if "cuda.bindings.driver" in sys.modules else _DRIVER_START_SECONDS
    return protocol.Forecast(
        rate=1 / (_GENERATION_SECONDS + size / _BYTES_PER_SECOND),
        handover_seconds=starting + _COMPILING_SECONDS + size * _HANDOVER_SECONDS_PER_BYTE,
    )


GPU = EngineKind(
    ENGINE_NAME,
    _make_engine,
    refusal=_why_unsupported,
    start_cost=lambda summary: math.inf,  # `auto` comes to the GPU by its forecast instead.
    speed=lambda cells: 0.0,
    is_offered=lambda setup: layout_of(setup).nbytes >= _MIN_AUTO_BYTES and may_be_chosen(),
    forecast=_forecast,
    make_soup=_make_soup,
    batch_loader=_batch_loader,
    device=protocol.Device("GPU", _step_host_array, as_cuda_array),
)
