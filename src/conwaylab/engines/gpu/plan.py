"""Which stepping kernel to launch, and in what shape: the one that a model of the card finds best.

The model counts the clocks of a scheduler, which runs one warp's instruction at a time. A pass over
the boards lasts as long as the scheduler that is given the most warps.
"""

from collections.abc import Hashable, Iterator
from functools import lru_cache
from typing import NamedTuple

from conwaylab.compiler.clock import pause_stepping_clock
from conwaylab.compiler.logic.stencil import stencils_for
from conwaylab.core.rule import Rule
from conwaylab.engines.gpu.driver import CudaDevice
from conwaylab.engines.gpu.kernels.stepping import bands, windows
from conwaylab.engines.gpu.launching import GpuStream, Launch, Writer, load_kernel
from conwaylab.engines.gpu.layout import MARGIN, Edges, GpuLayout, layout_of
from conwaylab.engines.protocol import EngineSetup

_GATE_CLOCKS = 2
_LAUNCH_CLOCKS = 6000
_SETUP_CLOCKS = 800  # for a warp to find its place
_LONGEST_WARP = 1_500_000  # clocks
_BANDS_AT_ONCE = 3  # on a scheduler: as many as Life's registers allow, to hide waits
_LONGEST_PASS = 1024  # generations
_DEPTHS = 2, 4, 8, 12, 16, 24, 32, 48
_REGISTERS = 128  # for cells and signals, of the 255 that a lane can have
_GATES = 600  # in a kernel, or it would be slow to compile
_FEW = 4  # generations, below which moving the cells costs more than stepping them


class SteppingJob(NamedTuple):
    card: CudaDevice
    rule: Rule
    layout: GpuLayout
    is_walled: bool

    @staticmethod
    def of(card: CudaDevice, setup: EngineSetup, boards: int = 1) -> "SteppingJob":
        is_walled = not (setup.board and all(setup.board.wraps))
        return SteppingJob(card, setup.rule, layout_of(setup, boards), is_walled)


class Pass(NamedTuple):
    """Some generations of every board, from one buffer into another. `clocks` are a warp's."""

    job: SteppingJob
    write: Writer
    fixed: tuple[Hashable, ...]
    generations: int
    warps: int
    clocks: float
    shape: dict[str, int]

    @property
    def seconds(self) -> float:
        card = self.job.card
        return (_LAUNCH_CLOCKS + self.clocks * _up(self.warps, card.schedulers)) / card.hertz

    def run(self, queue: GpuStream, buffers: tuple[int, int], phase: int, times: int) -> None:
        """The cells start in the first buffer, and change buffers each time."""
        card, rule, (width, height, _, boards), _ = self.job
        kernel = load_kernel(card, self.write, rule, *self.fixed)
        arguments = self.shape | {
            "width": width,
            "height": height,
            "boards": boards,
            "copies": sum(1 << x for x in range(0, 32, width)),
            "generations": self.generations,
            "phase": phase,
        }
        launches = [
            Launch(kernel, self.warps, self.clocks, source=source, result=result, **arguments)
            for source, result in (buffers, buffers[::-1])[:times]
        ]
        for turn in range(times):
            queue.start(launches[turn & 1])


def next_pass(job: SteppingJob, left: int, phase: int) -> tuple[Pass, int]:
    """The way to start on so many generations, and how many times it fits in them."""
    with pause_stepping_clock():
        step = _best(job, _LONGEST_PASS if left >= _FEW else 1)
        if step.write is bands and phase % job.rule.phases:
            return _best(job, 1), 1
        if not 1 < step.generations <= left:
            # The rest is made by a kernel that is loaded already, or else by the smallest.
            fixed = (step if step.write is windows else _best(job, 1)).fixed
            step = _best(job, min(left, _LONGEST_PASS), fixed)
    return step, 1 if step.generations % job.rule.phases else left // step.generations


def step_fully(
    queue: GpuStream, job: SteppingJob, buffers: tuple[int, int], generations: int, now: int
) -> tuple[int, int]:
    """The cells start in the first of the buffers, and end in the first of those returned."""
    while generations:
        step, times = next_pass(job, generations, now & 1)
        step.run(queue, buffers, now & 1, times)
        buffers = buffers[::-1] if times % 2 else buffers
        generations, now = generations - times * step.generations, now + times * step.generations
    return buffers


