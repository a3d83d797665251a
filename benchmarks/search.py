"""The soup search, census included, beside the last release."""

import json
import re
import sys
import tempfile
from pathlib import Path

from benchmarks.common import LIFE, figure, released, weigh

SAMPLES_A_SECOND = 200
# The first search teaches it the common objects.
_WATCHED = """
import time, conwaylab as life, conwaylab.searches.search as module
life.search(1_000_000, "learning", workers=1)
def watched(*batch):
    return census(*batch)
census, module.census_soups = module.census_soups, watched
def merging():
    return life.search(1_000_000, "benchmark", workers=1).seconds
print("seconds", merging())
"""


def run(soups, workers, command=LIFE):
    """Soups a second, peak MB and the census."""
    flags = "--soups", soups, "--seed", "benchmark", "--workers", workers, "--json"
    _, megabytes, output = weigh([*command, "search", *flags])
    record = json.loads(output)
    return soups / record["seconds"], megabytes, record["objects"]


def gil_share():
    """py-spy samples whichever thread holds the GIL, if any does."""
    with tempfile.NamedTemporaryFile("r") as stacks:
        spy = Path(sys.executable).with_name("py-spy"), "record", "--gil", "--nonblocking"
        flags = "--format", "raw", "--rate", SAMPLES_A_SECOND, "--output", stacks.name, "--"
        output = weigh([*spy, *flags, sys.executable, "-c", _WATCHED])[2]
        held = sum(int(line.split()[-1]) for line in stacks if re.search("watched|merging", line))
    seconds, read, lost = (
        float(re.search(rf"{word} ([\d.]+)", output)[1])
        for word in ("seconds", "Samples:", "Errors:")
    )
    # A stack that changes as it is read is lost, and those are all of a thread with the GIL.
    return held * (1 + lost / read) / SAMPLES_A_SECOND / seconds


def measure():
    with released() as old:
        turns = [(run(100_000, 1), run(100_000, 2), run(100_000, 1, old)) for _ in range(4)]
    one, two, before = (max(each, key=lambda each: each[0]) for each in zip(*turns, strict=True))
    if not one[2] == two[2] == before[2]:
        sys.exit("the censuses differ")
    yield figure("soups a second, one worker", one[0])
    yield "one worker ÷ the last release's", one[0] / before[0], ">=", 1.5
    yield "two workers ÷ one", two[0] / one[0], ">=", 1.8
    yield "% of a worker's time with the GIL", 100 * gil_share(), "<=", 2
    yield "peak memory, 1,000,000 soups ÷ 100,000", run(1_000_000, 2)[1] / two[1], "<=", 1.2
