"""This group compares the time to load a large RLE file with bgolly's, start-up included."""

import tempfile

from benchmarks.commands import LIFE_COMMAND, MB, fastest_run, write_soup
from benchmarks.rows import Row

SIDE = 8650  # A soup of this side makes a file of about 50 MB.


def measure():
    with tempfile.TemporaryDirectory() as folder:
        path = write_soup(folder, SIDE)
        file_megabytes = path.stat().st_size / MB
        ours = fastest_run([*LIFE_COMMAND, "run", path, "-g", 0, "--json"], repeats=3)
        golly = fastest_run(["bgolly", "-q", "-q", "-m", 0, path], repeats=3)
    label = f"{file_megabytes:.0f} MB of RLE: {ours.seconds:.2f} s, bgolly {golly.seconds:.2f}"
    yield Row(label, golly.seconds / ours.seconds, at_least=1)
    yield Row("peak memory ÷ the file's size", ours.megabytes / file_megabytes, at_most=10)
