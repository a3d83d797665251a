"""37% soups on the open plane, with no engine named, beside QuickLife."""

import tempfile

from benchmarks.common import bgolly, figure, ours, require_agreement, soup_file


def measure():
    with tempfile.TemporaryDirectory() as folder:
        for side, generations, goal in ((2048, 4096, 5), (512, 16384, 2)):
            path, name = soup_file(folder, side), f"{side}² for {generations}"
            flags = path, "-g", generations, "--threads"
            # These come first, since `auto` would not compile an engine for so short a job.
            each = [ours(*flags, 1, "--engine", engine, repeats=2) for engine in ("grid", "tiles")]
            each.append(ours(*flags, 1, "--engine", "hashlife", repeats=1))
            auto, golly = ours(*flags, 1), bgolly(path, generations, "QuickLife")
            require_agreement(name, auto, golly, *each)
            times = f"{auto.seconds:.3f} s on one thread, QuickLife {golly.seconds:.2f}"
            yield f"{name}: {times}", golly.seconds / auto.seconds, ">=", goal
            turns = [[ours(*flags, n, repeats=1) for n in (1, 2)] for _ in range(7)]
            one, two = map(min, zip(*turns, strict=True))
            row = f"{name}, two threads ÷ one", one.seconds / two.seconds
            yield (*row, ">=", 1.4) if side == 2048 else figure(*row)
            share = auto.seconds / (1.5 * min(each).seconds + 0.2)
            yield f"{name}: auto ÷ (1.5 × best engine + 0.2 s)", share, "<=", 1
        # They take turns, so that a slow spell of the machine hits both.
        paths = [soup_file(folder, side) for side in (1024, 3238)]
        turns = [[ours(p, "-g", 4096, "--threads", 1, repeats=1) for p in paths] for _ in range(7)]
        small, large = map(min, zip(*turns, strict=True))
    yield "ten times the area (1024² to 3238²), time", large.seconds / small.seconds, "<=", 12
    yield "ten times the area, memory", large.megabytes / small.megabytes, "<=", 12
