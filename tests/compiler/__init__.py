"""Tests of the circuits, the translator and the cache of machine code."""
