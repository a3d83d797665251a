"""This group compares our StreamLife with lifelib's and with our HashLife, and `auto` with both."""

from benchmarks.commands import best_of_each, require_same_population, run_life
from benchmarks.groups.hashlife import EXTRA_FOLDER, exponents_by_path, run_lifelib
from benchmarks.rows import Row

DEMONOID = EXTRA_FOLDER / "demonoid.mc.gz"
LOOPSHIP = EXTRA_FOLDER / "loopship.mc.gz"


def run_engine(path, generations, engine, threads=1):
    flags = "--engine", engine, "--threads", threads, "--memory", "6G"
    return run_life(path, "-g", generations, *flags, repeats=1)


def measure_demonoid():
    generations = 2**20
    ours, two_threads = best_of_each(
        [run_engine(DEMONOID, generations, "streamlife", threads) for threads in (1, 2)]
        for _ in range(3)
    )
    lifelib = run_lifelib(DEMONOID, generations, megabytes=6000, is_streamlife=True)
    require_same_population("demonoid", ours, two_threads, lifelib)
    label = f"demonoid 2^20: {ours.seconds:.2f} s, lifelib's StreamLife {lifelib.seconds:.2f}"
    yield Row(label, lifelib.seconds / ours.seconds, at_least=2)
    label = f"the same on two threads: {two_threads.seconds:.2f} s"
    yield Row(label, ours.seconds / two_threads.seconds, at_least=1.4)
    yield Row(f"peak MB, against lifelib's {lifelib.megabytes:,.0f}", ours.megabytes)
    generations = 1_300_001
    ours = min(run_engine(DEMONOID, generations, "streamlife") for _ in range(2))
    plain = run_engine(DEMONOID, generations, "hashlife")
    require_same_population("demonoid", ours, plain)
    label = f"demonoid {generations:,}: {ours.seconds:.2f} s, our HashLife {plain.seconds:.2f}"
    yield Row(label, plain.seconds / ours.seconds, at_least=3)


def measure_auto(path, exponent):
    """Return `auto`'s time as a share of 1.3 times the faster engine's time plus 0.2 s."""
    name = f"{path.name.split('.')[0]} 2^{exponent}"
    engines = "hashlife", "streamlife", "auto"
    best = {engine: run_engine(path, 2**exponent, engine) for engine in engines}
    require_same_population(name, *best.values())
    faster = min(engines[:2], key=best.get)
    for engine in (faster, "auto") * 2:  # The slower engine is not worth repeating.
        best[engine] = min(best[engine], run_engine(path, 2**exponent, engine))
    times = ", ".join(f"{engine} {result.seconds:.2f}" for engine, result in best.items())
    share = best["auto"].seconds / (1.3 * best[faster].seconds + 0.2)
    return Row(f"{name}: {times}; auto ÷ (1.3 × the faster + 0.2 s)", share, at_most=1)


def measure():
    cases = exponents_by_path()
    if DEMONOID.exists():
        yield from measure_demonoid()
    cases |= {
        path: exponent for path, exponent in ((DEMONOID, 20), (LOOPSHIP, 24)) if path.exists()
    }
    for path, exponent in cases.items():
        yield measure_auto(path, exponent)