@lru_cache(maxsize=1024)
def _best(job: SteppingJob, generations: int, fixed: tuple[Hashable, ...] | None = None) -> Pass:
    passes = [*_windows(job, generations), *_bands(job, generations)]
    allowed = (each for each in passes if fixed in (None, each.fixed))
    return min(allowed, key=lambda each: each.seconds * _up(generations, each.generations))


def _up(amount: int, each: int) -> int:
    return -(-amount // each)


def _gates(job: SteppingJob) -> float:
    """For a generation of a word, with its shifts."""
    return max(
        len(each.across.gates) + len(each.down.gates) / 2 + each.seen_planes * (2 + job.is_walled)
        for each in stencils_for(job.rule, True)
    )


def _edges(job: SteppingJob, has_margin: bool) -> Edges:
    return Edges(job.is_walled, not job.is_walled and job.layout.width % 32 > 0, has_margin)


def _bands(job: SteppingJob, most: int) -> Iterator[Pass]:
    (_, height, planes, boards), gates = job.layout, _gates(job)
    kept = 2 * max(len(each.across.outputs) for each in stencils_for(job.rule, True)) + planes
    generations = max(min(MARGIN, _REGISTERS // kept, int(_GATES / 2 / gates)) & -2, 2)
    if generations > most:
        return
    strips, row_clocks = _up(job.layout.words, 31), _GATE_CLOCKS * (generations * gates + 12)
    wave = _BANDS_AT_ONCE * job.card.schedulers
    wanted = wave * _up(int(row_clocks * height) * strips * boards, _LONGEST_WARP * wave)
    rows = _up(height, max(wanted // (strips * boards), 1))
    down = _up(height, rows)
    shape = {"strips": strips, "bands_down": down, "band_rows": rows}
    clocks = _SETUP_CLOCKS + row_clocks * (rows + 2 * generations)
    fixed = _edges(job, True), generations
    yield Pass(job, bands, fixed, generations, strips * down * boards, clocks, shape)


def _windows(job: SteppingJob, most: int) -> Iterator[Pass]:
    (width, height, planes, boards), words, gates = job.layout, job.layout.words, _gates(job)
    deepest = min(_REGISTERS / 2 / (planes + job.is_walled), _GATES / job.rule.phases / gates)
    depths = {*_DEPTHS, *(n for n in range(2, _DEPTHS[-1], 2) if height % n == 0)}
    # A ring of whole rows needs no margin. Between walls it needs a dead column, unless alone.
    rings = [(lanes, True) for lanes in range(2, min(words + 1, 32) + 1)]
    if job.is_walled or width % 32 == 0:
        rings.append((words + (job.is_walled and width % 32 == 0 and words > 1), False))
    for depth in sorted(n for n in depths if n <= max(deepest, 2)):
        for across, has_margin in rings:
            fixed = _edges(job, has_margin), depth, across == 1
            # Memory comes in sectors of eight words, and a narrow window wastes most of each.
            moving = depth * planes * (24 + 256 / min(across, 8))
            stepping = _GATE_CLOCKS * (depth * gates + 8)
            for down in range(1, 32 // across + 1):
                rows = down * depth
                is_whole = rows == height or (job.is_walled and rows > height)
                limit = MARGIN if has_margin else int(_LONGEST_WARP / stepping)
                if not is_whole:
                    limit = min(limit, MARGIN, (rows - 1) // 2)
                if not (generations := min(most, limit & -2 or limit)):
                    continue
                margin = 0 if is_whole else generations
                shape = {
                    "lanes_across": across,
                    "lanes_down": down,
                    "margin_rows": margin,
                    "windows_across": _up(words, across - has_margin),
                    "windows_down": _up(height, rows - 2 * margin),
                }
                count = boards * shape["windows_across"] * shape["windows_down"]
                clocks = _SETUP_CLOCKS + moving + generations * stepping
                warps = _up(count, 32 // (across * down))
                yield Pass(job, windows, fixed, generations, warps, clocks, shape)
