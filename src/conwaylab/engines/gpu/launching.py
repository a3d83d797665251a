"""Compiling kernels, and putting them and copies on a stream."""

import ctypes
import inspect
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conwaylab.compiler.cache import cache_key, load_or_build
from conwaylab.compiler.clock import pause_stepping_clock
from conwaylab.compiler.gpu.ptx import PtxWarp
from conwaylab.core.rule import Rule
from conwaylab.engines.gpu import driver
from conwaylab.engines.gpu.driver import CudaDevice, call
from conwaylab.system.interrupts import check_cancelled

Writer = Callable[..., None]  # a function in `kernels`

LAUNCH_SECONDS = 0.005  # a card that drives a display draws between launches
_QUEUED_SECONDS = 0.05  # Ctrl-C waits for the work that is queued


def launch_arguments(write: Writer) -> list[str]:
    return inspect.getfullargspec(write).kwonlyargs


def emit(write: Writer, *fixed: Hashable) -> bytes:
    names = launch_arguments(write)
    warp = PtxWarp(len(names))
    write(warp, *fixed, **dict(zip(names, warp.arguments, strict=True)))
    return warp.finish()


class GpuKernel:
    def __init__(self, card: CudaDevice, write: Writer, *fixed: Hashable) -> None:
        self.card, self.arguments = card, launch_arguments(write)
        traits = [each.fingerprint if isinstance(each, Rule) else each for each in fixed]
        with pause_stepping_clock():
            key = cache_key(PtxWarp.__name__, write.__module__, write.__name__, traits)
            module = call(
                "cuModuleLoadData", load_or_build(key, lambda: emit(write, *fixed)) + b"\0"
            )
            card.release_with(self, "cuModuleUnload", module)
            self.function = call("cuModuleGetFunction", module, b"kernel")


load_kernel = lru_cache(maxsize=256)(GpuKernel)


class Launch:
    """A kernel with its arguments, ready to start many times. A warp takes about `clocks` of a
    scheduler's time, and a long job is cut into several launches.
    """

    def __init__(self, kernel: GpuKernel, warps: int, clocks: float, **arguments: int) -> None:
        card, names = kernel.card, kernel.arguments
        self.kernel, self.seconds = kernel, clocks * -(-warps // card.schedulers) / card.hertz
        self.values = (ctypes.c_uint64 * (1 + len(names)))(0, *map(arguments.__getitem__, names))
        first = ctypes.addressof(self.values)
        self._pointers = (ctypes.c_uint64 * len(self.values))(
            *range(first, first + 8 * len(self.values), 8)
        )
        self.pointers = ctypes.addressof(self._pointers)
        # Twelve warps for each scheduler make whole waves, whether one, two, three or four fit.
        most = 12 * card.schedulers * max(int(LAUNCH_SECONDS * card.hertz / (12 * clocks)), 1)
        self.slices = [(start, min(most, warps - start)) for start in range(0, warps, most)]


class GpuStream:
    """Work for one stream, which the card does in order while the program goes on."""

    def __init__(self, card: CudaDevice, stream: Any) -> None:
        self.card, self._stream = card, stream
        self._launch = driver.api().cuLaunchKernel
        self._queued_seconds = 0.0

    def start(self, launch: Launch) -> None:
        function, stream, pointers = launch.kernel.function, self._stream, launch.pointers
        for first, warps in launch.slices:
            launch.values[0] = first
            if self._queued_seconds > _QUEUED_SECONDS:
                self.wait()
                check_cancelled()
            if code := self._launch(function, warps, 1, 1, 32, 1, 1, 0, stream, pointers, 0)[0]:
                raise driver.fault(code)
            self._queued_seconds += launch.seconds / len(launch.slices)

    def run(
        self, write: Writer, fixed: tuple[Hashable, ...], warps: int, clocks: int, **arguments: int
    ) -> None:
        self.start(Launch(load_kernel(self.card, write, *fixed), warps, clocks, **arguments))

    def clear(self, address: int, size: int) -> None:
        call("cuMemsetD8Async", address, 0, size, self._stream)

    def copy(self, source: int, result: int, size: int) -> None:
        call("cuMemcpyDtoDAsync", result, source, size, self._stream)

    def write(self, array: NDArray[Any], address: int) -> None:
        array = np.ascontiguousarray(array)
        call("cuMemcpyHtoDAsync", address, array.ctypes.data, array.nbytes, self._stream)
        self.wait()

    def read(self, address: int, array: NDArray[Any]) -> NDArray[Any]:
        """Fill a contiguous array, and give it back."""
        call("cuMemcpyDtoHAsync", array.ctypes.data, address, array.nbytes, self._stream)
        self.wait()
        return array

    def wait(self) -> None:
        call("cuStreamSynchronize", self._stream)
        self._queued_seconds = 0.0


@contextmanager
def on_gpu(number: int = 0, stream: int | None = None) -> Iterator[GpuStream]:
    """Work on a caller's stream may outlast this block. Work on our own does not."""
    with driver.card_in_use(number) as card:
        queue = GpuStream(card, card.stream if stream is None else driver.api().CUstream(stream))
        try:
            yield queue
        finally:
            if stream is None:
                queue.wait()
