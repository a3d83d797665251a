"""The values of the flags of `life run`. See `command` for what each one means."""

from typing import NamedTuple


class RunFlags(NamedTuple):
    """A RunFlags holds the flags of `life run`, other than those that describe its SOURCE."""

    generations: int | None
    until_stable: bool
    every: int | None
    style: str | None
    symbols: str | None
    json: bool
    output: str | None
    format: str | None
    fps: float
    window: tuple[int, int, int, int] | None
    track: bool
    loop: bool
    plot: str | None
    stats: str | None
    checkpoint: str | None
    engine: str
    threads: int | None
    memory: str | None
