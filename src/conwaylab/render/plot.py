"""Plots, drawn by Matplotlib's figures without pyplot."""

from __future__ import annotations

import io
import math
import warnings
from collections import defaultdict
from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any

from conwaylab.core.errors import LifeError, printable, quoted
from conwaylab.core.files import atomic_write, require_writable
from conwaylab.system.files import StrPath

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

FORMATS = ("png", "svg", "pdf", "eps", "jpg", "jpeg", "webp")
_LARGEST_PLAIN = 10**7
_UNITS = ", in units of 1e"
_MOST_MARKERS = 60
_MARKERS = "osD^v"
_LONGEST_LABEL = 40


def require_matplotlib() -> None:
    if find_spec("matplotlib") is None:
        raise LifeError("plots need Matplotlib: install the plot extra, as in conwaylab[plot]")


def require_plot(path: StrPath) -> None:
    """Refuse, before a long run, a plot that could not be written after it."""
    _require_format(path)
    require_writable(path)


def _require_format(path: StrPath) -> None:
    require_matplotlib()
    if _format(path) not in FORMATS:
        suffixes = ", ".join(f".{name}" for name in FORMATS)
        raise LifeError(f"cannot write a plot as {quoted(path, 200)}: use one of {suffixes}")


def plot_population(generations: Sequence[int], populations: Sequence[int], path: StrPath) -> None:
    """Write a plot of population against time, in the format that the suffix names."""
    _require_format(path)
    _save(population_figure(generations, populations), path)


def plot_sweep(records: Sequence[Mapping[str, Any]], path: StrPath) -> None:
    """Write plots of final density and settling time against starting density."""
    _require_format(path)
    _save(sweep_figure(records), path)


def population_figure(generations: Sequence[int], populations: Sequence[int]) -> Figure:
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    if not len(generations) or len(generations) != len(populations):
        raise LifeError("a plot needs at least one generation, and a population for each")
    (x, x_label), (y, y_label) = _axis(generations, "Generation"), _axis(populations, "Population")
    figure = Figure(figsize=(8, 4.5), layout="constrained")
    axes = figure.subplots()
    axes.plot(x, y, marker="o" if len(x) <= _MOST_MARKERS else "", markersize=3, linewidth=1.2)
    for axis, label in (axes.xaxis, x_label), (axes.yaxis, y_label):
        axis.set_major_locator(MaxNLocator(8, steps=[1, 2, 5, 10], integer=_UNITS not in label))
    axes.update_datalim([(x[0], 0)])
    _finish(axes, x_label, y_label)
    return figure


def _axis(numbers: Sequence[int], name: str) -> tuple[list[float], str]:
    """Exact numbers of any size as modest floats, and a label that says how they were reduced."""
    exact = [int(number) for number in numbers]
    least, most = min(exact), max(exact)
    # A short stretch far from zero would round to a single float.
    start = least if least >= _LARGEST_PLAIN and 0 < (most - least) * 10**4 < least else 0
    power = int(math.log10(most - start)) if most - start >= _LARGEST_PLAIN else 0
    if start:
        name += f" − {start:,}" if start < 10**30 else " − its lowest value"
    unit = 10**power
    return [(n - start) / unit for n in exact], f"{name}{_UNITS}{power}" if power else name


def sweep_figure(records: Sequence[Mapping[str, Any]]) -> Figure:
    """Each run is a dot, and each rule's means are a line. Unsettled runs have no settling time."""
    from matplotlib.figure import Figure

    if not records:
        raise LifeError("there are no runs to plot")
    by_rule: dict[str, list[Mapping[str, Any]]] = defaultdict(list)
    for record in records:
        by_rule[str(record["rule"])].append(record)
    figure = Figure(figsize=(11, 4.5), layout="constrained")
    density, settling = figure.subplots(1, 2, sharex=True)
    for number, runs in enumerate(by_rule.values()):
        look = {"color": f"C{number % 10}", "marker": _MARKERS[number // 10 % len(_MARKERS)]}
        _plot_runs(density, runs, "final_density", look)
        _plot_runs(settling, runs, "settled_at", look)
    _finish(density, "Starting density", "Final density")
    _finish(settling, "Starting density", "Generations to settle")
    if unsettled := sum(record["settled_at"] is None for record in records):
        note = f"{unsettled} of {len(records)} runs did not settle and are left out"
        settling.set_title(note, fontsize="medium")
    labels = [printable(rule)[:_LONGEST_LABEL] for rule in by_rule]
    legend = figure.legend(density.lines, labels, loc="outside right upper", frameon=False)
    for text in legend.get_texts():
        text.set_parse_math(False)
    return figure


def _plot_runs(
    axes: Axes, runs: Sequence[Mapping[str, Any]], key: str, look: dict[str, Any]
) -> None:
    points = [(float(run["density"]), float(run[key])) for run in runs if run[key] is not None]
    axes.scatter([x for x, _ in points], [y for _, y in points], s=8, alpha=0.25, **look)
    values: dict[float, list[float]] = {x: [] for x in sorted(float(r["density"]) for r in runs)}
    for x, y in points:
        values[x].append(y)
    means = [fmean(found) if found else math.nan for found in values.values()]
    axes.plot(list(values), means, markersize=4, **look)


def _finish(axes: Axes, x_label: str, y_label: str) -> None:
    axes.set(xlabel=x_label, ylabel=y_label)
    axes.autoscale_view()
    axes.set_ylim(bottom=0)
    axes.ticklabel_format(style="plain", useOffset=False)
    axes.grid(alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)


def _format(path: StrPath) -> str:
    return Path(path).suffix.lower().removeprefix(".")


def _save(figure: Figure, path: StrPath) -> None:
    picture = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(picture, format=_format(path), dpi=120)
    with atomic_write(path) as file:
        file.write(picture.getvalue())
