"""The flags of `life run`."""

from dataclasses import dataclass
from typing import Annotated

from typer import Option

from conwaylab.cli.source_flags import Json, Source, flag, grouped

Style = Annotated[str | None, flag("--style", "STYLE", "circles, boxed, ascii, blocks or braille.")]


@dataclass(frozen=True)
class RunFlags:
    generations: Annotated[
        str | None, flag("--generations", "N", "How far to go: 1000, 1e30, 2^64. Default 1.", "-g")
    ] = None
    until_stable: Annotated[
        bool, Option("--until-stable", help="Stop where it settles, within N generations.")
    ] = False
    every: Annotated[str | None, flag("--every", "K", "Report the start and every Kth.")] = None
    style: Style = None
    json: Json = False
    output: Annotated[
        str | None,
        flag("--output", "FILE", "Save as .rle .cells .lif .mc .txt .csv .png .gif, or -.", "-o"),
    ] = None
    format: Annotated[
        str | None, flag("--format", "NAME", "rle, cells, life105, life106, mc, matrix or csv.")
    ] = None
    cell_size: Annotated[int | None, flag("--cell-size", "PIXELS", "For .png and .gif.")] = None
    fps: Annotated[float, flag("--fps", "N", "Frames a second in a .gif. Default 10.")] = 10
    plot: Annotated[str | None, flag("--plot", "FILE", "Plot population against time.")] = None
    checkpoint: Annotated[
        str | None, flag("--checkpoint", "FILE", "Save here as it goes, and resume from here.")
    ] = None
    engine: Annotated[str, flag("--engine", "NAME", "auto, grid, tiles or hashlife.")] = "auto"
    threads: Annotated[int | None, flag("--threads", "N", "Default: every core.")] = None
    memory: Annotated[
        str | None, flag("--memory", "SIZE", "Such as 2G. Default: half of what is free.")
    ] = None


@grouped
def run(start: Source, flags: RunFlags) -> None:
    """Step a pattern, then draw it, report on it or save it."""
    from conwaylab.cli.running import Run

    Run(start, flags).carry_out()
