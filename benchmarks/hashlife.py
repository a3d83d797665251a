"""HashLife on one thread beside bgolly and python-lifelib, and `auto` beside HashLife."""

import gzip
import os
import statistics
import sys
import tempfile
from pathlib import Path
from unittest import mock

from benchmarks.common import LIFE, PATTERNS, Outcome, bgolly, ours, require_agreement, weigh

CASES = {
    "Life/Methuselahs/lidka-predecessor.rle": 30,
    "HashLife/metapixel-galaxy.mc.gz": 20,
    "HashLife/catacryst.mc": 28,
    "HashLife/unlimited-novelty.mc": 22,
    "HashLife/linear-propagator-p237228340.mc.gz": 24,
    "Life/Miscellaneous/twinprimes.rle": 18,
    "Life/Signal-Circuitry/Turing-Machine-3-state.rle": 24,
}

_LIFELIB = """
import sys, time, lifelib
pattern = lifelib.load_rules("b3s23").lifetree(memory=4000, n_layers=1).load(sys.argv[1])
start = time.perf_counter()
pattern = pattern[int(sys.argv[2])]
print(time.perf_counter() - start, pattern.population)
"""


def lifelib(path, generations, repeats=2):
    with tempfile.TemporaryDirectory() as folder:
        plain = Path(folder) / path.name.removesuffix(".gz")
        data = path.read_bytes()
        plain.write_bytes(gzip.decompress(data) if path.suffix == ".gz" else data)
        runs = [weigh([sys.executable, "-c", _LIFELIB, plain, generations]) for _ in range(repeats)]
    return min(Outcome(float(out.split()[-2]), mb, int(out.split()[-1])) for _, mb, out in runs)


def measure():
    with tempfile.TemporaryDirectory() as empty, mock.patch.dict(os.environ, CONWAYLAB_CACHE=empty):
        first = weigh([*LIFE, "run", "acorn", "-g", "1e30"])[0]
    yield "first large job on an empty cache, seconds", first, "<=", 15
    ratios, extra_memory, auto_shares = [], [], []
    for file, power in CASES.items():
        path, count = PATTERNS / file, 1 << power
        name = f"{path.name.split('.')[0]} 2^{power}"
        own = ours(path, "-g", count, "--engine", "hashlife", repeats=3)
        auto = ours(path, "-g", count, "--threads", 1, repeats=2)
        golly, other = bgolly(path, count, "HashLife", repeats=1), lifelib(path, count)
        require_agreement(name, own, auto, golly, other)
        ratios.append(min(golly.seconds, other.seconds) / own.seconds)
        extra_memory.append(own.megabytes - golly.megabytes)
        auto_shares.append(auto.seconds / (1.5 * own.seconds + 0.2))
        times = f"{own.seconds:.3f} s, bgolly {golly.seconds:.2f}, lifelib {other.seconds:.2f}"
        yield f"{name}: {times}", ratios[-1], ">=", 1
    yield "faster peer ÷ ours, geometric mean", statistics.geometric_mean(ratios), ">=", 2
    yield "peak MB above bgolly's, worst", max(extra_memory), "<=", 250
    yield "auto ÷ (1.5 × HashLife + 0.2 s), worst", max(auto_shares), "<=", 1
