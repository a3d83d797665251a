"""`evolve` on arrays: as bytes, on grids, over cycles, and with the true cells under B0."""

import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pytest

from conwaylab import LifeError, World, evolve
from conwaylab.compiler.cpu.target import host_targets
from conwaylab.engines.grid import bytewise, layout, plan
from tests.support.rule_cases import DYING, FLASHING, INVERTED, LIFE, LOPSIDED, MANY_STATES, by_name

SHAPES = [(1, 1), (1, 40), (41, 1), (3, 7, 5), (2, 2, 9, 32), (5, 33), (2, 13, 100), (23, 3001)]

pytestmark = pytest.mark.usefixtures("each_way")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("cpu", "case"),
    [
        *((cpu, LOPSIDED) for cpu in host_targets()),
        *(("", c) for c in (DYING, FLASHING, MANY_STATES)),
    ],
    ids=by_name,
)
def test_a_few_generations_and_their_history(cpu, case, monkeypatch):
    monkeypatch.setenv("CONWAYLAB_CPU", cpu)
    for shape in SHAPES:
        for edges in ("dead", "torus"):
            boards = case.boards(*shape)
            boards.flags.writeable = False
            frames = [case.after(boards, n, edges) for n in range(4)]
            options = {"rule": case.name, "edges": edges, "complement": True}
            assert np.array_equal(evolve(boards, 3, **options), frames[3])
            assert np.array_equal(evolve(boards, 3, history=True, **options), frames)


@pytest.mark.parametrize("board", ["K9*,7", "K10,8*+1", "T37+5,6", "T9,8-3", "C35,4", "S9"])
def test_twisted_edges_agree_with_a_world(board):
    rule = f"{LOPSIDED.name}:{board}"
    boards = LIFE.boards(3, *World(None, rule).size[::-1])
    expected = [World(each, rule).step(5).to_numpy() for each in boards]
    assert np.array_equal(evolve(boards, 5, rule), expected)


@pytest.mark.parametrize("cores", [1, 3])
def test_long_calls_are_cut_into_pieces(cores, monkeypatch):
    monkeypatch.setattr(bytewise, "core_count", lambda: cores)
    monkeypatch.setattr(bytewise, "_VECTORS_PER_THREAD", 10)
    monkeypatch.setattr(bytewise, "_VECTORS_PER_CALL", 30)
    bytewise.bytewise_stepper_for.cache_clear()
    boards, options = FLASHING.boards(7, 9, 13), {"rule": FLASHING.name, "complement": True}
    frames = [FLASHING.after(boards, n, "dead") for n in range(9)]
    assert np.array_equal(evolve(boards, 8, history=True, **options), frames)
    assert all(np.array_equal(evolve(boards, n, **options), frames[n]) for n in (1, 7))
    bytewise.bytewise_stepper_for.cache_clear()


def test_a_board_too_long_to_stay_as_bytes():
    boards = LIFE.boards(2, 3, 70_001)
    frames = [LIFE.after(boards, n, "torus") for n in range(3)]
    assert np.array_equal(evolve(boards, 2, edges="torus", history=True), frames)


@pytest.mark.parametrize("dtype", ["bool", "int8", ">i4", "uint64", "float16", "float64"])
def test_the_type_comes_back_and_the_array_is_new(dtype):
    boards = LIFE.boards(12, 2, 9).astype(dtype).T[::-1]
    for generations in (0, 2):
        after = evolve(boards, generations)
        assert (after.dtype, np.shares_memory(after, boards)) == (boards.dtype, False)
        assert np.array_equal(after, LIFE.after(boards, generations, "dead"))


def test_any_byte_but_zero_is_true():
    """Pillow stores True as 255 in the arrays of its black-and-white pictures."""
    board = LIFE.boards(6, 9)
    assert np.array_equal(evolve((255 * board).view(bool)), LIFE.after(board, 1, "dead"))


def test_threads_share_a_shape():
    boards = LIFE.boards(64, 50, 70)
    with ThreadPoolExecutor(4) as pool:
        stepped = list(pool.map(lambda board: evolve(board, 8), boards))
    assert np.array_equal(stepped, LIFE.after(boards, 8, "dead"))


