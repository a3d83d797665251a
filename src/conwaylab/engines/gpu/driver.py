"""The wrapper round NVIDIA's CUDA driver, which finds a GPU, allocates memory and launches kernels.

Start with `on_gpu`, at the end. The driver is reached through the optional `cuda-bindings` package.
Most of its calls act on the calling thread's current *context*, which is the driver's state for one
GPU in one process.

A *writer* is a function in `kernels/` that emits a kernel's code. Its positional arguments are
*constants*, fixed at compile time, and its keyword-only arguments are passed at each launch. A
kernel runs as many *warps* of 32 threads. Its cost is estimated in *clocks*: the clock cycles for
which one warp occupies one of the GPU's warp schedulers.
"""

import ctypes
import inspect
import os
import re
import threading
import weakref
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, lru_cache
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conwaylab.compiler.cache import cache_key, load_or_build
from conwaylab.compiler.clock import pause_stepping_clock
from conwaylab.compiler.gpu.ptx import PtxWarp
from conwaylab.core.errors import DoesNotFit, EngineUnavailable, LifeError
from conwaylab.core.rule import Rule
from conwaylab.core.validation.numbers import format_bytes
from conwaylab.system.forks import defer_forks
from conwaylab.system.interrupts import check_cancelled

Writer = Callable[..., None]
Constants = tuple[Hashable, ...]

SCRATCH_BYTES = 4 << 20  # the size of each GPU's buffer for kernels' small inputs and results

_MIN_DRIVER_VERSION = 12_000  # CUDA 12.0
_MIN_COMPUTE_CAPABILITY = 7, 5
_STREAM_NON_BLOCKING = 1  # A stream with this flag never waits for the default stream.
_MAX_LAUNCH_SECONDS = 0.005  # A GPU that drives a display can draw only between launches.
_MAX_QUEUED_SECONDS = 0.05  # Ctrl-C has to wait for the work that is already queued.

_NO_DRIVER = "the GPU needs NVIDIA's driver, and none is installed"
_OLD_DRIVER = "the NVIDIA driver is too old: update it to version 580 or later"
_FORKED = "a forked process cannot use its parent's GPU: start processes with 'spawn'"
_MESSAGES = {
    "CUDA_ERROR_STUB_LIBRARY": _NO_DRIVER,
    "CUDA_ERROR_NO_DEVICE": "no NVIDIA GPU was found",
    "CUDA_ERROR_NOT_INITIALIZED": _FORKED,
    "CUDA_ERROR_UNSUPPORTED_PTX_VERSION": _OLD_DRIVER,
    "CUDA_ERROR_SYSTEM_DRIVER_MISMATCH": "the NVIDIA driver is half updated: restart the computer",
    "CUDA_ERROR_DEVICE_UNAVAILABLE": "another program has exclusive use of the GPU",
}

# A GPU's stream and scratch buffer serve one thread at a time. This one lock covers all GPUs.
_lock = threading.RLock()


@cache
def api() -> Any:
    """Return the module that has the driver's functions."""
    try:
        return import_module("cuda.bindings.driver")
    except ImportError:
        message = "the GPU needs the gpu extra: pip install 'conwaylab[gpu]'"
        raise EngineUnavailable(message) from None


def call(function: str, *arguments: Any) -> Any:
    """Call a driver function by name. Return its one result, or a list, or raise a LifeError."""
    binding = getattr(api(), function)
    try:
        code, *values = binding(*arguments)
    except (KeyError, ValueError) as error:  # The driver gave a code that the bindings lack.
        raise EngineUnavailable(f"the GPU failed with an unknown error: {error}") from None
    except (RuntimeError, OSError) as error:
        # Either the driver's library would not load, or it lacks the function that is named.
        is_old = re.search(r"\bcu[A-Z]", str(error))
        raise EngineUnavailable(_OLD_DRIVER if is_old else _NO_DRIVER) from None
    if code:
        raise _error_for(code)
    return values[0] if len(values) == 1 else values


def _error_for(code: Any) -> LifeError:
    """Return the exception that explains one of the driver's error codes."""
    if code.name == "CUDA_ERROR_OUT_OF_MEMORY":
        return DoesNotFit("the GPU's memory is full")
    return EngineUnavailable(_MESSAGES.get(code.name, f"the GPU failed with {code.name}"))


