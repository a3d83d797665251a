"""Tests of the search for spaceships row by row."""
