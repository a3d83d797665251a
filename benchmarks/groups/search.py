"""This group times the soup search, census included, and how well it would use more cores."""

import json
import re
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from benchmarks.commands import LIFE_COMMAND, run_command
from benchmarks.rows import Row

SOUPS = 100_000
SAMPLES_PER_SECOND = 200
# The first search lets the process classify the common objects. The second one runs inside
# functions whose names start with `profiled_`, so that its stack samples can be picked out.
_PROFILED_SCRIPT = """
import conwaylab as life, conwaylab.searches.search as module
life.search(1_000_000, "learning", workers=1)
census_soups = module.census_soups
def profiled_worker(*batch):
    return census_soups(*batch)
module.census_soups = profiled_worker
def profiled_main():
    return life.search(1_000_000, "benchmark", workers=1).seconds
print("seconds", profiled_main())
"""


class SearchRun(NamedTuple):
    """A SearchRun holds the speed, the peak memory and the census of one `life search`."""

    soups_per_second: float
    megabytes: float
    census: dict


def run_search(soups, workers):
    flags = "--soups", soups, "--seed", "benchmark", "--workers", workers, "--json"
    process = run_command([*LIFE_COMMAND, "search", *flags])
    record = json.loads(process.output)
    return SearchRun(soups / record["seconds"], process.megabytes, record["objects"])


def gil_share():
    """Return the share of a search's time in which some thread holds the GIL, from py-spy."""
    with tempfile.NamedTemporaryFile("r") as stacks:
        py_spy = Path(sys.executable).with_name("py-spy"), "record", "--gil", "--nonblocking"
        flags = "--format", "raw", "--rate", SAMPLES_PER_SECOND, "--output", stacks.name, "--"
        output = run_command([*py_spy, *flags, sys.executable, "-c", _PROFILED_SCRIPT]).output
        gil_samples = sum(int(line.split()[-1]) for line in stacks if "profiled_" in line)
    seconds, samples_read, samples_lost = (
        float(re.search(rf"{word} ([\d.]+)", output)[1])
        for word in ("seconds", "Samples:", "Errors:")
    )
    # A sample is lost if the stack changes while it is read, and such a thread holds the GIL.
    return gil_samples * (1 + samples_lost / samples_read) / SAMPLES_PER_SECOND / seconds


def measure():
    rounds = [(run_search(SOUPS, workers=1), run_search(SOUPS, workers=2)) for _ in range(4)]
    one_worker, two_workers = (
        max(runs, key=lambda run: run.soups_per_second) for runs in zip(*rounds, strict=True)
    )
    if one_worker.census != two_workers.census:
        sys.exit("one worker and two workers gave different censuses")
    yield Row("soups a second, one worker", one_worker.soups_per_second)
    speedup = two_workers.soups_per_second / one_worker.soups_per_second
    yield Row("two workers ÷ one", speedup, at_least=1.8)
    yield Row("% of a worker's time with the GIL", 100 * gil_share(), at_most=2)
    growth = run_search(10 * SOUPS, workers=2).megabytes / two_workers.megabytes
    yield Row(f"peak memory, {10 * SOUPS:,} soups ÷ {SOUPS:,}", growth, at_most=1.2)
