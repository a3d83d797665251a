"""What a World needs from an engine, and what `auto` needs to know to choose one."""

import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, TypeVar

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

Batch = TypeVar("Batch", bound="BoardBatch")

# From [board, row, column], a new array with one like it for each generation that is wanted. The
# first axis is left out if there is only one.
BoardStepper = Callable[[States], States]


@dataclass(frozen=True)
class EngineSetup:
    """What is fixed for an engine's life. `None` leaves threads or memory to the engine."""

    rule: Rule
    board: Board | None = None
    threads: int | None = None
    memory: int | None = None

    def memory_budget(self) -> int:
        return self.memory or free_memory() // 2


class Measurable(Protocol):
    def population(self) -> int: ...

    def bounds(self) -> Rect | None: ...


class Engine(Measurable, Protocol):
    """Cells in the form that one algorithm steps best. Past its room, it raises DoesNotFit.

    `shortcuts` has three more methods, which an engine may do without.
    """

    def load(self, pattern: Pattern, generation: int) -> None:
        """Replace the cells. The generation matters only to a rule with phases."""

    def advance(self, generations: int, seconds: float) -> int:
        """Step by up to `generations`, for about `seconds` at most, and say how many were made.

        That may be 0, but the work is not lost: enough calls always make progress. After an error
        the cells are as they were before the call.
        """

    def snapshot(self) -> Pattern: ...

    def raster(self, view: Rect, zoom: int) -> States:
        """As Pattern.raster."""


class BoardBatch(Protocol):
    """A BoardBatch holds many boards of one size, which an engine steps and compares together.

    A batch is immutable, so each method that changes cells returns a new batch.
    """

    def __len__(self) -> int: ...

    def populations_and_checksums(self) -> tuple[list[int], list[int]]: ...

    def step(self: Batch, generations: int, now: int = 0) -> Batch:
        """Step every board from generation `now`, of which only the parity matters."""

    def step_each(self: Batch, generations: NDArray[np.int64]) -> Batch:
        """Step each board by its own count, starting from an even generation."""

    def replace_boards(self: Batch, other: Batch, chosen: NDArray[np.bool_]) -> Batch:
        """Take the chosen boards from `other`, and the rest from this batch."""

    def differs(self: Batch, other: Batch) -> NDArray[np.bool_]:
        """Return, for each board, whether any of its cells differs from the board in `other`."""


BatchLoader = Callable[[Sequence[Bitmap]], BoardBatch]


class DeviceArray(Protocol):
    """A DeviceArray is a caller's array that already lies in an engine's own memory."""

    def allocating(self) -> AbstractContextManager[None]:
        """Return a context in which new arrays go to this device. A full one raises DoesNotFit."""

    def step(self, cells: Any, setup: EngineSetup, frames: range, shape: tuple[int, ...]) -> Any:
        """Step `cells`, the array's uint8 form, to each generation in `frames`.

        Return a new uint8 array of this shape on the device, or None if a cell has a state that
        the rule does not.
        """


class Device(NamedTuple):
    """A Device is the hardware, other than the CPU, on which an engine runs.

    `evolve(device=...)` chooses a device by the name of its engine.
    """

    label: str  # what messages call it
    # Steps a NumPy array of [board, row, column], and returns one for each generation in a range.
    step_host_array: Callable[[States, range, EngineSetup], States]
    # Returns None for an array that is not on this device. It must be quick to call.
    as_device_array: Callable[[ForeignArray], DeviceArray | None]


class PatternSummary(NamedTuple):
    """What is cheap to know of a pattern. Leaves are the 16×16 squares with any life in them."""

    width: int
    height: int
    leaves: int
    distinct_leaves: int

    @property
    def is_repetitive(self) -> bool:
        return self.leaves > 20 * self.distinct_leaves + 10_000


class Forecast(NamedTuple):
    rate: float  # generations a second
    handover_seconds: float  # to start the engine and give it the cells


@dataclass(frozen=True, eq=False)
class EngineKind:
    """What an engine supports and costs. Estimates are rough: they only choose the first engine and
    rule out hopeless trials, and measurement decides the rest.
    """

    name: str
    make: Callable[[EngineSetup], Engine]
    # Why it cannot run a rule or a board, to follow "the ... engine", or None if it can.
    refusal: Callable[[EngineSetup], str | None]
    # The work of starting on a pattern, in cells laid out on a grid. Infinite if it is no use.
    start_cost: Callable[[PatternSummary], float]
    # The generations a second that it might reach on some cells.
    speed: Callable[[Measurable], float]
    # Whether it can start without seconds of compiling.
    is_ready: Callable[[], bool] = lambda: True
    # Whether its time and memory follow the live cells, rather than the space that they span.
    is_sparse: bool = False
    # Whether it speeds up as it goes, and so is worth keeping while another engine runs.
    learns: bool = False
    # Prepares a quicker way than one at a time to step arrays to the generations in a range, which
    # has only one unless it starts at 0.
    board_stepper: Callable[[EngineSetup, range], BoardStepper] | None = None
    # Whether `auto` should consider it for a setup that it supports. It must cost nothing to ask.
    is_offered: Callable[[EngineSetup], bool] = lambda setup: True
    # In place of `speed`, for one that is slow to start and whose speed the cells do not change.
    forecast: Callable[[EngineSetup], Forecast] | None = None
    # A soup on the board, made where this engine keeps its cells.
    make_soup: Callable[[Soup, EngineSetup], Pattern] | None = None
    # Starts the engine and returns its way to load a BoardBatch, or None if it offers no batches.
    batch_loader: Callable[[EngineSetup], BatchLoader | None] = lambda setup: None
    # None for an engine that runs on the CPU.
    device: Device | None = None
    # Its record for a setup that it runs in some other way, if this is one.
    variant: Callable[[EngineSetup], "EngineKind | None"] = lambda setup: None


def needs_logic(setup: EngineSetup) -> str | None:
    """The refusal of an engine whose kernel is compiled from the rule."""
    if setup.rule.logic:
        return None
    which = "tables of two states only" if setup.rule.lookup else "rules over 3x3 cells"
    return f"runs {which}, not {setup.rule}"


def needs_logic_or_lookup(setup: EngineSetup) -> str | None:
    return None if setup.rule.lookup else needs_logic(setup)


def needs_open_plane(setup: EngineSetup) -> str | None:
    return f"runs on the open plane, not on a {setup.board.describe()}" if setup.board else None


def keep_going(step: Callable[[int], int], total: int, seconds: float) -> int:
    """Call `step(left)`, which says how much it did, until all is done or the time is up."""
    deadline, done = time.perf_counter() + seconds, 0
    try:
        while done < total:
            done += step(total - done)
            if time.perf_counter() > deadline:
                break
    except LifeError:
        if not done:  # progress must be reported first, and the next call meets the same error
            raise
    return done
