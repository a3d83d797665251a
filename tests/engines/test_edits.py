"""Edits, small reads and statistics happen inside each engine, and agree with the oracle."""

import random

import numpy as np
import pytest

import conwaylab as life
from conwaylab import LifeError, Pattern, World
from conwaylab.compiler.cpu.target import host_targets
from conwaylab.engines.cycles import CycleSkipper
from conwaylab.engines.gpu.engine import GpuEngine
from conwaylab.engines.grid.engine import GridEngine
from conwaylab.engines.hashlife.engine import HashLifeEngine
from conwaylab.engines.tiles.engine import TileEngine
from conwaylab.world.world import simulation_of
from tests.support import oracle
from tests.support.rule_cases import DYING, FLASHING, LIFE, LOPSIDED, by_name

PLACES = [
    *((engine, "open") for engine in ("auto", "grid", "tiles", "hashlife")),
    *(("grid", "dead"), ("auto", "torus"), ("gpu", "torus")),
]


def pasted(old, new, mode):
    ys, xs = np.nonzero(new)
    inside = np.zeros(new.shape, bool)
    inside[ys.min() : ys.max() + 1, xs.min() : xs.max() + 1] = True
    kept = {"or": new == 0, "xor": new == 0, "erase": new == 0, "copy": ~inside}[mode]
    return np.where(kept, old, {"erase": 0, "xor": new * (old == 0)}.get(mode, new))


def counted(before, after, generation):
    births, deaths = (
        np.count_nonzero((a == 0) & (b > 0)) for a, b in ((before, after), (after, before))
    )
    return {
        "generation": generation,
        "population": np.count_nonzero(after),
        "births": births,
        "deaths": deaths,
    }


@pytest.mark.parametrize("case", [LIFE, DYING, FLASHING], ids=by_name)
@pytest.mark.parametrize(("engine", "edges"), PLACES)
def test_a_run_of_edits_steps_and_reads(engine, edges, case, request):
    if engine == "gpu":
        request.getfixturevalue("mock")
    rng, margin = random.Random(1), 50 * (edges == "open")
    model = np.pad(case.boards(29, 53) * (np.arange(53) < 20), margin).astype(np.uint8)
    size = None if margin else (53, 29)
    start = Pattern.from_numpy(model).shift(-margin, -margin)
    world = World(start, case.name, size=size, edges=edges, engine=engine)

    def after(generations):
        if edges == "open":
            return case.after(model, generations, edges, world.generation)
        return case.truly_after(model, generations, edges)

    while world.generation < 45:
        x, y, action = rng.randrange(50), rng.randrange(26), rng.randrange(8)
        here = np.s_[margin + y : margin + y + 4, margin + x : margin + x + 4]
        if action < 2:
            world[x, y] = model[here][0, 0] = rng.randrange(case.states)
        elif action == 2:
            patch, mode = case.boards(4, 4, seed=x), rng.choice(["or", "xor", "erase", "copy"])
            world.paste(Pattern.from_numpy(patch).shift(x, y), mode=mode)
            model[here] = pasted(model[here], patch, mode)
        elif action == 3:
            assert world.pattern == Pattern.from_numpy(model).shift(-margin, -margin)
        elif action == 4:
            before, model = model, after(1)
            assert world.stats(1)[1] == counted(before, model, world.generation)
        else:
            generations = rng.choice([1, 1, 1, 2, 4])
            model = after(generations)
            assert world.step(generations).population == np.count_nonzero(model)
        x, y = rng.choice([(x, y), (x, y), (0, y), (52, 28), (x, 0)])
        wide = np.pad(model, 1, "wrap" if edges == "torus" else "constant")
        nine = wide[margin + y :, margin + x :][:3, :3]
        assert (world[x, y], (x, y) in world) == (nine[1, 1], nine[1, 1] > 0)
        assert world.neighbors(x, y) == np.sum(nine == 1) - (nine[1, 1] == 1)
    assert world.pattern == Pattern.from_numpy(model).shift(-margin, -margin)


@pytest.mark.parametrize("case", [LIFE, FLASHING], ids=by_name)
def test_a_run_of_edits_steps_and_reads_on_streamlife(case, request):
    test_a_run_of_edits_steps_and_reads("streamlife", "open", case, request)


@pytest.mark.parametrize(("engine", "edges"), [*PLACES, ("streamlife", "open")])
def test_they_need_no_snapshot(engine, edges, request, monkeypatch):
    if engine == "gpu":
        request.getfixturevalue("mock")
    size, glider = None if edges == "open" else (70, 41), life.pattern("glider")
    world = World(glider.shift(9, 9), size=size, edges=edges, engine=engine).step(4)
    with monkeypatch.context() as patch:
        for kind in (GridEngine, TileEngine, HashLifeEngine, GpuEngine):
            patch.setattr(kind, "snapshot", None)
            patch.setattr(kind, "load", None)
        world[40, 3] = 1
        world.paste(glider, at=(30, 20)).step(4)
        assert (world[32, 21], world.neighbors(32, 22), world.population) == (1, 5, 10)
    assert world.pattern == glider.shift(11, 11) | glider.shift(31, 21)


@pytest.mark.parametrize("stride", [1, 2, 4, 40])
def test_a_lone_cell_does_not_come_back_in_a_sleeping_tile(stride):
    block = life.pattern("block")
    world = World(block, engine="tiles").step(stride).step(stride).step(stride)
    world[10, 10] = world[-100, 70] = 1
    assert [world.step(stride).pattern for _ in range(4)] == [block] * 4


