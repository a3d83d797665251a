"""The GPU engine against the card's own limit, and batches against `torch.compile`."""

import os
import tempfile
import time
from functools import partial
from unittest.mock import patch

import torch

import conwaylab as life
from benchmarks.common import best_rates, figure
from benchmarks.frames import frame_rate
from conwaylab.engines.gpu import kind
from conwaylab.engines.gpu.driver import call
from conwaylab.engines.gpu.launching import on_card
from conwaylab.player.player import Player

BOARDS = 262_144
REGISTERS, GATES, TURNS = 16, 16, 4000
NEW_RULES = "B368/S245", "B2-a3/S12", "B013/S23", "345/2/4"


def registers_only(warp, *, result, turns):
    with warp.repeat(turns, [warp.lane.to(32) * (2 * n + 1) for n in range(REGISTERS)]) as turn:
        words = turn.carried
        for table in (0x96, 0xE8) * (GATES // 2):
            for n in range(REGISTERS):
                words[n] = warp.gate(table, *(words[(n + k) % REGISTERS] for k in (0, 1, 2)))
    for word in turn.carried:
        warp.store(word, warp.spread(result), word.equals(1))


def limit():
    """Ten `lop3` for each 32 cells."""
    with on_card() as queue:
        warps, place = 8 * queue.card.schedulers, queue.card.scratch.address
        queue.run(registers_only, (), warps, 1, result=place, turns=TURNS)
    return warps * 32 * TURNS * REGISTERS * GATES / 10 * 32


def soup(side, rule="B3/S23", edges="torus"):
    return life.World.random((side, side), 0.37, 1, rule=rule, edges=edges, engine="gpu")


def stepping(side, generations, **options):
    world = soup(side, **options)
    return lambda: world.step(generations) and side * side * generations


def repeated(work, amount, times):
    def job():
        for _ in range(times):
            work()
        torch.cuda.synchronize()
        return amount * times

    return job


@torch.compile
def roll_step(cells):
    rows = cells + cells.roll(1, -2) + cells.roll(-1, -2)
    total = rows + rows.roll(1, -1) + rows.roll(-1, -1)
    return ((total == 3) | (total == 4) & (cells == 1)).to(torch.uint8)


def roll_steps(cells, generations):
    for _ in range(generations):
        cells = roll_step(cells)
    return cells


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def choosing_card(may):
    """Whether `auto` and sweeps take the card, even while it counts as untried."""
    return patch.object(kind, "may_be_chosen", lambda: may)


def free_bytes():
    with on_card():
        return call("cuMemGetInfo")[0]


def boards():
    for side, generations, goal in ((65536, 2000, 80), (16384, 20_000, 60), (4096, 100_000, 30)):
        most, rate = best_rates(limit, stepping(side, generations), rounds=5)
        yield figure(f"{side}² torus, cells a second", rate)
        yield f"{side}² torus, % of the limit", 100 * rate / most, ">=", goal
    yield figure("the limit, cells a second", most)
    for options in ({"edges": "dead"}, *({"rule": rule} for rule in NEW_RULES)):
        (rate,) = best_rates(stepping(16384, 5000, **options), rounds=3)
        yield figure(f"16384², {', '.join(options.values())}, cells a second", rate)


def batches():
    cells = (torch.rand(BOARDS, 32, 32, device="cuda") < 0.37).to(torch.uint8)
    copy, count = torch.empty_like(cells), cells.numel()
    assert torch.equal(life.evolve(cells, 100, edges="torus"), roll_steps(cells, 100))
    ours, theirs, single, copying = best_rates(
        repeated(lambda: life.evolve(cells, 100, edges="torus"), 100 * count, 10),
        repeated(lambda: roll_steps(cells, 100), 100 * count, 1),
        repeated(lambda: life.evolve(cells, 1, edges="torus"), count, 20),
        repeated(lambda: copy.copy_(cells), count, 20),
        rounds=5,
    )
    yield figure(f"{BOARDS:,} boards of 32², 100 generations, cells a second", ours)
    yield "the same, times torch.compile", ours / theirs, ">=", 50
    yield "one generation, share of the copy rate", single / copying, ">=", 0.5


def new_rules():
    """Neither our cache nor the driver's has them."""
    soup(4096).step(1000)
    for side in (4096, 65536):
        worlds = [soup(side, rule) for rule in ("B35/S236", "B2-ak3/S13", "B014/S23", "45/2/5")]
        waits = [seconds(partial(world.step, 16)) for world in worlds]
        yield f"slowest of four new rules on {side}², seconds", max(waits), "<=", 1


def memory():
    free, world = free_bytes(), soup(65536)
    used = free - (world.step(100) and free_bytes())
    kept = [world.step(100).pattern for _ in range(3)]
    most = free - (world.step(100) and free_bytes())
    yield figure("65536², bits a cell", 8 * used / 65536**2)
    yield f"the same, with {len(kept)} snapshots kept", 8 * most / 65536**2, "<=", 3


def editor():
    """With no engine named."""
    world = life.World(size=(65536, 65536), edges="torus")
    player, waits = Player(world), []
    yield figure("the editor on 65536², seconds to fill", seconds(player.random_fill))
    for n in range(4):
        player.step()
        waits.append(seconds(partial(player.draw, (9, n), (99, 50))))
    yield figure("the same, longest seconds to draw", max(waits))
    yield figure("the same, frames a second", frame_rate(world))


def sweeps():
    def rate(boards):
        return boards / seconds(lambda: life.sweep(seeds=boards))

    rate(200)
    yield figure("sweep of 64² boards, boards a second", rate(10_000))
    with choosing_card(False):
        alone = rate(100)
    yield figure("the same on the CPU alone", alone)


def measure():
    os.environ["CUDA_CACHE_DISABLE"] = "1"
    with tempfile.TemporaryDirectory() as os.environ["CONWAYLAB_CACHE"], choosing_card(True):
        with on_card() as queue:
            yield figure(f"{queue.card.name}, multiprocessors", queue.card.schedulers // 4)
        for part in (new_rules, boards, memory, batches, editor, sweeps):
            yield from part()
