"""Real PyTorch and JAX arrays on the CPU. The `frameworks` extra installs both libraries."""

import os
import subprocess
import sys

import numpy as np
import pytest

from conwaylab import LifeError, Pattern, World, animate, evolve, measure, settle
from tests.support import oracle
from tests.support.environment import import_required
from tests.support.rule_cases import DYING, FLASHING, LIFE, LOPSIDED, MANY_STATES, by_name

# The run under Wine installs neither library.
pytestmark = [pytest.mark.slow, pytest.mark.posix]


@pytest.fixture
def torch():
    return import_required("torch")


@pytest.fixture
def jax():
    return import_required("jax")


@pytest.fixture(params=["torch", "jax"])
def make_array(request):
    """Return a function that copies a NumPy array into a PyTorch or JAX array of a named type."""
    library = import_required(request.param)

    def make_array(cells, dtype="uint8"):
        if request.param == "torch":
            return library.tensor(cells).to(getattr(library, dtype))
        return library.device_put(cells, library.devices("cpu")[0]).astype(dtype)

    return make_array


def assert_result(result, given, expected):
    """Check that `result` is the same kind of array as `given`, and holds the expected cells."""
    assert (type(result), result.dtype, result.device) == (type(given), given.dtype, given.device)
    assert tuple(result.shape) == expected.shape
    assert result.tolist() == expected.tolist()


@pytest.mark.parametrize(
    "dtype", ["bool", "uint8", "int8", "int16", "int32", "uint32", "float16", "bfloat16", "float32"]
)
def test_each_type_comes_back_and_the_input_is_unchanged(dtype, make_array):
    board = LIFE.boards(9, 14)
    given = make_array(board, dtype)
    assert_result(evolve(given, 3), given, LIFE.after(board, 3, "dead"))
    assert given.tolist() == board.tolist()


@pytest.mark.parametrize("edges", ["dead", "torus"])
@pytest.mark.parametrize("case", [LOPSIDED, DYING, MANY_STATES, FLASHING], ids=by_name)
def test_batches_under_any_rule(case, edges, make_array):
    for shape, generations in [((2, 3, 7, 37), 2), ((1, 70, 45), 71)]:
        boards = case.boards(*shape)
        given = make_array(boards, "float32")
        expected = case.truly_after(boards, generations, edges)
        assert_result(evolve(given, generations, case.name, edges), given, expected)


def test_a_history_has_every_generation(make_array):
    boards = DYING.boards(3, 6, 11)
    given = make_array(boards, "int32")
    expected = np.stack([DYING.after(boards, generation, "torus") for generation in range(5)])
    assert_result(evolve(given, 4, DYING.name, "torus", history=True), given, expected)


@pytest.mark.parametrize("dtype", ["bool", "uint8", "float32"])
@pytest.mark.parametrize(
    "view",
    [lambda array: array.swapaxes(1, 2), lambda array: array[::2, 1:, ::3], lambda array: array[1]],
    ids=["transposed", "strided", "offset"],
)
def test_a_view_is_read_in_its_own_order(view, dtype, make_array):
    boards = LOPSIDED.boards(3, 9, 25)
    given = view(make_array(boards, dtype))
    assert_result(evolve(given, 2, LOPSIDED.name), given, LOPSIDED.after(view(boards), 2, "dead"))


@pytest.mark.parametrize("shape", [(0, 4, 5), (3, 0), (2, 0, 5)])
def test_an_empty_array_keeps_its_shape(shape, make_array):
    given = make_array(np.zeros(shape, np.uint8), "float32")
    assert_result(evolve(given, 2), given, np.zeros(shape))


@pytest.mark.parametrize("device", ["cpu", "gpu"])
def test_the_device_changes_only_where_it_runs(device, make_array, mock):
    boards = LIFE.boards(2, 9, 14)
    given = make_array(boards)
    assert_result(evolve(given, 3, device=device), given, LIFE.after(boards, 3, "dead"))
    assert bool(mock.launches) == (device == "gpu")


