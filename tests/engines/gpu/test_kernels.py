"""Every kernel against an oracle, in shapes that the plan would not choose for small boards."""

import random
import subprocess
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

from conwaylab import Pattern, World, evolve
from conwaylab.core import bitmap
from conwaylab.core.board import make_board
from conwaylab.engines.gpu import boards as boards_module
from conwaylab.engines.gpu import driver, plan
from conwaylab.engines.gpu.board_batch import GpuBatch
from conwaylab.engines.gpu.boards import GpuBoards
from conwaylab.engines.gpu.driver import DeviceMemory
from conwaylab.engines.gpu.kernels import arrays, reading, soup, stepping, writing
from conwaylab.engines.gpu.layout import EdgeHandling
from conwaylab.engines.protocol import EngineSetup
from conwaylab.rules.registry import parse_rule
from tests.support.environment import require
from tests.support.rule_cases import (
    DYING,
    EMPTY,
    FLASHING,
    INVERTED,
    LIFE,
    LOPSIDED,
    MANY_STATES,
    STILL,
    by_name,
)

both_edges = pytest.mark.parametrize("edges", ["torus", "dead"])


def batch_of(boards, case, edges):
    setup = EngineSetup(parse_rule(case.name), make_board(boards.shape[:0:-1], edges))
    return GpuBatch.from_bitmaps([bitmap.pack(board) for board in boards], setup)


def check_passes(case, edges, shape, choose):
    boards = case.boards(*shape)
    batch, checked = batch_of(boards, case, edges), 0
    for step in choose(batch.job):
        phase = checked % 2 * (step.writer is stepping.step_windows)
        expected = batch_of(case.after(boards, step.generations, edges, phase), case, edges)
        with driver.on_gpu() as stream:
            size = batch.job.layout.nbytes
            result = DeviceMemory(stream.gpu, size, "a test")
            stream.write(np.full(size, 0xFF, np.uint8), result.address)
            step.run(stream, (batch.buffer.address, result.address), phase, 1)
            ours, theirs = (
                stream.read(each.address, np.empty(size, np.uint8))
                for each in (result, expected.buffer)
            )
        assert np.array_equal(ours, theirs), (shape, step.constants, step.generations, step.shape)
        checked += 1
    assert checked


@pytest.mark.slow
@both_edges
@pytest.mark.parametrize("case", [LIFE, DYING, FLASHING, LOPSIDED], ids=by_name)
def test_windows_of_any_shape(case, edges, each_gpu):
    rng = random.Random(1)

    def choose_passes(job):
        for max_generations in (1, 5, 21):
            steps = [
                each
                for each in plan._window_passes(job, max_generations)
                if each.constants[1] == depth
            ]
            whole = [each for each in steps if not each.constants[0].has_halo]
            yield from (rng.choice(group) for group in (steps, whole, whole[-1:]) if group)

    depth = 4 if case is LIFE else 2
    sizes = [(1, 1), (2, 3), (3, 2), (15, 4), (17, 40), (31, 5), (32, 8), (33, 67), (47, 1)]
    for width, height in [*sizes, (49, 12), (64, 20), (96, 7), (1024, 4), (1057, 9)]:
        check_passes(case, edges, (3, height, width), choose_passes)


