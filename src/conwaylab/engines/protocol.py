"""The interfaces between the engines and the rest of conwaylab.

An *engine* is an algorithm that steps cells, together with its own layout of those cells in memory.
Every engine implements `Engine`, and describes itself with an `EngineKind`, from which the `auto`
engine chooses. An EngineKind may also offer ways to step many boards at once: a `BoardStepper` for
arrays, a `BoardBatch` for sweeps, and a `Device` for hardware other than the CPU.
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from conwaylab.core.bitmap import Bitmap, Rect, States
from conwaylab.core.board import Board
from conwaylab.core.errors import LifeError
from conwaylab.core.operations.soup import Soup
from conwaylab.core.pattern import Pattern
from conwaylab.core.rule import Rule
from conwaylab.engines.foreign import ForeignArray
from conwaylab.system.memory import free_memory

# A BoardStepper takes an array of [board, row, column], and returns a new one of [frame, board,
# row, column]. The *frames* are the generations that are wanted. If there is only one, that axis
# may be left out.
BoardStepper = Callable[[States], States]


@dataclass(frozen=True)
class EngineSetup:
    """An EngineSetup holds the settings that are fixed for as long as an engine exists.

    A `board` of None is the open plane. None for `threads` or `memory` lets the engine decide.
    """

    rule: Rule
    board: Board | None = None
    threads: int | None = None
    memory: int | None = None

    def memory_budget(self) -> int:
        """Return the bytes that an engine may use: the user's limit, or half of what is free."""
        return self.memory or free_memory() // 2


class Randomness(NamedTuple):
    """A Randomness holds the chances that a cell is updated, and that it is then flipped."""

    synchrony: float = 1.0
    noise: float = 0.0

    @property
    def is_random(self) -> bool:
        """Whether anything is left to chance, which it is not if both are 0 or 1."""
        return 0 < self.synchrony < 1 or 0 < self.noise < 1


NO_RANDOMNESS = Randomness()


class Measurable(Protocol):
    """A Measurable can count its cells that are not in state 0, and find their bounding box."""

    def population(self) -> int: ...

    def bounds(self) -> Rect | None: ...


class Engine(Measurable, Protocol):
    """An Engine holds cells in its own layout and steps them. When full, it raises DoesNotFit.

    `optional_methods.py` describes four more methods that an engine may have.
    """

    def load(self, pattern: Pattern, generation: int) -> None:
        """Replace the cells. The generation matters only to a rule that has alternating phases."""

    def advance(self, generations: int, seconds: float) -> int:
        """Step by up to `generations`, for about `seconds` at most, and return how many were done.

        The result may be 0, but the work is not lost: enough calls always make progress. After an
        error, the cells are as they were before the call.
        """

    def snapshot(self) -> Pattern:
        """Return the current cells, as a Pattern that later steps will not change."""

    def raster(self, view: Rect, zoom: int) -> States:
        """Return a picture of the cells in a view, as `Pattern.raster` does."""


class BoardBatch(Protocol):
    """A BoardBatch holds many boards of one size, which an engine steps and compares together.

    A batch is immutable, so each method that changes cells returns a new batch.
    """

    def __len__(self) -> int: ...

    def populations_and_checksums(self) -> tuple[list[int], list[int]]:
        """Return each board's population, and a checksum that is the same for equal boards."""

    def step(self, generations: int, start_generation: int = 0) -> Self:
        """Step every board from `start_generation`, of which only the parity matters."""

    def step_each(self, generations: NDArray[np.int64]) -> Self:
        """Step each board by its own count, starting from an even generation."""

    def replace_boards(self, other: Self, chosen: NDArray[np.bool_]) -> Self:
        """Take the chosen boards from `other`, and the rest from this batch."""

    def differs(self, other: Self) -> NDArray[np.bool_]:
        """Return, for each board, whether any of its cells differs from the board in `other`."""


BatchLoader = Callable[[Sequence[Bitmap]], BoardBatch]


class DeviceArray(Protocol):
    """A DeviceArray is a caller's array that already lies in an engine's own memory."""

    def step(self, cells: Any, setup: EngineSetup, frames: range, shape: tuple[int, ...]) -> Any:
        """Step `cells`, the array's uint8 form, to each generation in `frames`.

        Return a new uint8 array of this shape on the device, or None if a cell has a state that
        the rule does not. Raise DoesNotFit if the device is full.
        """

    def step_host_array(self, boards: States, frames: range, setup: EngineSetup) -> States:
        """Do what `Device.step_host_array` does, on the very device that holds this array."""


class Device(NamedTuple):
    """A Device is the hardware, other than the CPU, on which an engine runs.

    `evolve(device=...)` chooses a device by the name of its engine.
    """

    label: str  # what messages call it
    # This steps a NumPy array of [board, row, column], and returns one for each of the frames.
    step_host_array: Callable[[States, range, EngineSetup], States]
    # This returns None for an array that is not on this device. It must be quick to call.
    as_device_array: Callable[[ForeignArray], DeviceArray | None]


