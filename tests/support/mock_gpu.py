"""A stand-in for NVIDIA's driver, whose kernels run on the CPU with a warp as a 32-lane vector.

The mock is stricter than a real GPU. New memory holds junk, and a launch fails if any lane
touches an address that is not allocated, or that is not a multiple of its size. Work counts as
queued until it is waited for, and it is a fault to release memory or a module that it uses.
"""

import ctypes
import enum
import os
import threading
from contextlib import contextmanager
from types import SimpleNamespace

import llvmlite.binding as llvm
import numpy as np
import pytest
from llvmlite import ir

from conwaylab.compiler.cpu.jit import MachineCode, function_at, target_machine, using_llvm
from conwaylab.compiler.cpu.target import best_target
from conwaylab.compiler.flow import INT64, Int, call_intrinsic
from conwaylab.compiler.gpu.warp import Warp
from conwaylab.engines.gpu import driver, kind, storage

# The next three strings are LLVM IR, in which the words in capitals are placeholders. This function
# checks one access. `bounds` lists each allocation's start and end address, and ends with a 0.
_ACCESS = """
define internal i1 @may_access_BITS(i64 %at) {
  %first = load ptr, ptr @bounds
  %misalignment = urem i64 %at, BYTES
  %is_aligned = icmp eq i64 %misalignment, 0
  %end = add i64 %at, BYTES
  br i1 %is_aligned, label %next, label %bad
next:
  %entry = phi ptr [%first, %0], [%following, %check]
  %low = load i64, ptr %entry
  %is_last = icmp eq i64 %low, 0
  br i1 %is_last, label %bad, label %check
check:
  %second = getelementptr i64, ptr %entry, i64 1
  %following = getelementptr i64, ptr %entry, i64 2
  %high = load i64, ptr %second
  %above = icmp uge i64 %at, %low
  %below = icmp ule i64 %end, %high
  %inside = and i1 %above, %below
  br i1 %inside, label %fine, label %next
fine:
  ret i1 true
bad:
  store i64 1, ptr @has_bad_access
  ret i1 false
}
"""
# This function does a load, a store or an atomic OR for each lane whose mask is set.
_EACH_LANE = """
define <32 x iBITS> @NAME_BITS(<32 x iBITS> %given, <32 x i64> %targets, <32 x i8> %mask) noinline {
  br label %lane
lane:
  %n = phi i32 [0, %0], [%following, %done]
  %before = phi <32 x iBITS> [%given, %0], [%after, %done]
  %flag = extractelement <32 x i8> %mask, i32 %n
  %is_on = icmp ne i8 %flag, 0
  br i1 %is_on, label %check, label %done
check:
  %at = extractelement <32 x i64> %targets, i32 %n
  %may = call i1 @may_access_BITS(i64 %at)
  br i1 %may, label %touch, label %done
touch:
  %pointer = inttoptr i64 %at to ptr
  %own = extractelement <32 x iBITS> %given, i32 %n
  %old = load iBITS, ptr %pointer, align 1
  %both = or iBITS %old, %own
  store iBITS STORED, ptr %pointer, align 1
  %changed = insertelement <32 x iBITS> %before, iBITS %old, i32 %n
  br label %done
done:
  %after = phi <32 x iBITS> [%before, %lane], [%before, %check], [%changed, %touch]
  %following = add i32 %n, 1
  %more = icmp ult i32 %following, 32
  br i1 %more, label %lane, label %end
end:
  ret <32 x iBITS> %after
}
"""
# `set_bounds` also returns whether there has been a bad access since it was last called.
_COMMON = """
@bounds = global ptr null
@has_bad_access = global i64 0
define <32 x i32> @shuffle(<32 x i32> %words, <32 x i32> %sources) noinline {
  br label %lane
lane:
  %n = phi i32 [0, %0], [%following, %lane]
  %before = phi <32 x i32> [%words, %0], [%after, %lane]
  %source = extractelement <32 x i32> %sources, i32 %n
  %word = extractelement <32 x i32> %words, i32 %source
  %after = insertelement <32 x i32> %before, i32 %word, i32 %n
  %following = add i32 %n, 1
  %more = icmp ult i32 %following, 32
  br i1 %more, label %lane, label %end
end:
  ret <32 x i32> %after
}
define i64 @set_bounds(ptr %bounds) {
  %has_bad_access = load i64, ptr @has_bad_access
  store ptr %bounds, ptr @bounds
  store i64 0, ptr @has_bad_access
  ret i64 %has_bad_access
}
"""
_STORED = {"load": "%old", "store": "%own", "atomic_or": "%both"}


