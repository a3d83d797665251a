"""The flags of `life run`."""

from dataclasses import dataclass
from typing import Annotated

from conwaylab.cli.flags import Flag, Json
from conwaylab.cli.source_flags import Source

Style = Annotated[str | None, Flag("--style", "STYLE", "circles, boxed, ascii, blocks or braille.")]


@dataclass(frozen=True)
class RunFlags:
    generations: Annotated[
        str | None, Flag("--generations", "N", "How far to go: 1000, 1e30, 2^64. Default 1.", "-g")
    ] = None
    until_stable: Annotated[
        bool, Flag("--until-stable", None, "Stop where it settles, within N generations.")
    ] = False
    every: Annotated[str | None, Flag("--every", "K", "Report the start and every Kth.")] = None
    style: Style = None
    json: Json = False
    output: Annotated[
        str | None,
        Flag("--output", "FILE", "Save as .rle .cells .lif .mc .txt .csv .png .gif, or -.", "-o"),
    ] = None
    format: Annotated[
        str | None, Flag("--format", "NAME", "rle, cells, life105, life106, mc, matrix or csv.")
    ] = None
    cell_size: Annotated[int | None, Flag("--cell-size", "PIXELS", "For .png and .gif.")] = None
    fps: Annotated[float, Flag("--fps", "N", "Frames a second in a .gif. Default 10.")] = 10
    plot: Annotated[str | None, Flag("--plot", "FILE", "Plot population against time.")] = None
    checkpoint: Annotated[
        str | None, Flag("--checkpoint", "FILE", "Save here as it goes, and resume from here.")
    ] = None
    engine: Annotated[str, Flag("--engine", "NAME", "auto, grid, tiles or hashlife.")] = "auto"
    threads: Annotated[int | None, Flag("--threads", "N", "Default: every core.")] = None
    memory: Annotated[
        str | None, Flag("--memory", "SIZE", "Such as 2G. Default: half of what is free.")
    ] = None


def run(start: Source, flags: RunFlags) -> None:
    """Step a pattern, then draw it, report on it or save it."""
    from conwaylab.cli.running import Run

    Run(start, flags).carry_out()
