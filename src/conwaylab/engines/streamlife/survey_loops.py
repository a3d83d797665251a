"""The compiled part of `survey.py`: finding out whether a node holds two opposing streams.

These loops only read the tables, and use no data of a layer. So they work on plain HashLife's.
"""

from conwaylab.compiler.native.intrinsics import compiled, inlined
from conwaylab.core.tree.quadtree import LEAF_LEVEL
from conwaylab.engines.hashlife.jump_loops import short_tag_at
from conwaylab.engines.hashlife.layout import HashLifeState, Worker
from conwaylab.engines.streamlife.heading_loops import (
    ALL_HEADINGS,
    NORTHBOUND_HEADINGS,
    REST_HEADINGS,
    headings_that_pass,
    measure_headings,
)

# A *verdict* is two sets of headings in one word. The low set is what the squares of the first
# tree would have in common, and the high set is the same for the northbound tree.
_HIGH_SET = 16
_NO_EVIDENCE = ALL_HEADINGS << _HIGH_SET | ALL_HEADINGS
_EAST_EDGE, _SOUTH_EDGE = 1, 2
_MAX_SQUARES = 100  # A larger node is judged by its first squares.


@inlined
def verdict_of(headings: int) -> int:
    """Return the verdict for one square that has these headings."""
    if not headings & NORTHBOUND_HEADINGS:
        return ALL_HEADINGS << _HIGH_SET | headings
    if not headings & REST_HEADINGS:
        return headings << _HIGH_SET | ALL_HEADINGS
    return _NO_EVIDENCE


@compiled
def judge_squares(
    state: HashLifeState, worker: Worker, nw: int, ne: int, sw: int, se: int, level: int, edges: int
) -> int:
    """Return the verdict for all the squares of four leaves whose first leaf lies in `nw`.

    The four rows have this level. Squares that cross one of the `edges` of `nw` are left out.
    """
    if not nw | ne | sw | se or worker.work_left <= 0 or (level == LEAF_LEVEL and edges):
        return _NO_EVIDENCE
    if level == LEAF_LEVEL:
        headings = measure_headings(state, worker, nw, ne, sw, se)
        # One square that has no heading settles the verdict, and so ends the search.
        worker.work_left = worker.work_left - 1 if headings else 0
        return verdict_of(headings)
    own, east = state.nodes[nw].children, state.nodes[ne].children
    south, far = state.nodes[sw].children, state.nodes[se].children
    level -= 1
    return (
        judge_squares(state, worker, own[0], own[1], own[2], own[3], level, 0)
        & judge_squares(state, worker, own[1], east[0], own[3], east[2], level, edges & _EAST_EDGE)
        & judge_squares(
            state, worker, own[2], own[3], south[0], south[1], level, edges & _SOUTH_EDGE
        )
        & judge_squares(state, worker, own[3], east[2], south[1], far[0], level, edges)
    )


@compiled
def count_streams(state: HashLifeState, worker: Worker, number: int) -> int:
    """Return 2 if a node has two opposing streams, 1 if it has only one, and otherwise 0.

    A ship near the edge of the node may be missed. A node that is too large to make a full jump
    counts as 0, because its streams would not be stepped apart.
    """
    level = state.nodes[number].level
    if short_tag_at(state, level):
        return 0
    worker.work_left = _MAX_SQUARES
    verdict = judge_squares(state, worker, number, 0, 0, 0, level, _EAST_EDGE | _SOUTH_EDGE)
    rest, northbound = verdict & ALL_HEADINGS, verdict >> _HIGH_SET
    if not northbound & headings_that_pass(rest):
        return 0
    return 1 if rest == ALL_HEADINGS or northbound == ALL_HEADINGS else 2
