"""Tests of World and `evolve`."""
