"""The wrapper round NVIDIA's driver: its failures, its finalisers, and the real bindings."""

import inspect
import sys
from ctypes.util import find_library

import numpy as np
import pytest

from conwaylab import LifeError, World, evolve
from conwaylab.engines.gpu import driver
from conwaylab.engines.gpu.boards import GpuBoards
from conwaylab.engines.gpu.driver import DeviceMemory, on_gpu
from conwaylab.engines.gpu.layout import GpuLayout
from tests.support.environment import import_required
from tests.support.mock_gpu import MockDriver, Result
from tests.support.rule_cases import LIFE


def lack_the_extra(mock, monkeypatch):
    monkeypatch.setitem(sys.modules, "cuda.bindings.driver", None)
    # The mock puts `api` back. `monkeypatch` would do so later, and so leave the mock installed.
    driver.api = mock.real_api.__wrapped__


def raising(function, error):
    """Return a fault in which one of the bindings raises an error."""

    def binding(*arguments):
        raise error

    return lambda mock, _: setattr(mock, function, binding)


def setting(name, value):
    return lambda mock, _: setattr(mock, name, value)


# Each error that is raised here is worded as some version of cuda-bindings words it.
FAILURES = [
    (r"pip install 'conwaylab\[gpu\]'", lack_the_extra),
    *(
        (cause, raising("cuDriverGetVersion", RuntimeError(message)))
        for cause, message in [
            ("none is installed", "Failed to dlopen libcuda.so.1"),
            ("none is installed", '"cuda" is an NVIDIA driver library and can only be found via'),
            ("too old: update", "Failed to get cuGetProcAddress_v2"),
        ]
    ),
    ("too old: update", raising("cuMemAlloc", RuntimeError('Function "cuMemAlloc_v2" not found'))),
    ("too old: update", raising("cuInit", RuntimeError("function cuInit is not found"))),
    ("too old: update it to version 580", setting("version", 11_080)),
    ("no NVIDIA GPU", setting("init_result", Result.CUDA_ERROR_NO_DEVICE)),
    *(
        ("an unknown error: 4242", raising(function, error))
        for function in ("cuInit", "cuCtxPushCurrent", "cuModuleLoadData", "cuLaunchKernel")
        for error in (KeyError(4242), ValueError("4242 is not a valid CUresult"))
    ),
    ("Mock 1000 is too old", lambda mock, _: mock.attributes.update(COMPUTE_CAPABILITY_MAJOR=6)),
    ("GPU is full: starting", setting("capacity", 9)),
    ("GPU is full: a 70x45 board needs another", setting("capacity", driver.SCRATCH_BYTES + 600)),
]


@pytest.mark.parametrize(("cause", "fault"), FAILURES, ids=[cause for cause, _ in FAILURES])
def test_a_failure_is_one_line_and_auto_hides_it(cause, fault, mock, eager_auto, monkeypatch):
    fault(mock, monkeypatch)
    world = World(cells := LIFE.boards(45, 70), edges="torus", engine="gpu")
    for attempt in (world.step, lambda: evolve(cells, device="gpu")):
        with pytest.raises(LifeError, match=cause) as caught:
            attempt()
        assert "\n" not in str(caught.value)
    assert (world.generation, np.array_equal(world.to_numpy(), cells)) == (0, True)
    expected = World.random((70, 45), 0.4, 1, engine="grid").step(90_000)
    world = World.random((70, 45), 0.4, 1).step(90_000)
    assert (world.engine, world.pattern) == ("grid", expected.pattern)


def test_memory_is_freed_only_after_the_work_that_is_queued_on_it(mock):
    with on_gpu() as stream:
        memory = DeviceMemory(stream.gpu, 64, "a test")
        stream.clear(memory.address, 64)
        del memory
        assert (mock.used, mock.early_releases) == (driver.SCRATCH_BYTES, [])


def test_a_kernel_is_unloaded_only_after_it_has_run_on_the_callers_stream(mock):
    with on_gpu(caller_stream=77) as stream:
        scratch = stream.gpu.scratch.address
        GpuBoards(stream, GpuLayout(32, 2, 1, 1), scratch).unpack(scratch + 256)
    assert mock.queued
    driver.load_kernel.cache_clear()
    assert (mock.queued, mock.early_releases) == ([], [])


@pytest.mark.filterwarnings("error")  # pytest turns an error in a finaliser into a warning.
def test_a_failed_gpu_makes_no_noise_in_a_finaliser(mock, monkeypatch):
    with on_gpu() as stream:
        memory = DeviceMemory(stream.gpu, 64, "a test")
    for function in ("cuCtxSynchronize", "cuCtxPopCurrent"):
        raising(function, KeyError(4242))(mock, monkeypatch)
    del memory
    assert mock.used == driver.SCRATCH_BYTES + 64


@pytest.fixture
def bindings():
    return import_required("cuda.bindings.driver")


@pytest.mark.slow
@pytest.mark.linux
def test_the_mock_has_the_functions_and_the_codes_of_the_real_bindings(bindings):
    for name, function in vars(MockDriver).items():
        if name.startswith("cu"):
            parameters = inspect.signature(getattr(bindings, name)).parameters
            inspect.signature(function).bind("self", *parameters)
    assert {*Result.__members__, *driver._MESSAGES} <= set(bindings.CUresult.__members__)


@pytest.mark.slow
@pytest.mark.linux
def test_a_missing_driver_never_looks_like_an_old_one(bindings):
    if find_library("cuda"):
        pytest.skip("this computer has NVIDIA's driver")
    for _ in range(2):
        with pytest.raises(LifeError, match="none is installed"):
            evolve([[1]], device="gpu")
