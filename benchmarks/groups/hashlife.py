"""This group compares our HashLife with bgolly's and python-lifelib's."""

import gzip
import sys
import tempfile
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import conwaylab as life
from benchmarks.commands import (
    GOLLY_PATTERNS,
    StepResult,
    best_of_each,
    require_same_population,
    run_bgolly,
    run_command,
    run_life,
)
from benchmarks.rows import Row
from benchmarks.timing import time_call

# Each of these files from Golly's collection is run for 2^n generations.
GOLLY_EXPONENTS = {
    "Life/Methuselahs/lidka-predecessor.rle": 30,
    "HashLife/metapixel-galaxy.mc.gz": 20,
    "HashLife/catacryst.mc": 28,
    "HashLife/unlimited-novelty.mc": 22,
    "HashLife/linear-propagator-p237228340.mc.gz": 24,
    "Life/Miscellaneous/twinprimes.rle": 18,
    "Life/Signal-Circuitry/Turing-Machine-3-state.rle": 24,
}
# These large patterns do not come with Golly. They are left out if they are not in this folder.
EXTRA_FOLDER = Path(__file__).parents[3] / "shared" / "outside"
EXTRA_EXPONENTS = {"gemini.mc.gz": 18, "pi.mc.gz": 32, "waterbear.mc.gz": 12}

_LIFELIB_SCRIPT = """
import sys, time, lifelib
tree = lifelib.load_rules("b3s23").lifetree(memory=int(sys.argv[3]), n_layers=int(sys.argv[4]))
pattern = tree.load(sys.argv[1])
start = time.perf_counter()
pattern = pattern[int(sys.argv[2])]
print(time.perf_counter() - start, pattern.population)
"""


def run_lifelib(path, generations, megabytes=4000, is_streamlife=False, repeats=2):
    """Return python-lifelib's fastest StepResult. It is given an uncompressed copy of the file."""
    data = path.read_bytes()
    if path.suffix == ".gz":
        data = gzip.decompress(data)
    options = generations, megabytes, -1 if is_streamlife else 1
    results = []
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder) / path.name.removesuffix(".gz")
        copy.write_bytes(data)
        for _ in range(repeats):
            process = run_command([sys.executable, "-c", _LIFELIB_SCRIPT, copy, *options])
            seconds, population = process.output.split()[-2:]
            results.append(StepResult(float(seconds), process.megabytes, int(population)))
    return min(results)


def run_hashlife(path, generations):
    """Return our fastest StepResults on one thread and on two. Short jobs get more rounds."""
    flags = path, "-g", generations, "--engine", "hashlife"

    def run_round():
        return [run_life(*flags, "--threads", threads, repeats=1) for threads in (1, 2)]

    rounds = [run_round() for _ in range(3)]
    if rounds[0][0].seconds < 1:
        rounds += [run_round() for _ in range(6)]
    return best_of_each(rounds)


def longest_interrupt_wait(memory):
    """Return the longest that Ctrl-C could have waited, in a run that has to collect garbage."""
    pattern = life.load(GOLLY_PATTERNS / "HashLife/unlimited-novelty.mc").pattern
    world = life.World(pattern, engine="hashlife", memory=memory)
    last_generation = 2**24
    waits = []
    while world.generation < last_generation:
        remaining = last_generation - world.generation
        waits.append(time_call(partial(world.step, remaining, timeout=0.1)))
    return max(waits)


def exponents_by_path():
    """Return n for each pattern file that is at hand, which is to run for 2^n generations."""
    cases = {GOLLY_PATTERNS / file: exponent for file, exponent in GOLLY_EXPONENTS.items()}
    for file, exponent in EXTRA_EXPONENTS.items():
        if (EXTRA_FOLDER / file).exists():
            cases[EXTRA_FOLDER / file] = exponent
    return cases


def measure():
    peer_ratios = []
    extra_megabytes = []
    long_speedups = []
    short_speedups = []
    for path, exponent in exponents_by_path().items():
        generations = 2**exponent
        name = f"{path.name.split('.')[0]} 2^{exponent}"
        ours, two_threads = run_hashlife(path, generations)
        golly = run_bgolly(path, generations, "HashLife", repeats=1)
        lifelib = run_lifelib(path, generations)
        require_same_population(name, ours, two_threads, golly, lifelib)
        peer_ratios.append(min(golly.seconds, lifelib.seconds) / ours.seconds)
        extra_megabytes.append(ours.megabytes - golly.megabytes)
        speedups = long_speedups if ours.seconds >= 1 else short_speedups
        speedups.append(ours.seconds / two_threads.seconds)
        our_times = f"{ours.seconds:.3f} s, on two threads {two_threads.seconds:.3f}"
        peer_times = f"bgolly {golly.seconds:.2f}, lifelib {lifelib.seconds:.2f}"
        yield Row(f"{name}: {our_times}, {peer_times}", peer_ratios[-1], at_least=1.5)
    yield Row("faster peer ÷ ours, geometric mean", geometric_mean(peer_ratios), at_least=2.5)
    label = "two threads ÷ one, geometric mean of the jobs that take a second"
    yield Row(label, geometric_mean(long_speedups), at_least=1.6)
    yield Row("two threads ÷ one, worst of the rest", min(short_speedups), at_least=1)
    yield Row("peak MB above bgolly's, worst", max(extra_megabytes), at_most=250)
    wait = longest_interrupt_wait("3G")
    yield Row("longest wait for Ctrl-C while collecting 3 GB, seconds", wait, at_most=1)