def test_a_shape_is_laid_out_once(monkeypatch):
    board = LIFE.boards(300, 411)
    evolve(board, 99), World(board).step()
    monkeypatch.setattr(layout, "cut_into", None)
    monkeypatch.setattr(plan, "plan_moves", None)
    assert np.array_equal(evolve(board[::-1], 98), World(board[::-1]).step(98).to_numpy())


def far_future(case, board, generations):
    """Step a torus with the oracle, two generations at a time, skipping any cycle."""
    seen = {}
    while board.tobytes() not in seen:
        seen[board.tobytes()] = 2 * len(seen), board
        board = case.after(board, 2, "torus")
    start = seen[board.tobytes()][0]
    return case.after(board, (generations - start) % (2 * len(seen) - start), "torus")


@pytest.mark.parametrize("device", [None, "gpu"])
def test_each_board_skips_its_own_cycle(device, request):
    if device:
        request.getfixturevalue("mock")
    boards = LIFE.boards(6, 5, 7)
    boards[0] = np.pad([[0, 1, 0], [0, 0, 1], [1, 1, 1]], ((0, 2), (0, 4)))  # a period of 140
    expected = [far_future(LIFE, board, 10**30 + 11) for board in boards]
    assert np.array_equal(evolve(boards, 10**30 + 11, edges="torus", device=device), expected)


@pytest.mark.parametrize("generations", [20_001, 10**30 + 1])
def test_cycles_keep_the_phase(generations):
    boards = FLASHING.boards(3, 4, 5)
    stepped = evolve(boards, generations, FLASHING.name, "torus", complement=True)
    assert np.array_equal(stepped, [far_future(FLASHING, each, generations) for each in boards])


@pytest.mark.slow
@pytest.mark.parametrize("edges", ["dead", "torus"])
@pytest.mark.parametrize(
    ("case", "device", "cpu"),
    [(FLASHING, None, ""), (INVERTED, None, list(host_targets())[-1]), (FLASHING, "gpu", "")],
    ids=by_name,
)
def test_the_true_cells_under_b0(case, device, cpu, edges, request, monkeypatch):
    monkeypatch.setenv("CONWAYLAB_CPU", cpu)
    if device:
        request.getfixturevalue("mock")
    options = {"rule": case.name, "edges": edges, "device": device}
    for shape, generations in [((2, 7, 37), 3), ((200, 5, 6), 71), ((1, 70, 301), 91)]:
        expected = case.truly_after(boards := case.boards(*shape), generations, edges)
        assert np.array_equal(evolve(boards, generations, **options), expected)
        assert np.array_equal(
            evolve(evolve(boards, 1, **options), generations - 1, **options), expected
        )


@pytest.mark.parametrize("name", ["torch", "jax"])
def test_an_array_on_the_cpu_comes_back_as_its_own_kind(name, monkeypatch):
    """A stand-in has what `evolve` uses, since only the slow tests have the real libraries."""

    class Array:
        layout, is_meta, is_nested, is_cuda = "strided", False, False, False
        device = mock.Mock(**{"client.platform_version": "cpu"})

        def __init__(self, cells, device=None):
            self.cells, self.shape, self.dtype = cells, cells.shape, cells.dtype

        def astype(self, kind):
            return Array(self.cells.astype(kind)) if isinstance(kind, str) else self

        def devices(self):
            return {self.device}

        def __array__(self, dtype=None, copy=None):
            return self.cells

        to = astype
        detach = contiguous = cpu = data_ptr = block_until_ready = lambda self: self

    names = {
        "ensure_compile_time_eval": nullcontext,
        "strided": "strided",
        "uint8": "uint8",
        "bool": "bool",
        "core": SimpleNamespace(Tracer=()),
    }
    makers = dict.fromkeys(["Tensor", "Array", "from_numpy", "device_put"], Array)
    monkeypatch.setitem(sys.modules, name, SimpleNamespace(**names, **makers))
    board = LIFE.boards(5, 8).astype(bool)
    stepped = evolve(Array(board), 3)
    assert (type(stepped), stepped.dtype) == (Array, bool)
    assert np.array_equal(stepped, LIFE.after(board, 3, "dead"))


def test_a_world_is_not_taken_for_its_array():
    with pytest.raises(LifeError, match="has step"):
        evolve(World(size=(4, 3), edges="torus"))
