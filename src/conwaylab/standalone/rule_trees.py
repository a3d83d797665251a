"""Turns a rule table's list of transitions into a decision tree, which is quick to look up.

Each level of the tree reads one more cell, which rules out some of the transitions. Those that
remain decide all that lies below, so a node is made once for each set of them. A set is an integer
with a bit for each transition, and the lowest bit that is set at the end gives the next state.
"""

from functools import cache, lru_cache

import numpy as np

from conwaylab.core.errors import LifeError
from conwaylab.core.rule import Rule
from conwaylab.core.rule_forms import DecisionTree, Transitions

# The work of making a tree is counted in 64-bit words of sets, with this many more for each set.
_WORDS_OF_OVERHEAD = 64
_MAX_WORDS = 1 << 29


@lru_cache(maxsize=4)
def tree_of_rule(rule: Rule) -> DecisionTree:
    """Return the tree of a rule that has a `lookup`, which is its own if it has one.

    Raise a LifeError if the tree would take too long to build.
    """
    assert rule.lookup
    return rule.lookup if isinstance(rule.lookup, DecisionTree) else _build_tree(rule.lookup)


def _build_tree(table: Transitions) -> DecisionTree:
    """Return the tree that reads the table's inputs in order, and gives the same next states."""
    depth_count, states, _ = table.masks.shape
    # A cell that matches nothing keeps its state, so add a last transition for each state.
    outputs = [*table.outputs.tolist(), *range(states)]
    own_count = len(table.outputs)
    everything = (1 << len(outputs)) - 1
    added = everything >> own_count << own_count
    allowed = [
        [
            int.from_bytes(mask.tobytes(), "little")
            | (added if depth else 1 << (own_count + state))
            for state, mask in enumerate(masks)
        ]
        for depth, masks in enumerate(table.masks)
    ]
    # `certain[depth]` has the transitions that match whatever the cells from that depth on may be.
    certain = [everything] * (depth_count + 1)
    for depth in reversed(range(depth_count)):
        certain[depth] = certain[depth + 1]
        for transitions in allowed[depth]:
            certain[depth] &= transitions
    node_numbers: dict[tuple[int, ...], int] = {}
    words_used = 0

    @cache
    def entry_for(depth: int, remaining: int) -> int:
        """Return the number of a node, or the next state once every cell has been read."""
        nonlocal words_used
        if depth == depth_count:
            return int(outputs[remaining.bit_length() - 1])
        words_used += states * (remaining.bit_length() // 64 + _WORDS_OF_OVERHEAD)
        if words_used > _MAX_WORDS:
            raise LifeError("its table is too large")
        choices = (_up_to_first(remaining & each, certain[depth + 1]) for each in allowed[depth])
        node = depth, *(entry_for(depth + 1, choice) for choice in choices)
        return node_numbers.setdefault(node, len(node_numbers))

    entry_for(0, everything)
    return DecisionTree(table.inputs, np.array([node[1:] for node in node_numbers], np.uint32))


def _up_to_first(transitions: int, certain: int) -> int:
    """Drop the transitions after the first that is certain to match, since none can apply."""
    matches = transitions & certain
    return transitions & (matches ^ (matches - 1))
