"""Records a stretch of a timeline as a GIF, which shows what playing it would show."""

from collections.abc import Callable
from itertools import count

from conwaylab.core.document import Document
from conwaylab.player.history.timeline import Timeline
from conwaylab.render.painter import Crop
from conwaylab.render.recorder import AnimationRecorder
from conwaylab.world.simulation import Simulation


def timeline_gif(
    timeline: Timeline,
    first: Document,
    generations: int,
    crop: Crop | None,
    on_progress: Callable[[float], None],
) -> bytes:
    """Return a GIF of `first`, a generation of the timeline, and of the `generations` after it.

    `on_progress` is given the fraction of the work that has been done.
    """
    steps_done = count(1)

    def report_step() -> None:
        on_progress(next(steps_done) / (2 * generations + 1))  # Each frame is stepped and encoded.

    simulation = Simulation(first)
    recorder = AnimationRecorder(crop=crop)
    recorder.add(simulation)
    for _ in range(generations):
        if edit := timeline.edit_at(simulation.generation + 1):
            simulation.set_cells(edit.pattern, edit.generation)
        else:
            simulation.step()
        recorder.add(simulation)
        report_step()
    return recorder.to_bytes(report_step)
