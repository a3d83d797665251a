"""This group compares non-totalistic and Generations rules with bgolly, on one thread.

The rules are chosen so that a soup stays active.
"""

import base64
import random
import tempfile

import conwaylab as life
from benchmarks.commands import require_same_population, run_bgolly, run_life, write_soup
from benchmarks.rows import Row
from benchmarks.timing import compile_seconds

# The first byte is zero, so that empty space stays empty.
RANDOM_MAP = "MAP" + base64.b64encode(b"\0" + random.Random(1).randbytes(63)).decode()[:86]
SIDE = 1024
# Each rule has bgolly's algorithm and a number of generations. Its HashLife is many times slower
# than QuickLife on the first three, and only its Generations algorithm runs the last two.
CASES = {
    "B2-a3/S12": ("QuickLife", 512),
    "B2ek3-aq4ikz5y/S1c23-k4eiqt5jr": ("QuickLife", 512),
    RANDOM_MAP: ("QuickLife", 512),
    "/2/3": ("Generations", 128),
    "345/2/4": ("Generations", 128),
}


def measure():
    with tempfile.TemporaryDirectory() as folder:
        for rule, (algorithm, generations) in CASES.items():
            name = "a random MAP" if rule == RANDOM_MAP else rule
            path = write_soup(folder, SIDE, rule)
            ours = run_life(path, "-g", generations, "--threads", 1)
            golly = run_bgolly(path, generations, algorithm)
            require_same_population(name, ours, golly)
            times = f"{ours.seconds:.3f} s, {algorithm} {golly.seconds:.2f}"
            label = f"{name} for {generations}: {times}"
            yield Row(label, golly.seconds / ours.seconds, at_least=5)
    # These engines have code that all rules share. Compile it now, so that it is not timed.
    for engine in ("tiles", "hashlife"):
        life.World(life.pattern("glider"), engine=engine).step()
    # A long run under `auto` would need the kernels of all three engines.
    slowest = max(
        sum(compile_seconds(rule, engine=engine) for engine in ("grid", "tiles", "hashlife"))
        for rule in CASES
    )
    yield Row("a new rule's three kernels, worst seconds to compile", slowest, at_most=2)
