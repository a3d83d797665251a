"""What each kind of job waits for compiling, the first time that a computer runs it."""

import os
import tempfile
from unittest import mock

from benchmarks.common import LIFE, weigh

JOBS = {
    "acorn for 10^30": ("run", "acorn", "-g", "1e30"),
    "a table on HashLife": (
        *("run", "--random", "37%", "--size", "64x64", "--edges", "open"),
        *("--rule", "WireWorld", "--engine", "hashlife", "-g", "1e6"),
    ),
    "a large board on threads": ("run", "--random", "37%", "--size", "8192x8192", "-g", 64),
    "identify a puffer": ("identify", "puffer-train"),
    "a search": ("search", "--soups", 1000, "--seed", "benchmark"),
}


def measure():
    for name, arguments in JOBS.items():
        with tempfile.TemporaryDirectory() as new, mock.patch.dict(os.environ, CONWAYLAB_CACHE=new):
            first, second = (weigh([*LIFE, *arguments])[0] for _ in range(2))
        yield f"{name}, seconds more than the next time", first - second, "<=", 8
