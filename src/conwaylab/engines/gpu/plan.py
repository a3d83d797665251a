"""Choosing a stepping kernel, and the shape of the piece of board that each of its warps steps.

A *pass* steps every board from one buffer into another. This module lists the passes that the two
kernels in `kernels/stepping.py` could make, and picks the one that a simple model finds fastest.
`stepping.py` defines *band*, *window*, *ring*, *depth* and *halo*.

The model counts *clocks*: the clock cycles of a warp scheduler, which issues one instruction of one
warp at a time. A pass lasts as long as the scheduler that is given the most warps.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from conwaylab.compiler.clock import pause_stepping_clock
from conwaylab.compiler.logic.stencil import stencils_for
from conwaylab.core.rule import Rule
from conwaylab.engines.gpu import driver
from conwaylab.engines.gpu.driver import Constants, CudaDevice, GpuStream, Launch, Writer
from conwaylab.engines.gpu.kernels.stepping import BAND_WORDS, step_bands, step_windows
from conwaylab.engines.gpu.layout import HALO, EdgeHandling, GpuLayout, layout_of
from conwaylab.engines.protocol import EngineSetup

_GATE_CLOCKS = 2
_LAUNCH_CLOCKS = 6000
_SETUP_CLOCKS = 800  # for a warp to work out which cells are its own
_MAX_WARP_CLOCKS = 1_500_000
_BANDS_PER_SCHEDULER = 3  # Life's registers allow this many at once, which hides waits for memory.
_MAX_GENERATIONS = 1024  # in one pass
_WINDOW_DEPTHS = 2, 4, 8, 12, 16, 24, 32, 48
_MAX_REGISTERS = 128  # for cells and row summaries, out of the 255 that a lane can have
_MAX_GATES = 600  # A kernel with more would be slow to compile.
# For fewer generations than this, loading and storing the cells costs more than stepping them.
_FEW_GENERATIONS = 4

Buffers = tuple[int, int]  # the addresses of the buffer that has the cells, and of a spare one


class SteppingJob(NamedTuple):
    """A SteppingJob holds all that a plan depends on, other than the number of generations."""

    gpu: CudaDevice
    rule: Rule
    layout: GpuLayout
    has_dead_edges: bool

    @staticmethod
    def for_setup(gpu: CudaDevice, setup: EngineSetup, boards: int = 1) -> "SteppingJob":
        is_torus = setup.board and all(setup.board.wraps)
        return SteppingJob(gpu, setup.rule, layout_of(setup, boards), not is_torus)


class Pass(NamedTuple):
    """A Pass is one way to step every board by some generations, from one buffer into another."""

    job: SteppingJob
    writer: Writer
    constants: Constants  # the kernel's compile-time arguments, after the rule
    generations: int
    warps: int
    clocks: float  # for each warp
    shape: dict[str, int]  # the launch arguments that divide the boards among the warps

    @property
    def seconds(self) -> float:
        """The estimated time that the pass takes."""
        gpu = self.job.gpu
        return (_LAUNCH_CLOCKS + self.clocks * _ceil_div(self.warps, gpu.schedulers)) / gpu.hertz

    def run(self, stream: GpuStream, buffers: Buffers, phase: int, repeats: int) -> None:
        """Queue the pass `repeats` times. The cells move to the other buffer each time."""
        gpu, rule, layout, _ = self.job
        kernel = driver.load_kernel(gpu, self.writer, rule, *self.constants)
        arguments = dict(self.shape, **layout._asdict(), generations=self.generations, phase=phase)
        arguments["row_repeater"] = sum(1 << x for x in range(0, 32, layout.width))
        launches = [
            Launch(kernel, self.warps, self.clocks, source=source, result=result, **arguments)
            for source, result in (buffers, buffers[::-1])[:repeats]
        ]
        for n in range(repeats):
            stream.start(launches[n % 2])


def plan_next_pass(job: SteppingJob, remaining: int, phase: int) -> tuple[Pass, int]:
    """Return the pass with which to begin `remaining` generations, and how often to repeat it.

    `phase` is the parity of the current generation. A rule with B0 may have two phases, which
    apply in turn, and then a pass of odd length cannot be repeated.
    """
    with pause_stepping_clock():
        best = _best_pass(job, _MAX_GENERATIONS if remaining >= _FEW_GENERATIONS else 1)
        if best.writer is step_bands and phase % job.rule.phases:
            return _best_pass(job, 1), 1  # Bands can start only from the rule's first phase.
        if not 1 < best.generations <= remaining:
            # Only a window kernel takes its generations at launch. To save compiling, finish with
            # the one that is loaded already, or else with the one for single generations.
            window_pass = best if best.writer is step_windows else _best_pass(job, 1)
            best = _best_pass(job, min(remaining, _MAX_GENERATIONS), window_pass.constants)
    repeats = 1 if best.generations % job.rule.phases else remaining // best.generations
    return best, repeats


def step_buffers(
    stream: GpuStream, job: SteppingJob, buffers: Buffers, start: int, end: int
) -> Buffers:
    """Step from generation `start` to `end`. Return the buffers, the one with the cells first."""
    while start < end:
        next_pass, repeats = plan_next_pass(job, end - start, start & 1)
        next_pass.run(stream, buffers, start & 1, repeats)
        buffers = buffers[::-1] if repeats % 2 else buffers
        start += repeats * next_pass.generations
    return buffers


@lru_cache(maxsize=1024)
def _best_pass(job: SteppingJob, generations: int, constants: Constants | None = None) -> Pass:
    """Return the pass that, repeated, is quickest over `generations`, with any given constants."""
    passes = [*_window_passes(job, generations), *_band_passes(job, generations)]
    allowed = (each for each in passes if constants in (None, each.constants))
    return min(allowed, key=lambda each: each.seconds * _ceil_div(generations, each.generations))


def _ceil_div(dividend: int, divisor: int) -> int:
    return -(-dividend // divisor)


def _gates_per_word(job: SteppingJob) -> float:
    """Return the number of instructions that step one word by one generation."""
    # Each plane that neighbours see takes two shifts, and a mask if the edges are dead.
    plane_gates = 3 if job.has_dead_edges else 2
    return max(
        len(each.across.gates) + len(each.down.gates) / 2 + each.visible_planes * plane_gates
        for each in stencils_for(job.rule, True)
    )


def _edge_handling(job: SteppingJob, has_halo: bool) -> EdgeHandling:
    wraps_mid_word = not job.has_dead_edges and job.layout.width % 32 > 0
    return EdgeHandling(job.has_dead_edges, wraps_mid_word, has_halo)


def _band_passes(job: SteppingJob, max_generations: int) -> Iterator[Pass]:
    """Yield the one pass that the band kernel offers, unless it has too many generations."""
    _, height, planes, boards = job.layout
    gates = _gates_per_word(job)
    # Each generation keeps two row summaries and a row in registers, and has gates for two rows.
    registers = 2 * max(len(each.across.outputs) for each in stencils_for(job.rule, True)) + planes
    limit = min(HALO, _MAX_REGISTERS // registers, int(_MAX_GATES / 2 / gates))
    generations = max(limit // 2 * 2, 2)
    if generations > max_generations:
        return
    across = _ceil_div(job.layout.row_words, BAND_WORDS)
    row_clocks = _GATE_CLOCKS * (generations * gates + 12)  # 12 instructions load and store a row.
    # A *wave* is the warps that the GPU runs at once. Aim for the fewest whole waves of bands that
    # keep each warp within its time limit.
    wave = _BANDS_PER_SCHEDULER * job.gpu.schedulers
    waves = _ceil_div(int(row_clocks * height) * across * boards, _MAX_WARP_CLOCKS * wave)
    rows = _ceil_div(height, max(waves * wave // (across * boards), 1))
    down = _ceil_div(height, rows)
    shape = {"bands_across": across, "bands_down": down, "band_rows": rows}
    clocks = _SETUP_CLOCKS + row_clocks * (rows + 2 * generations)
    constants = _edge_handling(job, True), generations
    yield Pass(job, step_bands, constants, generations, across * down * boards, clocks, shape)


def _window_passes(job: SteppingJob, max_generations: int) -> Iterator[Pass]:
    """Yield a pass of the window kernel for each shape of window that fits in a warp."""
    width, height, planes, boards = job.layout
    words = job.layout.row_words
    gates = _gates_per_word(job)
    row_registers = planes + 1 if job.has_dead_edges else planes  # Dead edges need a mask.
    max_depth = min(_MAX_REGISTERS / 2 / row_registers, _MAX_GATES / job.rule.phases / gates)
    # A depth that divides the height may let a window be exactly as high as the board.
    depths = {*_WINDOW_DEPTHS, *(n for n in range(2, _WINDOW_DEPTHS[-1], 2) if height % n == 0)}
    # Each ring is given as its number of lanes, and whether one of those holds a halo.
    rings = [(lanes, True) for lanes in range(2, min(words + 1, 32) + 1)]
    if job.has_dead_edges or width % 32 == 0:
        # A ring that holds whole rows needs no halo. With dead edges, a dead column must separate
        # the two ends of the row, unless the ring is a single lane, which then does not wrap.
        needs_dead_lane = job.has_dead_edges and width % 32 == 0 and words > 1
        rings.append((words + 1 if needs_dead_lane else words, False))
    for depth in sorted(n for n in depths if n <= max(max_depth, 2)):
        for across, has_halo in rings:
            constants = _edge_handling(job, has_halo), depth, across == 1
            # Memory is read in sectors of eight words, and a narrow window wastes most of each.
            memory_clocks = depth * planes * (24 + 256 / min(across, 8))
            generation_clocks = _GATE_CLOCKS * (depth * gates + 8)
            for down in range(1, 32 // across + 1):
                rows = down * depth
                is_full_height = rows == height or (job.has_dead_edges and rows > height)
                limit = HALO if has_halo else int(_MAX_WARP_CLOCKS / generation_clocks)
                if not is_full_height:
                    limit = min(limit, HALO, (rows - 1) // 2)
                # Prefer an even length, because such a pass can be repeated under any rule.
                generations = min(max_generations, limit if limit < 2 else limit // 2 * 2)
                if not generations:
                    continue
                halo_rows = 0 if is_full_height else generations
                windows_across = _ceil_div(words, across - 1 if has_halo else across)
                windows_down = _ceil_div(height, rows - 2 * halo_rows)
                shape = {"lanes_across": across, "lanes_down": down, "halo_rows": halo_rows}
                shape.update(windows_across=windows_across, windows_down=windows_down)
                warps = _ceil_div(boards * windows_across * windows_down, 32 // (across * down))
                clocks = _SETUP_CLOCKS + memory_clocks + generations * generation_clocks
                yield Pass(job, step_windows, constants, generations, warps, clocks, shape)
