"""Tests of the terminal player and the prompt."""