@pytest.mark.parametrize(
    ("case", "dtype", "state", "cause"),
    [
        (LIFE, "uint8", 2, "state 2 is not allowed in the 2-state rule"),
        (DYING, "int32", 6, "state 6 is not allowed"),
        (LIFE, "int32", 256, "state 256 is out of range"),
        (LIFE, "int8", -1, "state -1 is out of range"),
        (LIFE, "float32", -1, "state -1.0 is out of range"),
        (LIFE, "float32", 0.5, "state 0.5 is out of range"),
        (LIFE, "float32", np.nan, "state nan is out of range"),
        (LIFE, "complex64", 1, "bool, integer or float, not complex64"),
        (DYING, "bool", 1, "bool cannot hold the 6 states"),
    ],
    ids=by_name,
)
def test_one_wrong_cell_is_refused(case, dtype, state, cause, make_array):
    boards = case.boards(4, 5, 9).astype(np.float32)
    boards[-1, -1, -1] = state
    with pytest.raises(LifeError, match=cause):
        evolve(make_array(boards, dtype), rule=case.name)


def test_an_array_needs_two_axes(make_array):
    with pytest.raises(LifeError, match="2 or more axes"):
        evolve(make_array(np.ones(5, np.uint8)))


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int32"])
def test_worlds_and_patterns_take_an_array(dtype, make_array):
    board = LIFE.boards(9, 14)
    given = make_array(board, dtype)
    assert np.array_equal(World(given).step(3).to_numpy(), LIFE.after(board, 3, "dead"))
    assert set(Pattern.from_numpy(given)) == oracle.cells_of(board)


@pytest.mark.parametrize("dtype", ["int64", "float64"])
def test_a_tensor_may_have_64_bits(dtype, torch):
    board = LIFE.boards(9, 14)
    given = torch.tensor(board.astype(dtype))
    assert_result(evolve(given, 3), given, LIFE.after(board, 3, "dead"))


def test_a_broadcast_tensor_is_a_batch_of_equal_boards(torch):
    board = LIFE.boards(9, 14)
    given = torch.tensor(board).expand(3, 9, 14)
    assert_result(evolve(given, 3), given, LIFE.after(np.stack([board] * 3), 3, "dead"))


def test_a_tensor_that_requires_grad_gives_one_that_does_not(torch):
    board = LIFE.boards(9, 14)
    given = torch.tensor(board).float().requires_grad_()
    result = evolve(given, 3)
    assert_result(result, given, LIFE.after(board, 3, "dead"))
    assert given.requires_grad and not result.requires_grad


@pytest.mark.parametrize("generations", [0, 3])
def test_a_result_shares_no_memory_with_the_input_or_a_later_result(generations, torch):
    board = LIFE.boards(9, 14)
    given = torch.tensor(board)
    first, second = evolve(given, generations), evolve(given, generations)
    first.fill_(7)
    assert given.tolist() == board.tolist()
    assert_result(second, given, LIFE.after(board, generations, "dead"))


@pytest.mark.filterwarnings("ignore:.*nested tensors")
def test_sparse_meta_and_nested_tensors_are_refused(torch):
    dense = torch.tensor(LIFE.boards(9, 14))
    for given in (dense.to_sparse(), dense.to("meta"), torch.nested.nested_tensor([dense])):
        with pytest.raises(LifeError, match="needs a dense tensor"):
            evolve(given)


@pytest.mark.parametrize("transformation", ["jit", "vmap"])
def test_jax_cannot_trace_evolve(transformation, jax):
    with pytest.raises(LifeError, match="cannot be traced"):
        getattr(jax, transformation)(evolve)(LIFE.boards(2, 9, 14))


def test_torch_cannot_trace_evolve(torch):
    given = torch.tensor(LIFE.boards(2, 9, 14)).float()
    for function in (torch.vmap(evolve), torch.func.grad(lambda cells: evolve(cells).sum())):
        with pytest.raises(LifeError, match="cannot be traced"):
            function(given)


@pytest.mark.parametrize("dtype", ["bool", "uint8", "float32"])
@pytest.mark.parametrize(
    "function",
    [
        lambda cells: evolve(cells, 3),
        lambda cells: evolve(cells, 3, noise=0.1, seed=1),
        lambda cells: evolve(LIFE.boards(9, 14, seed=5), 3, fixed=cells),
        lambda cells: measure(cells, 3),
        lambda cells: settle(cells, 3).boards,
    ],
    ids=["plain", "noise", "fixed", "measure", "settle"],
)
def test_jit_may_close_over_an_array(function, dtype, jax):
    boards = LIFE.boards(2, 9, 14).astype(dtype)
    given = jax.numpy.asarray(boards)
    assert np.array_equal(jax.jit(lambda: function(given))(), function(boards))


