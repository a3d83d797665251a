"""The soup search, census included, against apgsearch's share of the vector limit."""

import json

from benchmarks import limit
from benchmarks.common import LIFE, best_rates, figure, weigh

LIMIT_PER_SOUP = 3.4e7  # apgsearch 5.2 made 8,600 soups a second where the limit was 2.9e11


def run(soups, workers):
    flags = "--soups", soups, "--seed", "benchmark", "--workers", workers, "--json"
    _, megabytes, output = weigh([*LIFE, "search", *flags])
    return soups / json.loads(output)["seconds"], megabytes


def measure():
    run(10, 1)
    turns = [(run(100_000, 1), run(100_000, 2)) for _ in range(3)]
    (one, _), (two, early_memory) = map(max, zip(*turns, strict=True))
    yield figure("soups a second, one worker", one)
    yield (
        "one worker ÷ (the limit ÷ 3.4e7)",
        one / (best_rates(limit.job(), rounds=100)[0] / LIMIT_PER_SOUP),
        ">=",
        1,
    )
    yield "two workers ÷ one", two / one, ">=", 1.8
    yield "peak memory, 1,000,000 soups ÷ 100,000", run(1_000_000, 2)[1] / early_memory, "<=", 1.2
