"""The loops through which HashLife's JumpRunner runs StreamLife's recursion."""

from conwaylab.compiler.native.intrinsics import compiled
from conwaylab.engines.hashlife import jump_loops
from conwaylab.engines.hashlife.batch_loops import find_root_result
from conwaylab.engines.hashlife.layout import LAYER_FLAG, MIN_NODE_LEVEL, HashLifeState, Worker
from conwaylab.engines.hashlife.loops import padded_root, trim_new_roots
from conwaylab.engines.hashlife.table_loops import join
from conwaylab.engines.streamlife.lane_loops import record_lanes
from conwaylab.engines.streamlife.layout import NORTHBOUND, REST, TREES
from conwaylab.engines.streamlife.pair_loops import step_pairs
from conwaylab.engines.streamlife.survey_loops import count_streams


@compiled
def jump(state: HashLifeState, worker: Worker, top_level: int) -> int:
    """Pad the roots up to `top_level`, and return that pair's result for the current jump."""
    rest = padded_root(state, worker, REST, top_level)
    northbound = padded_root(state, worker, NORTHBOUND, top_level)
    pair = join(state, worker, rest, northbound, 0, 0, (top_level + 1) | LAYER_FLAG)
    short_tag = jump_loops.short_tag_at(state, top_level)
    return find_root_result(state, worker, pair, top_level + 1, short_tag)


@compiled
def finish_jump(state: HashLifeState, worker: Worker, pair: int, level: int) -> int:
    """Make the nodes of a jump's result the roots, and return 0 or STOPPED."""
    for tree in range(TREES):
        state.new_roots[tree] = state.nodes[pair].children[tree]
    return trim_new_roots(state, worker, level)


@compiled
def step_batch(state: HashLifeState, worker: Worker, level: int) -> bool:
    """Step a batch of pairs, or of plain nodes.

    A node's lanes are recorded before its full result is, so any thread that has one has both.
    """
    frame = worker.frames[level]
    if state.nodes[frame.batch[0]].level & LAYER_FLAG:
        return step_pairs(state, worker, level - 1)
    if not jump_loops.step_batch(state, worker, level):
        return False
    if not frame.short_tag and level > MIN_NODE_LEVEL:
        record_lanes(state, worker, level)
    return True


EXPORTS = jump, finish_jump, step_batch, count_streams