def test_a_sharded_array_keeps_its_sharding():
    script = """if True:
        import jax, numpy as np, pytest, conwaylab as life
        from jax.sharding import NamedSharding, PartitionSpec
        boards = (np.random.default_rng(1).random((4, 9, 14)) < 0.4).astype("float32")
        sharding = NamedSharding(jax.make_mesh((2,), ("batch",)), PartitionSpec("batch"))
        given = jax.device_put(boards, sharding)
        for options in ({}, {"history": True}, {"rule": [["B3/S23"], ["B2/S"], ["B36/S23"]]}):
            result = life.evolve(given, 3, **options)
            assert np.array_equal(result, life.evolve(boards, 3, **options))
            assert result.sharding.shard_shape(result.shape) == (*result.shape[:-3], 2, 9, 14)
        with pytest.raises(life.LifeError, match="state 0.5 is out of range"):
            life.evolve(given / 2)"""
    import_required("jax")
    two_devices = {"JAX_PLATFORMS": "cpu", "JAX_NUM_CPU_DEVICES": "2"}
    subprocess.run([sys.executable, "-c", script], check=True, env=os.environ | two_devices)


def added_types():
    """Return each integer or float type that JAX adds to NumPy, with the most states it holds."""
    ml_dtypes, states = import_required("ml_dtypes"), np.arange(257, dtype=np.float32)
    counts = {}
    for name in ml_dtypes.__all__:
        if name.startswith(("int", "uint", "float", "bfloat")):
            with np.errstate(invalid="ignore", over="ignore"):
                is_kept = states.astype(name).astype(np.float32) == states
            counts[name] = 256 if is_kept.all() else int(is_kept.argmin())
    return counts


def test_a_narrow_type_holds_every_state_of_the_rule_or_is_refused():
    for name, count in added_types().items():
        if count >= 2:
            cells = np.zeros((5, 3 * count), np.uint8)
            cells[2, ::3] = np.arange(count)
            result = evolve(cells.astype(name), 1, f"/2/{count}")
            expected = np.where(cells, (cells.astype(int) + 1) % count, 0)
            assert (result.dtype, result.astype(int).tolist()) == (name, expected.tolist())
        if 1 <= count < 256:
            with pytest.raises(LifeError, match=f"{name} cannot hold the {count + 1} states"):
                evolve(np.zeros((3, 4), name), 1, f"/2/{count + 1}")


@pytest.mark.parametrize("dtype", ["bfloat16", "float8_e4m3fn", "float8_e5m2", "int4", "uint4"])
def test_a_type_that_jax_adds_works_wherever_an_array_does(dtype, jax):
    board = LIFE.boards(9, 14)
    expected = LIFE.after(board, 3, "dead")
    for given in (array := jax.numpy.asarray(board).astype(dtype), np.asarray(array)):
        for result in (evolve(given, 3), evolve(given, 3, ["B3/S23"])[0]):
            assert (result.dtype, result.tolist()) == (dtype, expected.tolist())
        assert np.array_equal(World(given).step(3).to_numpy(), expected)
        assert np.array_equal(evolve(board, 3, fixed=given), evolve(board, 3, fixed=board))
        assert animate(given[None])._repr_html_() == animate(board[None])._repr_html_()
    with pytest.raises(LifeError, match="state -1 is out of range"):
        evolve(jax.numpy.full((3, 4), -1, "int4"))


@pytest.mark.parametrize("name", ["torch", "jax.numpy"])
def test_experiments_take_and_give_the_same_kind_of_array(name):
    module = import_required(name)
    boards = np.random.default_rng(1).random((3, 9, 14)) < 0.4
    given = module.asarray(boards.astype(np.float32))
    options = {"rule": ["B3/S23", "B36/S23", "B2/S"], "synchrony": 0.8, "seed": 1}
    theirs, ours = {**options, "fixed": given[0]}, {**options, "fixed": boards[0]}
    for result, expected in [
        (
            evolve(given, 6, history=True, every=4, **theirs),
            evolve(boards, 6, history=True, every=4, **ours),
        ),
        (settle(given, 6, **theirs).boards, settle(boards, 6, **ours).boards),
    ]:
        assert (type(result), result.dtype) == (type(given), given.dtype)
        assert np.array_equal(result, expected)
    assert np.array_equal(measure(given, 6, **theirs), measure(boards, 6, **ours))
