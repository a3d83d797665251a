"""NVIDIA's driver: finding a card, taking its memory, and saying in one line what is wrong."""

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

SCRATCH_BYTES = 4 << 20

_OLDEST_DRIVER = 12_000  # CUDA 12.0
_OLDEST_CARD = 7, 5
_OWN_STREAM = 1  # the flag for one that never waits for the default stream

_NO_DRIVER = "the GPU needs NVIDIA's driver, and none is installed"
_OLD_DRIVER = "the NVIDIA driver is too old: update it to version 525 or later"
_FORKED = "a forked process cannot use its parent's GPU: start processes with 'spawn'"
_CAUSES = {
    "CUDA_ERROR_STUB_LIBRARY": _NO_DRIVER,
    "CUDA_ERROR_NO_DEVICE": "no NVIDIA card was found",
    "CUDA_ERROR_NOT_INITIALIZED": _FORKED,
    "CUDA_ERROR_UNSUPPORTED_PTX_VERSION": _OLD_DRIVER,
    "CUDA_ERROR_SYSTEM_DRIVER_MISMATCH": "the NVIDIA driver is half updated: restart the computer",
    "CUDA_ERROR_DEVICE_UNAVAILABLE": "another program has the GPU to itself",
}

_lock = threading.RLock()  # for every card: its stream and scratch serve one thread at a time


@cache
def api() -> Any:
    try:
        return import_module("cuda.bindings.driver")
    except ImportError:
        raise EngineUnavailable(
            "the GPU needs the gpu extra: pip install 'conwaylab[gpu]'"
        ) from None


def call(function: str, *arguments: Any) -> Any:
    code, *values = getattr(api(), function)(*arguments)
    if code:
        raise fault(code)
    return values[0] if len(values) == 1 else values


def fault(code: Any) -> LifeError:
    if code.name == "CUDA_ERROR_OUT_OF_MEMORY":
        return DoesNotFit("the GPU's memory is full")
    return EngineUnavailable(_CAUSES.get(code.name, f"the GPU failed with {code.name}"))


@cache
def _start() -> int:
    """The process that started the driver, which is the only one that can use it."""
    try:
        if call("cuDriverGetVersion") < _OLDEST_DRIVER:
            raise EngineUnavailable(_OLD_DRIVER if call("cuDriverGetVersion") else _NO_DRIVER)
        call("cuInit", 0)
    except (RuntimeError, OSError) as error:  # the library would not load, or lacks a function
        is_old = "cuGetProcAddress" in str(error) or 'Function "' in str(error)
        raise EngineUnavailable(_OLD_DRIVER if is_old else _NO_DRIVER) from None
    return os.getpid()


class CudaDevice:
    """It uses the primary context, as PyTorch, CuPy and JAX do, and so can reach their arrays."""

    def __init__(self, number: int) -> None:
        device = call("cuDeviceGet", number)

        def attribute(name: str) -> int:
            key = getattr(api().CUdevice_attribute, f"CU_DEVICE_ATTRIBUTE_{name}")
            return int(call("cuDeviceGetAttribute", key, device))

        self.name: str = call("cuDeviceGetName", 96, device).partition(b"\0")[0].decode()
        major, minor = (attribute(f"COMPUTE_CAPABILITY_{part}") for part in ("MAJOR", "MINOR"))
        if (major, minor) < _OLDEST_CARD:
            raise EngineUnavailable(
                f"the {self.name} is too old: its compute capability is {major}.{minor}, "
                "and the least is 7.5"
            )
        self.schedulers = 4 * attribute("MULTIPROCESSOR_COUNT")
        self.hertz = 1000 * attribute("CLOCK_RATE")
        self._process, self._context = os.getpid(), call("cuDevicePrimaryCtxRetain", device)
        with self.current():
            self.scratch = DeviceMemory(self, SCRATCH_BYTES, "starting")
            self.stream = call("cuStreamCreate", _OWN_STREAM)

    @contextmanager
    def current(self) -> Iterator[None]:
        """The thread gets its own context back afterwards, so a framework stays on its card."""
        call("cuCtxPushCurrent", self._context)
        try:
            yield
        finally:
            api().cuCtxPopCurrent()

    def release_with(self, owner: object, function: str, handle: Any) -> None:
        weakref.finalize(owner, self._release, api(), function, handle).atexit = False

    def _release(self, api: Any, function: str, handle: Any) -> None:
        """Any thread may call this at any moment. The driver waits for work that is queued."""
        if os.getpid() == self._process and not api.cuCtxPushCurrent(self._context)[0]:
            getattr(api, function)(handle)
            api.cuCtxPopCurrent()


class DeviceMemory:
    """A plain allocation, which lasts as long as this object does."""

    def __init__(self, card: CudaDevice, size: int, purpose: str) -> None:
        try:
            self.address = int(call("cuMemAlloc", min(size, 1 << 62)))
        except DoesNotFit:
            needed, free = format_bytes(size), format_bytes(call("cuMemGetInfo")[0])
            raise DoesNotFit(
                f"the GPU is full: {purpose} needs another {needed}, and {free} is free"
            ) from None
        card.release_with(self, "cuMemFree", self.address)


_card = cache(CudaDevice)


@contextmanager
def card_in_use(number: int = 0) -> Iterator[CudaDevice]:
    """All work on a card happens in such a block, and they may nest."""
    with defer_forks(), _lock:
        with pause_stepping_clock():
            if _start() != os.getpid():
                raise EngineUnavailable(_FORKED)
            card = _card(number)
        with card.current():
            yield card
