"""This group compares the GPU engine with the GPU's own limit, and batches with `torch.compile`.

The limit is the rate at which the GPU runs Life's logic on registers alone. That logic is ten
`lop3` instructions, each a gate with three inputs, for every 32 cells.
"""

import os
from functools import partial
from unittest.mock import patch

import torch

import conwaylab as life
from benchmarks.groups.frames import frame_rate
from benchmarks.rows import Row
from benchmarks.timing import SOUP_DENSITY, best_rates, empty_cache, time_call
from conwaylab.engines.gpu import kind
from conwaylab.engines.gpu.driver import call, on_gpu
from conwaylab.player.player import Player

BATCH_SIZE = 262_144
OTHER_RULES = "B368/S245", "B2-a3/S12", "B013/S23", "345/2/4"
UNCOMPILED_RULES = "B35/S236", "B2-ak3/S13", "B014/S23", "45/2/5"

REGISTERS = 16
GATES_PER_REGISTER = 16
ITERATIONS = 4000
GATES_PER_WORD = 10
CELLS_PER_WORD = 32
LANES_PER_WARP = 32
XOR_TABLE = 0x96
MAJORITY_TABLE = 0xE8


def limit_kernel(warp, *, result, iterations):
    """Emit a loop of gates that touches no memory."""
    initial_words = [warp.lane.to(32) * (2 * n + 1) for n in range(REGISTERS)]
    with warp.loop(0, iterations, carried=initial_words) as loop:
        words = loop.carried
        for table in (XOR_TABLE, MAJORITY_TABLE) * (GATES_PER_REGISTER // 2):
            for n in range(REGISTERS):
                words[n] = warp.gate(table, *(words[(n + k) % REGISTERS] for k in (0, 1, 2)))
    # These stores keep the compiler from removing the loop.
    for word in loop.carried:
        warp.store(word, warp.broadcast(result), word.equals(1))


def limit_job():
    """Run the limit's kernel, and return the number of cells that its gates could have stepped."""
    with on_gpu() as stream:
        warps = 8 * stream.gpu.schedulers
        result = stream.gpu.scratch.address
        stream.run(limit_kernel, (), warps, 1, result=result, iterations=ITERATIONS)
    gates = warps * LANES_PER_WARP * ITERATIONS * REGISTERS * GATES_PER_REGISTER
    return gates / GATES_PER_WORD * CELLS_PER_WORD


def gpu_soup(side, rule="B3/S23", edges="torus"):
    return life.World.random((side, side), SOUP_DENSITY, 1, rule=rule, edges=edges, engine="gpu")


def stepping_job(side, generations, **options):
    """Return a function that steps a soup, and returns the number of cells that it updated."""
    world = gpu_soup(side, **options)

    def job():
        world.step(generations)
        return side * side * generations

    return job


def torch_job(function, cells_per_call, calls):
    """Return a job that calls `function` several times, and then waits for the GPU."""

    def job():
        for _ in range(calls):
            function()
        torch.cuda.synchronize()
        return cells_per_call * calls

    return job


@torch.compile
def torch_step(cells):
    column_sums = cells + cells.roll(1, -2) + cells.roll(-1, -2)
    total = column_sums + column_sums.roll(1, -1) + column_sums.roll(-1, -1)
    return ((total == 3) | (total == 4) & (cells == 1)).to(torch.uint8)


def torch_evolve(cells, generations):
    for _ in range(generations):
        cells = torch_step(cells)
    return cells


def allow_gpu(is_allowed):
    """Return a patch that sets whether `auto` and sweeps may use the GPU, tested or not."""
    return patch.object(kind, "may_be_chosen", lambda: is_allowed)


def free_bytes():
    with on_gpu():
        return call("cuMemGetInfo")[0]


def measure_boards():
    for side, generations, target in ((65536, 2000, 80), (16384, 20_000, 60), (4096, 100_000, 30)):
        limit, rate = best_rates(limit_job, stepping_job(side, generations), rounds=5)
        yield Row(f"{side}² torus, cells a second", rate)
        yield Row(f"{side}² torus, % of the limit", 100 * rate / limit, at_least=target)
    yield Row("the limit, cells a second", limit)
    for options in ({"edges": "dead"}, *({"rule": rule} for rule in OTHER_RULES)):
        (rate,) = best_rates(stepping_job(16384, 5000, **options), rounds=3)
        yield Row(f"16384², {', '.join(options.values())}, cells a second", rate)


def measure_batches():
    cells = (torch.rand(BATCH_SIZE, 32, 32, device="cuda") < SOUP_DENSITY).to(torch.uint8)
    copy = torch.empty_like(cells)
    count = cells.numel()
    assert torch.equal(life.evolve(cells, 100, edges="torus"), torch_evolve(cells, 100))
    our_rate, torch_rate, one_step_rate, copy_rate = best_rates(
        torch_job(lambda: life.evolve(cells, 100, edges="torus"), 100 * count, 10),
        torch_job(lambda: torch_evolve(cells, 100), 100 * count, 1),
        torch_job(lambda: life.evolve(cells, 1, edges="torus"), count, 20),
        torch_job(lambda: copy.copy_(cells), count, 20),
        rounds=5,
    )
    yield Row(f"{BATCH_SIZE:,} boards of 32², 100 generations, cells a second", our_rate)
    yield Row("the same, times torch.compile", our_rate / torch_rate, at_least=50)
    yield Row("one generation, share of the copy rate", one_step_rate / copy_rate, at_least=0.5)


def measure_new_rules():
    """Time the first 16 generations of rules that are in neither our cache nor the driver's."""
    gpu_soup(4096).step(1000)
    for side in (4096, 65536):
        worlds = [gpu_soup(side, rule) for rule in UNCOMPILED_RULES]
        slowest = max(time_call(partial(world.step, 16)) for world in worlds)
        yield Row(f"slowest of four new rules on {side}², seconds", slowest, at_most=1)


def measure_memory():
    side = 65536
    free_at_start = free_bytes()

    def bits_per_cell():
        return 8 * (free_at_start - free_bytes()) / side**2

    world = gpu_soup(side).step(100)
    yield Row(f"{side}², bits a cell", bits_per_cell())
    snapshots = [world.step(100).pattern for _ in range(3)]
    world.step(100)
    yield Row(f"the same, with {len(snapshots)} snapshots kept", bits_per_cell(), at_most=3)


def measure_editor():
    """Time the editor on a huge board, leaving `auto` to choose the engine."""
    world = life.World(size=(65536, 65536), edges="torus")
    player = Player(world)
    yield Row("the editor on 65536², seconds to fill", time_call(player.random_fill))
    draw_seconds = []
    for y in range(4):
        player.step()
        draw_seconds.append(time_call(partial(player.draw, (9, y), (99, 50))))
    yield Row("the same, longest seconds to draw", max(draw_seconds))
    yield Row("the same, frames a second", frame_rate(world))


def measure_sweeps():
    def boards_per_second(boards):
        return boards / time_call(lambda: life.sweep(seeds=boards))

    life.sweep(seeds=200)  # This compiles the kernels, so that compiling is not timed.
    yield Row("sweep of 64² boards, boards a second", boards_per_second(10_000))
    with allow_gpu(False):
        cpu_rate = boards_per_second(100)
    yield Row("the same on the CPU alone", cpu_rate)


def measure():
    os.environ["CUDA_CACHE_DISABLE"] = "1"
    with empty_cache(), allow_gpu(True):
        with on_gpu() as stream:
            yield Row(f"{stream.gpu.name}, multiprocessors", stream.gpu.schedulers // 4)
        yield from measure_new_rules()
        yield from measure_boards()
        yield from measure_memory()
        yield from measure_batches()
        yield from measure_editor()
        yield from measure_sweeps()
