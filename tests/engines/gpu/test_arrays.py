"""`evolve` with a device, with history and with other frameworks' arrays, and `sweep` on a GPU."""

import sys
from unittest.mock import Mock

import numpy as np
import pytest

from conwaylab import LifeError, evolve, settle, sweep
from conwaylab.engines.gpu import array_stepping, board_batch, kind
from conwaylab.searches import sweep as sweeping
from conwaylab.searches import sweep_batch
from tests.support.environment import import_required
from tests.support.mock_frameworks import mock_cupy, put_jax_on_mock
from tests.support.rule_cases import DYING, FLASHING, LIFE, MANY_STATES, by_name


def frames_of(case, boards, generations, edges):
    return np.array([case.after(boards, n, edges) for n in range(generations + 1)])


@pytest.mark.slow
@pytest.mark.parametrize("device", [None, "cpu", "gpu"])
@pytest.mark.parametrize("case", [LIFE, DYING, FLASHING], ids=by_name)
def test_history(case, device, each_gpu, monkeypatch):
    monkeypatch.setattr(array_stepping, "_MAX_GROUP_CELLS", 2500)
    for shape, generations in [((2, 3, 9, 64), 5), ((45, 70), 2), ((3, 4), 0), ((0, 3, 4), 2)]:
        boards = case.boards(*shape).astype(np.int16)
        frames = evolve(
            boards, generations, case.name, "torus", history=True, device=device, complement=True
        )
        assert (type(frames), frames.dtype) == (np.ndarray, np.int16)
        assert np.array_equal(frames, frames_of(case, boards, generations, "torus"))


@pytest.mark.parametrize("dtype", ["bool", "float32", "uint64"])
def test_any_view_of_any_type(dtype, each_gpu):
    boards = LIFE.boards(70, 4, 45).astype(dtype).transpose(1, 2, 0)[::-2]
    stepped = evolve(boards, 3, device="gpu")
    assert (stepped.dtype, stepped.tolist()) == (dtype, LIFE.after(boards, 3, "dead").tolist())


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"device": "cuda"}, "unknown device 'cuda': choose cpu or gpu"),
        ({"history": "no"}, "history must be True or False"),
        ({"device": "gpu", "edges": "klein"}, "gpu engine runs on .* not on the 2x1 Klein bottle"),
        ({"history": True, "generations": 10**30}, "would not fit in memory"),
        ({"history": True, "generations": 10**15}, "a history of 2.00000e15 cells"),
        ({"array": np.array([[0.5]])}, "state 0.5 is out of range"),
        ({"array": np.array([[np.nan]])}, "state nan is out of range"),
        ({"array": [[2]], "device": "gpu"}, "state 2 is not allowed"),
    ],
)
def test_bad_arguments_are_refused(options, cause):
    with pytest.raises(LifeError, match=cause):
        evolve(**{"array": [[1, 0]]} | options)


@pytest.fixture
def cupy(mock, monkeypatch):
    monkeypatch.setitem(sys.modules, "cupy", module := mock_cupy(mock))
    return module


@pytest.fixture(
    params=[
        "mock cupy",
        pytest.param("jax on the mock", marks=[pytest.mark.slow, pytest.mark.posix]),
        *(pytest.param(name, marks=pytest.mark.gpu) for name in ("torch", "cupy", "jax")),
    ]
)
def framework(request, monkeypatch):
    """Return functions that take a NumPy array to the GPU and bring one back."""
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    if (name := request.param) == "jax on the mock":
        mock = request.getfixturevalue("mock")
        return put_jax_on_mock(import_required("jax"), mock, monkeypatch), np.asarray
    module = request.getfixturevalue("cupy") if name == "mock cupy" else pytest.importorskip(name)
    if name == "torch":
        return lambda array: module.tensor(array).cuda(), lambda array: array.cpu().numpy()
    if name == "jax":
        return module.device_put, np.asarray
    return module.asarray, module.ndarray.get


@pytest.mark.slow
@pytest.mark.parametrize("case", [LIFE, DYING, MANY_STATES], ids=by_name)
def test_an_array_on_the_gpu_is_stepped_there(case, framework, monkeypatch):
    upload, download = framework
    monkeypatch.setattr("conwaylab.arrays.evolve._step_on_host", None)
    for shape in [(3, 2, 32, 32), (45, 70)]:
        for dtype in ["uint8", "int32", "float32", *["bool"] * (case is LIFE)]:
            given = upload(boards := case.boards(*shape).astype(dtype))
            stepped = evolve(given, 4, case.name, "torus", device="gpu")
            assert (type(stepped), stepped.dtype) == (type(given), given.dtype)
            assert np.array_equal(download(stepped), case.after(boards, 4, "torus"))
            assert np.array_equal(download(given), boards)
        frames = evolve(given[..., 1:, ::2], 2, case.name, history=True, device="gpu")
        assert np.array_equal(download(frames), frames_of(case, boards[..., 1:, ::2], 2, "dead"))