class VectorWarp(Warp):
    """A VectorWarp compiles a kernel for the CPU. A hidden first argument is the warp's number."""

    def __init__(self, arguments):
        super().__init__(best_target().triple, 1 + arguments)
        self.number, *self.arguments = self.arguments
        self.lane = Int(self, ir.VectorType(INT64, 32)(list(range(32))))
        self.accesses = set()

    def _access(self, name, value, address, where):
        self.accesses.add((name, value.bits))
        operands = value.value, address.value, where.to(8).value
        return Int(
            self, call_intrinsic(self.builder, f"{name}_{value.bits}", value.value.type, *operands)
        )

    def load(self, address, bits=32):
        return self._access("load", self.broadcast(0, bits), address, self.broadcast(1, 8))

    def store(self, value, address, where):
        self._access("store", value, address, where)

    def atomic_or(self, word, address, where):
        self._access("atomic_or", word, address, where)

    def shuffle(self, word, source):
        operands = word.value, (source.to(32) & 31).value
        return Int(self, call_intrinsic(self.builder, "shuffle", word.value.type, *operands))

    def funnel_shift(self, high, low, shift):
        operands = high.value, low.value, self.broadcast(shift, 32).value
        return Int(
            self, call_intrinsic(self.builder, "llvm.fshr.v32i32", low.value.type, *operands)
        )

    def gate(self, table, *words):
        """Evaluate a truth table by splitting on the first operand, its index's highest bit."""
        if not words:
            return self.broadcast(-table, 32)
        half = 1 << len(words) - 1
        low, high = (self.gate(part, *words[1:]) for part in (table % (1 << half), table >> half))
        return low ^ (low ^ high) & words[0]

    def finish(self):
        """Return the number of arguments in one byte, followed by an object file."""
        self.builder.ret(INT64(0))
        texts = [(_ACCESS, bits) for bits in {bits for _, bits in self.accesses}]
        for name, bits in self.accesses:
            texts.append((_EACH_LANE.replace("NAME", name).replace("STORED", _STORED[name]), bits))
        helpers = "".join(t.replace("BITS", str(n)).replace("BYTES", str(n // 8)) for t, n in texts)
        target = best_target()
        with using_llvm():
            module = llvm.parse_assembly(str(self.module))
            module.link_in(
                llvm.parse_assembly(f'target triple = "{target.triple}"{_COMMON}{helpers}')
            )
            module.verify()
            count = len(self.builder.function.args)
            # Optimising would take longer than the tests run the code.
            return bytes([count]) + target_machine(target, optimisation_level=0).emit_object(module)


Result = enum.IntEnum(
    "Result",
    [
        f"CUDA_{name}"
        for name in [
            "SUCCESS",
            "ERROR_OUT_OF_MEMORY",
            "ERROR_NO_DEVICE",
            "ERROR_NOT_INITIALIZED",
            "ERROR_ILLEGAL_ADDRESS",
            "ERROR_INVALID_CONTEXT",
            "ERROR_SYSTEM_DRIVER_MISMATCH",
        ]
    ],
    start=0,
)
OK = Result.CUDA_SUCCESS


class _AttributeNames:
    """This class stands in for the enum of device attributes, with their short names as values."""

    def __getattr__(self, name):
        return name.removeprefix("CU_DEVICE_ATTRIBUTE_")


class MockDriver:
    """A MockDriver has the functions of `cuda.bindings.driver` that conwaylab calls."""

    CUdevice_attribute = _AttributeNames()
    CUstream = int

    def __init__(self):
        self.version = 12_040
        self.init_result = OK
        self.capacity = 1 << 30
        self.attributes = {
            "COMPUTE_CAPABILITY_MAJOR": 9,
            "COMPUTE_CAPABILITY_MINOR": 0,
            "MULTIPROCESSOR_COUNT": 1,
            "CLOCK_RATE": 1_000_000,
        }
        self.blocks = {}  # each allocation's array, by its address
        self.peak = 0  # the most bytes that were allocated at once
        self.launches = []  # the stream and the number of warps of each launch
        self.gpus_used = set()  # the number of each GPU that has had a launch
        self.waits = 0
        self.queued = []  # the stream and the address or module of each use not yet waited for
        self.queue_lock = threading.RLock()
        self.early_releases = []
        self.is_installed = True
        self.process = None
        self.thread = threading.local()

    @property
    def used(self):
        return sum(block.nbytes for block in list(self.blocks.values()))

    def _check_context(self):
        assert self.process == os.getpid(), "the driver was used across a fork"
        assert getattr(self.thread, "contexts", ()), "no context is current"

    def _use(self, address, size, stream):
        """Check that some bytes are allocated, note that the stream uses them, and return them."""
        self._check_context()
        assert any(at <= address <= at + b.nbytes - size for at, b in list(self.blocks.items()))
        self._queue(stream, [address])
        return address

    def _queue(self, stream, values):
        with self.queue_lock:
            self.queued += [(stream, value) for value in values]

    def _check_unused(self, first, size):
        """Record a fault if queued work uses these addresses. A finaliser could not raise it."""
        if any(first <= value < first + size for _, value in list(self.queued)):
            self.early_releases.append(first)

    def cuDriverGetVersion(self):
        return OK, self.version

    def cuInit(self, flags):
        self.process = os.getpid()
        return (self.init_result,)

    def cuDeviceGet(self, number):
        return OK, number

    def cuDeviceGetName(self, size, device):
        return OK, b"Mock 1000\0  "

    def cuDeviceGetAttribute(self, name, device):
        return OK, self.attributes[name]

    def cuDevicePrimaryCtxRetain(self, device):
        return OK, device  # A GPU's number serves as its context.

    def cuCtxPushCurrent(self, context):
        self.thread.contexts = (*getattr(self.thread, "contexts", ()), context)
        self._check_context()
        return (OK,)

    def cuCtxPopCurrent(self):
        *self.thread.contexts, context = self.thread.contexts
        return OK, context

    def cuCtxSynchronize(self):
        self._check_context()
        with self.queue_lock:
            self.queued = []
        return (OK,)

    def cuStreamCreate(self, flags):
        return OK, "own"

    def cuStreamSynchronize(self, stream):
        self._check_context()
        self.waits += 1
        with self.queue_lock:
            self.queued = [use for use in self.queued if use[0] != stream]
        return (OK,)

    def cuMemGetInfo(self):
        return OK, max(self.capacity - self.used, 0), self.capacity

    def cuMemAlloc(self, size):
        self._check_context()
        if self.used + size > self.capacity:
            return Result.CUDA_ERROR_OUT_OF_MEMORY, 0
        return OK, self._allocate(size).ctypes.data

    def _allocate(self, size):
        """Return a new allocation, as an aligned array of bytes that is full of junk."""
        whole = np.full(size + 256, 0xA5, np.uint8)
        block = whole[-whole.ctypes.data % 128 :][:size]
        self.blocks[block.ctypes.data] = block
        self.peak = max(self.peak, self.used)
        return block

    def cuMemFree(self, address):
        self._check_context()
        self._check_unused(address, self.blocks.pop(address).nbytes)
        return (OK,)

    def cuMemsetD8Async(self, address, value, size, stream):
        ctypes.memset(self._use(address, size, stream), value, size)
        return (OK,)

    def cuMemcpyHtoDAsync(self, result, source, size, stream):
        ctypes.memmove(self._use(result, size, stream), source, size)
        return (OK,)

    def cuMemcpyDtoHAsync(self, result, source, size, stream):
        ctypes.memmove(result, self._use(source, size, stream), size)
        return (OK,)

    def cuMemcpyDtoDAsync(self, result, source, size, stream):
        ctypes.memmove(self._use(result, size, stream), self._use(source, size, stream), size)
        return (OK,)

    def cuModuleLoadData(self, image):
        self._check_context()
        return OK, SimpleNamespace(count=image[0], code=MachineCode(image[1:-1], best_target()))

    def cuModuleGetFunction(self, module, name):
        module.kernel = function_at(module.code.address(name.decode()), module.count)
        module.set_bounds = function_at(module.code.address("set_bounds"), 1)
        return OK, module

    def cuModuleUnload(self, module):
        self._check_unused(id(module), 1)
        return (OK,)

    def cuLaunchKernel(self, module, warps, *rest):
        self._check_context()
        *shape, stream, pointers, _ = rest
        assert shape == [1, 1, 32, 1, 1, 0]
        assert 0 < warps < 1 << 31
        addresses = (ctypes.c_uint64 * module.count).from_address(pointers)
        first, *arguments = (ctypes.c_int64.from_address(each).value for each in addresses)
        ends = [end for at, block in list(self.blocks.items()) for end in (at, at + block.nbytes)]
        bounds = np.array([*ends, 0], np.uint64)
        module.set_bounds(bounds.ctypes.data)
        for number in reversed(range(first, first + warps)):
            module.kernel(number, *arguments)
        self.launches.append((stream, warps))
        self.gpus_used.add(self.thread.contexts[-1])
        self._queue(stream, [id(module), *arguments])
        assert not module.set_bounds(0), "a lane used an unallocated or misaligned address"
        return (OK,)


def _clear_caches():
    for cached in (driver._start_driver, driver._open_gpu, driver.load_kernel):
        cached.cache_clear()


@contextmanager
def installed():
    """Replace the real driver with a MockDriver, and yield the mock."""
    mock = MockDriver()

    def release_while_installed(*arguments, release=driver.CudaDevice._release):
        if mock.is_installed:  # A handle that outlives this mock must not reach another driver.
            release(*arguments)

    with pytest.MonkeyPatch.context() as monkeypatch:
        mock.real_api = driver.api
        monkeypatch.setattr(driver, "api", lambda: mock)
        monkeypatch.setattr(driver.CudaDevice, "_release", release_while_installed)
        monkeypatch.setattr(driver, "PtxWarp", VectorWarp)
        monkeypatch.setattr(kind, "may_be_chosen", lambda: True)
        _clear_caches()
        try:
            yield mock
        finally:
            _clear_caches()
            mock.is_installed = False
            storage.resident_boards.clear()  # A later fork must not look for these boards.
        assert not mock.early_releases, "a handle was released while queued work still used it"
