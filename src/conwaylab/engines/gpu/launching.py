"""Compiling kernels, and queuing kernel launches and memory copies on a CUDA stream.

A *writer* is a function in `kernels/` that emits a kernel's code. Its positional arguments are
*constants*, fixed at compile time, and its keyword-only arguments are passed at each launch. A
kernel runs as many *warps* of 32 threads. Its cost is estimated in *clocks*: the clock cycles for
which one warp occupies one of the GPU's warp schedulers.
"""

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

Writer = Callable[..., None]
Constants = tuple[Hashable, ...]

_MAX_LAUNCH_SECONDS = 0.005  # A GPU that drives a display can draw only between launches.
_MAX_QUEUED_SECONDS = 0.05  # Ctrl-C has to wait for the work that is already queued.


def emit_ptx(writer: Writer, *constants: Hashable) -> bytes:
    """Return the PTX code of a kernel."""
    names = inspect.getfullargspec(writer).kwonlyargs
    warp = PtxWarp(len(names))
    writer(warp, *constants, **dict(zip(names, warp.arguments, strict=True)))
    return warp.finish()


class GpuKernel:
    """A GpuKernel is a kernel that is loaded on a GPU. Its PTX is cached on disk."""

    def __init__(self, gpu: CudaDevice, writer: Writer, *constants: Hashable) -> None:
        self.gpu = gpu
        self.argument_names = inspect.getfullargspec(writer).kwonlyargs
        key_parts = [each.fingerprint if isinstance(each, Rule) else each for each in constants]
        with pause_stepping_clock():
            key = cache_key(PtxWarp.__name__, writer.__module__, writer.__name__, key_parts)
            ptx = load_or_build(key, lambda: emit_ptx(writer, *constants))
            module = call("cuModuleLoadData", ptx + b"\0")
            gpu.release_with(self, "cuModuleUnload", module)
            self.function = call("cuModuleGetFunction", module, b"kernel")


load_kernel = lru_cache(maxsize=256)(GpuKernel)


class Launch:
    """A Launch is a kernel with its arguments, ready to be started many times.

    A long job is cut into `slices`, each a first warp and a number of warps, which are launched one
    after another. The first warp's number is passed as a hidden first argument, `values[0]`.
    """

    def __init__(self, kernel: GpuKernel, warps: int, clocks: float, **arguments: int) -> None:
        gpu, names = kernel.gpu, kernel.argument_names
        self.kernel = kernel
        self.seconds = clocks * -(-warps // gpu.schedulers) / gpu.hertz
        # The driver takes the address of an array that has a pointer to each 64-bit argument.
        Array = ctypes.c_uint64 * (1 + len(names))
        self.values = Array(0, *map(arguments.__getitem__, names))
        first = ctypes.addressof(self.values)
        self._pointers = Array(*range(first, first + 8 * len(self.values), 8))
        self.pointers_address = ctypes.addressof(self._pointers)
        # A scheduler may hold 1, 2, 3 or 4 warps at once. Each of those divides 12, so a slice with
        # a multiple of 12 warps for each scheduler keeps the whole GPU busy to its end.
        size = 12 * gpu.schedulers * max(int(_MAX_LAUNCH_SECONDS * gpu.hertz / (12 * clocks)), 1)
        self.slices = [(start, min(size, warps - start)) for start in range(0, warps, size)]


class GpuStream:
    """A GpuStream is a queue of work, which the GPU does in order while the program goes on."""

    def __init__(self, gpu: CudaDevice, handle: Any) -> None:
        self.gpu = gpu
        self._handle = handle
        self._launch = driver.api().cuLaunchKernel
        self._queued_seconds = 0.0

    def start(self, launch: Launch) -> None:
        """Queue each slice of a launch, waiting whenever too much work is queued already."""
        function, pointers = launch.kernel.function, launch.pointers_address
        for first_warp, warps in launch.slices:
            launch.values[0] = first_warp
            if self._queued_seconds > _MAX_QUEUED_SECONDS:
                self.wait()
                check_cancelled()
            # The grid is `warps`×1×1 blocks, each of 32×1×1 threads, with no shared memory.
            code = self._launch(function, warps, 1, 1, 32, 1, 1, 0, self._handle, pointers, 0)[0]
            if code:
                raise driver.error_for(code)
            self._queued_seconds += launch.seconds / len(launch.slices)

    def run(
        self, writer: Writer, constants: Constants, warps: int, clocks: int, **arguments: int
    ) -> None:
        """Load a kernel if need be, and queue one run of it."""
        self.start(Launch(load_kernel(self.gpu, writer, *constants), warps, clocks, **arguments))

    def clear(self, address: int, size: int) -> None:
        call("cuMemsetD8Async", address, 0, size, self._handle)

    def copy(self, source: int, destination: int, size: int) -> None:
        call("cuMemcpyDtoDAsync", destination, source, size, self._handle)

    def write(self, array: NDArray[Any], address: int) -> None:
        """Copy an array to the GPU, and wait until that is done."""
        array = np.ascontiguousarray(array)
        call("cuMemcpyHtoDAsync", address, array.ctypes.data, array.nbytes, self._handle)
        self.wait()

    def read(self, address: int, array: NDArray[Any]) -> NDArray[Any]:
        """Fill a contiguous array from the GPU, and return that array."""
        call("cuMemcpyDtoHAsync", array.ctypes.data, address, array.nbytes, self._handle)
        self.wait()
        return array

    def wait(self) -> None:
        call("cuStreamSynchronize", self._handle)
        self._queued_seconds = 0.0


@contextmanager
def on_gpu(number: int = 0, caller_stream: int | None = None) -> Iterator[GpuStream]:
    """Lock a GPU, and yield a stream on it: the caller's if one is given, and otherwise our own.

    Work on our own stream is finished when the block ends. Work on the caller's may not be.
    """
    with driver.using_gpu(number) as gpu:
        handle = gpu.stream if caller_stream is None else driver.api().CUstream(caller_stream)
        stream = GpuStream(gpu, handle)
        try:
            yield stream
        finally:
            if caller_stream is None:
                stream.wait()