class PatternSummary(NamedTuple):
    """A PatternSummary holds the cheap measurements by which `auto` chooses its first engine.

    The *leaves* are the 16×16 squares of the pattern's quadtree that are not empty.
    """

    width: int
    height: int
    leaves: int
    distinct_leaves: int

    @property
    def is_repetitive(self) -> bool:
        """Whether the pattern is large and made mostly of copies of a few leaves."""
        return self.leaves > 20 * self.distinct_leaves + 10_000


class Forecast(NamedTuple):
    """A Forecast estimates an engine's speed on a board before that engine has been started."""

    rate: float  # generations a second
    handover_seconds: float  # to start the engine and give it the cells


class Layering(NamedTuple):
    """A Layering ties an engine to the one that it is a layer over. See `layer_switch.py`."""

    base: "EngineKind"
    # This is given the layer's engine or the base's, and says if the layer suits its recent work.
    pays: Callable[[Any], bool]
    # This lets the second engine, which has just been given the cells, take over from the first.
    take_over: Callable[[Any, Any], None]


@dataclass(frozen=True, eq=False)
class EngineKind:
    """An EngineKind describes an engine: how to make it, what it supports and what it costs.

    The estimates can be rough. `auto` uses them only to choose its first engine and to rule out
    hopeless trials, and it decides the rest by timing the engines.
    """

    name: str
    make: Callable[[EngineSetup], Engine]
    # This says why a setup is unsupported, in words to follow "the grid engine", or returns None.
    refusal: Callable[[EngineSetup], str | None]
    # This estimates the work of starting on a pattern, as a number of cells to lay out on a grid.
    # It is infinite if the engine should not start on that pattern.
    start_cost: Callable[[PatternSummary], float]
    # This estimates the generations a second that the engine might reach on some cells.
    speed: Callable[[Measurable], float]
    # This raises DoesNotFit if there is too little memory to start on cells with these bounds, on
    # the setup's board. It must be quick, so it neither compiles nor allocates.
    require_room: Callable[[EngineSetup, Rect | None], None] = lambda setup, bounds: None
    # This says whether the engine can start without seconds of compiling.
    is_ready: Callable[[], bool] = lambda: True
    # A sparse engine's time and memory follow the live cells, and not the area that they span.
    is_sparse: bool = False
    # An engine that learns speeds up as its cache fills, so it is kept while another engine runs.
    learns: bool = False
    # This is None unless the engine is a layer over another.
    layering: Layering | None = None
    # This prepares a BoardStepper, which is quicker than loading each board into the engine. The
    # frames are either a single generation, or a history that starts at generation 0.
    board_stepper: Callable[[EngineSetup, range], BoardStepper] | None = None
    # This returns such a function that needs no compiling, or None if a job of one board and these
    # frames would repay that. Each call counts towards repaying it.
    uncompiled_stepper: Callable[[EngineSetup, range], BoardStepper | None] = lambda *_: None
    # This says whether `auto` should consider the engine for a supported setup. It must be quick.
    is_offered: Callable[[EngineSetup], bool] = lambda setup: True
    # This replaces the estimate of speed for an engine that is slow to start, and whose speed does
    # not depend on the cells.
    forecast: Callable[[EngineSetup], Forecast] | None = None
    # This makes a random board directly in the engine's own memory.
    make_soup: Callable[[Soup, EngineSetup], Pattern] | None = None
    # This starts the engine and returns its way to load a BoardBatch, or None if it has none.
    batch_loader: Callable[[EngineSetup], BatchLoader | None] = lambda setup: None
    # This is None for an engine that runs on the CPU.
    device: Device | None = None
    # This returns another EngineKind for a setup that the engine runs by another method, with other
    # costs, as it may a rule table. It returns None for any other setup.
    variant: Callable[[EngineSetup], "EngineKind | None"] = lambda setup: None


def needs_logic(setup: EngineSetup) -> str | None:
    """Return why an engine that compiles rules to logic gates cannot run this one, or None."""
    if setup.rule.logic:
        return None
    supported = "tables of two states only" if setup.rule.lookup else "rules over 3x3 cells"
    return f"runs {supported}, not {setup.rule}"


def needs_logic_or_lookup(setup: EngineSetup) -> str | None:
    """Return why an engine that runs both logic gates and rule tables refuses a rule, or None."""
    return None if setup.rule.lookup else needs_logic(setup)


def needs_open_plane(setup: EngineSetup) -> str | None:
    """Return why an engine that has no edges cannot run on this board, or None."""
    return f"runs on the open plane, not on a {setup.board.describe()}" if setup.board else None


def step_until_deadline(step: Callable[[int], int], total: int, seconds: float) -> int:
    """Call `step(remaining)` until `total` is done or the time is up. Return the amount done.

    Each call of `step` returns the amount that it did.
    """
    slice_end = time.perf_counter() + seconds
    done = 0
    try:
        while done < total:
            done += step(total - done)
            if time.perf_counter() > slice_end:
                break
    except LifeError:
        # Any progress must be reported first. The next call will meet the same error.
        if not done:
            raise
    return done
