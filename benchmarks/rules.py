"""Non-totalistic and Generations soups that stay active, on one thread, beside bgolly."""

import base64
import random
import tempfile

import conwaylab as life
from benchmarks.common import bgolly, ours, require_agreement, soup_file
from benchmarks.grid import compile_seconds

RANDOM_MAP = "MAP" + base64.b64encode(b"\0" + random.Random(1).randbytes(63)).decode()[:86]
# HashLife is many times slower than QuickLife on these, and only Generations runs its rules.
CASES = {
    "B2-a3/S12": "QuickLife",
    "B2ek3-aq4ikz5y/S1c23-k4eiqt5jr": "QuickLife",
    RANDOM_MAP: "QuickLife",
    "/2/3": "Generations",
    "345/2/4": "Generations",
}
SIDE, GENERATIONS = 1024, 512


def measure():
    with tempfile.TemporaryDirectory() as folder:
        for rule, algorithm in CASES.items():
            path, name = (
                soup_file(folder, SIDE, rule),
                "a random MAP" if rule == RANDOM_MAP else rule,
            )
            count = GENERATIONS if algorithm == "QuickLife" else GENERATIONS // 4
            own, golly = ours(path, "-g", count, "--threads", 1), bgolly(path, count, algorithm)
            require_agreement(name, own, golly)
            times = f"{own.seconds:.3f} s, {algorithm} {golly.seconds:.2f}"
            yield f"{name} for {count}: {times}", golly.seconds / own.seconds, ">=", 5
    for engine in ("tiles", "hashlife"):  # their rule-free code is compiled once for all rules
        life.World(life.pattern("glider"), engine=engine).step()
    # Every engine's kernel, as a long run on `auto` would need them.
    slowest = max(
        sum(compile_seconds(rule, engine=engine) for engine in ("grid", "tiles", "hashlife"))
        for rule in CASES
    )
    yield "a new rule's three kernels, worst seconds to compile", slowest, "<=", 2
