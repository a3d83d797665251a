"""Tests of the grid engine."""