def test_an_array_at_an_odd_address(framework):
    upload, download = framework
    cells = LIFE.boards(1 + 8 * 32)
    stepped = evolve(upload(cells)[1:].reshape(8, 32), 2, device="gpu")
    assert np.array_equal(download(stepped), LIFE.after(cells[1:].reshape(8, 32), 2, "dead"))


def test_the_result_is_the_same_kind_of_array(framework):
    upload, download = framework
    given = upload(boards := LIFE.boards(9, 12))
    for options in ({}, {"device": "cpu"}, {"edges": "klein"}):
        stepped = evolve(given, 3, **options)
        assert (type(stepped), stepped.device) == (type(given), given.device)
        assert np.array_equal(download(stepped), evolve(boards, 3, **options))
    assert evolve(upload(np.zeros((0, 4, 4), np.uint8)), device="gpu").shape == (0, 4, 4)


@pytest.mark.parametrize("width", [32, 33])
@pytest.mark.parametrize(
    ("case", "dtype", "state", "cause"),
    [
        (LIFE, "uint8", 2, "state 2 is not allowed in the 2-state rule"),
        (DYING, "uint8", 6, "state 6 is not allowed"),
        (DYING, "uint8", 255, "state 255 is not allowed"),
        (LIFE, "int32", 256, "state 256 is out of range"),
        (LIFE, "int8", -1, "state -1 is out of range"),
        (LIFE, "float32", 0.5, "state 0.5 is out of range"),
        (DYING, "bool", 1, "bool cannot hold the 6 states"),
    ],
)
def test_one_wrong_state_on_the_gpu(case, dtype, state, cause, width, framework):
    boards = case.boards(40, 5, width).astype(dtype)
    boards[-1, -1, -1] = state
    with pytest.raises(LifeError, match=cause):
        evolve(framework[0](boards), rule=case.name)


def test_evolve_uses_only_the_callers_stream_and_memory(mock, cupy):
    given = cupy.asarray(boards := LIFE.boards(3, 32, 32) > 0)
    evolve(given, 5)
    assert ({stream for stream, _ in mock.launches}, mock.waits) == ({77}, 0)
    mock.capacity = 100
    with pytest.raises(LifeError, match=r"device is full: .*allocating 3,072 bytes"):
        evolve(given, 5, device="gpu")
    assert np.array_equal(evolve(given, 5).get(), LIFE.after(boards, 5, "dead"))


def test_a_very_long_run_skips_its_cycles(framework):
    upload, download = framework
    boards = LIFE.boards(3, 9, 12)
    stepped = evolve(upload(boards), 10**30 + 1, edges="torus", device="gpu")
    assert np.array_equal(download(stepped), evolve(boards, 10**30 + 1, edges="torus"))


@pytest.mark.parametrize("generations", [3, 2**20 + 3])
def test_an_array_on_the_second_gpu_is_stepped_there(generations, mock, cupy):
    boards = LIFE.boards(3, 9, 12).astype(np.float32)
    with cupy.cuda.Device(1):
        given = cupy.asarray(boards)
    stepped = evolve(given, generations)
    assert np.array_equal(stepped.get(), evolve(boards, generations))
    assert (stepped.device.id, mock.gpus_used) == (1, {1})
    assert {stream for stream, _ in mock.launches} == {77}


def test_what_the_cpu_steps_goes_back_to_the_second_gpu(cupy):
    with cupy.cuda.Device(1):
        given = cupy.asarray(LIFE.boards(3, 9, 12).astype(np.float32))
    results = evolve(given, edges="klein"), evolve(given, noise=0.1), settle(given, 5).boards
    assert [result.device.id for result in results] == [1, 1, 1]


@pytest.mark.parametrize(
    "error",
    [
        RuntimeError("CUDA out of memory. Tried to allocate 2.00 GiB."),  # PyTorch
        MemoryError("Out of memory allocating 2,147,483,648 bytes"),  # CuPy
        RuntimeError("RESOURCE_EXHAUSTED: Out of memory while trying to allocate 2GiB"),  # JAX
        ValueError("RESOURCE_EXHAUSTED: Failed to allocate request for 2GiB\nPeak buffers:"),
    ],
    ids=lambda error: str(error)[:30],
)
def test_a_full_device_is_one_line_however_its_framework_says_so(error, cupy):
    given = cupy.asarray(boards := LIFE.boards(3, 9, 12))
    cupy.empty = Mock(side_effect=error)
    assert np.array_equal(evolve(given, 5).get(), LIFE.after(boards, 5, "dead"))
    cupy.asarray = cupy.empty  # Now there is no room even for a result from the CPU.
    for options in ({"device": "gpu"}, {}, {"noise": 0.1}):
        with pytest.raises(LifeError, match=r"^the array's device is full: .*2.*$"):
            evolve(given, 5, **options)


