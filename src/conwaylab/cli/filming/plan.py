"""Turning --window, --track and --loop into a Camera and the generations of a film's frames."""

from dataclasses import replace

from conwaylab.analysis.fate.budget import DEFAULT_GENERATIONS
from conwaylab.analysis.separation.boards import plane_layouts, subtract_background
from conwaylab.cli.console import print_message
from conwaylab.cli.filming.camera import Camera
from conwaylab.cli.filming.loop import find_loop, first_frame_from, require_loop_fits
from conwaylab.cli.filming.motion import Motion, find_motion
from conwaylab.core.bitmap import Rect
from conwaylab.core.board import board_extent
from conwaylab.core.document import Document, without_markings
from conwaylab.core.errors import LifeError, RunError
from conwaylab.core.messages import join_messages, text_for
from conwaylab.world.simulation import Simulation
from conwaylab.world.world import World, simulation_of

_FITTED_MARGIN = 2  # A window that is fitted to a ship has this many cells to spare on each side.


def plan_track(world: World, window: Rect | None, frames: range) -> Camera:
    """Return the camera for --track. If there is nothing to follow, say why it will stay still.

    `frames` has the generations that will be shown. They are needed only if there is no window.
    """
    start = simulation_of(world)
    _require_trackable(start)
    try:
        motion = find_motion(world, DEFAULT_GENERATIONS, follows_ships=True)
    except LifeError as error:
        print_message(f"The view stays still, because {text_for('command', error.message)}.")
        return Camera(window)
    if not any(motion.displacement):
        print_message("The view stays still, because the pattern has no one velocity to follow.")
    return _following(start, motion, window, frames)


def plan_loop(
    world: World, window: Rect | None, track: bool, skip: int, every: int, limit: int | None
) -> tuple[Camera, range]:
    """Return the camera for --loop, and the generations of its frames, which span one period.

    The loop starts after at least `skip` generations. The pattern must settle within `limit`.
    """
    start = simulation_of(world)
    if track:
        _require_trackable(start)
    try:
        motion = find_motion(world, DEFAULT_GENERATIONS if limit is None else limit, track)
    except RunError:
        raise
    except LifeError as error:
        raise LifeError(join_messages(": ", ["--loop found no period", error.message])) from None
    if not (motion.is_whole or window or (start.board and start.board.is_finite)):
        raise LifeError(
            "--loop found no period: the pattern spreads for ever, so give a --window that repeats"
        )
    require_loop_fits(motion.period, every)
    earliest = start.generation + skip
    settled = first_frame_from(motion.generation, earliest, every)
    camera = _following(start, motion, window, range(settled, settled + motion.period, every))
    frames = find_loop(start, camera, motion, earliest, every)
    print_message(f"The loop has period {frames.stop - frames.start}, from generation {frames[0]}.")
    return camera, frames


def _require_trackable(world: Simulation) -> None:
    """Raise a LifeError unless the world's cells behave the same wherever they are moved to."""
    board, rule = world.board, world.rule
    if board and not board.is_plain:
        raise LifeError(
            f"--track cannot follow a ship across the edges of a {board.describe()}: "
            "use a plain torus, dead edges or the open plane"
        )
    if board and board.edges == "torus" and rule.at(1, 0) != rule:
        raise LifeError("--track cannot follow a ship round a torus of triangles")


def _following(start: Simulation, motion: Motion, window: Rect | None, frames: range) -> Camera:
    """Return a camera that moves with `motion`, and has a window if it needs one."""
    camera = Camera(window, start.generation, motion.period, motion.displacement)
    # Otherwise the picture would cover the whole board, or the whole trail of markings.
    if camera.is_moving and not window and (start.board or start.rule.has_markings):
        return replace(camera, window=_fitted_window(start, camera, frames))
    return camera


def _fitted_window(start: Simulation, camera: Camera, frames: range) -> Rect:
    """Return a window for a moving camera that holds the live cells of all these generations."""
    *_, cells = plane_layouts(_live_cells(start.document()))  # An edge may have parted the ship.
    assert cells.bounds, "something moves"
    x, y, width, height = cells.bounds
    _, _, board_width, board_height = board_extent(cells.bounds, start.board)
    corner = x - (board_width - width) // 2, y - (board_height - height) // 2
    # On a torus, this puts the edges as far from the ship as they can be.
    camera = replace(camera, window=Rect(*corner, board_width, board_height))
    world, fitted = start.copy(), None
    for generation in frames:
        shot = camera.aim(world.step(generation - world.generation).document())
        if bounds := _live_cells(shot.document).pattern.bounds:
            dx, dy = shot.whole_offset
            bounds = bounds.shift(-dx, -dy)
            fitted = bounds.union(fitted or bounds)
    return (fitted or cells.bounds).grow(_FITTED_MARGIN)


def _live_cells(document: Document) -> Document:
    """Return the document without its markings, or the live background of a B0 rule."""
    return subtract_background(without_markings(document))
