"""The soup search, census included, beside the last release."""

import json
import sys
import tempfile
from pathlib import Path

from benchmarks.common import LIFE, figure, released, weigh

SAMPLES_A_SECOND = 100
# The first soups teach it the common objects.
_WATCHED = """
import time, conwaylab as life
life.search(200_000, "learning", workers=1)
def watched(*arguments):
    return census(*arguments)
import conwaylab.searches.search as module
census, module.census_soups = module.census_soups, watched
def waiting():
    return life.search(1_000_000, "benchmark", workers=1)
start = time.process_time()
waiting()
print("seconds", time.process_time() - start)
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
        spy = Path(sys.executable).with_name("py-spy"), "record", "--gil", "--format", "raw"
        flags = "--rate", SAMPLES_A_SECOND, "--output", stacks.name, "--"
        output = weigh([*spy, *flags, sys.executable, "-c", _WATCHED])[2]
        lines = [line for line in stacks if "watched (" in line or "waiting (" in line]
    seconds = float(output.split("seconds ")[1].split()[0])
    return sum(int(line.split()[-1]) for line in lines) / SAMPLES_A_SECOND / seconds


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