@pytest.mark.parametrize("engine", ["auto", "grid", "tiles", "hashlife"])
def test_edits_near_and_far(engine):
    glider = life.pattern("glider")
    world, expected = World(glider, engine=engine, memory="64M").step(4), glider.shift(1, 1)
    for far in [60, 78, -64, -2000, *[10**9, -(10**30)] * (engine in ("auto", "hashlife"))]:
        assert world[far, far + 9] == 0
        world.paste(glider, at=(far, 20)).step(40)
        expected = (expected | glider.shift(far, 20)).shift(10, 10)
        assert (world[far + 11, 30], world.pattern) == (1, expected)


@pytest.mark.parametrize(
    ("engine", "memory"), [("tiles", "1M"), ("hashlife", "300K"), ("streamlife", "600K")]
)
def test_edits_that_fill_an_engine(engine, memory):
    world = World(life.pattern("block"), engine=engine, memory=memory).step()
    blocks = [life.pattern("block").shift(29 * (n % 30), 31 * (n // 30)) for n in range(700)]
    for block in blocks:
        world.paste(block)
    assert set(world.step(3).pattern) == set().union(*blocks)


def test_an_edit_ends_a_known_cycle():
    world = World(life.pattern("block"), size=(9, 7), edges="torus").step(10**30)
    assert isinstance(simulation_of(world)._stepper._engine._skipper, CycleSkipper)
    world[5, 4] = 1
    assert world.step(10**30).pattern == life.pattern("block")


@pytest.mark.parametrize("board", ["K9*,7", "K10,8*+1", "T11+5,6", "C7,4", "S5", "T0,5", "P6,0"])
def test_edits_and_neighbours_on_every_edge(board):
    """Under this rule a cell is born or survives on an odd count, which tells `neighbors`."""
    rule = f"B1357/S1357:{board}"
    world, area = World(None, rule).step(), (0, 0, *(side or 8 for side in World(None, rule).size))
    states = LIFE.boards(*area[:1:-1])
    for (y, x), state in np.ndenumerate(states):
        world[x, y] = state
    assert np.array_equal(world.to_numpy(area), states)
    odd = [[world.neighbors(x, y) % 2 for x in range(area[2])] for y in range(area[3])]
    assert world.step().to_numpy(area).tolist() == odd


def test_an_editor_hears_of_a_small_paste():
    world = World(size=(9, 7)).step()
    simulation_of(world).take_journal()
    world.paste(glider := life.pattern("glider")).step()
    assert simulation_of(world).take_journal().entries == {1: glider}


def test_erasing_may_reach_past_the_board():
    world = World(np.ones((3, 4), int)).paste(life.pattern("block"), at=(-1, 2), mode="erase")
    assert world.to_numpy().tolist() == [[1] * 4, [1] * 4, [0, 1, 1, 1]]


@pytest.mark.parametrize(
    ("cpu", "case", "shape", "edges"),
    [
        *((cpu, LIFE, (150, 70), "torus") for cpu in host_targets()),
        ("", LOPSIDED, (256, 128), "torus"),
        ("", DYING, (141, 9), "dead"),
        ("", LIFE, (40_001, 3), "torus"),
    ],
    ids=by_name,
)
def test_statistics(cpu, case, shape, edges, monkeypatch):
    monkeypatch.setenv("CONWAYLAB_CPU", cpu)
    frames = [case.boards(*shape)]
    for _ in range(8):
        frames.append(case.after(frames[-1], 1, edges))
    rows = [counted(frames[max(n - 1, 0)], frames[n], n + 2**70) for n in range(9)]
    for every, wanted in ((1, range(9)), (3, [0, 3, 6, 8]), (100, [0, 8])):
        world = World(frames[0], case.name, edges=edges, generation=2**70)
        assert world.stats(8, every) == [rows[n] for n in wanted]
        assert np.array_equal(world.to_numpy(), frames[8])


@pytest.mark.parametrize("engine", ["auto", "grid", "tiles", "hashlife"])
def test_statistics_of_a_pattern_that_spreads(engine):
    acorn = life.pattern("acorn")
    rows = World(acorn, engine=engine).stats(300, 1 if engine != "hashlife" else 50)
    before, after = life.evolve(acorn, 299), life.evolve(acorn, 300)
    assert list(rows[-1].values()) == [300, len(after), len(after - before), len(before - after)]


def test_statistics_far_apart():
    gun = World(life.pattern("gosper-glider-gun"))
    last = gun.stats(10**30, 5 * 10**29)[-1]
    assert (last["generation"], last["population"]) == (10**30, gun.population)
    with pytest.raises(LifeError, match="the limit is 10,000,000"):
        gun.stats(10**8)


@pytest.mark.parametrize("per_step", [1, 50])
def test_edited_tiles_go_back_to_sleep(per_step):
    """Lone cells die at once, and must leave neither ghosts nor work behind them."""
    world = World(block := life.pattern("block"), engine="tiles").step()
    for n in range(60):
        for row in range(per_step):
            world[100 * n + 50, 100 * row] = 1
        assert world.step().pattern == block
    if per_step == 1:
        assert simulation_of(world)._stepper._engine._pool.awake_count < 30
    assert world.step().pattern == world.step().pattern == block


@pytest.mark.parametrize("generations", [4, 10**30, 10**1000], ids=["near", "far", "farthest"])
def test_reads_and_edits_at_any_depth(generations):
    glider, far = life.pattern("glider"), generations // 4
    world = World(glider, engine="hashlife").step(generations)
    assert [world[far + x, far + 2] for x in range(-1, 4)] == [0, 1, 1, 1, 0]
    assert (world.neighbors(far + 1, far + 1), world[-8 * generations, 0]) == (5, 0)
    cloud = Pattern(oracle.soup(2, 50, 30)).shift(far - 20, far - 9)
    assert world.paste(cloud, mode="xor").pattern == cloud ^ glider.shift(far, far)
