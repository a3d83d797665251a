"""This group times the loading of large files, against bgolly for RLE and NumPy for coordinates."""

import json
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

import conwaylab as life
from benchmarks.commands import LIFE_COMMAND, MB, fastest_run, write_soup
from benchmarks.rows import Row
from benchmarks.timing import best_seconds

SIDE = 8650  # A soup of this side makes a file of about 50 MB.
COORDINATES = 10**6
# Each layout has a format for np.savetxt, and what np.loadtxt needs to read the result.
LAYOUTS = {
    "spaces": ("%d %d", {"dtype": int}),
    "commas": ("%d,%d", {"dtype": int, "delimiter": ","}),
    "np.savetxt's floats": ("%.18e", {}),
}


def measure():
    yield from compare_with_bgolly()
    with tempfile.TemporaryDirectory() as folder:
        yield from compare_with_loadtxt(Path(folder))


def compare_with_loadtxt(folder):
    """Yield a row for each layout of a million random cells, and for cells that lie far apart."""

    def row(label, path, load_with_numpy):
        calls = partial(life.load, path, pairs="x-y"), load_with_numpy
        ours, theirs = best_seconds(*calls, rounds=5)
        return Row(f"coordinates ÷ np.loadtxt, {label}: {ours:.2f} s", ours / theirs, at_most=10)

    def random_cells(side):
        return np.random.default_rng(1).integers(0, side, (COORDINATES, 2)) - side // 2

    cells = random_cells(2000)
    for name, (layout, options) in LAYOUTS.items():
        np.savetxt(path := folder / name, cells, layout)
        yield row(name, path, partial(np.loadtxt, path, **options))
    (path := folder / "json").write_text(json.dumps(cells.tolist()))
    yield row("JSON against spaces", path, partial(np.loadtxt, folder / "spaces", int))
    for side in (10_000, 100_000):
        np.savetxt(path := folder / str(side), random_cells(side), "%d")
        yield row(f"scattered over {side:,}²", path, partial(np.loadtxt, path, int))


def compare_with_bgolly():
    """Yield rows for a large RLE file. The times include start-up."""
    with tempfile.TemporaryDirectory() as folder:
        path = write_soup(folder, SIDE)
        file_megabytes = path.stat().st_size / MB
        ours = fastest_run([*LIFE_COMMAND, "run", path, "-g", 0, "--json"], repeats=3)
        golly = fastest_run(["bgolly", "-q", "-q", "-m", 0, path], repeats=3)
    label = f"{file_megabytes:.0f} MB of RLE: {ours.seconds:.2f} s, bgolly {golly.seconds:.2f}"
    yield Row(label, golly.seconds / ours.seconds, at_least=1)
    yield Row("peak memory ÷ the file's size", ours.megabytes / file_megabytes, at_most=10)
