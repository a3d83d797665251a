"""HashLife beside bgolly, python-lifelib and the last release, and `auto` beside HashLife."""

import gzip
import statistics
import sys
import tempfile
import time
from pathlib import Path

import conwaylab as life
from benchmarks.common import (
    CHECKOUT,
    PATTERNS,
    Outcome,
    bgolly,
    figure,
    ours,
    released,
    require_agreement,
    weigh,
)

# Three large patterns that Golly does not come with. They are left out if they are missing.
OUTSIDE = CHECKOUT.parent / "shared" / "outside"
LARGE_CASES = {"gemini.mc.gz": 18, "pi.mc.gz": 32, "waterbear.mc.gz": 12}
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


def longest_pause(memory):
    """In a run that fills its memory and collects it: how long Ctrl-C might have had to wait."""
    pattern = life.load(PATTERNS / "HashLife/unlimited-novelty.mc").pattern
    world, longest = life.World(pattern, engine="hashlife", memory=memory), 0
    while world.generation < 1 << 24:
        start = time.perf_counter()
        world.step((1 << 24) - world.generation, timeout=0.1)
        longest = max(longest, time.perf_counter() - start)
    return longest


def measure():
    cases = {PATTERNS / file: power for file, power in CASES.items()}
    cases |= {OUTSIDE / f: power for f, power in LARGE_CASES.items() if (OUTSIDE / f).exists()}
    ratios, gains, extra_memory, auto_shares, long_jobs, short_jobs = [], [], [], [], [], []
    with released() as old:
        for path, power in cases.items():
            flags = path, "-g", 1 << power, "--engine", "hashlife", "--threads"
            jobs = [(1, {}), (2, {}), (1, {"command": old})]
            turns = [[ours(*flags, n, repeats=1, **how) for n, how in jobs] for _ in range(3)]
            if turns[0][0].seconds < 1:
                turns += [[ours(*flags, n, repeats=1, **how) for n, how in jobs] for _ in range(6)]
            own, two, before = map(min, zip(*turns, strict=True))
            auto = ours(path, "-g", 1 << power, "--threads", 1, repeats=2)
            golly, other = bgolly(path, 1 << power, "HashLife", 1), lifelib(path, 1 << power)
            name = f"{path.name.split('.')[0]} 2^{power}"
            require_agreement(name, own, two, before, auto, golly, other)
            ratios.append(min(golly.seconds, other.seconds) / own.seconds)
            gains.append(before.seconds / own.seconds)
            extra_memory.append(own.megabytes - golly.megabytes)
            auto_shares.append(auto.seconds / (1.5 * own.seconds + 0.2))
            (long_jobs if own.seconds >= 1 else short_jobs).append(own.seconds / two.seconds)
            times = f"{own.seconds:.3f} s, on two threads {two.seconds:.3f}"
            peers = f"bgolly {golly.seconds:.2f}, lifelib {other.seconds:.2f}"
            yield f"{name}: {times}, {peers}", ratios[-1], ">=", 1.5
    yield "faster peer ÷ ours, geometric mean", statistics.geometric_mean(ratios), ">=", 2.5
    yield figure("the last release ÷ ours, geometric mean", statistics.geometric_mean(gains))
    speedup = statistics.geometric_mean(long_jobs)
    yield "two threads ÷ one, geometric mean of those that take a second", speedup, ">=", 1.6
    yield "two threads ÷ one, worst of the rest", min(short_jobs), ">=", 1
    yield "peak MB above bgolly's, worst", max(extra_memory), "<=", 250
    yield "auto ÷ (1.5 × HashLife + 0.2 s), worst", max(auto_shares), "<=", 1
    yield "longest wait for Ctrl-C while collecting 3 GB, seconds", longest_pause("3G"), "<=", 1
