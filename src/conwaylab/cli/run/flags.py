"""The flags of `life run` itself, as they were typed."""

from typing import NamedTuple


class RunFlags(NamedTuple):
    generations: str | None
    until_stable: bool
    every: str | None
    style: str | None
    symbols: str | None
    json: bool
    output: str | None
    format: str | None
    cell_size: int | None
    fps: float
    plot: str | None
    stats: str | None
    checkpoint: str | None
    engine: str
    threads: int | None
    memory: str | None
