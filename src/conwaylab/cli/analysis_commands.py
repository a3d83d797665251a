"""`life identify`, `life census`, `life search`, `life sweep` and `life patterns`."""

import os
from contextlib import suppress
from dataclasses import asdict
from json import dumps
from typing import Annotated, Any

from conwaylab.cli.console import progress_bar, say, show
from conwaylab.cli.flags import Flag, Json
from conwaylab.cli.source_flags import Source
from conwaylab.core.errors import LifeError, quoted
from conwaylab.core.files import atomic_write, require_writable
from conwaylab.core.numbers import parse_count, parse_pair

Budget = Annotated[str, Flag("--generations", "N", "Give up after N. Default 100000.", "-g")]
Timeout = Annotated[float | None, Flag("--timeout", "SECONDS", "Give up after this long.")]
Workers = Annotated[int | None, Flag("--workers", "N", "Local threads. Default: every core.")]
Scheduler = Annotated[str | None, Flag("--scheduler", "ADDRESS", "Run on this Dask scheduler.")]


def identify(
    start: Source, generations: Budget = "100000", timeout: Timeout = None, json: Json = False
) -> None:
    """Say what a pattern is, or when and into what it settles."""
    from conwaylab.analysis.fate.identify import identify
    from conwaylab.cli.opening import open_world

    limit = parse_count(generations, "-g")
    _show_result(identify(open_world(start), generations=limit, timeout=timeout), json)


def census(
    start: Source, generations: Budget = "100000", timeout: Timeout = None, json: Json = False
) -> None:
    """Run a pattern until it settles, and count its objects."""
    from conwaylab.analysis.fate.census import census
    from conwaylab.cli.opening import open_world

    limit = parse_count(generations, "-g")
    _show_result(census(open_world(start), generations=limit, timeout=timeout), json)


def search(
    soups: Annotated[str, Flag("--soups", "N", "How many soups: 10000, 1e6.")],
    seed: Annotated[str | None, Flag("--seed", "TEXT", "Default: a random one.")] = None,
    rule: Annotated[str, Flag("--rule", "RULE", "Any two-state rule.")] = "B3/S23",
    workers: Workers = None,
    scheduler: Scheduler = None,
    checkpoint: Annotated[
        str | None, Flag("--checkpoint", "FILE", "Default: in your data folder, until it ends.")
    ] = None,
    json: Json = False,
) -> None:
    """Count what seeded 16x16 soups leave, numbered as in apgsearch."""
    from conwaylab.searches.search import search, soup_rule

    total = parse_count(soups, "--soups")
    path = checkpoint or _own_checkpoint(f"{soup_rule(rule)} {total} {seed!r}")
    if path and os.path.exists(path):
        say("Resuming from the checkpoint.")
    try:
        with progress_bar("soups", total) as progress:
            result = search(
                total,
                seed,
                rule=rule,
                workers=workers,
                scheduler=scheduler,
                checkpoint=path,
                progress=progress,
            )
    except KeyboardInterrupt:
        say("Interrupted. The same command goes on from here." if path else "Interrupted.")
        raise
    _show_result(result, json)
    if path and not checkpoint:
        with suppress(FileNotFoundError):
            os.remove(path)


def _own_checkpoint(job: str) -> str | None:
    """A file that the same command will find again, or None if there is nowhere to write."""
    import hashlib

    from conwaylab.system.folders import checkpoint_folder

    name = hashlib.sha256(job.encode(errors="replace")).hexdigest()[:16]
    try:
        (folder := checkpoint_folder()).mkdir(parents=True, exist_ok=True)
        require_writable(path := os.path.join(folder, f"search-{name}.json"))
    except (OSError, LifeError):
        say("There is no folder for a checkpoint, so name a file with --checkpoint to keep one.")
        return None
    return path


def sweep(
    rules: Annotated[str, Flag("--rules", "R,R,...", "Default B3/S23.")] = "B3/S23",
    densities: Annotated[
        str, Flag("--densities", "D,D,...", "Default 0.1 to 0.9 in steps of 0.1.")
    ] = "0.1,0.2,0.3,0.4,0.5,0.6,0.7,0.8,0.9",
    seeds: Annotated[str, Flag("--seeds", "N", "Use seeds 0 to N-1. Default 3.")] = "3",
    size: Annotated[str, Flag("--size", "WxH", "Default 64x64.")] = "64x64",
    edges: Annotated[str, Flag("--edges", "EDGES", "Default torus.")] = "torus",
    generations: Annotated[
        str, Flag("--generations", "N", "Stop a board after N. Default 10000.", "-g")
    ] = "10000",
    workers: Workers = None,
    scheduler: Scheduler = None,
    output: Annotated[str | None, Flag("--output", "FILE", "Write the table here.", "-o")] = None,
    plot: Annotated[str | None, Flag("--plot", "FILE", "Plot the table.")] = None,
    json: Json = False,
) -> None:
    """Run random boards over rules, densities and seeds, and give a CSV table of how they end."""
    from conwaylab.render.plot import plot_sweep, require_plot
    from conwaylab.searches.sweep import sweep

    if output is not None:
        require_writable(output)
    if plot is not None:
        require_plot(plot)
    names, shares, count = rules.split(","), densities.split(","), parse_count(seeds, "--seeds")
    with progress_bar("boards", len(names) * len(shares) * count) as progress:
        records = sweep(
            names,
            shares,
            count,
            size=parse_pair(size, "--size", "64x64", least=1),
            edges=edges,
            generations=parse_count(generations, "-g"),
            workers=workers,
            scheduler=scheduler,
            progress=progress,
        )
    table = "\n".join(map(dumps, records)) if json else _as_csv(records)
    if output is None:
        show(table, carry_on=True)
    else:
        with atomic_write(output) as file:
            file.write(f"{table}\n".encode())
    if plot is not None:
        plot_sweep(records, plot)


def _as_csv(records: list[dict[str, Any]]) -> str:
    """Rules are in canonical spelling, which no spreadsheet takes for a formula."""
    import csv
    import io

    text = io.StringIO()
    writer = csv.DictWriter(text, list(records[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(records)
    return text.getvalue().rstrip("\n")


def patterns(
    words: Annotated[tuple[str, ...], Flag("words", "WORDS", "Words to look for.")] = (),
) -> None:
    """List or search the built-in patterns."""
    from conwaylab.catalog import lookup

    query = " ".join(words)
    found = lookup.find(query)
    if not found:
        near = lookup.suggestion(query)
        advice = f": did you mean '{near}'?" if near else ""
        raise LifeError(f"no built-in pattern matches {quoted(query)}{advice}")
    names, kinds = (max(len(getattr(entry, key)) for entry in found) for key in ("name", "kind"))
    show("\n".join(f"{e.name:<{names}}  {e.kind:<{kinds}}  {e.description}" for e in found))


def _show_result(result: Any, json: bool) -> None:
    show(dumps(asdict(result)) if json else str(result))