def test_another_error_of_a_framework_is_not_taken_for_a_full_device(cupy):
    cupy.empty = Mock(side_effect=ValueError("something else"))
    with pytest.raises(ValueError, match=r"^something else$"):
        evolve(cupy.asarray(LIFE.boards(9, 12)))


@pytest.mark.slow
@pytest.mark.posix
@pytest.mark.parametrize("dtype", ["bool", "uint8", "bfloat16"])
def test_jit_may_close_over_an_array_on_the_gpu(dtype, mock, monkeypatch):
    jax = import_required("jax")
    given = put_jax_on_mock(jax, mock, monkeypatch)(boards := LIFE.boards(9, 12)).astype(dtype)
    stepped = jax.jit(lambda: evolve(given, 3, device="gpu"))()
    assert (stepped.dtype, stepped.tolist()) == (dtype, LIFE.after(boards, 3, "dead").tolist())


@pytest.mark.gpu
def test_evolve_queues_behind_other_work_on_a_busy_stream():
    torch = pytest.importorskip("torch")
    boards = LIFE.boards(500, 32, 32) > 0
    source = torch.tensor(boards).cuda()
    evolve(source, 9)
    with torch.cuda.stream(stream := torch.cuda.Stream()):
        given = torch.zeros_like(source)
        evolve(given, 9).clone()  # so that the allocator has all that it will need
        torch.cuda._sleep(500_000_000)
        given.copy_(source)
        stepped = evolve(given, 9).clone()
    stream.synchronize()
    assert np.array_equal(stepped.cpu().numpy(), LIFE.after(boards, 9, "dead"))


@pytest.mark.gpu
def test_tensors_on_the_cpu_and_tracers():
    torch, jax = pytest.importorskip("torch"), pytest.importorskip("jax")
    given = torch.tensor(boards := LIFE.boards(9, 12))
    assert type(evolve(given)) is torch.Tensor
    for stepped in (evolve(given, device="gpu"), evolve(given.float().requires_grad_())):
        assert stepped.is_cpu
        assert np.array_equal(stepped, LIFE.after(boards, 1, "dead"))
    with pytest.raises(LifeError, match="needs a dense tensor"):
        evolve(given.to_sparse())
    with pytest.raises(LifeError, match="cannot be traced"):
        jax.jit(evolve)(boards)


@pytest.fixture
def batches(monkeypatch):
    """Collect the endings of each batch that a sweep steps on the GPU."""
    seen = []

    def endings(*arguments, find=sweep_batch.find_endings):
        seen.append(find(*arguments))
        return seen[-1]

    monkeypatch.setattr(sweep_batch, "find_endings", endings)
    monkeypatch.setattr(sweeping, "_MIN_BATCH_BOARDS", 8)
    return seen


def on_cpu(*arguments, **options):
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(kind, "may_be_chosen", lambda: False)
        return sweep(*arguments, **options)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("case", "edges", "generations"),
    [
        (LIFE, "torus", 3000),
        (LIFE, "dead", 61),
        (LIFE, "dead", 0),
        (FLASHING, "torus", 101),
        (DYING, "dead", 150),
    ],
    ids=by_name,
)
def test_a_sweep_has_the_cpus_records(case, edges, generations, each_gpu, batches):
    arguments = case.name, [0.1, 0, 0.4], 9
    options = {"size": (13, 10), "edges": edges, "generations": generations, "workers": 1}
    options["complement"] = True
    assert sweep(*arguments, **options) == on_cpu(*arguments, **options)
    assert [sum(map(bool, each)) for each in batches] == [27]


def test_a_sweep_leaves_doubtful_boards_to_the_cpu(mock, batches, monkeypatch):
    def weak_checksums(self, measure=board_batch.GpuBatch.measure):
        return (found := measure(self))._replace(checksums=found.checksums % 200)

    monkeypatch.setattr(board_batch.GpuBatch, "measure", weak_checksums)
    options = {"seeds": 24, "size": (13, 10), "generations": 200, "workers": 1}
    assert sweep(**options) == on_cpu(**options)
    assert {bool(ending) for ending in batches[0]} == {True, False}
    mock.capacity = 0
    assert sweep(**options) == on_cpu(**options)


@pytest.mark.gpu
def test_a_sweep_on_dask_workers():
    from distributed import Client, LocalCluster

    def kernel_cache_hits():
        from conwaylab.engines.gpu.driver import load_kernel

        return load_kernel.cache_info().hits

    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        records = sweep(seeds=70, size=(40, 24), scheduler=client)
        assert any(client.run(kernel_cache_hits).values())
    assert records == on_cpu(seeds=70, size=(40, 24))
