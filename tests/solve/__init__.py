"""Tests of finding predecessors and discovering patterns."""