@cache
def _start_driver() -> int:
    """Initialise the driver, and return the ID of this process, the only one that can use it."""
    version = call("cuDriverGetVersion")
    if version < _MIN_DRIVER_VERSION:
        raise EngineUnavailable(_OLD_DRIVER if version else _NO_DRIVER)
    call("cuInit", 0)
    return os.getpid()


class CudaDevice:
    """A CudaDevice is one GPU, with a stream and a scratch buffer for our own use.

    It uses the GPU's primary context, as PyTorch, CuPy and JAX do, and so can reach their arrays.
    """

    def __init__(self, number: int) -> None:
        device = call("cuDeviceGet", number)

        def attribute(name: str) -> int:
            key = getattr(api().CUdevice_attribute, f"CU_DEVICE_ATTRIBUTE_{name}")
            return int(call("cuDeviceGetAttribute", key, device))

        self.name: str = call("cuDeviceGetName", 96, device).partition(b"\0")[0].decode()
        major, minor = attribute("COMPUTE_CAPABILITY_MAJOR"), attribute("COMPUTE_CAPABILITY_MINOR")
        if (major, minor) < _MIN_COMPUTE_CAPABILITY:
            reason = f"its compute capability is {major}.{minor}, and the minimum is 7.5"
            raise EngineUnavailable(f"the {self.name} is too old: {reason}")
        # A multiprocessor has four warp schedulers, and each issues one instruction at a time.
        self.schedulers = 4 * attribute("MULTIPROCESSOR_COUNT")
        self.hertz = 1000 * attribute("CLOCK_RATE")
        self._pid = os.getpid()
        self._context = call("cuDevicePrimaryCtxRetain", device)
        with self.make_current():
            self.scratch = DeviceMemory(self, SCRATCH_BYTES, "starting")
            self.stream = call("cuStreamCreate", _STREAM_NON_BLOCKING)

    @contextmanager
    def make_current(self) -> Iterator[None]:
        """Make this GPU's context current, then restore the thread's own for its framework."""
        call("cuCtxPushCurrent", self._context)
        try:
            yield
        finally:
            with suppress(LifeError):  # An error from the block itself says more.
                call("cuCtxPopCurrent")

    def release_with(self, owner: object, function: str, handle: Any) -> None:
        """Arrange for the named driver function to release `handle` when `owner` is collected."""
        weakref.finalize(owner, self._release, function, handle).atexit = False

    def _release(self, function: str, handle: Any) -> None:
        """Release a handle. This runs as a finaliser, so it takes no lock and ignores errors.

        CUDA does not promise to wait for queued work that still uses the handle, so this does. It
        waits for every stream, because a kernel may be queued on a caller's.
        """
        if os.getpid() == self._pid:
            with suppress(LifeError), self.make_current():
                call("cuCtxSynchronize")
                call(function, handle)


class DeviceMemory:
    """A DeviceMemory is an allocation on a GPU, which is freed when this object is collected."""

    def __init__(self, gpu: CudaDevice, size: int, description: str) -> None:
        try:
            # An absurd size must still fit the driver's 64-bit argument, to be refused as usual.
            self.address = int(call("cuMemAlloc", min(size, 1 << 62)))
        except DoesNotFit:
            needed, free = format_bytes(size), format_bytes(call("cuMemGetInfo")[0])
            message = f"the GPU is full: {description} needs another {needed}, and {free} is free"
            raise DoesNotFit(message) from None
        gpu.release_with(self, "cuMemFree", self.address)


_open_gpu = cache(CudaDevice)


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
            call("cuLaunchKernel", function, warps, 1, 1, 32, 1, 1, 0, self._handle, pointers, 0)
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

    All work on a GPU is done in such blocks, which may nest. Work on our own stream is finished
    when the block ends. Work on the caller's may not be.
    """
    with defer_forks(), _lock:
        with pause_stepping_clock():
            if _start_driver() != os.getpid():
                raise EngineUnavailable(_FORKED)
            gpu = _open_gpu(number)
        handle = gpu.stream if caller_stream is None else api().CUstream(caller_stream)
        stream = GpuStream(gpu, handle)
        with gpu.make_current():
            try:
                yield stream
            finally:
                if caller_stream is None:
                    stream.wait()
