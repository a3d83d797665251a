"""Judging from an engine's recent work whether StreamLife is faster than HashLife on its pattern.

A pair takes about four times as long to step as a node, so StreamLife pays only if it avoids most
of HashLife's nodes. While HashLife runs, a sample of its newest nodes shows how many that would be.
While StreamLife runs, it keeps its own estimate of the steps that it saves.
"""

from collections import Counter

import numpy as np

from conwaylab.compiler.native.loader import native_function
from conwaylab.engines.hashlife.engine import HashLifeEngine
from conwaylab.engines.hashlife.store import NodeStore
from conwaylab.engines.streamlife import loops, survey_loops
from conwaylab.engines.streamlife.engine import StreamLifeEngine

# Each sample has a size, and the share of its nodes that must be avoidable. The small one comes
# first, and rules out most patterns within a millisecond.
_SAMPLES = (20, 0.2), (200, 0.5)
_NEW_SUBNODES = 4  # about how many of a node's 13 subnodes have not been seen before
_GOLDEN_RATIO = (1 + 5**0.5) / 2  # Its multiples spread a sample evenly, with no period.


def streamlife_pays(engine: HashLifeEngine) -> bool:
    """Return whether StreamLife suits what a HashLife or StreamLife engine has done of late."""
    if isinstance(engine, StreamLifeEngine):
        return _take_steps_saved(engine.store) >= 0
    return all(avoidable_share(engine.store, size) >= share for size, share in _SAMPLES)


def _take_steps_saved(store: NodeStore) -> int:
    """Return the steps that StreamLife has saved since the last call. It may be negative."""
    total = 0
    for worker in store.pool.workers:
        total += worker.steps_saved
        worker.steps_saved = 0
    return total


def avoidable_share(store: NodeStore, sample_size: int) -> float:
    """Estimate the share of HashLife's newest nodes that StreamLife would never have to step.

    Those are the nodes of two opposing streams, with their subnodes that seem to have only one. The
    subnodes of any other node do not count, since StreamLife would still meet them as pairs.
    """
    count_streams = native_function(loops, survey_loops.count_streams)
    # These count the sampled nodes of each level, by how many streams they are made of.
    others, singles, doubles = by_streams = [Counter[int]() for _ in range(3)]
    for number in _newest_nodes(store, sample_size):
        streams = count_streams(store.state, store.pool.main_worker, number)
        by_streams[streams][store.state.nodes[number].level] += 1
    avoidable = 0
    for level in singles | doubles:
        below_doubles = min(singles[level], _NEW_SUBNODES * doubles[level + 1])
        avoidable += max(doubles[level] + below_doubles - _NEW_SUBNODES * others[level + 1], 0)
    return avoidable / sample_size


def _newest_nodes(store: NodeStore, count: int) -> list[int]:
    """Return a sample of the later half of the nodes, which are added in rising order."""
    used = store.tables.nodes.header.used.array
    words = np.flatnonzero(used)
    places = 0.5 + 0.5 * (np.arange(count) * _GOLDEN_RATIO % 1)
    chosen = words[(places * len(words)).astype(np.intp)].tolist()
    return [64 * word + int(used[word].view(np.uint64)).bit_length() - 1 for word in chosen]
