"""Timing and weighing our command and its peers, each in a process of its own."""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

PATTERNS = Path("/usr/share/golly/Patterns")
RULES = PATTERNS.with_name("Rules")
LIFE = [sys.executable, "-m", "conwaylab"]
MB = 1 << 20
CHECKOUT = Path(__file__).parents[1]
RELEASE = "2f3eeb9"

# An installed package has its bytecode, so a checkout should too.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

# A child's peak counts its parent's pages up to the exec, so a small process starts it.
_WEIGH = """
import os, subprocess, sys, time
start = time.perf_counter()
child = subprocess.Popen(sys.argv[2:])
_, status, usage = os.wait4(child.pid, 0)
open(sys.argv[1], "w").write(f"{time.perf_counter() - start} {usage.ru_maxrss / 1024}")
sys.exit(os.waitstatus_to_exitcode(status))
"""


class Outcome(NamedTuple):
    seconds: float
    megabytes: float
    population: int = 0


def figure(name, value):
    """A row with no target."""
    return name, value, "", 0


def best_rates(*jobs, rounds):
    """Each job's best work per second. They take turns, so a slow spell of the machine hits all."""
    rates = [0] * len(jobs)
    for _ in range(rounds):
        for n, job in enumerate(jobs):
            start = time.perf_counter()
            work = job()
            rates[n] = max(rates[n], work / (time.perf_counter() - start))
    return rates


def weigh(command):
    """A command's wall time, peak memory and output."""
    with tempfile.NamedTemporaryFile("r") as report:
        wrapped = [sys.executable, "-S", "-c", _WEIGH, report.name, *map(str, command)]
        output = subprocess.run(wrapped, check=True, capture_output=True, text=True).stdout
        seconds, megabytes = map(float, report.read().split())
    return seconds, megabytes, output


@contextmanager
def released():
    """The command of the last release, from git. It needs Numba."""
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "-C", CHECKOUT, "archive", RELEASE, "src"])
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        yield ["env", f"PYTHONPATH={folder}/src", *LIFE]


def ours(*arguments, repeats=5, command=LIFE):
    """The best stepping time of `life run`."""
    outcomes = []
    for _ in range(repeats):
        _, megabytes, output = weigh([*command, "run", *arguments, "--json"])
        record = json.loads(output)
        outcomes.append(Outcome(record["seconds"], megabytes, record["population"]))
    return min(outcomes)


def bgolly(path, generations, algorithm, repeats=3):
    """The better of single steps and one large step, less the time to load."""
    base = ["bgolly", "-a", algorithm, "-s", f"{RULES}/", "-M", "4000"]
    loading = min(weigh([*base, "-q", "-q", "-m", 0, path])[0] for _ in range(3))
    outcomes = []
    for step in ([], ["-i", generations]) * repeats:
        # Populations are printed only in the one large step, where that costs nothing.
        quiet = [] if step else ["-q", "-q"]
        seconds, megabytes, output = weigh([*base, *quiet, *step, "-m", generations, path])
        outcomes.append(Outcome(seconds - loading, megabytes))
    return min(outcomes)._replace(population=int(output.split()[-1].replace(",", "")))


def require_agreement(name, *outcomes):
    if len({outcome.population for outcome in outcomes}) > 1:
        sys.exit(f"{name}: the populations differ: {outcomes}")


def soup_file(folder, side, rule="B3/S23", seed=1):
    import conwaylab as life

    path = Path(folder) / f"soup-{side}.rle"
    life.World.random((side, side), 0.37, seed, rule=rule, edges="open").save(path)
    return path
