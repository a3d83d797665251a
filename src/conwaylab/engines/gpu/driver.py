"""Access to NVIDIA's CUDA driver: finding a GPU, allocating its memory and explaining its errors.

The driver is reached through the optional `cuda-bindings` package. Most of its calls act on the
calling thread's current *context*, which is the driver's state for one GPU in one process.
"""

import os
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from typing import Any

from conwaylab.compiler.clock import pause_stepping_clock
from conwaylab.core.errors import DoesNotFit, EngineUnavailable, LifeError
from conwaylab.core.validation.numbers import format_bytes
from conwaylab.system.forks import defer_forks

SCRATCH_BYTES = 4 << 20  # the size of each GPU's buffer for kernels' small inputs and results

_MIN_DRIVER_VERSION = 12_000  # CUDA 12.0
_MIN_COMPUTE_CAPABILITY = 7, 5
_STREAM_NON_BLOCKING = 1  # A stream with this flag never waits for the default stream.

_NO_DRIVER = "the GPU needs NVIDIA's driver, and none is installed"
_OLD_DRIVER = "the NVIDIA driver is too old: update it to version 525 or later"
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
    """Call a driver function by name. Return its one result, or a list, or raise its error."""
    code, *values = getattr(api(), function)(*arguments)
    if code:
        raise error_for(code)
    return values[0] if len(values) == 1 else values


def error_for(code: Any) -> LifeError:
    """Return the exception that explains one of the driver's error codes."""
    if code.name == "CUDA_ERROR_OUT_OF_MEMORY":
        return DoesNotFit("the GPU's memory is full")
    return EngineUnavailable(_MESSAGES.get(code.name, f"the GPU failed with {code.name}"))


@cache
def _start_driver() -> int:
    """Initialise the driver, and return the ID of this process, the only one that can use it."""
    try:
        version = call("cuDriverGetVersion")
        if version < _MIN_DRIVER_VERSION:
            raise EngineUnavailable(_OLD_DRIVER if version else _NO_DRIVER)
        call("cuInit", 0)
    except (RuntimeError, OSError) as error:
        # Either the driver's library would not load, or it lacks a function.
        is_old = "cuGetProcAddress" in str(error) or 'Function "' in str(error)
        raise EngineUnavailable(_OLD_DRIVER if is_old else _NO_DRIVER) from None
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
            raise EngineUnavailable(
                f"the {self.name} is too old: its compute capability is {major}.{minor}, "
                "and the minimum is 7.5"
            )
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
            api().cuCtxPopCurrent()

    def release_with(self, owner: object, function: str, handle: Any) -> None:
        """Arrange for the named driver function to release `handle` when `owner` is collected."""
        weakref.finalize(owner, self._release, api(), function, handle).atexit = False

    def _release(self, api: Any, function: str, handle: Any) -> None:
        """Release a handle. This runs as a finaliser, so it takes no lock and ignores errors.

        The driver itself waits for any queued work that still uses the handle.
        """
        if os.getpid() == self._pid and not api.cuCtxPushCurrent(self._context)[0]:
            getattr(api, function)(handle)
            api.cuCtxPopCurrent()


class DeviceMemory:
    """A DeviceMemory is an allocation on a GPU, which is freed when this object is collected."""

    def __init__(self, gpu: CudaDevice, size: int, description: str) -> None:
        try:
            # An absurd size must still fit the driver's 64-bit argument, to be refused as usual.
            self.address = int(call("cuMemAlloc", min(size, 1 << 62)))
        except DoesNotFit:
            needed, free = format_bytes(size), format_bytes(call("cuMemGetInfo")[0])
            raise DoesNotFit(
                f"the GPU is full: {description} needs another {needed}, and {free} is free"
            ) from None
        gpu.release_with(self, "cuMemFree", self.address)


_open_gpu = cache(CudaDevice)


@contextmanager
def using_gpu(number: int) -> Iterator[CudaDevice]:
    """Lock a GPU and make it current. All work on a GPU is done in such blocks, which may nest."""
    with defer_forks(), _lock:
        with pause_stepping_clock():
            if _start_driver() != os.getpid():
                raise EngineUnavailable(_FORKED)
            gpu = _open_gpu(number)
        with gpu.make_current():
            yield gpu