@pytest.mark.slow
@both_edges
@pytest.mark.parametrize("case", [LIFE, DYING, FLASHING, LOPSIDED], ids=by_name)
def test_bands_of_any_height(case, edges, each_gpu):
    def choose_passes(job):
        step, height = next(plan._band_passes(job, 16)), job.layout.height
        for rows in {height, 7, 20}:
            shape = step.shape | {"band_rows": rows, "bands_down": -(-height // rows)}
            warps = shape["bands_across"] * shape["bands_down"] * job.layout.boards
            yield step._replace(shape=shape, warps=warps)

    for width, height in [(1, 1), (5, 2), (47, 45), (992, 3), (993, 8), (1024, 41), (2001, 6)]:
        check_passes(case, edges, (2, height, width), choose_passes)


@pytest.mark.slow
@both_edges
@pytest.mark.parametrize("case", [LIFE, MANY_STATES, INVERTED, STILL, EMPTY], ids=by_name)
def test_the_plans_own_choices(case, edges, each_gpu):
    for shape in [(70, 32, 32), (2, 35, 70)]:
        boards = case.boards(*shape)
        stepped = evolve(boards, 19, case.name, edges, device="gpu", complement=True)
        assert np.array_equal(stepped, case.after(boards, 19, edges))


@pytest.mark.parametrize("case", [LIFE, DYING], ids=by_name)
@pytest.mark.parametrize("size", [(1, 1), (33, 70), (1100, 19), (7, 9000)])
def test_measurements(case, size, each_gpu):
    boards = np.zeros((5, *size[::-1]), np.uint8)
    boards[0] = boards[1] = case.boards(*size[::-1])
    boards[2, -1, -1] = case.states - 1
    boards[3, size[1] // 3 : -1, size[0] // 2 :][:4, :40] = 1
    measured = batch_of(boards, case, "dead").measure()
    assert measured.populations.tolist() == np.count_nonzero(boards, axis=(1, 2)).tolist()
    assert measured.highest_states.tolist() == boards.max(axis=(1, 2)).tolist()
    for board, corners, checksum in zip(boards, measured.corners, measured.checksums, strict=True):
        assert (measured.checksums == checksum).tolist() == (boards == board).all((1, 2)).tolist()
        if board.any():
            y, x = np.nonzero(board)
            assert corners.tolist() == [x.min(), y.min(), x.max() + 1, y.max() + 1]


@pytest.mark.parametrize("case", [LIFE, DYING], ids=by_name)
def test_rasters_at_every_zoom(case, each_gpu, monkeypatch):
    monkeypatch.setattr(boards_module, "SCRATCH_BYTES", 1000)
    board = case.boards(301, 523) * (np.random.default_rng(2).random((301, 523)) < 0.002)
    batch = batch_of(board[None], case, "dead")
    for zoom in [*range(11), 4000]:
        for view in map(bitmap.Rect._make, [(-2, -1, 90, 50), (1, 2, 9, 7), (-9, 0, 9, 3)]):
            expected = np.zeros((view.height, view.width), np.uint8)
            for y, x in np.argwhere(board).tolist():
                row, column = (y >> zoom) - view.y, (x >> zoom) - view.x
                if 0 <= row < view.height and 0 <= column < view.width:
                    expected[row, column] = 1 if zoom else board[y, x]
            with driver.on_gpu() as stream:
                picture = GpuBoards(stream, batch.job.layout, batch.buffer.address).raster(
                    view, zoom
                )
            assert np.array_equal(picture, expected), (zoom, view)


@pytest.mark.parametrize(
    ("size", "region", "density"),
    [
        ((1, 1), None, 1),
        ((70, 9), None, 0),
        ((130, 41), None, 0.37),
        ((203, 50), (129, 7), "1/3"),
        ((9, 140_001), (3, 140_000), 0.375),  # past the end of the first chunk
    ],
)
def test_a_soup_is_the_same_as_the_cpus(size, region, density, each_gpu):
    ours, theirs = (
        World.random(size, density, 2**70, region=region, engine=each) for each in ("gpu", "grid")
    )
    assert np.array_equal(ours.to_numpy(), theirs.to_numpy())
    assert ours.population == theirs.population


@pytest.mark.parametrize("at", [(0, 0), (16, 32), (5, 3)])
def test_a_pattern_is_uploaded_in_pieces(at, each_gpu, monkeypatch):
    monkeypatch.setattr(boards_module, "SCRATCH_BYTES", 1000)
    states = DYING.boards(37, 101)
    size = 101 + at[0], 37 + at[1]
    world = World(Pattern.from_numpy(states).shift(*at), DYING.name, size=size, engine="gpu")
    expected = DYING.after(np.pad(states, [(at[1], 0), (at[0], 0)]), 1, "dead")
    assert np.array_equal(world.step().to_numpy(), expected)


def test_a_long_job_is_cut_into_launches(mock, monkeypatch):
    monkeypatch.setattr(driver, "_MAX_LAUNCH_SECONDS", 1e-9)
    monkeypatch.setattr(driver, "_MAX_QUEUED_SECONDS", 1e-9)
    boards = LIFE.boards(900, 32, 32)
    assert np.array_equal(evolve(boards, 2, device="gpu"), LIFE.after(boards, 2, "dead"))
    assert max(warps for _, warps in mock.launches) == 48
    assert mock.waits >= len(mock.launches) > 5


@pytest.mark.slow
@pytest.mark.linux
@pytest.mark.parametrize("architecture", ["sm_75", "sm_90"])
def test_the_ptx_assembles_and_keeps_its_cells_in_registers(architecture, tmp_path):
    package = find_spec("nvidia") and find_spec("nvidia.cuda_nvcc")
    require(package, "ptxas")
    ptxas = Path(package.submodule_search_locations[0], "bin", "ptxas")
    life, dying, flashing = (parse_rule(case.name) for case in (LIFE, DYING, FLASHING))
    plain, mid_word, dead = (
        EdgeHandling(False, False, True),
        EdgeHandling(False, True, True),
        EdgeHandling(True, False, True),
    )
    kernels = [
        (stepping.step_bands, life, plain, 16),
        (stepping.step_bands, dying, mid_word, 4),
        (stepping.step_bands, flashing, dead, 8),
        (stepping.step_windows, life, plain, 48, False),
        (stepping.step_windows, dying, EdgeHandling(True, False, False), 8, True),
        (stepping.step_windows, flashing, mid_word, 4, False),
        (reading.measure, 9),
        (reading.raster, 3),
        (writing.put_leaves, 2),
        (writing.merge, 3),
        (writing.copy_chosen,),
        (soup.put_soup,),
        *(
            (writer, 2, is_aligned)
            for writer in (arrays.pack, arrays.unpack)
            for is_aligned in (False, True)
        ),
    ]
    for kernel in kernels:
        (source := tmp_path / "kernel.ptx").write_bytes(driver.emit_ptx(*kernel))
        command = [ptxas, "-v", "-arch", architecture, source, "-o", tmp_path / "kernel.cubin"]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        assert " 0 bytes spill stores" in done.stderr, kernel
